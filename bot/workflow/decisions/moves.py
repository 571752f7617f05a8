"""Gathers, while a run still has the last good scrape, the proof that standing approvals need.

It is stored before the source takes the new scrape. So a run that is cut short finds it again, although by then the
scrape that it would be compared with is its own.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import islice

from bot.workflow.context import Context, digest_of
from bot.workflow.findings.comparison import SourceReconciliation
from bot.workflow.sources.stored import definition
from matching.model.listing import Listing
from matching.model.result import Result
from matching.questions.routine import Objection, verified_rise
from scraping.crawl.outcome import Scrape
from scraping.health import Measure, may_have_slipped
from storage.records.approvals import SourceMoves
from storage.records.runs import Run
from storage.records.sources import SourceState

MOST_WEIGHED = 50_000
"""They are stored in one document. Any further changes of one run wait for a person."""
_NOT_ABOUT_READING = {"every", "channel", "owner", "delay", "limits", "settled"}


def way_of_reading(context: Context, run: Run, state: SourceState, scrape: Scrape) -> str:
    """A digest of all that decides which words are taken for a value. Each uploaded sheet is a way of its own."""
    source = definition(context, state).model_dump_json(exclude=_NOT_ABOUT_READING)
    mapping = context.catalogue.mapping.model_dump_json(exclude={"sources", "allow_writes"})
    return digest_of(source, run.upload, mapping, context.release, *context.fields, *scrape.lookup_addresses)


def moves_of_held_run(context: Context, source: str, last: Iterable[Listing], scrape: Scrape) -> SourceMoves | None:
    """None if the source has no approval to use them."""
    if not (fields := _approved_fields(context, source)):
        return None
    moves = context.store.moves.get(source) or SourceMoves(source)
    changed = set(_value_keys(scrape.listings, fields)).difference(_value_keys(last, fields))
    return replace(moves, held=sorted(changed.union(moves.held)))


def moves_of_good_run(
    context: Context, run: Run, state: SourceState, reading: str, last: list[Listing], current: SourceReconciliation
) -> SourceMoves | None:
    """None if no approval could apply. `state` is the source as it was before this run."""
    fields = _approved_fields(context, state.id)
    changes = [(result, name) for result in current.results for name in result.changes if name in fields]
    if not changes:
        return None
    moves = context.store.moves.get(state.id) or SourceMoves(state.id)
    objection, held = _objection_to_run(run, state, reading), set(moves.held)
    earlier = [] if objection else SourceReconciliation(context, state, current.stored, last).results
    by_place = {result.catalogue.place: result for result in earlier if result.catalogue}
    rules, changed_fields = current.rules, {name for _, name in changes}
    slipped = {name: may_have_slipped(last, current.site, rules.fields[name], rules) for name in changed_fields}

    def weigh(result: Result, name: str) -> int | Objection:
        assert result.catalogue
        if not held.isdisjoint(_value_keys([result.listing], [name])):
            return Objection.HELD
        if of_earlier_attempt := moves.weighed.get(change_key(result, name)):
            return of_earlier_attempt
        rise = objection or verified_rise(by_place.get(result.catalogue.place), result, name, rules.fields)
        return Objection.SLIPPED if isinstance(rise, int) and result.listing.name in slipped[name] else rise

    return replace(moves, weighed={change_key(*change): weigh(*change) for change in islice(changes, MOST_WEIGHED)})


def change_key(result: Result, field: str) -> str:
    """It holds both wordings, so the proof lapses as soon as either side changes."""
    assert result.catalogue
    return digest_of(*result.catalogue.place, field, *result.changes[field])


def _objection_to_run(run: Run, state: SourceState, reading: str) -> Objection | None:
    if run.accepts is not None:
        return Objection.HELD
    if not state.good_runs:
        return Objection.FIRST_RUN
    return None if Measure.load(state.good_runs[0]).reading == reading else Objection.READ_OTHERWISE


def _approved_fields(context: Context, source: str) -> set[str]:
    return {approval.covers.field for approval in context.store.approvals.standing(source)}


def _value_keys(listings: Iterable[Listing], fields: Collection[str]) -> Iterator[str]:
    return (digest_of(listing.name, field, listing.value(field)) for listing in listings for field in fields)
