"""A workbook of tables with frozen, filterable headers."""

import io
import math
import re
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from itertools import groupby
from numbers import Integral, Real

from openpyxl import Workbook
from openpyxl.cell import Cell
from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from storage.workbook.cells import (
    HEADER_FILL,
    HEADER_FONT,
    MAX_WIDTH,
    CellStyle,
    Column,
    Styled,
    as_bare_text,
    blank_cell,
    is_web_address,
    link_target,
    new_cell,
    suited_to,
)

SHEET_ROWS = 1_048_575
"""What a sheet holds under its header."""
SHEET_LINKS = 65_530
"""Excel calls a sheet with more links than this damaged. Later addresses stay text."""
LINE_HEIGHT = 15
_MAX_LINES = 4
Table = tuple[Sequence[str], Iterable[Sequence[object]]]


class Book:
    """Uses openpyxl's write-only mode, in which each row goes to a temporary file as it is appended."""

    def __init__(self) -> None:
        self._workbook = Workbook(write_only=True)

    def add_page(self, name: str) -> Worksheet:
        """An empty sheet, for the caller to fill. Widths and heights must be set before their rows are appended."""
        title = re.sub(r"[\\/*?:\[\]\x00-\x1f]", " ", name)[:31].strip("' ")
        sheet: Worksheet = self._workbook.create_sheet(title)
        sheet.page_setup.orientation = "landscape"
        sheet.page_setup.fitToHeight = 0
        sheet.sheet_properties.pageSetUpPr.fitToPage = True  # type: ignore[union-attr]
        return sheet

    def add_table(self, name: str, columns: Sequence[Column], *, frozen_columns: int = 0) -> None:
        length = len(columns[0].values) if columns else 0
        for part, start in enumerate(range(0, length or 1, SHEET_ROWS), 1):
            sheet = self.add_page(name if part == 1 else f"{name[:18]} continued {part}")
            on_this_sheet = [each._replace(values=each.values[start : start + SHEET_ROWS]) for each in columns]
            _TableSheet(sheet, on_this_sheet).write(frozen_columns)

    def to_bytes(self) -> bytes:
        """Finishes the workbook, so it can be called only once."""
        output = io.BytesIO()
        self._workbook.save(output)
        return output.getvalue()


def tables_workbook(tables: Mapping[str, Table]) -> bytes:
    """One sheet for each (headers, rows). Numbers and dates stay what they are, and web addresses become links."""
    book = Book()
    for name, (headers, rows) in tables.items():
        columns = list(zip(*rows, strict=True)) or [()] * len(headers)
        book.add_table(
            name,
            [
                Column(header, list(map(plain_value, values)), has_links=any(map(is_web_address, values[:100])))
                for header, values in zip(headers, columns, strict=True)
            ],
        )
    return book.to_bytes()


def plain_value(value: object) -> Hashable:
    match value:
        case str() | None | Decimal():
            return value
        case bool():
            return "yes" if value else "no"
        case _ if value != value:  # NaN and NaT, pandas' blanks.
            return None
        case date():
            return value
        case Integral():
            return int(value)
        case Real():
            return float(value)
    return str(value)


class _TableSheet:
    def __init__(self, sheet: Worksheet, columns: Sequence[Column]) -> None:
        self._sheet = sheet
        self._columns = columns
        self._links = 0
        # Styling a cell costs several times as much as writing it, so each look is styled once and then copied.
        self._blanks: dict[CellStyle, Cell] = {}

    def write(self, frozen_columns: int) -> None:
        sheet, columns = self._sheet, self._columns
        sheet.freeze_panes = f"{get_column_letter(frozen_columns + 1)}2"
        sheet.print_title_rows = "1:1"
        for number, column in enumerate(columns, 1):
            _lay_out(sheet, number, column)
        if columns:
            sheet.auto_filter.ref = f"A1:{get_column_letter(len(columns))}{len(columns[0].values) + 1}"
        sheet.append([self._header(column) for column in columns])
        for number, values in enumerate(zip(*(column.values for column in columns), strict=True), 2):
            row = list(zip(columns, values, strict=True))
            lines = max((_lines(value) for column, value in row if column.wraps), default=1)
            if lines > 1:  # LibreOffice does not make room for wrapped text by itself.
                sheet.row_dimensions[number].height = LINE_HEIGHT * min(lines, _MAX_LINES)
            sheet.append([self._cell(column, value, is_one_line=lines == 1) for column, value in row])

    def _header(self, column: Column) -> Cell:
        cell = new_cell(self._sheet, column.header)
        cell.font = HEADER_FONT
        cell.fill = HEADER_FILL
        cell.alignment = Alignment(vertical="center")
        return cell

    def _cell(self, column: Column, content: Hashable, *, is_one_line: bool) -> Cell | str | None:
        if content is None or content == "":
            return None
        # Most cells are such text. It needs no style, and openpyxl writes it sooner without a cell.
        if is_one_line and not (column.wraps or column.has_links) and (text := as_bare_text(content)):
            return text
        value, look = content if isinstance(content, Styled) else (content, CellStyle())
        if column.wraps:
            look = look._replace(wraps=True)
        target = None
        if column.has_links and isinstance(value, str) and self._links < SHEET_LINKS:
            target = link_target(value)
        look = suited_to(value, look._replace(is_link=True) if target else look)
        if look not in self._blanks:
            self._blanks[look] = blank_cell(self._sheet, look)
        cell = new_cell(self._sheet, value, styled_like=self._blanks[look])
        if target:
            cell.hyperlink = target
            self._links += 1
        return cell


def _lines(value: object) -> int:
    if isinstance(value, Styled):
        return _lines(value.value)
    if not isinstance(value, str):
        return 1
    return sum(math.ceil(len(line) / MAX_WIDTH) or 1 for line in value.split("\n"))


def _lay_out(sheet: Worksheet, number: int, column: Column) -> None:
    letter = get_column_letter(number)
    sheet.column_dimensions[letter].width = _width(column)
    if column.choices and (cells := " ".join(_styled_ranges(letter, column.values))):
        choices = DataValidation("list", f'"{",".join(column.choices)}"', sqref=cells)
        choices.allow_blank = choices.showErrorMessage = True
        choices.error = f"Choose {', '.join(column.choices)}, or leave the cell empty."
        sheet.data_validations.append(choices)


def _width(column: Column) -> int:
    """Wide enough for the header with its filter button, and for the values. A long column is sampled."""
    values = column.values if column.wraps else column.values[:: len(column.values) // 500 + 1]
    widest = min(max(map(_shown_length, values), default=0), MAX_WIDTH)
    return max(min(len(column.header), MAX_WIDTH) + 5, widest + 4, column.min_width)


def _shown_length(value: object) -> int:
    if isinstance(value, str):
        return len(value)
    if isinstance(value, Styled):
        affixes = "".join(re.findall('"(.*?)"', value.look.number_format))
        return _shown_length(value.value) + len(affixes)
    if isinstance(value, date):
        return len("September 2027 ")
    return 0 if value is None else len(str(value)) + 3


def _styled_ranges(letter: str, values: Sequence[Hashable]) -> Iterator[str]:
    row = 2
    for kind, run in groupby(values, type):
        length = len(list(run))
        if kind is Styled:
            yield f"{letter}{row}:{letter}{row + length - 1}"
        row += length
