"""Decisions typed into a run's workbook, made through the same code as the buttons."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from bot.workflow.context import Context
from bot.workflow.decisions.batches import Receipt, Reviewer, submit
from bot.workflow.decisions.typed_decisions import read_typed_decisions
from bot.workflow.decisions.validate import CheckedBatch
from bot.workflow.findings.comparison import compare_source
from matching.model.decision import Batch, Choice, Skip
from matching.model.finding import Action, Finding

LABEL = "decisions from a workbook"


class Proposal(NamedTuple):
    """What applying a workbook would do."""

    sources: Sequence[str]
    counts: Counter[tuple[Action, str]]
    """By action and kind of finding."""
    skipped: Sequence[Skip]


def reference_to(finding: Finding) -> str:
    return f"{finding.id}-{finding.fingerprint}"


def propose(context: Context, workbook: bytes) -> Proposal:
    by_source, skipped = _read(context, workbook)
    counts: Counter[tuple[Action, str]] = Counter()
    for source, choices in by_source.items():
        checked = CheckedBatch(
            context, Batch("", source, "", context.now(), LABEL, tuple(choices)), compare_source(context, source)
        )
        counts.update((decision.choice.action, str(decision.kind)) for decision in checked.decisions)
        skipped += checked.skipped
    return Proposal(list(by_source), counts, skipped)


def apply_workbook(context: Context, workbook: bytes, by: Reviewer) -> Receipt:
    by_source, unknown = _read(context, workbook)
    receipt = submit(context, by_source, by, LABEL)
    return receipt._replace(skipped=[*receipt.skipped, *unknown])


def _read(context: Context, workbook: bytes) -> tuple[dict[str, list[Choice]], list[Skip]]:
    # An alias takes two rows off the table, so it goes before whatever was typed on the other one.
    typed = sorted(read_typed_decisions(workbook), key=lambda row: (row.action != Action.ALIAS, row.reference))
    ids = (row.reference.partition("-")[0] for row in typed)
    sources = {summary.id: summary.source for summary in context.store.findings.summaries_of(ids)}
    by_source, unknown = defaultdict(list), []
    for row in typed:
        finding, _, fingerprint = row.reference.partition("-")
        if finding in sources:
            by_source[sources[finding]].append(Choice(finding, fingerprint, Action(row.action), row.target))
        else:
            unknown.append(Skip(finding, row.where, "this database has no such finding"))
    return by_source, unknown
