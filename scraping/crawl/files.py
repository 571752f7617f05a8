"""Reads a sheet as a source's list: a file at an address, or one that a person hands over."""

import csv
import io
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from w3lib.encoding import http_content_type_encoding

from matching.errors import BadInput
from scraping.config.source import Source
from scraping.crawl.cache import ParsedPage
from scraping.crawl.lists import ListPage
from scraping.crawl.paging import page_request
from scraping.crawl.reader import Reader
from scraping.errors import PageFailed
from scraping.extract.headings import check_page
from scraping.sheets.files import WORKBOOK_SIGNATURES, is_pdf
from scraping.web.addresses import web_link
from scraping.web.page import Page

_LAST_CHARACTERS = 20_000


def read_sheet(reader: Reader, source: Source, url: str) -> Iterator[ListPage]:
    sheet = reader.read(page_request(source, url), source, partial(parse_sheet, source=source), about="sheet")
    yield ListPage(sheet.rows, warnings=sheet.warnings, url=sheet.url, is_cut_off=sheet.is_cut_off)


def parse_sheet(page: Page, source: Source) -> ParsedPage:
    if page.body.lstrip().startswith(b"<"):
        check_page(page)
    try:
        listed = sheet_as_list(page.body, source, http_content_type_encoding(page.content_type))
    except BadInput as error:
        raise PageFailed(page.url, f"cannot be read as a sheet: {str(error).rstrip('.')}") from None
    is_text = not (page.body.startswith(WORKBOOK_SIGNATURES) or is_pdf(page.body))
    return ParsedPage(page.url, listed.rows, warnings=listed.warnings, is_cut_off=is_text and _is_cut_off(page.text))


def sheet_as_list(data: bytes, source: Source, served_as: str | None = None) -> ListPage:
    from scraping.sheets.reader import read_listings  # Slow to import, and few sources need it.

    sheet = read_listings(data, replace(source.sheet_options(), served_as=served_as))
    # One sheet may serve several sources, with a column that says whose each row is.
    named = {listing.source for listing in sheet.listings} - {""}
    if len(named) > 1 and source.name not in named:
        raise BadInput(f"The sheet covers {len(named)} sources, such as “{min(named)}”, and none is “{source.name}”.")
    own = (listing for listing in sheet.listings if len(named) < 2 or listing.source == source.name)
    listings = [
        listing.with_values({field: web_link(listing.value(field)) for field in source.declared.links})
        for listing in own
        if listing.active
    ]
    if not listings:
        raise BadInput("The sheet has no courses.")
    return ListPage([listing.wordings() for listing in listings], warnings=sheet.warnings)


def _is_cut_off(text: str) -> bool:
    """The last line is unfinished, and has fewer cells than the lines above it, which all have as many."""
    if text.endswith(("\n", "\r")) or text.lstrip().startswith(("[", "{")):
        return False
    lines = text[-_LAST_CHARACTERS:].partition("\n")[2]
    for separator in ",;\t|":
        widths = [len(row) for row in csv.reader(io.StringIO(lines, newline=""), delimiter=separator)]
        if len(widths) > 3 and len(set(widths[:-1])) == 1 and widths[-1] < widths[0]:
            return True
    return False
