"""A page as blocks: pieces of its text, each with the labels, headings, tabs and markup that say what it is."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import chain, islice, takewhile

from lxml.html import HtmlElement

from matching.lazy import cached_property
from matching.text import fold, plain_words
from scraping.page.outline import LONGEST_LABEL, REACH, Line, Rank, could_be_label, is_figure, outline_of
from scraping.page.tables import Cell, HtmlTable, Table
from scraping.page.text import HEADINGS, short_text, tidy

OPENING = 30
"""How many lines after the title are its opening."""
FARTHEST_UP = 30
MOST_NAMED = 240
"""In lines, by one label."""
MOST_TABS = 8
LONGEST_FOOTER = 60
"""In lines."""

_COPYRIGHT = re.compile(r"© ?20\d\d|all rights reserved", re.IGNORECASE)
_TAB_TARGETS = ("aria-controls", "href", "data-target", "data-bs-target", "data-tab", "onclick")
_TAB_MARKUP = re.compile(r"tab(?!le)|pill|toggle|switch|accordion", re.IGNORECASE)
_STATED_NAMES = ("aria-label", "data-label", "data-title")


class Region(Enum):
    OPENING = auto()
    """The title, and the first lines after it."""
    BODY = auto()
    HIDDEN = auto()
    FOOTER = auto()
    COLUMN = auto()
    """A list gives each course such a value. Its label may be a class or a key, with words that mean nothing."""
    RECORD = auto()
    """The data that the page holds about this course."""
    OTHER_DATA = auto()
    """Any other data, in scripts and attributes."""


@dataclass(frozen=True, eq=False)
class Block:
    text: str
    region: Region
    labels: tuple[str, ...] = ()
    """What names it directly: the words before or under it, its column's and its row's headings, or its key."""
    sections: tuple[str, ...] = ()
    """The headings and tabs further out, the nearest first."""
    marks: tuple[str, ...] = ()
    """What its own markup and its icon call it, as in `.fee` and `#start`."""
    outer_marks: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    """Those of its labels and sections that lead to another page."""
    line: Line | None = None
    above: str = ""
    """The words just before it, where nothing marks them as a label."""
    below: str = ""
    """The text after it, in its box or row."""
    place: int = 0
    """Among the lines of its box, from 1."""
    boxes: tuple[object, ...] = ()
    """What it stands in, from the inside out. For a table's cell, that starts with its row and its column."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.labels + self.sections


