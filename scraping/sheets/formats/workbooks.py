"""Reads xlsx and xls workbooks."""

import io
import re
import zipfile
import zlib
from dataclasses import replace

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetMetadata,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from matching.errors import BadInput
from scraping.sheets.formats.archives import check_archive
from scraping.sheets.formats.grid import Grid, cell_text, columns_of

_WORKBOOK_PART = "xl/workbook.xml"
_FROM_1904 = re.compile(rb"""\bdate1904\s*=\s*["'](?:1|true)["']""")


def read_workbook(data: bytes) -> list[Grid]:
    is_xlsx = data.startswith(b"PK")
    try:
        if is_xlsx:
            check_archive(data)
        from_1904 = is_xlsx and bool(_FROM_1904.search(zipfile.ZipFile(io.BytesIO(data)).read(_WORKBOOK_PART)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(_without_later_properties(data) if from_1904 else data))
        grids = [_grid(book, sheet, is_xlsx=is_xlsx) for sheet in book.sheets_metadata]
        if is_xlsx:
            _restore_leading_zeros(data, grids)
    except PasswordError:
        raise BadInput("The workbook is protected by a password. Save a copy without one.") from None
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise BadInput(f"The file is damaged, or is not a workbook ({error}). Save it again as xlsx.") from None
    return [replace(grid, counts_from_1904=from_1904) for grid in grids]


def _without_later_properties(data: bytes) -> bytes:
    """Recent Excel adds a second `workbookPr` in an extension, and calamine then forgets the date system."""
    original, copy = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    with zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name in dict.fromkeys(original.namelist()):
            part = original.read(name)
            if name == _WORKBOOK_PART:
                part = re.sub(rb"(</?x15:)workbookPr\b", rb"\1ignored", part)
            archive.writestr(name, part)
    return copy.getvalue()


def _grid(book: CalamineWorkbook, about: SheetMetadata, *, is_xlsx: bool) -> Grid:
    if about.typ != SheetTypeEnum.WorkSheet:
        return Grid([], about.name)
    sheet = book.get_sheet_by_name(about.name, load_merged_cells=True, load_hyperlinks=is_xlsx)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    columns = columns_of([[cell if type(cell) is str else _text(cell) for cell in row] for row in rows])
    # A cell merged down several rows belongs to each of them. One merged across is a title.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        if left < len(columns) and top < len(rows):
            end = min(bottom + 1, len(rows))
            columns[left][top:end] = [columns[left][top]] * (end - top)
    links = {link.range[0]: link.target for link in sheet.hyperlinks if link.target} if is_xlsx else {}
    return Grid(columns, sheet.name, about.visible != SheetVisibleEnum.Visible, links)


def _text(cell: object) -> str:
    return cell.value if isinstance(cell, CellError) else cell_text(cell)


def _restore_leading_zeros(data: bytes, grids: list[Grid]) -> None:
    """Excel shows 42 as 00042 under the format 00000. Only the slower openpyxl reads formats."""
    styles = zipfile.Path(io.BytesIO(data), "xl/styles.xml")
    if not (styles.exists() and re.search(rb'formatCode="00+"', styles.read_bytes())):
        return
    from openpyxl import load_workbook

    by_name = {grid.name: grid for grid in grids}
    for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True):
        columns = by_name[sheet.title].columns
        for row in sheet.iter_rows(max_row=len(columns[0]), max_col=len(columns)) if columns else ():
            for cell in row:
                if type(cell.value) is int and re.fullmatch("00+", cell.number_format):
                    columns[cell.column - 1][cell.row - 1] = str(cell.value).zfill(len(cell.number_format))
