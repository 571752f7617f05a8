"""Chooses the list of courses on one page, or raises BadInput, saying why there is none."""

from matching.errors import BadInput
from scraping.config.sections import Layout
from scraping.detect.lists.dropdowns import find_dropdown_list
from scraping.detect.lists.embedded import embedded_lists
from scraping.detect.lists.evidence import Found
from scraping.detect.lists.html_lists import find_html_list
from scraping.detect.lists.json_lists import find_json_list, find_stated_list
from scraping.detect.refusals import single_course, single_record, why_no_list
from scraping.extract.locators import open_page
from scraping.web.page import Page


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


def _one_course(name: str) -> BadInput:
    return BadInput(f"This is the page of one course, “{name[:100]}”. Give the address of the list that it is on.")
