"""A fee is compared and written for the catalogue's period, and only for the intake whose year it names."""

import json

import pytest
from openpyxl import load_workbook

from tests.support.catalogues import course, run_with, titled, use_courses
from tests.support.team import NEXT_YEAR, SEPTEMBER
from tests.support.values import cards_for

THIS, NEXT = (f"{year}/{(year + 1) % 100}" for year in (NEXT_YEAR, NEXT_YEAR + 1))
A_YEAR_ON = f"September {NEXT_YEAR + 1}"


def confirm_all(team):
    for finding in team.findings():
        assert not team.decide(finding, "confirm").skipped


def fees(team):
    return {document["intake_year"]: document.get("fee") for document in team.active()}


def test_a_fee_by_the_semester_agrees_with_the_yearly_one_and_a_rise_shows_its_sum(team, tmp_path):
    names = ("MA Law", "MA Art", "MA Film")
    team.catalogue_holds(*({"name": name, "fee": "£20,000"} for name in names))
    team.add_source(per_year={"semesters": 2})
    listed = [{"name": name, "fee": "£10,000 per semester"} for name in names]
    run_with(team, *listed)
    assert team.asked() == []

    team.site_lists(listed[0] | {"fee": "£10,500 per semester"}, *listed[1:])
    team.intake("run", "northfield", "--xlsx", "run.xlsx")
    working = "£10,500 per semester × 2 = £21,000 per year"
    finding = team.finding("MA Law")
    assert (finding.caution, finding.share) == ("", pytest.approx(0.05))
    assert working in json.dumps(team.card_blocks(), ensure_ascii=False)
    assert any(working in row for row in load_workbook(tmp_path / "run.xlsx")["Modified"].values)

    confirm_all(team)
    assert team.stored("MA Law")["fee"] == "£21,000"
    team.run()
    assert team.asked() == []


@pytest.mark.parametrize(
    ("per_year", "site", "written"),
    [
        ({"trimesters": 3}, "£6,300 per trimester", 18900),
        ({"credits": 120}, "£3,150 per 20 credits", 18900),
        ({"units": 8}, "£2,362.50 per unit", 18900),
        ({"semesters": 2}, "£9,400 per semester (£18,900 per year)", 18900),
        ({"semesters": 2}, "£6,300 per term", 18000),
        ({"semesters": 2}, "€9,450 per semester", 18000),
        ({}, "£9,450 per semester", 18000),
    ],
)
def test_a_number_is_converted_only_as_the_source_states(team, per_year, site, written):
    team.declare_fields("fee: {period: year, currency: GBP}")
    use_courses(team, course("MA Law"))
    team.add_source(per_year=per_year)
    run_with(team, {"name": "MA Law", "fee": site})
    assert bool(team.finding("MA Law").caution) == (written == 18000)
    confirm_all(team)
    assert titled(team, "MA Law")["fees"]["intl"] == written


def test_a_rollovers_own_card_shows_the_sum_and_the_move(team):
    team.catalogue_holds({"name": "MA Law", "fee": "£20,000"})
    team.add_source(per_year={"semesters": 2})
    run_with(team, {"name": "MA Law", "intake": A_YEAR_ON, "fee": "£7,400 per semester"})
    shown = json.dumps(team.card_blocks(), ensure_ascii=False)
    assert "× 2 = £14,800 per year" in shown and shown.count("-26.0%") == 1


def test_a_new_course_gets_the_yearly_fee(team):
    team.add_source(per_year={"semesters": 2})
    run_with(team, {"name": "MA Law", "fee": "£10,000 per semester"})
    assert team.finding("MA Law").working == "£10,000 per semester × 2 = £20,000 per year"
    confirm_all(team)
    assert team.stored("MA Law")["fee"] == "£20,000 per year"


@pytest.mark.parametrize("per_year", [{"fortnights": 26}, {"semesters": 0}, {"terms": 3, "trimesters": 2}, 2])
def test_counts_that_mean_nothing_are_refused(team, per_year):
    assert "per_year" in team.refusal("source", "add", team.write("uni.yml", team.source_file(per_year=per_year)))


