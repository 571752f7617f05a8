"""Learns pages that offer a course in several ways, such as a table with a row for each study mode."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lxml.html import HtmlElement

from matching.fields.field import Field
from scraping.config.schema import Detail, FieldLocators, Locator
from scraping.detect.css import classes, selector_for
from scraping.detect.lists.strays import without_strays
from scraping.errors import ScrapeError
from scraping.extract.locators import Row, read_rows
from scraping.learn.agreement import LONGEST_TEXT, Agreement, Fit, ValueRead
from scraping.learn.candidates.patterns import mentions
from scraping.learn.choice import ChosenLocator, choose
from scraping.learn.example import Example
from scraping.page.text import short_text

MOST_OPTIONS = 12
MOST_TRIED = 3


class Options(NamedTuple):
    detail: Detail
    choices: dict[str, ChosenLocator]


def rows_on(page: Example, detail: Detail) -> list[Row]:
    """The listings that the page gives, as a scrape reads them."""
    try:
        items = page.scope.items(detail.item) if detail.item else [page.scope]
        rows = [row for row in read_rows(items, detail.fields.given()) if row]
        stated = [] if detail.item else page.scope.stated_courses(every_one=False)
    except ScrapeError:
        return []
    return [instance | row for row in rows or [{}] for instance in stated or [{}]]


def learn_options(detail: Detail, fields: Sequence[Field], pages: Sequence[Example]) -> Options | None:
    """None unless known courses have several listings, and the pages can be read for each of them."""
    several = [page for page in pages if page.known.count_options(page.course) > 1]
    varying = [field for field in fields if field.name != "intake" and any(len(p.wordings(field)) > 1 for p in several)]
    if len(several) < 2 or not varying:
        return None
    found = [_judged(detail, fields, pages)]
    if not pages[0].scope.is_json:
        found += [_judged(_with_item(detail, item, fields, pages), fields, pages) for item in _items(several, varying)]
    fitting = [each for each in found if any(field.name in each.choices for field in varying)]
    return max(fitting, key=lambda each: sum(one.agreement.score for one in each.choices.values()), default=None)


def _judged(detail: Detail, fields: Sequence[Field], pages: Sequence[Example]) -> Options:
    rows = {page: rows_on(page, detail) for page in pages}
    choices = {}
    for field in fields:
        agreement = Agreement.of([_together(page, field, rows[page]) for page in pages if page.wordings(field)])
        if agreement.is_supported:
            choices[field.name] = ChosenLocator(detail.fields.given().get(field.name), agreement)
    return Options(detail, choices)


def _together(page: Example, field: Field, rows: Sequence[Row]) -> ValueRead:
    """The page agrees if each of its rows does, and they give as many values as are known."""
    readings = [page.compare(field, text) for text in dict.fromkeys(row.get(field.name, "") for row in rows) if text]
    if not readings:
        return ValueRead("", Fit.BLANK)
    if field.name == "intake":
        return page.compare(field, "; ".join(reading.text for reading in readings))
    is_whole = len(readings) >= len({field.key(wording) for wording in page.wordings(field)})
    if not (is_whole and all(reading.fits for reading in readings)):
        return ValueRead(readings[0].text, Fit.OTHER)
    return max(readings, key=lambda reading: reading.fit is Fit.LATER)


def _items(pages: Sequence[Example], varying: Sequence[Field]) -> list[str]:
    """Selectors for the sets of like elements that each hold one of a course's values."""
    votes: Counter[str] = Counter()
    for page in pages[:4]:
        for options in _sets_of_like_elements(page):
            texts = [short_text(option, LONGEST_TEXT) or "" for option in options]
            holding = [
                option
                for option, text in zip(options, texts, strict=True)
                if text and all(mentions(page, field, text) for field in varying[-2:] if page.wordings(field))
            ]
            if len(holding) == page.known.count_options(page.course):
                votes[without_strays(selector_for(options), options, has_links=False)] += 1
    return [selector for selector, _ in votes.most_common(MOST_TRIED)]


def _sets_of_like_elements(page: Example) -> Iterator[list[HtmlElement]]:
    for parent in page.content:
        kinds = Counter((child.tag, classes(child)[:1]) for child in parent.iterchildren("*"))
        for kind, count in kinds.items():
            if 1 < count <= MOST_OPTIONS:
                yield [child for child in parent.iterchildren(kind[0]) if classes(child)[:1] == kind[1]]


def _with_item(detail: Detail, item: str, fields: Sequence[Field], pages: Sequence[Example]) -> Detail:
    """A value that is the same for all the options may stand elsewhere on the page."""
    options = [Example(scope, page.course, page.known) for page in pages for scope in page.scope.items(item)]
    locators: dict[str, Locator] = {}
    for field in fields:
        choice = choose(field, options)
        if not isinstance(choice, ChosenLocator):
            choice = choose(field, pages, allowed=_starts_at_the_page)
            if isinstance(choice, ChosenLocator) and choice.locator:
                choice = choice._replace(locator=_from_the_top(choice.locator))
        if isinstance(choice, ChosenLocator) and choice.locator:
            locators[field.name] = choice.locator
    if detail.fields.name:
        locators["name"] = Locator(select="//h1")
    return detail.model_copy(update={"item": item, "fields": FieldLocators(**locators)})


def _starts_at_the_page(locator: Locator) -> bool:
    """Only XPath can reach from an item to the rest of its page."""
    return (locator.select or "").startswith(".//")


def _from_the_top(locator: Locator) -> Locator:
    if locator.first:
        return Locator(first=tuple(map(_from_the_top, locator.first)))
    return locator.model_copy(update={"select": str(locator.select).removeprefix(".")})
