"""Gives a PDF's rows the loose lines that their cells wrap onto, where neither rules nor spacing settle it.

Part of a name may be another course's whole name. So a row takes every line that may be its own, and says which of
them is in doubt.
"""

import re
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum, auto
from itertools import groupby, pairwise
from typing import NamedTuple

from scraping.page.tables import is_number
from scraping.sheets.headers import SECTION_HEADING
from scraping.sheets.pdf_pages import PdfPage, Phrase
from scraping.sheets.pdf_rows import (
    FAR,
    STACKED,
    WIDER,
    WRAPPED,
    LineGroup,
    Role,
    distance_between,
    ends_with_award,
    goes_on,
    names_a_course,
    opens_with_award,
)

_TITLE_WORDS = re.compile(r"\b(?:faculty|school|department|courses|program(?:me)?s|students|fees?)\b", re.IGNORECASE)


class PlacedGroup(NamedTuple):
    page: PdfPage
    group: LineGroup


class _Bond(IntEnum):
    """How likely a line is to go on with the one above it."""

    NONE = auto()
    UNLIKELY = auto()
    POSSIBLE = auto()
    LIKELY = auto()
    CERTAIN = auto()


class _Stretch(NamedTuple):
    """The loose text from one row or header to the next, with both ends."""

    places: list[int]
    bonds: list[_Bond]
    """Between each and the next."""


def with_wrapped_lines(placed: Sequence[PlacedGroup]) -> list[PlacedGroup]:
    """A whole file's groups. A line that is in doubt also stays as text, since it may be a title."""
    leading = _leading(placed)
    stretches = [
        _Stretch(places, [_bond(placed[upper], placed[lower], placed, leading) for upper, lower in pairwise(places)])
        for places in _stretches(placed)
    ]
    # The rows that are beyond doubt show whether cells are aligned to the top or the bottom, which settles others.
    rows = [group for _, group in _shared_out(placed, stretches) if group.role is Role.ROW and not group.doubtful_line]
    shapes = Counter(_fuller_end(row) for row in rows if len(row.lines) > 1)
    for end, other_end in ((0, -1), (-1, 0)):
        if shapes[end] > shapes[None] and not shapes[other_end]:
            for places, bonds in stretches:
                if placed[places[other_end]].group.role is Role.ROW and bonds[other_end] is not _Bond.CERTAIN:
                    bonds[other_end] = _Bond.NONE
    # A heading in the rows' font looks just like the rest of a full line. So want of room proves nothing in a table
    # that has such a heading elsewhere, or in which no other row wraps the same way.
    shared = _shared_out(placed, stretches)
    styles = {phrase.style for row in rows for phrase in row.phrases}
    over_rows = {placed[at].group.phrases[0] for places, _ in stretches for at in places[:-1]}
    titles = over_rows.intersection(group.phrases[0] for _, group in shared if group.role is Role.TEXT)
    if any(title.style in styles for title in titles) or 1 in (shapes[0], shapes[-1]):
        return _shared_out(placed, stretches, sure=_Bond.CERTAIN)
    return shared


def _leading(placed: Sequence[PlacedGroup]) -> float:
    """The widest spacing of a cell's lines, in rows that rules or spacing have settled."""
    spacings = (
        distance_between([one], [other])
        for _, group in placed
        if group.role is Role.ROW
        for at, line in enumerate(group.lines)
        for one, other in _pairs(line, [each for lower in group.lines[at + 1 :] for each in lower])
    )
    return max(spacings, default=STACKED)


def _fuller_end(row: LineGroup) -> int | None:
    first, last = len(row.lines[0]), len(row.lines[-1])
    return None if first == last else 0 if first > last else -1


def _stretches(placed: Sequence[PlacedGroup]) -> list[list[int]]:
    """A row may go on over a page's end, past the footer and whatever heads the next page."""
    pages = [dict(own) for _, own in groupby(enumerate(placed), key=lambda each: each[1].page.number)]
    repeats = Counter(_position(group) for _, group in placed if group.role is Role.TEXT)
    in_tables: list[int] = []
    for page in pages:
        margins = [at for at in (min(page), max(page)) if repeats[_position(page[at].group)] > 1]
        own = {at: group for at, (_, group) in page.items() if at not in margins or group.role is not Role.TEXT}
        if rows := [at for at, group in own.items() if group.role is Role.ROW]:
            first, last = rows[0], rows[-1]
            while first - 1 in own and _is_near_text(own[first - 1], own[first]):
                first -= 1
            while last + 1 in own and _is_near_text(own[last + 1], own[last]):
                last += 1
            in_tables += range(first, last + 1)
    ends = [
        at
        for at, place in enumerate(in_tables)
        if placed[place].group.role is not Role.TEXT or at in (0, len(in_tables) - 1)
    ]
    return [in_tables[start : end + 1] for start, end in pairwise(ends)]


def _position(group: LineGroup) -> tuple[str, int]:
    """A page's own heading or footer has the same on every page."""
    first = group.lines[0][0]
    return re.sub(r"\d+", "", first.text), round(first.middle)


def _is_near_text(text: LineGroup, other: LineGroup) -> bool:
    distances = (distance_between(text.lines[-1], other.lines[0]), distance_between(other.lines[-1], text.lines[0]))
    return text.role is Role.TEXT and max(distances) < FAR


