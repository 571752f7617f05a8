"""A left-over name, read once for all the comparisons that it takes part in."""

import re
import unicodedata
from functools import lru_cache
from itertools import islice, product

import regex

from matching.lazy import cached_property
from matching.names.key import read_name
from matching.names.shape import Shape, shape_of
from matching.names.wordlists import LABELLING, WordRole, role_of
from matching.names.words import Lexicon, Words
from matching.text import fold, plain_words

STEM_MARK = "…"
MOST_BREAKS = 8
LONGEST_READ = 1_000
"""Comparing two names takes the product of their lengths, and a broken scrape can put a whole page in one."""
_UNSPACED = regex.compile(r"[\p{Thai}\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Lao}\p{Khmer}\p{Myanmar}]")
_BREAK = re.compile(r"[()\[\]（）|:：,]|\s[-–—/]\s")
_DOTTED_CODE = re.compile(r"\b\d+(?:\.\d+){2,}")
_TWO_LETTERS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_BRITISH_SPELLINGS = [
    (re.compile(pattern), american)
    for pattern, american in (
        ("[ao]e", "e"),
        ("(?<=...)is(?=e|ation|ing)", "iz"),
        ("(?<=...)our", "or"),
        ("tre$", "ter"),
        ("lling$", "ling"),
    )
]
_EDGES = " ,;:|/-–—()[]"


def is_unspaced(word: str) -> bool:
    """Whether it is in a script that puts no spaces between words."""
    return not word.isascii() and bool(_UNSPACED.search(word))


@lru_cache(maxsize=100_000)
def _terms(word: str) -> tuple[str, ...]:
    """What a word can have in common with another: itself, its stem or, with no spaces to go by, its letter pairs."""
    if is_unspaced(word):
        return tuple(word[at : at + 2] for at in range(max(len(word) - 1, 1)))
    word = _respelled(word)
    return word, word[:4] + STEM_MARK


class ParsedName:
    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self.text, self._lexicon = text, lexicon
        self.words = read_name(text[:LONGEST_READ], lexicon).words
        self._abbreviated = lexicon.abbreviated(self.words) if "of" in self.words else self.words
        self._typed = self.words if text.isascii() else lexicon.words(_transliterated(text[:LONGEST_READ]))
        self.terms = frozenset[str]().union(*map(_terms, {*self._typed, *self.words, *self._abbreviated}))
        self.letters = " ".join(sorted(self.words, key=lambda word: role_of(word) in LABELLING))

    @cached_property
    def shape(self) -> Shape:
        return shape_of(self.text[:LONGEST_READ], self._lexicon)

    @cached_property
    def bare_words(self) -> list[str]:
        """What is left when neither order nor the spelling of an award counts."""
        return sorted(self._abbreviated)

    @cached_property
    def respelled(self) -> list[str]:
        """Its sorted words in one spelling, which "Ökologie" shares with "Oekologie", and "Colour" with "Color"."""
        return sorted(map(_respelled, self._typed))

    def agrees_with(self, other: "ParsedName") -> bool:
        return self.text == other.text or self.shape.agrees_with(other.shape)

    def spelling(self, words: Words) -> str:
        """Some of the name's words as it writes them."""
        tokens = self.text.split()
        read = [self._lexicon.token_words(token) for token in tokens]
        if words in read:
            return _trimmed(tokens[read.index(words)])
        starts = [at for at, found in enumerate(read) if found and found[0] == words[0]]
        ends = [at + 1 for at, found in enumerate(read) if found and found[-1] == words[-1]]
        for start, end in product(starts[:-4:-1], ends[-3:]):
            if start < end and self._lexicon.words(text := " ".join(tokens[start:end])) == words:
                return _trimmed(text)
        return " ".join(self._spellings.get(word, word) for word in words)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        pieces = plain_words(self.text)
        written = {word: piece for piece in pieces for word in self._lexicon.token_words(piece)}
        if not written.keys() >= set(self.words):  # Some word stands for a phrase.
            phrases = (" ".join(pieces[at : at + size]) for size in (4, 3, 2) for at in range(len(pieces)))
            written = {" ".join(self._lexicon.words(phrase)): phrase for phrase in phrases} | written
        return written

    def has_in_capitals(self, word: str) -> bool:
        return len(word) > 1 and word.islower() and word.upper() in self.text and not self.text.isupper()

    def has_in_code(self, word: str) -> bool:
        return word.isdigit() and any(
            word in code.split(".") for code in _DOTTED_CODE.findall(self.text[:LONGEST_READ])
        )

    def in_common_with(self, other: "ParsedName") -> str:
        shared = [word for word in self.words if word in other.words and role_of(word) is WordRole.PLAIN]
        return f"both have '{max(shared, key=len)}'" if shared else "the names have little in common"

    def is_start_of(self, other: "ParsedName") -> bool:
        if self.text[:1].lower() != other.text[:1].lower() or len(self.text) > len(other.text) + 4:
            return False
        mine, theirs = ("".join(plain_words(fold(name.text))) for name in (self, other))
        return theirs.startswith(mine) or "".join(other.words).startswith("".join(self.words))

    def addition_to(self, other: "ParsedName") -> tuple[str, str] | None:
        """Where this name adds a part to the other, and the mark that sets the part off."""
        for mark in islice(_BREAK.finditer(self.text), MOST_BREAKS):
            sign = mark[0].strip()
            if sign not in ")]）" and self._lexicon.words(self.text[: mark.start()]) == other.words:
                return "an ending", "in brackets" if sign in "([（" else f"after '{sign}'"
            if sign not in "([（" and self._lexicon.words(self.text[mark.end() :]) == other.words:
                return "an opening", "in brackets" if sign in ")]）" else f"before '{sign}'"
        return None


@lru_cache(maxsize=100_000)
def _respelled(word: str) -> str:
    for british, american in _BRITISH_SPELLINGS if len(word) > 5 else ():
        word = british.sub(american, word)
    return word


def _transliterated(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower().translate(_TWO_LETTERS)


def _trimmed(text: str) -> str:
    """Without the punctuation around it, unless that would leave a bracket unpaired."""
    bare = text.strip(_EDGES)
    return bare if bare.count("(") == bare.count(")") else text.strip(" ,;:|/-–—")
