"""Knowing a finding again from one run to the next, whatever a release or a source's rules do to its keys."""

from collections.abc import Sequence
from dataclasses import replace

from bot.workflow.context import digest_of
from matching.engine.site_keys import site_key
from matching.model.finding import ASKED, Finding, FindingState
from matching.model.listing import Listing
from matching.model.result import Result
from matching.names.key import name_key
from matching.rules import Rules
from storage.records.findings import Findings, FindingSummary


def with_keys(finding: Finding, rules: Rules) -> Finding:
    """They are also its id and its fingerprint, unless it has been stored before."""
    question, version = _question_key(finding.result, rules), _version_key(finding.result, rules)
    return replace(finding, id=question, fingerprint=version, question=question, version=version)


class StoredFindings:
    """Gives each of today's findings the id and the fingerprint that its cards already carry."""

    def __init__(
        self, current: Sequence[Finding], stored: Sequence[FindingSummary], findings: Findings, rules: Rules
    ) -> None:
        self._rules = rules
        # Stored keys are only a shortcut. Where they fit nothing, they are worked out again from what the card showed.
        keys = {(finding.question, finding.version) for finding in current}
        unclaimed = [each.id for each in stored if each.state in ASKED and (each.question, each.version) not in keys]
        reread = {finding.id: with_keys(finding, rules) for finding in findings.get_many(unclaimed)}
        self._by_question: dict[str, FindingSummary] = {}
        # Of two stored findings for one question, the one that is still asked has the live cards.
        for summary in sorted(stored, key=lambda each: each.state in ASKED):
            if again := reread.get(summary.id):
                summary = summary._replace(question=again.question, version=again.version)
            self._by_question[summary.question] = summary
        self._taken = {self._by_question[each.question].id for each in current if each.question in self._by_question}

    def identify(self, finding: Finding) -> Finding:
        earlier = self._by_question.get(finding.question)
        if not earlier:
            return replace(finding, id=digest_of(finding.id, finding.version)) if finding.id in self._taken else finding
        return replace(
            finding,
            id=earlier.id,
            fingerprint=earlier.fingerprint if earlier.version == finding.version else finding.fingerprint,
            group="" if earlier.alone and earlier.state == FindingState.OPEN else finding.group,
        )


def _question_key(result: Result, rules: Rules) -> str:
    """Equal for results that ask the same thing about the same listing."""
    if stored := result.catalogue:
        return digest_of(stored.source, result.outcome, stored.id, stored.intake, *sorted(result.changes))
    return digest_of(result.listing.source, result.outcome, *site_key(result.seen, rules))


def _version_key(result: Result, rules: Rules) -> str:
    """Equal for results whose cards mean the same."""
    fields, own_name = rules.fields, name_key(result.listing.name, rules)
    if result.changes and result.catalogue:
        # It is about its own field alone, so that the listing's other values can be decided meanwhile.
        changes = [
            (name, *map(fields[name].key, result.changes[name])) for name in fields.names if name in result.changes
        ]
        return digest_of(own_name, name_key(result.catalogue.name, rules), changes)
    stored = [result.catalogue] if result.catalogue else [found.listing for found in result.candidates]
    # Once an alias has said which course a new listing belongs to, adding it is another question.
    course = name_key(result.sibling.name, rules) if result.sibling and not stored else own_name
    site = result.site and _meaning(result.site, rules)
    return digest_of(site, course, [(one.id, one.active, _meaning(one, rules)) for one in stored])


def _meaning(listing: Listing, rules: Rules) -> tuple[object, ...]:
    return name_key(listing.name, rules), listing.intake, rules.fields.keys(listing)
