"""Reads a PDF's tables as grids, each row with its page and the headings above it.

Few real tables have a rule around every cell, so columns are found from where the text stands. A table goes on, over
titles and pages, until another header.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain, combinations, groupby, pairwise
from statistics import median

from matching.errors import BadInput
from scraping.page.tables import Titles, spread_headings
from scraping.sheets.grid import Grid, RowContext, columns_of
from scraping.sheets.pdf_pages import Line, PdfPage, Phrase, Rule, read_pages
from scraping.sheets.pdf_rows import LineGroup, Role, group_lines
from scraping.sheets.pdf_wraps import PlacedGroup, with_wrapped_lines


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
    phrases: set[Phrase]
    lines: set[int]
    """The numbers of those in which it has a phrase. The header's is 0."""

    @property
    def has_heading(self) -> bool:
        return 0 in self.lines

    def overlap(self, phrase: Phrase) -> float:
        return min(phrase.right, self.right) - max(phrase.left, self.left)

    def take(self, other: "_Column") -> "_Column":
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)
        self.phrases |= other.phrases
        self.lines |= other.lines
        return self


def _parts(pages: list[PdfPage]) -> Iterator[_Part]:
    titles = Titles()
    header: Sequence[Line] = ()
    placed = with_wrapped_lines([PlacedGroup(page, group) for page in pages for group in group_lines(page)])
    spoilt = _overprinted(pages, [group for _, group in placed if group.role is not Role.TEXT])
    for page, own in groupby(placed, key=lambda each: each.page):
        rows: list[tuple[LineGroup, RowContext]] = []
        for group in _without_footer([each.group for each in own]):
            if group.role is Role.ROW:
                context = RowContext(page.number, titles.over_row(), titles.notes, group.doubtful_line)
                rows.append((group, context._replace(is_overprinted=group.phrases[0] in spoilt)))
            elif group.role is Role.TEXT:
                text, first = " ".join(each.text for each in group.phrases), group.phrases[0]
                titles.add(text, round(first.size) + 0.5 * first.is_bold)
            else:
                yield from _part(header, rows, page)
                header, rows = [_widened(line, page.down) for line in group.lines], []
        yield from _part(header, rows, page)


def _without_footer(groups: list[LineGroup]) -> list[LineGroup]:
    """Its words, such as "Fees last updated in 2026", are no title of the next page's rows."""
    sizes = [phrase.size for group in groups if group.role is Role.ROW for phrase in group.phrases]
    if not sizes or groups[-1].role is not Role.TEXT:
        return groups
    first, *others = groups[-1].phrases
    is_title = not others and (first.size > 1.05 * median(sizes) or first.is_bold)
    return groups if is_title else groups[:-1]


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


def _overprinted(pages: list[PdfPage], groups: list[LineGroup]) -> set[Phrase]:
    """Those of the rows that are at, or next to, text on top of other text, or that have such text in their header.

    A spreadsheet draws some lines that a row is too low for over the next rows, and may leave the rest out of the file.
    """
    near = (chain(*page.lines[at : at + 3]) for page in pages for at in range(len(page.lines)))
    piled = {phrase for phrases in near for pair in combinations(phrases, 2) if _is_on_top(*pair) for phrase in pair}
    spoilt: set[int] = set()
    is_header_spoilt = False
    for at, group in enumerate(groups):
        is_piled = not piled.isdisjoint(group.phrases)
        is_header_spoilt = is_piled if group.role is Role.HEADER else is_header_spoilt
        if is_piled or is_header_spoilt:
            spoilt |= {at - 1, at, at + 1}
    return {phrase for at, group in enumerate(groups) if at in spoilt for phrase in group.phrases}


