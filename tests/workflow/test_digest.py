from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from openpyxl import load_workbook

from tests.support.operations import Process, digests, steady_source
from tests.support.team import FIRST, SECOND, course_names

LONDON = ZoneInfo("Europe/London")


@pytest.mark.slow
def test_the_figures_tell_of_the_week_against_the_one_before(team):
    steady = course_names(6)
    team.catalogue_holds(*steady, {"name": "MA Art", "fee": "£10,000"}, {"name": "MA Logic", "fee": "£10,000"})
    team.site_lists(*steady, "MA Art", "MA Logic", "LLM Tax")
    team.run()
    team.clock.advance(days=9)
    repriced = [{"name": "MA Art", "fee": "£10,500"}, {"name": "MA Logic", "fee": "£7,000"}]
    team.site_lists(*steady, *repriced, "LLM Tax", "BA Welsh")
    team.run()
    team.undo(team.decide("MA Art", "confirm"))
    team.decide("MA Logic", "reject")
    team.decide("BA Welsh", "confirm", by=SECOND)
    team.clock.advance(minutes=1)

    digest = team.json("digest", "--xlsx", "digest.xlsx")

    before, week = digest["weeks"][-2:]
    assert (before["runs"], before["found"]["new"], before["decisions"]) == (1, 1, 0)
    assert (week["runs"], week["found"]["new"], week["found"]["modified"]) == (1, 1, 2)
    assert (week["decisions"], week["reversals"]) == (3, 1)
    assert digest["busiest"] == [["northfield", 3]]
    moves = [(fee["name"], round(fee["share"], 2)) for _, fee in digest["fee_changes"]]
    assert moves == [("MA Logic", -0.3), ("MA Art", 0.05)]
    assert "60.0% of 10 listings" in team.intake("digest").out
    assert digest["reviewers"] == [[FIRST, 2], [SECOND, 1]]
    assert (digest["backlog"], digest["older_than_a_week"], digest["oldest_days"]) == (2, 1, 9)
    book = load_workbook(team.folder / "digest.xlsx")
    rows = {sheet.title: sheet.max_row - 1 for sheet in book if sheet.title != "No recent scrape"}
    assert rows == {
        "Coverage": 2,
        "Weeks": 8,
        "Runs": 1,
        "Fee changes": 2,
        "Large fee changes live": 0,
        "Decisions": 4,
        "Standing approvals": 0,
        "Backlog": 2,
        "Backlog by owner": 1,
    }


def test_a_listing_that_has_merely_expired_needed_nobody(team):
    steady_source(team)
    team.catalogue_holds({"name": "MA Bygones", "intake_year": 2001})
    team.run()
    team.clock.advance(minutes=1)

    assert "100.0% of 2 listings" in team.intake("digest").out


@pytest.mark.slow
@pytest.mark.parametrize("monday", [datetime(2026, 3, 23, tzinfo=LONDON), datetime(2026, 10, 19, tzinfo=LONDON)])
def test_across_a_clock_change_each_monday_has_one_digest_and_each_run_is_in_one(team, monday):
    steady_source(team)
    team.restart(INTAKE_TIMEZONE="Europe/London")
    process = Process(team)

    for week in (0, 1):
        for minutes in (510, 539, 540, 570, 600):
            team.clock.stop_at(monday + timedelta(weeks=week, minutes=minutes))
            if minutes in (510, 570):
                team.run()
            process.send_digest_if_due()
            assert len(digests(team)) == week + (minutes >= 540)

    assert [(digest["weeks"][-1]["runs"], digest["busiest"]) for digest in digests(team)] == [(1, []), (2, [])]


def test_after_three_weeks_down_two_processes_send_one_digest_that_says_nothing_ran(team):
    steady_source(team, every="daily")
    team.run()
    processes = [Process(team), Process(team)]
    processes[0].send_digest_if_due()
    team.clock.advance(weeks=3)

    with ThreadPoolExecutor() as pool:
        list(pool.map(Process.send_digest_if_due, processes * 2))

    [digest] = digests(team)
    assert (digest["weeks"][-1]["runs"], [trouble["source"] for trouble in digest["troubles"]]) == (0, ["northfield"])
    assert team.database.outbox.count_documents({"topic": "file"}) == 1


def test_a_digest_that_had_no_channel_goes_out_once_there_is_one(team):
    without = Process(team, channel="")
    without.send_digest_if_due()
    team.clock.advance(days=8)
    without.send_digest_if_due()
    assert digests(team) == []

    Process(team).send_digest_if_due()

    assert len(digests(team)) == 1


def test_a_weekday_source_is_overdue_a_day_after_its_missed_turn_and_not_for_a_weekend(team):
    friday = datetime(2027, 3, 5, 7, 5, tzinfo=ZoneInfo("UTC"))
    team.clock.stop_at(friday)
    steady_source(team, every="weekdays 7am")
    team.run()

    def troubles_after(days):
        team.clock.stop_at(friday + timedelta(days=days))
        return len(team.json("digest")["troubles"])

    assert [troubles_after(3), troubles_after(4)] == [0, 1]
