"""What confirming a finding changes: how the intake moves, which values are written, and which changes are alike."""

from collections.abc import Iterable, Iterator
from datetime import date
from enum import Enum, auto
from typing import NamedTuple

from matching.fields.field import Field, Offering
from matching.fields.reading.intakes import Intake
from matching.fields.reading.years import first_intake
from matching.fields.registry import Fields, offering_of
from matching.model.evidence import LISTED
from matching.model.finding import Finding, FindingKind, ListingChange
from matching.model.listing import Listing
from matching.model.result import Changes


class Relation(Enum):
    SAME = auto()
    ROLLOVER = auto()
    """A later year's: it gets a document of its own."""
    MOVED = auto()
    """The start has moved, or is given for the first time."""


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


ROUTINE_RISE = 0.1
# No band is wider than 15 points, so that no card holds moves of very different sizes.
_RISES = ((ROUTINE_RISE, "up to 10%"), (0.2, "10% to 20%"), (0.3, "20% to 30%"))
_FALLS = ((0.15, "up to 15%"), (0.3, "15% to 30%"))


class Change(NamedTuple):
    field: str
    label: str
    """Equal for changes that can share a card."""
    share: float | None
    """0.05 for a rise of 5%, where the field has amounts."""
    is_routine: bool = True
    """It may be written along with something else, such as a rollover."""
    working: str = ""
    """The sum by which the value is converted."""


def describe_change(field: Field, old: str, new: str, offering: Offering, *, is_doubted: bool = False) -> Change:
    share = field.relative_change(old, new, offering)
    if share:
        label = f"{field.noun}s {'rose' if share > 0 else 'fell'}"
        size = next((words for most, words in (_RISES if share > 0 else _FALLS) if round(abs(share), 9) <= most), "")
        label += f" by {size}" if size and not is_doubted else ""
    elif is_doubted:
        label = f"{field.noun} changed"
    else:
        label = field.describe_change(old, new) if share is None else f"{field.noun} restated with the same amount"
    if share is None:
        # An amount that cannot be set against the stored one may have moved by any size.
        is_routine = not (field.kind.has_shares and field.is_change("", old))
    else:
        is_routine = 0 <= round(share, 9) <= ROUTINE_RISE
    return Change(field.name, label, share or None, is_routine, field.working(old, new, offering))


def changes_made(edits: Iterable[tuple[Listing | None, Listing]]) -> Iterator[ListingChange]:
    """Given each listing before and after it was edited. One that was added had no before."""
    for before, after in edits:
        if not before or before.active != after.active:
            yield ListingChange(after.name, after.intake, LISTED, *(("no", "yes") if after.active else ("yes", "no")))
        if before:
            old, new = before.wordings(), after.wordings()
            for field in old | new:
                if old.get(field) != new.get(field):
                    yield ListingChange(after.name, after.intake, field, old.get(field, ""), new.get(field, ""))


def to_write(site: Listing, stored: Listing, fields: Fields, today: date, *, in_group: bool) -> Changes:
    """The differences that confirming a suggested match writes. The others are asked about next, each by itself.

    A group's card does not show each member's values. So it writes only codes and, on a rollover's copies, the
    values that belong to one intake, which it shows as ranges.
    """
    changes = fields.changes(stored, site)
    is_rollover = relation(site, stored, today) is Relation.ROLLOVER
    if in_group:
        shown = {field.name for field in fields if is_rollover and field.kind.belongs_to_an_intake}
        return {name: change for name, change in changes.items() if name in shown or (name == "code" and change[0])}
    doubted = {} if is_rollover else fields.doubts(stored, site)
    return {name: change for name, change in changes.items() if name not in doubted}


def changes_confirmed(finding: Finding, fields: Fields, today: date, *, in_group: bool) -> list[Change]:
    """The stored values that the finding's Confirm would change, each described."""
    offering, changes = values_confirmed(finding, fields, today, in_group=in_group)
    return [describe_change(fields[name], *change, offering) for name, change in changes.items()]


def values_confirmed(finding: Finding, fields: Fields, today: date, *, in_group: bool) -> tuple[Offering, Changes]:
    """The same as wordings, with the offering that they are for."""
    result, site = finding.result, finding.result.listing
    if finding.kind is FindingKind.DELETED:
        return Offering(), {}
    if stored := result.catalogue:
        changes = result.changes
    elif result.plausible:
        stored = result.suggestions[0].listing
        changes = to_write(site, stored, fields, today, in_group=in_group)
    else:
        stored = result.sibling or Listing()
        changes = fields.changes(stored, site)
    return offering_of(site, stored), changes
