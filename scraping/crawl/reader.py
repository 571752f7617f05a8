"""Reads the pages of a scrape. Each is fetched here, and parsed in a worker unless it is unchanged.

In workers, parsing uses every core, and a costly selector can be ended.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, Protocol, TypeVar

from scraping.config.schema import Layout
from scraping.crawl.cache import CacheEntry, ParsedPage, ScrapeCache, digest_of_page
from scraping.errors import PageFailed, Stopped
from scraping.web.fetcher import Request
from scraping.web.pacing import Allowance, Turns
from scraping.web.page import Page
from scraping.web.secrets import Echoes
from scraping.web.visit import Visit
from scraping.workers import CORES, FOR_RUNS, TookTooLong

Answer = TypeVar("Answer")
PAGE_SECONDS = 60
"""For any page, and as much again for each megabyte. An ordinary page takes a few hundredths of a second."""


class Reader(Protocol):
    quoting: Echoes | None
    """Given if rows are to carry the words around their values: what to blank out of those words."""

    def read(self, request: Request, layout: Layout, parse: Callable[[Page], ParsedPage], about: object) -> ParsedPage:
        """`parse` must pickle. `about` is plain data: whatever it depends on besides the page and the source."""


class Fetched(NamedTuple):
    """A page that is yet to be read."""

    request: Request
    about: object
    parse: Callable[[Page], ParsedPage]
    page: Page
    digest: str
    kept: CacheEntry | None

    @property
    def from_cache(self) -> ParsedPage | None:
        """If it is of this very page."""
        return self.kept.parsed if self.kept and self.kept.page_digest == self.digest else None


class ScrapeReader:
    def __init__(
        self, visit: Visit, cache: ScrapeCache | None, *, with_quotes: bool, uses_workers: bool = True
    ) -> None:
        self._uses_workers = uses_workers
        self.quoting = visit.fetcher.secrets.echoes if with_quotes else None
        self.allowance = visit.fetcher.allowance
        self._visit, self._cache = visit, cache
        self._own_workers = Turns(CORES)

    def read(self, request: Request, layout: Layout, parse: Callable[[Page], ParsedPage], about: object) -> ParsedPage:
        [outcome] = self.read_together([self.fetch(request, layout, parse, about)])
        if isinstance(outcome, PageFailed):
            raise outcome
        return outcome

    def fetch(self, request: Request, layout: Layout, parse: Callable[[Page], ParsedPage], about: object) -> Fetched:
        kept = self._cache.get(request, about) if self._cache else None
        if not kept and self._uses_workers:
            FOR_RUNS.warm_up()
        page = self._visit.get(request, layout, kept.page if kept else None)
        digest = kept.page_digest if kept and page.is_unchanged else digest_of_page(page)
        return Fetched(request, about, parse, page, digest, kept)

    def read_together(self, pages: Sequence[Fetched]) -> list[ParsedPage | PageFailed]:
        parsed = iter(self._parse([each for each in pages if not each.from_cache]))
        outcomes = [(each, each.from_cache or next(parsed)) for each in pages]
        return [self._keep(each, outcome) if isinstance(outcome, ParsedPage) else outcome for each, outcome in outcomes]

    def _parse(self, pages: Sequence[Fetched]) -> list[ParsedPage | PageFailed]:
        work = [(each.parse, each.page) for each in pages]
        if not (work and self._uses_workers):
            return _parse_each(work)[1]
        with self._own_workers.take(self.allowance.check_not_stopped):
            return _parse_together(work, self.allowance)

    def _keep(self, fetched: Fetched, parsed: ParsedPage) -> ParsedPage:
        parsed = replace(parsed, next_url=fetched.page.next_url)
        # A page that gave nothing may be a challenge. Like one that broke off, it could be revalidated for ever.
        is_sound = (parsed.rows or parsed.links) and not parsed.is_cut_off
        latest = CacheEntry(parsed, fetched.digest, fetched.page.validators if is_sound else {})
        if self._cache and latest != fetched.kept:
            self._cache.put(fetched.request, fetched.about, latest)
        return parsed


def parse_in_worker(parse: Callable[[Page], Answer], page: Page, allowance: Allowance) -> Answer:
    [outcome] = _parse_together([(parse, page)], allowance)
    if isinstance(outcome, PageFailed):
        raise outcome
    return outcome


def _parse_together(
    pages: Sequence[tuple[Callable[[Page], Answer], Page]], allowance: Allowance
) -> list[Answer | PageFailed]:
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


def _parse_each(pages: Sequence[tuple[Callable[[Page], Answer], Page]]) -> tuple[float, list[Answer | PageFailed]]:
    started = time.monotonic()  # All the processes of a machine share this clock.
    outcomes: list[Answer | PageFailed] = []
    for parse, page in pages:
        try:
            outcomes.append(parse(page))
        except PageFailed as failure:
            outcomes.append(failure)
    return started, outcomes
