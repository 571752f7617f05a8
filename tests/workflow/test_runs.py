import logging

import pytest

from bot.workflow.outbox.messages import Asker
from bot.workflow.runs import perform as running
from bot.workflow.runs.requests import cancel, get_run, request_run
from bot.workflow.sources.status import health
from matching.errors import IntakeError
from matching.model.run import Trigger
from tests.support.operations import CHANNEL, Gate, Process, statuses, steady_source
from tests.support.site import Reply
from tests.support.team import FIRST, SOURCE


@pytest.fixture(autouse=True)
def a_source(team):
    steady_source(team)


def ask(team, trigger=Trigger.PERSON):
    return request_run(team.context, SOURCE, trigger, Asker(FIRST, CHANNEL))


def leave_as_if_its_process_died(team, deaths=0):
    team.database.runs.update_one({}, {"$set": {"status": "running", "attempt": deaths + 1, "deaths": deaths}})


def test_a_run_whose_process_died_is_run_again(team):
    ask(team)
    leave_as_if_its_process_died(team)

    Process(team).work()

    assert statuses(team) == ["ok"]


def test_a_run_that_keeps_killing_its_process_fails_and_frees_its_source(team):
    run = ask(team).run
    leave_as_if_its_process_died(team, deaths=2)

    Process(team).work()

    assert "cut short 3 times" in get_run(team.context, run.id).reasons[0]
    assert ask(team).is_new


def test_a_run_that_another_process_is_busy_with_is_left_alone_and_pointed_to(team):
    gate, busy, run = Gate(team), Process(team), ask(team).run
    busy.scheduler.tick()
    assert gate.reached.wait(60)

    Process(team).work()
    again, in_terminal = ask(team), team.run()
    gate.open()
    busy.work()

    assert (again.is_new, again.run.id) == (False, run.id)
    assert f"already running: run {run.id}" in in_terminal.reasons[0]
    assert (statuses(team), len(team.university.paths)) == (["ok"], 1)


def test_a_terminal_that_died_before_starting_its_run_does_not_block_the_source(team):
    ask(team, Trigger.TERMINAL)
    process = Process(team)
    process.work()
    assert statuses(team) == ["queued"]

    team.clock.advance(minutes=2)
    process.work()

    assert statuses(team) == ["ok"]


def test_a_crash_after_a_run_has_ended_still_gets_it_its_thread(team, monkeypatch):
    team.site_lists("MSc Law", "MA Dance")
    ask(team)
    with monkeypatch.context() as crash:
        crash.setattr(running, "wrap_up", lambda *_: None)
        Process(team).work()
    assert team.database.outbox.distinct("topic") == ["run"]

    Process(team).work()

    assert sorted(team.database.outbox.distinct("topic")) == ["cards", "file", "run"]
    assert len(team.university.paths) == 1


def test_a_waiting_run_that_is_cancelled_never_starts(team):
    run = ask(team).run

    cancel(team.context, run, FIRST)
    Process(team).work()

    assert (statuses(team), team.university.paths) == (["cancelled"], [])
    with pytest.raises(IntakeError, match="ended already"):
        cancel(team.context, run, FIRST)


def test_a_run_cancelled_from_another_process_opens_no_finding(team):
    gate, process, run = Gate(team, courses=["MSc Law", "MA Dance"]), Process(team), ask(team).run
    process.scheduler.tick()
    assert gate.reached.wait(60)

    cancel(team.context, get_run(team.context, run.id), FIRST)
    gate.open()
    process.work()

    assert (statuses(team), team.asked()) == (["cancelled"], [])


def test_a_bug_fails_the_run_and_the_log_names_the_run_and_source(team, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "bot")
    monkeypatch.setattr(running, "judge_run", lambda *_, **__: 1 / 0)

    run = team.run()

    assert run.status == "failed" and run.id in run.reasons[0]
    assert all(f"Run {run.id} of '{SOURCE}' {event}" in caplog.text for event in ("started", "crashed", "ended"))


def test_health_names_a_source_that_has_failed_or_has_quietly_stopped_running(team):
    def reasons():
        return [trouble.reason for trouble in health(team.context).troubles]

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
