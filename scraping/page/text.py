"""The text of HTML as a reader sees it, line by line: nothing hidden, struck out, or a footnote's mark."""

import re
from collections.abc import Iterator
from itertools import chain

from lxml.html import HtmlElement

from scraping.page.visibility import UNSEEN, Look, look_of, mark_before

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCK_TAGS = frozenset(
    (*HEADINGS, "address", "article", "aside", "br", "caption", "dd", "details", "div", "dl", "dt", "figcaption")
) | {"footer", "header", "hr", "legend", "li", "main", "nav", "ol", "p", "section", "summary", "table", "tr", "ul"}
_ZERO_WIDTH = dict.fromkeys(map(ord, "\u00ad\u200b\u200d\u2060\ufeff"))
# Two elements that a style sheet sets apart would otherwise run together, as "£9,000" and "2027" do. Word processors
# also cut numbers and words into elements, so only what cannot be one number or word is parted.
_APART = re.compile(r"[,.]\d{3}\|\d|\d\|(?:[^\W\d]{3}|[£$€])|[^\W\d]{3}\|[\d£€]")


def tidy(text: str) -> str:
    return " ".join((text if text.isascii() else text.translate(_ZERO_WIDTH)).split())


def spaced(before: str, text: str) -> str:
    """An element's text, as it follows another's on a line."""
    return f" {text}" if _APART.search(f"{before[-4:]}|{text[:3]}") else text


def text_of(element: HtmlElement) -> str:
    """The element is read even if it is hidden itself, since it was asked for."""
    if not len(element) and element.tag not in UNSEEN:
        return tidy(element.text or "")
    return " ".join(lines_of(element)) or " ".join(lines_of(element, (Look.SHOWN, Look.SPOKEN)))


def short_text(element: HtmlElement, longest: int) -> str | None:
    """None if the text is longer, which is known without reading the rest of it."""
    text = ""
    for line in lines_of(element):
        text = f"{text} {line}".lstrip()
        if len(text) > longest:
            return None
    return text


def lines_of(element: HtmlElement, looks: tuple[Look, ...] = (Look.SHOWN,)) -> Iterator[str]:
    pieces, has_text = [""], False
    open_elements = [chain(_content(element), [None])] if element.tag not in UNSEEN else []
    while open_elements:
        for part in open_elements[-1]:
            if part is None:
                if text := tidy("".join(pieces)):
                    yield text
                pieces = [""]
            elif isinstance(part, str):
                pieces.append(spaced(pieces[-1], part))
                has_text = has_text or not part.isspace()
            elif _is_read(part, looks, follows_words=has_text):
                open_elements.append(chain(_content(part)))
                break
        else:
            open_elements.pop()


def _is_read(element: HtmlElement, looks: tuple[Look, ...], *, follows_words: bool) -> bool:
    """A name may be a button that opens its section. One that follows other words is only a control."""
    is_control = element.tag == "button" and follows_words and element.get("aria-expanded") is None
    return isinstance(element.tag, str) and element.tag not in UNSEEN and not is_control and look_of(element) in looks


def _content(element: HtmlElement) -> Iterator[HtmlElement | str | None]:
    """Its text and children in order, with None wherever a line ends."""
    edge = [None] if element.tag in BLOCK_TAGS else [" "] if element.tag in ("td", "th") else []
    yield from edge or mark_before(element)
    if element.text:
        yield element.text
    for child in element:
        yield child
        if child.tail:
            yield child.tail
    yield from edge
