"""Stored sources."""

from datetime import UTC, datetime
from typing import NamedTuple

from pymongo import IndexModel

from matching.model.source import Backlog, SourceState
from storage.connection import Document
from storage.records.table import Table


class SourceBacklog(NamedTuple):
    source: str
    owner: str
    parts: list[Backlog]


class Sources(Table[SourceState]):
    name = "sources"
    record = SourceState
    indexes = (IndexModel("next_run_at"), IndexModel("retry_at"), IndexModel("refresh_at"))

    def all(self) -> list[SourceState]:
        return self._find({}, [("_id", 1)])

    def names(self) -> list[str]:
        return sorted(self._collection.distinct("_id"))

    def catalogue_values(self) -> dict[str, str]:
        """By name, for the sources that carry their own."""
        found = self._collection.find({"catalogue_value": {"$gt": ""}}, {"catalogue_value": 1})
        return {one["_id"]: one["catalogue_value"] for one in found}

    def catalogue_value(self, name: str) -> str:
        found = self._collection.find_one({"_id": name}, {"catalogue_value": 1}) or {}
        return str(found.get("catalogue_value", ""))

    def backlogs(self) -> list[SourceBacklog]:
        found = self._collection.find({}, {"owner": 1, "backlog": 1})
        return [SourceBacklog(one["_id"], one["owner"], [Backlog(**part) for part in one["backlog"]]) for one in found]

    def ask_for_refresh(self, settings: str, now: datetime) -> None:
        """Of each source whose findings' promises were worked out under other settings."""
        outdated = {"snapshot": {"$gt": ""}, "promised_with": {"$ne": settings}}
        self._collection.update_many(outdated, {"$set": {"refresh_at": now}})

    def due(self, now: datetime) -> list[SourceState]:
        """Asked for every second, so by index. Given `$or`, the embedded server would use none."""
        queries = ({time: _reached_by(now), "paused": False} for time in ("next_run_at", "retry_at"))
        due = {state.id: state for query in queries for state in self._find(query, [("next_run_at", 1), ("_id", 1)])}
        return list(due.values())

    def awaiting_refresh(self, now: datetime) -> list[str]:
        return [found["_id"] for found in self._collection.find({"refresh_at": _reached_by(now)}, {"_id": 1})]

    def count_decision(self, name: str) -> None:
        self._collection.update_one({"_id": name}, {"$inc": {"revision": 1}})

    def remove(self, name: str) -> None:
        self._collection.delete_one({"_id": name})


def _reached_by(now: datetime) -> Document:
    """Without the lower bound, the embedded server would also read every source that has no such time."""
    return {"$gte": datetime.min.replace(tzinfo=UTC), "$lte": now}
