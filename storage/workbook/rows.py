"""Puts a table's rows and links into the sheet that openpyxl laid out for it."""

import re
import zipfile
from collections.abc import Sequence
from itertools import groupby
from urllib.parse import quote

from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from storage.workbook.cells import MAX_WIDTH, CellWriter, Column, Look, Styled, escape

SHEET_LINKS = 65_530
"""Excel calls a sheet with more links than this damaged. Later addresses stay text."""

_RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_ROWS_AT_ONCE = 20_000
_MAX_LINES = 4
_LONGEST_LINK = 2_000
_PLAIN_ADDRESS = re.compile(r"[\w!#$%'()*+,./:;=?@~-]+", re.ASCII)


def write_table(archive: zipfile.ZipFile, sheet: Worksheet, columns: Sequence[Column], layout: str) -> None:
    """Write openpyxl's sheet, which holds the header row, with the other rows and their links put in."""
    head, end_of_rows, tail = layout.partition("</sheetData>")
    length = len(columns[0].values) if columns else 0
    head = re.sub(r'<dimension ref="[^"]*"', f'<dimension ref="{sheet.auto_filter.ref or "A1"}"', head, count=1)
    links = _links(columns)
    if links:
        anchors = "".join(f'<hyperlink ref="{cell}" r:id="rId{cell}"/>' for cell in links)
        tail = tail.replace(
            "<pageMargins", f'<hyperlinks xmlns:r="{_RELATIONSHIPS}">{anchors}</hyperlinks><pageMargins'
        )
    writer = CellWriter(sheet)
    with archive.open(sheet.path[1:], "w") as file:
        file.write(head.encode())
        for start in range(0, length, _ROWS_AT_ONCE):
            cells = [_cells(writer, number, column, start, links) for number, column in enumerate(columns, 1)]
            heights = _heights(columns, start)
            rows = [
                f'<row r="{at + 2}"{heights.get(at, "")}>{"".join(row)}</row>'
                for at, row in enumerate(zip(*cells, strict=True), start)
            ]
            file.write("".join(rows).encode())
        file.write((end_of_rows + tail).encode())
    if links:
        archive.writestr(f"xl/worksheets/_rels/{sheet.path.rpartition('/')[2]}.rels", _link_targets(links))


def _heights(columns: Sequence[Column], start: int) -> dict[int, str]:
    """Room for wrapped text, which LibreOffice does not make by itself."""
    lines: dict[int, int] = {}
    for column in columns:
        for at, text in enumerate(column.values[start : start + _ROWS_AT_ONCE] if column.wraps else (), start):
            if isinstance(text, str) and len(text) > MAX_WIDTH:
                lines[at] = max(lines.get(at, 1), len(text) // MAX_WIDTH + 1)
    return {at: f' ht="{15 * min(count, _MAX_LINES)}" customHeight="1"' for at, count in lines.items()}


def _cells(writer: CellWriter, number: int, column: Column, start: int, links: dict[str, str]) -> list[str]:
    values = column.values[start : start + _ROWS_AT_ONCE]
    if not column.has_links:
        return writer.column(values, Look(wraps=column.wraps))
    letter = get_column_letter(number)
    is_live = [f"{letter}{row}" in links for row in range(start + 2, start + 2 + len(values))]
    cells: list[str] = []
    for live, run in groupby(is_live):
        cells += writer.column(values[len(cells) : len(cells) + len(list(run))], Look(is_link=live))
    return cells


def _links(columns: Sequence[Column]) -> dict[str, str]:
    """Cell to address. Only web addresses are live: a scraped file: or javascript: one stays text."""
    links: dict[str, str] = {}
    for number, column in enumerate(columns, 1):
        letter = get_column_letter(number)
        for row, value in enumerate(column.values if column.has_links else (), 2):
            if len(links) == SHEET_LINKS:
                return links
            address = value.value if isinstance(value, Styled) else value
            if isinstance(address, str) and address.startswith(("https://", "http://")):
                if not _PLAIN_ADDRESS.fullmatch(address):
                    address = quote(address, safe="!#$%&'()*+,/:;=?@", errors="replace")
                if len(address) <= _LONGEST_LINK:
                    links[f"{letter}{row}"] = address
    return links


def _link_targets(links: dict[str, str]) -> str:
    targets = "".join(
        f'<Relationship Id="rId{cell}" Type="{_RELATIONSHIPS}/hyperlink" Target="{escape(url)}" TargetMode="External"/>'
        for cell, url in links.items()
    )
    return (
        f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{targets}</Relationships>'
    )
