"""Reconciling a site's listings with the catalogue's.

The courses that are equal on both sides are settled first, on columns. The listings of the rest become rows, which are
paired by their keys, and those that are still left get suggestions.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import TypeVar

import numpy as np

from matching.engine.equal_courses import SourceListings, settle_equal_courses
from matching.engine.pairing import Levels, joined_entries, own_entries
from matching.engine.rows import EqualPairs, Row, Rows
from matching.engine.site_keys import SiteIndex, recall
from matching.engine.unlisted import rows_of_failed_pages, undated
from matching.engine.years import Years
from matching.model.listing import Listing, Note
from matching.model.memory import NO_MEMORY, Memory
from matching.model.result import Outcome, Result, Via
from matching.model.table import ListingTable
from matching.rules import DEFAULT_RULES, Rules
from matching.suggestions.adviser import advise, siblings
from matching.suggestions.kept_rules import renamed_courses
from matching.suggestions.source_names import SourceNames

T = TypeVar("T")

_SECTION_OF = {Outcome.MATCHED: 0, Outcome.MODIFIED: 0, Outcome.NEW: 1, Outcome.DELETED: 2}
"""The order in which results are given."""


def reconcile(
    site: Iterable[Listing],
    catalogue: Iterable[Listing],
    *,
    rules: Rules = DEFAULT_RULES,
    memory: Memory = NO_MEMORY,
    today: date | None = None,
) -> list[Result]:
    """Give every active listing one outcome: the pairs first, then the new listings, then the deleted.

    With no `today`, no intake has passed. A `memory` is that of one source.
    """
    sources = reconcile_tables(ListingTable.of(list(site)), ListingTable.of(list(catalogue)), rules, memory, today)
    results = [result for source in sources for result in source.all_results()]
    return sorted(results, key=lambda result: _SECTION_OF[result.outcome])


def reconcile_source(
    site: Sequence[Listing], catalogue: Sequence[Listing], rules: Rules, memory: Memory, today: date | None
) -> list[Result]:
    """The same for one source, with rules that `Rules.for_listings` has made for it."""
    ours, theirs = (ListingTable.of(side).with_source("") for side in (site, catalogue))
    sources = settle_equal_courses(ours, theirs, rules, memory)
    return [result for source in sources for result in Reconciliation(source, rules, memory, today).all_results()]


def reconcile_tables(
    site: ListingTable, catalogue: ListingTable, rules: Rules, memory: Memory, today: date | None
) -> Iterator["Reconciliation"]:
    """The same for listings in columns, one source at a time."""
    for source in settle_equal_courses(site, catalogue, rules, memory):
        yield Reconciliation(source, rules.for_tables(source.site, source.catalogue), memory, today)


def count_outcomes(results: Iterable[Result]) -> dict[str, int]:
    counts = Counter(result.outcome for result in results)
    return {outcome.value: counts[outcome] for outcome in Outcome}


class Reconciliation:
    """One source's outcomes. The pairs in which nothing differs stay in their columns, and the rest are results."""

    def __init__(self, source: SourceListings, rules: Rules, memory: Memory, today: date | None) -> None:
        self.rules = rules
        reworded = source.equal.take(source.equal.is_reworded)
        self.identical = source.equal.take(~source.equal.is_reworded)
        rows = Rows(source.site_rest.listings(), source.catalogue_rest.listings(), rules, source.equal, source.reader)
        self.results = [*_compared(reworded, rules), *_Matcher(rows, memory, today).results()]
        """The pairs, the new listings and the deleted. `in_order` sorts the pairs in among the identical ones."""
        paired = source.site_rest.rows[[row.place for row in rows.site if row.partner]]
        site_rows = np.concatenate([self.identical.site.rows, reworded.site.rows, paired])
        self._order: list[int] = np.argsort(site_rows, kind="stable").tolist()

    def in_order(self, for_identical: Sequence[T], for_results: Sequence[T]) -> list[T]:
        """Merges an item for each identical pair with one for each result. Pairs come first, in the site's order."""
        items = [*for_identical, *for_results]
        return [items[at] for at in self._order] + items[len(self._order) :]

    def places(self) -> list[int]:
        """Where `in_order` puts each of the results."""
        size = len(self.identical.site)
        return [*np.argsort(self._order)[size:].tolist(), *range(len(self._order), size + len(self.results))]

    def identical_results(self) -> list[Result]:
        return [
            Result(Outcome.MATCHED, site, stored, key, (), matched_on)
            for site, stored, key, matched_on in _as_listings(self.identical)
        ]

    def all_results(self) -> list[Result]:
        return self.in_order(self.identical_results(), self.results)