class PageBlocks:
    """Of a page, or of one item on a `page`. A line's context is worked out when it is first asked for."""

    def __init__(self, root: HtmlElement, page: "PageBlocks | None" = None) -> None:
        self.root = root
        self._tables: dict[HtmlElement, HtmlTable] = page._tables if page else {}
        self._blocks: dict[Line, Block] = {}
        self._marks: dict[HtmlElement, tuple[str, ...]] = {}
        self._panel_names: dict[HtmlElement, list[str]] = {}

    @cached_property
    def lines(self) -> list[Line]:
        return outline_of(self.root)

    @cached_property
    def title(self) -> Line | None:
        """The heading that says most of what the page's title does, since the h1 may be missing or the site's name."""
        headings = list(islice((line for line in self.lines if line.rank <= 3), 40)) if self.root.tag == "html" else []
        named = set(plain_words(fold(self.name_in_head)))
        shared = {line: len(named.intersection(plain_words(fold(line.text)))) for line in headings}
        main = next((line for line in headings if line.rank == 1), None)
        if main and (shared[main] or not named):
            return main
        return next((line for line in headings if 2 * shared[line] > len(named)), main)

    @cached_property
    def name_in_head(self) -> str:
        """The page's `title`, up to the site's name."""
        return re.split(r" [|–-] ", tidy(self.root.findtext("*/title") or "")[:300])[0]

    def block(self, line: Line) -> Block:
        if line not in self._blocks:
            self._blocks[line] = self._in_context(line)
        return self._blocks[line]

    def around(self, label: Line) -> list[Line]:
        """The lines that a label could name: the one before it, and those after it or in its table."""
        after = islice(self.lines, label.number + 1, label.number + MOST_NAMED)
        if (table := self._table_of(label.cell)) is not None:
            named = takewhile(lambda line: line.cell is not None and table.place_of(line.cell), after)
        elif label.reach and label.rank < Rank.PLAIN:
            named = takewhile(lambda line: label in _headings_over(line), after)
        else:
            named = takewhile(lambda line: line in self._grids or label in _headings_over(line), after)
        return self.lines[max(label.number - 1, 0) : label.number + max(len(list(named)), 1) + 1]

    def line_in(self, element: HtmlElement) -> Line | None:
        """The last of the lines that start in an element."""
        return next(filter(None, map(self._by_element.get, reversed(list(element.iter())))), None)

    @cached_property
    def _by_element(self) -> dict[HtmlElement, Line]:
        return {line.element: line for line in self.lines}

    def _in_context(self, line: Line) -> Block:
        outwards = takewhile(lambda each: each is not self.root, chain([line.element], line.element.iterancestors()))
        around = list(islice(outwards, FARTHEST_UP))
        headings = [each for each in _headings_over(line) if each.rank > 1 and each is not self.title]
        if any(each.tag == "aside" for each in around):  # It stands beside the text, not under its last heading.
            aside_depth = line.depth - [each.tag for each in around].index("aside")
            headings = [each for each in headings if each.reach >= aside_depth]
        in_table, titles, boxes, under = self._in_table(line)
        near = [each for each in headings[:1] if self._labels_directly(each, line, is_in_table=bool(boxes))]
        labels = [*(each.text for each in filter(None, [line.caption, *near])), *in_table]
        # The further a name reaches, the further out it is.
        outer = [(each.reach, each.text) for each in headings[len(near) :]]
        if line.cell in around:
            outer += [(line.depth - around.index(line.cell) - 1, title) for title in titles]
        for distance, element in enumerate(around):
            outer += [(line.depth - distance - 0.5, name) for name in self._names_of_panel(element)]  # type: ignore[misc]
        sections = [text for _, text in sorted(outer, key=lambda each: -each[0])]
        following = self.lines[line.number + 1 : line.number + 2]
        box_depth = max(each.shared for each in (line, *following))
        own = around[: max(line.depth - box_depth, 1)]
        previous = self.lines[line.number - 1]
        is_under_words = line.number and not (line.reach or previous.reach or previous.is_link or boxes)
        is_under_words = is_under_words and previous.shared <= line.shared and previous.element.tag != "li"
        links = [each.text for each in headings[:3] if each.is_link and _leads_away(each.element)]
        return Block(
            line.text,
            self._region_of(line),
            _without_colons(labels),
            _without_colons(sections),
            tuple(chain(*map(self._marks_of, own or [self.root]), _icon_marks(own))),
            tuple(
                chain.from_iterable(self._marks_of(each) for each in around[len(own) :] if each not in self._wrappers)
            ),
            _without_colons(links),
            line,
            previous.text if is_under_words and could_be_label(previous) else "",
            under or "".join(each.text for each in following if each.shared >= line.shared - 1),
            sum(1 for _ in takewhile(lambda each: each.shared >= box_depth, self._back_from(line))) + 1,
            (*boxes, *around),
        )

    def _marks_of(self, element: HtmlElement) -> tuple[str, ...]:
        if element not in self._marks:
            self._marks[element] = tuple(_marks_of(element))
        return self._marks[element]

    def _back_from(self, line: Line) -> Iterator[Line]:
        return reversed(self.lines[max(line.number - REACH, 0) : line.number + 1])

    def _labels_directly(self, heading: Line, line: Line, *, is_in_table: bool) -> bool:
        """It does unless prose or a table's edge stands between them."""
        if is_in_table and (line.cell is None or heading.cell is not line.cell):
            return False
        between = self.lines[heading.number + 1 : line.number]
        return len(between) < REACH and all(len(each.text) <= LONGEST_LABEL for each in between)

    def _region_of(self, line: Line) -> Region:
        if line.is_hidden:
            return Region.HIDDEN
        if line.number >= self._footer_start:
            return Region.FOOTER
        start = self.title.number if self.title else 0
        return Region.OPENING if start <= line.number <= start + OPENING else Region.BODY

    @cached_property
    def _footer_start(self) -> int:
        """A footer that no markup names is the last box of links, which ends with the site's copyright."""
        if self.title is None or not any(_COPYRIGHT.search(line.text) for line in self.lines[-4:]):
            return len(self.lines)
        last = self.lines[max(self.title.number + 1, len(self.lines) - LONGEST_FOOTER) :]
        first = min(reversed(last), key=lambda line: line.shared, default=self.title)
        has_links = len(self.lines[first.number :]) > 3 and any(line.is_link for line in self.lines[first.number :])
        return first.number if has_links else len(self.lines)

    @cached_property
    def _wrappers(self) -> set[HtmlElement]:
        """Their names are about the whole page."""
        return set(self.root.iterchildren("body")) | set(self.title.element.iterancestors() if self.title else ())

    def _in_table(self, line: Line) -> tuple[list[str], list[str], list[object], str]:
        """What its column and row call it, the table's titles, its row and column, and the value that it heads."""
        table: Table | None = self._table_of(line.cell)
        place = table.place_of(line.cell) if isinstance(table, HtmlTable) and line.cell is not None else None
        if table is None:
            table, place = self._grids.get(line, (None, None))
        if table is None or place is None:
            return [], [], [], ""
        row, column = place
        names = table.column_names(column) if row >= table.heading_count else []
        boxes: list[object] = [(table, row, None), (table, None, column)]
        return names + table.row_names(row, column), table.titles(row, column), boxes, table.under(row, column)

    def _table_of(self, cell: HtmlElement | None) -> HtmlTable | None:
        element = None if cell is None else next(cell.iterancestors("table"), None)
        if element is not None and element not in self._tables:
            self._tables[element] = HtmlTable(element)
        return None if element is None else self._tables[element]

    @cached_property
    def _grids(self) -> dict[Line, tuple[Table, tuple[int, int]]]:
        """Tables made of boxes: a row of three or more labels, over rows of as many values with figures among them."""
        grids: dict[Line, tuple[Table, tuple[int, int]]] = {}
        for first, second, third in zip(self.lines, self.lines[1:], self.lines[2:], strict=False):
            if not first.shared < second.shared == third.shared:
                continue
            rows = [self._row_from(first)]
            heads = rows[0]
            if len(heads) < 3 or first in grids or any(each.is_link or not could_be_label(each) for each in heads):
                continue
            while (end := rows[-1][-1].number + 1) < len(self.lines) and len(rows) <= REACH:
                row = self._row_from(self.lines[end])
                if len(row) != len(heads) or not any(is_figure(each.text) for each in row):
                    break
                rows.append(row)
            if len(rows) > 1 and len({each.style[0] for each in heads}) == 1:
                table = Table([[Cell(each.text, row is heads) for each in row] for row in rows])
                grids |= {each: (table, (r, c)) for r, row in enumerate(rows) for c, each in enumerate(row)}
        return grids

    def _row_from(self, first: Line) -> list[Line]:
        """The lines of the box that it opens, if they stand side by side in it."""
        following = self.lines[first.number + 1 : first.number + MOST_TABS]
        if not following or following[0].shared <= first.shared or first.element.tag == "li" or first.cell is not None:
            return []
        return [first, *takewhile(lambda each: each.shared == following[0].shared, following)]

    def _names_of_panel(self, panel: HtmlElement) -> list[str]:
        """Its tab's words, or else what its attributes say."""
        if panel in self._wrappers:
            return []
        if panel not in self._panel_names:
            keys = [panel.get("id"), panel.get("data-tab"), f"labels {panel.get('aria-labelledby')}"]
            tabs = [tab for key in keys if key and key != "labels None" for tab in self._tabs.get(key, [])[:MOST_TABS]]
            texts = {short_text(tab, LONGEST_LABEL) for tab in tabs if tab is not panel}
            names = [*texts] if len(texts) == 1 else [*map(panel.get, _STATED_NAMES), _tab_by_place(panel)]
            self._panel_names[panel] = list(filter(None, names))
        return self._panel_names[panel]

    @cached_property
    def _tabs(self) -> dict[str, list[HtmlElement]]:
        """By the id of the panel that each opens, or by "labels" and its own id."""
        tabs = defaultdict(list)
        for tab in self.root.xpath(
            "descendant::*[@aria-controls or @data-target or @data-bs-target or @data-tab or @onclick or @role='tab'"
            " or starts-with(@href, '#')]"
        ):
            near = " ".join(value[:200] for each in (tab, *islice(tab.iterancestors(), 2)) for value in each.values())
            if tab.get("aria-controls") or _TAB_MARKUP.search(near):
                targets = " ".join(tab.get(attribute, "")[:200] for attribute in _TAB_TARGETS)
                for key in {*re.findall(r"[\w-]+", targets), f"labels {tab.get('id')}"}:
                    tabs[key].append(tab)
        return tabs


