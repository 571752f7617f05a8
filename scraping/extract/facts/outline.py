"""Where on a page a value stands: under which headings, in which tab, and whether that part is about this course."""

import re
from collections import defaultdict
from functools import cache
from itertools import chain, islice, takewhile
from typing import NamedTuple

from lxml.html import HtmlElement

from matching.lazy import cached_property
from scraping.extract import vocabulary as words
from scraping.extract.facts.qualifiers import MONEY, audience_in, is_label_of, is_plain, mode_in, other_words, year_in
from scraping.extract.facts.tables import HeadedTable, heading_text
from scraping.extract.values import is_bare_award
from scraping.extract.vocabulary import has_award, has_word, plain
from scraping.page.text import HEADINGS, short_text, tidy
from scraping.page.visibility import UNSEEN, Look, look_of

FARTHEST_UP = 30
FARTHEST_BACK = 30
"""How many elements around a value, and before each of those, are searched for a heading."""
MOST_TABS = 8
LONGEST_FOOTER = 1500

# In these, "Fees" or "Location" names a menu entry, a tab or a search box.
_NOT_CONTENT = frozenset({"nav", "footer", "head", "dialog", *UNSEEN}) - {"noscript"}
_FURNITURE = re.compile(
    r"(?:site|global|main|mega|page|sub)? ?(?:menu|navbar|navigation)|colophon|contentinfo"
    r"|(?:.* )?testimonials?(?: .*)?"
    r"|(?!.*\b(?:card|panel|box|entry|table|course|program\w*|modal|pric\w+|fees?|hero|banner)\b).*\bfooter\b.*"
)
_COPYRIGHT = re.compile(r"© ?20\d\d|all rights reserved", re.IGNORECASE)
_OTHER_COURSES = re.compile(
    r"\b(?:(?:related|similar|recommended|other|more|popular|featured) (?:\w+ )?(?:course|program|degree|master|ways)"
    r"|(?:explore|browse|discover) (?:\w+ ){1,2}(?:courses|programmes|programs|degrees)"
    r"|(?:may|might) (?:also )?(?:like|be interested)|also (?:like|viewed|consider))|^(?:related|similar)$"
)
_COMPARISON = re.compile(r"\b(?:compar\w+|vs|versus)\b")
_THIS_COURSE = re.compile(r"\bthis (?:course|program|degree)")
_HOOK_WORD = re.compile(r"tabs?|pane|panel|content|section|block|box|info|only|item|value|amount|active|js|is|show|\d+")
_TAB_TARGETS = ("aria-controls", "href", "data-target", "data-bs-target", "data-tab", "onclick")
_NO_RANK = 7


class SectionTitle(NamedTuple):
    text: str
    rank: int = _NO_RANK
    """1 for an h1. A tab or a panel has no rank."""
    leads_away: bool = False


