"""A workbook of tables with frozen, filterable headers."""

import io
import re
import zipfile
from collections.abc import Hashable, Iterator, Sequence
from datetime import date
from itertools import groupby

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from storage.workbook.cells import MAX_WIDTH, Column, Styled, storable
from storage.workbook.rows import write_table

SHEET_ROWS = 1_048_575
"""What a sheet holds under its header."""
HEADER_COLOUR = "1F3864"


class Book:
    def __init__(self) -> None:
        self._workbook = Workbook()
        self._workbook.remove(self._workbook.worksheets[0])
        self._tables: dict[Worksheet, Sequence[Column]] = {}

    def add_page(self, name: str) -> Worksheet:
        """An empty sheet, for the caller to fill through openpyxl."""
        sheet: Worksheet = self._workbook.create_sheet(re.sub(r"[\\/*?:\[\]\x00-\x1f]", " ", name)[:31].strip("' "))
        sheet.page_setup.orientation = "landscape"
        sheet.page_setup.fitToHeight = 0
        sheet.sheet_properties.pageSetUpPr.fitToPage = True  # type: ignore[union-attr]
        return sheet

    def add_table(self, name: str, columns: Sequence[Column], *, frozen_columns: int = 0) -> None:
        length = len(columns[0].values) if columns else 0
        for part, start in enumerate(range(0, length or 1, SHEET_ROWS), 1):
            sheet = self.add_page(name if part == 1 else f"{name[:18]} continued {part}")
            self._tables[sheet] = [each._replace(values=each.values[start : start + SHEET_ROWS]) for each in columns]
            sheet.freeze_panes = f"{get_column_letter(frozen_columns + 1)}2"
            sheet.print_title_rows = "1:1"
            for number, column in enumerate(self._tables[sheet], 1):
                _lay_out(sheet, number, column)
                sheet.auto_filter.ref = f"A1:{get_column_letter(number)}{len(column.values) + 1}"

    def to_bytes(self) -> bytes:
        output = io.BytesIO()
        with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=2) as archive:
            layout = self._layout()
            for sheet, columns in self._tables.items():
                write_table(archive, sheet, columns, layout.read(sheet.path[1:]).decode())
            # Laid out again, now that the rows have registered their styles.
            layout, written = self._layout(), set(archive.namelist())
            for name in layout.namelist():
                if name not in written:
                    archive.writestr(name, layout.read(name))
        return output.getvalue()

    def _layout(self) -> zipfile.ZipFile:
        saved = io.BytesIO()
        self._workbook.save(saved)
        return zipfile.ZipFile(saved)


def _lay_out(sheet: Worksheet, number: int, column: Column) -> None:
    header = sheet.cell(1, number, storable(column.header))
    header.data_type = "s"
    header.font = Font(name="Calibri", size=11, bold=True, color="FFFFFF")
    header.fill = PatternFill("solid", fgColor=HEADER_COLOUR)
    header.alignment = Alignment(vertical="center")
    letter = get_column_letter(number)
    sheet.column_dimensions[letter].width = _width(column)
    if column.choices and (cells := " ".join(_styled_ranges(letter, column.values))):
        choices = DataValidation("list", f'"{",".join(column.choices)}"', sqref=cells)
        choices.allow_blank = choices.showErrorMessage = True
        choices.error = f"Choose {', '.join(column.choices)}, or leave the cell empty."
        sheet.add_data_validation(choices)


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
