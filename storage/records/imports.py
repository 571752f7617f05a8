"""Imports, and the writes that each made. They are kept apart from reviewers' decisions, and never expire."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

import bson
from pymongo import IndexModel

from matching.model.decision import Write
from storage.connection import Document
from storage.records.table import Table, chunks

WRITES_PER_PART = 2_000
# Half of what MongoDB allows a document.
BYTES_PER_PART = 8_000_000


@dataclass(frozen=True)
class Import:
    """An import, or the undoing of one."""

    id: str
    by: str
    at: datetime
    label: str
    sources: tuple[str, ...]
    undoes: str = ""
    written: int = 0
    """How many documents it added or changed. It is counted when the import finishes."""
    is_finished: bool = False


@dataclass(frozen=True)
class ImportPart:
    """Writes of one import to one source. It is stored before they are made."""

    id: str
    source: str
    size: int


class Imports(Table[Import]):
    name = "imports"
    record = Import
    indexes = (IndexModel("at"), IndexModel("is_finished"), IndexModel("undoes"))

    def latest(self, source: str, limit: int) -> list[Import]:
        query: Document = {"written": {"$gt": 0}} | ({"sources": source} if source else {})
        return self._find(query, [("at", -1)], limit)

    def unfinished(self) -> list[Import]:
        return self._find({"is_finished": False})

    def undoing(self, reference: str) -> list[Import]:
        return self._find({"undoes": reference})


class ImportParts(Table[ImportPart]):
    """A part's writes are packed into one value, so that recording them costs far less than making them."""

    name = "import_parts"
    record = ImportPart
    indexes = (IndexModel("reference"),)

    def store(
        self, reference: str, writes: Iterable[tuple[str, Sequence[Write]]]
    ) -> Iterator[tuple[ImportPart, list[Write]]]:
        """Takes each source's writes. A part is stored only when the caller asks for the next."""
        pieces = (
            (source, *piece)
            for source, own in writes
            for chunk in chunks(own, WRITES_PER_PART)
            for piece in _small_enough(chunk)
        )
        for number, (source, chunk, packed) in enumerate(pieces):
            part = ImportPart(f"{reference}.{number:05}", source, len(chunk))
            self.add(part, reference=reference, writes=packed)
            yield part, chunk

    def of_import(self, reference: str) -> list[ImportPart]:
        found = self._collection.find({"reference": reference}, {"writes": 0})
        return sorted(map(self._load, found), key=lambda part: part.id)

    def writes_of(self, part_id: str) -> list[Write]:
        [part] = self._collection.find({"_id": part_id})
        unpacked = bson.decode(zlib.decompress(part["writes"]), self._collection.codec_options)
        return [
            Write(record_id, tuple(before.items()), tuple(after.items()), inserts)
            for record_id, before, after, inserts in unpacked["writes"]
        ]

    def keep_only(self, part_id: str, made: Sequence[Write]) -> None:
        self._collection.update_one({"_id": part_id}, {"$set": {"writes": _packed(made), "size": len(made)}})


def reference_of(part_id: str) -> str:
    return part_id.partition(".")[0]


def _small_enough(writes: list[Write]) -> Iterator[tuple[list[Write], bytes]]:
    packed, half = _packed(writes), len(writes) // 2
    if len(packed) > BYTES_PER_PART and half:
        yield from _small_enough(writes[:half])
        yield from _small_enough(writes[half:])
    else:
        yield writes, packed


def _packed(writes: Sequence[Write]) -> bytes:
    rows = [(write.id, dict(write.before), dict(write.after), write.inserts) for write in writes]
    return zlib.compress(bson.encode({"writes": rows}), level=1)