def _shared_out(
    placed: Sequence[PlacedGroup], stretches: list[_Stretch], sure: _Bond = _Bond.LIKELY
) -> list[PlacedGroup]:
    groups = {at: group for at, (_, group) in enumerate(placed)}
    for places, bonds in stretches:
        if len(places) == 2 and all(groups[at].role is Role.ROW for at in places):
            if bonds[0] is _Bond.CERTAIN:  # A name runs through two rows of figures.
                upper, lower = (groups[at] for at in places)
                rest = _name_in(placed[places[1]].group.lines[0])
                groups[places[0]] = upper._replace(lines=[*upper.lines, rest], doubtful_line=rest[0].text)
                groups[places[1]] = lower._replace(doubtful_line=rest[0].text)
            continue
        # Two rows part at the weakest bond. Want of room is too slight a sign to choose by.
        is_between_rows = all(groups[at].role is Role.ROW for at in (places[0], places[-1]))
        weakest = min(bonds) if is_between_rows else _Bond.NONE
        limit = _Bond.LIKELY if weakest is _Bond.POSSIBLE else weakest
        cuts = [at for at, bond in enumerate(bonds) if bond <= limit]
        if weakest is _Bond.NONE:
            below, above = min(cuts, default=len(bonds)), max(cuts, default=-1)
        else:
            below, above = cuts[-1], cuts[0]
        for row, taken, crossed in (
            (places[0], places[1 : below + 1], bonds[:below]),
            (places[-1], places[above + 1 : -1], bonds[above + 1 :]),
        ):
            if taken and placed[row].group.role is Role.ROW:
                is_sure = min(crossed) >= sure and (weakest is _Bond.NONE or len(cuts) == 1)
                groups[row] = _extended(groups[row], [placed[at].group for at in taken], taken[0] > row, is_sure)
                for at in taken if is_sure else ():
                    del groups[at]
    return [PlacedGroup(placed[at].page, group) for at, group in groups.items()]


def _extended(row: LineGroup, texts: list[LineGroup], is_below: bool, is_sure: bool) -> LineGroup:
    lines = [line for text in texts for line in text.lines]
    doubtful_line = row.doubtful_line if is_sure else lines[0][0].text
    return LineGroup(Role.ROW, [*row.lines, *lines] if is_below else [*lines, *row.lines], doubtful_line)


def _bond(above: PlacedGroup, below: PlacedGroup, placed: Sequence[PlacedGroup], leading: float) -> _Bond:
    upper, lower = above.group, below.group
    distance = distance_between(upper.lines[-1], lower.lines[0]) if above.page is below.page else WRAPPED
    top, bottom = upper.lines[-1][0].middle, lower.lines[0][0].middle
    is_ruled_off = above.page is below.page and any(top < rule.place < bottom for rule in above.page.across)
    if Role.HEADER in (upper.role, lower.role) or distance > STACKED or is_ruled_off:
        return _Bond.NONE
    is_two_rows = upper.role is lower.role is Role.ROW
    pairs = _pairs(upper.phrases, _name_in(lower.lines[0]) if is_two_rows else lower.phrases)
    if distance > WRAPPED or above.page is not below.page:
        pairs = [(one, other) for one, other in pairs if not is_number(one.text)]
    if not pairs or any(one.style != other.style for one, other in pairs):
        return _Bond.NONE
    if any(goes_on(one.text, other.text) for one, other in pairs):
        return _Bond.NONE if is_two_rows and names_a_course(pairs[0][1].text) else _Bond.CERTAIN
    loose = [each for group in (upper, lower) if group.role is Role.TEXT for each in group.phrases]
    is_set_off = above.page is below.page and distance > WIDER * leading
    if is_two_rows or is_set_off or any(_is_title(each, upper.lines[-1], lower.lines[0]) for each in loose):
        return _Bond.NONE
    in_rows = [
        each for page, group in placed if page is above.page and group.role is Role.ROW for each in group.phrases
    ]
    is_full = distance <= WRAPPED and any(_lacks_room(one, other, in_rows) for one, other in pairs)
    return _bond_of_words(pairs, is_full=is_full, is_like_title=any(_TITLE_WORDS.search(each.text) for each in loose))


def _bond_of_words(pairs: list[tuple[Phrase, Phrase]], *, is_full: bool, is_like_title: bool) -> _Bond:
    """An award marks where a name starts or ends, though a double degree has two."""
    if is_like_title and not is_full:
        return _Bond.NONE
    for one, other in pairs:
        if opens_with_award(other.text):
            return _Bond.UNLIKELY if names_a_course(one.text) else _Bond.NONE
        if ends_with_award(one.text):
            return _Bond.UNLIKELY
    if is_full and not is_like_title:
        return _Bond.LIKELY
    return _Bond.NONE if all(is_number(one.text) for one, _ in pairs) else _Bond.POSSIBLE


def _pairs(upper: Sequence[Phrase], lower: Sequence[Phrase]) -> list[tuple[Phrase, Phrase]]:
    """For each column that both have, the last phrase of one and the first of the other."""
    pairs: dict[Phrase, Phrase] = {}
    for other in lower:
        if one := next((each for each in reversed(upper) if each.overlaps(other.left, other.right)), None):
            pairs.setdefault(one, other)
    return list(pairs.items())


def _name_in(line: Sequence[Phrase]) -> list[Phrase]:
    return [each for each in line if not is_number(each.text)][:1]


def _is_title(phrase: Phrase, *lines: Sequence[Phrase]) -> bool:
    """Or a footnote. No cell's text reaches into another column."""
    is_wide = any(sum(each.overlaps(phrase.left, phrase.right) for each in line) > 1 for line in lines)
    return is_wide or phrase.text[0] in "*†‡" or bool(SECTION_HEADING.fullmatch(phrase.text))


def _lacks_room(upper: Phrase, lower: Phrase, others: Sequence[Phrase]) -> bool:
    """Whether the lower one's first word would have made the upper one the widest in its column."""
    edge = max((each.right for each in others if abs(each.left - upper.left) < upper.size), default=upper.right)
    first_word = (lower.right - lower.left) * (len(lower.text.split()[0]) + 1) / len(lower.text)
    return upper.right + first_word > edge
