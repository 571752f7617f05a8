"""One visit to a site, by plain requests or by the browser, which is started only when a page needs it."""

import shutil
import threading
import time
from contextlib import ExitStack, closing
from importlib.util import find_spec
from typing import TYPE_CHECKING

from scraping.config.schema import Layout
from scraping.config.source import Source
from scraping.errors import Stopped
from scraping.web.fetcher import Fetcher, Request, Web
from scraping.web.page import Page

if TYPE_CHECKING:
    from scraping.web.browser import Chromium

BROWSER_TURN_SECONDS = 60
"""After this long, a visit gives up its browser between two pages if others are waiting for one."""

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "chrome")


def find_chromium() -> str:
    """The program's path. Raises Stopped, saying what to install."""
    if find_spec("playwright") is None:
        raise Stopped("A page that needs a browser needs Playwright: pip install 'intake-watcher[browser]'")
    if program := next(filter(None, map(shutil.which, _PROGRAMS)), None):
        return program
    raise Stopped("A page that needs a browser needs Chromium on PATH")


def has_browser() -> bool:
    try:
        return bool(find_chromium())
    except Stopped:
        return False


class Visit:
    """It has its own cookies, connections and allowance."""

    def __init__(self, web: Web, source: Source, cancelled: threading.Event) -> None:
        self.fetcher = Fetcher(web, source, cancelled)
        self._browsers, self._limits = web.browsers, source.limits
        self._chromium: Chromium | None = None
        self._browser_turn = ExitStack()
        self._turn_ends = 0.0

    def get(self, request: Request, layout: Layout, known: Page | None = None) -> Page:
        if not layout.browser:
            return self.fetcher.fetch(request, known)
        page = self.fetcher.fetch(request)
        if time.monotonic() > self._turn_ends and self._browsers.waiting:
            self.close_browser()
        self._chromium = self._chromium or self._start_browser()
        return self._chromium.render(page, request.url, layout)

    def close_browser(self) -> None:
        self._chromium = None
        self._browser_turn.close()

    def close(self) -> None:
        self.fetcher.allowance.stop("The scrape was stopped")  # The browser waits for the requests that it has made.
        self.close_browser()
        self.fetcher.close()

    def _start_browser(self) -> "Chromium":
        program = find_chromium()
        from scraping.web.browser import Chromium

        allowance, arrived = self.fetcher.allowance, time.monotonic()
        self._browser_turn.enter_context(self._browsers.take(allowance.check_not_stopped))
        allowance.excuse(arrived, time.monotonic())
        self._turn_ends = time.monotonic() + BROWSER_TURN_SECONDS
        return self._browser_turn.enter_context(closing(Chromium(program, self.fetcher, self._limits)))
