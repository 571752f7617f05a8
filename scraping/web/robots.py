"""What each site's robots.txt allows, remembered between scrapes."""

import time
from collections.abc import Callable

from protego import Protego

from scraping.web.allowance import Allowance
from scraping.web.pacing import Turns

AGENT = "IntakeWatcher"
KEEP_SECONDS = 3600
MAX_CHARACTERS = 512 * 1024
"""As much as RFC 9309 asks a crawler to read."""


class Robots:
    """The rules of one origin."""

    def __init__(self) -> None:
        self._rules = Protego.parse("")
        self._expires = float("-inf")
        self._downloading = Turns(1)

    def refresh(self, download: Callable[[], str], allowance: Allowance) -> None:
        if (arrived := time.monotonic()) <= self._expires:
            return
        with self._downloading.take(allowance.check_not_stopped):
            allowance.excuse(arrived, time.monotonic())
            if time.monotonic() > self._expires:
                self._rules = Protego.parse(download()[:MAX_CHARACTERS])
                self._expires = time.monotonic() + KEEP_SECONDS

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, AGENT)

    @property
    def crawl_delay(self) -> float:
        return self._rules.crawl_delay(AGENT) or 0
