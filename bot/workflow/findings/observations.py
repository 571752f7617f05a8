"""Keeps what each good run saw change on the site since the one before."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from bot.workflow.context import Context, digest_of
from bot.workflow.sources.stored import definition
from matching.model.evidence import LISTED, Observation
from matching.model.listing import Listing
from matching.names.key import name_key
from matching.questions.observing import SiteChange, changes_between, history_of
from matching.rules import Rules
from scraping.crawl.outcome import Scrape
from storage.records.files import Snapshot
from storage.records.sources import SourceState

FLIPS_WITHIN = timedelta(days=56)
"""No longer than the shortest INTAKE_KEEP_DAYS, so that a flip's first half has never expired."""


class Observed(NamedTuple):
    observations: Sequence[Observation] = ()
    superseded: Sequence[str] = ()
    """The ids of the observations that these follow."""
    unread: Sequence[Listing] = ()
    """See `SiteChanges`."""


def observe(context: Context, state: SourceState, last: Snapshot, scrape: Scrape) -> Observed:
    """It stores nothing."""
    rules, now = definition(context, state).rules(), context.now()
    changes, unread = changes_between(_last_read(last, state.id, rules), scrape.listings, rules)
    # A run that is cut short and run again gives the same ids, so it records nothing twice.
    by_id = {digest_of(state.snapshot, each.seen.listing.content(), each.field): each for each in changes}
    earlier = _earlier_by_course(context, state.id, changes, rules)
    observations, superseded = [], []
    for observation_id, change in by_id.items():
        (listing, _), field, before, after, as_it_was = change
        of_course = [each for each in earlier[name_key(listing.name, rules)] if each.id not in by_id]
        history = history_of(change.seen._replace(listing=as_it_was), of_course, rules)
        has_gone = (field, after) == (LISTED, "no")
        superseded += [each.id for each in history if each.is_latest and (has_gone or each.field == field)]
        recent = [each for each in history if each.field == field and now - each.at <= FLIPS_WITHIN]
        quotes = {} if has_gone else scrape.quotes.get(listing.id, {})
        observations.append(
            Observation(
                observation_id,
                state.id,
                now,
                state.last_good_at,
                listing,
                field,
                before,
                after,
                words=quotes.get(field) or _words_around_name(field, quotes),
                is_return=_is_return(change, recent, rules),
                is_latest=not has_gone,
            )
        )
    return Observed(observations, superseded, unread)


def keep_observed(context: Context, observed: Observed) -> None:
    context.store.observations.save(observed.observations)
    context.store.observations.supersede(observed.superseded)


def _last_read(last: Snapshot, source: str, rules: Rules) -> list[Listing]:
    """Each course as it was when its pages were last read."""
    scraped, unread = last.listings(source), last.unread(source)
    failed = {name_key(listing.name, rules) for listing in unread}
    return [*unread, *(one for one in scraped if not one.note and name_key(one.name, rules) not in failed)]


def _earlier_by_course(
    context: Context, source: str, changes: Sequence[SiteChange], rules: Rules
) -> dict[str, list[Observation]]:
    courses = {name_key(change.seen.listing.name, rules) for change in changes}
    earlier = defaultdict(list)
    if courses:
        for each in context.store.observations.about(source, lambda name: name_key(name, rules) in courses):
            earlier[name_key(each.listing.name, rules)].append(each)
    return earlier


def _words_around_name(field: str, quotes: dict[str, str]) -> str:
    """A listing's arrival has no value of its own, and a closure is often a notice in the name."""
    return quotes.get("name", "") if field in (LISTED, "availability") else ""


def _is_return(change: SiteChange, recent: Sequence[Observation], rules: Rules) -> bool:
    """A value that only comes and goes has not flipped, since a blank is never asked about."""
    if change.field == LISTED:
        return False
    key = rules.fields[change.field].key
    if not (key(change.before) and key(change.after)):
        return False
    return any(key(each.before) == key(change.after) for each in recent)
