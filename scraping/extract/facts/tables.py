"""A table as a reader takes it: each cell under its column's headings and beside its row's."""

import re
from collections.abc import Iterator

from lxml.html import HtmlElement

from scraping.extract.facts.qualifiers import CURRENCY, MONEY, is_plain, year_in
from scraping.page.text import short_text
from scraping.page.tree import FILLER, WIDEST, cells_of, span

LONGEST_HEADING = 120
MOST_HEADING_ROWS = 4


def heading_text(cell: HtmlElement) -> str:
    return short_text(cell, LONGEST_HEADING) or ""


def columns_of(row: HtmlElement) -> list[HtmlElement]:
    """The cell in each column, so one that spans several comes several times."""
    cells = [cell for cell in cells_of(row)[:WIDEST] if cell.get(FILLER) is None]
    return [cell for cell in cells for _ in range(span(cell, "colspan"))][:WIDEST]


class HeadedTable:
    def __init__(self, table: HtmlElement) -> None:
        rows = [row for row in table.xpath("tr | */tr") if cells_of(row)]
        self.heading_rows: list[HtmlElement] = []
        for row in rows[:-1][:MOST_HEADING_ROWS]:
            if not (_is_title(row) or _heads_columns(row)):
                break
            self.heading_rows.append(row)
        self.body_rows = rows[len(self.heading_rows) :]
        self._caption = [heading_text(caption) for caption in table.iterchildren("caption")]
        self._headings = [columns_of(row) for row in self.heading_rows]
        # A row of one wide cell is the title of the rows below it, up to the next such row.
        self._titles: dict[HtmlElement, str] = {}
        title = ""
        for row in rows:
            title = heading_text(cells_of(row)[0]) if _is_title(row) else title
            self._titles[row] = title

    @property
    def has_column_headings(self) -> bool:
        return not all(map(_is_title, self.heading_rows))

    def column_names(self, column: int) -> list[str]:
        """The nearest first."""
        cells = [row[column] for row in reversed(self._headings) if column < len(row) and len(set(row)) > 1]
        return list(dict.fromkeys(filter(None, map(heading_text, cells))))

    def names_of(self, cell: HtmlElement) -> list[str]:
        """What its column and its row call the cell."""
        columns = columns_of(cell.getparent())
        if cell not in columns:
            return []
        column = columns.index(cell)
        names = self.column_names(column) if cell.getparent() not in self.heading_rows else []
        beside = [heading_text(each) for each in dict.fromkeys(reversed(columns[:column]))]
        if not self.has_column_headings and len(columns) > 3:
            beside = beside[:1]  # Labels and values take turns along the row.
        return names + [
            text for text in beside if (any(map(str.isalpha, text)) or year_in(text)) and not MONEY.search(text)
        ]

    def titles_of(self, cell: HtmlElement) -> list[str]:
        first = [self._titles[row] for row in self.heading_rows[:1]]
        return list(dict.fromkeys(filter(None, [self._titles.get(cell.getparent()), *first, *self._caption])))

    def cells_under(self, heading: HtmlElement) -> Iterator[HtmlElement]:
        places = [place for place, cell in enumerate(columns_of(heading.getparent())) if cell is heading]
        for row in self.body_rows:
            if not _is_title(row) and not all(cell.tag == "th" for cell in cells_of(row)):
                columns = columns_of(row)
                yield from dict.fromkeys(columns[place] for place in places if place < len(columns))


def _is_title(row: HtmlElement) -> bool:
    cells = cells_of(row)
    return len(cells) == 1 and span(cells[0], "colspan") > 1 and not MONEY.search(heading_text(cells[0]))


def _heads_columns(row: HtmlElement) -> bool:
    """Marked up as headings, or all in bold, or nothing but the names of facts and audiences."""
    cells = cells_of(row)[:WIDEST]
    if row.getparent().tag == "thead" or all(cell.tag == "th" for cell in cells):
        return True
    texts = {cell: text for cell in cells if (text := short_text(cell, LONGEST_HEADING)) != ""}
    if (
        len(cells) < 2
        or not texts
        or any(text is None or MONEY.search(text) or text[-1] == ":" for text in texts.values())
    ):
        return False
    if len(texts) < 2 and cells[0] in texts:
        return False  # A label whose value is missing.
    if all(cell.tag == "th" or _is_bold(cell) for cell in texts):
        return True
    if any(CURRENCY.search(str(text)) for text in texts.values()) and not re.search(r"\d", row.text_content()):
        return True  # "Amount (£)"
    # "Mode | Full-time" and "Duration | 1 year" are a label and its value.
    return len(cells) > 2 and all(is_plain(str(text)) and not str(text)[0].isdigit() for text in texts.values())


def _is_bold(cell: HtmlElement) -> bool:
    bold = next(cell.iter("b", "strong"), None)
    return bold is not None and heading_text(bold) == heading_text(cell)
