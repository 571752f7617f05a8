"""Builds the tree of an HTML page as a browser does, with a cell in every column of a table's rows."""

import re
from collections import Counter
from copy import deepcopy

from lxml import etree
from lxml.html import HtmlElement, HTMLParser
from selectolax.lexbor import LexborHTMLParser

FILLER = "data-filler"
"""Marks an empty cell that was added after one that spans columns."""
WIDEST = 50
MOST_COPIED = 200_000
"""In elements, on one page."""
# The HTML5 rules look back over every open element at each tag, and copy each open <b> into every later paragraph.
# Past these limits that would take minutes, so the page stays as lxml read it.
MOST_UNCLOSED = 5000
MOST_UNCLOSED_FORMATTING = 100

# By itself, lxml.html calls into Python for every element that is touched, to give forms classes of their own.
_ONE_CLASS = etree.ElementDefaultClassLookup(element=HtmlElement)

_VOID = ("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr")
_METADATA = ("base", "link", "meta", "noscript", "script", "style", "template", "title")
_FORMATTING = ("b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u")
_FORMATTING_END = re.compile(rf"</(?:{'|'.join(_FORMATTING)})\s*>".encode(), re.IGNORECASE)
_TBODY = re.compile(rb"<tbody(?=[\s>])", re.IGNORECASE)
_WRITTEN = re.compile(r' data-written(?:="")?')
_BLOCK_IN_TEXT = ":is(a, b, i, u, h1, h2, h3, h4, h5, h6, address, pre) > :is(p, table, ul, dl, li, form, fieldset)"


class NestedTooDeeply(ValueError):
    """lxml stopped before the end of the page."""


class TooManySpans(ValueError):
    """Filling the tables would multiply the page's size."""


def parse_html(text: str) -> HtmlElement:
    """It has no `tbody` that the page did not write, so `table > tr` means what the markup says."""
    markup = text.encode()
    root, has_errors = _parse(markup)
    unclosed = _count_unclosed(root, markup)
    if not has_errors and unclosed <= 0 and not _has_content_in_head(root):
        return root
    unclosed_formatting = len(list(root.iter(*_FORMATTING))) - len(_FORMATTING_END.findall(markup))
    if unclosed > MOST_UNCLOSED or unclosed_formatting > MOST_UNCLOSED_FORMATTING or _has_loose_rows(root):
        return root
    return _mend(markup)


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


def _parse(markup: bytes) -> tuple[HtmlElement, bool]:
    """The tree, and whether lxml met a tag that it did not expect."""
    parser = HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, collect_ids=False)
    parser.set_element_class_lookup(_ONE_CLASS)
    root = etree.fromstring(markup, parser)
    levels = {error.level for error in parser.error_log}
    if etree.ErrorLevels.FATAL in levels:
        raise NestedTooDeeply
    if root is None:
        return parser.makeelement("html"), False
    after_the_end = list(root.itersiblings("*"))  # A browser reads on past </html>.
    for stray in after_the_end:
        root.extend(stray)
    return root, bool(levels or after_the_end)


def _count_unclosed(root: HtmlElement, markup: bytes) -> int:
    """Roughly: the elements that need an end tag, less the end tags. lxml reports few of those that are missing."""
    in_drawings = sum(map(_count_within, root.iter("svg")))
    needed = _count_within(root) - len(list(root.iter(*_VOID))) - in_drawings
    in_scripts = sum((script.text or "").count("</") for script in root.iter("script"))
    return needed - (markup.count(b"</") - in_scripts)


def _count_within(element: HtmlElement) -> int:
    return int(element.xpath("count(descendant::*)"))


def _has_content_in_head(root: HtmlElement) -> bool:
    """On a page with no `<body>` tag, lxml does not know that `<main>` or `<section>` ends the head."""
    return any(each.tag not in _METADATA for each in root.iterfind("head/*"))


def _has_loose_rows(root: HtmlElement) -> bool:
    """A reply that is only rows, for a script to put in a table. The HTML5 rules would drop their tags."""
    return root.find(".//table") is None and root.find(".//tr") is not None


def _mend(markup: bytes) -> HtmlElement:
    """Lexbor builds the tree and writes it out with every tag closed, for lxml to read."""
    document = LexborHTMLParser(_TBODY.sub(b"<tbody data-written", markup))
    # lxml would end a heading or a link at a block directly inside it, so such a block travels in a wrapper.
    for block in document.css(_BLOCK_IN_TEXT):
        block.insert_before(document.create_node("x-wrapper"))
        if (wrapper := block.prev) is not None:
            wrapper.insert_child(block)
            block.decompose()
    mended = _WRITTEN.sub("", (document.html or "").replace("<tbody>", "<tbody data-implied>"))
    root, _ = _parse(mended.encode())
    for body in root.iter("tbody"):
        if body.get("data-implied") is not None:
            body.tag = "x-wrapper"
    etree.strip_tags(root, "x-wrapper")
    return root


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
