"""The health of every source: the same for the digest, `/intake status` and the App Home."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from bot.workflow.context import Context
from bot.workflow.sources.schedule import read_schedule
from bot.workflow.sources.stored import shown
from storage.records.runs import Run
from storage.records.sources import SourceState

HOUR = timedelta(hours=1)
DAY = timedelta(days=1)
UNSCHEDULED_PATIENCE = timedelta(days=7)


class Trouble(NamedTuple):
    source: str
    last_good_at: datetime | None
    reason: str
    owner: str


class Health(NamedTuple):
    sources: Sequence[SourceState]
    troubles: Sequence[Trouble]
    running: Sequence[Run]
    waiting: int
    open_findings: dict[str, int]
    pending: int
    refused_channels: dict[str, str]
    """Channel to Slack's reason, where messages have lately been refused."""


def health(context: Context) -> Health:
    store, sources = context.store, context.store.sources.all()
    since = context.now() - UNSCHEDULED_PATIENCE
    return Health(
        sources,
        troubles(sources, context.now()),
        [run for run in store.runs.started() if not run.status.ended],
        store.runs.count_queued(),
        {state.id: sum(kind.size for kind in state.backlog) for state in sources if state.backlog},
        store.decisions.count_pending(),
        {
            message.channel: message.error
            for message in store.outbox.refused()
            if not message.parent and not message.asked_by and message.created_at > since
        },
    )


def troubles(sources: Sequence[SourceState], now: datetime) -> list[Trouble]:
    """The sources with no recent good scrape, longest first."""
    ordered = sorted(sources, key=lambda state: (state.last_good_at is not None, state.last_good_at or now, state.id))
    return [
        Trouble(state.id, state.last_good_at, reason, state.owner)
        for state in ordered
        if (reason := _fault(state, now))
    ]


def _fault(state: SourceState, now: datetime) -> str:
    if state.offer:
        return f"the site was redesigned. “/intake sources {state.id}” offers a mended source"
    if state.last_status and state.last_status.is_bad:
        return f"{state.last_status}: {shown(state.last_reason)}"
    if state.every:
        interval = read_schedule(state.every).interval
        patience = interval + min(max(interval, HOUR), DAY)
    else:
        patience = UNSCHEDULED_PATIENCE
    if state.last_good_at and now - state.last_good_at <= patience:
        return ""
    if state.paused:
        return "paused"
    if not state.every:
        return "it has no schedule, and nobody has run it"
    return "its scheduled run has not happened" if state.last_good_at else "it has not run yet"
