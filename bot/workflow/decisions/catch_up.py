"""Refreshing a source's findings without keeping its reviewers waiting."""

from functools import partial

from bot.workflow.context import Context
from bot.workflow.decisions.batches import for_each_source, lock_source
from bot.workflow.findings.refresh import refresh_findings, store_refresh, work_out_refresh
from bot.workflow.workers import FOR_RUNS, in_worker


def bring_up_to_date(context: Context, source: str) -> None:
    if not _try_to_refresh(context, source):
        with lock_source(context, source):  # Reviewers may keep clicking, so this time they wait.
            refresh_findings(context, source)


def catch_up_with_clicks(context: Context) -> None:
    """For the large sources whose reviewers have paused."""
    sources = context.store.sources.awaiting_refresh(context.now())
    for_each_source(sources, partial(_try_to_refresh, context), "Refreshing the findings")


def _try_to_refresh(context: Context, source: str) -> bool:
    """The slow part is done before the source is locked. False if a decision overtook it."""
    refresh = in_worker(FOR_RUNS, context, partial(work_out_refresh, source=source))
    with lock_source(context, source):
        return refresh is None or store_refresh(context, refresh)
