"""Which messages Slack is owed. However much a run finds, it is owed only a handful."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from heapq import nsmallest
from typing import Any, NamedTuple

from bot.workflow.context import Context, digest_of
from bot.workflow.decisions.review import count_ready_to_write
from bot.workflow.findings.cards import cards_for, groups_first, next_in
from storage.records.findings import FindingFilter
from storage.records.outbox import Message, Topic, run_message_id
from storage.records.runs import Run, Status, Trigger
from storage.records.sources import SourceState
from storage.records.table import plain

CARD_MESSAGES = 6
CARDS_PER_MESSAGE = 3
ALERTS_AN_HOUR = 5
SCHEDULED_THREADS_AN_HOUR = 20


class Asker(NamedTuple):
    user: str
    channel: str = ""
    reply_url: str = ""


def owe_parent(context: Context, message_id: str, topic: Topic, about: dict[str, Any], asker: Asker) -> Message:
    """Send a message to the channel, or bring it up to date if it was owed before."""
    message = Message(
        message_id, topic, asker.channel, context.now(), about, asked_by=asker.user, reply_url=asker.reply_url
    )
    if not context.store.outbox.add(message):
        context.store.outbox.touch(message.id)
    context.message_owed.set()
    return message


def owe_run(context: Context, run: Run, asker: Asker, is_alert: bool = False) -> Message:
    return owe_parent(context, run_message_id(run.id), Topic.RUN, {"run": run.id, "alert": is_alert}, asker)


def owe_sweep(context: Context, sweep: str, asker: Asker) -> None:
    owe_parent(context, f"sweep:{sweep}", Topic.SWEEP, {"sweep": sweep}, asker)
    _finish_sweep(context, sweep)


def owe_file(context: Context, parent: Message, file: str, filename: str) -> None:
    context.store.outbox.add(_reply(context, parent, 1, Topic.FILE, {"file": file, "filename": filename}))
    context.message_owed.set()


def workbook_name(context: Context, subject: str, at: datetime) -> str:
    name = "".join(letter if letter.isalnum() else "-" for letter in subject).strip("-")
    return f"{name[:60]}-{at.astimezone(context.timezone):%Y-%m-%d}.xlsx"


def redraw_if_mapping_changed(context: Context) -> None:
    """Cards say what Confirm will write, and whether it will. Both depend on the mapping and the fields."""
    store, mapping = context.store, context.catalogue_settings()
    if store.recall("mapping") != mapping:
        store.outbox.touch_showing(store.findings.ids_still_asked())
        store.remember("mapping", mapping)


def offer_pending(context: Context) -> None:
    """Once writes are allowed, offer the decisions that waited for it."""
    if context.channel and count_ready_to_write(context):
        batch = digest_of(*(decision.id for decision in context.store.decisions.pending()))
        owe_parent(context, f"pending:{batch}", Topic.PENDING, {}, Asker("", context.channel))


def tell_of_ended_approvals(context: Context) -> None:
    """Once, in one message that names those who gave them."""
    if context.channel and (ids := context.store.approvals.owed_a_notice()):
        about, asker = {"approvals": ids}, Asker("", context.channel)
        owe_parent(context, f"ended:{digest_of(*ids)}", Topic.APPROVALS_ENDED, about, asker)
        context.store.approvals.mark_told(ids)


def report_progress(context: Context, run: Run) -> None:
    _touch(context, run_message_id(run.id))
    for sweep in run.sweeps:
        _touch(context, f"sweep:{sweep}")


def report_end(context: Context, run: Run, state: SourceState) -> None:
    """A sweep's runs are told of in its summary, and a terminal's not at all."""
    channel = run.channel or state.channel or context.channel
    if channel and run.trigger in (Trigger.PERSON, Trigger.SCHEDULE):
        has_room = _may_start_a_thread(context, run, channel)
        claims = _claim_findings(context, [run]) if has_room else []
        losing = _with_untold_losses(context, [run]) if has_room else []
        is_wanted = bool(claims or losing) or run.trigger is Trigger.PERSON
        if is_wanted or ((run.recovered or state.alert_run == run.id) and _may_alert(context, channel)):
            parent = owe_run(context, run, Asker(run.by, channel), is_alert=not is_wanted)
            if run.workbook:
                owe_file(context, parent, run.workbook, workbook_name(context, run.source, run.requested_at))
            _owe_losses(context, parent, losing)
            _owe_cards(context, parent, claims, run.source)
            _owe_approved(context, parent, [run])
        else:
            assert run.ended_at
            day = run.ended_at.astimezone(context.timezone).date().isoformat()
            owe_parent(context, f"quiet:{channel}:{day}", Topic.QUIET_RUNS, {"day": day}, Asker("", channel))
    report_progress(context, run)
    for sweep in run.sweeps:
        _finish_sweep(context, sweep)


class _Claim(NamedTuple):
    """The findings that one run has to post."""

    scope: FindingFilter
    size: int


def _touch(context: Context, message_id: str) -> None:
    context.store.outbox.touch(message_id)
    context.message_owed.set()


def _may_start_a_thread(context: Context, run: Run, channel: str) -> bool:
    """Sources that were added together fall due together. The rest go into the day's shared message."""
    outbox = context.store.outbox
    if run.trigger is Trigger.PERSON or outbox.get(run_message_id(run.id)):
        return True
    return outbox.count_scheduled(channel, since=context.now() - timedelta(hours=1)) < SCHEDULED_THREADS_AN_HOUR


