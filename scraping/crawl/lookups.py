"""Completes a scrape's rows from its source's lookups. A table that fails leaves its fields unread, and no more."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple
from urllib.parse import urlsplit

from pydantic import TypeAdapter

from matching.fields.field import Field
from matching.fields.reading.fees import audience_named, read_fee
from matching.model.learning import row_topic
from scraping.config.schema import Layout, Lookup
from scraping.config.source import Source
from scraping.crawl.cache import ParsedPage
from scraping.crawl.reader import Reader
from scraping.errors import PageFailed, PageMissing, Stopped
from scraping.extract.locators import Row
from scraping.extract.quotes import cited
from scraping.extract.topics import field_named, has
from scraping.lookups.audiences import names_in_address, statements_in_names
from scraping.lookups.entries import BAND_WORDS, Entry, entries_of
from scraping.lookups.joining import Index, Offer, joined
from scraping.lookups.links import Link, is_dated, links_in, successor
from scraping.lookups.tables import is_web_page, statements_in_title, tables_in
from scraping.web.fetcher import Request
from scraping.web.page import Page
from scraping.workers import WorkerDied

_ENTRY = TypeAdapter(Entry)
_NO_ROW, _NO_VALUE, _AT_ODDS = "did not join", "had none in their row", "had rows that disagree"
_MOST_REASONS = 6


class NearMiss(NamedTuple):
    """A course that joined no row of a lookup, though some have a name like its own."""

    lookup: str
    """Its `url`."""
    course: str
    rows: tuple[tuple[str, str], ...]
    """The name and the words of each, the likeliest first."""


class _Table(NamedTuple):
    lookup: Lookup
    address: str
    entries: Index
    doubtful: list[Entry]

    def rows_of(self, row: Row) -> list[Entry]:
        by = self.lookup.by
        return self.entries.rows_of_band(row.get(by, "")) if by else self.entries.rows_of(row)


class Lookups:
    """Those of one scrape."""

    def __init__(
        self,
        reader: Reader,
        source: Source,
        aliases: Mapping[str, Sequence[str]],
        check: Callable[[], None] = lambda: None,
        without_secrets: Callable[[str], str] = str,
    ) -> None:
        """`aliases` are the catalogue's other names for each name. `check` raises if the whole scrape must stop."""
        self._reader, self._source, self._aliases, self._check = reader, source, aliases, check
        self._rules, self._without_secrets = source.rules(), without_secrets
        self._links: dict[str, list[Link]] = {}
        self._read: dict[str, ParsedPage] = {}
        self.followed: dict[str, str] = {}
        """The address to which each `url` has led. Set it to the last scrape's before `complete`."""
        self.addresses: list[str] = []
        """Where the tables were found. They may hold keys, so they are not for showing."""
        self.unread: set[str] = set()
        """The fields whose table failed."""
        self.warnings: list[str] = []
        self.near_misses: list[NearMiss] = []

    def complete(self, rows: list[Row]) -> list[Row]:
        """A value that the course's own page or the list gave is kept."""
        listed = [row for row in rows if "name" in row]
        tables = [self._open(lookup, listed) for lookup in self._source.lookups]
        # With one of a field's tables missing, the others might give a part of its value, or another one.
        self.unread = {
            name
            for lookup, table in zip(self._source.lookups, tables, strict=True)
            if not table
            for name in lookup.fields
        }
        for name in dict.fromkeys(name for lookup in self._source.lookups for name in lookup.fields):
            if name not in self.unread and (field := field_named(name, self._rules.fields)):
                rows = self._with_field(rows, field, [each for each in tables if each and name in each.lookup.fields])
        return rows

    def _open(self, lookup: Lookup, listed: list[Row]) -> _Table | None:
        try:
            parsed = self._find(lookup, listed)
        except (PageFailed, Stopped, WorkerDied) as failure:
            self._check()
            nouns = " and ".join(map(self._source.declared.noun, lookup.fields))
            self.warnings.append(f"The {nouns} went unread, as the table failed: {str(failure).rstrip('.')}.")
            return None
        self.addresses.append(parsed.url)
        links = [link.words for own in self._links.values() for link in own if link.url == parsed.url]
        stated = statements_in_names([lookup.link, *links])
        entries = with_statements([_ENTRY.validate_json(row["entry"]) for row in parsed.rows], stated)
        address = self._without_secrets(parsed.url)
        index = Index(entries, listed, self._rules, self._aliases, lookup.aliases)
        return _Table(lookup, address, index, [entry for entry in entries if entry.doubt])

    def _find(self, lookup: Lookup, listed: list[Row]) -> ParsedPage:
        """Last year's file often stays up, so where it can be replaced the site's link is asked first."""
        may_move = lookup.link or lookup.linked_from or is_dated(lookup.url) or lookup.url in self.followed
        address = self._linked(lookup, listed) if may_move else lookup.url
        try:
            parsed = self._table_at(address)
        except PageMissing:
            if may_move or (address := self._linked(lookup, listed)) == lookup.url:
                raise
            parsed = self._table_at(address)
        if address != lookup.url or lookup.url in self.followed:
            self.followed[lookup.url] = address
        if address != lookup.url:
            self.warnings.append(
                f"The site no longer links to {lookup.url[:300]}, so {address[:300]} was read instead."
            )
        return parsed

    def _linked(self, lookup: Lookup, listed: list[Row]) -> str:
        source = self._source
        courses = [row["url"] for row in listed if "url" in row and "note" not in row]
        lists = source.url[:1] if source.kind == "html" and not (source.body or source.form or source.job) else ()
        taken = {each.url for each in source.lookups}
        for page in filter(None, (lookup.linked_from, *courses[:1], *lists)):
            if page not in self._links:
                self._links[page] = []
                with suppress(PageFailed):
                    parsed = self._reader.read(Request(page), Layout(), _parse_links, about="links")
                    self._links[page] = [Link(**row) for row in parsed.rows]
            if found := successor(lookup.url, lookup.link, self._links[page], taken):
                return found
        return self.followed.get(lookup.url, lookup.url)  # A link that is missing today must not bring last year back.

    def _table_at(self, address: str) -> ParsedPage:
        """Several lookups may name one file, which is then read once for all of their fields."""
        if address not in self._read:
            asked = dict.fromkeys((name, lookup.column) for lookup in self._source.lookups for name in lookup.fields)
            wanted = [(field, column) for name, column in asked if (field := field_named(name, self._rules.fields))]
            parse = partial(_parse_table, wanted=wanted)
            self._read[address] = self._reader.read(Request(address), Layout(), parse, about="lookup")
        return self._read[address]

    def _with_field(self, rows: list[Row], field: Field, tables: list[_Table]) -> list[Row]:
        completed, wanted = [], set()
        left: dict[str, set[str]] = defaultdict(set)
        for row in rows:
            if "name" in row and "note" not in row and not _states(field, row.get(field.name, "")):
                wanted.add(row["name"])
                row, why_not = _with_value(row, field, tables)
                left[why_not].add(row["name"])
            completed.append(row)
        left.pop("", None)
        if left:
            self._report(field, len(wanted), left, tables)
        return completed

    def _report(self, field: Field, wanted: int, left: Mapping[str, set[str]], tables: list[_Table]) -> None:
        near = [
            NearMiss(table.lookup.url, course, tuple((entry.names[-1], entry.quote) for entry in entries))
            for table in tables
            if not table.lookup.by
            for course, entries in table.entries.near_misses(sorted(left.get(_NO_ROW, ()))).items()
            if row_topic(course) not in self._source.settled
        ]
        self.near_misses += near
        shown = list(left.items())[:_MOST_REASONS]
        reasons = "; ".join(f"{len(names):,} {why}, such as “{min(names)[:100]}”" for why, names in shown)
        count = len(set().union(*left.values()))
        advice = f" To link those with a similar row, use “Check its fields” in “/intake sources {self._source.name}”."
        self.warnings.append(
            f"The table gave no {field.noun} for {count:,} of {wanted:,} courses: {reasons}.{advice if near else ''}"
        )
        for first in (table.doubtful[0] for table in tables if table.doubtful and _NO_ROW in left):
            self.warnings.append(
                f"Some of the table's names are uncertain. On page {first.page}, "
                f"at “{first.quote[:100]}”, {first.doubt}."
            )


