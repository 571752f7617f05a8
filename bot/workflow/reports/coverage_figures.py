"""The coverage of the whole catalogue, from the counts that each source keeps, and how it has moved."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, date, datetime, timedelta
from functools import partial
from typing import NamedTuple

from bot.workflow.context import Context, digest_of
from bot.workflow.findings.comparison import SourceReconciliation, is_refreshed, this_month
from bot.workflow.findings.coverage import SourceCoverage, on_offer
from bot.workflow.sources.stored import as_typed, find_source, is_source
from bot.workflow.workers import in_worker
from matching.coverage import FieldCoverage, count_by_field, never_checked
from matching.rules import Rules
from scraping.workers import FOR_PEOPLE
from storage.records.sources import SourceState

RECENT = timedelta(days=30)
NO_SOURCE = "(no source)"
TREND_KEPT = timedelta(days=70)
FEW_SOURCES, FEW_DOCUMENTS = 20, 5_000
"""A catalogue of this size can be read again while someone waits."""
DRIFT = 0.01
"""The share by which a larger one may grow or shrink before someone is made to wait for a new count."""

_ValueCount = tuple[str, str, int]
"""A source, a field, and how many values it has."""


class Totals(NamedTuple):
    """Each value is in one of these."""

    verified: int = 0
    """It agreed with a recent run."""
    differs: int = 0
    unread: int = 0
    stale: int = 0
    """It agreed, but the run is not recent."""

    @property
    def size(self) -> int:
        return sum(self)

    @property
    def share(self) -> float:
        """Rounded down to a thousandth, so that 100% means all."""
        return self.verified * 1000 // self.size / 1000 if self.size else 0


class CoverageRow(NamedTuple):
    source: str
    counts: FieldCoverage
    checked_at: datetime | None
    is_watched: bool = True
    """False for a source of the catalogue that has no source file."""
    is_present: bool = True
    """False if it is as the source's last run or decision left it."""

    def totals(self, now: datetime) -> Totals:
        counts = self.counts
        if self.checked_at and now - self.checked_at <= RECENT:
            return Totals(counts.agrees, counts.differs, counts.unread)
        return Totals(0, counts.differs, counts.unread, stale=counts.agrees)

    def as_json(self) -> dict[str, object]:
        return {
            "source": self.source,
            "field": self.counts.field,
            "agrees": self.counts.agrees,
            "differs": self.counts.differs,
            "unread": self.counts.unread,
            "checked_at": self.checked_at and f"{self.checked_at.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}",
        }


def catalogue_coverage(context: Context, drift: float = DRIFT) -> list[CoverageRow]:
    """Worst first. In a large catalogue, each source is as its last run or decision left it."""
    sources = context.store.sources.all()
    is_small = len(sources) <= FEW_SOURCES and context.catalogue.size() <= FEW_DOCUMENTS
    rows_of = _present_rows if is_small else _stored_rows
    rows = [row for state in sources if state.snapshot for row in rows_of(context, state)]
    return _worst_first([*rows, *_never_run(context, sources, 0 if is_small else drift)], context.now())


def source_coverage(context: Context, name: str) -> list[CoverageRow]:
    """Worst first. It takes in any edit to the catalogue since the source's last run."""
    if not is_source(context, name):
        unwatched = _never_run(context, context.store.sources.all(), drift=0)
        if rows := [row for row in unwatched if as_typed(row.source) == as_typed(name)]:
            return _worst_first(rows, context.now())
    return _worst_first(_present_rows(context, find_source(context, name)), context.now())


def total_of(rows: Iterable[CoverageRow], now: datetime) -> Totals:
    return Totals(*map(sum, zip(*(row.totals(now) for row in rows), strict=True)))


def oldest_count(rows: Iterable[CoverageRow], now: datetime) -> datetime | None:
    """A value that was edited by hand after this may still be counted as verified. None if none can be."""
    times = (row.checked_at for row in rows if row.checked_at and not row.is_present and row.totals(now).verified)
    return min(times, default=None)


def totals_by_field(rows: Iterable[CoverageRow], now: datetime) -> dict[str, Totals]:
    """Worst first."""
    by_field = defaultdict(list)
    for row in rows:
        by_field[row.counts.field].append(row)
    totals = {field: total_of(own, now) for field, own in by_field.items()}
    return dict(sorted(totals.items(), key=lambda item: rank(item[1])))