@pytest.mark.parametrize(
    ("stored", "site", "duration", "agrees"),
    [
        ("£18,000 per year", "£54,000 in total", "3 years", True),
        ("£27,000 total", "£18,000 a year", "18 months", True),
        ("£50,000 total", "£16,667 a year", "3 years", True),
        ("£18,000 per year", "£36,000 for 2 years", "", True),
        ("£18,000 per year", "£54,000 in total", "", False),
        ("£18,000 per year", "£54,000 in total", "up to 3 years", False),
        ("£18,000 per year", "£54,000 in total", "3 to 4 years", False),
        ("£24,000 per year", "£18,000 in total", "9 months", False),
        ("£54,000 total", "First year: £18,000", "3 years", False),
    ],
)
def test_a_whole_courses_fee_converts_only_through_a_stated_duration(terminal, stored, site, duration, agrees):
    sides = ([{"name": "BA Law", "fee": fee, "duration": duration}] for fee in (site, stored))
    assert [bool(card.caution) for card in cards_for(terminal, *sides)] == ([] if agrees else [True])


@pytest.mark.parametrize("intake", [SEPTEMBER, "September"])
@pytest.mark.parametrize("fee", [f"£18,900 ({NEXT} entry)", f"{NEXT_YEAR + 1} fee: £18,900", "2019/20: £18,900"])
def test_another_years_fee_never_overwrites_an_intakes_own(team, intake, fee):
    team.catalogue_holds({"name": "MA Law", "fee": "£18,000"})
    run_with(team, {"name": "MA Law", "intake": intake, "fee": fee})
    confirm_all(team)
    assert fees(team)[NEXT_YEAR] == "£18,000"


def test_two_years_fees_give_each_intake_its_own(team):
    team.catalogue_holds({"name": "MA Law", "fee": f"£17,500 ({THIS})"})
    listed = {"name": "MA Law", "intake": f"{SEPTEMBER}, {A_YEAR_ON}", "fee": f"{THIS}: £18,000; {NEXT}: £18,900"}
    run_with(team, listed)
    confirm_all(team)
    assert fees(team) == {NEXT_YEAR: f"£18,000 ({THIS})", NEXT_YEAR + 1: f"£18,900 ({NEXT})"}
    run_with(team, listed)
    assert team.asked() == []


@pytest.mark.parametrize(("site", "copied"), [(f"£18,500 ({THIS})", None), (f"£18,000 ({NEXT})", f"£18,000 ({NEXT})")])
def test_a_rollover_never_carries_last_years_fee_or_its_year(team, site, copied):
    team.catalogue_holds({"name": "MA Law", "fee": f"£18,000 ({THIS})"})
    run_with(team, {"name": "MA Law", "intake": A_YEAR_ON, "fee": site})
    confirm_all(team)
    assert fees(team) == {NEXT_YEAR: f"£18,000 ({THIS})", NEXT_YEAR + 1: copied}


def test_a_rollover_does_not_take_a_deadline_with_no_year_for_last_years(team):
    team.declare_fields("deadline: {kind: date}")
    team.catalogue_holds({"name": "MA Law", "deadline": f"30 June {NEXT_YEAR}"})
    team.add_source(fields={"name": "h3", "intake": ".start", "deadline": ".fee"})
    run_with(team, {"name": "MA Law", "intake": A_YEAR_ON, "fee": "Apply by 30 June"})
    confirm_all(team)
    assert [document["deadline"] for document in team.active()] == [f"30 June {NEXT_YEAR}", "30 June"]


@pytest.mark.parametrize(
    ("field", "stored", "site", "is_asked"),
    [
        ("deadline", f"30 June {NEXT_YEAR}", f"30 June {NEXT_YEAR + 1} ({NEXT_YEAR + 1} entry)", False),
        ("deadline", f"30 June {NEXT_YEAR}", f"{SEPTEMBER} entry: 30 June; {A_YEAR_ON} entry: 15 July", False),
        ("deadline", f"30 June {NEXT_YEAR}", f"{SEPTEMBER} entry: 15 July; {A_YEAR_ON} entry: 30 June", True),
        ("ielts", "6.5", f"7.0 for {NEXT} entry", False),
        ("ielts", "6.5", f"7.0 for {THIS} entry", True),
    ],
)
def test_other_values_belong_to_the_entry_that_they_name(terminal, field, stored, site, is_asked):
    sides = ([{"name": "BA Law", "intake": SEPTEMBER, field: value}] for value in (site, stored))
    assert bool(cards_for(terminal, *sides, "deadline: {kind: date}\nielts: {kind: number}")) == is_asked
