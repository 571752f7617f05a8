"""Holds a scrape whose list pages look incomplete. Some sites always look so, and that is asked about only once."""

from collections.abc import Iterator, Sequence

from matching.model.listing import Listing
from matching.model.run import Hold
from matching.names.key import name_key
from scraping.config.source import Source
from scraping.crawl.outcome import ListShape, Scrape
from scraping.health.measures import Sign
from scraping.health.wording import quoted


def incomplete(scrape: Scrape, usual: Sequence[ListShape], before: Sequence[Listing], source: Source) -> Iterator[Hold]:
    """`usual` is from the last good run. The first page that shows each sign stands for the rest."""
    if scrape.stated_total is not None:
        return  # The site's own count was reached, which says more than any of these signs.
    holds: dict[str, Hold] = {}
    is_comparable = len(usual) == len(scrape.lists)
    for place, shape in enumerate(scrape.lists):
        for hold in _signs(shape, usual[place] if is_comparable else None, scrape):
            holds.setdefault(hold.sign, hold)
    yield from holds.values()
    if not is_comparable and not holds:
        yield from _stops_short(scrape, before, source)


def _signs(shape: ListShape, usual: ListShape | None, scrape: Scrape) -> Iterator[Hold]:
    if shape.cut_off and not (usual and usual.cut_off):
        yield Hold(Sign.CUT_OFF, f"{shape.cut_off} breaks off before its end, so courses may be missing.")
    # Page 1 repeats the first page of a site that counts from 1. Only an earlier run can show that this one does not.
    if usual and usual.pages > 1:
        repeated = shape.repeated if len(shape.repeated) > len(usual.repeated) else ()
    else:
        repeated = shape.repeated[1:] if shape.may_count_from_one else shape.repeated
    if repeated:
        yield Hold(Sign.REPEATED_PAGE, f"{repeated[-1]} repeats an earlier page, so its own courses may be missing.")
    elif usual and shape.pages < usual.pages and usual.last_entry not in scrape.entry_names:
        # When a list really shrinks, its last course moves up to an earlier page.
        reason = (
            f"The list ends after page {shape.pages:,}, and had {usual.pages:,} pages in the last good run. The last "
            f"page may be missing: {quoted(usual.last_entry)}, which ended it, is gone."
        )
        yield Hold(Sign.LAST_PAGE, reason)


def _stops_short(scrape: Scrape, before: Sequence[Listing], source: Source) -> Iterator[Hold]:
    """With no earlier pages to go by: the list ends on a full page, and the course that came last is gone."""
    if not (scrape.lists and scrape.lists[-1].ends_on_full_page and len(before) > len(scrape.listings)):
        return
    rules = source.rules()
    found = {name_key(listing.name, rules) for listing in scrape.listings}
    last = before[-1].name
    if not any(listing.note for listing in scrape.listings) and name_key(last, rules) not in found:
        reason = (
            f"The list ends with a full page {scrape.lists[-1].pages:,}, and without {quoted(last)}, which "
            "came last before. The last page may be missing."
        )
        yield Hold(Sign.LAST_PAGE, reason)
