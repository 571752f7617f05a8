"""Failures that a test has ordered for coming calls."""

import threading
from dataclasses import dataclass


@dataclass
class Fault:
    method: str  # or "*"
    times: float
    error: str | None = None
    status: int = 200
    retry_after: int = 1
    accepted: bool = False  # the call takes effect, whatever its reply says
    hang_up: bool = False
    seconds: float = 0  # before the reply


class Faults:
    def __init__(self):
        self._waiting = []
        self._lock = threading.Lock()

    def add(self, fault):
        with self._lock:
            self._waiting.append(fault)

    def clear(self):
        with self._lock:
            self._waiting.clear()

    def take(self, method):
        with self._lock:
            for fault in self._waiting:
                if fault.times > 0 and fault.method in (method, "*"):
                    fault.times -= 1
                    return fault
        return None
