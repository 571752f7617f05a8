"""Tells a file's format from its content, since extensions are often wrong."""

import codecs
import math
import re
from dataclasses import replace

from matching.errors import BadInput
from scraping.sheets.files import WORKBOOK_SIGNATURES, check_size
from scraping.sheets.formats.delimited import read_delimited
from scraping.sheets.formats.grid import Grid
from scraping.sheets.formats.json_records import read_json
from scraping.sheets.options import DEFAULT_OPTIONS, SheetOptions

# In order of preference. Left to rank by looks, the library takes Irish for Polish and short UTF-8 for Windows-1252.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_GIBBERISH = 1.0
"""The library's measure of mess for Russian or Chinese read as Windows-1252. Real Western text stays below it."""


def read_grids(data: bytes, options: SheetOptions = DEFAULT_OPTIONS) -> list[Grid]:
    check_size(len(data))
    if data.startswith(WORKBOOK_SIGNATURES):
        from scraping.sheets.formats.workbooks import read_workbook

        return read_workbook(data)
    text, encoding = _decode(data, options.encoding or _served_encoding(data, options.served_as))
    if not text or text.isspace():
        raise BadInput("The file is empty.")
    if re.match(r"\s*(<[!?a-zA-Z]|%PDF)", text):
        raise BadInput("The file is a web page, XML or PDF. Open it in a spreadsheet program and save it as xlsx.")
    is_json = re.match(r"\s*((//|```).*\s+)?(\{|\[\s*[\[\]{])", text)
    grids = read_json(text) if is_json else [read_delimited(text, options)]
    return [replace(grid, encoding=encoding) for grid in grids]


def _served_encoding(data: bytes, served_as: str | None) -> str | None:
    if served_as in (None, "utf-8") or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return None
    is_utf_8 = not data.isascii() and data.decode(errors="ignore").encode() == data
    return None if is_utf_8 else served_as


def _decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    from charset_normalizer import from_bytes

    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff"), encoding
        except (LookupError, UnicodeError) as error:
            raise BadInput(f"The file cannot be read with --encoding {encoding}: {error}.") from None
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    best = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
    if best is None or "\0" in str(best)[:20] or (best.encoding == "cp1252" and best.chaos >= _GIBBERISH):
        raise BadInput(
            "The file is not a workbook, nor text in UTF-8, UTF-16 or Windows-1252. "
            "Save it as xlsx or CSV UTF-8, or name its encoding, as in --encoding cp932 or utf-16-le."
        )
    return str(best).removeprefix("\ufeff"), best.encoding
