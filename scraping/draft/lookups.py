"""Finds a table for a field that the courses' own pages lack, by following the links that name the field."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from matching.errors import BadInput
from matching.fields.field import Field
from matching.fields.kinds.money_periods import parts_in_a_year
from matching.fields.reading.fees import audience_named
from matching.fields.vocabulary import INTERNATIONAL, audiences_in
from matching.model.learning import CourseLink, Example, Option, Question, row_topic
from scraping.config.schema import Detail, FieldLocators, Layout, Locator, Lookup
from scraping.config.source import Source
from scraping.crawl.lookups import Lookups, NearMiss, entries_in, with_statements
from scraping.draft.known import KnownCourses
from scraping.draft.sampling import FEW_PAGES, PAGES, SiteSample
from scraping.draft.site import Site
from scraping.draft.source_file import WHOLE_PAGE, without_lookups_of
from scraping.errors import PageFailed
from scraping.extract.agreement import Agreement, compare
from scraping.extract.locators import Row
from scraping.extract.topics import has, topic_of, without_year
from scraping.lookups.audiences import statements_in_names, tracked_audiences
from scraping.lookups.entries import Entry
from scraping.lookups.joining import Index
from scraping.lookups.links import Link, links_in, year_of
from scraping.lookups.tables import is_web_page
from scraping.web.fetcher import Request

MOST_FOLLOWED = 5
"""Links from the courses' pages. As many again are followed from the pages that they lead to."""
MOST_BANDS = 60
MOST_LABELS = 80
MOST_QUESTIONS = 20
FEWEST_SHARE = 0.25
"""With no known values, a table must give one for this share of the courses."""

_FILES = (".pdf", ".xlsx", ".xls", ".csv")


class _Tried(NamedTuple):
    lookup: Lookup
    band: Locator | None
    values: dict[str, str]
    """By the course's name."""
    worth: float
    per_year: Mapping[str, float] = {}
    """What makes the table's fees the known yearly ones, if it quotes by the semester or the like."""


