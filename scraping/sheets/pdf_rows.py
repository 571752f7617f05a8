"""Gathers the lines of a PDF's page into headers, rows and loose text. A row's cells may wrap over several lines."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import dropwhile, groupby, pairwise
from statistics import median
from typing import NamedTuple

from matching.fields.vocabulary import MODE, audiences_in, currency_in, periods_in, year_in
from matching.names.wordlists import AWARD
from matching.text import fold, plain_words
from scraping.page.tables import is_number
from scraping.sheets.headers import meaning_of
from scraping.sheets.pdf_pages import Line, PdfPage, Phrase

# Distances from one line to the next, as multiples of the font's size.
STAGGERED, WRAPPED, STACKED, FAR = 0.8, 1.65, 2.8, 4.5
WIDER = 1.07
"""One spacing is wider than another only if it is over this many times as wide."""
MOSTLY = 0.7

_GOES_ON = re.compile(r"(?:\b(?:and|with|of|in|for|the)|[&/,:(–-])$", re.IGNORECASE)
_BEFORE_AWARD = re.compile(r"(?:post|under)?graduate|advanced|associate|executive|pg|\w*\d\w*")


class Role(Enum):
    HEADER = auto()
    ROW = auto()
    TEXT = auto()
    """A title, a note, or a page's own heading or footer."""


class LineGroup(NamedTuple):
    role: Role
    lines: Sequence[Line]
    doubtful_line: str = ""
    """The text of one that a row has taken, though it may be another row's or a title."""

    @property
    def phrases(self) -> list[Phrase]:
        return [phrase for line in self.lines for phrase in line]


def group_lines(page: PdfPage) -> list[LineGroup]:
    """From the top of the page."""
    layout = _Layout(page)
    groups: list[LineGroup] = []
    header = layout.header_lines()
    for is_header, run in groupby(page.lines, key=lambda line: line[0] in header):
        lines = list(run)
        groups += [LineGroup(Role.HEADER, lines)] if is_header else layout.rows(lines)
    return groups


def distance_between(upper: Line, lower: Line) -> float:
    return (lower[0].middle - upper[0].middle) / min(upper[0].size, lower[0].size)


def goes_on(upper: str, lower: str) -> bool:
    """Whether their words show them to be one text."""
    return bool(_GOES_ON.search(upper)) or upper.count("(") > upper.count(")") or _is_continuation(lower)


def names_a_course(text: str) -> bool:
    words = plain_words(fold(text))
    return (
        len(words) > 1
        and any(map(AWARD.fullmatch, words))
        and not re.search(r"\b(?:course|program|degree|fee)", fold(text))
    )


def opens_with_award(text: str) -> bool:
    """And goes on to a subject, as the last line of "Finance MSc (online)" does not."""
    words = list(dropwhile(_BEFORE_AWARD.fullmatch, plain_words(fold(re.sub(r"\(.*?\)", "", text)))))
    return len(words) > 1 and bool(AWARD.fullmatch(words[0]))


def ends_with_award(text: str) -> bool:
    return any(map(AWARD.fullmatch, plain_words(fold(text))[-1:]))


