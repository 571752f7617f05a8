"""Every call to the catalogue's collection."""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from hashlib import blake2b
from itertools import chain, filterfalse, islice
from typing import Any, cast

from bson import DBRef, ObjectId, decode_all
from pymongo import IndexModel
from pymongo.database import Database

from matching.fields.reading.intakes import read_intakes
from matching.fields.registry import BUILT_IN, Fields
from matching.lazy import cached_property
from matching.model.listing import Listing
from matching.rules import Rules
from storage.catalogue.completeness import FEWEST_SIBLINGS, library_fields, unmapped_parts, usual_paths
from storage.catalogue.computed import ComputedValues
from storage.catalogue.editor import Editor
from storage.catalogue.ids import NewIds
from storage.catalogue.mapping import IMPORT_UNDONE, CatalogueMapping
from storage.catalogue.reading import DocumentReader
from storage.catalogue.refusals import clashes
from storage.catalogue.rows import Layout, is_vacant, origin_of
from storage.catalogue.spelling import Spelling
from storage.catalogue.working_copies import WorkingCopies
from storage.catalogue.writer import Writer
from storage.connection import DatabaseAddress, Document, address_of, is_embedded, rights_lacking_to_write
from storage.records.course_indexes import Census, Habits
from storage.records.sources import Sources
from storage.records.table import holding, narrowing, with_ids
from storage.writes import Write, value_at

SAMPLE_SIZE = 200
FEW = 20
"""A source with fewer rows than this also learns from other sources' documents."""
WHOLE_SAMPLE = 50
READ_BATCH = 5_000
READ_WHOLE = 1_000
"""A source of no more documents than this is read about as quickly as it is searched."""
DIGEST_BYTES = 8
ANY_TEXT = {"$gte": "", "$lte": chr(sys.maxunicode)}


class SourceDocuments:
    """Some of a source's documents as they were at one moment. They are decoded only if they are needed."""

    def __init__(self, batches: list[bytes], options: Any, layout: Layout, query: Document) -> None:
        self._batches, self._options, self._layout = batches, options, layout
        self.query = query
        """Finds all of the source's documents."""

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return SourceDocuments, (self._batches, self._options, self._layout, self.query)

    @cached_property
    def documents(self) -> dict[str, Document]:
        return {str(found["_id"]): found for batch in self._batches for found in decode_all(batch, self._options)}

    @cached_property
    def rows(self) -> dict[str, Document]:
        """By the id of their listings."""
        if not self._layout.steps:
            return self.documents
        return {origin_of(row).id: row for document in self.documents.values() for row in self._layout.rows(document)}

    @cached_property
    def stamp(self) -> str:
        digest = blake2b(digest_size=12)
        for batch in self._batches:
            digest.update(batch)
        return digest.hexdigest()

    def range_of_ids(self) -> tuple[ObjectId, ObjectId] | None:
        """The oldest and the newest. None unless each id holds the time at which it was made."""
        ids, now = [document["_id"] for document in self.documents.values()], _second_of(ObjectId())
        are_dated = all(isinstance(each, ObjectId) and bytes(4) < _second_of(each) <= now for each in ids)
        return (min(ids), max(ids)) if ids and are_dated else None

    def added_since(self, file_id: str) -> set[str]:
        """The rows made after a stored file was, as far as the ids of their documents and elements tell."""
        after, until = _second_of(ObjectId(file_id)), _second_of(ObjectId())
        paths = [
            "_id",
            *(path for level, _ in enumerate(self._layout.steps, 1) for path in self._layout.id_paths(level)),
        ]
        ids = ((record, value_at(row, path)) for path in paths for record, row in self.rows.items())
        return {record for record, each in ids if isinstance(each, ObjectId) and after < _second_of(each) <= until}


