"""One way to read a value, and what speaks against it besides its agreement."""

from typing import NamedTuple

from scraping.config.schema import Locator

# A cost says how easily a way of reading breaks, or goes wrong unnoticed, when the site changes a little.
AS_IT_WAS = 0.0
BY_LABEL = 1.0
BY_FINDING = 1.3
BY_HOOK = 2.0
IN_JSON = 3.2
BY_NEARBY_TEXT = 3.0
BY_POSITION = 8.0
WITH_PATTERN = 0.8


class LocatorCandidate(NamedTuple):
    locator: Locator
    cost: float
    is_labelled: bool = False
    """The page itself says what the value is."""


def selecting(selector: str, cost: float, *, is_labelled: bool = False) -> LocatorCandidate:
    return LocatorCandidate(Locator(select=selector), cost + len(selector) / 150, is_labelled)
