"""Reads a PDF's tables as grids, each row with its page and the headings above it.

Few real tables have a rule around every cell, so columns are found from where the text stands. A table goes on, over
titles and pages, until another header.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

from matching.errors import BadInput
from scraping.page.tables import Titles, spread_headings
from scraping.sheets.grid import Grid, RowContext, columns_of
from scraping.sheets.pdf_pages import Line, PdfPage, Phrase, Rule, read_pages
from scraping.sheets.pdf_rows import LineGroup, Role, group_lines, is_number

LONGEST_TITLE = 120


def read_pdf(data: bytes) -> list[Grid]:
    """Each grid's first row is its header, which is blank if the table has none. Raises BadInput."""
    grids: list[Grid] = []
    for header, alike in groupby(_parts(read_pages(data)), key=lambda part: part.header):
        parts = list(alike)
        rows = [header, *(row for part in parts for row in part.rows)]
        contexts = [parts[0].contexts[0], *(context for part in parts for context in part.contexts)]
        grids.append(Grid(columns_of(rows)[0], f"Table {len(grids) + 1}", contexts=contexts))
    if not grids:
        raise BadInput("The PDF has no table.")
    return grids


@dataclass
class _Part:
    """The rows under one header on one page."""

    header: list[str]
    rows: list[list[str]]
    contexts: list[RowContext]


@dataclass(eq=False)
class _Column:
    left: float
    right: float
    phrases: list[Phrase] = field(default_factory=list)

    def take(self, other: "_Column") -> None:
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)
        self.phrases += other.phrases


def _parts(pages: list[PdfPage]) -> Iterator[_Part]:
    titles = Titles()
    header: Sequence[Line] = ()
    for page in pages:
        rows: list[tuple[LineGroup, RowContext]] = []
        for group in group_lines(page):
            if group.role is Role.ROW:
                rows.append((group, RowContext(page.number, titles.over_row())))
            elif group.role is Role.TEXT:
                text, first = " ".join(each.text for each in group.phrases), group.phrases[0]
                if len(text) <= LONGEST_TITLE and not (text.endswith(".") and text.count(" ") > 5):
                    titles.add(text, round(first.size) + 0.5 * ("bold" in first.font.lower()))
            else:
                yield from _part(header, rows, page)
                header, rows = [_widened(line, page.down) for line in group.lines], []
        yield from _part(header, rows, page)


def _part(header: Sequence[Line], rows: list[tuple[LineGroup, RowContext]], page: PdfPage) -> Iterator[_Part]:
    if not rows:
        return
    groups = [group for group, _ in rows]
    body = [[_widened(line, page.down) for line in group.lines] for group in groups]
    columns = _columns(header, body)
    if len(columns) < 2:
        return
    headings = spread_headings([_cells([line], columns, spanning=True) for line in header])
    names = [" ".join(filter(None, dict.fromkeys(each))) for each in zip(*headings, strict=True)]
    cells = [_cells(lines, columns, spanning=False) for lines in body]
    _fill_tall_cells(cells, groups, columns, page.across)
    yield _Part(names or [""] * len(columns), cells, [context for _, context in rows])


def _widened(line: Line, down: list[Rule]) -> Line:
    """A phrase that has a ruled cell to itself fills it, however it is aligned."""
    edges = sorted(rule.place for rule in down if rule.start <= line[0].middle <= rule.end)
    widened = list(line)
    for left, right in pairwise(edges):
        inside = [at for at, each in enumerate(line) if each.overlaps(left, right)]
        if len(inside) == 1 and left - 1 <= line[inside[0]].left and line[inside[0]].right <= right + 1:
            widened[inside[0]] = replace(line[inside[0]], left=left + 1, right=right - 1)
    return widened


