"""The local Slack carries a plain Bolt app's traffic, refuses what Slack refuses, and fails on demand."""

import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.error import URLError

import pytest
import requests
from slack_bolt import App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_sdk.errors import SlackApiError
from slack_sdk.webhook import WebhookClient
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.support.slack.local import LocalSlack

SCOPES = ["commands", "chat:write", "files:write", "files:read", "channels:history", "channels:read"]

SEPARATE_APP = """
from os import environ
from slack_bolt import App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_sdk import WebClient
app = App(client=WebClient(environ["SLACK_BOT_TOKEN"], base_url=environ["SLACK_API_URL"]))
app.command("/go")(lambda ack: ack("Going"))
SocketModeHandler(app).start()
"""


def plain(text):
    return {"type": "plain_text", "text": text}


def section(text, **more):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text}, **more}


def button(label, action_id, value="v"):
    return {"type": "button", "text": plain(label), "action_id": action_id, "value": value}


def actions(*elements):
    return {"type": "actions", "elements": list(elements)}


def option(label):
    return {"text": plain(label), "value": label.lower()}


def field(name, kind, **more):
    element = {"type": kind, "action_id": "it", **more}
    return {"type": "input", "block_id": name, "label": plain(name), "element": element, "optional": True}


def modal(*blocks, title="Form"):
    return {"type": "modal", "callback_id": "form", "title": plain(title), "submit": plain("Go"), "blocks": [*blocks]}


def chart(*labels):
    series = [{"name": "New", "data": [{"label": label, "value": 1} for label in labels]}]
    bars = {"type": "bar", "series": series, "axis_config": {"categories": ["May", "June"]}}
    return {"type": "data_visualization", "title": "Trend", "chart": bars}


def refusal(method, **arguments):
    with pytest.raises(SlackApiError) as caught:
        method(**arguments)
    return caught.value.response["error"]


@pytest.fixture
def slack():
    with LocalSlack(SCOPES, ack_seconds=20, trigger_seconds=20) as slack:
        yield slack


@pytest.fixture
def client(slack):
    return slack.client(retry_handlers=[])


@pytest.fixture
def ana(slack):
    return slack.user("U0ANA")


@pytest.fixture
def app(slack):
    """A connected app whose command acknowledges and does nothing more."""
    app = App(client=slack.client())
    app.command("/go")(lambda ack: ack())
    handler = SocketModeHandler(app, slack.app_token, ping_interval=0.25)
    handler.connect()
    slack.wait_for_connection()
    yield app
    threading.Thread(target=handler.close, daemon=True).start()  # it sleeps out its timers
    slack.wait_for(lambda: handler.client.closed)


@pytest.fixture
def invoke(app, ana):
    """Send a command, and return its payload with a fresh trigger and response URL."""
    return lambda: ana.command("/go").envelope["payload"]


def post(slack, *blocks, **more):
    slack.client().chat_postMessage(channel=slack.channel, text="Fallback", blocks=list(blocks), **more)
    return slack.messages()[-1]


def test_the_answer_to_a_command_is_private(slack, app, ana):
    app.command("/echo")(lambda ack, command: ack(f"You said {command['text']}"))
    assert ana.command("/echo “hi” &amp; bye").acked
    assert [each.visible for each in ana.ephemerals] == ["You said “hi” & bye"]
    assert slack.messages() == slack.user("U0BEN").ephemerals == slack.refused == []


def test_a_click_names_its_person_and_a_response_replaces_the_card(slack, app):
    @app.action("confirm")
    def confirm(ack, body, action, respond):
        ack()
        respond(f"{action['value']} by {body['user']['id']} of {body['user']['team_id']}")

    rows = [section(name, accessory=button("Confirm it", "confirm", name)) for name in ("Law", "Art")]
    card = post(slack, *rows)
    stale, guest = card.snapshot(), slack.user("U0GUEST", team="T0OTHER")
    with pytest.raises(AssertionError, match="2 controls fit"):
        guest.click("Confirm", card)
    guest.click("Confirm", card, near="Art")
    slack.wait_for(lambda: "Art by U0GUEST of T0OTHER" in card)
    guest.click("Confirm", stale, nth=0)
    assert slack.wait_for_message("Law by") is card


