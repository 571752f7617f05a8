"""Gathers what a scrape is judged by: the source's good runs, its last good scrape, and the catalogue."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from bot.workflow.context import Context
from bot.workflow.decisions.moves import moves_of_good_run, moves_of_held_run, way_of_reading
from bot.workflow.findings.comparison import (
    SourceReconciliation,
    is_refreshed,
)
from bot.workflow.findings.observations import Observed, observe
from bot.workflow.sources.stored import definition, find_source
from bot.workflow.workers import Parcel
from matching.model.evidence import Hold
from matching.model.listing import Listing, Note
from matching.questions.changes import intake_of
from scraping.crawl.outcome import Scrape
from scraping.health import Acceptance, Measure, Verdict, judge, measure, remember
from scraping.health.holds import A_FEW, Sign
from storage.catalogue.collection import SourceDocuments
from storage.records.approvals import SourceMoves
from storage.records.files import Snapshot, pack_snapshot
from storage.records.runs import Run
from storage.records.sources import DeletedPage, SourceState


class Judged(NamedTuple):
    """All but the verdict and the moves is what to store, or to do next, if the scrape is believed."""

    verdict: Verdict
    good_runs: Sequence[Measure] = ()
    snapshot: bytes | None = None
    """None if the last one serves, and so do the findings."""
    reconciliation: Parcel[SourceReconciliation] | None = None
    observed: Observed = Observed()
    deleted_pages: Sequence[DeletedPage] = ()
    moves: SourceMoves | None = None
    """What standing approvals must know of this scrape, whatever the verdict."""


def judge_run(context: Context, run: Run, state: SourceState, scrape: Scrape, snapshot_id: str) -> Judged:
    """It stores nothing. `state` is the source as it was scraped. The scrape would be kept as `snapshot_id`."""
    if scrape.failures:
        return Judged(Verdict("failed", scrape.failures))
    latest, stored = find_source(context, state.id), context.catalogue.documents_of(state.id)
    last = context.store.files.get_snapshot(state.snapshot) if state.snapshot else None
    if last and _nothing_changed(context, latest, stored, last, scrape):
        judged = _judge(context, run, state, scrape, scrape.listings, latest.tally.listings)
        return judged._replace(deleted_pages=latest.tally.deleted_pages or ())

    current = SourceReconciliation(context, replace(latest, snapshot=snapshot_id), stored, scrape.listings)
    before = last.listings(state.id) if last and state.good_runs else _catalogue(current)
    judged = _judge(context, run, state, scrape, before, len(current.listings))
    if judged.verdict.status == "held":
        return judged._replace(moves=moves_of_held_run(context, state.id, before, scrape))
    if judged.verdict.status != "ok":
        return judged
    _ = current.results  # They are worked out here, so that they go with it to each later step.
    observed = observe(context, state, last, scrape) if last else Observed()
    return judged._replace(
        snapshot=pack_snapshot(scrape.listings, observed.unread),
        observed=observed,
        deleted_pages=current.deleted_pages,
        reconciliation=Parcel(current),
        moves=moves_of_good_run(context, run, state, judged.good_runs[0].reading, before, current),
    )


def _judge(
    context: Context, run: Run, state: SourceState, scrape: Scrape, before: list[Listing], catalogued: int
) -> Judged:
    good_runs = [Measure.load(stored) for stored in state.good_runs]
    verdict = judge(
        scrape,
        definition(context, state),
        good_runs,
        before,
        also=[] if catalogued else list(_not_in_catalogue(context, state, good_runs, scrape)),
        acceptance=None if run.accepts is None else Acceptance(run.accepts, run.accepted_holds),
        tracks_availability=context.catalogue.mapping.fields.holds("availability"),
    )
    if verdict.status != "ok":
        return Judged(verdict)
    reading = way_of_reading(context, run, state, scrape)
    now = measure(scrape.listings)._replace(lists=scrape.lists, catalogued=catalogued, reading=reading)
    return Judged(verdict, remember(now, good_runs, verdict.holds))


def _nothing_changed(
    context: Context, state: SourceState, stored: SourceDocuments, last: Snapshot, scrape: Scrape
) -> bool:
    """A listing that was added after the last scrape makes this one news, since it can now be called deleted."""
    return (
        is_refreshed(context, state, stored)
        and state.tally.deleted_pages is not None
        and last.packed == pack_snapshot(scrape.listings)
        and not stored.added_since(state.snapshot)
    )


def _catalogue(current: SourceReconciliation) -> list[Listing]:
    """A listing whose intake has passed is not expected on the site, but still shows what the source's are like."""
    return [
        one._replace(note=Note.EXPIRED) if intake_of(one).has_passed(current.today) else one
        for one in current.listings
        if one.active
    ]


def _not_in_catalogue(
    context: Context, state: SourceState, good_runs: Sequence[Measure], scrape: Scrape
) -> Iterator[Hold]:
    """For a source with no listings. In the bot's own catalogue that is how every source begins."""
    source, catalogue, count = state.id, context.catalogue, len(scrape.listings)
    mapping, outcome = catalogue.mapping, f"so all {count:,} on the site would be new"
    if good_runs:
        if (had := good_runs[0].catalogued) > A_FEW:
            reason = f"The catalogue had {had:,} listings of this source and now has none, {outcome}."
            yield Hold(Sign.NOT_IN_CATALOGUE, f"{reason} Check the mapping and the collection.")
    elif mapping.sources and source not in mapping.sources and not state.catalogue_value:
        reason = f"The source is not in the mapping's `sources` and the catalogue has no listing of it, {outcome}."
        yield Hold(Sign.NOT_IN_CATALOGUE, f"{reason} Add it there with its value of `{mapping.fields.source}`.")
    elif not catalogue.is_default and count > A_FEW and catalogue.is_used(mapping.fields.name):
        value = mapping.sources.get(source) or state.catalogue_value or source
        reason = f"No listing in the catalogue has “{value}” as its `{mapping.fields.source}`, {outcome}."
        yield Hold(Sign.NOT_IN_CATALOGUE, f"{reason} Check the source's name, and the mapping's `sources`.")
