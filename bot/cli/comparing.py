"""The work of `intake compare`. Matching never crosses sources, so large sheets are shared among the cores."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from multiprocessing.pool import ThreadPool
from typing import NamedTuple

from bot.cli.output.printout import Printout, printout_of
from matching.names.shape import forget_names
from matching.questions.report import Reported, report_on
from matching.rules import Rules
from scraping.sheets.table import ListingTable
from scraping.workers import CORES, Workers

ROWS_IN_A_BATCH = 10_000
FEWEST_BATCHES = 5
"""With less work than this, starting the workers takes longer than they save."""

_WORKERS = Workers(__name__, in_background=False)


class SourceRows(NamedTuple):
    """Where one source's listings are in each table."""

    site: Sequence[int]
    catalogue: Sequence[int]


@dataclass(frozen=True)
class SheetComparison:
    site: ListingTable
    catalogue: ListingTable
    rules: Rules
    today: date

    def reports(self) -> Iterator[list[Reported]]:
        """One for each source."""
        for rows in self._sources():
            yield _report(*self._tables(rows), self.rules, self.today)

    def printouts(self, *, as_json: bool) -> list[Printout]:
        """One for each source."""
        batches = _in_batches(self._sources())

        def work_on(batch: list[SourceRows]) -> Callable[[], list[Printout]]:
            return partial(_printouts, [self._tables(rows) for rows in batch], self.rules, self.today, as_json=as_json)

        if CORES == 1 or len(batches) < FEWEST_BATCHES:
            return [printout for batch in batches for printout in work_on(batch)()]
        # Each worker has its next batch waiting. Unlike an executor's, these threads do not hold up Ctrl-C.
        with ThreadPool(2 * CORES) as threads:
            done = threads.imap(lambda batch: _WORKERS.run(work_on(batch)), batches)
            return [printout for printouts in done for printout in printouts]

    def _sources(self) -> list[SourceRows]:
        site, catalogue = self.site.rows_by_source(), self.catalogue.rows_by_source()
        return [SourceRows(site.get(source, ()), catalogue.get(source, ())) for source in site | catalogue]

    def _tables(self, rows: SourceRows) -> tuple[ListingTable, ListingTable]:
        return self.site.only(rows.site), self.catalogue.only(rows.catalogue)


def _in_batches(sources: list[SourceRows]) -> list[list[SourceRows]]:
    batches: list[list[SourceRows]] = []
    room = 0
    for rows in sources:
        if room <= 0:
            batches.append([])
            room = ROWS_IN_A_BATCH
        batches[-1].append(rows)
        room -= len(rows.site) + len(rows.catalogue)
    return batches


def _printouts(
    sources: list[tuple[ListingTable, ListingTable]], rules: Rules, today: date, *, as_json: bool
) -> list[Printout]:
    forget_names()  # Those of earlier sources.
    return [printout_of(_report(*tables, rules, today), today, as_json=as_json) for tables in sources]


def _report(site: ListingTable, catalogue: ListingTable, rules: Rules, today: date) -> list[Reported]:
    return report_on(site.listings(), catalogue.listings(), rules, today)
