"""A table as a reader takes it: each cell under its column's headings and beside its row's.

`Table` works on a grid of texts, whatever file it came from. `HtmlTable` makes that grid from a page's markup.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

import regex
from lxml.html import HtmlElement

from matching.fields.vocabulary import audiences_in, currency_in, year_in
from scraping.page.outline import is_figure
from scraping.page.text import short_text
from scraping.page.tree import FILLER, WIDEST, cells_of, span

LONGEST_HEADING = 120
MOST_HEADING_ROWS = 4
MOST_TITLES = 8

_MARKS = ("*", "†", "‡", "^", "#")
_NUMBER = regex.compile(r"\d.*|.*\d[,. ]?\d\d.*")


@dataclass(frozen=True, eq=False)
class Cell:
    text: str
    """Blank if it is too long to name anything."""
    is_heading: bool = False
    is_bold: bool = False


class Table:
    def __init__(self, rows: Sequence[Sequence[Cell]], caption: str = "", heading_count: int | None = None) -> None:
        """A cell that spans columns stands in each of them. The rows of headings are found, unless they are counted."""
        self.rows = rows
        self.heading_count = heading_count or 0
        for row, below in pairwise(rows[: MOST_HEADING_ROWS + 1]) if heading_count is None else ():
            if not (_is_title(row) or _heads_columns(row, below, is_first=not self.has_column_headings)):
                break
            self.heading_count += 1
        self.body = rows[self.heading_count :]
        # A row of one wide cell is the title of the rows below it, up to the next such row.
        self._titles: list[list[str]] = []
        titles, first = Titles(), rows[0][0].text if rows and _is_title(rows[0]) else ""
        for row in rows:
            if _is_title(row):
                titles.add(row[0].text)
            self._titles.append([] if _is_title(row) else _distinct([*titles.over_row(), first, caption]))

    @property
    def has_column_headings(self) -> bool:
        return not all(map(_is_title, self.rows[: self.heading_count]))

    def column_names(self, column: int) -> list[str]:
        """The nearest first."""
        headings = reversed(self.rows[: self.heading_count])
        return _distinct([row[column].text for row in headings if column < len(row) and not _is_title(row)])

    def row_names(self, row: int, column: int) -> list[str]:
        """The words to the left of a cell, the nearest first."""
        cells = self.rows[row]
        if row < self.heading_count:
            return []
        beside = [cell.text for cell in dict.fromkeys(reversed(cells[:column])) if cell is not cells[column]]
        beside = [text for text in beside if text != ":"]
        if [cell for cell in cells if cell.is_heading] == [cells[0]] and not self.has_column_headings:
            beside = beside[-1:] if len(cells) > 3 else beside
        elif not self.has_column_headings and len(cells) > 3:
            # Labels and values may take turns along the row.
            beside = [text for text in beside if not (is_figure(text) and is_figure(cells[column].text))][:1]
        return _distinct([text for text in beside if not is_figure(text)])

    def under(self, row: int, column: int) -> str:
        """The first value under a heading."""
        is_heading = row < self.heading_count and column < len(self.rows[self.heading_count])
        return self.rows[self.heading_count][column].text if is_heading else ""

    def titles(self, row: int, column: int) -> list[str]:
        """The corner's heading often says what the whole table is of."""
        return self._titles[row] + (self.column_names(0) if column and row >= self.heading_count else [])


class HtmlTable(Table):
    def __init__(self, table: HtmlElement, longest_text: int = LONGEST_HEADING) -> None:
        self.elements: list[HtmlElement] = [row for row in table.xpath("tr | */tr") if cells_of(row)]
        self._places: dict[HtmlElement, tuple[int, int]] = {}
        rows = []
        for number, row in enumerate(self.elements):
            columns = columns_of(row)
            cells = {each: _cell(each, longest_text) for each in dict.fromkeys(columns)}
            self._places |= {each: (number, columns.index(each)) for each in cells}
            rows.append([cells[each] for each in columns])
        captions = (short_text(caption, LONGEST_HEADING) for caption in table.iterchildren("caption"))
        super().__init__([row or [Cell("")] for row in rows], next(captions, "") or "")

    @property
    def body_rows(self) -> list[HtmlElement]:
        return self.elements[self.heading_count :]

    def place_of(self, cell: HtmlElement) -> tuple[int, int] | None:
        """Its row and column."""
        return self._places.get(cell)