class LookupFinder:
    def __init__(self, site: Site, sample: SiteSample, known: KnownCourses) -> None:
        self._site, self._sample, self._known = site, sample, known

    def source_with(self, source: Source, field: Field) -> tuple[Source, str]:
        """The source, with whichever tables give the field in place of those that it had for it, and an example."""
        own = [each for each in source.lookups if field.name in each.fields]
        bare = source.model_copy(update={"lookups": ()})
        rows = self._rows(source) if own else []
        if own and (kept := self._try(source, rows, field, own)):
            return source, next(iter(kept.values.values()))
        tables = self._for_audience(list(self._tables(field)), field)
        rows = rows or (self._rows(bare) if tables else [])
        tried = [each for lookup, entries in tables if (each := self._best_reading(bare, rows, field, lookup, entries))]
        chosen = _covering(tried)
        aliases = {course: name for each in own for course, name in each.aliases.items()}
        found = [each.lookup.model_copy(update={"aliases": aliases}) for each in chosen]
        for each in chosen:
            source = _with_band(source, each.lookup.by, each.band) if each.band else source
            source = source.model_copy(update={"per_year": source.per_year or each.per_year})
        source = source.model_copy(update={"lookups": (*without_lookups_of(field.name, source.lookups), *found)})
        return _without_spare_bands(source, own), next((text for each in chosen for text in each.values.values()), "")

    def questions(self, source: Source) -> list[Question]:
        """About the courses that join no row, though the table has some with a name like theirs."""
        if not source.lookups:
            return []
        sampled = self._rows(source)
        names = {row["name"] for row in sampled}
        lookups = self._lookups(source)
        lookups.complete([*sampled, *(row for row in self._sample.entries if row.get("name", "") not in {"", *names})])
        asked = {each.course: each for each in reversed(lookups.near_misses)}
        return [_question(asked[course]) for course in sorted(asked)[:MOST_QUESTIONS]]

    def option_for(self, source: Source, course: CourseLink, row: str) -> Option:
        """For the name of a row that a person has typed. `course` has the lookup's address."""
        for lookup in (each for each in source.lookups if each.url == course.url):
            fields = [field for field in self._known.rules.fields if field.name in lookup.fields]
            if any(
                self._lookups(source.model_copy(update={"lookups": (lookup,)}))
                .complete([{"name": row}])[0]
                .get(field.name)
                for field in fields
            ):
                return _option(lookup.url, course.name, row)
        raise BadInput(
            f"The table has no row called “{row[:100]}” that gives a value. Type the name as the table has it."
        )

    def _rows(self, source: Source) -> list[Row]:
        """As a scrape has them before its lookups. With nothing known, the start of the list will do."""
        if not self._known and not source.names_on_detail_pages and not source.bands:
            return [row for row in self._sample.entries if "name" in row]
        # With no lookup to use them up, the bands stay among the listings' values.
        listings = self._sample.scrape(source.model_copy(update={"lookups": ()})).listings
        return [
            each.wordings() | ({"url": each.link} if each.link else {})
            for each in listings
            if each.name and not each.note
        ]

    def _tables(self, field: Field) -> Iterator[tuple[Lookup, list[Entry]]]:
        pages = [(page.link.url, page.scope) for page in self._sample.pages(PAGES if self._known else FEW_PAGES)]
        pages += [("", item.scope.page) for item in self._sample.items[:1] if item.scope.page]
        linked = [
            (url, link) for url, scope in pages if not scope.is_json for link in links_in(scope.node, scope.base_url)
        ]
        seen = {url for url, _ in pages} | {row.get("url", "") for row in self._sample.entries}
        for _ in range(2):
            onward: list[tuple[str, Link]] = []
            for url, link in self._likeliest(linked, field, seen):
                seen.add(link.url)
                try:
                    page = self._site.get(Request(link.url), Layout())
                    if is_web_page(page):
                        onward += [(link.url, each) for each in links_in(page.html, page.base_url)]
                    entries = with_statements(entries_in(page, [(field, "")]), statements_in_names([link.words]))
                except PageFailed:
                    continue
                moves = {} if is_web_page(page) else {"link": link.words, "linked_from": url or None}
                yield (
                    Lookup(url=link.url, fields=(field.name,), **{key: text for key, text in moves.items() if text}),
                    entries,
                )
            linked = onward

    def _for_audience(self, tables: list[tuple[Lookup, list[Entry]]], field: Field) -> list[tuple[Lookup, list[Entry]]]:
        """Without those that are said to be for others. With nothing to go by, international fees come first."""

        def giving(wanted: Field) -> list[tuple[Lookup, list[Entry]]]:
            return [
                (lookup, entries)
                for lookup, entries in tables
                if any(entry.gives(value, wanted) for entry in entries for value in entry.values)
            ]

        is_open = not (tracked_audiences(field) or self._is_known(field))
        return (giving(replace(field, audience=INTERNATIONAL)) if is_open else []) or giving(field)

    def _likeliest(self, linked: Sequence[tuple[str, Link]], field: Field, seen: set[str]) -> list[tuple[str, Link]]:
        """Files first, then those that most pages link to. None is for another audience than the field's."""
        names, wanted = topic_of(field).names, audience_named(field.audience) if field.audience else ""
        if field.kind.name != "money" and has("ielts|toefl|english", field.label):
            names += "|english"
        fitting: dict[str, tuple[str, Link]] = {}
        for url, link in linked:
            words = f"{link.words} {unquote(urlsplit(link.url).path)}"
            audiences = {each.meaning for each in audiences_in(link.words)}
            is_ours = not (wanted and audiences) or wanted in audiences
            if is_ours and link.url not in seen and has(names, words) and self._site.has(link.url):
                fitting.setdefault(link.url, (url, link))
        counts = Counter(link.url for _, link in linked)
        order = sorted(fitting, key=lambda url: (not urlsplit(url).path.lower().endswith(_FILES), -counts[url]))
        return [fitting[url] for url in order[:MOST_FOLLOWED]]

    def _best_reading(
        self, source: Source, rows: list[Row], field: Field, lookup: Lookup, entries: list[Entry]
    ) -> _Tried | None:
        """By the courses' names or else by a band, and of the whole table or else of the column that the team keeps."""
        headings = dict.fromkeys(without_year(value.heading) for entry in entries for value in entry.values)
        columns = [
            "",
            *(list(filter(None, headings))[: MOST_FOLLOWED * 2] if self._is_known(field) and len(headings) > 1 else ()),
        ]
        for by, band, banded in self._joins(field, rows, entries):
            readings = (lookup.model_copy(update={"by": by, "column": column}) for column in columns)
            tried = [each for reading in readings if (each := self._try(source, banded, field, [reading]))]
            if tried:  # A year's own column is better than a semester's times two.
                return max(tried, key=lambda each: (each.worth, not each.per_year))._replace(band=band)
        return None

    def _joins(
        self, field: Field, rows: list[Row], entries: list[Entry]
    ) -> Iterator[tuple[str, Locator | None, list[Row]]]:
        """By name, and then by each label under which most pages give one of a short table's rows."""
        yield "", None, rows
        pages = [page for page in self._sample.pages(PAGES if self._known else FEW_PAGES) if not page.scope.is_json]
        if not pages or sum(bool(entry.values) for entry in entries) > MOST_BANDS:
            return
        index, by = Index(entries, [], self._known.rules), f"{field.name}_band"
        for label in pages[0].scope.facts.labels()[:MOST_LABELS]:
            band = Locator(label=(without_year(label),))
            bands = {page.link.name: page.scope.text(band) for page in pages}
            if 2 * sum(bool(index.rows_of_band(text)) for text in bands.values()) > len(bands):
                yield by, band, [row | {by: bands[row["name"]]} for row in rows if row["name"] in bands]

    def _try(self, source: Source, rows: list[Row], field: Field, lookups: list[Lookup]) -> _Tried | None:
        """None unless the values agree with the known ones, or with none known, are given for enough courses."""
        rows = [{key: text for key, text in row.items() if key != field.name} for row in rows]
        completed = self._lookups(source.model_copy(update={"lookups": tuple(lookups)})).complete(rows)
        values = {row["name"]: row[field.name] for row in completed if field.name in row}
        if not self._is_known(field):
            is_enough = values and len(values) >= FEWEST_SHARE * len({row["name"] for row in rows})
            is_international = any(
                each.meaning == INTERNATIONAL for text in values.values() for each in audiences_in(text)
            )
            return _Tried(lookups[0], None, values, len(values) + 0.5 * is_international) if is_enough else None
        known = [
            (self._known.values(self._known.identify(row["name"], row.get("url", "")), field), row) for row in completed
        ]
        pairs = [(ours, row[field.name]) for ours, row in known if ours and field.name in row]
        readings: list[Mapping[str, float]] = [source.per_year]
        if field.kind.name == "money" and not source.per_year:
            readings += filter(None, [parts_in_a_year(field, [(ours[0], text) for ours, text in pairs])])
        for per_year in readings:
            converted = replace(field, per_year=source.model_copy(update={"per_year": per_year}).rules().per_year)
            if (agreement := Agreement.of([compare(converted, *pair) for pair in pairs])).is_supported:
                return _Tried(lookups[0], None, values, agreement.fitting, per_year)
        return None

    def _lookups(self, source: Source) -> Lookups:
        return Lookups(self._site, source, self._known.aliases)

    def _is_known(self, field: Field) -> bool:
        return any(each.name == field.name for each in self._known.fields)


