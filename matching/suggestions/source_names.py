"""What all of a source's names, matched or not, say about a difference between two of them."""

from collections import Counter, defaultdict

from matching.engine.rows import Rows
from matching.lazy import cached_property
from matching.names.key import name_words
from matching.names.wordlists import RELATIONS
from matching.names.words import Words
from matching.suggestions.differences import Difference


class SourceNames:
    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        self._tells_apart: dict[tuple[Words, Words], bool] = {}

    @cached_property
    def longest(self) -> tuple[int, int]:
        """The length of the longest name on the site, and in the catalogue."""
        on_site, in_catalogue = (
            max((len(row.listing.name) for row in side), default=0) for side in (self._rows.site, self._rows.catalogue)
        )
        return on_site, in_catalogue

    def doubts(self, difference: Difference) -> bool:
        return difference.is_swap or self.tells_apart(difference)

    def tells_apart(self, difference: Difference) -> bool:
        """Whether two courses of the catalogue differ in just this way."""
        words = _sorted_words(difference.added), _sorted_words(difference.dropped)
        if words not in self._tells_apart:
            self._tells_apart[words] = self._has_pair(*sorted(words, key=len, reverse=True))
        return self._tells_apart[words]

    def _has_pair(self, one: Words, other: Words) -> bool:
        """Whether some course has the first words, and is another course with the second in their place."""
        if not one or not all(word in self._holders for word in one + other):
            return False
        for course in set.intersection(*(self._holders[word] for word in one)):
            swapped = Counter(course + other) - Counter(one)
            if tuple(sorted(swapped.elements())) in self._courses:
                return True
        return False

    @cached_property
    def _courses(self) -> set[Words]:
        names = {row.listing.name for row in self._rows.catalogue}
        return {_sorted_words(name_words(name, self._rows.rules)) for name in names}

    @cached_property
    def _holders(self) -> dict[str, set[Words]]:
        holders = defaultdict(set)
        for course in self._courses:
            for word in course:
                holders[word].add(course)
        return dict(holders)


def _sorted_words(words: Words) -> Words:
    return tuple(sorted(word for word in words if word not in RELATIONS))
