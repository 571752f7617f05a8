"""Decisions typed into a run's workbook, made through the same code as the buttons."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from bot.workflow.context import Context
from bot.workflow.decisions.batches import Receipt, Reviewer, submit
from bot.workflow.decisions.validate import CheckedBatch, skips_for
from bot.workflow.decisions.workbook.rows import check_row, corrections_in
from bot.workflow.decisions.workbook.typed_decisions import read_typed_decisions
from bot.workflow.findings.comparison import compare_source
from bot.workflow.sources.stored import rules_of
from bot.workflow.workers import FOR_PEOPLE, in_worker
from matching.model.decision import Batch, Choice, Decision, Skip
from matching.model.finding import Action

LABEL = "decisions from a workbook"


class Proposal(NamedTuple):
    """What applying a workbook would do."""

    sources: Sequence[str]
    counts: Counter[tuple[Action, str]]
    """By action and kind of finding."""
    skipped: Sequence[Skip]


def propose(context: Context, workbook: bytes) -> Proposal:
    return in_worker(FOR_PEOPLE, context, partial(_propose, workbook=workbook))


def apply_workbook(context: Context, workbook: bytes, by: Reviewer) -> Receipt:
    by_source, unknown = in_worker(FOR_PEOPLE, context, partial(_read, workbook=workbook))
    receipt = submit(context, by_source, by, LABEL)
    return receipt._replace(skipped=[*receipt.skipped, *unknown])


def _propose(context: Context, workbook: bytes) -> Proposal:
    by_source, skipped = _read(context, workbook)
    counts: Counter[tuple[Action, str]] = Counter()
    for source, choices in by_source.items():
        batch = Batch("", source, "", context.now(), LABEL, tuple(choices))
        checked = CheckedBatch(context, batch, compare_source(context, source))
        counts.update((decision.choice.action, _kind_of(decision)) for decision in checked.decisions)
        skipped += skips_for(context, batch, checked.refusals)
    return Proposal(list(by_source), counts, skipped)


def _kind_of(decision: Decision) -> str:
    return f"{decision.kind}, with a corrected value" if decision.choice.corrections else str(decision.kind)


def _read(context: Context, workbook: bytes) -> tuple[dict[str, list[Choice]], list[Skip]]:
    # An alias takes two rows off the table, so it goes before whatever was typed on the other one.
    typed = sorted(read_typed_decisions(workbook), key=lambda row: (row.action != Action.ALIAS, row.reference))
    rules = cache(partial(rules_of, context))
    ids = (row.reference.partition("-")[0] for row in typed)
    findings = {finding.id: finding for finding in context.store.findings.get_many(ids)}
    by_source, unknown = defaultdict(list), []
    for row in typed:
        finding_id, _, fingerprint = row.reference.partition("-")
        if not (finding := findings.get(finding_id)):
            unknown.append(Skip(finding_id, row.where, "this database has no such finding"))
            continue
        choice = Choice(finding_id, fingerprint, Action(row.action), row.target)
        # An outdated row cannot be held against its finding, and will be skipped.
        if finding.fingerprint == fingerprint:
            fields = rules(finding.source).fields
            check_row(row, finding, rules(finding.source))
            choice = choice._replace(corrections=corrections_in(row, finding, fields))
        by_source[finding.source].append(choice)
    return by_source, unknown
