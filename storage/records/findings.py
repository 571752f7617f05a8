"""Stored findings, and the rosters of the groups that cards have shown."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

import bson
from bson.raw_bson import RawBSONDocument
from pymongo import IndexModel, UpdateOne

from matching.model.finding import Answer, Finding, FindingKind, FindingState, Roster
from storage.connection import Document
from storage.records.sources import Backlog
from storage.records.table import Table, chunks, holding, narrowing, plain, with_ids

OPEN = FindingState.OPEN.value
TOTALS = {"size": {"$sum": 1}, "due": {"$min": "$due"}}
HAS_CAUTION = {"$gt": ["$caution", ""]}
NEAREST_FIRST = [("due", 1), ("_id", 1)]
QUESTION = (
    "source", "kind", "fingerprint", "result", "due", "group", "state", "question", "version", "promises", "caution",
    "share", "working",
)  # fmt: skip


class FindingSummary(NamedTuple):
    """What is stored about a finding, short of the listings themselves."""

    id: str
    source: str
    kind: str
    fingerprint: str
    state: str
    group: str
    wording: str
    """A digest of everything shown, to tell whether the stored copy needs writing again."""
    handles: Sequence[str] = ()
    """Its course's name key and link."""
    changed: Sequence[str] = ()
    alone: bool = False
    question: str = ""
    version: str = ""
    effects: Sequence[str] = ()
    """What its Confirm does, as a group's card counts it."""
    moves: Sequence[Document] = ()
    """The values that a group's Confirm would change, each as a `Change`."""
    promised: str = ""
    """A digest of its promises."""
    answer: Document | None = None
    caution: str = ""
    fee_change: Document | None = None
    objections: Mapping[str, str] = {}
    """Why no standing approval confirmed it, under the fingerprint that it had then."""

    def has_left(self, roster: Roster) -> bool:
        """Whether it was unticked, or has since gained a caution that the roster's card does not show."""
        return self.alone or self.caution not in ("", roster.caution)


class PackedFinding(NamedTuple):
    """A finding that is ready to store. As bytes, thousands cost little to hand from one process to another."""

    id: str
    promised: str
    fields: bytes


def packed(finding: Finding, extra: Mapping[str, object]) -> PackedFinding:
    """What the finding asks, with the given bookkeeping. Saving it leaves its last answer as it is."""
    asked = {name: plain(getattr(finding, name)) for name in QUESTION}
    return PackedFinding(finding.id, str(extra["promised"]), bson.encode(asked | dict(extra)))


class FindingFilter(NamedTuple):
    """Which open findings are wanted."""

    source: str = ""
    """Needed for a query. One over thousands of sources could outlast the wait for the database's reply."""
    kind: FindingKind | None = None
    awake_for: tuple[str, datetime] | None = None
    """A reviewer and the time now, to leave out what they have snoozed."""
    posted_by: str | None = None
    """The run that first told Slack of them, or "" for those that no run has."""
    field: str = ""
    """Only modified listings, and only the question about this field."""
    caution: bool | None = None
    ties: bool = True

    def query(self) -> Document:
        # The source goes first: the embedded server uses the index of the first field that has one.
        query: Document = {"source": self.source, "state": OPEN}
        if self.field:
            query |= {"kind": FindingKind.MODIFIED.value, "changed": self.field}
        if self.kind:
            query["kind"] = self.kind.value
        if self.caution is not None:
            query["caution"] = {"$gt": ""} if self.caution else {"$not": {"$gt": ""}}
        if not self.ties:
            query["result.tie"] = {"$ne": True}
        if self.awake_for:
            reviewer, now = self.awake_for
            query[f"snoozed.{reviewer}"] = {"$not": {"$gt": now}}
        if self.posted_by is not None:
            query["posted_by"] = self.posted_by
        return query


class GroupSize(NamedTuple):
    source: str
    label: str
    size: int
    due: int


class BacklogAge(NamedTuple):
    source: str
    kind: str
    size: int
    cautions: int
    old: int
    oldest: datetime


