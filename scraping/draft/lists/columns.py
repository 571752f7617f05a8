"""Chooses a list's name among its columns: the ways of reading one value from every item."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from statistics import fmean

import regex

from matching.lazy import cached_property
from scraping.config.schema import Locator
from scraping.draft.known import KnownCourses
from scraping.draft.lists.evidence import CLEARLY_MORE, FEWEST_KNOWN, with_most_known
from scraping.extract import vocabulary as words
from scraping.extract.locators import Scope
from scraping.extract.values import could_be_name, is_bare_award, is_mode
from scraping.extract.vocabulary import has_award, has_word, plain, share, share_with

POOREST_NAME = 0.15
MOST_PARTS = 10
"""How many of an item's texts are tried in pairs, as a name and its award."""
LONGEST_AWARD = 4
"""In words. A longer one is added to a name only where courses cannot be told apart without it."""


@dataclass(frozen=True)
class ListColumn:
    value: Locator
    texts: Sequence[str]
    """One for each sampled item, blank where it has none."""
    hint: str = ""
    """What the site calls it: a table heading, label, class or key."""
    prominence: float = 1
    """How much its markup makes it look like a title."""
    has_several: bool = False
    """Some items have several values, which its texts join."""

    @cached_property
    def filled(self) -> list[str]:
        return [text for text in self.texts if text]

    @property
    def coverage(self) -> float:
        return len(self.filled) / len(self.texts)

    @cached_property
    def name_quality(self) -> float:
        """About 1 for a plain column of names, and 0 for one that cannot be names."""
        names = [text for text in self.filled if could_be_name(text)]
        if len(set(names)) < 2:
            return 0
        hint = plain(self.hint)
        support = 1.0
        if words.NAME.search(hint):
            support += 0.3
        if words.COURSES.search(hint):
            support += 0.15
        support += 0.15 * share(has_award, names) + 0.3 * share_with(words.SUBJECTS, names)
        support *= 1 - 0.5 * share_with(words.MENU, names)
        if len(set(names)) < 0.8 * len(names) or len(names) < 8:
            support *= 1 - 0.7 * share(is_bare_award, names)
        support *= 1 - 0.5 * share(lambda name: name.count(" ") > 11, names)
        variety = len(set(names)) / len(names)
        return float(
            self.prominence * support * variety**0.7 * len(names) / len(self.texts) * len(names) / len(self.filled)
        )


def best_name(columns: Sequence[ListColumn], known: KnownCourses) -> ListColumn | None:
    """Of equals, the first: columns come with the plainest selector first."""
    named = with_most_known(columns, lambda column: known.count(column.filled))
    best = max(named, key=lambda column: column.name_quality, default=None)
    return best if best and (best.name_quality > POOREST_NAME or known.count(best.filled) >= FEWEST_KNOWN) else None


def full_name(name: ListColumn, columns: Sequence[ListColumn], items: Sequence[Scope], known: KnownCourses) -> Locator:
    """With its award or its specialism, unless other texts of the items give clearly more of the known names."""
    usual = _with_award(name, columns)
    if not known:
        return usual
    count = known.count(item.text(usual) for item in items)
    other, other_count = as_known([name, *columns], known)
    return other if other and other_count > count * CLEARLY_MORE else usual


def as_known(columns: Sequence[ListColumn], known: KnownCourses) -> tuple[Locator | None, int]:
    """The column, or the two together, that give the most known names, and how many. Of equals, the plainest."""
    ways: dict[tuple[str, ...], Locator] = {}
    for column in columns:
        if not column.has_several and sum(map(known.has_words_of, column.filled)) >= FEWEST_KNOWN:
            ways.setdefault(tuple(column.texts), column.value)
    for (first, one), (second, other) in permutations(list(ways.items())[:MOST_PARTS], 2):
        joined = tuple(f"{start} {end}".strip() for start, end in zip(first, second, strict=True))
        ways.setdefault(joined, Locator(parts=(one, other)))
    # A name's key does not depend on the order of its words, so the known names' own order decides between equals.
    best = max(ways, key=lambda texts: (known.count(texts), len(known.names.intersection(texts))), default=())
    count = known.count(best)
    return (ways[best], count) if count >= FEWEST_KNOWN else (None, 0)


