"""Scoring the catalogue listings that a new listing may be, from 0 to about 100."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from matching.names.lexicon import Lexicon, Memo
from matching.suggestions.differences import SLIP, SPACING, Difference, Pattern
from matching.suggestions.leftovers import Leftover, Leftovers, SourceNames, variants_by
from matching.suggestions.name import Name
from matching.suggestions.shortlist import Shortlist

SUGGESTIONS = 3
NAMES_CONSIDERED = 5
RELATED = 45
"""Names less alike than this are not looked at more closely."""
MERE_SLIP = 92
"""The least for a name that is only cut short, mistyped or spaced differently."""
BEST_NAME = 97
"""The most for a name that is not the same."""
HABIT_SHARE = 0.7
"""How much of the gap to 100 a difference can close by being common in its source."""
SWAPPED, REORDERED, TELLS_APART = -8, -6, -10
FIELD_AGREES, FIELD_DIFFERS, LATER_YEAR, OTHER_INTAKE = 2, -3, -4, -8


class NamePair(NamedTuple):
    site: Name
    catalogue: Name
    score: float
    difference: Difference | None
    """Worked out only for related names."""

    @property
    def patterns(self) -> tuple[Pattern, ...]:
        return self.difference.patterns if self.difference else ()

    def reason(self) -> str:
        return self.difference.reason() if self.difference else self.site.in_common_with(self.catalogue)


class Candidate:
    """A new listing, and a catalogue listing that it may be."""

    def __init__(self, new: Leftover, old: Leftover, names: NamePair, same_link: bool) -> None:
        self.new, self.old, self.names, self.same_link = new, old, names, same_link
        self.same_course = new.course == old.course and bool(names.site.words)
        self.fits = new.intake.fits(old.intake)
        self.years_on = new.intake.years_after(old.intake) if self.same_course else 0
        self.field_score = (
            0 if self.fits else LATER_YEAR - min(self.years_on, 10) / 4 if self.years_on else OTHER_INTAKE
        )
        # The last trait is the fee, which is expected to differ from one year to the next.
        for one, other in zip(new.traits[: -1 if self.years_on else None], old.traits, strict=False):
            if one and other:
                self.field_score += FIELD_AGREES if one == other else FIELD_DIFFERS
        name_score = 100 if self.same_course else names.score
        self.score = (90 + name_score / 5 if same_link else name_score) + self.field_score


class Candidates:
    def __init__(self, leftovers: Leftovers, context: SourceNames, lexicon: Lexicon) -> None:
        self._context = context
        self._names = names = Memo[str, Name](lambda text: Name(text, lexicon))
        self._by_name = variants_by(leftovers.old, lambda old: names[old.listing.name])
        self._by_course = variants_by(leftovers.old, lambda old: old.course)
        self._by_link = variants_by(_with_telling_links(leftovers.old), lambda old: old.link)
        self._linked = {new.row for new in _with_telling_links(leftovers.new) if new.link in self._by_link}
        queries = list(dict.fromkeys(names[new.listing.name] for new in leftovers.new))
        self._shortlist = Shortlist(list(self._by_name), queries)
        nearest = {query: _contenders(self._shortlist.nearest(query, NAMES_CONSIDERED)) for query in queries}
        self._differences = Memo[tuple[Name, Name], Difference](lambda names: Difference(*names, context.longest))
        best = ((query, *found[0]) for query, found in nearest.items() if found)
        self._habits = Counter(
            pattern
            for query, likeness, name in best
            if likeness > RELATED
            for pattern in self._differences[query, name].patterns
        )
        """How many site names differ from their nearest catalogue name by each pattern."""
        self._nearest = {
            query: {name: self._judge(query, name, likeness) for likeness, name in found}
            for query, found in nearest.items()
        }

    def of(self, new: Leftover) -> list[Candidate]:
        """The listings with the nearest names, the same course or the same link, best first."""
        groups = [self._by_name[name] for name in self._nearest[self._names[new.listing.name]]]
        if new.course in self._by_course:
            groups.append(self._by_course[new.course])
        if new.row in self._linked:
            groups.append(self._by_link[new.link])
        return self.among(new, {old.row: old for group in groups for old in group.nearest(new)}.values())

    def among(self, new: Leftover, listings: Iterable[Leftover]) -> list[Candidate]:
        name, link = self._names[new.listing.name], new.link if new.row in self._linked else None
        found = [
            Candidate(new, old, self._compare(name, self._names[old.listing.name]), old.link == link)
            for old in listings
        ]
        return sorted(found, key=lambda each: (-each.score, each.old.place))

    def _compare(self, site: Name, catalogue: Name) -> NamePair:
        if known := self._nearest[site].get(catalogue):
            return known
        return self._judge(
            site, catalogue, self._shortlist.likeness(site, catalogue) if catalogue in self._by_name else 0
        )

    def _judge(self, site: Name, catalogue: Name, likeness: float) -> NamePair:
        if likeness < RELATED:
            return NamePair(site, catalogue, likeness, None)
        difference = self._differences[site, catalogue]
        if difference.cut or SLIP in difference.patterns or SPACING in difference.patterns:
            likeness = max(likeness, MERE_SLIP)
        habit = max([1, *map(self._habits.__getitem__, difference.patterns)])
        likeness += (100 - likeness) * HABIT_SHARE * (habit - 1) / (habit + 2)
        doubt: float = SWAPPED * difference.is_swap + REORDERED * difference.is_reordered
        if likeness > 70:
            doubt += TELLS_APART * self._context.tells_apart(difference) / habit
        return NamePair(site, catalogue, min(likeness, BEST_NAME) + doubt, difference)


def _contenders(nearest: list[tuple[float, Name]]) -> list[tuple[float, Name]]:
    """Beyond the three that are shown, only a name close to the best can rise far enough to matter."""
    return nearest[:SUGGESTIONS] + [
        found for found in nearest[SUGGESTIONS:] if found[0] >= max(RELATED, nearest[0][0] - 20)
    ]


def _with_telling_links(listings: Sequence[Leftover]) -> Iterator[Leftover]:
    """A link that several courses share is a list page, and says nothing about any of them."""
    courses = Counter(link for link, _ in {(listing.link, listing.course) for listing in listings})
    return (listing for listing in listings if listing.link and courses[listing.link] == 1)
