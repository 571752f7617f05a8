"""Finds a list of courses by the names that are known to be on it, in whatever language."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, permutations

from lxml.html import HtmlElement

from scraping.config.schema import FieldLocators, Layout, Locator
from scraping.config.source import SCHEMA_ORG
from scraping.detect.css import classes, selector_for
from scraping.detect.lists.evidence import CLEAR, Evidence, Found, sample
from scraping.detect.lists.html_columns import matches_by_selector
from scraping.detect.lists.strays import leads_away, without_strays
from scraping.extract.locators import Scope
from scraping.extract.values import LONGEST_NAME
from scraping.json_tree import jmespath_of, walk
from scraping.learn.known import KnownCourses
from scraping.page.data import DEEPEST
from scraping.page.text import short_text, tidy
from scraping.page.visibility import UNSEEN
from scraping.web.addresses import web_link

MOST_PARTS = 25
"""How many of an item's texts are tried in pairs, as a name and its award."""
CLEARLY_MORE = 1.1


def known_elements(page: Scope, known: KnownCourses) -> dict[HtmlElement, str]:
    """The elements that hold a known name or link, with the course of each. A name's wrappers do not count."""
    found: dict[HtmlElement, str] = {}
    for element in page.node.iter("*"):
        if element.tag in UNSEEN or len(element) > 5:
            continue
        own = tidy(element.text or "")
        course = known.named(own) or (known.named(short_text(element, LONGEST_NAME) or "") if len(element) else "")
        if not course and element.tag == "a":
            course = known.linked(web_link(element.get("href", ""), page.base_url))
        if course:
            found[element] = course
            if found.get(element.getparent()) == course:
                del found[element.getparent()]
    return found


def find_known_list(page: Scope, known: KnownCourses) -> Found | None:
    """The repeated elements that hold the most known courses, and the others of their make, which are new ones."""
    alike: dict[tuple[str, ...], dict[HtmlElement, str]] = defaultdict(dict)
    for element, course in known_elements(page, known).items():
        alike[_tags(element)][element] = course
    # A menu may repeat the whole list, with no facts.
    named = max(alike.values(), key=lambda some: (len(set(some.values())), not _is_in_menu(some)), default={})
    if len(set(named.values())) < 2:
        return None
    items = _others_of_their_make(_items_around(list(named)), next(iter(named)))
    scopes = [Scope(item, False, page.base_url, page) for item in items]
    if not (name := best_name(scopes, known)):
        return None
    fields = {"name": name}
    if link := _link(scopes):
        fields["url"] = link
    selector = without_strays(selector_for(items), items, has_links=bool(link))
    names = [scope.text(name) for scope in scopes]
    return Found(Layout(item=selector, fields=FieldLocators(**fields)), Evidence(names, [], "", 0, 4 * CLEAR))


def with_known_names(layout: Layout, items: Sequence[Scope], known: KnownCourses) -> Locator | None:
    """Another way to read the items' names, if it gives clearly more of the known ones than the layout's."""
    if layout.item == SCHEMA_ORG or not layout.fields.name:
        return None
    some = sample(items)
    present = _count_known(some, layout.fields.name, known)
    if present * CLEARLY_MORE >= len(some) or not (other := best_name(some, known)):
        return None
    return other if _count_known(some, other, known) > max(present * CLEARLY_MORE, 1) else None


def best_name(items: Sequence[Scope], known: KnownCourses) -> Locator | None:
    """One text of each item, or two that make up its name. Of those that do equally well, the plainest."""
    some = sample(items)
    columns: dict[tuple[str, ...], Locator] = {}
    for locator in _texts_of(some):
        columns.setdefault(tuple(item.text(locator) for item in some), locator)
    options = dict(columns)
    for (first, one), (second, other) in permutations(islice(columns.items(), MOST_PARTS), 2):
        joined = tuple(f"{start} {end}".strip() for start, end in zip(first, second, strict=True))
        options.setdefault(joined, Locator(parts=(one, other)))
    counts = {locator: len(set(map(known.named, texts)) - {""}) for texts, locator in options.items()}
    best = max(counts, key=lambda locator: counts[locator], default=None)
    return best if best and counts[best] else None


def _count_known(items: Sequence[Scope], name: Locator, known: KnownCourses) -> int:
    return len({known.named(item.text(name)) for item in items} - {""})


def _texts_of(items: Sequence[Scope]) -> Iterator[Locator]:
    if items and items[0].is_json:
        nodes = (node for item in items[:3] for node in islice(walk(item.node, DEEPEST), 300))
        paths = (jmespath_of(node) for node in nodes if node.is_scalar)
        yield from (Locator(select=path) for path in dict.fromkeys(paths) if path)
        return
    selectors = list(matches_by_selector([item.node for item in items]))[:100]
    yield from (Locator(select=selector) for selector in selectors)
    for selector in selectors:
        yield Locator(select=f"{selector}/text()" if _is_xpath(selector) else f"{selector}::text")


def _link(items: Sequence[Scope]) -> Locator | None:
    """The link that differs most from item to item."""
    matches = matches_by_selector([item.node for item in sample(items)])
    counts = {
        selector: len({found[0].get("href") for found in each if found and leads_away(found[0])})
        for selector, each in matches.items()
    }
    best = max(counts, key=lambda selector: counts[selector])
    if counts[best] < len(sample(items)) / 2:
        return None
    return Locator(select=f"{best}/@href" if _is_xpath(best) else f"{best}::attr(href)")


def _is_xpath(selector: str) -> bool:
    return selector == "." or selector.startswith("./")


def _tags(element: HtmlElement) -> tuple[str, ...]:
    return tuple(each.tag for each in (element, *element.iterancestors()))


def _is_in_menu(elements: dict[HtmlElement, str]) -> bool:
    return next(next(iter(elements)).iterancestors("nav", "footer", "select"), None) is not None


def _items_around(names: Sequence[HtmlElement]) -> list[HtmlElement]:
    """The largest elements that hold one name each. All stand equally deep, even one that is alone in its group."""
    items = list(names)
    while len(set(parents := [item.getparent() for item in items])) == len(items):
        items = parents
    return items


def _others_of_their_make(items: Sequence[HtmlElement], name: HtmlElement) -> list[HtmlElement]:
    """Those with the same tags and classes: beside the known ones, or in a section that is made like theirs."""
    counts = Counter(each for item in items for each in set(classes(item)))
    shared = {each for each, count in counts.items() if count == len(items)}
    parents, tags = {item.getparent() for item in items}, _tags(items[0])
    sections = {classes(parent) for parent in parents if shared or classes(parent) or len(parents) > 1}
    return [
        each
        for each in items[0].getroottree().iter(tags[0])
        if _tags(each) == tags
        and shared.issubset(classes(each))
        and next(each.iter(name.tag), None) is not None
        and (each.getparent() in parents or classes(each.getparent()) in sections)
    ]
