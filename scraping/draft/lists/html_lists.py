"""Finds the list of courses among everything else that an HTML page repeats."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from lxml.html import HtmlElement

from scraping.config.schema import FieldLocators, Layout, Locator
from scraping.draft.known import KnownCourses
from scraping.draft.lists.columns import POOREST_NAME, ListColumn, best_name, count_facts, full_name
from scraping.draft.lists.evidence import CONVINCING, THOROUGH, Evidence, Found, sample, top_folder, with_most_known
from scraping.draft.lists.fact_columns import fact_fields
from scraping.draft.lists.html_columns import ItemReader, matches_by_selector, table_headings
from scraping.draft.lists.repeats import Repeat, repeats_in
from scraping.draft.lists.selectors import (
    classes,
    common_ancestor,
    is_about_looks,
    is_table_heading,
    leads_away,
    select,
    selector_for,
    without_strays,
)
from scraping.draft.lists.tables import layout_of_unlike_tables
from scraping.extract import vocabulary as words
from scraping.extract.locators import Scope
from scraping.extract.values import could_be_name
from scraping.extract.vocabulary import has_award, plain, share, share_with
from scraping.page.text import HEADINGS

LARGEST_ITEM = 250
"""In elements. Anything larger is a section of the page."""
SHORTLIST = 10

_PARTS_OF_ITEMS = ("br", "img", "i", "input", "label", "option", "thead", "tbody", "th")


@dataclass(frozen=True)
class _ListCandidate:
    repeat: Repeat
    name: ListColumn
    link: str
    """The selector of each item's link, if items have one."""
    evidence: Evidence

    @property
    def score(self) -> float:
        """A menu of subjects can look very like a list of courses, so any list in the page's body goes first."""
        return self.evidence.score * (1 - 0.6 * self.repeat.furniture)


def find_html_list(page: Scope, url: str, known: KnownCourses) -> Found | None:
    return _Finder(page, url, known).find()


