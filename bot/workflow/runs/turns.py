"""Many runs can wait on their sites at once, but only a few can use the processor and the database."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from matching.workers import CORES

AT_ONCE = 2 * CORES
"""One run stores its findings while a worker reconciles another's."""


class Turns:
    def __init__(self) -> None:
        self._free = threading.Semaphore(AT_ONCE)
        self._waiting: set[int] = set()

    @property
    def are_in_demand(self) -> bool:
        """Another run would only join the queue."""
        return len(self._waiting) > AT_ONCE

    @contextmanager
    def take(self) -> Iterator[None]:
        self._waiting.add(threading.get_ident())
        with self._free:
            self._waiting.discard(threading.get_ident())
            yield


TURNS = Turns()
