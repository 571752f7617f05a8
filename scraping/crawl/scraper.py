"""Scrapes a source: its job if it has one, then its list, then its detail pages, then its lookups."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import groupby, islice

from matching.fields.kinds.date import without_ambiguity
from matching.fields.reading.moments import midnights_in, with_local_days
from matching.model.evidence import Sighting, Step
from matching.model.listing import Listing
from scraping.config.credentials import HIDDEN_IS_REFUSED, STAND_IN, TYPED_IS_REFUSED, link_to, without_credentials
from scraping.config.schema import Detail, Job, Layout
from scraping.config.source import Source
from scraping.crawl.cache import PageCache, ScrapeCache, recall_names
from scraping.crawl.deleted_pages import as_a_visitor, look_at_pages
from scraping.crawl.details import Completed, DetailPages, by_detail_page, disowned, site_heading, unknown
from scraping.crawl.files import read_sheet, sheet_as_list
from scraping.crawl.hidden_values import without_withdrawn
from scraping.crawl.jobs import job_states, start_job, with_id
from scraping.crawl.lists import ListPage, entry_name, read_lists, shape_of
from scraping.crawl.lookups import Lookups
from scraping.crawl.outcome import Scrape
from scraping.crawl.reader import ScrapeReader, parse_in_worker
from scraping.crawl.sitemaps import read_sitemap
from scraping.errors import PageRefused, ScrapeError, Stopped
from scraping.extract.headings import is_not_a_course
from scraping.extract.locators import Row
from scraping.extract.quotes import quotes_in, tables_cited_in, values_in
from scraping.sheets.dates import day_order
from scraping.web.fetcher import Fetcher, Request, Web
from scraping.web.guard import Guard
from scraping.web.pacing import Allowance
from scraping.web.page import Page
from scraping.web.visit import Visit
from scraping.workers import preload

MAX_ENTRIES = 500_000
MAX_WARNINGS = 20
PROGRESS_SECONDS = 0.2

preload(__name__)

READERS = {"html": read_lists, "json": read_lists, "sitemap": read_sitemap, "sheet": read_sheet}


class Scraper:
    """One for the whole process, so that all sources share each host's pace. Safe to call from many threads."""

    def __init__(
        self,
        allow_hosts: Sequence[str] = (),
        cache: PageCache | None = None,
        secrets: Mapping[str, str] = {},
        proxy: str | None = None,
        no_proxy: Sequence[str] = (),
        release: str = "",
    ) -> None:
        """`release` names the running code. What another release put in the cache is not used."""
        self._web = Web(Guard(allow_hosts, proxy, no_proxy), secrets)
        self._cache, self._release = cache, release

    def scrape(
        self,
        source: Source,
        *,
        on_step: Callable[[Step], None] = lambda step: None,
        cancelled: threading.Event | None = None,
        sample: int | None = None,
        with_quotes: bool = False,
        aliases: Mapping[str, Sequence[str]] = {},
    ) -> Scrape:
        """Never raises for a site's fault: see `Scrape.failures`. `sample` caps the detail pages read.

        `aliases` are the other names of a course, under which a lookup may have it.
        """
        if source.upload:
            return Scrape(failures=[f"{source.name} has no address. Its list is a sheet that someone uploads."])
        if typed := source.typed_credentials:
            reason = f"`{typed[0]}=`: {TYPED_IS_REFUSED}, with “/intake edit {source.name}”."
            return Scrape(failures=[reason], was_turned_away=True)
        if STAND_IN.search(source.model_dump_json()):
            return Scrape(failures=[f"{HIDDEN_IS_REFUSED}."], was_turned_away=True)
        # A sample is a trial of a source, which must not take the place of what the stored one has read.
        cache = self._cache if sample is None else None
        with closing(self.visit(source, cancelled)) as visit:
            entries = None if cache is None else ScrapeCache(cache, source, visit.fetcher.secrets.echoes, self._release)
            with closing(ScrapeReader(visit, entries, with_quotes=with_quotes)) as reader:
                return _Scraping(source, visit, reader, on_step, sample).run(cache, aliases=aliases)

    def look_at(
        self, source: Source, courses: Mapping[str, Sequence[str]], cancelled: threading.Event
    ) -> Iterator[tuple[str, Sighting]]:
        """Whether each page is still up for the courses that link to it. Never raises for a site's fault."""
        with closing(Fetcher(self._web, as_a_visitor(source), cancelled)) as fetcher:
            yield from look_at_pages(fetcher, source, courses)

    def visit(self, source: Source, cancelled: threading.Event | None = None) -> Visit:
        return Visit(self._web, source, cancelled or threading.Event())


