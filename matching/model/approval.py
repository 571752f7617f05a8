"""A standing approval: a reviewer's decision, made in advance, to confirm one bounded kind of change."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple


class ChangeKind(NamedTuple):
    """Rises of a field's amount up to a bound, or else the changes that are described in one way."""

    field: str
    most_percent: int = 0
    description: str = ""


@dataclass(frozen=True)
class Approval:
    id: str
    by: str
    at: datetime
    source: str
    """Blank for every source."""
    covers: ChangeKind
    withdrawn_by: str = ""
    withdrawn_at: datetime | None = None
