"""Leaves out what stands among the courses and is none: heading rows, subheadings and "back to top" links."""

from collections.abc import Sequence

from lxml.html import HtmlElement

from scraping.detect.css import classes
from scraping.extract import vocabulary as words
from scraping.extract.vocabulary import has_award, plain
from scraping.page.text import HEADINGS
from scraping.web.addresses import web_link


def leads_away(link: HtmlElement) -> bool:
    href = link.get("href", "").strip()
    is_anchor = href.startswith("#") and not href.startswith(("#/", "#!"))
    return link.tag == "a" and not is_anchor and bool(web_link(href, "https://site.example/"))


def is_table_heading(row: HtmlElement) -> bool:
    return row.tag == "tr" and (row.find("td") is None or _spans_table(row) or _is_plain_heading(row))


def without_strays(selector: str, items: Sequence[HtmlElement], *, has_links: bool) -> str:
    """The selector, narrowed if any of its items is a stray."""
    condition = (has_links and _only_linked(items)) or _no_headings(items)
    return ", ".join(part + condition for part in selector.split(", "))


def _only_linked(items: Sequence[HtmlElement]) -> str:
    linked = {item: any(map(leads_away, item.iter("a"))) for item in items}
    unlinked = [item for item in items if not linked[item]]
    if not 0 < len(unlinked) < len(items) / 2:
        return ""
    usual = classes(next(filter(linked.get, items)))
    if not all(_is_marked_out(item, usual) for item in unlinked):
        return ""
    has_anchors = any(item.xpath("descendant-or-self::a[@href]") for item in unlinked)
    condition = "[href]:not([href^='#'])" if has_anchors else "[href]"
    return condition if items[0].tag == "a" else f":has(a{condition})"


def _no_headings(items: Sequence[HtmlElement]) -> str:
    headings = [item for item in items if is_table_heading(item)]
    condition = ""
    if not all(map(_is_plain_heading, headings)):
        condition += ":has(td + td)" if any(map(_spans_table, headings)) else ":has(td)"
    if any(map(_is_plain_heading, headings)):
        condition += ":not(:first-child)"
    return condition


def _is_marked_out(item: HtmlElement, usual: tuple[str, ...]) -> bool:
    """An item that only lacks its link is still a course."""
    is_stressed = next(item.iter("a", "b", "strong", "th", *HEADINGS), None) is not None and len(item) < 2
    return is_stressed or is_table_heading(item) or classes(item) != usual


def _spans_table(row: HtmlElement) -> bool:
    return len(row) == 1 and bool(row.xpath("td[@colspan > 1]"))


def _is_plain_heading(row: HtmlElement) -> bool:
    """A first row of ordinary cells that is bold, or names its columns."""
    below = row.getnext()
    if below is None or row.getprevious() is not None or row.find(".//a") is not None:
        return False
    text = " ".join(row.itertext())
    is_bold = len(row.xpath("td[.//b or .//strong]")) > len(below.xpath("td[.//b or .//strong]"))
    names_columns = words.NAME.search(plain(text)) or words.COURSES.search(plain(text))
    is_course = has_award(text) or words.SUBJECTS.search(plain(text)) or any(map(str.isdigit, text))
    return row.find("td") is not None and (is_bold or bool(names_columns and not is_course))
