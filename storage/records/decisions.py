"""The record of what was decided: decisions, the batches that they were made in, and the log of finished writes.

No decision is ever expired.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

import bson
from pymongo import IndexModel

from matching.model.decision import Batch, BatchState, Decision, DecisionState, Write
from matching.model.finding import Action, FindingKind
from matching.model.listing import Note
from storage.connection import Document
from storage.records.table import IDS_PER_QUERY, Table, chunks, holding, narrowing, with_ids

STANDING = DecisionState.STANDING.value
LATEST_FIRST = [("at", -1), ("_id", -1)]
MADE = {"state": {"$ne": DecisionState.PLANNED.value}}
UNFINISHED = {"state": {"$in": [state.value for state in BatchState if state is not BatchState.DONE]}}
# MongoDB keeps times to the millisecond.
TICK = timedelta(milliseconds=1)
PAGE = 100
WRITES_PER_BATCH = 2_000
# Half of what MongoDB allows a document, which must also hold a reason for skipping each.
BYTES_OF_WRITES = 8_000_000

Computed = tuple[tuple[str, str, Any], ...]
"""(document id, path, value) for what the mapping computed in each new document."""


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
        found = self._find({"batch": _parts_of(reference)})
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
        for decision in sorted(map(self._load, found), key=lambda one: (one.at, one.batch, one.position)):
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

    def between(self, start: datetime, end: datetime) -> list[Decision]:
        return self._find({"at": {"$gte": start, "$lt": end}, **MADE}, [("at", 1), ("position", 1)])


class Batches(Table[Batch]):
    """A batch's own writes are packed into one value, so that recording them costs far less than making them."""

    name = "batches"
    record = Batch
    indexes = (IndexModel([("state", 1), ("source", 1)]), IndexModel("at"), IndexModel("run"), IndexModel("undoes"))

    def unfinished(self, source: str) -> list[Batch]:
        return self._find({"source": source, **UNFINISHED}, [("at", 1), ("_id", 1)])

    def sources_with_unfinished(self) -> list[str]:
        return list(self._collection.distinct("source", UNFINISHED))

    def latest_references(self, source: str, limit: int) -> list[str]:
        """Those of the latest clicks and imports that decided something."""
        query: Document = {"decided": {"$gt": 0}} | ({"source": source} if source else {})
        references: dict[str, None] = {}
        with self._collection.find(query, {"_id": 1}, sort=[("at", -1)], batch_size=PAGE) as found:
            for batch in found:
                references[batch["_id"].partition(".")[0]] = None
                if len(references) == limit:
                    break
        return list(references)

    def of_click(self, reference: str) -> list[Batch]:
        """All the batches of one click or import, without their writes."""
        return self._outlines({"_id": _parts_of(reference)})

    def undoing(self, reference: str) -> list[Batch]:
        """Those that reverse some of an import, without their writes."""
        return self._outlines({"undoes": reference})

    def of_runs(self, run_ids: Sequence[str]) -> list[Batch]:
        """Those in which standing approvals decided something."""
        queries = ({"run": {"$in": chunk}, "decided": {"$gt": 0}} for chunk in chunks(run_ids, IDS_PER_QUERY))
        return [batch for query in queries for batch in self._find(query)]

    def of_runs_between(self, start: datetime, end: datetime) -> list[Batch]:
        return self._find({"at": {"$gte": start, "$lt": end}, "run": {"$gt": ""}, "decided": {"$gt": 0}})

    def expire_fruitless(self, before: datetime) -> None:
        self._collection.delete_many({"state": BatchState.DONE.value, "decided": 0, "at": {"$lt": before}})

    def _outlines(self, query: Document) -> list[Batch]:
        return sorted(map(self._load, self._collection.find(query, {"writes": 0})), key=lambda batch: batch.id)

    def _dump(self, record: Batch) -> Document:
        document = super()._dump(replace(record, writes=()))
        return document | {"writes": _packed(record.writes) if record.writes else None}

    def _load(self, document: Document) -> Batch:
        batch = super()._load(document | {"writes": ()})
        if not document.get("writes"):
            return batch
        rows = bson.decode(zlib.decompress(document["writes"]), self._collection.codec_options)["writes"]
        writes = (Write(record, (*old.items(),), (*new.items(),), inserts) for record, old, new, inserts in rows)
        return replace(batch, writes=tuple(writes))


@dataclass(frozen=True)
class LogEntry:
    id: int
    batch: str
    at: datetime
    """Later than that of every entry before it, whatever the machines' clocks say."""
    computed: Computed = ()


class WriteLog(Table[LogEntry]):
    """The order in which the catalogue's writes were finished, for applications that follow them.

    An entry takes the number after the last one stored, and MongoDB lets only one writer have that number. So no
    entry can ever appear behind one that a reader has seen.
    """

    name = "write_log"
    record = LogEntry
    indexes = (IndexModel("batch", unique=True), IndexModel("at"))

    def append(self, batch: str, at: datetime, *, computed: Computed = ()) -> None:
        """Repeating it adds nothing."""
        while not self.holds(batch):
            last = self.last()
            number, moment = (last.id + 1, max(at, last.at + TICK)) if last else (1, at)
            if self.add(LogEntry(number, batch, moment, computed)):
                return

    def holds(self, batch: str) -> bool:
        return self._collection.find_one({"batch": batch}, {"_id": 1}) is not None

    def last(self) -> LogEntry | None:
        return next(iter(self._find({}, [("at", -1)], limit=1)), None)

    def first_after(self, moment: datetime) -> LogEntry | None:
        return next(iter(self._find({"at": {"$gt": moment}}, [("at", 1)], limit=1)), None)

    def starting_at(self, number: int) -> Iterator[LogEntry]:
        """A page at a time, since a slow reader would outlast a cursor."""
        while page := self._find({"_id": {"$gte": number}}, [("_id", 1)], PAGE):
            yield from page
            number = page[-1].id + 1


def in_batches(writes: Sequence[Write]) -> Iterator[list[Write]]:
    """The writes, in parts that one batch can hold."""
    for part in chunks(writes, WRITES_PER_BATCH):
        if len(part) > 1 and len(_packed(part)) > BYTES_OF_WRITES:
            yield from in_batches(part[: len(part) // 2])
            yield from in_batches(part[len(part) // 2 :])
        else:
            yield part


def _packed(writes: Sequence[Write]) -> bytes:
    rows = [(write.id, dict(write.before), dict(write.after), write.inserts) for write in writes]
    return zlib.compress(bson.encode({"writes": rows}), level=1)


def _parts_of(reference: str) -> Document:
    """A condition on a batch's id: it is the reference, or the reference and a number after a dot."""
    return {"$gte": reference, "$lt": f"{reference}/"}
