"""A course's facts on its own page: found by their label, or stated as schema.org data."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, takewhile

from lxml.html import HtmlElement

from scraping.extract.lines import HEADINGS, Line, fact_lines, lines_of, text_of, tidy
from scraping.markup.visibility import UNSEEN

LONGEST_LABEL = 60
LONGEST_LINE = 200
"""A longer line under a label is prose, not a fact."""
MOST_LINES = 12
MOST_LABELS = 40
"""Reading one can mean reading the whole page, so a page of nothing but labels would take too long."""

# In these, "Fees" or "Location" names a menu entry, a tab or a search box.
_NOT_CONTENT = frozenset({"nav", "footer", "button", "head", *UNSEEN})
_CONTROLS = ("select", "input", "textarea")
_LABEL_NOISE = re.compile(r"\(s\)|/s\b|\b20\d\d(?:\s*[/–-]\s*\d{2,4})?\b")
_COLON = re.compile("[:：]")
_POINTER = re.compile(r"(?:see|view|find out|learn more|read more|more info\w*|click)\b", re.IGNORECASE)


def labelled_fact(page: HtmlElement, labels: Sequence[str]) -> str:
    """The value under the first of `labels` that has one, in a table, a definition list or a key-facts box.

    A label matches whole, whatever its case, colon, plural or year. Several values are joined with "; ".
    """
    keys = [label_key(label) for label in labels]
    found: dict[str, str] = {}
    for label, value in labelled_facts(page, keys.__contains__):
        found.setdefault(label_key(label), value)
        if keys[0] in found:
            break
    return next((found[key] for key in keys if key in found), "")


def labelled_facts(scope: HtmlElement, wanted: Callable[[str], object]) -> Iterator[tuple[str, str]]:
    """Each (label, value) within `scope` whose `label_key` is wanted, in the page's order."""
    for holder, label in islice(_labels(scope, wanted), MOST_LABELS):
        if value := _joined(_value(holder, label_key(label), scope)):
            yield tidy(label), value


def _labels(scope: HtmlElement, wanted: Callable[[str], object]) -> Iterator[tuple[HtmlElement, str]]:
    for element in scope.iter():
        for text, is_tail in ((element.text, False), (element.tail, True)):
            if not text or text.isspace() or (element is scope and is_tail):
                continue
            for part in text.split(" | "):
                label = _COLON.split(part.lstrip()[: LONGEST_LABEL * 2], 1)[0]
                if (key := label_key(label)) and wanted(key):
                    holder = element.getparent() if is_tail else element
                    if _is_content(holder):
                        yield holder, label


@lru_cache(maxsize=8192)
def label_key(label: str) -> str:
    """What "Start date(s):" and "START DATES 2027" have in common."""
    words = re.findall(r"\w+", _LABEL_NOISE.sub(" ", label.casefold()))
    key = " ".join(word.removesuffix("s") for word in words)
    return key if len(key) <= LONGEST_LABEL else ""


def _is_content(element: HtmlElement) -> bool:
    return isinstance(element.tag, str) and _NOT_CONTENT.isdisjoint(
        each.tag for each in (element, *element.iterancestors())
    )


def _value(holder: HtmlElement, key: str, scope: HtmlElement) -> list[Line]:
    if label_key(text_of(holder)) != key:
        return _after_label(holder, key)
    while holder is not scope and holder.tag not in ("th", "td", "dt"):
        if holder.tag == "a" or holder.get("role") == "tab":
            return []
        if label_key(text_of(holder.getparent())) != key:
            return [] if _is_mid_sentence(holder) else _beside(holder)
        holder = holder.getparent()
    if holder is scope:
        return []
    if holder.tag == "dt":
        definitions: list[HtmlElement] = list(takewhile(lambda each: each.tag != "dt", holder.itersiblings()))
        return list(fact_lines(definitions))
    return _in_table(holder)


