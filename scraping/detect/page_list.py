"""Chooses the list of courses on one page, or raises BadInput, saying why there is none."""

from collections.abc import Iterator

from lxml.html import HtmlElement

from matching.errors import BadInput
from scraping.config.schema import FieldLocators, Layout, Locator
from scraping.detect.lists.evidence import Evidence, Found
from scraping.detect.lists.html_lists import find_html_list
from scraping.detect.lists.json_lists import embedded_lists, find_json_list, find_stated_list
from scraping.detect.refusals import single_course, single_record, why_no_list
from scraping.extract.locators import Scope, open_page
from scraping.extract.values import could_be_name, is_bare_award
from scraping.extract.vocabulary import has_award, share
from scraping.page.text import text_of
from scraping.web.page import Page

FEWEST_OPTIONS = 6


class NoList(BadInput):
    """The page is neither a list nor one course's, so it may be an index."""


def list_in_json(page: Page) -> Found:
    reply = open_page(page, Layout(kind="json"))
    stated = find_stated_list(reply)
    if course := single_record(reply):
        raise _one_course(course)
    found = find_json_list(reply, is_whole_reply=True)
    if stated and (not found or stated.count >= found.count):
        return stated
    if found:
        return found
    if complaint := reply.complaint():
        raise BadInput(f"{page.url} answered with a message in place of courses: “{complaint}”")
    raise BadInput(f"The JSON at {page.url} holds no list of courses.")


def list_in_html(page: Page) -> Found:
    scope = open_page(page, Layout())
    shown = find_html_list(scope, page.url)
    found = max(embedded_lists(page), key=lambda each: each.evidence.score, default=None)
    # A page often shows the first few courses and holds them all as JSON.
    if shown and (not found or found.evidence.score <= 1.1 * shown.evidence.score):
        found = shown
    items = [item.node for item in scope.items(str(shown.layout.item))] if shown else []
    if course := single_course(page, items, found.evidence.names if found else []):
        raise _one_course(course)
    if (stated := find_stated_list(scope)) and (not found or stated.count > found.count):
        return stated
    if not (found := found or find_dropdown_list(scope)):
        raise NoList(why_no_list(page))
    return found


def find_dropdown_list(page: Scope) -> Found | None:
    return max(_lists(page), key=lambda found: found.evidence.score, default=None)


def _one_course(name: str) -> BadInput:
    return BadInput(f"This is the page of one course, “{name[:100]}”. Give the address of the list that it is on.")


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
