"""Decides whether a page is a course's own, and not another course's, a search, a login or a not-found page.

No list of phrases could know those in every language. So each page is asked how well it names its course, and is then
set beside the site's other pages: on a site whose pages name their courses, one that does not is something else.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from enum import IntEnum
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import urljoin, urlsplit

from lxml.html import HtmlElement

from matching.fields.kinds.link import link_key
from matching.names.key import name_words
from matching.names.wordlists import WordRole, role_of
from matching.rules import Rules
from scraping.extract.headings import LONGEST, heading_parts
from scraping.json_tree import walk
from scraping.page.text import short_text, text_of, tidy
from scraping.web.addresses import web_link

MOST_HEADINGS = 8
LONGEST_CARD = 400
"""In characters. A longer box is a section of the page, and no card for another course."""


class Likeness(IntEnum):
    """How well a page names a course."""

    NONE = 0
    LOOSE = 1
    """It shares the award or half of the subject, as a renamed course or its neighbour may. Or it has no heading."""
    CLOSE = 2
    """It has the whole subject, perhaps with more words, and no other award."""
    SAME = 3


class Landing(NamedTuple):
    """The page that a course's link led to."""

    url: str
    headings: Sequence[str]
    likeness: int
    facts: str
    """All that was read on it. A stock page gives the same for every course."""


def foreign_pages(landings: Mapping[str, Landing], names: Mapping[str, Sequence[str]], rules: Rules) -> dict[str, str]:
    """Why each page is not its course's own, by link. `names` has the listed names for each link of the whole list."""
    doubtful = {link: landing for link, landing in landings.items() if landing.likeness < Likeness.SAME}
    if not doubtful:
        return {}
    listed = _ListedCourses(names, landings, rules)
    named = sum(landing.likeness >= Likeness.CLOSE for landing in landings.values())
    # A stock page counts once, however many courses lead to it.
    unnamed = len({(*each.headings, each.facts) for each in doubtful.values() if each.likeness < Likeness.CLOSE})
    visitors = Counter(link_key(landing.url) for landing in landings.values())
    reasons = {}
    for link, landing in doubtful.items():
        has_moved = _has_moved(link, landing.url)
        if other := listed.other_course(link, landing, has_moved=has_moved):
            reasons[link] = f"leads to the page of another course, “{other[:100]}”"
        elif landing.likeness == Likeness.CLOSE:
            continue
        elif has_moved and (named + 1 >= unnamed or visitors[link_key(landing.url)] > 1):
            reasons[link] = f"redirects to {landing.url[:300]}, which does not name the course"
        elif landing.likeness == Likeness.NONE and named >= unnamed:
            headed = f": it is headed “{landing.headings[0][:100]}”" if landing.headings else ""
            reasons[link] = f"does not seem to be the course's page{headed}"
    return reasons


def headings_of(page: HtmlElement) -> list[str]:
    """The main ones, and then the title."""
    elements = [*islice(page.iter("h1"), MOST_HEADINGS), *islice(page.iter("title"), 1)]
    return [text[:LONGEST] for element in elements if (text := text_of(element))]


def headings_in(data: Any) -> list[str]:
    """The names and titles near the top of a JSON reply."""
    texts = (node for node in walk(data, 3, most_items=3) if isinstance(node.value, str) and node.keys)
    titles = (tidy(node.value[:LONGEST]) for node in texts if node.keys[-1].lower().endswith(("name", "title")))
    return list(islice(filter(None, titles), MOST_HEADINGS))


def likeness_of(name: str, headings: Sequence[str], rules: Rules) -> Likeness:
    """Beside a main heading, the title counts only as close: it can outlast its page, and has the site's name too."""
    if name in headings[:1]:
        return Likeness.SAME
    found = [_likeness(name, heading, rules) for heading in headings]
    if len(found) > 1:
        found[-1] = Likeness.CLOSE if found[-1] >= Likeness.CLOSE else Likeness.NONE
    return max(found, default=Likeness.NONE)


def likeness_on(
    page: HtmlElement, link: str, names: Collection[str], facts: Collection[str], rules: Rules
) -> tuple[list[str], Likeness]:
    """The page's headings, and how well it names any of the courses. `facts` are the values that were read on it."""
    headings = headings_of(page)
    likeness = max((likeness_of(name, headings, rules) for name in names), default=Likeness.NONE)
    if likeness is Likeness.SAME:
        return headings, likeness
    if facts and _are_all_on_cards(facts, page, link, rules):
        return headings, Likeness.NONE  # As on a search for the course's name.
    if not names:
        return headings, Likeness.CLOSE if facts else _likeness_to_any_course(link, headings, rules)
    if likeness < Likeness.CLOSE and _has_as_text(page, names):
        return headings, Likeness.CLOSE
    return headings, Likeness.LOOSE if facts and not headings else likeness


