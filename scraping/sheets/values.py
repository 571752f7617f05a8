"""Puts a unit after a bare number."""

import re

_BARE_NUMBER = re.compile(r"\d[\d\s.,'–-]*")
_TIME_UNIT = re.compile(r"\b(year|month|week|day|hour|semester|trimester|term)s?\b")


def with_unit(number: str, unit: str) -> str:
    return f"{number} {unit}" if unit and _BARE_NUMBER.fullmatch(number) else number


def time_unit_in(header_words: str) -> str:
    """The "months" of "Duration (months)"."""
    return unit[0] if (unit := _TIME_UNIT.search(header_words)) else ""
