"""Makes decisions' writes. Each applies only to the values that it was planned on, so all can be sent again."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from pymongo import DeleteOne, UpdateOne
from pymongo.collection import Collection
from pymongo.errors import BulkWriteError, OperationFailure

from matching.model.decision import Write
from storage.catalogue.paths import ABSENT, after_write, value_at
from storage.connection import Document
from storage.records.table import chunks, with_ids

EDITED = "its document was edited at the same moment"
DUPLICATE_KEY = 11000
READ_ONLY = "the catalogue is read-only now"

Chains = Mapping[str, Sequence[Write]]
"""Each document's writes, in order."""


def carry_out(
    collection: Collection[Document], plans: Mapping[str, Sequence[Write]], *, allowed: bool
) -> dict[str, str]:
    """Make each plan's writes, all or none. Returns why, for each plan that was not made.

    What counts is what the documents hold afterwards, since a reply says nothing of an attempt before a crash.
    """
    chains = defaultdict(list)
    for writes in plans.values():
        for write in writes:
            chains[str(write.id)].append(write)
    refusals = _send(collection, chains) if allowed else dict.fromkeys(chains, READ_ONLY)
    queries = with_ids(chain[0].id for chain in chains.values())
    stored = {str(document["_id"]): document for query in queries for document in collection.find(query)}
    spoilt = {
        record: refusals.get(record, EDITED)
        for record, chain in chains.items()
        if record not in stored or not _holds(stored[record], chain)
    }
    failed: dict[str, str] = {}
    # A plan's other documents are put back too, and that fails any plan that shares one of them.
    while found := dict(_touching(spoilt, {name: writes for name, writes in plans.items() if name not in failed})):
        failed |= found
        spoilt |= {str(write.id): cause for name, cause in found.items() for write in plans[name]}
    if allowed:
        _take_back(collection, {record: chains[record] for record in spoilt if record in stored})
    return failed


def _touching(spoilt: Mapping[str, str], plans: Mapping[str, Sequence[Write]]) -> Iterator[tuple[str, str]]:
    return ((name, spoilt[str(w.id)]) for name, writes in plans.items() for w in writes if str(w.id) in spoilt)


def _take_back(collection: Collection[Document], chains: Chains) -> None:
    _send(collection, {record: [write.inverse() for write in reversed(chain)] for record, chain in chains.items()})


def _send(collection: Collection[Document], chains: Chains) -> dict[str, str]:
    """Send every document's first write, then every second one. Returns what MongoDB refused, by document."""
    refusals: dict[str, str] = {}
    for writes in (chunk for turn in zip_longest(*chains.values()) for chunk in chunks(filter(None, turn))):
        try:
            collection.bulk_write([_operation(write) for write in writes], ordered=False)
        except BulkWriteError as error:
            if error.details["writeConcernErrors"]:
                raise  # A failover could still lose the writes, so the batch is left to be rolled forward.
            refusals |= {str(writes[fault["index"]].id): _refusal(fault) for fault in error.details["writeErrors"]}
        except OperationFailure as error:
            refusals |= {str(write.id): _refusal(error.details or {}) for write in writes}
    return refusals


def _refusal(fault: Mapping[str, Any]) -> str:
    refusal = f"MongoDB refused the write: {fault.get('errmsg', '')[:150]}"
    if fault.get("code") == DUPLICATE_KEY:
        return f"{refusal} (list the field under never_copy in the mapping, if copies need not have it)"
    return refusal


def _holds(document: Document, chain: Iterable[Write]) -> bool:
    expected: Document = {}
    paths: set[str] = set()
    for write in chain:
        if not write.inserts:
            expected = after_write(expected, write)
            paths.update(path for path, _ in write.before + write.after)
    pairs = ((value_at(document, path, ABSENT), value_at(expected, path, ABSENT)) for path in paths)
    return all(found == wanted or repr(found) == repr(wanted) for found, wanted in pairs)  # NaN is not equal to itself.


def _operation(write: Write) -> UpdateOne | DeleteOne:
    before, after = dict(write.before), dict(write.after)
    if write.inserts and not after:
        # The only removal there is: a document added a moment ago, by a decision whose other writes failed.
        return DeleteOne({"_id": write.id})
    if write.inserts:
        del after["_id"]
        return UpdateOne({"_id": write.id}, {"$setOnInsert": after}, upsert=True)
    unchanged = {path: {"$eq": before[path]} if path in before else {"$exists": False} for path in before | after}
    update = {"$set": after, "$unset": {path: "" for path in before if path not in after}}
    return UpdateOne(
        {"_id": write.id, **unchanged}, {operator: fields for operator, fields in update.items() if fields}
    )
