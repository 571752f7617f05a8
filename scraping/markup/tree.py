"""Builds the tree of an HTML page as a browser does, for lxml to select from."""

import re

from lxml import etree
from lxml.html import HtmlElement, HTMLParser
from selectolax.lexbor import LexborHTMLParser

# The HTML5 rules look back over every open element at each tag, and copy each open <b> into every later paragraph.
# Past these limits that would take minutes, so the page stays as lxml read it.
MOST_UNCLOSED = 5000
MOST_UNCLOSED_FORMATTING = 100

# By itself, lxml.html calls into Python for every element that is touched, to give forms classes of their own.
_ONE_CLASS = etree.ElementDefaultClassLookup(element=HtmlElement)

_VOID = ("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr")
_FORMATTING = ("b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u")
_FORMATTING_END = re.compile(rf"</(?:{'|'.join(_FORMATTING)})\s*>".encode(), re.IGNORECASE)
_TBODY = re.compile(rb"<tbody(?=[\s>])", re.IGNORECASE)
_WRITTEN = re.compile(r' data-written(?:="")?')
_BLOCK_IN_TEXT = ":is(a, b, i, u, h1, h2, h3, h4, h5, h6, address, pre) > :is(p, table, ul, dl, li, form, fieldset)"


class NestedTooDeeply(ValueError):
    """lxml stopped before the end of the page."""


def parse_html(text: str) -> HtmlElement:
    """It has no `tbody` that the page did not write, so `table > tr` means what the markup says."""
    markup = text.encode()
    root, has_errors = _parse(markup)
    unclosed = _count_unclosed(root, markup)
    if not has_errors and unclosed <= 0:
        return root
    unclosed_formatting = len(list(root.iter(*_FORMATTING))) - len(_FORMATTING_END.findall(markup))
    if unclosed > MOST_UNCLOSED or unclosed_formatting > MOST_UNCLOSED_FORMATTING or _has_loose_rows(root):
        return root
    return _mend(markup)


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
