"""`intake doctor` opens the socket, and with --post tries the whole path to a click and back."""

import math
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from bot import doctor
from bot.demo.samples import make_samples
from bot.settings import Settings
from bot.slack import doctor as slack_doctor
from bot.slack.doctor import LABEL
from matching.errors import BadInput
from tests.support.slack.reading import controls
from tests.support.team import FIRST


@pytest.fixture(scope="module")
def samples(server):
    return make_samples(Settings(_env_file=None, MONGODB_URI=server))


@pytest.fixture
def start(team, local_slack, samples, monkeypatch):
    """Starts the doctor, and returns once it waits for a click or has ended. Its result is the report."""
    for name, value in (team.env | local_slack.env).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(doctor, "make_samples", lambda settings: samples)
    monkeypatch.setattr(slack_doctor, "SECONDS_BETWEEN_POSTS", 0)
    monkeypatch.setattr(slack_doctor, "POLL_SECONDS", 0.05)

    def report(wait, say):
        return "\n".join(f"{check.verdict} {check.subject}: {check.text}" for check in doctor.examine(wait, say))

    with ThreadPoolExecutor(1) as pool:

        def start(wait=20):
            said = []
            future = pool.submit(report, wait, said.append)
            local_slack.wait_for(lambda: future.done() or any(LABEL in line for line in said))
            return future

        yield start


def click(slack):
    return slack.user(FIRST).click(LABEL, slack.wait_for_message(LABEL))


def assert_cleared_up(slack):
    assert (slack.messages(), slack.workspace.files) == ([], {})


def contents(database):
    return {name: list(database[name].find()) for name in ("listings", "findings", "decisions", "runs", "outbox")}


@pytest.mark.slow
def test_the_command_proves_the_whole_path_and_leaves_nothing_behind(team, local_slack):
    team.site_lists("MSc Law")
    team.run()
    before = contents(team.database)
    local_slack.rules.seconds_between_posts = 1

    with team.start("doctor", "--post", **local_slack.env) as process:
        assert any(LABEL in line for line in process.stderr)
        shown = local_slack.transcript()
        assert click(local_slack).acked
        report = process.stdout.read()

    assert process.returncode == 0
    assert all(words in shown for words in ("Marine Robotics", "held", "Your queue", "Backlog", "sample.xlsx"))
    assert all(f"✓ {subject}" in report for subject in ("Messages", "Files", "Click", "Clearing up"))
    assert "came back whole" in report and "nothing was decided" in local_slack.user(FIRST).modal
    assert_cleared_up(local_slack)
    assert local_slack.refused == [] and contents(team.database) == before


@pytest.mark.slow
def test_ctrl_c_clears_up(team, local_slack):
    with team.start("doctor", "--post", **local_slack.env) as process:
        local_slack.wait_for(lambda: len(local_slack.messages()) > 1, timeout=120)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=60)[1]

    assert_cleared_up(local_slack)


@pytest.mark.slow
def test_without_the_option_it_opens_the_socket_and_posts_nothing(start, local_slack):
    assert "the socket opens" in start(wait=None).result()

    local_slack.wait_for(lambda: not local_slack.connections)
    assert local_slack.connections_opened == 1 and local_slack.calls("chat.postMessage") == []


@pytest.mark.parametrize(
    ("rule", "value", "cause"),
    [("handshake_status", 403, "HTTP/1.1 403 Forbidden"), ("most_connections", 0, "too_many_websockets")],
)
def test_a_socket_that_will_not_open_is_a_fault_with_its_cause(start, local_slack, rule, value, cause):
    setattr(local_slack.rules, rule, value)

    assert f"fault Slack: The socket to 127.0.0.1 would not open ({cause})" in start().result()
    assert local_slack.calls("chat.postMessage") == []


@pytest.mark.slow
def test_beside_a_running_bot_it_takes_no_clicks_and_a_samples_button_decides_nothing(bot, team, start):
    team.site_lists("MSc Law")
    real = bot.run()
    report = start()
    bot.slack.wait_for(lambda: bot.slack.connections == 1)
    thread = bot.slack.thread(bot.slack.parents()[-1])
    assert {element["action_id"].split(":")[0] for one in thread for _, element in controls(one.blocks)} == {"sample"}

    bot.first.click("Confirm all", bot.slack.wait_for_message("made while it was read-only"))

    assert f"ok Click: {FIRST} clicked" in report.result() and "1 other connection" in report.result()
    assert bot.slack.parents() == [real] and team.database.batches.count_documents({}) == 0


def test_a_request_meant_for_the_bot_is_declined_in_words(start, local_slack):
    report = start()

    assert local_slack.user(FIRST).command("/intake status").acked

    local_slack.user(FIRST).wait_for_ephemeral("nothing was done")
    click(local_slack)
    assert "fault" not in report.result()


def test_each_refusal_is_shown_with_slacks_reason_and_the_rest_is_still_tried(start, local_slack):
    local_slack.rules.charts = local_slack.rules.uploads = False
    local_slack.fail("views.open", "expired_trigger_id")
    local_slack.fail("chat.postMessage", status=429)
    report = start()

    click(local_slack)

    expected = (
        "warning Messages: Slack refused the “digest” sample (invalid_blocks: [ERROR] unsupported type",
        "fault Files: Could not upload sample.xlsx (file_uploads_disabled)",
        f"fault Click: {FIRST} clicked, but Slack would not open a window (expired_trigger_id)",
    )
    assert [words for words in expected if words not in report.result()] == []
    assert_cleared_up(local_slack)


def test_with_no_click_it_gives_up_and_clears_up(start, local_slack):
    assert "fault Click: None was answered in 0 seconds" in start(wait=0).result()
    assert_cleared_up(local_slack)


def test_samples_that_cannot_be_deleted_are_reported(start, local_slack):
    local_slack.fail("chat.delete", "cant_delete_message", times=math.inf)

    assert "warning Clearing up: Some samples could not be deleted (cant_delete_message)" in start(wait=0).result()


def test_outside_the_channel_it_says_to_invite_the_bot(start, local_slack):
    local_slack.add_channel(local_slack.channel, is_member=False)

    assert "fault Messages: Could not post in C0INTAKE (not_in_channel). Invite the bot" in start().result()


def test_with_no_throwaway_database_the_file_and_the_click_are_still_tried(start, local_slack, monkeypatch):
    def refuse(settings):
        raise BadInput("MongoDB refused a request.")

    monkeypatch.setattr(doctor, "make_samples", refuse)
    report = start()

    click(local_slack)

    assert all(words in report.result() for words in ("warning Samples", "came back whole", "ok Click"))


@pytest.mark.slow
def test_the_option_needs_a_channel(team):
    assert "Set INTAKE_CHANNEL" in team.intake("doctor", "--post", status=2).err
