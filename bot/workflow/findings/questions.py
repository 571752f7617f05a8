"""Turns a reconciliation's results into findings: one for each question that nobody has answered."""

from collections.abc import Iterator, Sequence
from datetime import date

from bot.workflow.context import digest_of
from bot.workflow.decisions.relations import intake_of
from bot.workflow.findings.past_decisions import PastDecisions
from matching.fields.values import normalise
from matching.model.finding import Finding, FindingKind, FindingState
from matching.model.listing import DATA_POINTS, Listing
from matching.model.result import Changes, Outcome, Result, Suggestion
from matching.model.rules import Rules
from matching.names.key import name_key

MOST_CANDIDATES = 4
"""How many of a tie's listings a card offers."""
UNDATED = 200_000
PASSED = 100_000


def finding_id(result: Result) -> str:
    if result.catalogue:
        return digest_of(result.catalogue.source, result.outcome, result.catalogue.id, result.catalogue.intake)
    return digest_of(result.listing.source, result.outcome, result.site_key)


def deleted_finding_id(listing: Listing) -> str:
    return finding_id(Result(Outcome.DELETED, None, listing, ""))


def listing_fingerprint(listing: Listing, rules: Rules) -> str:
    return digest_of(*(normalise(field, getattr(listing, field), rules) for field in ("name", "intake", *DATA_POINTS)))


def rejection_fingerprint(listing: Listing, rules: Rules) -> str:
    """Made without the source's naming rules, so that editing them does not bring a rejected listing back."""
    return listing_fingerprint(listing, Rules(terms=rules.terms, fee_audience=rules.fee_audience))


def value_fingerprint(stored: Listing, field: str, text: str, rules: Rules) -> str:
    """Names the site's value for one field of one catalogue listing."""
    return digest_of(stored.id, stored.intake, field, normalise(field, text, rules))


def candidates(result: Result) -> Sequence[Suggestion]:
    """The catalogue listings that a card offers the site's listing as."""
    return result.suggestions if result.tie else result.suggestions[: int(result.plausible)]


def differences(result: Result) -> Changes:
    """The values that Confirm would overwrite."""
    return result.suggestions[0].changes if result.plausible else result.changes


def findings_in(results: Sequence[Result], lessons: PastDecisions, today: date) -> Iterator[Finding]:
    askable = [result for result in results if result.outcome is not Outcome.MATCHED and not result.note]
    # A suggested match is one card, not a new listing and a deleted one.
    offered = {(found.listing.id, found.listing.intake) for result in askable for found in candidates(result)}
    for result in askable:
        listing = result.listing
        if result.outcome is Outcome.DELETED and (listing.id, listing.intake) in offered:
            continue
        if result.outcome is Outcome.MODIFIED:
            result = _without_ignored_changes(result, lessons)
            if not result.changes:
                continue
        kind = _kind(result, lessons.rules)
        if kind is FindingKind.NEW and rejection_fingerprint(listing, lessons.rules) in lessons.ignored:
            continue
        question = finding_id(result), _fingerprint(result, lessons.rules)
        state = FindingState.PENDING if question in lessons.pending else FindingState.OPEN
        yield Finding(
            question[0], listing.source, kind, question[1], result, _due(listing, today), _group(result, kind), state
        )


def _without_ignored_changes(result: Result, lessons: PastDecisions) -> Result:
    assert result.catalogue
    changes = {
        field: change
        for field, change in result.changes.items()
        if value_fingerprint(result.catalogue, field, change[1], lessons.rules) not in lessons.ignored
    }
    return result if len(changes) == len(result.changes) else result._replace(changes=changes, group=None)


def _kind(result: Result, rules: Rules) -> FindingKind:
    if result.outcome is not Outcome.NEW:
        return FindingKind(result.outcome.value)
    if not result.plausible:
        return FindingKind.NEW
    # A retired listing that comes back under its own name is new again, not a guess.
    best, site = result.suggestions[0].listing, result.listing
    returns = not best.active and not result.tie and name_key(best.name, rules) == name_key(site.name, rules)
    return FindingKind.NEW if returns and best.intake == site.intake else FindingKind.SUGGESTED


def _fingerprint(result: Result, rules: Rules) -> str:
    stored = [result.catalogue] if result.catalogue else [found.listing for found in candidates(result)]
    site = listing_fingerprint(result.site, rules) if result.site else ""
    changes = [f"{field}={normalise(field, new, rules)}" for field, (_, new) in sorted(result.changes.items())]
    # A modification is about one name's changed fields alone, so that the rest of the site's listing can drift.
    asked = [name_key(result.listing.name, rules), *changes] if changes else [site]
    # Once an alias has said which course a new listing belongs to, adding it is another question.
    course = name_key(result.sibling.name, rules) if result.sibling and not stored else ""
    joins = course if course != name_key(result.listing.name, rules) else ""
    return digest_of(*asked, joins, *(f"{one.id}:{one.active}:{listing_fingerprint(one, rules)}" for one in stored))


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
    year = intake.year or today.year + (month < today.month)
    return year * 12 + month + PASSED * intake.has_passed(today)
