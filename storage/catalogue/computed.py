"""The values that are worked out as a write is sent: timestamps, slugs and versions.

They are no part of its plan. So they cannot change what a card promises, and neither Undo nor the recovery from a crash
expects to find them.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import count
from typing import Any

from pymongo.collection import Collection

from matching.model.listing import Listing
from matching.rules import Rules
from matching.text import fold, plain_words
from storage.catalogue import updates
from storage.catalogue.flags import time_like
from storage.catalogue.mapping import CatalogueMapping
from storage.catalogue.reading import DocumentReader
from storage.catalogue.rows import Layout
from storage.catalogue.values import NUMBER, whole_number
from storage.connection import Document
from storage.records.table import with_ids
from storage.writes import Write, value_at, with_value

LONGEST_SLUG_PART = 80
# Spring Data takes a document whose version is a primitive 0 for one that has never been saved.
FIRST_VERSION = 1


class ComputedValues:
    """For the writes of one batch, made at one moment."""

    def __init__(
        self, collection: Collection[Document], mapping: CatalogueMapping, rules: Rules, now: datetime
    ) -> None:
        self._collection, self._mapping, self.now = collection, mapping, now
        self._rules, self._layout = rules, Layout(mapping)
        self._readers: dict[str, DocumentReader] = {}
        self.on_every_write = {path: time_like(self._example(path), now) for path in mapping.computed_as("updated")}
        self._on_adding = self.on_every_write | {
            path: time_like(self._example(path), now) for path in mapping.computed_as("created")
        }
        self._on_adding |= {
            path: whole_number(FIRST_VERSION, self._example(path)) for path in mapping.computed_as("version")
        }
        self._slugs_given: dict[str, set[str]] = defaultdict(set)

    def completed(self, write: Write) -> Document:
        """The new document of a write that adds one, or else the new element, with its computed values."""
        layout, array = self._layout, write.place.array if write.place else ""
        level = layout.steps.index(array) + 1 if array else 0
        slugs = [path for path in self._mapping.computed_as("slug") if layout.level_of(path) >= level]
        document = dict(write.after)
        if array:
            # An element's slug may be made of its course's fields.
            document = with_value(
                self._course_of(write) if slugs else {"_id": write.document_id}, array, document[array]
            )
        origin = layout.origins(document)[0]
        row = layout.row(document, origin)
        for path, value in (self._on_adding | {path: self._free_slug(path, row) for path in slugs}).items():
            if layout.level_of(path) >= level:
                document = layout.with_value(document, origin.positions, path, value)
        return value_at(document, array) if array else document

    def versions_in(self, ids: Iterable[Any]) -> dict[str, list[str]]:
        """The version fields that each of these documents has. Raising one that it lacks would add it."""
        paths = self._mapping.versions
        found = (each for query in with_ids(ids) for each in self._collection.find(query, paths)) if paths else ()
        return {str(each["_id"]): [path for path in paths if _is_number(value_at(each, path))] for each in found}

    def _course_of(self, write: Write) -> Document:
        """The fields outside the array that the write adds to."""
        assert write.place
        document = self._collection.find_one({"_id": write.document_id}) or {"_id": write.document_id}
        found = self._layout.find(document, updates.outside(write.place))
        return self._layout.unwound(document, found[0]) if found else {"_id": write.document_id}

    def _example(self, path: str) -> Any:
        """A value that shows the type which the field has already."""
        found = self._collection.find_one({path: {"$exists": True, "$ne": None}}, {path: 1})
        values = (value_at(row, path) for row in self._layout.rows(found)) if found else ()
        return max((value for value in values if value is not None), key=bool, default=None)

    def _free_slug(self, path: str, row: Document) -> str:
        """A course's slug says nothing of any one of its elements."""
        fields, level = self._mapping.fields, self._layout.level_of(path)
        paths = {"name": [fields.name], "intake": fields.intake_paths, **fields.values}
        own = [
            name for name in self._mapping.slug_from if all(self._layout.level_of(at) <= level for at in paths[name])
        ]
        listings = self._reader_of(row).readable_listings(row, "")
        stem = (listings and _slug(listings[0], own)) or str(row["_id"])
        slugs = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        slug = next(slug for slug in slugs if not self._is_taken(path, slug, row["_id"]))
        self._slugs_given[path].add(slug)
        return slug

    def _reader_of(self, document: Document) -> DocumentReader:
        """The other documents of its source show which day a stored date stands for."""
        fields = self._mapping.fields
        source = value_at(document, fields.source, None)
        if repr(source) not in self._readers:
            dated = [fields.values.get(field.name, ("",))[0] for field in self._rules.fields if field.kind.has_dates]
            projection = {path.partition(".")[0]: 1 for path in ("_id", fields.intake, *dated) if path}
            found = self._collection.find({fields.source: {"$eq": source}}, projection)
            others = [row for each in found for row in self._layout.rows(each)]
            self._readers[repr(source)] = DocumentReader(self._mapping, self._rules, others)
        return self._readers[repr(source)]

    def _is_taken(self, path: str, slug: str, own_id: Any) -> bool:
        if slug in self._slugs_given[path]:
            return True
        # After a crash, the document itself may be there already. An element that is there is not added again.
        holder = self._collection.find_one({path: slug}, {"_id": 1})
        return holder is not None and (holder["_id"] != own_id or self._layout.level_of(path) > 0)


def _is_number(value: Any) -> bool:
    return isinstance(value, NUMBER) and not isinstance(value, bool)


def _slug(listing: Listing, fields: Sequence[str]) -> str:
    wordings = listing.wordings()
    parts = ("-".join(plain_words(fold(wordings.get(field, "")).replace("'", ""))) for field in fields)
    return "-".join(part[:LONGEST_SLUG_PART].rstrip("-") for part in parts if part)