def test_a_modal_is_filled_in_corrected_and_submitted(slack, app, ana, client, invoke):
    received = {}
    app.options("it")(lambda ack, body: ack(options=[option(f"{body['value']} {n}") for n in (1, 2)]))

    @app.view("form")
    def submitted(ack, view):
        received.update({name: block["it"] for name, block in view["state"]["values"].items()})
        ack() if received["Note"]["value"] else ack(response_action="errors", errors={"Note": "Say why"})

    boxes = [option("Fee"), option("Campus")]
    fields = [field("Course", "external_select"), field("Note", "plain_text_input"), field("Sheet", "file_input")]
    form = modal(*fields, field("Keep", "checkboxes", options=boxes, initial_options=boxes))
    client.views_open(trigger_id=invoke()["trigger_id"], view=form)
    assert ana.search("Law").options == ["Law 1", "Law 2"]
    ana.select("Law 2")
    ana.untick("Fee")
    ana.attach("list.csv", b"name\nLaw\n")
    ana.submit()
    assert "Say why" in ana.modal
    client.views_update(view_id=ana.modal.id, view=form)
    ana.type("Renamed", into="Note")
    ana.submit()

    assert (ana.modal, slack.refused) == (None, [])
    assert received["Course"]["selected_option"]["value"] == "law 2"
    assert received["Keep"]["selected_options"] == [option("Campus")]
    url = client.files_info(file=received["Sheet"]["files"][0]["id"])["file"]["url_private"]
    assert requests.get(url, headers={"Authorization": f"Bearer {slack.bot_token}"}).content == b"name\nLaw\n"
    assert "Sign in" in requests.get(url).text


def test_too_many_options_show_as_none(slack, app, ana, client, invoke):
    app.options("it")(lambda ack: ack(options=[option(str(n)) for n in range(101)]))
    client.views_open(trigger_id=invoke()["trigger_id"], view=modal(field("Course", "external_select")))
    assert ana.search("any").options == []
    assert [each.error for each in slack.refused] == ["invalid_options"]


def test_home_opens_and_its_menus_dispatch(slack, app, ana):
    def publish(client, words):
        menu = {"type": "static_select", "action_id": "kind", "options": [option("New"), option("Deleted")]}
        client.views_publish(user_id=ana.id, view={"type": "home", "blocks": [section(words), actions(menu)]})

    app.event("app_home_opened")(lambda client: publish(client, "Showing all"))

    @app.action("kind")
    def filtered(ack, client, action):
        ack()
        publish(client, f"Showing {action['selected_option']['value']}")

    opened = ana.open_home()
    ana.wait_for_home("Showing all")
    ana.select("Deleted")
    ana.wait_for_home("Showing deleted")
    slack.redeliver(opened)
    assert ana.wait_for_home("Showing all").updates == 2


def test_triggers_hashes_and_the_stack_limit_modals(slack, app, ana, client, invoke):
    trigger = invoke()["trigger_id"]
    assert refusal(client.views_open, trigger_id=trigger, view=modal(title="x" * 25)) == "invalid_arguments"
    unsubmittable = {"type": "modal", "title": plain("Form"), "blocks": [field("Note", "plain_text_input")]}
    assert refusal(client.views_open, trigger_id=trigger, view=unsubmittable) == "invalid_arguments"
    assert refusal(client.views_open, trigger_id=trigger, view=modal(*[section("x" * 3000)] * 90)) == "view_too_large"
    view = client.views_open(trigger_id=trigger, view=modal())["view"]
    assert refusal(client.views_open, trigger_id=trigger, view=modal()) == "exchanged_trigger_id"
    client.views_update(view_id=view["id"], hash=view["hash"], view=modal())
    assert refusal(client.views_update, view_id=view["id"], hash=view["hash"], view=modal()) == "hash_conflict"

    app.view("form")(lambda ack: ack(response_action="push", view=modal()))
    ana.submit()
    ana.submit()
    trigger = ana.submit().envelope["payload"]["trigger_id"]
    assert slack.refused[-1].error == refusal(client.views_push, trigger_id=trigger, view=modal())
    assert slack.refused[-1].error == "push_limit_reached"
    slack.skip_time(21)
    assert refusal(client.views_open, trigger_id=trigger, view=modal()) == "expired_trigger_id"


def test_a_response_url_works_five_times_within_half_an_hour(slack, ana, invoke):
    url, unused = (WebhookClient(invoke()["response_url"]) for _ in range(2))
    assert [url.send(text="Hello").status_code for _ in range(6)] == [200] * 5 + [404]
    slack.skip_time(1801)
    assert unused.send(text="Late").status_code == 404
    assert len(ana.ephemerals) == 5


def test_a_command_that_nobody_acknowledges_is_reported(slack, app, ana):
    slack.rules.ack_seconds = 0.05
    assert not ana.command("/unknown").acked
    assert [each.error for each in slack.refused] == ["operation_timeout"]


