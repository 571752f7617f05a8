"""Standing approvals: giving one, using it on what a run finds, and withdrawing it."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import uuid4

from bot.workflow.context import Context
from bot.workflow.decisions import review
from bot.workflow.decisions.batches import Receipt, Reviewer, submit
from matching.errors import IntakeError
from matching.model.finding import Action, Finding
from matching.questions.routine import (
    MOST_PERCENT,
    ChangeKind,
    are_alike,
    covers,
    kind_in_words,
    routine_kind,
    shared_routine_kind,
)
from storage.records.approvals import Approval
from storage.records.batches import Batch
from storage.records.decisions import Choice
from storage.records.findings import FindingSummary
from storage.records.runs import Run

# Many small rises would add up to a large one that nobody had seen.
ONCE_IN = timedelta(days=180)
LABEL = "Standing approval: "


class ListedApproval(NamedTuple):
    """An approval as it is listed."""

    approval: Approval
    title: str

    @property
    def scope(self) -> str:
        return self.approval.source or "all sources"


class ApprovalOffer(NamedTuple):
    """What can be approved in advance on a card: changes with one description, or rises up to a bound."""

    kind: tuple[str, int, str]
    """The narrowest that covers the card, as `approve` takes it back."""
    description: str
    noun: str
    percentages: Sequence[int]


class Use(NamedTuple):
    """What one approval did in one run."""

    batch: str
    source: str
    title: str
    by: str
    confirmed: int
    undone: int
    standing: int
    """What Undo would reverse. A pending decision that has since been written belongs to another batch."""
    pending: int


def offer_on_card(context: Context, of: str, reference: str) -> ApprovalOffer:
    kind = _kind_on_card(context, of, reference)
    percentages = range(kind.most_percent, MOST_PERCENT + 1)
    return ApprovalOffer(kind, kind.description, context.fields.noun(kind.field), percentages)


def approve(
    context: Context,
    of: str,
    reference: str,
    fingerprint: str,
    chosen: tuple[str, int, str],
    everywhere: bool,
    by: Reviewer,
) -> tuple[ListedApproval, Receipt]:
    """Store the approval in place of any like it, and confirm the card that it was given on.

    `chosen` is the offer's `kind`, perhaps with a wider bound.
    """
    kind = ChangeKind(*chosen)
    if not covers(kind, _kind_on_card(context, of, reference)) or kind.most_percent > MOST_PERCENT:
        raise IntakeError("The site or the catalogue has changed since that card was drawn. Look in the queue.")
    approvals, source = context.store.approvals, review.finding_on_card(context, of, reference).source
    approval = Approval(uuid4().hex[:12], by.id, context.now(), "" if everywhere else source, kind)
    for earlier in approvals.standing():
        if earlier.source == approval.source and are_alike(earlier.covers, kind):
            approvals.withdraw(earlier.id, by.id, context.now())
    approvals.add(approval)
    receipt = review.decide_card(context, of, reference, fingerprint, Action.CONFIRM, by)
    return ListedApproval(approval, kind_in_words(kind, context.fields)), receipt


def standing_approvals(context: Context) -> list[ListedApproval]:
    return [
        ListedApproval(each, kind_in_words(each.covers, context.fields)) for each in context.store.approvals.standing()
    ]


def withdraw(context: Context, approval_id: str, by: str) -> None:
    """The decisions that it has made stand."""
    if not context.store.approvals.withdraw(approval_id, by, context.now()):
        raise IntakeError("That is not a standing approval, or it has been withdrawn already.")


def use_approvals(context: Context, run: Run, opened: Sequence[FindingSummary]) -> int:
    """Confirm those of the run's new findings that are covered. Returns how many the run has had confirmed.

    Findings that were open before are left alone: they may have come from a scrape that was held.
    """
    approvals = [each for each in context.store.approvals.standing() if each.source in ("", run.source)]
    if not approvals or run.accepts is not None:
        return 0
    recent = context.store.decisions.findings_approved(run.source, since=context.now() - ONCE_IN)
    untouched = (each.id for each in opened if not (each.answer or each.alone or each.id in recent))
    covered: dict[Approval, list[Finding]] = defaultdict(list)
    for finding in context.store.findings.get_many(untouched):
        kind = routine_kind(finding, context.fields)
        if approval := next((each for each in approvals if kind and covers(each.covers, kind)), None):
            covered[approval].append(finding)
    for approval, findings in covered.items():
        title = f"{LABEL}{kind_in_words(approval.covers, context.fields)}"
        choices = [
            Choice(each.id, each.fingerprint, Action.CONFIRM, reason=title, approval=approval.id) for each in findings
        ]
        submit(context, {run.source: choices}, Reviewer(approval.by), title, run=run.id)
    return sum(batch.decided for batch in context.store.batches.of_runs([run.id]))


def uses_in_runs(context: Context, run_ids: Sequence[str]) -> list[Use]:
    return _uses(context, context.store.batches.of_runs(run_ids))


def uses_between(context: Context, start: datetime, end: datetime) -> list[Use]:
    return _uses(context, context.store.batches.of_runs_between(start, end))


def _kind_on_card(context: Context, of: str, reference: str) -> ChangeKind:
    members = dict(review.get_roster(context, reference).members) if of == "group" else [reference]
    if kind := shared_routine_kind(context.store.findings.get_many(members), context.fields):
        return kind
    raise IntakeError("This is not a routine change, or no longer is, so it cannot be approved in advance.")


def _uses(context: Context, batches: Sequence[Batch]) -> list[Use]:
    """The largest first."""
    return [_use(context, batch) for batch in sorted(batches, key=lambda batch: -batch.decided)]


def _use(context: Context, batch: Batch) -> Use:
    standing = context.store.decisions.count_standing(batch.id)
    return Use(
        batch.id,
        batch.source,
        batch.label.removeprefix(LABEL),
        batch.by,
        confirmed=batch.decided,
        undone=context.store.decisions.count_undone(batch.id),
        standing=standing,
        pending=min(batch.pending, standing),
    )
