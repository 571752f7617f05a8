"""Refreshing a source's findings without keeping its reviewers waiting."""

from functools import partial

from bot.workflow.context import Context
from bot.workflow.decisions.batches import for_each_source, lock_source
from bot.workflow.findings.comparison import SourceReconciliation
from bot.workflow.findings.refresh import refresh_findings, store_refresh, work_out_refresh
from bot.workflow.workers import Parcel, in_worker
from scraping.workers import FOR_RUNS


def bring_up_to_date(context: Context, source: str, earlier: Parcel[SourceReconciliation] | None = None) -> None:
    if not _try_to_refresh(context, source, earlier):
        with lock_source(context, source):  # Reviewers may keep clicking, so this time they wait.
            refresh_findings(context, source)


def catch_up(context: Context) -> None:
    """For the large sources whose reviewers have paused, and those whose cards a new mapping has outdated."""
    sources = context.store.sources.awaiting_refresh(context.now())
    for_each_source(sources, partial(_try_to_refresh, context), "Refreshing the findings")


def refresh_outdated_promises(context: Context) -> None:
    """What Confirm writes depends on the mapping and the fields. Until this is done, a click finds out for itself."""
    context.store.sources.ask_for_refresh(context.catalogue_settings(), context.now())


def _try_to_refresh(context: Context, source: str, earlier: Parcel[SourceReconciliation] | None = None) -> bool:
    """The slow part is done before the source is locked. False if a decision overtook it."""
    refresh = in_worker(FOR_RUNS, context, partial(work_out_refresh, source=source, earlier=earlier))
    with lock_source(context, source):
        return refresh is None or store_refresh(context, refresh)
