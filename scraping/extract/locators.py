"""Reads values out of a page, as a source's locators describe."""

import json
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, takewhile
from typing import Any, TypeVar, cast

from jmespath.exceptions import JMESPathError
from lxml import etree
from lxml.html import HtmlElement

from matching.fields.qualifiers import lacks_year
from matching.fields.registry import BUILT_IN, Fields
from matching.lazy import cached_property
from matching.patterns import compile_pattern
from scraping.config import selectors
from scraping.config.schema import Layout, Locator
from scraping.errors import PageFailed, Stopped
from scraping.extract.answers import Answer, is_unclear, options_in, wording_of
from scraping.extract.facts import PageFacts
from scraping.extract.headings import check_page
from scraping.extract.topics import field_named
from scraping.page.blocks import Region
from scraping.page.schema_org import courses_in, has_unreadable_course
from scraping.page.scripts import json_values, plain_text
from scraping.page.text import lines_of, text_of, tidy
from scraping.page.visibility import Look, look_of
from scraping.web.addresses import web_link
from scraping.web.page import Page

Row = dict[str, str]
"""A listing's fields by name, blanks left out."""
Found = TypeVar("Found")

HIDDEN_MARK = "hidden "
"""A row has this and a field's name as a key if the value was found only in hidden text."""
HIDDEN_COURSE = f"{HIDDEN_MARK}as a whole"
"""It has this instead if its item shows nothing at all, as one does that waits for a script or a filter."""

LONGEST_VALUE = 2000
PATTERN_SECONDS = 1
_MOST_IN_A_VARIABLE = 200
"""Elements. lxml is slower to take in more than to find them again."""
_NEAREST = 8
"""How many of the elements around a value can strike it out."""

_ERROR_KEYS = ("error", "errors", "message", "detail", "fault")
_UNRENDERED = re.compile(
    r"\{\{.{0,80}?\}\}|\$\{(?!INTAKE_SECRET_).{0,80}?\}|\[object Object]|\A(?:undefined|null|NaN|[Ll]oading\W*)\Z"
)
"""What a page shows where its script has not run, or has failed."""
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f]")
_TBODY_STEP = re.compile(r"(?<![\w.#-])tbody(?:\s*>\s*|\s+(?=t[rdh])|/)")


