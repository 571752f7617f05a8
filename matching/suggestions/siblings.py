"""Finding, for a new intake of a known course, the catalogue listing to model it on."""

from collections.abc import Sequence
from functools import partial

from matching.engine.rows import Row, Rows
from matching.model.listing import Listing
from matching.suggestions.leftovers import Leftover, as_leftovers, variants_by


def siblings(rows: Rows, new: Sequence[Row]) -> dict[Row, Listing]:
    """For each new row of a known course, the catalogue's listing in another intake that is most like it."""
    wanted = {row.course for row in new} - {""}
    known = as_leftovers([row for row in rows.catalogue if row.course in wanted], rows.rules.fields)
    courses = variants_by(known, lambda each: each.row.course)
    found = {}
    for each in as_leftovers([row for row in new if row.course in courses], rows.rules.fields):
        nearest = courses[each.row.course].nearest(each)
        if others := [old for old in nearest if old.intake != each.intake and each.row.code_allows(old.row)]:
            found[each.row] = max(others, key=partial(_likeness, each)).listing
    return found


def _likeness(new: Leftover, old: Leftover) -> tuple[object, ...]:
    """The same campus and mode count most, then the same month, then the latest year."""
    alike = [one == other for one, other in zip(new.traits, old.traits, strict=True)]
    return alike[:2], new.intake[1:] == old.intake[1:], old.intake.year or 0, alike[2:]
