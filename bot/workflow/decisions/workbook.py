"""Decisions typed into a run's workbook, made through the same code as the buttons."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from bot.workflow.context import Context
from bot.workflow.decisions.batches import Receipt, Reviewer, submit
from bot.workflow.decisions.checking import check_batch, skips_for
from bot.workflow.decisions.review import choices_for
from bot.workflow.sources.stored import rules_of
from bot.workflow.workers import in_worker
from matching.errors import BadInput
from matching.fields.field import Field, StoredForm
from matching.fields.reading.intakes import read_intakes, without_year
from matching.fields.reading.years import first_intake
from matching.fields.registry import Fields
from matching.model.finding import Action, Finding, FindingKind
from matching.model.result import Outcome
from matching.names.shape import is_same_name
from matching.questions.changes import intake_of
from matching.rules import Rules
from scraping.sheets.formats import read_grids
from scraping.sheets.grid import Grid
from scraping.sheets.headers import header_words, same_header
from scraping.workers import FOR_PEOPLE
from storage.records.batches import Batch, Skip
from storage.records.decisions import Choice, Corrections, Decision
from storage.workbook.run import (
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

LABEL = "decisions from a workbook"
_LISTED_PROBLEMS = 10


class TypedDecision(NamedTuple):
    reference: str
    action: str
    """One of confirm, reject and alias."""
    target: str
    """For an alias, the id or name that was typed."""
    where: str
    cells: Mapping[str, str] = {}
    """The whole row, by the words of each header."""


class NoDecisionColumns(BadInput):
    """The file is not a run's workbook, or that run had nothing to decide."""


def read_typed_decisions(data: bytes) -> list[TypedDecision]:
    """One decision for each finding that has one. A mistake in any row refuses the whole file."""
    tables = [(grid, row) for grid in read_grids(data) if (row := _header_row(grid)) is not None]
    if not tables:
        raise NoDecisionColumns(
            f'No sheet has a "{REFERENCE}" column. Use the workbook of a run that has findings to decide.'
        )
    decisions: dict[str, TypedDecision] = {}
    problems = []
    for typed in (typed for table in tables for typed in _filled_rows(*table)):
        if problem := _problem(typed, decisions.get(typed.reference)):
            problems.append(f"{typed.where}: {problem}")
        else:
            decisions.setdefault(typed.reference, typed)
    if problems:
        if (unlisted := len(problems) - _LISTED_PROBLEMS) > 0:
            problems[_LISTED_PROBLEMS:] = [f"And {unlisted:,} more."]
        raise BadInput("\n".join(problems))
    return list(decisions.values())


def _header_row(grid: Grid) -> int | None:
    """Found by its words, since people add rows above it, and sort it in among the others."""
    for wanted in ({REFERENCE}, {DECISION, ALIAS_TARGET}):
        for index, row in enumerate(grid.top_rows()):
            if all(any(same_header(cell, header) for cell in row) for header in wanted):
                return index
    for column in grid.columns:
        if REFERENCE in column:
            return column.index(REFERENCE)
    is_outcome_sheet = grid.name.casefold().partition(" continued")[0] in tuple(Outcome)
    if is_outcome_sheet and any(not set(ACTIONS).isdisjoint(column) for column in grid.columns):
        raise BadInput(f"{grid.name}: the header row is missing, so its decisions cannot be read. Put it back.")
    return None


def _filled_rows(grid: Grid, header_row: int) -> Iterator[TypedDecision]:
    columns = [_column(grid, header_row, header) for header in (REFERENCE, DECISION, ALIAS_TARGET)]
    places = {header_words(header): at for at, header in reversed(list(enumerate(grid.row(header_row))))}
    for index, cells in enumerate(zip(*columns, strict=True)):
        reference, action, target = map(str.strip, cells)
        is_title = index < header_row and not reference
        if (action or target) and not is_title and not same_header(action, DECISION):
            yield TypedDecision(
                reference,
                action.casefold(),
                target,
                grid.where(index),
                {header: grid.columns[at][index].strip() for header, at in places.items()},
            )


def _column(grid: Grid, header_row: int, header: str) -> list[str]:
    found = [grid.columns[at] for at, cell in enumerate(grid.row(header_row)) if same_header(cell, header)]
    if not found and header == ALIAS_TARGET:
        return [""] * len(grid)
    if not found:
        raise BadInput(f'{grid.where(header_row)}: the "{header}" column is missing or renamed. Put it back.')
    if any(column != found[0] for column in found[1:]):
        raise BadInput(f'{grid.where(header_row)}: {len(found)} columns are headed "{header}". Rename your own.')
    return found[0]


