"""The socket comes back by itself, once, whatever broke it."""

import time

import pytest

from tests.support.faults import refused
from tests.support.operations import Gate, steady_source
from tests.support.team import PING_SECONDS, SOURCE

DOWN = "The socket to Slack is down."


def answers(person):
    return "Here is what I can do" in person.answer_to("/intake help")


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["drop_sockets", "go_silent", "disconnect"])
def test_a_broken_silent_or_refreshed_socket_is_replaced_exactly_once(bot, fault):
    getattr(bot.slack, fault)()

    bot.slack.wait_for_connection()
    assert answers(bot.first)
    time.sleep(2 * PING_SECONDS)  # Time enough for a second reconnection, if one were coming.

    assert (bot.slack.connections, bot.slack.connections_opened) == (1, 2)


def test_after_a_warning_the_next_socket_answers_while_the_last_still_does(bot):
    bot.slack.disconnect("warning")

    bot.slack.wait_for_connection(2)

    assert [bot.first.via(n).command("/intake").acked for n in (0, 1)] == [True, True]


@pytest.mark.slow
def test_an_outage_shows_as_a_dead_socket_and_is_ridden_out(bot, team):
    bot.slack.go_down()
    bot.slack.wait_for(lambda: team.health() == DOWN)
    bot.slack.fail("apps.connections.open", status=429)

    bot.slack.come_back()
    bot.slack.wait_for(lambda: team.health() == "Healthy.")

    assert answers(bot.first)


@pytest.mark.slow
@pytest.mark.parametrize("token", ["bot", "app"])
def test_a_revoked_token_is_named_and_not_retried(team, local_slack, token):
    with refused(f"Slack refused SLACK_{token.upper()}_TOKEN"), team.serving(local_slack) as bot:
        local_slack.revoke(getattr(local_slack, f"{token}_token"))
        local_slack.wait_for(bot.ending.done, "the bot to stop")


def test_a_run_outlives_a_cut_socket_and_the_next_command_works(bot, team):
    steady_source(team)
    gate = Gate(team)
    bot.first.command(f"/intake run {SOURCE}")
    assert gate.reached.wait(60)

    bot.slack.drop_sockets()
    gate.open()

    bot.slack.wait_for_message("1 listing matched")
    bot.slack.wait_for_connection()
    bot.first.command("/intake status")
    bot.first.wait_for_ephemeral("Every source has a recent good scrape")


@pytest.mark.slow
def test_a_modal_opened_on_one_process_is_submitted_on_another_which_warns_of_its_twin(bot, team, caplog):
    steady_source(team)
    team.catalogue_holds("MA Medieval Studies")
    team.site_lists("MSc Law", "LLM Maritime Trade")
    bot.run()

    with team.serving(bot.slack):
        one, other = bot.first.via(0), bot.first.via(1)
        one.click("Alias", bot.card("LLM Maritime Trade"), near="LLM Maritime Trade")
        one.wait_for_modal()
        other.search("mediev")
        other.select("MA Medieval Studies")
        other.submit()
        bot.slack.wait_for(lambda: team.stored("MA Medieval Studies")["aliases"] == ["LLM Maritime Trade"])

    assert "The app has 2 connections" in caplog.text


@pytest.mark.slow
def test_a_refused_handshake_is_logged_with_its_cause_and_tried_less_and_less_often(team, local_slack, caplog):
    with team.serving(local_slack) as bot:
        local_slack.rules.handshake_status = 403
        local_slack.drop_sockets()

        local_slack.wait_for(lambda: len(local_slack.calls("apps.connections.open")) >= 4 and team.health() == DOWN)

        second, third = local_slack.calls("apps.connections.open")[2:4]
        assert third.at - second.at >= 2 * PING_SECONDS
        assert "The socket to 127.0.0.1 would not open (HTTP/1.1 403 Forbidden)" in caplog.text
        local_slack.rules.handshake_status = None
        local_slack.wait_for_connection()
        assert answers(bot.first)
