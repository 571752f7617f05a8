"""Stored sources: each one's file, its place in the schedule, and how its runs and findings stand."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import blake2b
from typing import Any, NamedTuple

from pymongo import IndexModel

from matching.coverage import FieldCoverage
from matching.model.learning import Learnt
from storage.connection import Document
from storage.records.runs import Status
from storage.records.table import Table


class Backlog(NamedTuple):
    """A source's open findings that are alike in every way that the queue can be filtered."""

    kind: str
    size: int
    due: int
    """That of the most pressing."""
    changed: Sequence[str] = ()
    """For modified listings, the fields that changed."""
    has_caution: bool = False
    is_grouped: bool = False


class DeletedPage(NamedTuple):
    link: str
    names: Sequence[str]
    """Those of the deleted courses that link to it."""


class Loss(NamedTuple):
    """The values of one field that were read before, and that the last good run missed."""

    field: str
    size: int
    examples: Sequence[str]
    """A few of their courses' names."""


class Tally(NamedTuple):
    """A source's figures when its findings were last refreshed."""

    listings: int = 0
    """In the catalogue."""
    counts: Mapping[str, int] = {}
    """By outcome."""
    asked: int = 0
    deleted_pages: Sequence[DeletedPage] | None = None
    """None if there are too many to keep."""
    coverage: Sequence[FieldCoverage] | None = None
    """None until it has been worked out."""
    losses: Sequence[Loss] = ()
    catalogue_keeps_years: bool | None = None
    """As its findings took it to be. None if they do not depend on that."""


class WrittenRow(NamedTuple):
    id: Any
    """Its document's, in the catalogue's own type."""
    course: str
    digest: str
    row: str = ""


class Clicks(NamedTuple):
    """What reviewers have done to a source since its findings were last refreshed."""

    stamp: str = ""
    """The source's stamp, if nothing but these clicks has happened. While it is, the course index can be trusted."""
    batches: Sequence[str] = ()
    documents: Sequence[WrittenRow] = ()
    rematched: Sequence[tuple[str, str]] = ()
    """(course, decision id) for each course whose listings may now pair in another way."""


class RepairAttempt(NamedTuple):
    """The latest look for a redesign."""

    basis: str
    at: datetime
    offer: Learnt | None
    earlier: Learnt | None = None
    """The offer as it was before its latest answer."""


@dataclass(frozen=True)
class SourceState:
    """A stored source: its file, its place in the schedule, and how its runs have gone."""

    id: str
    text: str
    changed_by: str = ""
    earlier_text: str = ""
    """The file that this one replaced."""
    catalogue_value: str = ""
    every: str = ""
    channel: str = ""
    owner: str = ""
    paused: bool = False
    next_run_at: datetime | None = None
    retry_at: datetime | None = None
    last_run: str = ""
    last_status: Status | None = None
    last_reason: str = ""
    last_good_at: datetime | None = None
    failures: int = 0
    alert_run: str = ""
    """The run whose message told the channel of the present trouble."""
    good_runs: tuple[dict[str, Any], ...] = ()
    snapshot: str = ""
    revision: int = 0
    """Counts decisions, so that a reconciliation knows when it is out of date."""
    stamp: str = ""
    """The inputs that the stored findings were last brought in line with."""
    clicks: Clicks = field(default_factory=Clicks)
    refresh_at: datetime | None = None
    """When to refresh them next, if they are known to be behind."""
    tally: Tally = field(default_factory=Tally)
    promised_with: str = ""
    """The mapping and fields under which their promises were worked out."""
    backlog: tuple[Backlog, ...] = ()
    """Kept here so that the queue and the App Home need not count every finding of every source."""
    repair: RepairAttempt | None = None
    losses_told: str = ""
    """The snapshot whose losses have had their notice."""

    @property
    def untold_losses(self) -> Sequence[Loss]:
        return () if self.losses_told == self.snapshot else self.tally.losses

    @property
    def missed(self) -> dict[str, int]:
        """By field, how many values the last good run did not read, of courses that the site lists."""
        counts = sorted(self.tally.coverage or (), key=lambda each: -each.missed)
        return {each.field: each.missed for each in counts if each.missed}

    @property
    def basis(self) -> str:
        """What a repair is worked out from: the file and the last good scrape."""
        return blake2b(f"{self.snapshot} {self.text}".encode(errors="replace"), digest_size=10).hexdigest()

    @property
    def offer(self) -> Learnt | None:
        """A mended file. It lapses when the source is changed or has a good run."""
        return self.repair.offer if self.repair and self.repair.basis == self.basis else None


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
        """Of each source whose findings' promises were worked out under other settings, or that has no coverage."""
        for outdated in ({"promised_with": {"$ne": settings}}, {"tally.coverage": None}):
            self._collection.update_many({"snapshot": {"$gt": ""}, **outdated}, {"$set": {"refresh_at": now}})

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
