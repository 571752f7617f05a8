"""The value that goes with a label, in a table, a definition list or a key-facts box."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice, takewhile
from typing import NamedTuple

from lxml.html import HtmlElement

from matching.lazy import cached_property
from scraping.extract.facts.amounts import amounts_in, names_fee, names_side_charge
from scraping.extract.facts.fees import wording_of
from scraping.extract.facts.outline import Outline
from scraping.extract.facts.qualifiers import (
    MONEY,
    SEPARATOR,
    audience_in,
    is_label_of,
    is_plain,
    mode_in,
    nearest,
    period_in,
    start_in,
    with_unit,
    year_in,
)
from scraping.extract.facts.tables import Table, columns_of, heading_text
from scraping.extract.lines import BUTTON_CLASS, HEADINGS, POINTER, Line, fact_lines, short_text, text_of, tidy
from scraping.extract.values import FACTS, is_bare_award
from scraping.markup.visibility import UNSEEN, Look, look_of

LONGEST_LABEL = 60
LONGEST_LINE = 200
"""A longer line under a label is prose, not a fact."""
MOST_LINES = 12
MOST_READ = 60
"""Lines under one label, of which a table of fees has many that are no fee."""
MOST_PLACES = 20
"""Where one label is read on one page."""

_CONTROLS = ("select", "input", "textarea")
_LABEL_NOISE = re.compile(r"\(s\)|/s\b|\b20\d\d(?:\s*[/–-]\s*\d{2,4})?\b")
_COLON = re.compile("[:：]")


@lru_cache(maxsize=8192)
def label_key(label: str) -> str:
    """What "Start date(s):" and "START DATES 2027" have in common."""
    words = re.findall(r"\w+", _LABEL_NOISE.sub(" ", label.casefold()))
    key = " ".join(word.removesuffix("s") for word in words)
    return key if len(key) <= LONGEST_LABEL else ""


def without_year(label: str) -> str:
    """Labels match whatever their year, and a source file should not look as if it will expire."""
    kept = " ".join(word for word in label.split() if label_key(word) or not re.search(r"\d", word))
    return kept if kept and label_key(kept) == label_key(label) else label


class _Place(NamedTuple):
    holder: HtmlElement
    label: str


class _Value(NamedTuple):
    text: str
    whose: str
    """What sets it apart from the label's other values: an audience, a mode or an award."""
    when: str = ""
    """The same, for a year or a start. It is never put in front, where it would be read as an intake."""

    @property
    def option(self) -> str:
        return self.whose + self.when


