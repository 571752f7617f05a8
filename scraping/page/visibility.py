"""Whether a reader sees an element's text, and takes it as current."""

import re
from enum import Enum
from functools import lru_cache
from itertools import islice

from lxml.html import HtmlElement

UNSEEN = ("script", "style", "noscript", "template", "svg", "select")

_HIDING_STYLE = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|(?:content-)?visibility\s*:\s*(?:hidden|collapse)"
    r"|opacity\s*:\s*(?:0+(?:\.0*)?|\.0+)(?![\d.])|(?:left|top|text-indent)\s*:\s*-\d{4,6}px)",
    re.IGNORECASE,
)
_MOVING_STYLE = re.compile(r"transition|animation|transform|will-change", re.IGNORECASE)
_STRIKING_STYLE = re.compile(r"text-decoration[\w-]*\s*:[^;]{0,40}line-through", re.IGNORECASE)
_HIDING_CLASS = re.compile(r"(?:is-|u-|uk-|ng-)?(?:hidden|hide|invisible)|d-none|display-none")
_HINT_CLASS = re.compile(r"(?:tool|info)tip[-_]*(?:text|content|container|body|tag)|material-(?:icons|symbols)[\w-]*")
_SHOWING_CLASS = re.compile(r"d-(?:sm|md|lg|x+l)-(?!none).+|(?:sm|md|lg|\d?xl):(?:block|flex|grid|inline|table).*")
_SPOKEN_CLASS = re.compile(r"sr-only|visually-?hidden|screen-?reader|show-for-sr|element-invisible")
_STRUCK_CLASS = re.compile(
    r"(?:.*[-_])?(?:line-through|strike(?:-?through|-?out)?|struck|(?:old|was)[-_]?(?:price|fee)"
    r"|(?:price|fee)[-_]{0,2}(?:old|was))"
)
# What opens at a click, or fades in, is part of the page though it starts unseen.
_PANEL = re.compile(
    r"(?<![a-z])(?:tabs?(?:pane|panel|content)?|pane|panel|accordion|collapse|international|overseas|domestic"
    r"|collapsible|toggle|drawer|expand(?:er|able)?|animat\w+|fade\w*|reveal|wow|aos|elementor-invisible|w-id)(?![a-z])"
)
_FOOTNOTE_MARK = re.compile(r"[\[(]?(?:\d{1,2}|[a-z]|[ivx]{2,3}|[*†‡§#^+]{1,3}|note \d)(?:, ?\d{1,2}){0,5}[\])]?")
_FOOTNOTE_NAME = re.compile(r"footnote-?(?:ref|mark|link)|noteref|\bfn-?ref|^#(?:fn|(?:foot)?note)[-_:]?\d")
_CENTS_CLASS = re.compile(r"(?<![a-z])(?:cents?|pence|decimals?|fraction)(?![a-z])", re.IGNORECASE)
_WHOLE_AMOUNT = re.compile(r"(?P<sign>[£$€₹] ?|[A-Z]{3} )?(?<![\d,.])(?:\d{1,3}(?:[,.\s']\d{3})+|\d+)\Z")

_LONGEST_ATTRIBUTE = 1000
STYLE_MARK = "data-style"
"""What the page's style sheets say of an element, as far as they hide it or strike it out."""
_TELLING_ATTRIBUTES = frozenset({"style", "role", "hidden", STYLE_MARK})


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
    is_plain = _TELLING_ATTRIBUTES.isdisjoint(element.keys()) and "#" not in element.get("href", "")
    if is_plain and _look_by(element.get("class", "")[:_LONGEST_ATTRIBUTE], "", "") is Look.SHOWN:
        return Look.SHOWN  # As most are.
    attributes = dict(element.items())
    style = f"{attributes.get('style', '')[:_LONGEST_ATTRIBUTE]};{attributes.get(STYLE_MARK, '')}"
    look = _look_by(attributes.get("class", "")[:_LONGEST_ATTRIBUTE], style, attributes.get("role", "")[:100])
    if look in (Look.STRUCK, Look.SPOKEN, Look.FOOTNOTE, Look.HINT):
        return look
    if "href" in attributes and _FOOTNOTE_NAME.search(attributes["href"][:_LONGEST_ATTRIBUTE]):
        return Look.FOOTNOTE
    is_hidden = look is Look.HIDDEN or "hidden" in attributes
    return Look.HIDDEN if is_hidden and not _is_panel(element, attributes) else Look.SHOWN


def concealing_style(declarations: str) -> str:
    """The one that strikes out or hides, if any does. What is transparent and set to move is about to fade in."""
    if struck := _STRIKING_STYLE.search(declarations):
        return struck[0]
    hiding = _HIDING_STYLE.findall(declarations)
    is_moving = bool(hiding) and _MOVING_STYLE.search(declarations)
    return next((each for each in hiding if not (is_moving and each.lower().startswith("opacity"))), "")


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
    return Look.HIDDEN if concealing_style(style) or is_hidden_by_class else Look.SHOWN


def _is_panel(element: HtmlElement, attributes: dict[str, str]) -> bool:
    before = element.getprevious()
    if before is not None and any(each.get("aria-expanded") for each in (before, *before[:1])):
        return True
    hooks = " ".join(
        f"{name} {value[:_LONGEST_ATTRIBUTE]}"
        for name, value in attributes.items()
        if name in ("id", "class", "role") or name.startswith("data-")
    )
    return bool(_PANEL.search(hooks.lower())) or "aria-labelledby" in attributes or _is_whole_page(element)


def _is_whole_page(element: HtmlElement) -> bool:
    """A site may hide all of its content, title and all, until a script is ready."""
    if element.tag in ("html", "body", "main"):
        return True
    return next(element.iterdescendants("h1"), None) is not None and bool(element.xpath("count(.//h1) = count(//h1)"))


def _is_footnote_mark(raised: HtmlElement) -> bool:
    """Not the "st" of 1st, the "e" of 2e, or raised pence."""
    text = "".join(raised.itertext()).strip()
    return bool(_FOOTNOTE_MARK.fullmatch(text)) and text not in ("e", "00") and not mark_before(raised)


def mark_before(element: HtmlElement) -> str:
    """What its looks put between a figure and the one before: a space before a fraction, and a point before cents."""
    text = element.text
    if not text or len(text) > 2 or not text.isdecimal():
        return ""
    following = element.getnext() if element.tag == "sup" and element.tail in ("/", "⁄") else None
    if following is not None and following.tag == "sub":
        return " "
    return _decimal_mark(element, text) if len(text) == 2 else ""


def _decimal_mark(element: HtmlElement, digits: str) -> str:
    """Word processors also cut a number into elements, but they leave the pieces looking alike."""
    previous, parent, names = element.getprevious(), element.getparent(), element.get("class", "")
    if previous is None:
        before = "" if parent is None else parent.text or ""
    else:
        before = previous.tail or "".join(previous.itertext())
        before = "".join(each.text or "" for each in islice(previous.itersiblings(preceding=True), 1)) + before
    whole = _WHOLE_AMOUNT.search(before[-30:])
    if not whole:
        return ""
    if _CENTS_CLASS.search(names):
        is_cents = True
    elif element.tag == "sup":  # A page may well have a dozen footnotes.
        is_cents = digits == "00" or (bool(whole["sign"]) and not "10" <= digits < "30" and not len(element))
    else:
        is_restyled = names and (previous is None or previous.get("class") != names)
        is_cents = bool(whole["sign"] and (element.tag in ("small", "sub") or is_restyled))
    return "" if not is_cents else "," if "." in whole[0] else "."
