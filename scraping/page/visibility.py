"""Whether a reader sees an element's text, and takes it as current."""

import re
from collections import defaultdict
from enum import Enum
from functools import cache, lru_cache
from itertools import islice

from lxml.html import HtmlElement

UNSEEN = ("script", "style", "noscript", "template", "svg", "select")

_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)", re.IGNORECASE)
_STRIKING_STYLE = re.compile(r"text-decoration[\w-]*\s*:[^;]{0,40}line-through", re.IGNORECASE)
_HIDING_CLASS = re.compile(r"(?:is-|u-|uk-|ng-)?(?:hidden|hide|invisible)|d-none|display-none")
_HINT_CLASS = re.compile(r"(?:tool|info)tip[-_]*(?:text|content|container|body|tag)|material-(?:icons|symbols)[\w-]*")
_SHOWING_CLASS = re.compile(r"d-(?:sm|md|lg|x+l)-(?!none).+|(?:sm|md|lg|\d?xl):(?:block|flex|grid|inline|table).*")
_SPOKEN_CLASS = re.compile(r"sr-only|visually-?hidden|screen-?reader|show-for-sr|element-invisible")
_STRUCK_CLASS = re.compile(
    r"(?:.*[-_])?(?:line-through|strike(?:-?through|-?out)?|struck|(?:old|was)[-_]?(?:price|fee)"
    r"|(?:price|fee)[-_]{0,2}(?:old|was))"
)
# What opens at a click is part of the page, though it starts closed.
_PANEL = re.compile(
    r"(?<![a-z])(?:tabs?(?:pane|panel|content)?|pane|panel|accordion|collapse|international|overseas|domestic)(?![a-z])"
)
_FOOTNOTE_MARK = re.compile(r"[\[(]?(?:\d{1,2}|[a-z]|[ivx]{2,3}|[*†‡§#^+]{1,3}|note \d)(?:, ?\d{1,2}){0,5}[\])]?")
_FOOTNOTE_NAME = re.compile(r"footnote-?(?:ref|mark|link)|noteref|\bfn-?ref|^#(?:fn|(?:foot)?note)[-_:]?\d")

_LONGEST_ATTRIBUTE = 1000
_MARK = "data-style"
"""What the page's own style sheets say of an element, as far as it hides it or strikes it out."""
_SIMPLE_SELECTOR = re.compile(r"[a-z]*([.#][\w-]+)")
_NESTED_SELECTOR = re.compile(rf"{_SIMPLE_SELECTOR.pattern}[ >]+{_SIMPLE_SELECTOR.pattern}")
_MOST_ANCESTORS = 30
_LAST_NAMES = re.compile(r"[.#][\w-]+")


class Look(Enum):
    SHOWN = "shown"
    HIDDEN = "hidden"
    HINT = "a tooltip, or the word that a font draws as an icon"
    SPOKEN = "for screen readers only"
    STRUCK = "struck out"
    FOOTNOTE = "a footnote's mark"


def look_of(element: HtmlElement) -> Look:
    """By the element itself, whatever it is inside."""
    tag = element.tag
    if tag in ("del", "s", "strike"):
        return Look.STRUCK
    if tag == "sup" and _is_footnote_mark(element):
        return Look.FOOTNOTE
    names = element.keys()
    if not names:
        return Look.SHOWN
    if names == ["class"] and _look_by(element.get("class", "")[:_LONGEST_ATTRIBUTE], "", "") is Look.SHOWN:
        return Look.SHOWN  # As most are.
    attributes = dict(element.items())
    style = f"{attributes.get('style', '')[:_LONGEST_ATTRIBUTE]};{attributes.get(_MARK, '')}"
    look = _look_by(attributes.get("class", "")[:_LONGEST_ATTRIBUTE], style, attributes.get("role", "")[:100])
    if look in (Look.STRUCK, Look.SPOKEN, Look.FOOTNOTE, Look.HINT):
        return look
    if "href" in attributes and _FOOTNOTE_NAME.search(attributes["href"][:_LONGEST_ATTRIBUTE]):
        return Look.FOOTNOTE
    is_hidden = look is Look.HIDDEN or "hidden" in attributes
    return Look.HIDDEN if is_hidden and not _is_panel(element, attributes) else Look.SHOWN


