"""The things a reviewer does. Buttons, workbooks and the terminal all come through here."""

from collections import defaultdict
from collections.abc import Sequence, Set
from datetime import timedelta
from typing import NamedTuple

from bot.workflow.context import Context, digest_of
from bot.workflow.decisions.batches import Receipt, Reviewer, submit, submit_writes
from bot.workflow.decisions.checking import GONE, OUTDATED, already_decided
from matching.errors import BadInput, IntakeError
from matching.model.finding import Action, Finding, FindingKind, FindingState, Roster
from storage.catalogue.bulk import taking_back
from storage.catalogue.writer import EDITED
from storage.records.batches import Batch, Skip
from storage.records.decisions import Choice, Corrections, Decision, DecisionState
from storage.writes import Write

SNOOZE = timedelta(days=7)
UNDO_ATTEMPTS = 3
EXPIRED = "That card is too old to act on. Look in the queue for what is open now."
NOTHING_TO_UNDO = "There is nothing to undo: that has been undone already, or is not a decision."
EDITED_SINCE = "it has been changed since the import; undo that decision or edit first"
DEPENDENTS_OF = "after:"
"""Before a decision's or a click's reference, it stands for their dependents."""


def get_finding(context: Context, finding_id: str) -> Finding:
    if finding := context.store.findings.get(finding_id):
        return finding
    raise IntakeError(EXPIRED)


def get_roster(context: Context, roster_id: str) -> Roster:
    if roster := context.store.rosters.get(roster_id):
        return roster
    raise IntakeError(EXPIRED)


def finding_on_card(context: Context, of: str, reference: str) -> Finding:
    """A card's own finding, or the first of a group's."""
    return get_finding(context, get_roster(context, reference).members[0][0] if of == "group" else reference)


def decide(context: Context, choice: Choice, by: Reviewer) -> Receipt:
    finding = get_finding(context, choice.finding)
    if lost := already_decided(finding, choice):
        return Receipt(skipped=[lost])
    return submit(context, {finding.source: choices_for(context, finding, choice)}, by, finding.result.listing.name)


def choices_for(context: Context, finding: Finding, choice: Choice) -> list[Choice]:
    """The choice itself, or one for each finding that has taken its finding's place."""
    members = _in_its_place(context, finding, choice.fingerprint)
    if choice.action is Action.ALIAS:
        members = members[:1]  # An alias says which course the listing is, and that need only be said once.
    return [choice._replace(finding=member, fingerprint=fingerprint) for member, fingerprint in members]


def decide_group(
    context: Context,
    roster_id: str,
    action: Action,
    by: Reviewer,
    unticked: Set[int] = frozenset(),
    reason: str = "",
    corrections: Corrections = (),
) -> Receipt:
    """Members that were unticked leave the group, to be asked about one by one."""
    roster = get_roster(context, roster_id)
    left_out = [finding for place, (finding, _) in enumerate(roster.members) if place in unticked]
    context.store.findings.ungroup(left_out)
    context.store.outbox.touch_showing(left_out, clicked=True)
    context.message_owed.set()
    # So do those that someone else unticked earlier, and those that a later run has cast doubt on.
    alone = {each.id for each in context.store.findings.summaries_of(dict(roster.members)) if each.has_left(roster)}
    choices = [
        Choice(finding, fingerprint, action, in_group=True, reason=reason, corrections=corrections)
        for finding, fingerprint in roster.members
        if finding not in alone
    ]
    return submit(context, {roster.source: choices}, by, f"{roster.label} (“{reason}”)" if reason else roster.label)


def decide_card(
    context: Context,
    of: str,
    reference: str,
    fingerprint: str,
    action: Action,
    by: Reviewer,
    reason: str = "",
    target: str = "",
    corrections: Corrections = (),
) -> Receipt:
    """All of a group's card, or a single finding's. Only the latter takes a target."""
    if of == "group":
        return decide_group(context, reference, action, by, reason=reason, corrections=corrections)
    return decide(context, Choice(reference, fingerprint, action, target, corrections=corrections, reason=reason), by)


def keep_as_rule(context: Context, roster_id: str, by: Reviewer) -> Receipt:
    roster = get_roster(context, roster_id)
    if not roster.rule:
        raise IntakeError("This difference cannot be kept as a rule.")
    choice = Choice(roster.members[0][0], "", Action.KEEP_RULE, roster.id)
    return submit(context, {roster.source: [choice]}, by, roster.label)


