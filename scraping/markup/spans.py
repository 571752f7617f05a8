"""Gives every row of a table a cell in every column, so that a cell's place says which column it is in."""

from collections import Counter
from copy import deepcopy

from lxml.html import HtmlElement

FILLER = "data-filler"
"""Marks an empty cell that was added after one that spans columns."""
WIDEST = 50
MOST_COPIED = 200_000
"""In elements, on one page."""


class TooManySpans(ValueError):
    """Filling the tables would multiply the page's size."""


def fill_spans(root: HtmlElement) -> None:
    """A cell that spans rows is repeated in each, and one that spans columns is followed by empty cells."""
    spanning = [cell for cell in root.iter("td", "th") if span(cell, "rowspan") > 1 or span(cell, "colspan") > 1]
    copied = 0
    for group in dict.fromkeys(cell.getparent().getparent() for cell in spanning):
        rows = [] if group is None else list(group.iterchildren("tr"))
        copied += _repeat_downwards(rows, MOST_COPIED - copied)
        _pad_short_rows(rows)


def cells_of(row: HtmlElement) -> list[HtmlElement]:
    return list(row.iterchildren("th", "td"))


def span(cell: HtmlElement, attribute: str) -> int:
    stated = (cell.get(attribute) or "").strip()[:5]
    if not stated.isdecimal():
        return 1
    if attribute == "rowspan":
        return int(stated) or MOST_COPIED  # 0 means to the end of the table.
    return min(int(stated), WIDEST) or 1


def _repeat_downwards(rows: list[HtmlElement], allowed: int) -> int:
    """Returns how many elements it copied."""
    above: dict[int, tuple[HtmlElement, int]] = {}  # By column: a cell, and the number of its last row.
    copied = 0
    for number, row in enumerate(rows):
        own, column = cells_of(row)[::-1], 0
        above = {place: (cell, last) for place, (cell, last) in above.items() if last >= number}
        while own or column in above:
            if column in above:
                cell = deepcopy(above[column][0])
                cell.tail = None
                if own:
                    own[-1].addprevious(cell)
                else:
                    row.append(cell)
                copied += len(list(cell.iter())) + len(cell.text_content()) // 100
                if copied > allowed:
                    raise TooManySpans
            else:
                cell = own.pop()
                if span(cell, "rowspan") > 1:
                    above[column] = (cell, number + span(cell, "rowspan") - 1)
            column += span(cell, "colspan")
    return copied


def _pad_short_rows(rows: list[HtmlElement]) -> None:
    """Only rows that are shorter than most. A row of one cell is a title, and stays so."""
    counts = Counter(len(cells_of(row)) for row in rows)
    usual = max(counts, key=lambda count: (counts[count], count), default=0)
    for row in rows:
        cells = cells_of(row)
        if 1 < len(cells) < usual == sum(span(cell, "colspan") for cell in cells):
            for cell in cells:
                for _ in range(span(cell, "colspan") - 1):
                    cell.addnext(cell.makeelement(cell.tag, {FILLER: ""}))
