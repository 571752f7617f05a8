"""Reads one page with no server, for cases that are too many to scrape."""

from matching.fields.field import Offering
from matching.fields.reading.fees import read_fee
from matching.fields.reading.intakes import read_intakes
from matching.fields.registry import BUILT_IN
from scraping.config.schema import Locator
from scraping.extract.locators import Scope, read_options
from scraping.extract.quotes import PageWords, quotes_in
from scraping.page.schema_org import course_facts, courses_in
from scraping.page.styles import apply_style_sheets, condense_style_sheet
from scraping.page.text import text_of
from scraping.page.tree import parse_html
from scraping.web.page import Page


def value_on(html, *, item="html", **locator):
    """What a locator, such as `label="Fee"`, reads in the page's first item."""
    return _scope(html).items(item)[0].text(Locator(**locator))


def row_on(html, *, item="html", **locators):
    """The first listing that locators, given by field, read in the page's first item."""
    return read_options(_scope(html).items(item)[:1], {name: Locator(**way) for name, way in locators.items()})[0]


def text_with_linked_sheet(html, css):
    root = parse_html(html)
    apply_style_sheets(root, [condense_style_sheet(css)])
    return text_of(root)


def amounts_in(fee):
    """What the money kind reads from a listing's wording."""
    return read_fee(fee).amounts


def intakes_in(intake):
    return list(map(str, read_intakes(intake)))


def is_fee_change(stored, site, intake):
    return BUILT_IN["fee"].is_change(stored, site, Offering(intake))


def caution_on_fee(stored, site):
    return BUILT_IN["fee"].doubt(stored, site)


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
