"""Reads the cells that are more than plain wording."""

import re
from contextlib import suppress

import orjson

from matching.fields.kinds.flag import FLAGS

_ACTIVE = FLAGS | {"active": True, "inactive": False, "retired": False}
_BARE_NUMBER = re.compile(r"\d[\d\s.,'–-]*")
_TIME_UNIT = re.compile(r"\b(year|month|week|day|hour|semester|trimester|term)s?\b")


def is_active(text: str) -> bool:
    if text and text.casefold() not in _ACTIVE:
        raise ValueError(f'"{text[:40]}" does not say whether the listing is active. Write yes or no.')
    return _ACTIVE.get(text.casefold(), True)


def alias_list(text: str) -> tuple[str, ...]:
    """Several names in one cell. Commas do not part them, since names hold commas."""
    names = re.split(r"[;|\n]", text)
    if text.startswith("["):
        with suppress(orjson.JSONDecodeError):
            names = list(map(str, orjson.loads(text)))
    return tuple(filter(None, map(str.strip, names)))


def with_unit(number: str, unit: str) -> str:
    return f"{number} {unit}" if unit and _BARE_NUMBER.fullmatch(number) else number


def time_unit_in(header_words: str) -> str:
    """The "months" of "Duration (months)"."""
    return unit[0] if (unit := _TIME_UNIT.search(header_words)) else ""
