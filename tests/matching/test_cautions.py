"""Values that are more likely a misreading get a caution, and no risky change shares a card with routine ones."""

import pytest

from tests.support.team import NEXT_YEAR, SEPTEMBER
from tests.support.values import SUBJECTS, cards_for, steady

DECLARED = "deadline: {kind: date}\nielts: {kind: number, label: IELTS}\n"
A_YEAR_ON = f"September {NEXT_YEAR + 1}"
FAR = "is far outside what the source's other courses show"


def caution_for(terminal, field, usual, stored, site, declared=DECLARED):
    others = steady(intake=SEPTEMBER, **{field: usual})
    sides = ([*others, {"name": "MA Law", "intake": SEPTEMBER, field: each}] for each in (site, stored))
    [card] = cards_for(terminal, *sides, declared)
    return card.caution


@pytest.mark.parametrize(
    ("field", "usual", "stored", "site", "caution"),
    [
        ("ielts", "6.5", "6.5", "65", f"the IELTS {FAR}"),
        ("ielts", "6.5", "", "0.5", f"the IELTS {FAR}"),
        ("ielts", "6.5", "6.5", "7.5", ""),
        ("duration", "1 year", "1 year", "12 years", f"the duration {FAR}"),
        ("fee", "£18,000", "", "£50", f"the fee {FAR}"),
        ("fee", "£18,000", "", "£180,000", f"the fee {FAR}"),
        ("fee", "£18,000", "", "¥16,200", "the currency is another one"),
        ("fee", "£18,000 per year", "", "£9,000 per semester", "the amount is for another period"),
        ("fee", "£18,000", "", "£0", "0 rarely means free"),
        ("fee", "£18,000", "£18,000", "£0.00", "0 rarely means free"),
        ("fee", "£18,000", "", "No tuition fees", ""),
        ("fee", "£18,000", "", "£31,000", ""),
        ("fee", "£18,000", "£500", "£520", ""),
        ("fee", "£18,000", "£6,000", "£6,000 + VAT", "the amount is not the whole fee"),
        ("deadline", f"30 June {NEXT_YEAR}", "", f"30 June {NEXT_YEAR - 3}", "the deadline does not fit its intake"),
        ("deadline", f"30 June {NEXT_YEAR}", "", f"30 June {NEXT_YEAR + 1}", "the deadline does not fit its intake"),
        ("deadline", f"30 June {NEXT_YEAR}", "", f"15 October {NEXT_YEAR - 1}", ""),
        ("deadline", f"30 June {NEXT_YEAR + 2}", "", f"31 July {NEXT_YEAR + 2}", ""),
    ],
)
def test_a_value_is_judged_by_the_sources_others(terminal, field, usual, stored, site, caution):
    assert caution_for(terminal, field, usual, stored, site) == caution


def test_a_wild_first_fill_is_told_from_the_sites_own_fees_when_the_catalogue_has_none(terminal):
    site = [*steady(fee="£18,000"), {"name": "MA Law", "fee": "£50"}, {"name": "MA Art", "fee": "¥16,200"}]
    cards = cards_for(terminal, site, [row | {"fee": ""} for row in site])
    assert sorted((card.names[0], len(card.names), bool(card.caution)) for card in cards) == [
        ("MA Art", 1, True),
        ("MA Law", 1, True),
        ("MSc Optics", len(SUBJECTS), False),
    ]


@pytest.mark.parametrize(
    ("declared", "field", "usual", "site", "caution"),
    [
        ("ielts: {kind: number, min: 4, max: 9}", "ielts", "6.5", "9.5", "the ielts is over 9, the most"),
        ("ielts: {kind: number, min: 4.5}", "ielts", "6.5", "4", "the ielts is under 4.5, the least"),
        ("ielts: {kind: number, max: 120}", "ielts", "6.5", "90", ""),
        ("fee: {max: 19000}", "fee", "£18,000", "£19,500", "the fee is over 19000, the most"),
        ("duration: {min: 9 months}", "duration", "1 year", "6 months", "the duration is under 9 months, the least"),
    ],
)
def test_declared_bounds_replace_those_that_the_source_suggests(terminal, declared, field, usual, site, caution):
    assert caution_for(terminal, field, usual, usual, site, declared).removesuffix(" that is expected") == caution


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        ("ielts: {kind: number, min: 9, max: 4}", "`min` is more than `max`"),
        ("ielts: {kind: number, min: low}", "`min` must be one number value"),
        ("ielts: {kind: number, max: .nan}", "`max` must be one number value"),
        ("duration: {max: 12}", "`max` must be one duration value"),
        ("level: {kind: text, min: 1}", "has no setting `min`"),
    ],
)
def test_bounds_that_mean_nothing_are_refused(terminal, declared, message):
    terminal.write("a.csv", "name\nMA Law\n")
    fields = str(terminal.write("fields.yml", declared))
    assert message in terminal.intake("compare", "a.csv", "a.csv", status=2, INTAKE_FIELDS=fields).err


def test_a_fee_for_a_year_long_past_is_doubted_where_the_catalogue_keeps_no_years(terminal):
    stored = [{"name": "MA Law", "intake": "September", "fee": "£18,000"}]
    [card] = cards_for(terminal, [stored[0] | {"fee": "2019/20: £18,500"}], stored)
    assert card.caution == "the fee is for a year that has passed"


def test_a_rollover_holds_only_routine_moves(terminal):
    risky = {
        "MA Law": {"fee": "£23,040"},
        "MA Art": {"fee": "£22,500"},
        "MA Film": {"fee": "£13,320"},
        "MA Dance": {"deadline": f"30 June {NEXT_YEAR - 2}"},
        "MA Music": {"deadline": f"30 June {NEXT_YEAR}"},
        "MA Drama": {"fee": "£18,000 to £22,000"},
    }
    before = {"intake": SEPTEMBER, "fee": "£18,000", "deadline": f"30 June {NEXT_YEAR}"}
    after = {"intake": A_YEAR_ON, "fee": "£18,900", "deadline": f"30 June {NEXT_YEAR + 1}"}
    site = steady(**after) + [{"name": name, **after, **values} for name, values in risky.items()]
    cards = cards_for(terminal, site, [{"name": row["name"], **before} for row in site], DECLARED)
    moved = f"courses moved from {SEPTEMBER} to {A_YEAR_ON}"
    assert sorted(card[:2] for card in cards) == [
        (f"2 {moved}", "the deadline does not fit its intake"),
        (f"2 {moved}, and fees rose by 20% to 30%", ""),
        (f"6 {moved}", ""),
        ("Rollover: MA Drama", ""),
        ("Rollover: MA Film", ""),
    ]


def test_a_new_intake_with_a_steep_fee_leaves_the_group_of_new_intakes(terminal):
    stored = steady(intake=SEPTEMBER, fee="£18,000")
    added = steady(intake=f"January {NEXT_YEAR + 1}", fee="£18,000")
    added[0]["fee"] = "£22,500"
    cards = cards_for(terminal, stored + added, stored)
    assert sorted(len(card.names) for card in cards) == [1, 5]


def test_a_fee_that_loses_an_audience_is_no_routine_rise(terminal):
    both = "Home: £9,000; International: £24,000"
    site = steady(fee="Home: £9,300; International: £25,000")
    site[0]["fee"] = "Home: £9,300"
    assert sorted(card.title for card in cards_for(terminal, site, steady(fee=both))) == [
        "5 fees rose by 4%",
        "Modified: MSc Optics",
    ]
