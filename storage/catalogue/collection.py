"""Every call to the catalogue's collection."""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from hashlib import blake2b
from itertools import chain, filterfalse, islice
from typing import Any, cast

from bson import ObjectId, decode_all
from pymongo import IndexModel
from pymongo.database import Database

from matching.fields.registry import BUILT_IN, Fields
from matching.lazy import cached_property
from matching.model.listing import Listing
from matching.rules import Rules
from storage.catalogue.editor import Editor
from storage.catalogue.mapping import IMPORT_UNDONE, CatalogueMapping
from storage.catalogue.reading import DocumentReader, Unreadable
from storage.catalogue.refusals import clashes
from storage.catalogue.spelling import Spelling
from storage.catalogue.writer import ComputedValues, Writer
from storage.connection import DatabaseAddress, Document, address_of, rights_lacking_to_write
from storage.records.course_indexes import Census, Habits
from storage.records.sources import Sources
from storage.records.table import holding, narrowing, with_ids
from storage.writes import Write, value_at

SAMPLE_SIZE = 200
READ_BATCH = 5_000
READ_WHOLE = 1_000
"""A source of no more documents than this is read about as quickly as it is searched."""
DIGEST_BYTES = 8
ANY_TEXT = {"$gte": "", "$lte": chr(sys.maxunicode)}