class Labels:
    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._scope = outline.scope
        self._values: dict[str, str] = {}

    def spellings(self) -> list[str]:
        """Every text that could be a label, in the page's order."""
        return [tidy(places[0].label) for places in self._places.values()]

    def value(self, label: str) -> str:
        """A label matches whole, whatever its case, colon, plural or year. Several values are joined with "; "."""
        key = label_key(label)
        if key not in self._values:
            self._values[key] = self._in_row(key) if self._scope.tag == "tr" else self._at_every_place(key)
        return self._values[key]

    def is_only_hidden(self, label: str) -> bool:
        """Whether the page has the label, but only where a reader does not see it at first."""
        holders = [place.holder for place in self._places.get(label_key(label), [])[:MOST_PLACES]]
        looks = ({look_of(each) for each in (holder, *holder.iterancestors())} for holder in holders)
        return bool(holders) and all(Look.HIDDEN in around for around in looks)

    def section_of(self, label: str) -> str:
        """The title of the section in which the label first stands, if any."""
        holders = (
            place.holder for place in self._places[label_key(label)][:MOST_PLACES] if self._is_label(place.holder)
        )
        return next((name for holder in islice(holders, 1) for name in self._outline.section_names(holder)), "")

    @cached_property
    def _places(self) -> dict[str, list[_Place]]:
        places = defaultdict(list)
        for element in self._scope.iter("*"):
            own = None if element.tag in UNSEEN else element.text
            for text, is_tail in ((own, False), (None if element is self._scope else element.tail, True)):
                if not text or text.isspace():
                    continue
                for part in text.split(" | "):
                    for label in _leads(part.lstrip()[: LONGEST_LABEL * 2]):
                        if len(label) <= LONGEST_LABEL * 1.5 and (key := label_key(label)):
                            places[key].append(_Place(element.getparent() if is_tail else element, label))
        return places

    def _in_row(self, key: str) -> str:
        table = self._outline.table_of(self._scope)
        if table and self._scope in table.heading_rows:
            return ""
        return (table and self._under_column_heading(table, key)) or self._at_every_place(key)

    def _under_column_heading(self, table: Table, key: str) -> str:
        if len(set(columns := columns_of(self._scope))) < 2:
            return ""
        cells = {cell: table.column_names(place) for place, cell in enumerate(columns)}
        found = [(text_of(cell), names) for cell, names in cells.items() if key in map(label_key, names)]
        if len(found) == 1:
            return with_unit(*found[0])
        return "; ".join(f"{names[0]}: {with_unit(text, names)}" for text, names in found if text)

    def _at_every_place(self, key: str) -> str:
        """The first place that has a value, and any later one that is for another audience, mode or year."""
        values: list[_Value] = []
        in_content = (place for place in self._places.get(key, [])[: MOST_PLACES * 5] if self._is_label(place.holder))
        for place in islice(in_content, MOST_PLACES):
            taken = {value.option for value in values}
            found = list(self._values_at(place, key))
            if (
                found
                and values
                and taken == {""}
                and all(value.whose for value in found)
                and MONEY.search(found[0].text)
            ):
                values = []  # A headline fee that does not say whose it is gives way to those that do.
            values += [value for value in found if not values or (value.option and value.option not in taken)]
            if values and not values[0].option and not MONEY.search(values[0].text):
                break
        if len({value.text for value in values}) > 1:
            values = [value._replace(text=_told_apart(value)) for value in values]
        return "; ".join(dict.fromkeys(value.text for value in values))

    def _is_label(self, holder: HtmlElement) -> bool:
        is_button = holder.tag == "button" or next(holder.iterancestors("button"), None) is not None
        if holder.tag == "a" and not len(holder) and not _COLON.search(holder.text or ""):
            return False
        return not is_button and (
            self._outline.cell_around(holder) is not None or self._outline.is_about_this_course(holder)
        )

    def _values_at(self, place: _Place, key: str) -> Iterator[_Value]:
        lines = list(islice(self._lines_at(place.holder, key), MOST_READ))
        lines = [line._replace(element=place.holder) if line.element is None else line for line in lines]
        lines = [line._replace(text=text) for line in lines if (text := line.text.lstrip(":： ").rstrip("|·•; "))]
        label = tidy(place.label)
        whole = short_text(place.holder, LONGEST_LABEL * 2)
        label = whole if whole and _is_whole_label(whole, key) else label
        lines = [line._replace(text=with_unit(line.text, [label])) for line in lines]
        stated = _stated_lines(lines, limit=MOST_READ)
        amounts = list(amounts_in(stated, self._outline))
        if amounts and (names_fee(label) or amounts[0].line == 0):
            is_tuition = names_fee(label) and not names_side_charge(label)
            for amount in amounts[: MOST_LINES * 2]:
                if not (is_tuition and amount.is_side_charge):
                    text = wording_of(
                        amount._replace(captions=[each for each in amount.captions if each != label]), label
                    )
                    yield _Value(text, MONEY.sub("", text).strip() if _is_qualified(text) else "")
            return
        for line in _without_neighbours(stated[:MOST_LINES]):
            assert line.element is not None
            if self._outline.is_about_this_course(line.element):
                names = [name for name in self._outline.table_names(line.element) if name != label]
                text = with_unit(line.text, names)
                if names_fee(label) and re.fullmatch(r"[\d,. ]+", text):
                    text = f"{text} {period_in(label)}".strip()
                when = nearest(start_in, self._outline.section_names(line.element)[:1]) or year_in(label)
                yield _Value(text, self._whose(line.element, names), when)

    def _whose(self, element: HtmlElement, in_table: list[str]) -> str:
        names = in_table + self._outline.section_names(element)
        award = next(filter(is_bare_award, in_table), "")
        return " ".join(filter(None, (nearest(audience_in, names), award, nearest(mode_in, names))))

    def _lines_at(self, holder: HtmlElement, key: str) -> Iterable[Line]:
        if not _is_whole_label(short_text(holder, LONGEST_LABEL * 2), key):
            return _after_label(holder, key)
        while holder is not self._scope and holder.tag not in ("th", "td", "dt"):
            if holder.tag == "a" or holder.get("role") == "tab":
                return []
            if not _is_whole_label(short_text(holder.getparent(), LONGEST_LABEL * 2), key):
                if cells := _in_grid(holder):
                    return fact_lines(part for cell in cells for part in (cell, None))
                return [] if _is_mid_sentence(holder) else _beside(holder) or _above(holder)
            holder = holder.getparent()
        if holder is self._scope:
            return []
        if holder.tag == "dt":
            return fact_lines(_definitions(holder))
        return fact_lines(self._cells_for(holder))

    def _cells_for(self, label: HtmlElement) -> list[HtmlElement]:
        table, row = self._outline.table_of(label), label.getparent()
        if table and row in table.heading_rows:
            return list(islice(table.cells_under(label), MOST_READ))
        cells = [cell for cell in islice(label.itersiblings("td", "th"), MOST_LINES) if heading_text(cell) != ":"]
        if table and table.has_column_headings and len(cells) > 1:
            return cells
        # A cell such as "UK" only says whose the next one is.
        count = (
            2 if len(cells) > 1 and audience_in(heading_text(cells[0])) and MONEY.search(heading_text(cells[1])) else 1
        )
        return [cell for cell in cells[:count] if cell.tag == "td" or count > 1]


