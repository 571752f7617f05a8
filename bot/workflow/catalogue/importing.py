"""Fills the default catalogue from a sheet.

Each row is paired with the document that it already is, by its id or by the matching engine. What differs is written
as batches, like any click.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA
from rapidfuzz.fuzz import token_set_ratio

from bot.workflow.context import Context
from bot.workflow.decisions.batches import Receipt, Reviewer, submit_writes
from bot.workflow.sources.stored import rules_of
from matching.errors import BadInput
from matching.fields.reading.intakes import read_intake_cell, read_intakes
from matching.model.listing import Listing
from matching.model.memory import NO_MEMORY
from matching.names.key import name_key, name_words
from matching.reconcile import reconcile_source
from matching.rules import Rules
from matching.suggestions.differences import contradict
from matching.text import fold, says_nothing
from scraping.sheets.reader import Sheet
from storage.catalogue.bulk import Stored, adding, bringing_back, intake_fields, setting, stored_in
from storage.catalogue.reading import DocumentReader
from storage.catalogue.values import Unreadable
from storage.connection import Document
from storage.writes import Write, after_write

# How alike two names are, out of 100, when one is the other with a slip of the hand or a word left out.
ALIKE = 80
# A name of this many characters may have two slips, and still be nothing but the other.
LONG_NAME = 16
# A batch must be able to hold a row twice, as it was and as it will be.
LONGEST_ROW = 1_000_000


class Permissions(NamedTuple):
    """What the person has allowed. A similar row has no document, but is very like one that has no row."""

    update: bool = False
    correct_similar: bool = False
    add_similar: bool = False


ADD_ONLY = Permissions()


class DifferingRow(NamedTuple):
    stored: Stored
    values: dict[str, Any]
    """The file's, by the document's field."""


class SimilarRow(NamedTuple):
    row: Listing
    stored: Sequence[Listing]
    """What it may be a correction of."""


@dataclass
class ImportReport:
    other_sources: int
    unknown_sources: Sequence[str]
    """Those that no stored source is named after, so that no run would see their listings."""
    repeated: Sequence[Listing]
    """Rows that say just what an earlier row does. They are left out."""
    new: int = 0
    same: int = 0
    differing: list[DifferingRow] = field(default_factory=list)
    overruled: list[DifferingRow] = field(default_factory=list)
    """Values that a reviewer has since replaced. They are never written."""
    similar: list[SimilarRow] = field(default_factory=list)
    """They are left out."""
    corrected: list[DifferingRow] = field(default_factory=list)
    """Similar rows that were taken for corrections, on request."""
    receipt: Receipt = field(default_factory=Receipt)


def import_sheet(
    context: Context,
    sheet: Sheet,
    source: str,
    by: Reviewer,
    may: Permissions = ADD_ONLY,
    *,
    dry_run: bool = False,
    file_name: str = "a sheet",
) -> ImportReport:
    """Every row is checked before any is written. Repeating it, or resuming it, adds only what is missing."""
    if not context.catalogue.is_default:
        raise BadInput("import fills the default catalogue only, and INTAKE_CATALOGUE points at your own collection.")
    chosen = _rows_of(list(sheet.listings), source)
    rules, watched = cache(partial(rules_of, context)), context.store.sources.names()
    spelled = _source_spellings({row.source for row in chosen}, context.catalogue.source_names(), watched)
    distinct, repeated = _without_repeats(_one_for_each_intake(chosen, sheet, spelled, rules))
    rows = defaultdict(list)
    for row in distinct:
        rows[row.source].append(row)
    report = ImportReport(len(sheet.listings) - len(chosen), sorted(set(rows).difference(watched)), repeated)

    def plan(name: str) -> list[Write]:
        return _plan_source(context, report, rows[name], rules(name), may)

    if dry_run:
        for name in rows:
            plan(name)
    else:
        report.receipt = submit_writes(context, rows, plan, by, file_name)
    return report


def _rows_of(rows: list[Listing], source: str) -> list[Listing]:
    """With `source`: its rows of a sheet that covers several, or else the whole sheet under that name."""
    named = {row.source for row in rows} - {""}
    picked = {name for name in named if name.casefold() == source.casefold()}
    if source and not picked and len(named) > 1:
        raise BadInput(f"The sheet covers {len(named)} sources, such as “{min(named)}”, and none is “{source}”.")
    if source:
        # Among several sources, a row that names none could be anyone's, and is refused below.
        own = picked if len(named) > 1 else named | {""}
        rows = [row._replace(source=source) if row.source in own else row for row in rows]
        rows = [row for row in rows if row.source in ("", source)]
    for row in rows:
        if not row.source:
            raise BadInput(f"“{row.name}” has no source. Fill in a source column, or use --source NAME.")
        if not row.name:
            raise BadInput(f"The row with id {row.id} has no course name. Name it, or use --skip-nameless.")
        if sum(map(len, (row.id, row.name, row.intake, *row.values.values(), *row.aliases))) > LONGEST_ROW:
            raise BadInput(f"The row of “{row.name[:80]}” holds over {LONGEST_ROW:,} characters. Shorten it.")
    return rows


def _source_spellings(typed: Set[str], stored: Set[str], watched: Sequence[str]) -> dict[str, str]:
    """A sheet's “Northfield” is the source “northfield”: under any other name, no run would see its rows."""
    known = {name.casefold(): name for name in (*sorted(typed), *watched, *sorted(stored))}
    return {name: name if name in stored or name in watched else known[name.casefold()] for name in typed}


