"""What is printed of one source's report, in a form that is cheap to send from a worker, and how several are joined."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from bot.cli.output.results import LooseFindings, json_records, loose_findings, print_tables, write_json
from bot.cli.terminal import show
from matching.model.result import Outcome
from matching.questions.report import CardSummary, Reported, cards_in, in_queue_order
from matching.reconcile import SECTION_OF, count_outcomes

_SECTIONS = sorted(set(SECTION_OF.values()))


class Printout(NamedTuple):
    counts: dict[str, int]
    cards: list[CardSummary]
    records: list[bytes]
    """For JSON: the results of each section, which are the pairs, the new listings and the deleted."""
    loose: LooseFindings
    """For tables."""

    def size_of(self, section: int) -> int:
        return sum(self.counts[outcome] for outcome in Outcome if SECTION_OF[outcome] == section)


def printout_of(report: Sequence[Reported], today: date, *, as_json: bool) -> Printout:
    counts, cards = count_outcomes(row.result for row in report), cards_in(report, today)
    if not as_json:
        return Printout(counts, cards, [], loose_findings(report, report[0].fields) if report else {})
    sections = ([row for row in report if SECTION_OF[row.result.outcome] == section] for section in _SECTIONS)
    return Printout(counts, cards, [json_records(rows) for rows in sections], {})


def print_as_json(printouts: Sequence[Printout]) -> None:
    records = (printout.records[section] for section in _SECTIONS for printout in printouts)
    write_json(records, _counts(printouts), in_queue_order(_cards(printouts)), {"status": "ok"})


def print_as_tables(printouts: Sequence[Printout]) -> None:
    loose: dict[Outcome, list[tuple[str, ...]]] = defaultdict(list)
    for printout in printouts:
        for outcome, rows in printout.loose.items():
            loose[outcome] += rows
    print_tables(in_queue_order(_cards(printouts)), loose)
    show(", ".join(f"{count:,} {outcome}" for outcome, count in _counts(printouts).items()))


def _counts(printouts: Sequence[Printout]) -> dict[str, int]:
    return {outcome.value: sum(printout.counts[outcome] for printout in printouts) for outcome in Outcome}


def _cards(printouts: Sequence[Printout]) -> Iterator[CardSummary]:
    """With their places among all the results, where each section holds that of every source in turn."""
    places: list[list[int]] = [[] for _ in printouts]
    start = 0
    for section in _SECTIONS:
        for own, printout in zip(places, printouts, strict=True):
            end = start + printout.size_of(section)
            own += range(start, end)
            start = end
    for own, printout in zip(places, printouts, strict=True):
        for card in printout.cards:
            yield card._replace(results=[own[place] for place in card.results])
