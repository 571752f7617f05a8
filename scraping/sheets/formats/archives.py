"""Refuses a small workbook that would fill the memory, before a parser sees it."""

import io
import re
import sys
import zipfile
from collections.abc import Iterator

from matching.errors import BadInput
from scraping.sheets.files import MAX_UNPACKED_BYTES, check_shape

_FILLED_CELL = re.compile(rb"""r=["']([A-Z]{1,3})(\d{1,10})["'][^<>/]{0,200}>""")
_ROW_OF_UNPLACED_CELLS = re.compile(rb"""<row r=["'](\d{1,10})["'][^<>]{0,300}><c(?![^<>]{0,200}\br=)""")
_SHARED_TEXT = re.compile(rb"""t=["']s["'][^<>]{0,200}><v>(\d{1,10})<""")


def check_archive(data: bytes) -> None:
    archive = zipfile.ZipFile(io.BytesIO(data))
    _check_unpacked(sum(part.file_size for part in archive.infolist()))
    if "xl/workbook.xml" not in archive.namelist():
        raise BadInput("The file is an ods, xlsb, Numbers or zip file, and those are not read. Save it as xlsx.")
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
    columns = set(map(_column_number, {letters for letters, _ in cells}))
    if unplaced := _ROW_OF_UNPLACED_CELLS.findall(chunk):
        rows.update(unplaced)
        columns.update(row.count(b"<c") for row in chunk.split(b"</row>")[:-1])
    return max(map(int, rows), default=0), max(columns, default=0)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise BadInput(f"The workbook unpacks to over the limit of {MAX_UNPACKED_BYTES // 10**6:,} MB. Save it as CSV.")
