"""A reconciliation as a report gives it: each result with its open findings, and the cards that those make."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from matching.fields.registry import Fields
from matching.model.finding import Finding, FindingKind
from matching.model.result import Result
from matching.model.rules import Rules
from matching.questions.asking import Questions
from matching.questions.changes import changes_confirmed, group_title


class Reported(NamedTuple):
    result: Result
    findings: Sequence[Finding]
    fields: Fields
    """As its source reads them."""


class CardSummary(NamedTuple):
    source: str
    title: str
    caution: str | None
    fields: list[str]
    """Those that Confirm would write."""
    results: list[int]
    """Places in the report."""


def report_on(results: Sequence[Result], rules: Rules, today: date) -> list[Reported]:
    """For results of any sources, of which nothing has been answered."""
    by_source = defaultdict(list)
    for result in results:
        by_source[result.listing.source].append(result)
    own_rules = {source: _rules_for(own, rules) for source, own in by_source.items()}
    questions = {source: Questions(own, own_rules[source], today) for source, own in by_source.items()}
    report = []
    for result in results:
        source = result.listing.source
        report.append(Reported(result, list(questions[source].about(result)), own_rules[source].fields))
    return without_lone_groups(report)


def without_lone_groups(report: Sequence[Reported]) -> list[Reported]:
    """A finding that no other is like has a card of its own."""
    sizes = Counter((finding.source, finding.group) for row in report for finding in row.findings)

    def as_asked(finding: Finding) -> Finding:
        return replace(finding, group="") if finding.group and sizes[finding.source, finding.group] == 1 else finding

    return [row._replace(findings=list(map(as_asked, row.findings))) if row.findings else row for row in report]


def cards_in(report: Sequence[Reported], today: date) -> list[CardSummary]:
    """In the queue's order."""
    cards: dict[object, list[tuple[int, Finding]]] = defaultdict(list)
    for place, row in enumerate(report):
        for number, finding in enumerate(row.findings):
            cards[(finding.source, finding.group) if finding.group else (place, number)].append((place, finding))
    in_order = sorted(cards.values(), key=lambda members: (min(each.due for _, each in members), -len(members)))
    return [_summary(members, report[members[0][0]].fields, today) for members in in_order]


def _rules_for(results: Sequence[Result], rules: Rules) -> Rules:
    site = [result.site for result in results if result.site]
    return rules.for_listings(site, [result.catalogue for result in results if result.catalogue])


def _summary(members: list[tuple[int, Finding]], fields: Fields, today: date) -> CardSummary:
    first, is_group = members[0][1], len(members) > 1
    changes = [change for _, each in members for change in changes_confirmed(each, fields, today, in_group=is_group)]
    title = f"{first.kind.capitalize()}: {first.result.listing.name}"
    if is_group:
        moves = changes if first.kind is FindingKind.MODIFIED else []
        title = group_title(len(members), first.group, first.caution, moves, fields)
    written = list(dict.fromkeys(change.field for change in changes))
    return CardSummary(first.source, title, first.caution or None, written, [place for place, _ in members])
