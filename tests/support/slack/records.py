"""The things a test reads. Messages and views are live: an update by the app shows in the same object."""

from copy import deepcopy
from dataclasses import dataclass, field
from typing import NamedTuple

from tests.support.slack import reading

TEAM, APP, BOT, BOT_USER = "T0HOME", "A0APP", "B0BOT", "U0BOT"
NO_SUCH_EXTERNAL_ID = "no view has that external id"


class Refused(Exception):
    """Slack says no. `error` is its code, and `extra` goes into the reply beside it."""

    def __init__(self, error, detail="", **extra):
        super().__init__(error, detail)
        self.error, self.detail, self.extra = error, detail, extra


class Refusal(NamedTuple):
    method: str
    error: str
    detail: str


class Call(NamedTuple):
    method: str
    arguments: dict
    at: float  # time.monotonic()


class Ack(NamedTuple):
    """The app's answer to an envelope. `seconds` is None if there was none in time."""

    envelope: dict
    payload: dict
    seconds: float | None

    @property
    def acked(self):
        return self.seconds is not None

    @property
    def options(self):
        """The labels that answered a search."""
        return [option["text"]["text"] for option in reading.nodes(self.payload) if "value" in option]


@dataclass
class Channel:
    id: str
    name: str
    is_member: bool = True  # of the bot
    is_private: bool = False
    is_archived: bool = False
    is_im: bool = False


@dataclass
class File:
    id: str
    name: str
    url: str
    title: str = ""
    data: bytes | None = field(default=None, repr=False)
    completed: bool = False

    def as_json(self):
        return {
            "id": self.id,
            "name": self.name,
            "title": self.title or self.name,
            "filetype": self.name.rpartition(".")[2].lower(),
            "size": len(self.data),
            "url_private": self.url,
            "url_private_download": self.url,
            "permalink": self.url,
        }


@dataclass(eq=False, repr=False, kw_only=True)
class Surface:
    """Something with blocks. `"words" in surface` looks in its visible text."""

    blocks: list = field(default_factory=list)
    entered: dict = field(default_factory=dict)  # what people picked or typed, by (block_id, action_id)
    updates: int = 0

    def __contains__(self, words):
        return words in self.visible

    def __repr__(self):
        return f"<{type(self).__name__} {self.visible!r}>"

    @property
    def buttons(self):
        return [element["text"]["text"] for _, element in reading.controls(self.blocks) if element["type"] == "button"]

    def snapshot(self):
        """A copy that no longer updates, as on a screen that has not refreshed. It can still be clicked."""
        return deepcopy(self)

    def show(self, blocks):
        """As in Slack, what a person entered survives an update for as long as its ids do."""
        self.blocks = blocks
        present = {(block["block_id"], element["action_id"]) for block, element in reading.controls(blocks)}
        self.entered = {ids: value for ids, value in self.entered.items() if ids in present}


@dataclass(eq=False, repr=False, kw_only=True)
class Message(Surface):
    channel: str
    ts: str
    text: str = ""
    thread_ts: str | None = None
    metadata: dict | None = None
    files: list = field(default_factory=list)
    only_for: str | None = None  # the user who sees an ephemeral message

    @property
    def visible(self):
        """With blocks, `text` is only for notifications."""
        body = reading.visible_text(self.blocks) if self.blocks else reading.shown(self.text)
        return "\n".join(filter(None, [body, *(file.name for file in self.files)]))

    @property
    def pings(self):
        return reading.pings(self.text, self.blocks)

    def as_json(self):
        files = [file.as_json() for file in self.files]
        optional = {"blocks": self.blocks, "thread_ts": self.thread_ts, "metadata": self.metadata, "files": files}
        sender = {"user": BOT_USER, "bot_id": BOT, "app_id": APP}
        return {"type": "message", "ts": self.ts, "text": self.text, **sender} | {
            name: value for name, value in optional.items() if value
        }


@dataclass(eq=False, repr=False, kw_only=True)
class View(Surface):
    id: str
    user: str
    hash: str = ""
    definition: dict = field(default_factory=dict)  # as the app sent it
    unreported: set = field(default_factory=set)  # the fields whose starting value Slack will not send back
    errors: dict = field(default_factory=dict)  # from the last submission, by block_id

    @property
    def title(self):
        return reading.visible_text(self.definition.get("title"))

    @property
    def visible(self):
        body = reading.visible_text([self.definition.get("title"), self.blocks, self.definition.get("submit")])
        return "\n".join([body, *self.errors.values()])

    def as_json(self):
        identity = {"id": self.id, "hash": self.hash, "team_id": TEAM, "app_id": APP, "bot_id": BOT}
        return {"private_metadata": "", "callback_id": "", **self.definition, "blocks": self.blocks, **identity}
