"""Selectors that reach an element: by the names in its markup, by the words near it, or else by its place."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from lxml.html import HtmlElement

from scraping.detect.css import classes, is_about_looks, place_of, tag_of
from scraping.learn.candidates.candidate import BY_HOOK, BY_NEARBY_TEXT, BY_POSITION, LocatorCandidate, selecting
from scraping.page.text import HEADINGS

NEAREST = 8
LONGEST_ANCHOR = 80
MOST_SIBLINGS = 6

_NO_LABELS = ("nav", "h1", "script", "style")
_NAME = re.compile(r"[A-Za-z][\w-]{0,40}", re.ASCII)
_HOOK_ATTRIBUTE = re.compile(r"data-[a-z0-9-]+|itemprop|headers|aria-label(?:ledby)?|name|property|title")
_HOOK_VALUE = re.compile(r"[^\W\d](?:[^\W\d]|[ :./-]){0,40}")


def selectors_for(element: HtmlElement, root: HtmlElement) -> Iterator[LocatorCandidate]:
    """`root` is the page or the item in which the selector will be applied."""
    if element is root:
        yield selecting(".", BY_HOOK + 1)
        return
    above = _ancestors(element, root)
    own = [*_hooks(element), (tag_of(element), 2.0)]
    for hook, cost in own:
        yield selecting(hook, BY_HOOK + cost)
    for icon in element.xpath("./*[1][self::i or self::span or self::svg][not(normalize-space())]"):
        for hook, cost in _hooks(icon)[:3]:
            yield selecting(f"{tag_of(element)}:has(> {hook})", BY_HOOK + 0.5 + cost)
    if test := _text_test(element):  # For a value in one of its attributes, or beside its words.
        yield selecting(f".//{tag_of(element)}[{test}]", BY_NEARBY_TEXT)
    for distance, ancestor in enumerate(above[:NEAREST]):
        for outer, outer_cost in _hooks(ancestor)[:3]:
            for hook, cost in own[:2]:
                yield selecting(f"{outer} {hook}", BY_HOOK + 0.3 + 0.03 * distance + outer_cost + cost / 3)
    yield from _by_nearby_text(element, root)
    yield from _by_table_headings(element, root)
    landmark = next((each for each in above if _hooks(each)), root)
    start = "." if landmark is root else f".//*[{_as_test(landmark)}]"
    yield selecting(start + _path(landmark, element), BY_POSITION)


def _ancestors(element: HtmlElement, root: HtmlElement) -> list[HtmlElement]:
    return list(takewhile(lambda each: each is not root, element.iterancestors()))


def _hook_attributes(element: HtmlElement) -> list[tuple[str, str]]:
    return [
        (name, value)
        for name, value in element.items()
        if _HOOK_ATTRIBUTE.fullmatch(name) and _HOOK_VALUE.fullmatch(value)
    ]


def _hooks(element: HtmlElement) -> list[tuple[str, float]]:
    """Its names in CSS, the cheapest first. One with digits, or about looks, was probably made by a tool."""
    names = [f".{name}" for name in classes(element)]
    if _NAME.fullmatch(element.get("id", "")):
        names.insert(0, f"#{element.get('id')}")
    hooks = [(f"[{name}='{value}']", 0.0) for name, value in _hook_attributes(element)]
    hooks += [(name, 2.5 if is_about_looks(name[1:]) else 0.0) for name in names]
    return sorted(hooks, key=lambda hook: hook[1])[:5]


def _as_test(element: HtmlElement) -> str:
    """Its best name, as an XPath condition."""
    hook = _hooks(element)[0][0]
    if hook.startswith("["):
        return f"@{hook[1:-1]}"
    return f"@id='{hook[1:]}'" if hook.startswith("#") else f"contains(@class, '{hook[1:]}')"


def _by_nearby_text(element: HtmlElement, root: HtmlElement) -> Iterator[LocatorCandidate]:
    """By a label, and by a label within a section, as where each audience's tab has its own "Tuition"."""
    routes = list(_routes_from_labels(element, root))
    for route, _, cost in routes:
        yield selecting(f".{route}", BY_NEARBY_TEXT + cost, is_labelled=cost < 1)
    for route, holder, cost in routes[:2]:
        for section in [holder, *_ancestors(holder, root)][:NEAREST] if holder is not root else []:
            if _hooks(section):
                within = f".//*[{_as_test(section)}]{route}"
                yield selecting(within, BY_NEARBY_TEXT + 0.5 + cost + _hooks(section)[0][1], is_labelled=cost < 1)
            for heading, step in islice(_labels_before(section), 2):
                if heading.tag in (*HEADINGS, "summary", "caption", "button", "legend") or len(heading):
                    yield selecting(f".{step}{route}", BY_NEARBY_TEXT + 1 + cost, is_labelled=cost < 1)


