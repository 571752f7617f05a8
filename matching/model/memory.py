"""What reviewers have settled, for later runs to respect.

It is all stored as it was seen. Keys are worked out when it is loaded, so a release or a source that reads names
in a new way forgets nothing.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from matching.model.listing import Listing


class SeenListing(NamedTuple):
    """A site listing, with what it takes to find it again in a later scrape."""

    listing: Listing
    told_apart_by: tuple[str, ...] = ()
    """If others had its name, intake, campus, mode and duration: the `DISTINCTIONS` that singled it out."""


class Pair(NamedTuple):
    site: SeenListing
    catalogue_id: str


class Link(NamedTuple):
    site: SeenListing
    catalogue_id: str
    intake: str
    """The link holds only while the document has this intake."""
    lapses: bool = False
    """The site gives no year, so once the intake has passed, its listing stands for the next one."""


class SpareAlias(NamedTuple):
    """An alias for which a document had no room. It names that listing in any intake, but not its other variants."""

    course: Listing
    alias: str


class IgnoredListing(NamedTuple):
    listing: Listing
    fields: tuple[str, ...]
    """The fields that its source gave at the time. One that is tracked later is not a change to the listing."""


class IgnoredValue(NamedTuple):
    """A difference that needs no asking about, for as long as both sides stay as they were."""

    catalogue_id: str
    intake: str
    field: str
    stored: str
    site: str


@dataclass(frozen=True)
class Remembered:
    """What later runs must know of one decision, for as long as it stands."""

    links: tuple[Link, ...] = ()
    apart: tuple[Pair, ...] = ()
    aliases: tuple[SpareAlias, ...] = ()
    notes: tuple[tuple[str, str, str], ...] = ()
    """(catalogue id, intake, the name of a Note)."""
    ignored_listings: tuple[IgnoredListing, ...] = ()
    ignored_values: tuple[IgnoredValue, ...] = ()
    withdrawn: tuple[tuple[str, str], ...] = ()
    """(finding id, catalogue id) of a document that was added and then retired by Undo."""
    restored: tuple[str, ...] = ()
    """The ids of withdrawn documents that were confirmed again."""
    site_marks_closures: bool = False
    """A listing was closed to applications on the site's word, so the loss of that wording will reopen it."""
    rule: str = ""
    untracked: str = ""
    """A field that is no longer compared or written for the source."""
    new_ids: tuple[tuple[str, str], ...] = ()
    """(before, after) for each listing that is known by its content, and so got another id when that was written."""

    def with_ids(self, new_id: Callable[[str], str]) -> "Remembered":
        return replace(
            self,
            links=tuple(each._replace(catalogue_id=new_id(each.catalogue_id)) for each in self.links),
            apart=tuple(each._replace(catalogue_id=new_id(each.catalogue_id)) for each in self.apart),
            notes=tuple((new_id(record), intake, note) for record, intake, note in self.notes),
            ignored_values=tuple(each._replace(catalogue_id=new_id(each.catalogue_id)) for each in self.ignored_values),
            withdrawn=tuple((finding, new_id(record)) for finding, record in self.withdrawn),
            restored=tuple(map(new_id, self.restored)),
        )


class Memory(NamedTuple):
    """The part of what is remembered that bears on matching."""

    links: Sequence[Pair] = ()
    """Tried before any key."""
    apart: Sequence[Pair] = ()
    """Never matched or suggested."""
    site_marks_closures: bool = False
    """The site has been seen to say when a course is closed."""
    catalogue_keeps_years: bool = False
    """The catalogue's habit, for a source whose own listings show none."""


NO_MEMORY = Memory()
