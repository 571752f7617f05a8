"""Learns a new source from the catalogue, and mends a stored one from its last good scrape."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from matching.errors import BadInput
from matching.model.evidence import Step
from matching.model.learning import FieldReport, Learnt
from matching.model.listing import Listing
from matching.rules import Rules
from scraping.config.credentials import refuse_typed
from scraping.config.schema import Detail, FieldLocators, Layout, Locator
from scraping.config.source import SCHEMA_ORG, Source, dump_source, parse_stored_sources
from scraping.detect.sample import courses_on
from scraping.detect.source import UNSURE_OF_LIST, Detection, detect_source
from scraping.errors import PageRefused, ScrapeError, Stopped
from scraping.extract.locators import open_page
from scraping.learn.fields import learn_fields
from scraping.learn.file_text import rewritten
from scraping.learn.known import KnownCourses
from scraping.learn.lists import CLEARLY_MORE, best_name, find_known_list, with_known_names
from scraping.learn.moved import find_moved_list
from scraping.learn.pages import RememberingScraper
from scraping.learn.sampling import CoursePlace, ListSample, sample_list, sample_pages
from scraping.web.addresses import with_scheme
from scraping.web.visit import Visitor

MISSING_NAMED = 5
FIND_LIST = "Look for the course list"
_POSITION = re.compile(r"\[\d+]|:nth-")
_LIST_KEYS = (
    "url",
    "kind",
    "index",
    "index_has_courses",
    "embedded",
    "item",
    "fields",
    "match",
    "next",
    "paging",
    "load_more",
    "total",
    "body",
    "form",
    "wait_for",
)
"""What a redesign can change, besides `detail`. Every other key is the team's."""


