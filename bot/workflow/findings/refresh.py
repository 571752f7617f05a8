"""Keeps a source's stored findings in step with its comparison.

A run does this after scraping, and a decision before and after writing. That one rule is what closes a finding that
fixed itself, and what stops an outdated card from writing. A worker works out what to change, and the holder of the
source's lease changes it.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import NamedTuple

from bot.workflow.context import Context, digest_of
from bot.workflow.findings.comparison import SourceComparison, SourceReconciliation, compare_source, is_refreshed
from bot.workflow.findings.course_index import index_of
from bot.workflow.findings.coverage import SourceCoverage
from bot.workflow.plans.promises import DryRun, digest_of_promises
from bot.workflow.sources.stored import find_source
from bot.workflow.workers import Parcel, in_worker
from matching.fields.registry import offering_of
from matching.model.finding import ASKED, Action, FeeChange, Finding, FindingKind, FindingState
from matching.model.listing import Note
from matching.model.result import Outcome, Result
from matching.questions.changes import changes_confirmed
from matching.reconcile import count_outcomes
from matching.rules import Rules
from scraping.workers import FOR_PEOPLE
from storage.records.decisions import Decision
from storage.records.findings import FindingSummary, PackedFinding, packed
from storage.records.ledgers import pack_ledger
from storage.records.sources import Backlog, Clicks, SourceState, Tally
from storage.records.table import plain

LARGE_SOURCE = 1_000
"""Listings. Reconciling fewer takes no time that a reviewer would notice."""
QUIET_BEFORE_REFRESH = timedelta(seconds=3)
MOST_PAGES_KEPT = 200


class Refresh(NamedTuple):
    """What to change, so that the stored findings agree with a comparison."""

    was: SourceState
    """The source when this was worked out."""
    stamp: str
    documents_stamp: str
    changed: Sequence[PackedFinding]
    gone: Sequence[str]
    to_redraw: Sequence[str]
    returned: Sequence[tuple[str, str]]
    """The listings that a reviewer kept, and that are back on the site. It will be news if they go again."""
    tally: Tally
    course_index: bytes
    ledger: bytes


def refresh_findings(context: Context, source: str, after: str = "") -> None:
    """Open, update and close the source's findings. The caller holds the source's lease."""
    work = partial(work_out_refresh, source=source, after=after)
    # Editing a source and taking in a scrape need no lease, so either can overtake the work.
    while refresh := in_worker(FOR_PEOPLE, context, work):
        if store_refresh(context, refresh):
            return


def work_out_refresh(
    context: Context, source: str, after: str = "", earlier: Parcel[SourceReconciliation] | None = None
) -> Refresh | None:
    """None if the stored findings are up to date."""
    if earlier:
        return refresh_for(context, compare_source(context, source, earlier), after)
    state = find_source(context, source)
    stored = context.catalogue.documents_of(state.id)
    if is_refreshed(context, state, stored):
        return None
    return refresh_for(context, SourceComparison(context, state, SourceReconciliation(context, state, stored)), after)


def refresh_for(context: Context, current: SourceComparison, after: str = "") -> Refresh:
    """A question that follows from the batch `after` keeps its answer on the card."""
    state, stored = current.state, {summary.id: summary for summary in current.stored_findings}
    changed = list(_changed(context, current, stored, {after, *state.clicks.batches}))
    still_asked = {*current.findings, *current.courses.unchecked}
    gone = [summary.id for summary in stored.values() if summary.state in ASKED and summary.id not in still_asked]
    matched = (result.catalogue for result in current.results if result.site)
    coverage = SourceCoverage(context, state, current.reconciliation)
    return Refresh(
        state,
        current.stamp,
        current.reconciliation.stored.stamp,
        [packed(finding, extra) for finding, extra in changed],
        gone,
        to_redraw=[*gone, *(finding.id for finding, _ in changed if finding.id in stored)],
        returned=[(each.id, each.intake) for each in matched if each and each.note == Note.KEPT],
        tally=_tally_of(current, coverage),
        course_index=index_of(context, current),
        ledger=pack_ledger(coverage.ledger()),
    )


def store_refresh(context: Context, refresh: Refresh) -> bool:
    """The caller holds the source's lease. False, with nothing stored, if the source has moved on meanwhile."""
    store, was = context.store, refresh.was
    unmoved = {"text": was.text, "snapshot": was.snapshot, "revision": was.revision, "stamp": was.stamp}
    # With its stamps blank, a source whose findings are half stored is worked out again.
    if not store.sources.set(was.id, unmoved, stamp="", clicks=Clicks(batches=was.clicks.batches)):
        return False
    if refresh.returned:
        store.decisions.forget_kept(was.id, refresh.returned)
    store.findings.save(refresh.changed)
    store.findings.close(refresh.gone, context.now())
    store.course_indexes.save(was.id, refresh.course_index)
    store.ledgers.save(was.id, refresh.ledger)
    store.outbox.touch_showing(refresh.to_redraw)
    store.sources.set(
        was.id,
        stamp=digest_of(refresh.stamp, refresh.documents_stamp),
        clicks=Clicks(refresh.stamp),
        refresh_at=None,
        promised_with=context.catalogue_settings(),
        backlog=store.findings.backlog(was.id),
        tally=refresh.tally,
    )
    context.message_owed.set()
    return True


