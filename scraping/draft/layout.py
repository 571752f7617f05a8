"""Works out how to read the list at an address: its items, its other pages and its total."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from matching.errors import BadInput
from matching.fields.kinds.link import link_key
from scraping.config.schema import Layout
from scraping.config.source import Source
from scraping.crawl.files import parse_sheet
from scraping.draft.addresses import LISTS_TRIED, Index, find_index
from scraping.draft.known import KnownCourses
from scraping.draft.lists.evidence import CLEAR, Found
from scraping.draft.lists.finder import NoList, list_in_html, list_in_json, needs_browser
from scraping.draft.lists.json_lists import with_links_as_shown
from scraping.draft.paging import add_paging, seems_paged
from scraping.draft.site import Downloads, Site, courses_on
from scraping.draft.sitemaps import draft_sitemap, is_sitemap
from scraping.draft.source_file import SourceDraft
from scraping.errors import PageFailed
from scraping.extract.headings import is_not_a_course
from scraping.extract.locators import Row
from scraping.web.page import Page
from scraping.web.visit import has_browser

MOST_REPLIES = 8
"""How many of the addresses from which a page fetches data are tried as its list."""


def draft_list(downloads: Downloads, source: Source, known: KnownCourses) -> SourceDraft:
    """`source` has an address and the team's keys. Raises BadInput or ScrapeError, saying why, if there is no list."""
    return _ListDrafter(downloads, source, known).draft()


class _ListDrafter:
    def __init__(self, downloads: Downloads, source: Source, known: KnownCourses) -> None:
        self._downloads, self._source, self._known = downloads, source, known
        self._site, self._draft = Site(downloads, source), SourceDraft(source)

    def draft(self) -> SourceDraft:
        page = self._site.page(self._source.url[0])
        if is_sitemap(page):
            draft_sitemap(self._draft, page, self._site)
        elif page.text.lstrip().startswith(("[", "{")):
            self._add_list(page, list_in_json(page, self._known))
        elif re.search(r"^\s*(?:<|$)|<(?:html|body)\b", page.text[:5000], re.IGNORECASE):
            return self._from_html(page)
        else:
            self._draft.set("kind", "sheet", "Columns are found by their headings. `columns` can name others.")
            rows = parse_sheet(page, self._draft.source).rows
            self._draft.entries = [row for row in rows if "name" in row and not is_not_a_course(row["name"])]
        return self._draft

    def _from_html(self, page: Page) -> SourceDraft:
        try:
            found = list_in_html(page, self._known)
        except NoList:
            if index := find_index(page, None, self._site, self._known):
                return self._from_index(index)
            if page.is_rendered or not (needs_browser(page) and has_browser()):
                raise
            return self._in_browser()
        if index := find_index(page, found, self._site, self._known):
            return self._from_index(index)
        if page.is_rendered and (draft := self._from_fetched_json(page, found)):
            return draft
        has_button = self._add_list(page, found)
        may_be_partial = has_button or (found.evidence.weight < CLEAR and needs_browser(page))
        if may_be_partial and not page.is_rendered and has_browser():
            with suppress(BadInput, PageFailed):
                draft = self._in_browser()
                # A button is clicked before it is believed.
                if not draft.source.load_more or len(self._site.names_at(page.url, draft.source)) > found.count:
                    return draft
        return self._draft

    def _in_browser(self) -> SourceDraft:
        draft = draft_list(self._downloads, self._source.model_copy(update={"browser": True}), self._known)
        draft.comments["browser"] = "The list is not whole until the page's scripts have run."
        return draft

    def _from_fetched_json(self, page: Page, shown: Found) -> SourceDraft | None:
        """A run needs no browser if the JSON behind the page can be had without one, and has the same courses."""
        rows = courses_on(page, shown.layout)
        for url in page.data_urls[:MOST_REPLIES]:
            source = self._source.model_copy(update={"url": (url,), "browser": False})
            drafter = _ListDrafter(self._downloads, source, self._known)
            with suppress(BadInput, PageFailed):
                reply = self._site.page(url, Layout())
                if found := with_links_as_shown(list_in_json(reply, self._known), reply, rows):
                    drafter._add_list(reply, found)
                    drafter._draft.comments["kind"] = f"{page.url} loads its list from this JSON."
                    if not drafter._draft.warnings and self._is_whole(drafter._draft, page, shown):
                        return drafter._draft
        return None

    def _is_whole(self, draft: SourceDraft, page: Page, shown: Found) -> bool:
        """Whether the JSON has every course that the page shows, and goes on if the page does."""
        goes_on = draft.source.next or draft.source.paging or draft.pages[0].next_url
        extra = len(draft.entries) - len(shown.evidence.names)
        return bool(goes_on) or extra > 0 or (extra == 0 and not seems_paged(page, shown.layout))

    def _from_index(self, index: Index) -> SourceDraft:
        draft, (first, *others) = self._draft, index.pages
        draft.set("index", index.links, f"Links to {len(index.addresses):,} lists of courses, which are all read.")
        draft.set("index_has_courses", index.has_courses)
        draft.warnings += index.warnings
        self._add_list(first, index.found)
        if not (draft.source.next or draft.source.paging or draft.source.load_more):
            if seems_paged(first, index.found.layout):
                draft.warnings.append(f"the list at {first.url} seems to go on, and this file reads only its start.")
            elif len(index.addresses) > LISTS_TRIED:
                draft.warnings.append(
                    f"{LISTS_TRIED} of the {len(index.addresses):,} lists were tried, and none has a second page. "
                    "If a longer one has, add `next` or `paging`."
                )
        draft.entries += [row for page in others for row in courses_on(page, index.found.layout)]
        return draft

    def _add_list(self, page: Page, found: Found) -> bool:
        """Returns whether the rest of the list is behind a button."""
        draft, layout = self._draft, found.layout
        if found.evidence.weight < CLEAR:
            draft.warnings.append("this is the page's likeliest list, but little says that it is a list of courses.")
        draft.entries, draft.pages = courses_on(page, layout), [page]
        names = [row["name"] for row in draft.entries]
        draft.warnings += _shared_names(draft.entries)
        draft.set("kind", layout.kind)
        draft.set("embedded", layout.embedded, "The page holds its list as JSON, so the selectors below are JMESPath.")
        draft.set("item", layout.item, f"One for each course: {len(set(names)):,} different names on the first page.")
        draft.set("fields", layout.fields)
        return add_paging(draft, self._site, page, layout, names)


def _shared_names(rows: Sequence[Row]) -> list[str]:
    """A warning, if many courses have the same. The rest of such a name is often in a column or heading beside it."""
    links = Counter(name for name, _ in {(row["name"], link_key(row["url"])) for row in rows if "url" in row})
    shared = {name: count for name, count in sorted(links.items()) if count > 1}
    if sum(shared.values()) <= links.total() / 10:
        return []
    name = max(shared, key=lambda each: shared[each])
    return [f"{shared[name]} courses are all named “{name[:60]}”. If the page tells them apart, add that to `name`."]
