"""The workbook of a run or a comparison."""

from collections.abc import Iterable, Sequence

from matching.fields.registry import Fields
from matching.model.result import Outcome
from storage.workbook.book import Book
from storage.workbook.decisions import DECISION
from storage.workbook.outcomes import OutcomeSheets, WorkbookRow
from storage.workbook.summary import write_summary

_SHEET_ORDER = (Outcome.NEW, Outcome.DELETED, Outcome.MODIFIED, Outcome.MATCHED)


def run_workbook(title: str, facts: Sequence[tuple[str, object]], rows: Iterable[WorkbookRow], fields: Fields) -> bytes:
    by_outcome: dict[Outcome, list[WorkbookRow]] = {outcome: [] for outcome in _SHEET_ORDER}
    for row in rows:
        by_outcome[row.result.outcome].append(row)
    book, sheets = Book(), OutcomeSheets(fields, (row.result for row in by_outcome[Outcome.NEW]))
    write_summary(book.add_page("Summary"), title, facts, by_outcome)
    for outcome, sheet_rows in by_outcome.items():
        sheet_rows.sort(key=lambda row: (not row.reference, not row.caution))  # What needs care comes first.
        columns = sheets.columns(outcome, sheet_rows)
        has_decisions = any(column.header == DECISION for column in columns)
        book.add_table(outcome.capitalize(), columns, frozen_columns=2 if has_decisions else 1)
    return book.to_bytes()