class _Layout:
    def __init__(self, page: PdfPage) -> None:
        self._lines = page.lines
        self._places = [rule.place for rule in page.across]
        wide = [line for line in page.lines if len(line) > 1]
        with_figures = [line for line in wide if any(map(_is_number, line))]
        self._usual_width = median(map(len, with_figures or wide)) if wide else 2
        body = with_figures or wide[1:] or wide  # The first may be a header, over a single row.
        self._body_styles = [style for style, _ in Counter(each.style for line in body for each in line).most_common(1)]
        self._stray = {
            line[0]
            for at, line in enumerate(page.lines)
            if all(
                abs(distance_between(line, other)) > FAR
                for other in page.lines[max(at - 1, 0) : at + 2]
                if other is not line
            )
        }
        self._centred = set() if with_figures else set(_centred_cells(page.lines))
        self._wrapped = {line[0] for pair in pairwise(page.lines) for line in self._wrapped_in(*pair)}

    def header_lines(self) -> set[Phrase]:
        """The first phrase of each. A header is a line that reads as one, with those that are stacked on it."""
        lines, found = self._lines, set()
        for at, line in enumerate(lines):
            if line[0] in found or not self._is_header(line):
                continue
            first = last = at
            while first and self._is_stacked(lines[first - 1], lines[first : last + 1], lines[max(first - 2, 0)]):
                first -= 1
            while last + 1 < len(lines) and self._is_stacked(
                lines[last + 1], lines[first : last + 1], lines[min(last + 2, len(lines) - 1)]
            ):
                last += 1
            found |= {each[0] for each in lines[first : last + 1]}
        return found

    def rows(self, lines: list[Line]) -> Iterator[LineGroup]:
        """Each row is built on a line that has its figures, and takes the lines that wrap above and below that."""
        anchors = [at for at, line in enumerate(lines) if self._is_anchor(line)]
        bands = Counter(self._band(lines[at]) for at in anchors)
        is_ruled = len(bands) > 1 and list(bands.values()).count(1) >= MOSTLY * len(bands)
        is_ruled = is_ruled and max(bands.values()) <= max(len(anchors) / 2, 1)
        links = self._links(lines, anchors, is_ruled=is_ruled)
        for start, end in pairwise([0, *(at + 1 for at, is_linked in enumerate(links) if not is_linked), len(lines)]):
            own = [at - start for at in anchors if start <= at < end]
            if own:
                yield from _rows_of(lines[start:end], own)
            else:
                yield LineGroup(Role.TEXT, lines[start:end])

    def _links(self, lines: list[Line], anchors: list[int], *, is_ruled: bool) -> list[bool]:
        """Whether each line and the next can be of one row."""
        between_rows = [
            distance_between(lines[one], lines[other]) for one, other in pairwise(anchors) if other == one + 1
        ]
        tight = 0.93 * median(between_rows) if between_rows else 1.3
        links = []
        for at, (upper, lower) in enumerate(pairwise(lines)):
            distance = distance_between(upper, lower)
            if distance > WRAPPED or self._band(upper) != self._band(lower):
                links.append(False)
            elif is_ruled or (at in anchors and at + 1 in anchors):
                links.append(is_ruled)
            else:
                pairs = [(one, other) for one in upper for other in lower if one.overlaps(other.left, other.right)]
                is_alike = all(one.style == other.style for one, other in pairs)
                links.append(is_alike and distance < tight)
        return links

    def _band(self, line: Line) -> int:
        """How many rules lie above it."""
        return bisect(self._places, line[0].middle)

    def _is_anchor(self, line: Line) -> bool:
        if line[0] in self._stray:
            return False
        if line[0] in self._centred:
            return True
        if len(line) == 1:
            return _is_number(line[0]) and sum(map(str.isalpha, line[0].text)) <= 3 < len(line[0].text)
        return any(map(_is_number, line)) or (len(line) >= self._usual_width and line[0] not in self._wrapped)

    def _wrapped_in(self, upper: Line, lower: Line) -> Iterator[Line]:
        """Whichever is no row of its own: it goes on with the other's words, or is half a line from a row's middle."""
        if len(upper) >= len(lower) and goes_on(upper[0].text, lower[0].text):
            yield lower
        for one, other in ((upper, lower), (lower, upper)) if distance_between(upper, lower) < STAGGERED else ():
            if other[0] in self._centred or any(map(_is_number, other)):
                yield one

    def _is_header(self, line: Line) -> bool:
        if len(line) < 2 or line[0] in self._stray or any(map(_is_number, line)) or names_a_course(line[0].text):
            return False
        is_set_off = not any(each.style in self._body_styles for each in line) and 2 * len(line) > self._usual_width
        # One word of "International Business" does not make a header of a row of two cells.
        telling = line[1:] if len(line) == 2 and not meaning_of(line[0].text) else line
        return is_set_off or sum(_is_heading(each.text) for each in telling) >= min(len(line) / 2, 2)

    def _starts_a_row(self, line: Line, header: Line) -> bool:
        """Whether it is in the rows' font, under a header in another, and holds a name or no heading's words."""
        if line[0].middle < header[0].middle or header[0].style in self._body_styles:
            return False
        names = [each for each in header if (meaning := meaning_of(each.text)) and meaning.field == "name"]
        is_name = any(each.overlaps(name.left, name.right) for each in line for name in names)
        is_worded = any(_is_heading(each.text) or MODE.search(fold(each.text)) for each in line)
        is_heading = _is_continuation(line[0].text) or (is_worded and not (is_name and len(line) == 1))
        return line[0].style in self._body_styles and not is_heading

    def _is_stacked(self, line: Line, header: Sequence[Line], beyond: Line) -> bool:
        """A lone phrase at the left is a title, unless the header goes on just beyond it."""
        nearest = min(header, key=lambda each: abs(distance_between(each, line)))
        distance = abs(distance_between(nearest, line))
        if distance > STACKED or names_a_course(line[0].text) or line[0].size > 1.1 * nearest[0].size:
            return False
        if any(map(_is_number, line)) or (distance >= 1 and self._starts_a_row(line, nearest)):
            return False
        if len(line) == 1 and line[0].left < min(each[0].right for each in header):
            # A column's heading may be centred between the lines of a stacked header.
            is_centred = meaning_of(line[0].text) and self._is_header(beyond)
            is_near = abs(distance_between(line, beyond)) < (WRAPPED if is_centred else 1)
            return distance < 1 or (is_near and beyond is not line and not self._is_anchor(beyond))
        is_worded = 2 * sum(bool(_is_heading(each.text) or MODE.search(fold(each.text))) for each in line) > len(line)
        is_set_off = not any(each.style in self._body_styles for each in line)
        return (
            is_worded
            or is_set_off
            or (distance < WRAPPED and self._band(line) == self._band(nearest) and not self._is_anchor(line))
        )


