"""Reads one page with no server, for cases that are too many to scrape."""

from scraping.config.schema import Locator
from scraping.extract.locators import Scope, read_options
from scraping.extract.quotes import PageWords, quotes_in
from scraping.page.schema_org import course_facts, courses_in
from scraping.web.page import Page


def value_on(html, *, item="html", **locator):
    """What a locator, such as `label="Fee"`, reads in the page's first item."""
    return _scope(html).items(item)[0].text(Locator(**locator))


def row_on(html, *, item="html", **locators):
    """The first listing that locators, given by field, read in the page's first item."""
    return read_options(_scope(html).items(item)[:1], {name: Locator(**way) for name, way in locators.items()})[0]


def quote_on(html, field, wording):
    """The words around a value."""
    words = PageWords(_scope(html), without_secrets=str)
    return quotes_in(words.quote({field: wording}, [field])).get(field, "")


def stated_courses(page):
    """The schema.org courses in a page's markup, or in parsed JSON-LD."""
    return course_facts(_scope(page).node) if isinstance(page, str) else courses_in(page)


def _scope(html):
    page = Page("https://northfield.example/", html.encode(), "text/html; charset=utf-8")
    return Scope(page.html, False, page.url)
