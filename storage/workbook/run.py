"""The workbook of a run or a comparison: a summary, and a sheet for each outcome with cells to decide in."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from functools import lru_cache
from typing import NamedTuple

from openpyxl.worksheet.worksheet import Worksheet

from matching.coverage import CheckedValue
from matching.fields.field import Field
from matching.fields.reading.intakes import read_intakes
from matching.fields.registry import Fields
from matching.model.finding import Finding
from matching.model.listing import Listing
from matching.model.result import Outcome, Result, Suggestion
from matching.questions.report import Reported
from storage.workbook.book import Book
from storage.workbook.cells import (
    CellStyle,
    Column,
    Styled,
)
from storage.workbook.summary import SummarySheet

# The cells in which people decide. The workbook's reader looks for these too.
DECISION = "Decision"
ALIAS_TARGET = "Alias target"
REFERENCE = "Finding reference"
ACTIONS = ("confirm", "reject", "alias")

# A row is checked against its finding by these.
NAME, INTAKE, CHANGED, CATALOGUE_ID = "Name", "Intake", "Changed", "Catalogue id"

UNVERIFIED = "Unverified"
_SHEET_ORDER = (Outcome.NEW, Outcome.DELETED, Outcome.MODIFIED, Outcome.MATCHED)
TO_FILL_IN, OLD_VALUE, NEW_VALUE = "FFF2CC", "F8D7DA", "D4EDDA"

_INPUT_CELL = Styled(None, CellStyle("@", TO_FILL_IN))  # As text, so that a typed id keeps its zeros.
_PERCENTAGE = CellStyle("+0.0%;-0.0%")
_NO_SUGGESTION = Suggestion(Listing(), 0, "", {})

_SIGNS = "£$€¥₹"
_ONE_AMOUNT = re.compile(
    rf"(?P<before>(?:[A-Z]{{0,2}}[{_SIGNS}]|[A-Z]{{3}}) ?)?\d(?:[\d,. ]{{0,12}}\d)?"
    rf"(?P<after>(?: ?(?:[{_SIGNS}]|[A-Z]{{3}}))?(?: ?(?:per |a |/ ?)(?:year|annum|semester|term|month))?)"
)
_MAX_FORMATS = 60
"""Excel holds about 200 number formats."""

# The Summary sheet.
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


class WorkbookRow(NamedTuple):
    result: Result
    reference: str = ""
    """Its finding's. It is empty where there is nothing to decide."""
    confirm_will: str = ""
    group: str = ""
    caution: str = ""
    share: float | None = None
    working: str = ""


class UnverifiedRow(NamedTuple):
    value: CheckedValue
    verified_at: datetime | None
    """In local time."""


def site_header(label: str) -> str:
    """That of the site's value, where the catalogue's stands beside it."""
    return f"{label} (site)"


def run_workbook(
    title: str,
    facts: Sequence[tuple[str, object]],
    rows: Iterable[WorkbookRow],
    fields: Fields,
    unverified: Sequence[UnverifiedRow] = (),
) -> bytes:
    by_outcome: dict[Outcome, list[WorkbookRow]] = {outcome: [] for outcome in _SHEET_ORDER}
    for row in rows:
        by_outcome[row.result.outcome].append(row)
    book, sheets = Book(), _OutcomeSheets(fields, (row.result for row in by_outcome[Outcome.NEW]))
    _write_summary(book.add_page("Summary"), title, facts, by_outcome, len(unverified))
    for outcome, sheet_rows in by_outcome.items():
        sheet_rows.sort(key=lambda row: (not row.reference, not row.caution))  # What needs care comes first.
        columns = sheets.columns(outcome, sheet_rows)
        has_decisions = any(column.header == DECISION for column in columns)
        book.add_table(outcome.capitalize(), columns, frozen_columns=2 if has_decisions else 1)
    if unverified:
        book.add_table(UNVERIFIED, _unverified_columns(unverified, fields), frozen_columns=1)
    return book.to_bytes()


def rows_in(report: Iterable[Reported], confirm_will: Callable[[Finding], str]) -> Iterator[WorkbookRow]:
    """A row for each finding, so one for each changed field, and one for each result that has none."""
    for result, findings, _ in report:
        for each in findings:
            reference = f"{each.id}-{each.fingerprint}" if each.id else ""
            yield WorkbookRow(
                each.result, reference, confirm_will(each), each.group, each.caution, each.share, each.working
            )
        if not findings:
            yield WorkbookRow(result)


