"""Settling, on columns, the courses that are equal on both sides. Only the listings of the rest become rows.

A course is equal if each of its intakes and variants is on both sides exactly once. The levels of `pairing` would
make the very same pairs, so this decides nothing of its own: a course about which anything else is known, such as an
alias or a reviewer's decision, is left to them. Every key is read by the `RowReader` that they use.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np
import pandas as pd

from matching.engine.rows import EqualPairs, IntakeCell, RowReader
from matching.fields.kinds.availability import CLOSED, split_title
from matching.fields.reading.intakes import NO_INTAKE
from matching.model.listing import Note
from matching.model.memory import Memory
from matching.model.table import Column, Flags, ListingTable, Numbers
from matching.names.key import read_name
from matching.names.shape import are_one_course
from matching.rules import Rules


class SourceListings(NamedTuple):
    site: ListingTable
    catalogue: ListingTable
    equal: EqualPairs
    site_rest: ListingTable
    catalogue_rest: ListingTable
    reader: RowReader


def settle_equal_courses(
    site: ListingTable, catalogue: ListingTable, rules: Rules, memory: Memory
) -> Iterator[SourceListings]:
    """One for each source, the site's first. They are all settled at once, since a step costs as much for few rows."""
    reader = RowReader(rules)
    courses = _Courses(site, catalogue, rules, reader)
    equal, is_settled = courses.settle(memory)
    pairs_of = equal.site.part("source").rows_by_cell()
    for source, rows in courses.sources.rows_by_cell().items():
        ours, theirs = rows[rows < len(site)], rows[rows >= len(site)]
        yield SourceListings(
            site.take(ours),
            catalogue.take(theirs - len(site)),
            equal.take(pairs_of.get(source, rows[:0])),
            site.take(ours[~is_settled[ours]]),
            catalogue.take(theirs[~is_settled[theirs]] - len(site)),
            reader,
        )


class _Courses:
    """Every column here has the site's listings, and below them the catalogue's."""

    def __init__(self, site: ListingTable, catalogue: ListingTable, rules: Rules, reader: RowReader) -> None:
        self._site, self._catalogue = site, catalogue
        self._fields, self._reader = rules.fields, reader
        self._on_site = np.arange(len(site) + len(catalogue)) < len(site)
        self.sources, self._names = self._part("source"), self._part("name")
        names = [read_name(name, self._reader.lexicon) for name in self._names.distinct]
        self._keys = Column.of([name.key for name in names]).take(self._names.codes)
        self._orders = Column.of([name.order for name in names]).take(self._names.codes)
        self._cells = self._part("intake").map(self._reader.cell)
        self._codes = self._value("code").map(reader.code_key)
        self._course = _groups(self.sources.codes, self._keys.codes)

    def settle(self, memory: Memory) -> tuple[EqualPairs, Flags]:
        """The pairs, and for each listing whether it is in one."""
        listing, intakes = _each_intake(self._cells)
        course, on_site = self._course[listing], self._on_site[listing]
        offering = _groups(course, intakes.codes)
        code = _where_both_state(self._codes.take(listing), course, on_site)
        variant = {
            name: _where_both_state(self._value(name).map(match_key).take(listing), offering, on_site)
            for name, match_key in self._reader.match_keys.items()
        }
        bucket = _groups(offering, *variant.values())
        is_paired = (_count_in(bucket, on_site) == 1) & (_count_in(bucket, ~on_site) == 1) & ~_varies_in(bucket, code)
        # "September" may stand for "September 2027", so which goes with which is then for the levels to say.
        precision = intakes.map(lambda intake: (bool(intake.year), bool(intake.month or intake.term)))

        is_left = self._needs_rows(memory)
        is_left[listing[~is_paired | _varies_in(course, precision.codes)]] = True
        is_settled = ~_any_in(self._course, is_left)
        is_settled &= ~self._names_disagree(is_settled)

        ours, theirs = (np.flatnonzero(is_settled[listing] & side) for side in (on_site, ~on_site))
        theirs = theirs[pd.Index(bucket[theirs]).get_indexer(pd.Index(bucket[ours]))]
        agreed = {
            "code": code > 0,
            "name": np.ones_like(on_site),
            "intake": intakes.where(lambda intake: intake != NO_INTAKE),
        }
        agreed |= {name: numbers > 0 for name, numbers in variant.items()}
        site, catalogue = self._site.take(listing[ours]), self._catalogue.take(listing[theirs] - len(self._site))
        return EqualPairs(
            site,
            catalogue,
            intakes.map(str).take(ours),
            self._keys.take(listing[ours]),
            _names_of_flags(agreed).take(ours),
            _any_in(listing[ours], _is_reworded(site, catalogue)),
        ), is_settled

    def _needs_rows(self, memory: Memory) -> Flags:
        """The listings of which more is known than their keys say."""
        remembered, aliases = (*memory.links, *memory.apart), self._part("aliases")
        other_names = [pair.site.listing.name for pair in remembered]
        other_names += [alias for names in aliases.distinct for alias in names]
        other_keys = {"", *(read_name(name, self._reader.lexicon).key for name in other_names)}
        availability = self._fields["availability"]
        page_failed = self._part("note").where(lambda note: note == Note.UNKNOWN) & self._on_site
        reasons = [
            self._keys.where(lambda key: key in other_keys),
            aliases.where(bool),
            ~self._part("active").where(bool),
            _varies_in(self._course, self._orders.codes),
            self._names.where(lambda name: split_title(name)[1]),
            self._cells.where(lambda cell: cell.has_notice or not cell.is_offered),
            self._value("availability").where(lambda wording: availability.key(wording) == CLOSED),
            # Another course with the same code may be this one under a new name.
            self._codes.where(bool) & _varies_in(_groups(self.sources.codes, self._codes.codes), self._course),
            # A page that failed may be that of any course of its source.
            _any_in(self.sources.codes, page_failed),
        ]
        if decided := {pair.catalogue_id for pair in remembered}:
            reasons.append(self._part("id").where(lambda each: each in decided) & ~self._on_site)
        return reduce(np.logical_or, reasons)

    def _names_disagree(self, among: Flags) -> Flags:
        """The listings of the keys whose names are several courses, going by their shapes."""
        rows = np.flatnonzero(among & _varies_in(self._course, self._names.codes))
        spellings: dict[int, set[str]] = defaultdict(set)
        for course, name in zip(self._course[rows].tolist(), self._names.take(rows).cells(), strict=True):
            spellings[course].add(name)
        split = [course for course, names in spellings.items() if not are_one_course(names, self._reader.lexicon)]
        return np.isin(self._course, split)

    def _part(self, name: str) -> Column:
        return Column.joined([self._site.part(name), self._catalogue.part(name)])

    def _value(self, name: str) -> Column:
        return Column.joined([self._site.value(name), self._catalogue.value(name)])


