"""Carries out a batch, of a click's choices or an import's writes, exactly once and with no transaction.

The batch is stored first. Then whoever holds the source's lease moves it through its states, and each
move can be repeated. So a crash at any point leaves work that the next holder finishes.
"""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any, NamedTuple
from uuid import uuid4

from bot.workflow.context import Context, DatabaseDown, DatabaseRefusal, is_outage
from bot.workflow.decisions.checking import check_batch, skips_for
from bot.workflow.findings.refresh import put_off_refresh, refresh_findings, store_refresh
from bot.workflow.workers import in_worker
from matching.errors import IntakeError
from matching.model.finding import Action, Answer, FindingState
from scraping.workers import FOR_PEOPLE
from storage.catalogue.bulk import names_of
from storage.catalogue.writer import Failure
from storage.records.batches import Batch, BatchState, Progress, Skip, in_batches
from storage.records.decisions import Choice, Decision, DecisionState
from storage.records.leases import Lease, LeaseUnavailable
from storage.records.outbox import Topic
from storage.writes import Write

log = logging.getLogger(__name__)

WAIT_SECONDS = 120
# A batch is one document, which must hold every choice and a reason for skipping each.
MOST_CHOICES = 20_000
RECORDED_BUT_BUSY = "This source is busy. Your decision is recorded, and will be carried out shortly."
RECORDED_BUT_DOWN = (
    "The database stopped answering. Your decision is recorded, and the bot will carry it out once it can."
)


class Reviewer(NamedTuple):
    id: str
    on_recorded: Callable[[], None] = lambda: None
    """Called as soon as their choice is safe from a crash, which is before it is carried out."""
    on_progress: Callable[[int], None] = lambda written: None
    """Told how many of an import's writes are made, the first time before any is."""


class Receipt(NamedTuple):
    decided: int = 0
    pending: int = 0
    skipped: Sequence[Skip] = ()
    batches: Sequence[str] = ()
    """What Undo takes to reverse it all: one reference, or none if nothing was decided."""
    dependents: Sequence[Decision] = ()
    """After an Undo, the later decisions that rested on what it reversed. They still stand."""
    undo_dependents: str = ""
    """What Undo takes to reverse those too."""
    is_import: bool = False
    """It is an import's or its Undo's, so what was decided is listings."""


def submit(
    context: Context, choices: Mapping[str, Sequence[Choice]], by: Reviewer, label: str, run: str = ""
) -> Receipt:
    """Record one click's choices, which are given by source, and wait until they have been carried out."""
    reference, now = uuid4().hex[:20], context.now()
    parts = [
        (source, tuple(own[start : start + MOST_CHOICES]))
        for source, own in choices.items()
        for start in range(0, len(own), MOST_CHOICES)
    ]
    ids = [reference] if len(parts) == 1 else [f"{reference}.{number:04}" for number in range(len(parts))]
    for batch_id, (source, part) in zip(ids, parts, strict=True):
        context.store.batches.add(Batch(batch_id, source, by.id, now, label, part, run=run))
    by.on_recorded()
    try:
        for source in choices:
            _finish_waiting(context, source)
    except (LeaseUnavailable, DatabaseDown) as interruption:
        if run:
            raise  # Nobody is waiting to be told, and the run must be done again, not fail.
        raise IntakeError(RECORDED_BUT_DOWN if isinstance(interruption, DatabaseDown) else RECORDED_BUT_BUSY) from None
    return _receipt(context.store.batches.get_many(ids))


def submit_writes(
    context: Context,
    sources: Iterable[str],
    plan: Callable[[str], Sequence[Write]],
    by: Reviewer,
    label: str,
    undoes: str = "",
) -> Receipt:
    """Carry out an import or its Undo. Each source's writes are planned once nobody else can be deciding it.

    A batch is recorded only when the one before it is done, so stopping leaves at most one to be finished.
    """
    reference, now, numbers, written = uuid4().hex[:20], context.now(), count(), 0
    for source in sources:
        with lock_source(context, source) as lease:
            for writes in in_batches(plan(source)):
                batch = Batch(f"{reference}.{next(numbers):05}", source, by.id, now, label, (), BatchState.PLANNED)
                batch = replace(batch, decided=len(writes), writes=tuple(writes), undoes=undoes, progress=Progress())
                by.on_progress(written)
                lease.renew()
                context.store.batches.add(batch)
                written += _finish(context, batch, lease).decided
                by.on_progress(written)
    return _receipt(context.store.batches.of_click(reference))._replace(is_import=True)


@contextmanager
def lock_source(context: Context, source: str, wait: float = WAIT_SECONDS) -> Iterator[Lease]:
    """Hold the source's lease, having first finished every batch that is waiting or was interrupted."""
    with context.store.leases.hold(f"source:{source}", wait) as lease:
        for batch in context.store.batches.unfinished(source):
            _finish(context, batch, lease)
        yield lease


