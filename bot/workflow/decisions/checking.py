"""The heavy part of a click, which writes nothing: finding out how its source stands, and planning against that.

Reconciling a large source takes seconds. So where its findings were worked out from the very scrape and documents that
it has now, apart from what clicks have done since, only the courses concerned are reconciled. If that bears out every
card exactly, the clicks are planned as they would have been in one batch. In any doubt, all of it is reconciled.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from bot.workflow.context import Context
from bot.workflow.decisions.validate import CheckedBatch, Refusal
from bot.workflow.findings.comparison import compare_state, stamp_of
from bot.workflow.findings.courses import CourseComparison
from bot.workflow.findings.refresh import Refresh, refresh_for
from bot.workflow.plans.promises import DryRun, digest_of_promises
from bot.workflow.sources.stored import find_source
from matching.model.decision import Batch, Decision
from matching.model.finding import Action, Finding, FindingState
from matching.model.source import SinceRefresh, SourceState
from storage.catalogue.collection import SourceDocuments
from storage.records.findings import FindingSummary

LARGE_SOURCE = 1_000
"""Listings. Reconciling fewer takes no time that a reviewer would notice."""
MOST_NAMES = 2_000
"""Those that the clicks between two refreshes may concern."""
WITHIN_A_COURSE = (Action.CONFIRM, Action.REJECT, Action.UNDO)


class Checked(NamedTuple):
    decisions: Sequence[Decision]
    refusals: Sequence[Refusal] = ()
    refresh: Refresh | None = None
    """What had changed before the click."""
    since_refresh: SinceRefresh | None = None
    """Given if the source's other findings can wait to be refreshed."""


def check_batch(context: Context, batch: Batch) -> Checked:
    state, stored = find_source(context, batch.source), context.catalogue.documents_of(batch.source)
    shown = context.store.findings.summaries_of(choice.finding for choice in batch.choices)
    if _may_go_by_courses(context, batch, state, stored) and (
        checked := _by_its_courses(context, batch, state, stored, shown)
    ):
        return checked
    current = compare_state(context, state, stored)
    refresh = refresh_for(context, state, current)
    # Cards are drawn from the stored promises, so one that the refresh changes was not what the reviewer saw.
    promised = {finding.id: finding.promised for finding in refresh.changed} if refresh else {}
    misdrawn = {each.id for each in shown if each.promised and promised.get(each.id, each.promised) != each.promised}
    whole = CheckedBatch(context, batch, current, misdrawn)
    return Checked(whole.decisions, whole.refusals, refresh)


def _may_go_by_courses(context: Context, batch: Batch, state: SourceState, stored: SourceDocuments) -> bool:
    since = state.since_refresh
    return (
        state.tally.listings >= LARGE_SOURCE
        and len(since.names) + len(batch.choices) <= MOST_NAMES
        and all(choice.action in WITHIN_A_COURSE and not choice.replaces for choice in batch.choices)
        and since.stamp == stamp_of(context, state, stored.stamp_without(since.documents))
    )


def _by_its_courses(
    context: Context, batch: Batch, state: SourceState, stored: SourceDocuments, shown: Sequence[FindingSummary]
) -> Checked | None:
    store, since = context.store, state.since_refresh
    answered = {choice.finding for choice in batch.choices if choice.action is not Action.UNDO}
    names = {*since.names, *(name for finding in store.findings.get_many(answered) for name in _names_in(finding))}
    courses = CourseComparison(context, state, stored, names, since.documents, shown)
    dry_run, cards = DryRun(context, courses), [each for each in shown if each.id in answered]
    if len(cards) < len(answered) or not all(_bears_out(courses.findings.get(c.id), c, dry_run) for c in cards):
        return None
    checked = CheckedBatch(context, batch, courses)
    if checked.refusals:
        return None
    # Undoing an older decision reopens a question that the last refresh knew nothing of.
    undone = store.decisions.get_many(choice.target for choice in batch.choices if choice.action is Action.UNDO)
    if any(decision.batch not in since.batches for decision in undone):
        return Checked(checked.decisions)
    written = {*since.documents, *(str(write.id) for decision in checked.decisions for write in decision.writes)}
    stamp = stamp_of(context, replace(state, revision=state.revision + 1), stored.stamp_without(written))
    return Checked(
        checked.decisions,
        since_refresh=SinceRefresh(stamp, (*since.batches, batch.id), tuple(sorted(names)), tuple(sorted(written))),
    )


def _names_in(finding: Finding) -> list[str]:
    result = finding.result
    listings = [result.site, result.catalogue, result.sibling, *(found.listing for found in result.candidates)]
    return [name for listing in listings if listing for name in (listing.name, *listing.aliases)]


def _bears_out(finding: Finding | None, card: FindingSummary, dry_run: DryRun) -> bool:
    if not finding or card.state != FindingState.OPEN:
        return False
    promised = digest_of_promises(*dry_run.alone_and_in_group(finding))
    now = (finding.kind, finding.fingerprint, finding.caution, promised)
    return now == (card.kind, card.fingerprint, card.caution, card.promised)
