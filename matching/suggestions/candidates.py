"""Finding the catalogue listings that a new listing may be, and scoring them from 0 to about 100."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import cache
from typing import NamedTuple, TypeVar

from matching.engine.conflicts import intakes_fit, signs_of_another_variant
from matching.engine.rows import Row
from matching.fields.reading.intakes import Intake
from matching.fields.registry import Fields
from matching.lazy import cached_property
from matching.model.listing import Listing
from matching.names.words import lexicon
from matching.rules import Rules
from matching.suggestions.differences import SLIP, SPACING, Difference, Pattern
from matching.suggestions.parsed_name import ParsedName
from matching.suggestions.shortlist import Shortlist
from matching.suggestions.source_names import SourceNames

K = TypeVar("K", bound=Hashable)

ENOUGH_VARIANTS = 10


class Leftover(NamedTuple):
    place: int
    """In the order of the listings' wording, which settles equal scores whatever the order of the rows."""
    row: Row
    listing: Listing
    intake: Intake
    link: str
    traits: tuple[str, ...]
    """The match keys of its campus, study mode, duration and fee."""


def as_leftovers(rows: Iterable[Row], fields: Fields) -> list[Leftover]:
    link, fee = fields["url"], fields["fee"]
    in_order = sorted(rows, key=lambda row: (row.listing.content(), row.listing.aliases, row.listing.id))
    return [
        Leftover(
            place,
            row,
            row.listing,
            row.intake,
            link.key(row.listing.url),
            (*row.variant, fee.match_key(row.listing.value("fee"))),
        )
        for place, row in enumerate(in_order)
    ]


class Variants:
    """Listings of one name. However many there are, those most like another listing are found at once."""

    def __init__(self, listings: Sequence[Leftover]) -> None:
        self._listings = listings

    def nearest(self, new: Leftover) -> Sequence[Leftover]:
        if len(self._listings) <= ENOUGH_VARIANTS:
            return self._listings
        found: dict[Row, Leftover] = {}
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
SAME_CODE, OTHER_CODE = 50, -5
FIELD_AGREES, FIELD_DIFFERS, LATER_YEAR, OTHER_INTAKE = 2, -3, -4, -8


class NamePair(NamedTuple):
    site: ParsedName
    catalogue: ParsedName
    score: float
    difference: Difference | None
    """Worked out only for related names."""

    @property
    def patterns(self) -> tuple[Pattern, ...]:
        return self.difference.patterns if self.difference else ()

    @property
    def reads_alike(self) -> bool:
        return bool(self.difference and self.difference.reads_alike)

    def reason(self) -> str:
        return self.difference.reason() if self.difference else self.site.in_common_with(self.catalogue)


class Candidate:
    """A new listing, and a catalogue listing that it may be."""

    def __init__(
        self, new: Leftover, old: Leftover, names: NamePair, same_link: bool, fields: Fields, today: date | None
    ) -> None:
        self._fields = fields
        self.new, self.old, self.names, self.same_link = new, old, names, same_link
        self.same_course = new.row.course == old.row.course and bool(names.site.words)
        self.same_code = bool(new.row.code) and new.row.code == old.row.code
        self.other_code = not new.row.code_allows(old.row)
        self.fits = intakes_fit(new.intake, old.intake, today)
        self.years_on = new.intake.years_after(old.intake) if self.same_course else 0
        self.comes_round = self.same_course and self.fits and new.intake.lacks_year and old.intake.has_passed(today)
        """The site gives the month of an intake that has passed, and no year."""
        self.field_score = (
            0 if self.fits else LATER_YEAR - min(self.years_on, 10) / 4 if self.years_on else OTHER_INTAKE
        )
        # The last trait is the fee, which is expected to differ from one year to the next.
        for one, other in zip(new.traits[: -1 if self.years_on else None], old.traits, strict=False):
            if one and other:
                self.field_score += FIELD_AGREES if one == other else FIELD_DIFFERS
        name_score = 100 if self.same_course else names.score
        self.score = (90 + name_score / 5 if same_link else name_score) + self.field_score
        if self.same_code or self.other_code:
            self.score += SAME_CODE if self.same_code else OTHER_CODE

    @cached_property
    def contradictions(self) -> list[str]:
        """The fields that make the two look like different variants of a course."""
        return [self._fields.noun(name) for name in signs_of_another_variant(self.new.row, self.old.row, self._fields)]

    @property
    def same_key(self) -> bool:
        return self.new.row.name.key == self.old.row.name.key

    @property
    def has_new_code(self) -> bool:
        """Each has a code that the other side lacks, as when a course is registered again."""
        return self.other_code and not (self.new.row.code_is_on_both_sides or self.old.row.code_is_on_both_sides)

    @property
    def is_renamed(self) -> bool:
        """Only their code says that the two are one course."""
        return self.same_code and not (self.same_key and self.names.site.agrees_with(self.names.catalogue))


