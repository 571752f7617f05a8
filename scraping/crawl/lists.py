"""Reads a list, or each list of an index, page after page, and knows where it ends."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from scraping.config.schema import Layout, Locator
from scraping.config.source import SCHEMA_ORG, Source
from scraping.crawl.cache import ParsedPage
from scraping.crawl.outcome import ListShape
from scraping.crawl.paging import first_position, page_request
from scraping.crawl.reader import Reader
from scraping.errors import PageFailed, PageMissing, PageRefused
from scraping.extract.locators import Row, Scope, open_page, read_rows
from scraping.extract.quotes import PageWords, values_in
from scraping.web.addresses import web_link
from scraping.web.fetcher import Request
from scraping.web.page import Page
from scraping.web.secrets import Echoes

MOST_READINGS = 6
"""Of a list whose order shifts from one request to the next."""
MOST_OVERLAP = 200

_NUMBER = r"\d{1,3}(?:[,. ']\d{3})+(?!\d)|\d{1,12}"
_NOT_THE_TOTAL = re.compile(
    r"\b(?:page|seite|p[aá]gina|sida|side|strona) \d+ ?(?:/|[a-z]{1,3}) ?\d+"
    r"|(?<!of )(?<![\d,.])\d+ (?:[a-z]+ )?(?:per page|pro seite|par page)"
    r"|\b20\d\d[/–-](?:20)?\d\d\b",
    re.IGNORECASE,
)

_DOCUMENT = re.compile(r"<(?:!doctype html|html|body)\b", re.IGNORECASE)
_END = re.compile(r"</(?:html|body)\s*>", re.IGNORECASE)
# HTML lets a page leave out many end tags, those of `html` and `body` among them, but never these.
_CONTAINER = re.compile(r"<(/?)(div|ul|ol|dl|table|main|section|article|select|script)\b", re.IGNORECASE)


class ListPage(NamedTuple):
    rows: list[Row]
    """Those that no earlier page of the list had."""
    stated_total: int | None = None
    """Given on the first page only."""
    warnings: Sequence[str] = ()
    url: str = ""
    is_cut_off: bool = False
    is_repeat: bool = False
    """It has courses, but only those of earlier pages."""
    is_last: bool = False
    """The page itself says that none follows."""
    batches: int = 1
    """More than one if a "load more" button added to the page."""
    list_url: str = ""
    """The first address of its list, if an index led there."""
    is_from_rereading: bool = False
    """It is no page, but what further readings of a shifting list added."""
    overlap: Sequence[str] = ()


_Entry = frozenset[tuple[str, str]]
_Reading = list[list[_Entry]]
"""The entries of each page that added any."""


def read_lists(reader: Reader, source: Source, url: str) -> Iterator[ListPage]:
    """The pages of the list at this address or, if the source has an `index`, of each list that it leads to."""
    if not source.index:
        yield from _read_list(reader, source, url)
        return
    layout = Layout(kind=source.kind, browser=source.browser)
    index = reader.read(
        Request(url), layout, partial(_parse_index, layout=layout, way=source.index, url=url), about="index"
    )
    if source.index_has_courses:
        yield from _read_linked_list(reader, source, url)
    for link in index.links:
        for page in _read_linked_list(reader, source, link):
            if page.url == index.url and "#" not in link and not source.index_has_courses:
                raise PageFailed(link, "leads back to the index")
            yield page


def shape_of(pages: Sequence[ListPage], source: Source, url: str) -> ListShape:
    overlap = [name for page in pages for name in page.overlap]
    pages = [page for page in pages if not page.is_from_rereading]
    filled = [place for place, page in enumerate(pages) if page.rows]
    if not filled:
        return ListShape()
    first, last = pages[filled[0]], pages[filled[-1]]
    # Many sites answer every number past their last page with that page again, so a repeat there is no fault.
    repeated = [place for place, page in enumerate(pages) if page.is_repeat and (place < filled[-1] or page.is_last)]
    starts_at_zero = source.paging is not None and source.paging.by == "page" and not first_position(source, url)
    return ListShape(
        pages=sum(pages[place].batches for place in filled),
        last_entry=entry_name(last.rows[-1]),
        ends_on_full_page=len(filled) > 1 and len(last.rows) == len(first.rows) and not pages[-1].is_last,
        cut_off=next((page.url[:300] for page in pages if page.is_cut_off), ""),
        repeated=[pages[place].url[:300] for place in repeated],
        may_count_from_one=starts_at_zero and 1 in repeated,
        overlap=overlap,
    )


def entry_name(row: Row) -> str:
    return row.get("name") or row.get("url") or row.get("detail", "")


def stated_number(text: str) -> int | None:
    """The total in "Showing 1–20 of 1,332" or "150 courses for 2027"."""
    text = _NOT_THE_TOTAL.sub("", text[:500])
    after_of = re.findall(rf"\b(?:of|von|sur|de|av|van|di) (?:about )?({_NUMBER})", text)
    numbers = [int(re.sub(r"\D", "", found)) for found in after_of or re.findall(_NUMBER, text)]
    return max([number for number in numbers if not 2000 <= number <= 2100] or numbers, default=None)


def _read_list(reader: Reader, source: Source, url: str, *, may_be_empty: bool = False) -> Iterator[ListPage]:
    """Raises PageFailed at the first page that cannot be read: a list with a hole in it is no list."""
    first: _Reading = []
    total = None
    for page in _read_pages(reader, source, url, first, may_be_empty=may_be_empty):
        total = page.stated_total or total
        yield page
    found = {entry for page in first for entry in page}
    if len(found) < sum(len(set(page)) for page in first) and (total is None or len(found) < total):
        yield _reread(reader, source, url, first, total)


def _reread(reader: Reader, source: Source, url: str, first: _Reading, total: int | None) -> ListPage:
    """When the order shifts between pages, each entry that comes twice hides another, which may come next time."""
    readings, rows = [first], []
    found = {entry for page in first for entry in page}
    with suppress(PageFailed):
        while len(readings) < MOST_READINGS:
            reading: _Reading = []
            again = [row for page in _read_pages(reader, source, url, reading, may_be_empty=True) for row in page.rows]
            rows += [row for row in again if _entry(row) not in found]
            found.update(map(_entry, again))
            readings.append(reading)
            if readings == [first, first] or len(found) >= (total or _places(readings)):
                break
    # A steady list that repeats a course within one page is one that files courses under several subjects.
    repeats_by_design = readings == [first, first] and any(len(set(page)) < len(page) for page in first)
    if repeats_by_design or len(found) >= _places(readings):
        return ListPage(rows, is_from_rereading=True)
    counts = Counter(entry for page in first for entry in set(page) - _pinned(readings))
    overlap = sorted(entry_name(dict(entry))[:300] for entry, count in counts.items() if count > 1)[:MOST_OVERLAP]
    warning = f"The list has “{overlap[0]}” on two pages, so its order may have shifted and hidden other courses."
    return ListPage(rows, warnings=[warning], is_from_rereading=True, overlap=overlap)


def _places(readings: list[_Reading]) -> int:
    """How many courses the pages have room for."""
    pinned = _pinned(readings)
    return len(pinned) + sum(len(set(page) - pinned) for page in readings[0])


def _pinned(readings: list[_Reading]) -> set[_Entry]:
    """Those that keep one place on every page, as a featured course does."""
    pages = [page for reading in readings for page in reading]
    from_the_top = set.intersection(*(set(enumerate(page)) for page in pages))
    from_the_end = set.intersection(*(set(enumerate(reversed(page))) for page in pages))
    return {entry for _, entry in from_the_top | from_the_end}


def _entry(row: Row) -> _Entry:
    return frozenset(values_in(row).items())


def _read_pages(
    reader: Reader, source: Source, url: str, reading: _Reading, *, may_be_empty: bool
) -> Iterator[ListPage]:
    """One reading of the list, which is noted in `reading`."""
    numbered = source.paging is not None and source.paging.by != "cursor"
    seen: set[_Entry] = set()
    total, repeats = None, 0
    for parsed in (_numbered_pages if numbered else _linked_pages)(reader, source, url, may_be_empty=may_be_empty):
        is_first = not seen
        identities = list(map(_entry, parsed.rows))
        rows = [row for row, identity in zip(parsed.rows, identities, strict=True) if identity not in seen]
        seen.update(identities)
        if rows:
            reading.append(identities)
        total = parsed.total if is_first else total
        yield ListPage(
            rows,
            total if is_first else None,
            url=parsed.url,
            is_cut_off=parsed.is_cut_off,
            is_repeat=bool(parsed.rows) and not rows,
            is_last=not numbered and not parsed.onward,
            batches=parsed.batches,
        )
        # One repeat is not yet the end: page 1 repeats the first page of a site that counts from 1.
        repeats = 0 if rows else repeats + 1
        if repeats == 2 or (numbered and total is not None and len(seen) == total):
            return


def _linked_pages(reader: Reader, source: Source, url: str, *, may_be_empty: bool) -> Iterator[ParsedPage]:
    request = page_request(source, url, first_position(source, url))
    followed = {url}
    while True:
        parsed = _read(reader, source, request, may_be_empty=may_be_empty)
        yield parsed
        if not parsed.onward or parsed.onward in followed:
            return
        followed.add(parsed.onward)
        # An API may end on an empty page, but a link to an HTML page with no courses is a broken page.
        may_be_empty = source.reads_json
        request = page_request(source, url, parsed.onward) if source.paging else page_request(source, parsed.onward)


def _numbered_pages(reader: Reader, source: Source, url: str, *, may_be_empty: bool) -> Iterator[ParsedPage]:
    by_offset = source.paging is not None and source.paging.by == "offset"
    start = first_position(source, url)
    parsed = _read(reader, source, page_request(source, url, start), may_be_empty=may_be_empty)
    position, gap = int(start or 0), None
    full_size = size = len(parsed.rows)
    yield parsed
    while full_size:
        # An offset moves on by what came back, since a site may cap the size that was asked for.
        position += size if by_offset else 1
        request = page_request(source, url, position)
        try:
            parsed = _read(reader, source, request, may_be_empty=True)
            if not (parsed.rows or source.reads_json):
                raise PageMissing(request.url, "has no courses, though the page after it has")
        except PageMissing as missing:
            # Many sites end their list with a 404 or an empty page. It was a hole if the page after it has courses.
            if gap or size < full_size:
                return
            gap = missing
            continue
        if not parsed.rows:
            return
        if gap:
            raise gap
        size, gap = len(parsed.rows), None
        yield parsed


def _read(reader: Reader, source: Source, request: Request, *, may_be_empty: bool) -> ParsedPage:
    parse = partial(_parse_list, source=source, quoting=reader.quoting, may_be_empty=may_be_empty)
    parsed = reader.read(request, source, parse, about=("list", may_be_empty))
    if source.kind == "json" and not (source.paging or source.next):
        return replace(parsed, onward=web_link(parsed.next_url, parsed.url))
    return parsed


def _parse_list(page: Page, source: Source, quoting: Echoes | None, *, may_be_empty: bool) -> ParsedPage:
    scope = open_page(page, source, source.declared)
    items = _rows(scope, source, quoting)
    rows = [row for row in items if _is_entry(row, source)]
    if not rows and (complaint := scope.complaint()):
        raise PageRefused(page.url, f"answered with a message in place of courses: “{complaint}”")
    # An empty table still has its heading row.
    if not rows and (not may_be_empty or (items and source.reads_json)):
        raise PageFailed(page.url, _nothing_found(source, len(items)))
    total = stated_number(scope.text(source.total)) if source.total else None
    is_cut_off = source.kind == "html" and _is_cut_off(page.text)
    if source.paging:
        onward = scope.text(source.paging.cursor) if source.paging.cursor else ""
    else:
        onward = scope.link(source.next) if source.next else ""
    return ParsedPage(page.url, rows, total=total, onward=onward, is_cut_off=is_cut_off, batches=page.batches)


def _rows(page: Scope, source: Source, quoting: Echoes | None) -> list[Row]:
    if source.item == SCHEMA_ORG:
        return page.stated_courses()
    values = source.fields.given()
    if source.detail and source.detail.url:
        values["detail"] = source.detail.url
    items = page.items(str(source.item))
    rows = read_rows(items, values, source.declared.links)
    if not quoting or page.is_json:
        return rows
    hide, links = quoting.hide_in_text, {"detail", *source.declared.links}
    return [PageWords(item, hide).quote(row, row.keys() - links) for item, row in zip(items, rows, strict=True)]


def _is_entry(row: Row, source: Source) -> bool:
    if source.item != SCHEMA_ORG and not source.fields.name:
        return "url" in row or "detail" in row
    return "name" in row


def _nothing_found(source: Source, items: int) -> str:
    if not items or source.item == SCHEMA_ORG:
        return f"has nothing that matches item `{source.item}`"
    field = "name" if source.fields.name else "url"
    return f"has {items:,} of item `{source.item}`, but none with a {field} at {source.fields.given().get(field, '')}"


def _parse_index(page: Page, layout: Layout, way: Locator, url: str) -> ParsedPage:
    links = open_page(page, layout).links(way)
    if not layout.browser:  # Only a page's scripts can choose a list by the fragment.
        links = [link.partition("#")[0] for link in links]
    links = [link for link in dict.fromkeys(links) if link not in (url, page.url)]
    if not links:
        raise PageFailed(page.url, f"has no link to a list at index {way}")
    return ParsedPage(page.url, links=links)


def _read_linked_list(reader: Reader, source: Source, url: str) -> Iterator[ListPage]:
    """A letter may have no courses, so whether an empty list is a fault is left to the health checks."""
    entries, total = 0, 0
    for page in _read_list(reader, source, url, may_be_empty=True):
        entries += len(page.rows)
        total = page.stated_total or total
        yield page._replace(list_url=url)
    if entries < total:
        raise PageFailed(url, f"states {total:,} courses, but only {entries:,} were found. Check the source's paging")


def _is_cut_off(text: str) -> bool:
    """A server that fails while writing a page can still call its reply whole."""
    if _END.search(text):
        return False
    if re.match(r"</?[a-zA-Z][^>]*\Z", text[text.rfind("<") :]):
        return True
    tags = Counter((name.lower(), slash) for slash, name in _CONTAINER.findall(text))
    return bool(_DOCUMENT.search(text)) and any(tags[name, ""] > tags[name, "/"] for name, _ in tags)
