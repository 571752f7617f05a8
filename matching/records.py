"""The vocabulary, as plain records."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

DATA_POINTS = ("url", "campus", "study_mode", "duration", "fee")
"""The fields whose change makes a match `modified`."""

KEY_FIELDS = ("campus", "study_mode", "duration")
"""The fields that join name and intake in the match key when both sides have them."""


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


class Note(StrEnum):
    """Why a listing is not asked about."""

    EXPIRED = "its intake has passed"
    SUPERSEDED = "superseded by a confirmed rollover"
    KEPT = "kept by a reviewer"
    UNKNOWN = "its detail page failed"
    UNSEEN = "it was added after the site was last read"
    UNDATED = "the site lists the course without saying which intakes"


class Listing(NamedTuple):
    """One course in one intake, with every value in its own wording. A blank is the empty string.

    As read, `intake` may name several intakes; reconciliation splits such a row into one listing each,
    and they share its `id`.
    """

    id: str = ""
    source: str = ""
    name: str = ""
    url: str = ""
    intake: str = ""
    campus: str = ""
    study_mode: str = ""
    duration: str = ""
    fee: str = ""
    aliases: tuple[str, ...] = ()
    active: bool = True
    note: str = ""


@dataclass(frozen=True)
class Rules:
    """How one source's names and values are read, on top of the built-in tables."""

    synonyms: tuple[tuple[str, str], ...] = ()
    stop_words: tuple[str, ...] = ()
    strip: tuple[str, ...] = ()
    terms: tuple[tuple[str, int], ...] = ()
    fee_audience: str = ""
    day_first: bool | None = None
    kept: tuple[str, ...] = ()
    """Naming differences that a reviewer kept as rules: each is a `Group.rule`."""


DEFAULT_RULES = Rules()


@dataclass(frozen=True)
class Memory:
    """What reviewers have settled in one source. Site listings are named by their `site_key`."""

    links: Mapping[str, str] = field(default_factory=dict)
    """Site listing to catalogue id. Tried before any key."""
    apart: Set[tuple[str, str]] = frozenset()
    """(site listing, catalogue id) pairs that are never matched or suggested."""


NO_MEMORY = Memory()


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
