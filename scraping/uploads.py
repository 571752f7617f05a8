"""A sheet that a person hands over, read as a scrape."""

from matching.errors import BadInput
from scraping.headings import is_not_a_course
from scraping.outcome import Scrape
from scraping.sheets.reader import read_listings
from scraping.source import Source
from scraping.web.addresses import web_link


def read_upload(data: bytes, source: Source) -> Scrape:
    sheet = read_listings(data, source.sheet_options())
    named = {listing.source for listing in sheet.listings} - {""}
    if len(named) > 1 and source.name not in named:
        raise BadInput(f"The sheet covers {len(named)} sources, such as “{min(named)}”, and none is “{source.name}”.")
    distinct = {
        listing._replace(id="", source=source.name, url=web_link(listing.url), aliases=()): listing.id
        for listing in sheet.listings
        if listing.active and (len(named) < 2 or listing.source == source.name) and not is_not_a_course(listing.name)
    }
    return Scrape([listing._replace(id=row) for listing, row in distinct.items()], warnings=list(sheet.warnings))
