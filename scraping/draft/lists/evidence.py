"""Weighs the evidence that a list is the list of courses, whatever format it came in."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar
from urllib.parse import unquote, urlsplit

from matching.lazy import cached_property
from matching.text import fold
from scraping.config.schema import Layout
from scraping.extract import vocabulary as words
from scraping.extract.vocabulary import has_award, plain, share, share_with

T = TypeVar("T")

SAMPLE = 40
THOROUGH = 200
"""How many items a field is checked on."""
CONVINCING = 1.5
"""With less evidence than this, a list is taken for a menu."""
CLEAR = 3
"""With less than this, a person is asked to check."""
CLEARLY_MORE = 1.1
FEWEST_KNOWN = 2
"""One known name may stand anywhere by chance."""
_AMPLE = 4.5
_DATED = re.compile(r"/20\d\d[/-][01]\d[/-]")


def sample(things: Sequence[T], size: int = SAMPLE) -> list[T]:
    """Spread over the whole list, whose start is often unlike the rest."""
    return list(things) if len(things) <= size else [things[at * len(things) // size] for at in range(size)]


def with_most_known(things: Sequence[T], count: Callable[[T], int]) -> list[T]:
    """Known courses outweigh any other evidence, in any language. That then decides among those with about as many."""
    counts = list(map(count, things))
    most = max(counts, default=0)
    return [each for each, own in zip(things, counts, strict=True) if most < FEWEST_KNOWN or own * CLEARLY_MORE >= most]


@dataclass(frozen=True)
class Evidence:
    names: Sequence[str]
    links: Sequence[str]
    """Absolute, and without the blanks."""
    hint: str
    """What the site calls the list, in classes, headings or keys."""
    facts: int
    """How many facts and awards stand beside each name."""
    setting: float
    """What the format's own finder saw for the list or against it."""
    known: int = 0
    """How many known courses it has."""

    @property
    def is_mostly_known(self) -> bool:
        return self.known >= FEWEST_KNOWN and self.known > len(set(self.names)) / 2

    @cached_property
    def weight(self) -> float:
        names, links = sample(list(dict.fromkeys(self.names)), 100), sample(self.links, 100)
        paths = [unquote(urlsplit(link)._replace(scheme="", netloc="").geturl()) for link in links]
        folders = [re.sub(r"[^/?]*/?$", "", path) for path in paths]
        hint = plain(self.hint)
        certainty = min(1, len(names) / 6)
        weight = (
            self.setting
            + 2.5 * share(has_award, names)
            + 2.5 * share_with(words.SUBJECTS, names)
            - 5 * share_with(words.MENU, names)
            - 2 * share(lambda name: name.count(" ") > 7 and not has_award(name), names)
            - 3 * share(re.compile(r"\(\d{1,3}\)$").search, names)
            + 1.5 * _alphabetical(self.names) * min(1, len(names) / 12)
            + 1.0 * self.family[1] * certainty
            + 1.0 * share_with(words.COURSES, paths)
            - 3 * max(share_with(words.NOT_COURSES, folders), share(_DATED.search, paths))
            - 1.5 * share(lambda folder: words.GROUPS.search(plain(folder).rpartition(" ")[2]), folders)
            + 0.8 * min(self.facts, 2)
        )
        if words.COURSES.search(hint):
            weight += 0.8
        if words.NOT_COURSES.search(hint):
            weight -= 2.5
        weight -= 1.5 * (1 - certainty)
        return max(weight, CLEAR if self.is_mostly_known else CONVINCING) if self.known >= FEWEST_KNOWN else weight

    @cached_property
    def family(self) -> tuple[str, float]:
        """The top folder that most links are in, and their share. A menu's links scatter, and a list's do not."""
        [(folder, count)] = Counter(map(top_folder, self.links)).most_common(1) or [("", 0)]
        return folder, count / len(self.links) if folder else 0

    @property
    def score(self) -> float:
        """Once the evidence is ample, length decides: six featured courses lose to the plain A-Z below them."""
        weight = min(self.weight, _AMPLE) + 0.4 * max(self.weight - _AMPLE, 0)
        return weight * math.log(2 + len(set(self.names)))


@dataclass(frozen=True)
class Found:
    layout: Layout
    evidence: Evidence

    @property
    def count(self) -> int:
        return len(set(self.evidence.names))


def top_folder(link: str) -> str:
    """With the language in front, if there is one. A page that is told apart by its query is its own folder."""
    parts = urlsplit(link)
    folder = re.match(r"(?:/[a-z]{2}(?:-[a-zA-Z]{2})?(?=/))?+/[^/]+/(?=.)", parts.path)
    return folder[0] if folder else parts.path if parts.query else ""


def _alphabetical(names: Sequence[str]) -> float:
    """1 for a sorted list, and 0 for one in no order."""
    keys = [fold(name) for name in names[:300]]
    steps = [one < other for one, other in pairwise(keys) if one != other]
    return max(0, (share(bool, steps) - 0.6) / 0.4)
