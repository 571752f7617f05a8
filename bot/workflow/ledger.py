"""Carries out a batch of choices exactly once, with no transaction.

The batch is stored first. Then whoever holds the source's lease moves it through its states, and each
move can be repeated. So a crash at any point leaves work that the next holder finishes.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple
from uuid import uuid4

from bot.workflow.context import Context
from bot.workflow.drafting import Draft
from bot.workflow.survey import refresh_findings
from matching.errors import IntakeError
from matching.review import Action, Answer, Batch, BatchState, Choice, Decision, DecisionState, FindingState, Skip
from storage.catalogue.collection import WriteConflict
from storage.leases import Lease, LeaseUnavailable

log = logging.getLogger(__name__)

WAIT_SECONDS = 120
TRIES = 3


class Reviewer(NamedTuple):
    id: str
    on_recorded: Callable[[], None] = lambda: None
    """Called as soon as their choice is safe from a crash, which is before it is carried out."""


def submit(context: Context, source: str, choices: Sequence[Choice], by: Reviewer, label: str) -> Batch:
    """Returns the batch once it is done, with what was decided and what was skipped."""
    batch = Batch(uuid4().hex[:20], source, by.id, context.now(), label, tuple(choices))
    context.store.batches.add(batch)
    by.on_recorded()
    try:
        with source_in_hand(context, source):
            return context.store.batches.get(batch.id) or batch
    except LeaseUnavailable:
        raise IntakeError("This source is busy. Your decision is recorded, and will be carried out shortly.") from None


@contextmanager
def source_in_hand(context: Context, source: str, wait: float = WAIT_SECONDS) -> Iterator[None]:
    """Hold the source's lease, having first finished every batch that is waiting or was interrupted."""
    with context.store.leases.hold(f"source:{source}", wait) as lease:
        for batch in context.store.batches.unfinished(source):
            _finish(context, batch, lease)
        yield


def roll_forward(context: Context) -> None:
    for source in context.store.batches.sources_with_unfinished():
        try:
            with source_in_hand(context, source, wait=0):
                log.info("Finished interrupted decisions of source %r", source)
        except LeaseUnavailable:
            continue


def _finish(context: Context, batch: Batch, lease: Lease) -> None:
    conflicts = 0
    while batch.state in (BatchState.REQUESTED, BatchState.PLANNED):
        try:
            batch = (
                _plan(context, batch, lease) if batch.state is BatchState.REQUESTED else _write(context, batch, lease)
            )
        except WriteConflict as conflict:
            conflicts += 1
            batch = (
                _move(context, batch, BatchState.REQUESTED) if conflicts < TRIES else _drop(context, batch, conflict)
            )
        except LeaseUnavailable:
            raise
        except IntakeError as refusal:
            batch = _drop(context, batch, refusal)
    if batch.state is BatchState.WRITTEN:
        _record(context, batch)


def _plan(context: Context, batch: Batch, lease: Lease) -> Batch:
    draft = Draft(context, batch, refresh_findings(context, batch.source))
    lease.renew()
    context.store.decisions.replace_plan(batch.id, draft.decisions)
    pending = sum(decision.pending for decision in draft.decisions)
    return _move(
        context,
        replace(batch, decided=len(draft.decisions), pending=pending, skipped=draft.skipped),
        BatchState.PLANNED,
    )


def _write(context: Context, batch: Batch, lease: Lease) -> Batch:
    decisions = context.store.decisions.of_batch(batch.id)
    lease.renew()
    context.catalogue.apply([write for decision in decisions if not decision.pending for write in decision.writes])
    return _move(context, batch, BatchState.WRITTEN)


def _record(context: Context, batch: Batch) -> None:
    store = context.store
    decisions = store.decisions.of_batch(batch.id)
    undone = [decision.choice.target for decision in decisions if decision.choice.action is Action.UNDO]
    replaced = [choice.replaces for choice in batch.choices if choice.replaces]
    store.decisions.move([decision.id for decision in decisions], DecisionState.PLANNED, DecisionState.STANDING)
    store.decisions.move(undone, DecisionState.STANDING, DecisionState.UNDONE)
    store.decisions.move(replaced, DecisionState.STANDING, DecisionState.REPLACED)
    if decisions or replaced:
        store.sources.count_decision(batch.source)
        answers = [answer for decision in decisions for answer in _answers(decision)]
        store.findings.record_answers(answers)
        store.outbox.touch_showing([finding for finding, _, _ in answers])
        context.message_owed.set()
        if store.sources.get(batch.source):
            refresh_findings(context, batch.source, after=batch.id)
        log.info("%s made %d decisions in source %r (batch %s)", batch.by, len(decisions), batch.source, batch.id)
    _move(context, batch, BatchState.DONE)


def _answers(decision: Decision) -> Iterator[tuple[str, FindingState, Answer]]:
    action = decision.choice.action
    state = FindingState.PENDING if decision.pending else FindingState.DECIDED
    for finding, fingerprint in decision.settles:
        answer = Answer(decision.id, decision.batch, action, decision.by, decision.at, decision.summary, fingerprint)
        yield finding, FindingState.OPEN if action is Action.UNDO else state, answer


def _drop(context: Context, batch: Batch, cause: IntakeError) -> Batch:
    """Nothing of the batch is in the catalogue. Its questions stay open."""
    batch = _move(context, batch, BatchState.REQUESTED)
    context.store.decisions.replace_plan(batch.id, [])
    skipped = (Skip("", batch.label, str(cause)),)
    return _move(context, replace(batch, decided=0, pending=0, skipped=skipped), BatchState.DONE)


def _move(context: Context, batch: Batch, state: BatchState) -> Batch:
    fields = {"state": state, "decided": batch.decided, "pending": batch.pending, "skipped": batch.skipped}
    if not context.store.batches.set(batch.id, {"state": batch.state}, **fields):
        raise LeaseUnavailable("Another process took over this work, and will finish it.")
    return replace(batch, state=state)
