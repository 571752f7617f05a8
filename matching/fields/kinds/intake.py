"""Intakes: months, dates, terms and years, several to a cell."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from functools import lru_cache

from matching.fields.field import Calendar, Field, Kind, Offering, Scalar, StoredForm, Value, as_text
from matching.fields.months import MONTH_NAMES
from matching.fields.reading.intakes import (
    NO_INTAKE,
    Intake,
    read_intakes,
)
from matching.fields.reading.moments import stored_day

SEPARATOR = re.compile(r"(\s*[,;|]\s*|\s+(?:/|and|&)\s+)")

_WITH_YEAR = ("%b %Y", "%B %Y", "%Y-%m", "%m/%Y", "%m-%Y", "%m.%Y", "%Y/%m", "%b-%Y", "%B-%Y", "%b-%y", "%b %y")
_WITH_DAY = ("%Y-%m-%d", "%d/%m/%Y", "%d.%m.%Y", "%d %B %Y", "%d %b %Y", "%d-%b-%Y")
_MONTH_ALONE = ("%B", "%b")
_CASES: tuple[Callable[[str], str], ...] = (str, str.upper, str.lower, lambda text: text.replace("Sep ", "Sept "))


class Intakes(Kind[tuple[Intake, ...]]):
    """The listing's own intake is read and written by this module too, but it is part of the key and not a value."""

    name = "intake"
    has_dates = belongs_to_an_intake = True

    def read(self, field: Field, wording: str) -> tuple[Intake, ...] | None:
        return read_intakes(wording, field.calendar) or None

    def key(self, meaning: tuple[Intake, ...]) -> str:
        return ", ".join(sorted(map(str, meaning)))

    def write(self, field: Field, value: Value[tuple[Intake, ...]], form: StoredForm, offering: Offering) -> object:
        if form.example is None or isinstance(form.example, Decimal | bool):
            return as_text(value.wording, form)
        written = [write_intake(intake, form, field.calendar) for intake in value.meaning]
        if None in written:
            return None
        if isinstance(form.example, list):
            return written
        if isinstance(form.example, datetime):
            return written[0] if len(written) == 1 else None
        return ", ".join(map(str, written))

    def wording_of(self, field: Field, stored: Scalar) -> str:
        if not isinstance(stored, datetime):
            return super().wording_of(field, stored)
        day = stored_day(stored, field.calendar)
        return f"{MONTH_NAMES[day.month - 1]} {day.year}"


def write_intake(intake: Intake, form: StoredForm, calendar: Calendar) -> str | datetime | None:
    """One intake as the collection writes them. None if it lacks a part that all of the collection's have."""
    examples = list(_single_intakes([form.example, *form.others]))
    if examples and isinstance(examples[0], datetime):
        return datetime(intake.year, intake.month, 1, tzinfo=UTC) if intake.year and intake.month else None
    if intake.lacks_year and _all_have_years(examples, calendar):
        return None
    if not intake.month:
        return str(intake)
    date_format, case = _format_of(examples, calendar)
    if not intake.year:
        date_format = "%b" if "%b" in date_format else "%B"
    elif date_format in _MONTH_ALONE:
        date_format += " %Y"
    return case(date(intake.year or 2000, intake.month, 1).strftime(date_format))


def _single_intakes(values: Sequence[object]) -> Iterator[object]:
    for value in values:
        if isinstance(value, list):
            yield from value
        elif isinstance(value, str):
            yield from SEPARATOR.split(value)[::2]
        elif value is not None:
            yield value


def _all_have_years(examples: Sequence[object], calendar: Calendar) -> bool:
    intakes = [intake for example in examples for intake in read_intakes(str(example), calendar)]
    return bool(intakes) and all(intake.year for intake in intakes)


def _format_of(examples: Sequence[object], calendar: Calendar) -> tuple[str, Callable[[str], str]]:
    texts = tuple(dict.fromkeys(example for example in examples if isinstance(example, str)))
    return _common_format(texts[:20], calendar)


@lru_cache(maxsize=256)
def _common_format(examples: tuple[str, ...], calendar: Calendar) -> tuple[str, Callable[[str], str]]:
    """The format that reproduces the examples. Each one narrows it, since "May 2027" fits both %b and %B."""
    formats = [(date_format, case) for date_format in (*_WITH_YEAR, *_MONTH_ALONE, *_WITH_DAY) for case in _CASES]
    fitting = None
    for example in examples:
        known = next(iter(read_intakes(example, calendar)), NO_INTAKE)
        if known.month:
            days = [date(known.year or 2000, known.month, day) for day in range(1, 29)]
            fitting = [
                (date_format, case)
                for date_format, case in fitting or formats
                if any(case(day.strftime(date_format)) == example for day in days[: 28 if "%d" in date_format else 1])
            ] or fitting
            if fitting and len({date_format for date_format, _ in fitting}) == 1:
                break
    return fitting[0] if fitting else ("%B %Y", str)