def _leads(text: str) -> list[str]:
    """What comes before a colon, and before a dash in that: either may be the label of "Fee - UK: £9,000"."""
    return list(dict.fromkeys(pattern.split(text, 1)[0].rstrip() for pattern in (_COLON, SEPARATOR)))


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


def _is_whole_label(text: str | None, key: str) -> bool:
    """Perhaps with a note in brackets, as in "Fee <small>(per year)</small>"."""
    if text is None:
        return False
    label, bracket, note = text.partition("(")
    is_note = bool(bracket) and is_plain(note) and not MONEY.search(note) and not _COLON.search(text.rstrip(":："))
    return label_key(text) == key or (is_note and label_key(label) == key)


def _is_qualified(amount: str) -> bool:
    return bool(audience_in(amount) or mode_in(amount) or year_in(amount))


def _told_apart(value: _Value) -> str:
    """A place or a mode is a set of words, which a prefix would add to."""
    needs_prefix = value.whose and re.search(r"\d", value.text) and not MONEY.search(value.text)
    return f"{value.whose}: {value.text}" if needs_prefix else value.text


def _after_label(holder: HtmlElement, key: str) -> list[Line]:
    """The value where label and value share an element: "Duration: 1 year", or the label on a line of its own."""
    own_lines = list(islice(fact_lines([holder]), MOST_READ))
    lines = [line._replace(text=part) for line in own_lines for part in line.text.split(" | ")]
    for number, line in enumerate(lines):
        label, *rest = _COLON.split(line.text, 1)
        if label_key(label) != key:
            label, *rest = SEPARATOR.split(line.text, 1)
        if label_key(label) != key:
            continue
        if rest and rest[0].strip():
            return [line._replace(text=rest[0])]
        below = lines[number + 1 :]
        qualified = list(takewhile(lambda each: _is_qualified_line(each.text), below))
        return qualified or [each for each in below[:1] if not _COLON.search(each.text)]
    own_text = "".join(holder.xpath("text()"))
    is_bare_label = label_key(own_text) == key and lines and lines[0].text.startswith(tidy(own_text))
    return (
        [line for line in islice(fact_lines(holder.iterchildren()), MOST_READ) if not line.is_link]
        if is_bare_label
        else []
    )


