"""The ways of reading one value from each item of an HTML list."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from statistics import fmean

from lxml.html import HtmlElement

from scraping.config.schema import Locator
from scraping.draft.known import KnownCourses
from scraping.draft.lists.columns import ListColumn, as_known
from scraping.draft.lists.selectors import classes, is_about_looks, place_of, tag_of
from scraping.extract import vocabulary as words
from scraping.extract.locators import Scope
from scraping.extract.topics import FACTS, names_fact, unknown_words
from scraping.extract.values import LONGEST_NAME, could_be_name, is_bare_award, is_bare_fact, is_sentence
from scraping.extract.vocabulary import has_award, has_word, share
from scraping.page.tables import HtmlTable, columns_of
from scraping.page.text import HEADINGS, lines_of, text_of, tidy
from scraping.page.tree import WIDEST, cells_of
from scraping.page.visibility import UNSEEN

Matches = list[list[HtmlElement]]
"""What one selector finds in each item."""

_HIDDEN = re.compile(r"sr-only|visually-?hidden|screen-?reader|hidden|tooltip|badge|display: ?none")
_TITLES = (
    Locator(select="h1"),
    Locator(select="main h1"),
    Locator(select="main h2"),
    Locator(select="title", pattern="[^|]+"),
)
_NAMEABLE_TAGS = (*HEADINGS, "a", "strong", "b", "em", "p", "span", "small", "time", "summary", "button", "th", "dt")


class ItemReader:
    """Remembers each element's text, which the lists around it all ask for."""

    def __init__(self) -> None:
        self.text = cache(text_of)
        self._is_cluttered = cache(self._holds_more_than_a_name)

    def name_columns(self, items: Sequence[HtmlElement]) -> Iterator[ListColumn]:
        """A name is read from a selector's first match."""
        for selector, matches, texts, hint in self._readings(items):
            firsts = [found[0] for found in matches if found]
            prominence = fmean(map(self._prominence, firsts))
            if share(lambda some: len(some) > 1, texts) > 0.05:
                prominence *= 0.7  # The first of several matches is a different thing wherever one is missing.
            yield ListColumn(Locator(select=selector), ["".join(some[:1]) for some in texts], hint, prominence)
            if any(map(self._is_cluttered, firsts)):
                own = ["".join(_own_texts(found)[:1]) for found in matches]
                is_cut_short = any(
                    found and text != self.text(found[0]) and not self._is_cluttered(found[0])
                    for found, text in zip(matches, own, strict=True)
                )
                value = Locator(select="./text()" if selector == "." else f"{selector}::text")
                yield ListColumn(value, own, hint, (0.7 if is_cut_short else 0.99) * _standing(firsts[0]))

    def fact_columns(self, items: Sequence[HtmlElement]) -> Iterator[ListColumn]:
        """A fact is read from all the matches."""
        yield from _labelled_columns(items) if items[0].tag != "tr" or not table_headings(items[0]) else ()
        for selector, _, texts, hint in self._readings(items):
            has_several = any(len(some) > 1 for some in texts)
            yield ListColumn(
                Locator(select=selector), [", ".join(some) for some in texts], hint, has_several=has_several
            )
        # What stands loose beside a link, as in "<a>Optics</a>, MSc".
        loose = Locator(select="./text()", pattern=r"\w[^()]*\w(?: \(.*?\))?")
        yield ListColumn(loose, [Scope(item, False, "").text(loose, only_first=False) for item in items])

    def _readings(self, items: Sequence[HtmlElement]) -> Iterator[tuple[str, Matches, list[list[str]], str]]:
        headings = table_headings(items[0])
        for selector, matches in matches_by_selector(items).items():
            texts = [list(dict.fromkeys(filter(None, map(self.text, found)))) for found in matches]
            if any(texts):
                item, found = next((item, found) for item, found in zip(items, matches, strict=True) if found)
                yield selector, matches, texts, _hint(found[0], item, headings)

    def _prominence(self, element: HtmlElement) -> float:
        return _standing(element) * (0.35 if self._is_cluttered(element) else 1)

    def _holds_more_than_a_name(self, element: HtmlElement) -> bool:
        """Such as a whole card, a blurb, a fact or words meant for screen readers."""
        if not len(element):
            return False
        whole = self.text(element)
        if len(whole) > LONGEST_NAME or sum(bool(self.text(child)) for child in element.iterchildren("*")) > 2:
            return True
        if element.tag == "tr" or sum(not is_bare_award(line) for line in lines_of(element)) > 1:
            return True
        for part in element.iterdescendants("*"):
            text = self.text(part)
            if not text or text == whole or part.tag in ("sup", "sub", "mark"):
                continue
            before, _, after = whole.partition(text)
            is_glued = len(text) > 1 and (before[-1:].isalnum() or after[:1].isalnum())
            is_blurb = is_sentence(text) or (text.count(" ") > 8 and not whole.startswith(text))
            is_hidden = _HIDDEN.search(f"{part.get('class')} {part.get('style')}") or part.get("hidden") is not None
            if is_glued or is_blurb or is_hidden or is_bare_fact(text):
                return True
        return False


