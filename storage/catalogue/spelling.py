"""Writes a site's value the way the team's collection already writes that field."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from typing import Any

from bson import DBRef

from matching.fields.field import Offering, StoredForm
from matching.fields.kinds.intake import write_intake
from matching.fields.reading.intakes import Intake
from matching.rules import Rules
from storage.catalogue.flags import flag_value
from storage.catalogue.mapping import CatalogueMapping, Flag
from storage.catalogue.reading import DocumentReader
from storage.catalogue.values import NUMBER, Unwritable, as_number, as_plain, is_readable, whole_number
from storage.connection import Document
from storage.writes import value_at


class Spelling:
    """Learns each field's type and form from the document itself, or else from a sample of its neighbours."""

    def __init__(
        self, mapping: CatalogueMapping, rules: Rules, reader: DocumentReader, sample: Sequence[Document], now: datetime
    ) -> None:
        self._now = now
        self._mapping = mapping
        self._rules = rules
        self._reader = reader
        self._sample = sample
        # The mapping's unit is that of the stored numbers, and says nothing of a bare number on the site.
        self._fields = {field.name: replace(reader.as_stored(field), unit=field.unit) for field in rules.fields}
        self._used: dict[str, list[Any]] = {}
        self._models: dict[str | None, Any] = {}
        self._commonest: dict[str | None, list[Any]] = {}

    def value(self, field: str, wording: str, document: Document, offering: Offering) -> dict[str, Any]:
        """By path, since it may be held in parts. Empty if the collection cannot hold it."""
        as_stored = self._fields[field]
        if paths := self._mapping.fields.parts.get(field):
            forms = {part: self._form(path, document) for part, path in paths.items()}
            parts = as_stored.to_parts(wording, forms, offering) or {}
            written = {paths[part]: value for part, value in parts.items()}
        else:
            [path] = self._mapping.fields.values[field]
            written = {path: as_stored.write(wording, self._form(path, document), offering)}
        return {
            path: as_number(value, self._model(path, document)) if isinstance(value, Decimal) else value
            for path, value in written.items()
            if value is not None
        }

    def intake_fields(self, spelled: str, document: Document) -> dict[str, Any]:
        """The fields of a document that holds this one intake."""
        fields, intake = self._mapping.fields, self._reader.intake(spelled)
        if fields.intake:
            model = self._model(fields.intake, document)
            value = self.intake(intake, document) if intake else None
            if isinstance(model, list):
                return {fields.intake: [value] if intake else []}
            return {fields.intake: value}
        year, month, term = intake or (None, None, "")
        if term and not month and not fields.intake_term:
            raise Unwritable(
                f"the catalogue cannot hold the intake “{spelled}”; map it to a month in the source's terms"
            )
        values = {
            fields.intake_month: month and self._month(month, document),
            fields.intake_year: year and whole_number(year, self._model(fields.intake_year, document)),
        }
        if term or value_at(document, fields.intake_term):
            values[fields.intake_term] = term or None
        return {path: value for path, value in values.items() if path}

    def intake(self, intake: Intake, document: Document) -> Any:
        path = self._mapping.fields.intake
        written = write_intake(intake, self._form(path, document), self._rules.calendar)
        if written is None:
            raise Unwritable(f"the catalogue keeps intakes as dates, and the site gives only “{intake}”")
        return written

    def flag(self, flag: Flag, is_active: bool, document: Document) -> Any:
        return flag_value(self._mapping, flag, is_active, document, self._sample, self._now)

    def source(self, forms: Sequence[Any]) -> Any:
        """The form of a source's value that has the field's type."""
        model = next(iter(self._values(self._mapping.fields.source)), forms[0])
        if isinstance(model, DBRef):
            return DBRef(model.collection, _in_the_type_of(model.id, forms), model.database)
        return _in_the_type_of(model, forms)

    def alias_list(self) -> str | None:
        """The field that holds a list of aliases, if that is how they are kept."""
        path = self._mapping.fields.aliases
        return path if isinstance(path, str) and not isinstance(self._model(path, {}), str) else None

    def _model(self, path: str | None, document: Document) -> Any:
        own = value_at(document, path)
        # The default catalogue keeps its values as text, whatever else has been put in it.
        is_text = isinstance(own, str) and (path,) in self._mapping.fields.values.values()
        if (is_text or not self._mapping.is_default) and is_readable(own):
            return own
        if path not in self._models:
            values = self._values(path)
            types = Counter(map(type, values))
            self._models[path] = max(values, key=lambda value: types[type(value)], default=None)
        return self._models[path]

    def _values(self, path: str | None) -> list[Any]:
        if path and path not in self._used:
            self._used[path] = list(filter(is_readable, (value_at(document, path) for document in self._sample)))
        return self._used.get(path or "", [])

    def _form(self, path: str | None, document: Document) -> StoredForm:
        if path not in self._commonest:
            counts = Counter(repr(value) for value in self._values(path))
            distinct = {repr(value): as_plain(value) for value in self._values(path)}
            self._commonest[path] = [distinct[value] for value, _ in counts.most_common()]
        example = as_plain(self._model(path, document))
        return StoredForm(example, self._commonest[path], self._mapping.duration_unit or "")

    def _month(self, month: int, document: Document) -> Any:
        path = self._mapping.fields.intake_month
        model = self._model(path, document)
        if not isinstance(model, str):
            return whole_number(month, model)
        if model.isdecimal():
            return f"{month:02}" if model.startswith("0") else str(month)
        return write_intake(Intake(month=month), self._form(path, document), self._rules.calendar)


def _in_the_type_of(model: Any, forms: Sequence[Any]) -> Any:
    for form in forms:
        if isinstance(form, int) and isinstance(model, NUMBER):
            return whole_number(form, model)
        if isinstance(form, type(model)):
            return form
    raise Unwritable(f"the others have a source like {model}; give this source's value under sources in the mapping")
