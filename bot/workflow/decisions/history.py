"""What has been decided, by whom, and whether it can still be undone."""

from datetime import datetime
from typing import NamedTuple

from bot.workflow.catalogue.import_records import count_standing, record_interrupted
from bot.workflow.context import Context
from bot.workflow.decisions.review import can_undo
from bot.workflow.sources.stored import find_source, is_source
from bot.workflow.words import counted
from matching.model.decision import Batch, Decision, DecisionState
from matching.model.finding import Action
from matching.names.key import name_key
from storage.records.imports import Import


class HistoryEntry(NamedTuple):
    reference: str
    """What Undo takes: the id of a decision, a whole batch or an import."""
    source: str
    action: Action
    by: str
    at: datetime
    name: str
    summary: str
    undoable: bool
    remark: str = ""


def history(context: Context, name: str, limit: int) -> list[HistoryEntry]:
    """The latest decisions and imports: all of them or a source's. Or else a course's decisions."""
    store, source = context.store, find_source(context, name).id if is_source(context, name) else ""
    if name and not source:
        decisions = decisions_about(context, name, limit) or store.decisions.mentioning(name, limit)
        return [entry_of(decision) for decision in decisions]
    record_interrupted(context)
    entries = [_batch_entry(context, batch) for batch in store.batches.latest(source, limit)]
    entries += [_import_entry(context, made) for made in store.imports.latest(source, limit)]
    return sorted(entries, key=lambda entry: entry.at, reverse=True)[:limit]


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


def _import_entry(context: Context, made: Import) -> HistoryEntry:
    source = made.sources[0] if len(made.sources) == 1 else counted(len(made.sources), "source")
    listings = counted(made.written, "listing")
    if made.undoes:
        return HistoryEntry(
            made.id, source, Action.UNDO, made.by, made.at, made.label, f"the import of {listings}", False
        )
    standing = count_standing(context, made)
    remark = f"{standing:,} still stand" if standing else "undone"
    entry = HistoryEntry(made.id, source, Action.IMPORT, made.by, made.at, made.label, listings, standing > 0)
    return entry if standing == made.written else entry._replace(remark=remark)


def _batch_entry(context: Context, batch: Batch) -> HistoryEntry:
    entry = entry_of(context.store.decisions.of_batch(batch.id, limit=1)[0])
    if batch.decided == 1:
        return entry
    standing = context.store.decisions.count_standing(batch.id)
    remark = f"{standing:,} still stand" if 0 < standing < batch.decided else entry.remark
    return entry._replace(
        reference=batch.id,
        name=batch.label,
        summary=f"{batch.decided:,} decisions",
        undoable=standing > 0 and entry.action is not Action.UNDO,
        remark=remark,
    )
