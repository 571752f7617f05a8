"""When the next request may go: each host's pace, and each scrape's allowance."""

import threading
import time

from scraping.config.sections import Limits
from scraping.errors import Stopped

LONGEST_WAIT = 120
"""Seconds. A host that asks for a longer rest gets it, but no scrape stays to wait."""
LONGEST_REST = 6 * 3600


class Allowance:
    """The time and pages that one scrape has left, and what it has used."""

    def __init__(self, limits: Limits, cancelled: threading.Event) -> None:
        self.pages = 0
        self.bytes = 0
        self._limits = limits
        self._cancelled = cancelled
        self._deadline = time.monotonic() + limits.minutes * 60
        self._stopped = ""
        self._lock = threading.Lock()

    def count_page(self) -> None:
        with self._lock:
            if self.pages >= self._limits.pages:
                raise Stopped(f"The scrape needs more than {self._limits.pages:,} pages (limits.pages)")
            self.pages += 1

    def count_bytes(self, size: int) -> None:
        with self._lock:
            self.bytes += size

    def stop(self, reason: str) -> None:
        """End the scrape for all its threads."""
        self._stopped = self._stopped or reason

    def check(self, waiting: float = 0) -> None:
        if self._cancelled.is_set():
            raise Stopped("The scrape was cancelled")
        if self._stopped:
            raise Stopped(self._stopped)
        if time.monotonic() + waiting > self._deadline:
            raise Stopped(f"The scrape needs more than {self._limits.minutes:g} minutes (limits.minutes)")

    def sleep(self, seconds: float) -> None:
        self.check(seconds)
        self._cancelled.wait(seconds)
        self.check()


class Pace:
    """One host's turns, shared by every source. Two requests are as far apart as the slower of them asks."""

    def __init__(self, host: str) -> None:
        self._host = host
        self._last_request = self._rest_until = float("-inf")
        self._last_delay = 0.0
        self._lock = threading.Lock()

    def take_turn(self, delay: float, allowance: Allowance) -> None:
        allowance.check()
        while (wait := self._try_turn(delay)) > 0:
            allowance.sleep(wait)

    def rest(self, seconds: float) -> None:
        with self._lock:
            self._rest_until = max(self._rest_until, time.monotonic() + min(seconds, LONGEST_REST))

    def _try_turn(self, delay: float) -> float:
        with self._lock:
            now = time.monotonic()
            if (rest := self._rest_until - now) > LONGEST_WAIT:
                raise Stopped(f"{self._host} asked to be left alone for another {rest / 60:.0f} minutes (Retry-After)")
            wait = max(self._last_request + max(delay, self._last_delay) - now, rest)
            if wait <= 0:
                self._last_request, self._last_delay = now, delay
            return wait
