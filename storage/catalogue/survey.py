"""What a sample of a team's documents holds at each path, for drafting a mapping. It only reads."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple

from bson import DBRef
from pymongo.collection import Collection

from matching.errors import BadInput
from storage.catalogue.mapping import DOTTED
from storage.catalogue.values import as_plain
from storage.connection import DatabaseDown, DatabaseRefusal, Document, Handle, in_servers_words, why_down
from storage.records.table import with_ids

SAMPLE_SIZE = 5_000
MOST_PATHS = 2_000
DEEPEST = 8
LONGEST_TEXT = 300
MOST_COUNTERS = 200
_COUNTERS = re.compile(r"counter|sequence|(?:^|[_.])seqs?$|increment", re.IGNORECASE)
_SERVERS_OWN = {"admin", "config", "local"}


class Reference(NamedTuple):
    """An ObjectId, a UUID or the id in a DBRef."""

    text: str


Plain = str | Decimal | bool | datetime | Reference


@dataclass
class Column:
    """The values at one path."""

    path: str
    array: str
    """The innermost array of sub-documents on the way to it, if there is one."""
    present: int = 0
    """How many documents, or elements of that array, have the key, even as null."""
    filled: int = 0
    values: Counter[Plain] = field(default_factory=Counter)
    is_list: bool = False


class IdCounter(NamedTuple):
    collection: str
    id: str
    field: str
    value: int


@dataclass
class Survey:
    database: str
    collection: str
    size: int
    rows: Counter[str] = field(default_factory=Counter)
    """How many elements each array had in all, and under "" how many documents were read."""
    columns: dict[str, Column] = field(default_factory=dict)
    counters: list[IdCounter] = field(default_factory=list)

    def share_filled(self, column: Column) -> float:
        return column.filled / self.rows[column.array]

    def is_everywhere(self, column: Column) -> bool:
        return column.filled == self.rows[column.array]


def survey_collection(default: Handle, name: str) -> Survey:
    """`name` may be DATABASE.COLLECTION. Without a database, it is looked for in any that the user can read."""
    try:
        return _survey(_collection_called(default, name))
    except DatabaseRefusal as error:
        raise BadInput(in_servers_words(error)) from None
    except DatabaseDown:
        raise BadInput(why_down(default)) from None


def _survey(collection: Collection[Document]) -> Survey:
    survey = Survey(collection.database.name, collection.name, collection.estimated_document_count())
    for document in _sample(collection, survey.size):
        survey.rows[""] += 1
        _note_document(survey, document, "", "")
    if not survey.rows[""]:
        raise BadInput(f"{collection.full_name} is empty, so there is nothing to draft a mapping from.")
    survey.counters = list(_counters_in(collection.database))
    return survey


def _collection_called(default: Handle, name: str) -> Collection[Document]:
    if name in _collections_in(default):
        return default[name]
    databases = [default.client[each] for each in default.client.list_database_names() if each not in _SERVERS_OWN]
    known = [database[each] for database in databases for each in _collections_in(database)]
    found = [each for each in known if name in (each.name, each.full_name)]
    if len(found) == 1:
        return found[0]
    choices = ", ".join(each.full_name for each in (found or known)[:30]) or "none"
    problem = f"Several databases have “{name}”" if found else f"This user can read no collection called “{name:.200}”"
    raise BadInput(f"{problem}. Name one of these: {choices}.")


def _collections_in(database: Handle) -> list[str]:
    return sorted(database.list_collection_names(authorizedCollections=True))


def _sample(collection: Collection[Document], size: int) -> Iterator[Document]:
    """Spread evenly from the newest to the oldest, and the same each time, which $sample would not be."""
    ids = (each["_id"] for each in collection.find({}, {"_id": 1}).sort("_id", -1))
    for query in with_ids(islice(ids, 0, None, size // SAMPLE_SIZE + 1)):
        yield from collection.find(query)


def _note_document(survey: Survey, document: Document, parent: str, array: str) -> None:
    for key, value in document.items():
        path = f"{parent}.{key}" if parent else key
        # A mapping could not name a key with a dot or a dollar sign.
        if "." in key or not re.fullmatch(DOTTED, key) or path.count(".") >= DEEPEST:
            continue
        if isinstance(value, dict):
            _note_document(survey, value, path, array)
        elif isinstance(value, list) and any(isinstance(each, dict) for each in value):
            for element in (each for each in value if isinstance(each, dict)):
                survey.rows[path] += 1
                _note_document(survey, element, path, path)
        elif path in survey.columns or len(survey.columns) < MOST_PATHS:
            _note_value(survey.columns.setdefault(path, Column(path, array)), value)


def _note_value(column: Column, value: Any) -> None:
    items = [_plain(each) for each in (value if isinstance(value, list) else [value])]
    stated = [each for each in items if each is not None and each != ""]
    column.present += 1
    column.filled += bool(stated)
    column.is_list |= isinstance(value, list)
    column.values.update(stated)


def _plain(value: Any) -> Plain | None:
    value = as_plain(value)
    if isinstance(value, str):
        return value.strip()[:LONGEST_TEXT]
    if value is None or isinstance(value, Decimal | bool | datetime):
        return value
    return Reference(str(value.id if isinstance(value, DBRef) else value)[:LONGEST_TEXT])


def _counters_in(database: Handle) -> Iterator[IdCounter]:
    for name in filter(_COUNTERS.search, _collections_in(database)):
        for document in database[name].find(limit=MOST_COUNTERS):
            for key, value in document.items():
                number = as_plain(value)
                if isinstance(document["_id"], str) and isinstance(number, Decimal) and not key.startswith("_"):
                    yield IdCounter(name, document["_id"], key, int(number))