@pytest.mark.parametrize(
    ("blocks", "cause"),
    [
        ([{"type": "divider"}] * 51, "51 items"),
        ([section("")], "0 characters"),
        ([section("x" * 3001)], "3001 characters"),
        ([section("x" * 3000)] * 4, "characters of JSON"),
        ([section("x", fields=[plain("x")] * 11)], "11 items"),
        ([section("x", block_id="same")] * 2, "repeats a block_id"),
        ([section("x", colour="red")], "unknown property"),
        ([actions(button("A", "same"), button("B", "same"))], "repeats an action_id"),
        ([actions(button("x" * 76, "a"))], "76 characters"),
        ([actions()], "0 items"),
        ([actions({"type": "checkboxes", "options": [option("A")], "initial_options": [option("B")]})], "initial"),
        ([{"type": "header", "text": {"type": "mrkdwn", "text": "x"}}], "not allowed here"),
        ([{"type": "paragraph"}], "not allowed here"),
        ([{"type": "table", "rows": [[{"type": "raw_text", "text": "x"}]]}] * 2, "at most 1"),
        ([{"type": "image", "alt_text": "x", "slack_file": {"id": "F404"}}], "not an uploaded image"),
        ([chart("May")], "one point for each category"),
    ],
)
def test_bad_blocks_are_refused_with_their_cause(slack, client, blocks, cause):
    error = refusal(client.chat_postMessage, channel=slack.channel, text="x", blocks=blocks)
    assert error == ("msg_blocks_too_long" if "JSON" in cause else "invalid_blocks")
    assert cause in slack.refused[0].detail
    assert slack.messages() == []


def test_tokens_scopes_and_membership_are_checked(slack, client):
    def post_to(channel, **options):
        return refusal(slack.client(**options).chat_postMessage, channel=channel, text="x")

    assert client.auth_test().headers["x-oauth-scopes"].split(",") == sorted(SCOPES)
    assert post_to(slack.add_channel("C0OUT", is_member=False)) == "not_in_channel"
    assert post_to(slack.add_channel("C0SECRET", is_member=False, is_private=True)) == "channel_not_found"
    assert post_to(slack.add_channel("C0OLD", is_archived=True)) == "is_archived"
    assert post_to(slack.channel, token="xoxb-wrong") == "invalid_auth"
    assert post_to(slack.channel, token=slack.app_token) == "not_allowed_token_type"
    assert client.conversations_info(channel="C0OUT")["channel"]["is_member"] is False
    private = slack.add_channel("C0TEAM", is_private=True)
    assert refusal(client.conversations_history, channel=private) == "missing_scope"
    slack.revoke(slack.bot_token)
    assert post_to(slack.channel) == "token_revoked"


def test_people_groups_and_direct_messages(slack, client, ana):
    slack.add_group("S0TEAM", [ana.id])
    assert refusal(client.usergroups_list) == "missing_scope"
    slack.rules.scopes |= {"usergroups:read", "users:read", "im:write"}
    assert client.usergroups_list(include_users=True)["usergroups"] == [{"id": "S0TEAM", "users": [ana.id]}]
    assert client.users_info(user=ana.id)["user"]["team_id"] == slack.team
    direct = client.conversations_open(users=[ana.id])["channel"]["id"]
    assert client.chat_postMessage(channel=ana.id, text="Hello")["channel"] == direct
    ts = client.chat_postEphemeral(channel=slack.channel, user=ana.id, text="Psst")["message_ts"]
    assert refusal(client.chat_update, channel=slack.channel, ts=ts, text="x") == "message_not_found"


def test_history_pages_and_shows_metadata_on_request(slack, client):
    posts = [post(slack, metadata={"event_type": "post", "event_payload": {"n": n}}) for n in range(5)]
    reply = post(slack, thread_ts=posts[0].ts, metadata={"event_type": "not valid", "event_payload": {}})
    pages = client.conversations_history(channel=slack.channel, oldest=posts[1].ts, limit=2, include_all_metadata=True)
    assert [[m["metadata"]["event_payload"]["n"] for m in page["messages"]] for page in pages] == [[4, 3], [2]]
    thread = client.conversations_replies(channel=slack.channel, ts=posts[0].ts)["messages"]
    assert [(m["ts"], m.get("metadata")) for m in thread] == [(posts[0].ts, {"event_type": "post"}), (reply.ts, None)]
    link = client.chat_getPermalink(channel=slack.channel, message_ts=reply.ts)["permalink"]
    assert link.endswith(reply.ts.replace(".", ""))


