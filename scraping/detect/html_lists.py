"""Finds the list of courses among everything else that an HTML page repeats."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from lxml.html import HtmlElement

from scraping.detect import vocabulary as words
from scraping.detect.columns import Column, best_name, fact_fields, with_award
from scraping.detect.css import classes, common_ancestor, select, selector_for
from scraping.detect.evidence import CONVINCING, Evidence, Found, family, sample, top_folder
from scraping.detect.html_columns import ItemReader, labelled_columns, matches_by_selector, table_headings
from scraping.detect.repeats import Repeat, repeats_in
from scraping.detect.values import could_be_name
from scraping.detect.vocabulary import has_award, plain, share, share_with
from scraping.extract import Scope
from scraping.lines import HEADINGS
from scraping.schema import Fields, Value
from scraping.sections import Layout
from scraping.web.addresses import web_link

LARGEST_ITEM = 250
"""In elements. Anything larger is a section of the page."""
SHORTLIST = 10

_PARTS_OF_ITEMS = ("br", "img", "i", "input", "label", "option", "thead", "tbody", "th")


@dataclass(frozen=True)
class _Candidate:
    repeat: Repeat
    name: Column
    link: str
    """The selector of each item's link, if items have one."""
    evidence: Evidence


def find_html_list(page: Scope, url: str) -> Found | None:
    return _Finder(page, url).find()


