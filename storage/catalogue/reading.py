"""Reads the team's documents as listings."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime, time
from decimal import Decimal
from typing import Any

from bson import Decimal128

from matching.fields.field import Field
from matching.fields.months import MONTH_NAMES
from matching.fields.reading.intakes import NO_INTAKE, Intake, read_intake_cell, read_intakes
from matching.fields.reading.moments import local_midnights
from matching.fields.registry import INTAKE, KINDS
from matching.model.listing import Listing
from matching.rules import Rules
from storage.catalogue.mapping import CatalogueMapping
from storage.connection import Document
from storage.writes import value_at

NUMBER = int | float | Decimal128
SAYS_RETIRED = {"false", "no", "n", "0"}
TEXT = Field("text", KINDS["text"], "Text")


class Unreadable(Exception):
    """A document that cannot be compared. It is left alone, and `intake doctor` lists it."""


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


def _moments(documents: Collection[Document], paths: Sequence[str | None]) -> set[datetime]:
    values = (value_at(document, path) for path in paths if path for document in documents)
    items = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return {item for item in items if isinstance(item, datetime)}


class DocumentReader:
    def __init__(
        self,
        mapping: CatalogueMapping,
        rules: Rules,
        documents: Collection[Document] = (),
        *,
        midnights: frozenset[time] | None = None,
    ) -> None:
        """A source's documents show which times of day are local midnights, unless that is known already."""
        self._mapping = mapping
        self._fields = mapping.fields
        held = [
            (field, mapping.fields.values[field.name][0]) for field in rules.fields if mapping.fields.holds(field.name)
        ]
        if midnights is None:
            starts = _moments(documents, [mapping.fields.intake])
            others = _moments(documents, [path for field, path in held if field.kind.has_dates])
            midnights = local_midnights(starts, others)
        self.midnights = midnights
        self._calendar = rules.calendar._replace(midnights=midnights)
        self._intake = replace(INTAKE, calendar=self._calendar)
        self._values = [(self.as_stored(field), path) for field, path in held]

    def as_stored(self, field: Field) -> Field:
        """The field, set to read the numbers and dates of these documents."""
        return replace(field, unit=field.unit or self._mapping.duration_unit or "", calendar=self._calendar)

    def listings(self, document: Document, source: str) -> list[Listing]:
        """One listing for each intake that the document holds."""
        name = text_of(value_at(document, self._fields.name))
        if not name:
            raise Unreadable(f"{self._fields.name} is empty")
        values = {
            field.name: text for field, path in self._values if (text := text_of(value_at(document, path), field))
        }
        aliases, is_active = (
            self.aliases(document),
            self._is_active(value_at(document, next(iter(self._fields.active), None))),
        )
        return [
            Listing(str(document["_id"]), source, name, intake, values, aliases, is_active)
            for intake in self.intakes(document) or ("",)
        ]

    def intakes(self, document: Document) -> tuple[str, ...]:
        fields = self._fields
        if fields.intake:
            return self.intakes_in(value_at(document, fields.intake))
        month = text_of(value_at(document, fields.intake_month), self._intake)
        if month.isdecimal() and 1 <= int(month) <= 12:
            month = MONTH_NAMES[int(month) - 1]
        month = month or text_of(value_at(document, fields.intake_term))
        return self._spelled(f"{month} {text_of(value_at(document, fields.intake_year))}".strip())

    def intakes_in(self, value: Any) -> tuple[str, ...]:
        items = value if isinstance(value, list) else [value]
        return tuple(dict.fromkeys(intake for item in items for intake in self._spelled(text_of(item, self._intake))))

    def intake(self, spelled: str) -> Intake | None:
        return next(iter(read_intakes(spelled, self._calendar)), None)

    def aliases(self, document: Document) -> tuple[str, ...]:
        names: list[Any] = []
        for path in self._fields.alias_paths:
            if value := value_at(document, path):
                names += value if isinstance(value, list) else [value]
        return tuple(filter(None, map(text_of, names))) if names else ()

    def _spelled(self, text: str) -> tuple[str, ...]:
        # An active document that calls its only intake cancelled is still that intake's, and can be retired.
        offered, called_off = read_intake_cell(text, self._calendar)
        return tuple(str(intake) for intake in offered or called_off if intake != NO_INTAKE)

    def _is_active(self, value: Any) -> bool:
        if value is None or value == self._mapping.active_value:
            return True
        if self._mapping.active_value is True:
            return text_of(value).lower() not in SAYS_RETIRED and value != self._mapping.retired_value
        return False
