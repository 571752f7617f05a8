"""Pairing rows one to one by equal keys.

Keys are tried level by level over all of a source's rows, from the most precise to the vaguest. Each level sorts the
rows into buckets, and whatever a bucket leaves in doubt is a tie.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from datetime import date
from itertools import combinations, islice, product
from typing import NamedTuple

from matching.engine.conflicts import most_fees_rose, passed_long_ago, signs_of_another_variant, with_chance_fees
from matching.engine.rows import Row, Rows
from matching.fields.reading.intakes import NO_INTAKE, Intake, without_anything, without_month, without_year
from matching.fields.registry import Fields
from matching.model.result import Via
from matching.names.words import Words

Level = tuple[str, ...]
"""What a pair matched on."""
_Turn = tuple[int, tuple[int, ...], bool]
"""Sorts the levels of one round in the order in which they are tried."""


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


class _TieBreak(NamedTuple):
    label: Level
    mark_of: Callable[[Entry], Hashable]
    """An entry with an empty mark takes no part."""
    rests_on_fee: bool = False


class Pairing:
    def __init__(self, fields: Fields, rejected: Mapping[Row, Set[Row]]) -> None:
        """`rejected` gives, for a row of either side, the rows that it must never match."""
        self._fields, self._rejected = fields, rejected
        self._matched: list[tuple[Row, Row]] = []
        self._most_fees_rose = False
        self.ties: list[Bucket] = []
        self._tie_breaks = (
            _TieBreak(("url",), lambda entry: fields["url"].match_key(entry.row.listing.url)),
            _TieBreak(
                ("fee",), lambda entry: fields["fee"].match_key(entry.row.listing.value("fee")), rests_on_fee=True
            ),
            _TieBreak((), lambda entry: not entry.is_alias),
            _TieBreak((Via.WORDING,), lambda entry: entry.row.listing.name),
            _TieBreak((Via.WORDING,), lambda entry: entry.row.listing.content()[1:], rests_on_fee=True),
        )
        """In order of trust."""

    def is_rejected(self, one: Row, other: Row) -> bool:
        return other in self._rejected.get(one, ())

    def match(self, site: Row, catalogue: Row, level: Level) -> None:
        site.partner, catalogue.partner, site.matched_on = catalogue, site, level
        site.is_open = catalogue.is_open = False
        self._matched.append((site, catalogue))

    def settle(self, buckets: list[Bucket], level: Level, equal_fees: Iterable[tuple[str, str]]) -> None:
        """Match what each bucket singles out. Tied rows are closed, so that no vaguer key can match them.

        `equal_fees` are those of the pairs so far that have no rows.
        """
        contested = self._match_sole(buckets, level)
        if not contested:
            return
        fees = ((site.listing.value("fee"), stored.listing.value("fee")) for site, stored in self._matched)
        self._most_fees_rose = most_fees_rose([*equal_fees, *fees], self._fields)
        self._break_ties(contested, level, self._tie_breaks)
        tied = (_where(bucket, lambda row: not (row.is_open or row.partner)) for bucket in contested)
        self.ties += [bucket for bucket in tied if bucket.site]

    def _break_ties(self, contested: list[Bucket], level: Level, tie_breaks: Sequence[_TieBreak]) -> None:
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
            if rejected := self._rejected.get(entry.row):
                allowed = list(islice((other for other in allowed if other.row not in rejected), 2))
            candidates[entry.row] += allowed[:2]


class _IntakeFit(NamedTuple):
    """One way for intakes to agree. Each side's intakes are mapped to a slot, and those in one slot agree."""

    on_site: Mapping[Intake, Intake]
    in_catalogue: Mapping[Intake, Intake]
    label: Level
    soonest_first: bool = True
    """Several intakes share a slot, and the soonest takes its turn first."""


def own_entries(rows: Rows) -> list[Entry]:
    """Each row under its name and its aliases. A code that both sides have is the first part of the key."""
    entries = [
        Entry(row, _with_code(row.course, row), row.name.order) for row in (*rows.site, *rows.catalogue) if row.course
    ]
    return entries + [
        Entry(row, _with_code(course, row), alias.order, is_alias=True)
        for row in rows.catalogue
        if row.listing.aliases
        for course, alias in rows.aliases(row).items()
    ]


def joined_entries(rows: Rows, courses: Set[str]) -> list[Entry]:
    """The rows of these courses, as if they all wrote their course's name alike."""
    return [
        Entry(row, _with_code(row.course, row), ()) for row in (*rows.site, *rows.catalogue) if row.course in courses
    ]


