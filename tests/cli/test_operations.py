"""`intake serve` as a real process, and the commands that look after it."""

import logging
import shutil
import signal
import socket
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from pymongo import MongoClient

from tests.support.faults import instead_of, limit
from tests.support.mongo import embedded
from tests.support.operations import Gate, Relay, statuses, steady_source
from tests.support.team import FIRST, SOURCE, Team

EMBEDDED = {"MONGODB_URI": None}


@contextmanager
def serving(team, slack, **env):
    process = team.start("serve", **slack.env | env)
    try:
        slack.wait_for(lambda: team.health() == "Healthy.", "a healthy bot", timeout=120)
        yield process
    finally:
        process.kill()
        process.communicate()


def closed_port():
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        return placeholder.getsockname()[1]


def faults(terminal, **env):
    return [line for line in terminal.intake("doctor", status=2, **env).out.splitlines() if line.startswith("✗")]


@pytest.mark.slow
def test_sigterm_hands_back_a_run_and_health_follows_the_process(team, local_slack):
    steady_source(team)
    gate = Gate(team)
    with serving(team, local_slack) as process:
        assert team.intake("health").out == "Healthy.\n"
        local_slack.user(FIRST).command(f"/intake run {SOURCE}")
        assert gate.reached.wait(60)

        process.send_signal(signal.SIGTERM)
        assert any("Stopping" in line for line in process.stderr)
        gate.open()
        assert process.wait(60) == 0

    assert statuses(team) in (["queued"], ["ok"])
    assert "not running" in team.intake("health", status=1).out
    with team.serving(local_slack) as bot:
        bot.settle()
    [parent] = local_slack.parents()
    assert "1 listing matched" in parent and team.database.runs.find_one()["deaths"] == 0


@pytest.mark.slow
def test_a_revoked_token_ends_the_process_with_a_clear_message_and_no_secret(team, local_slack):
    with serving(team, local_slack) as process:
        local_slack.revoke(local_slack.app_token)
        _, log = process.communicate(timeout=60)

    assert process.returncode == 2 and log.splitlines()[-1].startswith("Slack refused SLACK_APP_TOKEN")
    assert not any(text in log for text in (local_slack.app_token, local_slack.bot_token, "Traceback"))


@limit("milliseconds to reach the database", 1_000)
def test_serve_says_which_setting_stops_it_from_starting(team, local_slack):
    port = closed_port()
    cases = {
        "Set SLACK_APP_TOKEN": {"SLACK_APP_TOKEN": None},
        "Slack refused SLACK_BOT_TOKEN": {"SLACK_BOT_TOKEN": "xoxb-hunter2"},
        "Cannot reach Slack": {"SLACK_API_URL": f"http://127.0.0.1:{port}/api/"},
        f"Cannot reach MongoDB at 127.0.0.1:{port}": {"MONGODB_URI": f"mongodb://bot:hunter2@127.0.0.1:{port}/"},
    }

    for message, env in cases.items():
        refusal = team.refusal("serve", **local_slack.env | env)
        assert message in refusal and "hunter2" not in refusal


@pytest.mark.slow
@limit("milliseconds to wait for an election", 3_000)
def test_a_database_outage_is_reported_and_ridden_out(team, local_slack):
    with Relay(team.env["MONGODB_URI"]) as relay:
        steady_source(team)
        team.site_lists("MSc Law", "MA Dance")
        with team.serving(local_slack, MONGODB_URI=relay.uri) as bot:
            bot.run()

            relay.cut()
            bot.first.click("Confirm", bot.card("MA Dance"))
            bot.first.wait_for_ephemeral("The database cannot be reached")
            local_slack.wait_for(lambda: team.health() == "The database cannot be reached.")
            relay.mend()
            local_slack.wait_for(lambda: team.health() == "Healthy.", timeout=60)

            assert "*Confirmed*" in bot.click("Confirm", "MA Dance")
    assert team.stored("MA Dance")["active"]


@pytest.mark.slow
def test_a_terminal_shares_the_embedded_database_of_a_running_bot(team, local_slack):
    steady_source(team)
    (team.folder / "source.yml").write_text(team.source_file(every="daily"))

    with serving(team, local_slack, **EMBEDDED):
        team.intake("source", "add", "source.yml", **EMBEDDED)
        local_slack.wait_for_message("1 new", timeout=60)

        assert "1 finding (up 1" in team.intake("digest", "--xlsx", "week.xlsx", **EMBEDDED).out
        assert "Stop intake serve first" in team.intake("copy-to", team.env["MONGODB_URI"], status=2).err
    assert (team.folder / "week.xlsx").stat().st_size


