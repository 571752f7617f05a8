"""The order in which keys are tried: each level over all of a source's rows, from the most precise to the vaguest."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Set
from datetime import date
from itertools import combinations, product
from typing import NamedTuple

from matching.engine.doubts import passed_long_ago
from matching.engine.pairing import Bucket, Entry, Level, Pairing, buckets_of
from matching.engine.rows import Row, Rows
from matching.fields.kinds.intake import NO_INTAKE, Intake, without_anything, without_month, without_year


class IntakeFit(NamedTuple):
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


def _with_code(course: str, row: Row) -> str | tuple[str, str]:
    return (row.code, course) if row.code_is_on_both_sides else course


class Levels:
    def __init__(self, rows: Rows, pairing: Pairing, today: date | None) -> None:
        self._pairing, self._today = pairing, today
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
                while buckets := self._buckets(entries, same_order, places, fit):
                    self._pairing.settle(buckets, level)
                    settled_any = any(not entry.row.is_open for bucket in buckets for entry in bucket.site)
                    entries = _in_play(entries)
                    if not (fit.soonest_first and settled_any):
                        break

    def _buckets(self, entries: list[Entry], same_order: bool, places: tuple[int, ...], fit: IntakeFit) -> list[Bucket]:
        buckets = buckets_of(_keyed(entries, same_order, places, fit))
        if not fit.soonest_first:
            return buckets
        return [Bucket(self._soonest(site), self._soonest(catalogue)) for site, catalogue in buckets]

    def _soonest(self, entries: list[Entry]) -> list[Entry]:
        soonest = min((entry.row.intake for entry in entries), key=lambda intake: intake.soonest_first(self._today))
        return [entry for entry in entries if entry.row.intake == soonest]

    def _vague_fits(self, intakes: Set[Intake], form: Callable[[Intake], Intake], label: Level) -> Iterator[IntakeFit]:
        """One side gives only this form of the intake, and takes the soonest of the other's that have it."""
        is_stated = bool(label)
        vague = {intake: intake for intake in intakes if form(intake) == intake and (intake != NO_INTAKE) == is_stated}
        precise = {intake: form(intake) for intake in intakes if intake not in vague and form(intake) in vague}
        if precise:
            # A site that says nothing of intakes may mean the one that has just begun.
            is_over = Intake.has_passed if is_stated else passed_long_ago
            current = {intake: slot for intake, slot in precise.items() if not is_over(intake, self._today)}
            yield IntakeFit(vague, current, label)
            yield IntakeFit(precise, vague, label)


def _keyed(
    entries: list[Entry], same_order: bool, places: tuple[int, ...], fit: IntakeFit
) -> Iterator[tuple[Hashable, Entry]]:
    """A row takes part only if it has a value at each of these places in its variant."""
    variants = {entry.row.variant for entry in entries}
    values_of = {variant: tuple([variant[place] for place in places]) for variant in variants}
    for entry in entries:
        row = entry.row
        slot, values = (fit.on_site if row.on_site else fit.in_catalogue).get(row.intake), values_of[row.variant]
        if slot is not None and all(values):
            yield (entry.course, entry.order if same_order else (), slot, values), entry


def _exact_fits(intakes: Set[Intake]) -> Iterator[IntakeFit]:
    if stated := {intake: intake for intake in intakes if intake != NO_INTAKE}:
        yield IntakeFit(stated, stated, ("intake",), soonest_first=False)
    if NO_INTAKE in intakes:
        yield IntakeFit({NO_INTAKE: NO_INTAKE}, {NO_INTAKE: NO_INTAKE}, (), soonest_first=False)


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
