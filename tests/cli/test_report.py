"""One source's changes over a period, and the workbook that can be sent to its university."""

import json
from datetime import timedelta

import pytest
from openpyxl import load_workbook

from tests.support.team import FIRST, SEPTEMBER, SOURCE, course_names

STEADY = course_names(8)


@pytest.fixture
def changed(team):
    fees = [{"name": name, "fee": "£9,000"} for name in ("MA Art", "MA Logic", "MA Welsh", "LLM Tax")]
    team.catalogue_holds(*({"name": name, "campus": "Leeds"} for name in STEADY), *fees, "BA Old Norse")
    team.site_lists(*STEADY, *fees, "BA Old Norse")
    team.run()
    team.site_lists(*STEADY, *({**one, "fee": "£9,400"} for one in fees[:3]), "LLM Tax", "=PhD Volcanoes")
    team.run()
    for name in ("MA Art", "BA Old Norse", "=PhD Volcanoes"):
        team.decide(name, "confirm")
    team.undo(team.decide("MA Logic", "confirm"))
    team.decide("MA Welsh", "reject")


def test_it_tells_what_stands_in_words_and_the_workbook_names_no_reviewer(team, changed):
    told = team.intake("report", SOURCE, "--xlsx", "report.xlsx").out

    assert "3 changes in the catalogue" in told and "6 changes seen on the site" in told
    assert f"MA Art, {SEPTEMBER} · Fee changed: £9,000 → £9,400" in told
    sheets = {sheet.title: list(sheet.values) for sheet in load_workbook(team.folder / "report.xlsx")}
    assert sorted((row[0], row[2]) for row in sheets["Our catalogue"][1:]) == [
        ("=PhD Volcanoes", "Added"),
        ("BA Old Norse", "Removed"),
        ("MA Art", "Fee changed"),
    ]
    assert sorted(row[0] for row in sheets["To confirm"][1:]) == ["LLM Tax", "MA Logic", "MA Welsh"]
    assert FIRST not in str(sheets) and str(team.stored("MA Art")["_id"]) not in str(sheets)


def test_it_covers_any_period_even_after_the_runs_have_expired(team, changed):
    day = team.clock().date()
    team.clock.advance(days=200)
    team.expire_old_records()

    def lines(*period):
        return len(team.json("report", SOURCE, *period)["in_catalogue"]["lines"])

    assert [lines(), lines("6 months"), lines("1 year"), lines(str(day))] == [0, 0, 3, 3]
    assert [lines(f"2020-01-01 to {last}") for last in (day - timedelta(days=1), day)] == [0, 3]


def test_a_decision_of_an_earlier_release_is_told_by_its_summary(team, changed):
    team.database.decisions.update_many({}, {"$unset": {"changes": ""}})

    assert "MA Art · Updated: fee £9,000 → £9,400" in team.intake("report", SOURCE).out


@pytest.mark.parametrize("period", ["lately", "2999-01-01", "2020-02-01 to 2020-01-01", "99999 years", "0001-01-01x"])
def test_a_period_that_makes_no_sense_is_refused(team, period):
    team.add_source()

    assert "period" in team.intake("report", SOURCE, period, status=2).err


@pytest.mark.slow
def test_slack_gets_the_report_with_its_workbook(team, changed, bot):
    bot.visitor.command(f"/intake report {SOURCE} 90d")

    assert "Fee changed: £9,000 → £9,400" in bot.slack.wait_for_message("Changes for northfield")
    bot.slack.wait_for(bot.slack.files)


def test_the_catalogues_changes_can_be_narrowed_to_one_source_and_keep_their_cursors(team, changed):
    team.site_lists("MA Dance", source="southgate")
    team.run("southgate")
    team.decide("MA Dance", "confirm")

    def changes(*options):
        return [json.loads(line) for line in team.intake("changes", *options).out.splitlines()]

    own = changes("--source", "Southgate")
    assert own and own == [line for line in changes() if line["source"] == "southgate"]
    assert changes("--source", "southgate", "--since", own[0]["cursor"]) == own[1:]
    assert "no source called" in team.intake("changes", "--source", "nowhere", status=2).err
