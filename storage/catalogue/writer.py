"""The one writer of the catalogue. Each write applies only to the values that it was planned on, so all can be resent.

The values that a mapping computes, timestamps and slugs, are worked out as a write is sent and are no part of its plan.
So they cannot change what a card promises, and neither Undo nor the recovery from a crash expects to find them.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import count, zip_longest
from typing import Any

from bson import Int64
from pymongo import DeleteOne, InsertOne, UpdateOne
from pymongo.collection import Collection
from pymongo.errors import BulkWriteError, OperationFailure

from matching.model.listing import Listing
from matching.rules import Rules
from matching.text import fold, plain_words
from storage.catalogue.mapping import CatalogueMapping
from storage.catalogue.reading import DocumentReader
from storage.catalogue.refusals import clashes, why_write_refused
from storage.connection import Document, is_outage
from storage.records.table import chunks, with_ids
from storage.writes import ABSENT, Write, after_write, overlap, value_at, with_value, without

EDITED = "its document was edited at the same moment"
DUPLICATE_KEY = 11000
READ_ONLY = "the catalogue is read-only now"
SLUG_ATTEMPTS = 3
LONGEST_SLUG_PART = 80
# As seconds since 1970 this is in the year 5138, and as milliseconds in 1973.
FEWEST_MILLISECONDS = 10**11

Chains = Mapping[str, Sequence[Write]]
"""Each document's writes, in order."""
Fault = Mapping[str, Any]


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
            dated = [fields.values.get(field.name, ("",))[0] for field in self._rules.fields if field.kind.has_dates]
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


class Writer:
    def __init__(self, collection: Collection[Document], mapping: CatalogueMapping, computed: ComputedValues) -> None:
        self._collection, self._mapping, self._computed = collection, mapping, computed

    def carry_out(self, plans: Mapping[str, Sequence[Write]]) -> dict[str, str]:
        """Make each plan's writes, all or none. Returns why, for each plan that was not made.

        A write that did not apply may have been made before a crash, so there what counts is what its document holds.
        """
        chains, allowed = defaultdict(list), self._mapping.allow_writes
        for writes in plans.values():
            for write in writes:
                chains[str(write.id)].append(write)
        doubted = self._in_words(self._send_until_unique(chains)) if allowed else dict.fromkeys(chains, READ_ONLY)
        stored = self.read_back(chains[record][0].id for record in doubted)
        spoilt = {
            record: reason
            for record, reason in doubted.items()
            if record not in stored or not self._holds(stored[record], chains[record])
        }
        failed: dict[str, str] = {}
        # A plan's other documents are put back too, and that fails any plan that shares one of them.
        while found := dict(_touching(spoilt, {name: plan for name, plan in plans.items() if name not in failed})):
            failed |= found
            spoilt |= {str(write.id): cause for name, cause in found.items() for write in plans[name]}
        if allowed:
            taken_back = (record for record in spoilt if record in stored or record not in doubted)
            self._send({record: [write.inverse() for write in reversed(chains[record])] for record in taken_back})
        return failed

    def read_back(self, ids: Iterable[Any]) -> dict[str, Document]:
        return {str(document["_id"]): document for query in with_ids(ids) for document in self._collection.find(query)}

    def _send_until_unique(self, chains: Chains) -> dict[str, Fault]:
        """Another source's decision may take a slug between the look for a free one and the write."""
        faults = self._send(chains)
        for _ in range(SLUG_ATTEMPTS - 1 if self._mapping.computed_as("slug") else 0):
            repeated = {record: chains[record] for record in faults if faults[record].get("code") == DUPLICATE_KEY}
            faults = {record: faults[record] for record in faults if record not in repeated} | self._send(repeated)
        return faults

    def _send(self, chains: Chains) -> dict[str, Fault]:
        """Send every document's first write, then every second one.

        Returns each document whose writes may not have applied, with what MongoDB said against them, if anything.
        """
        faults: dict[str, Fault] = {}
        for writes in (chunk for turn in zip_longest(*chains.values()) for chunk in chunks(filter(None, turn))):
            operations = [self._operation(write) for write in writes]
            try:
                reply = self._collection.bulk_write(operations, ordered=False)
                if reply.inserted_count + reply.matched_count + reply.deleted_count == len(writes):
                    continue
            except OperationFailure as error:
                if is_outage(error):
                    raise  # The writes may yet be kept or lost, so the batch is left to be rolled forward.
                if isinstance(error, BulkWriteError):
                    faults |= {str(writes[fault["index"]].id): fault for fault in error.details["writeErrors"]}
                else:
                    faults |= {str(write.id): error.details or {"errmsg": str(error)} for write in writes}
            # A reply only counts the writes that applied, and does not say which they were.
            for write in writes:
                faults.setdefault(str(write.id), {})
        return faults

    def _in_words(self, faults: Mapping[str, Fault]) -> dict[str, str]:
        has_duplicates = any(fault.get("code") == DUPLICATE_KEY for fault in faults.values())
        advice = clashes(self._mapping, self._collection.list_indexes()) if has_duplicates else {}
        return {
            record: why_write_refused(fault, self._collection, advice) if fault else EDITED
            for record, fault in faults.items()
        }

    def _holds(self, document: Document, chain: Iterable[Write]) -> bool:
        expected: Document = {}
        paths: set[str] = set()
        for write in chain:
            if not write.inserts:
                expected = after_write(expected, write)
                paths.update(path for path, _ in write.before + write.after)
        document, expected = without(document, self._mapping.computed), without(expected, self._mapping.computed)
        pairs = ((value_at(document, path, ABSENT), value_at(expected, path, ABSENT)) for path in paths)
        # NaN is not equal to itself.
        return all(found == wanted or repr(found) == repr(wanted) for found, wanted in pairs)

    def _operation(self, write: Write) -> InsertOne[Document] | UpdateOne | DeleteOne:
        before, after = dict(write.before), dict(write.after)
        if write.inserts and not after:
            # The only removal there is: a document added a moment ago, by a decision whose other writes failed.
            return DeleteOne({"_id": write.id})
        if write.inserts:
            return InsertOne(self._computed.completed(after) | {"_id": write.id})
        unchanged = {path: {"$eq": before[path]} if path in before else {"$exists": False} for path in before | after}
        update = {"$set": self._stamped(before, after), "$unset": {path: "" for path in before if path not in after}}
        return UpdateOne(
            {"_id": write.id, **unchanged}, {operator: fields for operator, fields in update.items() if fields}
        )

    def _stamped(self, before: Document, after: Document) -> Document:
        """MongoDB will not set a sub-document and a field inside it at once, so there the time goes into the former."""
        stamped = dict(after)
        for path, time in self._computed.on_every_write.items():
            parent = next((written for written in before | after if overlap(written, path)), None)
            if parent is None:
                stamped[path] = time
            elif isinstance(stamped.get(parent), dict):
                stamped[parent] = with_value(stamped[parent], path.removeprefix(f"{parent}."), time)
        return stamped


def _touching(spoilt: Mapping[str, str], plans: Mapping[str, Sequence[Write]]) -> Iterator[tuple[str, str]]:
    return ((name, spoilt[str(w.id)]) for name, writes in plans.items() for w in writes if str(w.id) in spoilt)


def _slug(listing: Listing, fields: tuple[str, ...]) -> str:
    wordings = listing.wordings()
    parts = ("-".join(plain_words(fold(wordings.get(field, "")).replace("'", ""))) for field in fields)
    return "-".join(part[:LONGEST_SLUG_PART].rstrip("-") for part in parts if part)