def read_upload(data: bytes, source: Source, cancelled: threading.Event | None = None) -> Scrape:
    """A sheet that a person hands over, as a scrape. Raises BadInput for a sheet that cannot be read."""
    allowance = Allowance(source.limits, cancelled or threading.Event())
    try:
        return parse_in_worker(partial(_parse_upload, source=source), Page("The sheet", data), allowance)
    except Stopped as reason:
        return Scrape(failures=[f"{reason}."], was_turned_away=True)


def replay(source: Source, get: Callable[[Request, Layout], Page], is_wanted: Callable[[Row], bool] | None) -> Scrape:
    """A scrape of some of the list's entries, from pages that the caller has. For a caller that is itself a worker."""
    with closing(_Replay(source, get)) as visit:
        reader = ScrapeReader(visit, None, with_quotes=False, uses_workers=False)
        return _Scraping(source, visit, reader, lambda step: None, None).run(None, is_wanted)


class _Replay(Visit):
    def __init__(self, source: Source, get: Callable[[Request, Layout], Page]) -> None:
        super().__init__(Web(Guard(()), {}), source, threading.Event())
        self._get = get

    def get(self, request: Request, layout: Layout, known: Page | None = None) -> Page:
        return self._get(request, layout)


class _Scraping:
    """One scrape in progress."""

    def __init__(
        self, source: Source, visit: Visit, reader: ScrapeReader, on_step: Callable[[Step], None], sample: int | None
    ) -> None:
        self._source = source
        self._visit = visit
        self._reader = reader
        self._shown = partial(without_credentials, keys=source.typed_keys)
        self._on_step: Callable[[Step], None] = lambda step: on_step(step._replace(detail=self._shown(step.detail)))
        self._sample = sample
        self._rows: list[Row] = []
        self._scrape = Scrape()
        self._step = Step("", "running")
        self._told_at = 0.0
        self._lacks_a_total = False

    def run(
        self,
        cache: PageCache | None,
        is_wanted: Callable[[Row], bool] | None = None,
        aliases: Mapping[str, Sequence[str]] = {},
    ) -> Scrape:
        source, scrape, fetcher = self._source, self._scrape, self._visit.fetcher
        try:
            self._read_lists(self._run_job(source.job) if source.job else source.url)
            self._leave_out_withdrawn(source)
            if is_wanted:
                self._rows = list(filter(is_wanted, self._rows))
            if source.detail:
                self._read_details(source.detail)
                self._leave_out_withdrawn(source.detail)
            if source.names_on_detail_pages and cache is not None:
                self._rows = recall_names(self._rows, source, cache)
            if source.lookups:
                self._read_lookups(aliases)
        except ScrapeError as failure:
            scrape.failures.append(f"{failure}.")
            scrape.was_turned_away = isinstance(failure, PageRefused | Stopped)
        listed = _listings_with_rows(self._without_secrets(self._rows), source)
        scrape.listings = [listing for listing, _ in listed]
        scrape.quotes = {listing.id: quotes for listing, row in listed if (quotes := quotes_in(row))}
        scrape.cited_tables = {listing.id: tables for listing, row in listed if (tables := tables_cited_in(row))}
        scrape.pages, scrape.bytes = fetcher.allowance.pages, fetcher.allowance.bytes
        scrape.warnings += sorted(fetcher.warnings)
        if (extra := len(scrape.warnings) - MAX_WARNINGS) > 0:
            scrape.warnings[MAX_WARNINGS:] = [f"And {extra:,} more."]
        scrape.failures = list(map(self._shown, scrape.failures))
        scrape.warnings = list(map(self._shown, scrape.warnings))
        return scrape

    def _leave_out_withdrawn(self, layout: Layout) -> None:
        self._rows, fields = without_withdrawn(self._rows, layout, self._reader.cache)
        for noun in sorted(map(self._source.declared.noun, fields)):
            self._scrape.warnings.insert(0, f"The {noun} went unread where the site hides it from visitors.")

    def _without_secrets(self, rows: list[Row]) -> list[Row]:
        secrets, links = self._visit.fetcher.secrets, (*self._source.declared.links, "detail")
        shown = [row | {field: secrets.link_to_show(row[field]) for field in links if field in row} for row in rows]
        if any(row.get(field) == "" for row in shown for field in self._source.declared.links):
            self._scrape.warnings.insert(0, "Links that hold what may be one of the source's keys were left out.")
        return shown

    def _run_job(self, job: Job) -> list[str]:
        """The addresses of the finished job's data."""
        with self._doing("Start the scraper job"):
            job_id = start_job(self._visit.fetcher, job)
        with self._doing("Wait for the job"):
            for state in job_states(self._visit.fetcher, job, job_id):
                self._progress(state, at_once=True)
        return [with_id(url, job_id) for url in self._source.url]

    def _read_lists(self, urls: Iterable[str]) -> None:
        source, scrape = self._source, self._scrape
        with self._doing("Read the list"):
            for url in urls:
                pages = READERS[source.kind](self._reader, source, url)
                for list_url, own_pages in groupby(pages, key=lambda page: page.list_url):
                    self._add_list(own_pages, url, list_url)
            if source.index and self._lacks_a_total:
                scrape.stated_total = None  # Each list was held to its own, and their sum vouches for no other.
            if source.total and scrape.stated_total is None:
                scrape.warnings.append(f"The list states no total at {source.total}, so its length went unchecked.")

    def _add_list(self, arriving: Iterable[ListPage], url: str, list_url: str) -> None:
        scrape, pages = self._scrape, []
        names_before = len(scrape.entry_names)
        for page in arriving:
            pages.append(page)
            scrape.entry_names.update(map(entry_name, page.rows))
            scrape.warnings += page.warnings
            scrape.entries = (scrape.entries or 0) + len(page.rows)
            if scrape.entries > MAX_ENTRIES:
                raise Stopped(f"The list has more than {MAX_ENTRIES:,} entries")
            if page.stated_total is not None:
                scrape.stated_total = (scrape.stated_total or 0) + page.stated_total
            self._rows += filter(None, map(self._without_error_heading, page.rows))
            self._progress(f"{scrape.entries:,} found", scrape.entries, scrape.stated_total)
        shape = shape_of(pages, self._source, list_url or url)
        if list_url:
            address = self._visit.fetcher.secrets.link_to_keep(list_url)[:300]
            shape = shape._replace(url=address, adds_entries=len(scrape.entry_names) > names_before)
            if not shape.pages:
                scrape.warnings.append(f"The index links to {address}, which has no courses.")
            elif pages[0].stated_total is None:
                self._lacks_a_total = True
        scrape.lists.append(shape)

    def _without_error_heading(self, row: Row) -> Row | None:
        """Such a row stands for a page that someone else failed to scrape. Its link says which course is unknown."""
        if "name" not in row or not is_not_a_course(row["name"]):
            return row
        self._scrape.warnings.append(f"“{row['name']}” is not a course, and was left out.")
        return unknown({"url": row["url"]}) if "url" in row else None

    def _read_details(self, detail: Detail) -> None:
        pages = by_detail_page([row for row in self._rows if "note" not in row])
        pages.pop("", None)
        wanted = dict(islice(pages.items(), self._sample))
        self._scrape.unsampled_pages = len(pages) - len(wanted)
        done: dict[str, Completed] = {}
        listings = 0
        if not detail.browser:
            self._visit.close_browser()
        arriving = DetailPages(self._reader, self._source, detail, self._visit.fetcher.connections).complete(wanted)
        with self._doing("Read the detail pages"), closing(arriving):
            try:
                for page in arriving:
                    done[page.link] = page
                    if (listings := listings + len(page.rows)) > MAX_ENTRIES:
                        raise Stopped(f"The detail pages give more than {MAX_ENTRIES:,} listings")
                    self._progress(f"{len(done):,} of {len(wanted):,}", len(done), len(wanted))
            finally:
                done |= disowned(done, pages, self._source.rules())
                self._scrape.warnings += [f"{page.failure}." for page in done.values() if page.failure]
                self._rows = [
                    row
                    for link, rows in by_detail_page(self._rows).items()
                    for row in (done[link].rows if link in done else rows)
                ]
            if detail.fields.name and (heading := site_heading(list(done.values()))):
                self._rows = [row for row in self._rows if row.get("name") != heading]
                raise Stopped(f"Most detail pages are headed “{heading}” at {detail.fields.name}, so that is no course")
            self._scrape.was_turned_away = 2 * sum(page.was_refused for page in done.values()) > len(done)
            if failed := sum(bool(page.failure) for page in done.values()):
                self._progress(f"{len(done) - failed:,} read, {failed:,} failed", len(done), len(wanted))

    def _read_lookups(self, aliases: Mapping[str, Sequence[str]]) -> None:
        fetcher = self._visit.fetcher
        lookups = Lookups(self._reader, self._source, aliases, fetcher.allowance.check, self._link_to_table)
        with self._doing("Read the tables"):
            cache = self._reader.cache
            lookups.followed = cache.recall("lookups") if cache else {}
            self._rows = lookups.complete(self._rows)
            if cache and lookups.followed:
                cache.remember("lookups", lookups.followed)
        self._scrape.lookup_addresses, self._scrape.unread_fields = lookups.addresses, lookups.unread
        self._scrape.warnings[:0] = lookups.warnings  # Those of many failed pages would crowd them out.

    def _link_to_table(self, address: str) -> str:
        return link_to(self._visit.fetcher.secrets.link_to_show(address), self._source.typed_keys)

    @contextmanager
    def _doing(self, name: str) -> Iterator[None]:
        self._step = Step(name, "running")
        self._on_step(self._step)
        try:
            yield
        except ScrapeError as failure:
            self._on_step(self._step._replace(state="failed", detail=str(failure)))
            raise
        self._on_step(self._step._replace(state="passed"))

    def _progress(self, detail: str, done: int = 0, total: int | None = None, *, at_once: bool = False) -> None:
        self._step = self._step._replace(detail=detail, done=done, total=total)
        if at_once or time.monotonic() - self._told_at > PROGRESS_SECONDS:
            self._told_at = time.monotonic()
            self._on_step(self._step)


