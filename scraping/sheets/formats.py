"""Turns a file into grids of text: CSV and its kin, JSON, JSON Lines, a workbook or a PDF.

The format is told from the content, since extensions are often wrong.
"""

import codecs
import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import orjson

from matching.errors import BadInput
from matching.fields.registry import BUILT_IN
from scraping.json_tree import Node, walk
from scraping.sheets.files import (
    MAX_BYTES,
    MAX_CELLS,
    MAX_ROWS,
    WORKBOOK_SIGNATURES,
    check_rows,
    check_shape,
    check_size,
    is_pdf,
)
from scraping.sheets.grid import TOP_ROWS, Grid, cell_text, columns_of
from scraping.sheets.headers import count_known, meaning_of
from scraping.sheets.options import DEFAULT_OPTIONS, SheetOptions

if TYPE_CHECKING:
    from _csv import Reader

# In order of preference. Left to rank by looks, the library takes Irish for Polish and short UTF-8 for Windows-1252.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_GIBBERISH = 1.0
"""The library's measure of mess for Russian or Chinese read as Windows-1252. Real Western text stays below it."""
_SEPARATORS = ",;\t|"
_SAMPLE_CHARACTERS = 200_000
# How CSV writers keep a cell from becoming a formula ('=1+1) or losing its zeros (="007").
_GUARDED = re.compile(r"""\A'('*\s*[-=+@].*)|\A="([^"]*)"\Z""", re.DOTALL)
_MAY_BE_GUARDED = re.compile(r"'\s*[-=+@]")
_DEEPEST_LIST = 4
_PYTHON_BLANK = re.compile(r'"(?<!\\"): ?NaN(?=\s*[,}])')
"""How Python's own json module writes pandas' empty cells."""

csv.field_size_limit(MAX_BYTES)


def read_grids(data: bytes, options: SheetOptions = DEFAULT_OPTIONS) -> list[Grid]:
    check_size(len(data))
    if data.startswith(WORKBOOK_SIGNATURES):
        from scraping.sheets.workbooks import read_workbook

        return read_workbook(data)
    if is_pdf(data):
        from scraping.sheets.pdf_tables import read_pdf

        return read_pdf(data)
    text, encoding = _decode(data, options.encoding or _served_encoding(data, options.served_as))
    if not text or text.isspace():
        raise BadInput("The file is empty.")
    if re.match(r"\s*<[!?a-zA-Z]", text):
        raise BadInput("The file is a web page or XML. Open it in a spreadsheet program and save it as xlsx.")
    is_json = re.match(r"\s*((//|```).*\s+)?(\{|\[\s*[\[\]{])", text)
    grids = _read_json(text) if is_json else [_read_delimited(text, options)]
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


def _read_delimited(text: str, options: SheetOptions) -> Grid:
    separator = max(_SEPARATORS, key=lambda each: _fit(text[:_SAMPLE_CHARACTERS], each, options))
    _check_extent(text, separator)
    # With an empty line after the last, any quote that is left open makes a row of several lines.
    reader = _csv_reader(chain(_lines(text), ["\n"]), separator)
    columns, lengths = columns_of(reader)
    if reader.line_num > len(lengths):
        _check_quotes(text, separator)
    if not lengths[-1]:
        lengths.pop()
        for cells in columns:
            cells.pop()
    if _MAY_BE_GUARDED.search(text) or '="' in text:
        columns = [[_GUARDED.sub(r"\1\2", cell) if cell[:1] in "'=" else cell for cell in each] for each in columns]
    return Grid(columns, separator=separator, row_lengths=lengths)


