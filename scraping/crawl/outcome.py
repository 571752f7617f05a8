"""What a scrape reports while it runs, and when it ends."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from matching.model.listing import Listing


class Step(NamedTuple):
    name: str
    state: Literal["running", "passed", "failed"]
    detail: str = ""
    done: int = 0
    total: int | None = None


@dataclass
class Scrape:
    listings: list[Listing] = field(default_factory=list)
    """Also what was read before a failure. One whose detail page failed is noted UNKNOWN, and may have only a url."""
    failures: list[str] = field(default_factory=list)
    """Any makes the run failed."""
    stated_total: int | None = None
    entries: int | None = None
    """How many entries the list pages had, to set against the stated total. One entry can give several listings."""
    pages: int = 0
    bytes: int = 0
    warnings: list[str] = field(default_factory=list)
