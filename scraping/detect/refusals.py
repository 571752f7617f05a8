"""Says why a page gives no source."""

import re
from collections.abc import Sequence

from lxml.html import HtmlElement

from scraping.extract import vocabulary as words
from scraping.extract.facts import PageFacts
from scraping.extract.locators import Scope
from scraping.extract.score import ENOUGH
from scraping.extract.topics import FACTS, names_fact, sought_fields
from scraping.extract.values import could_be, could_be_name
from scraping.extract.vocabulary import has_award, plain, share
from scraping.page.schema_org import course_facts
from scraping.page.text import text_of
from scraping.web.page import Page

_PLURAL = re.compile(
    r"\b(?:courses|program(?:me)?s|degrees|modules|majors|subjects|masters(?! (?:in|of))|studiengange|formations|cursos"
    r"|grados|corsi|opleidingen|a z|search|results)\b"
)
_FILLED_BY_SCRIPT = re.compile(r"\b(?:app|root|next|nuxt|results?|finder|search app|loading|spinner|course list)\b")
_WAITING = re.compile(r"\{\{|\bloading\b|(?:enable|requires?) javascript|javascript (?:is|must)", re.IGNORECASE)
_OWN_TEXT = "//body//text()[not(ancestor::script | ancestor::style | ancestor::a | ancestor::nav | ancestor::footer)]"


def single_course(page: Page, items: Sequence[HtmlElement], names: Sequence[str]) -> str:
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


def single_record(reply: Scope) -> str:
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
            field
            for field in FACTS
            for name, text in texts.items()
            if names_fact(field, name) and could_be(field, text)
        }
        if names and (len(facts) > 1 or key.lower() in ("course", "programme", "program")):
            return names[0]
    return ""


def why_no_list(page: Page) -> str:
    if _needs_browser(page.html):
        return (
            "This page needs a browser: it has no course list until its scripts have run. Give the address of the "
            "JSON that it loads (see the Network tab of your browser's tools), or write a source with `browser: true`."
        )
    return f"No list of courses was found at {page.url}. Give the address of a page that lists them, such as an A-Z."


def _needs_browser(root: HtmlElement) -> bool:
    if not root.xpath("//script[not(contains(@type, 'json'))]"):
        return False
    text = " ".join(" ".join(root.xpath(_OWN_TEXT)).split())
    empty = root.xpath("//body//*[self::div or self::main or self::ul or self::tbody][not(*)][not(normalize-space())]")
    has_mount = any(_FILLED_BY_SCRIPT.search(plain(f"{each.get('id', '')} {each.get('class', '')}")) for each in empty)
    return len(text) < 200 or (len(text) < 2000 and (has_mount or bool(_WAITING.search(text))))
