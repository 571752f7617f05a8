"""Detects a source from the address of its list."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from matching.errors import BadInput
from matching.records import Listing
from scraping.detect import html_paging, json_paging
from scraping.detect.details import add_details, sample_pages
from scraping.detect.draft import Draft
from scraping.detect.embedded import embedded_lists
from scraping.detect.html_lists import find_html_list
from scraping.detect.json_lists import find_json_list
from scraping.detect.paging import add_paging, add_total
from scraping.detect.refusals import single_course, why_no_list
from scraping.detect.sitemaps import draft_sitemap, is_sitemap
from scraping.detect.visit import Visit, courses_on
from scraping.errors import ScrapeError
from scraping.extract import Row, Scope, open_page
from scraping.schema import Fields
from scraping.scraper import Scraper
from scraping.sections import Layout
from scraping.source import Source, parse_sources
from scraping.web.addresses import web_link
from scraping.web.page import Page

DELAY = Source.model_fields["delay"].default


@dataclass(frozen=True)
class Detection:
    text: str
    """The source file, with comments."""
    source: Source
    listings: list[Listing]
    """From the first page, without what detail pages will add."""
    warnings: list[str]
    """What a person should check. The text has them too."""


def detect_source(url: str, scraper: Scraper, *, delay: float = DELAY) -> Detection:
    """Raises BadInput, saying why, if the address gives no list of courses."""
    address = web_link(url if "://" in url else f"https://{url.strip()}").partition("#")[0]
    if not address:
        raise BadInput("That is not a web address. Give one that starts with https://, with no password in it.")
    draft, visit = Draft(address), Visit(address, scraper, delay)
    if delay != DELAY:
        draft.set("delay", delay)
    try:
        page = visit.get(address)
        if is_sitemap(page):
            rows = draft_sitemap(draft, page, visit)
        elif (start := page.text.lstrip()[:1]) in ("<", "[", "{", "") or re.search(
            rb"<(?:html|body)\b", page.body[:5000]
        ):
            rows = _draft_list(draft, page, visit, _json_layout(page) if start in ("[", "{") else _html_layout(page))
        else:
            rows = _draft_sheet(draft, scraper)
    except ScrapeError as failure:
        raise BadInput(f"{failure}.") from None
    text = draft.text()
    [source] = parse_sources(text)
    distinct = dict.fromkeys(tuple(row.items()) for row in rows)
    listings = [Listing(str(number), source.name)._replace(**dict(row)) for number, row in enumerate(distinct, 1)]  # type: ignore[arg-type]
    return Detection(text, source, listings, draft.warnings)


def _json_layout(page: Page) -> Layout:
    reply = open_page(page, Layout(kind="json"))
    stated = _stated_names(reply)
    if len(stated) > 1:
        return Layout(kind="json")
    if not stated and (found := find_json_list(reply, is_whole_reply=True)):
        return found.layout
    if complaint := reply.complaint():
        raise BadInput(f"{page.url} answered with a message in place of courses: “{complaint}”")
    raise BadInput(f"The JSON at {page.url} holds no list of courses.")


def _html_layout(page: Page) -> Layout:
    scope = open_page(page, Layout())
    shown = find_html_list(scope, page.url)
    found = max(embedded_lists(page), key=lambda each: each.evidence.score, default=None)
    # A page often shows the first few courses and holds them all as JSON.
    if shown and (not found or found.evidence.score <= 1.1 * shown.evidence.score):
        found = shown
    names = found.evidence.names if found else []
    items = [item.node for item in scope.items(str(shown.layout.item))] if shown else []
    if course := single_course(page, items, names):
        raise BadInput(f"This is the page of one course, “{course[:100]}”. Give the address of the list that it is on.")
    if len(_stated_names(scope)) > max(len(set(names)), 1):
        return Layout()
    if not found:
        raise BadInput(why_no_list(page))
    return found.layout


def _stated_names(scope: Scope) -> set[str]:
    return {course["name"] for course in scope.stated_courses() if "name" in course}


def _draft_list(draft: Draft, page: Page, visit: Visit, layout: Layout) -> list[Row]:
    rows = courses_on(page, layout)
    names = {row["name"] for row in rows}
    draft.examples = {field: text for row in reversed(rows) for field, text in row.items()}
    count = f"{len(names):,} different names on the first page."
    if layout.embedded:
        draft.set("embedded", layout.embedded, "The page holds its list as JSON, so the selectors below are JMESPath.")
    if layout.item:
        draft.set("item", layout.item, f"One for each course: {count}")
        draft.set("fields", layout.fields)
    if layout.kind != "html" or not layout.item:
        draft.set("kind", layout.kind, "" if layout.item else f"The list is the page's schema.org data: {count}")
    _draft_paging(draft, page, visit, layout, [row["name"] for row in rows])
    if len(known := {field for row in rows for field in row}) < len(Fields.model_fields):
        add_details(draft, sample_pages(draft, [row["url"] for row in rows if "url" in row], visit), known)
    return rows


def _draft_paging(draft: Draft, page: Page, visit: Visit, layout: Layout, names: Sequence[str]) -> None:
    scope, count = open_page(page, layout), len(names)
    if layout.reads_json:
        totals = list(json_paging.stated_total(scope, count))
        is_short = any(total.number > count for total in totals)
        is_whole = bool(totals) and not is_short and all(total.number % 5 for total in totals)
        guesses = () if is_whole else json_paging.paging_guesses(scope, page.url, count, is_short=is_short)
    elif letters := [link for link in html_paging.letter_pages(scope, names) if visit.is_on_site(link)]:
        draft.set("url", list(dict.fromkeys([draft.settings["url"], *letters])), "A page for each letter.")
        draft.warnings.append("the letters' pages were not tried. Remove any that has no courses, or runs will fail.")
        return
    else:
        items = [item.node for item in scope.items(layout.item)] if layout.item else []
        totals = list(html_paging.stated_total(scope, items, count))
        guesses = html_paging.paging_guesses(scope, page.url, count)
    # A scrape follows a JSON reply's Link header without being told to.
    by_header = layout.kind == "json" and bool(page.next_url)
    add_total(draft, totals, count, goes_on=by_header or add_paging(draft, guesses, visit, layout, set(names)))


def _draft_sheet(draft: Draft, scraper: Scraper) -> list[Row]:
    draft.set("kind", "sheet", "Columns are found by their headings. `columns` can name others.")
    scrape = scraper.scrape(parse_sources(draft.text())[0])
    if scrape.failures:
        raise BadInput(scrape.failures[0])
    return [{field: getattr(listing, field) for field in Fields.model_fields} for listing in scrape.listings]
