"""The Summary sheet: what the run found, and how to read and use the other sheets."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime

from openpyxl.cell import Cell
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.worksheet.hyperlink import Hyperlink
from openpyxl.worksheet.worksheet import Worksheet

from matching.model.result import Outcome, Result
from storage.workbook.book import HEADER_COLOUR
from storage.workbook.cells import storable
from storage.workbook.decisions import ALIAS_TARGET, DECISION, REFERENCE
from storage.workbook.tables import plain_value

_WIDTHS = (26, 38, 38, 44)
_LISTED_GROUPS = 15
_MEANINGS = {
    Outcome.NEW: "On the site, and not in the catalogue.",
    Outcome.DELETED: "In the catalogue, and not on the site.",
    Outcome.MODIFIED: "In both, but changed. The catalogue's value is marked red and the site's green.",
    Outcome.MATCHED: "In both, and unchanged.",
}
_STEPS = (
    f"1. Choose confirm, reject or alias in a yellow {DECISION} cell. Leave it empty to decide later.",
    f"2. For alias, fill in {ALIAS_TARGET}: a catalogue id or an exact course name. "
    "On Deleted, it is the new listing's name.",
    "3. Save, then upload this file in Slack or run: intake apply FILE. You see a preview before anything changes.",
    f"Sort, filter, delete rows and add columns freely. Only {REFERENCE} must stay with its row.",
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
    ("Key", "The name's words, sorted and joined. Listings match only when their keys are equal."),
    ("Matched on", "The fields that agreed when the pair was matched."),
    ("Suggestion, Score", "A catalogue listing that a new one may be, scored out of 100. A score never decides."),
    ("Group", "Rows that differ in the same way. Filter on it to review them together."),
    ("Note", "Why a row is not asked about."),
)


def write_summary(
    sheet: Worksheet,
    title: str,
    facts: Sequence[tuple[str, object]],
    rows: Mapping[Outcome, Sequence[tuple[Result, str]]],
) -> None:
    page = _Page(sheet)
    page.line(title)[0].font = Font(name="Calibri", size=16, bold=True, color=HEADER_COLOUR)
    sheet.row_dimensions[1].height = 28
    for fact in facts:
        page.line(*fact)
    to_decide = {outcome: sum(bool(reference) for _, reference in each) for outcome, each in rows.items()}
    _write_counts(page, {outcome: len(each) for outcome, each in rows.items()}, to_decide)
    if any(to_decide.values()):
        page.section(("How to decide",), [(step,) for step in _STEPS])
        page.section(("On the sheet", "confirm", "reject", "alias"), _EFFECTS)
    groups = Counter(result.group.label for each in rows.values() for result, _ in each if result.group)
    if groups:
        largest = [(count, label) for label, count in groups.most_common(_LISTED_GROUPS)]
        page.section(
            ("Rows", "Group" if len(largest) == len(groups) else f"Largest of {len(groups):,} groups"), largest
        )
    page.section(("Column", "Meaning"), _GLOSSARY)


def _write_counts(page: "_Page", counts: Mapping[Outcome, int], to_decide: Mapping[Outcome, int]) -> None:
    has_findings = any(to_decide.values())
    page.section(("Sheet", "Rows", *["To decide"] * has_findings, "Meaning"), [])
    for outcome, count in counts.items():
        name = outcome.capitalize()
        cell = page.line(name, count, *[to_decide[outcome]] * has_findings, _MEANINGS[outcome])[0]
        cell.hyperlink = Hyperlink(cell.coordinate, location=f"{name}!A1")
        cell.font = Font(name="Calibri", size=11, color="0563C1", underline="single")


class _Page:
    def __init__(self, sheet: Worksheet) -> None:
        self._sheet = sheet
        self._row = 0
        sheet.sheet_view.showGridLines = False
        for letter, width in zip("ABCD", _WIDTHS, strict=True):
            sheet.column_dimensions[letter].width = width

    def section(self, headers: Sequence[str], lines: Sequence[Sequence[object]]) -> None:
        self._row += 1
        for cell in self.line(*headers):
            cell.font = Font(name="Calibri", size=11, bold=True, color="FFFFFF")
            cell.fill = PatternFill("solid", fgColor=HEADER_COLOUR)
        for line in lines:
            self.line(*line)

    def line(self, *values: object) -> list[Cell]:
        """The last value takes the rest of the page's width."""
        self._row += 1
        cells = [self._cell(column, value) for column, value in enumerate(values, 1)]
        if len(values) < len(_WIDTHS):
            self._sheet.merge_cells(None, self._row, len(values), self._row, len(_WIDTHS))
        # Spreadsheets do not fit a row's height to merged cells.
        widths = [*_WIDTHS[: len(values) - 1], sum(_WIDTHS[len(values) - 1 :])]
        lines = max(len(str(value)) // width + 1 for value, width in zip(values, widths, strict=True))
        self._sheet.row_dimensions[self._row].height = 15 * min(lines, 20) + 3
        return cells

    def _cell(self, column: int, value: object) -> Cell:
        cell = self._sheet.cell(self._row, column)
        assert isinstance(cell, Cell)
        match value := plain_value(value):
            case str():
                cell.value, cell.data_type = storable(value), "s"
            case datetime():
                cell.value, cell.number_format = value.replace(tzinfo=None), "d mmmm yyyy, hh:mm"
            case int():
                cell.value, cell.number_format = value, "#,##0"
            case _:
                cell.value = value  # type: ignore[assignment]
        cell.alignment = Alignment(horizontal="left", vertical="center", wrap_text=True)
        cell.border = Border(bottom=Side("thin", color="D9D9D9"))
        return cell
