"""Marks the elements that a page's style sheets, its own and linked ones, hide or strike out.

Whatever a rule shows again, as on a wider screen or once it is opened, is left alone: a visitor can see it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from cssselect import SelectorError
from lxml.cssselect import CSSSelector
from lxml.html import HtmlElement

from scraping.page.visibility import STYLE_MARK, concealing_style

MOST_RULES = 20_000
MOST_APPLIED = 200
"""Of the rules whose names are all on the page."""
LONGEST_SELECTOR = 200

_EVERY_SCREEN = re.compile(r"(?:only )?(?:all|screen)?(?: ?,.*)?|.*, ?screen")
_ALWAYS = re.compile(r"@layer\b.*|@media (?:only )?(?:all|screen)")
_COMMENT = re.compile(r"/\*.*?(?:\*/|$)", re.DOTALL)
_SHOWING = re.compile(r"(?<![\w-])(?:display\s*:(?!\s*none)|visibility\s*:\s*visible|opacity\s*:\s*(?:1|0?\.0*[1-9]))")
_PLAIN_SELECTOR = re.compile(r"(?:[\w.#-]+[ >]+){0,2}[a-z\d]*[.#][\w.#-]+")
# A script changes these as soon as the page has loaded.
_PASSING_STATE = re.compile(r"(?<![a-z])(?:js|(?:pre)?load\w*)\b|^(?:html|body)[.#]")
_NAME = re.compile(r"[.#][\w-]+")


class _Rule(NamedTuple):
    selector: str
    style: str
    """Blank if it shows its elements."""
    names: frozenset[str]
    """The classes and ids in its selector."""
    own_names: frozenset[str]
    """Those of the element itself, and not of the ones around it."""
    priority: tuple[int, ...]


def condense_style_sheet(css: str) -> str:
    """A much shorter sheet that hides, strikes out and shows the same."""
    return "".join(f"{rule.selector}{{{rule.style or 'display:block'}}}" for rule in _rules_in(css))


def apply_style_sheets(root: HtmlElement, linked: Sequence[str] = ()) -> None:
    """`linked` has the texts of the page's linked sheets."""
    own = [each.text or "" for each in root.iter("style") if _EVERY_SCREEN.fullmatch(each.get("media", "").lower())]
    concealing, showing = _sorted_rules((*linked, *own))
    if not concealing:
        return
    classes, identifiers = (set(root.xpath(f"//@{name}", smart_strings=False)) for name in ("class", "id"))
    on_page = _names(" ".join(identifiers), " ".join(classes))
    for rule in islice((rule for rule in concealing if rule.names <= on_page), MOST_APPLIED):
        for element in _matches(rule.selector, root):
            names = _names(element.get("id", ""), element.get("class", ""))
            rivals = (each for name in names for each in showing.get(name, ()) if each.priority > rule.priority)
            is_shown = _SHOWING.search(element.get("style", "")) or any(each.own_names <= names for each in rivals)
            if _strikes_out(rule) or not is_shown:
                element.set(STYLE_MARK, f"{element.get(STYLE_MARK, '')};{rule.style}")


@lru_cache(maxsize=16)
def _sorted_rules(sheets: tuple[str, ...]) -> tuple[list[_Rule], dict[str, list[_Rule]]]:
    """Those that conceal for good, and by name those that show. A site's pages have the same sheets."""
    rules = list(_rules_in("\n".join(sheets)))
    showing = defaultdict(list)
    for rule in rules:
        for name in () if rule.style else rule.own_names:
            showing[name].append(rule)

    def is_undone(rule: _Rule) -> bool:
        alike = (
            each for each in showing.get(min(rule.own_names), [])[:MOST_APPLIED] if rule.own_names <= each.own_names
        )
        return any(each.priority > rule.priority or each.names == rule.names for each in alike)

    return [rule for rule in rules if rule.style and (_strikes_out(rule) or not is_undone(rule))], showing


def _rules_in(css: str) -> Iterator[_Rule]:
    """A rule that conceals counts only if it holds on every screen, and with no pointer or script at work."""
    for order, (selector, declarations, is_conditional) in enumerate(islice(_telling_rules(css), MOST_RULES)):
        style = concealing_style(declarations)
        if style and (is_conditional or not _PLAIN_SELECTOR.fullmatch(selector) or _PASSING_STATE.search(selector)):
            continue
        if own_names := frozenset(_NAME.findall(re.split(r"[ >+~]", selector)[-1])):
            priority = selector.count("#"), sum(map(selector.count, ".:[")), order
            yield _Rule(selector, style, frozenset(_NAME.findall(selector)), own_names, priority)


def _telling_rules(css: str) -> Iterator[tuple[str, str, bool]]:
    """Each selector that conceals or shows, with its declarations and whether it stands under a condition."""
    conditions: list[bool] = []
    for rule in _COMMENT.sub("", css).split("}"):
        *openings, declarations = rule.split("{")
        if not openings:
            del conditions[-1:]
            continue
        *outer, selectors = (" ".join(each.rpartition(";")[2].split()) for each in openings)
        for opening in outer:
            conditions.append(any(conditions[-1:]) or not _ALWAYS.fullmatch(opening))
        if concealing_style(declarations) or _SHOWING.search(declarations):
            short = (each.strip() for each in selectors.split(",") if len(each) <= LONGEST_SELECTOR)
            yield from ((selector, declarations, any(conditions[-1:])) for selector in short)


def _strikes_out(rule: _Rule) -> bool:
    return "line-through" in rule.style


def _names(identifiers: str, classes: str) -> set[str]:
    return {f"#{each}" for each in identifiers.split()} | {f".{each}" for each in classes.split()}


def _matches(selector: str, root: HtmlElement) -> list[HtmlElement]:
    compiled = _compiled(selector)
    return compiled(root) if compiled else []  # type: ignore[return-value]


@lru_cache(maxsize=2000)
def _compiled(selector: str) -> CSSSelector | None:
    try:
        return CSSSelector(selector, translator="html")
    except SelectorError:  # A browser passes over such a rule too.
        return None