def name_on_pages(
    pages: Sequence[Scope], known: KnownCourses, present: Locator | None, *, must_be_known: bool
) -> Locator | None:
    """Where the courses' own pages give the known names, or else a heading that differs from page to page."""
    if not pages or pages[0].is_json:
        return present
    titles = [ListColumn(way, [page.text(way) for page in pages]) for way in filter(None, (present, *_TITLES))]
    if known:
        name, _ = as_known(titles, known)
        if name := name or as_known(list(ItemReader().name_columns([page.node for page in pages])), known)[0]:
            return name
    if must_be_known:
        return None
    distinct = (each for each in titles if len(set(filter(could_be_name, each.texts))) == len(pages))
    return present or next((each.value for each in distinct), None)


def _labelled_columns(items: Sequence[HtmlElement]) -> list[ListColumn]:
    page = Scope(items[0].getroottree().getroot(), False, "")
    courses = [Scope(item, False, "", page) for item in items]
    labels = dict.fromkeys(label for course in courses for label in course.facts.labels() if _names_a_field(label))
    return [
        ListColumn(Locator(label=(label,)), [course.text(Locator(label=(label,))) for course in courses], label)
        for label in list(labels)[:30]
        if any(re.search(rf"{re.escape(label)}\s*[:：]", text_of(item)) for item in items) or _is_label(label)
    ]


def _is_label(text: str) -> bool:
    """Whether the text is nothing but the name of a fact or an award."""
    return not has_award(text) and all(map(words.AWARD_HINT.fullmatch, unknown_words(text)))


def _names_a_field(label: str) -> bool:
    return has_word(words.AWARD_HINT, label) or any(names_fact(field, label) for field in FACTS)


def matches_by_selector(items: Sequence[HtmlElement]) -> dict[str, Matches]:
    """What each selector would find in each item, the plainest selectors first."""
    matches: dict[str, Matches] = defaultdict(lambda: [[] for _ in items])
    costs: dict[str, float] = {}
    for number, item in enumerate(items):
        for element in item.iter("*"):
            if element.tag not in UNSEEN:
                for selector, cost in dict(_selectors(element, item)).items():
                    matches[selector][number].append(element)
                    costs[selector] = cost
    return {selector: matches[selector] for selector in sorted(matches, key=lambda selector: costs[selector])}


def _selectors(element: HtmlElement, item: HtmlElement) -> Iterator[tuple[str, float]]:
    """Each with a cost, which is higher the more easily a redesign would break it."""
    yield from _simple_selectors(element)
    if element is item:
        yield ".", 3
        return
    chain = [element]
    while (parent := chain[-1].getparent()) is not item:
        chain.append(parent)
    if element.tag == "a":
        for above in chain[1:]:
            yield from ((f"{selector} a", cost + 1) for selector, cost in _simple_selectors(above))
    if len(chain) <= 4 and not any(tag_of(each) == "*" for each in chain):
        yield f"./{'/'.join(f'{each.tag}[{place_of(each)}]' for each in reversed(chain))}", 4 + len(chain)


def _simple_selectors(element: HtmlElement) -> Iterator[tuple[str, float]]:
    if element.tag in _NAMEABLE_TAGS:
        yield element.tag, 1.2 if element.tag in (*HEADINGS, "a") else 2.5
    if element.tag == "td":
        yield f"td:nth-child({element.getparent().index(element) + 1})", 2
    for name in classes(element):
        yield f".{name}", 4.5 if is_about_looks(name) else 1 if words.NAME.search(name.lower()) else 1.5


def _standing(element: HtmlElement) -> float:
    """Titles are headings and links."""
    near = [element, *list(element.iterancestors())[:2]]
    text = "".join(element.itertext()).strip()
    near += [each for each in element.iterdescendants("a", *HEADINGS) if "".join(each.itertext()).strip() == text]
    tags = {each.tag for each in near}
    standing = 1.0
    if not tags.isdisjoint(HEADINGS):
        standing += 0.5
    if "a" in tags:
        standing += 0.4
    if tags & {"strong", "b", "th"}:
        standing += 0.1
    return standing


def _own_texts(found: list[HtmlElement]) -> list[str]:
    return [text for element in found for piece in element.xpath("text()") if (text := tidy(piece))]


def table_headings(item: HtmlElement) -> list[str]:
    """For each of a row's cells, the headings above it."""
    element = next(item.iterancestors("table"), None) if item.tag == "tr" else None
    if element is None:
        return []
    table, columns = HtmlTable(element), columns_of(item)
    if table.has_column_headings:
        places = [columns.index(cell) if cell in columns else WIDEST for cell in cells_of(item)]
        return [" ".join(table.column_names(place)) for place in places]
    return [text_of(cell) for row in table.body_rows[:1] if row.find("td//a") is None for cell in cells_of(row)]


def _hint(element: HtmlElement, item: HtmlElement, headings: list[str]) -> str:
    """The names on the element, on a wrapper or icon of its own, and on its table column."""
    if element is item:
        return ""
    named = [element, *element.iterchildren("i", "svg", "img")]
    if element.getparent() is not item and len(element.getparent()) <= 2:
        named.append(element.getparent())
    hints = [name for each in named for name in classes(each) if not is_about_looks(name)]
    hints += [element.get(attribute, "") for attribute in ("itemprop", "data-label", "data-title")]
    cell = next((each for each in (element, *element.iterancestors()) if each.getparent() is item), None)
    if cell is not None and len(headings) == len(item):
        hints.append(headings[item.index(cell)])
    return " ".join(hints)
