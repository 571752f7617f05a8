"""Numbering names in bulk, so that two names share a course number exactly when they share a `name_key`.

Building every key in Python would take most of a large run. But names that differ only in where the award stands
share a key, and names with different words do not; only true reorderings need their keys built.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from matching.engine.numbering import Ints, Objects, combine, examples, expand, number, number_many, objects
from matching.names.key import ROLES, WEIGHTS, Role, key_of
from matching.names.lexicon import Lexicon

NAMES_AT_ONCE = 10_000
_END = "\0"
_END_BYTES = np.int32(-1).tobytes()


class NameNumbers(NamedTuple):
    course: Ints
    """Equal for equal keys. A name with no words has -1."""
    order: Ints
    """Equal for the same words in the same order, awards and labels aside."""
    weight: Ints
    """The sum of the words' weights."""
    orders: list[bytes]
    """For each number in `order`, its words, as 32-bit places in `vocabulary`."""
    vocabulary: list[str]

    def shown_keys(self) -> Objects:
        """For each number in `order`, its words sorted and joined. Unlike a course's key, two courses can share it."""
        pieces = [*(word.split("-") for word in self.vocabulary), [_END]]
        alphabet = [*sorted(set(chain.from_iterable(pieces[:-1]))), _END]
        ranks = np.fromiter(map(dict(zip(alphabet, count())).__getitem__, chain.from_iterable(pieces)), np.int64)
        words = np.frombuffer(_END_BYTES.join([*self.orders, b""]), np.int32).astype(np.int64)
        ranks = ranks[expand(words, np.fromiter(map(len, pieces), np.int64))]
        ends = ranks == len(alphabet) - 1
        ranks = np.sort((np.cumsum(ends) - ends) << 32 | ranks) & 0xFFFFFFFF
        return objects("".join(objects(alphabet)[ranks].tolist()).split(_END))


def number_names(names: Sequence[str], lexicon: Lexicon) -> NameNumbers:
    reader = _Reader(lexicon)
    orders: list[bytes] = []
    weight = np.zeros(len(names), np.int64)
    for start in range(0, len(names), NAMES_AT_ONCE):
        batch = slice(start, start + NAMES_AT_ONCE)
        orders[batch], weight[batch] = reader.read(names[batch])
    order, distinct = number_many(objects(orders))
    example = examples(order)
    same_words = combine(weight[example])
    reordered = np.flatnonzero(np.bincount(same_words)[same_words] > 1)
    course = np.arange(len(example))
    course[reordered] = len(course) + number(key_of(lexicon.words(names[at])) for at in example[reordered].tolist())[0]
    if b"" in distinct:
        course[distinct.index(b"")] = -1
    return NameNumbers(course[order], order, weight, distinct, list(reader.numbers))


class _Reader:
    """`Lexicon.words` for many names at once, on one array of word numbers in which 0 ends a name."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.numbers: dict[str, int] = defaultdict(count().__next__)

    def read(self, names: Sequence[str]) -> tuple[list[bytes], Ints]:
        """Each name's words as bytes, with those whose place is free at the end, and its weight."""
        words, vocabulary = self._split(names)
        words = self._rephrase(words, vocabulary)
        ends = np.flatnonzero(words == 0)
        weights = np.array([0, *map(WEIGHTS.__getitem__, list(vocabulary)[1:])])
        lasting = np.array([-1, *map(self.numbers.__getitem__, list(vocabulary)[1:])], np.int32)
        roles = np.array([ROLES[word] for word in vocabulary], np.int8)
        settled = _free_words_last(lasting[words], roles[words], ends)
        return settled.tobytes().split(_END_BYTES)[:-1], np.diff(np.cumsum(weights[words])[ends], prepend=0)

    def _split(self, names: Sequence[str]) -> tuple[Ints, dict[str, int]]:
        if self._lexicon.strips:
            names = [self._lexicon.stripped(name) for name in names]
        text = f" {_END} ".join(["", *names, ""])
        if text.count(_END) > len(names) + 1:
            return self._split([name.replace(_END, "\1") for name in names])
        tokens, distinct = number(text.split())
        token_words = [(_END,), *map(self._lexicon.token_words.__getitem__, distinct[1:])]
        words, vocabulary = number(chain.from_iterable(token_words))
        lengths = np.fromiter(map(len, token_words), np.int64)
        return words[expand(tokens[1:], lengths)], defaultdict(
            count(len(vocabulary)).__next__, zip(vocabulary, count())
        )

    def _rephrase(self, words: Ints, vocabulary: dict[str, int]) -> Ints:
        phrases = [pair for pair in self._lexicon.phrases.items() if all(map(vocabulary.__contains__, pair[0]))]
        phrases.sort(key=lambda pair: len(pair[0]))
        found = np.full(len(words), -1, np.int32)
        places = {first: np.flatnonzero(words == vocabulary[first]) for first in {old[0] for old, _ in phrases}}
        for which, (old, _) in enumerate(phrases):
            at = places[old[0]]
            for offset, word in enumerate(old[1:], 1):
                at = at[words[at + offset] == vocabulary[word]]
            found[at] = which
        starts = np.flatnonzero(found >= 0)
        starts = _leftmost(starts, np.array([len(old) for old, _ in phrases], np.int64)[found[starts]])
        chosen = found[starts]
        for which, (old, new) in enumerate(phrases):
            at = starts[chosen == which]
            for offset in range(len(old)):
                words[at + offset] = vocabulary[new[offset]] if offset < len(new) else -1
        return words[words >= 0]


def _leftmost(starts: Ints, lengths: Ints) -> Ints:
    """Drop each phrase that starts inside one that is kept."""
    ends = starts + lengths
    kept = np.ones(len(starts), bool)
    overlaps = starts[1:] < np.maximum.accumulate(ends)[:-1]
    end = 0
    for at in np.flatnonzero(np.r_[False, overlaps] | np.r_[overlaps, False]).tolist():
        kept[at] = starts[at] >= end
        end = ends[at] if kept[at] else end
    return starts[kept]


def _free_words_last(words: NDArray[np.int32], roles: NDArray[np.int8], ends: Ints) -> NDArray[np.int32]:
    """Move each name's award and labels to its end, sorted. In a double degree nothing moves."""
    places = np.flatnonzero(roles >= Role.LABEL)
    names = np.searchsorted(ends, places)
    single = np.bincount(names[roles[places] == Role.AWARD], minlength=len(ends))[names] < 2
    places, names = places[single], names[single]
    free = np.sort(names << 32 | words[places]) & 0xFFFFFFFF
    after_them = np.searchsorted(names, names, "right") - np.arange(len(names))
    last = np.zeros(len(words), bool)
    last[ends[names] - after_them] = True
    settled = np.empty_like(words)
    settled[last], settled[~last] = free, np.delete(words, places)
    return settled
