"""The values that a mapping computes: timestamps and slugs.

They are worked out as a write is sent, and are no part of its plan. So they cannot change what a card promises, and
neither Undo nor the recovery from a crash expects a document to hold them.
"""

from collections import defaultdict
from datetime import UTC, datetime
from itertools import count
from typing import Any

from bson import Int64
from pymongo.collection import Collection

from matching.model.listing import Listing
from matching.model.rules import Rules
from matching.text import fold, plain_words
from storage.catalogue.mapping import CatalogueMapping
from storage.catalogue.paths import value_at, with_value
from storage.catalogue.reading import DocumentReader
from storage.connection import Document

LONGEST_SLUG_PART = 80
# As seconds since 1970 this is in the year 5138, and as milliseconds in 1973.
FEWEST_MILLISECONDS = 10**11


class ComputedValues:
    """For the writes of one batch, made at one moment."""

    def __init__(
        self, collection: Collection[Document], mapping: CatalogueMapping, rules: Rules, now: datetime
    ) -> None:
        self._collection, self._mapping = collection, mapping
        self._rules = rules
        self._readers: dict[str, DocumentReader] = {}
        self.on_every_write = {path: self._time(path, now) for path in mapping.computed_as("updated")}
        self._on_adding = self.on_every_write | {path: self._time(path, now) for path in mapping.computed_as("created")}
        self._slugs_given: dict[str, set[str]] = defaultdict(set)

    def completed(self, document: Document) -> Document:
        """A new document with its computed values."""
        slugs = {path: self._free_slug(path, document) for path in self._mapping.computed_as("slug")}
        for path, value in (self._on_adding | slugs).items():
            document = with_value(document, path, value)
        return document

    def _time(self, path: str, now: datetime) -> Any:
        """In the type that the field has already: a date, ISO 8601 text, or a count of seconds or milliseconds."""
        example = value_at(self._collection.find_one({path: {"$ne": None}}, {path: 1}) or {}, path)
        if isinstance(example, str):
            return now.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        if isinstance(example, int | float):
            number = int(now.timestamp() * 1000) if example >= FEWEST_MILLISECONDS else int(now.timestamp())
            return float(number) if isinstance(example, float) else Int64(number)
        return now

    def _free_slug(self, path: str, document: Document) -> str:
        stem = _slug(self._reader_of(document).listings(document, "")[0], self._mapping.slug_from) or str(
            document["_id"]
        )
        slugs = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        slug = next(slug for slug in slugs if not self._is_taken(path, slug, document["_id"]))
        self._slugs_given[path].add(slug)
        return slug

    def _reader_of(self, document: Document) -> DocumentReader:
        """The other documents of its source show which day a stored date stands for."""
        fields = self._mapping.fields
        source = value_at(document, fields.source, None)
        if repr(source) not in self._readers:
            dated = [fields.values.get(field.name) for field in self._rules.fields if field.kind.has_dates]
            projection = {path.partition(".")[0]: 1 for path in ("_id", fields.intake, *dated) if path}
            others = list(self._collection.find({fields.source: {"$eq": source}}, projection))
            self._readers[repr(source)] = DocumentReader(self._mapping, self._rules, others)
        return self._readers[repr(source)]

    def _is_taken(self, path: str, slug: str, own_id: Any) -> bool:
        if slug in self._slugs_given[path]:
            return True
        # After a crash, the document itself may be there already.
        holder = self._collection.find_one({path: slug}, {"_id": 1})
        return holder is not None and holder["_id"] != own_id


def _slug(listing: Listing, fields: tuple[str, ...]) -> str:
    wordings = listing.wordings()
    parts = ("-".join(plain_words(fold(wordings.get(field, "")).replace("'", ""))) for field in fields)
    return "-".join(part[:LONGEST_SLUG_PART].rstrip("-") for part in parts if part)
