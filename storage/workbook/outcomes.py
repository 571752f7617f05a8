"""The columns of the New, Deleted, Modified and Matched sheets."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from matching.fields.field import Field
from matching.fields.registry import Fields
from matching.model.finding import Finding
from matching.model.listing import Listing
from matching.model.result import Outcome, Result, Suggestion
from matching.questions.report import Reported
from storage.workbook.cells import CellStyle, Column, Styled
from storage.workbook.decisions import (
    ACTIONS,
    ALIAS_TARGET,
    CATALOGUE_ID,
    CHANGED,
    DECISION,
    INTAKE,
    NAME,
    REFERENCE,
    site_header,
)
from storage.workbook.values import ValueCells, intake_cell, marked

TO_FILL_IN, OLD_VALUE, NEW_VALUE = "FFF2CC", "F8D7DA", "D4EDDA"

_INPUT_CELL = Styled(None, CellStyle("@", TO_FILL_IN))  # As text, so that a typed id keeps its zeros.
_PERCENTAGE = CellStyle("+0.0%;-0.0%")
_NO_SUGGESTION = Suggestion(Listing(), 0, "", {})


class WorkbookRow(NamedTuple):
    result: Result
    reference: str = ""
    """Its finding's. It is empty where there is nothing to decide."""
    confirm_will: str = ""
    group: str = ""
    caution: str = ""
    share: float | None = None


def rows_in(report: Iterable[Reported], confirm_will: Callable[[Finding], str]) -> Iterator[WorkbookRow]:
    """A row for each finding, so one for each changed field, and one for each result that has none."""
    for result, findings, _ in report:
        for each in findings:
            reference = f"{each.id}-{each.fingerprint}" if each.id else ""
            yield WorkbookRow(each.result, reference, confirm_will(each), each.group, each.caution, each.share)
        if not findings:
            yield WorkbookRow(result)


class OutcomeSheets:
    def __init__(self, fields: Fields, new: Iterable[Result]) -> None:
        self._fields, self._cells = fields, ValueCells()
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
            Column(INTAKE, [intake_cell(listing.intake) for listing in listings]),
        ]
        if outcome is Outcome.NEW:
            others = ["; ".join(map(_in_brief, result.suggestions[1:])) for result in results]
            columns += [*self._suggestions(results), *self._values(listings), Column("Other suggestions", others)]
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
            Column("Suggestion's intake", [intake_cell(each.listing.intake) for each in best]),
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
            Column("Change (%)", [Styled(round(row.share, 4), _PERCENTAGE) if row.share else None for row in rows]),
        ]
        for field in (field for field in self._fields if field.name in changed):
            sides = ((f"{field.label} (catalogue)", catalogue, OLD_VALUE), (site_header(field.label), site, NEW_VALUE))
            for header, listings, fill in sides:
                column = self._value_column(field, listings)
                cells = zip(column.values, results, strict=True)
                values = [marked(cell, fill) if field.name in result.changes else cell for cell, result in cells]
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


def _in_brief(suggestion: Suggestion) -> str:
    listing = suggestion.listing
    details = filter(None, (listing.intake, listing.value("campus"), f"id {listing.id}", f"score {suggestion.score}"))
    return f"{listing.name} ({', '.join(details)})"
