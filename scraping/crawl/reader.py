"""Reads the pages of a scrape. Each is fetched here, and parsed in a worker unless it is unchanged.

In workers, parsing uses every core, and a costly selector can be ended.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, Protocol, TypeVar

from scraping.config.schema import Layout
from scraping.crawl.cache import CacheEntry, ParsedPage, ScrapeCache, digest_of_page, digest_of_sheets
from scraping.crawl.style_sheets import StyleSheets, parse_style_sheet, sheet_links
from scraping.crawl.validators import Validators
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
    kind: str
    """Whether it is a list, a detail page or something else."""
    parse: Callable[[Page], ParsedPage]
    page: Page
    digest: str
    sheet_links: list[str]
    kept: CacheEntry | None

    @property
    def sheets_digest(self) -> str:
        return digest_of_sheets(self.page.style_sheets or ())

    @property
    def from_cache(self) -> ParsedPage | None:
        """If it is of this very page, in these very styles."""
        kept = self.kept
        is_same = kept and (kept.page_digest, kept.sheets_digest) == (self.digest, self.sheets_digest)
        return kept.parsed if kept and is_same else None


class ScrapeReader:
    def __init__(
        self, visit: Visit, cache: ScrapeCache | None, *, with_quotes: bool, uses_workers: bool = True
    ) -> None:
        self._uses_workers = uses_workers
        self.quoting = visit.fetcher.secrets.echoes if with_quotes else None
        self.allowance = visit.fetcher.allowance
        self._visit, self.cache = visit, cache
        self._own_workers = Turns(CORES)
        self._validators = Validators(cache) if cache else None
        self._sheets = StyleSheets(visit.fetcher, self._read_style_sheet, cache)

    def close(self) -> None:
        """Keeps what was learnt of the site for the next scrape."""
        self._sheets.remember()
        if self._validators:
            self._validators.remember()
        if self.cache:
            self.cache.save()

    def page(self, request: Request, layout: Layout) -> Page:
        """With its style sheets, for a caller that does its own parsing."""
        return self._with_sheets(self._visit.get(request, layout), request, layout)[0]

    def read(self, request: Request, layout: Layout, parse: Callable[[Page], ParsedPage], about: object) -> ParsedPage:
        [outcome] = self.read_together([self.fetch(request, layout, parse, about)])
        if isinstance(outcome, PageFailed):
            raise outcome
        return outcome

    def fetch(self, request: Request, layout: Layout, parse: Callable[[Page], ParsedPage], about: object) -> Fetched:
        kept = self.cache.get(request, about) if self.cache else None
        if not kept and self._uses_workers:
            FOR_RUNS.warm_up()
        kind = type(layout).__name__
        page = self._visit.get(request, layout, self._as_known(kept, kind) if kept else None)
        if kept and page.is_unchanged:
            return Fetched(request, about, kind, parse, page, kept.page_digest, kept.sheet_links, kept)
        page, links = self._with_sheets(page, request, layout)
        return Fetched(request, about, kind, parse, page, digest_of_page(page), links, kept)

    def read_together(self, pages: Sequence[Fetched]) -> list[ParsedPage | PageFailed]:
        parsed = iter(self._parse([each for each in pages if not each.from_cache]))
        outcomes = [(each, each.from_cache or next(parsed)) for each in pages]
        return [self._keep(each, outcome) if isinstance(outcome, ParsedPage) else outcome for each, outcome in outcomes]

    def _as_known(self, kept: CacheEntry, kind: str) -> Page | None:
        """As much of the page as is needed to ask whether it has changed, or None if it must be downloaded."""
        if not (validators := self._validators and self._validators.to_send(kept, kind)):
            return None
        sheets = self._sheets.at(kept.sheet_links, kept.parsed.url)
        if digest_of_sheets(sheets) != kept.sheets_digest:
            return None
        return Page(kept.parsed.url, b"", validators=validators, next_url=kept.parsed.next_url, style_sheets=sheets)

    def _with_sheets(self, page: Page, request: Request, layout: Layout) -> tuple[Page, list[str]]:
        if page.style_sheets is not None or not request.is_page or layout.kind != "html" or layout.embedded:
            return page, []
        links = sheet_links(page)
        return replace(page, style_sheets=self._sheets.at(links, page.url)), links

    def _read_style_sheet(self, link: str) -> ParsedPage:
        return self.read(Request(link, attempts=2, is_page=False), Layout(), parse_style_sheet, about="style sheet")

    def _parse(self, pages: Sequence[Fetched]) -> list[ParsedPage | PageFailed]:
        work = [(each.parse, each.page) for each in pages]
        if not (work and self._uses_workers):
            return _parse_each(work)[1]
        with self._own_workers.take(self.allowance.check_not_stopped):
            return _parse_together(work, self.allowance)

    def _keep(self, fetched: Fetched, parsed: ParsedPage) -> ParsedPage:
        keyed = self._visit.fetcher.secrets.keyed_links
        links = (row["url"] for row in parsed.rows if "url" in row)
        public_ids = keyed.ids_published(fetched.page.body, links) or parsed.public_ids
        keyed.public_ids.update(public_ids)
        parsed = replace(parsed, next_url=fetched.page.next_url, public_ids=public_ids)
        if self.cache and self._validators:
            latest = _entry(fetched, parsed, self._validators.run)
            self._validators.learn(fetched.kept, latest, fetched.kind, fetched.page.body)
            if latest != fetched.kept:
                self.cache.put(fetched.request, fetched.about, latest)
        return parsed


def _entry(fetched: Fetched, parsed: ParsedPage, run: int) -> CacheEntry:
    if fetched.kept and fetched.page.is_unchanged:
        return fetched.kept._replace(parsed=parsed)
    # A page that gave nothing may be a challenge, and one that broke off may be whole next time.
    is_sound = (parsed.rows or parsed.links or not fetched.request.is_page) and not parsed.is_cut_off
    validators = fetched.page.validators if is_sound else {}
    downloaded_in = run if validators else 0
    return CacheEntry(parsed, fetched.digest, validators, downloaded_in, fetched.sheet_links, fetched.sheets_digest)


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