def roll_forward(context: Context) -> None:
    def finish(source: str) -> None:
        with lock_source(context, source, wait=0):
            log.info("Finished interrupted decisions of source %r", source)

    for_each_source(context.store.batches.sources_with_unfinished(), finish, "Finishing the interrupted decisions")


def for_each_source(sources: Iterable[str], work: Callable[[str], object], doing: str) -> None:
    """One source's trouble must not keep the others waiting."""
    for source in sources:
        try:
            work(source)
        except LeaseUnavailable:
            continue
        except DatabaseDown:
            raise
        except Exception:
            log.exception("%s of source %r failed", doing, source)


def _receipt(batches: Sequence[Batch]) -> Receipt:
    decided, pending = sum(batch.decided for batch in batches), sum(batch.pending for batch in batches)
    skipped = [skip for batch in batches for skip in batch.skipped]
    return Receipt(decided, pending, skipped, [batches[0].reference] if decided else [])


def _finish_waiting(context: Context, source: str) -> None:
    """A failover can cut the work short. The second try goes to the new primary."""
    with suppress(DatabaseDown), lock_source(context, source):
        return
    with lock_source(context, source):
        return


def _finish(context: Context, batch: Batch, lease: Lease) -> Batch:
    if batch.is_import and batch.state is BatchState.PLANNED:
        batch = _write_import(context, batch, lease)
    elif batch.state is BatchState.PLANNED:
        batch = _write(context, batch, lease)
    elif batch.state is BatchState.REQUESTED:
        batch = _write(context, _plan(context, batch, lease), lease)
    _record(context, batch)
    return batch


def _plan(context: Context, batch: Batch, lease: Lease) -> Batch:
    try:
        if not context.store.sources.get(batch.source):
            raise IntakeError(f"its source, “{batch.source}”, has been removed; add it again first")
        checked = in_worker(FOR_PEOPLE, context, partial(check_batch, batch=batch))
        skipped = skips_for(context, batch, checked.refusals)
        lease.renew()
        context.store.decisions.replace_plan(batch.id, checked.decisions)
    except Exception as error:
        if is_outage(error) or isinstance(error, LeaseUnavailable):
            raise
        # Nothing is written yet. Left unfinished, the batch would block every later click and run of its source.
        if isinstance(error, IntakeError):
            reason = str(error)
        elif isinstance(error, DatabaseRefusal):
            reason = context.why_failed(error)
        else:
            log.exception("Batch %s of source %r could not be planned", batch.id, batch.source)
            reason = f"the bot hit an unexpected {type(error).__name__}"
        lease.renew()
        context.store.decisions.replace_plan(batch.id, [])
        return _move(context, batch, BatchState.PLANNED, skipped=(Skip("", batch.label, reason, may_pass=True),))
    batch = _move(context, batch, BatchState.PLANNED, skipped=skipped, progress=Progress())
    # Not sooner. A batch that was planned again would then take the new promises for those that its cards showed.
    is_refreshed = not checked.refresh or store_refresh(context, checked.refresh)
    # Confirm promises something else once a document that it added has been retired, so the card must say so at once.
    withdraws = any(one.remembered and one.remembered.withdrawn for one in checked.decisions)
    if is_refreshed and checked.decisions and not withdraws:
        put_off_refresh(context, batch.source, checked.clicks, checked.decisions)
    return batch


def _write(context: Context, batch: Batch, lease: Lease) -> Batch:
    planned = context.store.decisions.of_batch(batch.id)
    plans = {decision.id: decision.writes for decision in planned if not decision.pending}
    failed = _carry_out(context, batch, lease, plans)
    skips = (
        Skip(one.choice.finding, one.name, failed[one.id].reason, may_pass=True) for one in planned if one.id in failed
    )
    return _move(
        context,
        batch,
        BatchState.WRITTEN,
        decided=len(planned) - len(failed),
        pending=sum(decision.pending for decision in planned),
        skipped=(*batch.skipped, *skips),
        failed=tuple(failed),
        left=tuple((decision, failure.left) for decision, failure in failed.items() if failure.left),
        uncertain=tuple((decision, failure.uncertain) for decision, failure in failed.items() if failure.uncertain),
    )


def _write_import(context: Context, batch: Batch, lease: Lease) -> Batch:
    writes = {str(write.id): write for write in batch.writes}
    if context.catalogue.is_default:
        failures = _carry_out(context, batch, lease, {record: [write] for record, write in writes.items()})
        # An import's uncertain write counts as made and an Undo's as not, so that the next Undo looks at either.
        failed = {record: each.reason for record, each in failures.items() if batch.undoes or not each.uncertain}
    else:
        failed = dict.fromkeys(writes, "INTAKE_CATALOGUE was set before the import had finished")
    names = names_of(context.catalogue, [writes[record] for record in failed])
    skipped = tuple(Skip("", name, reason) for name, reason in zip(names, failed.values(), strict=True))
    decided = len(writes) - len(failed)
    return _move(context, batch, BatchState.WRITTEN, decided=decided, skipped=skipped, failed=tuple(failed))


