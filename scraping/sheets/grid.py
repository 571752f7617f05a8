"""One sheet's cells as text, whatever the file's format."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time
from itertools import islice, zip_longest
from string import ascii_uppercase
from typing import NamedTuple

from scraping.sheets.files import check_shape

TOP_ROWS = 100
"""How far down a header is looked for."""
_ROWS_AT_ONCE = 1_000


Place = tuple[int, int]
"""A row and a column."""


@dataclass
class Appearance:
    """What a workbook shows besides its values."""

    units: dict[Place, str] = field(default_factory=dict)
    """The text that a number's format shows with it, such as "€" or "months"."""
    digits: dict[Place, int] = field(default_factory=dict)
    """How many digits a format such as 00000 pads a number to."""
    uncalculated: set[Place] = field(default_factory=set)
    """Formulas that were saved without a result, as scripts save them."""
    struck_out: set[Place] = field(default_factory=set)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)


class RowContext(NamedTuple):
    page: int = 0
    headings: tuple[str, ...] = ()
    """The titles over the row, the nearest first."""
    notes: tuple[str, ...] = ()
    """The nearest text above it that names an audience."""
    doubtful_line: str = ""
    """A line that was read as part of the row, though it may be another row's or a title."""
    is_overprinted: bool = False
    """Text that is too tall for its cell runs over this row or the next to it, so no name can be told."""

    @property
    def doubt(self) -> str:
        """Why the row's name is uncertain, if it is."""
        if self.is_overprinted:
            return "text that is too tall for its cell runs over other rows here"
        line = self.doubtful_line[:100]
        return line and f'the PDF does not show whether the line "{line}" is part of this row'


@dataclass(frozen=True)
class Grid:
    """Rows and columns count from 0, at the sheet's top left corner."""

    columns: list[list[str]]
    name: str = ""
    hidden: bool = False
    links: Mapping[tuple[int, int], str] = field(default_factory=dict)
    """(row, column) to the address behind the cell."""
    separator: str = ""
    row_lengths: Sequence[int] = ()
    """Each row's number of cells, for delimited text whose rows may differ in that."""
    encoding: str = ""
    of_records: bool = False
    """The file holds JSON objects, whose keys make the first row."""
    counts_from_1904: bool = False
    """The workbook uses the date system of old Macs."""
    appearance: Appearance = field(default_factory=Appearance)
    contexts: Sequence[RowContext] = ()
    """Each row's, for a file that has pages."""

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def row(self, index: int) -> list[str]:
        return [column[index].strip() for column in self.columns]

    def top_rows(self) -> list[list[str]]:
        return [self.row(index) for index in range(min(len(self), TOP_ROWS))]

    def where(self, index: int) -> str:
        """A row, as the person with the file open would find it."""
        if self.contexts:
            return f"page {self.contexts[min(index, len(self) - 1)].page}, row {index + 1} of {self.name}"
        place = f"record {index}" if self.of_records else f"row {index + 1}"
        return f"{self.name}, {place}" if self.name else place


def columns_of(rows: Iterable[Sequence[str]]) -> tuple[list[list[str]], list[int]]:
    """The columns, and each row's length. Most cells repeat, so those of a few rows at a time share their copies."""
    columns: list[list[str]] = []
    lengths: list[int] = []
    remaining = iter(rows)
    while some := list(islice(remaining, _ROWS_AT_ONCE)):
        above = len(lengths)
        lengths += map(len, some)
        width = max(len(columns), *lengths[above:])
        check_shape(len(lengths) - (lengths[-1] == 0), width)  # A closing empty line is no row.
        columns += ([""] * above for _ in range(width - len(columns)))
        for column, cells in zip_longest(columns, zip_longest(*some, fillvalue=""), fillvalue=[""] * len(some)):
            copies: dict[str, str] = {}
            column += map(copies.setdefault, cells, cells)
    return columns, lengths


def column_letter(index: int) -> str:
    before, last = divmod(index, 26)
    return (column_letter(before - 1) if before else "") + ascii_uppercase[last]


def column_number(letters: str) -> int:
    """A is 1."""
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.encode())))


def cell_text(value: object) -> str:
    """A typed value as a spreadsheet shows it, with dates in their one unambiguous order."""
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return str(int(value)) if value.is_integer() else f"{value:.15g}"
        case datetime() if value.time() == time.min:
            return value.date().isoformat()
        case date():
            return value.isoformat()
    return str(value)
