"""Puts the checks together, and sets what they find against what a reviewer has accepted."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from matching.model.evidence import Hold
from matching.model.listing import Listing
from scraping.config.credentials import without_credentials
from scraping.config.source import Source
from scraping.crawl.outcome import Scrape
from scraping.health.completeness import incomplete, unlike_catalogue, unlike_good_runs
from scraping.health.holds import A_FEW, Sign, with_item
from scraping.health.measures import Measure, measure
from scraping.health.plausibility import closed_at_once, implausible, replaced

# A reviewer accepted the drop that they saw, not a further one.
ACCEPTED_SHARE = 0.95


class Verdict(NamedTuple):
    status: Literal["ok", "held", "failed"]
    reasons: list[str]
    holds: Sequence[Hold] = ()
    """For an `ok` scrape, those that were accepted."""


class Acceptance(NamedTuple):
    """A held run that a reviewer called real."""

    scraped: int
    holds: Sequence[Hold]

    def covers(self, hold: Hold, listings: Sequence[Listing]) -> bool:
        """Only what the reviewer saw: the same sign in the same field, with their example still on the site."""
        if len(listings) < self.scraped * ACCEPTED_SHARE:
            return False
        return any(
            not seen.example or any(listing.wordings().get(seen.field) == seen.example for listing in listings)
            for seen in self.holds
            if (seen.sign, seen.field) == (hold.sign, hold.field)
        )


def judge(
    scrape: Scrape,
    source: Source,
    good_runs: Sequence[Measure],
    before: Sequence[Listing],
    *,
    also: Sequence[Hold] = (),
    acceptance: Acceptance | None = None,
    tracks_availability: bool = True,
) -> Verdict:
    """`failed` is a scrape known to be incomplete. `held` only looks wrong, so a person may accept it.

    `good_runs` is newest first and holds no held or failed run, so bad runs never become the new normal. `before` is
    the last good scrape or, with no good run, the catalogue, in which a listing with a note is not expected on the
    site. `also` is what the caller has found for itself.
    """
    now = measure(scrape.listings)
    if failures := scrape.failures or list(_gaps(scrape, source, now)):
        return Verdict("failed", failures)
    holds = [*also, *_holds(scrape, source, now, good_runs, before)]
    holds = [hold for hold in holds if not (hold.sign == Sign.BLANK and hold.field in scrape.unread_fields)]
    if tracks_availability:
        holds += closed_at_once(before, scrape.listings, source)
    holds = [hold._replace(reason=without_credentials(hold.reason)) for hold in holds]
    if all(acceptance and acceptance.covers(hold, scrape.listings) for hold in holds):
        return Verdict("ok", [], holds)
    return Verdict("held", [hold.reason for hold in holds], holds)


def _holds(
    scrape: Scrape, source: Source, now: Measure, good_runs: Sequence[Measure], before: Sequence[Listing]
) -> Iterator[Hold]:
    expected = [listing for listing in before if not listing.note]
    if good_runs:
        yield from unlike_good_runs(good_runs, now, source)
    else:
        yield from unlike_catalogue(measure(expected), now, source)
    yield from incomplete(scrape, good_runs[0].lists if good_runs else (), expected, source)
    yield from replaced(before, scrape.listings, source, is_first=not good_runs)
    yield from implausible(before, scrape.listings, source, is_first=not good_runs)


def _gaps(scrape: Scrape, source: Source, now: Measure) -> Iterator[str]:
    entries = now.count if scrape.entries is None else scrape.entries
    if not now.count:
        yield f"No courses were found{with_item(source)}."
    elif scrape.stated_total is not None and entries < scrape.stated_total:
        yield (
            f"The site states {scrape.stated_total:,} courses, but only {entries:,} were found"
            f"{with_item(source)}. Check the source's paging."
        )
    elif now.unknown > max(now.count / 2, A_FEW) or now.unknown == now.count:
        yield " ".join([f"The pages of {now.unknown:,} of {now.count:,} listings failed.", *scrape.warnings[:1]])
