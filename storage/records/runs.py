"""Runs: each is one scrape of a source, and its reconciliation.

A unique index allows each source one run that is not yet wrapped up.
"""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from pymongo import IndexModel

from matching.model.evidence import Hold, Step
from matching.model.finding import FeeChange
from storage.connection import Document
from storage.records.table import Table


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    OK = "ok"
    HELD = "held"
    FAILED = "failed"
    CANCELLED = "cancelled"

    @property
    def ended(self) -> bool:
        return self not in (Status.QUEUED, Status.RUNNING)

    @property
    def is_bad(self) -> bool:
        return self in (Status.HELD, Status.FAILED)


class Trigger(StrEnum):
    PERSON = "person"
    SWEEP = "sweep"
    SCHEDULE = "schedule"
    TERMINAL = "terminal"


@dataclass(frozen=True)
class Run:
    id: str
    source: str
    trigger: Trigger
    requested_at: datetime
    not_before: datetime
    by: str = ""
    channel: str = ""
    sweeps: tuple[str, ...] = ()
    upload: str = ""
    """The stored sheet to read in place of scraping."""
    accepts: int | None = None
    """The count of a held run that a reviewer accepted as real."""
    accepted_holds: tuple[Hold, ...] = ()
    """What that run was held for."""
    status: Status = Status.QUEUED
    attempt: int = 0
    deaths: int = 0
    """How often its process has died under it, or it has lost its source's lease."""
    cancelled_by: str = ""
    started_at: datetime | None = None
    ended_at: datetime | None = None
    steps: tuple[Step, ...] = ()
    reasons: tuple[str, ...] = ()
    holds: tuple[Hold, ...] = ()
    warnings: tuple[str, ...] = ()
    scraped: int = 0
    counts: dict[str, int] = field(default_factory=dict)
    asked: int = 0
    """How many of the counted listings it left waiting for a reviewer."""
    opened: dict[str, int] = field(default_factory=dict)
    """The findings that no earlier run reported, by kind."""
    approved: int = 0
    """How many changes standing approvals confirmed."""
    to_review: dict[str, int] | None = None
    """The findings that were open when it ended, by kind. Runs stored by earlier releases do not say."""
    cautions: int = 0
    """How many of those have a caution."""
    unread: str = ""
    """In words, the catalogue's values that it could not read, of courses that the site lists."""
    fee_changes: tuple[FeeChange, ...] = ()
    workbook: str = ""
    recovered: bool = False
    """It is the first good run after trouble that the channel was told of."""


OUTCOME = (
    "status", "ended_at", "steps", "reasons", "holds", "warnings", "scraped", "unread",
    "counts", "asked", "opened", "approved", "to_review", "cautions", "fee_changes", "workbook", "recovered",
)  # fmt: skip


class Runs(Table[Run]):
    name = "runs"
    record = Run
    indexes = (
        IndexModel("occupies", unique=True, partialFilterExpression={"occupies": {"$exists": True}}),
        IndexModel([("status", 1), ("trigger", 1), ("not_before", 1)]),
        IndexModel("ended_at"),
        IndexModel("sweeps"),
    )

    def request(self, run: Run) -> bool:
        return self.add(run, occupies=run.source)

    def unfinished(self, source: str) -> Run | None:
        return next(iter(self._find({"occupies": source})), None)

    def started(self) -> list[Run]:
        """The runs that some process is, or was, busy with."""
        return self._find({"occupies": {"$exists": True}, "status": {"$ne": Status.QUEUED.value}})

    def sweep_is_over(self, sweep: str) -> bool:
        return not self._any_unfinished({"sweeps": sweep})

    def is_sweeping(self) -> bool:
        return self._any_unfinished({"trigger": Trigger.SWEEP.value})

    def count_queued(self) -> int:
        return self._collection.count_documents({"status": Status.QUEUED.value})

    def ready(self, trigger: Trigger, now: datetime, limit: int = 0) -> list[Run]:
        query = {"status": Status.QUEUED.value, "trigger": trigger.value, "not_before": {"$lte": now}}
        return self._find(query, [("not_before", 1)], limit)

    def join_sweep(self, run_id: str, sweep: str) -> None:
        self._collection.update_one({"_id": run_id}, {"$addToSet": {"sweeps": sweep}})

    def of_sweep(self, sweep: str) -> list[Run]:
        return self._find({"sweeps": sweep}, [("source", 1)])

    def ended_between(self, start: datetime, end: datetime) -> list[Run]:
        return self._find({"ended_at": {"$gte": start, "$lt": end}}, [("ended_at", 1)])

    def end(self, run: Run, was: Status) -> bool:
        """Record how the run ended, unless another attempt has taken it over."""
        outcome = {name: getattr(run, name) for name in OUTCOME}
        return self.set(run.id, {"attempt": run.attempt, "status": was}, **outcome)

    def free_source(self, run_id: str) -> None:
        self._collection.update_one({"_id": run_id}, {"$unset": {"occupies": ""}})

    def expire(self, before: datetime) -> None:
        self._collection.delete_many({"ended_at": {"$lt": before}})

    def _any_unfinished(self, query: Document) -> bool:
        states = (Status.QUEUED, Status.RUNNING)  # In the order that a run moves, so that none slips between.
        return any(self._collection.find_one({"status": state.value, **query}, {"_id": 1}) for state in states)
