"""The health of every source: the same for the digest, `/intake status` and the App Home."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from bot.workflow.context import Context
from bot.workflow.sources.schedule import read_schedule
from bot.workflow.sources.stored import shown
from bot.workflow.words import values_of
from storage.records.runs import Run, Status
from storage.records.sources import SourceState

HOUR = timedelta(hours=1)
DAY = timedelta(days=1)
UNSCHEDULED_PATIENCE = timedelta(days=7)


class Trouble(NamedTuple):
    source: str
    last_good_at: datetime | None
    reason: str
    owner: str


class Gap(NamedTuple):
    """A source whose last good run left values unread, of courses that the site lists."""

    source: str
    unread: str
    """Which, in words."""
    owner: str


class Health(NamedTuple):
    sources: Sequence[SourceState]
    troubles: Sequence[Trouble]
    gaps: Sequence[Gap]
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
        troubles(context, sources),
        gaps(context, sources),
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


def troubles(context: Context, sources: Sequence[SourceState]) -> list[Trouble]:
    """The sources with no recent good scrape, longest first."""
    now = context.now()
    ordered = sorted(sources, key=lambda state: (state.last_good_at is not None, state.last_good_at or now, state.id))
    return [
        Trouble(state.id, state.last_good_at, reason, state.owner)
        for state in ordered
        if (reason := _fault(state, now, context.timezone))
    ]


def gaps(context: Context, sources: Sequence[SourceState]) -> list[Gap]:
    """Those with the most unread come first. One whose values have yet to be counted is not known to have none."""
    found = []
    for state in sorted(sources, key=lambda state: -sum(state.missed.values())):
        if state.missed:
            found.append(Gap(state.id, values_of(state.missed, context.fields), state.owner))
        elif state.snapshot and state.tally.coverage is None:
            found.append(Gap(state.id, "not counted yet", state.owner))
    return found


def _fault(state: SourceState, now: datetime, zone: ZoneInfo) -> str:
    if state.offer and state.last_status is not Status.OK:
        return f"the site was redesigned. “/intake sources {state.id}” offers a mended source"
    if state.last_status and state.last_status.is_bad:
        return f"{state.last_status}: {shown(state.last_reason)}"
    if state.last_good_at and now <= _overdue_at(state.every, state.last_good_at, zone):
        return ""
    if state.paused:
        return "paused"
    if not state.every:
        return "it has no schedule, and nobody has run it"
    return "its scheduled run has not happened" if state.last_good_at else "it has not run yet"


def _overdue_at(every: str, last_good_at: datetime, zone: ZoneInfo) -> datetime:
    if not every:
        return last_good_at + UNSCHEDULED_PATIENCE
    schedule = read_schedule(every)
    due = last_good_at + schedule.interval
    if schedule.weekdays and schedule.every == 1:
        due = schedule.next_after(last_good_at, last_good_at, zone)
    return due + min(max(schedule.interval, HOUR), DAY)
