"""What a reconciliation says of each listing."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from matching.model.listing import Listing
from matching.model.memory import SeenListing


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
    CODE = "code"


class Group(NamedTuple):
    """One exact difference that several findings of a source share."""

    kind: GroupKind
    label: str
    """The difference in words, without a count. Unique within the source, and the same in every run."""
    rule: str = ""
    """For a naming difference that can safely be applied to future names, its stored form."""


Changes = Mapping[str, tuple[str, str]]
"""A field's name to (the catalogue's wording, the site's wording)."""


class Suggestion(NamedTuple):
    listing: Listing
    score: int
    reason: str
    changes: Changes
    """Worked out only for those that a card or the workbook sets beside the listing: the best, and a tie's."""


class Result(NamedTuple):
    """One listing's outcome, or one pair's. Its listings each hold a single intake."""

    outcome: Outcome
    site: Listing | None
    catalogue: Listing | None
    key: str
    """The name key that matched, or else the listing's own."""
    told_apart_by: tuple[str, ...] = ()
    """See `SeenListing`."""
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
    needs_year: bool = False
    """Confirm would write its intake, which has no year, among intakes that have one. A reviewer must give it."""

    @property
    def listing(self) -> Listing:
        """The site's version where there is one."""
        listing = self.site or self.catalogue
        assert listing is not None
        return listing

    @property
    def seen(self) -> SeenListing:
        return SeenListing(self.listing, self.told_apart_by)

    @property
    def candidates(self) -> tuple[Suggestion, ...]:
        """The catalogue listings that a card offers the site's listing as."""
        if self.tie:
            return self.suggestions
        return self.suggestions[:1] if self.plausible else ()

    @property
    def differences(self) -> Changes:
        """The values that Confirm would overwrite."""
        return self.suggestions[0].changes if self.plausible else self.changes