def _with_award(name: ListColumn, columns: Sequence[ListColumn]) -> Locator:
    """The name, with the award in front where the site keeps it apart."""
    name = _with_specialism(_without_site_name(name), columns)
    if share(has_award, name.filled) >= 0.5:
        return name.value
    awards = [column for column in columns if _is_award_of(name, column)]
    if not awards:
        return name.value
    award = min(awards, key=lambda column: (-round(_awards_in(column), 1), _length(column)))
    # An item with an award and no name would become a course called "MSc".
    if any(text and not own for text, own in zip(award.texts, name.texts, strict=True)):
        return name.value
    return Locator(
        parts=(award.value.model_copy(update={"join": ", "}) if award.has_several else award.value, name.value)
    )


def _without_site_name(name: ListColumn) -> ListColumn:
    """Search results give each page's title, such as "MSc Optics | Northfield University"."""
    endings = [re.search(r"(?: [|–-] [^|–-]+)$", text) for text in name.filled]
    ending = endings[0][0] if endings[0] else ""
    is_shared = len(endings) > 4 and share(lambda found: found and found[0] == ending, endings) > 0.9
    if not is_shared or has_award(ending) or is_mode(ending) or name.value.pattern:
        return name
    pattern = f"^(.*?)(?:{regex.escape(ending, literal_spaces=True)})?$"
    return replace(name, value=name.value.model_copy(update={"pattern": pattern}))


def _with_specialism(name: ListColumn, columns: Sequence[ListColumn]) -> ListColumn:
    """Where a programme has a row for each of its specialisms, its name alone would make them one course."""
    for column in columns:
        if column.value == name.value or not has_word(words.SPECIALISM, column.hint):
            continue
        pairs = [(own, text) for own, text in zip(name.texts, column.texts, strict=True) if own]
        is_apart = share(lambda pair: pair[1] and pair[1] in pair[0], pairs) < 0.1 and len(pairs) == len(name.texts)
        are_names = share(lambda text: could_be_name(text) and not is_bare_award(text), column.filled) > 0.9
        if is_apart and are_names and len(set(pairs)) > len(set(name.filled)):
            return replace(name, value=Locator(parts=(name.value, column.value), join=" - "))
    return name


def _awards_in(column: ListColumn) -> float:
    return fmean(len(set(filter(has_award, re.split(r"[ ,/]", text)))) for text in column.texts)


def _is_award_of(name: ListColumn, column: ListColumn) -> bool:
    pairs = [(own, text) for own, text in zip(name.texts, column.texts, strict=True) if own and text]
    if (
        column.coverage < 0.5
        or share(lambda pair: pair[0] in pair[1], pairs) > 0.3
        or share(is_mode, column.filled) > 0.5
    ):
        return False
    is_named = words.AWARD_HINT.search(plain(column.hint)) and not has_word(words.OTHER_FACT, column.hint)
    if (
        share(has_award, column.filled) < (0.3 if is_named else 0.7)
        or share(re.compile(r"\d|: ").search, column.filled) > 0.2
    ):
        return False
    tells_apart = len(set(pairs)) > len({own for own, _ in pairs})
    longest = LONGEST_AWARD * (2 if tells_apart else 1)
    return share(lambda text: len(set(re.findall(r"\w+", text))) <= longest, column.filled) >= 0.95


def count_facts(fields: Mapping[str, Locator]) -> int:
    """What stands beside the name. An award that is joined to it counts as one."""
    return len(fields) if fields["name"].parts else len(fields) - 1


def _length(column: ListColumn) -> float:
    return fmean(map(len, column.filled))