class Outline:
    """Of a page or of one item on it. It works out only what it is asked, and each thing once."""

    def __init__(self, scope: HtmlElement, page: "Outline | None" = None, *, reads_hidden: bool = False) -> None:
        self.scope = scope
        self._passed_over = (Look.STRUCK,) if reads_hidden else (Look.STRUCK, Look.HIDDEN)
        self._text = cache(heading_text)
        self._sections_of: dict[HtmlElement, list[SectionTitle]] = {}
        self._is_furniture = cache(_is_furniture)
        self._names: dict[HtmlElement, list[SectionTitle]] = {}
        self._is_about_this_course: dict[HtmlElement, bool] = {}
        self._tables: dict[HtmlElement, HeadedTable] = page._tables if page else {}

    @cached_property
    def title(self) -> HtmlElement | None:
        """The heading that says most of what the page's title does, since the h1 may be missing or the site's name."""
        headings = {each: short_text(each, 200) for each in islice(self.scope.iter("h1", "h2", "h3"), 40)}
        named = set(other_words(self.name_in_head))
        main = next((each for each, text in headings.items() if text and each.tag == "h1"), None)
        if main is not None and (not named or named & set(other_words(headings[main] or ""))):
            return main
        alike = (
            each for each, text in headings.items() if text and 2 * len(named & set(other_words(text))) > len(named)
        )
        return next(alike, main)

    @property
    def name_in_head(self) -> str:
        """The page's `title`, up to the site's name."""
        return re.split(r" [|–-] ", tidy(self.scope.findtext("*/title") or "")[:300])[0]

    def is_own_award(self, award: str) -> bool:
        return not self._title_words.isdisjoint(other_words(award))

    def table_of(self, cell: HtmlElement) -> HeadedTable | None:
        """Also of a row."""
        table = next(cell.iterancestors("table"), None)
        if table is not None and table not in self._tables:
            self._tables[table] = HeadedTable(table)
        return None if table is None else self._tables[table]

    def cell_around(self, element: HtmlElement) -> HtmlElement | None:
        return next((each for each in self._around(element)[:5] if each.tag in ("td", "th")), None)

    def table_names(self, element: HtmlElement) -> list[str]:
        """What the row and the column call the cell that the element is in."""
        cell = self.cell_around(element)
        return table.names_of(cell) if cell is not None and (table := self.table_of(cell)) else []

    def section_names(self, element: HtmlElement) -> list[str]:
        """The titles of the table, tabs and sections around it, the nearest first, and not the page's own."""
        cell = self.cell_around(element)
        titles = table.titles_of(cell) if cell is not None and (table := self.table_of(cell)) else []
        return titles + [name.text for name in self._sections(element)]

    def is_about_this_course(self, element: HtmlElement) -> bool:
        """Not in a menu, not hidden or struck out, and not in a card or column of another course."""
        if element not in self._is_about_this_course:
            self._is_about_this_course[element] = self._judge(element)
        return self._is_about_this_course[element]

    def _judge(self, element: HtmlElement) -> bool:
        around = self._around(element)
        for each in around:
            if each.tag in _NOT_CONTENT or look_of(each) in self._passed_over:
                return False
        if self.scope.tag != "html":
            return True
        if self._unmarked_footer in around:
            return False
        if any(self._is_furniture(each) for each in around if each not in self._around_title):
            return False
        sections, in_table = self._sections(element), self.table_names(element)
        if any(map(self.is_this_course, in_table)):
            return True
        titles = [plain(name) for name in self.section_names(element)]
        if any(map(_OTHER_COURSES.search, titles)) or any(map(self.is_another_course, in_table)):
            return False
        if any(map(_COMPARISON.search, titles[:2])) and not all(map(is_plain, in_table or ["other"])):
            return False
        links = [self._text(each) for each in around if _leads_away(each)]
        if any(self.is_another_course(link, is_link=True) for link in links):
            return False
        return not any(self.is_another_course(name.text, is_link=name.leads_away) for name in sections[:2])

    def is_this_course(self, name: str) -> bool:
        own = set(other_words(name))
        return bool(_THIS_COURSE.search(plain(name))) or bool(own and own == self._title_words)

    def is_another_course(self, name: str, *, is_link: bool = False) -> bool:
        """An award and a subject that the page's title lacks. A link to another page needs only one of them."""
        parts = name.split()
        if (
            self.title is None
            or name == self._text(self.title)
            or not 0 < len(parts) < 9
            or (is_bare_award(name) and not is_link)
            or name.endswith(("?", "."))
        ):
            return False
        if any(has_word(pattern, name) for pattern in words.FIELD_WORDS.values()):
            return False
        strange = [word for word in other_words(name) if word not in self._title_words and not has_award(word.upper())]
        if is_bare_award(name):
            return not self.is_own_award(name)
        is_named_as_one = has_award(parts[0]) or has_award(parts[-1])
        return bool(strange) and (is_named_as_one or (is_link and bool(words.SUBJECTS.search(plain(name)))))

    @cached_property
    def _title_words(self) -> set[str]:
        return set() if self.title is None else set(other_words(short_text(self.title, 200) or ""))

    @cached_property
    def _around_title(self) -> set[HtmlElement]:
        """A wrapper of the whole page is often named after its menu or sidebar."""
        return set(self.scope.iterchildren("body")) | set(() if self.title is None else self.title.iterancestors())

    @cached_property
    def _unmarked_footer(self) -> HtmlElement | None:
        """The box of links that ends with the site's copyright."""
        notices = [each for each in self.scope.iter("p", "div", "span", "small") if _COPYRIGHT.search(each.text or "")]
        for box in reversed(self._around(notices[-1]) if notices else []):
            if box not in self._around_title and (text := short_text(box, LONGEST_FOOTER)):
                return box if len(box.findall(".//a")) > 2 and _COPYRIGHT.search(text[-150:]) else None
        return None

    def _around(self, element: HtmlElement) -> list[HtmlElement]:
        outwards = takewhile(lambda each: each is not self.scope, chain([element], element.iterancestors()))
        return list(islice(outwards, FARTHEST_UP))

    def _sections(self, element: HtmlElement) -> list[SectionTitle]:
        if element not in self._sections_of:
            self._sections_of[element] = self._find_sections(element)
        return self._sections_of[element]

    def _find_sections(self, element: HtmlElement) -> list[SectionTitle]:
        """A heading covers a value unless a heading of the same rank or higher stands between them."""
        found, rank = [], _NO_RANK
        for each in self._around(element):
            if each.tag == "aside":
                break  # It stands beside the text, not under the text's last heading.
            if each.tag in HEADINGS and not MONEY.search(self._text(each)):
                rank = min(rank, int(each.tag[1]))
            if each not in self._names:
                self._names[each] = [*self._panel_names(each), *self._headings_before(each)]
            for name in self._names[each]:
                if name.rank == _NO_RANK or 1 < name.rank < rank:
                    found.append(name)
                rank = min(rank, name.rank)
        return found

    def _headings_before(self, element: HtmlElement) -> list[SectionTitle]:
        """Among its earlier siblings, the nearest first. A line such as "Overseas" or "Fees" is a heading too."""
        found: list[SectionTitle] = []
        for sibling in islice(element.itersiblings("*", preceding=True), FARTHEST_BACK):
            if sibling.find(".//p") is not None and sibling.find(".//li") is not None:
                continue  # A section of its own, which is quicker seen than read.
            text = self._text(sibling)
            if not text or MONEY.search(text):
                continue
            heading = next(sibling.iter(*HEADINGS), None)
            if heading is not None and self._text(heading) == text:
                is_link = any(map(_leads_away, chain(sibling.iter("a"), sibling.iterancestors("a"))))
                found.append(SectionTitle(text, int(heading.tag[1]), is_link))
            elif not found and sibling.getprevious() is None and _leads_away(sibling) and has_award(text):
                found.append(SectionTitle(text, leads_away=True))  # A card that opens with its course's link.
            elif not found and (sibling.tag in ("summary", "legend") or _stands_as_heading(sibling, text)):
                found.append(SectionTitle(text))
        return found

    def _panel_names(self, panel: HtmlElement) -> list[SectionTitle]:
        """Its tab's words, or else what its attributes say."""
        if panel in self._around_title:
            return []
        keys = [panel.get("id", ""), panel.get("data-tab", ""), f"labels {panel.get('aria-labelledby', '')}"]
        for key in filter(None, keys):
            if (
                len(texts := {heading_text(tab) for tab in self._tabs.get(key, [])[:MOST_TABS] if tab is not panel})
                == 1
            ):
                return [SectionTitle(texts.pop())]
        stated = [panel.get(attribute, "") for attribute in ("aria-label", "data-label", "data-title")]
        hooks = [
            " ".join(word for word in plain(hook).split() if not _HOOK_WORD.fullmatch(word)) for hook in _hooks(panel)
        ]
        # Alone, "home" is usually the first tab of a template, and "uk" and "pt" belong to style kits.
        telling = [
            hook for hook in hooks if _is_telling(hook) and not re.fullmatch(r"home|local|[fp]t|uk(?! fee).*", hook)
        ]
        by_place = [] if any(map(audience_in, telling)) else _tab_by_place(panel)
        return [SectionTitle(text) for text in (*stated, *by_place, *telling) if text]

    @cached_property
    def _tabs(self) -> dict[str, list[HtmlElement]]:
        """By the id of the panel that each opens, or by "labels" and its own id."""
        tabs = defaultdict(list)
        for tab in self.scope.xpath(
            "descendant::*[@aria-controls or @data-target or @data-bs-target or @data-tab or @onclick or @role='tab'"
            " or starts-with(@href, '#')]"
        ):
            near = " ".join(value for each in self._around(tab)[:3] for value in each.values() if len(value) < 200)
            if tab.get("aria-controls") or re.search(r"tab(?!le)|pill|toggle|switch|accordion", near.lower()):
                targets = " ".join(tab.get(attribute, "")[:200] for attribute in _TAB_TARGETS)
                for key in {*re.findall(r"[\w-]+", targets), f"labels {tab.get('id')}"}:
                    tabs[key].append(tab)
        return tabs


