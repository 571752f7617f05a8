"""The messages that Slack is owed.

A message records what it is about, not what it says. It is drawn from the present state each time it is
sent, so two updates can never undo each other.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from pymongo import IndexModel

from storage.connection import Document
from storage.records.table import Table, with_ids

MOST_AT_ONCE = 500
MOST_BY_INDEX = 50
POSTING_ORDER = [("created_at", 1), ("position", 1)]
# People look at what they have just clicked, and then at the newest threads.
EDITING_ORDER = [("clicked_at", -1), ("created_at", -1), ("position", 1)]


class Topic(StrEnum):
    RUN = "run"
    CARDS = "cards"
    MORE = "more"
    APPROVED = "approved"
    APPROVALS_ENDED = "approvals_ended"
    LOSSES = "losses"
    FILE = "file"
    SWEEP = "sweep"
    QUIET_RUNS = "quiet_runs"
    DIGEST = "digest"
    REPORT = "report"
    PENDING = "pending"
    ONBOARDING = "onboarding"


@dataclass(frozen=True)
class Message:
    id: str
    """Made from what the message is about, so that asking for it twice gives one message."""
    topic: Topic
    channel: str
    created_at: datetime
    about: dict[str, Any] = field(default_factory=dict)
    parent: str = ""
    position: int = 0
    findings: tuple[str, ...] = ()
    asked_by: str = ""
    reply_url: str = ""
    """Where to tell the person who asked, if the channel refuses the message."""
    owed: bool = True
    version: int = 0
    ts: str = ""
    posted_in: str = ""
    """The channel's id, from Slack's reply. A post takes a name too, but an edit or an upload only this."""
    sent: str = ""
    """A digest of what Slack shows now."""
    tried_at: float | None = None
    """Set before a post is attempted: until `ts` is known, Slack may or may not have it."""
    error: str = ""
    clicked_at: float = 0
    """When a reviewer last decided something that it shows."""


class Outbox(Table[Message]):
    name = "outbox"
    record = Message
    indexes = (IndexModel("owed"), IndexModel("findings"), IndexModel("error"))

    def owed(self, already_posted: bool) -> list[Message]:
        """Without their lists of findings."""
        query = {"owed": True, "ts": {"$ne": ""} if already_posted else ""}
        order = EDITING_ORDER if already_posted else POSTING_ORDER
        found = self._collection.find(query, {"findings": 0}, sort=order, limit=MOST_AT_ONCE)
        return [self._load(document) for document in found]

    def touch(self, message_id: str) -> None:
        self._touch({"_id": message_id})

    def touch_all(self, topic: Topic) -> None:
        self._touch({"topic": topic.value})

    def touch_showing(self, findings: Sequence[str], *, clicked: bool = False) -> None:
        """`clicked` says that a reviewer is waiting to see the change, so these go before any other redraw."""
        marks = {"clicked_at": time.time()} if clicked else {}
        if len(findings) > MOST_BY_INDEX:
            # The embedded server compares each wanted id with each stored one, which is quadratic.
            topics, wanted = [Topic.CARDS.value, Topic.APPROVED.value], set(findings)
            messages = self._collection.find({"topic": {"$in": topics}}, {"findings": 1})
            for query in with_ids(each["_id"] for each in messages if not wanted.isdisjoint(each["findings"])):
                self._touch(query, **marks)
        elif findings:
            self._touch({"findings": {"$in": list(findings)}}, **marks)

    def count_alerts(self, channel: str, since: datetime) -> int:
        return self._collection.count_documents({"channel": channel, "about.alert": True, "created_at": {"$gt": since}})

    def count_scheduled(self, channel: str, since: datetime) -> int:
        """The runs that nobody asked for, and that have a message of their own."""
        query = {"channel": channel, "topic": Topic.RUN.value, "asked_by": "", "created_at": {"$gt": since}}
        return self._collection.count_documents(query)

    def refused(self) -> list[Message]:
        return self._find({"error": {"$gt": ""}, "ts": ""}, [("created_at", -1)], 100)

    def expire(self, before: datetime) -> None:
        self._collection.delete_many({"created_at": {"$lt": before}})

    def _touch(self, query: Document, **marks: float) -> None:
        self._collection.update_many(query, {"$set": {"owed": True, **marks}, "$inc": {"version": 1}})


def run_message_id(run_id: str) -> str:
    return f"run:{run_id}"
