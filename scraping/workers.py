"""Child processes for heavy work, so that it uses every core, holds up no other thread, and can be ended.

There are two pools, `FOR_RUNS` and `FOR_PEOPLE`, so that a click never waits behind the runs. Only work
that mostly waits, as drafting does, gets a pool of its own for as long as it lasts.
"""

import atexit
import gc
import multiprocessing
import os
import signal
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache, partial
from multiprocessing import forkserver, resource_tracker
from multiprocessing.managers import BaseManager
from typing import Any, TypeVar, cast

from pebble import ProcessExpired, ProcessPool

from matching.errors import IntakeError

Answer = TypeVar("Answer")
Shared = TypeVar("Shared")

CORES = min(os.cpu_count() or 1, 8)
"""Those worth using. Each worker needs memory, and a container may be shown its host's cores."""
CHECK_SECONDS = 0.5
MOST_DEATHS = 3
MOST_ATTEMPTS = 20
"""More, since one worker's death also cuts short the work of the others."""

# Forking a process that has threads is unsafe. So workers are forked from a quiet one, which has their modules loaded.
if sys.platform == "win32":
    _PROCESSES = multiprocessing.get_context("spawn")
else:
    _PROCESSES = multiprocessing.get_context("forkserver")
_preloaded: list[str] = []


class WorkerDied(IntakeError):
    def __init__(self) -> None:
        super().__init__("The process doing this work kept dying. Check that the bot has enough memory.")


class TookTooLong(Exception):
    """The work ran for longer than it was allowed, and was ended."""


class Workers:
    """A pool that starts when it is first needed, and lasts until it is closed or the process ends.

    Its work must write nothing, since it may be ended at any point and done again.
    """

    def __init__(self, size: int = CORES, *, in_background: bool = True) -> None:
        """Workers in the background give way to the process that answers people."""
        self._size, self._in_background = size, in_background
        self._pool: ProcessPool | None = None
        self._lock = threading.Lock()

    def warm_up(self) -> None:
        """Has the workers' modules loaded in the background, for work that is about to come."""
        if self._pool is None:
            _start_fork_server()

    def run(
        self, work: Callable[[], Answer], check: Callable[[], None] = lambda: None, seconds: float | None = None
    ) -> Answer:
        """The work is ended if `check` raises, or once it has run for that many seconds. It must pickle."""
        deaths = 0
        for _ in range(MOST_ATTEMPTS):
            pool = self._running_pool()
            try:
                return self._wait_for(pool, work, check, seconds)
            except (ProcessExpired, BrokenExecutor) as error:
                # A worker that was killed may have been holding the pipe that they all share.
                self._retire(pool)
                if isinstance(error, ProcessExpired) and (deaths := deaths + 1) == MOST_DEATHS:
                    break
        raise WorkerDied

    def close(self) -> None:
        """Returns once its workers have ended."""
        with self._lock:
            pool, self._pool = self._pool, None
        if pool:
            pool.stop()
            pool.join()

    def _running_pool(self) -> ProcessPool:
        with self._lock:
            if self._pool is None:
                _start_fork_server()
                start = partial(_start_worker, in_background=self._in_background)
                pool = ProcessPool(self._size, initializer=start, context=cast(Any, _PROCESSES))
                # Ctrl-C reaches only the main thread, where it would leave a worker half made.
                with ThreadPoolExecutor(1) as thread:
                    thread.submit(_start_pool, pool).result()
                self._pool = pool
            return self._pool

    def _retire(self, pool: ProcessPool) -> None:
        """A pool that has broken leaves the rest of its workers running."""
        with self._lock:
            if pool is self._pool:
                self._pool = None
                pool.stop()
                threading.Thread(target=pool.join, name="ending workers", daemon=True).start()

    def _wait_for(
        self, pool: ProcessPool, work: Callable[[], Answer], check: Callable[[], None], seconds: float | None
    ) -> Answer:
        try:
            future = pool.schedule(work, timeout=seconds)
        except RuntimeError:  # The pool has broken, or another thread has just stopped it.
            raise BrokenExecutor from None
        try:
            while not future.done():
                check()
                if not pool.active:
                    raise BrokenExecutor
                with suppress(TimeoutError):
                    future.exception(CHECK_SECONDS)
            return future.result()
        except TimeoutError:
            raise TookTooLong from None
        finally:
            future.cancel()


FOR_RUNS = Workers(size=CORES + 2)
"""Parses pages and reconciles. No scrape takes more than a worker for each core, so a costly one leaves some free."""
FOR_PEOPLE = Workers(size=max(CORES, 3), in_background=False)
"""Does what someone is waiting for, such as checking a click."""


@atexit.register
def _end_workers() -> None:
    """Pebble's own ending misses a worker that it is just replacing, and Python would wait for that one for ever."""
    FOR_RUNS.close()
    FOR_PEOPLE.close()


def preload(*modules: str) -> None:
    """Has workers born with these modules loaded. It has no effect once the first has been started or warmed up."""
    _preloaded.extend(modules)
    _PROCESSES.set_forkserver_preload(_preloaded)


def load_ahead(*modules: str) -> None:
    """Has these loaded for the workers to come, while this process goes on."""
    preload(*modules)
    _start_fork_server()


@contextmanager
def shared_with_workers(target: Shared) -> Iterator[Shared]:
    """A proxy to put in a piece of work. The public methods that a worker calls on it run in a thread here."""
    _shared[id(target)] = target
    try:
        yield _manager().proxy(id(target))
    finally:
        del _shared[id(target)]


class _Manager(BaseManager):
    proxy: Callable[[int], Any]


_shared: dict[int, object] = {}
# The reference is weak because a worker that is killed never releases its proxy.
_Manager.register("proxy", lambda key: weakref.proxy(_shared[key]))


@cache
def _manager() -> _Manager:
    """It listens on a private local socket, and answers only processes that have this one's key."""
    server = _Manager().get_server()
    threading.Thread(target=server.serve_forever, name="answering workers", daemon=True).start()
    manager = _Manager(server.address)
    manager.connect()
    return manager


def _start_pool(pool: ProcessPool) -> None:
    """Asking starts it. If the fork server is killed meanwhile, the pool is stopped, and so will be replaced."""
    try:
        _ = pool.active
    except BrokenExecutor:
        pool.stop()


def _start_fork_server() -> None:
    """It is born deaf to Ctrl-C, which would otherwise print its traceback if it came during the imports."""
    if sys.platform == "win32":
        return
    # It is started with `python -c`, which would import a stray file of the current folder in place of a library.
    os.environ["PYTHONSAFEPATH"] = "1"
    resource_tracker.ensure_running()  # First, since starting it lets the signal through again.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        forkserver.ensure_running()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker(*, in_background: bool) -> None:
    # The pool's own handler would wait for a call into C to return.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if in_background and sys.platform != "win32":
        os.nice(10)
    gc.freeze()  # Collecting among the loaded modules would copy the memory that the workers share.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(0)
