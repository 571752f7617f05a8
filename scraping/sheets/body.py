"""The rows under a header: each cell under its own header, the listings told from other rows, and their ids."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import TypeVar

from matching.errors import BadInput
from scraping.sheets.dates import is_only_intakes
from scraping.sheets.grid import Grid, column_letter
from scraping.sheets.headers import SECTION_HEADING, Header, same_header
from scraping.sheets.options import IGNORE

T = TypeVar("T")
U = TypeVar("U")

_NO_VALUE = frozenset(("null", "NULL", "NaN", "nan", "#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!"))


class Body:
    def __init__(self, grid: Grid, header: Header, extra_cells: str | None) -> None:
        self.grid = grid
        self._header_rows, self.first_row = header.rows, header.rows.stop
        self.headers = list(header.texts)
        self.rows: Sequence[int] = range(header.rows.stop, len(grid))
        """Each row's place in the grid."""
        self.headings: dict[int, str] = {}
        """The headings that stood among the rows, by their places in the grid."""
        self.warnings: list[str] = []
        self._columns = [list(map(str.strip, column[header.rows.stop :])) for column in grid.columns]
        if grid.row_lengths:
            self._settle_extra_cells(extra_cells)

    def __getitem__(self, column: int) -> list[str]:
        return self._columns[column]

    def cells(self, position: int) -> list[str]:
        return [column[position] for column in self._columns]

    def where(self, position: int) -> str:
        return self.grid.where(self.rows[position])

    def refuse(self, position: int, problem: str) -> BadInput:
        where = self.where(position)
        return BadInput(f"{where[0].upper()}{where[1:]}: {problem}")

    def warn(self, what: str, positions: Sequence[int]) -> None:
        if positions:
            more = f" and {len(positions) - 5:,} more" if len(positions) > 5 else ""
            self.warnings.append(f"{what}: {'; '.join(map(self.where, positions[:5]))}{more}.")

    def label(self, column: int) -> str:
        """What `find` takes to mean this column and no other."""
        header = self.headers[column]
        return header if sum(same_header(header, other) for other in self.headers) == 1 else column_letter(column)

    def title(self, column: int) -> str:
        header, letter = self.headers[column], column_letter(column)
        return header if self.label(column) == header else f"{header or 'no header'} (column {letter})"

    def find(self, label: str) -> int:
        """The column with this header or, failing that, this letter."""
        found = [column for column, header in enumerate(self.headers) if header == label.strip()]
        found = found or [column for column, header in enumerate(self.headers) if same_header(header, label)]
        found = found or [column for column in range(len(self.headers)) if column_letter(column) == label]
        # Of a header in several rows, the lowest will do.
        found = found or [
            at for at, text in enumerate(self.grid.row(self._header_rows[-1])) if same_header(text, label)
        ]
        if not found:
            raise BadInput(f'There is no column "{label}". {self.list_headers()}')
        if any(self[column] != self[found[0]] for column in found[1:]):
            letters = " and ".join(map(column_letter, found))
            raise BadInput(f'Columns {letters} are each headed "{label}". Give the letter of the one you mean.')
        return found[0]

    def list_headers(self) -> str:
        headers = [header[:40] for header in self.headers if header][:50]
        return f"The headers ({self.grid.where(self._header_rows[0])}) are: {', '.join(headers)}."

    def convert(self, values: Sequence[T], read: Callable[[T], U]) -> list[U]:
        """Read each distinct value once. `read` raises ValueError to refuse the first row that holds it."""
        converted = {}
        for value in dict.fromkeys(values):
            try:
                converted[value] = read(value)
            except ValueError as error:
                raise self.refuse(values.index(value), str(error)) from None
        return [converted[value] for value in values]

    def blank_non_values(self, column: int) -> None:
        values = self[column]
        if not _NO_VALUE.isdisjoint(values):
            positions = [position for position, value in enumerate(values) if value in _NO_VALUE]
            self.warn(f'Read "{values[positions[0]]}" and its like under "{self.title(column)}" as blank', positions)
            self._columns[column] = ["" if value in _NO_VALUE else value for value in values]

    def units(self, column: int) -> list[str]:
        """What each cell's number format shows with it. There are none if no format in the sheet shows anything."""
        units = self.grid.appearance.units
        return [units.get((row, column), "") for row in self.rows] if units else []

    def drop(self, positions: Collection[int]) -> None:
        if positions:
            kept = sorted(set(range(len(self.rows))).difference(positions))
            self.rows = [self.rows[position] for position in kept]
            self._columns = [[column[position] for position in kept] for column in self._columns]

    def _settle_extra_cells(self, option: str | None) -> None:
        """An unquoted separator inside a value pushes the rest of its row under the wrong headers."""
        width = max(self.grid.row_lengths[row] for row in self._header_rows)
        lengths = self.grid.row_lengths[self._header_rows.stop :]
        long_rows = [
            position for position, length in enumerate(lengths) if length > width and any(self.cells(position))
        ]
        every_row_is_padded = len({length for length in lengths if length > 1}) == 1 and not any(
            map(any, self._columns[width:])
        )
        if long_rows and not every_row_is_padded:
            if option is None:
                raise self._too_many_cells(long_rows[0], lengths[long_rows[0]], width)
            if option == IGNORE:
                self.warn("Ignored the cells past the last header", long_rows)
            else:
                self._rejoin(self.find(option), {position: lengths[position] - width for position in long_rows})
        del self.headers[width:], self._columns[width:]

    def _rejoin(self, column: int, extra_by_position: dict[int, int]) -> None:
        for position, extra in extra_by_position.items():
            cells = self.cells(position)
            joined = cells[column]
            for piece in cells[column + 1 : column + extra + 1]:
                joined += self.grid.separator + ("" if joined[-1:].isdigit() and piece[:1].isdigit() else " ") + piece
            cells[column : column + extra + 1] = [joined.strip()]
            for values, cell in zip(self._columns, cells, strict=False):
                values[position] = cell

    def _too_many_cells(self, position: int, length: int, width: int) -> BadInput:
        cells, separator = self.cells(position)[:length], self.grid.separator
        pairs = [separator.join(cells[column : column + 2]) for column in range(width)]
        split = next((column for column, pair in enumerate(pairs) if re.search(r"\d,\d{2,3}\b", pair)), None)
        example, label = ("", "HEADER") if split is None else (f", such as {pairs[split]},", self.label(split))
        return self.refuse(
            position,
            f"{length} cells under {width} headers. If a value{example} holds an unquoted {separator!r}, name its "
            f'column with --extra-cells "{label}". To drop what lies past the last header, use --extra-cells {IGNORE}.',
        )


