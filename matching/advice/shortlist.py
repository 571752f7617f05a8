"""Finding the few names that are most like another, without comparing every pair."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Sequence
from heapq import nlargest
from itertools import chain
from math import log

from rapidfuzz import fuzz, process

from matching.advice.differences import Name
from matching.names import ROLES, Role

BY_WORDS = 40
"""How many names that share rare words are looked at."""
BY_LETTERS = 200
"""How many alphabetical neighbours are compared letter by letter."""
_ROLE_WEIGHTS = {Role.CONJUNCTION: 0.2, Role.RELATION: 0.2, Role.LABEL: 0.5}


class Shortlist:
    def __init__(self, names: Sequence[Name], queries: Sequence[Name]) -> None:
        """A word counts for more the rarer it is among the names and the queries."""
        self._names = sorted(names, key=lambda name: (name.letters, name.text))
        self._letters = [name.letters for name in self._names]
        self._holders: dict[str, set[int]] = defaultdict(set)
        for at, name in enumerate(self._names):
            for term in name.terms:
                self._holders[term].add(at)
        everyone = [*names, *queries]
        counts = Counter(chain.from_iterable(name.terms for name in everyone))
        self._weights = {
            # Whole numbers add up the same in any order, so that equal candidates score exactly the same.
            term: round(100 * log(1 + (len(everyone) + 10) / count) * _ROLE_WEIGHTS.get(ROLES[term.rstrip("…")], 1))
            for term, count in counts.items()
        }
        self._totals = {name: sum(map(self._weights.__getitem__, name.terms)) for name in everyone}
        self._brevity = [(self._totals[name], at) for at, name in enumerate(self._names)]

    def likeness(self, query: Name, name: Name) -> float:
        """From 0 to 1. Words that one name only adds count against it less than words that replace the other's."""
        shared = sum(map(self._weights.__getitem__, query.terms & name.terms))
        one, other = self._totals[query], self._totals[name]
        if not (one and other):
            return 0
        letters = fuzz.ratio(query.letters, name.letters) / 100
        return W[0] * shared / (one + other) * 2 + W[1] * shared / min(one, other) + W[2] * letters

    def nearest(self, query: Name, count: int) -> list[tuple[float, Name]]:
        found = self._sharing_rare_words(query)
        if len(found) < len(self._names):
            found.update(self._sharing_letters(query))
        names = map(self._names.__getitem__, sorted(found))
        return nlargest(count, ((self.likeness(query, name), name) for name in names), key=lambda pair: pair[0])

    def _sharing_rare_words(self, query: Name) -> set[int]:
        terms = sorted((len(self._holders[term]), term) for term in query.terms if term in self._holders)
        found: set[int] = set()
        for size, term in terms:
            if len(found) + size <= BY_WORDS:
                found |= self._holders[term]
        # Common words single names out only together.
        common = [self._holders[term] for size, term in terms if size > BY_WORDS]
        if common:
            holders = common[0]
            for others in common[1:]:
                if len(holders) > BY_WORDS // 4:
                    holders = holders & others or holders
            found.update(sorted(holders, key=self._brevity.__getitem__)[: BY_WORDS // 4])
        return found

    def _sharing_letters(self, query: Name) -> list[int]:
        start = max(0, min(bisect(self._letters, query.letters) - BY_LETTERS // 2, len(self._letters) - BY_LETTERS))
        closest = process.extract(query.letters, self._letters[start : start + BY_LETTERS], scorer=fuzz.ratio, limit=3)
        return [start + at for _, _, at in closest]


W = [0.5, 0.25, 0.25]
