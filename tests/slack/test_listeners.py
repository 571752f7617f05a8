"""When Slack is acknowledged, and what a person hears when a listener fails."""

import threading

import pytest

from tests.support.faults import bug_in, limit
from tests.support.team import VISITOR
from tests.support.traffic import before_first_write


@pytest.fixture
def card(bot, team):
    team.site_lists("MSc Law")
    bot.run()
    return bot.card("MSc Law")


@pytest.fixture
def release():
    event = threading.Event()
    yield event
    event.set()


def test_a_deciding_click_is_acknowledged_only_once_it_is_recorded(bot, team, card):
    assert bot.first.click("Confirm", card).acked

    assert team.database.batches.count_documents({}) == 1 or "not recorded yet" in bot.first.ephemerals[0]


@pytest.mark.slow
def test_if_recording_is_slow_the_person_is_told_before_slack_is_acknowledged(bot, team, card, release):
    with before_first_write("batches", lambda: release.wait(30)):
        assert bot.first.click("Confirm", card).acked

    assert "not recorded yet" in bot.first.ephemerals[0]
    release.set()
    bot.slack.wait_for(team.active)


@pytest.mark.slow
def test_if_recording_fails_the_person_is_told_before_slack_is_acknowledged(bot, card, caplog):
    with bug_in("recording a click"):
        assert bot.first.click("Confirm", card).acked

    assert "failed unexpectedly" in bot.first.ephemerals[0] and "ZeroDivisionError" in caplog.text


@limit("threads for Slack's listeners", 1)
def test_slow_work_on_every_thread_delays_no_acknowledgement(team, local_slack):
    local_slack.add_group("S0TEAM", [VISITOR])
    local_slack.delay("usergroups.list", 60)
    team.add_source()

    with team.serving(local_slack, INTAKE_REVIEWERS="S0TEAM") as bot:
        acks = [bot.visitor.command(line) for line in ("/intake pause northfield", "/intake status")]
        assert all(ack.acked for ack in acks) and bot.visitor.ephemerals == []


def test_a_listener_that_fails_at_once_is_still_acknowledged(bot):
    assert all(bot.first.command("/intake run nowhere").acked for _ in range(30))
    bot.slack.wait_for(lambda: len(bot.first.ephemerals) == 30)


@bug_in("searching for an alias")
def test_an_error_in_the_alias_search_is_logged_and_shown(bot, card, caplog):
    bot.first.click("Alias", card)
    bot.first.wait_for_modal()

    assert bot.first.search("law").acked

    bot.first.wait_for_modal("failed unexpectedly")
    assert "ZeroDivisionError" in caplog.text


def test_a_button_of_another_release_is_left_for_slack_to_report(team, local_slack, caplog):
    unknown = {"type": "button", "text": {"type": "plain_text", "text": "Later"}, "action_id": "decide_later"}
    blocks = [{"type": "actions", "elements": [unknown]}]
    local_slack.client().chat_postMessage(channel=local_slack.channel, text="Later", blocks=blocks)
    local_slack.rules.ack_seconds = 0.5

    with team.serving(local_slack) as bot:
        assert not bot.first.click("Later", local_slack.messages()[0]).acked
        local_slack.wait_for(lambda: "got no answer" in caplog.text)