def _each_intake(cells: Column) -> tuple[Numbers, Column]:
    """A row for each intake in each cell: the cell's own row, and the intake."""
    distinct: list[IntakeCell] = cells.distinct.tolist()
    intakes = Column.of([intake for cell in distinct for intake, _ in cell.intakes])
    sizes = np.array([len(cell.intakes) for cell in distinct], dtype=np.intp)
    counts = sizes[cells.codes]
    rows = np.repeat(np.arange(len(counts)), counts)
    place_in_cell = np.arange(len(rows)) - (counts.cumsum() - counts)[rows]
    return rows, intakes.take((sizes.cumsum() - sizes)[cells.codes[rows]] + place_in_cell)


def _where_both_state(keys: Column, groups: Numbers, on_site: Flags) -> Numbers:
    """A number for each key. It is 0 for a blank, and throughout a group in which one side states none."""
    is_stated = keys.where(bool)
    counts = is_stated & _any_in(groups, is_stated & on_site) & _any_in(groups, is_stated & ~on_site)
    return np.where(counts, keys.codes + 1, 0)


def _is_reworded(site: ListingTable, catalogue: ListingTable) -> Flags:
    """For each pair, whether the site gives any value in other words than the catalogue."""
    differs = np.zeros(len(site), dtype=bool)
    for name in site.field_names:
        ours, theirs = (column.distinct[column.codes] for column in (site.value(name), catalogue.value(name)))
        differs |= (ours != theirs) & (ours != "")
    return differs


def _names_of_flags(flags: dict[str, Flags]) -> Column:
    """For each row, the names of the flags that are set."""
    codes = _groups(*(each.astype(np.intp) for each in flags.values()))
    _, examples = np.unique(codes, return_index=True)
    return Column.of([tuple(name for name, each in flags.items() if each[row]) for row in examples]).take(codes)


def _groups(groups: Numbers, *columns: Numbers) -> Numbers:
    """A number for each row, which those share that agree in every column."""
    for column in columns:
        groups, _ = pd.factorize(groups * (column.max(initial=0) + 1) + column)
    return groups


def _count_in(groups: Numbers, flags: Flags) -> Numbers:
    """For each row, how many of its group are flagged."""
    return np.bincount(groups[flags], minlength=groups.max(initial=0) + 1)[groups]


def _any_in(groups: Numbers, flags: Flags) -> Flags:
    return _count_in(groups, flags) > 0


def _varies_in(groups: Numbers, values: Numbers) -> Flags:
    """For each row, whether its group has more than one value."""
    example = np.zeros(groups.max(initial=0) + 1, dtype=np.intp)
    example[groups] = values
    return _any_in(groups, values != example[groups])
