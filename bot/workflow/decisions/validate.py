"""Checks each choice of a batch against the source as it is now, and plans its decision."""

from collections.abc import Sequence, Set
from dataclasses import replace
from typing import NamedTuple

from bot.workflow.context import Context
from bot.workflow.decisions.large_fee_changes import large_fee_change
from bot.workflow.findings.comparison import SourceComparison
from bot.workflow.plans.edits import Refused
from bot.workflow.plans.planner import Planner
from matching.model.decision import Batch, Choice, Decision, DecisionState, Skip
from matching.model.finding import Action, Finding, FindingKind, FindingState
from matching.model.memory import Pair, Remembered
from storage.catalogue.spelling import Unwritable

OUTDATED = "the site or the catalogue has changed since this was shown"
PAGE_FAILED = "its page failed in the last run, so it cannot be checked until the next"
GONE = "it is no longer a question: the site or the catalogue has changed since this was shown"


class Refusal(NamedTuple):
    choice: Choice
    reason: str


class CheckedBatch:
    def __init__(
        self, context: Context, batch: Batch, comparison: SourceComparison, misdrawn: Set[str] = frozenset()
    ) -> None:
        """`misdrawn` holds the findings whose cards promised something other than today's plan."""
        self._misdrawn = misdrawn
        self._context, self._batch, self._comparison = context, batch, comparison
        self._editor = context.catalogue.editor(comparison.stored, batch.source, comparison.rules)
        self._planner = Planner(comparison, self._editor)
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
                self._editor.discard()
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
        other = self._comparison.findings.get(plan.also_settles)
        settled = [finding, other] if other else [finding]
        if other and (other.id in self._settled or (other.state is FindingState.PENDING and not choice.replaces)):
            raise Refused(f"another decision already concerns “{other.result.listing.name}”")
        fee_change = large_fee_change(plan, finding, choice, self._editor, self._comparison.rules.fields)
        self._settled.update(one.id for one in settled)
        self._editor.keep()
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
            remembered=None if plan.remembered == Remembered() else plan.remembered,
            pending=needs_a_write and not self._context.catalogue.mapping.allow_writes,
        )

    def _still_asked(self, choice: Choice) -> Finding:
        finding = self._comparison.findings.get(choice.finding)
        if finding is None:
            raise Refused(PAGE_FAILED if self._is_behind_a_failed_page(choice.finding) else GONE)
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

    def _is_behind_a_failed_page(self, finding_id: str) -> bool:
        unknown = self._comparison.unknown
        finding = self._context.store.findings.get(finding_id) if unknown else None
        return finding is not None and not unknown.isdisjoint(self._comparison.handles(finding.result.listing))

    def _rule(self, decision: Decision) -> Decision:
        """Members that were unticked do not belong, so the rule must not match them either."""
        store = self._context.store
        roster = store.rosters.get(decision.choice.target)
        if not roster or roster.rule in self._comparison.rules.kept:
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
        if field in self._comparison.rules.untracked:
            raise Refused("that field is not tracked for this source")
        name = self._comparison.rules.fields.label(field)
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
        self._editor.reverse(written)
        writes = self._editor.writes()
        self._editor.keep()
        withdrawn = tuple((original.choice.finding, str(write.id)) for write in written if write.inserts)
        return replace(
            decision,
            name=original.name,
            summary=original.summary,
            names=original.names,
            settles=original.settles,
            kind=original.kind,
            writes=writes,
            remembered=Remembered(withdrawn=withdrawn) if withdrawn else None,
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
