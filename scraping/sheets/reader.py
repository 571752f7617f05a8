"""Reads listings from a CSV, TSV, workbook, JSON or JSON Lines file."""

import re
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from matching.errors import BadInput
from matching.fields.vocabulary import MODE
from matching.lazy import cached_property
from matching.model.listing import Listing
from matching.model.table import Column, ListingTable
from scraping.sheets.body import Body, check_formulas, clashing_id, drop_other_rows, row_ids, warn_of_appearance
from scraping.sheets.columns import Columns, choose_columns
from scraping.sheets.dates import intake_of_tab, is_only_intakes
from scraping.sheets.fields import read_fields
from scraping.sheets.formats import read_grids
from scraping.sheets.grid import Grid
from scraping.sheets.headers import count_known, find_header, header_words, meaning_of, whole_header
from scraping.sheets.options import ALL_SHEETS, DEFAULT_OPTIONS, SheetOptions


@dataclass(frozen=True)
class Sheet:
    table: ListingTable
    columns: dict[str, str]
    """Field to the header that it was read from."""
    ignored: list[str]
    has_ids: bool
    """The ids came from a column, and not from row numbers."""
    numbered: frozenset[str] = frozenset()
    """Where `has_ids`, the row numbers that stand in for empty id cells."""
    warnings: list[str] = field(default_factory=list)
    """What was left out or assumed."""

    @cached_property
    def listings(self) -> list[Listing]:
        return self.table.listings()

    def describe(self) -> list[str]:
        read = ", ".join(f'"{header}" as {field}' for field, header in self.columns.items())
        ignored = ", ".join(f'"{header}"' for header in self.ignored)
        count = "1 row" if len(self.table) == 1 else f"{len(self.table):,} rows"
        return [f"Read {count}: {read}.", *([f"Ignored {ignored}."] if ignored else []), *self.warnings]


def read_listings(data: bytes, options: SheetOptions = DEFAULT_OPTIONS) -> Sheet:
    grids = read_grids(data, options)
    header_rows = {grid.name: row for grid in grids if (row := find_header(grid, options)) is not None}
    tables = [grid for grid in grids if grid.name in header_rows]
    chosen = _choose_sheets(tables, header_rows, options)
    tabs = _what_tabs_say([grid.name for grid in tables], options)
    parts = [
        _read_table(grid, header_rows[grid.name], options, tabs[grid.name], with_sheet=len(chosen) > 1)
        for grid in chosen
    ]
    sheet = parts[0] if len(parts) == 1 else _join(parts, options)
    if others := [grid.name for grid in tables if grid.name not in {each.name for each in chosen}]:
        sheet.warnings.append(f"Read the sheet {_quoted([grid.name for grid in chosen])}, and not {_quoted(others)}.")
    if grids[0].encoding == "cp1252" and not options.encoding and options.served_as != "cp1252":
        sheet.warnings.append("Read as Windows-1252. If letters look wrong, name the encoding with --encoding.")
    return sheet


def _choose_sheets(tables: list[Grid], header_rows: dict[str, int], options: SheetOptions) -> list[Grid]:
    if not tables:
        raise BadInput(f"There is no row {options.header_row}." if options.header_row else "The file is empty.")
    if len(tables) == 1 and not tables[0].name:
        return tables
    named = [grid for grid in tables if grid.name.strip().casefold() == (options.sheet or "").strip().casefold()]
    if options.sheet and (named or options.sheet != ALL_SHEETS):
        if not named:
            raise BadInput(f'There is no sheet "{options.sheet}". There is {_quoted([grid.name for grid in tables])}.')
        return named
    # Notes and look-up lists name a field or none. A sheet with a real header may hold listings.
    visible = [grid for grid in tables if not grid.hidden] or tables
    scores = [_likeness(grid, header_rows[grid.name], options) for grid in visible]
    likely = [grid for grid, score in zip(visible, scores, strict=True) if score == max(scores)]
    # A list too long for one sheet is exported as "Listings", "Listings continued 2", and so on.
    if options.sheet or len({re.sub(r" continued \d+$", "", grid.name) for grid in likely}) == 1:
        return likely
    raise BadInput(
        f"{len(likely)} sheets could hold the listings: {_quoted([grid.name for grid in likely])}. "
        f'Choose with --sheet "{likely[0].name}", or read them as one list with --sheet {ALL_SHEETS}.'
    )


