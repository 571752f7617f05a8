"""Pairing rows one to one within buckets of equal keys. Whatever a bucket leaves in doubt is a tie."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

import numpy as np

from matching.engine.numbering import Flags, Ints, combine
from matching.engine.rows import Names, Rows
from matching.model.listing import DATA_POINTS
from matching.model.result import Via

Level = tuple[str, ...]
TieBreak = tuple[Level, Callable[[Rows, Names], Ints]]


def _wording(*fields: str) -> Callable[[Rows, Names], Ints]:
    return lambda rows, names: combine(*(rows.numbers(field, names.row)[0] for field in fields)) + 1


TIE_BREAKS: tuple[TieBreak, ...] = (
    (("url",), lambda rows, names: rows.meanings("url", names.row)),
    (("fee",), lambda rows, names: rows.meanings("fee", names.row)),
    ((), lambda rows, names: 1 - names.is_alias),
    ((Via.WORDING,), _wording("name")),
    ((Via.WORDING,), _wording("intake", *DATA_POINTS)),
)
"""In order of trust. Each gives the contested names a value, where 0 is none."""


class Pairing:
    def __init__(self, rows: Rows, apart: Mapping[int, Collection[int]]) -> None:
        """`apart` gives, for a site row, the catalogue rows that it must never match."""
        self._rows, self.apart = rows, apart
        self._wary = np.zeros(len(rows), bool)
        self._wary[[row for site, others in apart.items() for row in (site, *others)]] = True
        self.open: Flags = rows.active.copy()
        """Neither matched nor tied."""
        self.partner = np.full(len(rows), -1)
        self.levels: dict[Level, int] = {}
        self.level = np.zeros(len(rows), np.int16)
        """For a matched site row, the number in `levels` of what it matched on."""
        self._ties: list[tuple[Ints, Ints]] = []
        """Tied rows, and a number for each that the rows of one tie share."""

    def match(self, site: Ints, catalogue: Ints, level: Level) -> None:
        self.partner[site], self.partner[catalogue] = catalogue, site
        self.open[site] = self.open[catalogue] = False
        self.level[site] = self.levels.setdefault(level, len(self.levels))

    def settle(self, names: Names, bucket: Ints, level: Level) -> None:
        """Match what each bucket singles out. Tied rows are closed, so that no vaguer key can match them."""
        contested = self._match_sole(names, bucket, level)
        if len(contested):
            names, bucket = names.where(contested), bucket[contested]
            self._break_ties(names, combine(bucket), level, TIE_BREAKS)
            tied = ~self.open[names.row] & (self.partner[names.row] < 0)
            self._ties.append((names.row[tied], bucket[tied]))

    def _break_ties(self, names: Names, bucket: Ints, level: Level, tie_breaks: Sequence[TieBreak]) -> None:
        for tried, (label, values_of) in enumerate(tie_breaks, 1):
            values = values_of(self._rows, names)
            finer, finer_level = names.where(values > 0), tuple(dict.fromkeys(level + label))
            finer_bucket = combine(bucket[values > 0], values[values > 0])
            if len(contested := self._match_sole(finer, finer_bucket, finer_level)):
                self._break_ties(finer.where(contested), finer_bucket[contested], finer_level, tie_breaks[tried:])
            left = self.open[names.row]
            names, bucket = names.where(left), bucket[left]
            if not len(contested := self._match_sole(names, bucket, level)):
                return
            names, bucket = names.where(contested), bucket[contested]
        self.open[names.row] = False

    def _match_sole(self, names: Names, bucket: Ints, level: Level) -> Ints:
        """Match the rows that have only each other. Returns the places of the names that have several candidates."""
        if not len(bucket):
            return bucket
        on_site = self._rows.on_site[names.row]
        mine, theirs = 2 * bucket + on_site, 2 * bucket + ~on_site
        size = 2 * int(bucket.max()) + 2
        candidates = np.bincount(mine, minlength=size)[theirs]
        # Where there is one candidate, the sum of the candidates' places is its place.
        other = np.bincount(mine, np.arange(len(mine)), size)[theirs].astype(np.int64)
        for one, another in self._apart_in(names, bucket):
            candidates[[one, another]] -= 1
            other[[one, another]] -= another, one
        if names.is_alias.any():
            row = combine(names.row)
            candidates = np.where(candidates > 0, np.bincount(row, candidates)[row], 0)
        site = np.flatnonzero(on_site & (candidates == 1))
        site = site[candidates[other[site]] == 1]
        catalogue = other[site]
        self.match(names.row[site], names.row[catalogue], level)
        if (by_alias := names.is_alias[catalogue]).any():
            self.match(names.row[site[by_alias]], names.row[catalogue[by_alias]], (*level, Via.ALIAS))
        return np.flatnonzero((candidates > 0) & self.open[names.row])

    def _apart_in(self, names: Names, bucket: Ints) -> list[tuple[int, int]]:
        if not self.apart:
            return []
        wary = np.flatnonzero(self._wary[names.row])
        places = dict(
            zip(zip(names.row[wary].tolist(), bucket[wary].tolist(), strict=True), wary.tolist(), strict=True)
        )
        return [
            (place, places[other, key])
            for (row, key), place in places.items()
            for other in self.apart.get(row, ())
            if (other, key) in places
        ]

    def tied_sets(self) -> Iterator[tuple[list[int], list[int]]]:
        """Each tie's site rows and catalogue rows."""
        for rows, buckets in self._ties:
            sides: dict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
            for row, bucket in zip(rows.tolist(), buckets.tolist(), strict=True):
                sides[bucket][0 if self._rows.on_site[row] else 1].append(row)
            yield from sides.values()