def _one_for_each_intake(
    rows: Sequence[Listing], sheet: Sheet, spelled: dict[str, str], rules: Callable[[str], Rules]
) -> Iterator[Listing]:
    intakes = cache(lambda text, name: list(map(str, read_intakes(text, rules(name).calendar))) or [text])
    for row in rows:
        row_id, source = row.id if sheet.has_ids and row.id not in sheet.numbered else "", spelled[row.source]
        for intake in intakes(row.intake, source):
            yield row._replace(id=row_id, source=source, intake=intake)


def _without_repeats(rows: Iterable[Listing]) -> tuple[list[Listing], list[Listing]]:
    """Two documents that nothing tells apart would be a tie in every run. Rows with different ids are no repeats."""
    distinct: dict[Hashable, Listing] = {}
    repeated = [
        row
        for row in rows
        if distinct.setdefault((row.source, row.id, row.content(), row.aliases, row.active), row) is not row
    ]
    return list(distinct.values()), repeated


class _Known(NamedTuple):
    stored: Stored
    earlier: Sequence[Listing]
    """What it was before each decision that has changed it."""

    @property
    def versions(self) -> tuple[Listing, ...]:
        return self.stored.listing, *self.earlier

    @property
    def ids(self) -> set[str]:
        """An export gives one or the other."""
        return {self.stored.sheet_id, self.stored.listing.id} - {""}

    def has_another_id(self, row: Listing) -> bool:
        return bool(row.id and self.stored.sheet_id) and row.id not in self.ids


def _plan_source(
    context: Context, report: ImportReport, rows: Sequence[Listing], rules: Rules, may: Permissions
) -> list[Write]:
    """The writes for one source's rows. What becomes of each is added to the report."""
    catalogue, known = context.catalogue, _known_in(context, rows[0].source, rules)
    pairing = _Pairing(rows, [one for one in known if not catalogue.is_undone(one.stored.document)], rules)
    writes = []
    for row, one in pairing.pairs:
        if values := _corrections(report, one, row, rules, may_rename=_may_rename(one, row, rules)):
            report.differing.append(DifferingRow(one.stored, values))
            if may.update:
                writes.append(setting(one.stored.document, values))
    must_ask = may.correct_similar or not may.add_similar
    new, likely = pairing.new_and_likely() if must_ask else (pairing.unpaired(), [])
    claims = Counter(one.stored.listing.id for _, documents in likely for one in documents)
    for row, (one, *others) in likely:
        if may.correct_similar and not others and claims[one.stored.listing.id] == 1:
            if values := _corrections(report, one, row, rules, may_rename=row.name != one.stored.listing.name):
                report.corrected.append(DifferingRow(one.stored, values))
                writes.append(setting(one.stored.document, values))
        elif may.add_similar:
            new.append(row)
        else:
            report.similar.append(SimilarRow(row, [each.stored.listing for each in (one, *others)]))
    report.new += len(new)
    again = _Pairing(new, [one for one in known if catalogue.is_undone(one.stored.document)], rules)
    writes += [bringing_back(catalogue, one.stored.document, row) for row, one in again.pairs]
    return writes + [adding(catalogue, row) for row in again.unpaired()]


