"""The workbook of a run or a comparison."""

from collections.abc import Iterable, Sequence

from matching.model.result import Outcome, Result
from storage.workbook.book import Book
from storage.workbook.decisions import DECISION
from storage.workbook.outcomes import outcome_columns
from storage.workbook.summary import write_summary
from storage.workbook.values import Fees

_SHEET_ORDER = (Outcome.NEW, Outcome.DELETED, Outcome.MODIFIED, Outcome.MATCHED)


def run_workbook(title: str, facts: Sequence[tuple[str, object]], rows: Iterable[tuple[Result, str]]) -> bytes:
    """Each row is a result and its finding's reference, which is empty where there is nothing to decide."""
    by_outcome: dict[Outcome, list[tuple[Result, str]]] = {outcome: [] for outcome in _SHEET_ORDER}
    for row in rows:
        by_outcome[row[0].outcome].append(row)
    book, fees = Book(), Fees()
    write_summary(book.add_page("Summary"), title, facts, by_outcome)
    new = [result for result, _ in by_outcome[Outcome.NEW]]
    for outcome, sheet_rows in by_outcome.items():
        sheet_rows.sort(key=lambda row: not row[1])  # What needs a decision comes first.
        columns = outcome_columns(outcome, sheet_rows, new, fees)
        has_decisions = any(column.header == DECISION for column in columns)
        book.add_table(outcome.capitalize(), columns, frozen_columns=2 if has_decisions else 1)
    return book.to_bytes()
