"""Gathers what a scrape is judged by: the source's good runs, its last good scrape, and the catalogue."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bot.workflow.context import Context
from bot.workflow.findings.comparison import SourceComparison, compare_source
from matching.model.listing import Listing, Note
from matching.model.run import Hold, Run
from matching.model.source import SourceState
from matching.questions.relations import intake_of
from scraping.config.source import Source
from scraping.crawl.outcome import Scrape
from scraping.health import Acceptance, Measure, Verdict, judge, measure, remember
from scraping.health.measures import A_FEW, Sign


class Judged(NamedTuple):
    verdict: Verdict
    good_runs: Sequence[Measure]
    """What to store if the scrape is believed."""


def judge_run(context: Context, run: Run, state: SourceState, source: Source, scrape: Scrape) -> Judged:
    if scrape.failures:
        return Judged(Verdict("failed", scrape.failures), [])
    good_runs = [Measure.load(stored) for stored in state.good_runs]
    current = compare_source(context, run.source)
    if good_runs:
        before = context.store.files.get_snapshot(state.snapshot, run.source) if state.snapshot else []
    else:
        before = _catalogue(current)
    verdict = judge(
        scrape,
        source,
        good_runs,
        before,
        also=[] if current.listings else list(_not_in_catalogue(context, state, good_runs, scrape)),
        acceptance=None if run.accepts is None else Acceptance(run.accepts, run.accepted_holds),
    )
    now = measure(scrape.listings)._replace(lists=scrape.lists, catalogued=len(current.listings))
    return Judged(verdict, remember(now, good_runs, verdict.holds))


def _catalogue(current: SourceComparison) -> list[Listing]:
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
