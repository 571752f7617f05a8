"""What a source's last reconciliation saw of each course, so that a click can be checked without another."""

import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import time
from typing import Any, NamedTuple

import bson
import orjson
from bson import ObjectId
from pymongo.database import Database

from matching.fields.field import Units
from matching.model.listing import Listing
from storage.connection import Document

LARGEST_INDEX = 15_000_000
"""Bytes, since it is one document. That is about half a million listings; clicks on more reconcile the source."""


class IndexedRow(NamedTuple):
    """A document, or one element of a document that has arrays."""

    id: str
    document: Any
    """Its document's id, in the catalogue's own type."""
    course: str
    """The key of its name."""
    digest: str
    """Of the listings that it held."""
    matches: Mapping[str, Listing] = {}
    """The site's listing that each of its intakes was matched to."""


class Habits(NamedTuple):
    """How a source's documents write their values."""

    midnights: frozenset[time]
    sample: Sequence[Document]
    """Some of their rows."""
    arrays: Sequence[str] = ()
    usual_paths: Sequence[str] = ()
    """The fields that all of them have, mapped or not."""
    unmapped_parts: Sequence[str] = ()
    """Such as the currency that each fee has, where the mapping names only the amount."""
    library_fields: Sequence[tuple[str, Any]] = ()
    """The paths and values that the team's database library gives each new document, such as `_class`."""


class Census(NamedTuple):
    """Enough to tell later which of a source's documents are newcomers."""

    size: int
    names: bytes
    """A digest of each one's id and names."""
    ids: Sequence[ObjectId] | None
    """The oldest and the newest, where an index can find newcomers by them."""


class SourceFacts(NamedTuple):
    """What only the whole of a source shows."""

    census: Census
    habits: Habits
    units: Mapping[str, Units]
    """By field."""
    site_fields: Sequence[str]
    unchecked: Collection[str]
    """The open findings whose pages failed."""
    is_flag_reversed: bool


class CourseIndex:
    """It is stored by column, and only the rows that are asked for become objects."""

    def __init__(self, stored: Document) -> None:
        self._ids, self._courses, self._details = stored["ids"], stored["courses"], stored["details"]
        self._decisions = stored["decisions"]
        # A flat document's row has its id, which is not stored twice.
        self._rows = [row or str(document) for row, document in zip(stored["rows"], self._ids, strict=True)]
        self._places = {row: place for place, row in enumerate(self._rows)}
        midnights = frozenset(map(time.fromisoformat, stored["midnights"]))
        self.facts = SourceFacts(
            Census(*stored["census"]),
            Habits(midnights, **{name: stored[name] for name in Habits._fields[1:]}),
            {field: Units(*units) for field, units in stored["units"]},
            stored["site_fields"],
            set(stored["unchecked"]),
            stored["is_flag_reversed"],
        )

    def row(self, record_id: str) -> IndexedRow | None:
        return self._row(self._places[record_id]) if record_id in self._places else None

    def rows_of(self, courses: Collection[str]) -> list[IndexedRow]:
        return [self._row(place) for place, course in enumerate(self._courses) if course in courses]

    def decisions_about(self, courses: Collection[str]) -> list[str]:
        return [decision for course, decision in self._decisions if course in courses]

    def _row(self, place: int) -> IndexedRow:
        digest, matches = orjson.loads(self._details[place])
        listings = {intake: Listing.of(wordings) for intake, wordings in matches.items()}
        return IndexedRow(self._rows[place], self._ids[place], self._courses[place], digest, listings)


class CourseIndexes:
    def __init__(self, database: Database[Document]) -> None:
        self._collection, self._options = database.course_indexes, database.codec_options

    def pack(self, facts: SourceFacts, rows: Sequence[IndexedRow], decisions: Iterable[tuple[str, str]]) -> bytes:
        """`decisions` has a (course, decision id) for each course that a standing decision concerns."""
        details = [
            orjson.dumps([each.digest, {intake: site.wordings() for intake, site in each.matches.items()}])
            for each in rows
        ]
        stored = {
            "ids": [each.document for each in rows],
            "rows": ["" if each.id == str(each.document) else each.id for each in rows],
            "courses": [each.course for each in rows],
            "details": details,
            "decisions": list(decisions),
            "census": facts.census,
            "midnights": [midnight.isoformat() for midnight in facts.habits.midnights],
            "sample": facts.habits.sample,
            "arrays": facts.habits.arrays,
            "usual_paths": facts.habits.usual_paths,
            "unmapped_parts": facts.habits.unmapped_parts,
            "library_fields": facts.habits.library_fields,
            "is_flag_reversed": facts.is_flag_reversed,
            "units": list(facts.units.items()),
            "site_fields": facts.site_fields,
            "unchecked": list(facts.unchecked),
        }
        return zlib.compress(bson.encode(stored, codec_options=self._options), level=1)

    def save(self, source: str, packed: bytes) -> None:
        index = packed if len(packed) <= LARGEST_INDEX else None
        self._collection.replace_one({"_id": source}, {"index": index}, upsert=True)

    def get(self, source: str) -> CourseIndex | None:
        found = self._collection.find_one({"_id": source})
        if not (found and found["index"]):
            return None
        return CourseIndex(bson.decode(zlib.decompress(found["index"]), self._options))

    def keep_only(self, sources: Collection[str]) -> None:
        for source in set(self._collection.distinct("_id")) - set(sources):
            self._collection.delete_one({"_id": source})
