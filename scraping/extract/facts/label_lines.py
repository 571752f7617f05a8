"""The lines that go with one label: after it, beside it, above it, or in its row or column."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from lxml.html import HtmlElement

from scraping.extract.facts.amounts import names_fee
from scraping.extract.facts.labels import COLON, LONGEST_LABEL, is_whole_label, label_key
from scraping.extract.facts.outline import Outline
from scraping.extract.facts.qualifiers import MONEY, SEPARATOR, audience_in, is_label_of, is_plain, mode_in, year_in
from scraping.extract.facts.tables import heading_text
from scraping.extract.values import FACTS
from scraping.page.text import BUTTON_CLASS, HEADINGS, POINTER, Line, fact_lines, short_text, tidy

LONGEST_LINE = 200
"""A longer line under a label is prose, not a fact."""
MOST_LINES = 12
MOST_READ = 60
"""Lines under one label, of which a table of fees has many that are no fee."""

_CONTROLS = ("select", "input", "textarea")
_FIGURE_AND_UNIT = re.compile(r"\d[\d.–-]{0,4} (?:year|month|semester|week)s?|[£$€₹] \d[\d,.]+", re.IGNORECASE)


def lines_at(holder: HtmlElement, key: str, outline: Outline) -> Iterable[Line]:
    """`holder` is the element whose text has the label."""
    if not is_whole_label(short_text(holder, LONGEST_LABEL * 2), key):
        return _after_label(holder, key)
    while holder is not outline.scope and holder.tag not in ("th", "td", "dt"):
        if holder.tag == "a" or holder.get("role") == "tab":
            return []
        if not is_whole_label(short_text(holder.getparent(), LONGEST_LABEL * 2), key):
            if cells := _in_grid(holder):
                return fact_lines(part for cell in cells for part in (cell, None))
            return [] if _is_mid_sentence(holder) else _beside(holder) or _above(holder)
        holder = holder.getparent()
    if holder is outline.scope:
        return []
    if holder.tag == "dt":
        return fact_lines(_definitions(holder))
    return fact_lines(_cells_for(holder, outline))


def _cells_for(label: HtmlElement, outline: Outline) -> list[HtmlElement]:
    table, row = outline.table_of(label), label.getparent()
    if table and row in table.heading_rows:
        return list(islice(table.cells_under(label), MOST_READ))
    cells = [cell for cell in islice(label.itersiblings("td", "th"), MOST_LINES) if heading_text(cell) != ":"]
    if table and table.has_column_headings and len(cells) > 1:
        return cells
    # A cell such as "UK" only says whose the next one is.
    count = 2 if len(cells) > 1 and audience_in(heading_text(cells[0])) and MONEY.search(heading_text(cells[1])) else 1
    return [cell for cell in cells[:count] if cell.tag == "td" or count > 1]


def _in_grid(label: HtmlElement) -> list[HtmlElement]:
    """A table made of boxes: a row of labels, and rows of as many values under it."""
    row = label.getparent()
    heads = list(islice(row.iterchildren("*"), MOST_LINES))
    if label not in heads or len(heads) < 2:
        return []
    texts = [heading_text(head) for head in heads]
    named = [text for text in texts if any(is_label_of(field, text) for field in FACTS)]
    if len(named) < 2 or 2 * len(named) <= len(texts) or any(re.search(r"\d", text) for text in texts):
        return []
    rows = (list(islice(each.iterchildren("*"), MOST_LINES)) for each in islice(row.itersiblings("*"), MOST_LINES))
    return [cells[heads.index(label)] for cells in takewhile(lambda cells: len(cells) == len(heads), rows)]


def _definitions(term: HtmlElement) -> Iterator[HtmlElement]:
    return takewhile(lambda each: each.tag != "dt", islice(term.itersiblings(), MOST_LINES))


def is_qualified(amount: str) -> bool:
    return bool(audience_in(amount) or mode_in(amount) or year_in(amount))


def _after_label(holder: HtmlElement, key: str) -> list[Line]:
    """The value where label and value share an element: "Duration: 1 year", or the label on a line of its own."""
    own_lines = list(islice(fact_lines([holder]), MOST_READ))
    lines = [line._replace(text=part) for line in own_lines for part in line.text.split(" | ")]
    for number, line in enumerate(lines):
        label, *rest = COLON.split(line.text, 1)
        if label_key(label) != key:
            label, *rest = SEPARATOR.split(line.text, 1)
        if label_key(label) != key:
            continue
        if rest and rest[0].strip():
            return [line._replace(text=rest[0])]
        below = lines[number + 1 :]
        qualified = list(takewhile(lambda each: _is_qualified_line(each.text), below))
        return qualified or [each for each in below[:1] if not COLON.search(each.text)]
    own_text = "".join(holder.xpath("text()"))
    is_bare_label = label_key(own_text) == key and lines and lines[0].text.startswith(tidy(own_text))
    return (
        [line for line in islice(fact_lines(holder.iterchildren()), MOST_READ) if not line.is_link]
        if is_bare_label
        else []
    )


def _is_qualified_line(text: str) -> bool:
    """Such as "Overseas: £20,000" or "Part-time: 2 years", which goes on with the fact above."""
    lead, *value = COLON.split(text, 1)
    return bool(value) and bool(audience_in(lead) or mode_in(lead)) and not names_fee(lead)


def _is_mid_sentence(label: HtmlElement) -> bool:
    before = label.getprevious()
    text_before = (label.getparent().text if before is None else before.tail) or ""
    return text_before.rstrip()[-1:].isalpha() and not COLON.search(heading_text(label) + (label.tail or "")[:2])


def _beside(label: HtmlElement) -> list[Line]:
    """What follows a label, up to the next thing that looks like one."""
    parts: list[HtmlElement | str] = [label.tail or ""]
    started = bool(tidy(label.tail or "").strip(":： "))
    for place, sibling in enumerate(islice(label.itersiblings("*"), MOST_LINES * 2)):
        if any(each.tag in _CONTROLS for each in islice(sibling.iter(), MOST_READ)):
            if started:
                break
            return []
        text = short_text(sibling, LONGEST_LINE)
        if _ends_value(sibling, text, label, first=not started and place < 2) or (started and _ends_line(sibling)):
            break
        is_button = sibling.tag == "a" and (started or BUTTON_CLASS.search(sibling.get("class", "")))
        if is_button and not tidy(sibling.tail or "") and not _is_in_a_list(parts):
            continue
        parts += [sibling, sibling.tail or ""]
        started = started or text != "" or bool(tidy(sibling.tail or ""))
    lines = list(islice(fact_lines(parts), MOST_READ))
    if label.tag in HEADINGS and len(lines) > 1 and all(line.is_link for line in lines[:2]):
        return []  # A menu.
    # Under a heading, "UK: £9,000" and "Overseas: £20,000" are one fact. Elsewhere a colon starts the next.
    if label.tag in HEADINGS or (lines and COLON.search(lines[0].text.lstrip(":："))):
        return lines
    return lines[:1] + list(takewhile(lambda line: not COLON.search(line.text), lines[1:]))


def _above(label: HtmlElement) -> list[Line]:
    """In a box of one figure and its caption, the label comes second."""
    texts = [each for each in islice(label.getparent().iterchildren("*"), 5) if short_text(each, LONGEST_LABEL) != ""]
    if len(texts) != 2 or texts[1] is not label or COLON.search(heading_text(label)):
        return []
    if label.tag in HEADINGS[:2] or texts[0].tag == "h1" or COLON.search(label.tail or ""):
        return []
    is_alike = (texts[0].tag, texts[0].get("class")) == (label.tag, label.get("class"))
    value = short_text(texts[0], LONGEST_LABEL)
    if not value or COLON.search(value) or (is_alike and not re.search(r"\d", value)):
        return []
    return [line for line in fact_lines(texts[:1]) if not line.is_link]


def _ends_line(element: HtmlElement) -> bool:
    """A line break, unless the next line is only one more date, length or mode."""
    following = tidy(element.tail or "")
    return element.tag == "br" and not (following and is_plain(following) and not COLON.search(following))


def _is_in_a_list(before: list[HtmlElement | str]) -> bool:
    """As the second link of "Leeds, York" is."""
    return str(before[-1]).rstrip().endswith((",", "/", "&", " and", " or"))


def _ends_value(sibling: HtmlElement, text: str | None, label: HtmlElement, *, first: bool) -> bool:
    if text == "":
        return False
    if text and text.endswith((":", "：")) and not audience_in(text):
        return True
    if sibling.tag == label.tag and sibling.tag in (*HEADINGS, "li"):
        # Page builders set a value in the same type as its label.
        figure = (text or "").partition("(")[0]
        return not (first and is_plain(figure) and (MONEY.match(figure) or re.match(r"\d[\d.]*(?<!\.) ", figure)))
    if first:
        return False
    is_bold_line = sibling.tag in ("b", "strong") and sibling.getprevious().tag in ("p", "div", "ul")
    if sibling.tag in HEADINGS or is_bold_line:
        is_lower = is_bold_line or (label.tag in HEADINGS and sibling.tag > label.tag)
        return not (is_lower and text and is_plain(text) and is_qualified(text))
    return (sibling.tag, sibling.get("class")) == (label.tag, label.get("class"))


def with_figures_joined(lines: Iterable[Line]) -> list[Line]:
    """A figure in large type often has a box of its own, apart from its unit: "24" over "Months"."""
    joined: list[Line] = []
    for line in lines:
        if joined and _FIGURE_AND_UNIT.fullmatch(text := f"{joined[-1].text} {line.text}"):
            joined[-1] = joined[-1]._replace(text=text)
        else:
            joined.append(line)
    return joined


def stated_lines(lines: list[Line], limit: int) -> list[Line]:
    """The lines that state the fact, without the prose and the "See key dates" that follow them."""
    kept: list[Line] = []
    for line in lines[:limit]:
        is_sentence = line.text.endswith(".") and line.text.count(" ") > 6 and not re.search(r"\d", line.text)
        is_pointer = POINTER.match(line.text) and (kept or line.is_link)
        if (
            len(line.text) > LONGEST_LINE
            or is_sentence
            or is_pointer
            or (kept and line.is_link and not kept[-1].is_link)
        ):
            break
        kept.append(line)
    return kept


def without_neighbours(lines: list[Line]) -> list[Line]:
    """After the first line, a sentence or another "Label: value" is no longer this fact."""

    def goes_on(line: Line) -> bool:
        is_sentence = line.text.endswith((".", "!")) and line.text.count(" ") > 4
        is_labelled = COLON.search(line.text) and not COLON.search(lines[0].text) and not _is_qualified_line(line.text)
        return not (is_sentence or is_labelled)

    return lines[:1] + list(takewhile(goes_on, lines[1:]))
