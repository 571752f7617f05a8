"""Detects a source from the address of its list."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from matching.errors import BadInput
from matching.fields.kinds.link import link_key
from matching.fields.registry import BUILT_IN, Fields
from matching.model.listing import Listing
from scraping.config.credentials import refuse_typed
from scraping.config.schema import Layout
from scraping.config.source import SCHEMA_ORG, Source, parse_sources
from scraping.crawl.files import parse_sheet
from scraping.detect.details import add_details, sample_pages
from scraping.detect.draft import SourceDraft
from scraping.detect.indexes import LISTS_TRIED, Index, find_index, find_other_letters, seems_paged
from scraping.detect.lists.evidence import CLEAR, Found
from scraping.detect.page_list import NoList, list_in_html, list_in_json
from scraping.detect.paging import (
    add_load_more,
    add_paging,
    add_total,
    button_after,
    html_guesses,
    html_totals,
    json_guesses,
    json_totals,
)
from scraping.detect.sample import SiteSample, courses_on
from scraping.detect.sitemaps import draft_sitemap, is_sitemap
from scraping.errors import ScrapeError
from scraping.extract.choices import Ranking
from scraping.extract.headings import is_not_a_course
from scraping.extract.locators import Row, open_page
from scraping.extract.topics import sought_fields
from scraping.web.addresses import web_link, with_scheme
from scraping.web.page import Page
from scraping.web.visit import Visitor

DELAY = Source.model_fields["delay"].default
MOST_TOTALS = 10
UNSURE_OF_LIST = "this is the page's likeliest list, but little says that it is a list of courses."


@dataclass(frozen=True)
class Detection:
    text: str
    """The source file, with comments."""
    source: Source
    listings: list[Listing]
    """From the first page, or the lists of an index that were tried, without what detail pages will add."""
    warnings: list[str]
    """What a person should check. The text has them too."""
    rankings: dict[str, Ranking]
    """The ways of reading each field that was looked for on the courses' pages."""


def detect_source(
    url: str, scraper: Visitor, *, fields: Fields = BUILT_IN, delay: float = DELAY, found: Found | None = None
) -> Detection:
    """Raises BadInput, saying why, if the address gives no list of courses. `found` is the list, if it is known."""
    address = web_link(with_scheme(url)).partition("#")[0]
    if not address:
        raise BadInput("That is not a web address. Give one that starts with https://, with no password in it.")
    refuse_typed(address)
    draft, site = SourceDraft(address, fields), SiteSample(address, scraper, delay)
    if delay != DELAY:
        draft.set("delay", delay)
    try:
        page = site.get(address)
        if is_sitemap(page):
            rows = draft_sitemap(draft, page, site)
        elif page.text.lstrip().startswith(("[", "{")):
            rows = _draft_list(draft, page, site, list_in_json(page))
        elif re.search(r"^\s*(?:<|$)|<(?:html|body)\b", page.text[:5000], re.IGNORECASE):
            rows = _draft_html(draft, page, site, found)
        else:
            rows = _draft_sheet(draft, page)
    except ScrapeError as failure:
        raise BadInput(f"{failure}.") from None
    text = draft.text()
    [source] = parse_sources(text, fields)
    distinct = dict.fromkeys(tuple(row.items()) for row in rows)
    listings = [Listing.of(dict(row), id=str(number), source=source.name) for number, row in enumerate(distinct, 1)]
    return Detection(text, source, listings, draft.warnings, draft.rankings)


def _draft_html(draft: SourceDraft, page: Page, site: SiteSample, known: Found | None) -> list[Row]:
    try:
        found = known or list_in_html(page)
    except NoList:
        if index := find_index(page, None, site):
            return _draft_index(draft, index, site)
        raise
    index = find_other_letters(page, known, site) if known else find_index(page, found, site)
    if index:
        return _draft_index(draft, index, site)
    return _draft_list(draft, page, site, found)


