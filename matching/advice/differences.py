"""How a site's name differs from a catalogue's: as patterns that other pairs can share, and in words."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import regex
from rapidfuzz.distance import OSA

from matching.lexicon import Lexicon, Memo, Words
from matching.names import ROLES, Role
from matching.text import fold, plain_words

SITE, CATALOGUE = "site", "catalogue"
AWARD, CODE, ABBREVIATION = "<an award>", "<a code>", "<an abbreviation>"
SHORTEST_CUT = 20
_UNSPACED = regex.compile(r"[\p{Thai}\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Lao}\p{Khmer}\p{Myanmar}]")
_CODE = re.compile(r"(?!(?:19|20)\d\d$|\d+(?:st|nd|rd|th|years?)$)(?=.*\d).{3,}")
_BREAK = re.compile(r"\s*([(\[|:,]|\s[-–—/]\s)")
_EDGES = " ,;:|/-–—()[]"


class Pattern(NamedTuple):
    """A difference, apart from the names that show it."""

    kind: str
    site: Words = ()
    catalogue: Words = ()

    @property
    def is_exact(self) -> bool:
        """It says enough about both names to be applied to others with nobody looking."""
        return self.kind in ("words", "shapes", "cut")


def _terms(word: str) -> tuple[str, ...]:
    """What a word can have in common with another: itself, its stem or, with no spaces to go by, its letter pairs."""
    if not word.isascii() and _UNSPACED.search(word):
        return tuple(word[at : at + 2] for at in range(max(len(word) - 1, 1)))
    return word, f"{word[:4]}…"


_TERMS = Memo(_terms)


class Name:
    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self.text, self._lexicon = text, lexicon
        self.words = lexicon.words(text)
        self.terms = frozenset().union(*map(_TERMS.__getitem__, self.words))
        self.letters = " ".join(sorted(self.words, key=lambda word: ROLES[word] >= Role.LABEL))

    def spelling(self, words: Words) -> str:
        """Some of the name's words as it writes them."""
        tokens = self.text.split()
        read = [self._lexicon.token_words[token] for token in tokens]
        for start in reversed([at for at, found in enumerate(read) if found[:1] == words[:1]][-3:]):
            for end in range(start, min(start + 2 * len(words) + 2, len(tokens))):
                text = " ".join(tokens[start : end + 1])
                if read[end][-1:] == words[-1:] and self._lexicon.words(text) == words:
                    return _trimmed(text)
        written = {fold(piece): piece for piece in plain_words(self.text)}
        return " ".join(written.get(word, word) for word in words)

    @cached_property
    def capitals(self) -> frozenset[str]:
        pieces = [] if self.text.isupper() else plain_words(self.text)
        return frozenset(fold(piece) for piece in pieces if len(piece) > 1 and piece.isupper())

    def is_start_of(self, other: "Name") -> bool:
        if self.text[:1].lower() != other.text[:1].lower() or len(self.text) > len(other.text) + 4:
            return False
        mine, theirs = ("".join(plain_words(fold(name.text))) for name in (self, other))
        return theirs.startswith(mine) or "".join(other.words).startswith("".join(self.words))

    def addition_to(self, other: "Name") -> str:
        """The mark that sets off what this name adds to the end of the other, if there is one."""
        for mark in _BREAK.finditer(self.text):
            if self._lexicon.words(self.text[: mark.start()]) == other.words:
                return mark[1].strip()
        return ""