class _Matcher:
    """Gives the outcomes of the listings that became rows."""

    def __init__(self, rows: Rows, memory: Memory, today: date | None) -> None:
        self._rows, self._today = rows, today
        self._years = Years(rows, today, catalogue_keeps_years=memory.catalogue_keeps_years)
        rows.site = self._years.date_by_fees()
        self._site_index, self._names = SiteIndex(rows), SourceNames(rows)
        self._pairing = recall(rows, self._site_index, memory, today)
        levels = Levels(rows, self._pairing, today)
        levels.match(own_entries(rows))
        renamed = dict(renamed_courses(rows, self._names))
        rows.join_courses(renamed)
        levels.match(joined_entries(rows, set(renamed.values())), via=(Via.RULE,))
        # A code joins a course only now, because under another name it is a suggestion and no match.
        rows.join_codes()
        rows.read_silence_as_open(site_marks_closures=memory.site_marks_closures)
        self._unknown = rows_of_failed_pages(rows)
        self._undated = undated(rows, self._pairing, today)

    def results(self) -> Iterator[Result]:
        new = [row for row in self._rows.site if not row.partner]
        deleted = [row for row in self._rows.catalogue if not row.partner and row not in self._undated.stood_for]
        yield from self._pairs()
        for row, site in self._undated.stood_for.items():
            note = Note.UNKNOWN if row in self._unknown else Note.UNDATED
            result = Result(Outcome.MATCHED, site.listing, row.listing, site.name.key, matched_on=("name",), note=note)
            is_compared = note is Note.UNDATED and not row.intake.has_passed(self._today)
            changes = self._years.fee_change(site, row) if is_compared else {}
            yield result._replace(outcome=Outcome.MODIFIED, changes=changes, note="") if changes else result
        yield from self._new_listings(new, deleted)
        for row in deleted:
            yield Result(Outcome.DELETED, None, row.listing, row.name.key, note=row.listing.note or self._excuse(row))

    def _pairs(self) -> Iterator[Result]:
        fields = self._rows.rules.fields
        pairs = [(row, row.partner) for row in self._rows.site if row.partner]
        changes = {
            row: found
            for row, stored in pairs
            if stored not in self._unknown and (found := fields.changes(stored.listing, row.listing))
        }
        for row, stored in pairs:
            yield Result(
                Outcome.MODIFIED if row in changes else Outcome.MATCHED,
                row.listing,
                stored.listing,
                row.name.key,
                self._site_index.told_apart_by(row),
                row.matched_on,
                changes.get(row, {}),
                note=Note.UNKNOWN if stored in self._unknown else "",
            )

    def _new_listings(self, new: list[Row], deleted: list[Row]) -> Iterator[Result]:
        notes = {row: Note.YEARLESS for row in new if self._years.is_covered(row)}
        notes |= {row: Note.UNKNOWN for row in new if row in self._unknown}
        known = [row for row in new if row not in notes]
        advice = advise(self._rows, self._pairing, self._names, known, deleted, self._today) if known else {}
        related = siblings(self._rows, new)
        for row in new:
            told_apart_by = self._site_index.told_apart_by(row)
            result = Result(Outcome.NEW, row.listing, None, row.name.key, told_apart_by, sibling=related.get(row))
            if row in notes:
                yield result._replace(note=notes[row])
            else:
                yield self._years.mark_missing(row, result._replace(**advice[row]._asdict()))

    def _excuse(self, row: Row) -> str:
        if row.intake.has_passed(self._today):
            return Note.EXPIRED
        if row in self._unknown:
            return Note.UNKNOWN
        return Note.UNDATED if row in self._undated.excused else ""


def _compared(pairs: EqualPairs, rules: Rules) -> Iterator[Result]:
    for site, stored, key, matched_on in _as_listings(pairs):
        changes = rules.fields.changes(stored, site)
        yield Result(Outcome.MODIFIED if changes else Outcome.MATCHED, site, stored, key, (), matched_on, changes)


def _as_listings(pairs: EqualPairs) -> Iterator[tuple[Listing, Listing, str, tuple[str, ...]]]:
    """Each pair's two listings with its one intake, its key, and what it matched on."""
    intakes = pairs.intakes.cells()
    site, stored = (
        [
            listing if listing.intake == intake else listing._replace(intake=intake)
            for listing, intake in zip(side.listings(), intakes, strict=True)
        ]
        for side in (pairs.site, pairs.catalogue)
    )
    return zip(site, stored, pairs.keys.cells(), pairs.matched_on.cells(), strict=True)
