"""Refuses a small workbook that would fill the memory, before a parser sees it."""

import io
import re
import zipfile
from collections.abc import Iterator

from matching.errors import BadInput
from scraping.sheets.files import MAX_UNPACKED_BYTES, check_shape

_FILLED_CELL = re.compile(rb"""r=["']([A-Z]{1,3})(\d{1,10})["'][^<>/]*>""")


def check_archive(data: bytes) -> list[str]:
    """Return the names of the workbook's parts."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    _check_unpacked(sum(part.file_size for part in archive.infolist()))
    if "xl/workbook.bin" in archive.namelist():
        raise BadInput("Binary workbooks (xlsb) are not read. Save it as xlsx.")
    unpacked = 0
    for part in archive.infolist():
        rows = columns = 0
        for chunk in _chunks(archive, part):
            unpacked += len(chunk)
            _check_unpacked(unpacked)
            # The parser allocates the whole rectangle up to the farthest cell, however empty it is.
            if "sheets/" in part.filename and (cells := _FILLED_CELL.findall(chunk)):
                rows = max(rows, *map(int, {row for _, row in cells}))
                columns = max(columns, *map(_column_number, {letters for letters, _ in cells}))
                check_shape(rows, columns)
    return archive.namelist()


def _chunks(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[bytes]:
    part.file_size = MAX_UNPACKED_BYTES + 1  # Read to the real end, whatever size the archive claims.
    with archive.open(part) as file:
        tail = b""
        while chunk := file.read(1 << 22):
            yield tail + chunk
            tail = chunk[-100:]


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise BadInput(f"The workbook unpacks to over the limit of {MAX_UNPACKED_BYTES // 10**6:,} MB. Save it as CSV.")
