"""A stored source, and how its runs have gone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import blake2b
from typing import Any, NamedTuple

from matching.model.learning import Learnt
from matching.model.run import Status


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


class Tally(NamedTuple):
    """A source's figures when its findings were last refreshed."""

    listings: int = 0
    """In the catalogue."""
    counts: Mapping[str, int] = {}
    """By outcome."""
    asked: int = 0
    deleted_pages: Sequence[DeletedPage] | None = None
    """None if there are too many to keep."""


class WrittenDocument(NamedTuple):
    id: Any
    course: str
    digest: str


class Clicks(NamedTuple):
    """What reviewers have done to a source since its findings were last refreshed."""

    stamp: str = ""
    """The source's stamp, if nothing but these clicks has happened. While it is, the course index can be trusted."""
    batches: Sequence[str] = ()
    documents: Sequence[WrittenDocument] = ()
    rematched: Sequence[tuple[str, str]] = ()
    """(course, decision id) for each course whose listings may now pair in another way."""


class RepairAttempt(NamedTuple):
    """The latest look for a redesign."""

    basis: str
    at: datetime
    offer: Learnt | None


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

    @property
    def basis(self) -> str:
        """What a repair is worked out from: the file and the last good scrape."""
        return blake2b(f"{self.snapshot} {self.text}".encode(errors="replace"), digest_size=10).hexdigest()

    @property
    def offer(self) -> Learnt | None:
        """A mended file. It lapses when the source is changed or has a good run."""
        return self.repair.offer if self.repair and self.repair.basis == self.basis else None