_TOTAL = re.compile(r"(grand |sub-?)?totals?:?", re.IGNORECASE)
_NOTE = re.compile(
    r"^[*#©†]|^(?i:notes?|sources?|nb):|^(?i:last updated|updated|exported|generated|printed|page \d)|( [a-z]+){2}\.$"
)


def drop_other_rows(body: Body, name: int, read: Sequence[int], *, skip_nameless: bool) -> None:
    """Leave out empty rows, repeated headers, headings, notes and totals. All but the empty ones are reported."""
    body.drop(_doubtful_rows(body, skip_nameless=skip_nameless))
    names = body[name]
    footer = _footer(body, name)
    body.warn("Skipped the notes or totals under the table", [row for row in footer if any(body.cells(row))])
    headers = [
        row
        for row in _positions(names, body.headers[name])
        if body.headers[name] and all(body[column][row] in ("", body.headers[column]) for column in read)
    ]
    body.warn("Skipped the repeated header", headers)
    headings = _headings(body, name, footer.start)
    body.warn("Skipped as a heading", headings)
    _warn_of_titles(body)
    body.headings = {body.rows[row]: names[row] for row in headings}
    blank = [row for row in _positions(names, "") if row not in footer]
    nameless = [row for row in blank if any(body.cells(row))]
    for row in () if skip_nameless else nameless:
        if sum(bool(body[column][row]) for column in read) > 1:
            raise body.refuse(
                row, f'"{body.title(name)}" is empty. Fill it in, or leave such rows out with --skip-nameless.'
            )
    body.warn("Skipped for having no course name", nameless)
    body.drop([*footer, *headers, *headings, *blank])


