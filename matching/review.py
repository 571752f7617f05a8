"""The vocabulary of review: findings, the answers people give, and what is kept of them."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from matching.records import Result


class Kind(StrEnum):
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
    kind: Kind
    fingerprint: str
    result: Result
    due: int
    """Sorts the nearest intake first."""
    group: str = ""
    state: FindingState = FindingState.OPEN
    opened_at: datetime | None = None
    answer: Answer | None = None


class Choice(NamedTuple):
    """What a reviewer asked for, about the version of a finding that they saw."""

    finding: str
    fingerprint: str
    action: Action
    target: str = ""
    """A catalogue id or course name; on a deleted listing, a new listing's finding id or name.

    For Undo it is the decision to reverse, and for a rule the roster that it comes from.
    """
    replaces: str = ""
    """The pending decision that this one carries out."""


class Link(NamedTuple):
    site_key: str
    catalogue_id: str
    intake: str
    """The link holds only while the document has this intake."""
    lapses: bool = False
    """The site gives no year, so once the intake has passed, its listing stands for the next one."""


@dataclass(frozen=True)
class Lesson:
    """What later runs must remember of one decision, for as long as it stands."""

    links: tuple[Link, ...] = ()
    apart: tuple[tuple[str, str], ...] = ()
    aliases: tuple[tuple[str, str], ...] = ()
    """(catalogue name, alias), where a document has no room for another alias."""
    notes: tuple[tuple[str, str, str], ...] = ()
    """(catalogue id, intake, the name of a Note)."""
    ignored: tuple[str, ...] = ()
    """Fingerprints of site values that need no asking about."""
    withdrawn: tuple[tuple[str, str], ...] = ()
    """(finding id, catalogue id) of a document that was added and then retired by Undo."""
    restored: tuple[str, ...] = ()
    """The ids of withdrawn documents that were confirmed again."""
    rule: str = ""


FieldValues = tuple[tuple[str, Any], ...]


class Write(NamedTuple):
    """One change to one document, in the collection's own fields and types. An absent field is not listed."""

    id: Any
    before: FieldValues
    after: FieldValues
    inserts: bool = False

    def inverse(self) -> "Write":
        return self._replace(before=self.after, after=self.before)


class DecisionState(StrEnum):
    PLANNED = "planned"
    STANDING = "standing"
    UNDONE = "undone"
    REPLACED = "replaced"
    """It was pending, and has since been carried out or overtaken."""


@dataclass(frozen=True)
class Decision:
    id: str
    batch: str
    position: int
    source: str
    choice: Choice
    by: str
    at: datetime
    name: str
    summary: str
    names: tuple[str, ...] = ()
    """The name keys involved, to find a course's history."""
    settles: tuple[tuple[str, str], ...] = ()
    """(finding id, fingerprint): its own, and the other half of a pair that it joins."""
    kind: Kind | None = None
    writes: tuple[Write, ...] = ()
    lesson: Lesson | None = None
    pending: bool = False
    state: DecisionState = DecisionState.PLANNED


class BatchState(StrEnum):
    REQUESTED = "requested"
    PLANNED = "planned"
    WRITTEN = "written"
    DONE = "done"


class Skip(NamedTuple):
    """A choice that was not carried out."""

    finding: str
    name: str
    reason: str
    winner: Answer | None = None
    may_pass: bool = False
    """The obstacle says nothing against the choice, so a pending decision stays pending."""


@dataclass(frozen=True)
class Batch:
    """One source's choices from one click or workbook, recorded before anything else is written."""

    id: str
    source: str
    by: str
    at: datetime
    label: str
    choices: tuple[Choice, ...]
    state: BatchState = BatchState.REQUESTED
    decided: int = 0
    pending: int = 0
    skipped: tuple[Skip, ...] = ()
    failed: tuple[str, ...] = ()
    """Planned decisions whose writes could not be made."""


@dataclass(frozen=True)
class Roster:
    """A group's members as one card showed them, so that a click never takes in a finding that came later."""

    id: str
    source: str
    label: str
    members: tuple[tuple[str, str], ...]
    """(finding id, fingerprint)."""
    rule: str = ""
