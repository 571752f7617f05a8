"""How a source's names become words: the built-in tables plus the source's own."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex

from matching.errors import BadInput
from matching.fields.kinds.availability import split_title
from matching.names.wordlists import (
    AWARD,
    NUMBERED,
    NUMERALS,
    ORDINALS,
    ROMAN_NUMERALS,
    STOP_WORDS,
    SYNONYMS,
    WordRole,
    role_of,
)
from matching.patterns import compile_pattern
from matching.rules import Rules
from matching.text import fold

Words = tuple[str, ...]

LONGEST_NAME = 5_000
"""In characters. Anything longer is a page of text: it has no words, and so matches nothing."""
STRIP_SECONDS = 0.25
_LETTERS = r"[\p{L}\p{M}\p{N}]"
_WORD = regex.compile(rf"[\p{{L}}\p{{N}}]{_LETTERS}*(?:\+\+|[+#](?!{_LETTERS}))?|[&+]")
_DOTTED = regex.compile(r"(?<![\w.])[a-z]{1,5}(?:\.[a-z]{1,5}){1,4}\b")
_POSSESSIVE = regex.compile(r"(?<=\w)'(?=s\b)")
_BREAK = regex.compile(r"[(\[]([^()\[\]]*)[)\]]|[()\[\]|:;,]|\s[-/]|[-/]\s")


class Part(NamedTuple):
    """A run of a name's words that punctuation sets off."""

    words: Words
    is_in_brackets: bool


class Lexicon:
    def __init__(self, synonyms: Sequence[tuple[str, str]], stop_words: Sequence[str], strip: Sequence[str]) -> None:
        self._strips = [_compile(pattern) for pattern in strip]
        self._synonyms: dict[str, str] = {}
        self._phrases: dict[Words, Words] = {}
        """Runs of words and what replaces them, which is never longer. Stop words are replaced by nothing."""
        self._lengths: dict[str, list[int]] = {}
        """For each word that opens a phrase, the lengths of those phrases, the longest first."""
        self._openings: set[str | Words] = set()
        """Each phrase's first two words, or its only one. Most names have none, and need no closer look."""
        self.token_words = lru_cache(maxsize=100_000)(self._read_token)

        for word, spellings in SYNONYMS.items():
            for spelling in spellings:
                phrase = tuple(spelling.split())
                self._replace(phrase, (word,))
                if "of" in phrase:  # "Master of Science (MSc)" is one award.
                    self._replace((*phrase, word), (word,))
                    self._replace((word, *phrase), (word,))
        for one, other in synonyms:
            self._equate(one, other)
        for stop_word in (*STOP_WORDS, *stop_words):
            if words := self._words(stop_word):
                self._replace(words, ())

    def words(self, name: str) -> Words:
        """The words that count, in their order. A notice such as "(suspended)" is no part of a name."""
        if len(name) > LONGEST_NAME:
            return ()
        return self._words(self._stripped(split_title(name)[0]))

    def parts(self, name: str) -> list[Part]:
        pieces = _BREAK.split(fold(self._stripped(split_title(name)[0])))
        # Splitting puts what a pair of brackets held at every second place.
        return [Part(self._words(piece), at % 2 == 1) for at, piece in enumerate(pieces) if piece]

    def abbreviated(self, words: Words) -> Words:
        """The words with every award shortened, even one that may run on into the subject."""
        return self._rephrase(words, "")

    def _stripped(self, name: str) -> str:
        for pattern in self._strips:
            try:
                name = pattern.sub(" ", name, timeout=STRIP_SECONDS)
            except TimeoutError:
                raise BadInput(
                    f"The strip pattern {pattern.pattern!r} takes too long on {name[:60]!r}. Simplify it."
                ) from None
        return name

    def _words(self, text: str) -> Words:
        words = self._split(text)
        has_no_phrase = self._openings.isdisjoint(words) and self._openings.isdisjoint(pairwise(words))
        return words if has_no_phrase else self._rephrase(words, text)

    def _split(self, text: str) -> Words:
        words: Words = ()
        for token in text.split():
            words += self.token_words(token)
        return words if NUMERALS.keys().isdisjoint(words) else _with_digits(words)

    def _rephrase(self, words: Words, text: str) -> Words:
        """Replace phrases from left to right, the longest first."""
        result: list[str] = []
        done = 0
        for at, word in enumerate(words):
            if word in self._lengths and at >= done and (phrase := self._phrase_at(words, at)):
                end = at + len(phrase)
                if not self._runs_on(phrase, words[end:], text):
                    result += words[done:at] + self._phrases[phrase]
                    done = end
        return (*result, *words[done:])

    def _phrase_at(self, words: Words, at: int) -> Words:
        for length in self._lengths.get(words[at], ()):
            if (phrase := words[at : at + length]) in self._phrases:
                return phrase
        return ()

    def _runs_on(self, phrase: Words, rest: Words, text: str) -> bool:
        """Whether an award's last word may open the subject: a Master of Arts Therapy need be no MA in Therapy."""
        if not ("of" in phrase and rest and _is_award(self._phrases[phrase])) or _is_award(phrase[-1:]):
            return False
        if role_of(rest[0]) is not WordRole.PLAIN or self._phrase_at(rest, 0):
            return False
        pieces = _BREAK.split(fold(text))
        return any((phrase[-1], rest[0]) in pairwise(self._split(piece)) for piece in pieces if piece)

    def _read_token(self, token: str) -> Words:
        """The words in a piece of text that has no spaces."""
        token = fold(token)
        words: Sequence[str] = (token,)
        if not (token.isascii() and token.isalnum()):
            token = _POSSESSIVE.sub("", _DOTTED.sub(_undotted, token) if "." in token else token)
            words = ["and" if word in "&+" else word for word in _WORD.findall(token)]
        return tuple(self._synonyms.get(word, word) for word in words)

    def _equate(self, one: str, other: str) -> None:
        """Read both as the shorter, so that the order in which a team writes a pair makes no difference."""
        short, long = sorted(map(self._words, (one, other)), key=lambda words: (len(words), not _is_award(words)))
        if short and short != long:
            self._replace(long, short)
            for spelling in map(self._split, (one, other)):
                if len(spelling) >= len(short) and spelling != short:
                    self._replace(spelling, short)

    def _replace(self, old: Words, new: Words) -> None:
        self._phrases = {phrase: new if words == old else words for phrase, words in self._phrases.items()}
        if len(old) == len(new) == 1:
            # Single words are replaced first, so that "Masters of Science" is still a phrase.
            def renamed(words: Iterable[str]) -> Words:
                return tuple(new[0] if word == old[0] else word for word in words)

            self._synonyms = dict(zip(self._synonyms, renamed(self._synonyms.values()), strict=True)) | {old[0]: new[0]}
            self._phrases = {renamed(phrase): renamed(words) for phrase, words in self._phrases.items()}
            self.token_words.cache_clear()
        else:
            self._phrases[old] = new
        self._openings = {phrase[:2] if len(phrase) > 1 else phrase[0] for phrase in self._phrases}
        self._lengths = {}
        for first, length in sorted({(phrase[0], len(phrase)) for phrase in self._phrases}, reverse=True):
            self._lengths.setdefault(first, []).append(length)


