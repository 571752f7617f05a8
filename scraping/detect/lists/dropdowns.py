"""Finds the courses in a drop-down, on a page that lists them nowhere else."""

from collections.abc import Iterator

from lxml.html import HtmlElement

from scraping.config.schema import FieldLocators, Locator
from scraping.config.sections import Layout
from scraping.detect.lists.evidence import Evidence, Found
from scraping.extract.locators import Scope
from scraping.extract.values import could_be_name, is_bare_award
from scraping.extract.vocabulary import has_award, share
from scraping.page.text import text_of

FEWEST_OPTIONS = 6


def find_dropdown_list(page: Scope) -> Found | None:
    return max(_lists(page), key=lambda found: found.evidence.score, default=None)


def _lists(page: Scope) -> Iterator[Found]:
    """Most drop-downs filter by subject or level, so only names with an award and a subject will do."""
    for place, dropdown in enumerate(page.node.iter("select"), 1):
        options = list(dropdown.iter("option"))
        is_course = [_is_course(text_of(option)) for option in options]
        if sum(is_course) < FEWEST_OPTIONS or share(bool, is_course) < 0.7:
            continue
        item = f"{_path(dropdown, place)}//option"
        if options[0].get("value") == "" or not is_course[0]:  # "Choose a programme"
            item, options = f"({item})[position() > 1]", options[1:]
        names = list(map(text_of, options))
        links = share(lambda option: option.get("value", "").startswith(("/", "http")), options) > 0.9
        fields = {"name": Locator(select=".")} | ({"url": Locator(select="./@value")} if links else {})
        yield Found(
            Layout(item=item, fields=FieldLocators(**fields)), Evidence(names, [], dropdown.get("name", ""), 0, 0)
        )


def _is_course(text: str) -> bool:
    return could_be_name(text) and has_award(text) and not is_bare_award(text)


def _path(dropdown: HtmlElement, place: int) -> str:
    name = dropdown.get("name", "")
    return f"//select[@name='{name}']" if name and "'" not in name else f"(//select)[{place}]"
