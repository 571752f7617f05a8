"""Writes a site's value the way the team's collection already writes that field."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any
from uuid import uuid4

from bson import Decimal128, Int64, ObjectId
from bson.binary import UUID_SUBTYPE, Binary

from matching.errors import IntakeError
from matching.fields.kinds.duration import single_months
from matching.fields.kinds.intake import Intake
from matching.fields.kinds.money import read_fee
from matching.fields.values import normalise
from matching.model.rules import Rules
from storage.catalogue.mapping import DEFAULT_MAPPING, CatalogueMapping
from storage.catalogue.paths import ABSENT, value_at
from storage.catalogue.reading import NUMBER, DocumentReader, Unreadable, text_of
from storage.connection import Document

WITH_YEAR = ("%b %Y", "%B %Y", "%Y-%m", "%m/%Y", "%m-%Y", "%m.%Y", "%Y/%m", "%b-%Y", "%B-%Y", "%b-%y", "%b %y")
WITH_DAY = ("%Y-%m-%d", "%d/%m/%Y", "%d.%m.%Y", "%d %B %Y", "%d %b %Y", "%d-%b-%Y")
MONTH_ALONE = ("%B", "%b", "%m")
CASES: tuple[Callable[[str], str], ...] = (str, str.upper, str.lower, lambda text: text.replace("Sep ", "Sept "))
MONTHS_IN = {"weeks": 12 / 52, "months": 1, "semesters": 6, "years": 12}
YES_NO = (("true", "false"), ("yes", "no"), ("y", "n"), ("1", "0"))
SEPARATOR = re.compile(r"(\s*[,;|]\s*|\s+(?:/|and|&)\s+)")
UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
AMOUNT = re.compile(r"\d[\d,]*")


class Unwritable(IntakeError):
    """The collection has no way to hold this value."""


class Spelling:
    """Learns each field's type and form from the document itself, or else from a sample of its neighbours."""

    def __init__(self, mapping: CatalogueMapping, rules: Rules, sample: Sequence[Document]) -> None:
        self._mapping = mapping
        self._rules = rules
        self._reader = DocumentReader(mapping, rules)
        # The default catalogue keeps the site's wording, whatever else has been put in it.
        self._sample = () if mapping is DEFAULT_MAPPING else sample
        self._used: dict[str, list[Any]] = {}
        self._models: dict[str | None, Any] = {}
        self._known: dict[str, dict[str, Any]] = {}

    def value(self, field: str, text: str, document: Document) -> Any:
        """A name, link, campus, mode, duration or fee. ABSENT if the field's type cannot hold it."""
        path = getattr(self._mapping.fields, field)
        model = self._model(path, document)
        if isinstance(model, NUMBER):
            return _as_number(self._number(field, text), model)
        if field == "fee" and isinstance(model, str):
            return self._fee_like(text, model)
        if field in ("campus", "study_mode", "duration"):
            text = self._spellings(field, path).get(normalise(field, text, self._rules), text)
        return text.split("; ") if isinstance(model, list) and isinstance(text, str) else text

    def intake_fields(self, spelled: str, document: Document) -> dict[str, Any]:
        """The fields of a document that holds this one intake."""
        fields, intake = self._mapping.fields, self._reader.intake(spelled)
        if fields.intake:
            model = self._model(fields.intake, document)
            value = self.intake(intake, document) if intake else None
            return {fields.intake: [value] * bool(intake) if isinstance(model, list) else value}
        year, month, term = intake or (None, None, "")
        if term and not month and not fields.intake_term:
            raise Unwritable(
                f"the catalogue cannot hold the intake “{spelled}”; map it to a month in the source's terms"
            )
        values = {
            fields.intake_month: month and self._month(month, self._model(fields.intake_month, document)),
            fields.intake_year: year and _whole_number(year, self._model(fields.intake_year, document)),
        }
        if term or value_at(document, fields.intake_term):
            values[fields.intake_term] = term or None
        return {path: value for path, value in values.items() if path}

    def intake(self, intake: Intake, document: Document) -> Any:
        path = self._mapping.fields.intake
        models = list(_single_values([self._model(path, document), *self._values(path)]))
        if models and isinstance(models[0], datetime):
            if not (intake.year and intake.month):
                raise Unwritable(f"{path} holds dates, and the site gives only “{intake}”")
            return datetime(intake.year, intake.month, 1, tzinfo=UTC)
        if not intake.month:
            return str(intake)
        form, case = self._date_form(models)
        if not intake.year:
            form = "%b" if "%b" in form else "%B"
        elif form in MONTH_ALONE:
            form += " %Y"
        return case(date(intake.year or 2000, intake.month, 1).strftime(form))

    def active(self, is_active: bool, document: Document) -> Any:
        mapping = self._mapping
        value = mapping.active_value if is_active else mapping.retired_value
        model = self._model(mapping.fields.active, document)
        if not isinstance(value, bool) or isinstance(model, bool | None):
            return value
        if isinstance(model, NUMBER):
            return _as_number(Decimal(value), model)
        yes, no = next((pair for pair in YES_NO if str(model).lower() in pair), YES_NO[0])
        case = next((case for case in (str.lower, str.upper) if case(str(model)) == model), str.title)
        return case(yes if value else no)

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
        if self._mapping is not DEFAULT_MAPPING and _is_readable(own):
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

    def _spellings(self, field: str, path: str) -> dict[str, Any]:
        if field not in self._known:
            rarest_first = Counter(value for value in self._values(path) if isinstance(value, str)).most_common()[::-1]
            self._known[field] = {normalise(field, value, self._rules): value for value, _ in rarest_first}
        return self._known[field]

    def _number(self, field: str, text: str) -> Decimal | None:
        if field == "fee":
            fee = read_fee(text, self._rules.fee_audience)
            return fee.amount if fee else None
        months, unit = single_months(text), self._mapping.duration_unit
        return Decimal(f"{months / MONTHS_IN[unit]:.2f}") if field == "duration" and months and unit else None

    def _fee_like(self, text: str, model: str) -> str:
        """The model's wording around the new amount, if that says the same as the site."""
        fee = read_fee(text, self._rules.fee_audience)
        if not fee or not fee.amount or len(amounts := AMOUNT.findall(model)) != 1:
            return text
        reworded = model.replace(amounts[0], f"{fee.amount:,.0f}" if "," in amounts[0] else f"{fee.amount:.0f}")
        ours = read_fee(reworded)
        return reworded if ours and ours.is_in_the_units_of(fee) and ours.amount == fee.amount else text

    def _date_form(self, models: Sequence[Any]) -> tuple[str, Callable[[str], str]]:
        """The form that reproduces the models. Each one narrows it, since "May 2027" fits both %b and %B."""
        forms = [(form, case) for form in (*WITH_YEAR, *MONTH_ALONE[:2], *WITH_DAY) for case in CASES]
        fitting = None
        for model in list(dict.fromkeys(model for model in models if isinstance(model, str)))[:20]:
            known = self._reader.intake(model)
            if known and known.month:
                days = [date(known.year or 2000, known.month, day) for day in range(1, 29)]
                fits = [
                    (form, case)
                    for form, case in fitting or forms
                    if any(case(day.strftime(form)) == model for day in days[: 28 if "%d" in form else 1])
                ]
                fitting = fits or fitting
                if fitting and len({form for form, _ in fitting}) == 1:
                    break
        return fitting[0] if fitting else ("%B %Y", str)

    def _month(self, month: int, model: Any) -> Any:
        if not isinstance(model, str):
            return _whole_number(month, model)
        if model.isdecimal():
            return f"{month:02}" if model.startswith("0") else str(month)
        form, case = self._date_form([model, *self._values(self._mapping.fields.intake_month)])
        return case(date(2000, month, 1).strftime(form.removesuffix(" %Y")))


def _is_readable(value: Any) -> bool:
    try:
        return bool(text_of(value))
    except Unreadable:
        return False


def _whole_number(number: int, model: Any) -> Any:
    return str(number) if isinstance(model, str) else _as_number(Decimal(number), model)


def _single_values(values: Sequence[Any]) -> Iterator[Any]:
    for value in values:
        if isinstance(value, list):
            yield from value
        elif isinstance(value, str):
            yield from SEPARATOR.split(value)[::2]
        elif value is not None:
            yield value


def _as_number(number: Decimal | None, model: Any) -> Any:
    if number is None:
        return ABSENT
    if isinstance(model, Decimal128):
        return Decimal128(number)
    if isinstance(model, float) or number != int(number):
        return float(number)
    return Int64(int(number)) if isinstance(model, Int64) else int(number)