def _known_in(context: Context, source: str, rules: Rules) -> list[_Known]:
    documents = context.catalogue.documents_of(source).documents
    reader = DocumentReader(context.catalogue.mapping, rules, documents.values())
    decided = context.store.decisions.standing_updates(source) if documents else {}
    known = []
    for record, document in documents.items():
        earlier = _earlier(document, decided[record], reader, source) if record in decided else []
        with suppress(Unreadable):
            known += [_Known(stored, earlier) for stored in stored_in(context.catalogue, reader, document, source)]
    return known


def _earlier(document: Document, writes: Sequence[Write], reader: DocumentReader, source: str) -> list[Listing]:
    versions = []
    for write in reversed(writes):
        document = after_write(document, write.inverse())
        with suppress(Unreadable):
            versions += reader.listings(document, source)
    return versions


def _may_rename(known: _Known, row: Listing, rules: Rules) -> bool:
    """Only an id or a code shows that a name is being corrected. Otherwise it is just another way to write it."""
    stored = known.stored.listing
    if _as_it_looks(row.name) == _as_it_looks(stored.name):
        return False
    is_an_alias = name_key(row.name, rules) in {name_key(alias, rules) for alias in stored.aliases}
    return (row.id in known.ids or rules.fields.share_a_code(row, stored)) and not is_an_alias


def _as_it_looks(name: str) -> list[str]:
    """Spreadsheets change spaces and the encoding of accents, which is no correction."""
    return unicodedata.normalize("NFC", name).split()


def _corrections(
    report: ImportReport, known: _Known, row: Listing, rules: Rules, *, may_rename: bool
) -> dict[str, Any]:
    """What the row may change in its document. The report is told if that is nothing, or a reviewer is in the way.

    A blank or “TBC” erases nothing, aliases are only added to, and what is retired stays retired.
    """
    stored = known.stored.listing
    values: dict[str, Any] = {"name": row.name} if may_rename else {}
    if read_intakes(row.intake) and not read_intakes(stored.intake):
        values |= ({"intake_term": None} if stored.intake else {}) | intake_fields(row.intake)
    values |= {name: wording for name, (_, wording) in rules.fields.changes(stored, row).items()}
    if not set(row.aliases) <= set(stored.aliases):
        values["aliases"] = list(dict.fromkeys(stored.aliases + row.aliases))
    if stored.active and not row.active:
        values["active"] = False
    if replaced := {name: values.pop(name) for name in list(values) if _was_replaced(known, row, name, rules)}:
        report.overruled.append(DifferingRow(known.stored, replaced))
    if not values:
        report.same += 1
    return values


def _was_replaced(known: _Known, row: Listing, name: str, rules: Rules) -> bool:
    """Whether the row says of this field what the document did, until a reviewer decided otherwise."""
    if name == "name":
        return any(version.name == row.name for version in known.earlier)
    if name == "active":
        return any(not version.active for version in known.earlier)
    return name in rules.fields and any(name not in rules.fields.changes(version, row) for version in known.earlier)


class _Match(NamedTuple):
    """A row and a document, each by its place."""

    row: int
    document: int


