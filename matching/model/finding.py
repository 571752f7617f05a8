"""Findings: the questions that reviewers are asked."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from matching.model.result import Result

MOST_CANDIDATES = 4
"""How many of a tie's listings a card offers."""


class FindingKind(StrEnum):
    NEW = "new"
    SUGGESTED = "suggested"
    MODIFIED = "modified"
    DELETED = "deleted"


class Action(StrEnum):
    CONFIRM = "confirm"
    REJECT = "reject"
    ALIAS = "alias"
    RENAME = "rename"
    """Confirm, and take the site's name as the course's own."""
    STOP_TRACKING = "stop_tracking"
    KEEP_RULE = "keep_rule"
    UNDO = "undo"
    IMPORT = "import"
    """No reviewer's answer: history and the catalogue's changes list imports beside decisions."""


class FindingState(StrEnum):
    OPEN = "open"
    PENDING = "pending"
    """Answered, but the catalogue is read-only."""
    DECIDED = "decided"
    CLOSED = "closed"
    """It stopped being a question without being answered."""


ASKED = (FindingState.OPEN, FindingState.PENDING)


class Answer(NamedTuple):
    """The latest decision on a finding, as its card shows it."""

    decision: str
    batch: str
    action: Action
    by: str
    at: datetime
    summary: str
    fingerprint: str


class FeeChange(NamedTuple):
    """One course's fee, as a run saw it change or as a decision changed it."""

    before: str
    after: str
    share: float | None
    """0.05 for a rise of 5%. None where the two cannot be compared, as with another currency."""
    name: str = ""
    caution: str = ""

    @property
    def size(self) -> float:
        return abs(self.share or 0)


class ListingChange(NamedTuple):
    """One thing that changed about a listing. Its field is `LISTED` if the listing came or went."""

    course: str
    intake: str
    field: str
    before: str
    after: str


class Effect(NamedTuple):
    """One thing that a plan does, in words."""

    does: str
    """The part that a group's members can share: "sets fee"."""
    detail: str = ""


Promise = tuple[Effect, ...]
"""All that one Confirm button would do."""


@dataclass(frozen=True)
class Finding:
    """A question for a reviewer. The id names the question; the fingerprint, the values it is asked about.

    Buttons and workbooks carry both, so they are never worked out again. `question` and `version` are the same two
    things in today's keys, and are how a run knows a finding that it has stored before.
    """

    id: str
    source: str
    kind: FindingKind
    fingerprint: str
    result: Result
    due: int
    """Sorts cautions first and trivia last, and within those the nearest intake first."""
    group: str = ""
    state: FindingState = FindingState.OPEN
    opened_at: datetime | None = None
    answer: Answer | None = None
    caution: str = ""
    """Why it is more likely a misreading than a change."""
    share: float | None = None
    """For a changed amount, 0.05 means a rise of 5%."""
    working: str = ""
    """The sum that gives what Confirm writes, where the site's value is converted."""
    question: str = ""
    version: str = ""
    promises: tuple[Promise, ...] = ()
    """One for each Confirm button. Only a tie has several."""


@dataclass(frozen=True)
class Roster:
    """A group's members as one card showed them, so that a click never takes in a finding that came later."""

    id: str
    source: str
    label: str
    members: tuple[tuple[str, str], ...]
    """(finding id, fingerprint)."""
    rule: str = ""
    caution: str = ""