def _is_qualified_line(text: str) -> bool:
    """Such as "Overseas: £20,000" or "Part-time: 2 years", which goes on with the fact above."""
    lead, *value = _COLON.split(text, 1)
    return bool(value) and bool(audience_in(lead) or mode_in(lead)) and not names_fee(lead)


def _is_mid_sentence(label: HtmlElement) -> bool:
    before = label.getprevious()
    text_before = (label.getparent().text if before is None else before.tail) or ""
    return text_before.rstrip()[-1:].isalpha() and not _COLON.search(heading_text(label) + (label.tail or "")[:2])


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
    if label.tag in HEADINGS or (lines and _COLON.search(lines[0].text.lstrip(":："))):
        return lines
    return lines[:1] + list(takewhile(lambda line: not _COLON.search(line.text), lines[1:]))


def _above(label: HtmlElement) -> list[Line]:
    """In a box of one figure and its caption, the label comes second."""
    texts = [each for each in islice(label.getparent().iterchildren("*"), 5) if short_text(each, LONGEST_LABEL) != ""]
    if len(texts) != 2 or texts[1] is not label or _COLON.search(heading_text(label)):
        return []
    if label.tag in HEADINGS[:2] or texts[0].tag == "h1" or _COLON.search(label.tail or ""):
        return []
    is_alike = (texts[0].tag, texts[0].get("class")) == (label.tag, label.get("class"))
    value = short_text(texts[0], LONGEST_LABEL)
    if not value or _COLON.search(value) or (is_alike and not re.search(r"\d", value)):
        return []
    return [line for line in fact_lines(texts[:1]) if not line.is_link]


def _ends_line(element: HtmlElement) -> bool:
    """A line break, unless the next line is only one more date, length or mode."""
    following = tidy(element.tail or "")
    return element.tag == "br" and not (following and is_plain(following) and not _COLON.search(following))


def _is_in_a_list(before: list[HtmlElement | str]) -> bool:
    """As the second link of "Leeds, York" is."""
    return str(before[-1]).rstrip().endswith((",", "/", "&", " and", " or"))


def _ends_value(sibling: HtmlElement, text: str | None, label: HtmlElement, *, first: bool) -> bool:
    if text == "":
        return False
    if text and text.endswith((":", "：")) and not audience_in(text):
        return True
    if sibling.tag == label.tag and sibling.tag in (*HEADINGS, "li"):
        return True
    if first:
        return False
    if sibling.tag in HEADINGS:
        is_lower = label.tag in HEADINGS and sibling.tag > label.tag
        return not (is_lower and text and is_plain(text) and _is_qualified(text))
    return (sibling.tag, sibling.get("class")) == (label.tag, label.get("class"))


def _stated_lines(lines: list[Line], limit: int) -> list[Line]:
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


def _without_neighbours(lines: list[Line]) -> list[Line]:
    """After the first line, a sentence or another "Label: value" is no longer this fact."""

    def goes_on(line: Line) -> bool:
        is_sentence = line.text.endswith((".", "!")) and line.text.count(" ") > 4
        is_labelled = (
            _COLON.search(line.text) and not _COLON.search(lines[0].text) and not _is_qualified_line(line.text)
        )
        return not (is_sentence or is_labelled)

    return lines[:1] + list(takewhile(goes_on, lines[1:]))