def test_an_upload_appears_in_its_thread_unless_the_workspace_forbids_it(slack, client):
    parent = post(slack, chart("May", "June"))
    upload = {"channel": slack.channel, "thread_ts": parent.ts, "filename": "run.xlsx", "file": b"\x00\xff"}
    client.files_upload_v2(**upload)
    assert [(f.name, f.data) for f in slack.thread(parent)[0].files] == [("run.xlsx", b"\x00\xff")]
    slack.rules.uploads = slack.rules.charts = False
    assert refusal(client.files_upload_v2, **upload) == "file_uploads_disabled"
    assert refusal(lambda: post(slack, chart("May", "June"))) == "invalid_blocks"


def test_only_live_mentions_ping(slack):
    inert = {"type": "section", "text": {"type": "mrkdwn", "text": "&lt;!channel&gt; @everyone", "verbatim": True}}
    message = post(slack, section("<@U0ANA> @here <https://a.example|link>"), inert)
    assert message.pings == {"@U0ANA", "!here"}
    assert message.visible == "@U0ANA @here link\n<!channel> @everyone"


def test_a_channel_takes_a_burst_and_then_asks_for_patience(slack, client):
    slack.rules.seconds_between_posts = 60
    for _ in range(3):
        post(slack)
    with pytest.raises(SlackApiError) as caught:
        post(slack)
    assert caught.value.response.status_code == 429
    slack.skip_time(int(caught.value.response.headers["retry-after"]))
    post(slack)
    assert len(slack.messages()) == 4


def test_ordered_faults_strike_in_turn(slack, client):
    message = {"channel": slack.channel, "text": "x"}
    slack.fail("chat.postMessage", status=429, times=2)
    slack.fail("chat.postMessage", status=503)
    slack.fail("*", "internal_error", accepted=True)
    slack.lose_reply("chat.postMessage")
    errors = [refusal(client.chat_postMessage, **message) for _ in range(4)]
    assert errors[:2] + errors[3:] == ["ratelimited", "ratelimited", "internal_error"]
    assert "Something went wrong" in errors[2]
    with pytest.raises(ConnectionError):
        client.chat_postMessage(**message)
    assert (len(slack.messages()), slack.refused) == (2, [])


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["drop_sockets", "disconnect"])
def test_bolt_reconnects_after_losing_its_socket(slack, app, ana, fault):
    getattr(slack, fault)()
    slack.wait_for_connection()
    assert ana.command("/go").acked
    assert slack.connections_opened >= 2


def test_an_outage_ends_at_the_same_address(slack, app, ana, client):
    slack.go_down()
    with pytest.raises(URLError):
        client.auth_test()
    assert not ana.command("/go").acked
    slack.come_back()
    slack.wait_for_connection()
    assert ana.command("/go").acked


def test_an_app_in_another_process_needs_only_the_environment(slack, ana):
    with subprocess.Popen([sys.executable, "-c", SEPARATE_APP], env=os.environ | slack.env) as process:
        try:
            slack.wait_for_connection()
            assert ana.command("/go").payload == {"text": "Going"}
        finally:
            process.kill()
    slack.wait_for(lambda: slack.connections == 0)


def test_connections_share_envelopes_and_a_silent_one_gets_no_pong(slack, client, ana):
    urls = [client.apps_connections_open(app_token=slack.app_token)["url"] for _ in range(2)]
    with connect(urls[0], proxy=None) as first, connect(urls[1], proxy=None) as second, ThreadPoolExecutor() as pool:
        assert [json.loads(each.recv())["num_connections"] for each in (first, second)] == [1, 2]
        with pytest.raises(InvalidStatus), connect(urls[0], proxy=None):
            pass
        for person, connection in [(ana, first), (ana, second), (ana.via(1), second)]:
            sent = pool.submit(person.command, "/go")
            connection.send(json.dumps({"envelope_id": json.loads(connection.recv())["envelope_id"]}))
            assert sent.result().acked
        assert first.ping().wait(20)
        slack.go_silent()
        assert not first.ping().wait(0.1)
        slack.drop_sockets()


def test_a_wait_that_fails_shows_what_happened(slack, client):
    post(slack, section("Scraping"))
    refusal(client.chat_postMessage, channel="C404", text="x")
    with pytest.raises(AssertionError, match=r"(?s)'Finished'.*Scraping.*channel_not_found"):
        slack.wait_for_message("Finished", timeout=0)