class SourceDocuments:
    """Some of a source's documents as they were at one moment. They are decoded only if they are needed."""

    def __init__(self, batches: list[bytes], options: Any) -> None:
        self._batches, self._options = batches, options

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return SourceDocuments, (self._batches, self._options)

    @cached_property
    def documents(self) -> dict[str, Document]:
        return {str(found["_id"]): found for batch in self._batches for found in decode_all(batch, self._options)}

    @cached_property
    def stamp(self) -> str:
        digest = blake2b(digest_size=12)
        for batch in self._batches:
            digest.update(batch)
        return digest.hexdigest()

    def range_of_ids(self) -> tuple[ObjectId, ObjectId] | None:
        """The oldest and the newest. None unless each id holds the time at which it was made."""
        dated = self._made_between(bytes(4), _second_of(ObjectId())).values()
        return (min(dated), max(dated)) if dated and len(dated) == len(self.documents) else None

    def added_since(self, file_id: str) -> set[str]:
        """The documents made after a stored file was, as far as their ids tell."""
        return set(self._made_between(_second_of(ObjectId(file_id)), _second_of(ObjectId())))

    def _made_between(self, after: bytes, until: bytes) -> dict[str, ObjectId]:
        ids = ((text, document["_id"]) for text, document in self.documents.items())
        return {text: each for text, each in ids if isinstance(each, ObjectId) and after < _second_of(each) <= until}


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
        self._fields = mapping.fields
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

    def documents_of(self, source: str, value: str = "") -> SourceDocuments:
        """`value` is the catalogue value of a source that is not stored yet."""
        return self._documents_matching([self._of_source(source, value)])

    def documents_near(
        self, source: str, census: Census, ids: Sequence[Any], names: Collection[str], *, for_adding: bool
    ) -> SourceDocuments:
        """The source's documents that have these ids, and those that may have come to share these names.

        Only an addition could duplicate such a newcomer, so only then are they looked for where that is costly.
        """
        if census.size <= READ_WHOLE or len(ids) > census.size / 2:
            return self.documents_of(source)
        of_source, newcomers = self._of_source(source), []
        if census.ids:
            # MongoDB compares an id only with those of its own type.
            oldest, newest = census.ids
            newcomers = [of_source | {"_id": new} for new in ({"$gt": newest}, {"$lt": oldest}, ANY_TEXT)]
            newcomers += [{path: {"$in": list(names)}} | of_source for path in self._name_paths]
        elif for_adding:
            ids = [*ids, *self._named_anew(of_source, census)]
        return self._documents_matching([*newcomers, *(query | of_source for query in with_ids(ids))])

    def census_of(self, stored: SourceDocuments) -> Census:
        """Only the bot's own collection has the indexes that find newcomers by their ids."""
        if self.is_default and (ids := stored.range_of_ids()):
            return Census(len(stored.documents), ids, b"")
        return Census(len(stored.documents), None, b"".join(map(self._names_digest, stored.documents.values())))

    def listings(
        self, stored: SourceDocuments, source: str, rules: Rules, habits: Habits | None = None
    ) -> list[Listing]:
        """Without the source's habits, these documents are taken to show them."""
        documents = stored.documents.values()
        reader = DocumentReader(self.mapping, rules, documents, midnights=habits.midnights if habits else None)
        return self._read(documents, source, reader)

    def habits_of(self, stored: SourceDocuments, rules: Rules) -> Habits:
        return Habits(DocumentReader(self.mapping, rules, stored.documents.values()).midnights, self._sample(stored))

    def documents(self) -> Iterator[tuple[str, Document]]:
        """Every document's mapped fields, with the name of its source."""
        source_of = self._source_namer()
        for document in self._collection.find({}, self._projection | {"id": 1}, batch_size=READ_BATCH):
            yield source_of(value_at(document, self._fields.source, "")), document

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

    def computed_in(self, ids: Sequence[Any]) -> tuple[tuple[str, str, Any], ...]:
        """(document id, path, value) for each of these documents' computed fields."""
        paths = list(self.mapping.computed)
        queries = with_ids(ids) if paths else ()
        found = (document for query in queries for document in self._collection.find(query, paths))
        return tuple((str(document["_id"]), path, value_at(document, path)) for document in found for path in paths)

    def is_used(self, path: str) -> bool:
        return self._collection.find_one({path: {"$exists": True}}, {"_id": 1}) is not None

    def search(self, source: str, words: Sequence[str], rules: Rules, limit: int) -> list[Listing]:
        """Listings whose name or alias holds every word."""
        each_word = [{"$or": [{path: holding(word)} for path in self._name_paths]} for word in words]
        stages = narrowing(self._of_source(source), *each_word, limit=limit)
        found = list(self._collection.aggregate([*stages, {"$project": self._projection}]))
        return self._read(found, source, DocumentReader(self.mapping, rules, found))

    def editor(
        self, stored: SourceDocuments, habits: Habits, source: str, rules: Rules, *, dry_run: bool = False
    ) -> Editor:
        """A dry run does not fetch the team's other fields, which a copy takes over as they are."""
        reader = DocumentReader(self.mapping, rules, midnights=habits.midnights)
        return Editor(
            self.mapping,
            reader,
            Spelling(self.mapping, rules, reader, habits.sample),
            stored.documents,
            whole=lambda record_id: None if dry_run else self._collection.find_one({"_id": record_id}),
            source_forms=self._source_forms(source),
        )

    def apply(self, plans: Mapping[str, Sequence[Write]]) -> dict[str, str]:
        """Returns why, for each plan that was not made. Repeating the call after a crash finishes the job."""
        return self.writer().carry_out(plans)

    def writer(self) -> Writer:
        rules = Rules(declared=self._declared)
        return Writer(
            self._collection, self.mapping, ComputedValues(self._collection, self.mapping, rules, datetime.now(UTC))
        )

    def _documents_matching(self, queries: Iterable[Document]) -> SourceDocuments:
        # The default catalogue holds little else, and leaving that out takes longer than sending it.
        projection = None if self.is_default else self._projection
        found = (self._collection.find_raw_batches(query, projection, batch_size=READ_BATCH) for query in queries)
        return SourceDocuments(cast(list[bytes], list(chain.from_iterable(found))), self._collection.codec_options)

    def _source_namer(self) -> Callable[[object], str]:
        """Gives the name of the source that has a stored value."""
        own_values = self._sources.catalogue_values() if self._sources and not self.is_default else {}
        names = {value: name for name, value in own_values.items()} | self._source_names
        return lambda value: names.get(str(value), str(value))

    def _named_anew(self, of_source: Document, census: Census) -> list[Any]:
        """The ids of those that were added or renamed since the census. No query can find a name by its key."""
        known = {census.names[at : at + DIGEST_BYTES] for at in range(0, len(census.names), DIGEST_BYTES)}
        found = self._collection.find(of_source, self._name_paths, batch_size=READ_BATCH)
        return [document["_id"] for document in found if self._names_digest(document) not in known]

    def _names_digest(self, document: Document) -> bytes:
        names = document["_id"], [value_at(document, path) for path in self._name_paths]
        return blake2b(repr(names).encode(), digest_size=DIGEST_BYTES).digest()

    def _read(self, documents: Iterable[Document], source: str, reader: DocumentReader) -> list[Listing]:
        listings = []
        for document in filterfalse(self.is_undone, documents):
            try:
                listings += reader.listings(document, source)
            except Unreadable:
                continue
        return listings

    def _sample(self, stored: SourceDocuments) -> list[Document]:
        if self.is_default:
            return []
        own = list(islice(stored.documents.values(), SAMPLE_SIZE))
        return own + (list(self._collection.find({}, self._projection, limit=SAMPLE_SIZE)) if len(own) < 20 else [])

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
        return {self._fields.source: forms[0] if len(forms) == 1 else {"$in": forms}}


def _forms_of(text: str) -> list[Any]:
    as_object_id = [ObjectId(text)] if ObjectId.is_valid(text) else []
    as_number = [int(text)] if text.isdecimal() and len(text) < 19 else []
    return [*as_object_id, text, *as_number]


def _second_of(made: ObjectId) -> bytes:
    return made.binary[:4]
