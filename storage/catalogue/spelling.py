"""Writes a site's value the way the team's collection already writes that field."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any
from uuid import uuid4

from bson import Decimal128, Int64, ObjectId
from bson.binary import UUID_SUBTYPE, Binary

from matching.errors import IntakeError
from matching.fields.field import Field, Offering, StoredForm
from matching.fields.kinds.intake import write_intake
from matching.fields.reading.intakes import Intake
from matching.fields.registry import KINDS
from matching.rules import Rules
from storage.catalogue.mapping import CatalogueMapping
from storage.catalogue.reading import NUMBER, DocumentReader, Unreadable, as_plain, text_of
from storage.connection import Document
from storage.writes import ABSENT, value_at

UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
ACTIVE = Field("active", KINDS["flag"], "Active")


class Unwritable(IntakeError):
    """The collection has no way to hold this value."""


class Spelling:
    """Learns each field's type and form from the document itself, or else from a sample of its neighbours."""

    def __init__(
        self, mapping: CatalogueMapping, rules: Rules, reader: DocumentReader, sample: Sequence[Document]
    ) -> None:
        self._mapping = mapping
        self._rules = rules
        self._reader = reader
        self._sample = sample
        self._used: dict[str, list[Any]] = {}
        self._models: dict[str | None, Any] = {}
        self._commonest: dict[str | None, list[Any]] = {}

    def value(self, field: str, wording: str, document: Document, offering: Offering) -> Any:
        """ABSENT if the field's type cannot hold it."""
        path = self._mapping.fields.values[field][0]
        # The mapping's unit is that of the stored numbers, and says nothing of a bare number on the site.
        declared = self._rules.fields[field]
        as_stored = replace(self._reader.as_stored(declared), unit=declared.unit)
        written = as_stored.write(wording, self._form(path, document), offering)
        return self._in_its_type(written, path, document)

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
            fields.intake_year: year and _whole_number(year, self._model(fields.intake_year, document)),
        }
        if term or value_at(document, fields.intake_term):
            values[fields.intake_term] = term or None
        return {path: value for path, value in values.items() if path}

    def intake(self, intake: Intake, document: Document) -> Any:
        path = self._mapping.fields.intake
        written = write_intake(intake, self._form(path, document), self._rules.calendar)
        if written is None:
            raise Unwritable(f"{path} holds dates, and the site gives only “{intake}”")
        return written

    def active(self, is_active: bool, document: Document) -> Any:
        mapping = self._mapping
        form = self._form(self._mapping.flags[-1].path if mapping.flags else None, document)
        value = mapping.active_value if is_active else mapping.retired_value
        if not isinstance(value, bool) or not isinstance(form.example, str | Decimal):
            return value
        return self._in_its_type(ACTIVE.write(str(value).lower(), form), mapping.flags[-1].path, document)

    def new_id(self) -> Any:
        model = self._model("_id", {})
        if isinstance(model, str):
            return str(uuid4() if UUID.fullmatch(model) else ObjectId())
        if isinstance(model, Binary) and model.subtype == UUID_SUBTYPE:
            return Binary.from_uuid(uuid4())
        if not isinstance(model, ObjectId | None):
            raise Unwritable(f"only your own application can give out an _id like {model}, so add the listing there")
        return ObjectId()

    def source(self, forms: Sequence[Any]) -> Any:
        """The form of a source's value that has the field's type."""
        path = self._mapping.fields.source
        model = next(iter(self._values(path)), forms[0])
        for form in forms:
            if isinstance(form, int) and isinstance(model, NUMBER):
                return _whole_number(form, model)
            if isinstance(form, type(model)):
                return form
        raise Unwritable(f"{path} holds values like {model}; give this source's value under sources in the mapping")

    def alias_list(self) -> str | None:
        """The field that holds a list of aliases, if that is how they are kept."""
        path = self._mapping.fields.aliases
        return path if isinstance(path, str) and not isinstance(self._model(path, {}), str) else None

    def _model(self, path: str | None, document: Document) -> Any:
        own = value_at(document, path)
        # The default catalogue keeps its values as text, whatever else has been put in it.
        is_text = isinstance(own, str) and (path,) in self._mapping.fields.values.values()
        if (is_text or not self._mapping.is_default) and _is_readable(own):
            return own
        if path not in self._models:
            values = self._values(path)
            types = Counter(map(type, values))
            self._models[path] = max(values, key=lambda value: types[type(value)], default=None)
        return self._models[path]

    def _values(self, path: str | None) -> list[Any]:
        if path and path not in self._used:
            self._used[path] = list(filter(_is_readable, (value_at(document, path) for document in self._sample)))
        return self._used.get(path or "", [])

    def _form(self, path: str | None, document: Document) -> StoredForm:
        if path not in self._commonest:
            counts = Counter(repr(value) for value in self._values(path))
            distinct = {repr(value): as_plain(value) for value in self._values(path)}
            self._commonest[path] = [distinct[value] for value, _ in counts.most_common()]
        example = as_plain(self._model(path, document))
        return StoredForm(example, self._commonest[path], self._mapping.duration_unit or "")

    def _in_its_type(self, written: object, path: str | None, document: Document) -> Any:
        if isinstance(written, Decimal):
            return _as_number(written, self._model(path, document))
        return ABSENT if written is None else written

    def _month(self, month: int, document: Document) -> Any:
        path = self._mapping.fields.intake_month
        model = self._model(path, document)
        if not isinstance(model, str):
            return _whole_number(month, model)
        if model.isdecimal():
            return f"{month:02}" if model.startswith("0") else str(month)
        return write_intake(Intake(month=month), self._form(path, document), self._rules.calendar)


def _is_readable(value: Any) -> bool:
    try:
        return bool(text_of(value))
    except Unreadable:
        return False


def _whole_number(number: int, model: Any) -> Any:
    return str(number) if isinstance(model, str) else _as_number(Decimal(number), model)


def _as_number(number: Decimal, model: Any) -> Any:
    if isinstance(model, Decimal128):
        return Decimal128(number)
    if isinstance(model, float) or number != int(number):
        return float(number)
    return Int64(int(number)) if isinstance(model, Int64) else int(number)
