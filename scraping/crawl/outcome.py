"""What a scrape reports while it runs, and when it ends."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from matching.model.listing import Listing


class ListShape(NamedTuple):
    """How the pages of one list went. It is stored with a good run."""

    pages: int = 0
    """Those that added courses."""
    last_entry: str = ""
    """Its name, or else its link."""
    ends_on_full_page: bool = False
    cut_off: str = ""
    """The first page that broke off part-way."""
    repeated: Sequence[str] = ()
    """The pages that added nothing, though they were not past the list's end."""
    may_count_from_one: bool = False
    """The first of those is page 1, which followed the address with no number."""
    url: str = ""
    """Its first address, if an index led there."""
    adds_entries: bool = False
    """It has some that no list before it had."""
    overlap: Sequence[str] = ()
    """The entries that came on two pages, if each may have taken the place of one that never came."""


@dataclass
class Scrape:
    listings: list[Listing] = field(default_factory=list)
    """Also what was read before a failure. One whose detail page failed is noted UNKNOWN, and may have only a url."""
    quotes: dict[str, dict[str, str]] = field(default_factory=dict)
    """If they were asked for, the words around each value, by the listing's id and the field."""
    cited_tables: dict[str, dict[str, str]] = field(default_factory=dict)
    """In the same way, the address and page of each value that a lookup gave. Such a value always has its quote."""
    lookup_addresses: list[str] = field(default_factory=list)
    """Where its tables were really read."""
    unread_fields: set[str] = field(default_factory=set)
    """Those whose table failed. Their blanks say nothing of the site's markup."""
    failures: list[str] = field(default_factory=list)
    """Any makes the run failed."""
    was_turned_away: bool = False
    """The site was down or refused us, or the scrape was stopped. Its markup is then not what is at fault."""
    stated_total: int | None = None
    entries: int | None = None
    """How many entries the list pages had, to set against the stated total. One entry can give several listings."""
    lists: list[ListShape] = field(default_factory=list)
    entry_names: set[str] = field(default_factory=set)
    """Each entry's name on its list page, or else its link."""
    unsampled_pages: int = 0
    """The detail pages that were left unread because only a sample was asked for."""
    pages: int = 0
    bytes: int = 0
    warnings: list[str] = field(default_factory=list)
