"""Pairing rows one to one within buckets of equal keys. Whatever a bucket leaves in doubt is a tie."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Set
from itertools import islice
from typing import NamedTuple

from matching.engine.doubts import most_fees_rose, signs_of_another_variant, with_chance_fees
from matching.engine.rows import Row
from matching.fields.registry import Fields
from matching.model.result import Via
from matching.names.words import Words

Level = tuple[str, ...]
"""What a pair matched on."""


class Entry(NamedTuple):
    """A name under which a row can match. A row has its own, and one more for each alias."""

    row: Row
    course: Hashable
    order: Words
    is_alias: bool = False


class Bucket(NamedTuple):
    """The entries that agree on everything that one level asks for."""

    site: list[Entry]
    catalogue: list[Entry]


class TieBreak(NamedTuple):
    label: Level
    mark_of: Callable[[Entry], Hashable]
    """An entry with an empty mark takes no part."""
    rests_on_fee: bool = False


def buckets_of(keyed: Iterable[tuple[Hashable, Entry]]) -> list[Bucket]:
    """Only those that have both sides."""
    site: dict[Hashable, list[Entry]] = defaultdict(list)
    catalogue: dict[Hashable, list[Entry]] = defaultdict(list)
    for key, entry in keyed:
        (site if entry.row.on_site else catalogue)[key].append(entry)
    return [Bucket(entries, catalogue[key]) for key, entries in site.items() if key in catalogue]


class Pairing:
    def __init__(self, fields: Fields, apart: Mapping[Row, Set[Row]]) -> None:
        """`apart` gives, for a row of either side, the rows that it must never match."""
        self._fields, self._apart = fields, apart
        self._matched: list[Row] = []
        self._most_fees_rose = False
        self.ties: list[Bucket] = []
        self._tie_breaks = (
            TieBreak(("url",), lambda entry: fields["url"].match_key(entry.row.listing.url)),
            TieBreak(
                ("fee",), lambda entry: fields["fee"].match_key(entry.row.listing.value("fee")), rests_on_fee=True
            ),
            TieBreak((), lambda entry: not entry.is_alias),
            TieBreak((Via.WORDING,), lambda entry: entry.row.listing.name),
            TieBreak((Via.WORDING,), lambda entry: entry.row.listing.content()[1:], rests_on_fee=True),
        )
        """In order of trust."""

    def are_apart(self, one: Row, other: Row) -> bool:
        return other in self._apart.get(one, ())

    def match(self, site: Row, catalogue: Row, level: Level) -> None:
        site.partner, catalogue.partner, site.matched_on = catalogue, site, level
        site.is_open = catalogue.is_open = False
        self._matched.append(site)

    def settle(self, buckets: list[Bucket], level: Level) -> None:
        """Match what each bucket singles out. Tied rows are closed, so that no vaguer key can match them."""
        contested = self._match_sole(buckets, level)
        if not contested:
            return
        self._most_fees_rose = most_fees_rose(self._matched, self._fields)
        self._break_ties(contested, level, self._tie_breaks)
        tied = (_where(bucket, lambda row: not (row.is_open or row.partner)) for bucket in contested)
        self.ties += [bucket for bucket in tied if bucket.site]

    def _break_ties(self, contested: list[Bucket], level: Level, tie_breaks: Sequence[TieBreak]) -> None:
        for tried, (label, mark_of, rests_on_fee) in enumerate(tie_breaks, 1):
            if not contested:
                return
            trusted = [self._without_chance_fees(bucket) for bucket in contested] if rests_on_fee else contested
            finer = [smaller for bucket in trusted for smaller in _divided(bucket, mark_of)]
            finer_level = tuple(dict.fromkeys(level + label))
            self._break_ties(self._match_sole(finer, finer_level), finer_level, tie_breaks[tried:])
            # Taking some pairs out may leave others with only each other.
            contested = self._match_sole([_where(bucket, lambda row: row.is_open) for bucket in contested], level)
        for bucket in contested:
            for entry in (*bucket.site, *bucket.catalogue):
                entry.row.is_open = False

    def _without_chance_fees(self, bucket: Bucket) -> Bucket:
        site, stored = ([entry.row for entry in side] for side in bucket)
        doubted = with_chance_fees(site, stored, self._fields, most_rose=self._most_fees_rose)
        return _where(bucket, lambda row: row not in doubted)

    def _match_sole(self, buckets: list[Bucket], level: Level) -> list[Bucket]:
        """Match the rows that have only each other. Returns what is left of the buckets, where that is contested."""
        # An alias puts a row in several buckets, and its candidates in all of them count.
        candidates: dict[Row, list[Entry]] = defaultdict(list)
        for site, catalogue in buckets:
            self._note_candidates(site, catalogue, candidates)
            self._note_candidates(catalogue, site, candidates)
        for row, found in candidates.items():
            if row.on_site and len(found) == 1 and len(candidates[found[0].row]) == 1:
                if signs_of_another_variant(row, found[0].row, self._fields):
                    candidates[found.pop().row].clear()
                    continue
                on_code = ("code",) if row.code_is_on_both_sides else ()
                by_alias = (Via.ALIAS,) if found[0].is_alias else ()
                self.match(row, found[0].row, on_code + level + by_alias)
        unsettled = {row for row, found in candidates.items() if found and row.is_open}
        left = (_where(bucket, lambda row: row in unsettled) for bucket in buckets) if unsettled else ()
        return [bucket for bucket in left if bucket.site and bucket.catalogue]

    def _note_candidates(self, entries: list[Entry], others: list[Entry], candidates: dict[Row, list[Entry]]) -> None:
        """Two are enough to know that a row has several, however large its bucket is."""
        uncoded = None
        for entry in entries:
            allowed = others
            if entry.row.code and not entry.row.code_is_on_both_sides:
                # Any code on the other side is a different one.
                allowed = uncoded = [other for other in others if not other.row.code] if uncoded is None else uncoded
            if apart := self._apart.get(entry.row):
                allowed = list(islice((other for other in allowed if other.row not in apart), 2))
            candidates[entry.row] += allowed[:2]


def _where(bucket: Bucket, test: Callable[[Row], bool]) -> Bucket:
    return Bucket(*([entry for entry in side if test(entry.row)] for side in bucket))


def _divided(bucket: Bucket, mark_of: Callable[[Entry], Hashable]) -> list[Bucket]:
    return buckets_of((mark, entry) for entry in (*bucket.site, *bucket.catalogue) if (mark := mark_of(entry)))
