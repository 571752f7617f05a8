"""Messages arrive once, in order and at Slack's pace, whatever Slack does meanwhile."""

import math
from itertools import pairwise

import pytest

from tests.support.faults import bug_in, invalid_blocks_in
from tests.support.operations import steady_source
from tests.support.team import SOURCE, course_names

pytestmark = pytest.mark.slow

POST, EDIT, SHARE = "chat.postMessage", "chat.update", "files.completeUploadExternal"


@pytest.fixture(autouse=True)
def one_new_course(team):
    steady_source(team)
    team.site_lists("MSc Law", "MA Dance")


def assert_one_whole_thread(slack):
    [parent] = slack.parents()
    workbook, card = slack.thread(parent)
    assert "1 new" in parent and workbook.files and "MA Dance" in card


def run_has_ended(team):
    return team.database.runs.find_one({"status": "ok", "occupies": {"$exists": False}})


def test_a_thousand_findings_take_at_most_ten_messages(bot, team):
    team.site_lists("MSc Law", *(f"{name} Online" for name in course_names(1100)))

    parent = bot.run()

    assert "1,100 new" in parent
    assert len(bot.slack.messages()) <= 10
    assert "Open the queue" in bot.slack.messages()[-1].buttons


def test_posts_to_a_channel_keep_their_pace(team, local_slack):
    team.site_lists("MSc Law", *course_names(9))
    local_slack.rules.seconds_between_posts, local_slack.rules.burst = 0.3, 1

    with team.serving(local_slack, pace=0.3) as bot:
        bot.run()

    assert len(local_slack.calls(POST)) >= 4
    assert local_slack.refused == []


@pytest.mark.parametrize("method", [POST, SHARE])
def test_a_429_is_waited_out(bot, method):
    bot.slack.fail(method, status=429, retry_after=1)

    bot.run()

    refused, following = next(pairwise(bot.slack.calls(method)))
    assert following.at - refused.at >= 1
    assert bot.slack.calls("conversations.history") == []
    assert_one_whole_thread(bot.slack)


@pytest.mark.parametrize(
    "fault",
    [
        pytest.param(lambda slack: slack.lose_reply(POST, times=2), id="lost replies to posts"),
        pytest.param(lambda slack: slack.lose_reply(SHARE), id="lost reply to an upload"),
        pytest.param(lambda slack: slack.fail(POST, "internal_error", accepted=True), id="error after posting"),
        pytest.param(lambda slack: slack.fail(POST, status=503, times=2), id="503"),
        pytest.param(lambda slack: slack.fail(POST, status=403), id="a proxy's page"),
        pytest.param(lambda slack: slack.fail("upload", status=500), id="failed upload"),
    ],
)
def test_a_call_whose_outcome_is_unknown_gives_exactly_one_thread(bot, fault):
    fault(bot.slack)
    bot.slack.fail("conversations.history", status=429)

    bot.run()

    assert_one_whole_thread(bot.slack)


def test_a_card_is_brought_up_to_date_though_edits_fail(bot):
    bot.run()
    bot.slack.fail(EDIT, status=503)
    bot.slack.fail(EDIT, status=429)

    assert "*Confirmed*" in bot.click("Confirm", "MA Dance")


def test_cards_close_when_very_many_findings_fix_themselves(bot, team):
    team.site_lists("MSc Law", "MA Dance", *(f"{name} Online" for name in course_names(60)))
    first = bot.run()

    team.catalogue_holds("MA Dance", *(f"{name} Online" for name in course_names(60)))
    bot.run()

    assert not any("Reject" in label for message in bot.slack.thread(first) for label in message.buttons)


def test_what_was_owed_at_a_restart_is_sent_after_it_and_nothing_twice(team, local_slack):
    local_slack.lose_reply(POST)
    local_slack.fail("conversations.history", status=503, times=math.inf)
    with team.serving(local_slack) as bot:
        bot.first.command(f"/intake run {SOURCE}")
        local_slack.wait_for(lambda: local_slack.messages() and run_has_ended(team))
    assert len(local_slack.messages()) == 1
    local_slack.heal()

    with team.serving(local_slack) as bot:
        bot.settle()

    assert_one_whole_thread(local_slack)


def test_runs_go_on_while_slack_is_down_and_are_posted_when_it_is_back(bot, team):
    bot.slack.go_down()
    team.add_source(every="daily")
    bot.slack.wait_for(lambda: run_has_ended(team))

    bot.slack.come_back()
    bot.settle()

    assert_one_whole_thread(bot.slack)


def test_two_processes_post_each_message_once(bot, team):
    with team.serving(bot.slack):
        bot.run()

    assert_one_whole_thread(bot.slack)


def test_outside_the_channel_the_person_is_told_to_invite_the_bot_and_no_card_is_lost(team, local_slack):
    local_slack.add_channel(local_slack.channel, is_member=False)
    with team.serving(local_slack) as bot:
        bot.first.command(f"/intake run {SOURCE}")
        bot.first.wait_for_ephemeral("/invite @Intake Watcher")
        bot.settle()
        local_slack.add_channel(local_slack.channel)

        bot.run()

    assert len(bot.first.ephemerals) == 1
    assert_one_whole_thread(local_slack)


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        (lambda slack: setattr(slack.rules, "uploads", False), "allow file uploads"),
        (lambda slack: slack.fail("upload", status=502, times=math.inf), "can reach files.slack.com"),
    ],
)
def test_without_uploads_the_thread_says_how_to_get_the_workbook_and_has_its_cards(team, local_slack, fault, advice):
    fault(local_slack)

    with team.serving(local_slack) as bot:
        note, card = local_slack.thread(bot.run())

    assert advice in note and "intake run SOURCE --xlsx FILE" in note and "MA Dance" in card


@bug_in("drawing the digest")
def test_a_message_that_cannot_be_drawn_does_not_block_its_channel(bot):
    bot.first.command("/intake digest")
    bot.first.wait_for_ephemeral("unexpected error")

    bot.run()

    assert_one_whole_thread(bot.slack)


def test_a_refused_block_is_named_in_the_log_when_a_simpler_message_goes_instead(team, local_slack, caplog):
    local_slack.rules.charts = False
    with team.serving(local_slack) as bot:
        bot.first.command("/intake digest")
        local_slack.wait_for_message("No backlog")

    assert "invalid_blocks: [ERROR] unsupported type: data_visualization" in caplog.text


def test_the_person_and_the_log_get_slacks_own_reason_for_refusing_a_message(team, local_slack, caplog):
    with invalid_blocks_in("drawing the digest"), team.serving(local_slack) as bot:
        bot.first.command("/intake digest")
        told = bot.first.wait_for_ephemeral("could not be posted (invalid_blocks: [ERROR]")

    assert "/invite" not in told
    assert f"was refused: invalid_blocks: [ERROR] {local_slack.refused[0].detail}" in caplog.text
