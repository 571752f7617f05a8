"""Fetches the style sheets that pages link to, each once in a scrape, since they say what a visitor cannot see."""

import re
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import islice

import regex
from lxml import etree

from scraping.crawl.cache import ParsedPage, ScrapeCache
from scraping.errors import PageFailed, PageMissing, PageRefused, TryAgain
from scraping.page.styles import condense_style_sheet
from scraping.web.addresses import host_of, web_link
from scraping.web.fetcher import Fetcher
from scraping.web.page import Page

MOST_ON_A_PAGE = 30
MOST_REQUESTS = 60
MOST_FAILURES = 5
"""Past either, the rest of the scrape makes do with the copies that it has."""
MOST_COPIES = 200
LARGEST_SHEET = 3_000_000

_MAY_LINK = regex.compile(rb"(?i)stylesheet")
# Comments and scripts are matched so that the links within them are passed over.
_TAGS = re.compile(
    rb"<(?:!--.*?(?:-->|\Z)|(script|noscript|template)\b.*?(?:</\1|\Z)|((?:link|base)\s[^<>]*>))",
    re.IGNORECASE | re.DOTALL,
)
_IMPORT = re.compile(r"""@import\s*(?:url\(\s*)?["']?([^"')\s;]{1,2000})["']?\s*\)?\s*(?:all|screen)?\s*;""")
_VERSION = re.compile(r"\?.*|(?<=[._/-])[a-zA-Z]*\d[a-zA-Z\d]*(?=[._/-])")


class StyleSheets:
    """A sheet that fails is replaced by its last good copy, or else text that it hides would seem to be new."""

    def __init__(self, fetcher: Fetcher, read: Callable[[str], ParsedPage], cache: ScrapeCache | None) -> None:
        self._fetcher, self._read, self._cache = fetcher, read, cache
        self._sheets: dict[str, str | PageRefused] = {}
        self._copies: dict[str, str] | None = None
        self._requests = self._failures = 0
        self._lock = threading.RLock()

    def at(self, links: Sequence[str], page_url: str) -> tuple[str, ...]:
        """Their rules. Raises if the page cannot be believed without one that is down, and has never been read."""
        with self._lock:
            sheets = [self._sheet(link) for link in links]
        if failure := next((sheet for sheet in sheets if isinstance(sheet, PageRefused)), None):
            raise PageRefused(page_url, f"was not read, as its style sheet {failure}")
        return tuple(sheet for sheet in sheets if sheet and isinstance(sheet, str))

    def remember(self) -> None:
        if self._cache and self._sheets:
            # One that is still down in the next run is what visitors lack too, and pages are then read without it.
            latest = {link: sheet if isinstance(sheet, str) else "" for link, sheet in self._sheets.items()}
            copies = self._last_copies()
            older = [(link, sheet) for link, sheet in copies.items() if link not in latest]
            if (kept := dict([*latest.items(), *older][:MOST_COPIES])) != copies:
                self._cache.remember("style sheets", kept)

    def _sheet(self, link: str) -> str | PageRefused:
        if link not in self._sheets:
            self._sheets[link] = ""  # For a sheet that imports itself.
            if host_of(link) in self._fetcher.site:
                self._sheets[link] = self._download(link)
        return self._sheets[link]

    def _download(self, link: str) -> str | PageRefused:
        if self._requests >= MOST_REQUESTS or self._failures >= MOST_FAILURES:
            return self._copy_of(link) or ""
        self._requests += 1
        try:
            sheet = self._read(link)
            return "\n".join([*self.at(sheet.links, link), sheet.css]).strip()
        except PageFailed as failure:
            self._failures += isinstance(failure, PageMissing | PageRefused)
            if (copy := self._copy_of(link)) is not None:
                return copy
            if isinstance(failure, TryAgain):
                if self._cache:
                    return failure
                self._fetcher.warnings.add(f"The style sheet {failure}, so text that it hides may have been read.")
            return ""

    def _copy_of(self, link: str) -> str | None:
        """A sheet's address often changes with each release of the site."""
        copies, unversioned = self._last_copies() | self._good_sheets(), _VERSION.sub("", link)
        alike = (sheet for other, sheet in copies.items() if _VERSION.sub("", other) == unversioned)
        return copies[link] if link in copies else next(alike, None)

    def _good_sheets(self) -> dict[str, str]:
        first = islice(self._sheets.items(), MOST_COPIES)
        return {link: sheet for link, sheet in first if sheet and isinstance(sheet, str)}

    def _last_copies(self) -> dict[str, str]:
        if self._copies is None:
            self._copies = self._cache.recall("style sheets") if self._cache else {}
        return self._copies


def sheet_links(page: Page) -> list[str]:
    """Those that apply on a screen. It reads only the tags that matter, since it runs outside the workers."""
    if not _MAY_LINK.search(page.body):
        return []
    base, links = page.url, []
    for tag in filter(None, (found[2] for found in _TAGS.finditer(page.body))):
        name, href = _target_of(tag[:4000])
        if name == "base":
            base = web_link(href, page.url) or base
        elif href:
            links.append(href)
    return list(dict.fromkeys(filter(None, (web_link(href, base) for href in links[:MOST_ON_A_PAGE]))))


def parse_style_sheet(sheet: Page) -> ParsedPage:
    if sheet.body.lstrip().startswith(b"<") or len(sheet.body) > LARGEST_SHEET:
        raise PageMissing(sheet.url, "is a web page, or is too large for a style sheet")
    css = sheet.text
    imports = (web_link(link, sheet.url) for link in _IMPORT.findall(css.partition("{")[0])[:MOST_ON_A_PAGE])
    return ParsedPage(sheet.url, links=list(filter(None, imports)), css=condense_style_sheet(css))


@lru_cache(maxsize=4096)
def _target_of(tag: bytes) -> tuple[str, str]:
    """The tag's name, and its address if it is the page's base or a sheet in use."""
    root = etree.fromstring(b"<" + tag, etree.HTMLParser(encoding="utf-8"))
    for element in () if root is None else root.iter("link", "base"):
        is_for_screens = {"all", "screen"} & set(re.split(r"\s*,\s*", element.get("media", "").lower() or "all"))
        roles = element.get("rel", "").lower().split()
        is_in_use = "stylesheet" in roles and "alternate" not in roles and element.get("disabled") is None
        if element.tag == "base" or (is_in_use and is_for_screens):
            return str(element.tag), element.get("href", "")
    return "", ""
