"""Taking the engine's rows source by source to the parts that advise on them."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import numpy as np

from matching.engine.numbering import Flags, Ints
from matching.engine.pairing import Pairing
from matching.engine.rows import Rows
from matching.model.listing import Listing
from matching.suggestions.adviser import Advice, Adviser, Tie
from matching.suggestions.kept_rules import renamed_courses
from matching.suggestions.leftovers import TRAITS, Leftover, Leftovers, SourceNames, Variants, variants_by


def advise(rows: Rows, pairing: Pairing, new: Flags, old: Flags) -> dict[int, Advice]:
    """Advice for each of the `new` rows, drawn from the `old` rows and the retired ones."""
    old = old & ~(_outdated(rows, pairing) & pairing.open)
    retired = ~rows.on_site & ~rows.active & rows.named
    chosen = np.flatnonzero((new | old | retired) & np.isin(rows.source, rows.source[new]))
    by_row = _leftovers(rows, chosen)
    sources: dict[str, Leftovers] = defaultdict(Leftovers)
    for each in by_row.values():
        source = sources[each.listing.source]
        (source.new if new[each.row] else source.old if old[each.row] else source.retired).append(each)
    ties = {}
    for site_rows, catalogue_rows in pairing.tied_sets():
        if new[site_rows].any():
            tied = Variants(sorted(by_row[row] for row in catalogue_rows))
            ties.update(dict.fromkeys(site_rows, Tie(tied, len(site_rows) > len(catalogue_rows))))
    advice: dict[int, Advice] = {}
    for site, catalogue in _sides(rows, new):
        leftovers = sources[rows.cells("source", site[:1])[0]]
        advice |= Adviser(leftovers, _context(rows, site, catalogue), rows.rules, pairing.apart).advise(ties)
    return advice


def renamed_by_rule(rows: Rows, pairing: Pairing) -> dict[int, int]:
    """For each site course that a kept rule applies to, the catalogue's course."""
    renamed: dict[int, int] = {}
    for sides in _sides(rows, pairing.open & rows.on_site):
        named = (side[rows.named[side]] for side in sides)
        site, catalogue = (
            dict(zip(rows.cells("name", side), rows.course[side].tolist(), strict=True)) for side in named
        )
        renamed.update(renamed_courses(site, catalogue, _context(rows, *sides), rows.rules))
    return renamed


def siblings(rows: Rows, new: Flags) -> dict[int, Listing]:
    """For each new row of a known course, the catalogue's listing in another intake that is most like it."""
    known = np.flatnonzero(~rows.on_site & rows.active & rows.named & np.isin(rows.course, rows.course[new]))
    asking = np.flatnonzero(new & np.isin(rows.course, rows.course[known]))
    by_row = _leftovers(rows, np.union1d(asking, known))
    courses = variants_by(sorted(by_row[row] for row in known.tolist()), lambda each: each.course)
    found = {}
    for each in map(by_row.__getitem__, asking.tolist()):
        if others := [old for old in courses[each.course].nearest(each) if old.intake != each.intake]:
            found[each.row] = max(others, key=partial(_kinship, each)).listing
    return found


def _outdated(rows: Rows, pairing: Pairing) -> Flags:
    """Rows whose course has been matched in the same month of a later year. Nothing rolls over from them."""
    year = np.array([intake.year or 0 for intake in rows.intakes], np.int64)[rows.intake]
    month, matched = rows.course_months(), ~rows.on_site & (pairing.partner >= 0)
    latest = np.zeros(len(rows), np.int64)
    np.maximum.at(latest, month[matched], year[matched])
    return (year > 0) & (year < latest[month])


def _kinship(new: Leftover, old: Leftover) -> tuple[object, ...]:
    """The same campus and mode count most, then the same month, then the latest year."""
    alike = [one == other for one, other in zip(new.traits, old.traits, strict=True)]
    return alike[:2], new.intake[1:] == old.intake[1:], old.intake.year or 0, alike[2:]


def _leftovers(rows: Rows, chosen: Ints) -> dict[int, Leftover]:
    """By row, in order of place."""
    listings = list(rows.listings(chosen))
    order = sorted(range(len(listings)), key=lambda at: (*listings[at][1:], listings[at].id))
    chosen = chosen[order]
    found = map(
        Leftover,
        range(len(order)),
        chosen.tolist(),
        map(listings.__getitem__, order),
        map(rows.intakes.__getitem__, rows.intake[chosen].tolist()),
        rows.course[chosen].tolist(),
        rows.meanings("url", chosen).tolist(),
        zip(*(rows.meanings(field, chosen).tolist() for field in TRAITS), strict=True),
    )
    return {each.row: each for each in found}


def _sides(rows: Rows, wanted: Flags) -> Iterator[tuple[Ints, Ints]]:
    """The active site rows and catalogue rows of each source that has a wanted row."""
    chosen = np.flatnonzero(rows.active & np.isin(rows.source, rows.source[wanted]))
    chosen = chosen[np.argsort(rows.source[chosen], kind="stable")]
    for source in np.split(chosen, np.flatnonzero(np.diff(rows.source[chosen])) + 1) if len(chosen) else ():
        yield source[rows.on_site[source]], source[~rows.on_site[source]]


def _context(rows: Rows, site: Ints, catalogue: Ints) -> SourceNames:
    return SourceNames(
        (int(rows.name_length[site].max(initial=0)), int(rows.name_length[catalogue].max(initial=0))),
        rows.weight[catalogue],
    )
