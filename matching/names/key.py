"""Name keys: a name's words, sorted wherever their order carries no meaning."""

import re
from collections.abc import Sequence
from enum import IntEnum
from hashlib import blake2b
from itertools import groupby

from matching.model.rules import DEFAULT_RULES, Rules
from matching.names.lexicon import Memo, Words, lexicon
from matching.names.wordlists import AWARD, CONJUNCTIONS, FIELDS, LABELS, LANGUAGES, RELATIONS

_NUMBER = re.compile(r".*\d.*|[a-z]|[ivx]{2,4}")


class Role(IntEnum):
    PLAIN = 0
    FIELD = 1
    NUMBER = 2
    CONJUNCTION = 3
    RELATION = 4
    LABEL = 5
    AWARD = 6


def _role(word: str) -> Role:
    tables = {Role.LABEL: LABELS, Role.RELATION: RELATIONS, Role.CONJUNCTION: CONJUNCTIONS, Role.FIELD: FIELDS}
    for role, table in tables.items():
        if word in table:
            return role
    return Role.AWARD if AWARD.fullmatch(word) else Role.NUMBER if _NUMBER.fullmatch(word) else Role.PLAIN


def _weight(word: str) -> int:
    return 0 if word in RELATIONS else int.from_bytes(blake2b(word.encode(), digest_size=6).digest())


ROLES = Memo(_role)
WEIGHTS = Memo(_weight)
"""Names with one key have the same sum of these, so different sums rule a pair out. Equal sums prove nothing."""


def name_words(name: str, rules: Rules = DEFAULT_RULES) -> Words:
    """The words that count, in their order, after strip patterns, synonyms and stop words."""
    return lexicon(rules).words(name)


def name_key(name: str, rules: Rules = DEFAULT_RULES) -> str:
    """The course's exact identity. It is empty for a name with no words, and then matches nothing."""
    return key_of(name_words(name, rules))


def key_of(words: Words) -> str:
    """Each award of a double degree keeps its own words; the awards may come in any order."""
    starts = [at for at, word in enumerate(words) if ROLES[word] is Role.AWARD]
    if len(starts) < 2:
        return _degree_key(words)
    if starts[0] + len(starts) == len(words):  # "Economics BA/BSc" is "BA/BSc Economics"
        words, starts = words[starts[0] :] + words[: starts[0]], list(range(len(starts)))
    halves = (words[start:end] for start, end in zip([0, *starts], [*starts, len(words)], strict=True))
    return " / ".join(sorted(_degree_key(half) for half in halves if half))


def _degree_key(words: Words) -> str:
    labels = sorted(word for word in words if ROLES[word] >= Role.LABEL)
    subject = [word for word in words if ROLES[word] < Role.LABEL]
    if labels and len(subject) > 1 and subject[0] in ("of", "en", "em", "de", "di"):  # "Diploma of", "Grado en"
        del subject[0]
    clauses = groupby(_with_numbers_bound(subject), lambda word: word in RELATIONS)
    return " ".join(labels + [" ".join(run) if relation else _clause_key(list(run)) for relation, run in clauses])


def _with_numbers_bound(words: list[str]) -> list[str]:
    """Tie each number to the word before it, where it could otherwise be read as another word's."""
    several = sum(ROLES[word] is Role.NUMBER for word in words) > 1
    bound: list[str] = []
    for word in words:
        if bound and ROLES[word] is Role.NUMBER and (several or bound[-1] == "year"):
            bound[-1] += f"={word}"
        else:
            bound.append(word)
    return bound


def _clause_key(words: Sequence[str]) -> str:
    """The two sides of "and" may swap, but no word may cross from one to the other."""
    if CONJUNCTIONS.isdisjoint(words):
        return _phrase_key(words)
    runs = groupby(words, lambda word: word in CONJUNCTIONS)
    return ", ".join(sorted(_phrase_key(list(run)) for _, run in runs))


def _phrase_key(words: Sequence[str]) -> str:
    """Fields keep their order among themselves, and so do languages."""
    return " ".join(
        sorted(words, key=lambda word: (2, "") if word in FIELDS else (1, "") if word in LANGUAGES else (0, word))
    )