def _after_label(holder: HtmlElement, key: str) -> list[Line]:
    """The value where label and value share an element: "Duration: 1 year", or the label on a line of its own."""
    lines = [line._replace(text=part) for line in lines_of(holder) for part in line.text.split(" | ")]
    for number, line in enumerate(lines):
        label, *rest = _COLON.split(line.text, 1)
        if label_key(label) != key:
            continue
        if rest and rest[0].strip():
            return [line._replace(text=rest[0])]
        return [each for each in lines[number + 1 : number + 2] if not _COLON.search(each.text)]
    own_text = "".join(holder.xpath("text()"))
    is_bare_label = label_key(own_text) == key and lines and lines[0].text.startswith(tidy(own_text))
    return [line for line in fact_lines(holder) if not line.is_link] if is_bare_label else []


def _is_mid_sentence(label: HtmlElement) -> bool:
    before = label.getprevious()
    text_before = (label.getparent().text if before is None else before.tail) or ""
    return text_before.rstrip()[-1:].isalpha() and not _COLON.search(text_of(label) + (label.tail or "")[:2])


def _beside(label: HtmlElement) -> list[Line]:
    """What follows a label, up to the next thing that looks like one."""
    parts: list[HtmlElement | str] = [label.tail or ""]
    started = bool(tidy(label.tail or "").strip(":： "))
    for place, sibling in enumerate(label.itersiblings("*")):
        if sibling.tag in _CONTROLS or any(True for _ in sibling.iterdescendants(*_CONTROLS)):
            return []
        text = text_of(sibling)
        if _ends_value(sibling, text, label, first=not place and not started) or (started and sibling.tag == "br"):
            break
        parts += [sibling, sibling.tail or ""]
        started = started or bool(text or tidy(sibling.tail or ""))
        if place > MOST_LINES:
            break
    lines = list(fact_lines(parts))
    # Under a heading, "UK: £9,000" and "Overseas: £20,000" are one fact. Elsewhere a colon starts the next.
    if label.tag in HEADINGS or (lines and _COLON.search(lines[0].text.lstrip(":："))):
        return lines
    return lines[:1] + list(takewhile(lambda line: not _COLON.search(line.text), lines[1:]))


def _ends_value(sibling: HtmlElement, text: str, label: HtmlElement, *, first: bool) -> bool:
    if not text:
        return False
    if text.endswith((":", "：")) or (sibling.tag == label.tag and sibling.tag in (*HEADINGS, "li")):
        return True
    if first:
        return False
    return sibling.tag in HEADINGS or (sibling.tag, sibling.get("class")) == (label.tag, label.get("class"))


def _in_table(cell: HtmlElement) -> list[Line]:
    row = cell.getparent()
    cells = _cells(row)
    rows = row.xpath("ancestor::table[1]/tr | ancestor::table[1]/*/tr") or [row]
    place = cells.index(cell)
    heads_columns = all(each.tag == "th" for each in cells) or row.getparent().tag == "thead"
    if heads_columns and row in rows:
        below = [others for each in rows[rows.index(row) + 1 :] if len(others := _cells(each)) == len(cells)]
        named = place > 0 and len(below) > 1 and all(others[0].tag == "th" for others in below)
        return [line for others in below for line in _named(others[place], others[0] if named else None)]
    heads = _cells(rows[0])
    if len(cells) > 2 and len(heads) == len(cells) and all(each.tag == "th" for each in heads[1:]):
        return [line for pair in zip(cells[place + 1 :], heads[place + 1 :], strict=True) for line in _named(*pair)]
    return [line for each in cells[place + 1 : place + 2] if each.tag == "td" for line in lines_of(each)]


def _cells(row: HtmlElement) -> list[HtmlElement]:
    return list(row.iterchildren("th", "td"))


def _named(cell: HtmlElement, head: HtmlElement | None) -> list[Line]:
    prefix = "" if head is None else f"{text_of(head)}: "
    return [line._replace(text=prefix + line.text) for line in lines_of(cell)]


def _joined(lines: list[Line]) -> str:
    """The lines that state the fact, without the prose and the "See key dates" that follow them."""
    texts: list[str] = []
    for line in lines[:MOST_LINES]:
        text = line.text.lstrip(":： ").rstrip("|·•; ")
        is_sentence = text.endswith(".") and text.count(" ") > 6 and not re.search(r"\d", text)
        if len(text) > LONGEST_LINE or is_sentence or (texts and (line.is_link or _POINTER.match(text))):
            break
        if text:
            texts.append(text)
    return "; ".join(dict.fromkeys(texts))