class Levels:
    def __init__(self, rows: Rows, pairing: Pairing, today: date | None) -> None:
        self._pairing, self._today, self._equal = pairing, today, rows.equal
        self._key_fields = [field.name for field in rows.rules.fields.in_key]

    def match(self, entries: list[Entry], via: Level = ()) -> None:
        """Names in the same order go before reordered ones, and a stated intake goes before a missing one."""
        entries = _in_play(entries)
        intakes = {entry.row.intake for entry in entries}
        stated = [
            *_exact_fits(intakes),
            *self._vague_fits(intakes, without_year, ("intake",)),
            *self._vague_fits(intakes, without_month, ("intake",)),
        ]
        missing = list(self._vague_fits(intakes, without_anything, ()))
        for fits, same_order in product((stated, missing), (True, False)):
            if not (same_order or _has_reorderings(entries)):
                continue
            for places, fit in product(_variant_sets(entries), fits):
                level = ("name", *fit.label, *(self._key_fields[place] for place in places), *via)
                is_first_round = fits is stated and same_order and not via
                turn = self._turn(level, has_exact_intake=bool(fit.label) and not fit.soonest_first)
                while buckets := self._buckets(entries, same_order, places, fit):
                    self._pairing.settle(buckets, level, self._equal_fees(turn if is_first_round else None))
                    settled_any = any(not entry.row.is_open for bucket in buckets for entry in bucket.site)
                    entries = _in_play(entries)
                    if not (fit.soonest_first and settled_any):
                        break

    def _turn(self, level: Level, *, has_exact_intake: bool) -> _Turn:
        places = tuple(place for place, name in enumerate(self._key_fields) if name in level)
        return -len(places), places, not has_exact_intake

    def _equal_fees(self, turn: _Turn | None) -> Iterator[tuple[str, str]]:
        """The fees of the equal pairs that the levels would have made by this turn. After the first round, of all."""
        pairs = self._equal
        if turn:
            pairs = pairs.take(
                pairs.matched_on.where(lambda level: self._turn(level, has_exact_intake="intake" in level) <= turn)
            )
        yield from zip(pairs.site.value("fee").cells(), pairs.catalogue.value("fee").cells(), strict=True)

    def _buckets(
        self, entries: list[Entry], same_order: bool, places: tuple[int, ...], fit: _IntakeFit
    ) -> list[Bucket]:
        buckets = _buckets_of(_keyed(entries, same_order, places, fit))
        if not fit.soonest_first:
            return buckets
        return [Bucket(self._soonest(site), self._soonest(catalogue)) for site, catalogue in buckets]

    def _soonest(self, entries: list[Entry]) -> list[Entry]:
        soonest = min((entry.row.intake for entry in entries), key=lambda intake: intake.soonest_first(self._today))
        return [entry for entry in entries if entry.row.intake == soonest]

    def _vague_fits(self, intakes: Set[Intake], form: Callable[[Intake], Intake], label: Level) -> Iterator[_IntakeFit]:
        """One side gives only this form of the intake, and takes the soonest of the other's that have it."""
        is_stated = bool(label)
        vague = {intake: intake for intake in intakes if form(intake) == intake and (intake != NO_INTAKE) == is_stated}
        precise = {intake: form(intake) for intake in intakes if intake not in vague and form(intake) in vague}
        if precise:
            # A site that says nothing of intakes may mean the one that has just begun.
            is_over = Intake.has_passed if is_stated else passed_long_ago
            current = {intake: slot for intake, slot in precise.items() if not is_over(intake, self._today)}
            yield _IntakeFit(vague, current, label)
            yield _IntakeFit(precise, vague, label)


def _buckets_of(keyed: Iterable[tuple[Hashable, Entry]]) -> list[Bucket]:
    """Only those that have both sides."""
    site: dict[Hashable, list[Entry]] = defaultdict(list)
    catalogue: dict[Hashable, list[Entry]] = defaultdict(list)
    for key, entry in keyed:
        (site if entry.row.on_site else catalogue)[key].append(entry)
    return [Bucket(entries, catalogue[key]) for key, entries in site.items() if key in catalogue]


def _where(bucket: Bucket, test: Callable[[Row], bool]) -> Bucket:
    return Bucket(*([entry for entry in side if test(entry.row)] for side in bucket))


def _divided(bucket: Bucket, mark_of: Callable[[Entry], Hashable]) -> list[Bucket]:
    return _buckets_of((mark, entry) for entry in (*bucket.site, *bucket.catalogue) if (mark := mark_of(entry)))


def _with_code(course: str, row: Row) -> str | tuple[str, str]:
    return (row.code, course) if row.code_is_on_both_sides else course


def _keyed(
    entries: list[Entry], same_order: bool, places: tuple[int, ...], fit: _IntakeFit
) -> Iterator[tuple[Hashable, Entry]]:
    """A row takes part only if it has a value at each of these places in its variant."""
    variants = {entry.row.variant for entry in entries}
    values_of = {variant: tuple([variant[place] for place in places]) for variant in variants}
    for entry in entries:
        row = entry.row
        slot, values = (fit.on_site if row.on_site else fit.in_catalogue).get(row.intake), values_of[row.variant]
        if slot is not None and all(values):
            yield (entry.course, entry.order if same_order else (), slot, values), entry


def _exact_fits(intakes: Set[Intake]) -> Iterator[_IntakeFit]:
    if stated := {intake: intake for intake in intakes if intake != NO_INTAKE}:
        yield _IntakeFit(stated, stated, ("intake",), soonest_first=False)
    if NO_INTAKE in intakes:
        yield _IntakeFit({NO_INTAKE: NO_INTAKE}, {NO_INTAKE: NO_INTAKE}, (), soonest_first=False)


def _in_play(entries: Iterable[Entry]) -> list[Entry]:
    """The open entries whose course is still open on the other side too."""
    entries = [entry for entry in entries if entry.row.is_open]
    on_site = {entry.course for entry in entries if entry.row.on_site}
    on_both_sides = {entry.course for entry in entries if not entry.row.on_site and entry.course in on_site}
    return [entry for entry in entries if entry.course in on_both_sides]


def _variant_sets(entries: list[Entry]) -> list[tuple[int, ...]]:
    """Each choice among the key fields that are in use, the largest first."""
    variants = {entry.row.variant for entry in entries}
    places = sorted({place for variant in variants for place, value in enumerate(variant) if value})
    return [chosen for size in range(len(places), -1, -1) for chosen in combinations(places, size)]


def _has_reorderings(entries: list[Entry]) -> bool:
    return len({(entry.course, entry.order) for entry in entries}) > len({entry.course for entry in entries})
