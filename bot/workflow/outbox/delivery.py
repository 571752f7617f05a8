"""The outbox as its sender sees it: what is owed, what each message is about, and what became of it."""

from contextlib import AbstractContextManager
from datetime import date, datetime, time, timedelta

from bot.workflow.context import Context
from bot.workflow.reports.runs import RunReport, RunsSummary, loss_section, run_report, runs_summary
from bot.workflow.reports.text import Section
from bot.workflow.sources.repairs import offer_after
from matching.errors import IntakeError
from storage.connection import DatabaseFault
from storage.records.leases import Lease, LeaseUnavailable
from storage.records.outbox import Message, Topic, run_message_id
from storage.records.runs import Trigger
from storage.records.sources import Loss

__all__ = ["DatabaseFault", "Delivery", "LeaseUnavailable", "Message", "Topic"]


class Delivery:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store

    def sole_sender(self, lane: str) -> AbstractContextManager[Lease]:
        """One process sends at a time, so the pace holds and no message goes twice."""
        return self._store.leases.hold(f"outbox:{lane}")

    def owed(self, already_posted: bool) -> list[Message]:
        return self._store.outbox.owed(already_posted)

    def parent_of(self, message: Message) -> Message | None:
        return self._store.outbox.get(message.parent)

    def attempting(self, message: Message, at: float | None) -> None:
        self._store.outbox.set(message.id, tried_at=at)

    def posted_in(self, message: Message, channel: str) -> None:
        self._store.outbox.set(message.id, posted_in=channel)

    def shown(self, message: Message, ts: str, digest: str) -> None:
        """If it was touched while it was being sent, it stays owed."""
        if not self._store.outbox.set(
            message.id, {"version": message.version}, ts=ts, sent=digest, error="", owed=False
        ):
            self._store.outbox.set(message.id, ts=ts, sent=digest, error="")
            self._context.message_owed.set()

    def found_in_slack(self, message: Message, ts: str) -> None:
        """It may show an older state, so it stays owed. A file has only the one."""
        self._store.outbox.set(message.id, ts=ts, owed=message.topic is not Topic.FILE)
        self._context.message_owed.set()

    def refused(self, message: Message, error: str) -> None:
        """Cards that were never seen are not counted as asked: the next run posts them."""
        self._store.outbox.set(message.id, error=error, owed=False, tried_at=None)
        if not message.ts and (whole := self._store.outbox.get(message.id)):
            self._store.findings.unpost(whole.findings)

    def file_of(self, message: Message) -> bytes:
        return self._store.files.get(message.about["file"])

    def message_of(self, run_id: str) -> Message | None:
        return self._store.outbox.get(run_message_id(run_id))

    def run_in(self, message: Message) -> RunReport:
        run = self._store.runs.get(message.about["run"])
        if not run:
            raise IntakeError("its run is no longer stored")
        state = self._store.sources.get(run.source)
        return run_report(run, state.owner if state else "", offer_after(self._context, run))

    def losses_in(self, message: Message) -> dict[str, Section]:
        """By source."""
        return {
            source: loss_section(source, [Loss(**loss) for loss in losses], self._context.fields)
            for source, losses in message.about["losses"]
        }

    def sweep_in(self, message: Message) -> RunsSummary:
        return runs_summary(self._store.runs.of_sweep(message.about["sweep"]))

    def quiet_runs_in(self, message: Message) -> RunsSummary:
        """The scheduled runs of the message's day and channel that had no thread of their own."""
        context, day = self._context, date.fromisoformat(message.about["day"])
        start, end = (datetime.combine(day + timedelta(days=n), time(), context.timezone) for n in (0, 1))
        channels = {state.id: state.channel or context.channel for state in self._store.sources.all()}
        runs = [
            run
            for run in self._store.runs.ended_between(start, end)
            if run.trigger is Trigger.SCHEDULE and channels.get(run.source) == message.channel
        ]
        threaded = {
            parent.about["run"] for parent in self._store.outbox.get_many(run_message_id(run.id) for run in runs)
        }
        return runs_summary([run for run in runs if run.id not in threaded])
