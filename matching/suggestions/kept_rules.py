"""Applying the naming differences that reviewers have kept as rules."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator

from matching.engine.conflicts import fees_are_far_apart
from matching.engine.rows import Row, Rows
from matching.fields.registry import Fields
from matching.names.words import Lexicon, Words, lexicon
from matching.suggestions.differences import Difference, Pattern
from matching.suggestions.parsed_name import LONGEST_READ, ParsedName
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
    if either has a second partner with the same kind of difference, if the difference tells two courses apart or makes
    a double degree, or if the two have different links or fees that are far apart.
    """
    if not (rows.rules.kept and any(row.is_open for row in rows.site)):
        return
    words = lexicon(rows.rules)
    kept = {each for rule in rows.rules.kept for each in (rule, rule_of(pattern_of(rule, words)))}
    site, catalogue = (
        {name: course for name, course in rows.courses_by_name(on_site=side).items() if course}
        for side in (True, False)
    )
    shared = set(site.values()) & set(catalogue.values())
    queries = [
        ParsedName(text, words) for text, course in site.items() if course not in shared and len(text) < LONGEST_READ
    ]
    shortlist = Shortlist([ParsedName(text, words) for text in catalogue], queries)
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
    on_site, stored = _by_course(rows.site), _by_course(rows.catalogue)
    for pair, patterns in ruled.items():
        alone = all(by_rule[course] == by_pattern[pattern, course] == 1 for pattern in patterns for course in pair)
        if alone and pair[1] not in shared and _values_agree(on_site[pair[0]], stored[pair[1]], rows.rules.fields):
            yield pair


def _by_course(rows: list[Row]) -> dict[str, list[Row]]:
    courses = defaultdict(list)
    for row in rows:
        courses[row.course].append(row)
    return courses


def _values_agree(site: list[Row], stored: list[Row], fields: Fields) -> bool:
    """Whether the two courses share a link and have fees that are near each other, as far as both state them."""
    ours, theirs = ({fields["url"].key(row.listing.url) for row in side} - {""} for side in (site, stored))
    if ours and theirs and ours.isdisjoint(theirs):
        return False
    new, old = (
        {key: row for row in side if (key := fields["fee"].key(row.listing.value("fee")))}.values()
        for side in (site, stored)
    )
    return not (new and old) or any(not fees_are_far_apart(one, other, fields) for one in new for other in old)
