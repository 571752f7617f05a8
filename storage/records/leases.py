"""Locks that hold across processes, and free themselves when their holder dies."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import uuid4
from weakref import WeakValueDictionary

from pymongo.database import Database
from pymongo.errors import DuplicateKeyError, PyMongoError

from matching.errors import IntakeError
from storage.connection import Document
from storage.outages import recognising_outages

log = logging.getLogger(__name__)

LEASE_SECONDS = 15.0
RETRY_SECONDS = 0.05


class LeaseUnavailable(IntakeError):
    """Another process holds the lease, or took it over."""


class Lease:
    def __init__(self, database: Database[Document], name: str, seconds: float) -> None:
        self._collection = database.leases
        self._seconds = seconds
        self._mine = {"_id": name, "holder": uuid4().hex}

    def take(self) -> bool:
        try:
            self._collection.update_one(
                {"_id": self._mine["_id"], "until": {"$lt": time.time()}},
                {"$set": {"holder": self._mine["holder"], "until": time.time() + self._seconds}},
                upsert=True,
            )
        except DuplicateKeyError:
            return False
        return True

    def renew(self) -> None:
        """Raises if the lease was lost, so call it before a write that only the holder may make."""
        started = time.monotonic()
        self._extend()
        if time.monotonic() - started > self._seconds / 2:
            self._extend()  # The first waited out an election, so the time that it wrote may have passed already.

    def keep_alive(self, released: threading.Event) -> None:
        while not released.wait(self._seconds / 5):
            try:
                self.renew()
            except LeaseUnavailable:
                return
            except PyMongoError:
                log.warning("Could not renew the lease %r", self._mine["_id"])

    def release(self) -> None:
        with suppress(PyMongoError):  # It runs out by itself.
            self._collection.delete_one(self._mine)

    def _extend(self) -> None:
        if not self._collection.update_one(self._mine, {"$set": {"until": time.time() + self._seconds}}).matched_count:
            raise LeaseUnavailable("Another process took over this work, and will finish it.")


class Leases:
    def __init__(self, database: Database[Document]) -> None:
        self._database = database
        self._turns: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self.seconds = LEASE_SECONDS

    @contextmanager
    def hold(self, name: str, wait: float = 0) -> Iterator[Lease]:
        deadline = time.monotonic() + wait
        busy = LeaseUnavailable("Other work on this source is taking long. Try again in a minute.")
        # Threads of one process queue here, so that only one of them polls the database.
        turn = self._turns.setdefault(name, threading.Lock())
        if not turn.acquire(timeout=wait):
            raise busy
        lease, released = Lease(self._database, name, self.seconds), threading.Event()
        try:
            while not lease.take():
                if time.monotonic() >= deadline:
                    raise busy
                time.sleep(RETRY_SECONDS)
            threading.Thread(target=lease.keep_alive, args=[released], name="lease", daemon=True).start()
            try:
                with recognising_outages():  # Work under a lease is left for the next holder, not given up.
                    yield lease
            finally:
                released.set()
                lease.release()
        finally:
            turn.release()
