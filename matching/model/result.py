"""What a reconciliation says of each listing."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from matching.model.listing import Listing


class Via(StrEnum):
    """What `Result.matched_on` may hold besides the names of fields."""

    ALIAS = "alias"
    RULE = "kept rule"
    DECISION = "decision"
    WORDING = "wording"


class Outcome(StrEnum):
    MATCHED = "matched"
    MODIFIED = "modified"
    NEW = "new"
    DELETED = "deleted"


class GroupKind(StrEnum):
    NAMING = "naming"
    ROLLOVER = "rollover"
    VALUE = "value"


class Group(NamedTuple):
    """One exact difference that several findings of a source share."""

    kind: GroupKind
    label: str
    """The difference in words, without a count. Unique within the source, and the same in every run."""
    rule: str = ""
    """For a naming difference that can safely be applied to future names, its stored form."""


Changes = Mapping[str, tuple[str, str]]
"""Data point to (the catalogue's wording, the site's wording)."""


class Suggestion(NamedTuple):
    listing: Listing
    score: int
    reason: str
    changes: Changes


class Result(NamedTuple):
    """One listing's outcome, or one pair's. Its listings each hold a single intake."""

    outcome: Outcome
    site: Listing | None
    catalogue: Listing | None
    key: str
    """The name key that matched, or else the listing's own."""
    site_key: str = ""
    """The site listing's normalised identity: unique within its source, whatever the row order."""
    matched_on: tuple[str, ...] = ()
    changes: Changes = {}  # noqa: RUF012
    suggestions: tuple[Suggestion, ...] = ()
    plausible: bool = False
    """The best suggestion deserves a suggested-match card."""
    tie: bool = False
    """Nothing singles out one pair. The suggestions are those that fit exactly and, where the site has more such
    listings than the catalogue, the nearest others."""
    sibling: Listing | None = None
    """For a new listing, the same course in the catalogue under another intake."""
    group: Group | None = None
    note: str = ""

    @property
    def listing(self) -> Listing:
        """The site's version where there is one."""
        listing = self.site or self.catalogue
        assert listing is not None
        return listing
