"""Reconciling a site's listings with the catalogue's."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property

import numpy as np

from matching.advice.groups import group_changes
from matching.advice.sources import advise, renamed_by_rule, siblings
from matching.advice.suggestions import Advice
from matching.engine.changes import changed_fields
from matching.engine.levels import Levels
from matching.engine.numbering import Ints, batches
from matching.engine.pairing import Pairing
from matching.engine.remembered import recall
from matching.engine.rows import Rows
from matching.engine.site_keys import site_keys
from matching.engine.unseen import behind_failed_pages, undated
from matching.lexicon import Memo, lexicon
from matching.names import shown_key
from matching.records import (
    DEFAULT_RULES,
    NO_MEMORY,
    Changes,
    Group,
    Listing,
    Memory,
    Note,
    Outcome,
    Result,
    Rules,
    Via,
)
from matching.table import ListingTable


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
        for rows in batches(np.flatnonzero(self._new)):
            yield from self._new_results(rows, keys)
        for rows in batches(np.flatnonzero(self._deleted)):
            yield from self._deleted_results(rows)

    def _pairs(self, rows: Ints, keys: Sequence[str], brief: bool) -> Iterator[Result]:
        partners, levels, shown, changes = (
            self._pairing.partner[rows],
            list(self._pairing.levels),
            self._shown,
            self._changes,
        )
        for row, site, catalogue, level, unknown in zip(
            rows.tolist(),
            self._rows.listings(rows, ("id", "source", "name", "intake") if brief else Listing._fields),
            self._rows.listings(partners, ("id",) if brief else Listing._fields),
            self._pairing.level[rows].tolist(),
            self._unknown[partners].tolist(),
            strict=True,
        ):
            result = Result(Outcome.MATCHED, site, catalogue, shown[site.name], keys[row], levels[level])
            if row in changes:
                yield result._replace(outcome=Outcome.MODIFIED, changes=changes[row], group=self._value_groups.get(row))
            else:
                yield result._replace(note=Note.UNKNOWN) if unknown else result

    def _other_intakes(self, keys: Sequence[str]) -> Iterator[Result]:
        rows, by = np.array(list(self._vouched.items()), np.int64).reshape(-1, 2).T
        for row, site_row, site, catalogue in zip(
            rows, by, self._rows.listings(by), self._rows.listings(rows), strict=True
        ):
            key = keys[site_row] and f"{keys[site_row]}|{catalogue.intake}|{catalogue.id}"
            note = Note.UNKNOWN if self._unknown[row] else Note.UNDATED
            yield Result(Outcome.MATCHED, site, catalogue, self._shown[site.name], key, ("name",), note=note)

    def _new_results(self, rows: Ints, keys: Sequence[str]) -> Iterator[Result]:
        for row, site in zip(rows.tolist(), self._rows.listings(rows), strict=True):
            advice = self._advice.get(row, Advice())._asdict()
            note = Note.UNKNOWN if self._unknown[row] else ""
            yield Result(
                Outcome.NEW,
                site,
                None,
                self._shown[site.name],
                keys[row],
                sibling=self._siblings.get(row),
                note=note,
                **advice,
            )

    def _deleted_results(self, rows: Ints) -> Iterator[Result]:
        for row, catalogue in zip(rows.tolist(), self._rows.listings(rows), strict=True):
            yield Result(
                Outcome.DELETED, None, catalogue, self._shown[catalogue.name], note=catalogue.note or self._excuse(row)
            )

    def _excuse(self, row: int) -> str:
        if self._rows.intakes[self._rows.intake[row]].has_passed(self._today):
            return Note.EXPIRED
        return Note.UNKNOWN if self._unknown[row] else Note.UNDATED if self._undated[row] else ""

    @cached_property
    def _shown(self) -> dict[str, str]:
        words = lexicon(self._rows.rules).words
        return Memo(lambda name: shown_key(words(name)))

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

    @cached_property
    def _advice(self) -> dict[int, Advice]:
        # A listing whose page failed has too little to go on, and is not asked about.
        return advise(self._rows, self._pairing, self._new & ~self._unknown, self._deleted)

    @cached_property
    def _siblings(self) -> dict[int, Listing]:
        return siblings(self._rows, self._new)
