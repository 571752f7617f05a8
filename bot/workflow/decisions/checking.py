"""Checks a batch's choices against their courses as they are now, and plans its decisions. It writes nothing."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from bot.workflow.context import Context
from bot.workflow.findings.comparison import compare_source
from bot.workflow.findings.course_index import courses_for, with_click
from bot.workflow.findings.refresh import Refresh, refresh_for
from bot.workflow.plans.courses import Courses
from bot.workflow.plans.edits import Refused
from bot.workflow.plans.planner import Plan, Planner
from bot.workflow.plans.promises import DryRun, as_sentence, digest_of_promises, in_words
from bot.workflow.sources.stored import find_source
from bot.workflow.workers import in_worker
from matching.errors import IntakeError
from matching.fields.registry import Fields, offering_of
from matching.model.finding import Action, FeeChange, Finding, FindingKind, FindingState
from matching.model.memory import Pair, Remembered
from matching.questions.changes import ROUTINE_RISE, changes_made
from scraping.workers import FOR_PEOPLE
from storage.catalogue.editor import Editor
from storage.catalogue.values import Unwritable
from storage.records.batches import Batch, Skip
from storage.records.decisions import Choice, Decision, DecisionState
from storage.records.sources import Clicks

OUTDATED = "the site or the catalogue has changed since this was shown"
PAGE_FAILED = "its page failed in the last run, so it cannot be checked until the next"
GONE = "it is no longer a question: the site or the catalogue has changed since this was shown"


class Refusal(NamedTuple):
    choice: Choice
    reason: str


class Checked(NamedTuple):
    decisions: Sequence[Decision]
    refusals: Sequence[Refusal]
    clicks: Clicks
    """The source's, once these decisions are made."""
    refresh: Refresh | None
    """What had changed before the click, if the source had to be reconciled."""


def check_batch(context: Context, batch: Batch) -> Checked:
    state, refresh = find_source(context, batch.source), None
    confirmed = (one.finding for one in batch.choices if one.action is Action.CONFIRM and not one.replaces)
    shown = {each.id: each.promised for each in context.store.findings.summaries_of(confirmed) if each.promised}
    courses = courses_for(context, state, batch.choices)
    if courses is None or _misdrawn(context, courses, shown):
        current = compare_source(context, batch.source)
        courses, refresh = current.courses, refresh_for(context, current)
        state = replace(current.state, clicks=Clicks())
    planned = _PlannedBatch(context, batch, courses, _misdrawn(context, courses, shown) if refresh else set())
    clicks = with_click(context, state, courses, planned.decisions, planned.editor) if planned.decisions else Clicks()
    return Checked(planned.decisions, planned.refusals, clicks, refresh)


def promise_of_renaming(context: Context, finding: Finding, fingerprint: str) -> str:
    """Only a card's own Confirm has its promise stored."""
    choice = Choice(finding.id, fingerprint, Action.RENAME)
    return in_worker(FOR_PEOPLE, context, partial(_promise_of, source=finding.source, choice=choice))


def _promise_of(context: Context, source: str, choice: Choice) -> str:
    courses = courses_for(context, find_source(context, source), [choice]) or compare_source(context, source).courses
    finding = courses.findings.get(choice.finding)
    if not finding or finding.fingerprint != choice.fingerprint:
        raise IntakeError("The site or the catalogue has changed since that card was drawn. Look in the queue.")
    return as_sentence(context, in_words([DryRun(context, courses).promise(finding, choice)]))


def _misdrawn(context: Context, courses: Courses, shown: Mapping[str, str]) -> set[str]:
    """The findings whose cards promised something other than today's plan. `shown` has digests of their promises."""
    dry_run, asked = DryRun(context, courses), (courses.findings[each] for each in shown if each in courses.findings)
    return {each.id for each in asked if digest_of_promises(*dry_run.alone_and_in_group(each)) != shown[each.id]}


