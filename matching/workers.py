"""Child processes for heavy work, so that it uses every core, holds up no other thread, and can be ended."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing import forkserver, resource_tracker
from multiprocessing.connection import Connection
from typing import TypeVar, cast

from pebble import ProcessExpired, ProcessPool
from pebble.common.types import MultiprocessingContext

from matching.errors import IntakeError

Answer = TypeVar("Answer")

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
    """A pool that starts when it is first needed, and lasts as long as the process.

    Its work must write nothing, since it may be ended at any point and done again.
    """

    def __init__(self, module: str, size: int = CORES, *, in_background: bool = True) -> None:
        """`module` holds the work. Workers in the background give way to the process that answers people."""
        _preloaded.append(module)
        _PROCESSES.set_forkserver_preload(_preloaded)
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

    def _running_pool(self) -> ProcessPool:
        with self._lock:
            if self._pool is None:
                _start_fork_server()
                start = partial(_start_worker, in_background=self._in_background)
                pool = ProcessPool(self._size, initializer=start, context=cast(MultiprocessingContext, _PROCESSES))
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


def _start_pool(pool: ProcessPool) -> None:
    """Asking starts it. If the fork server is killed meanwhile, the pool is stopped, and so will be replaced."""
    try:
        _ = pool.active
    except BrokenExecutor:
        pool.stop()


def load_ahead(*modules: str) -> None:
    """Has these loaded for the workers to come, while this process goes on."""
    _PROCESSES.set_forkserver_preload([*_preloaded, *modules])
    _start_fork_server()


@contextmanager
def own_process(work: Callable[[Connection], None]) -> Iterator[Connection]:
    """For work that talks to its caller as it goes. Each has one end of a pipe, and the work ends with the block."""
    _start_fork_server()
    ours, theirs = _PROCESSES.Pipe()
    with ours:
        with theirs:
            process = _PROCESSES.Process(target=_work_alone, args=(work, theirs), daemon=True)
            process.start()
        try:
            yield ours
        except (EOFError, ConnectionError):
            raise WorkerDied from None
        finally:
            process.kill()
            process.join()


def _work_alone(work: Callable[[Connection], None], caller: Connection) -> None:
    _start_worker(in_background=True)
    work(caller)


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
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(0)
