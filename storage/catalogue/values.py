"""Single values, between MongoDB's types and the wordings and numbers that the kinds of field take."""

import math
from datetime import datetime
from decimal import Decimal
from typing import Any

from bson import Decimal128, Int64

from matching.errors import IntakeError
from matching.fields.field import Field
from matching.fields.registry import KINDS

NUMBER = int | float | Decimal128
TEXT = Field("text", KINDS["text"], "Text")


class Unreadable(Exception):
    """A document that cannot be read in full. It is never written to, and `intake doctor` lists it."""


class Unwritable(IntakeError):
    """The collection has no way to hold this value. The text says why, as the end of a sentence."""


def as_plain(value: Any) -> Any:
    """A number of any of MongoDB's types as a Decimal, which is how the kinds take them. Anything else as it is."""
    if isinstance(value, bool) or not isinstance(value, NUMBER):
        return value
    number = value.to_decimal() if isinstance(value, Decimal128) else Decimal(str(round(value, 9)))
    return number if math.isfinite(number) else None


def text_of(value: Any, field: Field = TEXT) -> str:
    """A stored value in words that its field can read."""
    value = value.strip() if isinstance(value, str) else as_plain(value)
    if value is None or value == "":
        return ""
    if isinstance(value, str | Decimal | datetime | bool):
        return field.kind.wording_of(field, value)
    if isinstance(value, list):
        return "; ".join(filter(None, (text_of(item, field) for item in value)))
    if isinstance(value, dict):
        raise Unreadable(f"a mapped field holds a sub-document ({', '.join(value)}); map one of its fields")
    return str(value)


def is_readable(value: Any) -> bool:
    try:
        return bool(text_of(value))
    except Unreadable:
        return False


def as_number(number: Decimal, model: Any) -> Any:
    """In the model's type."""
    if isinstance(model, Decimal128):
        return Decimal128(number)
    if isinstance(model, float) or number != int(number):
        return float(number)
    return Int64(int(number)) if isinstance(model, Int64) else int(number)


def whole_number(number: int, model: Any) -> Any:
    return str(number) if isinstance(model, str) else as_number(Decimal(number), model)
