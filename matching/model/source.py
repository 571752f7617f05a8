"""A stored source, and how its runs have gone."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from matching.model.run import Status


class Backlog(NamedTuple):
    """A source's open findings of one kind."""

    kind: str
    size: int
    due: int
    """That of the most pressing."""


@dataclass(frozen=True)
class SourceState:
    """A stored source: its file, its place in the schedule, and how its runs have gone."""

    id: str
    text: str
    changed_by: str = ""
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
    promised_with: str = ""
    """The mapping and fields under which their promises were worked out."""
    backlog: tuple[Backlog, ...] = ()
    """Kept here so that the queue and the App Home need not count every finding of every source."""
