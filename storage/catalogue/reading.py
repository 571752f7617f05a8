"""Reads the rows of the team's documents as listings."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, time
from typing import Any

from matching.fields.field import Field
from matching.fields.months import MONTH_NAMES
from matching.fields.reading.intakes import NO_INTAKE, Intake, read_intake_cell, read_intakes
from matching.fields.reading.moments import local_midnights
from matching.fields.registry import INTAKE
from matching.model.listing import Listing
from matching.rules import Rules
from storage.catalogue.flags import says_active
from storage.catalogue.mapping import CatalogueMapping
from storage.catalogue.rows import is_vacant, origin_of
from storage.catalogue.values import Unreadable, as_plain, is_readable, text_of
from storage.connection import Document
from storage.writes import value_at, with_value, without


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

    def listings(self, row: Document, source: str) -> list[Listing]:
        """One listing for each intake that the row holds. Raises Unreadable."""
        name = text_of(value_at(row, self._fields.name))
        if not name:
            raise Unreadable(f"{self._fields.name} is empty")
        if is_vacant(row):
            return []
        for flag in self._mapping.flags:
            if isinstance(held := value_at(row, flag.path), dict):
                raise Unreadable(f"{flag.path} holds a sub-document ({', '.join(held)}); map one of its fields")
        values = {field.name: text for field, path in self._values if (text := self._wording(row, field, path))}
        row_id, aliases = origin_of(row).id, self.aliases(row)
        is_active = all(says_active(self._mapping, flag, value_at(row, flag.path)) for flag in self._mapping.flags)
        return [
            Listing(row_id, source, name, intake, values, aliases, is_active) for intake in self.intakes(row) or ("",)
        ]

    def readable_listings(self, row: Document, source: str) -> list[Listing]:
        """With as much as can be read, so that a spoilt document's course is not taken for a new one."""
        try:
            return self.listings(row, source)
        except Unreadable:
            names = self.names(row)
        if not names:
            return []
        row = without(row, [path for path in self._fields.paths() if not is_readable(value_at(row, path))])
        listings = self.listings(with_value(row, self._fields.name, names[0]), source)
        return [listing._replace(aliases=tuple(names[1:])) for listing in listings]

    def names(self, row: Document) -> list[str]:
        """Its name and then its aliases, however they are held."""
        paths = (self._fields.name, *self._fields.alias_paths)
        return [text for path in paths for text in _texts_in(value_at(row, path))]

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

    def _wording(self, row: Document, field: Field, path: str) -> str:
        parts = self._fields.parts.get(field.name)
        if not parts:
            return text_of(value_at(row, path), field)
        held = {part: value_at(row, path) for part, path in parts.items()}
        return field.from_parts({part: as_plain(value) if text_of(value) else None for part, value in held.items()})


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(item)
    elif text := text_of(value):
        yield text
