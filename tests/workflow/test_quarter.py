"""Thirteen weeks of fifteen sources, with two processes, restarts, an outage and the autumn clock change."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.support.operations import Process, digests, steady_source
from tests.support.team import FIRST, SECOND, course_names

LONDON = ZoneInfo("Europe/London")
START = datetime(2026, 9, 2, 9, tzinfo=LONDON)  # A Wednesday.
DAYS = [START + timedelta(days=n) for n in range(92)]
OUTAGE = (datetime(2026, 11, 3, tzinfo=LONDON), datetime(2026, 11, 12, tzinfo=LONDON))
TICKS = [day.astimezone(UTC) for day in DAYS if not OUTAGE[0] < day < OUTAGE[1]]
# Each schedule's turns, worked out without the parser.
TURNS = {
    "monthly": [day for day in DAYS if day.day == 2],
    "every 6 weeks": DAYS[::42],
    "every 2 weeks": DAYS[::14],
    "Mondays 06:00": [day.replace(hour=6) for day in DAYS if day.weekday() == 0],
    "Sundays 01:30": [day.replace(hour=1, minute=30) for day in DAYS if day.weekday() == 6],
}
SCHEDULES = [*TURNS, *["monthly"] * 2, *["every 6 weeks"] * 8]
SOURCES = {f"source-{number}": every for number, every in enumerate(SCHEDULES)}
CHANGING = list(SOURCES)[2:5]


def first_ticks_after(moments):
    return sorted({min(tick for tick in TICKS if tick >= moment) for moment in moments})


def serve(process):
    process.send_digest_if_due()
    process.work()


def review_some(team, chance):
    for finding in team.findings():
        if chance.random() < 0.15:
            receipt = team.decide(finding, chance.choice(["confirm", "reject"]), by=chance.choice([FIRST, SECOND]))
            if chance.random() < 0.25:
                team.undo(receipt)


@pytest.mark.slow
def test_every_due_run_happens_once_and_each_week_has_one_true_digest(team):
    chance = random.Random(1)
    team.clock.stop_at(TICKS[0])
    team.restart(INTAKE_TIMEZONE="Europe/London")
    processes = [Process(team, parallel=4), Process(team, parallel=4)]
    for name, every in SOURCES.items():
        steady_source(team, name, every=every)

    with ThreadPoolExecutor() as pool:
        for tick in TICKS:
            team.clock.stop_at(tick)
            for name in CHANGING:
                team.site_lists("MSc Law", *course_names(1 + (tick - TICKS[0]).days // 9), source=name)
            if chance.random() < 0.2:
                chance.choice(processes).restart()
            list(pool.map(serve, processes))
            team.clock.advance(hours=3)  # Those that are catching up have had their turn by now.
            serve(processes[0])
            review_some(team, chance)

    runs = list(team.database.runs.find().sort("requested_at"))
    assert {run["status"] for run in runs} == {"ok"}
    assert len(team.university.paths) == len(runs)
    for name, every in SOURCES.items():
        asked_at = [run["requested_at"] for run in runs if run["source"] == name]
        assert asked_at == first_ticks_after([START, *TURNS[every]]), every

    sent, stored = digests(team), list(team.database.decisions.find())
    assert [digest["sent"] for digest in sent] == first_ticks_after(day for day in DAYS if day.weekday() == 0)
    assert len(sent) == 13 and len(stored) > 15
    for digest in sent:
        end = digest["sent"].astimezone(LONDON)
        made = [decision for decision in stored if end - timedelta(days=7) <= decision["at"] < end]
        by = Counter(decision["by"] for decision in made if decision["choice"]["action"] != "undo")
        ended = [run for run in runs if end - timedelta(days=7) <= run["ended_at"] < end]
        week = digest["weeks"][-1]
        assert dict(digest["reviewers"]) == by
        assert (week["decisions"], week["reversals"]) == (by.total(), len(made) - by.total())
        assert (week["runs"], week["found"]["new"]) == (len(ended), sum(run["opened"].get("new", 0) for run in ended))
