"""A run that its caller waits for, as the terminal does."""

import threading
from collections.abc import Callable
from dataclasses import replace

from bot.workflow.context import Context
from bot.workflow.outbox.messages import Asker
from bot.workflow.runs.perform import OnCompared, perform, revive
from bot.workflow.runs.requests import get_run, request_run
from bot.workflow.runs.wrap_up import wrap_up
from matching.model.evidence import Step
from scraping.health import Acceptance
from storage.records.runs import Run, Status, Trigger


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
            finished = perform(context, run, stop, on_step, on_compared)
    finally:
        if is_new and not finished:
            _abandon(context, run, by)
    reason = f"It is already running: run {run.id}, asked for by {run.by or 'the schedule'}."
    return finished or replace(run, status=Status.FAILED, reasons=(reason,), counts={})


def _abandon(context: Context, run: Run, by: str) -> None:
    """Ctrl-C calls the run off. Left alone, it would look like one whose process had died."""
    run = get_run(context, run.id)
    cancelled = replace(run, status=Status.CANCELLED, ended_at=context.now())
    if run.by == by and not run.status.ended and context.store.runs.end(cancelled, was=run.status):
        wrap_up(context, cancelled)
