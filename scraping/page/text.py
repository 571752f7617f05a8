"""The text of HTML as a reader sees it, line by line: nothing hidden, struck out, or a footnote's mark."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lxml.html import HtmlElement

from scraping.page.visibility import UNSEEN, Look, is_numerator, look_of

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = frozenset(
    (*HEADINGS, "address", "article", "aside", "br", "caption", "dd", "details", "div", "dl", "dt", "figcaption")
) | {"footer", "header", "hr", "legend", "li", "main", "nav", "ol", "p", "section", "summary", "table", "tr", "ul"}
_ZERO_WIDTH = dict.fromkeys(map(ord, "\u00ad\u200b\u200d\u2060\ufeff"))
# Two elements that a style sheet sets apart would otherwise run together, as "£9,000" and "2027" do. Word processors
# also cut numbers and words into elements, so only what cannot be one number or word is parted.
_APART = re.compile(r"[,.]\d{3}\|\d|\d\|(?:[^\W\d]{3}|[£$€])|[^\W\d]{3}\|[\d£€]")
_NEW_PHRASE = re.compile(r"[a-z]{2}\|[A-Z]|\)\|[A-Z]")
_AUDIENCE_CLASS = re.compile(r"(?i:domestic|international|overseas|intl\b|[-_](?:home|uk|eu)\b|\b(?:home|uk)[-_]fee)")
POINTER = re.compile(
    r"(?:see|view|show|find out|learn more|read more|more info\w*|click|apply|enquire|download|book|register|get)\b",
    re.IGNORECASE,
)
BUTTON_CLASS = re.compile(r"\b(?:btn|button|cta)\b")
_MOST_PIECES = 300
"""A fact is shorter, so a line of more is cut, and whoever wants only its start need not wait for its end."""


class Line(NamedTuple):
    text: str
    is_link: bool
    """All of its text is inside links."""
    element: HtmlElement | None = None
    """The one that its first words are in."""


def tidy(text: str) -> str:
    return " ".join((text if text.isascii() else text.translate(_ZERO_WIDTH)).split())


def text_of(element: HtmlElement) -> str:
    """The element is read even if it is hidden itself, since it was asked for."""
    if not len(element) and element.tag not in UNSEEN:
        return tidy(element.text or "")
    shown = " ".join(line.text for line in lines_of(element))
    return shown or " ".join(line.text for line in _lines([element], element, is_for_facts=True))


def lines_of(element: HtmlElement) -> list[Line]:
    return list(_lines([element], element, is_for_facts=False))


def fact_lines(parts: Iterable[HtmlElement | str | None]) -> Iterator[Line]:
    """The lines of a run of elements (without their tails) and the strings between them, read as they are needed.

    Each cell is a line, None ends one, and buttons are left out.
    Words for screen readers count where they open a line, as the label of an icon does.
    """
    return _lines(parts, None, is_for_facts=True)


def short_text(element: HtmlElement, longest: int) -> str | None:
    """None if the text is longer, which is known without reading the rest of it."""
    text = ""
    for line in _lines([element], element, is_for_facts=True):
        text = f"{text} {line.text}".lstrip()
        if len(text) > longest:
            return None
    return text


def _lines(
    parts: Iterable[HtmlElement | str | None], asked_for: HtmlElement | None, *, is_for_facts: bool
) -> Iterator[Line]:
    pieces: list[str] = []
    first: HtmlElement | None = None
    only_links = True
    # For each open element: what is left of its content, the element, and whether it is in a link.
    open_elements: list[tuple[Iterator[HtmlElement | str | None], HtmlElement | None, bool]]
    open_elements = [(iter([*parts, None]), None, False)]
    while open_elements:
        content, holder, in_link = open_elements[-1]
        for part in content:
            if part is None:
                if pieces and (text := tidy("".join(pieces))):
                    yield Line(text, only_links, first)
                pieces, only_links = [], True
            elif isinstance(part, str):
                if pieces:
                    pieces.append(f" {part}" if _APART.search(f"{pieces[-1][-4:]}|{part[:3]}") else part)
                elif part.strip():
                    pieces, first = [part], holder
                only_links = only_links and (in_link or not part.strip())
            elif _is_read(part, asked_for, is_for_facts=is_for_facts, opens_line=not pieces, opens_text=first is None):
                is_apart = part.tag in _BLOCKS or (is_for_facts and _is_own_statement(part, pieces))
                open_elements.append((_content(part, is_apart=is_apart), part, in_link or part.tag == "a"))
                break
        else:
            open_elements.pop()


def _content(element: HtmlElement, *, is_apart: bool) -> Iterator[HtmlElement | str | None]:
    """Its text and children in order, with None wherever a line ends."""
    edge = [None] if is_apart else [" "] if element.tag in ("td", "th") else []
    yield from [" "] if is_numerator(element) else edge
    if element.text:
        yield element.text
    for child in element:
        yield child
        if child.tail:
            yield child.tail
    yield from edge


def _is_own_statement(element: HtmlElement, before: list[str]) -> bool:
    """A cell, a link or a span that is no part of the words before it, or words that are marked as one audience's."""
    if len(before) > _MOST_PIECES:
        return True
    if element.tag == "a":
        is_pointer = POINTER.match((element.text or "").lstrip()) or BUTTON_CLASS.search(element.get("class", ""))
        return bool(is_pointer or re.search(r"[\d)*] ?$", "".join(before[-2:])[-3:]))
    if element.tag == "span" and before and _NEW_PHRASE.search(f"{before[-1][-2:]}|{(element.text or '')[:1]}"):
        return True
    return element.tag in ("td", "th") or bool(_AUDIENCE_CLASS.search(element.get("class", "")))


def _is_read(
    element: HtmlElement, asked_for: HtmlElement | None, *, is_for_facts: bool, opens_line: bool, opens_text: bool
) -> bool:
    if not isinstance(element.tag, str) or element.tag in UNSEEN:
        return False
    if element is asked_for:
        return True
    look = look_of(element)
    if not is_for_facts:
        # A name may be a button that opens its section. One that follows other words is only a control.
        is_control = element.tag == "button" and not opens_text and element.get("aria-expanded") is None
        return look is Look.SHOWN and not is_control
    # The title of a closed section is a button inside a heading.
    is_button = (element.tag == "button" or element.get("role") == "button") and (
        element.get("aria-expanded") is None
        or (asked_for is None and not (opens_line and element.getparent().tag in HEADINGS))
    )
    return not is_button and (look is Look.SHOWN or (look is Look.SPOKEN and opens_line))
