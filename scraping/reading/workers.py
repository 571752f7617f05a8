"""Parses pages in child processes, where they use every core and a costly selector can be ended."""

import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from matching.workers import CORES, TookTooLong, Workers
from scraping.errors import ScrapeError, Stopped
from scraping.web.allowance import Allowance
from scraping.web.page import Page

Parsed = TypeVar("Parsed")

PAGE_SECONDS = 60
"""For any page, and as much again for each megabyte. An ordinary page takes a few hundredths of a second."""

# A scrape uses at most one worker for each core, so some are left while a costly source has all that it may.
WORKERS = Workers("scraping.crawl.scraper", CORES + 2)


def parse_in_worker(parse: Callable[[Page], Parsed], page: Page, allowance: Allowance) -> Parsed:
    """The time that it takes is the scrape's own. The time spent waiting for a worker is not."""
    allowance.check()
    allowed = PAGE_SECONDS * (1 + len(page.body) // 1_000_000)
    asked, left = time.monotonic(), allowance.seconds_left
    try:
        started, outcome = WORKERS.run(
            partial(_timed, parse, page), allowance.check_not_stopped, min(allowed, max(left, 0.01))
        )
    except TookTooLong:
        if left < allowed:
            raise allowance.out_of_time() from None
        raise Stopped(
            f"{page.url[:300]} took more than {allowed:g} s to read. If the source has a costly selector, simplify it"
        ) from None
    allowance.excuse(asked, started)
    if isinstance(outcome, ScrapeError):
        raise outcome
    return outcome


def _timed(parse: Callable[[Page], Parsed], page: Page) -> tuple[float, Parsed | ScrapeError]:
    started = time.monotonic()  # All the processes of a machine share this clock.
    try:
        return started, parse(page)
    except ScrapeError as failure:
        return started, failure