def stop_tracking(context: Context, finding: Finding, by: Reviewer) -> Receipt:
    """Stop comparing and writing, for its source, the field that the finding is about."""
    field = next(iter(finding.result.changes))
    choice = Choice(finding.id, "", Action.STOP_TRACKING, field)
    return submit(context, {finding.source: [choice]}, by, context.fields.label(field))


def undo(context: Context, reference: str, by: Reviewer, roster_id: str = "") -> Receipt:
    """Reverse one decision, the standing decisions of a click, latest first, or what stands of an import.

    With a roster, only those about its members: a workbook that decided a group may have decided much else.
    """
    store = context.store
    batches = store.batches.of_click(reference)
    if batches and batches[0].is_import and not batches[0].undoes:
        return _undo_import(context, batches, by)
    single = store.decisions.get(reference)
    if reference.startswith(DEPENDENTS_OF):
        decisions = _dependents_of(context, _decisions_of(context, reference.removeprefix(DEPENDENTS_OF)))
    else:
        decisions = [one for one in _decisions_of(context, reference) if can_undo(one)]
    if roster_id:
        members = dict(get_roster(context, roster_id).members)
        decisions = [decision for decision in decisions if not members.keys().isdisjoint(dict(decision.settles))]
    if not decisions:
        raise IntakeError(NOTHING_TO_UNDO)
    batch = store.batches.get(decisions[0].batch)
    label = batch.label if batch and not single else decisions[0].name
    receipt = _reverse(context, decisions, by, label)
    dependents = _dependents_of(context, store.decisions.get_many(decision.id for decision in decisions))
    return receipt._replace(
        dependents=dependents, undo_dependents=DEPENDENTS_OF + reference.removeprefix(DEPENDENTS_OF)
    )


def can_undo(decision: Decision) -> bool:
    return decision.state is DecisionState.STANDING and decision.choice.action is not Action.UNDO


def count_ready_to_write(context: Context) -> int:
    """The decisions made while the catalogue was read-only, if it no longer is."""
    return context.store.decisions.count_pending() if context.catalogue.mapping.allow_writes else 0


def write_pending(context: Context, by: Reviewer) -> Receipt:
    """Check the pending decisions again and carry them out. Those that are outdated reopen."""
    if not context.catalogue.mapping.allow_writes:
        raise IntakeError("The catalogue is read-only. Set allow_writes: true in the INTAKE_CATALOGUE file first.")
    by_source: dict[str, list[Choice]] = defaultdict(list)
    pending = context.store.decisions.pending()
    findings = {one.id: one for one in context.store.findings.get_many(one.choice.finding for one in pending)}
    for decision in pending:
        choice, finding = decision.choice._replace(replaces=decision.id), findings.get(decision.choice.finding)
        by_source[decision.source] += choices_for(context, finding, choice) if finding else [choice]
    return submit(context, by_source, by, "pending decisions")


def snooze(context: Context, of: str, reference: str, reviewer: str) -> None:
    if of == "group":
        members: Sequence[tuple[str, str]] = get_roster(context, reference).members
    else:
        finding = get_finding(context, reference)
        members = _in_its_place(context, finding, finding.fingerprint)
    context.store.findings.snooze([member for member, _ in members], reviewer, context.now() + SNOOZE)


def _in_its_place(context: Context, finding: Finding, fingerprint: str) -> Sequence[tuple[str, str]]:
    """The id and fingerprint of the finding itself, or of each that it was split into.

    A finding that was split is closed and leaves a roster under its id and fingerprint, so its buttons go on working.
    """
    is_closed = finding.state is FindingState.CLOSED
    roster = context.store.rosters.get(f"{finding.id}-{fingerprint}") if is_closed else None
    return roster.members if roster else [(finding.id, fingerprint)]


def _reverse(context: Context, decisions: Sequence[Decision], by: Reviewer, label: str) -> Receipt:
    """One that met another writer is planned again. Unlike a Confirm, it has no card whose promise could change."""
    done = Receipt()
    for _ in range(UNDO_ATTEMPTS):
        by_source = defaultdict(list)
        for decision in reversed(decisions):
            by_source[decision.source].append(Choice(decision.choice.finding, "", Action.UNDO, decision.id))
        receipt = submit(context, by_source, by, label)
        done = receipt._replace(decided=done.decided + receipt.decided, batches=[*done.batches, *receipt.batches])
        if all(skip.reason != EDITED for skip in receipt.skipped):
            break
        standing = {each.id for each in context.store.decisions.get_many(one.id for one in decisions) if can_undo(each)}
        decisions, by = [each for each in decisions if each.id in standing], Reviewer(by.id)
    return done


