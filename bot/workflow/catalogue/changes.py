"""Each write to the catalogue, in the order in which they were finished, for an application to follow."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

from bot.workflow.context import Context
from bot.workflow.sources.schedule import read_moment
from bot.workflow.sources.stored import find_source
from matching.errors import BadInput
from matching.model.finding import Action
from storage.records.batches import LogEntry
from storage.writes import Write

_CURSOR = re.compile(r"w([0-9]{1,15})\.([0-9]{1,15})")


class FieldWrite(NamedTuple):
    """One field of one document, in the collection's own terms."""

    cursor: str
    when: datetime
    who: str
    action: Action
    reference: str
    source: str
    document_id: Any
    element: dict[str, Any] | None
    """Where the field lies in an array: the paths and values by which its element is known."""
    added: bool
    field: str
    before: Any
    after: Any
    uncertain: bool

    def as_line(self) -> dict[str, Any]:
        left_out = {"element": self.element is None, "uncertain": not self.uncertain}
        return {key: value for key, value in self._asdict().items() if not left_out.get(key)}


class _Made(NamedTuple):
    who: str
    action: Action
    reference: str
    source: str
    writes: Sequence[Write]
    uncertain: bool = False


def changes_since(context: Context, since: str, source: str = "") -> Iterator[FieldWrite]:
    """`since` is a change's cursor, a date or time, or a span such as 7d. Without one, it is all of them.

    A change has the same cursor whether or not they are narrowed to one source.
    """
    if source and not context.store.batches.any_of(source):  # It may have been imported, or removed since.
        source = find_source(context, source).id
    number, lines_seen = _start(context, since.strip())
    for entry in context.store.write_log.starting_at(number):
        yield from islice(_changes_of(context, entry, source), lines_seen if entry.id == number else 0, None)


def _start(context: Context, since: str) -> tuple[int, int]:
    """The entry to start at, and how many of its changes to pass over."""
    log = context.store.write_log
    last = log.last()
    newest = last.id if last else 0
    if not since:
        return 1, 0
    if cursor := _CURSOR.fullmatch(since):
        if int(cursor[1]) > newest:
            raise BadInput(f"{since} is past this database's last change. Is it from another, or was this restored?")
        return int(cursor[1]), int(cursor[2])
    first = log.first_after(_moment(context, since))
    return first.id if first else newest + 1, 0


def _moment(context: Context, text: str) -> datetime:
    if moment := read_moment(text, context.now(), context.timezone):
        return moment
    raise BadInput(
        "--since takes the cursor of the last line that you handled, a date or time such as 2027-01-31 or "
        "2027-01-31T09:00:00Z, or a span such as 30m, 12h or 7d."
    )


def _changes_of(context: Context, entry: LogEntry, only_source: str) -> Iterator[FieldWrite]:
    computed: dict[str, dict[str, Any]] = defaultdict(dict)
    for record_id, path, value in entry.computed:
        computed[record_id][path] = value
    line = 0
    for who, action, reference, source, writes, uncertain in _made_in(context, entry, only_source):
        for write in writes:
            filled = computed.get(str(write.id), {}) if write.inserts else {}
            for path, old, new in [*write.changes(), *((path, None, value) for path, value in filled.items())]:
                if old != new:
                    line += 1
                    made = who, action, reference, source, write.document_id, write.element_of(path)
                    yield FieldWrite(f"w{entry.id}.{line}", entry.at, *made, write.inserts, path, old, new, uncertain)


def _made_in(context: Context, entry: LogEntry, only_source: str) -> Iterator[_Made]:
    batch = context.store.batches.get(entry.batch)
    assert batch
    if only_source not in ("", batch.source):
        return
    yield _Made(
        batch.by, Action.UNDO if batch.undoes else Action.IMPORT, batch.reference, batch.source, batch.writes_made()
    )
    for decision in context.store.decisions.of_batch(batch.id):
        if not decision.pending:
            made = decision.by, decision.choice.action, decision.id, decision.source
            yield _Made(*made, decision.writes, decision.is_uncertain)
