"""Applying the naming differences that reviewers have kept as rules."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from matching.model.rules import Rules
from matching.names.lexicon import lexicon
from matching.suggestions.differences import Difference, Pattern
from matching.suggestions.groups import rule_of
from matching.suggestions.leftovers import SourceNames
from matching.suggestions.name import LONGEST_READ, Name
from matching.suggestions.shortlist import BY_WORDS, Shortlist


def renamed_courses(
    site: Mapping[str, int], catalogue: Mapping[str, int], context: SourceNames, rules: Rules
) -> Iterator[tuple[int, int]]:
    """The (site course, catalogue course) pairs that a kept rule joins, given each side's names and their courses.

    A rule stands back wherever there is room for doubt: if either course is on the other side under its own name,
    if either has a second partner with the same kind of difference, if the difference tells two courses apart, or if it
    makes a double degree.
    """
    shared = set(site.values()) & set(catalogue.values())
    queries = [
        Name(text, lexicon(rules)) for text, course in site.items() if course not in shared and len(text) < LONGEST_READ
    ]
    shortlist = Shortlist([Name(text, lexicon(rules)) for text in catalogue], queries)
    pairs: dict[Pattern, set[tuple[int, int]]] = defaultdict(set)
    ruled: dict[tuple[int, int], list[Pattern]] = {}
    for query in queries:
        for _, name in shortlist.nearest(query, BY_WORDS):
            difference, pair = Difference(query, name, context.longest), (site[query.text], catalogue[name.text])
            patterns = [pattern for pattern in difference.patterns if pattern.is_exact]
            for pattern in patterns:
                pairs[pattern].add(pair)
            is_kept = any(rule_of(pattern) in rules.kept for pattern in patterns)
            if is_kept and not (context.doubts(difference) or difference.adds_a_degree):
                ruled[pair] = patterns
    by_pattern = Counter((pattern, course) for pattern, found in pairs.items() for pair in found for course in pair)
    by_rule = Counter(course for pair in ruled for course in pair)
    for pair, patterns in ruled.items():
        alone = all(by_rule[course] == by_pattern[pattern, course] == 1 for pattern in patterns for course in pair)
        if alone and pair[1] not in shared:
            yield pair
