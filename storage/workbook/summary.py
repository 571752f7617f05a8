"""A workbook's first sheet, which is read as a page and not as a table."""

from collections.abc import Sequence
from datetime import datetime

from openpyxl.cell import Cell
from openpyxl.styles import Alignment, Border, Font, Side
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.worksheet import Worksheet

from storage.workbook.book import LINE_HEIGHT, plain_value
from storage.workbook.cells import HEADER_COLOUR, HEADER_FILL, HEADER_FONT, LINK_FONT, new_cell

_WIDTHS = (26, 38, 38, 44)


class SummarySheet:
    """Lines of up to four values, of which the last takes the rest of the page's width."""

    def __init__(self, sheet: Worksheet) -> None:
        self._sheet = sheet
        self._row = 0
        sheet.sheet_view.showGridLines = False
        for letter, width in zip("ABCD", _WIDTHS, strict=True):
            sheet.column_dimensions[letter].width = width

    def title(self, text: str) -> None:
        cell = self._cell(text)
        cell.font = Font(name="Calibri", size=16, bold=True, color=HEADER_COLOUR)
        self._append([cell], line_height=25)

    def section(self, headers: Sequence[str], lines: Sequence[Sequence[object]]) -> None:
        self._sheet.append([])
        self._row += 1
        cells = [self._cell(header) for header in headers]
        for cell in cells:
            cell.font = HEADER_FONT
            cell.fill = HEADER_FILL
        self._append(cells)
        for line in lines:
            self.line(*line)

    def line(self, *values: object) -> None:
        self._append([self._cell(value) for value in values])

    def line_with_link(self, sheet_name: str, *values: object) -> None:
        link = self._cell(sheet_name)
        link.hyperlink = Hyperlink(
            link.coordinate, location=f"'{sheet_name}'!A1" if " " in sheet_name else f"{sheet_name}!A1"
        )
        link.font = LINK_FONT
        self._append([link, *(self._cell(value) for value in values)])

    def _append(self, cells: Sequence[Cell], line_height: int = LINE_HEIGHT) -> None:
        self._row += 1
        last = len(cells)
        covered = [self._cell(None) for _ in _WIDTHS[last:]]  # These carry the border to the page's edge.
        if covered:
            merged = CellRange(min_col=last, max_col=len(_WIDTHS), min_row=self._row, max_row=self._row)
            self._sheet.merged_cells.add(merged)
        # Spreadsheets do not fit a row's height to merged cells.
        widths = [*_WIDTHS[: last - 1], sum(_WIDTHS[last - 1 :])]
        lines = max(len(str(cell.value)) // width + 1 for cell, width in zip(cells, widths, strict=True))
        self._sheet.row_dimensions[self._row].height = line_height * min(lines, 20) + 3
        self._sheet.append([*cells, *covered])

    def _cell(self, value: object) -> Cell:
        cell = new_cell(self._sheet, plain_value(value))
        if isinstance(cell.value, datetime):
            cell.number_format = "d mmmm yyyy, hh:mm"
        elif isinstance(cell.value, int):
            cell.number_format = "#,##0"
        cell.alignment = Alignment(horizontal="left", vertical="center", wrap_text=True)
        cell.border = Border(bottom=Side("thin", color="D9D9D9"))
        return cell