def _may_alert(context: Context, channel: str) -> bool:
    """When the network is down every source fails at once. The rest go into the day's rolling message."""
    return context.store.outbox.count_alerts(channel, since=context.now() - timedelta(hours=1)) < ALERTS_AN_HOUR


def _claim_findings(context: Context, runs: Sequence[Run]) -> list[_Claim]:
    """Have each good run take on its source's findings that no run has posted. A run with none has no claim."""
    findings = context.store.findings
    return [
        _Claim(FindingFilter(run.source, posted_by=run.id), size)
        for run in runs
        if run.status is Status.OK and (size := findings.claim_posting(run.source, run.id))
    ]


def _finish_sweep(context: Context, sweep: str) -> None:
    if context.store.runs.sweep_is_over(sweep) and (parent := context.store.outbox.get(f"sweep:{sweep}")):
        runs = [
            run for run in context.store.runs.of_sweep(sweep) if run.trigger is Trigger.SWEEP and run.sweeps[0] == sweep
        ]
        _owe_losses(context, parent, _with_untold_losses(context, runs))
        _owe_cards(context, parent, _claim_findings(context, runs), source="")
        _owe_approved(context, parent, runs)


def _with_untold_losses(context: Context, runs: Sequence[Run]) -> list[SourceState]:
    sources = context.store.sources.get_many(run.source for run in runs if run.status is Status.OK and run.unread)
    return [state for state in sources if state.untold_losses]


def _owe_losses(context: Context, parent: Message, sources: Sequence[SourceState]) -> None:
    """One notice, however many values and sources there are."""
    if sources:
        worst_first = sorted(sources, key=lambda state: -sum(loss.size for loss in state.untold_losses))
        about: dict[str, object] = {"losses": [(state.id, plain(state.untold_losses)) for state in worst_first]}
        context.store.outbox.add(_reply(context, parent, 4 + CARD_MESSAGES, Topic.LOSSES, about))
        for state in sources:
            context.store.sources.set(state.id, losses_told=state.snapshot)


def _owe_cards(context: Context, parent: Message, claims: Sequence[_Claim], source: str) -> None:
    """Cards for the most pressing of the claimed findings, and a count of the rest."""
    outbox, most = context.store.outbox, CARD_MESSAGES * CARDS_PER_MESSAGE
    scopes = {claim.scope.source: claim.scope for claim in claims}
    items = nsmallest(most, (item for scope in scopes.values() for item in next_in(context, scope, most)), groups_first)
    cards = [card for item in items for card in cards_for(context, scopes[item.source], [item])]
    for number, start in enumerate(range(0, len(cards), CARDS_PER_MESSAGE)):
        page = cards[start : start + CARDS_PER_MESSAGE]
        message = _reply(context, parent, 2 + number, Topic.CARDS, {"cards": [list(ref) for ref, _ in page]})
        outbox.add(replace(message, findings=tuple(finding for _, findings in page for finding in findings)))
    if rest := max(sum(claim.size for claim in claims) - sum(len(findings) for _, findings in cards), 0):
        outbox.add(_reply(context, parent, 2 + CARD_MESSAGES, Topic.MORE, {"source": source, "count": rest}))
    context.message_owed.set()


def _owe_approved(context: Context, parent: Message, runs: Sequence[Run]) -> None:
    if run_ids := [run.id for run in runs if run.approved]:
        message = _reply(context, parent, 3 + CARD_MESSAGES, Topic.APPROVED, {"runs": run_ids})
        # Showing these findings is what has the message drawn again after an Undo.
        batches = context.store.batches.of_runs(run_ids)
        findings = tuple(choice.finding for batch in batches for choice in batch.choices)
        context.store.outbox.add(replace(message, findings=findings))
        context.message_owed.set()


def _reply(context: Context, parent: Message, position: int, topic: Topic, about: dict[str, object]) -> Message:
    return Message(f"{parent.id}:{position}", topic, parent.channel, context.now(), about, parent.id, position)
