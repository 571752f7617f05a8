"""What follows the end of a run. Every step can be repeated, since a crash may interrupt any of them."""

from datetime import datetime, timedelta

from bot.workflow.context import Context
from bot.workflow.outbox.messages import report_end
from bot.workflow.sources.schedule import read_schedule
from storage.records.runs import Run, Status, Trigger
from storage.records.sources import SourceState

BACK_OFF = (timedelta(minutes=15), timedelta(hours=1), timedelta(hours=4), timedelta(hours=12), timedelta(days=1))


def wrap_up(context: Context, run: Run) -> None:
    store = context.store
    run = store.runs.get(run.id) or run  # It may have joined a sweep while it ran.
    if (state := store.sources.get(run.source)) and run.status is not Status.CANCELLED:
        standing = _after_trouble(run, state) if run.status.is_bad else _after_good_run(run)
        # The alert and the recovery are each told once, so a run that its channel never saw does not count.
        if run.trigger is Trigger.SCHEDULE or (run.channel and run.channel == (state.channel or context.channel)):
            standing["alert_run"] = (state.alert_run or run.id) if run.status.is_bad else ""
        store.sources.set(
            run.source, {"last_run": {"$ne": run.id}}, last_run=run.id, last_status=run.status, **standing
        )
        if run.status is Status.OK and state.next_run_at and run.started_at and state.next_run_at <= run.started_at:
            advance_schedule(context, state)  # Someone ran it just as it fell due.
    if state := store.sources.get(run.source):
        report_end(context, run, state)
    store.runs.free_source(run.id)


def advance_schedule(context: Context, state: SourceState) -> None:
    """Move a due source to its next turn. Turns that were missed are not made up."""
    now, due = context.now(), state.next_run_at
    if due and due <= now:
        following = read_schedule(state.every).next_after(now, due, context.timezone)
        context.store.sources.set(state.id, {"next_run_at": due}, next_run_at=following)
    if state.retry_at and state.retry_at <= now:
        context.store.sources.set(state.id, {"retry_at": state.retry_at}, retry_at=None)


def _after_good_run(run: Run) -> dict[str, object]:
    return {"last_good_at": run.ended_at, "last_reason": "", "failures": 0, "retry_at": None}


def _after_trouble(run: Run, state: SourceState) -> dict[str, object]:
    assert run.ended_at
    retry_at: datetime | None = run.ended_at + BACK_OFF[min(state.failures, len(BACK_OFF) - 1)]
    return {
        "last_reason": " ".join(run.reasons),
        "failures": state.failures + 1,
        "retry_at": retry_at if state.every else None,
    }
