"""The time and pages that one scrape may use."""

import threading
import time

from scraping.config.sections import Limits
from scraping.errors import Stopped

CHECK_SECONDS = 0.5
"""The longest that any wait goes on without asking whether the scrape has been stopped."""


class Allowance:
    """What one scrape has left, and what it has used. Time that other sources cost it is given back."""

    def __init__(self, limits: Limits, cancelled: threading.Event) -> None:
        self.pages = 0
        self.bytes = 0
        self.latest_requests: dict[str, float] = {}
        """When it last asked each host."""
        self._limits = limits
        self._cancelled = cancelled
        self._excused_until = time.monotonic()
        self._deadline = self._excused_until + limits.minutes * 60
        self._stopped = ""
        self._lock = threading.Lock()

    @property
    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def count_page(self) -> None:
        with self._lock:
            if self.pages >= self._limits.pages:
                raise Stopped(f"The scrape needs more than {self._limits.pages:,} pages (limits.pages)")
            self.pages += 1

    def count_bytes(self, size: int) -> None:
        with self._lock:
            self.bytes += size

    def excuse(self, start: float, end: float) -> None:
        """That time went on waiting for other sources. It is given back once, however many threads waited."""
        with self._lock:
            if end > (start := max(start, self._excused_until)):
                self._deadline += end - start
                self._excused_until = end

    def stop(self, reason: str) -> None:
        """End the scrape for all its threads."""
        self._stopped = self._stopped or reason

    def check_not_stopped(self) -> None:
        """For a wait that will be excused, so cannot run out of time."""
        if self._cancelled.is_set():
            raise Stopped("The scrape was cancelled")
        if self._stopped:
            raise Stopped(self._stopped)

    def check(self, waiting: float = 0) -> None:
        self.check_not_stopped()
        if waiting > self.seconds_left:
            raise self.out_of_time()

    def out_of_time(self) -> Stopped:
        return Stopped(f"The scrape needs more than {self._limits.minutes:g} minutes (limits.minutes)")

    def sleep(self, seconds: float) -> None:
        self.check(seconds)
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self._cancelled.wait(min(left, CHECK_SECONDS))
            self.check_not_stopped()
