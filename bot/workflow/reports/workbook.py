"""The workbook of a run, or of several."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from bot.workflow.context import Context
from bot.workflow.findings.comparison import SourceComparison, SourceReconciliation, compare_source
from bot.workflow.findings.coverage import SourceCoverage
from bot.workflow.plans.promises import DryRun, in_words
from bot.workflow.workers import Parcel
from storage.records.runs import Run
from storage.workbook.run import UnverifiedRow, WorkbookRow, rows_in, run_workbook


class SourceRows(NamedTuple):
    results: Sequence[WorkbookRow]
    unverified: Sequence[UnverifiedRow]


def workbook_of(context: Context, runs: Sequence[Run], sources: Sequence[SourceRows]) -> bytes:
    rows = [row for source in sources for row in source.results]
    unverified = [row for source in sources for row in source.unverified]
    name = runs[0].source if len(runs) == 1 else f"{len(runs):,} sources"
    facts = [
        ("Source", name),
        ("Run", ", ".join(run.id for run in runs[:10])),
        (f"Time ({context.timezone})", wall_clock(context, context.now())),
        ("Open findings", sum(bool(row.reference) for row in rows)),
        *((f"{run.source}: {run.status}", " ".join(run.reasons)) for run in runs if run.reasons),
        *(("Warning", warning) for run in runs for warning in run.warnings),
    ]
    return run_workbook(f"Intake Watcher: {name}", facts, rows, context.fields, unverified)


def workbook_of_run(context: Context, run: Run, earlier: Parcel[SourceReconciliation] | None) -> bytes:
    current = compare_source(context, run.source, earlier)
    return workbook_of(context, [run], [workbook_rows(context, current)])


def workbook_rows(context: Context, current: SourceComparison) -> SourceRows:
    dry_run = DryRun(context, current.courses)
    results = rows_in(current.open_report(), lambda finding: in_words(dry_run.promises(finding)))
    unverified = SourceCoverage(context, current.state, current.reconciliation).unverified()
    unverified.sort(key=lambda each: not each.value.check.is_missed)  # These are on no other sheet.
    return SourceRows([*results], [UnverifiedRow(value, at and wall_clock(context, at)) for value, at in unverified])


def wall_clock(context: Context, moment: datetime) -> datetime:
    """A cell holds no time zone."""
    return moment.astimezone(context.timezone).replace(tzinfo=None, microsecond=0)