class _Pairing:
    """Pairs one source's rows with its documents, one to one.

    The engine knows nothing of ids, and cannot tell exact duplicates apart, so those are looked up. It is given the
    rest. A sheet may list only some of a course's campuses or intakes, so a match between two of them is not taken.
    """

    def __init__(self, rows: Sequence[Listing], known: Sequence[_Known], rules: Rules) -> None:
        self._rules, self._sides = rules, (rows, [one.stored.listing for one in known])
        self._rows, self._known = dict(enumerate(rows)), dict(enumerate(known))
        self._intake = cache(self._read_intake)
        self._ids_count = True
        self.pairs: list[tuple[Listing, _Known]] = []
        self._pair_equal(self._content, by_id=True)
        self._pair_equal(lambda listing: (listing.name, self._intake(listing.intake)), by_id=True)
        self._pair_equal(self._content, by_id=False)
        if self._rows and self._known:
            self._pair_by_the_engine()
            self._pair_by_id()

    def unpaired(self) -> list[Listing]:
        return list(self._rows.values())

    def new_and_likely(self) -> tuple[list[Listing], list[tuple[Listing, list[_Known]]]]:
        """The unpaired rows that are like no unpaired document, and the others, each with those that it is like."""
        active = {place: one.stored.listing for place, one in self._known.items() if one.stored.listing.active}
        rows: Set[int] = self._rows.keys()
        mistyped = self._mistyped(active)
        # Scores depend on the other rows. Asking again without the new ones gives the answer that a repeat would get.
        while True:
            likely = defaultdict(list)
            for row, document in dict.fromkeys(self._reconciled(rows, active)[1] + mistyped):
                if not (self._ids_count and self._known[document].has_another_id(self._rows[row])):
                    likely[row].append(self._known[document])
            if likely.keys() == rows:
                break
            rows = likely.keys()
        new = [row for place, row in self._rows.items() if place not in likely]
        return new, [(self._rows[place], likely[place]) for place in sorted(likely)]

    def _mistyped(self, documents: dict[int, Listing]) -> list[_Match]:
        """Names that are a slip of the hand apart. In a short name, that leaves the engine too little to go by."""
        places = defaultdict(list)
        for place, listing in documents.items():
            places[" ".join(name_words(listing.name, self._rules))].append(place)
        stored, matches = list(places), []
        for at, row in self._rows.items() if stored else ():
            name = " ".join(name_words(row.name, self._rules))
            slips = 2 if len(name) >= LONG_NAME else 1
            for other, distance, _ in process.extract(name, stored, scorer=OSA.distance, score_cutoff=slips):
                if distance and not contradict(tuple(name.split()), tuple(other.split())):
                    matches += [_Match(at, place) for place in places[other]]
        return list(filter(self._is_one_listing, matches))

    def _pair_equal(self, key_of: Callable[[Listing], Hashable], *, by_id: bool) -> None:
        """What a document says now goes before what another said until a reviewer changed it."""
        if not any(row.id or not by_id for row in self._rows.values()):
            return
        now = ((place, one.stored.listing) for place, one in self._known.items())
        earlier = ((place, version) for place, one in self._known.items() for version in one.earlier)
        waiting = defaultdict(list)
        for place, version in reversed([*now, *earlier]):
            key = key_of(version)
            for known_id in self._known[place].ids if by_id else [""]:
                waiting[known_id, key].append(place)
        for at, row in list(self._rows.items()) if waiting else ():
            places = waiting.get((row.id if by_id else "", key_of(row)), [])
            while places and places[-1] not in self._known:
                places.pop()
            if places:
                self.pairs.append((self._rows.pop(at), self._known.pop(places.pop())))

    def _pair_by_the_engine(self) -> None:
        """With the documents as they are, then as they were before a decision moved or renamed them, and so on."""
        by_age: dict[int, dict[int, Listing]] = defaultdict(dict)
        for place, one in self._known.items():
            versions = {(each.name, each.intake): each for each in reversed(one.versions)}
            for age, version in enumerate(sorted(versions.values(), key=one.versions.index)):
                by_age[age][place] = version
        for listings in by_age.values():
            unpaired = {place: listing for place, listing in listings.items() if place in self._known}
            # Suggestions are slow to work out, so a row waits for them until it is known to be unpaired.
            keys = {key for listing in unpaired.values() for key in self._keys(listing)}
            rows = [place for place, row in self._rows.items() if not keys.isdisjoint(self._keys(row))]
            self._take(self._reconciled(rows, unpaired)[0])

    def _pair_by_id(self) -> None:
        """Another sheet, or this one after sorting, may count from 1 again. Then an id says nothing of a course."""
        by_id = defaultdict(list)
        for place, one in self._known.items():
            for known_id in one.ids:
                by_id[known_id].append(place)
        same_id = [_Match(at, place) for at, row in self._rows.items() for place in by_id.get(row.id, ())]
        alike = list({match.row: self._resembles(match) for match in same_id}.values())
        kept = sum(row.id in one.ids for row, one in self.pairs) + alike.count(True)
        self._ids_count = kept >= alike.count(False) and not any(one.has_another_id(row) for row, one in self.pairs)
        if self._ids_count:
            self._take(filter(self._same_intake, same_id))

    def _reconciled(self, rows: Iterable[int], documents: dict[int, Listing]) -> tuple[list[_Match], list[_Match]]:
        """The engine's matches by name or by code, and those that it would have a reviewer look at."""
        site = [self._for_the_engine(place, self._rows[place]) for place in sorted(rows)] if documents else []
        if not site:
            return [], []
        stored = [self._for_the_engine(place, listing) for place, listing in documents.items()]
        rules = self._rules.for_listings(site, stored)
        certain, likely = [], []
        for result in reconcile_source(site, stored, rules, NO_MEMORY, None):
            if not result.site:
                continue
            matched = [result.catalogue] if result.catalogue else []
            coded = [one.listing for one in result.suggestions if rules.fields.share_a_code(result.site, one.listing)]
            offered = [one.listing for one in result.candidates]
            certain += [_Match(int(result.site.id), int(listing.id)) for listing in matched + coded]
            likely += [_Match(int(result.site.id), int(listing.id)) for listing in matched + offered]
        return list(filter(self._is_one_listing, certain)), list(filter(self._is_one_listing, likely))

    def _for_the_engine(self, place: int, listing: Listing) -> Listing:
        """It passes over what is retired or called off, which an import must find all the same."""
        if self._rules.fields["code"].key(listing.value("code")) in self._shared_codes:
            listing = listing.with_values({"code": ""})
        return listing._replace(id=str(place), intake=self._intake(listing.intake), active=True)

    def _take(self, matches: Iterable[_Match]) -> None:
        """Pair those in which neither the row nor the document fits anything else."""
        free = [match for match in dict.fromkeys(matches) if match.row in self._rows and match.document in self._known]
        per_row, per_document = Counter(row for row, _ in free), Counter(document for _, document in free)
        for row, document in free:
            if per_row[row] == per_document[document] == 1:
                self.pairs.append((self._rows.pop(row), self._known.pop(document)))

    def _resembles(self, match: _Match) -> bool:
        row, stored, link = self._rows[match.row], self._known[match.document].stored.listing, self._rules.fields["url"]
        return (
            row.id == stored.id
            or link.key(row.url) == link.key(stored.url) != ""
            or token_set_ratio(fold(row.name), fold(stored.name)) >= ALIKE
        )

    def _is_one_listing(self, match: _Match) -> bool:
        """Another intake, code, campus or study mode is another listing. So is another duration under another id."""
        row, known = self._rows[match.row], self._known[match.document]
        given = self._for_the_engine(match.row, row)
        if not known.has_another_id(row):
            given = given.with_values({"duration": ""})
        versions = (self._for_the_engine(match.document, version) for version in known.versions)
        return self._same_intake(match) and any(self._rules.fields.are_one_variant(given, each) for each in versions)

    def _same_intake(self, match: _Match) -> bool:
        """A blank or “TBC” fits any."""
        row, known = self._rows[match.row], self._known[match.document]
        if says_nothing(fold(row.intake)) or says_nothing(fold(known.stored.listing.intake)):
            return True
        return any(self._intake(row.intake) == self._intake(version.intake) for version in known.versions)

    def _keys(self, listing: Listing) -> set[str]:
        names = {name_key(name, self._rules) for name in (listing.name, *listing.aliases)}
        return {*names, self._rules.fields["code"].key(listing.value("code"))} - {""}

    def _content(self, listing: Listing) -> Hashable:
        return listing.name, self._intake(listing.intake), frozenset(listing.values.items())

    def _read_intake(self, text: str) -> str:
        offered, called_off = read_intake_cell(text, self._rules.calendar)
        return ", ".join(map(str, offered or called_off))

    @cached_property
    def _shared_codes(self) -> set[str]:
        """A code that several courses share, such as a faculty's, counts for nothing, even once they are paired."""
        key, shared = self._rules.fields["code"].key, set()
        for side in self._sides:
            courses = {(code, name_key(one.name, self._rules)) for one in side if (code := key(one.value("code")))}
            shared |= {code for code, count in Counter(code for code, _ in courses).items() if count > 1}
        return shared
