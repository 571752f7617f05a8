"""Judges whether a scrape can be believed. Most broken scrapes look just like deleted courses."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from matching.model.listing import Listing
from scraping.config.source import Source
from scraping.crawl.outcome import Scrape

RECENT_RUNS = 5
A_FEW = 3
NEARLY_ALWAYS = 0.9
BLANK_BELOW = 0.5


class Measure(NamedTuple):
    count: int  # type: ignore[assignment]
    filled: Mapping[str, float] = {}
    """For each field, the share of the fully read listings that have it."""
    courses: int = 0
    unknown: int = 0
    links: int = 0
    """How many different ones."""


class Verdict(NamedTuple):
    status: Literal["ok", "held", "failed"]
    reasons: list[str]


def measure(listings: Sequence[Listing]) -> Measure:
    known = [listing for listing in listings if not listing.note]
    counts = Counter(field for listing in known for field in listing.wordings())
    # Availability is often stated only while a course is closed, so its going blank proves nothing.
    filled = {field: count / len(known) for field, count in counts.items() if field not in ("name", "availability")}
    courses = {listing.name.casefold() or listing.url for listing in listings}
    links = {listing.url for listing in listings} - {""}
    return Measure(len(listings), filled, len(courses), len(listings) - len(known), len(links))


def judge(
    scrape: Scrape,
    source: Source,
    good_runs: Sequence[Measure],
    catalogue: Sequence[Listing],
    *,
    accept_drop: bool = False,
) -> Verdict:
    """`failed` is a scrape known to be incomplete. `held` only looks it, so a person may accept it.

    `good_runs` is newest first and holds no held or failed run, so bad runs never become the new normal.
    """
    now = measure(scrape.listings)
    if failures := scrape.failures or list(_gaps(scrape, source, now)):
        return Verdict("failed", failures)
    if accept_drop:
        return Verdict("ok", [])
    if recent := good_runs[:RECENT_RUNS]:
        reasons = [*_drop_since(recent, now, source), *_blanks(recent, now, source, "in recent good runs")]
        reasons = reasons or list(_same_links(recent, now, source))
    else:
        reasons = list(_unlike_catalogue(measure(catalogue), now, source))
    return Verdict("held" if reasons else "ok", reasons)


def _gaps(scrape: Scrape, source: Source, now: Measure) -> Iterator[str]:
    entries = now.count if scrape.entries is None else scrape.entries
    if not now.count:
        yield f"No courses were found{_selector(source, 'item')}."
    elif scrape.stated_total is not None and entries < scrape.stated_total:
        yield (
            f"The site states {scrape.stated_total:,} courses, but only {entries:,} were found"
            f"{_selector(source, 'item')}. Check the source's paging."
        )
    elif now.unknown > max(now.count / 2, A_FEW) or now.unknown == now.count:
        yield " ".join([f"The pages of {now.unknown:,} of {now.count:,} listings failed.", *scrape.warnings[:1]])


def _drop_since(recent: Sequence[Measure], now: Measure, source: Source) -> Iterator[str]:
    """Against the best recent run, so that a list cannot wear away a little at a time."""
    counts = [("courses", max(run.courses for run in recent), now.courses)]
    # A failed page hides how many listings its course has, so each is given the usual number.
    hidden = round(now.unknown * (recent[0].count / (recent[0].courses or recent[0].count or 1) - 1))
    counts.append(("listings", max(run.count for run in recent), now.count + hidden))
    for what, before, after in counts:
        if _is_sharp(before, after, source):
            yield f"Found {after:,} {what}{_selector(source, 'item')}, against {before:,} in a recent good run."
            return


def _same_links(recent: Sequence[Measure], now: Measure, source: Source) -> Iterator[str]:
    """After a redesign, the selector may find each course's "Apply" button."""
    before = max(run.links for run in recent)
    if now.links and before > max(A_FEW + now.links, 5 * now.links):
        yield (
            f"The listings have only {now.links:,} different {'links' if now.links > 1 else 'link'}"
            f"{_selector(source, 'url')}, "
            f"against {before:,} in a recent good run."
        )


def _unlike_catalogue(catalogue: Measure, now: Measure, source: Source) -> Iterator[str]:
    """A catalogue may name and split courses in its own way, and hold fields that the site never showed."""
    if _is_sharp(catalogue.courses, now.courses, source) and _is_sharp(catalogue.count, now.count, source):
        found = f"Found {now.courses:,} courses{_selector(source, 'item')}"
        yield f"{found}, against {catalogue.courses:,} in the catalogue."
    scraped = {field: share for field, share in catalogue.filled.items() if _selector(source, field)}
    yield from _blanks([catalogue._replace(filled=scraped)], now, source, "in the catalogue", floor=0)


def _is_sharp(before: int, after: int, source: Source) -> bool:
    lost = before - after
    more_than_a_few = lost > A_FEW or (lost > 1 and lost > before / 2)
    return more_than_a_few and lost > before * source.limits.drop_percent / 100


def _blanks(
    before: Sequence[Measure], now: Measure, source: Source, when: str, floor: float = BLANK_BELOW
) -> Iterator[str]:
    known = now.count - now.unknown
    for field in dict.fromkeys(field for run in before for field in run.filled):
        share = now.filled.get(field, 0)
        usual = max(run.filled.get(field, 0) for run in before)
        blank = round(known * (1 - share))
        if usual >= NEARLY_ALWAYS and share <= floor and (blank > A_FEW or (not share and blank > 1)):
            yield (
                f"The {field} is blank in {blank:,} of {known:,} listings{_selector(source, field)}, "
                f"but was {usual:.0%} filled {when}."
            )


def _selector(source: Source, key: str) -> str:
    """Where a message should send someone to look."""
    if key == "item":
        return f" with item `{source.item}`" if source.item else ""
    value = (source.fields.given() | (source.detail.fields.given() if source.detail else {})).get(key)
    return f" (read from {value})" if value else ""