def _check_extent(text: str, separator: str) -> None:
    """Counting is many times quicker than reading. Only where quotes may hide line ends are the rows parsed for it."""
    width = max(map(len, islice(_csv_reader(_lines(text[:_SAMPLE_CHARACTERS]), separator), TOP_ROWS)))
    most_rows = min(MAX_ROWS, MAX_CELLS // max(width, 1))
    rows = max(text.count("\n"), text.count("\r")) + (text[-1] not in "\r\n")
    if rows > most_rows:
        if '"' in text:
            rows = sum(1 for _ in islice(_csv_reader(_lines(text), separator), most_rows + 1))
        check_shape(rows, width)


def _lines(text: str) -> Iterator[str]:
    """With their line ends as they are. A StringIO would copy the whole text, at four bytes a character."""
    return io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8", newline="")


def _csv_reader(lines: Iterable[str], separator: str, *, strict: bool = False) -> "Reader":
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _fit(sample: str, separator: str, options: SheetOptions) -> tuple[int, int]:
    """The right separator uncovers headers that we know. Failing that, it gives rows of one length."""
    rows = list(islice(_csv_reader(_lines(sample), separator), TOP_ROWS))
    header = max((count_known(row, options), len(row)) for row in rows)
    return header if header[0] else (0, max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0))


def _check_quotes(text: str, separator: str) -> None:
    """A quote that is never closed would swallow the rows below it. One that stays in its line is harmless."""
    reader = _csv_reader(_lines(text + "\n\n"), separator, strict=True)
    for row in range(1, MAX_ROWS):
        first_line = reader.line_num + 1
        try:
            if next(reader, None) is None:
                return
        except csv.Error:
            if reader.line_num > first_line:
                raise BadInput(f'Row {row} opens a quote (") and does not close it. Close it or remove it.') from None


def _read_json(text: str) -> list[Grid]:
    document = _parse(_PYTHON_BLANK.sub('": null', text) if "NaN" in text else text)
    if isinstance(document, list):
        return [_grid(document)]
    return [_grid(records, key) for key, records in _lists_in(document)] or [_grid([document])]


def _lists_in(document: dict[str, Any]) -> Iterator[tuple[str, list[Any]]]:
    """Each list of objects under its keys, as in "data.courses"."""
    for node in walk(document, _DEEPEST_LIST, enter=lambda node: isinstance(node.value, dict) and not _is_value(node)):
        if isinstance(node.value, list) and node.value and _all_are(node.value, dict) and not _is_value(node):
            yield ".".join(node.keys), node.value


def _is_value(node: Node) -> bool:
    """One course's own intakes or fees are no list of courses."""
    meaning = meaning_of(node.keys[-1]) if node.path else None
    return meaning is not None and meaning.field in ("intake", *BUILT_IN.names)


def _parse(text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        if not re.match(r"\s*\{.*\}\s*[\r\n]\s*\{", text):
            raise _broken(error.lineno, error) from None
    check_rows(1 + text.count("\n{") + text.count("\r{"))
    records = []
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        try:
            if line.strip():
                records.append(orjson.loads(line))
        except orjson.JSONDecodeError as error:
            raise _broken(number, error) from None
    return records


def _broken(line: int, error: orjson.JSONDecodeError) -> BadInput:
    return BadInput(f"Line {line} is not valid JSON: {error.msg}.")


def _all_are(values: list[Any], kind: type) -> bool:
    return all(isinstance(value, kind) for value in values)


def _grid(records: list[Any], name: str = "") -> Grid:
    check_rows(len(records))
    if records and _all_are(records, list):
        return Grid(columns_of([list(map(_text, row)) for row in records])[0], name)
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise BadInput(f'Record {number} is not a JSON object, such as {{"name": "MSc Finance"}}.')
    keys = dict.fromkeys(chain.from_iterable(records)) or ["name"]
    check_shape(len(records), len(keys))
    return Grid([[key, *(_text(record.get(key)) for record in records)] for key in keys], name, of_records=True)


def _text(value: object, depth: int = 0) -> str:
    if isinstance(value, str):
        return value
    if not isinstance(value, list | dict):
        return cell_text(value)
    if not value:
        return ""
    if depth > 20:
        raise BadInput("The JSON is nested over the limit of 20 levels.")
    # An object's values say it all: {"amount": 9000, "currency": "EUR"}, or mongoexport's {"$oid": "…"}.
    parts = [_text(part, depth + 1) for part in (value.values() if isinstance(value, dict) else value)]
    if isinstance(value, dict):
        return " ".join(parts)
    # A list stays in brackets where joining it would blur its items.
    return orjson.dumps(parts).decode() if re.search(r"[;|\n\[]", "".join(parts)) else "; ".join(parts)
