"""A workbook for a reader outside the team: a summary, and plain tables."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from storage.workbook.book import Book
from storage.workbook.cells import CellStyle, Column, Styled, is_web_address
from storage.workbook.run import TO_FILL_IN
from storage.workbook.summary import SummarySheet


class ReportSheet(NamedTuple):
    name: str
    meaning: str
    headers: Sequence[str]
    rows: Sequence[Sequence[Hashable]]
    answer: str = ""
    """The header of a last column, for the reader to fill in."""


def report_workbook(title: str, facts: Sequence[tuple[str, object]], sheets: Sequence[ReportSheet]) -> bytes:
    """A sheet or a column with nothing in it is left out."""
    book = Book()
    page = SummarySheet(book.add_page("Summary"))
    page.title(title)
    for fact in facts:
        page.line(*fact)
    page.section(("Sheet", "Rows", "Meaning"), [])
    for sheet in sheets:
        if sheet.rows:
            page.line_with_link(sheet.name, len(sheet.rows), sheet.meaning)
            book.add_table(sheet.name, _columns(sheet), frozen_columns=1)
        else:
            page.line(sheet.name, "None", sheet.meaning)
    return book.to_bytes()


def _columns(sheet: ReportSheet) -> list[Column]:
    columns = []
    for header, values in zip(sheet.headers, zip(*sheet.rows, strict=True), strict=True):
        if any(values):
            has_links = any(map(is_web_address, values))
            columns.append(Column(header, values, has_links, wraps=not has_links))
    if sheet.answer:
        columns.append(Column(sheet.answer, [Styled(None, CellStyle(fill=TO_FILL_IN))] * len(sheet.rows), min_width=30))
    return columns
