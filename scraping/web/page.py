"""A page as it was downloaded, and its readings as text, HTML and JSON."""

from dataclasses import dataclass, field
from typing import Any

import orjson
from lxml.html import HtmlElement
from w3lib.encoding import html_to_unicode

from matching.lazy import cached_property
from scraping.errors import PageFailed
from scraping.page.styles import apply_style_sheets
from scraping.page.tree import NestedTooDeeply, TooManySpans, fill_spans, parse_html
from scraping.web.addresses import web_link


@dataclass
class Page:
    url: str
    """Where the last redirect led."""
    body: bytes
    content_type: str = ""
    validators: dict[str, str] = field(default_factory=dict)
    """The headers that ask whether it has changed."""
    next_url: str = ""
    """From a `Link: rel=next` header."""
    is_rendered: bool = False
    """It comes from the browser."""
    batches: int = 1
    """More than one if a "load more" button added to it."""
    data_urls: tuple[str, ...] = ()
    """The addresses from which its scripts got data, in the browser."""
    is_unchanged: bool = False
    """The site said that it is as it was, and sent no body."""
    style_sheets: tuple[str, ...] | None = None
    """What matters of those that it links to, once they have been fetched."""

    @property
    def text(self) -> str:
        return html_to_unicode(self.content_type, self.body)[1].replace("\0", "")

    @cached_property
    def html(self) -> HtmlElement:
        """As a browser builds it."""
        try:
            root = parse_html(self.text)
            fill_spans(root)
        except NestedTooDeeply:
            raise PageFailed(self.url, "is nested too deeply to be read to its end") from None
        except TooManySpans:
            raise PageFailed(self.url, "has tables whose cells span too many rows to be read") from None
        apply_style_sheets(root, self.style_sheets or ())
        return root

    @property
    def base_url(self) -> str:
        """What the links of an HTML page are relative to."""
        stated = next(filter(None, (base.get("href") for base in self.html.iter("base"))), "")
        return web_link(stated, self.url) or self.url

    @property
    def json(self) -> Any:
        try:
            return orjson.loads(self.text)
        except orjson.JSONDecodeError as error:
            raise PageFailed(self.url, f"is not JSON ({error.msg})") from None