def rank(totals: Totals) -> tuple[float, int]:
    """Sorts the least verified first, and of two alike, the larger."""
    return totals.verified / totals.size, -totals.size


def record_share(context: Context, rows: Sequence[CoverageRow] | None = None) -> dict[date, float]:
    """Notes today's verified share, since it cannot be worked out later. Returns that of each day on record."""
    today, stored = context.today(), context.store.recall("verified_shares") or {}
    shares = {date.fromisoformat(day): share for day, share in stored.items()}
    totals = total_of(catalogue_coverage(context, drift=0) if rows is None else rows, context.now())
    if totals.size and shares.get(today) != totals.share:
        shares = {day: share for day, share in shares.items() if today - day < TREND_KEPT} | {today: totals.share}
        context.store.remember("verified_shares", {day.isoformat(): share for day, share in shares.items()})
    return shares


def _worst_first(rows: Iterable[CoverageRow], now: datetime) -> list[CoverageRow]:
    return sorted(rows, key=lambda row: (rank(row.totals(now)), row.source, row.counts.field))


def _stored_rows(context: Context, state: SourceState) -> list[CoverageRow]:
    if state.tally.coverage is None:  # It was last refreshed by a release that did not count.
        return _present_rows(context, state)
    return [CoverageRow(state.id, counts, state.last_good_at, is_present=False) for counts in state.tally.coverage]


def _present_rows(context: Context, state: SourceState) -> list[CoverageRow]:
    present = in_worker(FOR_PEOPLE, context, partial(_present_counts, state=state))
    return [CoverageRow(state.id, counts, state.last_good_at) for counts in present]


def _present_counts(context: Context, state: SourceState) -> Sequence[FieldCoverage]:
    stored = context.catalogue.documents_of(state.id)
    if state.tally.coverage is not None and is_refreshed(context, state, stored):
        return state.tally.coverage
    return SourceCoverage(context, state, SourceReconciliation(context, state, stored)).counts


def _never_run(context: Context, sources: Sequence[SourceState], drift: float) -> list[CoverageRow]:
    has_run, watched = {state.id for state in sources if state.snapshot}, {state.id for state in sources}
    return [
        CoverageRow(name or NO_SOURCE, FieldCoverage(field, unread=unread), None, name in watched)
        for name, field, unread in _never_run_counts(context, sources, has_run, drift)
        if name not in has_run
    ]


def _never_run_counts(
    context: Context, sources: Sequence[SourceState], has_run: set[str], drift: float
) -> list[_ValueCount]:
    """In a pilot that is most of the catalogue. So the counts are kept for the day, unless a source's size changes.

    Finding the sizes takes a pass over the collection too, which waits until its size has drifted.
    """
    own_values = sorted((state.id, state.catalogue_value) for state in sources if state.catalogue_value)
    setting, size = digest_of(context.catalogue_settings(), own_values, context.today()), context.catalogue.size()
    kept = context.store.recall("never_run") or {}
    is_usable = kept.get("setting") == setting and has_run.issuperset(kept["has_run"])
    if is_usable and abs(size - kept["size"]) <= size * drift:
        return list(kept["counts"])
    sizes = {name: own for name, own in context.catalogue.sizes().items() if name not in has_run}
    if is_usable and sizes == {name: own for name, own in kept["sizes"] if name not in has_run}:
        counts = list(kept["counts"])
    else:
        counts = in_worker(FOR_PEOPLE, context, partial(_count_values, sources={*sizes})) if sizes else []
    kept = {"setting": setting, "size": size, "has_run": sorted(has_run), "sizes": [*sizes.items()], "counts": counts}
    context.store.remember("never_run", kept)
    return counts


def _count_values(context: Context, sources: Collection[str]) -> list[_ValueCount]:
    rules, today = Rules(declared=context.fields), this_month(context)
    return [
        (name, counts.field, counts.unread)
        for name, listings in context.catalogue.listings_by_source(sources, rules)
        for counts in count_by_field(never_checked(on_offer(listings, today), rules.fields))
    ]
