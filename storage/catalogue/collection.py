"""Every call to the catalogue's collection."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from hashlib import blake2b
from typing import Any, cast

from bson import ObjectId, decode_all
from pymongo import DeleteOne, UpdateOne
from pymongo.database import Database
from pymongo.errors import BulkWriteError, OperationFailure

from matching.errors import IntakeError
from matching.records import Listing, Rules
from matching.review import Write
from storage.catalogue.editor import Editor
from storage.catalogue.mapping import DEFAULT_MAPPING, CatalogueMapping
from storage.catalogue.paths import ABSENT, value_at
from storage.catalogue.reading import Reader, Unreadable
from storage.catalogue.spelling import Spelling
from storage.connection import Document
from storage.table import holding

SAMPLE_SIZE = 200
# Small enough that decoding one batch never keeps Slack's threads waiting.
READ_BATCH = 5_000


class WriteConflict(IntakeError):
    """Somebody edited a document between its being read and written."""


class WriteRefused(IntakeError):
    """The collection's own rules, or the user's roles, forbid the write."""


class Shelf:
    """One source's documents as they were at one moment. They are decoded only if they are needed."""

    def __init__(self, batches: list[bytes], options: Any) -> None:
        self._batches = batches
        self._options = options
        digest = blake2b(digest_size=12)
        for batch in batches:
            digest.update(batch)
        self.stamp = digest.hexdigest()

    @cached_property
    def documents(self) -> dict[str, Document]:
        decoded: Iterator[Document] = (found for batch in self._batches for found in decode_all(batch, self._options))
        return {str(document["_id"]): document for document in decoded}


