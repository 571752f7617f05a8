"""The tables of a web page, a PDF, a workbook or a CSV file, each with one header, and with its rows' context."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from w3lib.encoding import http_content_type_encoding

from matching.errors import BadInput
from matching.fields.vocabulary import MODE, audiences_in, currency_in, periods_in
from matching.text import fold, says_nothing
from scraping.errors import PageFailed
from scraping.extract.candidates import has_currency, qualifiers_of
from scraping.extract.headings import check_page
from scraping.extract.topics import has, names_any_fact, names_fact, unknown_words
from scraping.extract.vocabulary import has_award
from scraping.lookups.audiences import points_elsewhere, statements_in, statements_in_names
from scraping.lookups.names import is_only_awards
from scraping.page.blocks import Block, PageBlocks, Region
from scraping.page.tables import LONGEST_HEADING, Cell, HtmlTable, Table, Titles, is_number, spread_headings
from scraping.page.text import text_of, tidy
from scraping.sheets.grid import Grid, RowContext
from scraping.sheets.options import SheetOptions
from scraping.web.page import Page

MAX_ROWS = 20_000
MAX_COLUMNS = 50
LONGEST_CELL = 2000
MOST_LABELLED = 12
"""Rows, in the table of a single course."""

_LAST_WORDS_OF_HEADINGS = frozenset(("code", "name", "title", "subject", "award", "faculty"))

_PlacedRow = tuple[list[str], RowContext]


class LookupTable(NamedTuple):
    table: Table
    contexts: Sequence[RowContext]
    """For each of its rows below the header."""
    marks: tuple[str, ...] = ()
    """What a page's markup calls it, as in `.international`."""


def tables_in(page: Page) -> list[LookupTable]:
    """Raises PageFailed for a file that cannot be read."""
    if is_web_page(page):
        check_page(page)
        tables = list(_html_tables(page))
    else:
        try:
            tables = _file_tables(page.body, page.content_type)
        except BadInput as error:
            raise PageFailed(page.url, f"cannot be read: {str(error).rstrip('.')}") from None
    if sum(len(each.contexts) for each in tables) > MAX_ROWS:
        raise PageFailed(page.url, f"has more than {MAX_ROWS:,} rows")
    return tables


def statements_in_title(page: Page) -> tuple[str, ...]:
    """What the title in a page's head or a PDF's properties says of an audience."""
    if is_web_page(page):
        parts = tidy(page.html.findtext("*/title") or "")[:300].split(" | ")
        return statements_in_names(part for part in parts if part != "Home")
    if b"%PDF-" not in page.body[:8]:
        return ()
    from scraping.sheets.pdf_pages import read_title  # Slow to import, and few sources need it.

    return statements_in_names([read_title(page.body)])


