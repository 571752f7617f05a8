"""The pages that learning asks for. It reads each several times, and downloads it once."""

import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace

from scraping.config.schema import Layout
from scraping.config.source import Source
from scraping.crawl.cache import ParsedPage
from scraping.crawl.lists import ListPage
from scraping.crawl.scraper import READERS
from scraping.errors import PageMissing, PageRefused, ScrapeError, Stopped
from scraping.web.fetcher import Request
from scraping.web.page import Page
from scraping.web.secrets import Echoes
from scraping.web.visit import Visiting, Visitor

MOST_KEPT = 60
MOST_REFUSALS = 3
"""In a row. After that the site is asked for nothing more."""
_ACCESS = ("hosts", "headers", "delay", "limits")


@dataclass
class _PagesRead:
    answers: dict[object, Page | PageMissing] = field(default_factory=dict)
    latest: list[Page] = field(default_factory=list)
    refusals: list[ScrapeError] = field(default_factory=list)


class RememberingScraper(Visitor):
    """Shares the scraper's robots.txt, pace, address guard and proxy."""

    def __init__(self, scraper: Visitor, like: Source | None = None) -> None:
        """Pages are asked for as the source `like` asks: with its hosts, headers, delay, limits and browser."""
        self._scraper = scraper
        self._like = like
        self._memory = _PagesRead()

    @property
    def latest(self) -> list[Page]:
        """The pages that the latest call read, as far as they were kept."""
        return self._memory.latest

    def raise_refusal(self) -> None:
        """If the latest request was turned away, or the work was cancelled."""
        if self._memory.refusals:
            raise self._memory.refusals[-1]

    def fetch(self, url: str, *, delay: float = 1, browser: bool = False) -> Page:
        return super().fetch(url, delay=delay, browser=browser or bool(self._like and self._like.browser))

    def page(self, url: str, source: Source, layout: Layout) -> Page:
        """One page, as a scrape of the source would get it."""
        with closing(self.visit(source)) as reader:
            return reader.get(Request(url), layout)

    def read_list(self, source: Source) -> list[ListPage]:
        with closing(self.visit(source)) as reader:
            return [page for url in source.url for page in READERS[source.kind](reader, source, url)]

    def visit(self, source: Source, cancelled: threading.Event | None = None) -> "_RememberedVisit":
        if self._like:
            source = source.model_copy(update={key: getattr(self._like, key) for key in _ACCESS})
        self._memory.latest = []
        return _RememberedVisit(self._scraper.visit(source, cancelled), self._memory)


class _RememberedVisit:
    quoting: Echoes | None = None

    def __init__(self, visit: Visiting, memory: _PagesRead) -> None:
        self._visit, self._memory = visit, memory

    def read(self, request: Request, layout: Layout, parse: Callable[[Page], ParsedPage], about: object) -> ParsedPage:
        """In this process, which is learning's own."""
        page = self.get(request, layout)
        return replace(parse(page), next_url=page.next_url)

    def close(self) -> None:
        self._visit.close()

    def get(self, request: Request, layout: Layout) -> Page:
        answers, key = self._memory.answers, (request.url, request.body, layout.browser, layout.load_more)
        answer = answers.get(key) or self._download(request, layout)
        if len(answers) < MOST_KEPT:
            answers[key] = answer
        if isinstance(answer, PageMissing):
            raise answer
        if key in answers or not self._memory.latest:
            self._memory.latest.append(answer)
        return answer

    def _download(self, request: Request, layout: Layout) -> Page | PageMissing:
        refusals = self._memory.refusals
        if len(refusals) >= MOST_REFUSALS:
            raise Stopped(str(refusals[-1]))
        try:
            answer: Page | PageMissing = self._visit.get(request, layout)
        except PageMissing as missing:
            answer = missing
        except (PageRefused, Stopped) as refusal:
            refusals.append(refusal)
            raise
        refusals.clear()
        return answer
