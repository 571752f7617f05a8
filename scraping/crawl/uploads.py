"""A sheet that a person hands over, read as a scrape."""

from scraping.config.source import Source
from scraping.crawl.files import sheet_as_list
from scraping.crawl.outcome import Scrape
from scraping.crawl.scraper import as_listings
from scraping.extract.headings import is_not_a_course


def read_upload(data: bytes, source: Source) -> Scrape:
    listed = sheet_as_list(data, source)
    rows = [row for row in listed.rows if not is_not_a_course(row.get("name", ""))]
    warnings = list(listed.warnings)
    if left_out := len(listed.rows) - len(rows):
        warnings.append(f"Left out {left_out:,} rows whose names are not courses, such as error pages' headings.")
    return Scrape(as_listings(rows, source), warnings=warnings)
