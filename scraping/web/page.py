"""A page as it was downloaded, and its readings as text, HTML and JSON."""

from dataclasses import dataclass, field
from typing import Any

import lxml.html
import orjson
from lxml import etree
from parsel import Selector
from w3lib.encoding import html_to_unicode

from scraping.errors import PageFailed
from scraping.web.addresses import web_link

_BASE = etree.XPath("string(/html/head/base/@href)", smart_strings=False)


@dataclass
class Page:
    url: str
    """Where the last redirect led."""
    body: bytes
    content_type: str = ""
    validators: dict[str, str] = field(default_factory=dict)
    """The headers that ask whether a freshly downloaded page has changed."""
    next_url: str = ""
    """From a `Link: rel=next` header."""
    # Not a cached_property: before Python 3.12 that holds one lock for all pages, so threads would parse in turn.
    _html: lxml.html.HtmlElement | None = field(default=None, init=False, repr=False)

    @property
    def text(self) -> str:
        return html_to_unicode(self.content_type, self.body)[1]

    @property
    def html(self) -> lxml.html.HtmlElement:
        if self._html is None:
            parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, collect_ids=False)
            root = etree.fromstring(self.text.encode().replace(b"\0", b""), parser)
            if any(error.level == etree.ErrorLevels.FATAL for error in parser.error_log):
                raise PageFailed(self.url, "is nested too deeply to be read to its end")
            self._html = parser.makeelement("html") if root is None else root
        return self._html

    @property
    def selector(self) -> Selector:
        return Selector(root=self.html, type="html")

    @property
    def base_url(self) -> str:
        """What the links of an HTML page are relative to."""
        return web_link(str(_BASE(self.html)), self.url) or self.url

    @property
    def json(self) -> Any:
        try:
            return orjson.loads(self.text)
        except orjson.JSONDecodeError as error:
            raise PageFailed(self.url, f"is not JSON ({error.msg})") from None
