"""A reconciliation as a report gives it: each result with its open findings, and the cards that those make."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from matching.fields.registry import Fields
from matching.model.finding import Finding, FindingKind
from matching.model.listing import Listing
from matching.model.memory import NO_MEMORY
from matching.model.result import Result
from matching.questions.asking import Questions
from matching.questions.changes import changes_confirmed, group_title
from matching.reconcile import reconcile_source
from matching.rules import Rules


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
    due: int


def report_on(site: Sequence[Listing], catalogue: Sequence[Listing], rules: Rules, today: date) -> list[Reported]:
    """For one source, of which nothing has been answered."""
    rules = rules.for_listings(site, catalogue)
    results = reconcile_source(site, catalogue, rules, NO_MEMORY, today)
    questions = Questions(results, rules, today)
    return without_lone_groups([Reported(result, list(questions.about(result)), rules.fields) for result in results])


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
    return in_queue_order(_summary(members, report[members[0][0]].fields, today) for members in cards.values())


def in_queue_order(cards: Iterable[CardSummary]) -> list[CardSummary]:
    return sorted(cards, key=lambda card: (card.due, -len(card.results), card.results[0]))


def _summary(members: list[tuple[int, Finding]], fields: Fields, today: date) -> CardSummary:
    first, is_group = members[0][1], len(members) > 1
    changes = [change for _, each in members for change in changes_confirmed(each, fields, today, in_group=is_group)]
    title = f"{first.kind.capitalize()}: {first.result.listing.name}"
    if is_group:
        moves = changes if first.kind is FindingKind.MODIFIED else []
        title = group_title(len(members), first.group, first.caution, moves, fields)
    written = list(dict.fromkeys(change.field for change in changes))
    places, due = [place for place, _ in members], min(each.due for _, each in members)
    return CardSummary(first.source, title, first.caution or None, written, places, due)