def _problem(typed: TypedDecision, earlier: TypedDecision | None) -> str:
    if not typed.reference:
        return f"this row has no {REFERENCE.lower()}, so there is nothing to decide on it. Clear what was typed."
    if typed.action and typed.action not in ACTIONS:
        return f'"{typed.action[:40]}" is not a decision. Write {", ".join(ACTIONS)}, or nothing.'
    if typed.action == "alias" and not typed.target:
        return f'an alias needs its "{ALIAS_TARGET}": a catalogue id or an exact course name.'
    if typed.action != "alias" and typed.target:
        return f'"{ALIAS_TARGET}" is filled in, but the decision is not alias. Choose alias, or clear the target.'
    if earlier and (earlier.action, earlier.target) != (typed.action, typed.target):
        return f"the same finding is decided differently in {earlier.where}. Keep one of the two."
    return ""


def _check_row(typed: TypedDecision, finding: Finding, rules: Rules) -> None:
    """Sorting some columns without the others leaves a decision beside another course's reference."""
    result = finding.result
    listing = result.listing
    tests: dict[str, Callable[[str], bool]] = {
        NAME: lambda cell: is_same_name(cell, listing.name, rules),
        INTAKE: lambda cell: read_intakes(cell) == read_intakes(listing.intake) or _gives_year(cell, finding),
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


def _gives_year(cell: str, finding: Finding) -> bool:
    """Whether the cell is the finding's intake with the year that it needs."""
    given = first_intake(cell)
    return finding.result.needs_year and bool(given.year) and without_year(given) == intake_of(finding.result.listing)


def _corrections_in(typed: TypedDecision, finding: Finding, fields: Fields) -> Corrections:
    """The site's values that the person has typed over. Only Confirm writes them."""
    if typed.action != Action.CONFIRM or finding.kind is FindingKind.DELETED:
        return ()
    site, intake = finding.result.listing, typed.cells.get(header_words(INTAKE), "")
    corrections = [("intake", intake)] if _gives_year(intake, finding) else []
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


class Proposal(NamedTuple):
    """What applying a workbook would do."""

    sources: Sequence[str]
    counts: Counter[tuple[Action, str]]
    """By action and kind of finding."""
    skipped: Sequence[Skip]


def propose(context: Context, workbook: bytes) -> Proposal:
    return in_worker(FOR_PEOPLE, context, partial(_propose, workbook=workbook))


def apply_workbook(context: Context, workbook: bytes, by: Reviewer) -> Receipt:
    by_source, unknown = in_worker(FOR_PEOPLE, context, partial(_read, workbook=workbook))
    receipt = submit(context, by_source, by, LABEL)
    return receipt._replace(skipped=[*receipt.skipped, *unknown])


def _propose(context: Context, workbook: bytes) -> Proposal:
    by_source, skipped = _read(context, workbook)
    counts: Counter[tuple[Action, str]] = Counter()
    for source, choices in by_source.items():
        batch = Batch("", source, "", context.now(), LABEL, tuple(choices))
        checked = check_batch(context, batch)
        counts.update((decision.choice.action, _kind_of(decision)) for decision in checked.decisions)
        skipped += skips_for(context, batch, checked.refusals)
    return Proposal(list(by_source), counts, skipped)


def _kind_of(decision: Decision) -> str:
    return f"{decision.kind}, with a corrected value" if decision.choice.corrections else str(decision.kind)


def _read(context: Context, workbook: bytes) -> tuple[dict[str, list[Choice]], list[Skip]]:
    # An alias takes two rows off the table, so it goes before whatever was typed on the other one.
    typed = sorted(read_typed_decisions(workbook), key=lambda row: (row.action != Action.ALIAS, row.reference))
    rules = cache(partial(rules_of, context))
    ids = (row.reference.partition("-")[0] for row in typed)
    findings = {finding.id: finding for finding in context.store.findings.get_many(ids)}
    by_source: dict[str, list[Choice]] = defaultdict(list)
    unknown = []
    for row in typed:
        finding_id, _, fingerprint = row.reference.partition("-")
        if not (finding := findings.get(finding_id)):
            unknown.append(Skip(finding_id, row.where, "this database has no such finding"))
            continue
        choice = Choice(finding_id, fingerprint, Action(row.action), row.target)
        # An outdated row cannot be held against its finding, and will be skipped.
        if finding.fingerprint == fingerprint:
            fields = rules(finding.source).fields
            _check_row(row, finding, rules(finding.source))
            choice = choice._replace(corrections=_corrections_in(row, finding, fields))
        by_source[finding.source].extend(choices_for(context, finding, choice))
    return by_source, unknown
