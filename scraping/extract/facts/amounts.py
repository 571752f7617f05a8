"""The amounts of money in some lines of a page, each with the words that say what it is."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from lxml.html import HtmlElement

from matching.text import fold
from scraping.extract import vocabulary as words
from scraping.extract.facts.outline import Outline
from scraping.extract.facts.qualifiers import (
    MONEY,
    audience_in,
    award_in,
    is_plain,
    mode_in,
    period_in,
    states_a_fact,
    with_unit,
)
from scraping.extract.vocabulary import has_award, has_word, plain
from scraping.page.text import HEADINGS, Line

LONGEST_CAPTION = 80
LONGEST_CLAUSE = 220
MOST_AMOUNTS = 200
LONGEST_RUN = 16
"""In lines, of amounts under one heading."""

_CLAUSE_END = re.compile(r"(?<=[a-z\d)*]{2}[.!?]) (?=[A-Z])|; | [|•·] ")
_ASIDE = re.compile(r" ?\([^()]{0,100}\)|(?<=\d),? (?:which )?(?:in|ex)clud\w+ .*")
_KIND_OF_FEE = re.compile(
    r"\b([^\W\d]+) (?:fees?|costs?|charges?)\b"
    r"|\b(?:costs? of (?:the |a |an )?|(?:frais|precio|cost[eo]) d(?:e |'))([^\W\d]+)"
)
_LARGE_NUMBER = re.compile(r"\d[\d,. ]{2,12}\*?")
_PERIOD_FIRST = re.compile(r"\(?(?:per|a|each|/|in total|for the)", re.IGNORECASE)


class StatedAmount(NamedTuple):
    text: str
    """The clause that states it."""
    captions: list[str]
    """The line that goes with it, or its column's and row's headings."""
    sections: list[str]
    line: int
    element: HtmlElement

    @property
    def names(self) -> list[str]:
        return self.captions + self.sections

    @property
    def is_side_charge(self) -> bool:
        return any(map(names_side_charge, (self.text, *self.captions)))


def amounts_in(lines: Sequence[Line], outline: Outline) -> Iterator[StatedAmount]:
    """Only this course's. A bare number counts where its heading names a currency."""
    likely = (at for at, line in enumerate(lines) if MONEY.search(line.text) or _LARGE_NUMBER.fullmatch(line.text))
    for at in islice(likely, MOST_AMOUNTS):
        element = outline.scope if lines[at].element is None else lines[at].element
        assert element is not None
        if not outline.is_about_this_course(element):
            continue
        captions = _captions(lines, at, outline)
        text = with_unit(lines[at].text, captions)
        if _is_period(lines, at + 1) and not period_in(text):
            text = f"{text} {lines[at + 1].text}"
        for clause in _CLAUSE_END.split(text)[:20]:
            if len(clause) <= LONGEST_CLAUSE and MONEY.search(clause := _ASIDE.sub(_unless_side_charge, clause)):
                yield StatedAmount(
                    clause.strip(":： ").removesuffix("."), captions, outline.section_names(element), at, element
                )


def names_side_charge(text: str) -> bool:
    """Money that is not the tuition fee. Of the many kinds of "lab fee", none is known but all are alike in shape."""
    folded = plain(text)
    if words.NOT_TUITION.search(folded):
        return True
    if words.FIELD_PHRASES["fee"].fullmatch(folded):
        return False
    kinds = [before or after for before, after in _KIND_OF_FEE.findall(fold(MONEY.sub(",", text)))]
    if kinds in (["student"], ["students"]):  # In North America, what is paid on top of tuition.
        return not audience_in(text) and "tuition" not in folded
    is_tuition = [is_plain(kind) or has_award(kind.upper()) or audience_in(f"{kind} fee") for kind in kinds]
    return bool(kinds) and not any(is_tuition) and "tuition" not in folded and not audience_in(text)


def names_fee(text: str) -> bool:
    is_phrase = bool(words.FIELD_PHRASES["fee"].fullmatch(plain(text)))
    return is_phrase or has_word(words.FIELD_WORDS["fee"], re.sub(r"[,*!?]", " ", text))


def _unless_side_charge(aside: re.Match[str]) -> str:
    return "" if names_side_charge(aside[0]) else aside[0]