class _OutcomeSheets:
    def __init__(self, fields: Fields, new: Iterable[Result]) -> None:
        self._fields, self._cells = fields, _ValueCells()
        self._suggested_for = {each.suggestions[0].listing.place: each.listing.name for each in new if each.plausible}

    def columns(self, outcome: Outcome, rows: Sequence[WorkbookRow]) -> list[Column]:
        """A column that would be empty all the way down is left out."""
        results = [row.result for row in rows]
        listings = [result.listing for result in results]
        inputs = [_INPUT_CELL if row.reference else None for row in rows]
        columns = [
            Column(DECISION, inputs, choices=ACTIONS),
            Column(ALIAS_TARGET, inputs, min_width=22),
            Column("Caution", [row.caution for row in rows], wraps=True),
            Column("Confirm will", [row.confirm_will for row in rows], wraps=True),
            Column("Worked out as", [row.working for row in rows], wraps=True),
            Column(INTAKE, [_intake_cell(listing.intake) for listing in listings]),
        ]
        if outcome is Outcome.NEW:
            others = ["; ".join(map(_in_brief, result.suggestions[1:])) for result in results]
            columns += [_moves_column(rows), *self._suggestions(results), *self._values(listings)]
            columns.append(Column("Other suggestions", others))
        elif outcome is Outcome.DELETED:
            suggested_for = [self._suggested_for.get(listing.place) for listing in listings]
            columns += [Column("Suggested for the new listing", suggested_for, wraps=True), *self._values(listings)]
        else:
            columns += self._pairs(rows)
        columns += [
            Column("Source", [listing.source for listing in listings]),
            Column("Group", [row.group for row in rows]),
            Column("Note", [str(result.note) for result in results]),
            Column("Key", [result.key for result in results]),
            Column("Site id", [result.site and result.site.id for result in results]),
            Column(CATALOGUE_ID, [result.catalogue and result.catalogue.id for result in results]),
            Column(REFERENCE, [row.reference for row in rows]),
        ]
        names = Column(NAME, [listing.name for listing in listings], min_width=30, wraps=True)
        return [names, *(column for column in columns if any(column.values))]

    def _suggestions(self, results: Sequence[Result]) -> list[Column]:
        best = [result.suggestions[0] if result.suggestions else _NO_SUGGESTION for result in results]
        return [
            Column("Suggestion", [each.listing.name for each in best], wraps=True),
            Column("Score", [each.score or None for each in best]),
            Column("Reason", [each.reason for each in best], wraps=True),
            Column("Suggestion's intake", [_intake_cell(each.listing.intake) for each in best]),
            Column("Suggestion's id", [each.listing.id for each in best]),
            Column(
                "Differences (catalogue → site)", [self._fields.describe(each.changes) for each in best], wraps=True
            ),
        ]

    def _pairs(self, rows: Sequence[WorkbookRow]) -> list[Column]:
        """Each field that changed somewhere, old beside new, and then the rest."""
        results = [row.result for row in rows]
        site = [result.listing for result in results]
        catalogue = [result.catalogue or Listing() for result in results]
        changed = {name for result in results for name in result.changes}
        columns = [
            Column(CHANGED, [self._in_words(result.changes) for result in results]),
            _moves_column(rows),
        ]
        for field in (field for field in self._fields if field.name in changed):
            sides = ((f"{field.label} (catalogue)", catalogue, OLD_VALUE), (site_header(field.label), site, NEW_VALUE))
            for header, listings, fill in sides:
                column = self._value_column(field, listings)
                cells = zip(column.values, results, strict=True)
                values = [_filled(cell, fill) if field.name in result.changes else cell for cell, result in cells]
                columns.append(column._replace(header=header, values=values))
        return [
            *columns,
            Column("Name in the catalogue", [listing.name for listing in catalogue], wraps=True),
            *(self._value_column(field, site) for field in self._fields if field.name not in changed),
            Column("Matched on", [self._in_words(result.matched_on) for result in results]),
        ]

    def _values(self, listings: Sequence[Listing]) -> list[Column]:
        return [self._value_column(field, listings) for field in self._fields]

    def _value_column(self, field: Field, listings: Sequence[Listing]) -> Column:
        cells = self._cells.column(field, [listing.value(field.name) for listing in listings])
        return Column(field.label, cells, has_links=field.kind.is_link)

    def _in_words(self, names: Iterable[str]) -> str:
        return ", ".join(self._fields.noun(name) for name in names)


