"""Tells listings from a table's other rows, and gives each its id."""

import re
from collections.abc import Sequence

from scraping.sheets.body import Body

_TOTAL = re.compile(r"(grand |sub-?)?totals?:?", re.IGNORECASE)
_NOTE = re.compile(
    r"^[*#©†]|^(?i:notes?|sources?|nb):|^(?i:last updated|updated|exported|generated|printed|page \d)|( [a-z]+){2}\.$"
)


def drop_other_rows(body: Body, name: int, read: Sequence[int], *, skip_nameless: bool) -> None:
    """Leave out empty rows, repeated headers, notes and totals. All but the empty ones are reported."""
    names = body[name]
    footer = _footer(body, name)
    body.warn("Skipped the notes or totals under the table", [row for row in footer if any(body.cells(row))])
    headers = [
        row
        for row in _positions(names, body.headers[name])
        if body.headers[name] and all(body[column][row] in ("", body.headers[column]) for column in read)
    ]
    body.warn("Skipped the repeated header", headers)
    blank = [row for row in _positions(names, "") if row not in footer]
    nameless = [row for row in blank if any(body.cells(row))]
    for row in () if skip_nameless else nameless:
        if sum(bool(body[column][row]) for column in read) > 1:
            raise body.refuse(
                row, f'"{body.title(name)}" is empty. Fill it in, or leave such rows out with --skip-nameless.'
            )
    body.warn("Skipped for having no course name", nameless)
    body.drop([*footer, *headers, *blank])


def _positions(values: list[str], wanted: str) -> list[int]:
    return [row for row, value in enumerate(values) if value == wanted] if wanted in values else []


def _footer(body: Body, name: int) -> range:
    """The closing rows: totals, rules, and lone notes that an empty row sets apart from the table."""
    start = end = len(body.rows)
    for row in reversed(range(end)):
        filled = [cell for cell in body.cells(row) if cell]
        is_a_rule = not any(map(str.isalnum, "".join(filled)))  # Empty, or a line such as ----- or ```.
        if is_a_rule or (_TOTAL.fullmatch(filled[0]) and not any(map(str.isalpha, "".join(filled[1:])))):
            start = row
        elif len(filled) > 1 or (body[name][row] and not _NOTE.search(body[name][row])):
            break
    return range(start, end)


def clashing_id(ids: list[str], names: list[str], sources: list[str], intakes: list[str]) -> tuple[int, int] | None:
    """The first two rows of a source that share an id without being different intakes of one course."""
    if len(set(ids)) == len(ids):
        return None
    first_with_id: dict[tuple[str, str], int] = {}
    first_with_intake: dict[tuple[str, str, str], int] = {}
    for row, (id_, source, intake) in enumerate(zip(ids, sources, intakes, strict=True)):
        if not id_:
            continue
        first = first_with_id.setdefault((source, id_), row)
        if names[first] != names[row]:
            return first, row
        if (first := first_with_intake.setdefault((source, id_, intake), row)) != row:
            return first, row
    return None


def row_ids(body: Body, given: list[str] | None, *, with_sheet: bool) -> list[str]:
    """The given ids, with the row number where there is none. A number that is taken is spelt out."""
    prefix = f"{body.grid.name}!" if with_sheet else ""
    if given is None:
        return [f"{prefix}{row + 1}" for row in body.rows]
    if all(given):
        return given
    taken = set(given)
    return [
        id_ or (f"row {number}" if number in taken else number)
        for id_, number in zip(given, row_ids(body, None, with_sheet=with_sheet), strict=True)
    ]
