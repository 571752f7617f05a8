"""Finds lists at other addresses by following a page's links: an index's faculties or letters, or a list that moved."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from urllib.parse import unquote, urljoin, urlsplit

from lxml.html import HtmlElement

from matching.errors import BadInput
from scraping.config.schema import Layout, Locator
from scraping.draft.known import KnownCourses
from scraping.draft.lists.evidence import CLEAR, Found, sample
from scraping.draft.lists.finder import list_in_html
from scraping.draft.lists.repeats import repeats_in
from scraping.draft.lists.selectors import leads_away, select, selector_for
from scraping.draft.paging import seems_paged
from scraping.draft.site import Site, names_on
from scraping.errors import PageFailed, PageRefused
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
MOST_SEARCHED = 12
"""In the search for a list that has moved."""
MOST_LINKS = 1000
FEWEST_COURSES = 3

_LETTERS = re.compile(r"[^\W\d_](?: ?[-–] ?[^\W\d_])?|0 ?[-–] ?9|#")
_GROUP_NAME = re.compile(r"\b(?:fa[ck]ul|facolt|school|depart|dipart|college|institut|fachbereich|escuela)|学部|学院")
_FILE = re.compile(r"\.(?:pdf|docx?|xlsx?|zip|jpe?g|png|mp4)(?:$|\?)", re.IGNORECASE)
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


def find_index(page: Page, own: Found | None, site: Site, known: KnownCourses) -> Index | None:
    """`own` is what passes for a list of courses on the page itself."""
    scope = open_page(page, Layout())
    candidates = [links for links in _sets_of_links(scope, page.url, site) if _is_worth_trying(links, own, page)]
    candidates.sort(key=lambda links: (links.are_letters, links.are_groups, len(links.addresses)), reverse=True)
    tried = (_try(links, page, own, site, known) for links in candidates[:SETS_TRIED])
    return next(filter(None, tried), None)


def find_moved_list(site: Site, known: KnownCourses) -> str:
    """The address that lists the most known courses. Raises BadInput if there is none near the source's own."""
    old = site.source.url[0]
    old_words = set(plain(unquote(urlsplit(old).path)).split())
    waiting = {old: 10.0, urljoin(old, "/"): 1.5, urljoin(f"{old.rstrip('/')}/", ".."): 2.0}
    waiting.setdefault(urljoin(f"{old.rstrip('/')}/", "../.."), 2.0)
    counts: dict[str, int] = {}
    while waiting and len(counts) < MOST_SEARCHED and max(counts.values(), default=0) <= len(known) / 2:
        url = max(waiting, key=lambda each: waiting[each])
        del waiting[url]
        counts[url] = 0
        try:
            scope = open_page(page := site.page(url), Layout())
        except PageRefused:
            raise
        except PageFailed:
            continue
        with suppress(BadInput, PageFailed):
            counts[url] = list_in_html(page, known).evidence.known
        for anchor in islice(scope.node.iter("a"), MOST_LINKS):
            link, text = _address(anchor, scope), text_of(anchor)[:200]
            if link not in counts and site.has(link) and not (_FILE.search(link) or known.identify(text, link)):
                waiting[link] = max(waiting.get(link, 0), _promise(link, text, old_words))
    best = max(counts, key=lambda each: counts[each])
    if counts[best] < min(FEWEST_COURSES, len(known)):
        raise BadInput(
            f"None of the known courses was found at {old} or near it. "
            "If the list has moved, give its address with --url."
        )
    return best


def _promise(link: str, text: str, old_words: set[str]) -> float:
    """A link that speaks of courses, in the old address's words, is followed first."""
    said = plain(f"{unquote(urlsplit(link).path)} {text}")
    return (
        bool(words.COURSES.search(said))
        + 0.7 * len(old_words.intersection(said.split()))
        - bool(words.NOT_COURSES.search(said))
        - 0.05 * urlsplit(link).path.count("/")
    )


def _address(link: HtmlElement, page: Scope) -> str:
    return web_link(link.get("href", ""), page.base_url).partition("#")[0]


def _sets_of_links(scope: Scope, url: str, site: Site) -> Iterator[_Links]:
    seen: set[frozenset[str]] = set()
    for repeat in repeats_in(scope.node):
        if repeat.tags[-1] != "a":
            continue
        elements, selector = _to_courses([link for link in repeat.elements if leads_away(link)], scope.node)
        targets = (_address(link, scope) for link in elements)
        addresses = [address for address in dict.fromkeys(targets) if address != url]
        if not 2 <= len(addresses) <= MOST_LISTS or frozenset(addresses) in seen:
            continue
        links = _Links(elements, addresses, [text_of(link) for link in elements], selector)
        # An A-Z is often marked up as a menu. Faculties in a menu are on every page of the site.
        is_placed_well = links.are_letters or not repeat.furniture
        if is_placed_well and share(site.has, addresses) > 0.5:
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
        are_courses = own.evidence.is_mostly_known or share(has_award, own.evidence.names) > 0.3
        return not are_courses and (links.are_groups or not own.evidence.facts)
    if _is_one_of_the_letters(own, links):
        return True
    if not links.are_groups:
        return False
    if not _is_of_courses(own):
        return True
    # Beside a long or a paged list, faculties and letters are only filters.
    return own.count <= MOST_FEATURED and not seems_paged(page, own.layout)


def _try(links: _Links, page: Page, own: Found | None, site: Site, known: KnownCourses) -> Index | None:
    is_first_letter = own is not None and not _lists_these(own, links) and _is_one_of_the_letters(own, links)
    pages, lists, failures = _read_some(links, site, known)
    if own and is_first_letter:
        pages, lists = [page, *pages], [own, *lists]
    if not lists:
        return None
    best = max(lists, key=lambda found: sum(len(names_on(each, found.layout)) for each in pages))
    names = {each.url: names_on(each, best.layout) for each in pages}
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
    if elsewhere := [address for address in links.addresses if not site.has(address)]:
        warnings.append(f"the index links to another site, {elsewhere[0]}. Runs will fail until it is in `hosts`.")
    selector = Locator(select=links.selector or selector_for(links.elements))
    return Index(selector, links.addresses, best, filled, is_first_letter, warnings)


def _read_some(links: _Links, site: Site, known: KnownCourses) -> tuple[list[Page], list[Found], list[PageFailed]]:
    """The pages that were read, the lists of courses on them, and why others could not be read."""
    pages: list[Page] = []
    lists: list[Found] = []
    failures: list[PageFailed] = []
    for address in sample([each for each in links.addresses if site.has(each)], LISTS_TRIED):
        try:
            open_page(page := site.page(address), Layout())
        except PageFailed as failure:
            failures.append(failure)
        else:
            pages.append(page)
            with suppress(BadInput, PageFailed):
                if _is_list_below(found := list_in_html(page, known), links):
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
