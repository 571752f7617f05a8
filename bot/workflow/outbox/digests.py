"""Sends the digest: when asked, and exactly once when it is due."""

from datetime import datetime, timedelta
from typing import Any
from uuid import uuid4

import orjson
from pydantic import TypeAdapter

from bot.workflow.context import Context
from bot.workflow.outbox.messages import Asker, owe_file, owe_parent
from bot.workflow.reports.digest import digest_workbook
from bot.workflow.reports.weekly_figures import Digest, build_digest
from bot.workflow.sources.schedule import Schedule
from storage.records.outbox import Message, Topic
from storage.records.table import plain

ON_TIME = timedelta(hours=1)
_STORED = TypeAdapter(Digest)


def owe_digest(context: Context, asker: Asker, end: datetime, message_id: str = "") -> None:
    digest = build_digest(context, end)
    file = context.store.files.put("digest.xlsx", digest_workbook(context, digest, end), context.now())
    about = {"digest": as_plain_data(digest)}
    message = owe_parent(context, message_id or f"digest:{uuid4().hex}", Topic.DIGEST, about, asker)
    owe_file(context, message, file, f"digest-{end.astimezone(context.timezone):%Y-%m-%d}.xlsx")


def as_plain_data(digest: Digest) -> Any:
    return orjson.loads(orjson.dumps(plain(digest)))


def digest_in(message: Message) -> Digest:
    return _STORED.validate_python(message.about["digest"])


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
