"""Reads xlsx and xls workbooks. A small one that would fill the memory is refused before a parser sees it."""

import io
import re
import struct
import sys
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace

from lxml.etree import XMLSyntaxError
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetMetadata,
    SheetTypeEnum,
    SheetVisibleEnum,
)
from xlrd.biffh import XLRDError
from xlrd.compdoc import CompDocError

from matching.errors import BadInput
from scraping.sheets.appearance import xls_appearances, xlsx_appearances
from scraping.sheets.files import MAX_ROWS, MAX_UNPACKED_BYTES, check_rows, check_shape
from scraping.sheets.grid import Appearance, Grid, cell_text, column_number, columns_of

_WORKBOOK_PART = "xl/workbook.xml"
_FROM_1904 = re.compile(rb"""\bdate1904\s*=\s*["'](?:1|true)["']""")
_XLSX_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, XMLSyntaxError)
_XLS_DAMAGE = (XLRDError, CompDocError, AssertionError, LookupError, OverflowError, struct.error)


def read_workbook(data: bytes) -> list[Grid]:
    is_xlsx = data.startswith(b"PK")
    try:
        if is_xlsx:
            _check_archive(data)
        from_1904 = is_xlsx and bool(_FROM_1904.search(zipfile.ZipFile(io.BytesIO(data)).read(_WORKBOOK_PART)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(_without_later_properties(data) if from_1904 else data))
        grids = [_grid(book, sheet, is_xlsx=is_xlsx) for sheet in book.sheets_metadata]
        shown = xlsx_appearances(zipfile.ZipFile(io.BytesIO(data))) if is_xlsx else xls_appearances(data)
        grids = [_as_shown(grid, shown[grid.name]) if grid.name in shown else grid for grid in grids]
    except PasswordError:
        raise BadInput("The workbook is protected by a password. Save a copy without one.") from None
    except (CalamineError, ValueError, *_XLSX_DAMAGE, *_XLS_DAMAGE) as error:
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
    columns, _ = columns_of([[cell if type(cell) is str else _text(cell) for cell in row] for row in rows])
    # A cell merged down several rows belongs to each of them. One merged across is a title.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        if left < len(columns) and top < len(rows):
            end = min(bottom + 1, len(rows))
            columns[left][top:end] = [columns[left][top]] * (end - top)
    links = {link.range[0]: link.target for link in sheet.hyperlinks if link.target} if is_xlsx else {}
    return Grid(columns, sheet.name, about.visible != SheetVisibleEnum.Visible, links)


def _text(cell: object) -> str:
    return cell.value if isinstance(cell, CellError) else cell_text(cell)


def _as_shown(grid: Grid, appearance: Appearance) -> Grid:
    """Excel shows 42 as 00042 under the format 00000. A formula with no result has no value, whatever is stored."""
    for (row, column), digits in appearance.digits.items():
        if column < len(grid.columns) and row < len(grid) and grid.columns[column][row].isdecimal():
            grid.columns[column][row] = grid.columns[column][row].zfill(digits)
    for row, column in appearance.uncalculated:
        if column < len(grid.columns) and row < len(grid):
            grid.columns[column][row] = ""
    return replace(grid, appearance=appearance)


_FILLED_CELL = re.compile(rb"""r=["']([A-Z]{1,3})(\d{1,10})["'][^<>/]{0,200}>""")
_ROW_OF_UNPLACED_CELLS = re.compile(rb"""<row r=["'](\d{1,10})["'][^<>]{0,300}><c(?![^<>]{0,200}\br=)""")
_SHARED_TEXT = re.compile(rb"""t=["']s["'][^<>]{0,200}><v>(\d{1,10})<""")


def _check_archive(data: bytes) -> None:
    archive = zipfile.ZipFile(io.BytesIO(data))
    _check_unpacked(sum(part.file_size for part in archive.infolist()))
    if "xl/workbook.xml" not in archive.namelist():
        raise BadInput("The file is an ods, xlsb, Numbers or zip file, and those are not read. Save it as xlsx.")
    for part in archive.infolist():
        if part.file_size > MAX_ROWS * len(b"<row><c/></row>"):
            _count_rows(archive, part)
    unpacked = 0
    text_sizes: list[int] = []
    for part in sorted(archive.infolist(), key=lambda part: not _is_shared_text(part)):
        rows = columns = 0
        for chunk in _chunks(archive, part):
            unpacked += len(chunk)
            if _is_shared_text(part):
                text_sizes += map(len, re.split(rb"<si\b", chunk)[1:])
            else:
                # A text is stored once, and unpacked again for each cell that shows it.
                unpacked += sum(text_sizes[at] for at in map(int, _SHARED_TEXT.findall(chunk)) if at < len(text_sizes))
                rows, columns = map(max, (rows, columns), _extent(chunk))
                check_shape(rows, columns)
            _check_unpacked(unpacked)


def _count_rows(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> None:
    """This is many times quicker than finding each cell's place."""
    rows, tail = 0, b""
    with archive.open(part) as file:
        while chunk := file.read(1 << 22):
            rows += (tail + chunk).count(b"</row>")
            tail = chunk[-len(b"</row") :]
            check_rows(rows)


def _is_shared_text(part: zipfile.ZipInfo) -> bool:
    return part.filename.lower().endswith("sharedstrings.xml")


def _chunks(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[bytes]:
    """The part's bytes, cut between rows or texts where it has any."""
    part.file_size = sys.maxsize  # Read to the real end, whatever size the archive claims.
    with archive.open(part) as file:
        rest = b""
        while chunk := file.read(1 << 22):
            chunk = rest + chunk
            cut = max(chunk.rfind(b"<row "), chunk.rfind(b"<si>"))
            chunk, rest = (chunk[:cut], chunk[cut:]) if cut > 0 else (chunk, b"")
            yield chunk
        yield rest


def _extent(chunk: bytes) -> tuple[int, int]:
    """The parser allocates the whole rectangle up to the farthest cell, however empty it is."""
    cells = _FILLED_CELL.findall(chunk)
    rows = {row for _, row in cells}
    columns = {column_number(letters.decode()) for letters in {letters for letters, _ in cells}}
    if unplaced := _ROW_OF_UNPLACED_CELLS.findall(chunk):
        rows.update(unplaced)
        columns.update(row.count(b"<c") for row in chunk.split(b"</row>")[:-1])
    return max(map(int, rows), default=0), max(columns, default=0)


def _check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise BadInput(f"The workbook unpacks to over the limit of {MAX_UNPACKED_BYTES // 10**6:,} MB. Save it as CSV.")