def _hooks(element: HtmlElement) -> list[str]:
    data = [value for name, value in element.items() if name.startswith("data-") and len(value) < 30]
    return [
        hook for hook in (element.get("id"), element.get("role"), *element.get("class", "").split()[:12], *data) if hook
    ]


def _is_furniture(element: HtmlElement) -> bool:
    """By what its attributes call it: a menu, a footer, or a box of other courses."""
    return any(_FURNITURE.fullmatch(hook) or _OTHER_COURSES.search(hook) for hook in map(plain, _hooks(element)))


def _leads_away(element: HtmlElement) -> bool:
    return element.tag == "a" and not element.get("href", "#").startswith(("#", "javascript:"))


def _is_telling(text: str) -> bool:
    return is_plain(text) and bool(audience_in(text) or mode_in(text) or has_word(words.FIELD_WORDS["fee"], text))


def _stands_as_heading(element: HtmlElement, text: str) -> bool:
    """Not one of a row of tabs, whose last would claim every panel, and not a caption under the amount before it."""
    is_telling = is_label_of("fee", text) or (audience_in(text) and is_plain(text))
    if element.tag in ("li", "dd", "td", "th", "tr") or not is_telling:
        return False
    if next(element.iter("a"), None) is not None or len(_choices(element)) > 1:
        return False
    before = element.getprevious()
    return before is None or not audience_in(heading_text(before)) or bool(MONEY.search(heading_text(before)))


