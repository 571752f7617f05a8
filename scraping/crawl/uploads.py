"""A sheet that a person hands over, read as a scrape."""

import threading
from functools import partial

from scraping.config.source import Source
from scraping.crawl.files import sheet_as_list
from scraping.crawl.outcome import Scrape
from scraping.crawl.scraper import as_listings
from scraping.errors import Stopped
from scraping.extract.headings import is_not_a_course
from scraping.reading.workers import parse_in_worker
from scraping.web.allowance import Allowance
from scraping.web.page import Page


def read_upload(data: bytes, source: Source, cancelled: threading.Event | None = None) -> Scrape:
    """Raises BadInput for a sheet that cannot be read."""
    allowance = Allowance(source.limits, cancelled or threading.Event())
    try:
        return parse_in_worker(partial(_parse, source=source), Page("The sheet", data), allowance)
    except Stopped as reason:
        return Scrape(failures=[f"{reason}."], was_turned_away=True)


def _parse(sheet: Page, source: Source) -> Scrape:
    listed = sheet_as_list(sheet.body, source)
    rows = [row for row in listed.rows if not is_not_a_course(row.get("name", ""))]
    warnings = list(listed.warnings)
    if left_out := len(listed.rows) - len(rows):
        warnings.append(f"Left out {left_out:,} rows whose names are not courses, such as error pages' headings.")
    return Scrape(as_listings(rows, source), warnings=warnings)
