"""One tick of the scheduler: queue what is due, revive what died, and start what there is room for.

Due times live in the sources' own documents and are claimed atomically, so any number of processes may tick.
"""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from bot.workflow.context import Context, DatabaseDown, digest_of
from bot.workflow.runs.perform import hand_back, perform, revive
from bot.workflow.runs.wrap_up import advance_schedule
from matching.model.run import Run, Trigger
from matching.model.source import SourceState

log = logging.getLogger(__name__)

TERMINAL_PATIENCE = timedelta(minutes=1)
LATE = timedelta(hours=1)
CATCH_UP_GAP = timedelta(minutes=1)
CATCH_UP_WINDOW = timedelta(hours=2)


class _Worker(NamedTuple):
    run: Run
    thread: threading.Thread
    stop: threading.Event


class Scheduler:
    def __init__(self, context: Context, parallel: int) -> None:
        self._context = context
        self._parallel = parallel
        self._workers: dict[str, _Worker] = {}
        self._lock = threading.Lock()
        self._stopped = False

    def tick(self) -> None:
        self._queue_due_sources()
        self._watch_started_runs()
        self.start_runs()

    def start_runs(self) -> None:
        with self._lock:
            while not self._stopped and (run := self._next_run()):
                stop = threading.Event()
                thread = threading.Thread(target=self._work, args=[run, stop], name=f"run-{run.id}", daemon=True)
                self._workers[run.id] = _Worker(run, thread, stop)
                thread.start()

    def wait(self, seconds: float) -> bool:
        """Wait for the runs in progress. True if none is left."""
        deadline = time.monotonic() + seconds
        with self._lock:
            threads = [worker.thread for worker in self._workers.values()]
        for thread in threads:
            thread.join(max(deadline - time.monotonic(), 0))
        return not self._workers

    def stop(self, grace: float) -> None:
        """Runs that are reconciling finish. Those still scraping are handed back for the next process."""
        with self._lock:
            self._stopped = True
            workers = list(self._workers.values())
        for worker in workers:
            worker.stop.set()
        if not self.wait(grace):
            # One is stuck on a slow site. Left as it is, it would count as a run whose process had died.
            with suppress(DatabaseDown):
                for worker in workers:
                    hand_back(self._context, replace(worker.run, attempt=worker.run.attempt + 1))

    def _queue_due_sources(self) -> None:
        context, now = self._context, self._context.now()
        for state, due, start in _spread_out(context.store.sources.due(now), now):
            # The id is made from the due time, so a second process or a restart cannot queue it again.
            run = Run(digest_of(state.id, due.isoformat())[:12], state.id, Trigger.SCHEDULE, now, start)
            if context.store.runs.request(run) or context.store.runs.get(run.id):
                with _contained(state.id):
                    advance_schedule(context, state)

    def _watch_started_runs(self) -> None:
        runs = self._context.store.runs
        # A terminal starts its own run at once. If that is still waiting, the terminal has died.
        for run in [*runs.started(), *runs.ready(Trigger.TERMINAL, self._context.now() - TERMINAL_PATIENCE)]:
            if not (worker := self._workers.get(run.id)):
                with _contained(run.source):
                    revive(self._context, run)
            elif run.cancelled_by:
                worker.stop.set()

    def _next_run(self) -> Run | None:
        busy = [worker.run.trigger for worker in self._workers.values()]
        if len(busy) >= self._parallel:
            return None
        # The backlog leaves one place free, so that a person never waits behind it.
        has_room = sum(trigger is not Trigger.PERSON for trigger in busy) < max(self._parallel - 1, 1)
        for trigger in (Trigger.PERSON, Trigger.SWEEP, Trigger.SCHEDULE) if has_room else (Trigger.PERSON,):
            ready = self._context.store.runs.ready(trigger, self._context.now(), limit=len(busy) + 1)
            if run := next((run for run in ready if run.id not in self._workers), None):
                return run
        return None

    def _work(self, run: Run, stop: threading.Event) -> None:
        finished = None
        try:
            finished = perform(self._context, run, stop)
        except DatabaseDown:
            log.warning("Run %s of %r lost the database, and will be run again", run.id, run.source)
        except Exception:
            log.exception("Run %s of %r could not be recorded", run.id, run.source)
        finally:
            with self._lock:
                del self._workers[run.id]
        if finished:
            self._context.run_wanted.set()


@contextmanager
def _contained(source: str) -> Iterator[None]:
    """A fault in one source must not stop the others from running."""
    try:
        yield
    except DatabaseDown:
        raise
    except Exception:
        log.exception("The scheduler could not deal with %r", source)


def _spread_out(sources: list[SourceState], now: datetime) -> Iterator[tuple[SourceState, datetime, datetime]]:
    """Each source with when it fell due and when to start it. After an outage, they do not all start at once."""
    gap, late = min(CATCH_UP_GAP, CATCH_UP_WINDOW / max(len(sources), 1)), 0
    for state in sources:
        due = min(moment for moment in (state.next_run_at, state.retry_at) if moment)
        if state.last_run and now - due > LATE:
            yield state, due, now + gap * late
            late += 1
        else:
            yield state, due, now
