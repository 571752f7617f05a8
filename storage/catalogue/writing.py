"""Makes decisions' writes. Each applies only to the values that it was planned on, so all can be sent again."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from pymongo import DeleteOne, UpdateOne
from pymongo.collection import Collection
from pymongo.errors import BulkWriteError, OperationFailure

from matching.model.decision import Write
from storage.catalogue.computed import ComputedValues
from storage.catalogue.mapping import CatalogueMapping
from storage.catalogue.paths import ABSENT, after_write, overlap, value_at, with_value, without
from storage.catalogue.unique_indexes import clashes
from storage.connection import UNAUTHORIZED, Document
from storage.outages import is_outage
from storage.records.table import chunks, with_ids

EDITED = "its document was edited at the same moment"
DUPLICATE_KEY = 11000
READ_ONLY = "the catalogue is read-only now"
SLUG_ATTEMPTS = 3

Chains = Mapping[str, Sequence[Write]]
"""Each document's writes, in order."""
Fault = Mapping[str, Any]


class Writer:
    def __init__(self, collection: Collection[Document], mapping: CatalogueMapping, computed: ComputedValues) -> None:
        self._collection, self._mapping, self._computed = collection, mapping, computed

    def carry_out(self, plans: Mapping[str, Sequence[Write]]) -> dict[str, str]:
        """Make each plan's writes, all or none. Returns why, for each plan that was not made.

        What counts is what the documents hold afterwards, since a reply says nothing of an attempt before a crash.
        """
        chains, allowed = defaultdict(list), self._mapping.allow_writes
        for writes in plans.values():
            for write in writes:
                chains[str(write.id)].append(write)
        refusals = self._in_words(self._send_until_unique(chains)) if allowed else dict.fromkeys(chains, READ_ONLY)
        stored = self.read_back(chain[0].id for chain in chains.values())
        spoilt = {
            record: refusals.get(record, EDITED)
            for record, chain in chains.items()
            if record not in stored or not self._holds(stored[record], chain)
        }
        failed: dict[str, str] = {}
        # A plan's other documents are put back too, and that fails any plan that shares one of them.
        while found := dict(_touching(spoilt, {name: plan for name, plan in plans.items() if name not in failed})):
            failed |= found
            spoilt |= {str(write.id): cause for name, cause in found.items() for write in plans[name]}
        if allowed:
            taken_back = (record for record in spoilt if record in stored)
            self._send({record: [write.inverse() for write in reversed(chains[record])] for record in taken_back})
        return failed

    def make_each(self, writes: Sequence[Write]) -> list[Write]:
        """Make writes that do not depend on each other, one to a document. Returns those that were made."""
        added = [dict(write.after) for write in writes if write.inserts]
        updates = [self._operation(write) for write in writes if not write.inserts]
        if added:
            self._collection.insert_many(added)
        if updates and self._collection.bulk_write(updates).matched_count < len(updates):
            return self.those_made(writes)
        return list(writes)

    def those_made(self, writes: Sequence[Write]) -> list[Write]:
        stored = self.read_back(write.id for write in writes)
        return [write for write in writes if str(write.id) in stored and self._holds(stored[str(write.id)], [write])]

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
        """Send every document's first write, then every second one. Returns what MongoDB refused, by document."""
        faults: dict[str, Fault] = {}
        for writes in (chunk for turn in zip_longest(*chains.values()) for chunk in chunks(filter(None, turn))):
            operations = [self._operation(write) for write in writes]
            try:
                self._collection.bulk_write(operations, ordered=False)
            except OperationFailure as error:
                if is_outage(error):
                    raise  # The writes may yet be kept or lost, so the batch is left to be rolled forward.
                if isinstance(error, BulkWriteError):
                    faults |= {str(writes[fault["index"]].id): fault for fault in error.details["writeErrors"]}
                else:
                    faults |= {str(write.id): error.details or {} for write in writes}
        return faults

    def _in_words(self, faults: Mapping[str, Fault]) -> dict[str, str]:
        has_duplicates = any(fault.get("code") == DUPLICATE_KEY for fault in faults.values())
        advice = clashes(self._mapping, self._collection.list_indexes()) if has_duplicates else {}
        return {record: self._refusal(fault, advice) for record, fault in faults.items()}

    def _refusal(self, fault: Fault, advice: Mapping[str, str]) -> str:
        if fault.get("code") == UNAUTHORIZED:
            return (
                f"the bot's MongoDB user may not write to {self._collection.full_name}; "
                f"give it the readWrite role on “{self._collection.database.name}”"
            )
        message = fault.get("errmsg", "")
        for index, fix in advice.items():
            if f"index: {index} " in message:
                return f"MongoDB refused the write, because of the unique index {index}: {fix}"
        return f"MongoDB refused the write: {message[:200]}"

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

    def _operation(self, write: Write) -> UpdateOne | DeleteOne:
        before, after = dict(write.before), dict(write.after)
        if write.inserts and not after:
            # The only removal there is: a document added a moment ago, by a decision whose other writes failed.
            return DeleteOne({"_id": write.id})
        if write.inserts:
            document = without(self._computed.completed(after), ["_id"])
            return UpdateOne({"_id": write.id}, {"$setOnInsert": document}, upsert=True)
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
