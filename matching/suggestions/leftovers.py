"""What is left of one source once the keys have done their work."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import numpy as np

from matching.engine.numbering import Ints
from matching.fields.kinds.intake import Intake
from matching.lazy import cached_property
from matching.model.listing import Listing
from matching.names.key import WEIGHTS
from matching.suggestions.differences import Difference

K = TypeVar("K", bound=Hashable)

TRAITS = ("campus", "study_mode", "duration", "fee")
ENOUGH_VARIANTS = 10
COURSES_PROBED = 1_000
"""In a larger catalogue, a fixed sample of its courses is searched for pairs with a given difference."""


class Leftover(NamedTuple):
    place: int
    """In the order of the listings' values, which settles equal scores whatever the order of the rows."""
    row: int
    listing: Listing
    intake: Intake
    course: int
    link: int
    """Like each of `traits`, a number that is equal where the values mean the same, and 0 for a blank."""
    traits: tuple[int, ...]


@dataclass
class Leftovers:
    """Each list is sorted by the listings' values, so that row order decides nothing."""

    new: list[Leftover] = field(default_factory=list)
    old: list[Leftover] = field(default_factory=list)
    retired: list[Leftover] = field(default_factory=list)


class SourceNames:
    """What all of a source's names, matched or not, say about a difference."""

    def __init__(self, longest: tuple[int, int], catalogue_weights: Ints) -> None:
        self.longest = longest
        """The length of the longest name on the site, and in the catalogue."""
        self._weights = catalogue_weights
        self._known = {0: False}

    def doubts(self, difference: Difference) -> bool:
        return difference.is_swap or self.tells_apart(difference)

    def tells_apart(self, difference: Difference) -> bool:
        """Whether two courses of the catalogue differ in just this way."""
        gap = sum(map(WEIGHTS.__getitem__, difference.added)) - sum(map(WEIGHTS.__getitem__, difference.dropped))
        if gap not in self._known:
            shifted = self._courses[:COURSES_PROBED] + gap
            self._known[gap] = bool(
                (self._courses.take(self._courses.searchsorted(shifted), mode="clip") == shifted).any()
            )
        return self._known[gap]

    @cached_property
    def _courses(self) -> Ints:
        return np.unique(self._weights)


class Variants:
    """Listings of one name. However many there are, those most like another listing are found at once."""

    def __init__(self, listings: Sequence[Leftover]) -> None:
        self._listings = listings

    def nearest(self, new: Leftover) -> Sequence[Leftover]:
        if len(self._listings) <= ENOUGH_VARIANTS:
            return self._listings
        found: dict[int, Leftover] = {}
        for prefix in reversed(_prefixes(new)):
            if len(found) < ENOUGH_VARIANTS:
                found |= {old.row: old for old in self._by_prefix.get(prefix, ())[:ENOUGH_VARIANTS]}
        return list(found.values())

    @cached_property
    def _by_prefix(self) -> Mapping[tuple[object, ...], list[Leftover]]:
        index = defaultdict(list)
        for old in self._listings:
            for prefix in _prefixes(old):
                index[prefix].append(old)
        return index


def variants_by(listings: Iterable[Leftover], key: Callable[[Leftover], K]) -> Mapping[K, Variants]:
    groups = defaultdict(list)
    for listing in listings:
        groups[key(listing)].append(listing)
    return {value: Variants(group) for value, group in groups.items()}


def _prefixes(leftover: Leftover) -> list[tuple[object, ...]]:
    values = (leftover.intake.month or leftover.intake.term, *leftover.traits)
    return [values[:size] for size in range(len(values) + 1)]
