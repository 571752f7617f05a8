"""What changed on a site between two scrapes, and which of the changes on record are about one listing."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from matching.engine.site_keys import DISTINCTIONS
from matching.fields.reading.years import first_intake
from matching.fields.registry import offering_of
from matching.model.evidence import LISTED, Observation
from matching.model.listing import Listing, Note
from matching.model.memory import SeenListing
from matching.model.result import Result
from matching.names.key import name_key
from matching.names.shape import is_same_name
from matching.reconcile import reconcile
from matching.rules import Rules


class SiteChange(NamedTuple):
    seen: SeenListing
    field: str
    before: str
    after: str
    earlier: Listing
    """The listing before any of this scrape's changes."""


class SiteChanges(NamedTuple):
    changes: list[SiteChange]
    unread: list[Listing]
    """The earlier listings of courses whose pages failed this time. The next scrape is compared with these."""


def changes_between(earlier: Sequence[Listing], now: Sequence[Listing], rules: Rules) -> SiteChanges:
    """Listings are paired by the keys that pair a site with the catalogue, so no change rests on a guess."""
    differing = {one.content() for one in earlier} ^ {one.content() for one in now if not one.note}
    courses = {name_key(name, rules) for name, _, _ in differing}
    old = [one._replace(id=str(n)) for n, one in enumerate(earlier) if name_key(one.name, rules) in courses]
    results = reconcile([one for one in now if one.note or name_key(one.name, rules) in courses], old, rules=rules)
    failed = {name_key((each.catalogue or each.listing).name, rules) for each in results if each.note == Note.UNKNOWN}
    tied = {found.listing.place for each in results if each.tie for found in each.suggestions}
    # A field that one whole scrape lacks was added to the source's file or taken out of it.
    in_one_only = _fields_in(earlier) ^ _fields_in(now)
    changes = [
        change
        for result in results
        if not (result.note or result.tie or result.key in failed)
        and not (result.catalogue and result.catalogue.place in tied)
        for change in _changes_in(result, rules)
        if change.field not in in_one_only
    ]
    return SiteChanges(changes, [one for one in old if name_key(one.name, rules) in failed])


def history_of(seen: SeenListing, observations: Iterable[Observation], rules: Rules) -> list[Observation]:
    """Of one course's observations, the latest first, those about this listing."""
    history: list[Observation] = []
    listing = seen.listing
    for _, of_one_run in groupby(observations, key=lambda each: each.at):
        own = [each for each in of_one_run if _is_same_listing(listing, each.listing, seen.told_apart_by, rules)]
        history += own
        # What tells it from the course's other listings may be what changed, so it is followed back.
        listing = listing.with_values({each.field: each.before for each in own if each.field in listing.values})
    return history


def _is_same_listing(one: Listing, other: Listing, told_apart_by: Sequence[str], rules: Rules) -> bool:
    marks = (DISTINCTIONS[distinction] for distinction in told_apart_by)
    return (
        any(is_same_name(name, other.name, rules) for name in (one.name, *one.aliases))
        and (one.intake == other.intake or first_intake(one.intake).fits(first_intake(other.intake)))
        and rules.fields.are_one_variant(one, other)
        and all(mark(one, rules.fields) == mark(other, rules.fields) for mark in marks)
    )


def _changes_in(result: Result, rules: Rules) -> Iterator[SiteChange]:
    site, earlier = result.site, result.catalogue
    if not (site and earlier):
        yield SiteChange(result.seen, LISTED, *(("no", "yes") if site else ("yes", "no")), result.listing)
        return
    for field in rules.fields:
        before, after = earlier.value(field.name), site.value(field.name)
        if field.is_change(before, after, offering_of(site, earlier)) or (field.read(before) and not field.read(after)):
            yield SiteChange(result.seen, field.name, before, after, earlier)


def _fields_in(listings: Sequence[Listing]) -> set[str]:
    return {field for listing in listings for field in listing.values} - {"availability"}
