"""Scoring the catalogue listings that a new listing may be."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from matching.advice.differences import Difference, Name, Pattern
from matching.advice.leftovers import Context, Leftover, Leftovers, variants_by
from matching.advice.shortlist import Shortlist
from matching.lexicon import Lexicon, Memo
from matching.names import Role

NAMES_CONSIDERED = 6
P = dict(agree=2, disagree=3, intake=8, boost=0.7, apart=5, swap=8, cut=0.92, taken=15, near=0.5)


@dataclass(slots=True)
class Candidate:
    new: Leftover
    old: Leftover
    difference: Difference
    name_score: float
    score: float = 0
    same_link: bool = False
    """No other leftover course has this link."""

    @property
    def same_course(self) -> bool:
        return self.new.course == self.old.course

    @property
    def years_on(self) -> int:
        """For the same course and month in a later year, how much later. Otherwise 0."""
        new, old = self.new.intake, self.old.intake
        rolled = self.same_course and new.year and old.year and new[1:] == old[1:]
        return max((new.year or 0) - (old.year or 0), 0) if rolled else 0

    @property
    def fits(self) -> bool:
        return self.new.intake.fits(self.old.intake)

    @property
    def field_score(self) -> float:
        score = 0.0 if self.fits else -P["intake"] / 2 - min(self.years_on, 10) / 4 if self.years_on else -P["intake"]
        for one, other in zip(self.new.traits, self.old.traits, strict=True):
            if one and other:
                score += P["agree"] if one == other else -P["disagree"]
        return score


class Candidates:
    def __init__(self, leftovers: Leftovers, context: Context, lexicon: Lexicon) -> None:
        self._context = context
        self._names = Memo(lambda text: Name(text, lexicon))
        self._by_name = variants_by(leftovers.old, lambda old: self._names[old.listing.name])
        self._by_course = variants_by(leftovers.old, lambda old: old.course)
        self._by_link = variants_by(_with_telling_links(leftovers.old), lambda old: old.link)
        self._linked = {new.row for new in _with_telling_links(leftovers.new)}
        queries = list(dict.fromkeys(self._names[new.listing.name] for new in leftovers.new))
        self._shortlist = Shortlist(list(self._by_name), queries)
        self._differences = Memo(lambda pair: Difference(pair[0], pair[1], context.longest))
        self._nearest = {query: self._shortlist.nearest(query, NAMES_CONSIDERED) for query in queries}
        self.habits = self._count_habits()
        """How many site names differ from their nearest catalogue name by each pattern."""

    def of(self, new: Leftover) -> list[Candidate]:
        name = self._names[new.listing.name]
        found: dict[int, Candidate] = {}
        for old in self._by_course[new.course].nearest(new) if new.course in self._by_course and name.words else ():
            found[old.row] = self.pair(new, old)
        for likeness, other in self._nearest[name]:
            difference = self._differences[name, other]
            name_score = self._name_score(likeness, difference)
            for old in self._by_name[other].nearest(new):
                found.setdefault(old.row, Candidate(new, old, difference, name_score))
        if new.row in self._linked and new.link in self._by_link:
            for old in self._by_link[new.link].nearest(new):
                found.setdefault(old.row, self.pair(new, old)).same_link = True
        return ranked(found.values())

    def pair(self, new: Leftover, old: Leftover) -> Candidate:
        name, other = self._names[new.listing.name], self._names[old.listing.name]
        difference = self._differences[name, other]
        if new.course == old.course and name.words:
            return Candidate(new, old, difference, 100)
        return Candidate(new, old, difference, self._name_score(self._shortlist.likeness(name, other), difference))

    def _name_score(self, likeness: float, difference: Difference) -> float:
        if likeness < 0.4:
            return 100 * likeness
        if difference.is_cut or difference.is_slip or difference.patterns[:1] == (Pattern("spacing"),):
            likeness = max(likeness, P["cut"])
        habit = max(map(self.habits.__getitem__, difference.patterns), default=0)
        if habit > 1:
            likeness += (1 - likeness) * P["boost"] * (habit - 1) / (habit + 2)
        doubt = P["swap"] * difference.swaps(Role.AWARD, Role.NUMBER)
        if likeness > 0.7:
            doubt += P["apart"] * self._context.tells_apart(difference) / max(habit, 1)
        return min(100 * likeness, 97) - doubt

    def _count_habits(self) -> Counter[Pattern]:
        nearest = (
            self._differences[name, found[0][1]]
            for name, found in self._nearest.items()
            if found and found[0][0] > P["near"]
        )
        return Counter(pattern for difference in nearest for pattern in difference.patterns)


def ranked(candidates: Iterable[Candidate]) -> list[Candidate]:
    candidates = list(candidates)
    for each in candidates:
        each.score = (90 + each.name_score / 5 if each.same_link else each.name_score) + each.field_score
    return sorted(candidates, key=lambda each: (-each.score, each.old.listing[1:], each.old.listing.id))


def _with_telling_links(listings: Sequence[Leftover]) -> Iterator[Leftover]:
    """A link that several courses share is a list page, and says nothing about any of them."""
    courses = Counter(link for link, _ in {(listing.link, listing.course) for listing in listings})
    return (listing for listing in listings if listing.link and courses[listing.link] == 1)
