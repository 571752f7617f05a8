"""Reads the whole list, and picks the known courses from which to learn."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from matching.model.evidence import Step
from scraping.config.schema import Detail, Locator
from scraping.config.source import SCHEMA_ORG, Source
from scraping.detect.lists.evidence import sample
from scraping.errors import PageFailed, PageRefused
from scraping.extract.locators import Row, Scope, open_page, read_rows
from scraping.learn.known import KnownCourses
from scraping.learn.pages import RememberingScraper

PAGES = 20
ITEMS = 40
MOST_FAILURES = 4
READ_PAGES = "Compare the courses' pages"


class CoursePlace(NamedTuple):
    """Where a course is described: its item in the list, or its own page."""

    scope: Scope
    course: str
    """Blank if it is not a known one."""


@dataclass(frozen=True)
class ListSample:
    entries: list[Row]
    """Everything on the list."""
    stated_total: int
    rows: dict[str, Row]
    """The entry of each known course."""
    scopes: list[Scope]
    """The items on the first pages."""
    items: list[CoursePlace]

    def read(self, course: str, source: Source) -> Row:
        """What another version of the source reads from the course's item."""
        scopes = [item.scope for item in self.items if item.course == course][:1]
        return next(iter(read_rows(scopes, source.fields.given())), self.rows.get(course, {}))


def sample_list(pages: RememberingScraper, source: Source, known: KnownCourses) -> ListSample:
    """Raises ScrapeError if any page of the list fails."""
    parts = pages.read_list(source)
    entries = [row for part in parts for row in part.rows]
    totals = [part.stated_total for part in parts if part.stated_total is not None]
    rows = {course: row for row in reversed(entries) if (course := _identify(row, known))}
    scopes: list[Scope] = []
    if source.kind in ("html", "json") and source.item != SCHEMA_ORG:
        for page in pages.latest:
            with suppress(PageFailed):  # A numbered list may end in an error page.
                scopes += open_page(page, source, source.declared).items(str(source.item))
    basics = {name: locator for name, locator in source.fields.given().items() if name in ("name", "url")}
    courses = [_identify(row, known) for row in read_rows(scopes, basics)]
    items = [CoursePlace(scope, course) for scope, course in zip(scopes, courses, strict=True) if course]
    return ListSample(entries, sum(totals), dict(reversed(rows.items())), scopes, sample(items, ITEMS))


def sample_pages(
    pages: RememberingScraper,
    source: Source,
    listed: ListSample,
    known: KnownCourses,
    on_step: Callable[[Step], None],
) -> list[CoursePlace]:
    """Gives up early on a site whose pages fail, and raises ScrapeError if that is because it turns us away."""
    detail = source.detail or Detail()
    courses = {_link_of(listed.rows[course]): course for course in _most_telling(list(listed.rows), known)}
    if source.names_on_detail_pages and len(courses) < PAGES:
        courses = dict.fromkeys(map(_link_of, sample(listed.entries, PAGES - len(courses))), "") | courses
    courses.pop("", None)
    places: list[CoursePlace] = []
    failures: list[PageFailed] = []
    for number, (link, course) in enumerate(courses.items()):
        on_step(Step(READ_PAGES, "running", f"{number} of {len(courses)}", number, len(courses)))
        try:
            scope = open_page(pages.page(link, source, detail), detail, source.declared)
        except PageFailed as failure:
            failures.append(failure)
            if len(failures) >= MOST_FAILURES and len(failures) > len(places):
                break
            continue
        places.append(CoursePlace(scope, course or known.named(_name_on(scope, detail))))
    if len(refusals := [each for each in failures if isinstance(each, PageRefused)]) > len(places):
        raise refusals[0]
    if courses:
        on_step(Step(READ_PAGES, "passed", f"{len(places)} read"))
    return places


def _identify(row: Row, known: KnownCourses) -> str:
    return known.identify(row.get("name", ""), row.get("url", ""))


def _link_of(row: Row) -> str:
    return (row.get("detail") or row.get("url", "")).partition("#")[0]


def _name_on(page: Scope, detail: Detail) -> str:
    if detail.fields.name or not page.is_json:
        return page.text(detail.fields.name or Locator(select="h1"))
    return ""


def _most_telling(courses: Sequence[str], known: KnownCourses) -> list[str]:
    """Spread over the list, with some for each field that few courses have, and some whose value is unusual."""
    chosen: list[str] = []
    for field in known.fields:
        by_value = {field.key(values[0]): course for course in courses if (values := known.values(course, field))}
        having = [course for course in courses if known.values(course, field)]
        chosen += [*sample(list(by_value.values()), 3), *sample(having, 3)]
    spread = list(dict.fromkeys([*chosen, *sample(courses, PAGES), *courses[:PAGES]]))[:PAGES]
    return [course for course in courses if course in spread]
