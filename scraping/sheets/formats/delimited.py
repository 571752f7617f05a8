"""Reads CSV and its kin."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from matching.errors import BadInput
from scraping.sheets.files import MAX_BYTES, MAX_CELLS, MAX_ROWS, check_shape
from scraping.sheets.formats.grid import TOP_ROWS, Grid, columns_of
from scraping.sheets.headers import count_known
from scraping.sheets.options import SheetOptions

LONG_TEXT = 4_000_000
"""In characters. Anything shorter is read in less time than it takes to import pandas."""
_SEPARATORS = ",;\t|"
_SAMPLE_CHARACTERS = 200_000
# How CSV writers keep a cell from becoming a formula ('=1+1) or losing its zeros (="007").
_GUARDED = re.compile(r"""\A'('*\s*[-=+@].*)|\A="([^"]*)"\Z""", re.DOTALL)
_MAY_BE_GUARDED = re.compile(r"'\s*[-=+@]")

csv.field_size_limit(MAX_BYTES)


def read_delimited(text: str, options: SheetOptions) -> Grid:
    samples = {each: list(islice(_rows(text[:_SAMPLE_CHARACTERS], each), TOP_ROWS)) for each in _SEPARATORS}
    separator = max(samples, key=lambda each: _fit(samples[each], options))
    if len(text) > MAX_CELLS:
        lines = max(text.count("\n"), text.count("\r"), 1)
        check_shape(lines, text.count(separator) // lines)
    widths = {len(row) for row in samples[separator]}
    is_for_pandas = len(widths) == 1 and len(text) > LONG_TEXT
    columns = _rectangle(text, separator, widths.pop()) if is_for_pandas else None
    row_lengths = []
    if columns is None:
        _check_quotes(text, separator)
        rows = list(islice(_rows(text, separator), MAX_ROWS + 1))
        columns, row_lengths = columns_of(rows), list(map(len, rows))
    if _MAY_BE_GUARDED.search(text) or '="' in text:
        columns = [[_GUARDED.sub(r"\1\2", cell) if cell[:1] in "'=" else cell for cell in each] for each in columns]
    return Grid(columns, separator=separator, row_lengths=row_lengths)


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _fit(rows: list[list[str]], options: SheetOptions) -> tuple[int, int]:
    """The right separator uncovers headers that we know. Failing that, it gives rows of one length."""
    header = max((count_known(row, options), len(row)) for row in rows)
    return header if header[0] else (0, max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0))


def _rectangle(text: str, separator: str, width: int) -> list[list[str]] | None:
    """The columns of a table with no row too long, or else None.

    pandas is much faster than `csv`, and keeps one copy of each repeated value. But it
    cannot say how long a row was, cuts a cell at a NUL, and is unreliable where lines end in a bare CR.
    """
    import pandas as pd

    lines = text.count("\n") + (not text.endswith("\n"))
    check_shape(lines, width)
    if "\0" in text or ("\r" in text and re.search(r"\r(?!\n)", text)):
        return None
    try:
        table = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=separator,
            header=None,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except (pd.errors.ParserError, pd.errors.EmptyDataError):
        return None
    if len(table) != lines:
        _check_quotes(text, separator)
    return [table[column].tolist() for column in table]


def _check_quotes(text: str, separator: str) -> None:
    """A quote that is never closed would swallow the rows below it. One that stays in its line is harmless."""
    if '"' not in text:
        return
    reader = csv.reader(io.StringIO(text + "\n\n", newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    for row in range(1, MAX_ROWS):
        first_line = reader.line_num + 1
        try:
            if next(reader, None) is None:
                return
        except csv.Error:
            if reader.line_num > first_line:
                raise BadInput(f'Row {row} opens a quote (") and does not close it. Close it or remove it.') from None
