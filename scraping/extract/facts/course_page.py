"""A course's page, and the two ways to ask it for a fact: by a label, or by the kind of fact."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from lxml.html import HtmlElement

from matching.lazy import cached_property
from scraping.config.schema import Locator
from scraping.extract import vocabulary as words
from scraping.extract.facts.fees import MOST_FEES, find_fees
from scraping.extract.facts.fitting import fitting_part
from scraping.extract.facts.label_lines import with_figures_joined
from scraping.extract.facts.labelled_values import Labels
from scraping.extract.facts.labels import without_year
from scraping.extract.facts.outline import Outline
from scraping.extract.facts.page_data import Record, course_record, fact_in
from scraping.extract.facts.qualifiers import (
    CURRENCY,
    MONEY,
    audience_in,
    is_label_of,
    is_plain,
    modes_in,
    nearest,
    other_words,
    period_in,
    worded_amount,
)
from scraping.extract.facts.statements import modes_offered, opening_lines, stated_fact
from scraping.extract.values import could_be
from scraping.extract.vocabulary import has_word, plain
from scraping.page.text import Line, fact_lines, short_text, text_of

MOST_LABELS = 500
LONGEST_CONTACT_BOX = 250

_APPLYING = re.compile(r"\b(?:pay|appl[yi]cation|apply)")
_CONTACT = re.compile(r"\w@\w|\b(?:e-?mail|(?:tele)?phone|call us)\b", re.IGNORECASE)
_COURSE_FACT = re.compile(r"\b(?:duration|start|intake|mode)", re.IGNORECASE)


class LabelledFact(NamedTuple):
    label: str
    text: str
    locator: Locator
    """Reads the same text again."""


def labelled_facts(scope: HtmlElement) -> list[LabelledFact]:
    """Every short text that has a value beside or under it, in the page's order, whatever its language.

    Many are no facts, such as a heading over a line of prose: the caller knows which values it is looking for.
    """
    page = CoursePage(scope)
    labels = [without_year(label) for label in page.labels.spellings() if label.count(" ") < 8][:MOST_LABELS]
    return [LabelledFact(label, text, Locator(label=(label,))) for label in labels if (text := page.labelled([label]))]


class CoursePage:
    """Also serves for one item on a `page`."""

    def __init__(self, scope: HtmlElement, page: "CoursePage | None" = None) -> None:
        self._outline: Outline = Outline(scope, page._outline if page else None)
        self.labels = Labels(self._outline)

    def labelled(self, labels: Sequence[str]) -> str:
        """The value under the first of the labels that has one. A hidden label counts only if none is shown."""
        if text := next(filter(None, map(self.labels.value, labels)), ""):
            return text
        hidden = [label for label in labels if self.labels.is_only_hidden(label)]
        return next(filter(None, map(self._hidden_labels.value, hidden)), "")

    def told_apart(self, elements: Sequence[HtmlElement]) -> list[str]:
        """The texts of several elements. If they are fees in different audiences' panels, each says whose it is."""
        texts = list(map(text_of, elements))
        if not 1 < len(texts) <= MOST_FEES or not all(map(MONEY.search, texts)):
            return texts
        names = [self._outline.table_names(each) + self._outline.section_names(each) for each in elements]
        if not any(nearest(audience_in, some) for some in names):
            return texts
        return ["; ".join(dict.fromkeys(map(worded_amount, texts, names)))]

    def find(self, field: str) -> str:
        """The fact wherever the page states it most plainly, or blank."""
        if field == "fee" and (fees := self._fees()):
            return fees
        values = [value for _, value in self.labelled_as(field)]
        if field == "study_mode":
            values = self._modes(values)
        if field == "duration" and self._lengths_by_mode:
            values.append("; ".join(f"{mode}: {length}" for mode, length in self._lengths_by_mode.items()))
        if field == "fee":  # Any amount with a currency has been judged already.
            return next((value for value in values if not MONEY.search(value)), "")
        return (
            values[0]
            if values
            else fact_in(self._record, field) or stated_fact(field, self._lines, self._opening, self._outline)
        )

    def labelled_as(self, field: str) -> Iterator[tuple[str, str]]:
        """The labels of this field that have a fitting value, each with as much of its value as fits."""
        for label in self._labels_for(field):
            if text := fitting_part(field, self.labels.value(label)):
                yield label, text

    def _fees(self) -> str:
        """A page may show one audience's fee, and hold them all in its data."""
        shown = find_fees(self._lines, self._outline)
        if audience_in(shown):
            return shown
        currency = CURRENCY.search(shown)
        held = fact_in(self._record, "fee", currency[0] if currency else "")
        if not shown or (audience_in(held) and _figures(shown) <= _figures(held)):
            period = "" if period_in(held) else period_in(shown)
            return "; ".join(f"{fee} {period}".strip() for fee in held.split("; "))
        return shown

    @cached_property
    def _lengths_by_mode(self) -> dict[str, str]:
        """As in "Full-time: 1 year"."""
        labels = (label for label in self._spellings if len(label) < 20 and modes_in(label) == [label])
        values = {label: self.labels.value(label).split("; ")[0] for label in labels}
        return {label: value for label, value in values.items() if len(value) < 30 and could_be("duration", value)}

    def _labels_for(self, field: str) -> list[str]:
        """Those that are nothing but the field's name come first. In America a "course" is part of a "program"."""
        labels = [label for label in self._spellings if is_label_of(field, label)]
        labels.sort(key=lambda each: (not is_plain(each), not each.casefold().startswith("program")))
        return [label for label in labels if not self._labels_something_else(field, label)]

    def _labels_something_else(self, field: str, label: str) -> bool:
        """Such as the date of an event, the mode of payment, or the address beside a telephone number."""
        holder = self.labels.holder_of(label)
        if holder is None:
            return False
        names = self._outline.section_names(holder)
        # "Key facts" says what a box is. "Welcome party" does not, but "Events" above it does.
        sections = plain(" ".join(names[:1] if names and is_plain(names[0]) else names[:2]))
        if words.OTHER_THING.search(sections) or (field == "study_mode" and _APPLYING.search(sections)):
            return True
        boxes = (short_text(box, LONGEST_CONTACT_BOX) or "" for box in islice(holder.iterancestors(), 4))
        return field == "campus" and any(_CONTACT.search(box) and not _COURSE_FACT.search(box) for box in boxes)

    def _modes(self, labelled: list[str]) -> list[str]:
        """Full-time or part-time comes first, since that is the kind of mode that catalogues keep."""
        labels = self._labels_for("study_mode") + self._labels_for("duration")
        values = [value for value in map(self.labels.value, labels) if len(other_words(value)) < 6]
        within = list(filter(None, map(modes_offered, values)))
        by_length = [", ".join(self._lengths_by_mode)] if self._lengths_by_mode else []
        return sorted(labelled + within + by_length, key=lambda modes: not has_word(words.LOAD, modes))

    @cached_property
    def _lines(self) -> list[Line]:
        return with_figures_joined(fact_lines(self._outline.scope.findall("body") or [self._outline.scope]))

    @cached_property
    def _hidden_labels(self) -> Labels:
        return Labels(Outline(self._outline.scope, self._outline, reads_hidden=True))

    @cached_property
    def _opening(self) -> list[Line]:
        return opening_lines(self._lines, self._outline)

    @cached_property
    def _spellings(self) -> list[str]:
        return self.labels.spellings()

    @cached_property
    def _record(self) -> Record:
        return course_record(self._outline)


def _figures(fees: str) -> set[str]:
    return {re.sub(r"\D", "", amount) for amount in MONEY.findall(fees)}