class _PlannedBatch:
    """Each choice of a batch, as a decision or a refusal. Later choices see the edits of earlier ones."""

    def __init__(self, context: Context, batch: Batch, courses: Courses, misdrawn: Set[str] = frozenset()) -> None:
        """`misdrawn` holds the findings whose cards promised something other than today's plan."""
        self._misdrawn = misdrawn
        self._context, self._courses = context, courses
        self.editor = courses.editor(context)
        self._planner = Planner(courses, self.editor)
        self._settled: set[str] = set()
        earlier = [choice.target if choice.action is Action.UNDO else choice.replaces for choice in batch.choices]
        self._earlier = {decision.id: decision for decision in context.store.decisions.get_many(filter(None, earlier))}

        self.decisions: list[Decision] = []
        self.refusals: list[Refusal] = []
        for position, choice in enumerate(batch.choices):
            blank = Decision(
                f"{batch.id}-{position}", batch.id, position, batch.source, choice, batch.by, batch.at, "", ""
            )
            try:
                self.decisions.append(self._decide(blank))
            except (Refused, Unwritable) as refusal:
                self.editor.discard()
                self.refusals.append(Refusal(choice, str(refusal)))

    def _decide(self, decision: Decision) -> Decision:
        choice = decision.choice
        if choice.action is Action.UNDO:
            return self._undo(decision)
        if choice.action is Action.KEEP_RULE:
            return self._rule(decision)
        if choice.action is Action.STOP_TRACKING:
            return self._stop_tracking(decision)
        finding = self._still_asked(choice)
        plan = self._planner.plan(finding, choice)
        other = self._courses.findings.get(plan.also_settles)
        settled = [finding, other] if other else [finding]
        if other and (other.id in self._settled or (other.state is FindingState.PENDING and not choice.replaces)):
            raise Refused(f"another decision already concerns “{other.result.listing.name}”")
        fee_change = _large_fee_change(plan, finding, choice, self.editor, self._courses.rules.fields)
        changes = tuple(changes_made(self.editor.edited()))
        self._settled.update(one.id for one in settled)
        self.editor.keep()
        name = finding.result.listing.name
        names = {name, plan.other_name, *(one.result.listing.name for one in settled)} - {""}
        # Another intake of the same document may have made this very change, earlier in the batch.
        needs_a_write = bool(plan.writes) or (finding.kind, choice.action) == (FindingKind.MODIFIED, Action.CONFIRM)
        return replace(
            decision,
            name=name,
            summary=f"{plan.summary} (“{choice.reason}”)" if choice.reason else plan.summary,
            names=tuple(sorted(names)),
            settles=tuple((one.id, one.fingerprint) for one in settled),
            kind=finding.kind,
            writes=plan.writes,
            large_fee_change=fee_change,
            changes=changes,
            remembered=None if plan.remembered == Remembered() else plan.remembered,
            pending=needs_a_write and not self._context.catalogue.mapping.allow_writes,
        )

    def _still_asked(self, choice: Choice) -> Finding:
        finding = self._courses.findings.get(choice.finding)
        if finding is None:
            raise Refused(PAGE_FAILED if choice.finding in self._courses.unchecked else GONE)
        is_misdrawn = choice.action is Action.CONFIRM and not choice.replaces and finding.id in self._misdrawn
        if finding.fingerprint != choice.fingerprint or is_misdrawn:
            raise Refused(OUTDATED)
        if choice.routine_only and finding.caution:
            raise Refused(f"it now has a caution: {finding.caution}")
        if choice.replaces:
            is_open = self._earlier[choice.replaces].state is DecisionState.STANDING
        else:
            is_open = finding.state is FindingState.OPEN
        if not is_open or finding.id in self._settled:
            raise Refused("it has been decided already")
        return finding

    def _rule(self, decision: Decision) -> Decision:
        """Members that were unticked do not belong, so the rule must not match them either."""
        store = self._context.store
        roster = store.rosters.get(decision.choice.target)
        if not roster or roster.rule in self._courses.rules.kept:
            raise Refused("it is a rule of this source already")
        unticked = (member.id for member in store.findings.summaries_of(dict(roster.members)) if member.alone)
        apart = tuple(
            Pair(finding.result.seen, finding.result.suggestions[0].listing.id)
            for finding in store.findings.get_many(unticked)
            if finding.result.suggestions
            and not (finding.answer and finding.answer.action in (Action.CONFIRM, Action.ALIAS))
        )
        return replace(
            decision, name=roster.label, summary="kept as a rule", remembered=Remembered(rule=roster.rule, apart=apart)
        )

    def _stop_tracking(self, decision: Decision) -> Decision:
        field = decision.choice.target
        if field in self._courses.rules.untracked:
            raise Refused("that field is not tracked for this source")
        name = self._courses.rules.fields.label(field)
        return replace(
            decision, name=name, summary="no longer tracked for this source", remembered=Remembered(untracked=field)
        )

    def _undo(self, decision: Decision) -> Decision:
        original = self._earlier[decision.choice.target]
        if original.state is not DecisionState.STANDING:
            raise Refused("it has been undone already")
        written = () if original.pending else original.writes
        if written and not self._context.catalogue.mapping.allow_writes:
            raise Refused("the catalogue is read-only now")
        retired = self.editor.reverse(written)
        withdrawn = tuple((original.choice.finding, self.editor.stored_id(record)) for record in retired)
        writes, remembered = self.editor.writes(), Remembered(withdrawn=withdrawn, new_ids=self.editor.new_ids())
        self.editor.keep()
        return replace(
            decision,
            name=original.name,
            summary=original.summary,
            names=original.names,
            settles=original.settles,
            kind=original.kind,
            writes=writes,
            remembered=None if remembered == Remembered() else remembered,
        )