def _headings_over(line: Line) -> Iterator[Line]:
    for _ in range(Rank.NONE * 2):
        if line.heading is None:
            return
        line = line.heading
        yield line


def _without_colons(names: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name.rstrip(":： ") for name in names))


def _leads_away(element: HtmlElement) -> bool:
    link = element if element.tag == "a" else next(element.iterancestors("a"), None)
    return link is not None and not link.get("href", "#").startswith(("#", "javascript:"))


def _marks_of(element: HtmlElement) -> Iterator[str]:
    for name, value in element.items():
        if name == "class":
            yield from (f".{each}" for each in value.split()[:12])
        elif name == "id":
            yield f"#{value}"
        elif (name.startswith("data-") or name in ("itemprop", "alt", "title", "aria-label")) and 0 < len(value) < 40:
            yield f"[{name}={value}]"


def _icon_marks(own: list[HtmlElement]) -> Iterator[str]:
    """Of a picture that opens the line's own elements, or stands just before them."""
    before = own[-1].getprevious() if own else None
    for each in (*(element[0] for element in own if len(element)), *([] if before is None else [before])):
        if not "".join(each.itertext()).strip() or each.tag == "svg":
            for icon in islice(each.iter("i", "img", "svg", "span"), 2):
                yield from _marks_of(icon)


def _tab_by_place(panel: HtmlElement) -> str:
    """Where nothing ties tabs to their panels, the second tab opens the second panel."""
    parent, style = panel.getparent(), panel.get("class", "").split()[:1]
    if panel.tag not in ("div", "section", "li") or len(list(islice(parent, 20))) == 20:
        return ""
    panels = [each for each in parent.iterchildren(panel.tag) if each.get("class", "").split()[:1] == style]
    strip = panels[0].getprevious() if panels[0].getprevious() is not None else parent.getprevious()
    while strip is not None and len(strip) == 1:
        strip = strip[0]
    if strip is None or not 1 < len(strip) == len(panels) or len({each.tag for each in strip}) > 1:
        return ""
    tabs = [short_text(each, 40) or "" for each in strip if each.tag not in HEADINGS]
    is_strip = len(tabs) == len(panels) and all(tabs) and not any(map(is_figure, tabs))
    is_marked = strip.tag in ("ul", "ol") or strip[0].tag in ("button", "a") or _TAB_MARKUP.search(str(strip.attrib))
    return tabs[panels.index(panel)] if is_strip and is_marked else ""