def _is_period(lines: Sequence[Line], at: int) -> bool:
    """A line such as "per year" under an amount."""
    if not _is_caption(lines, at) or (
        _is_amount(lines, at + 1) and _closeness(lines, at, at + 1) > _closeness(lines, at, at - 1)
    ):
        return False
    text = lines[at].text
    return bool(_PERIOD_FIRST.match(text) and period_in(text)) and is_plain(text) and not text.endswith(":")


def _captions(lines: Sequence[Line], at: int, outline: Outline) -> list[str]:
    element = lines[at].element
    in_table = [] if element is None else outline.table_names(element)
    before, after = _closeness(lines, at, at - 1), _closeness(lines, at, at + 1)
    if in_table and element is not None:
        shares_cell = at > 0 and (above := lines[at - 1].element) is not None
        shares_cell = shares_cell and above is not None and outline.cell_around(above) is outline.cell_around(element)
        return [lines[at - 1].text, *in_table] if shares_cell and _is_caption(lines, at - 1) else in_table
    if (
        _is_caption(lines, at + 1)
        and not lines[at + 1].is_link
        and (after > before or (after == before and _captions_follow(lines, at)))
    ):
        # What is closest may only be a note, such as "Inclusive of taxes", with the label still above.
        below = lines[at + 1].text
        if audience_in(below) or names_fee(below) or names_side_charge(below):
            return [below]
    has_own_label = bool(re.match(r"[^\d:]{2,60}:", lines[at].text))
    if has_own_label:
        return _option_above(lines, at)
    is_last_tab = _is_audience(lines, at - 1) and (_is_audience(lines, at - 2) or lines[at - 1].is_link)
    if not _is_caption(lines, at - 1) or is_last_tab or lines[at - 1].element is outline.title:
        return []
    needs_no_caption = after > before or names_fee(lines[at].text)
    is_in_box_above = _closeness(lines, at - 1, at - 2) > before and (needs_no_caption or _is_amount(lines, at - 2))
    belongs_above = is_in_box_above or (_is_amount(lines, at - 2) and _is_period(lines, at - 1))
    return [] if belongs_above else [lines[at - 1].text]


def _option_above(lines: Sequence[Line], at: int) -> list[str]:
    """A line such as "PGDip (part-time)" heads the run of amounts under it."""
    above = at - 1
    while _is_amount(lines, above) and at - above < LONGEST_RUN:
        above -= 1
    is_option = _is_caption(lines, above) and (award_in(lines[above].text) or mode_in(lines[above].text))
    is_in_same_box = _closeness(lines, at, above) >= _closeness(lines, above, above - 1)
    return [lines[above].text] if is_option and is_in_same_box and ":" not in lines[above].text[:-1] else []


def _captions_follow(lines: Sequence[Line], at: int) -> bool:
    """Whether a run of amounts and audiences, turn by turn, starts with an amount and ends with an audience."""
    below = lines[at + 1].element
    if below is not None and below.tag in HEADINGS:
        return False
    first = last = at
    while _is_audience(lines, first - 1) and _is_amount(lines, first - 2) and at - first < LONGEST_RUN:
        first -= 2
    while _is_audience(lines, last + 1) and _is_amount(lines, last + 2) and last - at < LONGEST_RUN:
        last += 2
    return _is_audience(lines, last + 1) and not _is_audience(lines, first - 1)


def _is_amount(lines: Sequence[Line], at: int) -> bool:
    return 0 <= at < len(lines) and bool(MONEY.search(lines[at].text))


def _is_caption(lines: Sequence[Line], at: int) -> bool:
    return (
        0 <= at < len(lines)
        and len(lines[at].text) <= LONGEST_CAPTION
        and not (_is_amount(lines, at) or states_a_fact(lines[at].text))
    )


def _is_audience(lines: Sequence[Line], at: int) -> bool:
    return _is_caption(lines, at) and is_plain(lines[at].text) and bool(audience_in(lines[at].text))


def _closeness(lines: Sequence[Line], at: int, other: int) -> int:
    """How many elements hold both lines."""
    if not 0 <= other < len(lines):
        return -1
    one, two = lines[at].element, lines[other].element
    return 0 if one is None or two is None else len({one, *one.iterancestors()} & {two, *two.iterancestors()})
