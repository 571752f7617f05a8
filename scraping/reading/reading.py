"""What is read from a page, in plain values that can leave a worker and be kept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from scraping.config.sections import Layout
from scraping.extract.locators import Row
from scraping.web.fetcher import Request
from scraping.web.page import Page
from scraping.web.secrets import Echoes


@dataclass
class Reading:
    url: str
    """Where the last redirect led."""
    rows: list[Row] = field(default_factory=list)
    links: Sequence[str] = ()
    """To the lists of an index, or to other sitemaps."""
    total: int | None = None
    onward: str = ""
    """The next link or cursor."""
    is_cut_off: bool = False
    batches: int = 1
    warnings: Sequence[str] = ()
    next_url: str = ""
    """From a `Link: rel=next` header. It can change while the page does not, so the reader fills it in."""


class Reader(Protocol):
    quoting: Echoes | None
    """Given if rows are to carry the words around their values: what to blank out of those words."""

    def read(self, request: Request, layout: Layout, parse: Callable[[Page], Reading], about: object) -> Reading:
        """`parse` must pickle. `about` is plain data: whatever it depends on besides the page and the source."""