@dataclass(frozen=True)
class Scope:
    """A page, or one item on it: an HTML element or a JSON value."""

    node: Any
    is_json: bool
    base_url: str
    page: "Scope | None" = None
    """The page that an item is on."""
    fields: Fields = BUILT_IN
    """Those that `find` can name."""
    labels_hidden_text: bool = False
    """Whether a `label` may read it, where nothing else has that label."""
    _hidden: set[Locator] = field(default_factory=set)
    """The values that were found here only in hidden text."""
    _above: dict[Locator, tuple[str, set[Locator]]] = field(default_factory=dict)
    """On a page, the latest text of each value that is carried down its items, and its hidden parts."""
    _for_all_items: dict[object, Any] = field(default_factory=dict)
    """On a page, what its items have asked of it. Searching the page again for each would be quadratic."""

    @cached_property
    def facts(self) -> PageFacts:
        """The items of a page share what is known of its tables."""
        return PageFacts(self.node, self.page.facts if self.page else None, is_json=self.is_json)

    @cached_property
    def is_hidden_course(self) -> bool:
        return self.page is not None and not self.is_json and next(lines_of(self.node), None) is None

    def items(self, selector: str) -> list["Scope"]:
        nodes = self._select(selector)
        if not self.is_json and not all(isinstance(node, HtmlElement) for node in nodes):
            raise Stopped(f"`item` must select elements, and `{selector}` selects text")
        if len(nodes) == 1 and nodes[0] is self.node:
            return [self]
        return [Scope(node, self.is_json, self.base_url, self, self.fields) for node in nodes]

    def answer(self, value: Locator) -> Answer:
        """The candidates that a `label` or a `find` reads. Only by naming markup can it ask for hidden text."""
        with_hidden = self.is_hidden_course or any(name.startswith((".", "#", "[")) for name in value.under)
        if value.label:
            answer = self.facts.labelled(value.label, with_hidden=with_hidden or self.labels_hidden_text)
        else:
            sought = field_named(str(value.find), self.fields)
            answer = self.facts.find(sought, value.under, with_hidden=with_hidden) if sought else []
        if any(each.block.region is Region.HIDDEN for each in answer):
            self._hidden.add(value)
        return answer

    def with_hidden_marked(self, row: Row, values: dict[str, Locator]) -> Row:
        """The row that was read here, saying which of its values a visitor does not see."""
        if not (hidden := self._hidden | self.page._hidden if self.page else self._hidden):
            return row
        marks = [HIDDEN_MARK + key for key in row if key in values and not hidden.isdisjoint(values[key].leaves())]
        return row | dict.fromkeys([HIDDEN_COURSE] if marks and self.is_hidden_course else marks, "")

    def text(self, value: Locator, *, only_first: bool = True, link: bool = False) -> str:
        """Of several matches, the first or else all the different ones, unless the value says how to `join` them."""
        if self.page and all(self._reads_whole_page(leaf.select) for leaf in value.leaves()):
            return self.page._once(self.page.text, value, only_first=only_first, link=link)
        texts = self._matches(value, only_first=only_first, link=link)
        text = ", ".join(texts[:1] if only_first else texts) if value.join is None else tidy(value.join.join(texts))
        if value.carry and self.page:
            text = self._carried(value, text, self.page._above)
        return value.template.replace("{}", text) if text and value.template else text

    def intake(self, value: Locator) -> str:
        """A bare month takes the year that the page gives it."""
        text = self.text(value, only_first=False)
        if self.is_json or not (value.select and lacks_year(text)):
            return text
        nodes, _ = _current(self._select(value.select), self.node)
        elements = [node for node in nodes if isinstance(node, HtmlElement)]
        if len(elements) > 1 and text == ", ".join(dict.fromkeys(map(text_of, elements))):
            return self.facts.dated([(text_of(each), each) for each in elements]) or text
        return self.facts.dated([(text, each) for each in elements or [self.node]]) or text

    def link(self, value: Locator) -> str:
        return web_link(self.text(value, link=True), self.base_url)

    def links(self, value: Locator) -> list[str]:
        """One for each match."""
        texts = self._matches(value, only_first=False, link=True)
        links = (web_link((value.template or "{}").replace("{}", text), self.base_url) for text in texts)
        return [link for link in links if link]

    def stated_courses(self, *, every_one: bool = True) -> list[Row]:
        """What the page says in schema.org terms. On a list, a course that went unread would look deleted."""
        if every_one and not self.is_json and has_unreadable_course(self.node):
            raise PageFailed(self.base_url, "has a schema.org course whose JSON is too broken to be read")
        try:
            courses = courses_in(self.node) if self.is_json else self.facts.stated_courses
        except RecursionError:
            raise PageFailed(self.base_url, "has schema.org data that is nested too deeply") from None
        return [_filled(course | {"url": web_link(course.get("url", ""), self.base_url)}) for course in courses]

    def complaint(self) -> str:
        """What a JSON reply says in place of data."""
        said = self.node if isinstance(self.node, dict) else {}
        return next((str(said[key])[:200] for key in _ERROR_KEYS if said.get(key)), "")

    def _matches(self, value: Locator, *, only_first: bool, link: bool) -> list[str]:
        texts = self._texts(value, only_first=only_first, link=link)
        if value.pattern:
            texts = [find(value.pattern, text) for text in texts]
        if value.json_path:
            held = (Scope(data, True, self.base_url) for text in texts for data in json_values(text)[:1])
            texts = [
                text
                for each in held
                for text in each._texts(Locator(select=value.json_path), only_first=only_first, link=link)
            ]
        if not (matches := list(dict.fromkeys(filter(None, map(tidy, texts))))):
            self._hidden.discard(value)  # It gave nothing, so another part's value does not depend on it.
        return matches

    def _carried(self, value: Locator, text: str, above: dict[Locator, tuple[str, set[Locator]]]) -> str:
        if text:
            hidden = self._hidden.intersection(value.leaves())
            above[value] = text, set() if hidden and self.is_hidden_course else hidden
            return text
        text, hidden = above.get(value, ("", set()))
        self._hidden.update(hidden)
        return text

    def _texts(self, value: Locator, *, only_first: bool, link: bool) -> list[str]:
        if value.select:
            nodes = self._select(value.select)
            if not (self.is_json or link):
                nodes, are_hidden = _current(nodes, self.node)
                if are_hidden:
                    self._hidden.add(value)
                is_plain = not (only_first or value.pattern or value.json_path or value.template) and value.join is None
                if is_plain and len(nodes) > 1 and all(isinstance(node, HtmlElement) for node in nodes):
                    return self.facts.with_audiences(nodes)
            return [_as_text(node, is_json=self.is_json, link=link) for node in nodes]
        if value.label or value.find:
            return [_wording(value, self.answer(value))]
        if value.value:
            return [value.value]
        parts = (self.text(part, only_first=only_first, link=link) for part in value.parts or value.first)
        if value.first:
            return [next(filter(None, parts), "")]
        return [(" " if value.join is None else value.join).join(filter(None, parts))]

    def _reads_whole_page(self, selector: str | None) -> bool:
        return selector is not None and selectors.reads_whole_page(selector, json=self.is_json)

    def _once(self, read: Callable[..., Found], what: Locator | str, **options: bool) -> Found:
        key = read.__name__, what, *options.values()
        if key not in self._for_all_items:
            self._for_all_items[key] = read(what, **options)
        return cast(Found, self._for_all_items[key])

    def _select(self, selector: str) -> list[Any]:
        if self.page and self._reads_whole_page(selector):
            return self.page._once(self.page._select, selector)
        try:
            if self.is_json:
                found = selectors.json_selector(selector).search(self.node)
            else:
                found = self._evaluate(selector)
                # A selector copied from a browser names the tbody that the browser adds to every table.
                if found == [] and "tbody" in selector and self.node.find(".//tbody") is None:
                    found = self._evaluate(_TBODY_STEP.sub("", selector))
        except (JMESPathError, etree.XPathError, TypeError, ValueError, RecursionError) as error:
            raise PageFailed(self.base_url, f"cannot be read with `{selector}`: {str(error)[:200]}") from None
        return found if isinstance(found, list) else [] if found is None else [found]

    def _evaluate(self, selector: str) -> Any:
        """The absolute paths within it, as in `td[count(//th)]`, are followed once for the page."""
        rest, paths = selectors.parted_selector(selector)
        if paths and self.page:
            found = {name: self.page._once(self.page._few_elements, path) for name, path in paths.items()}
            if None not in found.values():
                return rest(self.node, **found)
        if not self.page and (by_class := selectors.class_selector(selector)):
            name, onward = by_class
            start = [names.getparent() for names in self._classes if name in names]
            if len(start) <= _MOST_IN_A_VARIABLE:
                return onward(self.node, start=start)
        return selectors.html_selector(selector)(self.node)

    @cached_property
    def _classes(self) -> list[Any]:
        """Gathered once, so that a page is not searched again for each field's class."""
        return list(self.node.xpath("descendant-or-self::*/@class"))

    def _few_elements(self, path: str) -> Any:
        """None if the path gives many, or anything else."""
        found = selectors.html_selector(path)(self.node)
        if not isinstance(found, list) or len(found) > _MOST_IN_A_VARIABLE:
            return None
        return found if all(isinstance(node, HtmlElement) for node in found) else None


