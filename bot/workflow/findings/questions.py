"""Turns a reconciliation's results into findings: one for each question that nobody has answered."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date

from bot.workflow.decisions.relations import intake_of
from bot.workflow.findings.identity import question_key, version_key
from bot.workflow.findings.past_decisions import PastDecisions
from matching.model.finding import Finding, FindingKind
from matching.model.listing import Listing
from matching.model.result import Outcome, Result
from matching.model.rules import Rules
from matching.names.shape import is_same_name

UNDATED = 200_000
PASSED = 100_000


def findings_in(
    results: Sequence[Result], past: PastDecisions, site_fields: Collection[str], today: date
) -> Iterator[Finding]:
    """Each has the id and the fingerprint that it would be stored under if it were new."""
    askable = [result for result in results if result.outcome is not Outcome.MATCHED and not result.note]
    # A suggested match is one card, not a new listing and a deleted one.
    offered = {(found.listing.id, found.listing.intake) for result in askable for found in result.candidates}
    for result in askable:
        listing = result.listing
        if result.outcome is Outcome.DELETED and (listing.id, listing.intake) in offered:
            continue
        if result.outcome is Outcome.MODIFIED:
            result = _without_ignored_changes(result, past)
            if not result.changes:
                continue
        kind = _kind(result, past.rules)
        if kind is FindingKind.NEW and past.ignores_listing(listing, site_fields):
            continue
        question, version = question_key(result, past.rules), version_key(result, past.rules)
        due, group = _due(listing, today), _group(result, kind)
        yield Finding(question, listing.source, kind, version, result, due, group, question=question, version=version)


def _without_ignored_changes(result: Result, past: PastDecisions) -> Result:
    assert result.catalogue
    changes = {
        field: change
        for field, change in result.changes.items()
        if not past.ignores_value(result.catalogue, field, change[1])
    }
    return result if len(changes) == len(result.changes) else result._replace(changes=changes, group=None)


def _kind(result: Result, rules: Rules) -> FindingKind:
    if result.outcome is not Outcome.NEW:
        return FindingKind(result.outcome.value)
    if not result.plausible:
        return FindingKind.NEW
    # A retired listing that comes back under its own name is new again, not a guess.
    best, site = result.suggestions[0].listing, result.listing
    returns = not best.active and not result.tie and is_same_name(best.name, site.name, rules)
    return FindingKind.NEW if returns and best.intake == site.intake else FindingKind.SUGGESTED


def _group(result: Result, kind: FindingKind) -> str:
    if result.group:
        return result.group.label
    if kind is FindingKind.NEW and result.sibling and not result.plausible and result.listing.intake:
        return f"known courses that now also start in {result.listing.intake}"
    return ""


def _due(listing: Listing, today: date) -> int:
    intake = intake_of(listing)
    if not (intake.year or intake.month):
        return UNDATED
    month = intake.month or 12
    year = intake.year or (today.year + 1 if month < today.month else today.year)
    return year * 12 + month + (PASSED if intake.has_passed(today) else 0)
