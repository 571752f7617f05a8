"""Reads the team's documents as listings."""

import math
from calendar import month_name
from datetime import MAXYEAR, datetime, timedelta
from functools import lru_cache
from typing import Any

from bson import Decimal128

from matching.fields.kinds.intake import Intake, read_intakes
from matching.model.listing import Listing
from matching.model.rules import Rules
from storage.catalogue.mapping import CatalogueMapping
from storage.catalogue.paths import value_at
from storage.connection import Document

NUMBER = int | float | Decimal128
SAYS_RETIRED = {"false", "no", "n", "0"}
# Local midnight on the 1st is stored as the evening before, in UTC, anywhere east of Greenwich.
EASTERNMOST_OFFSET = timedelta(hours=14)


class Unreadable(Exception):
    """A document that cannot be compared. It is left alone, and `intake doctor` lists it."""


def text_of(value: Any) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, Decimal128):
        value = float(value.to_decimal())
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return ""
    if isinstance(value, float):
        return f"{value:.2f}".removesuffix(".00")
    if isinstance(value, list):
        return "; ".join(filter(None, map(text_of, value)))
    if isinstance(value, datetime):
        day = value if value.second or value.year == MAXYEAR else value + EASTERNMOST_OFFSET
        return f"{month_name[day.month]} {day.year}"
    if isinstance(value, dict):
        raise Unreadable(f"a mapped field holds a sub-document ({', '.join(value)}); map one of its fields")
    return str(value)


@lru_cache(maxsize=4096)
def _spelled_intakes(text: str, rules: Rules) -> tuple[str, ...]:
    return tuple(map(str, read_intakes(text, rules)))


class DocumentReader:
    def __init__(self, mapping: CatalogueMapping, rules: Rules) -> None:
        self._mapping = mapping
        self._fields = mapping.fields
        self._rules = rules

    def listings(self, document: Document, source: str) -> list[Listing]:
        """One listing for each intake that the document holds."""
        fields = self._fields
        name = text_of(value_at(document, fields.name))
        if not name:
            raise Unreadable(f"{fields.name} is empty")
        record_id, url = str(document["_id"]), text_of(value_at(document, fields.url))
        rest = (
            text_of(value_at(document, fields.campus)),
            text_of(value_at(document, fields.study_mode)),
            self._duration(value_at(document, fields.duration)),
            text_of(value_at(document, fields.fee)),
            self.aliases(document),
            self._is_active(value_at(document, fields.active)),
        )
        return [Listing(record_id, source, name, url, intake, *rest) for intake in self.intakes(document) or ("",)]

    def intakes(self, document: Document) -> tuple[str, ...]:
        fields = self._fields
        if fields.intake:
            return self.intakes_in(value_at(document, fields.intake))
        month = text_of(value_at(document, fields.intake_month))
        if month.isdecimal() and 1 <= int(month) <= 12:
            month = month_name[int(month)]
        month = month or text_of(value_at(document, fields.intake_term))
        return _spelled_intakes(f"{month} {text_of(value_at(document, fields.intake_year))}".strip(), self._rules)

    def intakes_in(self, value: Any) -> tuple[str, ...]:
        items = value if isinstance(value, list) else [value]
        return tuple(dict.fromkeys(intake for item in items for intake in _spelled_intakes(text_of(item), self._rules)))

    def intake(self, spelled: str) -> Intake | None:
        return next(iter(read_intakes(spelled, self._rules)), None)

    def aliases(self, document: Document) -> tuple[str, ...]:
        names: list[Any] = []
        for path in self._fields.alias_paths:
            if value := value_at(document, path):
                names += value if isinstance(value, list) else [value]
        return tuple(filter(None, map(text_of, names))) if names else ()

    def _duration(self, value: Any) -> str:
        text, unit = text_of(value), self._mapping.duration_unit
        return f"{text} {unit}" if unit and text.replace(".", "", 1).isdecimal() else text

    def _is_active(self, value: Any) -> bool:
        if value is None or value == self._mapping.active_value:
            return True
        if self._mapping.active_value is True:
            return text_of(value).lower() not in SAYS_RETIRED and value != self._mapping.retired_value
        return False