def _routes_from_labels(element: HtmlElement, root: HtmlElement) -> Iterator[tuple[str, HtmlElement, float]]:
    """Each way from a label to the element, with what holds them both. A longer way costs more."""
    for distance, branch in enumerate([element, *_ancestors(element, root)][:NEAREST]):
        down = _path(branch, element)
        for number, (_, step) in enumerate(islice(_labels_before(branch), 3)):
            cost = 0.2 * distance + 0.4 * number + 0.8 * down.count("[") + (0 if step.endswith("[1]") else 0.6)
            yield step + down, branch.getparent(), cost
        caption = next(branch.itersiblings("*"), None)
        if distance < 2 and caption is not None and (test := _text_test(caption)):
            # A figure over its caption.
            step = f"//{tag_of(caption)}[{test}]/preceding-sibling::*[1]"
            yield step + down, branch.getparent(), 0.9


def _labels_before(branch: HtmlElement) -> Iterator[tuple[HtmlElement, str]]:
    """The short texts before the element, the nearest first, each with the XPath from it to the element."""
    steps = 1
    for sibling in islice(branch.itersiblings("*", preceding=True), MOST_SIBLINGS):
        if sibling.tag not in _NO_LABELS and (test := _text_test(sibling)):
            yield sibling, f"//{tag_of(sibling)}[{test}]/following-sibling::{tag_of(branch)}[{steps}]"
        if sibling.tag == branch.tag:
            steps += 1


def _by_table_headings(element: HtmlElement, root: HtmlElement) -> Iterator[LocatorCandidate]:
    """By its column's heading and its row's, wherever the table puts them."""
    cell = next((each for each in (element, *_ancestors(element, root)) if each.tag == "td"), None)
    if cell is None:
        return
    row = cell.getparent()
    place = len(cell.xpath("preceding-sibling::*")) + 1
    for heading in row.xpath(f"(ancestor::table[1]//tr)[1]/*[{place}]"):
        if heading is not cell and (test := _text_test(heading)):
            column = f"*[count(ancestor::table[1]//tr/*[{test}]/preceding-sibling::*) + 1]"
            if row is root:
                yield selecting(f"./{column}", BY_NEARBY_TEXT, is_labelled=True)
            elif row_test := _text_test(row.find("*")):
                yield selecting(f".//tr[*[1][{row_test}]]/{column}", BY_NEARBY_TEXT - 0.6, is_labelled=True)


def _text_test(element: HtmlElement) -> str:
    """An XPath condition on its words. It leaves out figures, such as a year, which will change."""
    if element.xpath("count(.//text()[normalize-space()]) > 1 and count(.//*) > 1"):
        return ""  # It is another part of the page, and no label.
    text = str(element.xpath("normalize-space()"))
    words = max(re.split(r"[\d'\xa0]+", text), key=len).strip(" /-–(")
    if len(text) > LONGEST_ANCHOR or not words.isprintable() or sum(map(str.isalpha, words)) < 2:
        return ""
    if words == text:
        return f"normalize-space()='{text}'"
    is_figure = len(words) < len(text) / 2 and re.search(r"\d", text)
    return "" if is_figure else f"contains(normalize-space(), '{words}')"


def _path(top: HtmlElement, element: HtmlElement) -> str:
    """The steps down from `top`, numbered only where there is a choice."""
    way = [] if element is top else [element, *_ancestors(element, top)]
    return "".join(
        f"/{tag_of(each)}[{place_of(each)}]" if len(each.getparent().findall(tag_of(each))) > 1 else f"/{tag_of(each)}"
        for each in reversed(way)
    )
