"""Parses pages in child processes, where they use every core and a costly selector can be ended."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from scraping.errors import PageFailed, Stopped
from scraping.web.allowance import Allowance
from scraping.web.page import Page
from scraping.workers import FOR_RUNS, TookTooLong, preload

Parsed = TypeVar("Parsed")

PAGE_SECONDS = 60
"""For any page, and as much again for each megabyte. An ordinary page takes a few hundredths of a second."""

preload("scraping.crawl.scraper")


def parse_in_worker(parse: Callable[[Page], Parsed], page: Page, allowance: Allowance) -> Parsed:
    [outcome] = parse_together([(parse, page)], allowance)
    if isinstance(outcome, PageFailed):
        raise outcome
    return outcome


def parse_together(
    pages: Sequence[tuple[Callable[[Page], Parsed], Page]], allowance: Allowance
) -> list[Parsed | PageFailed]:
    """In one worker. The time that it takes is the scrape's own, and the time spent waiting for a worker is not."""
    allowance.check()
    largest = max((page for _, page in pages), key=lambda page: len(page.body))
    allowed = PAGE_SECONDS * (1 + len(largest.body) // 1_000_000)
    asked, left = time.monotonic(), allowance.seconds_left
    try:
        started, outcomes = FOR_RUNS.run(
            partial(_parse_each, pages), allowance.check_not_stopped, min(allowed, max(left, 0.01))
        )
    except TookTooLong:
        if left < allowed:
            raise allowance.out_of_time() from None
        which = largest.url[:300] if len(pages) == 1 else f"{largest.url[:300]} and {len(pages) - 1} more"
        raise Stopped(
            f"{which} took more than {allowed:g} s to read. If the source has a costly selector, simplify it"
        ) from None
    allowance.excuse(asked, started)
    return outcomes


def _parse_each(pages: Sequence[tuple[Callable[[Page], Parsed], Page]]) -> tuple[float, list[Parsed | PageFailed]]:
    started = time.monotonic()  # All the processes of a machine share this clock.
    outcomes: list[Parsed | PageFailed] = []
    for parse, page in pages:
        try:
            outcomes.append(parse(page))
        except PageFailed as failure:
            outcomes.append(failure)
    return started, outcomes
