"""Knowing a finding again from one run to the next, whatever a release or a source's rules do to its keys."""

from collections.abc import Sequence
from dataclasses import replace

from bot.workflow.context import digest_of
from matching.engine.site_keys import site_key
from matching.model.finding import ASKED, Finding
from matching.model.listing import Listing
from matching.model.result import Outcome, Result
from matching.model.rules import Rules
from matching.names.key import name_key
from storage.records.findings import Findings, FindingSummary


def question_key(result: Result, rules: Rules) -> str:
    """Equal for results that ask about the same listing in the same way."""
    if result.catalogue:
        return _question_about(result.catalogue, result.outcome)
    return digest_of(result.listing.source, result.outcome, *site_key(result.seen, rules))


def deleted_finding_id(listing: Listing) -> str:
    return _question_about(listing, Outcome.DELETED)


def version_key(result: Result, rules: Rules) -> str:
    """Equal for results whose cards mean the same."""
    fields, own_name = rules.fields, name_key(result.listing.name, rules)
    stored = [result.catalogue] if result.catalogue else [found.listing for found in result.candidates]
    changes = sorted((name, fields[name].key(new)) for name, (_, new) in result.changes.items() if name in fields)
    # A modification is about one name's changed fields alone, so that the rest of the site's listing can drift.
    asked = (own_name, changes) if changes else result.site and _meaning(result.site, rules)
    # Once an alias has said which course a new listing belongs to, adding it is another question.
    course = name_key(result.sibling.name, rules) if result.sibling and not stored else own_name
    return digest_of(asked, course, [(one.id, one.active, _meaning(one, rules)) for one in stored])


def under_stored_ids(current: Sequence[Finding], source: str, findings: Findings, rules: Rules) -> list[Finding]:
    """Each finding with the id and fingerprint that its cards already carry, if it has been stored before."""
    stored = _in_todays_keys(findings.summaries_of_source(source), current, findings, rules)
    # Of two stored findings for one question, the one that is still asked has the live cards.
    by_question = {each.question: each for each in sorted(stored, key=lambda each: each.state in ASKED)}
    taken = {by_question[finding.question].id for finding in current if finding.question in by_question}
    known = []
    for finding in current:
        if earlier := by_question.get(finding.question):
            fingerprint = earlier.fingerprint if earlier.version == finding.version else finding.fingerprint
            finding = replace(finding, id=earlier.id, fingerprint=fingerprint)
        elif finding.id in taken:
            finding = replace(finding, id=digest_of(finding.id, finding.version))
        known.append(finding)
    return known


def _in_todays_keys(
    stored: Sequence[FindingSummary], current: Sequence[Finding], findings: Findings, rules: Rules
) -> list[FindingSummary]:
    """Stored keys are only a shortcut. Where they fit nothing, they are worked out again from what the card showed."""
    keys = {(finding.question, finding.version) for finding in current}
    unclaimed = [each.id for each in stored if each.state in ASKED and (each.question, each.version) not in keys]
    results = {finding.id: finding.result for finding in findings.get_many(unclaimed)}
    return [
        each._replace(question=question_key(result, rules), version=version_key(result, rules))
        if (result := results.get(each.id))
        else each
        for each in stored
    ]


def _question_about(stored: Listing, outcome: Outcome) -> str:
    return digest_of(stored.source, outcome, stored.id, stored.intake)


def _meaning(listing: Listing, rules: Rules) -> tuple[object, ...]:
    return name_key(listing.name, rules), listing.intake, rules.fields.keys(listing)
