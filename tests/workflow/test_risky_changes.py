"""On a list of forty, a change that only looks routine reaches neither an approval nor a routine card."""

from random import Random

import pytest
from openpyxl import load_workbook

from tests.support.catalogues import course, documents, run_with, use_courses
from tests.support.team import NEXT_YEAR, SEPTEMBER, SOURCE, course_names

pytestmark = pytest.mark.slow

A_YEAR_ON = f"September {NEXT_YEAR + 1}"
NAMES = course_names(40)
SCATTERED = Random(1).sample(range(18_000, 24_000, 50), 40)
THREE_BANDS = [19_000] * 15 + [20_000] * 15 + [21_000] * 10


def priced(fees, words=""):
    return [{"name": name, "fee": f"£{fee:,} {words}"} for name, fee in zip(NAMES, fees, strict=True)]


def raised(fees):
    return [round(fee * 1.03 / 50) * 50 for fee in fees]


def stored_fees(team):
    by_name = {document["courseTitle"]: document["fees"]["intl"] for document in documents(team)}
    return [by_name[name] for name in NAMES]


def verify(team, fees, words=""):
    """The catalogue holds bare numbers, a run has verified them, and rises of up to 10% are approved."""
    use_courses(team, *(course(name, fees={"intl": fee}) for name, fee in zip(NAMES, fees, strict=True)))
    team.collection.update_one({"courseTitle": NAMES[0]}, {"$inc": {"fees.intl": -10}})
    run_with(team, *priced(fees, words))
    team.approve_fee_rises(team.finding(NAMES[0]), 10)


@pytest.mark.parametrize(
    ("fees", "mixed_up"),
    [
        (SCATTERED, raised([*SCATTERED[1:], SCATTERED[0]])),
        (SCATTERED, raised([*SCATTERED[:10], *SCATTERED[11:16], *SCATTERED[15:]])),
        (SCATTERED, [*SCATTERED[:12], *SCATTERED[13:16], *SCATTERED[15:]]),
        (SCATTERED, raised(Random(2).sample(SCATTERED, 40))),
        (THREE_BANDS, [*THREE_BANDS[1:], 21_000]),
        (THREE_BANDS, raised([*THREE_BANDS[2:], 21_000, 21_000])),
    ],
)
def test_an_approval_never_writes_one_courses_fee_onto_another(team, fees, mixed_up):
    verify(team, fees)
    team.site_lists(*priced(mixed_up))
    team.run()

    for was, own, now in zip(fees, raised(fees), stored_fees(team), strict=True):
        assert now == was or now == pytest.approx(own, rel=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_ordinary_rises_are_written_among_a_few_other_moves(team, seed):
    verify(team, SCATTERED)
    fees = raised(SCATTERED)
    for place, factor in zip(Random(seed).sample(range(40), 4), (0.9, 0.95, 1.15, 1.25), strict=True):
        fees[place] = round(SCATTERED[place] * factor)
    team.site_lists(*priced(fees))

    assert team.run().approved == 36


@pytest.mark.parametrize(("before", "now"), [("", "per credit"), ("", "per semester"), ("per year", "per term")])
def test_a_whole_site_that_switches_period_is_held_and_then_has_a_caution(team, before, now):
    verify(team, SCATTERED, before)
    team.site_lists(*priced(raised(SCATTERED), now))
    held = team.run()
    assert "for another period" in held.reasons[0]

    team.accept(held)
    run_with(team, *priced([fee + 50 for fee in raised(SCATTERED)], now))

    assert [finding.caution for finding in team.findings()] == ["the amount is for another period"] * 40
    assert stored_fees(team) == SCATTERED


@pytest.mark.parametrize(("before", "now"), [("per semester", "per semester"), ("", "per year")])
def test_a_rise_for_the_period_that_a_site_always_meant_is_routine(team, before, now):
    verify(team, SCATTERED, before)
    team.site_lists(*priced(raised(SCATTERED), now))

    assert team.run().status == "ok"
    assert not any(finding.caution for finding in team.findings())


@pytest.mark.parametrize("intake", [SEPTEMBER, A_YEAR_ON])
def test_one_fee_that_turns_to_a_price_per_credit_has_a_caution(team, intake):
    verify(team, SCATTERED)
    run_with(team, {"name": NAMES[0], "fee": "£19,000 per credit", "intake": intake}, *priced(SCATTERED)[1:])

    assert team.finding(NAMES[0]).caution == "the amount is for another period"


@pytest.mark.parametrize("lists_both_years", [False, True])
def test_risky_members_of_a_rollover_are_left_by_its_click_and_show_their_move(team, local_slack, lists_both_years):
    def listed(fees, year, deadlines):
        rows = enumerate(priced(fees))
        return [
            row | {"intake": f"September {year}", "deadline": f"30 June {deadlines.get(n, year)}"} for n, row in rows
        ]

    def show(rows):
        items = ("".join(f'<p class="{field}">{text}</p>' for field, text in row.items()) for row in rows)
        team.university[f"/{SOURCE}/"] = f"<html><ul>{''.join(f'<li>{item}</li>' for item in items)}</ul></html>"

    team.declare_fields("deadline: {kind: date}")
    old = listed(SCATTERED, NEXT_YEAR, {})
    team.catalogue_holds(*({field: row[field] for field in ("name", "fee", "deadline")} for row in old))
    team.add_source(item="li", fields={field: f".{field}" for field in old[0]})
    fees = [round(SCATTERED[0] * 1.28), round(SCATTERED[1] * 0.74), *raised(SCATTERED[2:])]
    show(listed(fees, NEXT_YEAR + 1, {2: NEXT_YEAR - 3}) + (old if lists_both_years else []))

    with team.serving(local_slack) as bot:
        thread = " ".join(message.visible for message in local_slack.thread(bot.run()))
        bot.first.click("Confirm all 37", bot.card("Confirm adds a copy, sets"))
        bot.settle()
        bot.first.click("Decide several", bot.first.answer_to("/intake queue"))
        several = bot.first.wait_for_modal("Your answer").visible
    team.intake("run", SOURCE, "--xlsx", "run.xlsx")
    header, *rows = load_workbook(team.folder / "run.xlsx")["New"].values
    moves = {row[header.index("Name")]: row[header.index("Change (%)")] for row in rows}

    assert sorted(name for _, name in team.asked()) == NAMES[:3]
    assert all(move in text for move in ("+28.0%", "-26.0%") for text in (thread, several))
    assert "the deadline does not fit its intake" in thread and NAMES[2] not in several
    assert (moves[NAMES[0]], moves[NAMES[1]]) == (0.28, -0.26)


@pytest.mark.parametrize("wording", ["Home £{home:,}; International £{fee:,}", "£{fee:,} including field trips"])
def test_an_ordinary_rise_is_written_whatever_else_the_site_has_always_said(team, wording):
    def listed(fees, home):
        return [
            {"name": name, "fee": wording.format(fee=fee, home=home)} for name, fee in zip(NAMES, fees, strict=True)
        ]

    verify(team, SCATTERED)
    run_with(team, *listed(SCATTERED, 9_000))

    assert run_with(team, *listed(raised(SCATTERED), 9_300)).approved == 40
    assert stored_fees(team) == raised(SCATTERED)
