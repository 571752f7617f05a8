"""The part that a word plays in a name."""

import re
from enum import IntEnum
from functools import lru_cache

from matching.names.wordlists import AWARD, CONJUNCTIONS, LABELS, RELATIONS

_NUMBER = re.compile(r".*\d.*|[a-z]|[ivx]{2,4}")


class WordRole(IntEnum):
    PLAIN = 0
    NUMBER = 1
    CONJUNCTION = 2
    RELATION = 3
    LABEL = 4
    AWARD = 5


LABELLING = frozenset((WordRole.LABEL, WordRole.AWARD))
"""The roles of the words that describe the whole course, wherever they stand."""


@lru_cache(maxsize=100_000)
def role_of(word: str) -> WordRole:
    tables = {WordRole.LABEL: LABELS, WordRole.RELATION: RELATIONS, WordRole.CONJUNCTION: CONJUNCTIONS}
    for role, table in tables.items():
        if word in table:
            return role
    return WordRole.AWARD if AWARD.fullmatch(word) else WordRole.NUMBER if _NUMBER.fullmatch(word) else WordRole.PLAIN