def _likeness(grid: Grid, header_row: int, options: SheetOptions) -> tuple[bool, bool, int]:
    headers = grid.row(header_row)
    has_name = any(meaning and meaning.field == "name" for meaning in map(meaning_of, headers))
    return header_row + 1 < len(grid), has_name or "name" in options.columns, min(count_known(headers, options), 2)


def _what_tabs_say(names: list[str], options: SheetOptions) -> dict[str, dict[str, str]]:
    """The intake or study mode that each sheet's name gives. A lone "Jan 2027" may be only the date of an export."""
    said: dict[str, dict[str, str]] = {name: {} for name in names}
    intakes = {name: intake for name in names if (intake := intake_of_tab(name))}
    for name, intake in intakes.items():
        is_plain = options.sheet and is_only_intakes(name)
        if len(set(intakes.values())) > 1 or is_plain or re.search(r"\b(?:intake|entry|starts?)\b", header_words(name)):
            said[name]["intake"] = intake
    for name in names:
        if MODE.fullmatch(header_words(name)):
            said[name]["study_mode"] = name
    return {
        name: {field: text for field, text in own.items() if options.columns.get(field) != ""}
        for name, own in said.items()
    }


def _read_table(grid: Grid, header_row: int, options: SheetOptions, tab: dict[str, str], *, with_sheet: bool) -> Sheet:
    header = whole_header(grid, header_row, options)
    body = Body(grid, header, options.extra_cells)
    if any(any(column[: header.rows.start]) for column in grid.columns):
        body.warnings.append(f"The header is in {grid.where(header.rows.start)}. The rows above it were skipped.")
    columns = choose_columns(body, options)
    check_formulas(body, columns.single["name"])
    for name, text in tab.items():
        body.warnings.append(
            f'The sheet "{grid.name}" gives {text} as the {name.replace("_", " ")} of rows that lack it.'
        )
    for column in (read := list(chain(*columns.by_field().values()))):
        body.blank_non_values(column)
    drop_other_rows(body, columns.single["name"], read, skip_nameless=options.skip_nameless)
    warn_of_appearance(body, read)
    fields = read_fields(body, columns, options, tab)
    given = _given_ids(body, columns, fields, options)
    fields["id"] = row_ids(body, given, with_sheet=with_sheet)
    by_field = columns.by_field()
    unread = sorted(set(range(len(body.headers))).difference(*by_field.values()))
    return Sheet(
        ListingTable.of_columns({name: Column.of(cells) for name, cells in fields.items()}, options.fields.names),
        {field: ", ".join(map(body.title, each)) for field, each in by_field.items()},
        [body.title(column) for column in unread if body.headers[column] or any(body[column])],
        has_ids=given is not None,
        numbered=frozenset(fields["id"]).difference(given) if given and given is not fields["id"] else frozenset(),
        warnings=body.warnings,
    )


def _given_ids(body: Body, columns: Columns, fields: dict[str, list[Any]], options: SheetOptions) -> list[str] | None:
    """With no id column, a code column serves, unless it repeats as ids cannot."""
    column = columns.single.get("id", None if "id" in options.columns else columns.single.get("code"))
    if column is None or not any(ids := body[column]):
        return None
    blank = [""] * len(ids)
    clash = clashing_id(ids, fields["name"], fields.get("source", blank), intakes=fields.get("intake", blank))
    if clash is None:
        return ids
    if "id" not in columns.single:
        return None
    first, second = clash
    raise body.refuse(
        second,
        f'the id "{ids[second]}" is also in {body.where(first)}. Only the intakes of one course may share an id. '
        'Correct it, or use row numbers with --column "id=".',
    )


def _join(parts: list[Sheet], options: SheetOptions) -> Sheet:
    table = ListingTable.joined([part.table for part in parts], options.fields.names)
    ids, names, sources, intakes = (table.part(name).cells() for name in ("id", "name", "source", "intake"))
    if clash := clashing_id(ids, names, sources, intakes):
        raise BadInput(f'The id "{ids[clash[0]]}" is on two sheets. Correct it, or ignore ids with --column "id=".')
    has_ids = any(part.has_ids for part in parts)
    numbered = (part.numbered if part.has_ids else part.table.part("id").cells() for part in parts if has_ids)
    return Sheet(
        table,
        {field: header for part in reversed(parts) for field, header in part.columns.items()},
        list(dict.fromkeys(header for part in parts for header in part.ignored)),
        has_ids,
        frozenset(chain(*numbered)),
        [warning for part in parts for warning in part.warnings],
    )


def _quoted(names: list[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)