def _covering(tried: list[_Tried]) -> list[_Tried]:
    """The best, and any that give other courses. The latest comes first, though last year's agrees better."""
    most = max((each.worth for each in tried), default=0)
    chosen: list[_Tried] = []
    for each in sorted(
        tried, key=lambda each: (each.worth > most / 2, year_of(each.lookup.url), each.worth), reverse=True
    ):
        covered = {course for one in chosen for course in one.values}
        if 2 * len(each.values.keys() - covered) > len(each.values):
            chosen.append(each)
    return chosen


def _with_band(source: Source, name: str, band: Locator | None) -> Source:
    detail = source.detail or Detail(item=WHOLE_PAGE)
    fields = FieldLocators.model_validate(detail.fields.given() | {name: band})
    return source.model_copy(update={"detail": detail.model_copy(update={"fields": fields})})


def _without_spare_bands(source: Source, dropped: Sequence[Lookup]) -> Source:
    spare = (
        {each.by for each in dropped}
        - {each.by for each in source.lookups}
        - {"name", "intake", *source.declared.names}
    )

    def kept(locators: FieldLocators) -> FieldLocators:
        return FieldLocators(**{name: way for name, way in locators.given().items() if name not in spare})

    detail = source.detail and source.detail.model_copy(update={"fields": kept(source.detail.fields)})
    return source.model_copy(update={"fields": kept(source.fields), "detail": detail})


def links_made(source: Source) -> list[Question]:
    """The courses that a person has linked to a row, so that each link can be taken back."""
    return [
        _question(NearMiss(lookup.url, course, ((name, ""),)), "a person linked it to this row of the table.")
        for lookup in source.lookups
        for course, name in lookup.aliases.items()
    ]


def _question(miss: NearMiss, why: str = "") -> Question:
    options = tuple(_option(miss.lookup, miss.course, name, words) for name, words in miss.rows)
    why = why or f"no row of the table is certainly “{miss.course[:150]}”, so that course gets nothing from it."
    topic = row_topic(miss.course)
    return Question(topic, topic, why, options, CourseLink(miss.course, miss.lookup))


def _option(lookup: str, course: str, row: str, words: str = "") -> Option:
    return Option({"url": lookup, "course": course, "row": row}, (Example(course, row, words),))
