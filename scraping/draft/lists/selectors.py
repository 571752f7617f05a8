"""Writes short CSS selectors, from the names that are most likely to outlive a restyling.

A list's selector leaves out the strays among its courses: heading rows, subheadings and "back to top" links.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Any

from lxml.html import HtmlElement

from scraping.config.selectors import html_selector
from scraping.extract.vocabulary import COURSES, NAME, SUBJECTS, has_award, plain
from scraping.page.text import HEADINGS
from scraping.web.addresses import web_link

_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*")
_STATE = re.compile(r"(?:^|[-_])(?:odd|even|first|last|active|current|selected|open|alt|clearfix)$|^(?:is|has)-")
_LOOKS = re.compile(
    r"\d|^(?:[mp][trblxyse]?|[wh]|d|bg|text|font|border|rounded|shadow|flex|grid|gap|col|items|justify|space|leading"
    r"|tracking|overflow|float|pull|align|sc|css|jsx)-|^(?:flex|grid|block|inline|relative|absolute|border|rounded"
    r"|shadow|row|col|container|wrapper|inner|group|underline|uppercase|truncate|transition|bold|small|left|right)$"
)
_MEANINGFUL_TAGS = ("main", "article", "table", "tbody", "ol", "ul", "dl", "section")
_NEAREST = 8
MOST_CLASSES = 12
MOST_TRIED = 300
LONGEST = 200


def classes(element: HtmlElement) -> tuple[str, ...]:
    """Without those that say what state it is in."""
    return _classes(element.get("class") or "")


@lru_cache(maxsize=4096)
def _classes(attribute: str) -> tuple[str, ...]:
    return tuple(
        name for name in attribute.split()[:MOST_CLASSES] if _IDENTIFIER.fullmatch(name) and not _STATE.search(name)
    )


def tag_of(element: HtmlElement) -> str:
    return str(element.tag) if _IDENTIFIER.fullmatch(element.tag) else "*"


def is_about_looks(name: str) -> bool:
    """A utility class, or one that a build tool made up."""
    return bool(_LOOKS.search(name))


def select(selector: str, scope: HtmlElement) -> list[Any]:
    found = html_selector(selector)(scope)
    return found if isinstance(found, list) else []


def place_of(element: HtmlElement) -> int:
    """Among its siblings with the same tag, from 1."""
    return 1 + sum(1 for _ in element.itersiblings(element.tag, preceding=True))


def selector_for(elements: Sequence[HtmlElement], within: str = "") -> str:
    """The plainest selector that finds these and no others. Others that have nothing at `within` do no harm."""
    root, wanted = elements[0].getroottree().getroot(), set(elements)

    def fits(selector: str) -> bool:
        found = select(selector, root)
        others = [element for element in found if element not in wanted]
        return len(found) - len(others) == len(wanted) and all(within and not select(within, each) for each in others)

    by_name = sorted(dict.fromkeys(_selectors(elements)), key=_cost)[:MOST_TRIED]
    if selector := next(filter(fits, by_name), ""):
        return selector
    by_part = ", ".join(dict.fromkeys(selector_for(part, within) for part in _parts(elements)))
    last_resorts = [_by_link(elements), by_part] if ":nth" in by_part else [by_part, _by_link(elements)]
    return next((each for each in last_resorts if 0 < len(each) < LONGEST and fits(each)), "") or _by_position(elements)


def without_strays(selector: str, items: Sequence[HtmlElement], *, has_links: bool) -> str:
    """The selector, narrowed if any of its items is a stray."""
    condition = (has_links and _only_linked(items)) or _no_headings(items)
    return ", ".join(part + condition for part in selector.split(", "))


def leads_away(link: HtmlElement) -> bool:
    href = link.get("href", "").strip()
    is_anchor = href.startswith("#") and not href.startswith(("#/", "#!"))
    return link.tag == "a" and not is_anchor and bool(web_link(href, "https://site.example/"))


def is_table_heading(row: HtmlElement) -> bool:
    return row.tag == "tr" and (row.find("td") is None or _spans_table(row) or _is_plain_heading(row))


def common_ancestor(elements: Sequence[HtmlElement]) -> HtmlElement:
    """The nearest element that holds the first and the last, and so, in a page's order, all of them."""
    above_last = set(elements[-1].iterancestors())
    return next((each for each in elements[0].iterancestors() if each in above_last), elements[0])


def _selectors(elements: Sequence[HtmlElement]) -> Iterator[str]:
    own = _names(elements)
    parents = [element.getparent() for element in elements]
    if None in parents:
        yield from own
        return
    tails = own + [f"{parent} > {name}" for parent in _names(parents) for name in own]
    around = [{name for above in (each, *each.iterancestors()) for name in _names([above])} for each in set(parents)]
    nearest = [name for above in list(elements[0].iterancestors())[:_NEAREST] for name in _names([above])]
    landmarks = [name for name in [*nearest, "main"] if all(name in names for names in around)]
    yield from tails
    for landmark in dict.fromkeys(landmarks):
        if not landmark.isalnum() or landmark in _MEANINGFUL_TAGS:
            yield from (f"{landmark} {tail}" for tail in tails)


def _names(elements: Sequence[HtmlElement]) -> list[str]:
    """The simple selectors that match every one of them."""
    first = elements[0]
    tag = tag_of(first) if all(element.tag == first.tag for element in elements) else ""
    counts = Counter(name for element in elements for name in set(classes(element)))
    shared = sorted((name for name in classes(first) if counts[name] == len(elements)), key=is_about_looks)
    names = [f"{tag}.{name}" for name in shared[:4]]
    if len(set(elements)) == 1 and _IDENTIFIER.fullmatch(first.get("id", "")):
        names.insert(0, f"#{first.get('id')}")
    return [*names, tag or "*"]


