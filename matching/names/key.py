"""Name keys: a name's words, sorted wherever their order carries no meaning."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from matching.model.rules import DEFAULT_RULES, Rules
from matching.names.roles import WordRole, role_of
from matching.names.wordlists import CONJUNCTIONS, RELATIONS
from matching.names.words import Lexicon, Words, lexicon


class NameKey(NamedTuple):
    key: str
    """Names match only if it is equal and their shapes agree. It is empty for a name with no words."""
    order: Words
    """The subject's words as they stand. Of names with one key, those in the same order are paired first."""


def name_words(name: str, rules: Rules = DEFAULT_RULES) -> Words:
    """The words that count, in their order, after strip patterns, synonyms and stop words."""
    return lexicon(rules).words(name)


def name_key(name: str, rules: Rules = DEFAULT_RULES) -> str:
    return read_name(name, lexicon(rules)).key


@lru_cache(maxsize=200_000)
def read_name(name: str, lexicon: Lexicon) -> NameKey:
    return key_of(lexicon.words(name))


def key_of(words: Words, *, sort_subject: bool = True) -> NameKey:
    """Each award of a double degree keeps its own words; the awards may come in any order."""
    starts = [at for at, word in enumerate(words) if role_of(word) is WordRole.AWARD]
    if len(starts) < 2:
        return _degree_key(words, sort_subject)
    order = words
    if starts[0] + len(starts) == len(words):  # "Economics BA/BSc" is "BA/BSc Economics"
        words, starts = words[starts[0] :] + words[: starts[0]], list(range(len(starts)))
    halves = (words[start:end] for start, end in zip([0, *starts], [*starts, len(words)], strict=True))
    return NameKey(" / ".join(sorted(_degree_key(half, sort_subject).key for half in halves if half)), order)


def _degree_key(words: Words, sort_subject: bool) -> NameKey:
    labels = sorted([word for word in words if role_of(word) >= WordRole.LABEL])
    subject = [word for word in words if word not in labels]
    order = tuple(subject)
    if labels and len(subject) > 1 and subject[0] in ("of", "en", "em", "de", "di"):  # "Diploma of", "Grado en"
        del subject[0]
    if sort_subject and all(role_of(word) is WordRole.PLAIN for word in subject):
        return NameKey(" ".join(labels + sorted(subject)), order)
    clauses = groupby(_with_numbers_bound(subject), lambda word: word in RELATIONS)
    parts = [" ".join(run) if is_relation else _clause_key(list(run), sort_subject) for is_relation, run in clauses]
    return NameKey(" ".join(labels + parts), order)


def _with_numbers_bound(words: list[str]) -> list[str]:
    """Tie each number to the word before it, where it could otherwise be read as another word's."""
    numbers = [word for word in words if role_of(word) is WordRole.NUMBER]
    if not numbers:
        return words
    bound: list[str] = []
    for word in words:
        if bound and word in numbers and (len(numbers) > 1 or bound[-1] == "year"):
            bound[-1] += f"={word}"
        else:
            bound.append(word)
    return bound


def _clause_key(words: Sequence[str], sort_subject: bool) -> str:
    """The two sides of "and" may swap, but no word may cross from one to the other."""
    runs = groupby(words, lambda word: word in CONJUNCTIONS)
    return ", ".join(sorted(" ".join(sorted(run) if sort_subject else run) for _, run in runs))
