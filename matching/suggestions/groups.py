"""Finding the differences that several findings of a source share, so that one click can settle them all."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain

from matching.engine.rows import Row
from matching.model.result import Group, GroupKind
from matching.names.wordlists import WordRole, role_of
from matching.suggestions.candidates import Candidate
from matching.suggestions.differences import Difference, Pattern
from matching.suggestions.kept_rules import rule_of
from matching.suggestions.source_names import SourceNames

SMALLEST_GROUP = 2
BEYOND_CHANCE = 3
"""Two pairs can share a loose or doubtful difference by chance."""
OWN_GROUP = 10
"""A month with this many rollovers is a group of its own."""
LEAST_ALIKE = 65
"""The lowest name score in a naming group."""
SAME_CODE_LABEL = "the same code under another name"
NEW_CODE_LABEL = "registered again under a new code"


@dataclass
class Spread:
    """How widely a pattern is shared."""

    listings: int = 0
    courses: set[str] = field(default_factory=set)
    subjects: set[frozenset[str]] = field(default_factory=set)

    def add(self, pair: Candidate) -> None:
        self.listings += 1
        self.courses.add(pair.new.row.course)
        self.subjects.add(frozenset(word for word in pair.names.site.words if role_of(word) is WordRole.PLAIN))


def group_pairs(
    pairs: Iterable[Candidate], options: Mapping[Row, list[Candidate]], source_names: SourceNames
) -> dict[Row, Group]:
    """The group of each new row that has one. `pairs` are one to one; `options` holds every candidate."""
    suitors = defaultdict(list)
    for candidates in options.values():
        for each in candidates:
            suitors[each.old.row].append(each)
    renamed, rolled, coded = [], [], {}
    for pair in pairs:
        rivals = (each for each in options[pair.new.row] + suitors[pair.old.row] if each is not pair)
        if not pair.old.listing.active or any(_is_rival(each, pair) for each in rivals) or pair.contradictions:
            continue
        if label := _code_label(pair):
            coded[pair.new.row] = Group(GroupKind.CODE, label)
        elif pair.other_code:
            continue
        elif pair.years_on or pair.comes_round:
            rolled.append(pair)
        elif pair.fits and not pair.same_course and pair.names.score >= LEAST_ALIKE:
            renamed.append(pair)
    return _shared(coded | dict(chain(_rollover_groups(rolled), _naming_groups(renamed, source_names))))


def _is_rival(other: Candidate, pair: Candidate) -> bool:
    """Whether another pairing of either listing differs in the same way, and its fields agree as well."""
    if (other.same_code, other.same_link, other.field_score) < (pair.same_code, pair.same_link, pair.field_score):
        return False
    if other.same_course or pair.same_course:
        return other.same_course
    exact = {pattern for pattern in pair.names.patterns if pattern.is_exact}
    return other.score >= pair.score or not exact.isdisjoint(other.names.patterns)


def _code_label(pair: Candidate) -> str:
    if not (pair.fits or pair.years_on):
        return ""
    moved = "" if pair.fits else f", and moved from {pair.old.intake} to {pair.new.intake}"
    if pair.is_renamed:
        return SAME_CODE_LABEL + moved
    return NEW_CODE_LABEL + moved if pair.has_new_code and pair.same_course else ""


def _rollover_groups(pairs: list[Candidate]) -> Iterator[tuple[Row, Group]]:
    """Each month has its own group, except that several months with a few listings each share one."""
    moves = Counter((pair.old.intake, pair.new.intake) for pair in pairs)
    small = {move for move, count in moves.items() if count < OWN_GROUP and move[1].year}
    pooled = Counter((new.year or 0) - (old.year or 0) for old, new in small)
    for pair in pairs:
        label = f"moved from {pair.old.intake} to {pair.new.intake}"
        if (pair.old.intake, pair.new.intake) in small and pooled[pair.years_on] > 1:
            label = f"moved to the same month {'a year' if pair.years_on == 1 else f'{pair.years_on} years'} later"
        yield pair.new.row, Group(GroupKind.ROLLOVER, label)


def _naming_patterns(pair: Candidate, source_names: SourceNames) -> list[Pattern]:
    """Those of the pair's patterns that can be a mere difference in naming."""
    difference = pair.names.difference
    if not difference or difference.adds_a_degree or source_names.swaps_qualifiers(difference):
        return []
    if source_names.uses_on_the_other_side(difference) or source_names.shorter_name_has_variants(difference):
        return [pattern for pattern in difference.patterns if pattern.kind != "part"]
    return list(difference.patterns)


def _is_habit(pattern: Pattern, spread: Spread, difference: Difference, source_names: SourceNames) -> bool:
    """Whether enough pairs share the pattern for it to be one side's way of writing names, and not chance."""
    is_weak = not pattern.is_exact or source_names.doubts(difference)
    if spread.listings < (BEYOND_CHANCE if is_weak else SMALLEST_GROUP):
        return False
    if difference.reads_alike:
        return True
    # Words that the other side writes as often as it lacks them tell its courses apart.
    if pattern.kind == "words" and len(spread.courses) <= source_names.uses_on_the_other_side(difference):
        return False
    if pattern.has_subject_words and not difference.is_slip:
        # A new subject often arrives under several awards at once. One course's listings are one question anyway.
        return len(spread.subjects) >= BEYOND_CHANCE or len(spread.courses) == 1
    return True


def _naming_groups(pairs: list[Candidate], source_names: SourceNames) -> Iterator[tuple[Row, Group]]:
    """Each pair joins its most widely shared pattern; a loose pattern takes only those that no exact one does."""
    possible = {pair: _naming_patterns(pair, source_names) for pair in pairs}
    spreads: dict[Pattern, Spread] = defaultdict(Spread)
    for pair, patterns in possible.items():
        for pattern in patterns:
            spreads[pattern].add(pair)
    members = defaultdict(list)
    for pair, patterns in possible.items():
        difference = pair.names.difference
        if difference and (
            shared := [each for each in patterns if _is_habit(each, spreads[each], difference, source_names)]
        ):
            pattern = max(shared, key=lambda each: (each.is_exact, spreads[each].listings))
            rule = rule_of(pattern) if pattern.can_be_kept and not source_names.doubts(difference) else ""
            members[difference.describe(pattern)].append((pair.new.row, rule))
    for label, found in members.items():
        rules = {rule for _, rule in found}
        group = Group(GroupKind.NAMING, label, rules.pop() if len(rules) == 1 else "")
        yield from ((row, group) for row, _ in found)


def _shared(groups: dict[Row, Group]) -> dict[Row, Group]:
    sizes = Counter(groups.values())
    return {row: group for row, group in groups.items() if sizes[group] >= SMALLEST_GROUP}
