"""A collection of one kind of record, whose `id` is the document's `_id`."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import is_dataclass
from enum import Enum
from functools import cache
from itertools import islice
from typing import Any, ClassVar, Generic, TypeVar

import orjson
from pydantic import TypeAdapter
from pymongo import IndexModel, UpdateMany
from pymongo.database import Database
from pymongo.errors import DuplicateKeyError, OperationFailure

from storage.connection import Document
from storage.writes import Write

Record = TypeVar("Record")
Item = TypeVar("Item")
Order = Sequence[tuple[str, int]]

# The embedded server compares each document with every id of the list.
IDS_PER_QUERY = 50
# Few enough that the slowest server replies in time.
WRITES_PER_COMMAND = 1_000
INDEX_OPTIONS = ("unique", "sparse", "partialFilterExpression")


def plain(value: Any) -> Any:
    """A record as named fields, so that stored data never depends on the order of a tuple."""
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, Write):
        # The team's own values inside it are stored untouched.
        return value._asdict() | {"place": value.place and value.place._asdict()}
    if isinstance(value, tuple | list):
        if hasattr(value, "_asdict"):
            return plain(value._asdict())
        return [plain(item) for item in value]
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    return plain(vars(value)) if is_dataclass(value) else value


def plain_json(value: Any) -> Any:
    """Its named fields in JSON's own types, so that a moment is text."""
    return orjson.loads(orjson.dumps(plain(value)))


def holding(text: str) -> Document:
    """A condition on a field: it contains the text, in any case. The text is never read as a pattern."""
    return {"$regex": re.escape(text), "$options": "i"}


def narrowing(*conditions: Document, limit: int = 0) -> list[Document]:
    """A pipeline for all of the conditions. Given `$and` or `$or`, the embedded server would use no index."""
    stages: list[Document] = [{"$match": condition} for condition in conditions]
    return [*stages, {"$limit": limit}] if limit else stages


def chunks(items: Iterable[Item], size: int = WRITES_PER_COMMAND) -> Iterator[list[Item]]:
    rest = iter(items)
    while chunk := list(islice(rest, size)):
        yield chunk


def with_ids(ids: Iterable[Any]) -> Iterator[Document]:
    """Queries that between them find each of the documents once."""
    # An id may be a sub-document, which cannot be hashed.
    distinct = {repr(each) if isinstance(each, dict) else each: each for each in ids}
    return ({"_id": {"$in": chunk}} for chunk in chunks(distinct.values(), IDS_PER_QUERY))


class Table(Generic[Record]):
    name: ClassVar[str]
    record: type[Record]
    indexes: ClassVar[Sequence[IndexModel]] = ()

    def __init__(self, database: Database[Document]) -> None:
        self._collection = database[self.name]

    def update_indexes(self) -> None:
        """Add those that are missing, and replace those whose options have changed. Other people's are left alone."""
        stored = self._collection.index_information()
        for index in self.indexes:
            wanted = index.document
            found = stored.get(wanted["name"])
            if found and all(found.get(option) == wanted.get(option) for option in INDEX_OPTIONS):
                continue
            if found:
                with suppress(OperationFailure):  # Another process may have just dropped it.
                    self._collection.drop_index(wanted["name"])
            self._collection.create_indexes([index])

    def get(self, record_id: str) -> Record | None:
        document = self._collection.find_one({"_id": record_id})
        return None if document is None else self._load(document)

    def get_many(self, ids: Iterable[str]) -> list[Record]:
        return [record for query in with_ids(ids) for record in self._find(query)]

    def add(self, record: Record, **extra: object) -> bool:
        """Store the record, unless it or one that it must not stand beside is there already."""
        try:
            self._collection.insert_one(self._dump(record) | extra)
        except DuplicateKeyError:
            return False
        return True

    def set(self, record_id: str, only_if: Mapping[str, object] | None = None, /, **fields: object) -> bool:
        wanted = {"_id": record_id, **plain(only_if or {})}
        return self._collection.update_one(wanted, {"$set": plain(fields)}).matched_count == 1

    def _set_all(self, ids: Iterable[str], fields: Document, only_if: Document | None = None) -> None:
        updates = (UpdateMany(query | (only_if or {}), {"$set": fields}) for query in with_ids(ids))
        for chunk in chunks(updates, WRITES_PER_COMMAND // IDS_PER_QUERY):
            self._collection.bulk_write(chunk)

    def _find(self, query: Document, order: Order = (), limit: int = 0) -> list[Record]:
        return [self._load(found) for found in self._collection.find(query, sort=list(order) or None, limit=limit)]

    def _dump(self, record: Record) -> Document:
        document: Document = plain(record)
        return {"_id": document.pop("id"), **document}

    def _load(self, document: Document) -> Record:
        return self._adapter().validate_python({**document, "id": document["_id"]})

    @classmethod
    @cache
    def _adapter(cls) -> TypeAdapter[Record]:
        """Slow to make, and most commands load few kinds of record."""
        return TypeAdapter(cls.record)
