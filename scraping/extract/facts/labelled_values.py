"""The value of a label, from every place where a page has it, with whose each one is."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from lxml.html import HtmlElement

from matching.lazy import cached_property
from scraping.extract.facts.amounts import amounts_in, names_fee, names_side_charge
from scraping.extract.facts.fees import wording_of
from scraping.extract.facts.label_lines import (
    MOST_LINES,
    MOST_READ,
    is_qualified,
    lines_at,
    stated_lines,
    with_figures_joined,
    without_neighbours,
)
from scraping.extract.facts.labels import COLON, LONGEST_LABEL, is_whole_label, label_key, possible_labels
from scraping.extract.facts.outline import Outline
from scraping.extract.facts.qualifiers import (
    MONEY,
    audience_in,
    mode_in,
    nearest,
    period_in,
    start_in,
    with_unit,
    year_in,
)
from scraping.extract.facts.tables import HeadedTable, columns_of
from scraping.extract.values import is_bare_award
from scraping.page.text import HEADINGS, short_text, text_of, tidy
from scraping.page.visibility import UNSEEN, Look, look_of

MOST_PLACES = 20
"""Where one label is read on one page."""


class _LabelOnPage(NamedTuple):
    holder: HtmlElement
    label: str


class _LabelledValue(NamedTuple):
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

    def holder_of(self, label: str) -> HtmlElement | None:
        """The element in which the label first stands."""
        holders = (place.holder for place in self._places[label_key(label)][:MOST_PLACES])
        return next(filter(self._is_label, holders), None)

    @cached_property
    def _places(self) -> dict[str, list[_LabelOnPage]]:
        places = defaultdict(list)
        for element in self._scope.iter("*"):
            own = None if element.tag in UNSEEN else element.text
            for text, is_tail in ((own, False), (None if element is self._scope else element.tail, True)):
                if not text or text.isspace():
                    continue
                for part in text.split(" | "):
                    for label in possible_labels(part.lstrip()[: LONGEST_LABEL * 2]):
                        if len(label) <= LONGEST_LABEL * 1.5 and (key := label_key(label)):
                            places[key].append(_LabelOnPage(element.getparent() if is_tail else element, label))
        return places

    def _in_row(self, key: str) -> str:
        table = self._outline.table_of(self._scope)
        if table and self._scope in table.heading_rows:
            return ""
        return (table and self._under_column_heading(table, key)) or self._at_every_place(key)

    def _under_column_heading(self, table: HeadedTable, key: str) -> str:
        if len(set(columns := columns_of(self._scope))) < 2:
            return ""
        cells = {cell: table.column_names(place) for place, cell in enumerate(columns)}
        found = [(text_of(cell), names) for cell, names in cells.items() if key in map(label_key, names)]
        if len(found) == 1:
            return with_unit(*found[0])
        return "; ".join(f"{names[0]}: {with_unit(text, names)}" for text, names in found if text)

    def _at_every_place(self, key: str) -> str:
        """The first place that has a value, and any later one that is for another audience, mode or year."""
        values: list[_LabelledValue] = []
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
        button = holder if holder.tag == "button" else next(holder.iterancestors("button"), None)
        is_button = button is not None and button.getparent().tag not in HEADINGS
        if holder.tag == "a" and not len(holder) and not COLON.search(holder.text or ""):
            return False
        return not is_button and (
            self._outline.cell_around(holder) is not None or self._outline.is_about_this_course(holder)
        )

    def _values_at(self, place: _LabelOnPage, key: str) -> Iterator[_LabelledValue]:
        lines = with_figures_joined(islice(lines_at(place.holder, key, self._outline), MOST_READ))
        lines = [line._replace(element=place.holder) if line.element is None else line for line in lines]
        lines = [line._replace(text=text) for line in lines if (text := line.text.lstrip(":： ").rstrip("|·•; "))]
        label = tidy(place.label)
        whole = short_text(place.holder, LONGEST_LABEL * 2)
        label = whole if whole and is_whole_label(whole, key) else label
        lines = [line._replace(text=with_unit(line.text, [label])) for line in lines]
        stated = stated_lines(lines, limit=MOST_READ)
        amounts = list(amounts_in(stated, self._outline))
        if amounts and (names_fee(label) or amounts[0].line == 0):
            is_tuition = names_fee(label) and not names_side_charge(label)
            for amount in amounts[: MOST_LINES * 2]:
                if not (is_tuition and amount.is_side_charge):
                    text = wording_of(
                        amount._replace(captions=[each for each in amount.captions if each != label]), label
                    )
                    yield _LabelledValue(text, MONEY.sub("", text).strip() if is_qualified(text) else "")
            return
        if stated and label_key(stated[0].text) == key:
            return  # A heading over a table or box that has the label itself.
        for line in without_neighbours(stated[:MOST_LINES]):
            assert line.element is not None
            if self._outline.is_about_this_course(line.element):
                names = [name for name in self._outline.table_names(line.element) if name != label]
                text = with_unit(line.text, names)
                if names_fee(label) and re.fullmatch(r"[\d,. ]+", text):
                    text = f"{text} {period_in(label)}".strip()
                when = nearest(start_in, self._outline.section_names(line.element)[:1]) or year_in(label)
                yield _LabelledValue(text, self._whose(line.element, names), when)

    def _whose(self, element: HtmlElement, in_table: list[str]) -> str:
        names = in_table + self._outline.section_names(element)
        award = next(filter(is_bare_award, in_table), "")
        return " ".join(filter(None, (nearest(audience_in, names), award, nearest(mode_in, names))))


def _told_apart(value: _LabelledValue) -> str:
    """A place or a mode is a set of words, which a prefix would add to."""
    needs_prefix = value.whose and re.search(r"\d", value.text) and not MONEY.search(value.text)
    return f"{value.whose}: {value.text}" if needs_prefix else value.text
