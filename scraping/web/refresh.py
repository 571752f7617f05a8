"""Where a page sends its visitors by a `Refresh` header or a `<meta http-equiv="refresh">`."""

import re

import regex
from lxml import etree

from scraping.web.addresses import web_link
from scraping.web.page import Page

LONGEST_WAIT = 30
"""Seconds. A page that waits longer is meant to be read, and then reloads itself or ends a session."""
FIRST_BYTES = 100_000

_REFRESH = re.compile(r"""\s*(\d{1,9})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(.*))""", re.IGNORECASE)
_MAY_REFRESH = regex.compile(rb"(?i)http-equiv\W{1,9}refresh")  # `re` takes ten times as long to ignore case.
# What stands in <noscript> is for visitors without scripts, and leads away from a page that is whole.
_STATED = etree.XPath("//meta[translate(@http-equiv, 'REFSH', 'refsh') = 'refresh'][not(ancestor::noscript)]/@content")


def refresh_target(page: Page, header: str) -> str:
    """The address to which the page has moved, or "" if it has not."""
    found = _REFRESH.match(header or _stated_in(page))
    if not found or int(found[1]) > LONGEST_WAIT:
        return ""
    target = web_link(found[2] or found[3] or found[4] or "", page.url).partition("#")[0]
    return "" if target == web_link(page.url) else target


def _stated_in(page: Page) -> str:
    start = page.body[:FIRST_BYTES]
    # Few pages have the tag, and the others are spared a parsing outside the workers.
    if "html" not in (page.content_type or "html").lower() or not _MAY_REFRESH.search(start):
        return ""
    root = etree.fromstring(Page(page.url, start, page.content_type).text.encode(), etree.HTMLParser(encoding="utf-8"))
    return "" if root is None else str(next(iter(_STATED(root)), ""))  # type: ignore[arg-type]