class _ValueCells:
    """Turns "£18,000 per year" into 18000, in a format that shows it with the same words. One serves one workbook."""

    def __init__(self) -> None:
        self._formats: set[str] = set()

    def column(self, field: Field, texts: Sequence[str]) -> list[Hashable]:
        cells = {text: self._cell(field, text) for text in dict.fromkeys(texts)}
        return [cells[text] for text in texts]

    def _cell(self, field: Field, text: str) -> Hashable:
        plain = field.as_cell(text)
        if isinstance(plain, date):
            return Styled(plain, CellStyle("d mmmm yyyy"))
        if plain is None or not (parts := _ONE_AMOUNT.fullmatch(text)):
            return text
        before, after = (f'"{words}"' if words else "" for words in parts.group("before", "after"))
        places = len(f"{plain:f}".partition(".")[2]) if plain % 1 else 0
        decimals = f".{'0' * places}" if places else ""
        number_format = f"{before}#,##0{decimals}{after}"
        if len(self._formats) < _MAX_FORMATS:
            self._formats.add(number_format)
        return Styled(plain, CellStyle(number_format)) if number_format in self._formats else text


def _moves_column(rows: Sequence[WorkbookRow]) -> Column:
    return Column("Change (%)", [Styled(round(row.share, 4), _PERCENTAGE) if row.share else None for row in rows])


def _unverified_columns(rows: Sequence[UnverifiedRow], fields: Fields) -> list[Column]:
    values = [row.value for row in rows]
    columns = [
        Column(NAME, [value.listing.name for value in values], min_width=30, wraps=True),
        Column(INTAKE, [_intake_cell(value.listing.intake) for value in values]),
        Column("Field", [fields.label(value.field) for value in values]),
        Column("In the catalogue", [value.stored for value in values], wraps=True),
        Column("On the site", [value.site for value in values], wraps=True),
        Column("State", [value.check.in_words.capitalize() for value in values]),
        Column("Last verified", [row.verified_at or "Not on record" for row in rows]),
        Column("Link", [value.listing.link for value in values], has_links=True),
        Column("Source", [value.listing.source for value in values]),
        Column(CATALOGUE_ID, [value.listing.id for value in values]),
    ]
    return [column for column in columns if any(column.values)]


def _in_brief(suggestion: Suggestion) -> str:
    listing = suggestion.listing
    details = filter(None, (listing.intake, listing.value("campus"), f"id {listing.id}", f"score {suggestion.score}"))
    return f"{listing.name} ({', '.join(details)})"


@lru_cache(maxsize=4096)
def _intake_cell(text: str) -> Hashable:
    for intake in read_intakes(text):
        if intake.year and intake.month and str(intake) == text:
            return Styled(date(intake.year, intake.month, 1), CellStyle("mmmm yyyy"))
    return text


def _filled(cell: Hashable, fill: str) -> Styled:
    value, look = cell if isinstance(cell, Styled) else (cell, CellStyle())
    return Styled(value, look._replace(fill=fill))


def _write_summary(
    sheet: Worksheet,
    title: str,
    facts: Sequence[tuple[str, object]],
    rows: Mapping[Outcome, Sequence[WorkbookRow]],
    unverified: int,
) -> None:
    page = SummarySheet(sheet)
    page.title(title)
    for fact in facts:
        page.line(*fact)
    to_decide = {outcome: sum(bool(row.reference) for row in each) for outcome, each in rows.items()}
    _write_counts(page, {outcome: len(each) for outcome, each in rows.items()}, to_decide, unverified)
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


def _write_counts(
    page: SummarySheet, counts: Mapping[Outcome, int], to_decide: Mapping[Outcome, int], unverified: int
) -> None:
    figures = {"Rows": counts}
    if any(to_decide.values()):
        figures["To decide"] = to_decide
    page.section(("Sheet", *figures, "Meaning"), [])
    for outcome in counts:
        page.line_with_link(outcome.capitalize(), *(each[outcome] for each in figures.values()), _MEANINGS[outcome])
    if unverified:
        nothing_to_decide = [0] if len(figures) > 1 else []
        meaning = "A row for each catalogue value that differs from the site, or was not read there."
        page.line_with_link(UNVERIFIED, unverified, *nothing_to_decide, meaning)
