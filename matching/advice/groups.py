"""Finding the differences that several findings of a source share, so that one click can settle them all."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from os.path import commonprefix

from matching.advice.candidates import Candidate, P
from matching.advice.differences import Pattern
from matching.advice.leftovers import Context
from matching.records import Changes, Group, GroupKind

SMALLEST_GROUP = 2


def rule_of(pattern: Pattern) -> str:
    return json.dumps(pattern, ensure_ascii=False)


def group_pairs(
    pairs: Iterable[Candidate], options: Mapping[int, list[Candidate]], context: Context
) -> dict[int, Group]:
    """The group of each new row that has one. `pairs` are one to one; `options` holds every candidate."""
    suitors = defaultdict(list)
    for candidates in options.values():
        for each in candidates:
            suitors[each.old.row].append(each)
    renamed, groups = [], {}
    for pair in pairs:
        rivals = (each for each in options[pair.new.row] + suitors[pair.old.row] if each is not pair)
        if not pair.old.listing.active or any(_is_rival(each, pair) for each in rivals):
            continue
        if pair.years_on:
            groups[pair.new.row] = Group(GroupKind.ROLLOVER, f"moved from {pair.old.intake} to {pair.new.intake}")
        elif pair.fits and not pair.same_course and pair.name_score >= P.get("gmin", 65):
            renamed.append(pair)
    return _shared(groups | dict(_naming_groups(renamed, context)))


def _is_rival(other: Candidate, pair: Candidate) -> bool:
    """Whether another pairing of either listing differs in the same way, and its fields agree as well."""
    if (other.same_link, other.field_score) < (pair.same_link, pair.field_score):
        return False
    if other.same_course or pair.same_course:
        return other.same_course
    exact = {pattern for pattern in pair.difference.patterns if pattern.is_exact}
    return other.score >= pair.score - P.get("margin", 0) or not exact.isdisjoint(other.difference.patterns)


def _naming_groups(pairs: list[Candidate], context: Context) -> Iterator[tuple[int, Group]]:
    """Each pair joins its most widely shared pattern; a loose pattern takes only those that no exact one does."""
    counts = Counter(pattern for pair in pairs for pattern in pair.difference.patterns)
    members = defaultdict(list)
    for pair in pairs:
        shared = [
            pattern
            for pattern in pair.difference.patterns
            if counts[pattern] >= (SMALLEST_GROUP if pattern.kind != "ending" else P.get("loose", 3))
        ]
        if shared:
            pattern = max(shared, key=lambda pattern: (pattern.is_exact, counts[pattern]))
            members[pair.difference.describe(pattern)].append((pair, pattern))
    for label, found in members.items():
        pattern = found[0][1]
        keepable = pattern.is_exact and not any(
            other != pattern or context.tells_apart(pair.difference) for pair, other in found
        )
        group = Group(GroupKind.NAMING, label, rule_of(pattern) if keepable else "")
        yield from ((pair.new.row, group) for pair, _ in found)


def group_changes(changes: Mapping[int, Changes]) -> dict[int, Group]:
    """Groups one source's modified rows. The label states all of a member's changes, since Confirm writes all."""
    labels = {
        row: "; ".join(_change_label(field, *values) for field, values in found.items())
        for row, found in changes.items()
    }
    return _shared({row: Group(GroupKind.VALUE, label) for row, label in labels.items()})


def _change_label(field: str, old: str, new: str) -> str:
    name = "link" if field == "url" else field.replace("_", " ")
    if not old:
        return f"{name} filled in for the first time"
    if field == "url":
        olds, news = old.rstrip("/").split("/"), new.rstrip("/").split("/")
        if kept := len(commonprefix([olds[:2:-1], news[:2:-1]])):
            return f"links moved from {'/'.join(olds[:-kept])}/ to {'/'.join(news[:-kept])}/"
    return f"{name} changed from '{old}' to '{new}'"


def _shared(groups: dict[int, Group]) -> dict[int, Group]:
    sizes = Counter(groups.values())
    return {row: group for row, group in groups.items() if sizes[group] >= SMALLEST_GROUP}
