"""Finding the few names that are most like another, without comparing every pair."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import log
from operator import itemgetter

from rapidfuzz import fuzz, process

from matching.lazy import cached_property
from matching.names.wordlists import WordRole, role_of
from matching.suggestions.parsed_name import STEM_MARK, ParsedName

BY_WORDS = 24
"""How many names that share rare words are looked at."""
BY_LETTERS = 100
"""How many alphabetical neighbours are compared letter by letter."""
_ROLE_WEIGHTS = {WordRole.CONJUNCTION: 0.2, WordRole.RELATION: 0.2, WordRole.LABEL: 0.5}


class Shortlist:
    def __init__(self, names: Sequence[ParsedName], queries: Sequence[ParsedName]) -> None:
        """A word counts for more the rarer it is among the names and the queries."""
        everyone = [*names, *queries]
        ours, theirs = (Counter(term for name in side for term in name.terms) for side in (names, queries))
        self._weights = {term: _weight(term, count, len(everyone)) for term, count in (ours + theirs).items()}
        for term, count in theirs.items():
            # What most of the site's names say and the catalogue never does, such as its title, is hardly evidence.
            if term not in ours and 2 * count > len(queries):
                self._weights[term] //= count
        self._totals = {name: self._weigh(name.terms) or 1 for name in everyone}
        self._names = sorted(names, key=lambda name: (self._totals[name], name.text))

    def likeness(self, query: ParsedName, name: ParsedName) -> float:
        """From 0 to 100. Words that one name only adds count against it less than words that replace the other's."""
        shared = self._weigh(query.terms & name.terms)
        one, other = self._totals[query], self._totals[name]
        overlap, containment = 2 * shared / (one + other), shared / min(one, other)
        return 50 * overlap + 25 * containment + 0.25 * fuzz.ratio(query.letters, name.letters)

    def nearest(self, query: ParsedName, count: int) -> list[tuple[float, ParsedName]]:
        names = self._names
        if len(names) > BY_WORDS:
            names = [names[at] for at in sorted(self._sharing_words(query).union(self._sharing_letters(query)))]
        return sorted([(self.likeness(query, name), name) for name in names], key=itemgetter(0), reverse=True)[:count]

    def _weigh(self, terms: Iterable[str]) -> int:
        return sum([self._weights[term] for term in terms])

    def _sharing_words(self, query: ParsedName) -> set[int]:
        found: set[int] = set()
        together: set[int] = set()
        for size, term in sorted((len(self._holders[term]), term) for term in query.terms & self._holders.keys()):
            if len(found) + size <= BY_WORDS:
                found |= self._holders[term]
            elif not 0 < len(together) <= BY_WORDS // 3 and not term.endswith(STEM_MARK):
                # Common words single names out only together.
                together = (together & self._holders[term] or together) if together else self._holders[term]
        return found.union(sorted(together)[: BY_WORDS // 3])

    def _sharing_letters(self, query: ParsedName) -> list[int]:
        letters, places = self._alphabetical
        start = max(0, min(bisect(letters, query.letters) - BY_LETTERS // 2, len(letters) - BY_LETTERS))
        closest = process.extract(query.letters, letters[start : start + BY_LETTERS], scorer=fuzz.ratio, limit=3)
        return [places[start + at] for _, _, at in closest]

    @cached_property
    def _holders(self) -> dict[str, set[int]]:
        holders = defaultdict(set)
        for at, name in enumerate(self._names):
            for term in name.terms:
                holders[term].add(at)
        return holders

    @cached_property
    def _alphabetical(self) -> tuple[list[str], list[int]]:
        places = sorted(range(len(self._names)), key=lambda at: self._names[at].letters)
        return [self._names[at].letters for at in places], places


def _weight(term: str, holders: int, names: int) -> int:
    """Whole numbers add up the same in any order, so that equal candidates score exactly the same."""
    rarity = round(10 * log(1 + (names + 10) / holders))
    return rarity * round(10 * _ROLE_WEIGHTS.get(role_of(term.rstrip(STEM_MARK)), 1))
