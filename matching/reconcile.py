"""Reconciling a site's listings with the catalogue's."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import repeat

import numpy as np

from matching.engine.changes import changed_fields
from matching.engine.levels import Levels
from matching.engine.numbering import Ints, batches
from matching.engine.pairing import Pairing
from matching.engine.remembered import recall
from matching.engine.rows import Rows
from matching.engine.site_keys import site_keys
from matching.engine.unseen import behind_failed_pages, undated
from matching.lazy import cached_property
from matching.model.listing import Listing, Note
from matching.model.memory import NO_MEMORY, Memory
from matching.model.result import Changes, Group, Outcome, Result, Via
from matching.model.rules import DEFAULT_RULES, Rules
from matching.model.table import ListingTable
from matching.suggestions.adviser import Advice
from matching.suggestions.groups import group_changes
from matching.suggestions.sources import advise, renamed_by_rule, siblings


def reconcile(
    site: ListingTable,
    catalogue: ListingTable,
    *,
    rules: Rules = DEFAULT_RULES,
    memory: Memory = NO_MEMORY,
    today: date | None = None,
) -> "Reconciliation":
    """Give every active listing one outcome. With no `today`, no intake has passed."""
    rows = Rows(site, catalogue, rules)
    keys = site_keys(rows) if memory.links or memory.apart else None
    pairing = recall(rows, keys, memory, today) if keys else Pairing(rows, {})
    levels = Levels(rows, pairing, today)
    levels.match(rows.names)
    renamed = renamed_by_rule(rows, pairing) if rules.kept else {}
    rows.join_courses(renamed)
    if renamed:
        levels.match(rows.names_of(renamed.values()), via=(Via.RULE,))
    return Reconciliation(rows, pairing, today, keys)


class Reconciliation:
    """The outcomes. Records, suggestions and groups are only built once they are iterated over."""

    def __init__(self, rows: Rows, pairing: Pairing, today: date | None, keys: Sequence[str] | None) -> None:
        self._rows, self._pairing, self._today, self._site_keys = rows, pairing, today, keys
        self._unknown = behind_failed_pages(rows, pairing)
        self._vouched, self._undated = undated(rows, pairing)
        left = rows.active & (pairing.partner < 0)
        left[list(self._vouched)] = False
        self._new, self._deleted = left & rows.on_site, left & ~rows.on_site
        self._paired = np.flatnonzero(rows.on_site & (pairing.partner >= 0))
        self._compared = self._paired[~self._unknown[pairing.partner[self._paired]]]
        self._changed = changed_fields(rows, self._compared, pairing.partner[self._compared])
        modified = int(np.count_nonzero(sum(self._changed.values())))
        self.counts: dict[str, int] = {
            Outcome.MATCHED.value: len(self._paired) + len(self._vouched) - modified,
            Outcome.MODIFIED.value: modified,
            Outcome.NEW.value: int(self._new.sum()),
            Outcome.DELETED.value: int(self._deleted.sum()),
        }

    def __iter__(self) -> Iterator[Result]:
        return self.results()

    def results(self, *, brief: bool = False) -> Iterator[Result]:
        """The pairs, then the new listings, then the deleted, each in the order of their rows.

        `brief` saves time in a report: it leaves out site keys, and all of a pair's values but what names it.
        """
        if not brief and self._site_keys is None:
            self._site_keys = site_keys(self._rows)
        keys = self._site_keys or [""] * len(self._rows)
        for rows in batches(self._paired):
            yield from self._pairs(rows, keys, brief)
        yield from self._other_intakes(keys)
        yield from self._new_listings(keys)
        for row, catalogue, key in self._each(np.flatnonzero(self._deleted)):
            yield Result(Outcome.DELETED, None, catalogue, key, note=catalogue.note or self._excuse(row))

    def _pairs(self, rows: Ints, keys: Sequence[str], brief: bool) -> Iterator[Result]:
        partners = self._pairing.partner[rows]
        results = map(
            Result,
            repeat(Outcome.MATCHED),
            self._rows.listings(rows, ("id", "source", "name", "intake") if brief else Listing._fields),
            self._rows.listings(partners, ("id",) if brief else Listing._fields),
            self._rows.shown_keys(rows),
            map(keys.__getitem__, rows.tolist()),
            map(list(self._pairing.levels).__getitem__, self._pairing.level[rows].tolist()),
        )
        changes = self._changes
        for row, result, unknown in zip(rows.tolist(), results, self._unknown[partners].tolist(), strict=True):
            if row in changes:
                yield result._replace(outcome=Outcome.MODIFIED, changes=changes[row], group=self._value_groups.get(row))
            else:
                yield result._replace(note=Note.UNKNOWN) if unknown else result

    def _other_intakes(self, keys: Sequence[str]) -> Iterator[Result]:
        rows, site_rows = np.array(list(self._vouched.items()), np.int64).reshape(-1, 2).T
        for (site_row, site, key), (row, catalogue, _) in zip(self._each(site_rows), self._each(rows), strict=True):
            site_key = keys[site_row] and f"{keys[site_row]}|{catalogue.intake}|{catalogue.id}"
            note = Note.UNKNOWN if self._unknown[row] else Note.UNDATED
            yield Result(Outcome.MATCHED, site, catalogue, key, site_key, ("name",), note=note)

    def _new_listings(self, keys: Sequence[str]) -> Iterator[Result]:
        related = siblings(self._rows, self._new)
        for row, site, key in self._each(np.flatnonzero(self._new)):
            result = Result(Outcome.NEW, site, None, key, keys[row], sibling=related.get(row))
            if self._unknown[row]:
                yield result._replace(note=Note.UNKNOWN)
            else:
                yield result._replace(**self._advice[row]._asdict())

    def _each(self, rows: Ints) -> Iterator[tuple[int, Listing, str]]:
        """Each row with its listing and its key."""
        for batch in batches(rows):
            yield from zip(batch.tolist(), self._rows.listings(batch), self._rows.shown_keys(batch), strict=True)

    def _excuse(self, row: int) -> str:
        if self._rows.intakes[self._rows.intake[row]].has_passed(self._today):
            return Note.EXPIRED
        return Note.UNKNOWN if self._unknown[row] else Note.UNDATED if self._undated[row] else ""

    @cached_property
    def _advice(self) -> dict[int, Advice]:
        return advise(self._rows, self._pairing, self._new & ~self._unknown, self._deleted)

    @cached_property
    def _changes(self) -> dict[int, Changes]:
        changes: dict[int, dict[str, tuple[str, str]]] = defaultdict(dict)
        for field, changed in self._changed.items():
            site = self._compared[changed]
            old, new = self._rows.cells(field, self._pairing.partner[site]), self._rows.cells(field, site)
            for row, values in zip(site.tolist(), zip(old, new, strict=True), strict=True):
                changes[row][field] = values
        return dict(changes)

    @cached_property
    def _value_groups(self) -> dict[int, Group]:
        sources: dict[int, dict[int, Changes]] = defaultdict(dict)
        for row, changes in self._changes.items():
            sources[self._rows.source[row]][row] = changes
        return {row: group for changes in sources.values() for row, group in group_changes(changes).items()}
