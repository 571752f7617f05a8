"""Completes a list's rows from each course's own page."""

import re
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple
from urllib.parse import urlsplit

from matching.fields.vocabulary import audiences_in
from matching.model.listing import Note
from matching.rules import Rules
from scraping.config.schema import Detail, Locator
from scraping.config.source import Source
from scraping.crawl.cache import ParsedPage
from scraping.crawl.identity import Landing, Likeness, foreign_pages, headings_in, likeness_of, likeness_on
from scraping.crawl.reader import Fetched, ScrapeReader
from scraping.errors import PageFailed, PageMissing, PageRefused
from scraping.extract.headings import is_not_a_course
from scraping.extract.locators import Row, Scope, open_page, read_options
from scraping.extract.quotes import PageWords, values_in
from scraping.web.fetcher import Request
from scraping.web.page import Page
from scraping.web.secrets import Echoes

MOST_REFUSALS = 10
"""In a row. A site that has begun to block us is not asked for thousands more pages."""
MOST_LISTINGS = 10_000
FEWEST_SHARING_A_HEADING = 5
GATHERING_SECONDS = 0.2
"""Handing a page to a worker costs as much as parsing it, so pages that arrive within this time go together."""
MOST_TOGETHER = 48
MOST_BYTES_TOGETHER = 2_500_000
"""They share one worker's memory and one time limit."""

_ANCHOR = re.compile(r"#[^/!=]*$")
"""A place within a page. A fragment such as #/course/12 is a page of its own."""


class Completed(NamedTuple):
    link: str
    rows: list[Row]
    failure: str = ""
    was_refused: bool = False
    landing: Landing | None = None


def by_detail_page(rows: list[Row]) -> dict[str, list[Row]]:
    """Rows that share a page are completed by one request. Those with no link are under ""."""
    pages = defaultdict(list)
    for row in rows:
        pages[_ANCHOR.sub("", row.get("detail") or row.get("url", ""))].append(row)
    return pages


def unknown(row: Row) -> Row:
    return row | {"note": Note.UNKNOWN}


def disowned(done: dict[str, Completed], pages: dict[str, list[Row]], rules: Rules) -> dict[str, Completed]:
    """Those that prove not to be their course's own page, as failures. `pages` has the rows of the whole list."""
    landings = {link: page.landing for link, page in done.items() if page.landing}
    reasons = foreign_pages(landings, {link: _names(rows) for link, rows in pages.items()}, rules)
    return {link: _failed(link, pages[link], PageMissing(link, reason)) for link, reason in reasons.items()}


def site_heading(pages: list[Completed]) -> str:
    """A name that most detail pages share is the site's own heading, and no course."""
    names = Counter(name for page in pages for name in {row.get("name", "") for row in page.rows} if name)
    name, count = names.most_common(1)[0] if names else ("", 0)
    return name if count >= FEWEST_SHARING_A_HEADING and count > len(pages) / 2 else ""


class DetailPages:
    def __init__(self, reader: ScrapeReader, source: Source, detail: Detail, connections: int) -> None:
        self._reader = reader
        self._detail = detail
        self._parser = _DetailParser(detail, source.url, source.rules(), reader.quoting)
        self._connections, self._is_paced = connections, source.delay > 0
        self._refusals = 0
        self._lock = threading.Lock()

    def complete(self, pages: dict[str, list[Row]]) -> Generator[Completed, None, None]:
        """In the list's order. A page that fails leaves its rows as they were, noted as unknown."""
        if self._reader.cache:
            self._reader.cache.load((Request(link), _listed_values(rows)) for link, rows in pages.items())
        if self._detail.browser:
            for link in pages:
                yield from self._complete([link], pages)
            return
        # Each thread takes a few links at a time, if there are so many that none is then left idle for long.
        links, share = list(pages), len(pages) // (self._connections * 8)
        size = 1 if self._is_paced else max(1, min(share, MOST_TOGETHER))
        shares = [links[start : start + size] for start in range(0, len(links), size)]
        pool = ThreadPoolExecutor(self._connections, thread_name_prefix="detail")
        try:
            for completed in pool.map(partial(self._complete, pages=pages), shares):
                yield from completed
        except BaseException:
            self._reader.allowance.stop("The scrape was stopped")
            raise
        finally:
            pool.shutdown(cancel_futures=True)

    def _complete(self, links: list[str], pages: dict[str, list[Row]]) -> list[Completed]:
        completed: list[Completed] = []
        while len(completed) < len(links):
            rest = links[len(completed) :]
            for link, outcome in zip(rest, self._read_next(rest, pages), strict=False):
                completed.append(self._completed(link, pages[link], outcome))
        return completed

    def _read_next(self, links: list[str], pages: dict[str, list[Row]]) -> list[ParsedPage | PageFailed]:
        """The first page, and those that arrive straight after it. While the site refuses us, one at a time."""
        fetched: list[Fetched] = []
        until, size = time.monotonic() + GATHERING_SECONDS, 0
        for link in links:
            parse = partial(self._parser.parse, link=link, rows=pages[link])
            try:
                fetched.append(self._reader.fetch(Request(link), self._detail, parse, _listed_values(pages[link])))
            except PageFailed as failure:
                return [*self._reader.read_together(fetched), failure]
            size += len(fetched[-1].page.body)
            if self._refusals or size > MOST_BYTES_TOGETHER or time.monotonic() > until:
                break
        return self._reader.read_together(fetched)

    def _completed(self, link: str, rows: list[Row], outcome: ParsedPage | PageFailed) -> Completed:
        if isinstance(outcome, ParsedPage):
            self._refusals = 0
            facts = " ".join(_facts(outcome.rows, rows))
            return Completed(
                link, outcome.rows, landing=Landing(outcome.url, outcome.headings, outcome.likeness, facts)
            )
        if isinstance(outcome, PageRefused):
            self._count_refusal(outcome)
        return _failed(link, rows, outcome)

    def _count_refusal(self, failure: PageRefused) -> None:
        with self._lock:
            self._refusals += 1
            if self._refusals >= MOST_REFUSALS:
                self._reader.allowance.stop(f"{MOST_REFUSALS} detail pages in a row were refused: {failure}")


