"""The workbook of a run, or of several."""

from collections.abc import Iterator, Sequence

from bot.workflow.context import Context
from bot.workflow.findings.comparison import SourceComparison, SourceReconciliation, compare_source
from bot.workflow.plans.promises import DryRun, in_words
from bot.workflow.workers import Parcel
from storage.records.runs import Run
from storage.workbook.run import WorkbookRow, rows_in, run_workbook


def workbook_of(context: Context, runs: Sequence[Run], rows: Sequence[WorkbookRow]) -> bytes:
    name = runs[0].source if len(runs) == 1 else f"{len(runs):,} sources"
    facts = [
        ("Source", name),
        ("Run", ", ".join(run.id for run in runs[:10])),
        (f"Time ({context.timezone})", context.now().astimezone(context.timezone).replace(tzinfo=None, microsecond=0)),
        ("Open findings", sum(bool(row.reference) for row in rows)),
        *((f"{run.source}: {run.status}", " ".join(run.reasons)) for run in runs if run.reasons),
        *(("Warning", warning) for run in runs for warning in run.warnings),
    ]
    return run_workbook(f"Intake Watcher: {name}", facts, rows, context.fields)


def workbook_of_run(context: Context, run: Run, earlier: Parcel[SourceReconciliation] | None) -> bytes:
    current = compare_source(context, run.source, earlier)
    return workbook_of(context, [run], list(workbook_rows(context, current)))


def workbook_rows(context: Context, current: SourceComparison) -> Iterator[WorkbookRow]:
    dry_run = DryRun(context, current.courses)
    return rows_in(current.open_report(), lambda finding: in_words(dry_run.promises(finding)))