class Catalogue:
    def __init__(
        self,
        database: Database[Document],
        mapping: CatalogueMapping,
        declared: Fields = BUILT_IN,
        sources: Sources | None = None,
    ) -> None:
        """The stored `sources` may carry their own values."""
        self._sources = sources
        self.mapping = mapping
        self._declared = declared
        self._fields, self._layout = mapping.fields, Layout(mapping)
        self._holds_references: bool | None = False if mapping.is_default else None
        self._collection = database.client[mapping.database or database.name][mapping.collection]
        self._projection = {path.partition(".")[0]: 1 for path in mapping.fields.paths()}
        if mapping.is_default:
            self._projection[IMPORT_UNDONE] = 1
        self._name_paths = (mapping.fields.name, *mapping.fields.alias_paths)
        self._source_names = {value: name for name, value in mapping.sources.items()}

    @property
    def is_default(self) -> bool:
        return self.mapping.is_default

    @property
    def full_name(self) -> str:
        return self._collection.full_name

    def address(self) -> DatabaseAddress:
        return address_of(self._collection.database)

    def is_embedded(self) -> bool:
        return is_embedded(self._collection.database)

    def is_reachable(self) -> bool:
        """As pymongo's own heartbeat last found it, so asking costs the team's server nothing."""
        return self._collection.database.client.topology_description.has_readable_server()

    def close(self) -> None:
        self._collection.database.client.close()

    def prepare(self) -> None:
        """Index the default catalogue. The team's own collection is theirs to index."""
        if self.is_default:
            self._collection.create_indexes([IndexModel(["source", "_id"]), *map(IndexModel, self._name_paths)])

    def rights_lacking_to_write(self) -> list[str]:
        return rights_lacking_to_write(self._collection)

    def has_index_on(self, path: str) -> bool:
        return any(next(iter(index["key"])) == path for index in self._collection.list_indexes())

    def index_clashes(self) -> dict[str, str]:
        """What to do about each unique index that would refuse new documents, by its name."""
        return clashes(self.mapping, self._collection.list_indexes())

    def fails_validation(self, write: Write) -> bool:
        """Whether the collection's validator would refuse a new document. The server says, and nothing is written."""
        options = self._collection.options()
        is_enforced = options.get("validationLevel") != "off" and options.get("validationAction") != "warn"
        if not (write.adds_document and options.get("validator") and is_enforced):
            return False
        document = self._computed_values().completed(write)
        as_only_row: list[Document] = [{"$limit": 1}, {"$replaceRoot": {"newRoot": {"$literal": document}}}]
        return not list(self._collection.aggregate([*as_only_row, {"$match": options["validator"]}]))

    def documents_of(self, source: str, value: str = "") -> SourceDocuments:
        """`value` is the catalogue value of a source that is not stored yet."""
        of_source = self._of_source(source, value)
        return self._documents_matching(of_source, [of_source])

    def documents_near(
        self, source: str, census: Census, ids: Sequence[Any], names: Collection[str], *, for_adding: bool
    ) -> SourceDocuments:
        """The source's documents that have these ids, and those that may have come to share these names.

        Only an addition could duplicate such a newcomer, so only then are they looked for where that is costly.
        """
        if census.size <= READ_WHOLE or len(ids) > census.size / 2:
            return self.documents_of(source)
        of_source, newcomers = self._of_source(source), []
        if for_adding:
            ids = [*ids, *self._named_anew(of_source, census)]
        elif census.ids:
            # MongoDB compares an id only with those of its own type.
            oldest, newest = census.ids
            newcomers = [of_source | {"_id": new} for new in ({"$gt": newest}, {"$lt": oldest}, ANY_TEXT)]
            newcomers += [{path: {"$in": list(names)}} | of_source for path in self._name_paths]
        return self._documents_matching(of_source, [*newcomers, *(query | of_source for query in with_ids(ids))])

    def census_of(self, stored: SourceDocuments) -> Census:
        """Only the bot's own collection has the indexes that find newcomers by their ids."""
        names = b"".join(map(self._names_digest, stored.documents.values()))
        return Census(len(stored.documents), names, stored.range_of_ids() if self.is_default else None)

    def listings(
        self, stored: SourceDocuments, source: str, rules: Rules, habits: Habits | None = None
    ) -> list[Listing]:
        """Without the source's habits, these documents are taken to show them."""
        rows = stored.rows.values()
        reader = DocumentReader(self.mapping, rules, rows, midnights=habits.midnights if habits else None)
        return self._read(rows, source, reader)

    def vacant_rows(self, stored: SourceDocuments, rules: Rules) -> dict[str, list[str]]:
        """The names of each course that has a document but no element, by the id of its row."""
        reader = DocumentReader(self.mapping, rules)
        return {record: reader.names(row) for record, row in stored.rows.items() if is_vacant(row)}

    def habits_of(self, stored: SourceDocuments, rules: Rules) -> Habits:
        midnights = DocumentReader(self.mapping, rules, stored.rows.values()).midnights
        if self.is_default:
            return Habits(midnights, [])
        own = list(islice(stored.documents.values(), SAMPLE_SIZE))
        others = list(self._collection.find({}, self._projection, limit=SAMPLE_SIZE)) if len(stored.rows) < FEW else []
        sample = [*islice(self._rows_in(own), SAMPLE_SIZE), *islice(self._rows_in(others), SAMPLE_SIZE)]
        whole = self._collection.find(stored.query if len(own) >= FEWEST_SIBLINGS else {}, limit=WHOLE_SAMPLE)
        rows, arrays = list(self._rows_in(whole)), self._layout.arrays_in(own + others)
        parts = unmapped_parts(self.mapping, rows)
        return Habits(midnights, sample, arrays, usual_paths(rows), parts, library_fields(self.mapping, rows))

    def keeps_years(self) -> bool:
        """Whether most of a sample of all sources' intakes have one. With no intake to go by, the mapping says."""
        path = self._fields.intake or self._fields.intake_month
        found = self._collection.find({path: {"$nin": [None, ""]}}, self._projection, limit=SAMPLE_SIZE) if path else ()
        listings = self._read(self._rows_in(found), "", DocumentReader(self.mapping, Rules(declared=self._declared)))
        intakes = [intake for listing in listings for intake in read_intakes(listing.intake) if any(intake)]
        if not intakes:
            return bool(self._fields.intake_year) and not self.is_default
        return sum(bool(intake.year) for intake in intakes) > len(intakes) / 2

    def documents(self) -> Iterator[tuple[str, Document]]:
        """The mapped fields of every document's rows, with the name of its source."""
        source_of = self._source_namer()
        for row in self._rows_in(self._collection.find({}, self._projection | {"id": 1}, batch_size=READ_BATCH)):
            yield source_of(value_at(row, self._fields.source, "")), row

    def size(self) -> int:
        """How many documents there are. The server keeps that count, so it reads none."""
        return self._collection.estimated_document_count()

    def sizes(self) -> Counter[str]:
        """How many documents each source has, whether or not it has a source file."""
        sizes, source_of = Counter[str](), self._source_namer()
        for group in self._collection.aggregate([{"$group": {"_id": f"${self._fields.source}", "size": {"$sum": 1}}}]):
            sizes[source_of("" if group["_id"] is None else group["_id"])] += group["size"]
        return sizes

    def listings_by_source(self, sources: Collection[str], rules: Rules) -> Iterator[tuple[str, list[Listing]]]:
        """In one pass, since the collection may have no index on its source."""
        found = defaultdict(list)
        for source, document in self.documents():
            if source in sources:
                found[source].append(document)
        for source, documents in found.items():
            yield source, self._read(documents, source, DocumentReader(self.mapping, rules, documents))

    def source_names(self) -> set[str]:
        """Those in the default catalogue."""
        return set(map(str, self._collection.distinct(self._fields.source)))

    def is_undone(self, document: Document) -> bool:
        """Such a document is kept for whatever refers to it, and is otherwise as if it had never been imported."""
        return self.is_default and IMPORT_UNDONE in document and document.get("active") is False

    def computed_in(self, writes: Sequence[Write]) -> tuple[tuple[str, str, Any], ...]:
        """(row id, path, value) for each computed field of the rows that these writes have added."""
        added = [write for write in writes if write.inserts] if self.mapping.computed else []
        queries = with_ids(write.document_id for write in added)
        stored = {str(document["_id"]): document for query in queries for document in self._collection.find(query)}
        computed = []
        for write in added:
            document = stored.get(str(write.document_id))
            elements, array = (write.place.after, write.place.array) if write.place else ((), "")
            for positions in self._layout.find(document, elements)[:1] if document else ():
                row = self._layout.unwound(document or {}, positions)
                paths = (path for path in self.mapping.computed if not array or path.startswith(f"{array}."))
                computed += [(str(write.id), path, value_at(row, path)) for path in paths]
        return tuple(computed)

    def is_used(self, path: str) -> bool:
        return self._collection.find_one({path: {"$exists": True}}, {"_id": 1}) is not None

    def search(self, source: str, words: Sequence[str], rules: Rules, limit: int) -> list[Listing]:
        """Listings whose name or alias holds every word."""
        each_word = [{"$or": [{path: holding(word)} for path in self._name_paths]} for word in words]
        stages = narrowing(self._of_source(source), *each_word, limit=limit)
        found = list(self._rows_in(self._collection.aggregate([*stages, {"$project": self._projection}])))
        return self._read(found, source, DocumentReader(self.mapping, rules, found))

    def editor(
        self,
        stored: SourceDocuments,
        habits: Habits,
        source: str,
        rules: Rules,
        now: datetime,
        *,
        dry_run: bool = False,
    ) -> Editor:
        """A dry run takes no number from a counter, and does not fetch the other fields that a copy takes over."""
        reader = DocumentReader(self.mapping, rules, midnights=habits.midnights)
        return Editor(
            self.mapping,
            rules,
            WorkingCopies(self._layout, stored.documents, stored.rows, habits.arrays),
            reader,
            Spelling(self.mapping, rules, reader, habits.sample, now),
            NewIds(self._collection, self.mapping, habits.sample, dry_run=dry_run),
            habits,
            whole=lambda record_id: None if dry_run else self._collection.find_one({"_id": record_id}),
            source_forms=self._source_forms(source),
        )

    def writer(self) -> Writer:
        return Writer(self._collection, self.mapping, self._computed_values())

    def _computed_values(self) -> ComputedValues:
        return ComputedValues(self._collection, self.mapping, Rules(declared=self._declared), datetime.now(UTC))

    def _documents_matching(self, of_source: Document, queries: Iterable[Document]) -> SourceDocuments:
        # The default catalogue holds little else, and leaving that out takes longer than sending it.
        projection = None if self.is_default else self._projection
        found = (self._collection.find_raw_batches(query, projection, batch_size=READ_BATCH) for query in queries)
        batches = cast(list[bytes], list(chain.from_iterable(found)))
        return SourceDocuments(batches, self._collection.codec_options, self._layout, of_source)

    def _rows_in(self, documents: Iterable[Document]) -> Iterator[Document]:
        return (row for document in documents for row in self._layout.rows(document))

    def _source_namer(self) -> Callable[[object], str]:
        """Gives the name of the source that has a stored value."""
        own_values = self._sources.catalogue_values() if self._sources and not self.is_default else {}
        names = {value: name for name, value in own_values.items()} | self._source_names

        def name_of(value: object) -> str:
            text = str(value.id if isinstance(value, DBRef) else value)
            return names.get(text, text)

        return name_of

    def _named_anew(self, of_source: Document, census: Census) -> list[Any]:
        """The ids of those that were added or renamed since the census. No query can find a name by its key."""
        known = {census.names[at : at + DIGEST_BYTES] for at in range(0, len(census.names), DIGEST_BYTES)}
        found = self._collection.find(of_source, self._name_paths, batch_size=READ_BATCH)
        return [document["_id"] for document in found if self._names_digest(document) not in known]

    def _names_digest(self, document: Document) -> bytes:
        rows = self._layout.rows(document) if any(map(self._layout.level_of, self._name_paths)) else [document]
        names = sorted({repr(value_at(row, path)) for row in rows for path in self._name_paths})
        return blake2b(repr((document["_id"], names)).encode(), digest_size=DIGEST_BYTES).digest()

    def _read(self, rows: Iterable[Document], source: str, reader: DocumentReader) -> list[Listing]:
        return [
            listing for row in filterfalse(self.is_undone, rows) for listing in reader.readable_listings(row, source)
        ]

    def _source_forms(self, source: str, value: str = "") -> list[Any]:
        """The source's value in each type that a collection might store it as."""
        if self.is_default:
            return [source]
        value = self.mapping.sources.get(source) or value
        if not value and self._sources:
            value = self._sources.catalogue_value(source)
        return _forms_of(value or source)

    def _of_source(self, source: str, value: str = "") -> Document:
        forms = self._source_forms(source, value)
        forms += self._references_to(forms)
        return {self._fields.source: forms[0] if len(forms) == 1 else {"$in": forms}}

    def _references_to(self, ids: Sequence[Any]) -> list[DBRef]:
        """Where the source is a DBRef, each way in which it is written, since an index holds whole values."""
        path = self._fields.source
        if self._holds_references is None and (found := self._collection.find_one({path: {"$ne": None}}, [path])):
            self._holds_references = isinstance(value_at(found, path), DBRef)
        values = self._collection.distinct(path) if self._holds_references else []
        return [value for value in values if isinstance(value, DBRef) and value.id in ids]


def _forms_of(text: str) -> list[Any]:
    as_object_id = [ObjectId(text)] if ObjectId.is_valid(text) else []
    as_number = [int(text)] if text.isdecimal() and len(text) < 19 else []
    return [*as_object_id, text, *as_number]


def _second_of(made: ObjectId) -> bytes:
    return made.binary[:4]
