"""Makes an import's writes so that each is on record, and undoes them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple
from uuid import uuid4

from bot.workflow.context import Context
from matching.errors import BadInput, IntakeError
from matching.model.decision import Skip, Write
from storage.catalogue.bulk import taking_back
from storage.records.imports import Import
from storage.records.leases import Lease, LeaseUnavailable

EDITED_SINCE = "it has been changed since the import; undo that decision or edit first"

OnProgress = Callable[[int, int], None]
"""Told how many writes are done and how many there are, the first time before any is made."""


class Written(NamedTuple):
    reference: str
    """What Undo takes, or nothing if nothing was written."""
    made: int
    missed: Sequence[Write]
    """Those whose documents no longer held what they were planned on."""


@contextmanager
def lock_imports(context: Context, wait: float | None = None) -> Iterator[Lease]:
    """Hold the lease of imports, having first put on record how far an interrupted one got. It is not continued."""
    store = context.store
    with store.leases.hold("import", store.leases.seconds + 5 if wait is None else wait) as lease:
        for interrupted in store.imports.unfinished():
            for part in store.import_parts.of_import(interrupted.id):
                if not store.write_log.holds(part.id):
                    planned = store.import_parts.writes_of(part.id)
                    _record(context, part.id, planned, context.catalogue.writer().those_made(planned))
            _finish(context, interrupted.id)
        yield lease


def record_interrupted(context: Context) -> None:
    # If the lease is held, the import is still going on.
    if context.store.imports.unfinished():
        with suppress(LeaseUnavailable), lock_imports(context, wait=0):
            pass


def write_on_record(
    context: Context,
    lease: Lease,
    writes: Mapping[str, Sequence[Write]],
    on_progress: OnProgress,
    *,
    by: str,
    label: str,
    undoes: str = "",
) -> Written:
    """The writes are given by source."""
    store, writer = context.store, context.catalogue.writer()
    done, total = 0, sum(map(len, writes.values()))
    if not total:
        return Written("", 0, ())
    on_progress(done, total)
    reference, sources = uuid4().hex[:20], tuple(source for source in writes if writes[source])
    store.imports.add(Import(reference, by, context.now(), label, sources, undoes))
    missed: list[Write] = []
    for part, planned in store.import_parts.store(reference, writes.items()):
        lease.renew()
        made = writer.make_each(planned)
        _record(context, part.id, planned, made)
        made_ids = {str(write.id) for write in made}
        missed += [write for write in planned if str(write.id) not in made_ids]
        done += len(planned)
        on_progress(done, total)
    count = _finish(context, reference)
    return Written(reference if count else "", count, missed)


def undo_import(context: Context, reference: str, by: str, on_progress: OnProgress) -> tuple[int, list[Skip]]:
    """How many listings were put back, and those that could not be. Repeating it tries those again."""
    if not context.catalogue.is_default:
        raise BadInput("That import filled the default catalogue, and INTAKE_CATALOGUE points at your own collection.")
    with lock_imports(context) as lease:
        original = context.store.imports.get(reference)
        if not original or original.undoes or not count_standing(context, original):
            raise IntakeError("There is nothing to undo: that import has been undone already.")
        earlier = context.store.imports.undoing(reference)
        undone = {str(write.id) for one in earlier for _, write in _writes_of(context, one.id)}
        writes = defaultdict(list)
        for source, write in _writes_of(context, reference):
            if str(write.id) not in undone:
                writes[source].append(taking_back(write))
        written = write_on_record(context, lease, writes, on_progress, by=by, label=original.label, undoes=reference)
    edited = context.catalogue.writer().read_back(write.id for write in written.missed)
    names = (edited.get(str(write.id), {}).get("name", write.id) for write in written.missed)
    return written.made, [Skip("", str(name), EDITED_SINCE) for name in names]


def count_standing(context: Context, made: Import) -> int:
    return made.written - sum(undoing.written for undoing in context.store.imports.undoing(made.id))


def _writes_of(context: Context, reference: str) -> Iterator[tuple[str, Write]]:
    parts = context.store.import_parts
    return ((part.source, write) for part in parts.of_import(reference) for write in parts.writes_of(part.id))


def _record(context: Context, part_id: str, planned: Sequence[Write], made: Sequence[Write]) -> None:
    if len(made) < len(planned):
        context.store.import_parts.keep_only(part_id, made)
    context.store.write_log.append(part_id, context.now(), is_import=True)


def _finish(context: Context, reference: str) -> int:
    written = sum(part.size for part in context.store.import_parts.of_import(reference))
    context.store.imports.set(reference, written=written, is_finished=True)
    return written