def _columns(header: Sequence[Line], body: Sequence[Sequence[Line]]) -> list[_Column]:
    """The narrowest phrases mark the columns out. A wider one that reaches into two of them spans both."""
    lines = [*header, *(line for row in body for line in row)]
    line_of = {phrase: at for at, line in enumerate(lines) for phrase in line}

    def can_be_one(columns: Sequence[_Column]) -> bool:
        counts = Counter(at for column in columns for at in {line_of[phrase] for phrase in column.phrases})
        return max(counts.values()) == 1

    columns: list[_Column] = []
    for phrase in sorted(line_of, key=lambda each: each.right - each.left):
        own = _Column(phrase.left, phrase.right, [phrase])
        met = [column for column in columns if phrase.overlaps(column.left, column.right)]
        # A wide heading may lie over two columns of figures that are never both filled.
        is_bridge = len(met) > 1 and line_of[phrase] < len(header) and all(map(_has_figures, met))
        if can_be_one([own, *met]) and not is_bridge:
            for column in met:
                own.take(column)
            columns = [*(column for column in columns if column not in met), own]
        elif len(met) == 1 and (beside := _beside(phrase, met[0], line_of)):
            columns.append(beside)
    columns.sort(key=lambda column: column.left)
    return _under_their_headings(columns, {phrase for line in header for phrase in line})


def _beside(phrase: Phrase, column: _Column, line_of: dict[Phrase, int]) -> _Column | None:
    """A column for the part of a phrase that lies outside one in which its line already has text."""
    neighbour = next(each for each in column.phrases if line_of[each] == line_of[phrase])
    if phrase.left < neighbour.left:
        left, right = phrase.left, column.left - 1
    else:
        left, right = column.right + 1, phrase.right
    return _Column(left, right, [phrase]) if right - left > phrase.size else None


def _has_figures(column: _Column) -> bool:
    return any(map(is_number, column.phrases))


def _under_their_headings(columns: list[_Column], headings: set[Phrase]) -> list[_Column]:
    """A heading may be aligned otherwise than its figures, and so stand clear of them, most often to their left."""

    def is_heading(column: _Column) -> bool:
        return headings.issuperset(column.phrases)

    def is_bare(column: _Column) -> bool:
        return headings.isdisjoint(column.phrases)

    kept: list[_Column] = []
    for column in columns:
        before = kept[-1] if kept else column
        is_left_of_figures = is_heading(before) and is_bare(column)
        is_right_of_words = is_heading(column) and is_bare(before) and not _has_figures(before)
        if is_left_of_figures or is_right_of_words:
            before.take(column)
        else:
            kept.append(column)
    return kept


def _cells(lines: Sequence[Line], columns: list[_Column], *, spanning: bool) -> list[str]:
    """A heading stands in every column that it spans, and any other phrase in its own or the widest."""
    cells = [""] * len(columns)
    for phrase in (phrase for line in lines for phrase in line):
        own = [at for at, column in enumerate(columns) if phrase in column.phrases]
        met = own or [at for at, column in enumerate(columns) if phrase.overlaps(column.left, column.right)]
        if not spanning and len(met) > 1:
            met = [max(met, key=lambda at: min(phrase.right, columns[at].right) - max(phrase.left, columns[at].left))]
        for at in met:
            is_one_word = cells[at][-1:] in ("-", "/") and cells[at][-2:-1].isalpha()
            cells[at] = f"{cells[at]}{'' if is_one_word else ' '}{phrase.text}".lstrip()
    return cells


def _fill_tall_cells(cells: list[list[str]], rows: list[LineGroup], columns: list[_Column], across: list[Rule]) -> None:
    """Where the rule between two rows stops short of a column, its cell belongs to both."""
    between = [
        [rule for rule in across if rule.is_drawn and upper.lines[-1][0].middle < rule.place < lower.lines[0][0].middle]
        for upper, lower in pairwise(rows)
    ]
    for at, column in enumerate(columns):
        centre = (column.left + column.right) / 2
        is_crossed = [any(rule.start < centre < rule.end for rule in rules) for rules in between]
        ends = [row + 1 for row, rules in enumerate(between) if is_crossed[row] or not rules]
        for start, end in pairwise([0, *ends, len(rows)]) if any(is_crossed) else ():
            text = " ".join(filter(None, (row[at] for row in cells[start:end])))
            for row in cells[start:end]:
                row[at] = text