class _DetailParser:
    """The part that goes to a worker."""

    def __init__(self, detail: Detail, list_urls: tuple[str, ...], rules: Rules, quoting: Echoes | None) -> None:
        self._detail = detail
        self._values = detail.fields.given()
        self._list_urls = list_urls
        self._rules, self._fields = rules, rules.declared
        self._quoting = quoting

    def parse(self, page: Page, link: str, rows: list[Row]) -> ParsedPage:
        self._check_landing(link, page)
        scope = open_page(page, self._detail, self._fields)
        completed, has_facts = self._read(scope, page.url, rows)
        headings, likeness = self._likeness(page, _names(rows), _facts(completed, rows) if has_facts else [])
        is_sound = bool(scope.node) and not scope.complaint() if scope.is_json else likeness > Likeness.NONE
        if not (has_facts or is_sound):
            raise PageMissing(page.url, "shows neither the course's name nor any of its facts")
        self._check_names(page.url, completed)
        if self._quoting:
            completed = self._with_quotes(completed, rows, PageWords(scope, self._quoting.hide_in_text))
        return ParsedPage(page.url, completed, headings=headings, likeness=int(likeness))

    def _likeness(self, page: Page, names: list[str], facts: list[str]) -> tuple[list[str], Likeness]:
        if self._detail.kind == "html":
            return likeness_on(page.html, page.url, names, facts, self._rules)
        headings = headings_in(page.json)
        if not (names and headings):
            return headings, Likeness.LOOSE if names else Likeness.CLOSE
        return headings, max(likeness_of(name, [each], self._rules) for name in names for each in headings)

    def _check_landing(self, link: str, page: Page) -> None:
        if page.url != link.partition("#")[0]:
            landed = urlsplit(page.url)
            if page.url in self._list_urls or (landed.path in ("", "/") and not landed.query):
                raise PageMissing(link, f"redirects to {page.url}, which is no course's page")

    def _read(self, scope: Scope, url: str, rows: list[Row]) -> tuple[list[Row], bool]:
        """The completed rows, and whether the page gave them anything."""
        items = scope.items(self._detail.item) if self._detail.item else [scope]
        found = read_options(items, self._values, self._fields.links)
        stated = [] if self._detail.item else scope.stated_courses(every_one=False)
        if "fee" not in self._values:
            stated = _with_every_audiences_fee(stated, scope)
        if len(rows) * max(len(found), len(stated)) > MOST_LISTINGS:
            raise PageFailed(url, f"gives more than {MOST_LISTINGS:,} listings")
        completed, has_facts = [], self._says_something(found)
        for row in rows:
            instances = _instances_of(row | (found[0] if found else {}), stated)
            has_facts = has_facts or bool(instances)
            completed += [instance | row | facts for facts in found or [{}] for instance in instances or [{}]]
        return completed, has_facts

    def _check_names(self, url: str, completed: list[Row]) -> None:
        for row in completed:
            if "name" not in row:
                raise PageFailed(url, f"has no name at {self._detail.fields.name or 'schema.org data'}")
            if is_not_a_course(row["name"]):
                raise PageMissing(url, f"is headed “{row['name']}”, which is no course")

    def _with_quotes(self, completed: list[Row], listed: list[Row], words: PageWords) -> list[Row]:
        """A value that the list gave keeps the list's words."""
        from_list = {value for row in listed for value in row.items()}
        return [
            words.quote(row, [key for key in row if (key, row[key]) not in from_list and key not in self._fields.links])
            for row in completed
        ]

    def _says_something(self, found: list[Row]) -> bool:
        """A constant is found on any page, so it proves nothing."""
        return any(
            not leaf.value for facts in found for field in values_in(facts) for leaf in self._values[field].leaves()
        )


def _with_every_audiences_fee(stated: list[Row], page: Scope) -> list[Row]:
    """A schema.org price is often one audience's and does not say so, on a page that shows each audience's."""
    if page.is_json or not any("fee" in each and not audiences_in(each["fee"]) for each in stated):
        return stated
    shown = page.text(Locator(find="fee"))
    return [each | {"fee": shown} for each in stated] if audiences_in(shown) else stated


def _instances_of(course: Row, stated: list[Row]) -> list[Row]:
    """A page may also describe related courses, whose facts are not this one's."""
    if len({each.get("name") for each in stated}) <= 1:
        return stated
    name = course.get("name", "").casefold()
    return [each for each in stated if each.get("name", "").casefold() == name] or [
        each for each in stated if "url" in each and each["url"] == course.get("url")
    ]


def _failed(link: str, rows: list[Row], failure: PageFailed) -> Completed:
    return Completed(link, [unknown(row) for row in rows], str(failure), isinstance(failure, PageRefused))


def _listed_values(rows: list[Row]) -> list[Row]:
    """All that the reading of a detail page depends on, besides the page and the source."""
    return list(map(values_in, rows))


def _names(rows: list[Row]) -> list[str]:
    return [row["name"] for row in rows if "name" in row]


def _facts(completed: list[Row], listed: list[Row]) -> list[str]:
    """The values that the page added to the list's, besides a name."""
    from_list = {value for row in listed for value in row.items()}
    added = (value for row in completed for value in values_in(row).items() if value not in from_list)
    return list(dict.fromkeys(text for field, text in added if field != "name"))
