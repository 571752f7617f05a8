"""Picks the courses from which a draft is made and on which it is tried, and reads their items and pages."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from matching.model.evidence import Step
from matching.model.learning import CourseLink
from scraping.config.schema import Detail, Locator
from scraping.config.source import SCHEMA_ORG, Source
from scraping.crawl.details import by_detail_page
from scraping.crawl.outcome import Scrape
from scraping.crawl.scraper import READERS, replay
from scraping.draft.known import KnownCourses
from scraping.draft.lists.evidence import sample
from scraping.draft.site import Site
from scraping.errors import PageFailed, PageRefused
from scraping.extract.locators import Row, Scope, open_page, read_rows
from scraping.web.addresses import host_of
from scraping.web.page import Page

FEW_PAGES = 4
"""Enough to see what a site's pages say."""
PAGES = 20
"""Enough to see how far they agree with known values."""
ITEMS = 40
READ_PAGES = "Read the courses' pages"


class CoursePlace(NamedTuple):
    """Where a course is described: its item in the list, or its own page."""

    scope: Scope
    link: CourseLink
    course: str
    """Blank if it is not a known one."""


class SiteSample:
    """`entries` are what the site's source reads from the list, or from its start, and `pages` are where."""

    def __init__(
        self,
        site: Site,
        known: KnownCourses,
        entries: list[Row],
        pages: Sequence[Page],
        on_step: Callable[[Step], None],
    ) -> None:
        self._site, self._known, self._on_step = site, known, on_step
        self.entries = entries
        self.rows = {course: row for row in entries if (course := self._identify(row))}
        """The entry of each known course."""
        self.found = len(self.rows)
        """How many of the known courses it lists."""
        self.items = self._items_on(pages)
        self.warnings: list[str] = []
        self._pages: dict[str, CoursePlace | PageFailed] = {}

    @classmethod
    def of_whole_list(cls, site: Site, known: KnownCourses, on_step: Callable[[Step], None]) -> "SiteSample":
        """Raises ScrapeError if any page of the list fails."""
        source = site.source
        entries = [row for url in source.url for part in READERS[source.kind](site, source, url) for row in part.rows]
        return cls(site, known, entries, site.pages_read, on_step)

    @property
    def listed(self) -> int:
        """How many different courses."""
        return len({row.get("name") or row.get("url") for row in self.entries})

    def pages(self, most: int = PAGES) -> list[CoursePlace]:
        """Gives up early on a site whose pages fail. If learning needs them and is turned away, it raises."""
        rows = sample(self._rows_with_pages(), most)
        places: list[CoursePlace] = []
        failures: list[PageFailed] = []
        is_news = any(_link_of(row) not in self._pages for row in rows)
        for number, row in enumerate(rows):
            if len(failures) >= max(2, most / 5) and len(failures) > len(places):
                break
            if _link_of(row) not in self._pages:
                self._on_step(Step(READ_PAGES, "running", f"{number} of {len(rows)}", number, len(rows)))
                self._pages[_link_of(row)] = self._read(row)
            page = self._pages[_link_of(row)]
            if isinstance(page, PageFailed):
                failures.append(page)
            else:
                places.append(page)
        if self.found and len(refusals := [each for each in failures if isinstance(each, PageRefused)]) > len(places):
            raise refusals[0]
        if failures and not places:
            self.warnings = [f"no course's page could be read for its facts: {failures[0]}."]
        if is_news:
            self._on_step(Step(READ_PAGES, "passed", f"{len(places)} read"))
        return places

    def read_names_from_pages(self, name: Locator) -> None:
        """If the list itself showed few of the known courses, how many it has is then estimated from these pages."""
        for link, page in self._pages.items():
            if isinstance(page, CoursePlace):
                own = page.link._replace(name=page.scope.text(name))
                self._pages[link] = CoursePlace(page.scope, own, self._known.identify(*own))
        pages = [page for page in self._pages.values() if isinstance(page, CoursePlace)]
        if pages and self.found < len(self._known) / 2:
            estimate = self.listed * sum(bool(page.course) for page in pages) // len(pages)
            self.found = min(len(self._known), estimate)

    def scrape(self, source: Source) -> Scrape:
        """A real scrape of the sampled pages. If the source reads only the list, that is all of its courses."""
        if not source.detail:
            return replay(source, self._site.get, None)
        self.pages()
        return replay(source, self._site.get, lambda row: _link_of(row) in self._pages or not _link_of(row))

    def _identify(self, row: Row) -> str:
        return self._known.identify(row.get("name", ""), row.get("url", ""))

    def _items_on(self, pages: Sequence[Page]) -> list[CoursePlace]:
        source = self._site.source
        scopes: list[Scope] = []
        for page in pages if source.kind in ("html", "json") and source.item != SCHEMA_ORG else ():
            with suppress(PageFailed):  # A numbered list may end in an error page.
                scopes += open_page(page, source, source.declared).items(str(source.item))
        basics = {name: locator for name, locator in source.fields.given().items() if name in ("name", "url")}
        items = [
            CoursePlace(scope, CourseLink(row.get("name", ""), row.get("url", "")), self._identify(row))
            for scope, row in zip(scopes, read_rows(scopes, basics), strict=True)
            if row
        ]
        known = sample([item for item in items if item.course], ITEMS)
        return known + sample([item for item in items if not item.course], max(FEW_PAGES - len(known), 0))

    def _rows_with_pages(self) -> list[Row]:
        """The known courses, and others if those are few. Where the list has no names, any may be a known one."""
        linked = [row for row in self.entries if _link_of(row)]
        on_site = [row for row in linked if self._site.has(_link_of(row))]
        if linked and not on_site:
            self.warnings = [
                f"the courses' pages are on another site, {host_of(_link_of(linked[0]))}, and were not read. "
                "To read facts there, add it to `hosts` and add `detail`."
            ]
        by_course: dict[str, dict[str, Row]] = defaultdict(dict)
        for row in on_site:
            by_course[self._identify(row)].setdefault(_link_of(row), row)
        rows: dict[str, Row] = {}
        for course in self._most_telling():
            # A course is taken with all of its pages, or its other listings would look deleted in the trial.
            if len(rows | by_course[course]) <= PAGES:
                rows |= by_course[course]
        may_be_known = self._known and (self._site.source.names_on_detail_pages or not self.rows)
        others = [row for link, row in by_course[""].items() if link not in rows]
        return [*rows.values(), *sample(others, (PAGES if may_be_known else FEW_PAGES) - len(rows))]

    def _most_telling(self) -> list[str]:
        """Spread over the list, with some for each field that few courses have, and some whose value is unusual."""
        courses, known = list(self.rows), self._known
        chosen: list[str] = []
        for field in known.fields:
            having = {course: values for course in courses if (values := known.values(course, field))}
            by_value = {field.key(values[0]): course for course, values in having.items()}
            chosen += [*sample(list(by_value.values()), 3), *sample(list(having), 3)]
        spread = list(dict.fromkeys([*chosen, *sample(courses, PAGES), *courses[:PAGES]]))[:PAGES]
        return [course for course in courses if course in spread]

    def _read(self, row: Row) -> CoursePlace | PageFailed:
        source, link = self._site.source, _link_of(row)
        detail = source.detail or Detail()
        try:
            scope = open_page(self._site.page(link, detail), detail, source.declared)
        except PageFailed as failure:
            return failure
        name = scope.text(detail.fields.name) if detail.fields.name else row.get("name", "")
        return CoursePlace(scope, CourseLink(name, link), self._identify(row) or self._known.named(name))


def _link_of(row: Row) -> str:
    [link] = by_detail_page([row])
    return link
