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
from storage.connection import Document, recognising_outages
from storage.records.table import IDS_PER_QUERY, chunks

log = logging.getLogger(__name__)

LEASE_SECONDS = 15.0
RETRY_SECONDS = 0.05


class LeaseUnavailable(IntakeError):
    """Another process holds the lease, or took it over."""


class Lease:
    def __init__(self, database: Database[Document], name: str, seconds: float) -> None:
        self._collection = database.leases
        self._seconds = seconds
        self.name, self.holder = name, uuid4().hex
        self._mine = {"_id": name, "holder": self.holder}

    def take(self) -> bool:
        try:
            self._collection.update_one(
                {"_id": self.name, "until": {"$lt": time.time()}},
                {"$set": {"holder": self.holder, "until": time.time() + self._seconds}},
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
        self._held: set[Lease] = set()
        self._all_released = threading.Event()
        self._lock = threading.Lock()

    @contextmanager
    def hold(self, name: str, wait: float = 0) -> Iterator[Lease]:
        deadline = time.monotonic() + wait
        busy = LeaseUnavailable("Other work on this source is taking long. Try again in a minute.")
        # Threads of one process queue here, so that only one of them polls the database.
        turn = self._turns.setdefault(name, threading.Lock())
        if not turn.acquire(timeout=wait):
            raise busy
        lease = Lease(self._database, name, self.seconds)
        try:
            while not lease.take():
                if time.monotonic() >= deadline:
                    raise busy
                time.sleep(RETRY_SECONDS)
            try:
                # Work under a lease is left for the next holder, not given up.
                with self._keeping_alive(lease), recognising_outages():
                    yield lease
            finally:
                lease.release()
        finally:
            turn.release()

    @contextmanager
    def _keeping_alive(self, lease: Lease) -> Iterator[None]:
        """One thread renews them all, since each of hundreds of runs holds one."""
        with self._lock:
            if not self._held:
                self._all_released = threading.Event()
                threading.Thread(target=self._keep_alive, args=[self._all_released], name="leases", daemon=True).start()
            self._held.add(lease)
        try:
            yield
        finally:
            with self._lock:
                self._held.remove(lease)
                if not self._held:
                    self._all_released.set()

    def _keep_alive(self, all_released: threading.Event) -> None:
        started = time.monotonic()
        # A round that waited out an election is followed at once, since the time that it wrote may have passed.
        while not all_released.wait(started + self.seconds / 5 - time.monotonic()):
            started = time.monotonic()
            try:
                self._extend_all()
            except PyMongoError:
                log.warning("Could not renew the leases")

    def _extend_all(self) -> None:
        """A lease that another process has taken over has another holder, and is left alone."""
        with self._lock:
            held = list(self._held)
        for some in chunks(held, IDS_PER_QUERY):
            ours = {"_id": {"$in": [each.name for each in some]}, "holder": {"$in": [each.holder for each in some]}}
            self._database.leases.update_many(ours, {"$set": {"until": time.time() + self.seconds}})
