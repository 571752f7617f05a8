"""Sends a source's report when asked, and the digest when asked and exactly once when it is due."""

from datetime import datetime, timedelta
from functools import partial
from uuid import uuid4

from bot.workflow.context import Context
from bot.workflow.outbox.messages import Asker, owe_file, owe_parent, workbook_name
from bot.workflow.reports.digest import digest_workbook
from bot.workflow.reports.source_changes import Period, in_brief, report_on
from bot.workflow.reports.weekly_figures import build_digest, read_week
from bot.workflow.sources.schedule import Schedule
from bot.workflow.workers import in_worker
from scraping.workers import FOR_PEOPLE
from storage.records.outbox import Topic
from storage.records.sources import SourceState
from storage.records.table import plain_json

ON_TIME = timedelta(hours=1)


def owe_report(context: Context, asker: Asker, state: SourceState, period: Period) -> None:
    report, workbook = in_worker(FOR_PEOPLE, context, partial(report_on, state=state, period=period))
    file = context.store.files.put("report.xlsx", workbook, context.now())
    about = {"report": plain_json(in_brief(report))}
    message = owe_parent(context, f"report:{uuid4().hex}", Topic.REPORT, about, asker)
    owe_file(context, message, file, workbook_name(context, f"{state.id} changes", period.end))


def owe_digest(context: Context, asker: Asker, end: datetime, message_id: str = "") -> None:
    week = read_week(context, end)
    digest = build_digest(week)
    file = context.store.files.put("digest.xlsx", digest_workbook(context, digest, week), context.now())
    about = {"digest": plain_json(digest)}
    message = owe_parent(context, message_id or f"digest:{uuid4().hex}", Topic.DIGEST, about, asker)
    owe_file(context, message, file, f"digest-{end.astimezone(context.timezone):%Y-%m-%d}.xlsx")


def owe_digest_if_due(context: Context, schedule: Schedule) -> None:
    """However many turns were missed, one digest goes out. Its id is its due time, so it goes out once."""
    store, now = context.store, context.now()
    last = store.recall("last_digest")
    if last is None:
        store.remember("last_digest", now)
        return
    due = schedule.next_after(last, last, context.timezone)
    while (following := schedule.next_after(due, due, context.timezone)) <= now:
        due = following
    if due <= now and context.channel:
        # A late digest tells of the seven days up to now; one on time, exactly of those since the last.
        end = due if now - due < ON_TIME else now
        owe_digest(context, Asker("", context.channel), end, f"digest:{due.isoformat()}")
        store.remember("last_digest", due)