class _ListedCourses:
    def __init__(self, names: Mapping[str, Sequence[str]], landings: Mapping[str, Landing], rules: Rules) -> None:
        self._names, self._rules = names, rules
        self._by_link = {link_key(link): own[0] if own else link for link, own in names.items()}
        self._by_words = {_words(name, rules): name for own in names.values() for name in own}
        self._by_headings = {
            tuple(landing.headings): names[link][0]
            for link, landing in landings.items()
            if names[link] and landing.headings and landing.likeness >= Likeness.CLOSE
        }

    def other_course(self, link: str, landing: Landing, *, has_moved: bool) -> str:
        """The listed course, if any, at whose address the link ends, or whose headings or name the page has."""
        if has_moved and (name := self._by_link.get(link_key(landing.url))):
            return name
        if landing.likeness == Likeness.LOOSE and (name := self._by_headings.get(tuple(landing.headings))):
            return name
        own = [_words(name, self._rules) for name in self._names[link]]
        for part in _whole_and_parts(landing.headings[0]) if own and landing.headings else ():
            words = _words(part, self._rules)
            # The page of "MSc Law (Online)" may well be headed "MSc Law".
            is_shortened = not has_moved and any(words <= each for each in own)
            if words and words in self._by_words and not is_shortened:
                return self._by_words[words]
        return ""


def _likeness(name: str, heading: str, rules: Rules) -> Likeness:
    own, stated = _words(name, rules), _words(heading, rules)
    if own and any(_words(part, rules) == own for part in _whole_and_parts(heading)):
        return Likeness.SAME
    # A heading often leaves out the award, and the mode or campus that a listed name ends with.
    subject = _subject(_words(heading_parts(name)[0].partition(" (")[0], rules)) or _subject(own)
    shares_award = bool(_awards(own) & stated)
    has_other_award = bool(_awards(own) and _awards(stated)) and not shares_award
    # Chinese and Japanese put no spaces between words.
    if (subject and subject <= stated and not has_other_award) or (not name.isascii() and name in heading):
        return Likeness.CLOSE
    return Likeness.LOOSE if shares_award or 2 * len(subject & stated) >= len(subject) > 0 else Likeness.NONE


def _likeness_to_any_course(link: str, headings: Sequence[str], rules: Rules) -> Likeness:
    """Where the list gives no name, an award or the words of the address must do."""
    if any(_awards(_words(heading, rules)) for heading in headings):
        return Likeness.CLOSE
    slug = urlsplit(link).path.rstrip("/").rpartition("/")[2]
    return min(likeness_of(re.sub(r"\.\w+$|[\W_]", " ", slug), headings, rules), Likeness.CLOSE)


def _has_as_text(page: HtmlElement, names: Collection[str]) -> bool:
    """Whether a name stands by itself, as in a banner or at the end of a trail, and not as a link."""
    wanted = {name.casefold() for name in names}
    return any(
        tidy(element.text).casefold() in wanted and element.tag not in ("a", "option", "script")
        for element in page.iter("*")
        if element.text and len(element.text) < LONGEST and next(element.iterancestors("a"), None) is None
    )


def _are_all_on_cards(facts: Collection[str], page: HtmlElement, link: str, rules: Rules) -> bool:
    cards = " ".join(_cards(page, link, rules))
    if not all(fact in cards for fact in facts):
        return False
    whole = text_of(page)
    return all(cards.count(fact) >= whole.count(fact) for fact in facts)


def _cards(page: HtmlElement, link: str, rules: Rules) -> Iterator[str]:
    """The text of each small box that begins with a link to another course."""
    folder = urljoin(link.rstrip("/"), ".")
    seen: set[HtmlElement] = set()
    for anchor in page.iter("a"):
        href, card = anchor.get("href", "").partition("#")[0], None
        if not (href and " " in (name := short_text(anchor, LONGEST_CARD) or "")):
            continue
        target = web_link(href, link)
        is_beside = urlsplit(folder).path != "/" and urljoin(target.rstrip("/"), ".") == folder
        if link_key(target) == link_key(link) or not (is_beside or _awards(_words(name, rules))):
            continue
        for box in (anchor, *islice(anchor.iterancestors(), 3)):
            if not (short_text(box, LONGEST_CARD) or "").startswith(name) or box.find(".//h1") is not None:
                break
            card = box
        if card is not None and seen.isdisjoint((card, *card.iterancestors())):
            seen.add(card)
            yield text_of(card)


def _has_moved(link: str, url: str) -> bool:
    """An address that only gains something, such as a language or an ending, is still the same one."""
    before, after = (re.split(r"[/?&.]", link_key(each.partition("#")[0]))[1:] for each in (link, url))
    return not Counter(before) <= Counter(after)


def _whole_and_parts(heading: str) -> list[str]:
    return list(dict.fromkeys([heading, *heading_parts(heading)]))


def _words(text: str, rules: Rules) -> frozenset[str]:
    return frozenset(name_words(text, rules))


def _subject(words: frozenset[str]) -> frozenset[str]:
    return frozenset(word for word in words if role_of(word) in (WordRole.PLAIN, WordRole.NUMBER))


def _awards(words: frozenset[str]) -> frozenset[str]:
    return frozenset(word for word in words if role_of(word) is WordRole.AWARD)
