"""The one writer of the catalogue. Each write applies only to the values that it was planned on, so all can be resent.

A document cannot always show whether it has had a write, since someone may edit it between a crash and the recovery. So
before each command the batch notes its progress, and a crash leaves in doubt only the command that was on its way.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from pymongo import DeleteOne, InsertOne, UpdateOne
from pymongo.collection import Collection
from pymongo.errors import BulkWriteError, OperationFailure

from storage.catalogue import updates
from storage.catalogue.computed import ComputedValues
from storage.catalogue.flags import is_later
from storage.catalogue.mapping import CatalogueMapping
from storage.catalogue.refusals import clashes, why_write_refused
from storage.catalogue.rows import Layout
from storage.connection import Document, is_outage
from storage.records.batches import TICK, Progress
from storage.records.table import WRITES_PER_COMMAND, chunks, with_ids
from storage.writes import Write, value_at

EDITED = "its document was edited at the same moment"
DUPLICATE_KEY = 11000
READ_ONLY = "the catalogue is read-only now"
SLUG_ATTEMPTS = 3

Chains = Mapping[str, Sequence[Write]]
"""Each document's writes, in order."""
Fault = Mapping[str, Any]
Operation = InsertOne[Document] | UpdateOne | DeleteOne


class Failure(NamedTuple):
    """Why a plan was not made."""

    reason: str
    left: tuple[Write, ...] = ()
    """Those of its writes that were made and could not be put back."""
    uncertain: tuple[Write, ...] = ()
    """Those that may have been made, though their documents do not hold them."""


