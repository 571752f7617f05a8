"""How a site's name differs from a catalogue's: as patterns that other pairs can share, and in words."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex
from rapidfuzz.distance import OSA

from matching.names.key import key_of
from matching.names.shape import order_of
from matching.names.wordlists import WordRole, role_of
from matching.names.words import Words
from matching.suggestions.parsed_name import ParsedName, is_unspaced
from matching.text import common_ends

SITE, CATALOGUE = "site", "catalogue"
AWARD, CODE, ABBREVIATION = "<an award>", "<a code>", "<an abbreviation>"
SHORTEST_CUT = 20
_QUANTITY = re.compile(r"\d{1,3}|[ivx]{1,4}")
_CODE = re.compile(r"(?!(?:19|20)\d\d$|\d+(?:st|nd|rd|th|years?)$)(?=.*\d).{3,}")


class Pattern(NamedTuple):
    """A difference, apart from the names that show it."""

    kind: str
    site: Words = ()
    catalogue: Words = ()

    @property
    def is_exact(self) -> bool:
        """It accounts for every word that differs."""
        return self.kind in ("words", "shapes", "cut")

    @property
    def has_subject_words(self) -> bool:
        words = self.site + self.catalogue if self.kind in ("words", "shapes") else ()
        return any(word[0] != "<" and role_of(word) is WordRole.PLAIN for word in words)

    @property
    def can_be_kept(self) -> bool:
        """It can be applied with nobody looking. An abbreviation may be "AI", and make another course."""
        return self.is_exact and ABBREVIATION not in self.site + self.catalogue


ORDER, SPACING, SLIP, SHORTENED, JOINING = map(Pattern, ("order", "spacing", "slip", "shortened", "joining"))
SPELLING = Pattern("spelling")
_PLAIN_LABELS = {
    SPELLING: "the same words in another spelling",
    ORDER: "the same words in another order",
    SPACING: "only the spaces differ",
    SLIP: "one letter differs",
    SHORTENED: "one side shortens words",
    JOINING: "only joining words such as 'and' or 'of' differ",
}


class Difference:
    def __init__(self, site: ParsedName, catalogue: ParsedName, longest: tuple[int, int]) -> None:
        """`longest` is the length of the longest name on each side, where names that are cut short end."""
        self.site, self.catalogue = site, catalogue
        self.added, self.dropped, shared, shared_as_stored = _compared(site.words, catalogue.words)
        self.cut = _cut(site, catalogue, longest)
        self.is_reordered = self._is_reordered(shared, shared_as_stored)
        """The words that both names have stand in an order that means something else."""
        self.is_swap = bool(self.added and self.dropped) and contradict(self.added, self.dropped)
        self.patterns = self._patterns()
        """The most exact first."""

    @property
    def reads_alike(self) -> bool:
        """Both have the same words, though their order, their accents or an award in full may make another course."""
        return self.site.bare_words == self.catalogue.bare_words or self.is_respelled

    @property
    def is_respelled(self) -> bool:
        return bool(self.added) and self.site.respelled == self.catalogue.respelled

    @property
    def has_other_accents(self) -> bool:
        if self.site.text.isascii() or self.catalogue.text.isascii():
            return False
        return self.site.shape.has_other_accents_than(self.catalogue.shape)

    @property
    def is_slip(self) -> bool:
        """One letter of a long word differs, or two neighbours of a short one have changed places."""
        if self.is_swap or self.is_reordered or not len(self.added) == len(self.dropped) == 1:
            return False
        one, other = self.added[0], self.dropped[0]
        shortest = 3 if one.isalpha() and sorted(one) == sorted(other) else 5
        return min(len(one), len(other)) >= shortest and OSA.distance(one, other) == 1

    @property
    def swaps_a_quantity(self) -> bool:
        """Each name has its own number, such as of credits. A year or a code may change while the course stays."""
        return all(any(_QUANTITY.fullmatch(word) for word in side) for side in (self.added, self.dropped))

    @property
    def adds_a_degree(self) -> bool:
        """Both names have an award, and one has a further one."""
        ours, theirs = (
            sum(role_of(word) is WordRole.AWARD for word in name.words) for name in (self.site, self.catalogue)
        )
        return 0 != ours != theirs != 0

    def _is_reordered(self, shared: Words, as_stored: Words) -> bool:
        if shared == as_stored and (self.added or self.dropped):
            return False
        if key_of(shared).key != key_of(as_stored).key:
            return True
        ours, theirs = self.site.shape, self.catalogue.shape
        if not (self.added or self.dropped):
            return not ours._replace(accents=()).agrees_with(theirs)
        return ours.modes_in_subject != theirs.modes_in_subject or order_of(shared) != order_of(as_stored)

    def _patterns(self) -> tuple[Pattern, ...]:
        if self.site.words != self.catalogue.words and "".join(self.site.words) == "".join(self.catalogue.words):
            return (SPACING,)
        if self.has_other_accents:
            return ()
        if not (self.added or self.dropped):
            return (ORDER,) if self.is_reordered else ()
        cut = (self.cut,) if self.cut else ()
        if self.is_reordered:
            return cut
        return (*cut, Pattern("words", self.added, self.dropped), *self._general())

    def reason(self) -> str:
        if self.is_slip:
            return "one letter differs"
        if self.is_respelled:
            return self.describe(SPELLING)
        if self.has_other_accents and not (self.added or self.dropped):
            return "the accents differ"
        if self.cut or not (self.added or self.dropped) or self.patterns == (SPACING,):
            return self.describe(self.patterns[0]) if self.patterns else "same name"
        if self.added and self.dropped and len(self.added + self.dropped) > len(self.site.words) - len(self.added) + 1:
            return self.site.in_common_with(self.catalogue)
        words = self.describe(Pattern("words", self.added, self.dropped))
        return f"{words}, in another order" if self.is_reordered else words

    def describe(self, pattern: Pattern) -> str:
        if pattern in _PLAIN_LABELS:
            return _PLAIN_LABELS[pattern]
        side = SITE if pattern.site else CATALOGUE
        match pattern.kind:
            case "cut":
                return f"the {side} cuts names at {(pattern.site or pattern.catalogue)[0]} characters"
            case "part":
                return f"the {side} adds {' '.join(pattern.site or pattern.catalogue)}"
        site, catalogue = _listed(pattern.site, self.site), _listed(pattern.catalogue, self.catalogue)
        if site and catalogue:
            return f"the site has {site} where the catalogue has {catalogue}"
        return f"the {side} adds {site or catalogue}"

    def _general(self) -> Iterator[Pattern]:
        site, catalogue = _shaped(self.added, self.site), _shaped(self.dropped, self.catalogue)
        if (site, catalogue) != (self.added, self.dropped) and not self.is_swap:
            yield Pattern("shapes", site, catalogue)
        if not self.dropped and (part := self.site.addition_to(self.catalogue)):
            yield Pattern("part", part)
        if not self.added and (part := self.catalogue.addition_to(self.site)):
            yield Pattern("part", (), part)
        if len(self.added) == len(self.dropped) and not self.is_swap and all(map(_shortens, self.added, self.dropped)):
            yield SHORTENED
        if self.is_respelled:
            yield SPELLING
        if self.is_slip:
            yield SLIP
        if all(role_of(word) in (WordRole.CONJUNCTION, WordRole.RELATION) for word in self.added + self.dropped):
            yield JOINING


def _cut(site: ParsedName, catalogue: ParsedName, longest: tuple[int, int]) -> Pattern | None:
    # A space at the cut is lost with it.
    if len(site.text) + 1 >= longest[0] >= SHORTEST_CUT and site.is_start_of(catalogue):
        return Pattern("cut", (str(longest[0]),))
    if len(catalogue.text) + 1 >= longest[1] >= SHORTEST_CUT and catalogue.is_start_of(site):
        return Pattern("cut", (), (str(longest[1]),))
    return None


def contradict(site: Words, catalogue: Words) -> bool:
    """Whether each side has its own award or number. A plain "Master" does not contradict "MSc"."""
    ours, theirs = (
        [word for word in side if role_of(word) in (WordRole.AWARD, WordRole.NUMBER)]
        for side in _compared(site, catalogue)[:2]
    )
    return any(
        role_of(one) is role_of(other) and not (one[0] == other[0] and {one, other} & {"bachelor", "master"})
        for one in ours
        for other in theirs
    )


def _shortens(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return len(short) > 2 and long.startswith(short)


def _compared(one: Words, other: Words) -> tuple[Words, Words, Words, Words]:
    """The words that only each side has, then the words that they share in each side's order."""
    start, end = common_ends(one, other)
    only_one, only_other, shared = [], list(other[start : len(other) - end]), []
    for word in one[start : len(one) - end]:
        if word in only_other:
            only_other.remove(word)
            shared.append(word)
        else:
            only_one.append(word)
    reordered = list(other[start : len(other) - end])
    for word in only_other:
        reordered.remove(word)
    if only_one and only_other and all(map(is_unspaced, only_one + only_other)):
        only_one, only_other = _unshared_letters("".join(only_one), "".join(only_other))
    head, tail = one[:start], one[len(one) - end :]
    return tuple(only_one), tuple(only_other), (*head, *shared, *tail), (*head, *reordered, *tail)


