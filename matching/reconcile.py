"""Reconciling a site's listings with the catalogue's."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from matching.engine.pairing import Levels, joined_entries, own_entries
from matching.engine.rows import Row, Rows
from matching.engine.site_keys import SiteIndex, recall
from matching.engine.unlisted import behind_failed_pages, undated
from matching.model.listing import Listing, Note
from matching.model.memory import NO_MEMORY, Memory
from matching.model.result import Outcome, Result, Via
from matching.rules import DEFAULT_RULES, Rules
from matching.suggestions.adviser import advise, siblings
from matching.suggestions.kept_rules import renamed_courses
from matching.suggestions.source_names import SourceNames

SECTION_OF = {Outcome.MATCHED: 0, Outcome.MODIFIED: 0, Outcome.NEW: 1, Outcome.DELETED: 2}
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
    sources: dict[str, tuple[list[Listing], list[Listing]]] = defaultdict(lambda: ([], []))
    for side, listings in enumerate((site, catalogue)):
        for listing in listings:
            sources[listing.source][side].append(listing)
    results = []
    for sides in sources.values():
        results += reconcile_source(*sides, rules.for_listings(*sides), memory, today)
    return sorted(results, key=lambda result: SECTION_OF[result.outcome])


def reconcile_source(
    site: Sequence[Listing], catalogue: Sequence[Listing], rules: Rules, memory: Memory, today: date | None
) -> list[Result]:
    """The same for one source, with rules that `Rules.for_listings` has made for it."""
    return list(_Reconciliation(Rows(site, catalogue, rules), memory, today).results())


def count_outcomes(results: Iterable[Result]) -> dict[str, int]:
    counts = Counter(result.outcome for result in results)
    return {outcome.value: counts[outcome] for outcome in Outcome}


class _Reconciliation:
    """One source's."""

    def __init__(self, rows: Rows, memory: Memory, today: date | None) -> None:
        self._rows, self._today = rows, today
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
        self._unknown = behind_failed_pages(rows)
        self._undated = undated(rows, self._pairing, today)

    def results(self) -> Iterator[Result]:
        new = [row for row in self._rows.site if not row.partner]
        deleted = [row for row in self._rows.catalogue if not row.partner and row not in self._undated.stood_for]
        yield from self._pairs()
        for row, site in self._undated.stood_for.items():
            note = Note.UNKNOWN if row in self._unknown else Note.UNDATED
            yield Result(Outcome.MATCHED, site.listing, row.listing, site.name.key, matched_on=("name",), note=note)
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
        known = [row for row in new if row not in self._unknown]
        advice = advise(self._rows, self._pairing, self._names, known, deleted, self._today) if known else {}
        related = siblings(self._rows, new)
        for row in new:
            told_apart_by = self._site_index.told_apart_by(row)
            result = Result(Outcome.NEW, row.listing, None, row.name.key, told_apart_by, sibling=related.get(row))
            yield result._replace(**advice[row]._asdict()) if row in advice else result._replace(note=Note.UNKNOWN)

    def _excuse(self, row: Row) -> str:
        if row.intake.has_passed(self._today):
            return Note.EXPIRED
        if row in self._unknown:
            return Note.UNKNOWN
        return Note.UNDATED if row in self._undated.excused else ""
