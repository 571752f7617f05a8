"""What a good run leaves behind besides its findings: the workbook, and figures for the digest."""

from collections.abc import Iterable, Iterator, Sequence

from bot.workflow.context import Context
from bot.workflow.decisions.from_workbook import reference_to
from bot.workflow.findings.comparison import SourceComparison
from bot.workflow.findings.questions import differences, finding_id
from matching.fields.kinds.money import read_fee
from matching.model.finding import Finding, FindingKind, FindingState
from matching.model.result import Outcome, Result
from matching.model.rules import Rules
from matching.model.run import FeeChange, Run
from storage.workbook.run import run_workbook

LARGEST_FEE_CHANGES = 10


def workbook_of(context: Context, runs: Sequence[Run], rows: Sequence[tuple[Result, str]]) -> bytes:
    name = runs[0].source if len(runs) == 1 else f"{len(runs):,} sources"
    facts = [
        ("Source", name),
        ("Run", ", ".join(run.id for run in runs[:10])),
        (f"Time ({context.timezone})", context.now().astimezone(context.timezone).replace(tzinfo=None, microsecond=0)),
        ("Open findings", sum(bool(reference) for _, reference in rows)),
        *((f"{run.source}: {run.status}", " ".join(run.reasons)) for run in runs if run.reasons),
        *(("Warning", warning) for run in runs for warning in run.warnings),
    ]
    return run_workbook(f"Intake Watcher: {name}", facts, rows)


def fee_changes(findings: Iterable[Finding], rules: Rules) -> tuple[FeeChange, ...]:
    changes = []
    for result in (finding.result for finding in findings):
        if fees := differences(result).get("fee"):
            old, new = (read_fee(text, rules.fee_audience) for text in fees)
            if not (old and old.amount and new and new.amount is not None):
                continue
            # Amounts in different currencies, or for different periods, are not a rise or a fall.
            if old.is_in_the_units_of(new):
                changes.append(FeeChange(result.listing.name, *fees, share=float(new.amount / old.amount - 1)))
    return tuple(sorted(dict.fromkeys(changes), key=lambda change: -abs(change.share))[:LARGEST_FEE_CHANGES])


def listings_asked_about(current: SourceComparison) -> int:
    """A suggested match is one question about two listings. Those expired or rejected are asked of nobody."""
    asked = (finding for finding in current.findings.values() if finding.state is FindingState.OPEN)
    counts = current.reconciliation.counts
    unmatched = sum(counts.values()) - counts[Outcome.MATCHED]
    return min(sum(2 if finding.kind is FindingKind.SUGGESTED else 1 for finding in asked), unmatched)


def workbook_rows(current: SourceComparison) -> Iterator[tuple[Result, str]]:
    for result in current.results:
        finding = None if result.outcome is Outcome.MATCHED else current.findings.get(finding_id(result))
        if finding and finding.state is FindingState.OPEN:
            yield finding.result, reference_to(finding)
        else:
            yield result, ""
