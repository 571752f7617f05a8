"""Standing approvals: giving one, using it on what a run finds, and ending it."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import uuid4

from bot.workflow.context import Context
from bot.workflow.decisions import review
from bot.workflow.decisions.batches import Receipt, Reviewer, submit
from bot.workflow.decisions.moves import change_key
from bot.workflow.plans.promises import only_sets_values
from matching.errors import IntakeError
from matching.model.finding import Action, Finding
from matching.questions.routine import MOST_PERCENT, Objection, Rise, largest_rise, routine_rise
from storage.records.approvals import THE_BOT, Approval, SourceMoves
from storage.records.batches import Batch
from storage.records.decisions import Choice
from storage.records.findings import FindingSummary
from storage.records.runs import Run

# Many small rises would add up to a large one that nobody had seen.
ONCE_IN = timedelta(days=180)
LABEL = "Standing approval: "
NOT_A_SMALL_RISE = (
    f"Only a rise of up to {MOST_PERCENT}% in an amount, with no caution, can be approved in advance. "
    "This card is not one, or no longer is, so nothing was changed."
)


class ListedApproval(NamedTuple):
    """An approval as it is listed."""

    approval: Approval
    title: str

    @property
    def scope(self) -> str:
        return self.approval.source or "all sources"


class ApprovalOffer(NamedTuple):
    """What can be approved in advance on a card."""

    field: str
    noun: str
    percentages: Sequence[int]
    """The first is the narrowest bound that covers the card."""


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
    field, least = _rise_on_card(context, of, reference)
    return ApprovalOffer(field, context.fields.noun(field), range(least, MOST_PERCENT + 1))


def approve(
    context: Context, of: str, reference: str, fingerprint: str, bound: Rise, everywhere: bool, by: Reviewer
) -> tuple[ListedApproval, Receipt]:
    """Store the approval in place of any for the same field and scope, and confirm the card that it was given on."""
    if not bound.covers(_rise_on_card(context, of, reference)) or bound.most_percent > MOST_PERCENT:
        raise IntakeError("The site or the catalogue has changed since that card was drawn. Look in the queue.")
    approvals, source = context.store.approvals, review.finding_on_card(context, of, reference).source
    approval = Approval(uuid4().hex[:12], by.id, context.now(), "" if everywhere else source, bound)
    for earlier in approvals.standing(source):
        if (earlier.source, earlier.covers.field) == (approval.source, bound.field):
            approvals.withdraw(earlier.id, by.id, context.now())
    approvals.add(approval)
    receipt = review.decide_card(context, of, reference, fingerprint, Action.CONFIRM, by)
    return ListedApproval(approval, bound.in_words(context.fields)), receipt


def standing_approvals(context: Context, source: str = "") -> list[ListedApproval]:
    standing = context.store.approvals.standing(source)
    return [ListedApproval(each, each.covers.in_words(context.fields)) for each in standing]


def ended_approvals(context: Context, ids: Sequence[str]) -> list[ListedApproval]:
    """Those that the bot withdrew, each with its notice for a title."""
    return [ListedApproval(each, each.notice) for each in context.store.approvals.get_many(ids)]


def withdraw(context: Context, approval_id: str, by: str) -> None:
    """The decisions that it has made stand."""
    if not context.store.approvals.withdraw(approval_id, by, context.now()):
        raise IntakeError("That is not a standing approval, or it has been withdrawn already.")


def end_approvals_of_former_reviewers(context: Context) -> None:
    """If it cannot be said who is a reviewer, none ends."""
    approvals = context.store.approvals
    for approval in approvals.standing():
        if context.reviewers.includes(approval.by) is False:
            notice = f"{approval.covers.in_words(context.fields)}. Whoever gave it is no longer a reviewer"
            approvals.withdraw(approval.id, THE_BOT, context.now(), notice)


def use_approvals(context: Context, run: Run, opened: Sequence[FindingSummary]) -> int:
    """Confirm those of the run's new findings that are covered. Returns how many the run has had confirmed."""
    store = context.store
    if moves := store.moves.get(run.source):
        end_approvals_of_former_reviewers(context)
        # A finding that someone has answered or unticked since the run's last attempt is in their hands.
        untouched = store.findings.get_many(each.id for each in opened if not (each.answer or each.alone))
        covered, objections = _sort_out(context, moves, untouched)
        store.findings.note_objections(objections)
        store.outbox.touch_showing([finding.id for finding, _ in objections])
        for approval, findings in covered.items():
            title = f"{LABEL}{approval.covers.in_words(context.fields)}"
            choices = [
                Choice(each.id, each.fingerprint, Action.CONFIRM, reason=title, approval=approval.id, routine_only=True)
                for each in findings
            ]
            submit(context, {run.source: choices}, Reviewer(approval.by), title, run=run.id)
        store.moves.remove(run.source)
    # An attempt that was cut short may have made some.
    return sum(batch.decided for batch in store.batches.of_runs([run.id])) if moves or run.attempt > 1 else 0


def uses_in_runs(context: Context, run_ids: Sequence[str]) -> list[Use]:
    return _uses(context, context.store.batches.of_runs(run_ids))


def uses_between(context: Context, start: datetime, end: datetime) -> list[Use]:
    return _uses(context, context.store.batches.of_runs_between(start, end))


def _rise_on_card(context: Context, of: str, reference: str) -> Rise:
    members = dict(review.get_roster(context, reference).members) if of == "group" else [reference]
    if rise := largest_rise(context.store.findings.get_many(members)):
        return rise
    raise IntakeError(NOT_A_SMALL_RISE)


def _sort_out(
    context: Context, moves: SourceMoves, findings: Sequence[Finding]
) -> tuple[dict[Approval, list[Finding]], list[tuple[Finding, Objection]]]:
    """The small rises that each approval covers, and why the others wait for a person."""
    approvals = context.store.approvals.standing(moves.id)
    usable = [each for each in approvals if context.reviewers.includes(each.by)]
    recent = context.store.decisions.findings_approved(moves.id, since=context.now() - ONCE_IN)

    def cover_for(finding: Finding, shown: Rise) -> Approval | Objection:
        verified = moves.weighed.get(change_key(finding.result, shown.field), Objection.NOT_SEEN)
        if isinstance(verified, Objection):
            return verified
        if not only_sets_values(finding.promises[0]):
            return Objection.MORE_THAN_THE_NUMBER
        if finding.id in recent:
            return Objection.RECENT
        rise = Rise(shown.field, max(verified, shown.most_percent))
        wide_enough = [each for each in approvals if each.covers.covers(rise)]
        if not wide_enough:
            return Objection.OVER_THE_BOUND
        return next((each for each in wide_enough if each in usable), Objection.REVIEWER_UNKNOWN)

    covered, objections = defaultdict(list), []
    for finding in findings:
        if shown := routine_rise(finding):
            cover = cover_for(finding, shown)
            if isinstance(cover, Approval):
                covered[cover].append(finding)
            else:
                objections.append((finding, cover))
    return covered, objections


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
