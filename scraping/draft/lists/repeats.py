"""Finds the elements that a page repeats, and where on the page they stand."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from lxml.html import HtmlElement

from scraping.draft.lists.selectors import classes, is_about_looks
from scraping.extract.vocabulary import plain
from scraping.page.visibility import UNSEEN

DEEPEST = 60

_FURNITURE_TAGS = ("nav", "footer", "header", "aside", "dialog")
_FURNITURE_ROLES = ("navigation", "banner", "contentinfo", "complementary", "menu", "menubar", "dialog", "tablist")
_FURNITURE_NAME = re.compile(
    r"(?<!has )(?<!with )(?<!no )\b(?:\w*nav(?:bar|igation)?|\w*menu|footer|(?:site|global|main) header|^header$"
    r"|masthead|sidebar|breadcrumbs?|cookies?|filters|facets?|pagination|pager|social|share)\b"
)


@dataclass(frozen=True)
class Repeat:
    """Elements that are reached by the same way down the page."""

    elements: list[HtmlElement]
    tags: tuple[str, ...]
    furniture: float
    """From 0 to 1: how surely they are in a menu, header, footer or sidebar."""


def repeats_in(root: HtmlElement) -> Iterator[Repeat]:
    """Outer ones first. A lone element counts too, as it may be the only course under Z."""
    content = {above for each in root.xpath("//main | //*[@role='main']") for above in (each, *each.iterancestors())}
    level = [Repeat(root.findall("body"), (), 0)]
    for _ in range(DEEPEST):
        level = [child for parent in level for child in _children(parent, content)]
        yield from level


def _children(parent: Repeat, content: set[HtmlElement]) -> Iterator[Repeat]:
    by_tag: dict[str, list[HtmlElement]] = defaultdict(list)
    for element in parent.elements:
        for child in element.iterchildren("*"):
            if child.tag not in UNSEEN or child.tag == "noscript":  # There a site keeps the list for us.
                by_tag[child.tag].append(child)
    for tag, children in by_tag.items():
        kinds: dict[tuple[Hashable, float], list[HtmlElement]] = defaultdict(list)
        for child, kind in zip(children, _kinds(children), strict=True):
            is_in_item = len(parent.elements) > 2  # A card may have a header of its own.
            furniture = 0 if child in content or is_in_item else _furniture(child)
            kinds[kind, max(furniture, parent.furniture)].append(child)
        for (_, furniture), elements in kinds.items():
            yield Repeat(elements, (*parent.tags, tag), furniture)


def _kinds(children: list[HtmlElement]) -> list[Hashable]:
    """What tells elements with one tag apart: their column if they stand in columns, or else their main class."""
    if children[0].tag in ("li", "tr"):
        return [None] * len(children)
    rows: dict[HtmlElement, list[HtmlElement]] = defaultdict(list)
    for child in children:
        rows[child.getparent()].append(child)
    if children[0].tag in ("td", "th") or _are_columns(list(rows.values())):
        return [place for row in rows.values() for place in range(len(row))]
    if len(rows) == 1 and len(children) <= 4 and any(child.xpath("count(.//a) > 25") for child in children):
        return list(range(len(children)))  # Regions of the page: its top, middle and end.
    names = [[re.sub(r"\d+", "", name) for name in classes(child)] for child in children]
    counts = Counter(name for some in names for name in some)
    kinds: list[Hashable] = [
        max(some, key=lambda name: (counts[name], not is_about_looks(name))) if some else _id_shape(child)
        for child, some in zip(children, names, strict=True)
    ]
    is_one_each = len(children) > 4 and len(set(kinds)) > 0.6 * len(children)
    shapes = {(*(part.tag for part in child), child.xpath("count(.//a) > 5")) for child in children}
    return [None] * len(children) if is_one_each and len(shapes) == 1 and not shapes.pop()[-1] else kinds


def _id_shape(element: HtmlElement) -> str:
    """Ids such as "course-17" and "letter-b" number one kind of thing. "top" and "content" are different things."""
    return re.sub(r"\d+|(?<![a-z])[a-z]$", "", element.get("id", "").lower())


def _are_columns(rows: list[list[HtmlElement]]) -> bool:
    """The cells of a row differ from each other in the same way in every row. Cards in a grid are all alike."""
    shapes = Counter(
        tuple((classes(cell), cell.find(".//a") is not None, len(cell) > 0) for cell in row) for row in rows
    )
    [(shape, count)] = shapes.most_common(1)
    is_bare_text = not any(has_children for _, _, has_children in shape) and rows[0][0].tag != "a"
    return len(rows) > 2 and count >= 0.7 * len(rows) and len(shape) > 1 and (len(set(shape)) > 1 or is_bare_text)


def _furniture(element: HtmlElement) -> float:
    if element.tag in _FURNITURE_TAGS or element.get("role") in _FURNITURE_ROLES:
        return 1
    names = [element.get("id", ""), *classes(element)]
    # A wrapper of the whole page is often named after its sidebar or menu.
    is_named_so = any(_FURNITURE_NAME.search(plain(name)) for name in names)
    return 0.6 if is_named_so and element.find(".//h1") is None else 0