class Learner:
    """Raises BadInput, saying why, if the site gives no source."""

    def __init__(
        self,
        scraper: Visitor,
        listings: Sequence[Listing],
        rules: Rules,
        on_step: Callable[[Step], None] = lambda step: None,
    ) -> None:
        self._scraper = scraper
        self._known = KnownCourses(listings, rules)
        self._declared = rules.declared
        self._on_step = on_step
        self._pages = RememberingScraper(scraper)

    def learn(self, url: str, settings: dict[str, Any], unwanted: Collection[str] = ()) -> Learnt:
        """`settings` are keys for the file to have, such as its name. `unwanted` fields are worth no page."""
        try:
            self._on_step(Step(FIND_LIST, "running"))
            detection = self._detect(url, settings.get("delay", Source.model_fields["delay"].default))
            source = self._checked(detection.source.model_copy(update=settings))
            if not self._known:
                return self._as_detected(detection, source)
            if source.detail:
                fields = {name: way for name, way in source.detail.fields.given().items() if name not in unwanted}
                source = _with_detail_fields(source, fields)
            source, listed = self._read_list(source)
            return self._learn_fields(detection.text, source, listed, detection.warnings)
        except ScrapeError as failure:
            raise BadInput(f"{failure}.") from None

    def repair(self, text: str, old: Source, url: str = "") -> Learnt:
        """`url` is the list's new address, if the person knows it."""
        if old.upload or old.job or old.kind == "sheet":
            raise BadInput(f"“{old.name}” reads a sheet or a scraper job, so it has no pages to learn from.")
        refuse_typed(url)
        if old.typed_credentials:
            raise BadInput(f"“{old.name}” has a credential typed into an address. Move it to a secret first.")
        self._pages = RememberingScraper(self._scraper, like=old)
        try:
            self._on_step(Step(FIND_LIST, "running"))
            source, listed, warnings = self._find_list_again(old, url)
            learnt = self._learn_fields(text, source, listed, warnings, old)
        except ScrapeError as failure:
            raise BadInput(f"{failure}.") from None
        return replace(learnt, moved_to=source.url[0]) if source.url[0] != old.url[0] else learnt

    def _as_detected(self, detection: Detection, source: Source) -> Learnt:
        self._on_step(Step(FIND_LIST, "passed"))
        # Its fields keep their comments, which give an example of each.
        text = rewritten(detection.text, source, [f"Check: {warning}" for warning in detection.warnings], None)
        return Learnt(text, len({listing.name for listing in detection.listings}), doubts=tuple(detection.warnings))

    def _find_list_again(self, old: Source, url: str) -> tuple[Source, ListSample, list[str]]:
        """As it was if that still works, else in new markup, else at a new address."""
        attempts: list[Callable[[], tuple[Source, list[str]]]] = [
            lambda: (self._checked(old.model_copy(update={"url": (url,)})) if url else old, []),
            lambda: self._detect_again(old, url or old.url[0]),
        ]
        if not url and len(old.url) > 1:
            attempts.insert(1, lambda: self._detect_again(old, old.url[0], addresses=old.url))
        if not url:
            attempts.append(lambda: self._detect_again(old, self._new_address(old)))
        found, complaint = [], ""
        for attempt in attempts:
            try:
                source, warnings = attempt()
                source, listed = self._read_list(source)
            except (PageRefused, Stopped):
                raise
            except (ScrapeError, BadInput) as failure:
                complaint = str(failure).rstrip(".")
                continue
            found.append((source, listed, warnings))
            is_linked = any("url" in row for row in listed.entries) or not old.fields.url
            if is_linked and self._count_listed(source, listed) * CLEARLY_MORE >= len(self._known):
                return found[-1]
        if not any(self._count_listed(source, listed) for source, listed, _ in found):
            raise BadInput(f"{complaint or 'None of the known courses is on the list'}.")
        return max(found, key=lambda each: self._count_listed(each[0], each[1]))

    def _new_address(self, old: Source) -> str:
        if address := find_moved_list(self._pages, old, self._known):
            return address
        raise BadInput(
            f"None of the known courses was found at {old.url[0]} or near it. "
            "If the list has moved, give its address with --url."
        )

    def _count_listed(self, source: Source, listed: ListSample) -> int:
        """Where the list has only links, and they have changed, its length is all there is to go by."""
        return len(listed.rows) if source.fields.name or listed.rows else len(listed.entries)

    def _detect_again(self, old: Source, url: str, addresses: Sequence[str] = ()) -> tuple[Source, list[str]]:
        detection = self._detect(url, old.delay)
        new = detection.source
        changes: dict[str, Any] = {key: getattr(new, key) for key in _LIST_KEYS}
        changes["url"] = tuple(addresses) if addresses and not new.index else new.url
        if not (new.load_more or new.reads_json or new.kind != "html" or new.item == SCHEMA_ORG):
            changes["load_more"] = old.load_more  # Its words may be in a language that detection does not know.
        # A repair reads the fields that were read before, and no others.
        wanted = {"name", "url", *(field.name for field in self._known.fields)}
        constants = {name: value for name, value in old.fields.given().items() if value.value}
        if new.fields.given():
            changes["fields"] = FieldLocators(**_only(new.fields, wanted) | constants)
        if new.names_on_detail_pages or (old.detail and old.detail.url):
            changes["detail"] = new.detail and Detail(fields=FieldLocators(**_only(new.detail.fields, wanted)))
        if old.detail and "url" not in changes["fields"].given() and new.kind != "sitemap" and new.fields.name:
            changes["detail"] = None
        changes["browser"] = old.browser and new.kind == "html"
        return self._checked(old.model_copy(update=changes)), detection.warnings

    def _detect(self, url: str, delay: float) -> Detection:
        """Plain detection, unless the known names point to another list on the page."""
        url = with_scheme(url)
        try:
            detection = detect_source(url, self._pages, fields=self._declared, delay=delay)
        except BadInput:
            self._pages.raise_refusal()
            if not (self._pages.latest and (other := self._known_list(url, delay, more_than=0))):
                raise
            return other
        if detection.source.kind != "html":
            return detection
        count = len({self._known.named(listing.name) for listing in detection.listings} - {""})
        return self._known_list(url, delay, more_than=count * CLEARLY_MORE) or detection

    def _known_list(self, url: str, delay: float, more_than: float) -> Detection | None:
        page = self._pages.fetch(url.partition("#")[0], delay=delay)
        found = find_known_list(open_page(page, Layout()), self._known) if self._known else None
        if found and len({self._known.named(row["name"]) for row in courses_on(page, found.layout)} - {""}) > more_than:
            return detect_source(url, self._pages, fields=self._declared, delay=delay, found=found)
        return None

    def _read_list(self, source: Source) -> tuple[Source, ListSample]:
        listed = sample_list(self._pages, source, self._known)
        if name := with_known_names(source, listed.scopes, self._known):
            source = source.model_copy(update={"fields": source.fields.model_copy(update={"name": name})})
            listed = sample_list(self._pages, source, self._known)
        return source, listed

    def _learn_fields(
        self, text: str, source: Source, listed: ListSample, warnings: Sequence[str], old: Source | None = None
    ) -> Learnt:
        known = self._known
        count = len({row.get("name") or row.get("url") for row in listed.entries})
        self._on_step(Step(FIND_LIST, "passed", f"{count:,} courses"))
        source, pages = self._with_names_from_pages(source, listed)
        get_pages = cache(lambda: pages or sample_pages(self._pages, source, listed, known, self._on_step))
        found = len(listed.rows)
        doubts = list(warnings)
        if pages and found < len(known) / 2:
            found = min(len(known), count * sum(bool(page.course) for page in pages) // len(pages))
            doubts.append(f"names are on the courses' own pages, so the count is an estimate from {len(pages)}.")
        if found > count / 2:  # The known names say so.
            doubts = [doubt for doubt in doubts if doubt != UNSURE_OF_LIST]
        if not found:
            doubts.append(f"none of the {len(known):,} known courses is on this list, so nothing could be compared.")
            notes = [f"Check: {doubt}" for doubt in doubts]
            return Learnt(rewritten(text, source, notes, None), count, len(known), doubts=tuple(doubts))
        if len(listed.entries) < listed.stated_total:
            doubts.append(f"the site states {listed.stated_total:,} courses, but only {count:,} were found.")
        if not old or old.item != source.item:
            source = self._without_positions(source)
        source, reports, more_doubts, courses, *_ = learn_fields(source, listed, known, get_pages)
        doubts += more_doubts
        if old:
            reports += self._never_seen(old, source)
            source = source if old.fields.url else _without_links(source)
        notes = [
            f"Learnt from {len(known):,} known courses. The site lists {found:,} of them, and {count:,} in all.",
            *(f"Check: {doubt}" for doubt in doubts),
            *(f"Left out: {report.name}, because {report.left_out}." for report in reports if report.left_out),
        ]
        remarks = dict.fromkeys(_fields_read(source), "no known values to compare")
        remarks |= {report.name: f"{report.agreement}: {report.example}" for report in reports}
        text = rewritten(text, self._checked(source), notes, remarks, is_draft=old is None)
        missing = known.names_besides(listed.rows)[:MISSING_NAMED] if found == len(listed.rows) else []
        return Learnt(text, count, len(known), found, tuple(missing), tuple(reports), tuple(doubts), tuple(courses))

    def _without_positions(self, source: Source) -> Source:
        """Detection may read a fact by its place in the item. With known values, a label can be looked for first."""
        learnable = {field.name for field in self._known.fields}
        fields = {
            name: locator
            for name, locator in source.fields.given().items()
            if name not in learnable or not _POSITION.search(str(locator))
        }
        return source.model_copy(update={"fields": FieldLocators(**fields)})

    def _never_seen(self, old: Source, mended: Source) -> list[FieldReport]:
        """The fields that were read, but were blank everywhere, so cannot be found again."""
        lost = _fields_read(old) - _fields_read(mended) - {field.name for field in self._known.fields}
        return [FieldReport(name, self._declared.noun(name), left_out="no course had a value") for name in sorted(lost)]

    def _with_names_from_pages(self, source: Source, listed: ListSample) -> tuple[Source, list[CoursePlace]]:
        """For a sitemap, and for a list that shortens the names which the courses' own pages give in full."""
        detail = source.detail or Detail()
        if not source.names_on_detail_pages and (listed.rows or not source.fields.url):
            return source, []
        heading = detail.fields.name or Locator(select="h1")
        trial = source if source.names_on_detail_pages else _named_by(source, heading)
        pages = sample_pages(self._pages, trial, listed, self._known, self._on_step)
        if (
            not pages
            or pages[0].scope.is_json
            or sum(bool(self._known.named(p.scope.text(heading))) for p in pages) > 1
        ):
            return trial if pages else source, pages
        if not (name := best_name([page.scope for page in pages], self._known)):
            return source, []
        pages = [page._replace(course=self._known.named(page.scope.text(name))) for page in pages]
        return _named_by(source, name), pages

    def _checked(self, source: Source) -> Source:
        return parse_stored_sources(dump_source(source), self._declared)[0]


def _fields_read(source: Source) -> set[str]:
    return {*source.fields.given(), *(source.detail.fields.given() if source.detail else ())} - {"name", "url"}


def _only(locators: FieldLocators, names: set[str]) -> dict[str, Locator]:
    return {name: locator for name, locator in locators.given().items() if name in names}


def _without_links(source: Source) -> Source:
    """A repair that began to read them would raise a finding for every course. They are still followed."""
    fields = source.fields.model_copy(update={"url": None})
    detail = source.detail and source.detail.model_copy(update={"url": source.detail.url or source.fields.url})
    return source.model_copy(update={"fields": fields, "detail": detail})


def _named_by(source: Source, name: Locator) -> Source:
    return _with_detail_fields(source, (source.detail or Detail()).fields.given() | {"name": name})


def _with_detail_fields(source: Source, fields: dict[str, Locator]) -> Source:
    detail = (source.detail or Detail()).model_copy(update={"fields": FieldLocators(**fields)})
    return source.model_copy(update={"detail": detail})