def _centred_cells(lines: Sequence[Line]) -> Iterator[Phrase]:
    """The first phrase of each line that has a one-line cell, aligned to the middle of a wrapped one."""
    for at, line in enumerate(lines[1:-1], 1):
        if max(distance_between(lines[at - 1], line), distance_between(line, lines[at + 1])) < STAGGERED:
            near = [each for each in lines[max(at - 2, 0) : at + 3] if abs(distance_between(line, each)) < WRAPPED]
            others = [phrase for each in near if each is not line for phrase in each]
            if any(not any(other.overlaps(each.left, each.right) for other in others) for each in line):
                yield line[0]


def _rows_of(lines: list[Line], anchors: list[int]) -> Iterator[LineGroup]:
    """Text between two anchors goes to the nearer. If neither is, it is left loose."""
    if any(other == one + 1 for one, other in pairwise(anchors)) and _has_wrapped_text(lines):
        yield LineGroup(Role.ROW, lines)
        return
    start = 0
    for one, other in pairwise(anchors):
        distances = [distance_between(lines[at], lines[at + 1]) for at in range(one, other)]
        cuts = [at for at, distance in enumerate(distances, one + 1) if WIDER * distance >= max(distances)]
        yield LineGroup(Role.ROW, lines[start : cuts[0]])
        yield from (LineGroup(Role.TEXT, lines[first:end]) for first, end in pairwise(cuts))
        start = cuts[-1]
    yield LineGroup(Role.ROW, lines[start:])


def _has_wrapped_text(lines: list[Line]) -> bool:
    """Whether the widest words go on in another line."""
    words = [phrase for line in lines for phrase in line if not _is_number(phrase)]
    widest = max(words, key=lambda each: each.right - each.left, default=None)
    return widest is not None and sum(each.overlaps(widest.left, widest.right) for each in words) > 1


def _is_number(phrase: Phrase) -> bool:
    return is_number(phrase.text)


def _is_continuation(text: str) -> bool:
    return (text[0].islower() and text.split()[0].islower()) or text[0] in "(&"


def _is_heading(text: str) -> bool:
    is_short = text.count(" ") < 3
    is_qualifier = audiences_in(text) or periods_in(text) or currency_in(text) or year_in(text) == text
    return bool(meaning_of(text) or (is_short and is_qualifier))