class Findings(Table[Finding]):
    name = "findings"
    record = Finding
    indexes = (
        IndexModel([("source", 1), ("state", 1), ("group", 1), ("due", 1), ("_id", 1)]),
        IndexModel("state"),
    )

    def summaries_of_source(self, source: str) -> list[FindingSummary]:
        return self._summaries({"source": source})

    def summaries_of(self, ids: Iterable[str]) -> list[FindingSummary]:
        return [standing for query in with_ids(ids) for standing in self._summaries(query)]

    def summaries_in(self, scope: FindingFilter, group: str) -> list[FindingSummary]:
        return self._summaries(scope.query() | {"group": group})

    def singles(self, scope: FindingFilter, limit: int) -> list[Finding]:
        return self._find(scope.query() | {"group": ""}, NEAREST_FIRST, limit)

    def new_named(self, source: str, words: Sequence[str], limit: int) -> list[Finding]:
        """Open findings about site listings with no match, whose names hold every word."""
        unmatched = FindingFilter(source).query() | {
            "kind": {"$in": [FindingKind.NEW.value, FindingKind.SUGGESTED.value]}
        }
        named = ({"result.site.name": holding(word)} for word in words)
        return [self._load(found) for found in self._collection.aggregate(narrowing(unmatched, *named, limit=limit))]

    def about_courses(self, source: str, keys: Iterable[str]) -> list[Finding]:
        """Those of the source whose listings' names have these keys."""
        return self._find({"source": source, "handles": {"$in": list(keys)}})

    def groups(self, scope: FindingFilter) -> list[GroupSize]:
        totals = {"_id": {"source": "$source", "label": "$group"}, **TOTALS}
        found = self._collection.aggregate([{"$match": scope.query() | {"group": {"$gt": ""}}}, {"$group": totals}])
        return sorted(GroupSize(**group["_id"], size=group["size"], due=group["due"]) for group in found)

    def count(self, scope: FindingFilter) -> int:
        return self._collection.count_documents(scope.query())

    def ids_still_asked(self) -> list[str]:
        found = self._collection.find({"state": {"$in": [OPEN, FindingState.PENDING.value]}}, {"_id": 1})
        return [document["_id"] for document in found]

    def backlog(self, source: str) -> list[Backlog]:
        alike = {
            "kind": "$kind",
            "changed": {"$cond": [{"$eq": ["$kind", FindingKind.MODIFIED.value]}, "$changed", []]},
            "has_caution": HAS_CAUTION,
        }
        # A finding that no other is like has a group's label, but a card of its own.
        is_grouped = {"$and": [{"$gt": ["$_id.group", ""]}, {"$gt": ["$size", 1]}]}
        totals = {"size": {"$sum": "$size"}, "due": {"$min": "$due"}}
        stages: list[Document] = [
            {"$match": FindingFilter(source).query()},
            {"$group": {"_id": {"alike": alike, "group": "$group"}, **TOTALS}},
            {"$group": {"_id": {"alike": "$_id.alike", "is_grouped": is_grouped}, **totals}},
        ]
        return sorted(
            Backlog(size=part["size"], due=part["due"], is_grouped=part["_id"]["is_grouped"], **part["_id"]["alike"])
            for part in self._collection.aggregate(stages)
        )

    def ages(self, source: str, old_by: datetime) -> list[BacklogAge]:
        """The source's open findings, summed up by kind. Those opened by `old_by` count as old."""
        totals = {
            "_id": "$kind",
            "size": {"$sum": 1},
            "cautions": {"$sum": {"$cond": [HAS_CAUTION, 1, 0]}},
            "old": {"$sum": {"$cond": [{"$lte": ["$opened_at", old_by]}, 1, 0]}},
            "oldest": {"$min": "$opened_at"},
        }
        found = self._collection.aggregate([{"$match": FindingFilter(source).query()}, {"$group": totals}])
        return sorted(BacklogAge(source, group.pop("_id"), **group) for group in found)

    def save(self, findings: Iterable[PackedFinding]) -> None:
        self._update(
            UpdateOne({"_id": finding.id}, {"$set": RawBSONDocument(finding.fields)}, upsert=True)
            for finding in findings
        )

    def close(self, ids: Sequence[str], now: datetime) -> None:
        self._set_all(ids, {"state": FindingState.CLOSED.value, "settled_at": now})

    def record_answers(self, answers: Iterable[tuple[str, FindingState, Answer]]) -> None:
        self._update(
            UpdateOne({"_id": finding}, {"$set": plain({"state": state, "answer": answer, "settled_at": answer.at})})
            for finding, state, answer in answers
        )

    def credit(self, source: str, run_id: str) -> list[FindingSummary]:
        """Count the open findings that no run has counted as this run's, and return all that are its."""
        own = self._summaries(FindingFilter(source).query() | {"counted_by": {"$in": ["", run_id]}})
        self._set_all((each.id for each in own), {"counted_by": run_id}, only_if={"counted_by": ""})
        return own

    def claim_posting(self, source: str, run_id: str) -> int:
        """Have the run post the open findings that no run has posted. Returns how many it has to post."""
        query = FindingFilter(source).query() | {"posted_by": {"$in": ["", run_id]}}
        ids = [found["_id"] for found in self._collection.find(query, {"_id": 1})]
        # A few at a time. One update of thousands would keep every click waiting on the embedded server.
        self._set_all(ids, {"posted_by": run_id}, only_if={"posted_by": ""})
        return len(ids)

    def unpost(self, ids: Sequence[str]) -> None:
        self._set_all(ids, {"posted_by": ""})

    def ungroup(self, ids: Sequence[str]) -> None:
        self._set_all(ids, {"alone": True, "group": ""})

    def note_objections(self, objections: Iterable[tuple[Finding, str]]) -> None:
        self._update(
            UpdateOne({"_id": finding.id}, {"$set": {"objections": {finding.fingerprint: str(words)}}})
            for finding, words in objections
        )

    def snooze(self, ids: Sequence[str], reviewer: str, until: datetime) -> None:
        self._set_all(ids, {f"snoozed.{reviewer}": until})

    def expire(self, before: datetime) -> None:
        settled = [FindingState.CLOSED.value, FindingState.DECIDED.value]
        self._collection.delete_many({"state": {"$in": settled}, "settled_at": {"$lt": before}})

    def _summaries(self, query: Document) -> list[FindingSummary]:
        found = self._collection.find(query, FindingSummary._fields[1:])
        return [FindingSummary(document.pop("_id"), **document) for document in found]

    def _update(self, updates: Iterable[UpdateOne]) -> None:
        for chunk in chunks(updates):
            self._collection.bulk_write(chunk, ordered=False)


class Rosters(Table[Roster]):
    name = "rosters"
    record = Roster

    def keep(self, roster: Roster, now: datetime) -> None:
        if not self.set(roster.id, shown_at=now):
            self.add(roster, shown_at=now)

    def expire(self, before: datetime) -> None:
        self._collection.delete_many({"shown_at": {"$lt": before}})
