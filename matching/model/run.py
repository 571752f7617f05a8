"""A run: one scrape of a source, and its reconciliation."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from matching.model.finding import FeeChange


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


class RunStep(NamedTuple):
    name: str
    state: str
    detail: str = ""
    done: int | None = None
    total: int | None = None


class Hold(NamedTuple):
    """One reason to doubt a scrape."""

    sign: str
    reason: str
    field: str = ""
    example: str = ""
    """The field's wording that the reason quotes from the site."""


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
    """How often its process has died under it."""
    cancelled_by: str = ""
    started_at: datetime | None = None
    ended_at: datetime | None = None
    steps: tuple[RunStep, ...] = ()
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
    fee_changes: tuple[FeeChange, ...] = ()
    workbook: str = ""
    recovered: bool = False
    """It is the first good run after trouble that the channel was told of."""
