"""Keeps a source's stored findings in step with its comparison.

A run does this after scraping, and a decision before and after writing. That one rule is what closes a finding that
fixed itself, and what stops an outdated card from writing. A worker works out what to change, and the holder of the
source's lease changes it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from bot.workflow.context import Context, digest_of
from bot.workflow.findings.comparison import SourceComparison, compare_state
from bot.workflow.plans.promises import DryRun, digest_of_promises
from bot.workflow.sources.stored import definition, find_source
from bot.workflow.workers import FOR_PEOPLE, in_worker
from matching.model.finding import ASKED, Finding, FindingKind, FindingState
from matching.model.listing import Note
from matching.model.result import Outcome, Result
from matching.model.run import FeeChange
from matching.model.source import DeletedPage, SinceRefresh, SourceState, Tally
from matching.names.key import name_key
from matching.questions.asking import Questions
from matching.questions.changes import changes_confirmed
from matching.reconcile import count_outcomes
from matching.rules import Rules
from scraping.config.source import Source
from scraping.crawl.deleted_pages import may_look_at
from storage.records.findings import FindingSummary, PackedFinding, packed
from storage.records.table import plain


class Refresh(NamedTuple):
    """What to change, so that the stored findings agree with a comparison."""

    was: SourceState
    """The source when this was worked out."""
    stamp: str
    changed: Sequence[PackedFinding]
    gone: Sequence[str]
    to_redraw: Sequence[str]
    returned: Sequence[tuple[str, str]]
    """The listings that a reviewer kept, and that are back on the site. It will be news if they go again."""
    tally: Tally


def refresh_findings(context: Context, source: str, after: str = "") -> None:
    """Open, update and close the source's findings. The caller holds the source's lease."""
    work = partial(work_out_refresh, source=source, after=after)
    # Editing a source and taking in a scrape need no lease, so either can overtake the work.
    while refresh := in_worker(FOR_PEOPLE, context, work):
        if store_refresh(context, refresh):
            return


def work_out_refresh(context: Context, source: str, after: str = "") -> Refresh | None:
    state = find_source(context, source)
    return refresh_for(context, state, compare_state(context, state), after)


def refresh_for(context: Context, state: SourceState, current: SourceComparison, after: str = "") -> Refresh | None:
    """None if they agree already. A question that follows from the batch `after` keeps its answer on the card."""
    if state.stamp == current.stamp and state.since_refresh.stamp == current.stamp:
        return None
    stored = {summary.id: summary for summary in current.stored_findings()}
    changed = list(_changed(context, current, stored, {after, *state.since_refresh.batches}))
    gone = [
        summary.id
        for summary in stored.values()
        if summary.state in ASKED and summary.id not in current.findings and current.unknown.isdisjoint(summary.handles)
    ]
    matched = (result.catalogue for result in current.matches.values())
    return Refresh(
        state,
        current.stamp,
        [packed(finding, extra) for finding, extra in changed],
        gone,
        to_redraw=[*gone, *(finding.id for finding, _ in changed if finding.id in stored)],
        returned=[(each.id, each.intake) for each in matched if each and each.note == Note.KEPT],
        tally=tally_of(context, state, current),
    )


def store_refresh(context: Context, refresh: Refresh) -> bool:
    """The caller holds the source's lease. False, with nothing stored, if the source has moved on meanwhile."""
    store, was = context.store, refresh.was
    unmoved = {"text": was.text, "snapshot": was.snapshot, "revision": was.revision, "stamp": was.stamp}
    # With its stamps blank, a source whose findings are half stored is worked out again.
    if not store.sources.set(was.id, unmoved, stamp="", since_refresh=was.since_refresh._replace(stamp="")):
        return False
    if refresh.returned:
        store.decisions.forget_kept(was.id, refresh.returned)
    store.findings.save(refresh.changed)
    store.findings.close(refresh.gone, context.now())
    store.outbox.touch_showing(refresh.to_redraw)
    store.sources.set(
        was.id,
        stamp=refresh.stamp,
        since_refresh=SinceRefresh(refresh.stamp),
        refresh_at=None,
        promised_with=context.catalogue_settings(),
        backlog=store.findings.backlog(was.id),
        tally=refresh.tally,
    )
    context.message_owed.set()
    return True


def _changed(
    context: Context, current: SourceComparison, stored: Mapping[str, FindingSummary], after: Collection[str]
) -> Iterator[tuple[Finding, dict[str, object]]]:
    now, dry_run = context.now(), DryRun(context, current)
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
            "moves": plain(changes_confirmed(finding, current.rules.fields, current.today, in_group=True)),
            "promised": digest_of_promises(promises, in_group),
            "changed": [*result.differences],
            "fee_change": plain(fee_change_in(result, current.rules)),
        }
        if is_back:
            extra["alone"] = False
        if not old or is_back or old.fingerprint != finding.fingerprint:
            extra |= {"opened_at": now, "counted_by": "", "posted_by": "", "snoozed": {}}
            if old and old.answer and old.answer["batch"] not in after:
                extra["answer"] = None
        yield finding, extra


MOST_PAGES_KEPT = 200


def tally_of(context: Context, state: SourceState, current: SourceComparison) -> Tally:
    pages = deleted_pages(current, definition(context, state)) if state.snapshot else ()
    return Tally(
        len(current.listings),
        count_outcomes(current.results),
        _listings_asked_about(current),
        pages if len(pages) <= MOST_PAGES_KEPT else None,
    )


def fee_change_in(result: Result, rules: Rules) -> FeeChange | None:
    fees = result.differences.get("fee")
    if fees and (share := rules.fields["fee"].relative_change(*fees)) is not None:
        return FeeChange(result.listing.name, *fees, share)
    return None


def deleted_pages(current: SourceComparison, source: Source) -> tuple[DeletedPage, ...]:
    """The pages, of courses that have left the site, that may be looked at."""
    rules = current.rules
    listed = {name_key(listing.name, rules) for listing in current.site}
    unlisted = (one for one in current.listings if one.active and name_key(one.name, rules) not in listed)
    if not any(may_look_at(listing.url, source) for listing in unlisted):
        return ()  # The usual case, which is known without reconciling.
    questions, link_key = Questions(current.results, rules, current.today), rules.fields["url"].key
    # A page that a listed course links to is up for that course's sake.
    in_use = {
        link_key(each.link)
        for result in current.results
        if result.site
        for each in (result.site, result.catalogue)
        if each
    }
    names = defaultdict(list)
    for listing in (result.listing for result in current.results if questions.has_left_the_site(result)):
        if may_look_at(listing.url, source) and link_key(listing.url) not in in_use:
            names[listing.url].append(listing.name)
    return tuple(DeletedPage(link, tuple(own)) for link, own in names.items())


def _listings_asked_about(current: SourceComparison) -> int:
    """A suggested match is one question about two listings. Those expired or rejected are asked of nobody."""
    asked = [row for row in current.report if any(each.state is FindingState.OPEN for each in row.findings)]
    unmatched = sum(result.outcome is not Outcome.MATCHED for result in current.results)
    return min(sum(2 if row.findings[0].kind is FindingKind.SUGGESTED else 1 for row in asked), unmatched)
