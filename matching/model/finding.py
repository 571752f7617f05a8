"""Findings: the questions that reviewers are asked."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from matching.model.result import Result


class FindingKind(StrEnum):
    NEW = "new"
    SUGGESTED = "suggested"
    MODIFIED = "modified"
    DELETED = "deleted"


class Action(StrEnum):
    CONFIRM = "confirm"
    REJECT = "reject"
    ALIAS = "alias"
    KEEP_RULE = "keep_rule"
    UNDO = "undo"


class FindingState(StrEnum):
    OPEN = "open"
    PENDING = "pending"
    """Answered, but the catalogue is read-only."""
    DECIDED = "decided"
    CLOSED = "closed"
    """It stopped being a question without being answered."""


class Answer(NamedTuple):
    """The latest decision on a finding, as its card shows it."""

    decision: str
    batch: str
    action: Action
    by: str
    at: datetime
    summary: str
    fingerprint: str


@dataclass(frozen=True)
class Finding:
    """A question for a reviewer. The id names the question; the fingerprint, the values it is asked about."""

    id: str
    source: str
    kind: FindingKind
    fingerprint: str
    result: Result
    due: int
    """Sorts the nearest intake first."""
    group: str = ""
    state: FindingState = FindingState.OPEN
    opened_at: datetime | None = None
    answer: Answer | None = None


@dataclass(frozen=True)
class Roster:
    """A group's members as one card showed them, so that a click never takes in a finding that came later."""

    id: str
    source: str
    label: str
    members: tuple[tuple[str, str], ...]
    """(finding id, fingerprint)."""
    rule: str = ""
