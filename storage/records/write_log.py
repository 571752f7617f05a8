"""The order in which the catalogue's writes were finished, for applications that follow them.

An entry points at a batch of decisions or at a part of an import. It takes the number after the last one stored, and
MongoDB lets only one writer have that number. So no entry can ever appear behind one that a reader has seen.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from pymongo import IndexModel

from storage.records.table import Table, chunks

# MongoDB keeps times to the millisecond.
TICK = timedelta(milliseconds=1)
PAGE = 100

Computed = tuple[tuple[str, str, Any], ...]
"""(document id, path, value) for what the mapping computed in each new document."""


@dataclass(frozen=True)
class LogEntry:
    id: int
    batch: str
    at: datetime
    """Later than that of every entry before it, whatever the machines' clocks say."""
    is_import: bool = False
    computed: Computed = ()


class WriteLog(Table[LogEntry]):
    name = "write_log"
    record = LogEntry
    indexes = (IndexModel("batch", unique=True), IndexModel("at"))

    def append(self, batch: str, at: datetime, *, is_import: bool = False, computed: Computed = ()) -> None:
        """Repeating it adds nothing."""
        while not self.holds(batch):
            if self.add(LogEntry(*_after(self.last(), batch, at), is_import, computed)):
                return

    def begin_with(self, batches: Iterable[tuple[str, datetime]]) -> None:
        """Log the batches from before there was a log, while no other process is writing."""
        logged = {entry.batch for entry in self.starting_at(1)}
        last = self.last()
        for chunk in chunks(pair for pair in batches if pair[0] not in logged):
            entries = []
            for batch, at in chunk:
                last = LogEntry(*_after(last, batch, at))
                entries.append(self._dump(last))
            self._collection.insert_many(entries)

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


def _after(last: LogEntry | None, batch: str, at: datetime) -> tuple[int, str, datetime]:
    return (last.id + 1, batch, max(at, last.at + TICK)) if last else (1, batch, at)
