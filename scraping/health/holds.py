"""What a hold can be about, and the parts of its reason that send someone to the right place."""

from enum import StrEnum

from scraping.config.source import Source

A_FEW = 3
LONGEST_EXAMPLE = 60


class Sign(StrEnum):
    """What a hold is about. The values are stored with runs."""

    DROP = "drop"
    BLANK = "blank"
    SAME_LINKS = "same links"
    REPLACED = "replaced"
    UNREADABLE = "unreadable"
    COLLAPSED = "collapsed"
    SHUFFLED = "shuffled"
    CLOSED = "closed"
    DOUBTFUL = "doubtful"
    EARLIER = "earlier"
    CUT_OFF = "cut off"
    REPEATED_PAGE = "repeated page"
    SHIFTING_PAGES = "shifting pages"
    LAST_PAGE = "last page"
    MISSING_LIST = "missing list"
    NOT_IN_CATALOGUE = "not in the catalogue"


def with_item(source: Source) -> str:
    return f" with item `{source.item}`" if source.item else ""


def read_from(source: Source, field: str) -> str:
    locator = (source.fields.given() | (source.detail.fields.given() if source.detail else {})).get(field)
    return f" (read from {locator})" if locator else ""


def quoted(text: str) -> str:
    return f"“{text}”" if len(text) <= LONGEST_EXAMPLE else f"“{text[:LONGEST_EXAMPLE]}…”"
