"""What all of a source's names, matched or not, say about a difference between two of them."""

from collections import defaultdict
from collections.abc import Collection

from matching.engine.rows import Rows
from matching.lazy import cached_property
from matching.names.key import read_name
from matching.names.wordlists import RELATIONS, WordRole, role_of
from matching.names.words import Words
from matching.suggestions.differences import Difference


class SideNames:
    """One side's courses, each as its sorted words."""

    def __init__(self, rows: Rows, *, on_site: bool) -> None:
        self._rows, self._on_site, self._lexicon = rows, on_site, rows.reader.lexicon
        self._counts: dict[Words, int] = {}
        self._course_by_name: dict[str, Words] = {}

    @cached_property
    def names(self) -> Collection[str]:
        return self._rows.courses_by_name(on_site=self._on_site).keys()

    def count_with(self, words: Words) -> int:
        """How many courses have all of these words, joining words aside."""
        if words not in self._counts:
            telling = tuple(word for word in words if role_of(word) not in (WordRole.CONJUNCTION, WordRole.RELATION))
            self._counts[words] = len(self._courses_with(telling))
        return self._counts[words]

    def has_pair(self, one: Words, other: Words) -> bool:
        """Whether some course has the first words, and is another course with the second in their place."""
        if not all(word in self._holders for word in other):
            return False
        return any(_swapped(course, one, other) in self._courses for course in self._courses_with(one))

    def _courses_with(self, words: Words) -> set[Words]:
        holders = sorted((self._holders.get(word, set()) for word in words), key=len)
        return set(map(self._course_of, set.intersection(*holders))) if holders else set()

    @cached_property
    def _courses(self) -> set[Words]:
        return set(map(self._course_of, self.names))

    def _course_of(self, name: str) -> Words:
        if name not in self._course_by_name:
            self._course_by_name[name] = _sorted_words(read_name(name, self._lexicon).words)
        return self._course_by_name[name]

    @cached_property
    def _holders(self) -> dict[str, set[str]]:
        """For each word, the names that have it."""
        holders = defaultdict(set)
        for name in self.names:
            for word in read_name(name, self._lexicon).words:
                holders[word].add(name)
        return dict(holders)


class SourceNames:
    def __init__(self, rows: Rows) -> None:
        self.site, self.catalogue = SideNames(rows, on_site=True), SideNames(rows, on_site=False)
        self._tells_apart: dict[tuple[Words, Words], bool] = {}

    @cached_property
    def longest(self) -> tuple[int, int]:
        """The length of the longest name on the site, and in the catalogue."""
        on_site, in_catalogue = (max(map(len, side.names), default=0) for side in (self.site, self.catalogue))
        return on_site, in_catalogue

    def doubts(self, difference: Difference) -> bool:
        return difference.is_swap or self.tells_apart(difference)

    def tells_apart(self, difference: Difference) -> bool:
        """Whether two courses of the catalogue differ in just this way."""
        words = _sorted_words(difference.added), _sorted_words(difference.dropped)
        if words not in self._tells_apart:
            self._tells_apart[words] = self.catalogue.has_pair(*sorted(words, key=len, reverse=True))
        return self._tells_apart[words]

    def swaps_qualifiers(self, difference: Difference) -> bool:
        """Whether each name has words of its own, and the other side uses them too, for other courses."""
        added, dropped = difference.added, difference.dropped
        if not (added and dropped) or difference.cut or difference.reads_alike:
            return False
        if difference.swaps_a_quantity or self.tells_apart(difference):
            return True
        return self.uses_on_the_other_side(difference) > 0

    def uses_on_the_other_side(self, difference: Difference) -> int:
        """In how many names the side that lacks the differing words does write them."""
        if difference.added and all(role_of(word) is WordRole.AWARD for word in difference.dropped):
            # The site may have its own name for some of the degrees that the catalogue calls BA.
            return self.catalogue.count_with(difference.added)
        return max(self.catalogue.count_with(difference.added), self.site.count_with(difference.dropped))

    def shorter_name_has_variants(self, difference: Difference) -> bool:
        """Whether several courses of one side add words to the shorter name, as specialisations do."""
        shorter = min(difference.site.words, difference.catalogue.words, key=len)
        return max(self.site.count_with(shorter), self.catalogue.count_with(shorter)) > 1


def _sorted_words(words: Words) -> Words:
    return tuple(sorted([word for word in words if word not in RELATIONS]))


def _swapped(course: Words, old: Words, new: Words) -> Words:
    words = [*course, *new]
    for word in old:
        if word in words:
            words.remove(word)
    return tuple(sorted(words))