def _unshared_letters(*words: str) -> list[list[str]]:
    """In a script without spaces, the difference lies inside the word."""
    letters = [tuple(regex.findall(r"\X", word)) for word in words]
    start, end = common_ends(*letters)
    return ["".join(word[start : len(word) - end]).split() for word in letters]


def _shaped(words: Words, name: ParsedName) -> Words:
    """The words, with each award, code and abbreviation replaced by what it is. Those come last."""
    literal, shapes = [], set()
    after_code = False
    for word in words:
        role = role_of(word)
        # A code may be in pieces, as in "AB401.1".
        if after_code := role is WordRole.NUMBER and bool(
            after_code or _CODE.fullmatch(word) or name.has_in_code(word)
        ):
            shapes.add(CODE)
        elif role is WordRole.AWARD:
            shapes.add(AWARD)
        elif role is WordRole.PLAIN and name.has_in_capitals(word):
            shapes.add(ABBREVIATION)
        else:
            literal.append(word)
    return (*literal, *sorted(shapes - {ABBREVIATION} if CODE in shapes else shapes))


def _listed(words: Sequence[str], name: ParsedName) -> str:
    literal = tuple(word for word in words if word[0] != "<")
    parts = [f"'{name.spelling(literal)}'"] if literal else []
    return " and ".join(parts + [word[1:-1] for word in words if word[0] == "<"])
