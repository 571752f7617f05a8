"""Each reviewer's next findings, and the search behind Alias."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bot.workflow.cards import Card, cards_for, load_cards, nearest_first, next_in
from bot.workflow.context import Context
from bot.workflow.plans import NO_COURSE
from bot.workflow.relations import Relation, relation
from bot.workflow.review import count_ready_to_write, get_finding
from bot.workflow.sources import rules_of
from matching.records import Listing
from matching.review import Finding, Kind
from storage.findings import GroupSize, Scope

MOST_OPTIONS = 100
MOST_WORDS = 8
LISTINGS_SEARCHED = 400


class Queue(NamedTuple):
    source: str
    kind: Kind | None
    total: int
    """Snoozed findings included."""
    cards: Sequence[Card]
    open_by_source: Mapping[str, int]
    ready_to_write: int


class AliasOption(NamedTuple):
    target: str
    listing: Listing | None
    """None stands for "no course in the catalogue"."""


def queue_for(context: Context, reviewer: str, source: str, kind: Kind | None, limit: int) -> Queue:
    scope, backlogs = Scope(source, kind, awake_for=(reviewer, context.now())), context.store.sources.backlogs()
    wanted = [
        (name, one)
        for name, own in backlogs.items()
        for one in own
        if source in ("", name) and kind in (None, one.kind)
    ]
    nearest = {name: one.due for name, one in sorted(wanted, key=lambda pair: -pair[1].due)}
    items: list[GroupSize | Finding] = []
    for name in sorted(nearest, key=lambda name: (nearest[name], name)):
        if len(items) == limit and items[-1].due <= nearest[name]:
            break  # No other source has anything more pressing.
        items = sorted([*items, *next_in(context, scope._replace(source=name), limit)], key=nearest_first)[:limit]
    return Queue(
        source,
        kind,
        total=sum(one.size for _, one in wanted),
        cards=load_cards(context, [ref for ref, _ in cards_for(context, scope, items)]),
        open_by_source={name: sum(one.size for one in own) for name, own in backlogs.items()},
        ready_to_write=count_ready_to_write(context),
    )


def count_open(context: Context, source: str = "") -> int:
    return context.store.findings.count(Scope(source))


def alias_options(context: Context, finding_id: str, typed: str) -> list[AliasOption]:
    finding, words = get_finding(context, finding_id), typed.replace("\0", " ").split()[:MOST_WORDS]
    if finding.kind is Kind.DELETED:
        new = context.store.findings.new_named(finding.source, words, MOST_OPTIONS)
        return [AliasOption(other.id, other.result.listing) for other in new]
    options = [AliasOption(listing.id, listing) for listing in _courses(context, finding, words)]
    return ([AliasOption(NO_COURSE, None)] * (finding.kind is Kind.MODIFIED) + options)[:MOST_OPTIONS]


def _courses(context: Context, finding: Finding, words: Sequence[str]) -> list[Listing]:
    """The listings in the site's intake, and one listing of each course that has none. Suggestions go first."""
    result, today = finding.result, context.today()
    suggested = [suggestion.listing for suggestion in result.suggestions]
    found = context.catalogue.search(finding.source, words, rules_of(context, finding.source), LISTINGS_SEARCHED)
    own = result.catalogue.id if result.catalogue else None
    listings = [one for one in (*(() if words else suggested), *found) if one.active and one.id != own]
    fitting = {one.id: one for one in listings if relation(result.listing, one, today) is Relation.SAME}
    covered = {one.name for one in fitting.values()}
    others = {one.name: one for one in listings if one.name not in covered}
    rank = {one.id: place for place, one in enumerate(suggested)}
    return sorted([*fitting.values(), *others.values()], key=lambda one: (rank.get(one.id, len(rank)), one.name))