def put_off_refresh(context: Context, source: str, clicks: Clicks, decisions: Sequence[Decision]) -> None:
    """Have a large source refreshed once its reviewers pause, in place of straight after these decisions."""
    state = find_source(context, source)
    # A terminal would be gone before the time came.
    if context.has_workers and state.tally.listings >= LARGE_SOURCE:
        backlog = _backlog_after(context, state.backlog, decisions)
        context.store.sources.set(
            source, clicks=clicks, backlog=backlog, refresh_at=context.now() + QUIET_BEFORE_REFRESH
        )


def _backlog_after(context: Context, backlog: Sequence[Backlog], decisions: Sequence[Decision]) -> list[Backlog]:
    """So that the queue's counts follow each click, without counting thousands of findings again."""
    is_open_after = {finding: one.choice.action is Action.UNDO for one in decisions for finding, _ in one.settles}
    parts = list(backlog)
    for finding in context.store.findings.get_many(is_open_after):
        gain = is_open_after[finding.id] - (finding.state is FindingState.OPEN)
        own = Backlog(finding.kind, 0, finding.due, [*finding.result.changes], bool(finding.caution))
        alike = [part for part in parts if part.size and part._replace(size=0, due=own.due, is_grouped=False) == own]
        # A finding that no other is like has a group's label, but is counted among those in no group.
        part = min(alike, key=lambda each: each.is_grouped != bool(finding.group), default=own)
        parts = [*(each for each in parts if each is not part), part._replace(size=part.size + gain)]
    return [part for part in parts if part.size > 0]


def _changed(
    context: Context, current: SourceComparison, stored: Mapping[str, FindingSummary], after: Collection[str]
) -> Iterator[tuple[Finding, dict[str, object]]]:
    now, dry_run = context.now(), DryRun(context, current.courses)
    for finding in current.findings.values():
        promises, in_group = dry_run.alone_and_in_group(finding)
        finding = replace(finding, promises=promises)
        old, result = stored.get(finding.id), finding.result
        is_back = old is not None and old.state not in (FindingState.OPEN, finding.state)
        if old and old.alone and not is_back:
            finding = replace(finding, group="")
        wording = digest_of(
            finding.fingerprint,
            finding.version,
            finding.kind,
            finding.group,
            finding.due,
            finding.caution,
            finding.promises,
            in_group,
            result,
        )
        if old and (old.wording, old.state) == (wording, finding.state):
            continue
        extra: dict[str, object] = {
            "wording": wording,
            "handles": current.handles(result.listing),
            "effects": [effect.does for effect in in_group],
            "moves": plain(changes_confirmed(finding, current.rules.fields, current.courses.today, in_group=True)),
            "promised": digest_of_promises(promises, in_group),
            "changed": [*result.differences],
            "fee_change": plain(_fee_change_in(result, current.rules)),
        }
        if is_back:
            extra["alone"] = False
        if not old or is_back or old.fingerprint != finding.fingerprint:
            extra |= {"opened_at": now, "counted_by": "", "posted_by": "", "snoozed": {}}
            if old and old.answer and old.answer["batch"] not in after:
                extra["answer"] = None
        yield finding, extra


def _tally_of(current: SourceComparison, coverage: SourceCoverage) -> Tally:
    """It is stored, so that a run which finds no change need not reconcile."""
    pages = current.reconciliation.deleted_pages
    return Tally(
        len(current.reconciliation.listings),
        count_outcomes(current.results),
        _listings_asked_about(current),
        pages if len(pages) <= MOST_PAGES_KEPT else None,
        coverage.counts,
        coverage.losses(),
        current.reconciliation.catalogue_keeps_years,
    )


def _fee_change_in(result: Result, rules: Rules) -> FeeChange | None:
    fees = result.differences.get("fee")
    if not fees:
        return None
    offering = offering_of(result.listing, result.catalogue or result.suggestions[0].listing)
    share = rules.fields["fee"].relative_change(*fees, offering)
    return None if share is None else FeeChange(*fees, share, result.listing.name)


def _listings_asked_about(current: SourceComparison) -> int:
    """A suggested match is one question about two listings. Those expired or rejected are asked of nobody."""
    asked = [row for row in current.report if any(each.state is FindingState.OPEN for each in row.findings)]
    unmatched = sum(result.outcome is not Outcome.MATCHED for result in current.results)
    return min(sum(2 if row.findings[0].kind is FindingKind.SUGGESTED else 1 for row in asked), unmatched)