def skips_for(context: Context, batch: Batch, refusals: Sequence[Refusal]) -> tuple[Skip, ...]:
    """Each refusal as the reviewer is told of it."""
    store, choices = context.store, [refusal.choice for refusal in refusals]
    findings = {found.id: found for found in store.findings.get_many(choice.finding for choice in choices)}
    undoing = store.decisions.get_many(choice.target for choice in choices if choice.action is Action.UNDO)
    names = {decision.id: decision.name for decision in undoing}
    skips = []
    for choice, reason in refusals:
        finding = findings.get(choice.finding)
        if not finding or choice.action in (Action.UNDO, Action.KEEP_RULE, Action.STOP_TRACKING):
            skips.append(Skip(choice.finding, names.get(choice.target, batch.label), reason))
        else:
            skip = Skip(finding.id, finding.result.listing.name, reason, may_pass=reason == PAGE_FAILED)
            skips.append(already_decided(finding, choice) or skip)
    return tuple(skips)


def already_decided(finding: Finding, choice: Choice) -> Skip | None:
    """Who got there first, if anyone did. Rejecting a suggestion answers one question and opens the next."""
    answer = finding.answer
    if not answer or answer.action is Action.UNDO or choice.replaces:
        return None
    if finding.state in (FindingState.DECIDED, FindingState.PENDING) or (
        answer.fingerprint == choice.fingerprint != finding.fingerprint
    ):
        return Skip(finding.id, finding.result.listing.name, "it has been decided already", answer)
    return None


def _large_fee_change(plan: Plan, finding: Finding, choice: Choice, editor: Editor, fields: Fields) -> FeeChange | None:
    """A move of over 10%, or any with a caution. A copy for a new intake is set against its original.

    The editor must still hold the plan's edits.
    """
    for before, written in editor.edited():
        stored = before or (plan.copies and editor.settled_listing(plan.copies.id))
        if not stored:
            continue
        old, new, offering = stored.value("fee"), written.value("fee"), offering_of(written, stored)
        if old == new:
            continue
        share, caution = fields["fee"].relative_change(old, new, offering), fields["fee"].doubt(old, new, offering)
        # Some cautions rest on what the site said, which the stored values no longer show.
        # They say nothing about a fee that the reviewer typed in its place.
        if "fee" in finding.result.changes and "fee" not in dict(choice.corrections):
            caution = finding.caution or caution
        if caution or round(abs(share or 0), 9) > ROUTINE_RISE:
            return FeeChange(old, new, share, written.name, caution)
    return None