class Writer:
    def __init__(self, collection: Collection[Document], mapping: CatalogueMapping, computed: ComputedValues) -> None:
        self._collection, self._mapping, self._computed = collection, mapping, computed
        self._layout = Layout(mapping)
        self._applied = 0
        """How many of its writes MongoDB has counted as applied."""

    def carry_out(
        self, plans: Mapping[str, Sequence[Write]], progress: Progress, note: Callable[[Progress], None]
    ) -> dict[str, Failure]:
        """Make each plan's writes, all or none. Returns the plans that were not made.

        `note` must store the progress. Repeating the call with it after a crash finishes the job.
        """
        chains = _by_document(chain.from_iterable(plans.values()))
        commands = _in_commands(chains)
        in_order = list(chain.from_iterable(commands))
        known, sent_before = _identities(in_order[: progress.made]), _identities(in_order[: progress.sent])
        if self._mapping.allow_writes:
            edited = self._edited_since_sent(in_order, progress)
            withheld = known | _identities(edited)
            faults, progress = self._send_noting(commands, withheld, progress, note)
            faults = self._retry_slugs(chains, withheld, faults)
            doubted = dict.fromkeys(_by_document(edited), EDITED) | self._in_words(faults)
        else:
            doubted = dict.fromkeys(chains, READ_ONLY)
        # Any write that did not apply may have been made before a crash, so there the document must say.
        held = self._held({record: chains[record] for record in doubted})
        made = known | held | _identities(write for write in in_order if str(write.document_id) not in doubted)
        # If more applied than the documents show, one was edited at once, and nothing says which.
        possible = _identities(in_order) if self._applied > len(made) else sent_before | made
        reasons = _failing(plans, made, doubted)

        spoilt = [write for name in reasons for write in plans[name] if id(write) in made]
        standing = self._held({record: chains[record] for record in _by_document(spoilt)})
        to_put_back = [write for write in spoilt if id(write) in standing]
        if returning := _identities(to_put_back):
            first = next(at for at, write in enumerate(in_order) if id(write) in returning)
            note(progress._replace(made=min(progress.made, first)))
        left, uncertain = self._put_back(to_put_back), possible - standing
        return {name: _failure(reason, plans[name], left, uncertain) for name, reason in reasons.items()}

    def read_back(self, ids: Iterable[Any]) -> dict[str, Document]:
        return {str(document["_id"]): document for query in with_ids(ids) for document in self._collection.find(query)}

    def _held(self, chains: Chains) -> set[int]:
        """The writes that their documents show."""
        stored = self.read_back(writes[0].document_id for writes in chains.values())
        held = (updates.made_among(self._mapping, stored[record], chains[record]) for record in stored)
        return _identities(chain.from_iterable(held))

    def _edited_since_sent(self, in_order: Sequence[Write], progress: Progress) -> list[Write]:
        """The writes in doubt that someone may have set back after a crash, so that they must not be made again.

        Their documents do not hold them, though a later update was made or the document's own time shows a change.
        With neither sign, a value that was set back cannot be told from one that is not yet written.
        """
        in_doubt = [write for write in in_order[progress.made : progress.sent] if not write.adds_document]
        sent = _by_document(in_order[: progress.sent])
        held = self._held({record: sent[record] for record in _by_document(in_doubt)})
        last_made = max((at for at, write in enumerate(in_doubt) if id(write) in held and write.changes()), default=0)
        times, since, changed = self._mapping.computed_as("updated"), progress.since, set()
        if times and since:
            for record, document in self.read_back(write.document_id for write in in_doubt).items():
                is_changed = any(
                    is_later(value_at(row, path), since) for row in self._layout.rows(document) for path in times
                )
                # Any write that it holds would account for the time.
                if is_changed and held.isdisjoint(_identities(sent[record])):
                    changed.add(record)
        return [
            write
            for at, write in enumerate(in_doubt)
            if id(write) not in held and (at < last_made or str(write.document_id) in changed)
        ]

    def _send_noting(
        self,
        commands: Sequence[Sequence[Write]],
        withheld: Set[int],
        progress: Progress,
        note: Callable[[Progress], None],
    ) -> tuple[dict[str, Fault], Progress]:
        """After a command that did not wholly apply, nothing more is noted as made."""
        faults: dict[str, Fault] = {}
        (made, sent, since), end = progress, 0
        for command in commands:
            end += len(command)
            if writes := [write for write in command if id(write) not in withheld]:
                operations = self._operations(writes)
                sent, since = max(sent, end), since or self._computed.now - TICK
                note(Progress(made, sent, since))
                faults = _joined(faults, self._send(writes, operations))
                if not faults and made + len(writes) == end:
                    made = end
        return faults, Progress(made, sent, since)

    def _put_back(self, writes: Sequence[Write]) -> set[int]:
        """Returns those that stay, since a validator refuses the old value, say, or someone has built on them."""
        chains = _by_document(writes)
        inverses = _by_document(write.inverse() for write in reversed(writes))
        doubted = self._send_all(inverses) if self._mapping.allow_writes else chains
        return self._held({record: chains[record] for record in doubted})

    def _retry_slugs(self, chains: Chains, withheld: Set[int], faults: dict[str, Fault]) -> dict[str, Fault]:
        """Another source's decision may take a slug between the look for a free one and the write."""
        for _ in range(SLUG_ATTEMPTS - 1 if self._mapping.computed_as("slug") else 0):
            clashing = [record for record in faults if faults[record].get("code") == DUPLICATE_KEY]
            repeated = _by_document(
                write for record in clashing for write in chains[record] if id(write) not in withheld
            )
            faults = {record: faults[record] for record in faults if record not in repeated} | self._send_all(repeated)
        return faults

    def _send_all(self, chains: Chains) -> dict[str, Fault]:
        faults: dict[str, Fault] = {}
        for writes in _in_commands(chains):
            faults = _joined(faults, self._send(writes, self._operations(writes)))
        return faults

    def _send(self, writes: Sequence[Write], operations: Sequence[Operation]) -> dict[str, Fault]:
        """Returns each document whose writes may not have applied, with what MongoDB said against them, if anything."""
        refusals: dict[str, Fault] = {}
        try:
            counts: Mapping[str, Any] = self._collection.bulk_write(operations, ordered=False).bulk_api_result
        except OperationFailure as error:
            if is_outage(error):
                raise  # The writes may yet be kept or lost, so the batch is left to be rolled forward.
            counts = error.details or {}
            if isinstance(error, BulkWriteError):
                refusals = {str(writes[fault["index"]].document_id): fault for fault in error.details["writeErrors"]}
            else:
                refusals = {str(write.document_id): error.details or {"errmsg": str(error)} for write in writes}
        # A reply only counts the writes that applied, and does not say which they were.
        applied = sum(counts.get(name, 0) for name in ("nInserted", "nMatched", "nRemoved"))
        self._applied += applied
        return {record: refusals.get(record, {}) for record in _by_document(writes)} if applied < len(writes) else {}

    def _in_words(self, faults: Mapping[str, Fault]) -> dict[str, str]:
        has_duplicates = any(fault.get("code") == DUPLICATE_KEY for fault in faults.values())
        advice = clashes(self._mapping, self._collection.list_indexes()) if has_duplicates else {}
        return {
            record: why_write_refused(fault, self._collection, advice) if fault else EDITED
            for record, fault in faults.items()
        }

    def _operations(self, writes: Sequence[Write]) -> list[Operation]:
        versions = self._computed.versions_in(write.document_id for write in writes if not write.adds_document)
        return [self._operation(write, versions.get(str(write.document_id), ())) for write in writes]

    def _operation(self, write: Write, versions: Sequence[str]) -> Operation:
        if not write.adds_document:
            element = self._computed.completed(write) if write.place and write.place.array and write.after else None
            return updates.update_for(
                self._mapping, self._layout, write, self._computed.on_every_write, versions, element
            )
        if write.after:
            return InsertOne(self._computed.completed(write) | {"_id": write.document_id})
        # The only document that is ever deleted: one added a moment ago, by a decision whose other writes failed.
        return DeleteOne({"_id": write.document_id, **updates.signs_of_ours(self._mapping, dict(write.before))})