def lexicon(rules: Rules) -> Lexicon:
    return _shared_lexicon(rules.synonyms, rules.stop_words, rules.strip)


# Building one takes some milliseconds, and most sources have the same.
_shared_lexicon = lru_cache(maxsize=32)(Lexicon)


def _with_digits(words: Sequence[str]) -> Words:
    return tuple(
        [NUMERALS[word] if word in NUMERALS and _is_number(words, at) else word for at, word in enumerate(words)]
    )


def _is_number(words: Sequence[str], at: int) -> bool:
    """The numerals of "Level Two", "Certificate IV" and "Calculus I" are. Those of "One Health" and "X Ray" are not."""
    word, before = words[at], words[at - 1] if at else ""
    following = words[at + 1] if at + 1 < len(words) else ""
    if word in ORDINALS:
        return following in NUMBERED
    ends_subject = not following or following in STOP_WORDS or role_of(following) is not WordRole.PLAIN
    if word not in ROMAN_NUMERALS:
        return before in NUMBERED or (before == "certificate" and ends_subject)
    return len(word) > 1 or before in NUMBERED or before == "certificate" or (bool(before) and ends_subject)


def _is_award(words: Words) -> bool:
    return len(words) == 1 and bool(AWARD.fullmatch(words[0]))


def _undotted(dotted: regex.Match[str]) -> str:
    """M.Sc. and U.S. are one word each; ASP.NET is two."""
    pieces = dotted[0].split(".")
    joined = "".join(pieces)
    return joined if len(joined) == len(pieces) or AWARD.fullmatch(joined) else dotted[0]


def _compile(pattern: str) -> regex.Pattern[str]:
    try:
        return compile_pattern(pattern, regex.IGNORECASE)
    except ValueError as fault:
        raise BadInput(f"A strip pattern cannot be used: {fault}.") from None
