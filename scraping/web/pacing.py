"""The time and pages that a scrape may use, and its turns at what sources share: a host, a browser, a worker."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from scraping.config.schema import Limits
from scraping.errors import Stopped

CHECK_SECONDS = 0.5
"""The longest that any wait goes on without asking whether the scrape has been stopped."""

LONGEST_WAIT = 120
"""Seconds. A host that asks for a longer rest gets it, but no scrape stays to wait."""
LONGEST_REST = 6 * 3600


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


class Turns:
    """Lets a few threads in at once. Unlike a semaphore it keeps their order, and a wait can be called off."""

    def __init__(self, places: int) -> None:
        self._places = places
        self._line: list[threading.Event] = []
        """Those that are in, then those that wait."""
        self._lock = threading.Lock()

    @property
    def waiting(self) -> int:
        return max(len(self._line) - self._places, 0)

    @contextmanager
    def take(self, check: Callable[[], None]) -> Iterator[None]:
        """The wait ends if `check` raises."""
        turn = threading.Event()
        try:
            with self._lock:
                self._line.append(turn)
                self._let_in()
            while not turn.wait(CHECK_SECONDS):
                check()
            yield
        finally:
            with self._lock:
                self._line.remove(turn)
                self._let_in()

    def _let_in(self) -> None:
        for turn in self._line[: self._places]:
            turn.set()


class Pace:
    """One host's turns, shared by every source. Two requests are as far apart as the slower of them asks."""

    def __init__(self, host: str) -> None:
        self._host = host
        self._last_request = self._rest_until = float("-inf")
        self._last_delay = 0.0
        self._turns = Turns(1)
        self._lock = threading.Lock()

    def take_turn(self, delay: float, allowance: Allowance) -> None:
        allowance.check()
        arrived = time.monotonic()
        with self._turns.take(allowance.check_not_stopped):
            # Alone on the host, the scrape would have waited until then. Any longer is other sources' doing.
            own_turn = max(allowance.latest_requests.get(self._host, arrived) + delay, arrived)
            while True:
                wait = self._seconds_to_wait(delay)
                allowance.excuse(max(own_turn, self._rest_until), time.monotonic() + wait)
                if not wait:
                    break
                allowance.sleep(wait)
            self._last_request = allowance.latest_requests[self._host] = time.monotonic()
            self._last_delay = delay

    def rest(self, seconds: float) -> None:
        with self._lock:
            self._rest_until = max(self._rest_until, time.monotonic() + min(seconds, LONGEST_REST))

    def _seconds_to_wait(self, delay: float) -> float:
        now = time.monotonic()
        if (rest := self._rest_until - now) > LONGEST_WAIT:
            raise Stopped(f"{self._host} asked to be left alone for another {rest / 60:.0f} minutes (Retry-After)")
        return max(self._last_request + max(delay, self._last_delay) - now, rest, 0)
