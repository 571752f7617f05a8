"""Follows an index of faculties or letters to the lists that it links to."""

from collections.abc import Iterator
from functools import partial

from scraping.config.schema import Locator
from scraping.config.sections import Layout
from scraping.config.source import Source
from scraping.crawl.lists import ListPage, read_list
from scraping.errors import PageFailed
from scraping.extract.locators import open_page
from scraping.reading.reading import Reader, Reading
from scraping.web.fetcher import Request
from scraping.web.page import Page


def read_lists(reader: Reader, source: Source, url: str) -> Iterator[ListPage]:
    """The pages of the list at this address or, if the source has an `index`, of each list that it leads to."""
    if not source.index:
        yield from read_list(reader, source, url)
        return
    layout = Layout(kind=source.kind, browser=source.browser)
    index = reader.read(Request(url), layout, partial(_parse, layout=layout, way=source.index, url=url), about="index")
    if source.index_has_courses:
        yield from _read_linked_list(reader, source, url)
    for link in index.links:
        for page in _read_linked_list(reader, source, link):
            if page.url == index.url and "#" not in link and not source.index_has_courses:
                raise PageFailed(link, "leads back to the index")
            yield page


def _parse(page: Page, layout: Layout, way: Locator, url: str) -> Reading:
    links = open_page(page, layout).links(way)
    if not layout.browser:  # Only a page's scripts can choose a list by the fragment.
        links = [link.partition("#")[0] for link in links]
    links = [link for link in dict.fromkeys(links) if link not in (url, page.url)]
    if not links:
        raise PageFailed(page.url, f"has no link to a list at index {way}")
    return Reading(page.url, links=links)


def _read_linked_list(reader: Reader, source: Source, url: str) -> Iterator[ListPage]:
    """A letter may have no courses, so whether an empty list is a fault is left to the health checks."""
    entries, total = 0, 0
    for page in read_list(reader, source, url, may_be_empty=True):
        entries += len(page.rows)
        total = page.stated_total or total
        yield page._replace(list_url=url)
    if entries < total:
        raise PageFailed(url, f"states {total:,} courses, but only {entries:,} were found. Check the source's paging")