def _by_document(writes: Iterable[Write]) -> Chains:
    chains = defaultdict(list)
    for write in writes:
        chains[str(write.document_id)].append(write)
    return chains


def _in_commands(chains: Chains) -> list[list[Write]]:
    """Every document's first writes, then those that have to wait for them."""
    turns = zip_longest(*(updates.in_turns(writes) for writes in chains.values()), fillvalue=[])
    return [chunk for turn in turns for chunk in chunks(chain.from_iterable(turn), WRITES_PER_COMMAND)]


def _identities(writes: Iterable[Write]) -> set[int]:
    """Two writes may be equal, and the values in them cannot be hashed."""
    return {id(write) for write in writes}


def _joined(earlier: Mapping[str, Fault], later: Mapping[str, Fault]) -> dict[str, Fault]:
    return {record: later.get(record) or earlier.get(record, {}) for record in (*earlier, *later)}


def _failing(plans: Mapping[str, Sequence[Write]], made: Set[int], doubted: Mapping[str, str]) -> dict[str, str]:
    """Why, for each plan that lacks one of its writes, or that may rest on an earlier plan which does."""
    reasons: dict[str, str] = {}
    spoilt: dict[str, list[tuple[Write, str]]] = defaultdict(list)

    def causes(write: Write) -> Iterator[str]:
        record = str(write.document_id)
        if id(write) not in made:
            yield doubted[record]
        yield from (reason for earlier, reason in spoilt[record] if updates.may_rest_on(write, earlier))

    for name, writes in plans.items() if doubted else ():
        if reason := next(chain.from_iterable(map(causes, writes)), ""):
            reasons[name] = reason
            for write in writes:
                spoilt[str(write.document_id)].append((write, reason))
    return reasons


def _failure(reason: str, writes: Sequence[Write], left: Set[int], uncertain: Set[int]) -> Failure:
    # An array that was made for the listing is no change to any listing.
    changing = [write for write in writes if any(new != [] for *_, new in write.changes())]
    own_left, own_uncertain = (tuple(write for write in changing if id(write) in some) for some in (left, uncertain))
    if documents := ", ".join(_by_document(own_left)):
        reason += f"; part of it could not be put back in document {documents}, and is in the history"
    if own_uncertain:
        reason += "; it may have been written first"
    return Failure(reason, own_left, own_uncertain)
