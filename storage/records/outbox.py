"""The messages that Slack is owed.

A message records what it is about, not what it says. It is drawn from the present state each time it is
sent, so two updates can never undo each other.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from pymongo import IndexModel

from storage.records.table import Table, with_ids

MOST_AT_ONCE = 500
MOST_BY_INDEX = 50
STALE = {"$set": {"owed": True}, "$inc": {"version": 1}}


class Topic(StrEnum):
    RUN = "run"
    CARDS = "cards"
    MORE = "more"
    APPROVED = "approved"
    FILE = "file"
    SWEEP = "sweep"
    QUIET_RUNS = "quiet_runs"
    DIGEST = "digest"
    PENDING = "pending"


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
    sent: str = ""
    """A digest of what Slack shows now."""
    tried_at: float | None = None
    """Set before a post is attempted: until `ts` is known, Slack may or may not have it."""
    error: str = ""


class Outbox(Table[Message]):
    name = "outbox"
    record = Message
    indexes = (IndexModel("owed"), IndexModel("findings"), IndexModel("error"))

    def owed(self, already_posted: bool) -> list[Message]:
        """Oldest first, without their lists of findings."""
        query = {"owed": True, "ts": {"$ne": ""} if already_posted else ""}
        found = self._collection.find(
            query, {"findings": 0}, sort=[("created_at", 1), ("position", 1)], limit=MOST_AT_ONCE
        )
        return [self._load(document) for document in found]

    def touch(self, message_id: str) -> None:
        self._collection.update_one({"_id": message_id}, STALE)

    def touch_all(self, topic: Topic) -> None:
        self._collection.update_many({"topic": topic.value}, STALE)

    def touch_showing(self, findings: Sequence[str]) -> None:
        if len(findings) > MOST_BY_INDEX:
            # The embedded server compares each wanted id with each stored one, which is quadratic.
            wanted, cards = set(findings), self._collection.find({"topic": Topic.CARDS.value}, {"findings": 1})
            for query in with_ids(card["_id"] for card in cards if not wanted.isdisjoint(card["findings"])):
                self._collection.update_many(query, STALE)
        elif findings:
            self._collection.update_many({"findings": {"$in": list(findings)}}, STALE)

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
