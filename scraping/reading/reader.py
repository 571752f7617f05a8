"""Reads the pages of one scrape: each is fetched here, and parsed in a worker unless it is unchanged."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from scraping.config.sections import Layout
from scraping.errors import PageFailed
from scraping.reading.cache import Kept, KeptReadings, digest_of_page
from scraping.reading.reading import Reading
from scraping.reading.workers import parse_together
from scraping.web.fetcher import Request
from scraping.web.pacing import Turns
from scraping.web.page import Page
from scraping.web.visit import Visit
from scraping.workers import CORES, FOR_RUNS


class Fetched(NamedTuple):
    """A page that is yet to be read."""

    request: Request
    about: object
    parse: Callable[[Page], Reading]
    page: Page
    digest: str
    kept: Kept | None

    @property
    def kept_reading(self) -> Reading | None:
        """If it is of this very page."""
        return self.kept.reading if self.kept and self.kept.page_digest == self.digest else None


class ScrapeReader:
    def __init__(self, visit: Visit, readings: KeptReadings | None, *, with_quotes: bool) -> None:
        self.quoting = visit.fetcher.secrets.echoes if with_quotes else None
        self.allowance = visit.fetcher.allowance
        self._visit, self._readings = visit, readings
        self._own_workers = Turns(CORES)

    def read(self, request: Request, layout: Layout, parse: Callable[[Page], Reading], about: object) -> Reading:
        [outcome] = self.read_together([self.fetch(request, layout, parse, about)])
        if isinstance(outcome, PageFailed):
            raise outcome
        return outcome

    def fetch(self, request: Request, layout: Layout, parse: Callable[[Page], Reading], about: object) -> Fetched:
        kept = self._readings.get(request, about) if self._readings else None
        if not kept:
            FOR_RUNS.warm_up()
        page = self._visit.get(request, layout, kept.page if kept else None)
        digest = kept.page_digest if kept and page.is_unchanged else digest_of_page(page)
        return Fetched(request, about, parse, page, digest, kept)

    def read_together(self, pages: Sequence[Fetched]) -> list[Reading | PageFailed]:
        parsed = iter(self._parse([each for each in pages if not each.kept_reading]))
        outcomes = [(each, each.kept_reading or next(parsed)) for each in pages]
        return [self._keep(each, outcome) if isinstance(outcome, Reading) else outcome for each, outcome in outcomes]

    def _parse(self, pages: Sequence[Fetched]) -> list[Reading | PageFailed]:
        if not pages:
            return []
        with self._own_workers.take(self.allowance.check_not_stopped):
            return parse_together([(each.parse, each.page) for each in pages], self.allowance)

    def _keep(self, fetched: Fetched, reading: Reading) -> Reading:
        reading = replace(reading, next_url=fetched.page.next_url)
        # A page that gave nothing may be a challenge. Like one that broke off, it could be revalidated for ever.
        is_sound = (reading.rows or reading.links) and not reading.is_cut_off
        latest = Kept(reading, fetched.digest, fetched.page.validators if is_sound else {})
        if self._readings and latest != fetched.kept:
            self._readings.put(fetched.request, fetched.about, latest)
        return reading
