"""Name keys: a name's words, sorted wherever their order carries no meaning."""

from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from matching.names.wordlists import CONJUNCTIONS, LABELLING, RELATIONS, WordRole, role_of
from matching.names.words import Lexicon, Words, lexicon
from matching.rules import DEFAULT_RULES, Rules

_ONE_CLAUSE = frozenset((WordRole.PLAIN, WordRole.CONJUNCTION))


class NameKey(NamedTuple):
    key: str
    """Names match only if it is equal and their shapes agree. It is empty for a name with no words."""
    order: Words
    """The subject's words as they stand. Of names with one key, those in the same order are paired first."""
    words: Words


def name_words(name: str, rules: Rules = DEFAULT_RULES) -> Words:
    """The words that count, in their order, after strip patterns, synonyms and stop words."""
    return read_name(name, lexicon(rules)).words


def name_key(name: str, rules: Rules = DEFAULT_RULES) -> str:
    return read_name(name, lexicon(rules)).key


@lru_cache(maxsize=200_000)
def read_name(name: str, lexicon: Lexicon) -> NameKey:
    return key_of(lexicon.words(name))


def key_of(words: Words, *, sort_subject: bool = True) -> NameKey:
    """Each award of a double degree keeps its own words; the awards may come in any order."""
    labels, subject = _labels_and_subject(words)
    starts = [at for at, role in enumerate(map(role_of, words)) if role is WordRole.AWARD] if len(labels) > 1 else []
    if len(starts) < 2:
        return NameKey(_degree_key(labels, subject, sort_subject), subject, words)
    as_written = words
    if starts[0] + len(starts) == len(words):  # "Economics BA/BSc" is "BA/BSc Economics"
        words, starts = words[starts[0] :] + words[: starts[0]], list(range(len(starts)))
    halves = (words[start:end] for start, end in zip([0, *starts], [*starts, len(words)], strict=True))
    key = " / ".join(sorted(_degree_key(*_labels_and_subject(half), sort_subject) for half in halves if half))
    return NameKey(key, as_written, as_written)


def _labels_and_subject(words: Words) -> tuple[list[str], Words]:
    labels, subject = [], []
    for word in words:
        if role_of(word) in LABELLING:
            labels.append(word)
        else:
            subject.append(word)
    return labels, tuple(subject)


def _degree_key(labels: list[str], subject: Words, sort_subject: bool) -> str:
    if labels and len(subject) > 1 and subject[0] in ("of", "en", "em", "de", "di"):  # "Diploma of", "Grado en"
        subject = subject[1:]
    return " ".join(sorted(labels) + _clauses(subject, sort_subject))


def _clauses(subject: Words, sort_subject: bool) -> list[str]:
    """The key of each clause, and the words such as "with" that stand between them."""
    roles = set(map(role_of, subject))
    if subject and roles <= _ONE_CLAUSE:
        return [_clause_key(subject, sort_subject)]
    if WordRole.NUMBER in roles:
        subject = _with_numbers_bound(subject)
    parts, start = [], 0
    for at, word in enumerate(subject):
        if word in RELATIONS:
            if at > start:
                parts.append(_clause_key(subject[start:at], sort_subject))
            parts.append(word)
            start = at + 1
    if start < len(subject):
        parts.append(_clause_key(subject[start:], sort_subject))
    return parts


def _with_numbers_bound(words: Words) -> Words:
    """Tie each number to the word before it, where it could otherwise be read as another word's."""
    roles = [role_of(word) for word in words]
    numbers = roles.count(WordRole.NUMBER)
    bound: list[str] = []
    for word, role in zip(words, roles, strict=True):
        if bound and role is WordRole.NUMBER and (numbers > 1 or bound[-1] == "year"):
            bound[-1] += f"={word}"
        else:
            bound.append(word)
    return tuple(bound)


def _clause_key(words: Words, sort_subject: bool) -> str:
    """The two sides of "and" may swap, but no word may cross from one to the other."""
    if CONJUNCTIONS.isdisjoint(words):
        return " ".join(sorted(words) if sort_subject else words)
    runs = groupby(words, CONJUNCTIONS.__contains__)
    return ", ".join(sorted([" ".join(sorted(run) if sort_subject else run) for _, run in runs]))
