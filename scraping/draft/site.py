"""The site as drafting sees it. Each page is read several times, and downloaded once."""

from collections.abc import Callable
from dataclasses import replace

from scraping.config.schema import Layout
from scraping.config.source import SCHEMA_ORG, Source
from scraping.crawl.cache import ParsedPage
from scraping.errors import PageFailed, PageRefused, ScrapeError, Stopped
from scraping.extract.locators import Row, open_page, read_rows
from scraping.web.addresses import OwnSite, host_of
from scraping.web.fetcher import Request
from scraping.web.page import Page
from scraping.web.secrets import Echoes

Download = Callable[[Source, Request, Layout], Page]

MOST_KEPT_PARSED = 60
MOST_KEPT_BYTES = 100_000_000
MOST_REFUSALS = 3
"""In a row. After that the site is asked for nothing more."""


class Site:
    """Pages are asked for as `source` asks: with its hosts, headers, delay and limits."""

    quoting: Echoes | None = None

    def __init__(self, downloads: "Downloads", source: Source) -> None:
        self._downloads, self.source = downloads, source
        self.pages_read: list[Page] = []
        """The first of those that were read as part of a list."""

    def has(self, url: str) -> bool:
        return host_of(url) in OwnSite(self.source.url, self.source.hosts)

    def page(self, url: str, layout: Layout | None = None) -> Page:
        """With no layout, in the browser if the source uses it."""
        if not self.has(url):
            raise PageFailed(url, "is on another site")
        return self.get(Request(url), layout or Layout(browser=self.source.browser))

    def names_at(self, url: str, layout: Layout) -> set[str]:
        """Empty for a page that cannot be read."""
        try:
            return names_on(self.page(url, layout if layout.browser else None), layout)
        except ScrapeError:
            return set()

    def get(self, request: Request, layout: Layout) -> Page:
        return self._downloads.get(self.source, request, layout)

    def read(self, request: Request, layout: Layout, parse: Callable[[Page], ParsedPage], about: object) -> ParsedPage:
        """As the readers of lists ask for a page."""
        page = self.get(request, layout)
        if len(self.pages_read) < MOST_KEPT_PARSED:
            self.pages_read.append(page)
        return replace(parse(page), next_url=page.next_url)


class Downloads:
    """`download` goes through the scraper, and so shares its robots.txt, pace, address guard and proxy."""

    def __init__(self, download: Download) -> None:
        self._get = download
        self._answers: dict[object, Page | PageFailed] = {}
        self._bytes = 0
        self._refusals: list[PageRefused] = []

    def get(self, source: Source, request: Request, layout: Layout) -> Page:
        key = request.url, request.body, layout.browser, layout.load_more
        answer = self._answers.get(key) or self._download(source, request, layout)
        if key not in self._answers and self._bytes < MOST_KEPT_BYTES:
            self._answers[key] = answer
            self._bytes += len(answer.body) if isinstance(answer, Page) else 0
        if isinstance(answer, PageFailed):
            raise answer
        # A page holds on to its parsed tree, which is many times its size. A copy is let go of after use.
        return answer if len(self._answers) <= MOST_KEPT_PARSED else replace(answer)

    def _download(self, source: Source, request: Request, layout: Layout) -> Page | PageFailed:
        if len(self._refusals) >= MOST_REFUSALS:
            raise Stopped(str(self._refusals[-1]))
        try:
            answer: Page | PageFailed = self._get(source, request, layout)
        except PageFailed as failure:
            answer = failure
        self._refusals = [*self._refusals, answer] if isinstance(answer, PageRefused) else []
        return answer


def courses_on(page: Page, layout: Layout) -> list[Row]:
    """As a scrape will read them."""
    scope = open_page(page, layout)
    is_stated = layout.item == SCHEMA_ORG
    rows = scope.stated_courses() if is_stated else read_rows(scope.items(str(layout.item)), layout.fields.given())
    return [row for row in rows if "name" in row]


def names_on(page: Page, layout: Layout) -> set[str]:
    """Empty for a page that the layout cannot read."""
    try:
        return {row["name"] for row in courses_on(page, layout)}
    except PageFailed:
        return set()
