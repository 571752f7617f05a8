"""Holds a scrape whose list pages look incomplete. Some sites always look so, and that is asked about only once."""

from collections import Counter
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
    if source.index:
        yield from _missing_lists(scrape, usual, before, source)
    if scrape.stated_total is not None:
        return  # The site's own count was reached, which says more than any of these signs.
    holds: dict[str, Hold] = {}
    earlier = _earlier_shapes(scrape.lists, usual, source)
    for shape, was in zip(scrape.lists, earlier, strict=True):
        for hold in _signs(shape, was, scrape):
            holds.setdefault(hold.sign, hold)
    yield from holds.values()
    if not any(earlier) and not holds:
        yield from _stops_short(scrape, before, source)


def _earlier_shapes(lists: Sequence[ListShape], usual: Sequence[ListShape], source: Source) -> list[ListShape | None]:
    """An index may gain or reorder its lists, so they are known by their addresses."""
    if source.index:
        by_url = {shape.url: shape for shape in usual}
        return [by_url.get(shape.url) if shape.pages else None for shape in lists]
    return list(usual) if len(usual) == len(lists) else [None for _ in lists]


def _missing_lists(
    scrape: Scrape, usual: Sequence[ListShape], before: Sequence[Listing], source: Source
) -> Iterator[Hold]:
    """However few courses it had. A list that is renamed or merged loses none, and nobody is asked."""
    faults = _list_faults(scrape.lists, usual)
    if not faults:
        return
    rules = source.rules()
    lost = Counter(name_key(listing.name, rules) for listing in before)
    lost -= Counter(name_key(listing.name, rules) for listing in scrape.listings)
    if example := next((listing.name for listing in before if name_key(listing.name, rules) in lost), ""):
        first = next(iter(faults.values()))
        others = f", and {len(faults) - 1:,} more of the lists may be missing" if len(faults) > 1 else ""
        reason = f"{first}{others}. Listings gone: {lost.total():,}, such as {quoted(example)}."
        # The addresses stand in for a field, so that accepting the loss of one list excuses no other.
        yield Hold(Sign.MISSING_LIST, reason, " ".join(sorted(faults)))


def _list_faults(lists: Sequence[ListShape], usual: Sequence[ListShape]) -> dict[str, str]:
    """What is wrong with each list, by its address."""
    faults = {}
    now, earlier = {shape.url: shape for shape in lists}, {shape.url: shape for shape in usual}
    for url, shape in earlier.items():
        if url and shape.pages and url not in now:
            faults[url] = f"The index no longer links to {url}"
    for url, shape in now.items():
        was = earlier.get(url)
        if not shape.pages and (was is None or was.pages):
            faults[url] = f"The list at {url} has no courses"
        elif was and was.adds_entries and not shape.adds_entries:
            faults[url] = f"The list at {url} only repeats other lists"
    return faults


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
        which = f"The list at {shape.url}" if shape.url else "The list"
        reason = (
            f"{which} ends after page {shape.pages:,}, and had {usual.pages:,} pages in the last good run. The last "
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
