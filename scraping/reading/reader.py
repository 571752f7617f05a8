"""Reads the pages of one scrape: each is fetched here, and parsed in a worker unless it is unchanged."""

from collections.abc import Callable
from dataclasses import replace

from matching.workers import CORES
from scraping.config.sections import Layout
from scraping.reading.cache import Kept, KeptReadings, digest_of_page
from scraping.reading.reading import Reading
from scraping.reading.workers import WORKERS, parse_in_worker
from scraping.web.fetcher import Request
from scraping.web.pacing import Turns
from scraping.web.page import Page
from scraping.web.visit import Visit


class ScrapeReader:
    def __init__(self, visit: Visit, readings: KeptReadings | None, *, with_quotes: bool) -> None:
        self.quoting = visit.fetcher.secrets.echoes if with_quotes else None
        self.allowance = visit.fetcher.allowance
        self._visit, self._readings = visit, readings
        self._own_workers = Turns(CORES)

    def read(self, request: Request, layout: Layout, parse: Callable[[Page], Reading], about: object) -> Reading:
        kept = self._readings.get(request, about) if self._readings else None
        if not kept:
            WORKERS.warm_up()
        page = self._visit.get(request, layout, kept.page if kept else None)
        if not self._readings:
            return self._parse(parse, page)
        digest = kept.page_digest if kept and page.is_unchanged else digest_of_page(page)
        if kept and kept.page_digest == digest:
            reading = replace(kept.reading, next_url=page.next_url)
        else:
            reading = self._parse(parse, page)
        # A page that gave nothing may be a challenge, which could be revalidated for ever.
        latest = Kept(reading, digest, page.validators if reading.rows or reading.links else {})
        if latest != kept:
            self._readings.put(request, about, latest)
        return reading

    def _parse(self, parse: Callable[[Page], Reading], page: Page) -> Reading:
        with self._own_workers.take(self.allowance.check_not_stopped):
            return replace(parse_in_worker(parse, page, self.allowance), next_url=page.next_url)
