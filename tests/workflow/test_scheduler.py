from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from itertools import pairwise

from tests.support.operations import Gate, Process, statuses, steady_source
from tests.support.site import Reply
from tests.support.team import SOURCE


def test_a_new_scheduled_source_runs_at_once_and_one_with_no_schedule_never(team):
    steady_source(team, every="2 weeks")
    steady_source(team, "manual")
    process = Process(team)

    for days, runs in ((0, 1), (13, 1), (1, 2), (1, 2)):
        team.clock.advance(days=days)
        process.work()
        assert statuses(team) == ["ok"] * runs
    assert statuses(team, "manual") == []


def test_processes_that_tick_together_run_a_due_source_once(team):
    steady_source(team, every="daily")

    with ThreadPoolExecutor() as pool:
        list(pool.map(Process.work, [Process(team) for _ in range(3)]))

    assert statuses(team) == ["ok"]
    assert team.university.paths == [f"/{SOURCE}/"]


def test_after_three_weeks_down_each_source_catches_up_once_and_not_all_together(team):
    names = ["a", "b", "c"]
    for name in names:
        steady_source(team, name, every="daily")
    Process(team).work()
    team.clock.advance(weeks=3, hours=2)
    restarted = Process(team)

    restarted.work()
    assert [statuses(team, name)[1:] for name in names] == [["ok"], ["queued"], ["queued"]]
    team.clock.advance(hours=2)
    restarted.work()

    assert [statuses(team, name) for name in names] == [["ok", "ok"]] * 3


def test_a_paused_source_waits_and_catches_up_once_on_resuming(team):
    steady_source(team, every="daily")
    process = Process(team)
    team.pause()
    team.clock.advance(days=5)
    process.work()
    assert statuses(team) == []

    team.resume()
    process.work()
    process.work()

    assert statuses(team) == ["ok"]


def test_a_failing_source_is_retried_ever_more_slowly_until_it_recovers(team):
    steady_source(team, every="weekly")
    team.university[f"/{SOURCE}/"] = Reply("Gone", 404)
    process = Process(team)
    process.work()

    for _ in range(4):
        team.clock.set(team.source().retry_at + timedelta(seconds=1))
        process.work()
    starts = [run["started_at"] for run in team.database.runs.find().sort("requested_at")]
    team.site_lists("MSc Law")
    team.clock.advance(days=1, minutes=1)
    process.work()

    assert [round((b - a) / timedelta(minutes=15)) for a, b in pairwise(starts)] == [1, 4, 16, 48]
    assert statuses(team) == ["failed"] * 5 + ["ok"]
    assert team.source().retry_at is None


def test_slow_sites_fill_all_places_but_one_which_is_kept_for_a_person(team):
    for name in ("slow", "waiting"):
        steady_source(team, name, every="daily")
    gate = Gate(team, "slow")
    steady_source(team)
    process = Process(team, parallel=2)
    process.tick()
    assert gate.reached.wait(60)

    team.ask_for_run(SOURCE)
    while statuses(team) != ["ok"]:
        process.tick()
        process.wait(0.1)

    assert (statuses(team, "slow"), statuses(team, "waiting")) == (["running"], ["queued"])
    gate.open()
    process.work()
    assert (statuses(team, "slow"), statuses(team, "waiting")) == (["ok"], ["ok"])


def test_one_slow_site_holds_up_no_other(team):
    for name in ("a-slow", "quick"):
        steady_source(team, name, every="daily")
    gate, process = Gate(team, "a-slow"), Process(team)

    while statuses(team, "quick") != ["ok"] or not gate.reached.is_set():
        process.tick()
        process.wait(0.1)

    assert statuses(team, "a-slow") == ["running"]
    gate.open()
    process.work()


def test_a_request_moves_a_run_out_of_the_backlog_and_it_runs_once(team):
    for name in ("a", "b", "c"):
        steady_source(team, name, every="daily")
    gate, process = Gate(team, "a"), Process(team, parallel=1)
    process.tick()

    team.ask_for_run("c")
    gate.open()
    process.work()

    assert team.university.paths == ["/a/", "/c/", "/b/"]


def test_a_stopping_process_hands_back_a_run_stuck_on_a_slow_site(team):
    steady_source(team, every="daily")
    gate, leaving = Gate(team), Process(team)
    leaving.tick()
    assert gate.reached.wait(60)

    leaving.stop(grace=0.1)

    assert statuses(team) == ["queued"]
    gate.open()
    assert leaving.wait(60)
    Process(team).work()
    assert [(run["status"], run["deaths"]) for run in team.database.runs.find()] == [("ok", 0)]


def test_one_damaged_source_does_not_stop_the_others(team, caplog):
    for name in ("damaged", "sound"):
        steady_source(team, name, every="daily")
    team.database.sources.update_one({"_id": "damaged"}, {"$set": {"every": "whenever"}})

    Process(team).work()

    assert statuses(team, "sound") == ["ok"]
    assert "could not deal with 'damaged'" in caplog.text