class Difference:
    def __init__(self, site: Name, catalogue: Name, longest: tuple[int, int]) -> None:
        """`longest` is the length of the longest name on each side, where names that are cut short end."""
        self._site, self._catalogue, self._longest = site, catalogue, longest
        self.added, self.dropped = _unshared(site.words, catalogue.words)

    @cached_property
    def patterns(self) -> tuple[Pattern, ...]:
        """The most exact first."""
        if not (self.added or self.dropped):
            return () if self._site.words == self._catalogue.words else (Pattern("order"),)
        if "".join(self._site.words) == "".join(self._catalogue.words):
            return (Pattern("spacing"),)
        return (*self._cuts(), Pattern("words", self.added, self.dropped), *self._shapes(), *self._endings())

    @property
    def is_cut(self) -> bool:
        return bool(self.patterns) and self.patterns[0].kind == "cut"

    @cached_property
    def is_slip(self) -> bool:
        """One letter of a long word differs."""
        if not len(self.added) == len(self.dropped) == 1:
            return False
        one, other = self.added[0], self.dropped[0]
        return (
            min(len(one), len(other)) > 4 and OSA.distance(one, other) == 1 and not self.swaps(Role.NUMBER, Role.AWARD)
        )

    def swaps(self, *roles: Role) -> bool:
        """Each side has its own word in one of these roles, as with MSc and MA."""
        return not {ROLES[word] for word in self.added}.intersection(roles).isdisjoint(
            map(ROLES.__getitem__, self.dropped)
        )

    def reason(self) -> str:
        if not self.patterns:
            return "same name"
        if self.is_slip:
            return "one letter differs"
        if not self.is_cut and min(len(self.added), len(self.dropped)) > 1:
            shared = [word for word in self._site.words if word not in self.added and ROLES[word] <= Role.FIELD]
            if len(shared) < len(self.added):
                return f"both have '{max(shared, key=len)}'" if shared else "the names have little in common"
        return self.describe(self.patterns[0])

    def describe(self, pattern: Pattern) -> str:
        side = SITE if pattern.site else CATALOGUE
        match pattern.kind:
            case "order":
                return "the same words in another order"
            case "spacing":
                return "only the spaces differ"
            case "cut":
                return f"the {side} cuts names at {(pattern.site or pattern.catalogue)[0]} characters"
            case "ending":
                mark = (pattern.site or pattern.catalogue)[0]
                return f"the {side} adds an ending " + ("in brackets" if mark in "([" else f"after '{mark}'")
        site, catalogue = _listed(pattern.site, self._site), _listed(pattern.catalogue, self._catalogue)
        if site and catalogue:
            return f"the site has {site} where the catalogue has {catalogue}"
        return f"the {side} adds {site or catalogue}"

    def _cuts(self) -> Iterator[Pattern]:
        names = self._site, self._catalogue
        for side, (short, long, limit) in enumerate(zip(names, names[::-1], self._longest, strict=True)):
            # A space at the cut is lost with it.
            if limit >= SHORTEST_CUT and len(short.text) >= limit - 1 and short.is_start_of(long):
                yield Pattern("cut", (), (str(limit),)) if side else Pattern("cut", (str(limit),))

    def _shapes(self) -> Iterator[Pattern]:
        site, catalogue = _shaped(self.added, self._site), _shaped(self.dropped, self._catalogue)
        if (site, catalogue) != (self.added, self.dropped) and not self.swaps(Role.AWARD, Role.NUMBER):
            yield Pattern("shapes", site, catalogue)

    def _endings(self) -> Iterator[Pattern]:
        if not self.dropped and (mark := self._site.addition_to(self._catalogue)):
            yield Pattern("ending", (mark,))
        if not self.added and (mark := self._catalogue.addition_to(self._site)):
            yield Pattern("ending", (), (mark,))


def _unshared(one: Words, other: Words) -> tuple[Words, Words]:
    """The words that only one side has, in their order."""
    one, other = _without_common_ends(one, other)
    only_one, only_other = [], list(other)
    for word in one:
        if word in only_other:
            only_other.remove(word)
        else:
            only_one.append(word)
    if len(only_one) == len(only_other) == 1 and not only_one[0].isascii() and _UNSPACED.search(only_one[0]):
        letters = _without_common_ends(*(tuple(regex.findall(r"\X", only[0])) for only in (only_one, only_other)))
        only_one, only_other = ("".join(side).split() for side in letters)
    return tuple(only_one), tuple(only_other)


def _without_common_ends(one: Words, other: Words) -> tuple[Words, Words]:
    start, end, shorter = 0, 0, min(len(one), len(other))
    while start < shorter and one[start] == other[start]:
        start += 1
    while end < shorter - start and one[-1 - end] == other[-1 - end]:
        end += 1
    return one[start : len(one) - end], other[start : len(other) - end]


def _shaped(words: Words, name: Name) -> Words:
    """The words, with each award, code and abbreviation replaced by what it is."""
    shaped: list[str] = []
    for word in words:
        if ROLES[word] is Role.AWARD:
            word = AWARD
        elif ROLES[word] is Role.NUMBER and (_CODE.fullmatch(word) or shaped[-1:] == [CODE]):
            word = CODE
        elif ROLES[word] is Role.PLAIN and word in name.capitals:
            word = ABBREVIATION
        if word == CODE and shaped[-1:] == [ABBREVIATION]:  # "BIO 101"
            shaped.pop()
        if word[0] != "<" or word not in shaped:
            shaped.append(word)
    return tuple(sorted(shaped, key=lambda word: word if word[0] == "<" else ""))


def _listed(words: Sequence[str], name: Name) -> str:
    literal = tuple(word for word in words if word[0] != "<")
    parts = [f"'{name.spelling(literal)}'"] if literal else []
    return " and ".join(parts + [word[1:-1] for word in words if word[0] == "<"])


def _trimmed(text: str) -> str:
    """Without the punctuation around it, unless that would leave a bracket unpaired."""
    bare = text.strip(_EDGES)
    return bare if bare.count("(") == bare.count(")") else text.strip(" ,;:|/-–—")
