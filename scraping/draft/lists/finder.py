"""Chooses the list of courses on one page, or raises BadInput, saying why there is none."""

import re
from collections.abc import Iterator, Sequence

from lxml.html import HtmlElement

from matching.errors import BadInput
from scraping.config.schema import FieldLocators, Layout, Locator
from scraping.draft.known import KnownCourses
from scraping.draft.lists.evidence import Evidence, Found, with_most_known
from scraping.draft.lists.html_lists import find_html_list
from scraping.draft.lists.json_lists import embedded_lists, find_json_list, find_stated_list
from scraping.extract import vocabulary as words
from scraping.extract.candidates import could_hold
from scraping.extract.facts import PageFacts
from scraping.extract.locators import Scope, open_page
from scraping.extract.score import ENOUGH
from scraping.extract.topics import names_fact, sought_fields
from scraping.extract.values import could_be_name, is_bare_award
from scraping.extract.vocabulary import has_award, plain, share
from scraping.page.schema_org import course_facts
from scraping.page.text import text_of
from scraping.web.page import Page

FEWEST_OPTIONS = 6

_PLURAL = re.compile(
    r"\b(?:courses|program(?:me)?s|degrees|modules|majors|subjects|masters(?! (?:in|of))|studiengange|formations|cursos"
    r"|grados|corsi|opleidingen|a z|search|results)\b"
)
_FILLED_BY_SCRIPT = re.compile(r"\b(?:app|root|next|nuxt|results?|finder|search app|loading|spinner|course list)\b")
_WAITING = re.compile(r"\{\{|\bloading\b|(?:enable|requires?) javascript|javascript (?:is|must)", re.IGNORECASE)
_OWN_TEXT = "//body//text()[not(ancestor::script | ancestor::style | ancestor::a | ancestor::nav | ancestor::footer)]"


class NoList(BadInput):
    """The page is neither a list nor one course's, so it may be an index."""


def list_in_json(page: Page, known: KnownCourses) -> Found:
    reply = open_page(page, Layout(kind="json"))
    stated = find_stated_list(reply)
    if course := _single_record(reply):
        raise _one_course(course)
    found = find_json_list(reply, known, is_whole_reply=True)
    if stated and (not found or stated.count >= found.count):
        return stated
    if found:
        return found
    if complaint := reply.complaint():
        raise BadInput(f"{page.url} answered with a message in place of courses: “{complaint}”")
    raise BadInput(f"The JSON at {page.url} holds no list of courses.")


def list_in_html(page: Page, known: KnownCourses) -> Found:
    scope = open_page(page, Layout())
    shown = find_html_list(scope, page.url, known)
    lists = with_most_known([*filter(None, [shown]), *embedded_lists(page, known)], lambda each: each.evidence.known)
    # A page often shows the first few courses and holds them all as JSON. Of equals, what it shows is taken.
    found = max(lists, key=lambda each: each.evidence.score * (1.1 if each is shown else 1), default=None)
    items = [item.node for item in scope.items(str(shown.layout.item))] if shown else []
    is_known_list = found and found.evidence.is_mostly_known
    if not is_known_list and (course := _single_course(page, items, found.evidence.names if found else [])):
        raise _one_course(course)
    if (stated := find_stated_list(scope)) and (not found or stated.count > found.count):
        return stated
    if not (found := found or max(_dropdown_lists(scope), key=lambda each: each.evidence.score, default=None)):
        raise NoList(_why_no_list(page))
    return found


def needs_browser(page: Page) -> bool:
    """Whether it looks like a page that its scripts have yet to fill."""
    root = page.html
    if not root.xpath("//script[not(contains(@type, 'json'))]"):
        return False
    text = " ".join(" ".join(root.xpath(_OWN_TEXT)).split())
    empty = root.xpath("//body//*[self::div or self::main or self::ul or self::tbody][not(*)][not(normalize-space())]")
    has_mount = any(_FILLED_BY_SCRIPT.search(plain(f"{each.get('id', '')} {each.get('class', '')}")) for each in empty)
    return len(text) < 200 or (len(text) < 2000 and (has_mount or bool(_WAITING.search(text))))


def _one_course(name: str) -> BadInput:
    return BadInput(f"This is the page of one course, “{name[:100]}”. Give the address of the list that it is on.")


def _dropdown_lists(page: Scope) -> Iterator[Found]:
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


def _single_course(page: Page, items: Sequence[HtmlElement], names: Sequence[str]) -> str:
    """The course's name, if this is one course's page. Its modules or related courses would pass for a list."""
    title = next(filter(None, map(text_of, page.html.iter("h1"))), "")
    if (
        not title
        or _PLURAL.search(plain(title))
        or title in names[:1]
        or (len(names) > 12 and share(has_award, names) > 0.5)
    ):
        return ""
    if {course.get("name") for course in course_facts(page.html)} == {title}:
        return title
    if words.COURSES.search(plain(title)) and not (has_award(title) or words.SUBJECTS.search(plain(title))):
        return ""  # "Find a course", over filters that look like facts.
    in_items = plain(" ".join(map(text_of, items[:5])))
    course = PageFacts(page.html)
    stated = [
        field.name
        for field in sought_fields()
        if any(each.score >= ENOUGH and plain(each.name) not in in_items for each in course.scored(field))
    ]
    signs = len(stated)
    if has_award(title):
        signs += 1
    if words.SUBJECTS.search(plain(title)):
        signs += 1
    has_own_facts = not {"duration", "fee"}.isdisjoint(stated)
    return title if has_own_facts and signs >= 3 and len(names) < 60 else ""


def _single_record(reply: Scope) -> str:
    """The course's name, if a JSON reply describes one course. Its options or modules would pass for a list."""
    if len(stated := {course.get("name", "") for course in reply.stated_courses()}) == 1:
        return stated.pop()
    top = reply.node if isinstance(reply.node, dict) else {}
    for key, record in [("", top), *top.items()]:
        texts = (
            {name: text for name, text in record.items() if isinstance(text, str)} if isinstance(record, dict) else {}
        )
        names = [text for name, text in texts.items() if words.NAME.search(plain(name)) and could_be_name(text)]
        facts = {
            field.name
            for field in sought_fields()
            for name, text in texts.items()
            if names_fact(field.name, name) and could_hold(field, text)
        }
        if names and (len(facts) > 1 or key.lower() in ("course", "programme", "program")):
            return names[0]
    return ""


def _why_no_list(page: Page) -> str:
    if not page.is_rendered and needs_browser(page):
        return (
            "This page needs a browser: it has no course list until its scripts have run. Install Chromium and "
            "'intake-watcher[browser]', or give the address of the JSON that it loads (see the Network tab of your "
            "browser's tools)."
        )
    return f"No list of courses was found at {page.url}. Give the address of a page that lists them, such as an A-Z."
