"""Decisions: reviewers' answers, with what each wrote and what is remembered of it. None is ever expired."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from pymongo import IndexModel

from matching.model.finding import Action, FeeChange, FindingKind, ListingChange
from matching.model.listing import Note
from matching.model.memory import Remembered
from storage.connection import Document
from storage.records.table import Table, chunks, holding, narrowing, with_ids
from storage.writes import Write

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
    changes: tuple[ListingChange, ...] | None = None
    """What its writes come to. Decisions stored by earlier releases do not say."""
    is_uncertain: bool = False
    """Its writes may not have been made: their documents were edited before the bot could tell."""


STANDING = DecisionState.STANDING.value
LATEST_FIRST = [("at", -1), ("_id", -1)]
MADE = {"state": {"$ne": DecisionState.PLANNED.value}}


def _as_made(decision: Decision) -> tuple[datetime, str, int]:
    return decision.at, decision.batch, decision.position


class Decisions(Table[Decision]):
    name = "decisions"
    record = Decision
    indexes = (
        IndexModel([("batch", 1), ("position", 1)]),
        IndexModel([("source", 1), ("state", 1)]),
        IndexModel([("pending", 1), ("state", 1)]),
        IndexModel("names"),
        IndexModel("at"),
    )

    def replace_plan(self, batch: str, decisions: Sequence[Decision]) -> None:
        self._collection.delete_many({"batch": batch, "state": DecisionState.PLANNED.value})
        for chunk in chunks(decisions):
            self._collection.insert_many(map(self._dump, chunk))

    def of_batch(self, batch: str, limit: int = 0) -> list[Decision]:
        return self._find({"batch": batch}, [("position", 1)], limit)

    def of_click(self, reference: str) -> list[Decision]:
        """The decisions of a batch, or of all the parts, `reference.N`, that one click was split into."""
        found = self._find({"batch": parts_of(reference)})
        return sorted(found, key=lambda decision: (decision.batch, decision.position))

    def drop_planned(self, ids: Sequence[str]) -> None:
        for query in with_ids(ids):
            self._collection.delete_many(query | {"state": DecisionState.PLANNED.value})

    def count_undone(self, batch: str) -> int:
        return self._collection.count_documents({"batch": batch, "state": DecisionState.UNDONE.value})

    def count_standing(self, batch: str) -> int:
        return self._collection.count_documents({"batch": batch, "state": STANDING})

    def move(self, ids: Sequence[str], was: DecisionState, now: DecisionState) -> None:
        self._set_all(ids, {"state": now.value}, only_if={"state": was.value})

    def remembered(self, source: str) -> list[Decision]:
        """The standing decisions that a run must know of, oldest first and without their writes."""
        stages = narrowing(
            {"source": source, "state": STANDING}, {"$or": [{"remembered": {"$ne": None}}, {"pending": True}]}
        )
        found = map(self._load, self._collection.aggregate([*stages, {"$project": {"writes": 0}}]))
        return sorted(found, key=_as_made)

    def remembered_among(self, ids: Sequence[str]) -> list[Decision]:
        """The same, for some that are known by their ids."""
        return sorted((each for each in self.get_many(ids) if each.state is DecisionState.STANDING), key=_as_made)

    def standing_updates(self, source: str) -> dict[str, list[Write]]:
        """What reviewers have changed and not undone, by document id and oldest first."""
        made = {"pending": False, "choice.action": {"$ne": Action.UNDO.value}, "writes.inserts": False}
        found = self._collection.aggregate(narrowing({"source": source, "state": STANDING}, made))
        updates = defaultdict(list)
        for decision in sorted(map(self._load, found), key=_as_made):
            for write in decision.writes:
                if not write.inserts:
                    updates[str(write.id)].append(write)
        return updates

    def pending(self) -> list[Decision]:
        return self._find({"pending": True, "state": STANDING}, [("at", 1), ("batch", 1), ("position", 1)])

    def count_pending(self) -> int:
        return self._collection.count_documents({"pending": True, "state": STANDING})

    def rules(self, source: str) -> list[Decision]:
        """The naming differences that were kept, and the fields that are no longer tracked."""
        kinds = ("remembered.rule", "remembered.untracked")
        return [each for kind in kinds for each in self._find({"source": source, "state": STANDING, kind: {"$gt": ""}})]

    def forget_kept(self, source: str, listings: Sequence[tuple[str, str]]) -> None:
        """Each (catalogue id, intake) is no longer kept from being asked about. Its decision stays in the history."""
        notes = {(record, intake, Note.KEPT.name) for record, intake in listings}
        kept = self._find({"source": source, "state": STANDING, "kind": FindingKind.DELETED.value})
        ended = [each.id for each in kept if each.remembered and notes.intersection(each.remembered.notes)]
        self._set_all(ended, {"remembered.notes": []})

    def standing_since(self, source: str, moment: datetime) -> list[Decision]:
        return self._find({"source": source, "state": STANDING, "at": {"$gte": moment}})

    def findings_approved(self, source: str, since: datetime) -> set[str]:
        """Those that a standing approval has confirmed, whether or not that still stands."""
        query = {"source": source, "choice.approval": {"$gt": ""}, "at": {"$gte": since}}
        return {found["choice"]["finding"] for found in self._collection.find(query, {"choice.finding": 1})}

    def names(self) -> list[str]:
        """Every course name that a decision involves."""
        stages: list[Document] = [{"$project": {"names": 1}}, {"$unwind": "$names"}, {"$group": {"_id": "$names"}}]
        return [found["_id"] for found in self._collection.aggregate(stages, allowDiskUse=True)]

    def about(self, names: Sequence[str], limit: int) -> list[Decision]:
        return self._find({"names": {"$in": list(names)}, **MADE}, LATEST_FIRST, limit)

    def mentioning(self, text: str, limit: int) -> list[Decision]:
        return self._find({"name": holding(text), **MADE}, LATEST_FIRST, limit)

    def acts_between(self, start: datetime, end: datetime) -> list[tuple[datetime, str, str]]:
        """(when, who, action) of each decision. Carrying out a pending one is not deciding it again."""
        query = {"at": {"$gte": start, "$lt": end}, "choice.replaces": "", **MADE}
        found = self._collection.find(query, {"at": 1, "by": 1, "choice.action": 1})
        return [(document["at"], document["by"], document["choice"]["action"]) for document in found]

    def with_large_fee_changes(self, start: datetime, end: datetime) -> list[Decision]:
        """Those that were written to the catalogue in that time, and have not been undone."""
        made = {"at": {"$gte": start, "$lt": end}}
        live = {"large_fee_change": {"$ne": None}, "state": STANDING, "pending": False}
        return [self._load(found) for found in self._collection.aggregate(narrowing(made, live))]

    def written_between(self, source: str, start: datetime, end: datetime) -> list[Decision]:
        """Those that changed the source's listings in that time, and have not been undone."""
        made = {"at": {"$gte": start, "$lte": end}, "pending": False, "choice.action": {"$ne": Action.UNDO.value}}
        found = self._find({"source": source, "state": STANDING, **made})
        return [each for each in found if each.writes and not each.is_uncertain]

    def between(self, start: datetime, end: datetime) -> list[Decision]:
        return self._find({"at": {"$gte": start, "$lt": end}, **MADE}, [("at", 1), ("position", 1)])


def parts_of(reference: str) -> Document:
    """A condition on a batch's id: it is the reference, or the reference and a number after a dot."""
    return {"$gte": reference, "$lt": f"{reference}/"}