class _Finder:
    def __init__(self, page: Scope, url: str) -> None:
        self._page = page
        self._path = urlsplit(url).path
        self._reader = ItemReader()
        self._order = {element: number for number, element in enumerate(page.node.iter("*"))}
        self._repeats = list(repeats_in(page.node))
        titles = page.node.xpath("//h1")
        self._title_at = self._order[titles[0]] if 0 < len(titles) < 3 else None

    def find(self) -> Found | None:
        rough = [candidate for repeat in self._repeats if (candidate := self._weigh(repeat))]
        rough.sort(key=lambda candidate: -candidate.evidence.score)
        whole = [self._weigh(self._with_its_other_sections(each), thorough=True) for each in rough[:SHORTLIST]]
        convincing = [each for each in whole if each and each.evidence.weight >= CONVINCING]
        if not convincing:
            return None
        best = max(convincing, key=lambda each: each.evidence.score)
        return Found(self._layout(best), best.evidence)

    def _weigh(self, repeat: Repeat, *, thorough: bool = False) -> _Candidate | None:
        items = repeat.elements
        if len(items) < 2 or items[0].tag in _PARTS_OF_ITEMS:
            return None
        some = self._sample(items, 60 if thorough else 16)
        if not some or not (name := best_name(self._reader.columns(some, only_first=True))):
            return None
        link = self._link_selector(some, name)
        scopes = [Scope(item, False, self._page.base_url) for item in items]
        names = [text for scope in scopes if could_be_name(text := scope.text(name.value))]
        links = [found for scope in sample(scopes) if link and (found := scope.link(Value(select=link)))]
        facts = self._fields(some, name) if thorough else {"name": name.value}
        setting = self._setting(repeat, some, links) + min(0.6, 1.5 * math.log(name.name_quality / 1.3))
        count = len(facts) - 1 + bool(facts["name"].parts)
        return _Candidate(repeat, name, link, Evidence(names, links, self._hint(items), count, setting))

    def _sample(self, items: Sequence[HtmlElement], size: int) -> list[HtmlElement]:
        rows = [item for item in items if item.tag != "tr" or item.find("td") is not None]
        return [item for item in sample(rows, size) if item.xpath("count(.//*)") <= LARGEST_ITEM]

    def _fields(self, items: Sequence[HtmlElement], name: Column) -> dict[str, Value]:
        columns = labelled_columns(items) + self._reader.columns(items, only_first=False)
        return {"name": with_award(name, columns), **fact_fields(name, columns)}

    def _link_selector(self, items: Sequence[HtmlElement], name: Column) -> str:
        """The link that differs from item to item, and of those the one on the name."""
        best, best_worth = "", 0.45
        for selector, matches in matches_by_selector(items).items():
            pairs = [(found[0], text) for found, text in zip(matches, name.texts, strict=True) if found and text]
            pairs = [(link, text) for link, text in pairs if link.tag == "a" and self._leads_away(link)]
            variety = len({link.get("href") for link, _ in pairs}) / len(set(name.filled))
            is_on_name = share(
                lambda pair: pair[1] in (text := self._reader.text(pair[0])) or text and text in pair[1], pairs
            )
            worth = min(variety, 1) * (1 + is_on_name) * len(pairs) / len(name.filled)
            if worth > best_worth:
                best, best_worth = selector, worth
        return best

    def _leads_away(self, link: HtmlElement) -> bool:
        href = link.get("href", "").strip()
        return bool(web_link(href, self._page.base_url)) and (href[0] != "#" or href.startswith(("#/", "#!")))

    def _setting(self, repeat: Repeat, some: Sequence[HtmlElement], links: Sequence[str]) -> float:
        """What the list's place on the page, and the make of its items, say for it."""
        first, last = repeat.elements[0], repeat.elements[-1]
        is_in_main = bool(first.xpath("ancestor::main | ancestor::*[@role='main']"))
        after_title = 0 if self._title_at is None else 0.5 if self._order[last] > self._title_at else -1.5
        pieces = [len([text for text in item.itertext() if text.strip()]) for item in some]
        are_records = share(lambda count: 1 < count < 40, pieces)
        are_choices = share(lambda item: item.xpath("ancestor-or-self::label | self::*[not(.//a)]//input"), some)
        are_dated = share(lambda item: item.find(".//time") is not None, some)
        stay_here = share(lambda link: urlsplit(link).path == self._path, links)
        return (
            0.7 * is_in_main
            + after_title
            + 0.7 * are_records
            - 5 * repeat.furniture
            - 4 * are_choices
            - 0.7 * are_dated
            - 1.2 * stay_here
            - (0 if links else 0.3 if first.tag == "tr" else 1.2)
        )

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

    def _with_its_other_sections(self, seed: _Candidate) -> Repeat:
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
        return Repeat(sorted(elements, key=self._order.__getitem__), own.tags, own.furniture)

    def _continues(self, seed: _Candidate, other: Repeat) -> bool:
        own, first = seed.repeat, other.elements[0]
        own_classes, other_classes = set(classes(own.elements[0])), set(classes(first))
        is_sibling = first.getparent() is own.elements[0].getparent() and len(first) > 0
        if (own_classes or other_classes) and own_classes.isdisjoint(other_classes) and not is_sibling:
            return False
        scopes = [Scope(item, False, self._page.base_url) for item in sample(other.elements)]
        names = [scope.text(seed.name.value) for scope in scopes]
        if share(could_be_name, names) < 0.6 or share_with(words.MENU, names) > 0.25:
            return False
        links = [scope.link(Value(select=seed.link)) for scope in scopes] if seed.link else []
        if seed.link and share(lambda link: link and urlsplit(link).path != self._path, links) < 0.5:
            return False
        folder, in_folder = family(seed.evidence.links)
        is_family = in_folder > 0.6 and share(lambda link: top_folder(link) == folder, links) > 0.6
        sounds_alike = share(lambda name: has_award(name) or words.SUBJECTS.search(plain(name)), names) >= 0.5
        if _without_nesting(other.tags) != _without_nesting(own.tags):
            return is_family and sounds_alike and bool(own_classes)
        if words.NOT_COURSES.search(plain(self._hint(other.elements))):
            return False
        is_nested = len(other.tags) != len(own.tags) and common_ancestor(own.elements) in first.iterancestors()
        return is_family or sounds_alike or is_nested

    def _layout(self, best: _Candidate) -> Layout:
        fields = self._fields(self._sample(best.repeat.elements, 60), best.name)
        name = str(best.name.value.select)
        items = [item for item in best.repeat.elements if select(name, item)]
        selector = selector_for(items, within=name)
        if best.link:
            is_xpath = best.link.startswith(".") and best.link[1:2] in ("", "/")
            fields["url"] = Value(select=f"{best.link}/@href" if is_xpath else f"{best.link}::attr(href)")
        return Layout(item=self._without_strays(selector, items, best), fields=Fields(**fields))

    def _without_strays(self, selector: str, items: list[HtmlElement], best: _Candidate) -> str:
        """Leaves out a table's heading row, and the "back to top" links among the courses."""
        first = items[0]
        if first.tag == "tr" and first.find("td") is None:
            return _narrowed(selector, ":has(td)")
        if first.tag == "tr" and _is_heading_row(first, items[1]):
            return _narrowed(selector, ":not(:first-child)")
        if best.link and any(
            item.xpath("descendant-or-self::a[starts-with(@href, '#')]")
            and not any(map(self._leads_away, item.iter("a")))
            for item in items
        ):
            return _narrowed(selector, ':not([href^="#"])' if first.tag == "a" else ':has(a:not([href^="#"]))')
        return selector


def _narrowed(selector: str, condition: str) -> str:
    return ", ".join(part + condition for part in selector.split(", "))


def _is_heading_row(row: HtmlElement, below: HtmlElement) -> bool:
    """One made of ordinary cells: it lacks the links or the figures that the rows below it have."""
    text, text_below = plain(" ".join(row.itertext())), " ".join(below.itertext())
    lacks_link = row.find(".//a") is None and below.find(".//a") is not None
    lacks_figures = not any(map(str.isdigit, text)) and any(map(str.isdigit, text_below))
    says_so = words.NAME.search(text) or words.COURSES.search(text) or row.xpath("td/b | td/strong")
    return row.getprevious() is None and (lacks_link or lacks_figures) and bool(says_so)


def _without_nesting(tags: tuple[str, ...]) -> str:
    return " ".join(tags).replace(" ol ", " ul ").replace(" li ul", "")
