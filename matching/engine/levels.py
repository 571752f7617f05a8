"""The order in which keys are tried: each level over all listings, from the most precise to the vaguest."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from matching.engine.numbering import Flags, Ints, combine, examples, number
from matching.engine.pairing import Level, Pairing
from matching.engine.rows import Names, Rows
from matching.fields.kinds.intake import NO_INTAKE, VAGUER_FORMS, Intake
from matching.model.listing import KEY_FIELDS


class Fit(NamedTuple):
    """One way for intakes to agree. Its arrays are indexed by intake number."""

    on_site: Flags
    in_catalogue: Flags
    slot: Ints
    """Equal for intakes that agree."""
    label: Level
    ranked: bool = True


class Levels:
    def __init__(self, rows: Rows, pairing: Pairing, today: date | None) -> None:
        self._rows, self._pairing, self._today = rows, pairing, today
        self._values = {field: rows.meanings(field) for field in KEY_FIELDS if rows.has(field, on_both_sides=True)}
        by_date = sorted(rows.intakes, key=lambda intake: intake.soonest_first(today))
        rank = {intake: place for place, intake in enumerate(by_date)}
        self._rank = np.array([rank[intake] for intake in rows.intakes], np.int64)

    def match(self, names: Names, via: Level = ()) -> None:
        """Names in the same order go before reordered ones, and a stated intake goes before a missing one."""
        names = self._in_play(_distinct(names))
        *vague, missing = (list(self._vague_fits(form)) for form in VAGUER_FORMS)
        stated = [*self._exact_fits(), *(fit for fits in vague for fit in fits)]
        for fits, same_order in product((stated, missing), (True, False)):
            if same_order or _has_reorderings(names):
                for fields, fit in product(self._field_sets(names), fits):
                    while len(names.row) and self._try(names, same_order, fields, fit, via):
                        names = self._in_play(names)
                        if not fit.ranked:
                            break

    def _try(self, names: Names, same_order: bool, fields: Level, fit: Fit, via: Level) -> bool:
        """Whether anything was matched or tied."""
        intake, on_site = self._rows.intake[names.row], self._rows.on_site[names.row]
        taking_part = np.where(on_site, fit.on_site[intake], fit.in_catalogue[intake])
        values = [self._values[field][names.row] for field in fields]
        for value in values:
            taking_part &= value > 0
        sides = on_site[taking_part]
        if sides.all() or not sides.any():
            return False
        key = [names.course, fit.slot[intake], *values, *([names.order] if same_order else [])]
        if not taking_part.all():
            names, key = names.where(taking_part), [part[taking_part] for part in key]
        bucket = combine(*key)
        if fit.ranked:
            soonest = _lowest(self._rank[intake[taking_part]], 2 * bucket + sides)
            names, bucket = names.where(soonest), bucket[soonest]
        self._pairing.settle(names, bucket, ("name", *fit.label, *fields, *via))
        return not self._pairing.open[names.row].all()

    def _in_play(self, names: Names) -> Names:
        """The open names whose course is still open on the other side too."""
        left = np.flatnonzero(self._pairing.open[names.row])
        course, on_site = names.course[left], self._rows.on_site[names.row[left]]
        seen = np.zeros(2 * course.max(initial=0) + 2, bool)
        seen[2 * course + on_site] = True
        return names.where(left[seen[2 * course + ~on_site]])

    def _field_sets(self, names: Names) -> list[Level]:
        fields = [field for field, values in self._values.items() if values[names.row].any()]
        return [chosen for size in range(len(fields), -1, -1) for chosen in combinations(fields, size)]

    def _exact_fits(self) -> Iterator[Fit]:
        blank = self._flags(NO_INTAKE.__eq__)
        for chosen, label in ((~blank, ("intake",)), (blank, ())):
            if chosen.any():
                yield Fit(chosen, chosen, np.arange(len(chosen)), label, ranked=False)

    def _vague_fits(self, form: Callable[[Intake], Intake]) -> Iterator[Fit]:
        """One side gives only this form of the intake, and takes the soonest of the other's that have it."""
        intakes: Sequence[Intake] = self._rows.intakes
        forms = set(map(form, intakes)).intersection(intakes)
        if is_stated := form(Intake(1, 1)) != NO_INTAKE:
            forms.discard(NO_INTAKE)
        vague = self._flags(forms.__contains__)
        precise = ~vague & self._flags(lambda intake: form(intake) in forms)
        if precise.any():
            slot, label = number(map(form, intakes))[0], ("intake",) if is_stated else ()
            passed = self._flags(lambda intake: is_stated and intake.has_passed(self._today))
            yield Fit(vague, precise & ~passed, slot, label)
            yield Fit(precise, vague, slot, label)

    def _flags(self, test: Callable[[Intake], object]) -> Flags:
        return np.fromiter(map(test, self._rows.intakes), bool)


def _distinct(names: Names) -> Names:
    """An alias that repeats another name of its row adds nothing."""
    if not names.is_alias.any():
        return names
    backwards = names.where(np.lexsort((-names.order, ~names.is_alias)))
    return backwards.where(examples(combine(backwards.row, backwards.course)))


def _has_reorderings(names: Names) -> bool:
    return bool(len(names.row)) and combine(names.course, names.order).max() > combine(names.course).max()


def _lowest(values: Ints, groups: Ints) -> Flags:
    lowest = np.full(groups.max() + 1, values.max())
    np.minimum.at(lowest, groups, values)
    return np.equal(values, lowest[groups])