def _carry_out(
    context: Context, batch: Batch, lease: Lease, plans: Mapping[str, Sequence[Write]]
) -> dict[str, Failure]:
    def note(progress: Progress) -> None:
        lease.renew()
        _move(context, batch, BatchState.PLANNED, progress=progress)

    return context.catalogue.writer().carry_out(plans, batch.progress, note)


def _record(context: Context, batch: Batch) -> None:
    store = context.store
    left, uncertain = dict(batch.left), dict(batch.uncertain)
    for failed in store.decisions.get_many(left):
        store.decisions.add(_remnant(failed, "part", "only partly written", left[failed.id]))
    for failed in store.decisions.get_many(uncertain):
        remnant = _remnant(failed, "doubt", "may have been written", uncertain[failed.id])
        store.decisions.add(replace(remnant, is_uncertain=True))
    store.decisions.drop_planned(batch.failed)
    decisions = store.decisions.of_batch(batch.id)
    _log_writes(context, batch, decisions)
    undone = [decision.choice.target for decision in decisions if decision.choice.action is Action.UNDO]
    replaced = _no_longer_pending(batch)
    store.decisions.move([decision.id for decision in decisions], DecisionState.PLANNED, DecisionState.STANDING)
    store.decisions.move(undone, DecisionState.STANDING, DecisionState.UNDONE)
    store.decisions.move(replaced, DecisionState.STANDING, DecisionState.REPLACED)
    if batch.is_import:
        # It may have written to any course, so the next click must not go by what was known of them.
        store.sources.count_decision(batch.source)
    elif decisions or replaced or batch.failed:
        answers = [answer for decision in decisions for answer in _answers(decision)]
        store.findings.record_answers(answers)
        # This comes last, so that a refresh worked out from half of the above is thrown away.
        store.sources.count_decision(batch.source)
        # A rule settles no finding, but the card that offered it shows it.
        store.outbox.touch_showing(
            [*{answer[0] for answer in answers} | {one.choice.finding for one in decisions}], clicked=True
        )
        if replaced:
            store.outbox.touch_all(Topic.PENDING)
        context.message_owed.set()
        state = store.sources.get(batch.source)
        if state and batch.id not in state.clicks.batches:
            refresh_findings(context, batch.source, after=batch.id)
        log.info("%s made %d decisions in source %r (batch %s)", batch.by, len(decisions), batch.source, batch.id)
    _move(context, batch, BatchState.DONE)


def _remnant(failed: Decision, suffix: str, remark: str, writes: tuple[Write, ...]) -> Decision:
    """It answers nothing and reverses nothing. It is kept so that these of its writes can be seen and undone.

    It names its standing approval, which therefore does not write a second time over someone's edit.
    """
    choice = Choice(failed.choice.finding, "", failed.choice.action, approval=failed.choice.approval)
    made = failed.batch, failed.position, failed.source, choice, failed.by, failed.at, failed.name
    return Decision(f"{failed.id}-{suffix}", *made, f"{remark} ({failed.summary})", failed.names, writes=writes)


def _log_writes(context: Context, batch: Batch, decisions: Sequence[Decision]) -> None:
    """They are certain by now. Repeating this logs nothing more."""
    if writes := batch.writes_made() + [write for one in decisions if not one.pending for write in one.writes]:
        computed = context.catalogue.computed_in(writes)
        context.store.write_log.append(batch.id, context.now(), computed=computed)


def _no_longer_pending(batch: Batch) -> list[str]:
    """If the whole batch was skipped, every choice in it stays pending. Such a skip names no finding."""
    waiting = {skip.finding for skip in batch.skipped if skip.may_pass}
    return [one.replaces for one in batch.choices if one.replaces and waiting.isdisjoint((one.finding, ""))]


def _answers(decision: Decision) -> Iterator[tuple[str, FindingState, Answer]]:
    action = decision.choice.action
    state = FindingState.PENDING if decision.pending else FindingState.DECIDED
    for finding, fingerprint in decision.settles:
        answer = Answer(decision.id, decision.batch, action, decision.by, decision.at, decision.summary, fingerprint)
        yield finding, FindingState.OPEN if action is Action.UNDO else state, answer


def _move(context: Context, batch: Batch, state: BatchState, **fields: Any) -> Batch:
    if not context.store.batches.set(batch.id, {"state": batch.state}, state=state, **fields):
        raise LeaseUnavailable("Another process took over this work, and will finish it.")
    return replace(batch, state=state, **fields)
