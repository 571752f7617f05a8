"""The batches in which clicks and imports are carried out, and the log of those whose writes are finished."""

import sys
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any, NamedTuple

import bson
from pymongo import IndexModel

from matching.model.finding import Answer
from storage.connection import Document
from storage.records.decisions import Choice, parts_of
from storage.records.table import IDS_PER_QUERY, Table, chunks
from storage.writes import Write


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


class Progress(NamedTuple):
    """How far a batch's writes have got, counted in the order in which they are sent, which is the same at each try."""

    made: int = 0
    """So many are known to have been made."""
    sent: int = 0
    """So many may have reached the catalogue. Those between the two counts are in doubt."""
    since: datetime | None = None
    """Just before the first was sent."""


ALL_IN_DOUBT = Progress(sent=sys.maxsize)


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
    left: tuple[tuple[str, tuple[Write, ...]], ...] = ()
    """Each of those decisions that has writes which could not be put back, with these."""
    uncertain: tuple[tuple[str, tuple[Write, ...]], ...] = ()
    """Likewise for writes that may have been made, though their documents do not hold them."""
    progress: Progress = ALL_IN_DOUBT
    """It is counted from the moment at which the batch is planned."""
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

    @property
    def recorded(self) -> int:
        """What the history has of it: its decisions, and what those that failed have or may have written."""
        return self.decided + len(self.left) + len(self.uncertain)

    def writes_made(self) -> list[Write]:
        failed = set(self.failed)
        return [write for write in self.writes if str(write.id) not in failed]


UNFINISHED = {"state": {"$in": [state.value for state in BatchState if state is not BatchState.DONE]}}
RECORDED = [{"decided": {"$gt": 0}}, {"left.0": {"$exists": True}}, {"uncertain.0": {"$exists": True}}]
# MongoDB keeps times to the millisecond.
TICK = timedelta(milliseconds=1)
PAGE = 100
WRITES_PER_BATCH = 2_000
# Half of what MongoDB allows a document, which must also hold a reason for skipping each.
BYTES_OF_WRITES = 8_000_000

Computed = tuple[tuple[str, str, Any], ...]
"""(document id, path, value) for what the mapping computed in each new document."""


class Batches(Table[Batch]):
    """A batch's own writes are packed into one value, so that recording them costs far less than making them."""

    name = "batches"
    record = Batch
    indexes = (IndexModel([("state", 1), ("source", 1)]), IndexModel("at"), IndexModel("run"), IndexModel("undoes"))

    def any_of(self, source: str) -> bool:
        return self._collection.find_one({"source": source}, {"_id": 1}) is not None

    def unfinished(self, source: str) -> list[Batch]:
        """In the order in which to finish them. One that was begun goes first, whatever the machines' clocks said."""
        waiting = self._find({"source": source, **UNFINISHED}, [("at", 1), ("_id", 1)])
        return sorted(waiting, key=lambda batch: batch.state is BatchState.REQUESTED)

    def sources_with_unfinished(self) -> list[str]:
        return list(self._collection.distinct("source", UNFINISHED))

    def latest_references(self, source: str, limit: int) -> list[str]:
        """Those of the latest clicks and imports that have something in the history."""
        query: Document = {"$or": RECORDED} | ({"source": source} if source else {})
        references: dict[str, None] = {}
        with self._collection.find(query, {"_id": 1}, sort=[("at", -1)], batch_size=PAGE) as found:
            for batch in found:
                references[batch["_id"].partition(".")[0]] = None
                if len(references) == limit:
                    break
        return list(references)

    def of_click(self, reference: str) -> list[Batch]:
        """All the batches of one click or import, without their writes."""
        return self._outlines({"_id": parts_of(reference)})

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
        self._collection.delete_many({"state": BatchState.DONE.value, "at": {"$lt": before}, "$nor": RECORDED})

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