def is_web_page(page: Page) -> bool:
    return page.body[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")


def _html_tables(page: Page) -> Iterator[LookupTable]:
    blocks = PageBlocks(page.html)
    title = blocks.title.text if blocks.title else blocks.name_in_head
    notes: tuple[str, ...] = ()
    for element in page.html.iter("table"):
        table = HtmlTable(element, LONGEST_CELL)
        first = next(filter(None, map(blocks.line_in, table.elements)), None)
        # One that has no line is in a menu or a footer, and one around another only lays the page out.
        if first and element.find(".//table//tr/td[2]") is None:
            block, cells = blocks.block(first), set(element.iter("td", "th"))
            captions = (text_of(each) for each in element.iterchildren("caption"))
            earlier = (line for line in reversed(blocks.lines[: first.number]) if line.cell not in cells)
            above = takewhile(lambda line: line.cell is None and line is not blocks.title, earlier)
            notes = statements_in(line.text for line in above if not line.is_link) or notes
            context = RowContext(0, (*captions, *block.sections, title), notes)
            yield from _parted(table.rows, [context] * len(table.rows), block.outer_marks)


@lru_cache(maxsize=2)  # A draft reads its table once to choose it, and again in each trial.
def _file_tables(data: bytes, content_type: str) -> list[LookupTable]:
    from scraping.sheets.formats import read_grids  # Slow to import, and few sources need it.

    grids = read_grids(data, SheetOptions(served_as=http_content_type_encoding(content_type)))
    if sum(map(len, grids)) > 2 * MAX_ROWS:
        raise BadInput(f"It has more than {MAX_ROWS:,} rows.")
    return [table for grid in grids if not grid.hidden for table in _grid_tables(grid)]


def _grid_tables(grid: Grid) -> Iterator[LookupTable]:
    """As a visitor sees the sheet: with its formats' currencies, and without what is hidden or struck out."""
    shown = grid.appearance

    def cell(row: int, column: int) -> Cell:
        text = "" if (row, column) in shown.struck_out else tidy(grid.columns[column][row][:LONGEST_CELL])
        if text and (unit := shown.units.get((row, column))):
            text = f"{unit}{' ' if unit.isalpha() else ''}{text}" if currency_in(unit) else f"{text} {unit}"
        return Cell(text, is_heading=bool(grid.contexts) and not row)

    columns = [at for at in range(len(grid.columns)) if at not in shown.hidden_columns][:MAX_COLUMNS]
    contexts = grid.contexts or [RowContext(0, (grid.name,))] * len(grid)
    kept = [row for row in range(len(grid)) if row not in shown.hidden_rows]
    return _parted([[cell(row, column) for column in columns] for row in kept], [contexts[row] for row in kept])


def _parted(
    rows: Sequence[Sequence[Cell]], contexts: Sequence[RowContext], marks: tuple[str, ...] = ()
) -> Iterator[LookupTable]:
    """A header further down starts another table. A row of one text is a title, and becomes context."""
    titles, width = Titles(), max(map(len, rows), default=0)
    kept: list[tuple[bool, list[str], RowContext]] = []
    for row, context in zip(rows, contexts, strict=True):
        texts = [cell.text for cell in row] + [""] * (width - len(row))
        filled = set(filter(None, texts))
        is_lone_heading = bool(filled) and not texts[0] and _is_header(row) and not (kept and not kept[-1][0])
        if len(filled) == 1 and not is_lone_heading:
            titles.add(filled.pop())
        elif filled and _is_header(row, is_first=not kept):
            kept.append((True, texts, context))
        elif filled:
            over = tuple(filter(None, (*titles.over_row(), *context.headings)))
            kept.append((False, texts, context._replace(headings=over, notes=titles.notes or context.notes)))
    header: list[list[str]] = []
    for is_header, run in groupby(kept, key=lambda each: each[0]):
        rows_and_contexts = [(texts, context) for _, texts, context in run]
        if is_header:
            header = _spread([texts for texts, _ in rows_and_contexts])
            continue
        yield _table(header, rows_and_contexts, marks)
        for _, own in groupby(rows_and_contexts, key=lambda each: each[1].headings):
            yield from _as_one_row(header, list(own), marks)


def _table(header: Sequence[Sequence[str]], rows: Sequence[_PlacedRow], marks: tuple[str, ...]) -> LookupTable:
    """A course's name is no context for other rows, or "MA International Studies" would say whose fees they are."""
    cells = [[Cell(text, is_heading=True) for text in row] for row in header]
    cells += [[Cell(text) for text in row] for row, _ in rows]
    contexts = [
        context._replace(
            headings=tuple(each for each in context.headings if not (_names_a_course(each) or points_elsewhere(each)))
        )
        for _, context in rows
    ]
    return LookupTable(Table(cells, heading_count=len(header)), contexts, marks)


def _as_one_row(
    header: Sequence[Sequence[str]], rows: list[_PlacedRow], marks: tuple[str, ...]
) -> Iterator[LookupTable]:
    """A small table under a course's own heading is that course's row, with each row's label as a further heading."""
    context = rows[0][1]
    if not (context.headings and _names_a_course(context.headings[0])):
        return
    columns = [
        [*(each[at] for each in header), row[0].rstrip(":"), row[at]]
        for row, _ in rows[:MOST_LABELLED]
        if _is_label(row[0])
        for at in range(1, len(row))
    ]
    if columns:
        *headings, row = map(list, zip([*[""] * len(header), "Course", context.headings[0]], *columns, strict=True))
        yield _table(headings, [(row, context)], marks)


def _is_label(text: str) -> bool:
    """Such as "Tuition fee" or "Part-time", and not the name of one of the course's units."""
    is_qualifier = qualifiers_of(Block("", Region.BODY, (text,))).option
    is_only_qualifier = bool(periods_in(text)) or any(
        text.lower().removesuffix(" students") == each.lower() for each in is_qualifier
    )
    return bool(text) and (names_any_fact(text) or (is_only_qualifier and not unknown_words(text)))


def _spread(header: Sequence[Sequence[str]]) -> list[list[str]]:
    """A sheet's merged heading is in its first column alone, and goes on over those that are headed only below."""
    spread = spread_headings(header)
    for upper, lower in pairwise(spread):
        for at in range(1, len(upper)):
            if not upper[at] and lower[at] and lower[at - 1]:
                upper[at] = upper[at - 1]
    return spread


def _is_header(row: Sequence[Cell], *, is_first: bool = False) -> bool:
    """It has no figures, and is marked as headings or is mostly words that head columns."""
    filled = [cell for cell in row if cell.text]
    if all(cell.is_heading for cell in filled) and not any(
        has_currency(cell.text) and len(cell.text) < 15 for cell in filled
    ):
        return True
    if any(is_number(cell.text) or has_currency(cell.text) for cell in filled) or _names_a_course(filled[0].text):
        return False
    is_set_off = is_first or all(cell.is_heading or cell.is_bold for cell in filled)
    worded = sum(_heads_a_column(cell.text) for cell in filled)
    return 2 * worded > len(filled) or (worded > 0 and is_set_off)


@lru_cache(maxsize=8192)
def _heads_a_column(text: str) -> bool:
    if len(text) > LONGEST_HEADING or says_nothing(fold(text)) or is_only_awards(text):
        return False
    if not unknown_words(text) or fold(text).split()[-1] in _LAST_WORDS_OF_HEADINGS:
        return True
    is_qualified = audiences_in(text) or periods_in(text) or currency_in(text) or MODE.search(fold(text))
    return text.count(" ") < (8 if is_qualified else 3) and names_any_fact(text)


@lru_cache(maxsize=8192)
def _names_a_course(text: str) -> bool:
    """And not a kind of award, as "Master of Science" and "Diploma courses" do."""
    is_kind = is_only_awards(text) or has("courses|programmes|programs|degrees|students", text)
    return (
        has_award(text)
        and not is_kind
        and bool(unknown_words(text) or audiences_in(text))
        and not names_fact("fee", text)
    )