def warn_of_appearance(body: Body, read: Sequence[int]) -> None:
    """A filter hides rows too, and a line through one may mean anything, so such rows are read like the others."""
    seen = body.grid.appearance
    if seen.hidden_rows:
        body.warn("Read although hidden", [at for at, row in enumerate(body.rows) if row in seen.hidden_rows])
    if seen.struck_out:
        struck = {row for row, column in seen.struck_out if column in read}
        body.warn("Read although struck out", [at for at, row in enumerate(body.rows) if row in struck])
    for column in sorted(seen.hidden_columns.intersection(read)):
        body.warnings.append(f'Read although hidden: the column "{body.title(column)}".')


def check_formulas(body: Body, name: int) -> None:
    """Nothing here works a formula out. Without its result a value is blank, and a row has no name."""
    places = sorted(place for place in body.grid.appearance.uncalculated if place[0] >= body.first_row)
    cells = [f"{body.grid.name}!{column_letter(column)}{row + 1}" for row, column in places]
    remedy = "Open the workbook in a spreadsheet program, and save it again."
    for cell, (_, column) in zip(cells, places, strict=True):
        if column == name:
            raise BadInput(f"The name in {cell} is a formula with no stored value. {remedy}")
    if cells:
        more = f" and {len(cells) - 5:,} more" if len(cells) > 5 else ""
        body.warnings.append(f"Read a formula with no stored value as blank: {', '.join(cells[:5])}{more}. {remedy}")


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


def _positions(values: list[str], wanted: str) -> list[int]:
    return [row for row, value in enumerate(values) if value == wanted] if wanted in values else []


def _warn_of_titles(body: Body) -> None:
    """A PDF's text between two rows is in no row of the grid."""
    titles = list(dict.fromkeys(title for context in body.grid.contexts for title in context.headings))
    if between := [f'"{title}"' for title in titles if title not in body.grid.contexts[0].headings]:
        more = f" and {len(between) - 5:,} more" if len(between) > 5 else ""
        body.warnings.append(f"Skipped as a heading in {body.grid.name}: {', '.join(between[:5])}{more}.")


def _doubtful_rows(body: Body, *, skip_nameless: bool) -> list[int]:
    """Those of a PDF whose names may have a line too many or too few."""
    contexts = [body.grid.contexts[row] for row in body.rows] if body.grid.contexts else []
    doubtful = [at for at, context in enumerate(contexts) if context.doubt]
    if doubtful and not skip_nameless:
        raise body.refuse(
            doubtful[0],
            f"{contexts[doubtful[0]].doubt}, so its name is uncertain. Use the file that the PDF was made from, or "
            "leave such rows out with --skip-nameless.",
        )
    body.warn("Skipped, as a wrapped line leaves the name uncertain", doubtful)
    return doubtful


def _headings(body: Body, name: int, end: int) -> list[int]:
    """The rows that hold only a faculty, a level or an intake, unless most rows look so."""
    others = [body[column] for column in range(len(body.headers)) if column != name]
    lone: Sequence[int] = () if any(map(all, others)) else range(end)
    for cells in others:
        lone = [row for row in lone if not cells[row]]
    headings = [row for row in lone if SECTION_HEADING.fullmatch(body[name][row]) or is_only_intakes(body[name][row])]
    return headings if len(headings) * 2 <= end else []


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
