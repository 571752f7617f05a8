"""The work of `intake compare`. Matching never crosses sources, so large sheets are shared among the workers."""

import gc
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from functools import partial
from multiprocessing.pool import ThreadPool
from typing import NamedTuple, TypeVar

import numpy as np

from bot.cli.output.results import (
    LooseFindings,
    identical_records,
    json_items,
    loose_findings,
    print_tables,
    record_of,
    write_json,
)
from bot.cli.terminal import show
from matching.model.result import Outcome
from matching.model.table import ListingTable, Numbers
from matching.names.shape import forget_names
from matching.questions.cards import CardSummary, in_queue_order
from matching.questions.report import SourceReport, reports_on
from matching.reconcile import count_outcomes
from matching.rules import Rules
from scraping.workers import CORES, FOR_PEOPLE

T = TypeVar("T")

ROWS_IN_A_BATCH = 10_000


class Printout(NamedTuple):
    """What is printed of one source's report, in a form that is cheap to send from a worker."""

    counts: dict[str, int]
    cards: list[CardSummary]
    sections: list[bytes]
    """For JSON: the records of the pairs, of the new listings and of the deleted."""
    loose: LooseFindings
    """For tables."""

    @classmethod
    def of(cls, report: SourceReport, *, as_json: bool) -> "Printout":
        reconciliation = report.reconciliation
        counts = count_outcomes(reconciliation.results)
        counts[Outcome.MATCHED] += len(reconciliation.identical.site)
        if not as_json:
            rows = [row for _, row in report.placed]
            return cls(counts, report.cards, [], loose_findings(rows, reconciliation.rules.fields))
        records = reconciliation.in_order(
            identical_records(reconciliation.identical), [record_of(row) for row in report.rows]
        )
        pairs, new, _ = _section_sizes(counts)
        sections = records[:pairs], records[pairs : pairs + new], records[pairs + new :]
        return cls(counts, report.cards, [json_items(section) for section in sections], {})


def answers(work: Iterable[Callable[[], T]], *, in_workers: bool) -> Iterator[T]:
    """What each piece of work gives, in order."""
    if not in_workers or CORES == 1:
        yield from map(_without_collection, work)
        return
    # Each worker has its next piece waiting. Unlike an executor's, these threads do not hold up Ctrl-C.
    with ThreadPool(2 * CORES) as threads:
        yield from threads.imap(lambda each: FOR_PEOPLE.run(partial(_without_collection, each)), work)


def comparisons(
    site: ListingTable, catalogue: ListingTable, rules: Rules, today: date, *, as_json: bool
) -> Iterator[Callable[[], list[Printout]]]:
    """The work for each batch of sources."""
    for ours, theirs in _batches(site, catalogue):
        tables = site.take(ours).trimmed(), catalogue.take(theirs).trimmed()
        yield partial(_printouts, *tables, rules, today, as_json=as_json)


def print_as_json(printouts: Sequence[Printout]) -> None:
    sections = zip(*(printout.sections for printout in printouts), strict=True)
    records = (items for section in sections for items in section)
    write_json(records, _counts(printouts), in_queue_order(_cards(printouts)), {"status": "ok"})


def print_as_tables(printouts: Sequence[Printout]) -> None:
    loose: dict[Outcome, list[tuple[str, ...]]] = defaultdict(list)
    for printout in printouts:
        for outcome, rows in printout.loose.items():
            loose[outcome] += rows
    print_tables(in_queue_order(_cards(printouts)), loose)
    show(", ".join(f"{count:,} {outcome}" for outcome, count in _counts(printouts).items()))


@contextmanager
def collection_paused() -> Iterator[None]:
    """The garbage collector would go over every cell again and again, and nearly all of them are needed to the end."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _without_collection(work: Callable[[], T]) -> T:
    with collection_paused():
        return work()


def _batches(site: ListingTable, catalogue: ListingTable) -> Iterator[tuple[Numbers, Numbers]]:
    """Each side's rows of a few whole sources."""
    on_site, stored = site.part("source").rows_by_cell(), catalogue.part("source").rows_by_cell()
    none = np.arange(0)
    ours, theirs, size = [], [], 0
    for source in on_site | stored:
        ours.append(on_site.get(source, none))
        theirs.append(stored.get(source, none))
        size += len(ours[-1]) + len(theirs[-1])
        if size >= ROWS_IN_A_BATCH:
            yield np.concatenate(ours), np.concatenate(theirs)
            ours, theirs, size = [], [], 0
    if size:
        yield np.concatenate(ours), np.concatenate(theirs)


def _printouts(
    site: ListingTable, catalogue: ListingTable, rules: Rules, today: date, *, as_json: bool
) -> list[Printout]:
    forget_names()  # Those of earlier sources.
    return [Printout.of(report, as_json=as_json) for report in reports_on(site, catalogue, rules, today)]


def _counts(printouts: Sequence[Printout]) -> dict[str, int]:
    return {outcome.value: sum(printout.counts[outcome] for printout in printouts) for outcome in Outcome}


def _section_sizes(counts: dict[str, int]) -> tuple[int, int, int]:
    return counts[Outcome.MATCHED] + counts[Outcome.MODIFIED], counts[Outcome.NEW], counts[Outcome.DELETED]


def _cards(printouts: Sequence[Printout]) -> Iterator[CardSummary]:
    """With their places among all the results, where each section holds that of every source in turn."""
    places: list[list[int]] = [[] for _ in printouts]
    start = 0
    for sizes in zip(*(_section_sizes(printout.counts) for printout in printouts), strict=True):
        for own, size in zip(places, sizes, strict=True):
            own += range(start, start + size)
            start += size
    for own, printout in zip(places, printouts, strict=True):
        for card in printout.cards:
            yield card._replace(results=[own[place] for place in card.results])
