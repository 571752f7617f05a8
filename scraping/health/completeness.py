"""Holds a scrape that has far fewer courses, values or links than it should, or whose list pages look incomplete.

Some sites' pages always look so, and that is asked about only once.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from matching.model.evidence import Hold
from matching.model.listing import Listing
from matching.names.key import name_key
from scraping.config.source import Source
from scraping.crawl.outcome import ListShape, Scrape
from scraping.health.holds import A_FEW, Sign, quoted, read_from, with_item
from scraping.health.measures import Measure

NEARLY_ALWAYS = 0.9
BLANK_BELOW = 0.5


def unlike_good_runs(good_runs: Sequence[Measure], now: Measure, source: Source) -> Iterator[Hold]:
    holds = [*_drop_since(good_runs, now, source), *_blanks(good_runs, now, source, "in recent good runs")]
    # A list that has shrunk has fewer links anyway.
    yield from holds or _same_links(max(run.links for run in good_runs), now, source, "in a recent good run")


def unlike_catalogue(catalogue: Measure, now: Measure, source: Source) -> Iterator[Hold]:
    """A catalogue may name and split courses in its own way, and hold fields that the site never showed."""
    if _is_sharp(catalogue.courses, now.courses, source) and _is_sharp(catalogue.count, now.count, source):
        found = f"Found {now.courses:,} courses{with_item(source)}"
        yield Hold(Sign.DROP, f"{found}, against {catalogue.courses:,} in the catalogue.")
    else:
        yield from _same_links(catalogue.links, now, source, "in the catalogue")
    scraped = {field: share for field, share in catalogue.filled.items() if read_from(source, field)}
    yield from _blanks([catalogue._replace(filled=scraped)], now, source, "in the catalogue", floor=0)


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
    yield from _shifting_pages(scrape, usual, before, source)
    if not any(earlier) and not holds:
        yield from _stops_short(scrape, before, source)


def _drop_since(good_runs: Sequence[Measure], now: Measure, source: Source) -> Iterator[Hold]:
    last = good_runs[0]
    # A failed page hides how many listings its course has, so each is given the usual number.
    hidden = round(now.unknown * (last.count / (last.courses or last.count or 1) - 1))
    for what, counts, after in (
        ("courses", [run.courses for run in good_runs], now.courses),
        ("listings", [run.count for run in good_runs], now.count + hidden),
    ):
        if _is_sharp(max(counts), after, source):
            reason = f"Found {after:,} {what}{with_item(source)}, against {max(counts):,} in "
            if _is_sharp(counts[0], after, source):
                yield Hold(Sign.DROP, f"{reason}a recent good run.")
            else:
                yield Hold(Sign.DROP, f"{reason}an earlier good run. The list has shrunk a little at a time.")
            return


def _same_links(before: int, now: Measure, source: Source, when: str) -> Iterator[Hold]:
    """After a redesign, the selector may find each course's "Apply" button."""
    if now.links and before > max(A_FEW + now.links, 5 * now.links):
        links = f"{now.links:,} different {'links' if now.links > 1 else 'link'}{read_from(source, 'url')}"
        yield Hold(Sign.SAME_LINKS, f"The listings have only {links}, against {before:,} {when}.", "url")


def _is_sharp(before: int, after: int, source: Source) -> bool:
    lost = before - after
    more_than_a_few = lost > A_FEW or (lost > 1 and lost > before / 2)
    return more_than_a_few and lost > before * source.limits.drop_percent / 100


def _blanks(
    before: Sequence[Measure], now: Measure, source: Source, when: str, floor: float = BLANK_BELOW
) -> Iterator[Hold]:
    known = now.count - now.unknown
    for field in dict.fromkeys(field for run in before for field in run.filled):
        if field != "intake" and field not in source.declared:
            continue  # The team no longer tracks it.
        share = now.filled.get(field, 0)
        usual = max(run.filled.get(field, 0) for run in before)
        blank = round(known * (1 - share))
        has_thinned = usual >= NEARLY_ALWAYS and share <= floor and (blank > A_FEW or (not share and blank > 1))
        has_vanished = usual > BLANK_BELOW and not share and usual * known > A_FEW
        # New courses that lack the value take nothing from those that had it.
        has_lost_some = known - blank < max(round(run.filled.get(field, 0) * run.count) for run in before)
        if has_lost_some and (has_thinned or has_vanished):
            reason = (
                f"The {source.declared.noun(field)} is blank in {blank:,} of {known:,} listings"
                f"{read_from(source, field)}, but was {usual:.0%} filled {when}."
            )
            yield Hold(Sign.BLANK, reason, field)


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
    if lost := _lost(before, scrape, source):
        first = next(iter(faults.values()))
        others = f", and {len(faults) - 1:,} more of the lists may be missing" if len(faults) > 1 else ""
        reason = f"{first}{others}. Listings gone: {len(lost):,}, such as {quoted(lost[0])}."
        # The addresses stand in for a field, so that accepting the loss of one list excuses no other.
        yield Hold(Sign.MISSING_LIST, reason, " ".join(sorted(faults)))


def _shifting_pages(
    scrape: Scrape, usual: Sequence[ListShape], before: Sequence[Listing], source: Source
) -> Iterator[Hold]:
    """An entry that came twice in the last good run too is the site's habit, and has taken no course's place."""
    habitual = {name for shape in usual for name in shape.overlap}
    repeated = [name for shape in scrape.lists for name in shape.overlap if name not in habitual]
    if repeated and (lost := _lost(before, scrape, source)):
        reason = (
            f"The list has {quoted(repeated[0])} on two pages, so its order may have shifted and hidden other courses. "
            f"Listings gone: {len(lost):,}, such as {quoted(lost[0])}."
        )
        # The name stands in for a field, so that accepting the loss of one course excuses no other.
        yield Hold(Sign.SHIFTING_PAGES, reason, min(lost))


def _lost(before: Sequence[Listing], scrape: Scrape, source: Source) -> list[str]:
    """The name of each listing that is gone."""
    rules = source.rules()
    names = {name_key(listing.name, rules): listing.name for listing in before}
    lost = Counter(name_key(listing.name, rules) for listing in before)
    lost -= Counter(name_key(listing.name, rules) for listing in scrape.listings)
    return [names[key] for key in lost.elements()]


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