def _undo_import(context: Context, imported: Sequence[Batch], by: Reviewer) -> Receipt:
    """A document that has been edited since is skipped, and is tried again by the next Undo."""
    if not context.catalogue.is_default:
        raise BadInput("That import filled the default catalogue, and INTAKE_CATALOGUE points at your own collection.")
    batches, reference = context.store.batches, imported[0].reference

    def writes_to(source: str, outlines: Sequence[Batch]) -> list[Write]:
        own = batches.get_many(batch.id for batch in outlines if batch.source == source)
        return [write for batch in own for write in batch.writes_made()]

    def plan(source: str) -> list[Write]:
        undone = {str(write.id) for write in writes_to(source, batches.undoing(reference))}
        return [taking_back(write) for write in writes_to(source, imported) if str(write.id) not in undone]

    sources = dict.fromkeys(batch.source for batch in imported)
    receipt = submit_writes(context, sources, plan, by, imported[0].label, undoes=reference)
    if not (receipt.decided or receipt.skipped):
        raise IntakeError(NOTHING_TO_UNDO)
    skipped = [skip._replace(reason=EDITED_SINCE) if skip.reason == EDITED else skip for skip in receipt.skipped]
    return receipt._replace(skipped=skipped)


def _decisions_of(context: Context, reference: str) -> list[Decision]:
    single = context.store.decisions.get(reference)
    return [single] if single else context.store.decisions.of_click(reference)


def _dependents_of(context: Context, decisions: Sequence[Decision]) -> list[Decision]:
    """The standing decisions, oldest first, that went through a site name or a link which these had joined."""
    joins = [decision for decision in decisions if _joins_two_listings(decision)]
    found = {}
    for source in {join.source for join in joins}:
        own = [join for join in joins if join.source == source]
        by_name = defaultdict(list)
        for join in own:
            for name in join.names:
                by_name[name].append(join)
        for later in context.store.decisions.standing_since(source, min(join.at for join in own)):
            if any(_depends_on(later, join) for join in by_name.get(later.name, ())):
                found[later.id] = later
    return sorted(found.values(), key=lambda decision: (decision.at, decision.position))


def _joins_two_listings(decision: Decision) -> bool:
    is_match = decision.kind is FindingKind.SUGGESTED and decision.choice.action in (Action.CONFIRM, Action.RENAME)
    return decision.state is DecisionState.UNDONE and (is_match or decision.choice.action is Action.ALIAS)


def _depends_on(later: Decision, join: Decision) -> bool:
    if later.at <= join.at or later.choice.action not in (Action.CONFIRM, Action.RENAME):
        return False
    links = join.remembered.links if join.remembered else ()
    joined = {link.catalogue_id for link in links} | {str(write.id) for write in join.writes}
    # A new document is a copy of the course under the catalogue's name, which only the alias led to.
    through_the_alias = len(join.names) > 1 and later.kind is not FindingKind.DELETED
    return any(str(write.id) in joined or (write.inserts and through_the_alias) for write in later.writes)


class Tick(NamedTuple):
    """A finding as the list showed it."""

    finding: str
    fingerprint: str
    promised: str
    """A digest of what Confirm was said to write. Unlike a card, an open list is not redrawn when that changes."""

    @classmethod
    def of(cls, finding: Finding) -> "Tick":
        return cls(finding.id, finding.fingerprint, digest_of(finding.promises))


def decide_ticked(context: Context, ticks: Sequence[Tick], action: Action, by: Reviewer) -> Receipt:
    """They may be of several sources, and one Undo reverses them all."""
    if not ticks:
        raise BadInput("Nothing was ticked, so nothing was decided.")
    stored = {finding.id: finding for finding in context.store.findings.get_many(tick.finding for tick in ticks)}
    by_source, skipped = defaultdict(list), []
    for tick in ticks:
        choice, finding = Choice(tick.finding, tick.fingerprint, action, routine_only=True), stored.get(tick.finding)
        if not finding:
            skipped.append(Skip(tick.finding, "A ticked finding", GONE))
        elif Tick.of(finding) != tick:
            skipped.append(already_decided(finding, choice) or Skip(finding.id, finding.result.listing.name, OUTDATED))
        else:
            by_source[finding.source].append(choice)
    receipt = submit(context, by_source, by, "ticked in the queue")
    return receipt._replace(skipped=[*skipped, *receipt.skipped])
