import logging

import pytest

from tests.support.faults import bug_in, instead_of, refused
from tests.support.operations import Gate, Process, statuses, steady_source
from tests.support.site import Reply
from tests.support.team import SOURCE


@pytest.fixture(autouse=True)
def a_source(team):
    steady_source(team)


def leave_as_if_its_process_died(team, deaths=0):
    team.database.runs.update_one({}, {"$set": {"status": "running", "attempt": deaths + 1, "deaths": deaths}})


def test_a_run_whose_process_died_is_run_again(team):
    team.ask_for_run()
    leave_as_if_its_process_died(team)

    Process(team).work()

    assert statuses(team) == ["ok"]


def test_a_run_that_keeps_killing_its_process_fails_and_frees_its_source(team):
    run = team.ask_for_run().run
    leave_as_if_its_process_died(team, deaths=2)

    Process(team).work()

    assert "cut short 3 times" in team.database.runs.find_one({"_id": run.id})["reasons"][0]
    assert team.ask_for_run().is_new


def test_a_run_that_another_process_is_busy_with_is_left_alone_and_pointed_to(team):
    gate, busy, run = Gate(team), Process(team), team.ask_for_run().run
    busy.tick()
    assert gate.reached.wait(60)

    Process(team).work()
    again, in_terminal = team.ask_for_run(), team.run()
    gate.open()
    busy.work()

    assert (again.is_new, again.run.id) == (False, run.id)
    assert f"already running: run {run.id}" in in_terminal.reasons[0]
    assert (statuses(team), len(team.university.paths)) == (["ok"], 1)


def test_a_terminal_that_died_before_starting_its_run_does_not_block_the_source(team):
    team.ask_for_run(in_terminal=True)
    process = Process(team)
    process.work()
    assert statuses(team) == ["queued"]

    team.clock.advance(minutes=2)
    process.work()

    assert statuses(team) == ["ok"]


def test_a_crash_after_a_run_has_ended_still_gets_it_its_thread(team):
    team.site_lists("MSc Law", "MA Dance")
    team.ask_for_run()
    with instead_of("reporting a run", lambda *_: None):
        Process(team).work()
    assert team.database.outbox.distinct("topic") == ["run"]

    Process(team).work()

    assert sorted(team.database.outbox.distinct("topic")) == ["cards", "file", "run"]
    assert len(team.university.paths) == 1


def test_a_waiting_run_that_is_cancelled_never_starts(team):
    run = team.ask_for_run().run

    team.cancel(run.id)
    Process(team).work()

    assert (statuses(team), team.university.paths) == (["cancelled"], [])
    with refused("ended already"):
        team.cancel(run.id)


def test_a_run_cancelled_from_another_process_opens_no_finding(team):
    gate, process, run = Gate(team, courses=["MSc Law", "MA Dance"]), Process(team), team.ask_for_run().run
    process.tick()
    assert gate.reached.wait(60)

    team.cancel(run.id)
    gate.open()
    process.work()

    assert (statuses(team), team.asked()) == (["cancelled"], [])


def test_a_bug_fails_the_run_and_the_log_names_the_run_and_source(team, caplog):
    caplog.set_level(logging.INFO, "bot")

    with bug_in("judging a scrape"):
        run = team.run()

    assert run.status == "failed" and run.id in run.reasons[0]
    assert all(f"Run {run.id} of '{SOURCE}' {event}" in caplog.text for event in ("started", "crashed", "ended"))


def test_health_names_a_source_that_has_failed_or_has_quietly_stopped_running(team):
    def reasons():
        return [trouble["reason"] for trouble in team.json("digest")["troubles"]]

    team.add_source(every="weekly")
    assert reasons() == ["it has not run yet"]
    team.run()
    team.clock.advance(days=7, hours=12)
    assert reasons() == []
    team.clock.advance(days=1)
    assert reasons() == ["its scheduled run has not happened"]
    team.university[f"/{SOURCE}/"] = Reply("Gone", 404)
    team.run()
    assert "404" in reasons()[0]