class Candidates:
    def __init__(
        self,
        new: Sequence[Leftover],
        old: Sequence[Leftover],
        source_names: SourceNames,
        rules: Rules,
        today: date | None,
    ) -> None:
        self._source_names, self._fields, self._today = source_names, rules.fields, today
        words = lexicon(rules)
        self._name = cache(lambda text: ParsedName(text, words))
        self._by_name = variants_by(old, lambda each: self._name(each.listing.name))
        self._by_course = variants_by(old, lambda each: each.row.course)
        self._by_code = variants_by(old, lambda each: each.row.code)
        self._by_link = variants_by(_with_telling_links(old), lambda each: each.link)
        self._linked = {each.row for each in _with_telling_links(new) if each.link in self._by_link}
        queries = list(dict.fromkeys(self._name(each.listing.name) for each in new))
        self._shortlist = Shortlist(list(self._by_name), queries)
        nearest = {query: _contenders(self._shortlist.nearest(query, NAMES_CONSIDERED)) for query in queries}
        self._difference = cache(lambda site, catalogue: Difference(site, catalogue, source_names.longest))
        best = ((query, *found[0]) for query, found in nearest.items() if found)
        self._habits = Counter(
            pattern
            for query, likeness, name in best
            if likeness > RELATED
            for pattern in self._difference(query, name).patterns
        )
        """How many site names differ from their nearest catalogue name by each pattern."""
        self._nearest = {
            query: {name: self._judge(query, name, likeness) for likeness, name in found}
            for query, found in nearest.items()
        }

    def of(self, new: Leftover) -> list[Candidate]:
        """The listings with the nearest names, or the same course, code or link, best first."""
        groups = [self._by_name[name] for name in self._nearest[self._name(new.listing.name)]]
        if new.row.course in self._by_course:
            groups.append(self._by_course[new.row.course])
        if new.row.code and new.row.code in self._by_code:
            groups.append(self._by_code[new.row.code])
        if new.row in self._linked:
            groups.append(self._by_link[new.link])
        return self.among(new, {old.row: old for group in groups for old in group.nearest(new)}.values())

    def among(self, new: Leftover, listings: Iterable[Leftover]) -> list[Candidate]:
        name, link = self._name(new.listing.name), new.link if new.row in self._linked else None
        found = [
            Candidate(
                new, old, self._compare(name, self._name(old.listing.name)), old.link == link, self._fields, self._today
            )
            for old in listings
        ]
        return sorted(found, key=lambda each: (-each.score, each.old.place))

    def _compare(self, site: ParsedName, catalogue: ParsedName) -> NamePair:
        if known := self._nearest[site].get(catalogue):
            return known
        return self._judge(
            site, catalogue, self._shortlist.likeness(site, catalogue) if catalogue in self._by_name else 0
        )

    def _judge(self, site: ParsedName, catalogue: ParsedName, likeness: float) -> NamePair:
        if likeness < RELATED:
            return NamePair(site, catalogue, likeness, None)
        difference = self._difference(site, catalogue)
        if difference.cut or difference.reads_alike or SLIP in difference.patterns or SPACING in difference.patterns:
            likeness = max(likeness, MERE_SLIP)
        habit = max([1, *(self._habits[pattern] for pattern in difference.patterns)])
        likeness += (100 - likeness) * HABIT_SHARE * (habit - 1) / (habit + 2)
        doubt: float = 0
        if difference.is_swap:
            doubt += SWAPPED
        if difference.is_reordered:
            doubt += REORDERED
        if likeness > 70 and self._source_names.tells_apart(difference):
            doubt += TELLS_APART / habit
        return NamePair(site, catalogue, min(likeness, BEST_NAME) + doubt, difference)


def _prefixes(leftover: Leftover) -> list[tuple[object, ...]]:
    values = (leftover.intake.month or leftover.intake.term, *leftover.traits)
    return [values[:size] for size in range(len(values) + 1)]


def _contenders(nearest: list[tuple[float, ParsedName]]) -> list[tuple[float, ParsedName]]:
    """Beyond the three that are shown, only a name close to the best can rise far enough to matter."""
    return nearest[:SUGGESTIONS] + [
        found for found in nearest[SUGGESTIONS:] if found[0] >= max(RELATED, nearest[0][0] - 20)
    ]


def _with_telling_links(listings: Sequence[Leftover]) -> Iterator[Leftover]:
    """A link that several courses share is a list page, and says nothing about any of them."""
    courses = Counter(link for link, _ in {(listing.link, listing.row.course) for listing in listings})
    return (listing for listing in listings if listing.link and courses[listing.link] == 1)