def entries_in(page: Page, wanted: Sequence[tuple[Field, str]]) -> list[Entry]:
    """Raises PageFailed if it has no value for any of the fields, each of which comes with a lookup's `column`."""
    entries = entries_of(tables_in(page), wanted)
    if not any(entry.values for entry in entries):
        sought = (f"“{column}”" if column else _with_audience(field) for field, column in wanted)
        raise PageFailed(page.url, f"has no table with a column for {' or '.join(sought)}")
    return with_statements(entries, statements_in_title(page) + statements_in_names(names_in_address(page.url)))


def with_statements(entries: list[Entry], statements: tuple[str, ...]) -> list[Entry]:
    """For what is said of a whole file."""
    return [entry._replace(statements=entry.statements + statements) for entry in entries]


def _with_audience(field: Field) -> str:
    return f"the {field.noun} (audience: {field.audience})" if field.audience else f"the {field.noun}"


def _parse_table(page: Page, wanted: Sequence[tuple[Field, str]]) -> ParsedPage:
    return ParsedPage(page.url, [{"entry": _ENTRY.dump_json(entry).decode()} for entry in entries_in(page, wanted)])


def _parse_links(page: Page) -> ParsedPage:
    return ParsedPage(
        page.url, [link._asdict() for link in links_in(page.html, page.base_url)] if is_web_page(page) else []
    )


def _states(field: Field, wording: str) -> bool:
    """ "See our fees table" and "Band 2" state no fee, and a home fee does not state the international one."""
    if field.kind.name != "money":
        return field.read(wording) is not None
    fee = read_fee(wording) if wording and not has(rf"^(?:fee )?(?:{BAND_WORDS})", wording) else None
    amounts = [each for each in (fee.amounts if fee else ()) if each.number is not None]
    return any(
        not (field.audience and each.audiences) or audience_named(field.audience) in each.audiences for each in amounts
    )


def _with_value(row: Row, field: Field, tables: list[_Table]) -> tuple[Row, str]:
    """The row, and the reason if it is still without a value."""
    found = [(table, table.rows_of(row)) for table in tables]
    offers: dict[Offer, _Table] = {
        offer: table for table, own in found for offer in table.entries.offers(row, own, field, table.lookup.column)
    }
    if not (value := joined(list(offers), field)):
        return row, _AT_ODDS if offers else _why_no_offer([entry for _, own in found for entry in own], field)
    (first, _), table = next(iter(offers.items()))
    address = urlsplit(table.address)._replace(fragment=f"page={first.page}" if first.page else "").geturl()
    words = " | ".join(entry.quote for entry in value.entries)
    return cited(row | {field.name: value.wording}, field.name, words, address), ""


def _why_no_offer(entries: list[Entry], field: Field) -> str:
    for entry in entries:
        if any(value.field == field.name and not entry.gives(value, field) for value in entry.values):
            said = " and ".join(f"“{each[:120]}”" for each in list(dict.fromkeys(entry.statements))[:3])
            return f"had a row that may be for another audience (the table's text, title, address or link says {said})"
    return _NO_VALUE if entries else _NO_ROW
