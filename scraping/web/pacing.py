"""Taking turns at what sources share: a host, a browser, a worker."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from scraping.errors import Stopped
from scraping.web.allowance import CHECK_SECONDS, Allowance

LONGEST_WAIT = 120
"""Seconds. A host that asks for a longer rest gets it, but no scrape stays to wait."""
LONGEST_REST = 6 * 3600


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