class _Finder:
    def __init__(self, page: Scope, url: str, known: KnownCourses) -> None:
        self._page, self._known = page, known
        self._path = urlsplit(url).path
        self._reader = ItemReader()
        self._order = {element: number for number, element in enumerate(page.node.iter("*"))}
        self._repeats = list(repeats_in(page.node))
        titles = page.node.xpath("//h1")
        self._title_at = self._order[titles[0]] if 0 < len(titles) < 3 else None

    def find(self) -> Found | None:
        rough = [candidate for repeat in self._repeats if (candidate := self._weigh(repeat))]
        rough.sort(key=lambda candidate: -candidate.score)
        most_known = sorted(
            (each for each in rough[SHORTLIST:] if each.evidence.known), key=lambda each: -each.evidence.known
        )
        shortlist = rough[:SHORTLIST] + most_known[: SHORTLIST // 2]
        whole = [self._weigh(self._with_its_other_sections(each), thorough=True) for each in shortlist]
        convincing = [each for each in whole if each and each.evidence.weight >= CONVINCING]
        if not convincing:
            return None
        best = max(with_most_known(convincing, lambda each: each.evidence.known), key=lambda each: each.score)
        if inner := next((each for each in rough if _is_grouped_by(each, best)), None):
            best = self._weigh(self._with_its_other_sections(inner), thorough=True) or best
        layout = layout_of_unlike_tables(self._page, best.repeat.elements, self._known)
        return Found(layout or self._layout(best), best.evidence)

    def _weigh(self, repeat: Repeat, *, thorough: bool = False) -> _ListCandidate | None:
        items = repeat.elements
        if len(items) < 2 or items[0].tag in _PARTS_OF_ITEMS:
            return None
        some = self._sample(items, THOROUGH if thorough else 16)
        if not some or not (name := best_name(list(self._reader.name_columns(some)), self._known)):
            return None
        link = self._link_selector(some, name)
        scopes = [Scope(item, False, self._page.base_url) for item in items]
        names = [text for scope in scopes if could_be_name(text := scope.text(name.value))]
        links = [found for scope in sample(scopes) if link and (found := scope.link(Locator(select=link)))]
        facts = self._fields(some, name) if thorough else {"name": name.value}
        setting = self._setting(repeat, some, links) + min(
            0.6, 1.5 * math.log(max(name.name_quality, POOREST_NAME) / 1.3)
        )
        known = self._known.count((scope.text(facts["name"]) for scope in scopes), links)
        evidence = Evidence(names, links, self._hint(items), count_facts(facts), setting, known)
        return _ListCandidate(repeat, name, link, evidence)

    def _sample(self, items: Sequence[HtmlElement], size: int) -> list[HtmlElement]:
        rows = [item for item in items if not is_table_heading(item)]
        return [item for item in sample(rows, size) if item.xpath("count(.//*)") <= LARGEST_ITEM]

    def _fields(self, items: Sequence[HtmlElement], name: ListColumn) -> dict[str, Locator]:
        columns = list(self._reader.fact_columns(items))
        scopes = [Scope(item, False, self._page.base_url) for item in items]
        return {"name": full_name(name, columns, scopes, self._known), **fact_fields(name, columns)}

    def _link_selector(self, items: Sequence[HtmlElement], name: ListColumn) -> str:
        """The link that differs from item to item, and of those the one on the name."""
        best, best_worth = "", 0.45
        for selector, matches in matches_by_selector(items).items():
            pairs = [(found[0], text) for found, text in zip(matches, name.texts, strict=True) if found and text]
            links = [(link.get("href"), self._reader.text(link), text) for link, text in pairs if leads_away(link)]
            variety = len({href for href, _, _ in links}) / len(set(name.filled))
            on_name = share(bool, [shown and (shown in text or text in shown) for _, shown, text in links])
            worth = min(variety, 1) * (1 + on_name) * len(links) / len(name.filled)
            if worth > best_worth:
                best, best_worth = selector, worth
        return best

    def _setting(self, repeat: Repeat, some: Sequence[HtmlElement], links: Sequence[str]) -> float:
        """What the list's place on the page, and the make of its items, say for it."""
        first, last = repeat.elements[0], repeat.elements[-1]
        place = 0.7 if first.xpath("ancestor::main | ancestor::*[@role='main']") else 0.0
        if self._title_at is not None:
            place += 0.5 if self._order[last] > self._title_at else -1.5
        pieces = [len([text for text in item.itertext() if text.strip()]) for item in some]
        record_share = share(lambda count: 1 < count < 40, pieces)
        choice_share = share(lambda item: item.xpath("ancestor-or-self::label | self::*[not(.//a)]//input"), some)
        dated_share = share(lambda item: item.find(".//time") is not None, some)
        same_page_share = share(lambda link: urlsplit(link).path == self._path, links)
        setting = (
            place
            + 0.7 * record_share
            - 5 * repeat.furniture
            - 4 * choice_share
            - 0.7 * dated_share
            - 1.2 * same_page_share
        )
        if not links:
            setting -= 0.3 if first.tag == "tr" else 1.2
        return setting

    def _hint(self, items: Sequence[HtmlElement]) -> str:
        near = [each for each in (items[0], *list(items[0].iterancestors())[:3]) if each.tag not in ("body", "html")]
        hints = [name for each in near for name in (each.get("id", ""), *classes(each))]
        top = common_ancestor(items)
        for each in (items[0], top, top.getparent()) if items[0].getparent() is top else (top,):
            before = None if each is None else each.getprevious()
            if before is not None and before.tag in HEADINGS:
                hints.append(self._reader.text(before))
                break
        return " ".join([*hints, *table_headings(items[0])])

    def _with_its_other_sections(self, seed: _ListCandidate) -> Repeat:
        """A list goes on in sections with other classes, and in lists nested within it."""
        own = seed.repeat
        elements = set(own.elements)
        holders = {above for element in own.elements for above in element.iterancestors()}
        for other in self._repeats:
            first = other.elements[0]
            if other is own or first.tag != own.tags[-1] or other.furniture > own.furniture:
                continue
            overlaps = not holders.isdisjoint(other.elements) or not elements.isdisjoint(first.iterancestors())
            if not overlaps and self._continues(seed, other):
                elements.update(other.elements)
        return Repeat(sorted(elements, key=lambda element: self._order[element]), own.tags, own.furniture)

    def _continues(self, seed: _ListCandidate, other: Repeat) -> bool:
        own, first = seed.repeat, other.elements[0]
        own_classes, other_classes = set(classes(own.elements[0])), set(classes(first))
        is_sibling = first.getparent() is own.elements[0].getparent() and len(first) > 0
        is_other_make = (own_classes or other_classes) and own_classes.isdisjoint(other_classes) and not is_sibling
        if is_other_make and not seed.evidence.known:
            return False
        scopes = [Scope(item, False, self._page.base_url) for item in sample(other.elements)]
        names = [scope.text(seed.name.value) for scope in scopes]
        if self._known.count(set(names).difference(seed.evidence.names)) >= len(names) / 2:
            return True
        if is_other_make:
            return False
        if share(could_be_name, names) < 0.6 or share_with(words.MENU, names) > 0.25:
            return False
        links = [scope.link(Locator(select=seed.link)) for scope in scopes] if seed.link else []
        if seed.link and share(lambda link: link and urlsplit(link).path != self._path, links) < 0.5:
            return False
        folder, in_folder = seed.evidence.family
        is_family = in_folder > 0.6 and share(lambda link: top_folder(link) == folder, links) > 0.6
        sounds_alike = share(lambda name: has_award(name) or words.SUBJECTS.search(plain(name)), names) >= 0.5
        if _without_nesting(other.tags) != _without_nesting(own.tags):
            is_same_make = own_classes == other_classes and not all(map(is_about_looks, own_classes))
            return is_family and (is_same_make or share(has_award, names) > 0.7 or (sounds_alike and bool(own_classes)))
        if words.NOT_COURSES.search(plain(self._hint(other.elements))):
            return False
        is_nested = len(other.tags) != len(own.tags) and common_ancestor(own.elements) in first.iterancestors()
        return is_family or sounds_alike or is_nested

    def _layout(self, best: _ListCandidate) -> Layout:
        fields = self._fields(self._sample(best.repeat.elements, THOROUGH), best.name)
        name = str(best.name.value.select)
        items = [item for item in best.repeat.elements if select(name, item)]
        selector = selector_for(items, within=name)
        if best.link:
            is_xpath = best.link == "." or best.link.startswith("./")
            fields["url"] = Locator(select=f"{best.link}/@href" if is_xpath else f"{best.link}::attr(href)")
        return Layout(item=without_strays(selector, items, has_links=bool(best.link)), fields=FieldLocators(**fields))


def _is_grouped_by(inner: _ListCandidate, outer: _ListCandidate) -> bool:
    """Subject headings over lists of links look like a tidy list themselves. A course's card has an award or facts."""
    if outer.evidence.facts or outer.evidence.is_mostly_known or share(has_award, outer.evidence.names) > 0.5:
        return False
    if not inner.link or inner.evidence.weight < CONVINCING / 3:
        return False
    groups = set(outer.repeat.elements)
    holders = {above for item in inner.repeat.elements for above in item.iterancestors() if above in groups}
    has_more = len(set(inner.evidence.names)) >= max(2 * len(holders), len(groups))
    return len(holders) >= len(groups) / 4 and has_more


def _without_nesting(tags: tuple[str, ...]) -> str:
    return " ".join(tags).replace(" ol ", " ul ").replace(" li ul", "")
