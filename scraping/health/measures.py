"""What is remembered of a good run. It holds counts and wordings, never keys, since a release may change those."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from matching.model.evidence import Hold
from matching.model.listing import Listing
from scraping.crawl.outcome import ListShape
from scraping.health.holds import Sign

RECENT_RUNS = 5


class Measure(NamedTuple):
    count: int  # type: ignore[assignment]
    filled: Mapping[str, float] = {}
    """For each field, the share of the fully read listings that have it."""
    courses: int = 0
    unknown: int = 0
    links: int = 0
    """How many different ones."""
    lists: Sequence[ListShape] = ()
    catalogued: int = 0
    """How many listings of the source the catalogue had."""
    reading: str = ""
    """A digest of the way in which it was read. Only scrapes that were read alike show that a value has moved."""

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> "Measure":
        return cls(**stored)._replace(lists=[ListShape(**shape) for shape in stored.get("lists", ())])


def measure(listings: Sequence[Listing]) -> Measure:
    known = [listing for listing in listings if not listing.note]
    counts = Counter(field for listing in known for field in listing.wordings())
    # Availability is often stated only while a course is closed, so its going blank proves nothing.
    filled = {field: count / len(known) for field, count in counts.items() if field not in ("name", "availability")}
    courses = {listing.name.casefold() or listing.url for listing in listings}
    links = {listing.url for listing in listings} - {""}
    return Measure(len(listings), filled, len(courses), len(listings) - len(known), len(links))


def remember(now: Measure, good_runs: Sequence[Measure], accepted: Sequence[Hold]) -> list[Measure]:
    """The runs to judge the next one by, newest first.

    The best are kept however old they are, so that a list cannot wear away a little at a time. Only a reviewer
    lowers the mark, and only for what they accepted.
    """
    signs = {hold.sign for hold in accepted}
    if signs & {Sign.DROP, Sign.REPLACED}:
        return [now]
    blank = {hold.field for hold in accepted if hold.sign == Sign.BLANK}
    runs = [now]
    for run in good_runs:
        filled = {field: share for field, share in run.filled.items() if field not in blank}
        links = now.links if Sign.SAME_LINKS in signs else run.links
        runs.append(run._replace(filled=filled, links=links, lists=()))
    best = [
        max(runs, key=lambda run: run.count),
        max(runs, key=lambda run: run.courses),
        max(runs, key=lambda run: run.links),
        *(_best_filled(runs, field) for field in {field for run in runs for field in run.filled}),
    ]
    return [run for age, run in enumerate(runs) if age < RECENT_RUNS or any(run is one for one in best)]


def _best_filled(runs: Sequence[Measure], field: str) -> Measure:
    return max(runs, key=lambda run: run.filled.get(field, 0))
