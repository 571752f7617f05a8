"""Asking for a run, waiting for one as the terminal does, and calling one off."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple
from uuid import uuid4

from bot.workflow.context import Context
from bot.workflow.outbox.messages import Asker, owe_run, owe_sweep
from bot.workflow.runs.perform import OnCompared, perform, revive
from bot.workflow.runs.wrap_up import wrap_up
from bot.workflow.sources.stored import definition, find_source
from matching.errors import BadInput, IntakeError
from matching.model.evidence import Step
from scraping.health import Acceptance
from storage.records.runs import Run, Status, Trigger
from storage.records.sources import SourceState

NOBODY = Asker("")


class RunRequest(NamedTuple):
    run: Run
    is_new: bool
    """If not, the source was running already, and this is that run."""


def request_run(
    context: Context,
    source: str,
    trigger: Trigger = Trigger.PERSON,
    asker: Asker = NOBODY,
    *,
    upload: str = "",
    accepts: Acceptance | None = None,
) -> RunRequest:
    runs, now = context.store.runs, context.now()
    if not upload and definition(context, find_source(context, source)).upload:
        raise BadInput(f"“{source}” has no address. Hand over its list with “/intake upload”, or with --sheet FILE.")
    run = Run(uuid4().hex[:12], source, trigger, now, now, asker.user, asker.channel, upload=upload)
    if accepts:
        run = replace(run, accepts=accepts.scraped, accepted_holds=tuple(accepts.holds))
    while not runs.request(run):
        other = runs.unfinished(source)
        if other and other.status.ended:
            wrap_up(context, other)
        elif other and (taken := _take_over(context, other, run)):
            run = taken
            break
        elif other:
            return RunRequest(other, is_new=False)
    if trigger is Trigger.PERSON:
        owe_run(context, run, asker)
    context.run_wanted.set()
    return RunRequest(run, is_new=True)


def request_sweep(context: Context, asker: Asker) -> None:
    """Run every source that is not paused, under one summary."""
    if context.store.runs.is_sweeping():
        raise IntakeError("All sources are being run already. “/intake status” shows how far that has got.")
    sweep, sources = uuid4().hex[:12], sources_to_sweep(context)
    for state in sources:
        context.store.runs.join_sweep(request_run(context, state.id, Trigger.SWEEP, asker).run.id, sweep)
    owe_sweep(context, sweep, asker)


def sources_to_sweep(context: Context) -> Sequence[SourceState]:
    sources = [
        state for state in context.store.sources.all() if not state.paused and not definition(context, state).upload
    ]
    if not sources:
        raise BadInput("There is no source to run. Add one with “intake source add FILE” or “/intake add URL”.")
    return sources


def get_run(context: Context, run_id: str) -> Run:
    if run := context.store.runs.get(run_id):
        return run
    raise IntakeError("That run is too old to act on. Start a new one.")


def retry(context: Context, run_id: str, asker: Asker, accept_drop: bool) -> RunRequest:
    """Run the source again. With `accept_drop`, what that run was held for is taken as real."""
    run = get_run(context, run_id)
    # The scheduler's retries post nothing new, so the first alert's button serves for as long as the source is held.
    accepts = acceptance_of(context, find_source(context, run.source), run.id) if accept_drop else None
    return request_run(context, run.source, Trigger.PERSON, asker, upload=run.upload, accepts=accepts)


def acceptance_of(context: Context, state: SourceState, run_id: str) -> Acceptance:
    if state.last_status is not Status.HELD:
        raise BadInput(f"The last run of “{state.id}” was not held, so there is nothing to accept.")
    seen = get_run(context, run_id)
    return Acceptance(seen.scraped, seen.holds)


def cancel(context: Context, run: Run, by: str) -> None:
    runs = context.store.runs
    if run.status.ended or not runs.set(run.id, {"ended_at": None}, cancelled_by=by):
        raise IntakeError(f"The run of “{run.source}” has ended already.")
    cancelled = replace(run, status=Status.CANCELLED, ended_at=context.now(), cancelled_by=by)
    if runs.end(cancelled, was=Status.QUEUED):
        wrap_up(context, cancelled)
    context.run_wanted.set()


def unfinished_run(context: Context, source: str) -> Run:
    if run := context.store.runs.unfinished(source):
        return run
    raise IntakeError(f"“{source}” is not running.")


def _take_over(context: Context, waiting: Run, wanted: Run) -> Run | None:
    """A person's request moves a run that is still in the backlog to the front, and makes it theirs."""
    if waiting.trigger is Trigger.PERSON or (wanted.trigger is Trigger.SWEEP and waiting.trigger is Trigger.SWEEP):
        return None
    names = ("trigger", "not_before", "by", "channel", "upload", "accepts", "accepted_holds")
    fields = {name: getattr(wanted, name) for name in names}
    return (
        replace(waiting, **fields) if context.store.runs.set(waiting.id, {"status": Status.QUEUED}, **fields) else None
    )


def run_here(
    context: Context,
    source: str,
    by: str,
    stop: threading.Event,
    on_step: Callable[[Step], None],
    *,
    upload: str = "",
    accepts: Acceptance | None = None,
    on_compared: OnCompared | None = None,
) -> Run:
    """If the source is running elsewhere, the outcome is a failure that points to that run, and is not stored."""
    if (other := context.store.runs.unfinished(source)) and other.status is not Status.QUEUED:
        revive(context, other)
    run, is_new = request_run(context, source, Trigger.TERMINAL, Asker(by), upload=upload, accepts=accepts)
    finished = None
    try:
        if is_new or (run.status is Status.QUEUED and not upload and accepts is None):
            finished = _perform_to_the_end(context, run, stop, on_step, on_compared)
    finally:
        if is_new and not finished:
            _abandon(context, run, by)
    reason = f"It is already running: run {run.id}, asked for by {run.by or 'the schedule'}."
    return finished or replace(run, status=Status.FAILED, reasons=(reason,), counts={})


def _perform_to_the_end(
    context: Context, run: Run, stop: threading.Event, on_step: Callable[[Step], None], on_compared: OnCompared | None
) -> Run | None:
    """A terminal has no scheduler to take up a run that was cut short."""
    while not (finished := perform(context, run, stop, on_step, on_compared)):
        latest = get_run(context, run.id)
        if latest.status is Status.FAILED:
            return latest
        if latest.status is not Status.QUEUED or latest.deaths == run.deaths:
            return None
        run = latest
    return finished


def _abandon(context: Context, run: Run, by: str) -> None:
    """Ctrl-C calls the run off. Left alone, it would look like one whose process had died."""
    run = get_run(context, run.id)
    cancelled = replace(run, status=Status.CANCELLED, ended_at=context.now())
    if run.by == by and not run.status.ended and context.store.runs.end(cancelled, was=run.status):
        wrap_up(context, cancelled)
