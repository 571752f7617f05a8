"""Reads a CSV or Excel file at an address."""

from collections.abc import Iterator

from matching.errors import BadInput
from scraping.errors import PageFailed
from scraping.headings import check_page
from scraping.lists import ListPage
from scraping.paging import page_request
from scraping.schema import Fields
from scraping.source import Source
from scraping.web.addresses import web_link
from scraping.web.reader import Reader


def read_sheet(reader: Reader, source: Source, url: str) -> Iterator[ListPage]:
    from scraping.sheets.reader import read_listings  # Slow to import, and few sources need it.

    page = reader.get(page_request(source, url), source)
    if page.body.lstrip().startswith(b"<"):
        check_page(page)
    try:
        sheet = read_listings(page.body, source.sheet_options())
    except BadInput as error:
        raise PageFailed(page.url, f"cannot be read as a sheet: {str(error).rstrip('.')}") from None
    reader.keep(page)
    # One sheet may serve several sources, with a column that says whose each row is.
    own = [listing for listing in sheet.listings if listing.source == source.name] or sheet.listings
    listings = [listing._replace(url=web_link(listing.url)) for listing in own if listing.active]
    if not listings:
        raise PageFailed(page.url, "has no courses")
    fields = tuple(Fields.model_fields)
    yield ListPage([{field: text for field in fields if (text := getattr(each, field))} for each in listings])