def _listings_with_rows(rows: list[Row], source: Source) -> list[tuple[Listing, Row]]:
    """A course that is repeated counts once."""
    rows = _with_dates_settled([row for row in rows if "name" in row or "note" in row], source)
    distinct, not_fields = {}, {"detail", "note", *source.bands}
    for row in rows:
        wordings = {field: text for field, text in values_in(row).items() if field not in not_fields}
        page = row.get("detail", "") if "url" not in row and source.detail and source.detail.kind == "html" else ""
        listing = Listing.of(wordings, source=source.name, note=row.get("note", ""), page=page)
        distinct[listing.content(), listing.note] = listing, row
    return [(listing._replace(id=str(number)), row) for number, (listing, row) in enumerate(distinct.values(), 1)]


def _with_dates_settled(rows: list[Row], source: Source) -> list[Row]:
    """One 15/09/2027 in the list says how to read every 03/04/2027, which would be a guess by itself.

    Its starts show in the same way which times of day are local midnights.
    """
    dated = ["intake", *(field.name for field in source.declared if field.kind.has_dates)]
    if midnights := midnights_in({row["intake"] for row in rows if "intake" in row}):
        rows = [row | {"intake": with_local_days(row["intake"], midnights)} if "intake" in row else row for row in rows]
    if source.day_first is not None:
        return rows
    texts = {field: {row[field] for row in rows if field in row} for field in dated}
    whole_list = {text for own in texts.values() for text in own}
    settled = {
        (field, text): without_ambiguity(text, order)
        for field, own in texts.items()
        if (order := day_order(own, whole_list)) is not None
        for text in own
    }
    return [{field: settled.get((field, text), text) for field, text in row.items()} for row in rows]


def _parse_upload(sheet: Page, source: Source) -> Scrape:
    listed = sheet_as_list(sheet.body, source)
    rows = [row for row in listed.rows if not is_not_a_course(row.get("name", ""))]
    warnings = list(listed.warnings)
    if left_out := len(listed.rows) - len(rows):
        warnings.append(f"Left out {left_out:,} rows whose names are not courses, such as error pages' headings.")
    return Scrape([listing for listing, _ in _listings_with_rows(rows, source)], warnings=warnings)
