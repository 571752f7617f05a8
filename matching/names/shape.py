"""What a name's key leaves out, and whether that makes two names with one key two courses."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import regex

from matching.fields.kinds.words import load_of
from matching.fields.vocabulary import MODE
from matching.names.key import key_of, name_key, read_name
from matching.names.wordlists import NUMBERED, WordRole, role_of
from matching.names.words import Lexicon, Words, lexicon
from matching.rules import Rules
from matching.text import fold, plain_words

MOST_SHAPES = 20
"""Every two shapes of a key are compared. A key with more than this many is split without looking."""
_UNLISTED_AWARD = re.compile(r"\b(?:[BMD]|Pg|Fd)[A-Z][a-z]\w*")
_NEXT_WORD = re.compile(r" (\S+)")
_ACCENT = regex.compile(r"(?<=\p{Latin}\p{Mn}{0,3})\p{Mn}|[đłø]")


class Accents(NamedTuple):
    word: str
    on_first_letter: str
    on_the_rest: str

    def differ_from(self, other: "Accents") -> bool:
        """A capital often goes without its accent, as in "Economie"."""
        firsts = {self.on_first_letter, other.on_first_letter} - {""}
        return len(firsts) > 1 or self.on_the_rest != other.on_the_rest


class Shape(NamedTuple):
    order: str
    """The subject's words as they stand, without those that may stand anywhere."""
    parts: tuple[str, ...]
    """The same words, in the runs that punctuation divides them into."""
    in_brackets: tuple[str, ...]
    """Those of the parts that are in brackets."""
    modes_in_subject: tuple[str, ...]
    """Each study mode that runs on into another word, with that word: "online learning", "online marketing"."""
    accents: tuple[Accents, ...]
    """For every word, if any of them has one."""

    @property
    def spelling(self) -> str:
        """Equal only for names that agree."""
        return repr((self.order, self.modes_in_subject, self.accents))

    def agrees_with(self, other: "Shape") -> bool:
        """Whether two names with one key are one course."""
        if self.modes_in_subject != other.modes_in_subject or self.has_other_accents_than(other):
            return False
        if self.order == other.order or self._without_moving_brackets() == other._without_moving_brackets():
            return True
        return self._can_be_made_of(other) or other._can_be_made_of(self)

    def has_other_accents_than(self, other: "Shape") -> bool:
        """Whether a word that both have is accented differently. A name with no accents at all may stand for any."""
        shared = {each.word for each in self.accents} & {each.word for each in other.accents}
        ours, theirs = ([each for each in shape.accents if each.word in shared] for shape in (self, other))
        return any(one.differ_from(another) for one, another in zip(ours, theirs, strict=False))

    def _without_moving_brackets(self) -> tuple[str, list[str]]:
        return " ".join(part for part in self.parts if part not in self.in_brackets), sorted(self.in_brackets)

    def _can_be_made_of(self, other: "Shape") -> bool:
        """As "English Literature" is of "Literature (English)". Only brackets and the likes of "Level 2" move.

        "Law - Business" need not be "Business Law", and two divided names each lead with their subject.
        """
        if len(self.parts) != 1:
            return False
        rest = f" {self.parts[0]} "
        movable = [part for part in other.parts if part in other.in_brackets or part in NUMBERED]
        for part in sorted(movable, key=len, reverse=True):
            rest = rest.replace(f" {part} ", " | ", 1)
        runs = [run.strip() for run in rest.split("|") if run.strip()]
        unmoved = [part for part in other.parts if part not in movable]
        return runs in (unmoved, [" ".join(unmoved)])


@lru_cache(maxsize=100_000)
def shape_of(name: str, lexicon: Lexicon) -> Shape:
    awards = {fold(award) for award in _UNLISTED_AWARD.findall(name)}
    subject: list[str] = []
    parts, in_brackets, modes = [], [], []
    for part in lexicon.parts(name):
        words, leading_modes = _without_modes(part.words)
        modes += leading_modes
        words = tuple([word for word in words if role_of(word) is not WordRole.LABEL and word not in awards])
        subject += words
        if plain := " ".join([word for word in words if role_of(word) is WordRole.PLAIN]):
            parts.append(plain)
            if part.is_in_brackets:
                in_brackets.append(plain)
    return Shape(order_of(tuple(subject)), tuple(parts), tuple(in_brackets), tuple(sorted(modes)), _accents(name))


def order_of(words: Words) -> str:
    """The key as it would be if no subject's words were sorted. The key itself settles where numbers stand."""
    placed = tuple([word for word in words if role_of(word) is not WordRole.NUMBER])
    return key_of(placed, sort_subject=False).key


def are_one_course(names: Collection[str], lexicon: Lexicon) -> bool:
    """Whether names that have one key all agree."""
    if len(names) < 2 or _only_awards_move(names, lexicon):
        return True
    shapes = {shape_of(name, lexicon) for name in names}
    return len(shapes) <= MOST_SHAPES and all(one.agrees_with(other) for one, other in combinations(shapes, 2))


def is_same_name(one: str, other: str, rules: Rules) -> bool:
    """Whether the two would match: they have one key, and their shapes agree."""
    return name_key(one, rules) == name_key(other, rules) and are_one_course({one, other}, lexicon(rules))


def forget_names() -> None:
    """Frees what was kept of the names read so far, for a caller that will not meet them again."""
    read_name.cache_clear()
    shape_of.cache_clear()


def _only_awards_move(names: Collection[str], lexicon: Lexicon) -> bool:
    """By far the commonest case, which needs no shapes: one order, no accents, and no mode that could be a subject."""
    first, *others = [read_name(name, lexicon) for name in names]
    for other in others:
        if (other.key, other.order) != (first.key, first.order):
            return False
    if not "".join(names).isascii() or MODE.search(" ".join(first.order)):
        return False
    # "Online" is a label, and so no part of the order.
    return "online" not in first.words or not any(_without_modes(name.words)[1] for name in (first, *others))


def _without_modes(words: Words) -> tuple[Words, list[str]]:
    """The words of a part without its study modes, and those of the modes that run on into another word."""
    text = " ".join(words)
    leading = []
    for mode in MODE.finditer(text):
        following = None if MODE.match(text, mode.end() + 1) else _NEXT_WORD.match(text, mode.end())
        # Nothing is the study of "part-time", so that is free to stand before the subject.
        if load_of(mode[0]):
            continue
        if following and role_of(following[1]) is WordRole.PLAIN:
            leading.append(f"{mode[0]} {following[1]}")
        elif " " in mode[0]:
            leading.append(mode[0])
    return tuple(MODE.sub(" ", text).split()), leading


def _accents(name: str) -> tuple[Accents, ...]:
    if name.isascii():
        return ()
    # Romanian's comma below a letter is often typed as a cedilla.
    letters = unicodedata.normalize("NFD", name.lower()).replace("\N{COMBINING CEDILLA}", "\N{COMBINING COMMA BELOW}")
    if not _ACCENT.search(letters):
        return ()
    found = []
    for word in plain_words(letters):
        first, *rest = regex.findall(r"\X", word)
        # Vietnamese may put a word's tone on either of two vowels.
        marks = ("".join(sorted(_ACCENT.findall(piece))) for piece in (first, "".join(rest)))
        found.append(Accents(fold(word), *marks))
    return tuple(sorted(found, key=lambda each: each.word))
