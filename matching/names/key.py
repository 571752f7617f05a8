"""Name keys: a name's words, sorted wherever their order carries no meaning."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from matching.names.wordlists import CONJUNCTIONS, LABELLING, RELATIONS, WordRole, role_of
from matching.names.words import Lexicon, Words, lexicon
from matching.rules import DEFAULT_RULES, Rules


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
    roles = [role_of(word) for word in words]
    if roles.count(WordRole.AWARD) < 2:
        return _degree_key(words, sort_subject)
    as_written, starts = words, [at for at, role in enumerate(roles) if role is WordRole.AWARD]
    if starts[0] + len(starts) == len(words):  # "Economics BA/BSc" is "BA/BSc Economics"
        words, starts = words[starts[0] :] + words[: starts[0]], list(range(len(starts)))
    halves = (words[start:end] for start, end in zip([0, *starts], [*starts, len(words)], strict=True))
    key = " / ".join(sorted(_degree_key(half, sort_subject).key for half in halves if half))
    return NameKey(key, as_written, as_written)


def _degree_key(words: Words, sort_subject: bool) -> NameKey:
    labels, subject = [], []
    for word in words:
        if role_of(word) in LABELLING:
            labels.append(word)
        else:
            subject.append(word)
    order = tuple(subject)
    if labels and len(subject) > 1 and subject[0] in ("of", "en", "em", "de", "di"):  # "Diploma of", "Grado en"
        del subject[0]
    return NameKey(" ".join(sorted(labels) + _clauses(subject, sort_subject)), order, words)


def _clauses(subject: list[str], sort_subject: bool) -> list[str]:
    """The key of each clause, and the words such as "with" that stand between them."""
    parts: list[str] = []
    clause: list[str] = []
    for word in _with_numbers_bound(subject):
        if word not in RELATIONS:
            clause.append(word)
            continue
        if clause:
            parts.append(_clause_key(clause, sort_subject))
        parts.append(word)
        clause = []
    return [*parts, _clause_key(clause, sort_subject)] if clause else parts


def _with_numbers_bound(words: list[str]) -> list[str]:
    """Tie each number to the word before it, where it could otherwise be read as another word's."""
    roles = [role_of(word) for word in words]
    numbers = roles.count(WordRole.NUMBER)
    if not numbers:
        return words
    bound: list[str] = []
    for word, role in zip(words, roles, strict=True):
        if bound and role is WordRole.NUMBER and (numbers > 1 or bound[-1] == "year"):
            bound[-1] += f"={word}"
        else:
            bound.append(word)
    return bound


def _clause_key(words: Sequence[str], sort_subject: bool) -> str:
    """The two sides of "and" may swap, but no word may cross from one to the other."""
    if CONJUNCTIONS.isdisjoint(words):
        return " ".join(sorted(words) if sort_subject else words)
    runs = groupby(words, lambda word: word in CONJUNCTIONS)
    return ", ".join(sorted([" ".join(sorted(run) if sort_subject else run) for _, run in runs]))
