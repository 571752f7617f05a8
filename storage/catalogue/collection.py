"""Every call to the catalogue's collection."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from hashlib import blake2b
from itertools import chain, filterfalse, islice
from typing import Any, cast

from bson import ObjectId, decode_all
from pymongo.database import Database

from matching.fields.registry import BUILT_IN, Fields
from matching.lazy import cached_property
from matching.model.decision import Write
from matching.model.listing import Listing
from matching.rules import Rules
from storage.catalogue.editor import Editor
from storage.catalogue.mapping import IMPORT_UNDONE, CatalogueMapping
from storage.catalogue.paths import value_at
from storage.catalogue.reading import DocumentReader, Unreadable
from storage.catalogue.refusals import clashes
from storage.catalogue.spelling import Spelling
from storage.catalogue.writer import ComputedValues, Writer
from storage.connection import Document, rights_lacking_to_write
from storage.records.sources import Sources
from storage.records.table import holding, narrowing, with_ids

SAMPLE_SIZE = 200
READ_BATCH = 5_000


class SourceDocuments:
    """One source's documents as they were at one moment. They are decoded only if they are needed."""

    def __init__(self, batches: list[bytes], options: Any) -> None:
        self._batches = batches
        self._options = options
        self.stamp, self.size = _digest(batches), sum(map(len, batches))

    def stamp_without(self, ids: Collection[str]) -> str:
        """The stamp that the other documents would have by themselves."""
        if not ids:
            return self.stamp
        left_out = set(ids)
        each = zip(self.documents, chain.from_iterable(map(_split, self._batches)), strict=False)
        return _digest(stored for record_id, stored in each if record_id not in left_out)

    def added_since(self, file_id: str) -> set[str]:
        """The documents made after a stored file was, as far as their ids tell: an ObjectId holds its time."""
        since, now = ObjectId(file_id).binary[:4], ObjectId().binary[:4]
        ids = ((text, document["_id"]) for text, document in self.documents.items())
        return {text for text, stored in ids if isinstance(stored, ObjectId) and since < stored.binary[:4] <= now}

    @cached_property
    def documents(self) -> dict[str, Document]:
        decoded: Iterator[Document] = (found for batch in self._batches for found in decode_all(batch, self._options))
        return {str(document["_id"]): document for document in decoded}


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
        self._source_names = {value: name for name, value in mapping.sources.items()}

    @property
    def is_default(self) -> bool:
        return self.mapping.is_default

    @property
    def full_name(self) -> str:
        return self._collection.full_name

    def prepare(self) -> None:
        """Index the default catalogue. The team's own collection is theirs to index."""
        if self.is_default:
            self._collection.create_index("source")

    def rights_lacking_to_write(self) -> list[str]:
        return rights_lacking_to_write(self._collection)

    def has_index_on(self, path: str) -> bool:
        return any(next(iter(index["key"])) == path for index in self._collection.list_indexes())

    def index_clashes(self) -> dict[str, str]:
        """What to do about each unique index that would refuse new documents, by its name."""
        return clashes(self.mapping, self._collection.list_indexes())

    def documents_of(self, source: str, value: str = "") -> SourceDocuments:
        """`value` is the catalogue value of a source that is not stored yet."""
        # The default catalogue holds little else, and leaving that out takes longer than sending it.
        projection = None if self.is_default else self._projection
        found = self._collection.find_raw_batches(self._of_source(source, value), projection, batch_size=READ_BATCH)
        return SourceDocuments(cast(list[bytes], list(found)), self._collection.codec_options)

    def listings(self, stored: SourceDocuments, source: str, rules: Rules) -> list[Listing]:
        return self._read(list(stored.documents.values()), source, rules)

    def listings_named(
        self, stored: SourceDocuments, source: str, rules: Rules, is_wanted: Callable[[str], bool], ids: Collection[str]
    ) -> list[Listing]:
        """Those of the documents that have a wanted name or alias, or one of these ids."""
        reader, wanted = DocumentReader(self.mapping, rules, stored.documents.values()), set(ids)
        documents = (
            document
            for record_id, document in stored.documents.items()
            if record_id in wanted or any(map(is_wanted, reader.names(document)))
        )
        return self._read_with(reader, documents, source)

    def documents(self) -> Iterator[tuple[str, Document]]:
        """Every document's mapped fields, with the name of its source."""
        own_values = self._sources.catalogue_values() if self._sources and not self.is_default else {}
        names = {value: name for name, value in own_values.items()} | self._source_names
        for document in self._collection.find({}, self._projection | {"id": 1}, batch_size=READ_BATCH):
            value = str(value_at(document, self._fields.source, ""))
            yield names.get(value, value), document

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
        paths = (self._fields.name, *self._fields.alias_paths)
        each_word = [{"$or": [{path: holding(word)} for path in paths]} for word in words]
        stages = [*narrowing(self._of_source(source), *each_word, limit=limit), {"$project": self._projection}]
        return self._read(list(self._collection.aggregate(stages)), source, rules)

    def editor(self, stored: SourceDocuments, source: str, rules: Rules, *, dry_run: bool = False) -> Editor:
        """A dry run does not fetch the team's other fields, which a copy takes over as they are."""
        reader = DocumentReader(self.mapping, rules, stored.documents.values())
        return Editor(
            self.mapping,
            reader,
            Spelling(self.mapping, rules, reader, self._sample(stored)),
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

    def _read(self, documents: Sequence[Document], source: str, rules: Rules) -> list[Listing]:
        return self._read_with(DocumentReader(self.mapping, rules, documents), documents, source)

    def _read_with(self, reader: DocumentReader, documents: Iterable[Document], source: str) -> list[Listing]:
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
        return {self._fields.source: {"$in": self._source_forms(source, value)}}


def _digest(pieces: Iterable[bytes]) -> str:
    digest = blake2b(digest_size=12)
    for piece in pieces:
        digest.update(piece)
    return digest.hexdigest()


def _split(batch: bytes) -> Iterator[bytes]:
    """In BSON, each document starts with its length."""
    start = 0
    while start < len(batch):
        end = start + int.from_bytes(batch[start : start + 4], "little")
        yield batch[start:end]
        start = end


def _forms_of(text: str) -> list[Any]:
    as_object_id = [ObjectId(text)] if ObjectId.is_valid(text) else []
    as_number = [int(text)] if text.isdecimal() and len(text) < 19 else []
    return [*as_object_id, text, *as_number]