def open_page(page: Page, layout: Layout, fields: Fields = BUILT_IN) -> Scope:
    """The whole page, once it has proved to be no error page."""
    if layout.kind == "json":
        if page.body.lstrip().startswith(b"<"):
            check_page(page)
        return Scope(page.json, True, page.url, fields=fields)
    check_page(page)
    scope = Scope(page.html, False, page.base_url, fields=fields)
    if layout.embedded:
        return Scope(_embedded_json(scope, layout.embedded), True, scope.base_url, fields=fields)
    return scope


def read_rows(items: list[Scope], values: dict[str, Locator], links: Collection[str] = ("url",)) -> list[Row]:
    """`links` names the fields that hold a link."""

    def read(item: Scope, key: str) -> str:
        if key in links or key == "detail":
            return item.link(values[key])
        if key == "name":  # A course without one would look deleted.
            return item.text(values[key]) or replace(item, labels_hidden_text=True).text(values[key])
        return item.intake(values[key]) if key == "intake" else item.text(values[key], only_first=False)

    return [item.with_hidden_marked(_filled({key: read(item, key) for key in values}), values) for item in items]


def read_options(items: list[Scope], values: dict[str, Locator], links: Collection[str] = ("url",)) -> list[Row]:
    """A row for each item, or several where `label` and `find` read a table of options in it."""
    facts = {key: value for key, value in values.items() if value.is_plain_fact and key not in (*links, "name")}
    others = read_rows(items, {key: value for key, value in values.items() if key not in facts}, links)
    rows = [
        (item, row | _filled({key: _wording(facts[key], answer) for key, answer in option.items()}))
        for item, row in zip(items, others, strict=True)
        for option in options_in({key: item.answer(value) for key, value in facts.items()})
    ]
    return [
        item.with_hidden_marked({key: row[key] for key in values if key in row}, values) for item, row in rows if row
    ]