def _cost(selector: str) -> float:
    """Short is good, but a bare `li` would also find whatever list is added to the page next."""
    names = re.findall(r"[.#]([\w-]+)", selector)
    is_anchored = any(not is_about_looks(name) for name in names) or re.match(r"main|article|table", selector)
    is_telling = any(COURSES.search(name.lower()) or NAME.search(name.lower()) for name in names)
    steps = len(selector.replace(" > ", " ").split())
    cost: float = steps + 2 * sum(map(is_about_looks, names))
    if not is_anchored:
        cost += 1.5
    if is_telling:
        cost -= 0.5
    return cost + len(selector) / 100


def _parts(elements: Sequence[HtmlElement]) -> list[list[HtmlElement]]:
    """The elements by the branch that they are in, if there are a few branches."""
    top = common_ancestor(elements)
    parts: dict[HtmlElement, list[HtmlElement]] = {}
    for element in elements:
        branch = next((each for each in element.iterancestors() if each.getparent() is top), top)
        parts.setdefault(branch, []).append(element)
    return list(parts.values()) if 1 < len(parts) <= 4 else []


def _by_link(elements: Sequence[HtmlElement]) -> str:
    """For a list with no names in its markup: by the folder that all its links are in."""
    hrefs = [next((link.get("href", "") for link in element.iter("a")), "") for element in elements]
    shared = takewhile(lambda steps: len(set(steps)) == 1, zip(*(href.split("/")[:-1] for href in hrefs), strict=False))
    folder = "".join(f"{steps[0]}/" for steps in shared)
    if len(elements) < 2 or not re.fullmatch(r"[\w:./-]*\w/", folder):
        return ""
    link = f"a[href^='{folder}']"
    return link if elements[0].tag == "a" else f"{tag_of(elements[0])}:has({link})"


def _by_position(elements: Sequence[HtmlElement]) -> str:
    """The last resort: the way down from the nearest element with an id."""
    top = common_ancestor(elements) if len(elements) > 1 else elements[0]
    start: list[str] = []
    for each in (top, *top.iterancestors()):
        name = _names([each])[0]
        if name[0] == "#" or each.tag in ("body", "html"):
            start.append(name if name[0] == "#" else each.tag)
            break
        has_twins = len(each.getparent().findall(tag_of(each))) > 1
        start.append(f"{tag_of(each)}:nth-of-type({place_of(each)})" if has_twins else tag_of(each))
    ways: dict[tuple[str, ...], list[list[HtmlElement]]] = {}
    for element in elements:
        way = list(takewhile(lambda each: each is not top, (element, *element.iterancestors())))[::-1]
        ways.setdefault(tuple(each.tag for each in way), []).append(way)
    return ", ".join(" > ".join([*start[::-1], *map(_step, zip(*alike, strict=True))]) for alike in ways.values())


def _step(elements: Sequence[HtmlElement]) -> str:
    if elements[0].tag in ("td", "th") and len(places := {each.getparent().index(each) for each in elements}) == 1:
        return f"{elements[0].tag}:nth-child({places.pop() + 1})"
    return _names(elements)[0]


def _only_linked(items: Sequence[HtmlElement]) -> str:
    linked = {item: any(map(leads_away, item.iter("a"))) for item in items}
    unlinked = [item for item in items if not linked[item]]
    if not 0 < len(unlinked) < len(items) / 2:
        return ""
    usual = classes(next(filter(linked.get, items)))
    if not all(_is_marked_out(item, usual) for item in unlinked):
        return ""
    has_anchors = any(item.xpath("descendant-or-self::a[@href]") for item in unlinked)
    condition = "[href]:not([href^='#'])" if has_anchors else "[href]"
    return condition if items[0].tag == "a" else f":has(a{condition})"


def _no_headings(items: Sequence[HtmlElement]) -> str:
    headings = [item for item in items if is_table_heading(item)]
    condition = ""
    if not all(map(_is_plain_heading, headings)):
        condition += ":has(td + td)" if any(map(_spans_table, headings)) else ":has(td)"
    if any(map(_is_plain_heading, headings)):
        condition += ":not(:first-child)"
    return condition


def _is_marked_out(item: HtmlElement, usual: tuple[str, ...]) -> bool:
    """An item that only lacks its link is still a course."""
    is_stressed = next(item.iter("a", "b", "strong", "th", *HEADINGS), None) is not None and len(item) < 2
    return is_stressed or is_table_heading(item) or classes(item) != usual


def _spans_table(row: HtmlElement) -> bool:
    return len(row) == 1 and bool(row.xpath("td[@colspan > 1]"))


def _is_plain_heading(row: HtmlElement) -> bool:
    """A first row of ordinary cells that is bold, or names its columns."""
    below = row.getnext()
    if below is None or row.getprevious() is not None or row.find(".//a") is not None:
        return False
    text = " ".join(row.itertext())
    is_bold = len(row.xpath("td[.//b or .//strong]")) > len(below.xpath("td[.//b or .//strong]"))
    names_columns = NAME.search(plain(text)) or COURSES.search(plain(text))
    is_course = has_award(text) or SUBJECTS.search(plain(text)) or any(map(str.isdigit, text))
    return row.find("td") is not None and (is_bold or bool(names_columns and not is_course))