def _draft_index(draft: SourceDraft, index: Index, site: SiteSample) -> list[Row]:
    draft.set("index", index.links, f"Links to {len(index.addresses):,} lists of courses, which are all read.")
    if index.has_courses:
        draft.set("index_has_courses", True)
    draft.warnings += index.warnings
    first, *others = index.pages
    rows = _draft_list(draft, first, site, index.found)
    if draft.settings.keys().isdisjoint(("next", "paging", "load_more")):
        if seems_paged(first, index.found.layout):
            draft.warnings.append(f"the list at {first.url} seems to go on, and this file reads only its start.")
        elif len(index.addresses) > LISTS_TRIED:
            draft.warnings.append(
                f"{LISTS_TRIED} of the {len(index.addresses):,} lists were tried, and none has a second page. "
                "If a longer one has, add `next` or `paging`."
            )
    return rows + [row for page in others for row in courses_on(page, index.found.layout)]


def _draft_list(draft: SourceDraft, page: Page, site: SiteSample, found: Found) -> list[Row]:
    layout = found.layout
    if found.evidence.weight < CLEAR:
        draft.warnings.append(UNSURE_OF_LIST)
    rows = courses_on(page, layout)
    names = {row["name"] for row in rows}
    _warn_of_shared_names(draft, rows)
    draft.examples = {field: text for row in reversed(rows) for field, text in row.items()}
    if layout.embedded:
        draft.set("embedded", layout.embedded, "The page holds its list as JSON, so the selectors below are JMESPath.")
    if layout.kind != "html":
        draft.set("kind", layout.kind)
    draft.set("item", layout.item, f"One for each course: {len(names):,} different names on the first page.")
    if layout.item != SCHEMA_ORG:
        draft.set("fields", layout.fields)
    _draft_paging(draft, page, site, layout, [row["name"] for row in rows])
    known = {field for row in rows for field in row}
    if any(field.name not in known for field in sought_fields(draft.fields)):
        add_details(draft, sample_pages(draft, [row["url"] for row in rows if "url" in row], site), known)
    return rows


def _warn_of_shared_names(draft: SourceDraft, rows: Sequence[Row]) -> None:
    """The rest of such a name is often in another column, or in the heading above."""
    links = Counter(name for name, _ in {(row["name"], link_key(row["url"])) for row in rows if "url" in row})
    shared = {name: count for name, count in sorted(links.items()) if count > 1}
    if sum(shared.values()) > links.total() / 10:
        name = max(shared, key=lambda each: shared[each])
        draft.warnings.append(
            f"{shared[name]} courses are all named “{name[:60]}”. If the page tells them apart, add that to `name`."
        )


def _draft_paging(draft: SourceDraft, page: Page, site: SiteSample, layout: Layout, names: Sequence[str]) -> None:
    scope, count = open_page(page, layout), len(names)
    items = []
    if layout.reads_json:
        totals = list(json_totals(scope, count))
        is_short = any(total.number > count for total in totals)
        is_whole = bool(totals) and not is_short and all(total.number % 5 for total in totals)
        guesses = () if is_whole else json_guesses(scope, page.url, count, is_short=is_short)
    else:
        items = [item.node for item in scope.items(str(layout.item))] if layout.item != SCHEMA_ORG else []
        totals = list(islice(html_totals(scope, items, count), MOST_TOTALS))
        guesses = html_guesses(scope, page.url, count)
    if "index" in draft.settings:
        # The index gives each list's address, and a bare count on one list may be that of them all.
        guesses = (guess._replace(url="") for guess in guesses if guess.url in ("", page.url))
        totals = [total for total in totals if total.is_sure or total.number == count]
    # A scrape follows a JSON reply's Link header without being told to.
    by_header = layout.kind == "json" and bool(page.next_url)
    goes_on = by_header or add_paging(draft, guesses, site, layout, set(names))
    button = None if goes_on else button_after(items)
    is_followed = goes_on or (button is not None and page.is_rendered)
    add_total(draft, totals, count, goes_on=goes_on or button is not None, is_followed=is_followed)
    if button:
        add_load_more(draft, button, page)


def _draft_sheet(draft: SourceDraft, page: Page) -> list[Row]:
    draft.set("kind", "sheet", "Columns are found by their headings. `columns` can name others.")
    rows = parse_sheet(page, parse_sources(draft.text())[0]).rows
    return [row for row in rows if "name" in row and not is_not_a_course(row["name"])]
