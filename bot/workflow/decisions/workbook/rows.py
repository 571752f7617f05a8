"""Holds a workbook's row against the finding that it refers to."""

from collections.abc import Callable

from bot.workflow.decisions.workbook.typed_decisions import TypedDecision
from matching.errors import BadInput
from matching.fields.field import Field, StoredForm
from matching.fields.kinds.intake import read_intakes
from matching.fields.registry import Fields
from matching.model.decision import Corrections
from matching.model.finding import Action, Finding, FindingKind
from matching.model.rules import Rules
from matching.names.shape import is_same_name
from scraping.sheets.headers import header_words
from storage.workbook.decisions import CATALOGUE_ID, CHANGED, INTAKE, NAME, REFERENCE, site_header


def check_row(typed: TypedDecision, finding: Finding, rules: Rules) -> None:
    """Sorting some columns without the others leaves a decision beside another course's reference."""
    result = finding.result
    listing = result.listing
    tests: dict[str, Callable[[str], bool]] = {
        NAME: lambda cell: is_same_name(cell, listing.name, rules),
        INTAKE: lambda cell: read_intakes(cell) == read_intakes(listing.intake),
        CHANGED: lambda cell: cell == ", ".join(rules.fields.noun(name) for name in result.changes),
        CATALOGUE_ID: lambda cell: cell == (result.catalogue.id if result.catalogue else ""),
    }
    for header, agrees in tests.items():
        if (cell := typed.cells.get(header_words(header))) is not None and not agrees(cell):
            raise BadInput(
                f'{typed.where}: its "{header}" is "{cell[:80]}", but its {REFERENCE.lower()} is that of '
                f"“{listing.name}” {listing.intake}. Was the sheet sorted without that column, or the cell edited? "
                "Start again from the run's workbook."
            )


def corrections_in(typed: TypedDecision, finding: Finding, fields: Fields) -> Corrections:
    """The site's values that the person has typed over. Only Confirm writes them."""
    if typed.action != Action.CONFIRM or finding.kind is FindingKind.DELETED:
        return ()
    site, corrections = finding.result.listing, []
    for field in fields:
        headers = (header_words(header) for header in (site_header(field.label), field.label))
        cell = next((typed.cells[header] for header in headers if header in typed.cells), None)
        shown = site.value(field.name)
        if cell is None or cell == shown:
            continue
        if not field.can_correct(shown, cell):
            if field.read(shown):
                raise BadInput(
                    f'{typed.where}: "{cell[:80]}" cannot be read as a {field.noun}. Type the right one, put back '
                    f'"{shown[:80]}", or clear the decision.'
                )
        elif field.is_change(shown, wording := _in_the_words_shown(field, cell, shown)):
            corrections.append((field.name, wording))
    return tuple(corrections)


def _in_the_words_shown(field: Field, cell: str, shown: str) -> str:
    """A cell that showed "£18,500 per year" holds a bare number, and so does one that is typed over it."""
    is_number = cell.replace(".", "", 1).isdecimal() and field.as_cell(shown) is not None
    reworded = field.write(cell, StoredForm(shown)) if is_number else None
    return reworded if isinstance(reworded, str) else cell
