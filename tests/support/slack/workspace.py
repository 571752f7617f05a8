"""What the local Slack holds, and the rules that every way of changing it shares."""

import itertools
import json
import threading
import time
from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass

from tests.support.slack.blocks import MESSAGE_BLOCKS
from tests.support.slack.reading import controls, nodes
from tests.support.slack.records import NO_SUCH_EXTERNAL_ID, Channel, File, Message, Refusal, Refused
from tests.support.slack.shapes import Malformed


@dataclass
class Rules:
    """How this workspace behaves. A test may change any of it at any time."""

    scopes: set
    ack_seconds: float = 3
    trigger_seconds: float = 3
    longest_message: int = 11_300  # characters of blocks as JSON; undocumented, and just under the least reported
    seconds_between_posts: float = 0  # in one channel, after a burst of `burst`
    burst: int = 3
    ack_travel_seconds: float = 0  # before an acknowledgement takes effect; calls to the Web API can overtake it
    # Until it is touched, a field that came by views.update is "reported" with its starting value, as Slack documents,
    # or is "empty", as its SDKs' users report, or is "missing".
    untouched_fields: str = "reported"
    handshake_status: int | None = None  # as from a firewall that lets no WebSocket through
    most_connections: int = 10
    files_origin: str = ""  # on Enterprise Grid, the host that a file's address redirects to
    uploads: bool = True
    charts: bool = True
    user_groups: bool = True  # False on a free plan


class Workspace:
    def __init__(self, rules):
        self.rules = rules
        self.lock = threading.RLock()
        self.url = self.socket_url = ""  # set by the servers
        self.tickets = set()  # each opens one socket
        self.tokens = {}  # to "bot", "app" or "revoked"
        self.channels = {}
        self.users = {}
        self.groups = {}
        self.messages = {}  # by ts, oldest first, ephemeral ones included
        self.files = {}
        self.modals = defaultdict(list)  # each user's stack
        self.homes = {}
        self.triggers = {}
        self.response_urls = {}
        self.busy_until = {}  # by channel, for the rate limit
        self.calls = []
        self.refused = []
        self.seconds_skipped = 0
        self._serial = itertools.count(1)
        self._last_microsecond = 0

    def now(self):
        return time.monotonic() + self.seconds_skipped

    def new_id(self, prefix):
        return f"{prefix}{next(self._serial):08}"

    def new_ts(self):
        with self.lock:
            self._last_microsecond = max(self._last_microsecond + 1, time.time_ns() // 1000)
            return "{}.{:06}".format(*divmod(self._last_microsecond, 1_000_000))

    def new_file(self, name, **fields):
        file_id = self.new_id("F")
        self.files[file_id] = File(file_id, name, f"{self.url}/files/{file_id}", **fields)
        return self.files[file_id]

    def new_socket_url(self):
        ticket = self.new_id("/link/")
        self.tickets.add(ticket)
        return self.socket_url + ticket

    def note_refusal(self, method, refused):
        if refused.detail != NO_SUCH_EXTERNAL_ID:  # asking is the only way to learn whether such a view has arrived
            self.refused.append(Refusal(method, refused.error, refused.detail))

    def need_scope(self, scope):
        if scope not in self.rules.scopes:
            raise Refused("missing_scope", scope, needed=scope, provided=",".join(sorted(self.rules.scopes)))

    def channel(self, channel_id):
        """A private channel does not exist for a bot that is not in it."""
        channel = self.channels.get(channel_id)
        if channel is None or (channel.is_private and not channel.is_member):
            raise Refused("channel_not_found", str(channel_id))
        return channel

    def joined_channel(self, channel_id):
        channel = self.channel(channel_id)
        if not channel.is_member:
            raise Refused("not_in_channel", channel.id)
        return channel

    def direct_channel(self, user_id):
        if user_id not in self.users:
            raise Refused("user_not_found", str(user_id))
        channel_id = f"D{user_id[1:]}"
        return self.channels.setdefault(channel_id, Channel(channel_id, user_id, is_im=True))

    def posted(self, channel_id, ts):
        """The message that the whole channel sees at `ts`, if any."""
        message = self.messages.get(ts)
        return message if message and message.channel == channel_id and not message.only_for else None

    def post(self, channel_id, text, blocks, *, thread_ts=None, **fields):
        """Slack files a reply to a reply under their parent, and one to an unknown message in the channel."""
        parent = self.posted(channel_id, thread_ts)
        thread_ts = parent and (parent.thread_ts or parent.ts)
        message = Message(
            channel=channel_id, ts=self.new_ts(), text=text[:40_000], blocks=blocks, thread_ts=thread_ts, **fields
        )
        self.messages[message.ts] = message
        return message

    def edit(self, message, text, blocks):
        message.text = text
        message.show(blocks)
        message.updates += 1

    def content(self, arguments):
        """The checked text and blocks of a message."""
        text, blocks = arguments.get("text") or "", arguments.get("blocks") or []
        if not text and not blocks:
            raise Refused("no_text")
        self.check(MESSAGE_BLOCKS, blocks, "invalid_blocks")
        size = len(json.dumps(blocks, ensure_ascii=False, separators=(",", ":")))
        if size > self.rules.longest_message:
            raise Refused("msg_blocks_too_long", f"{size} characters of JSON")
        return text, self.with_ids(blocks)

    def check(self, rule, value, error):
        try:
            rule(value, "")
        except Malformed as problem:
            raise Refused(error, str(problem), response_metadata={"messages": [f"[ERROR] {problem}"]}) from None
        for node in nodes(value):
            if node.get("type") == "data_visualization" and not self.rules.charts:
                problem = "unsupported type: data_visualization"
                raise Refused(error, problem, response_metadata={"messages": [f"[ERROR] {problem}"]})
            if node.get("type") == "file_input":
                self.need_scope("files:read")
            if "slack_file" in node and not self._is_image(node["slack_file"]):
                raise Refused(error, "slack_file is not an uploaded image")

    def with_ids(self, blocks):
        """Slack names the blocks and elements that the app did not."""
        blocks = deepcopy(blocks)
        for block in blocks:
            block.setdefault("block_id", self.new_id("b"))
        for _, element in controls(blocks):
            element.setdefault("action_id", self.new_id("a"))
        return blocks

    def _is_image(self, reference):
        file = self.files.get(reference.get("id") or reference["url"].rpartition("/")[2])
        return file and file.completed and file.name.endswith((".png", ".jpg", ".jpeg", ".gif"))