@pytest.mark.slow
def test_copy_to_moves_a_trial_whole_and_only_into_an_empty_database(team, server):
    target = server + "moved"
    with embedded(team.folder / "data") as trial, Team(trial + "intake", team.university, team.folder) as early_days:
        early_days.site_lists("MA Dance")
        early_days.run()
        early_days.decide("MA Dance", "confirm")
        team.intake("history", MONGODB_URI=target)  # As checking the new server first would leave it.

        team.intake("copy-to", target)
        again = team.intake("copy-to", target, status=2)

        with MongoClient(trial) as old, MongoClient(target) as new:
            for name in old.intake.list_collection_names():
                assert list(new.moved[name].find().sort("_id")) == list(old.intake[name].find().sort("_id"))
            assert new.moved.decisions.count_documents({}) == 1
            assert new.moved.runs.index_information()["occupies_1"]["unique"]
    assert "already holds data" in again.err


def test_the_example_settings_load_as_they_are(terminal):
    shutil.copy(Path(__file__).parents[2] / ".env.example", terminal.folder / ".env")

    report = terminal.intake("doctor", status=2).out

    assert "Database: The embedded one" in report and "Nobody can decide" in report


def test_doctor_passes_a_sound_set_up(team, local_slack):
    steady_source(team)

    report = team.intake("doctor", **local_slack.env).out

    assert "✗" not in report
    assert all(f"✓ {subject}" in report for subject in ("Database", "Catalogue", "Sources", "Slack", "Channel"))


def test_doctor_finds_every_fault_at_once_and_says_how_to_fix_it(team, local_slack):
    steady_source(team, channel=local_slack.add_channel("C0SHUT", is_member=False))
    local_slack.rules.scopes.remove("files:write")
    wrong = {"SLACK_APP_TOKEN": "xapp-wrong", "INTAKE_DIGEST": "often", "INTAKE_REVIEWERS": "S0NOBODY"}

    found = faults(team, **local_slack.env | wrong)

    fixes = ["Try “every 2 weeks”", "lacks files:write", "connections:write", "/invite", "list user ids"]
    assert [fix in fault for fix, fault in zip(fixes, found, strict=True)] == [True] * 5


def test_doctor_checks_slack_though_the_database_is_unusable(terminal, local_slack):
    local_slack.lose_reply("conversations.history")

    database, slack = faults(terminal, MONGODB_URI="mongodb://bot:p@ss@127.0.0.1/", **local_slack.env)

    assert "percent-encoded" in database and "p@ss" not in database and "Cannot reach Slack" in slack


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("INTAKE_TIMEZONE", "Europe"),
        ("INTAKE_TIMEZONE", "Mars/Olympus"),
        ("INTAKE_CHANNEL", "#intake"),
        ("INTAKE_REVIEWERS", "@someone"),
        ("INTAKE_KEEP_DAYS", "7"),
        ("INTAKE_PARALLEL_RUNS", "many"),
    ],
)
def test_a_bad_setting_is_named(terminal, name, value):
    assert terminal.refusal("history", **{name: value}).startswith(f"{name}: ")


def test_a_process_that_has_stopped_beating_is_not_healthy(team, bot):
    bot.slack.wait_for(lambda: team.health() == "Healthy.")

    with limit("seconds until a heartbeat is stale", -1):
        assert team.health() == "intake serve is not running."


def test_no_secret_reaches_the_log_even_in_a_traceback(terminal):
    env = {"SLACK_BOT_TOKEN": "xoxb-1", "SLACK_APP_TOKEN": "xapp-1", "INTAKE_SECRET_KEY": "k3y"}
    env["INTAKE_PROXY"] = "http://bot:gate%2F@127.0.0.1:1"

    def log_them(*_):
        logging.getLogger("bot").error("xoxb-1", exc_info=ValueError("p%40ss p@ss k3y gate%2F gate/"))
        sys.exit(2)

    with instead_of("opening the database", log_them):
        log = terminal.refusal("serve", MONGODB_URI="mongodb://bot:p%40ss@127.0.0.1/", **env)

    assert log.endswith("[secret]\nValueError: [secret] [secret] [secret] [secret] [secret]\n")
