"""The fields that say whether a listing is active: a flag either way round, or a date of retirement."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from bson import Int64

from matching.fields.field import Field, StoredForm
from matching.fields.registry import KINDS
from storage.catalogue.mapping import CatalogueMapping, Flag, names_date, names_retirement, words_in
from storage.catalogue.values import NUMBER, Unwritable, as_number, as_plain, is_readable, text_of
from storage.connection import Document
from storage.writes import ABSENT, value_at

_YES_OR_NO = Field("active", KINDS["flag"], "Active")
_SAYS_NO = {"false", "no", "n", "0"}
NAMES_OF_ACTIVE = {
    *("active", "isactive", "live", "open", "enabled", "available", "offered", "current"),
    *("published", "public", "visible", "listed"),
}
# As seconds since 1970 this is in the year 5138, and as milliseconds in 1973.
_FEWEST_MILLISECONDS = 10**11


def says_active(mapping: CatalogueMapping, flag: Flag, value: Any) -> bool:
    if value is True and mapping.active_value is True:
        return not flag.marks_retirement
    if value is None or (isinstance(value, dict | list) and not is_readable(value)):
        return True
    if flag.marks_retirement:
        # Some applications write the earliest date that they know for "never".
        return value.year <= 1970 if isinstance(value, datetime) else text_of(value).lower() in {"", *_SAYS_NO}
    if value == mapping.active_value:
        return True
    if _is_yes_or_no(mapping, value):
        return text_of(value).lower() not in _SAYS_NO and value != mapping.retired_value
    return False


def flag_value(
    mapping: CatalogueMapping, flag: Flag, is_active: bool, row: Document, sample: Sequence[Document], now: datetime
) -> Any:
    """What to write, in the form that the row or its neighbours have. ABSENT removes the field."""
    held = [value_at(each, flag.path, ABSENT) for each in sample]
    given = [value for value in (value_at(row, flag.path), *held) if value is not ABSENT and is_readable(value)]
    model = next(iter(given), None) if not mapping.is_default else None
    if flag.marks_retirement:
        live = [value for value in held if value is ABSENT or says_active(mapping, flag, value)]
        dates = [value for value in given if is_time(value) and not says_active(mapping, flag, value)]
        if not (dates or names_date(flag.path) or isinstance(model, datetime)):
            return _yes_or_no(not is_active, model)
        return _commonest(live) if is_active else time_like(next(iter(dates), next(filter(_is_zero, given), None)), now)
    if not _is_yes_or_no(mapping, model):
        value = mapping.active_value if is_active else mapping.retired_value
        return _yes_or_no(value, model) if isinstance(value, bool) else value
    if not is_active and mapping.retired_value is not False and not isinstance(model, bool):
        return mapping.retired_value
    if any(map(is_time, given)) or (model is None and words_in(flag.path)[-1:] in (["at"], ["date"])):
        raise Unwritable(
            "the field that the mapping calls active holds dates; if they mark retirement, call it retired"
        )
    if isinstance(model, str) and not _YES_OR_NO.read(model):
        raise Unwritable(f"listings are marked as “{model}”, so the mapping needs active_value and retired_value")
    return _yes_or_no(is_active, model)


def may_be_reversed(mapping: CatalogueMapping) -> bool:
    """Whether neither the names of the flags nor the mapping's own values show which way round they go."""

    def is_plain(flag: Flag) -> bool:
        if flag.marks_retirement:
            return names_retirement(flag.path)
        words = set(words_in(flag.path))
        return bool(words & NAMES_OF_ACTIVE) and words.isdisjoint({"not", "non"})

    return "active_value" not in mapping.model_fields_set and not all(map(is_plain, mapping.flags))


def time_like(example: Any, now: datetime) -> Any:
    """The time in the example's type: a date, ISO 8601 text, or a count of seconds or milliseconds."""
    if isinstance(example, str):
        return now.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    if isinstance(example, int | float):
        number = int(now.timestamp() * 1000) if example >= _FEWEST_MILLISECONDS else int(now.timestamp())
        return float(number) if isinstance(example, float) else Int64(number)
    # MongoDB keeps times to the millisecond, and what is read back must be what was written.
    return now.astimezone(UTC).replace(microsecond=now.microsecond // 1000 * 1000)


def is_time(value: Any) -> bool:
    """As MongoDB's own type, as ISO 8601 text, or as a count of seconds or milliseconds since 1970."""
    if isinstance(value, str):
        return bool(re.match(r"\d{4}-\d\d-\d\d", value))
    return isinstance(value, datetime) or (isinstance(value, int | float | Decimal) and value > 10**8)


def is_later(stored: Any, moment: datetime) -> bool:
    """Whether it is a time, in any of those types, that comes after the moment."""
    if isinstance(stored, datetime):
        return stored.replace(tzinfo=stored.tzinfo or UTC) > moment
    return is_time(stored) and bool(stored > time_like(stored, moment))


def _is_yes_or_no(mapping: CatalogueMapping, value: Any) -> bool:
    """A course's status may be a word, where its elements' flags are true or false."""
    return mapping.active_value is True or (isinstance(value, bool) and isinstance(mapping.active_value, str))


def _yes_or_no(answer: bool, model: Any) -> Any:
    if isinstance(model, bool) or not isinstance(model, str | NUMBER):
        return answer
    written = _YES_OR_NO.write(str(answer).lower(), StoredForm(as_plain(model)))
    return written if isinstance(model, str) else as_number(as_plain(int(answer)), model)


def _is_zero(value: Any) -> bool:
    return value == 0 and not isinstance(value, bool)


def _commonest(values: Sequence[Any]) -> Any:
    counts = Counter(map(repr, values))
    return max(values, key=lambda value: counts[repr(value)], default=None)