class Titles:
    """Those in force on the way down a table or a document."""

    def __init__(self) -> None:
        self._standing: list[tuple[str, float]] = []
        self._since_last_row: list[tuple[str, float]] = []
        self._new_notes: list[str] = []
        self.notes: tuple[str, ...] = ()
        """The last run of titles and sentences between rows that names an audience."""

    def add(self, text: str, rank: float = 0) -> None:
        """It ends those of its rank or less, but "International students" holds until another audience is named."""
        self._new_notes.append(text)
        is_note = len(text) > LONGEST_HEADING or (text.endswith(".") and text.count(" ") > 5) or text.startswith(_MARKS)
        if is_note or (text, rank) in self._standing:  # A page's own heading comes again on each page.
            return

        def stands(title: tuple[str, float]) -> bool:
            if audiences_in(title[0]) and not audiences_in(text):
                return True
            return title[1] > rank or (title[1] == rank and title in self._since_last_row)

        self._standing = [*filter(stands, self._standing), (text, rank)][-MOST_TITLES:]
        self._since_last_row = [*self._since_last_row, (text, rank)][-MOST_TITLES:]

    def over_row(self) -> tuple[str, ...]:
        """For the next row, the nearest first."""
        if any(map(audiences_in, self._new_notes)):
            self.notes = tuple(self._new_notes)
        self._since_last_row, self._new_notes = [], []
        return tuple(text for text, _ in reversed(self._standing))


def is_number(text: str) -> bool:
    """An amount, a count or a code, which no heading is. "2027/28", "Sem 1" and "(80cp)" may well be headings."""
    if regex.search(r"\p{Sc} ?(?!20\d\d\b|000\b)\d", text):
        return True
    is_year = bool(year_in(text)) and not regex.search(r"\d{5}|^\d\d?\W\d", text)
    return sum(map(str.isalpha, text)) <= 3 and bool(_NUMBER.fullmatch(text)) and not (is_year or text.startswith("("))


def spread_headings(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    """For a file that does not say which cells span columns.

    Where "Home" and "Overseas" each stand somewhere over "Full-time | Part-time", each heads both of its columns.
    """
    spread = [list(row) for row in rows]
    for lower, upper in pairwise(reversed(spread)):
        for group in _repeated_runs(lower):
            if len(names := _distinct(upper[group])) == 1:
                upper[group] = names * len(upper[group])
    return spread


def columns_of(row: HtmlElement) -> list[HtmlElement]:
    """The cell in each column, so one that spans several comes several times."""
    cells = [cell for cell in cells_of(row)[:WIDEST] if cell.get(FILLER) is None]
    return [cell for cell in cells for _ in range(span(cell, "colspan"))][:WIDEST]


def _cell(element: HtmlElement, longest_text: int) -> Cell:
    text = short_text(element, longest_text) or ""
    bold = next(element.iter("b", "strong"), None)
    is_bold = bold is not None and short_text(bold, LONGEST_HEADING) == text
    return Cell(text, element.tag == "th" or element.getparent().getparent().tag == "thead", is_bold)


def _distinct(texts: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, texts)))


def _repeated_runs(row: Sequence[str]) -> list[slice]:
    """The columns of each run of two or more headings that comes again straight away."""
    places = [at for at, text in enumerate(row) if text]
    texts = [row[at] for at in places]
    for start, text in enumerate(texts):
        length = texts.index(text, start + 1) - start if text in texts[start + 1 :] else 0
        run = texts[start : start + length]
        starts = range(start, len(texts), length) if length > 1 else range(0)
        if len(repeats := list(takewhile(lambda at: texts[at : at + length] == run, starts))) > 1:  # noqa: B023
            return [slice(places[at], places[at + length - 1] + 1) for at in repeats]
    return []


def _is_title(row: Sequence[Cell]) -> bool:
    return len(row) > 1 and row[0] is row[-1] and not is_figure(row[0].text)


def _heads_columns(row: Sequence[Cell], below: Sequence[Cell], *, is_first: bool) -> bool:
    """Marked as headings, or all in bold, or nothing but words over a row of figures."""
    if all(cell.is_heading for cell in row):
        return True
    filled = [cell for cell in row if cell.text]
    if len(row) < 2 or filled in ([], [row[0]]):
        return False
    if any(is_figure(cell.text) or cell.text.endswith(":") for cell in filled):
        return False
    if all(cell.is_heading or cell.is_bold for cell in filled):
        return True
    if not is_first or row[0].is_heading or row[0].is_bold or not any(re.search(r"\d", cell.text) for cell in below):
        return False
    # "Mode | Full-time" over "Duration | 1 year" is a label and its value. "Item | Amount (£)" is not.
    return len(row) > 2 or not row[0].text or bool(currency_in(row[1].text) or all(audiences_in(c.text) for c in row))
