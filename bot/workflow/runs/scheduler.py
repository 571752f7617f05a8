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
from bot.workflow.runs.perform import RECONCILING_AT_ONCE, hand_back, perform, revive
from bot.workflow.runs.wrap_up import advance_schedule
from storage.records.runs import Run, Trigger
from storage.records.sources import SourceState

log = logging.getLogger(__name__)

TERMINAL_PATIENCE = timedelta(minutes=1)
LATE = timedelta(hours=1)
CATCH_UP_GAP = timedelta(minutes=1)
CATCH_UP_WINDOW = timedelta(hours=2)
STARTS_A_SECOND = 24
"""Hundreds at one moment would keep the database from answering clicks."""
JUST_NOW_SECONDS = 0.8


class _RunThread(NamedTuple):
    run: Run
    thread: threading.Thread
    stop: threading.Event
    since: float


class Scheduler:
    def __init__(self, context: Context, parallel: int) -> None:
        self._context = context
        self._parallel = parallel
        self._running: dict[str, _RunThread] = {}
        self._lock = threading.Lock()
        self._stopped = False

    def tick(self) -> None:
        self._queue_due_sources()
        self._watch_started_runs()
        self.start_runs()

    def start_runs(self) -> None:
        with self._lock:
            for trigger in (Trigger.PERSON, Trigger.SWEEP, Trigger.SCHEDULE):
                if not self._stopped and (places := self._places_for(trigger)) > 0:
                    # A run that has only just been started may still be marked as queued.
                    ready = self._context.store.runs.ready(trigger, self._context.now(), places + self._just_started())
                    for run in [run for run in ready if run.id not in self._running][:places]:
                        self._start(run)

    def wait(self, seconds: float) -> bool:
        """Wait for the runs in progress. True if none is left."""
        deadline = time.monotonic() + seconds
        with self._lock:
            threads = [each.thread for each in self._running.values()]
        for thread in threads:
            thread.join(max(deadline - time.monotonic(), 0))
        return not self._running

    def stop(self, grace: float) -> None:
        """Runs that are reconciling finish. Those still scraping are handed back for the next process."""
        with self._lock:
            self._stopped = True
            running_now = list(self._running.values())
        for running in running_now:
            running.stop.set()
        if not self.wait(grace):
            # One is stuck on a slow site. Left as it is, it would count as a run whose process had died.
            with suppress(DatabaseDown):
                for running in running_now:
                    hand_back(self._context, replace(running.run, attempt=running.run.attempt + 1))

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
            if not (running := self._running.get(run.id)):
                with _contained(run.source):
                    revive(self._context, run)
            elif run.cancelled_by:
                running.stop.set()

    def _places_for(self, trigger: Trigger) -> int:
        free = self._parallel - len(self._running)
        if trigger is Trigger.PERSON:
            return free
        # The backlog leaves one place free, so that a person never waits behind it.
        backlog = sum(each.run.trigger is not Trigger.PERSON for each in self._running.values())
        return min(free, max(self._parallel - 1, 1) - backlog, STARTS_A_SECOND - self._just_started())

    def _just_started(self) -> int:
        return sum(time.monotonic() - each.since < JUST_NOW_SECONDS for each in self._running.values())

    def _start(self, run: Run) -> None:
        stop = threading.Event()
        thread = threading.Thread(target=self._work, args=[run, stop], name=f"run-{run.id}", daemon=True)
        self._running[run.id] = _RunThread(run, thread, stop, time.monotonic())
        thread.start()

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
                del self._running[run.id]
        # With plenty still running, the next tick is soon enough to fill its place.
        if finished and len(self._running) < RECONCILING_AT_ONCE:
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
