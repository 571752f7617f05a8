"""What reviewers have settled, in terms of this run's rows."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

import numpy as np

from matching.engine.pairing import Pairing
from matching.engine.rows import Rows
from matching.model.memory import Memory
from matching.model.result import Via


def recall(rows: Rows, site_keys: Sequence[str], memory: Memory, today: date | None) -> Pairing:
    """A pairing that keeps rejected pairs apart, with the stored links already matched."""
    by_key, by_id = defaultdict(list), defaultdict(list)
    ids = rows.column("id", np.arange(len(rows)))
    for row in sorted(range(len(rows)), key=ids.__getitem__):
        if row < len(site_keys):
            by_key[site_keys[row]].append(row)
        else:
            by_id[rows.source[row], ids[row]].append(row)

    def named(key: str, catalogue_id: str) -> list[tuple[int, int]]:
        return [(site, row) for site in by_key.get(key, ()) for row in by_id.get((rows.source[site], catalogue_id), ())]

    apart: dict[int, set[int]] = defaultdict(set)
    for key, catalogue_id in memory.apart:
        for site, row in named(key, catalogue_id):
            apart[site].add(row)
    pairing = Pairing(rows, dict(apart))
    linked = [pair for key, catalogue_id in sorted(memory.links.items()) for pair in named(key, catalogue_id)]
    for site, row in sorted(linked, key=lambda pair: _intake_gap(rows, pair[0], pair[1], today)):
        # A link names a document. Of one with several intakes, it never takes an intake that the site does not give.
        is_whole_document = len(by_id[rows.source[row], ids[row]]) == 1
        fits = is_whole_document or rows.intakes[rows.intake[site]].fits(rows.intakes[rows.intake[row]])
        if fits and pairing.open[site] and pairing.open[row] and row not in apart.get(site, ()):
            pairing.match(np.array([site]), np.array([row]), (Via.DECISION,))
    return pairing


def _intake_gap(rows: Rows, site: int, row: int, today: date | None) -> tuple[object, ...]:
    """Of a document's several intakes, a link takes the one that fits best."""
    ours, theirs = rows.intakes[rows.intake[site]], rows.intakes[rows.intake[row]]
    return ours != theirs, not ours.fits(theirs), ours.month != theirs.month, theirs.soonest_first(today)
