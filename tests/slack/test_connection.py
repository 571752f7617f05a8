"""The socket comes back by itself, once, whatever broke it."""

import time

import pytest
from slack_bolt import App

from bot.slack.client import web_client
from bot.slack.connection import SlackConnection
from matching.errors import BadInput
from tests.support.operations import Gate, steady_source
from tests.support.team import SOURCE

PING = 0.5


@pytest.fixture
def connection(local_slack):
    app = App(client=web_client(local_slack.bot_token, local_slack.api_url))
    app.command("/intake")(lambda ack: ack("Here"))
    connection = SlackConnection(app, local_slack.app_token, PING)
    supervise_until(connection, local_slack, lambda: local_slack.connections)
    yield connection
    connection.close()


def supervise_until(connection, slack, condition):
    slack.wait_for(lambda: connection.supervise() or condition())


def answers(slack):
    return slack.user("U0ANY").command("/intake").payload.get("text") == "Here"


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["drop_sockets", "go_silent", "disconnect"])
def test_a_broken_silent_or_refreshed_socket_is_replaced_exactly_once(connection, local_slack, fault):
    getattr(local_slack, fault)()

    supervise_until(connection, local_slack, lambda: local_slack.connections)
    assert answers(local_slack)
    later = time.monotonic() + 2 * PING  # Time enough for a second reconnection, if one were coming.
    supervise_until(connection, local_slack, lambda: time.monotonic() > later)

    assert (local_slack.connections, local_slack.connections_opened) == (1, 2)


def test_after_a_warning_the_next_socket_answers_while_the_last_still_does(connection, local_slack):
    local_slack.disconnect("warning")

    supervise_until(connection, local_slack, lambda: local_slack.connections == 2)

    assert [local_slack.user("U0ANY").via(n).command("/intake").acked for n in (0, 1)] == [True, True]


def test_an_outage_shows_as_a_dead_socket_and_is_ridden_out(connection, local_slack):
    local_slack.go_down()
    supervise_until(connection, local_slack, lambda: not connection.is_alive())
    local_slack.fail("apps.connections.open", status=429)

    local_slack.come_back()
    supervise_until(connection, local_slack, lambda: local_slack.connections)

    assert answers(local_slack) and connection.is_alive()


@pytest.mark.slow
@pytest.mark.parametrize("token", ["bot", "app"])
def test_a_revoked_token_is_named_and_not_retried(connection, local_slack, token):
    local_slack.revoke(getattr(local_slack, f"{token}_token"))

    with pytest.raises(BadInput, match=f"Slack refused SLACK_{token.upper()}_TOKEN"):
        supervise_until(connection, local_slack, lambda: False)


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
def test_a_refused_handshake_is_logged_with_its_cause_and_tried_less_and_less_often(connection, local_slack, caplog):
    local_slack.rules.handshake_status = 403
    local_slack.drop_sockets()

    supervise_until(connection, local_slack, lambda: len(local_slack.calls("apps.connections.open")) == 4)

    *_, second, third = local_slack.calls("apps.connections.open")
    assert third.at - second.at >= 2 * PING and not connection.is_alive()
    assert "The socket to 127.0.0.1 would not open (HTTP/1.1 403 Forbidden)" in caplog.text
    local_slack.rules.handshake_status = None
    supervise_until(connection, local_slack, connection.is_alive)
    assert answers(local_slack)
