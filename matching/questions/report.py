"""A reconciliation as a report gives it: each result with its open findings, and the cards that those make."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from matching.fields.registry import Fields
from matching.model.finding import Finding
from matching.model.memory import NO_MEMORY
from matching.model.result import Result
from matching.model.table import ListingTable
from matching.questions.asking import Questions
from matching.questions.cards import SMALLEST_GROUP, CardSummary, form_cards, in_queue_order
from matching.reconcile import Reconciliation, reconcile_tables
from matching.rules import Rules


class Reported(NamedTuple):
    result: Result
    findings: Sequence[Finding]
    fields: Fields
    """As its source reads them."""


class SourceReport:
    """The report on a source of which nothing has been answered. Identical pairs raise no question."""

    def __init__(self, reconciliation: Reconciliation, today: date) -> None:
        self.reconciliation = reconciliation
        results, identical, rules = reconciliation.results, reconciliation.identical, reconciliation.rules
        offers = zip(identical.intakes.cells(), identical.site.value("campus").cells(), strict=True)
        questions = Questions(results, rules, today, other_offers=offers)
        self.rows = without_lone_groups([Reported(each, list(questions.about(each)), rules.fields) for each in results])
        """One for each of the reconciliation's results."""
        self.placed = sorted(zip(reconciliation.places(), self.rows, strict=True))
        """The same in order, each with its place among all of the source's outcomes."""
        self.cards = form_cards(
            ((place, each) for place, row in self.placed for each in row.findings), rules.fields, today
        )

    def all_rows(self) -> list[Reported]:
        fields = self.reconciliation.rules.fields
        identical = [Reported(result, [], fields) for result in self.reconciliation.identical_results()]
        return self.reconciliation.in_order(identical, self.rows)


def reports_on(site: ListingTable, catalogue: ListingTable, rules: Rules, today: date) -> Iterator[SourceReport]:
    for reconciliation in reconcile_tables(site, catalogue, rules, NO_MEMORY, today):
        yield SourceReport(reconciliation, today)


def without_lone_groups(report: Sequence[Reported]) -> list[Reported]:
    """A finding that no other is like has a card of its own."""
    sizes = Counter((finding.source, finding.group) for row in report for finding in row.findings)

    def as_asked(finding: Finding) -> Finding:
        return (
            replace(finding, group="")
            if finding.group and sizes[finding.source, finding.group] < SMALLEST_GROUP
            else finding
        )

    return [row._replace(findings=list(map(as_asked, row.findings))) if row.findings else row for row in report]


def cards_in(report: Sequence[Reported], today: date) -> list[CardSummary]:
    """In the queue's order."""
    by_source: dict[str, list[tuple[int, Finding]]] = defaultdict(list)
    for place, row in enumerate(report):
        for finding in row.findings:
            by_source[finding.source].append((place, finding))
    return in_queue_order(
        card for own in by_source.values() for card in form_cards(own, report[own[0][0]].fields, today)
    )
