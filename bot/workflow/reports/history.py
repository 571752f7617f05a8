"""What has been decided, by whom, and whether it can still be undone."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from bot.workflow.context import Context
from bot.workflow.decisions.review import can_undo
from bot.workflow.sources.stored import find_source, is_source
from bot.workflow.words import counted
from matching.model.finding import Action
from matching.names.key import name_key
from storage.records.batches import Batch, BatchState
from storage.records.decisions import Decision, DecisionState


class HistoryEntry(NamedTuple):
    reference: str
    """What Undo takes: the id of a decision, or the reference of a whole click or import."""
    source: str
    action: Action
    by: str
    at: datetime
    name: str
    summary: str
    undoable: bool
    remark: str = ""

    def as_json(self) -> dict[str, object]:
        return {
            "reference": self.reference,
            "when": self.at.isoformat(),
            "who": self.by,
            "action": self.action,
            "source": self.source,
            "name": self.name,
            "summary": self.summary,
            "state": self.remark or None,
            "undoable": self.undoable,
        }


def history(context: Context, name: str, limit: int) -> list[HistoryEntry]:
    """The latest decisions and imports: all of them or a source's. Or else a course's decisions."""
    store, source = context.store, find_source(context, name).id if is_source(context, name) else ""
    if name and not source:
        decisions = decisions_about(context, name, limit) or store.decisions.mentioning(name, limit)
        return [entry_of(decision) for decision in decisions]
    clicks = map(store.batches.of_click, store.batches.latest_references(source, limit))
    return [_click_entry(context, [batch for batch in batches if batch.recorded]) for batches in clicks]


def decisions_about(context: Context, name: str, limit: int) -> list[Decision]:
    """Those that involve the name, in any wording with the same key."""
    decisions, key = context.store.decisions, name_key(name)
    return decisions.about([known for known in decisions.names() if name_key(known) == key], limit)


def pending_entries(context: Context) -> list[HistoryEntry]:
    return [entry_of(decision) for decision in context.store.decisions.pending()]


def rules_kept(context: Context, source: str) -> list[HistoryEntry]:
    return [entry_of(decision) for decision in context.store.decisions.rules(source)]


def entry_of(decision: Decision) -> HistoryEntry:
    remarks = {DecisionState.UNDONE: "undone", DecisionState.REPLACED: "was pending"}
    return HistoryEntry(
        decision.id,
        decision.source,
        decision.choice.action,
        decision.by,
        decision.at,
        decision.name,
        decision.summary,
        can_undo(decision),
        remarks.get(decision.state, "pending" if decision.pending else ""),
    )


def _click_entry(context: Context, batches: Sequence[Batch]) -> HistoryEntry:
    """One entry for all the batches of a click or an import."""
    store, first = context.store, batches[0]
    decided, sources = sum(batch.recorded for batch in batches), {batch.source for batch in batches}
    if first.undoes:
        action, summary, standing = Action.UNDO, f"the import of {counted(decided, 'listing')}", decided
        remark = ""
    elif first.is_import:
        action, summary = Action.IMPORT, counted(decided, "listing")
        standing = decided - sum(batch.decided for batch in store.batches.undoing(first.reference))
        remark = "" if standing else "undone"
    else:
        entry = entry_of(store.decisions.of_batch(first.id, limit=1)[0])
        if decided == 1:
            return entry
        action, summary, remark = entry.action, counted(decided, "decision"), entry.remark
        standing = sum(store.decisions.count_standing(batch.id) for batch in batches)
    if any(batch.state is not BatchState.DONE for batch in batches):
        remark = "unfinished"
    elif 0 < standing < decided:
        remark = f"{standing:,} still stand"
    source = first.source if len(sources) == 1 else counted(len(sources), "source")
    undoable = standing > 0 and action is not Action.UNDO
    return HistoryEntry(first.reference, source, action, first.by, first.at, first.label, summary, undoable, remark)
