"""How a site listing's intake stands to that of the catalogue listing it is said to be."""

from datetime import date
from enum import Enum, auto

from matching.fields.kinds.intake import Intake, read_intakes
from matching.model.listing import Listing


class Relation(Enum):
    SAME = auto()
    ROLLOVER = auto()
    """A later year's: it gets a document of its own."""
    MOVED = auto()
    """The start has moved, or is given for the first time."""


def first_intake(text: str) -> Intake:
    return next(iter(read_intakes(text)), Intake())


def intake_of(listing: Listing) -> Intake:
    return first_intake(listing.intake)


def relation(site: Listing, stored: Listing, today: date) -> Relation:
    ours, theirs = intake_of(stored), intake_of(site)
    if theirs == Intake():
        return Relation.SAME
    same_season = (ours.month, ours.term) == (theirs.month, theirs.term) or not (theirs.month or theirs.term)
    if same_season and ours.year and theirs.year and ours.year != theirs.year:
        return Relation.ROLLOVER if theirs.year > ours.year else Relation.MOVED
    if ours.has_passed(today) and not (same_season and theirs.year):
        return Relation.ROLLOVER
    return Relation.SAME if same_season else Relation.MOVED


def months_between(earlier: Listing, later: Listing) -> int:
    """An intake with no year is taken to be in the other's, and one with no month to be in the other's month."""
    one, other = intake_of(earlier), intake_of(later)
    years = other.year - one.year if one.year and other.year else 0
    return 12 * years + (other.month - one.month if one.month and other.month else 0)