def find(pattern: str, text: str) -> str:
    """What the pattern's groups capture, or its whole match if it has none."""
    try:
        found = compile_pattern(pattern).search(text, timeout=PATTERN_SECONDS, concurrent=True)
    except TimeoutError:
        raise Stopped(f"The pattern `{pattern}` took more than {PATTERN_SECONDS} s on one value. Simplify it") from None
    return " ".join(filter(None, found.groups() or [found[0]])) if found else ""


def _wording(value: Locator, answer: Answer) -> str:
    """A label gives whatever it has, but `find` does not choose among amounts that nothing tells apart."""
    return "" if value.find and is_unclear(answer) else wording_of(answer)


def _filled(row: Row) -> Row:
    """Part of a value would be a wrong one, so one that is too long is unread. A name is cut, to keep its course.

    JSON can escape half a character, which no database or workbook would take.
    """
    whole = ((key, text) for key, text in row.items() if text and (len(text) <= LONGEST_VALUE or key == "name"))
    texts = ((key, _CONTROL_CHARACTERS.sub("", text[:LONGEST_VALUE])) for key, text in whole)
    return {key: text.encode(errors="replace").decode() for key, text in texts if not _UNRENDERED.search(text)}


def _current(nodes: list[Any], scope: HtmlElement) -> tuple[list[Any], bool]:
    """Never what is struck out. What is hidden counts only if there is nothing else, and the flag then says so."""
    shown, aside, hidden = [], [], []
    for node in nodes:
        looks = []
        if (element := _element_of(node)) is not None:
            within = takewhile(lambda each: each is not scope, chain([element], element.iterancestors()))
            looks = list(map(look_of, within))
        if Look.STRUCK in (nearest := looks[:_NEAREST]):
            continue
        if Look.HIDDEN in looks:
            hidden.append(node)
        elif nearest.count(Look.SHOWN) < len(nearest):
            aside.append(node)
        else:
            shown.append(node)
    return shown or aside or hidden, bool(hidden) and not (shown or aside)


def _element_of(node: Any) -> HtmlElement | None:
    """The one whose looks it has. An attribute, or what an XPath function gives, has none."""
    if getattr(node, "is_tail", False):
        node = node.getparent().getparent()
    elif getattr(node, "is_text", False):
        node = node.getparent()
    return node if isinstance(node, HtmlElement) else None


def _as_text(node: Any, *, is_json: bool, link: bool) -> str:
    if isinstance(node, HtmlElement):
        if link and node.get("href") is not None:
            return str(node.get("href"))
        return node.text or "" if node.tag == "script" else text_of(node)
    if isinstance(node, str):
        return plain_text(node) if is_json and not link else str(node)  # In a link, "&copy=1" is no entity.
    if isinstance(node, float):
        return str(int(node) if node.is_integer() else node)
    if isinstance(node, list):
        return " ".join(_as_text(part, is_json=is_json, link=link) for part in node if not isinstance(part, list))
    return str(node) if type(node) is int else ""  # Not a bool: `"next": false` is no link.


def _embedded_json(page: Scope, embedded: Locator) -> Any:
    """The first JSON value in the selected text. Whatever script follows it is ignored."""
    for data in json_values(page.text(embedded))[:1]:
        with suppress(ValueError, RecursionError):
            json.dumps(data, ensure_ascii=False, allow_nan=False).encode()  # Half a character cannot be stored.
            return data
    raise PageFailed(page.base_url, f"has no JSON at {embedded}")
