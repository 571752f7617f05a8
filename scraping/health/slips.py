"""Finds values that have gone to the wrong courses: slipped along the list by a row or two, or shuffled.

Each such value is plausible by itself, so only the pattern gives it away. Many courses share a band of fees, and a
rise can take one band to where the next one was, so the pattern must be one that those could hardly make.
Amounts that rise as they slip equal no old one, and are found by the list's outline instead.
"""

import math
from collections import Counter
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple

from matching.fields.field import Field
from scraping.health.holds import A_FEW
from scraping.health.outline import OFFSETS, moved_in_line, plainly_shifted

_BY_CHANCE = 0.001
"""A slip is believed if a list would show one like it by chance less often than this."""
_MOSTLY = 0.8
_EACH_WAY = 0.1
_RARE = 2
"""A value that no more courses have than this is in no band."""


class Row(NamedTuple):
    """One course's wording, before and now. Either may be blank."""

    old: str
    new: str


def misplaced(field: Field, rows: Sequence[Row]) -> list[Row]:
    """The rows that have another course's value. They are given in the site's order."""
    if sum(old != new for old, new in rows) <= A_FEW:
        return []
    keys = [Row(field.match_key(old), field.match_key(new)) for old, new in rows]
    changed = [place for place, (old, new) in enumerate(keys) if old and new and old != new]
    steps = [_step(field, rows[place]) for place in changed]
    have_all_changed = len(changed) == sum(bool(row.old) for row in keys)
    is_one_step = len(set(steps)) == 1 and any(steps)
    if len(changed) <= A_FEW:
        return []
    if have_all_changed and (is_one_step or moved_in_line(field, [rows[place] for place in changed])):
        return []
    places = _slipped(keys, set(changed)) or (changed if _are_shuffled(keys, changed, steps) else [])
    return [rows[place] for place in places or plainly_shifted(field, rows)]


def _slipped(keys: Sequence[Row], changed: set[int]) -> list[int]:
    """The changed rows of each unbroken stretch in which every row has its neighbour's old value."""
    holders, slipped = Counter(row.old for row in keys), set()
    for offset in OFFSETS:
        fits = {
            place: keys[place].new == keys[place + offset].old
            for place in range(max(-offset, 0), len(keys) - max(offset, 0))
        }
        for is_fit, stretch in groupby(fits, key=lambda place: fits[place]):
            moved = [place for place in stretch if place in changed]
            if not is_fit or len(moved) <= A_FEW:
                continue
            # For each, the chance that a course with some other value would have just this one.
            chances = (holders[keys[place].new] / (len(keys) - holders[keys[place].old]) for place in moved)
            if math.prod(chances) * len(keys) * len(OFFSETS) < _BY_CHANCE:
                slipped.update(moved)
    return sorted(slipped)


def _are_shuffled(keys: Sequence[Row], changed: Sequence[int], steps: Sequence[float]) -> bool:
    """The changed rows have much the same values between them as they had, and some fell where others rose."""
    lost, gained = Counter(keys[place].old for place in changed), Counter(keys[place].new for place in changed)
    passed_on, holders = lost & gained, Counter(row.old for row in keys)
    rises, falls = sum(step > 0 for step in steps), sum(step < 0 for step in steps)
    if passed_on.total() < _MOSTLY * len(changed) or min(rises, falls) < _EACH_WAY * (rises + falls):
        return False
    return len(changed) > len(keys) / 2 or sum(holders[value] <= _RARE for value in passed_on) > A_FEW


def _step(field: Field, row: Row) -> float:
    """How far an amount, a number or a date has moved, or 0 for a value that has no size."""
    old, new = field.as_cell(row.old), field.as_cell(row.new)
    if isinstance(old, Decimal) and isinstance(new, Decimal):
        return float(new - old)
    if isinstance(old, date) and isinstance(new, date):
        return (new - old).days
    return field.relative_change(*row) or 0