class Catalogue:
    def __init__(self, database: Database[Document], mapping: CatalogueMapping = DEFAULT_MAPPING) -> None:
        self.mapping = mapping
        self._fields = mapping.fields
        self._collection = database.client[mapping.database or database.name][mapping.collection]
        self._projection = {path.partition(".")[0]: 1 for path in mapping.fields.paths()}
        self._source_names = {str(value): name for name, value in mapping.sources.items()}

    @property
    def is_default(self) -> bool:
        return self.mapping is DEFAULT_MAPPING

    @property
    def full_name(self) -> str:
        return self._collection.full_name

    def prepare(self) -> None:
        """Index the default catalogue. The team's own collection is theirs to index."""
        if self.is_default:
            self._collection.create_index("source")

    def has_source_index(self) -> bool:
        return any(next(iter(index["key"])) == self._fields.source for index in self._collection.list_indexes())

    def shelf(self, source: str) -> Shelf:
        found = self._collection.find_raw_batches(self._of_source(source), self._projection, batch_size=READ_BATCH)
        return Shelf(cast(list[bytes], list(found)), self._collection.codec_options)

    def listings(self, shelf: Shelf, source: str, rules: Rules) -> list[Listing]:
        return self._read(list(shelf.documents.values()), source, rules)

    def documents(self) -> Iterator[tuple[str, Document]]:
        """Every document's mapped fields, with the name of its source."""
        for document in self._collection.find({}, self._projection | {"id": 1}, batch_size=READ_BATCH):
            value = str(value_at(document, self._fields.source) or "")
            yield self._source_names.get(value, value), document

    def search(self, source: str, words: Sequence[str], rules: Rules, limit: int) -> list[Listing]:
        """Listings whose name or alias holds every word."""
        paths = (self._fields.name, *self._fields.alias_paths)
        each_word = [{"$or": [{path: holding(word)} for path in paths]} for word in words]
        query = {"$and": [self._of_source(source), *each_word]}
        return self._read(list(self._collection.find(query, self._projection, limit=limit)), source, rules)

    def spelling(self, source: str, rules: Rules) -> Spelling:
        return Spelling(self.mapping, rules, self._sample(source))

    def editor(self, shelf: Shelf, source: str, rules: Rules) -> Editor:
        sample = self._sample(source)
        forms = self._source_forms(source)
        types = {type(value_at(document, self._fields.source)) for document in sample[:1]}
        return Editor(
            self.mapping,
            Reader(self.mapping, rules),
            Spelling(self.mapping, rules, sample),
            shelf.documents,
            whole=lambda record_id: self._collection.find_one({"_id": record_id}),
            source_value=next((form for form in forms if type(form) in types), forms[0]),
        )

    def insert(self, documents: Sequence[Document]) -> None:
        self._collection.insert_many(documents)

    def overwrite(self, changes: Iterable[tuple[Any, Document]]) -> None:
        if updates := [UpdateOne({"_id": record_id}, {"$set": fields}) for record_id, fields in changes]:
            self._collection.bulk_write(updates)

    def apply(self, writes: Sequence[Write]) -> None:
        """Make all of the writes or none. Repeating the call after a crash finishes the job."""
        if not writes:
            return
        if not self.mapping.allow_writes:
            raise WriteRefused("the catalogue is read-only")
        try:
            self._collection.bulk_write([_operation(write) for write in writes])
        except OperationFailure as error:
            if isinstance(error, BulkWriteError) and not error.details["writeErrors"]:
                raise  # Only the write concern is in doubt: leave the batch to be rolled forward.
            with suppress(OperationFailure):
                self._take_back(writes)
            details = error.details or {}
            cause = details["writeErrors"][0] if "writeErrors" in details else details
            raise WriteRefused(f"MongoDB refused the write: {cause.get('errmsg')}") from None
        if not self._hold(writes):
            self._take_back(writes)
            raise WriteConflict("the document was edited at the same moment")

    def _take_back(self, writes: Sequence[Write]) -> None:
        # The only removal there is: documents of a batch that failed as a whole and was never reported as made.
        self._collection.bulk_write(
            [DeleteOne({"_id": write.id}) if write.inserts else _operation(write.inverse()) for write in writes[::-1]]
        )

    def _hold(self, writes: Sequence[Write]) -> bool:
        expected: dict[Any, dict[str, Any]] = {}
        for write in writes:
            values = expected.setdefault(write.id, {})
            if not write.inserts:
                for path, value in (dict.fromkeys(dict(write.before), ABSENT) | dict(write.after)).items():
                    values.pop(path.rpartition(".")[0], None)  # A later write inside a sub-document outdates it.
                    values[path] = value
        found = {document["_id"]: document for document in self._collection.find({"_id": {"$in": list(expected)}})}
        return all(
            record_id in found and all(_same(value_at(found[record_id], p, ABSENT), v) for p, v in values.items())
            for record_id, values in expected.items()
        )

    def _read(self, documents: Sequence[Document], source: str, rules: Rules) -> list[Listing]:
        reader, listings = Reader(self.mapping, rules), []
        for document in documents:
            try:
                listings += reader.listings(document, source)
            except Unreadable:
                continue
        return listings

    def _sample(self, source: str) -> list[Document]:
        if self.is_default:
            return []
        own = list(self._collection.find(self._of_source(source), self._projection, limit=SAMPLE_SIZE))
        return own + (list(self._collection.find({}, self._projection, limit=SAMPLE_SIZE)) if len(own) < 20 else [])

    def _source_forms(self, source: str) -> list[Any]:
        """The source's value in each type that a collection might store it as."""
        value = self.mapping.sources.get(source, source)
        if self.is_default:
            return [value]
        text = str(value)
        as_object_id = [ObjectId(text)] if ObjectId.is_valid(text) else []
        as_number = [int(text)] if text.isdecimal() and len(text) < 19 else []
        return list(dict.fromkeys([*as_object_id, value, text, *as_number]))

    def _of_source(self, source: str) -> Document:
        return {self._fields.source: {"$in": self._source_forms(source)}}


def _same(found: Any, wanted: Any) -> bool:
    return bool(found == wanted or repr(found) == repr(wanted))  # NaN is not equal to itself.


def _operation(write: Write) -> UpdateOne:
    before, after = dict(write.before), dict(write.after)
    if write.inserts:
        del after["_id"]
        return UpdateOne({"_id": write.id}, {"$setOnInsert": after}, upsert=True)
    unchanged = {path: {"$eq": before[path]} if path in before else {"$exists": False} for path in before | after}
    update = {"$set": after, "$unset": {path: "" for path in before if path not in after}}
    return UpdateOne(
        {"_id": write.id, **unchanged}, {operator: fields for operator, fields in update.items() if fields}
    )
