"""Trying a source out, and working one out from an address. Nothing is stored."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from matching.fields.registry import Fields
from matching.model.listing import Listing
from scraping import drafting
from scraping.config.source import Source
from scraping.crawl.outcome import Step
from scraping.crawl.scraper import Scraper
from scraping.health import judge

SAMPLED_DETAIL_PAGES = 5
SIDE_BY_SIDE = 8


class Preview(NamedTuple):
    """What a source reads today."""

    name: str
    status: str
    listings: Sequence[Listing]
    reasons: Sequence[str]
    warnings: Sequence[str]
    fields: Fields
    unsampled_pages: int


def preview(
    scraper: Scraper,
    source: Source,
    on_step: Callable[[Step], None] = lambda step: None,
    cancelled: threading.Event | None = None,
) -> Preview:
    scrape = scraper.scrape(source, on_step=on_step, cancelled=cancelled, sample=SAMPLED_DETAIL_PAGES)
    verdict = judge(scrape, source, [], [])
    named = [listing for listing in scrape.listings if listing.name]
    return Preview(
        source.name, verdict.status, named, verdict.reasons, scrape.warnings, source.declared, scrape.unsampled_pages
    )


def preview_all(scraper: Scraper, sources: Sequence[Source], on_step: Callable[[Step], None]) -> list[Preview]:
    """Side by side. Sources on one host share its pace."""
    previews: list[Preview] = []
    cancelled, pool = threading.Event(), ThreadPoolExecutor(SIDE_BY_SIDE, thread_name_prefix="preview")
    try:
        for found in pool.map(lambda source: preview(scraper, source, cancelled=cancelled), sources):
            previews.append(found)
            on_step(Step("Test the sources", "running", found.name, len(previews), len(sources)))
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)
    return previews


def detect(scraper: Scraper, url: str) -> str:
    """A source file for the course list at the address."""
    return drafting.detect(scraper, url)
