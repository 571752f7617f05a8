"""Reads the decisions that people typed into a run's workbook."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from matching.errors import BadInput
from matching.model.result import Outcome
from scraping.sheets.formats.grid import Grid
from scraping.sheets.formats.grids import read_grids
from scraping.sheets.headers import header_words, same_header
from storage.workbook.decisions import ACTIONS, ALIAS_TARGET, DECISION, REFERENCE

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
