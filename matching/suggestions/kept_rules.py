"""Applying the naming differences that reviewers have kept as rules."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator

from matching.engine.rows import Rows
from matching.names.words import Lexicon, Words, lexicon
from matching.suggestions.differences import Difference, Pattern
from matching.suggestions.name import LONGEST_READ, Name
from matching.suggestions.shortlist import BY_WORDS, Shortlist
from matching.suggestions.source_names import SourceNames


def rule_of(pattern: Pattern) -> str:
    """The pattern as it is stored."""
    return json.dumps(pattern, ensure_ascii=False)


def pattern_of(rule: str, words: Lexicon) -> Pattern:
    """A stored rule's words are read again, so that it outlives a new synonym for one of them."""

    def read_again(stored: list[str]) -> Words:
        shapes = [word for word in stored if word.startswith("<")]
        return *words.words(" ".join(word for word in stored if word not in shapes)), *shapes

    kind, site, catalogue = json.loads(rule)
    return Pattern(kind, read_again(site), read_again(catalogue))


def renamed_courses(rows: Rows, source_names: SourceNames) -> Iterator[tuple[str, str]]:
    """The (site course, catalogue course) pairs that a kept rule joins.

    A rule is not applied where there is room for doubt: if either course is on the other side under its own name,
    if either has a second partner with the same kind of difference, if the difference tells two courses apart, or if it
    makes a double degree.
    """
    if not (rows.rules.kept and any(row.is_open for row in rows.site)):
        return
    words = lexicon(rows.rules)
    kept = {each for rule in rows.rules.kept for each in (rule, rule_of(pattern_of(rule, words)))}
    site, catalogue = (
        {row.listing.name: row.course for row in side if row.course} for side in (rows.site, rows.catalogue)
    )
    shared = set(site.values()) & set(catalogue.values())
    queries = [Name(text, words) for text, course in site.items() if course not in shared and len(text) < LONGEST_READ]
    shortlist = Shortlist([Name(text, words) for text in catalogue], queries)
    pairs: dict[Pattern, set[tuple[str, str]]] = defaultdict(set)
    ruled: dict[tuple[str, str], list[Pattern]] = {}
    for query in queries:
        for _, name in shortlist.nearest(query, BY_WORDS):
            difference, pair = Difference(query, name, source_names.longest), (site[query.text], catalogue[name.text])
            patterns = [pattern for pattern in difference.patterns if pattern.is_exact]
            for pattern in patterns:
                pairs[pattern].add(pair)
            is_kept = any(rule_of(pattern) in kept for pattern in patterns)
            if is_kept and not (source_names.doubts(difference) or difference.adds_a_degree):
                ruled[pair] = patterns
    by_pattern = Counter((pattern, course) for pattern, found in pairs.items() for pair in found for course in pair)
    by_rule = Counter(course for pair in ruled for course in pair)
    for pair, patterns in ruled.items():
        alone = all(by_rule[course] == by_pattern[pattern, course] == 1 for pattern in patterns for course in pair)
        if alone and pair[1] not in shared:
            yield pair
