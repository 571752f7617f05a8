"""The work of `intake compare`. Matching never crosses sources, so large sheets are shared among the workers."""

import gc
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import partial
from itertools import chain, starmap
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from bot.cli.results import (
    LooseFindings,
    identical_records,
    json_items,
    loose_findings,
    print_tables,
    record_of,
    write_json,
)
from bot.cli.sheet_options import SheetFlags, describe_sheet
from bot.cli.terminal import show, write_file
from matching.errors import BadInput
from matching.fields.registry import Fields
from matching.model.result import Outcome
from matching.model.table import ListingTable, Numbers
from matching.names.shape import forget_names
from matching.questions.cards import CardSummary, in_queue_order
from matching.questions.report import SourceReport, reports_on
from matching.reconcile import count_outcomes
from matching.rules import Rules
from scraping.sheets.files import read_file
from scraping.workers import CORES, FOR_PEOPLE, preload

T = TypeVar("T")

preload(__name__)

ROWS_IN_A_BATCH = 10_000
FEWEST_BATCHES = 4
"""With less work than this, starting the workers takes longer than they save."""


@dataclass(frozen=True)
class SheetComparison:
    files: Mapping[str, Path]
    """The site's and the catalogue's, under those words."""
    site: ListingTable
    catalogue: ListingTable
    rules: Rules
    today: date

    @classmethod
    def read(
        cls, files: Mapping[str, Path], flags: SheetFlags, rules: Rules, source: str, *, in_workers: bool
    ) -> "SheetComparison":
        if flags.day_first is None:
            flags = replace(flags, day_first=rules.day_first)
        reads = (
            partial(
                flags.read_quietly, path.resolve() if in_workers else path, rules.declared, source=source, role=role
            )
            for role, path in files.items()
        )
        sheets = []
        for path, sheet in zip(files.values(), _answers(reads, in_workers=in_workers), strict=True):
            describe_sheet(path, sheet)
            sheets.append(sheet)
        sides = [sheet.table for sheet in sheets]
        site, catalogue = (_only(source, side) for side in sides) if source else _with_one_source(sides)
        # A catalogue with no column for these does not track them, and should not be asked to fill them in.
        untracked = {"code", "availability"}.difference(sheets[1].columns)
        rules = replace(rules, day_first=flags.day_first, tracks_availability="availability" not in untracked)
        return cls(files, site.without(untracked), catalogue, rules, datetime.now().astimezone().date())

    def print(self, *, as_json: bool, xlsx: Path | None) -> None:
        if xlsx:
            reports = list(reports_on(self.site, self.catalogue, self.rules, self.today))
            self._write_workbook(xlsx, reports)
            printouts = [_Printout.of(report, as_json=as_json) for report in reports]
        else:
            printouts = self._printouts(as_json=as_json)
        if as_json:
            _print_as_json(printouts)
        else:
            _print_as_tables(printouts)

    def _printouts(self, *, as_json: bool) -> list["_Printout"]:
        def work_on(ours: Numbers, theirs: Numbers) -> Callable[[], list[_Printout]]:
            tables = self.site.take(ours).trimmed(), self.catalogue.take(theirs).trimmed()
            return partial(_printouts_of, *tables, self.rules, self.today, as_json=as_json)

        batches = list(_batches(self.site, self.catalogue))
        answers = _answers(starmap(work_on, batches), in_workers=len(batches) >= FEWEST_BATCHES)
        return list(chain.from_iterable(answers))

    def _write_workbook(self, path: Path, reports: Sequence[SourceReport]) -> None:
        from storage.workbook.run import rows_in, run_workbook

        facts = [(role.capitalize(), file.name) for role, file in self.files.items()]
        rows = rows_in(chain.from_iterable(report.all_rows() for report in reports), confirm_will=lambda finding: "")
        write_file(path, run_workbook("Comparison", facts, rows, self.rules.declared))


def read_rules(path: Path | None, fields: Fields) -> Rules:
    if path is None:
        return Rules(declared=fields)
    from scraping.config.source import parse_stored_sources
    from scraping.config.yaml_text import dump_yaml, load_yaml

    match list(load_yaml(read_file(path))):
        case [dict(settings)]:
            return parse_stored_sources(
                dump_yaml({"name": path.name, "upload": "url" not in settings} | settings), fields
            )[0].rules()
    raise BadInput(f"{path}: expected one source's keys, such as `synonyms:` and `strip:`.")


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


class _Printout(NamedTuple):
    """What is printed of one source's report, in a form that is cheap to send from a worker."""

    counts: dict[str, int]
    cards: list[CardSummary]
    sections: list[bytes]
    """For JSON: the records of the pairs, of the new listings and of the deleted."""
    loose: LooseFindings
    """For tables."""

    @classmethod
    def of(cls, report: SourceReport, *, as_json: bool) -> "_Printout":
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


def _printouts_of(
    site: ListingTable, catalogue: ListingTable, rules: Rules, today: date, *, as_json: bool
) -> list[_Printout]:
    forget_names()  # Those of earlier sources.
    return [_Printout.of(report, as_json=as_json) for report in reports_on(site, catalogue, rules, today)]


def _counts(printouts: Sequence[_Printout]) -> dict[str, int]:
    return {outcome.value: sum(printout.counts[outcome] for printout in printouts) for outcome in Outcome}


def _section_sizes(counts: dict[str, int]) -> tuple[int, int, int]:
    return counts[Outcome.MATCHED] + counts[Outcome.MODIFIED], counts[Outcome.NEW], counts[Outcome.DELETED]


def _cards(printouts: Sequence[_Printout]) -> Iterator[CardSummary]:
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


def _print_as_json(printouts: Sequence[_Printout]) -> None:
    sections = zip(*(printout.sections for printout in printouts), strict=True)
    records = (items for section in sections for items in section)
    write_json(records, _counts(printouts), in_queue_order(_cards(printouts)), {"status": "ok"})


def _print_as_tables(printouts: Sequence[_Printout]) -> None:
    loose: dict[Outcome, list[tuple[str, ...]]] = defaultdict(list)
    for printout in printouts:
        for outcome, rows in printout.loose.items():
            loose[outcome] += rows
    print_tables(in_queue_order(_cards(printouts)), loose)
    show(", ".join(f"{count:,} {outcome}" for outcome, count in _counts(printouts).items()))


def _answers(work: Iterable[Callable[[], T]], *, in_workers: bool) -> Iterator[T]:
    """What each piece of work gives, in order."""
    if not in_workers or CORES == 1:
        yield from map(_without_collection, work)
        return
    # Each worker has its next piece waiting. Unlike an executor's, these threads do not hold up Ctrl-C.
    with ThreadPool(2 * CORES) as threads:
        yield from threads.imap(lambda each: FOR_PEOPLE.run(partial(_without_collection, each)), work)


def _only(source: str, table: ListingTable) -> ListingTable:
    rows = table.part("source").rows_by_cell()
    if rows and source not in rows:
        raise BadInput(f'One of the sheets has no row of the source "{source}".')
    return table.take(rows[source]) if rows else table


def _with_one_source(sides: list[ListingTable]) -> list[ListingTable]:
    """Matching never crosses sources, so a sheet that names none must take the other's."""
    named = [side for side in sides if any(side.part("source").cells())]
    if len(named) != 1 or not all(sides):
        return sides
    sources = set(named[0].part("source").cells())
    if len(sources) > 1:
        raise BadInput(
            f"One sheet names no source, and the other has {len(sources):,}. "
            f'Say which to compare, as in --source "{max(sources)}".'
        )
    [source] = sources
    return [side.with_source(source) for side in sides]