def _choices(strip: HtmlElement) -> list[str]:
    """The texts of a row of tabs."""
    for _ in range(3):
        children = [child for child in islice(strip.iterchildren("*"), MOST_TABS * 2) if heading_text(child)]
        if len(children) != 1:
            return [heading_text(child) for child in children]
        strip = children[0]
    return []


def _tab_by_place(panel: HtmlElement) -> list[str]:
    """Where nothing ties tabs to their panels, the second tab opens the second panel."""
    parent, kind = panel.getparent(), panel.get("class", "").split()[:1]
    if parent is None or panel.tag not in ("div", "section", "li") or len(list(islice(parent, 20))) == 20:
        return []
    panels = [each for each in parent.iterchildren(panel.tag) if each.get("class", "").split()[:1] == kind]
    strip = panels[0].getprevious() if panels[0].getprevious() is not None else parent.getprevious()
    if len(panels) < 2 or strip is None:
        return []
    tabs = _choices(strip)
    are_telling = all(is_plain(tab) and (audience_in(tab) or mode_in(tab) or year_in(tab)) for tab in tabs)
    is_row_of_tabs = len(tabs) == len(panels) and are_telling and not any(map(MONEY.search, tabs))
    return [tabs[panels.index(panel)]] if is_row_of_tabs else []
