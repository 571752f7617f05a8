"""A Slack on loopback for an unmodified Bolt app, written from Slack's documentation and its libraries' source.

with LocalSlack() as slack:
    start_the_app(slack.env)
    slack.wait_for_connection()
    ana = slack.user("U0ANA")
    ana.command("/intake run northfield")
    card = slack.wait_for_message("MSc Data Science")
    ana.click("Confirm", card)
    slack.wait_for(lambda: "Confirmed" in card)
    assert slack.refused == []
"""

import time
from pathlib import Path

import yaml
from slack_sdk import WebClient

from tests.support.slack.faults import Fault, Faults
from tests.support.slack.http_server import HttpServer
from tests.support.slack.person import Person
from tests.support.slack.records import TEAM, Ack, Channel, Refused
from tests.support.slack.socket_server import SocketServer
from tests.support.slack.workspace import Rules, Workspace

MANIFEST = Path(__file__).parents[3] / "manifest.yml"
LEAST_SCOPES = ["commands", "chat:write", "files:write"]
PATIENCE = 20  # seconds


def manifest_scopes():
    if not MANIFEST.exists():
        return LEAST_SCOPES
    return yaml.safe_load(MANIFEST.read_bytes())["oauth_config"]["scopes"]["bot"]


class LocalSlack:
    bot_token = "xoxb-local"
    app_token = "xapp-local"
    team = TEAM
    channel = "C0INTAKE"

    def __init__(self, scopes=None, tls=None, **rules):
        """`scopes` default to the manifest's. `tls` is a server's SSLContext. The rest are the fields of `Rules`."""
        self.rules = Rules(set(manifest_scopes() if scopes is None else scopes), **rules)
        self.workspace = Workspace(self.rules)
        self.workspace.tokens = {self.bot_token: "bot", self.app_token: "app"}
        self.refused = self.workspace.refused  # all that Slack itself would refuse; ordered faults are not in it
        self.add_channel(self.channel)
        self._faults = Faults()
        self._http = self._origin = None
        self._port = 0
        self._tls = tls

    def __enter__(self):
        self._sockets = SocketServer(self.workspace)
        self.come_back()
        return self

    def __exit__(self, *_):
        self.go_down()
        self._sockets.close()
        if self._origin:
            self._origin.stop()

    # Setting up

    @property
    def api_url(self):
        return f"{self.workspace.url}/api/"

    @property
    def env(self):
        tokens = {"SLACK_BOT_TOKEN": self.bot_token, "SLACK_APP_TOKEN": self.app_token}
        return {**tokens, "SLACK_API_URL": self.api_url, "INTAKE_CHANNEL": self.channel}

    def client(self, **options):
        return WebClient(**{"token": self.bot_token, **options}, base_url=self.api_url)

    def user(self, user_id, *, name=None, team=TEAM, also_in=None):
        """`also_in` is another of their workspaces on Enterprise Grid, which their clicks name instead of `team`."""
        self.workspace.users.setdefault(user_id, {"id": user_id, "name": name or user_id.lower(), "team_id": team})
        if also_in:
            self.workspace.users[user_id]["also_in"] = also_in
        return Person(self, user_id)

    def add_channel(self, channel_id, **state):
        """Add or change a channel. The keywords are `is_member`, `is_private` and `is_archived`."""
        self.workspace.channels[channel_id] = Channel(channel_id, channel_id.lower(), **state)
        return channel_id

    def add_group(self, group_id, user_ids):
        self.workspace.groups[group_id] = list(user_ids)

    # Reading

    def messages(self, channel=None):
        """Everything posted, replies included, oldest first."""
        return [each for each in self._everything() if not each.only_for and channel in (None, each.channel)]

    def parents(self, channel=None):
        return [each for each in self.messages(channel) if not each.thread_ts]

    def thread(self, parent):
        return [each for each in self.messages() if each.thread_ts == parent.ts]

    def ephemerals(self, user_id=None):
        return [each for each in self._everything() if each.only_for and user_id in (None, each.only_for)]

    def files(self):
        """The files shared in channels."""
        return [file for message in self.messages() for file in message.files]

    def calls(self, method=None):
        return [call for call in list(self.workspace.calls) if method in (None, call.method)]

    @property
    def connections(self):
        return len(self._sockets.live)

    @property
    def connections_opened(self):
        return self._sockets.opened

    def wait_for(self, condition, what="", timeout=PATIENCE):
        """Return the first true value of `condition()`, or fail with all that is on show."""
        started = time.monotonic()
        while not (result := condition()):
            waited = time.monotonic() - started
            if waited > timeout:
                raise AssertionError(f"Waited {timeout} s for {what or 'a condition'}.\n{self.transcript()}")
            time.sleep(min(0.01 + waited / 4, 0.1))  # Asking often would take the processor from the bot.
        return result

    def wait_for_text(self, words, surfaces, **options):
        """Return the last of `surfaces()` that shows `words`."""

        def newest():
            return next((each for each in reversed(surfaces()) if each and words in each), None)

        return self.wait_for(newest, f"the words {words!r}", **options)

    def wait_for_message(self, words="", channel=None, **options):
        return self.wait_for_text(words, lambda: self.messages(channel), **options)

    def wait_for_connection(self, count=1, **options):
        self.wait_for(lambda: self.connections >= count, f"{count} connection(s)", **options)

    def transcript(self):
        with self.workspace.lock:
            views = [*self.workspace.homes.values(), *(v for stack in self.workspace.modals.values() for v in stack)]
            parts = [f"--- {_whereabouts(message)}\n{message.visible}" for message in self._everything()[-30:]]
            parts += [f"--- {view.definition['type']} of {view.user}\n{view.visible}" for view in views]
        recent = [call.method for call in self.calls()[-10:]]
        return "\n".join([*parts, f"Connections: {self.connections}. Last calls: {recent}", f"Refused: {self.refused}"])

    # Faults. A method is one of the Web API's, "response_url", "upload", "download" or "*".

    def fail(self, method, error=None, *, status=200, times=1, retry_after=1, accepted=False):
        """Answer with an error code, an HTTP status or both. With `accepted`, the call takes effect all the same."""
        assert error or status != 200, "Give an error or a status"
        self._faults.add(Fault(method, times, error, status, retry_after, accepted))

    def lose_reply(self, method, *, times=1, seconds=0):
        """Carry out the call, wait, and hang up."""
        self._faults.add(Fault(method, times, accepted=True, hang_up=True, seconds=seconds))

    def delay(self, method, seconds, *, times=1):
        """Carry out the call and answer late."""
        self._faults.add(Fault(method, times, accepted=True, seconds=seconds))

    def heal(self):
        self._faults.clear()

    def revoke(self, token):
        self.workspace.tokens[token] = "revoked"
        if token == self.app_token:
            self.drop_sockets()

    def skip_time(self, seconds):
        """Age triggers, response URLs and the rate limit."""
        self.workspace.seconds_skipped += seconds

    def drop_sockets(self):
        self._sockets.run(self._sockets.drop())

    def go_silent(self):
        """The present connections stay open but get no pong and no envelope. New ones work."""
        self._sockets.run(self._sockets.go_silent())

    def disconnect(self, reason="refresh_requested"):
        self._sockets.run(self._sockets.disconnect(reason))

    def move_files(self, host="127.0.0.1"):
        """Serve files from a second server, which their addresses redirect to."""
        url, origin = self.workspace.url, HttpServer(self.workspace, self._faults, 0)
        self.workspace.url, self.rules.files_origin = url, f"http://{host}:{origin.server_port}"
        self._origin = origin

    def go_down(self):
        if self._http:
            self._http.stop()
            self._http = None
            self._sockets.run(self._sockets.stop_listening())

    def come_back(self):
        if not self._http:
            self._sockets.run(self._sockets.listen())
            self._http = HttpServer(self.workspace, self._faults, self._port, self._tls)
            self._port = self._http.server_port

    # Envelopes

    def send(self, kind, payload, on_answer=None, connection=None, **extra):
        envelope = {"envelope_id": self.workspace.new_id("envelope-"), "type": kind, "payload": payload}
        envelope |= {"accepts_response_payload": on_answer is not None, **extra}
        ack = Ack(envelope, {}, None)
        try:
            ack = self._sockets.run(self._sockets.deliver(envelope, connection))
            if on_answer:
                time.sleep(self.rules.ack_travel_seconds)
                with self.workspace.lock:
                    on_answer(ack.payload)
        except Refused as refused:
            self.workspace.note_refusal(payload.get("type", kind), refused)
        return ack

    def redeliver(self, ack):
        """Send an envelope's payload again, as Slack does with an event that it thinks was missed."""
        return self.send(ack.envelope["type"], ack.envelope["payload"], retry_attempt=1, retry_reason="timeout")

    def _everything(self):
        with self.workspace.lock:
            return list(self.workspace.messages.values())


def _whereabouts(message):
    thread = f", in thread {message.thread_ts}" if message.thread_ts else ""
    return f"{message.ts} in {message.channel}{thread}" + (f", only for {message.only_for}" if message.only_for else "")