def _is_on_top(one: Phrase, other: Phrase) -> bool:
    is_at_same_place = abs(one.left - other.left) < 1 and abs(one.middle - other.middle) < 0.85 * one.size
    return is_at_same_place and round(one.size) == round(other.size) and one.text != other.text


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
    line_of = {
        phrase: at
        for at, line in enumerate([_one_for_each_column(header), *(line for row in body for line in row)])
        for phrase in line
    }
    columns: list[_Column] = []
    for phrase in sorted(line_of, key=lambda each: each.right - each.left):
        own = _Column(phrase.left, phrase.right, {phrase}, {line_of[phrase]})
        met = [column for column in columns if phrase.overlaps(column.left, column.right)]
        # Two columns that are never both filled are one, unless they have a heading each.
        if all(one.lines.isdisjoint(other.lines) for one, other in combinations([own, *met], 2)):
            columns = [*(column for column in columns if column not in met), reduce(_Column.take, [*met, own])]
    columns = _under_their_headings(sorted(columns, key=lambda column: column.left))
    for phrase in (phrase for line in header for phrase in line):
        if not any(phrase.overlaps(column.left, column.right) for column in columns):
            columns.append(_Column(phrase.left, phrase.right, {phrase}, set()))
    return sorted(columns, key=lambda column: column.left)


def _one_for_each_column(header: Sequence[Line]) -> Line:
    """Its fullest line, and whatever the others have beyond that. The rest may lie over several columns."""
    fullest: Line = max(reversed(header), key=len, default=())
    phrases = list(fullest)
    for line in reversed(header):
        before = [each for each in line if each.right < phrases[0].left]
        phrases = [*before, *phrases, *(each for each in line if each.left > phrases[-1].right)]
    return phrases


def _under_their_headings(columns: list[_Column]) -> list[_Column]:
    """A heading may be aligned otherwise than its figures, and so stand clear of them. They then take turns."""
    kept: list[_Column] = []
    for is_paired, alike in groupby(columns, key=lambda column: column.has_heading and len(column.lines) > 1):
        first, *others = run = list(alike)
        # Headings stand to the left of their figures, unless both ends of the run show the reverse.
        heading_leads = first.has_heading or not run[-1].has_heading
        kept.append(waiting := first)
        can_pair = not is_paired
        for column in others:
            if can_pair and (waiting.has_heading, column.has_heading) == (heading_leads, not heading_leads):
                waiting.take(column)
                can_pair = False
            else:
                kept.append(waiting := column)
                can_pair = not is_paired
    return kept


def _cells(lines: Sequence[Line], columns: list[_Column], *, spanning: bool) -> list[str]:
    """A heading stands in every column that it spans, and any other phrase in its own or the one that it most fills."""
    cells = [""] * len(columns)
    for line in lines:
        owned = {phrase: at for at, column in enumerate(columns) for phrase in line if phrase in column.phrases}
        for phrase in line:
            met = [at for at, column in enumerate(columns) if phrase.overlaps(column.left, column.right)]
            met = [owned[phrase]] if phrase in owned else [at for at in met if at not in owned.values()] or met
            if not spanning and len(met) > 1:
                met = [max(met, key=lambda at: columns[at].overlap(phrase))]
            for at in met:
                is_one_word = cells[at][-1:] in ("-", "/") and cells[at][-2:-1].isalpha()
                cells[at] = f"{cells[at]}{'' if is_one_word else ' '}{phrase.text}".lstrip()
    return cells


def _fill_tall_cells(cells: list[list[str]], rows: list[LineGroup], columns: list[_Column], across: list[Rule]) -> None:
    """Where the rule between two rows stops short of a column, its cell belongs to both."""
    middles = [max(row.lines, key=len)[0].middle for row in rows]
    between = [
        [rule for rule in across if rule.is_drawn and top < rule.place < bottom] for top, bottom in pairwise(middles)
    ]
    # Such a cell's text may stand on the rule itself, as if it were a row.
    is_lone = [len(upper.phrases) == 1 or len(lower.phrases) == 1 for upper, lower in pairwise(rows)]
    for at, column in enumerate(columns):
        centre = (column.left + column.right) / 2
        is_crossed = [any(rule.start < centre < rule.end for rule in rules) for rules in between]
        ends = [row + 1 for row, rules in enumerate(between) if is_crossed[row] or not (rules or is_lone[row])]
        for start, end in pairwise([0, *ends, len(rows)]) if any(is_crossed) else ():
            text = " ".join(filter(None, dict.fromkeys(row[at] for row in cells[start:end])))
            for row in cells[start:end]:
                row[at] = text
