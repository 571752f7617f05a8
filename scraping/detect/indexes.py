"""Recognises an index of faculties or letters, by reading a few of the pages that it links to."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from lxml.html import HtmlElement

from matching.errors import BadInput
from scraping.config.schema import Layout, Locator
from scraping.config.source import SCHEMA_ORG
from scraping.detect.css import select, selector_for
from scraping.detect.lists.evidence import CLEAR, Found, sample
from scraping.detect.lists.repeats import repeats_in
from scraping.detect.lists.strays import leads_away
from scraping.detect.page_list import list_in_html
from scraping.detect.paging import button_after, html_guesses
from scraping.detect.sample import SiteSample, courses_on
from scraping.errors import PageFailed
from scraping.extract import vocabulary as words
from scraping.extract.locators import Scope, open_page
from scraping.extract.vocabulary import has_award, plain, share, share_with
from scraping.page.text import text_of
from scraping.web.addresses import web_link
from scraping.web.page import Page

LISTS_TRIED = 6
SETS_TRIED = 2
"""Sets of links on one page."""
MOST_FEATURED = 8
MOST_LISTS = 300

_LETTERS = re.compile(r"[^\W\d_](?: ?[-–] ?[^\W\d_])?|0 ?[-–] ?9|#")
_GROUP_NAME = re.compile(r"\b(?:fa[ck]ul|facolt|school|depart|dipart|college|institut|fachbereich|escuela)|学部|学院")
_COUNTED = re.compile(r"\(\d{1,3}\)$|\b\d{1,3} (?:courses|program(?:me)?s|degrees)\b")


@dataclass(frozen=True)
class Index:
    links: Locator
    addresses: list[str]
    found: Found
    """The layout that reads the most courses from the lists that were tried."""
    pages: list[Page]
    """Those lists. The first stands for them all: it is paged if any is, and otherwise the longest."""
    has_courses: bool
    warnings: list[str]


@dataclass(frozen=True)
class _Links:
    """Links that a page repeats, of which each may lead to a list."""

    elements: list[HtmlElement]
    addresses: list[str]
    texts: list[str]
    selector: str = ""
    """Given if their words tell them from their neighbours."""

    @property
    def are_letters(self) -> bool:
        return len(self.texts) >= 3 and share(_LETTERS.fullmatch, self.texts) >= 0.7

    @property
    def are_groups(self) -> bool:
        """Their words or their addresses say that they are letters, faculties or subjects."""
        # Not the last step of the path, where "school-psychology" is a course.
        places = [re.sub(r"[^/]*/?$", "", urlsplit(link).path) + urlsplit(link).query for link in self.addresses]
        return (
            self.are_letters
            or share_with(_GROUP_NAME, self.texts) >= 0.5
            or share(_COUNTED.search, self.texts) >= 0.5
            or share(lambda place: any(map(words.GROUPS.search, re.findall(r"\w+", plain(place)))), places) >= 0.7
        )


def find_index(page: Page, own: Found | None, site: SiteSample) -> Index | None:
    """`own` is what passes for a list of courses on the page itself."""
    scope = open_page(page, Layout())
    candidates = [links for links in _sets_of_links(scope, page.url, site) if _is_worth_trying(links, own, page)]
    candidates.sort(key=lambda links: (links.are_letters, links.are_groups, len(links.addresses)), reverse=True)
    tried = (_try(links, page, own, site) for links in candidates[:SETS_TRIED])
    return next(filter(None, tried), None)


def find_other_letters(page: Page, known: Found, site: SiteSample) -> Index | None:
    """For a list that is known to be of courses. It is no index, but it may be one letter of an A-Z."""
    for links in _sets_of_links(open_page(page, Layout()), page.url, site):
        if _is_one_of_the_letters(known, links) and (index := _try(links, page, known, site)):
            return replace(index, found=known)
    return None


def _sets_of_links(scope: Scope, url: str, site: SiteSample) -> Iterator[_Links]:
    seen: set[frozenset[str]] = set()
    for repeat in repeats_in(scope.node):
        if repeat.tags[-1] != "a":
            continue
        elements, selector = _to_courses([link for link in repeat.elements if leads_away(link)], scope.node)
        targets = (web_link(link.get("href"), scope.base_url).partition("#")[0] for link in elements)
        addresses = [address for address in dict.fromkeys(targets) if address != url]
        if not 2 <= len(addresses) <= MOST_LISTS or frozenset(addresses) in seen:
            continue
        links = _Links(elements, addresses, [text_of(link) for link in elements], selector)
        # An A-Z is often marked up as a menu. Faculties in a menu are on every page of the site.
        is_placed_well = links.are_letters or not repeat.furniture
        if is_placed_well and share(site.is_on_site, addresses) > 0.5:
            seen.add(frozenset(addresses))
            yield links


def _to_courses(links: list[HtmlElement], root: HtmlElement) -> tuple[list[HtmlElement], str]:
    """Where each faculty has several links, those that say "Courses", and their selector. Otherwise all of them."""
    counts = Counter(link.xpath("normalize-space()") for link in links)
    for text, count in counts.most_common(3):
        if 1 < count <= len(links) / 2 and "'" not in text and words.COURSES.search(plain(text)):
            selector = f"//a[normalize-space()='{text}'][not(ancestor::nav | ancestor::header | ancestor::footer)]"
            if (worded := select(selector, root)) and set(worded) <= set(links):
                return worded, selector
    return links, ""


def _is_worth_trying(links: _Links, own: Found | None, page: Page) -> bool:
    """A page that is plainly a list of courses costs no request."""
    if share(has_award, links.texts) > 0.3 and not links.are_groups:
        return False
    if own is None:
        return links.are_groups or share_with(words.MENU, links.texts) < 0.5
    if _lists_these(own, links):
        return share(has_award, own.evidence.names) <= 0.3 and (links.are_groups or not own.evidence.facts)
    if _is_one_of_the_letters(own, links):
        return True
    if not links.are_groups:
        return False
    if not _is_of_courses(own):
        return True
    # Beside a long or a paged list, faculties and letters are only filters.
    return own.count <= MOST_FEATURED and not seems_paged(page, own.layout)


def seems_paged(page: Page, layout: Layout) -> bool:
    if layout.reads_json or layout.item == SCHEMA_ORG:
        return any(html_guesses(open_page(page, Layout()), page.url, len(_names(page, layout))))
    scope = open_page(page, layout)
    items = [item.node for item in scope.items(str(layout.item))]
    return any(html_guesses(scope, page.url, len(items))) or button_after(items) is not None


def _try(links: _Links, page: Page, own: Found | None, site: SiteSample) -> Index | None:
    is_first_letter = own is not None and not _lists_these(own, links) and _is_one_of_the_letters(own, links)
    pages, lists, failures = _read_some(links, site)
    if own and is_first_letter:
        pages, lists = [page, *pages], [own, *lists]
    if not lists:
        return None
    best = max(lists, key=lambda found: sum(len(_names(each, found.layout)) for each in pages))
    names = {each.url: _names(each, best.layout) for each in pages}
    filled = [each for each in pages if names[each.url]]
    filled.sort(key=lambda each: (seems_paged(each, best.layout), len(names[each.url])), reverse=True)
    if not is_first_letter:
        different = {frozenset(names[each.url]) for each in filled}
        if len(different) < 2 or (len(filled) < len(pages) / 2 and not links.are_letters):
            return None
        if own and not _lists_these(own, links) and not _are_featured(own, links, list(names.values())):
            return None
    warnings = [f"runs will fail while {failure}. Leave that link out of `index`." for failure in failures[:1]]
    if empty := [url for url in names if not names[url]]:
        warnings.append(f"no courses were read at {empty[0]}. If it has some, widen `item`.")
    if elsewhere := [address for address in links.addresses if not site.is_on_site(address)]:
        warnings.append(f"the index links to another site, {elsewhere[0]}. Runs will fail until it is in `hosts`.")
    selector = Locator(select=links.selector or selector_for(links.elements))
    return Index(selector, links.addresses, best, filled, is_first_letter, warnings)


def _read_some(links: _Links, site: SiteSample) -> tuple[list[Page], list[Found], list[PageFailed]]:
    """The pages that were read, the lists of courses on them, and why others could not be read."""
    pages: list[Page] = []
    lists: list[Found] = []
    failures: list[PageFailed] = []
    for address in sample([each for each in links.addresses if site.is_on_site(each)], LISTS_TRIED):
        try:
            open_page(page := site.get(address), Layout())
        except PageFailed as failure:
            failures.append(failure)
        else:
            pages.append(page)
            with suppress(BadInput, PageFailed):
                if _is_list_below(found := list_in_html(page), links):
                    lists.append(found)
        # Many letters have too few courses to be seen as a list.
        if not lists and len(pages) + len(failures) == 2 and not (links.are_letters and pages):
            break
    return pages, lists, failures


def _is_list_below(found: Found, links: _Links) -> bool:
    """If the links are to courses after all, their pages list modules, or related courses from the same set."""
    if found.evidence.links and _lists_these(found, links):
        return False
    if links.are_groups:
        return links.are_letters or _is_of_courses(found) or bool(found.evidence.links)
    return share(has_award, found.evidence.names) > 0.5


def _is_one_of_the_letters(own: Found, links: _Links) -> bool:
    """Whether the page's courses fall under one link, such as "A" or "A-D", or under none, as its own is no link."""
    if not links.are_letters:
        return False
    ranges = [text.upper() for text in links.texts if _LETTERS.fullmatch(text)]
    under: Counter[str] = Counter()
    for name in own.evidence.names:
        initial = next((word[0] for word in name.split() if not has_award(word) and word[0].isupper()), "")
        under[next((each for each in ranges if each[0] <= initial <= each[-1]), "")] += 1
    return max(under.values(), default=0) >= 0.7 * under.total()


def _is_of_courses(found: Found) -> bool:
    return found.evidence.weight >= CLEAR or share(has_award, found.evidence.names) > 0.5


def _lists_these(found: Found, links: _Links) -> bool:
    """Whether the list's entries are those very links."""
    addresses = set(links.addresses)
    if not found.evidence.links:
        return share(lambda name: name in links.texts, found.evidence.names) > 0.5
    return share(lambda link: link.partition("#")[0] in addresses, found.evidence.links) > 0.5


def _are_featured(own: Found, links: _Links, lists: Sequence[set[str]]) -> bool:
    """An index may show a few of its lists' courses. One faculty's page, with links to the others, has its own."""
    if not _is_of_courses(own):
        return True
    listed = {name for names in lists for name in names}
    shown = set(own.evidence.names)
    expected = len(shown) * len(lists) / len(links.addresses)
    return len(listed - shown) > len(shown) / 2 and len(shown & listed) >= expected / 2


def _names(page: Page, layout: Layout) -> set[str]:
    try:
        return {row["name"] for row in courses_on(page, layout)}
    except PageFailed:
        return set()
