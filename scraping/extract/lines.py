"""The text of HTML as a reader sees it, line by line."""

from collections.abc import Iterable
from typing import NamedTuple

from lxml.html import HtmlElement

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
UNSEEN = ("script", "style", "noscript", "template", "svg", "select")
_BLOCKS = frozenset(
    (*HEADINGS, "address", "article", "br", "dd", "div", "dl", "dt", "li", "ol", "p", "section", "table", "tr", "ul")
)
_ZERO_WIDTH = dict.fromkeys(map(ord, "\u00ad\u200b\u200d\u2060\ufeff"))


class Line(NamedTuple):
    text: str
    is_link: bool
    """All of its text is inside links."""


def tidy(text: str) -> str:
    return " ".join((text if text.isascii() else text.translate(_ZERO_WIDTH)).split())


def text_of(element: HtmlElement) -> str:
    if not len(element) and element.tag not in UNSEEN:
        return tidy(element.text or "")
    return " ".join(line.text for line in lines_of(element))


def lines_of(element: HtmlElement) -> list[Line]:
    return read_lines([element])


def read_lines(parts: Iterable[HtmlElement | str]) -> list[Line]:
    """The lines of a run of elements (without their tails) and the strings between them."""
    lines: list[Line] = []
    pieces: list[str] = []
    only_links = True
    pending: list[tuple[HtmlElement | str | None, bool]] = [(part, False) for part in (None, *reversed(list(parts)))]
    while pending:
        part, in_link = pending.pop()
        if part is None:
            if text := tidy("".join(pieces)):
                lines.append(Line(text, only_links))
            pieces, only_links = [], True
        elif isinstance(part, str):
            pieces.append(part)
            only_links = only_links and (in_link or not part.strip())
        elif isinstance(part.tag, str) and part.tag not in UNSEEN:
            in_link = in_link or part.tag == "a"
            edge = None if part.tag in _BLOCKS else " " if part.tag in ("td", "th") else ""
            pending.append((edge, in_link))
            for child in reversed(part):
                pending += [(child.tail or "", in_link), (child, in_link)]
            pending += [(part.text or "", in_link), (edge, in_link)]
    return lines