@lru_cache(maxsize=8192)
def _look_by(names: str, style: str, role: str) -> Look:
    """By the attributes that many elements share."""
    names = names.lower()
    classes = names.split()
    if _STRIKING_STYLE.search(style) or any(map(_STRUCK_CLASS.fullmatch, classes)):
        return Look.STRUCK
    if _SPOKEN_CLASS.search(names):
        return Look.SPOKEN
    if _FOOTNOTE_NAME.search(names) or _FOOTNOTE_NAME.search(role):
        return Look.FOOTNOTE
    if role == "tooltip" or any(map(_HINT_CLASS.fullmatch, classes)):
        return Look.HINT
    is_hidden_by_class = any(map(_HIDING_CLASS.fullmatch, classes)) and not any(map(_SHOWING_CLASS.fullmatch, classes))
    return Look.HIDDEN if _HIDING_STYLE.search(style) or is_hidden_by_class else Look.SHOWN


def _is_panel(element: HtmlElement, attributes: dict[str, str]) -> bool:
    before = element.getprevious()
    if before is not None and any(each.get("aria-expanded") for each in (before, *before[:1])):
        return True
    hooks = " ".join(
        value[:_LONGEST_ATTRIBUTE]
        for name, value in attributes.items()
        if name in ("id", "class", "role") or name.startswith("data-")
    )
    return bool(_PANEL.search(hooks.lower())) or "aria-labelledby" in attributes


def _is_footnote_mark(raised: HtmlElement) -> bool:
    """Not the "st" of 1st, the "e" of 2e, or raised pence."""
    text = "".join(raised.itertext()).strip()
    return bool(_FOOTNOTE_MARK.fullmatch(text)) and text not in ("e", "00") and not is_numerator(raised)


def is_numerator(element: HtmlElement) -> bool:
    """The raised half of a fraction, as in `1<sup>1</sup>/<sub>2</sub>`."""
    following = element.getnext() if element.tag == "sup" and element.tail in ("/", "⁄") else None
    return following is not None and following.tag == "sub"


def apply_style_sheets(root: HtmlElement) -> None:
    """Marks what a rule such as `.old {display: none}` in the page hides or strikes out. Linked sheets are not read."""
    sheets = [sheet.text or "" for sheet in root.iter("style") if sheet.get("media", "all") in ("all", "screen")]
    styles, struck_within = _styles_by_name("\n".join(sheets))
    if not styles and not struck_within:
        return

    @cache
    def style_of(identifier: str | None, classes: str) -> str:
        return ";".join(styles[name] for name in _names(identifier, classes) if name in styles)

    for element in root.iter("*"):
        if style := style_of(element.get("id"), element.get("class", "")):
            element.set(_MARK, style)
        elif struck_within and _is_struck_within(element, struck_within):
            element.set(_MARK, "text-decoration: line-through")


def _names(identifier: str | None, classes: str) -> list[str]:
    return [f"#{identifier}", *(f".{name}" for name in classes.split())]


def _is_struck_within(element: HtmlElement, struck_within: dict[str, set[str]]) -> bool:
    outer = [
        struck_within[name] for name in _names(element.get("id"), element.get("class", "")) if name in struck_within
    ]
    around = islice(element.iterancestors(), _MOST_ANCESTORS if outer else 0)
    return any(
        not names.isdisjoint(_names(each.get("id"), each.get("class", ""))) for each in around for names in outer
    )


def _styles_by_name(css: str) -> tuple[dict[str, str], dict[str, set[str]]]:
    """Each name's style, and the names inside which a rule such as `.fee .old` strikes it out.

    Leaves out whatever another rule shows again, as on a wider screen or once it is opened. A rule that hides one name
    inside another is left out too, since it tends to be about a state that a script changes, as `.no-js .fee` is.
    """
    styles: dict[str, str] = {}
    struck_within: dict[str, set[str]] = defaultdict(set)
    shown: set[str] = set()
    depth = 0
    for rule in css.split("}"):
        *openings, declarations = rule.split("{")
        depth = max(depth + len(openings) - 1, 0)
        if not openings:
            continue
        selectors = [selector.strip() for selector in openings[-1].rpartition("*/")[2].split(",")]
        if found := _HIDING_STYLE.search(declarations) or _STRIKING_STYLE.search(declarations):
            simple = filter(None, map(_SIMPLE_SELECTOR.fullmatch, selectors if depth == 0 else ()))
            styles |= {selector[1]: found[0] for selector in simple}
            if depth == 0 and found.re is _STRIKING_STYLE:
                for nested in filter(None, map(_NESTED_SELECTOR.fullmatch, selectors)):
                    struck_within[nested[2]].add(nested[1])
        elif "display" in declarations or "visibility" in declarations:
            shown.update(name for selector in selectors for name in _LAST_NAMES.findall(selector.rpartition(" ")[2]))
    return {name: style for name, style in styles.items() if name not in shown}, struck_within
