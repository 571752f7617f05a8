"""Trying a source out, and working one out from an address. Nothing is stored."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from matching.fields.registry import Fields
from matching.model.listing import Listing
from scraping.config.source import Source
from scraping.crawl.outcome import Step
from scraping.crawl.scraper import Scraper
from scraping.health import judge

SAMPLED_DETAIL_PAGES = 5


class Preview(NamedTuple):
    """What a source reads today."""

    name: str
    status: str
    listings: Sequence[Listing]
    reasons: Sequence[str]
    warnings: Sequence[str]
    fields: Fields


def preview(scraper: Scraper, source: Source, on_step: Callable[[Step], None] = lambda step: None) -> Preview:
    scrape = scraper.scrape(source, on_step=on_step, sample=SAMPLED_DETAIL_PAGES)
    verdict = judge(scrape, source, [], [])
    named = [listing for listing in scrape.listings if listing.name]
    return Preview(source.name, verdict.status, named, verdict.reasons, scrape.warnings, source.declared)


def detect(scraper: Scraper, url: str) -> str:
    """A source file for the course list at the address."""
    from scraping.detect.source import detect_source  # Slow to import, and seldom needed.

    return detect_source(url, scraper).text
