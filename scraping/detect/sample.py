"""The few pages that detection asks for, all on the site of the address that it was given."""

from scraping.config.schema import Layout
from scraping.config.source import SCHEMA_ORG
from scraping.errors import PageFailed, ScrapeError
from scraping.extract.locators import Row, open_page, read_rows
from scraping.web.addresses import OwnSite, host_of
from scraping.web.page import Page
from scraping.web.visit import Visitor


class SiteSample:
    def __init__(self, url: str, scraper: Visitor, delay: float) -> None:
        self._site = OwnSite([url], ())
        self._scraper = scraper
        self._delay = delay
        self._pages: dict[str, Page] = {}

    def is_on_site(self, url: str) -> bool:
        return host_of(url) in self._site

    def get(self, url: str) -> Page:
        if not self.is_on_site(url):
            raise PageFailed(url, "is on another site")
        if url not in self._pages:
            self._pages[url] = self._scraper.fetch(url, delay=self._delay)
        return self._pages[url]

    def names_at(self, url: str, layout: Layout) -> set[str]:
        """Empty for a page that cannot be read."""
        try:
            return {row["name"] for row in courses_on(self.get(url), layout)}
        except ScrapeError:
            return set()


def courses_on(page: Page, layout: Layout) -> list[Row]:
    """As a scrape will read them."""
    scope = open_page(page, layout)
    is_stated = layout.item == SCHEMA_ORG
    rows = scope.stated_courses() if is_stated else read_rows(scope.items(str(layout.item)), layout.fields.given())
    return [row for row in rows if "name" in row]
