"""The Summary sheet: what the run found, and how to read and use the other sheets."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime

from openpyxl.cell import Cell
from openpyxl.styles import Alignment, Border, Font, Side
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.worksheet import Worksheet

from matching.model.result import Outcome
from storage.workbook.book import LINE_HEIGHT
from storage.workbook.cells import HEADER_COLOUR, HEADER_FILL, HEADER_FONT, LINK_FONT, new_cell
from storage.workbook.decisions import ALIAS_TARGET, DECISION
from storage.workbook.outcomes import WorkbookRow
from storage.workbook.tables import plain_value

_WIDTHS = (26, 38, 38, 44)
_LISTED_GROUPS = 15
_MEANINGS = {
    Outcome.NEW: "On the site, and not in the catalogue.",
    Outcome.DELETED: "In the catalogue, and not on the site.",
    Outcome.MODIFIED: "In both, but changed: a row for each field, the catalogue's value red and the site's green.",
    Outcome.MATCHED: "In both, and unchanged.",
}
_STEPS = (
    f"1. Choose confirm, reject or alias in a yellow {DECISION} cell. Leave it empty to decide later.",
    f"2. For alias, fill in {ALIAS_TARGET}: a catalogue id or an exact course name. "
    "On Deleted, it is the new listing's name.",
    "3. Save, then upload this file in Slack or run: intake apply FILE. You see a preview before anything changes.",
    "To correct a value before it is written, type over the site's value and choose confirm.",
    "Sort, filter, delete rows and add columns freely, but keep each row whole.",
)
_EFFECTS = (
    ("New", "Adds the listing.", "Ignored until the site's listing changes.", "It is that catalogue course."),
    (
        "New, with a suggestion to take",
        "It is the suggested course. Writes the differences shown.",
        "That pair is never suggested again.",
        "It is another catalogue course.",
    ),
    ("Deleted", "Retires the listing. Nothing is removed.", "Kept, and not asked again.", "It is that new listing."),
    ("Modified", "Writes the green values.", "Ignored until the site's value changes.", "It is another course."),
)
_GLOSSARY = (
    (
        "Key",
        "The name's words, sorted where their order does not matter. Listings match only when their keys are equal.",
    ),
    ("Matched on", "The fields that agreed when the pair was matched."),
    ("Suggestion, Score", "A catalogue listing that a new one may be, scored out of 100. A score never decides."),
    ("Group", "Rows that differ in the same way. Filter on it to review them together."),
    ("Caution", "Why a row is more likely a misreading than a change. Check the site before you confirm it."),
    ("Note", "Why a row is not asked about."),
)


def write_summary(
    sheet: Worksheet,
    title: str,
    facts: Sequence[tuple[str, object]],
    rows: Mapping[Outcome, Sequence[WorkbookRow]],
) -> None:
    page = _SummarySheet(sheet)
    page.title(title)
    for fact in facts:
        page.line(*fact)
    to_decide = {outcome: sum(bool(row.reference) for row in each) for outcome, each in rows.items()}
    _write_counts(page, {outcome: len(each) for outcome, each in rows.items()}, to_decide)
    if any(to_decide.values()):
        page.section(("How to decide",), [(step,) for step in _STEPS])
        page.section(("On the sheet", "confirm", "reject", "alias"), _EFFECTS)
    groups = Counter(row.group for each in rows.values() for row in each if row.group)
    if groups:
        largest = [(count, label) for label, count in groups.most_common(_LISTED_GROUPS)]
        page.section(
            ("Rows", "Group" if len(largest) == len(groups) else f"Largest of {len(groups):,} groups"), largest
        )
    page.section(("Column", "Meaning"), _GLOSSARY)


def _write_counts(page: "_SummarySheet", counts: Mapping[Outcome, int], to_decide: Mapping[Outcome, int]) -> None:
    figures = {"Rows": counts}
    if any(to_decide.values()):
        figures["To decide"] = to_decide
    page.section(("Sheet", *figures, "Meaning"), [])
    for outcome in counts:
        page.line_with_link(outcome.capitalize(), *(each[outcome] for each in figures.values()), _MEANINGS[outcome])


class _SummarySheet:
    """Lines of up to four values, of which the last takes the rest of the page's width."""

    def __init__(self, sheet: Worksheet) -> None:
        self._sheet = sheet
        self._row = 0
        sheet.sheet_view.showGridLines = False
        for letter, width in zip("ABCD", _WIDTHS, strict=True):
            sheet.column_dimensions[letter].width = width

    def title(self, text: str) -> None:
        cell = self._cell(text)
        cell.font = Font(name="Calibri", size=16, bold=True, color=HEADER_COLOUR)
        self._append([cell], line_height=25)

    def section(self, headers: Sequence[str], lines: Sequence[Sequence[object]]) -> None:
        self._sheet.append([])
        self._row += 1
        cells = [self._cell(header) for header in headers]
        for cell in cells:
            cell.font = HEADER_FONT
            cell.fill = HEADER_FILL
        self._append(cells)
        for line in lines:
            self.line(*line)

    def line(self, *values: object) -> None:
        self._append([self._cell(value) for value in values])

    def line_with_link(self, sheet_name: str, *values: object) -> None:
        link = self._cell(sheet_name)
        link.hyperlink = Hyperlink(link.coordinate, location=f"{sheet_name}!A1")
        link.font = LINK_FONT
        self._append([link, *(self._cell(value) for value in values)])

    def _append(self, cells: Sequence[Cell], line_height: int = LINE_HEIGHT) -> None:
        self._row += 1
        last = len(cells)
        covered = [self._cell(None) for _ in _WIDTHS[last:]]  # These carry the border to the page's edge.
        if covered:
            merged = CellRange(min_col=last, max_col=len(_WIDTHS), min_row=self._row, max_row=self._row)
            self._sheet.merged_cells.add(merged)
        # Spreadsheets do not fit a row's height to merged cells.
        widths = [*_WIDTHS[: last - 1], sum(_WIDTHS[last - 1 :])]
        lines = max(len(str(cell.value)) // width + 1 for cell, width in zip(cells, widths, strict=True))
        self._sheet.row_dimensions[self._row].height = line_height * min(lines, 20) + 3
        self._sheet.append([*cells, *covered])

    def _cell(self, value: object) -> Cell:
        cell = new_cell(self._sheet, plain_value(value))
        if isinstance(cell.value, datetime):
            cell.number_format = "d mmmm yyyy, hh:mm"
        elif isinstance(cell.value, int):
            cell.number_format = "#,##0"
        cell.alignment = Alignment(horizontal="left", vertical="center", wrap_text=True)
        cell.border = Border(bottom=Side("thin", color="D9D9D9"))
        return cell
