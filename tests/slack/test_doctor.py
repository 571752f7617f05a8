"""`intake doctor` opens the socket, and with --post tries the whole path to a click and back."""

import math
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.faults import done_once, limit, refusal_in
from tests.support.slack.reading import controls
from tests.support.team import FIRST

LABEL = "Test a click"
SAMPLES = "making the doctor's samples"


@pytest.fixture
def doctor(team, local_slack):
    """Runs `intake doctor --post` and gives its report. `meanwhile` is done once it asks for a click."""

    def when_asked(act):
        local_slack.wait_for(lambda: team.has_said(LABEL), "the doctor to ask for a click", timeout=120)
        act(local_slack)

    def doctor(meanwhile=None):
        with ThreadPoolExecutor(1) as person:
            acting = meanwhile and person.submit(when_asked, meanwhile)
            report = team.intake("doctor", "--post", "--wait", 20 if acting else 0, status=None, **local_slack.env).out
        if acting:
            acting.result()
        return report

    with done_once(SAMPLES), limit("seconds between posts", 0), limit("seconds between polls", 0.05):
        yield doctor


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


def test_without_the_option_it_opens_the_socket_and_posts_nothing(team, local_slack):
    assert "the socket opens" in team.intake("doctor", **local_slack.env).out

    local_slack.wait_for(lambda: not local_slack.connections)
    assert local_slack.connections_opened == 1 and local_slack.calls("chat.postMessage") == []


@pytest.mark.parametrize(
    ("rule", "value", "cause"),
    [("handshake_status", 403, "HTTP/1.1 403 Forbidden"), ("most_connections", 0, "too_many_websockets")],
)
def test_a_socket_that_will_not_open_is_a_fault_with_its_cause(doctor, local_slack, rule, value, cause):
    setattr(local_slack.rules, rule, value)

    assert f"✗ Slack: The socket to 127.0.0.1 would not open ({cause})" in doctor()
    assert local_slack.calls("chat.postMessage") == []


@pytest.mark.slow
def test_beside_a_running_bot_it_takes_no_clicks_and_a_samples_button_decides_nothing(bot, team, doctor):
    team.site_lists("MSc Law")
    real = bot.run()

    def click_a_sample(slack):
        slack.wait_for(lambda: slack.connections == 1)
        thread = slack.thread(slack.parents()[-1])
        actions = {element["action_id"].split(":")[0] for one in thread for _, element in controls(one.blocks)}
        assert actions == {"sample"}
        bot.first.click("Confirm all", slack.wait_for_message("made while it was read-only"))

    report = doctor(click_a_sample)

    assert f"✓ Click: {FIRST} clicked" in report and "1 other connection" in report
    assert bot.slack.parents() == [real] and team.database.batches.count_documents({}) == 0


def test_a_request_meant_for_the_bot_is_declined_in_words(doctor):
    def ask_and_click(slack):
        assert "nothing was done" in slack.user(FIRST).answer_to("/intake status")
        click(slack)

    assert "✗" not in doctor(ask_and_click)


def test_each_refusal_is_shown_with_slacks_reason_and_the_rest_is_still_tried(doctor, local_slack):
    local_slack.rules.charts = local_slack.rules.uploads = False
    local_slack.fail("views.open", "expired_trigger_id")
    local_slack.fail("chat.postMessage", status=429)

    report = doctor(click)

    expected = (
        "! Messages: Slack refused the “digest” sample (invalid_blocks: [ERROR] unsupported type",
        "✗ Files: Could not upload sample.xlsx (file_uploads_disabled)",
        f"✗ Click: {FIRST} clicked, but Slack would not open a window (expired_trigger_id)",
    )
    assert [words for words in expected if words not in report] == []
    assert_cleared_up(local_slack)


def test_with_no_click_it_gives_up_and_clears_up(doctor, local_slack):
    assert "✗ Click: None was answered in 0 seconds" in doctor()
    assert_cleared_up(local_slack)


def test_samples_that_cannot_be_deleted_are_reported(doctor, local_slack):
    local_slack.fail("chat.delete", "cant_delete_message", times=math.inf)

    assert "! Clearing up: Some samples could not be deleted (cant_delete_message)" in doctor()


def test_outside_the_channel_it_says_to_invite_the_bot(doctor, local_slack):
    local_slack.add_channel(local_slack.channel, is_member=False)

    assert "✗ Messages: Could not post in C0INTAKE (not_in_channel). Invite the bot" in doctor()


def test_with_no_throwaway_database_the_file_and_the_click_are_still_tried(doctor):
    with refusal_in(SAMPLES, "MongoDB refused a request."):
        report = doctor(click)

    assert all(words in report for words in ("! Samples", "came back whole", "✓ Click"))


def test_the_option_needs_a_channel(team):
    assert "Set INTAKE_CHANNEL" in team.intake("doctor", "--post", status=2).err
