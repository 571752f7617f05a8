"""Finds amounts that have slipped along a list by a row or two, whether or not they rose as well.

A list's outline is the steps from each row's amount to the next. A rise leaves each step where it was, and a slip
moves it along. Amounts are taken as logarithms, so that a rise by a percentage adds the same to each.
A short slip, or one among even steps, hardly shows in the outline. It leaves rows with their neighbours' very amounts.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from matching.fields.field import Field
from matching.fields.reading.fees import Fee
from scraping.health.holds import A_FEW

OFFSETS = (1, -1, 2, -2)
_ROUNDING = 0.005
"""Sites round their fees, so moves that differ by less than this are the same move."""
_NEARER = 3
"""A step has moved along if the old one beside it is this many times nearer to it than its own old one."""
_STEPS_IN_A_PLAIN_SLIP = 10
_DOUBTFUL, _UNLIKELY = 0.05, 0.001
_MANY_FALLS = 0.2
_USUAL_RISE = 0.1

Wordings = Sequence[tuple[str, str]]
"""Each row's, before and now, in the site's order."""
Sizes = dict[int, float]
"""By their place in the list, for the rows that state an amount."""


class _Step(NamedTuple):
    """The step between two rows' new amounts, by how far it is from the old step there and from the one beside it."""

    start: int
    end: int
    from_own: float
    from_beside: float

    @property
    def has_moved(self) -> bool:
        return self.from_own > max(_ROUNDING, self.from_beside * _NEARER)

    @property
    def has_stayed(self) -> bool:
        return self.from_beside > max(_ROUNDING, self.from_own)


class _Stretch(NamedTuple):
    """Rows among which some steps have moved along, and none has stayed."""

    places: range
    offset: int
    moved: list[_Step]

    @property
    def chance(self) -> float:
        """Roughly how often steps would fit those beside them so well by accident."""
        return math.prod(step.from_beside / step.from_own for step in self.moved)


def plainly_shifted(field: Field, rows: Wordings) -> list[int]:
    """The places of the rows that have slipped beyond doubt."""
    stretches = (each for each in _stretches(*_sizes(field, rows)) if len(each.moved) >= _STEPS_IN_A_PLAIN_SLIP)
    return sorted({place for stretch in stretches for step in stretch.moved for place in (step.start, step.end)})


def possibly_shifted(field: Field, rows: Wordings) -> set[int]:
    """The places of the rows with any sign of a slip. It may be too little to hold a run, but a person should look."""
    old, new = _sizes(field, rows)
    moves = _moves(old, new)
    out_of_line = _out_of_line(moves)
    # However amounts are mixed up, nearly as many fall as rise. Real fees seldom fall.
    has_many_falls = sum(move < 0 for move in moves.values()) > max(A_FEW, len(moves) * _MANY_FALLS)
    places = set(moves) if has_many_falls else set()
    banded = {offset: _in_whole_bands(old, new, offset) for offset in OFFSETS}
    for stretch in _stretches(old, new):
        own = out_of_line.intersection(stretch.places)
        if len(stretch.moved) > 1 and stretch.chance < _UNLIKELY:
            # Where most of the list has slipped, the usual move may be the slip's own.
            places |= own | {each for each in stretch.places if old.get(each) != old.get(each + stretch.offset)}
        # One row that moves by itself is usually just a new fee.
        elif len(own) > 1 and stretch.chance < _DOUBTFUL:
            places |= own - banded[stretch.offset]
    moved_alone = {place for place in out_of_line if moves[place]}
    for offset in OFFSETS:
        taken = _like_neighbours(old, new, offset) - banded[offset] - _risen_with_the_list(old, new, offset)
        # A slip ends in two rows with the same amount, or in one with none.
        ends = taken | (old.keys() - new.keys())
        places.update(taken, _slipped_behind(old, new, offset, ends, moved_alone - banded[offset]))
    return places


def moved_in_line(field: Field, rows: Wordings) -> bool:
    """Whether every row has an amount, and all moved by the same percentage."""
    moves = _moves(*_sizes(field, rows))
    return len(moves) == len(rows) and not _out_of_line(moves)


def _like_neighbours(old: Sizes, new: Sizes, offset: int) -> set[int]:
    """The rows that moved to what the row at this offset had or has, without having shared its amount before."""
    return {
        place
        for place, move in _moves(old, new).items()
        if move and old[place] != old.get(place + offset)
        if new[place] in (old.get(place + offset), new.get(place + offset))
    }


def _in_whole_bands(old: Sizes, new: Sizes, offset: int) -> set[int]:
    """The rows that shared an amount and still do, unless a slip by this offset would explain every one of them."""
    bands, explained = defaultdict(set), _like_neighbours(old, new, offset)
    for place in _moves(old, new):
        bands[old[place]].add(place)
    whole = (band for band in bands.values() if len(band) > 1 and len({new[place] for place in band}) == 1)
    return {place for band in whole if not band <= explained for place in band}


def _risen_with_the_list(old: Sizes, new: Sizes, offset: int) -> set[int]:
    """The rows that rose as most did, and now differ from their neighbour. Rises that a slip explains do not count."""
    moves, explained = _moves(old, new), _like_neighbours(old, new, offset)
    usual = median([0 if place in explained else move for place, move in moves.items()] or [0])
    in_line = (place for place, move in moves.items() if abs(move - usual) <= _ROUNDING < usual)
    return {place for place in in_line if new[place] != new.get(place + offset)}


def _slipped_behind(old: Sizes, new: Sizes, offset: int, ends: set[int], among: set[int]) -> Iterator[int]:
    """The unbroken rows that lead up to the end of a slip, each with what might be its neighbour's amount, raised."""
    for end in ends:
        place = end - offset
        while place in among and place not in ends and 0 <= new[place] - old[place + offset] < _USUAL_RISE:
            yield place
            place -= offset


def _moves(old: Sizes, new: Sizes) -> dict[int, float]:
    return {place: new[place] - old[place] for place in new if place in old}


def _out_of_line(moves: dict[int, float]) -> set[int]:
    """The rows that did not move as most of the list did."""
    usual = median(moves.values() or [0])
    return {place for place, move in moves.items() if abs(move - usual) > _ROUNDING}


def _stretches(old: Sizes, new: Sizes) -> Iterator[_Stretch]:
    for offset in OFFSETS:
        places = [place for place in new if place in old and place + offset in old]
        steps = (
            _Step(
                start,
                end,
                from_own=abs(new[end] - new[start] - (old[end] - old[start])),
                from_beside=abs(new[end] - new[start] - (old[end + offset] - old[start + offset])),
            )
            for start, end in pairwise(places)
        )
        for has_stayed, group in groupby(steps, key=lambda step: step.has_stayed):
            unbroken = list(group)
            if not has_stayed and (moved := [step for step in unbroken if step.has_moved]):
                yield _Stretch(range(unbroken[0].start, unbroken[-1].end + 1), offset, moved)


def _sizes(field: Field, rows: Wordings) -> tuple[Sizes, Sizes]:
    """Before and now. Of several amounts, the largest stands for the row."""
    sizes = {}
    for wording in {wording for row in rows for wording in row}:
        value = field.read(wording)
        amounts = value.meaning.amounts if value and isinstance(value.meaning, Fee) else ()
        if numbers := [amount.number for amount in amounts if amount.number]:
            sizes[wording] = math.log(max(numbers))
    old = {place: sizes[wording] for place, (wording, _) in enumerate(rows) if wording in sizes}
    new = {place: sizes[wording] for place, (_, wording) in enumerate(rows) if wording in sizes}
    return old, new
