"""What a scrape tells besides its listings: its progress, doubts, changes on the site, and deleted courses' pages."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from matching.model.listing import Listing

LISTED = "on the list"
"""The field of an observation that a listing came or went. Its wordings are "yes" and "no"."""


@dataclass(frozen=True)
class Observation:
    """One value that differed between two good scrapes of a source."""

    id: str
    source: str
    at: datetime
    since: datetime | None
    """The good run before, when the site still said `before`."""
    listing: Listing
    """As the site gave it after the change, or before it went."""
    field: str
    before: str
    after: str
    words: str = ""
    """Those around the new value on the page."""
    is_return: bool = False
    """The site went back to a value that it had left not long before."""
    is_latest: bool = True
    """No later change of this value has been seen, and the listing has not gone."""


@dataclass(frozen=True)
class Citation:
    """The row of a lookup that gave a value in a source's last good run."""

    id: str
    source: str
    address: str
    """The table's. That of a PDF ends with the row's page, as in `#page=3`."""
    words: str

    @property
    def place(self) -> str:
        _, _, page = self.address.partition("#page=")
        return f"page {page} of the table" if page else "the table"


class Step(NamedTuple):
    """How far one part of a scrape or a run has got."""

    name: str
    state: Literal["running", "passed", "failed"]
    detail: str = ""
    done: int | None = None
    total: int | None = None


class Hold(NamedTuple):
    """One reason to doubt a scrape."""

    sign: str
    reason: str
    field: str = ""
    example: str = ""
    """The field's wording that the reason quotes from the site."""


class Sighting(NamedTuple):
    """What came of asking for a course's page."""

    is_up: bool | None
    """None if the answer settles nothing."""
    answer: str
    """In words that follow "its page": "answered 404 Not Found"."""
    has_failed: bool = False
    """There was an error or a block, so nothing was seen and an earlier sighting stands."""


@dataclass(frozen=True)
class PageCheck:
    """What is known of the page that a deleted listing links to."""

    id: str
    source: str
    link: str
    sighting: Sighting
    seen_at: datetime
    tried_at: datetime
    """Later than `seen_at` if the tries since then have failed."""
