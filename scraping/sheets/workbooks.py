"""Reads xlsx, xls and ods workbooks."""

import io
import re
import zipfile
import zlib

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, PasswordError, SheetVisibleEnum

from matching.errors import BadInput
from scraping.sheets.archives import check_archive
from scraping.sheets.grid import Grid, cell_text, columns_of


def read_workbook(data: bytes) -> list[Grid]:
    try:
        parts = check_archive(data) if data.startswith(b"PK") else []
        is_xlsx = "xl/workbook.xml" in parts
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        grids = [
            _grid(
                book.get_sheet_by_name(each.name, load_merged_cells=is_xlsx or not parts, load_hyperlinks=is_xlsx),
                hidden=each.visible != SheetVisibleEnum.Visible,
                has_merges=is_xlsx or not parts,
                has_links=is_xlsx,
            )
            for each in book.sheets_metadata
        ]
        if "xl/styles.xml" in parts:
            _restore_leading_zeros(data, grids)
    except PasswordError:
        raise BadInput("The workbook is protected by a password. Save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise BadInput(f"The file is damaged, or is not a workbook ({error}). Save it again as xlsx.") from None
    return grids


def _grid(sheet: CalamineSheet, *, hidden: bool, has_merges: bool, has_links: bool) -> Grid:
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    columns = columns_of([[cell if type(cell) is str else _text(cell) for cell in row] for row in rows])
    # A cell merged down several rows belongs to each of them. One merged across is a title.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if has_merges else ():
        if left < len(columns) and top < len(rows):
            end = min(bottom + 1, len(rows))
            columns[left][top:end] = [columns[left][top]] * (end - top)
    links = {link.range[0]: link.target for link in sheet.hyperlinks if link.target} if has_links else {}
    return Grid(columns, sheet.name, hidden, links)


def _text(cell: object) -> str:
    return cell.value if isinstance(cell, CellError) else cell_text(cell)


def _restore_leading_zeros(data: bytes, grids: list[Grid]) -> None:
    """Excel shows 42 as 00042 under the format 00000. Only the slower openpyxl reads formats."""
    if not re.search(rb'formatCode="00+"', zipfile.ZipFile(io.BytesIO(data)).read("xl/styles.xml")):
        return
    from openpyxl import load_workbook

    by_name = {grid.name: grid for grid in grids}
    for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True):
        columns = by_name[sheet.title].columns
        for row in sheet.iter_rows(max_row=len(by_name[sheet.title]), max_col=len(columns)):
            for cell in row:
                if type(cell.value) is int and re.fullmatch("00+", cell.number_format):
                    columns[cell.column - 1][cell.row - 1] = str(cell.value).zfill(len(cell.number_format))
