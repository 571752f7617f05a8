"""What reviewers have settled, in terms of this run's rows."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from matching.engine.pairing import Pairing
from matching.engine.rows import Row, Rows
from matching.engine.site_keys import SiteIndex
from matching.model.memory import Memory, Pair
from matching.model.result import Via


def recall(rows: Rows, site: SiteIndex, memory: Memory, today: date | None) -> Pairing:
    """A pairing that keeps rejected pairs apart, with the stored links already matched."""
    if not (memory.apart or memory.links):
        return Pairing(rows.rules.fields, {})
    documents = defaultdict(list)
    for row in (*rows.catalogue, *rows.retired):
        documents[row.listing.id].append(row)

    def as_rows(pairs: Sequence[Pair]) -> list[tuple[Row, Row]]:
        found = [(row, stored) for seen, record in pairs for row in site.find(seen) for stored in documents[record]]
        return sorted(
            found, key=lambda pair: (_intake_gap(pair[0], pair[1], today), pair[0].listing.id, pair[1].listing.id)
        )

    apart = defaultdict(set)
    for row, stored in as_rows(memory.apart):
        apart[row].add(stored)
        apart[stored].add(row)
    pairing = Pairing(rows.rules.fields, dict(apart))
    for row, stored in as_rows(memory.links):
        # A link names a document. Of one with several intakes, it never takes an intake that the site does not give.
        fits = len(documents[stored.listing.id]) == 1 or row.intake.fits(stored.intake)
        if fits and row.is_open and stored.is_open and not pairing.are_apart(row, stored):
            pairing.match(row, stored, (Via.DECISION,))
    return pairing


def _intake_gap(site: Row, stored: Row, today: date | None) -> tuple[object, ...]:
    """Of a document's several intakes, a link takes the one that fits best."""
    ours, theirs = site.intake, stored.intake
    return ours != theirs, not ours.fits(theirs), ours.month != theirs.month, theirs.soonest_first(today)
