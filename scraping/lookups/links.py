"""Tells which of a page's links is a lookup's table, once next year's file has taken the place of this year's."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from lxml.html import HtmlElement

from scraping.page.text import text_of
from scraping.web.addresses import web_link

MOST_LINKS = 2000

_SHORT_YEARS = "|".join(f"{year}[-_/]?{year + 1}" for year in range(15, 49))
_YEAR = re.compile(rf"(?<!\d)(?:20[1-4]\d(?:[-_/– ]?(?:20)?[1-4]\d)?|{_SHORT_YEARS})(?!\d)")
_EDITION = re.compile(r"[-_ ](?:v\d+|final|updated?|revised|\(\d\))(?=[-_ .]|$)")


class Link(NamedTuple):
    url: str
    words: str


def links_in(root: HtmlElement, base: str) -> list[Link]:
    anchors = root.xpath("//a[@href]")[:MOST_LINKS]
    links = (Link(web_link(each.get("href"), base).partition("#")[0], text_of(each)[:200]) for each in anchors)
    return list(dict.fromkeys(link for link in links if link.url))


def is_dated(url: str) -> bool:
    return bool(_YEAR.search(unquote(urlsplit(url).path)))


def successor(url: str, words: str, links: Sequence[Link], taken: Collection[str]) -> str:
    """The address itself while it is linked, or else the one that differs only in its year, or else has its words.

    Blank if there is none. `taken` are the addresses of the source's other tables.
    """
    if any(link.url == url for link in links):
        return url
    others = [link for link in links if link.url not in taken]
    alike = {link.url for link in others if _undated_address(link.url) == _undated_address(url)}
    if later := [each for each in alike if year_of(each) >= year_of(url)]:
        return max(later, key=lambda each: (year_of(each), each))
    worded = {link.url for link in others if words and _undated_words(link.words) == _undated_words(words)} - alike
    return worded.pop() if len(worded) == 1 else ""


def _undated_address(url: str) -> tuple[str, str, str]:
    """The folders' numbers are the day of an upload, or a file's id."""
    parts = urlsplit(url)
    folders, _, name = unquote(parts.path).lower().rpartition("/")
    query = "" if "." in name and not name.endswith((".php", ".aspx")) else _YEAR.sub("", parts.query)
    return parts.netloc, re.sub(r"\d+", "", _YEAR.sub("", folders)), _EDITION.sub("", _YEAR.sub("", name)) + query


def _undated_words(words: str) -> list[str]:
    """Without a note such as "(PDF, 120 KB)"."""
    return re.findall(r"[^\W\d]+", re.sub(r"[(\[][^)\]]*(?:pdf|[km]b)[^)\]]*[)\]]", "", words.casefold()))


def year_of(url: str) -> str:
    """The last that it names, since a folder may be named for the year before."""
    years = [re.sub(r"^20(?=\d\d)", "", each)[:2] for each in _YEAR.findall(unquote(urlsplit(url).path))]
    return years[-1] if years else ""
