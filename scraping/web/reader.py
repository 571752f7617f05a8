"""Chooses between a plain request and the browser, which is started only when a page needs it."""

import shutil
from importlib.util import find_spec
from typing import TYPE_CHECKING

from scraping.config.sections import Layout, Limits
from scraping.errors import Stopped
from scraping.web.fetcher import Fetcher, Request
from scraping.web.page import Page

if TYPE_CHECKING:
    from scraping.web.chromium import Chromium

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "chrome")


def find_chromium() -> str:
    """The program's path. Raises Stopped, saying what to install."""
    if find_spec("playwright") is None:
        raise Stopped("A page that needs a browser needs Playwright: pip install 'intake-watcher[browser]'")
    if program := next(filter(None, map(shutil.which, _PROGRAMS)), None):
        return program
    raise Stopped("A page that needs a browser needs Chromium on PATH")


class PageReader:
    def __init__(self, fetcher: Fetcher, limits: Limits) -> None:
        self.fetcher = fetcher
        self.keep = fetcher.keep
        self.quotes_values = False
        """Whether rows are to carry the words around their values."""
        self._limits = limits
        self._chromium: Chromium | None = None

    def get(self, request: Request, layout: Layout) -> Page:
        page = self.fetcher.fetch(request)
        if not layout.browser:
            return page
        if self._chromium is None:
            program = find_chromium()
            from scraping.web.chromium import Chromium

            self._chromium = Chromium(program, self.fetcher, self._limits)
        return self._chromium.render(page, request.url, layout)

    def close(self) -> None:
        if self._chromium:
            self._chromium.close()
        self.fetcher.close()
