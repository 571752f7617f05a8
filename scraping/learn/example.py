"""A place where a known course is described: its item in the list, or its own page."""

from collections import Counter
from dataclasses import dataclass

from lxml.html import HtmlElement

from matching.fields.field import Field
from matching.lazy import cached_property
from scraping.config.schema import Locator
from scraping.detect.lists.html_columns import table_headings
from scraping.errors import PageFailed
from scraping.extract.facts.course_page import LabelledFact, labelled_facts
from scraping.extract.facts.labels import without_year
from scraping.extract.locators import LONGEST_VALUE, Scope, read_rows
from scraping.learn.agreement import LONGEST_TEXT, ValueRead, compare
from scraping.learn.known import KnownCourses
from scraping.page.text import text_of, tidy
from scraping.page.visibility import UNSEEN


@dataclass(frozen=True, eq=False)
class Example:
    scope: Scope
    course: str
    known: KnownCourses

    def wordings(self, field: Field) -> list[str]:
        return self.known.values(self.course, field)

    def compare(self, field: Field, text: str) -> ValueRead:
        return compare(field, self.wordings(field), text)

    def is_own_value(self, text: str) -> bool:
        """Such as its campus, which stands beside its fee, and would pass for the fee's label."""
        facts = (field for field in self.known.fields if field.name != "study_mode")  # A mode may well label a fee.
        return bool(self.known.named(text)) or any(self.compare(field, text).fits for field in facts)

    def read(self, field: Field, locator: Locator) -> ValueRead:
        """As a scrape would."""
        return self.compare(field, self._text(locator, field.kind.is_link))

    def _text(self, locator: Locator, is_link: bool) -> str:
        if (locator, is_link) not in self._read:
            way = locator
            if locator.pattern and (locator.label or locator.find):  # Finding it once serves every pattern.
                whole = self._text(locator.model_copy(update={"pattern": None}), is_link)
                way = locator.model_copy(update={"label": (), "find": None, "value": whole or " "})
            try:
                [row] = read_rows([self.scope], {"value": way}, ["value"] if is_link else [])
            except PageFailed:
                row = {}
            self._read[locator, is_link] = row.get("value", "")
        return self._read[locator, is_link]

    @cached_property
    def _read(self) -> dict[tuple[Locator, bool], str]:
        return {}

    @cached_property
    def labelled(self) -> list[LabelledFact]:
        """For a table's row, also each cell under its heading."""
        headings = {without_year(heading) for heading in table_headings(self.scope.node)} - {""}
        cells = [
            LabelledFact(heading, self.scope.facts.labelled([heading]), Locator(label=(heading,)))
            for heading in sorted(headings)
        ]
        return cells + labelled_facts(self.scope.node)

    @cached_property
    def texts(self) -> dict[HtmlElement, str]:
        """The text of each element that is short enough to be a value, or a paragraph with one."""
        lengths = ((each, each.xpath("string-length(normalize-space())")) for each in self.content)
        short = (each for each, length in lengths if length <= (LONGEST_VALUE if each.tag == "p" else LONGEST_TEXT))
        return {element: text for element in short if (text := text_of(element))}

    @cached_property
    def own_texts(self) -> Counter[str]:
        """How often each text stands by itself, as a label does."""
        return Counter(tidy(element.text or "").casefold().rstrip(":： ") for element in self.content)

    @cached_property
    def content(self) -> list[HtmlElement]:
        """Its elements in order, without the menus and the footer, which say the same of every course."""
        root = self.scope.node
        furniture = (
            root.xpath(".//nav | .//footer[not(ancestor::main | ancestor::article)]") if root.tag == "html" else []
        )
        left_out = {element for part in furniture for element in part.iter("*")}
        return [element for element in root.iter("*") if element not in left_out and element.tag not in UNSEEN]
