"""Decisions: reviewers' answers, and the batches that they are made in."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from matching.model.finding import Action, Answer, FeeChange, FindingKind
from matching.model.memory import Remembered

Corrections = tuple[tuple[str, str], ...]
"""(field, wording) for each value that a reviewer gives in place of the site's."""


class Choice(NamedTuple):
    """What a reviewer asked for, about the version of a finding that they saw."""

    finding: str
    fingerprint: str
    action: Action
    target: str = ""
    """A catalogue id or course name; on a deleted listing, a new listing's finding id or name.

    For Undo it is the decision to reverse, for a rule the roster that it comes from, and for
    Stop tracking the field.
    """
    replaces: str = ""
    """The pending decision that this one carries out."""
    in_group: bool = False
    """It was made on a group's card, which shows less of each member than its own card would."""
    corrections: Corrections = ()
    reason: str = ""
    approval: str = ""
    """The standing approval that made it."""
    routine_only: bool = False
    """It was made among others, so it is refused if the finding has a caution by now."""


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
    """The names involved, as they were written, to find a course's history."""
    settles: tuple[tuple[str, str], ...] = ()
    """(finding id, fingerprint): its own, and the other half of a pair that it joins."""
    kind: FindingKind | None = None
    writes: tuple[Write, ...] = ()
    remembered: Remembered | None = None
    pending: bool = False
    state: DecisionState = DecisionState.PLANNED
    large_fee_change: FeeChange | None = None
    """A fee that it moved by over 10%, or changed in spite of a caution."""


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
    """One source's share of a click, a workbook or an import, recorded before anything else is written.

    An import answers no question. So its batches, and those of its Undo, have writes in place of choices.
    """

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
    """The ids of the planned decisions, or of an import's documents, whose writes could not be made."""
    run: str = ""
    """The run in which a standing approval made it."""
    writes: tuple[Write, ...] = ()
    """Each is to a document of its own, stands or falls alone, and counts as one in `decided`."""
    undoes: str = ""
    """The reference of the import that it reverses."""

    @property
    def reference(self) -> str:
        """What Undo takes. The batches of one click or import share it, and are numbered after a dot."""
        return self.id.partition(".")[0]

    @property
    def is_import(self) -> bool:
        return not self.choices

    def writes_made(self) -> list[Write]:
        failed = set(self.failed)
        return [write for write in self.writes if str(write.id) not in failed]
