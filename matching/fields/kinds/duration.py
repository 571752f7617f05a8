"""Durations: compared as lengths in months, and written in a collection's own units."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from matching.fields.field import Field, Offering, Parts, Scalar, StoredForm, Value, as_text, shorter, usual_wording
from matching.fields.kinds.quantity import Quantity
from matching.fields.kinds.words import load_of
from matching.fields.reading.durations import EXTENDED, LENGTH, NUMBER, Length, Lengths, months_in, read_duration
from matching.fields.vocabulary import FULL_TIME
from matching.text import fold, plain_words

UNITS = {"weeks": 12 / 52, "months": 1, "semesters": 6, "years": 12}
"""What a bare number can count, each in months."""

_IS_A_BOUND = re.compile(
    r"^\D*\b(?:up[- ]to|max|within|from|at least|(?:less|more) than|under\b|bis zu)|\bor (?:more|less)|\d\+"
)
_PER_WEEK = re.compile(r"(?:\b(?:a|per|each|pro|par) |/ ?)(?:week|woche|semaine)")
# A year has two to four terms, and three or four quarters. These are the fewest and the most months in one.
_ROUGH_MONTHS = {"term": (2.5, 6), "quarter": (2.5, 4)}
_ROUGH_COUNT = re.compile(rf"\b(\d\d?) ({'|'.join(_ROUGH_MONTHS)})\b")


class Span(NamedTuple):
    """How long a course takes. It has one of the two."""

    lengths: Lengths = ()
    other: str = ""
    """Hours, terms or a bare number. These have no length in months, and are compared as they are written."""


class Duration(Quantity[Span]):
    name = "duration"
    parts = ("number", "unit")
    far_factor = 6

    @property
    def settings(self) -> Mapping[str, Sequence[str]]:
        return {"unit": tuple(UNITS), **super().settings}

    def read(self, field: Field, wording: str) -> Span | None:
        if lengths := read_duration(_with_unit(wording, field.unit)):
            return Span(lengths)
        folded = fold(wording).removesuffix(".0")
        words = [word.removesuffix("s") for word in plain_words(folded)]
        has_number = any(word.strip("0") and word[0].isdigit() for word in words)
        return Span(other=" ".join(words)) if has_number and not _PER_WEEK.search(folded) else None

    def key(self, meaning: Span) -> str:
        return ", ".join(map(str, meaning.lengths)) or meaning.other

    def match_key(self, meaning: Span) -> str:
        plain = [length for length in meaning.lengths if length.mode != EXTENDED] or meaning.lengths
        usual = [length for length in plain if length.mode == FULL_TIME] or plain
        return self.key(meaning._replace(lengths=tuple(length._replace(mode="") for length in usual)))

    def is_change(self, field: Field, old: Value[Span] | None, new: Value[Span], offering: Offering) -> bool:
        if old is None:
            return True
        if old.meaning.lengths and new.meaning.lengths:
            return not _durations_agree(old.meaning.lengths, new.meaning.lengths, load_of(offering.study_mode))
        if fits := _terms_fit(old.meaning, new.meaning) or _terms_fit(new.meaning, old.meaning):
            return not any(fits)
        if old.meaning.lengths:
            return _is_number(new.wording) and not _could_count(new.wording, old.meaning.lengths)
        return old.meaning != new.meaning and not _could_count(old.wording, new.meaning.lengths)

    def sizes(self, field: Field, value: Value[Span], offering: Offering) -> list[float]:
        return [length.shortest for length in value.meaning.lengths]

    def write(self, field: Field, value: Value[Span], form: StoredForm, offering: Offering) -> object:
        months = exact_months(_with_unit(value.wording, field.unit), offering.study_mode)
        if isinstance(form.example, Decimal):
            unit = field.unit or form.unit
            return _count_of(months, UNITS[unit]) if months and unit else None
        own_form = _worded_like(str(form.example or ""), months) if months else ""
        if own_form and not self.is_change(field, field.read(own_form), value, offering):
            return as_text(own_form, form)
        return as_text(usual_wording(field, value._replace(wording=_lengths_alone(value)), form), form)

    def from_parts(self, field: Field, parts: Parts) -> str:
        number, unit = parts.get("number"), str(parts.get("unit") or field.unit).lower()
        count = super().wording_of(field, number) if number else ""
        return f"{count} {unit.removesuffix('s') if count == '1' else unit}".strip() if _is_number(count) else count

    def to_parts(
        self, field: Field, value: Value[Span], forms: Mapping[str, StoredForm], offering: Offering
    ) -> dict[str, object] | None:
        """In the document's own unit, unless another that the collection uses makes the number whole."""
        months = exact_months(_with_unit(value.wording, field.unit), offering.study_mode)
        form = forms.get("unit", StoredForm(field.unit or forms["number"].unit))
        units = [each for each in (form.example, *form.others) if isinstance(each, str)] or ["years", "months", "weeks"]
        counts = {unit: count for unit in units if months and (count := _count_of(months, months_in(unit.lower())))}
        if not counts:
            return None
        number = min(counts.values(), key=lambda count: count != int(count))
        # A collection may have both "Year" and "Years".
        unit = min(
            (each for each in counts if counts[each] == number), key=lambda each: (each[-1] in "sS") == (number == 1)
        )
        parts = {"number": str(number) if isinstance(forms["number"].example, str) else number, "unit": unit}
        return {name: parts[name] for name in forms}

    def wording_of(self, field: Field, stored: Scalar) -> str:
        return _with_unit(super().wording_of(field, stored), field.unit)


@lru_cache(maxsize=20_000)
def single_months(wording: str, study_mode: str = "") -> float | None:
    """The length for a listing of this mode, if the wording gives just one."""
    lengths, load = read_duration(wording), load_of(study_mode)
    if load:
        lengths = _in_mode(lengths, load) or _in_mode(lengths, "")
    months = {end for length in lengths for end in (length.shortest, length.longest)}
    return months.pop() if len(months) == 1 else None


def exact_months(wording: str, study_mode: str) -> float | None:
    """The one length, unless it is only a bound, as in "up to 2 years"."""
    months = single_months(wording, study_mode)
    if not months or _IS_A_BOUND.search(fold(wording)):
        return None
    # Among other words, as in "2 days on campus", a few days are more likely a part of the course.
    return None if months < 1 and len(plain_words(wording)) > 2 else months


def _count_of(months: float, unit_in_months: float) -> Decimal | None:
    if not unit_in_months:
        return None
    numbers = (Decimal(f"{months / unit_in_months:.{places}f}") for places in (0, 1, 2, 3))
    return next((number for number in numbers if round(float(number) * unit_in_months, 2) == months), None)


def _worded_like(example: str, months: float) -> str:
    """The example with another number, if it gives one length and that number is whole."""
    found = LENGTH.search(example.lower())
    if not found or len(re.findall(NUMBER, example)) > 1:
        return ""
    count = _count_of(months, months_in(found["unit"]))
    if not count or count != int(count):
        return ""
    unit = _in_number(example[slice(*found.span("unit"))], count)
    between = example[found.end("high") : found.start("unit")]
    return f"{example[: found.start('high')]}{count}{between}{unit}{example[found.end() :]}"


def _in_number(unit: str, count: Decimal) -> str:
    """An English unit, in the singular or the plural. With a capital, "Semester" may be German."""
    singular = unit.rstrip("sS")
    if singular.lower() not in ("year", "yr", "month", "week") and singular != "semester":
        return unit
    return singular if count == 1 else singular + ("S" if unit.isupper() else "s")


def _lengths_alone(value: Value[Span]) -> str:
    """The site's wording without the sentence around it, where that loses nothing."""
    lengths = []
    for length in value.meaning.lengths:
        said = (each["unit"] for each in LENGTH.finditer(value.wording.lower()))
        for unit in (*said, "years", "months"):
            if (count := _count_of(length.shortest, months_in(unit))) and count == int(count):
                lengths.append(f"{count} {_in_number(unit, count)} {length.mode}".strip())
                break
    wording = ", ".join(lengths)
    is_same = (
        lengths and read_duration(wording) == value.meaning.lengths and not _IS_A_BOUND.search(fold(value.wording))
    )
    return shorter(value.wording, wording) if is_same else value.wording


def _is_number(wording: str) -> bool:
    return wording.replace(".", "", 1).isdecimal()


def _with_unit(wording: str, unit: str) -> str:
    return f"{wording} {unit}" if unit and _is_number(wording) else wording


def _in_mode(lengths: Lengths, mode: str) -> Lengths:
    return tuple(length for length in lengths if length.mode == mode)


def _terms_fit(in_terms: Span, in_months: Span) -> list[bool]:
    """For each count of terms on one side and each length on the other, whether they can be the same."""
    return [
        int(count) * _ROUGH_MONTHS[unit][0] <= length.longest and length.shortest <= int(count) * _ROUGH_MONTHS[unit][1]
        for count, unit in _ROUGH_COUNT.findall(in_terms.other)
        for length in in_months.lengths
    ]


def _could_count(number: str, duration: Lengths) -> bool:
    """Whether a bare number gives one of the lengths in some unit, as 104 does for two years."""
    lengths = {length.shortest for length in duration}
    return _is_number(number) and any(single_months(f"{number} {unit}") in lengths for unit in UNITS)


@lru_cache(maxsize=20_000)
def _durations_agree(one: Lengths, other: Lengths, load: str) -> bool:
    """Whether both give the same lengths for a listing of this load. "1 year, up to 3" is 1 year, and is 1 to 3."""
    if load:
        one, other = (
            _in_mode(side, load) + _in_mode(side, EXTENDED) if _in_mode(side, load) else side for side in (one, other)
        )
    without_limits = [{length._replace(limit=0) for length in side} for side in (one, other)]
    as_ranges = [
        {Length(each.mode, each.shortest, each.limit or each.longest) for each in side} for side in (one, other)
    ]
    return _same_lengths(*without_limits) or _same_lengths(*as_ranges)


def _same_lengths(one: set[Length], other: set[Length]) -> bool:
    """A side that names no mode may mean any one. A longer form of the course on one side only is no difference."""
    if not any(length.mode for length in other):
        one, other = other, one
    if any(length.mode for length in one):
        shortened = [{length for length in side if length.mode != EXTENDED} for side in (one, other)]
        if [one, other] == shortened or (one != shortened[0] and other != shortened[1]):
            return one == other
        return _same_lengths(*shortened)
    plain = {length[1:] for length in one}
    choices = [{length[1:] for length in other if length.mode == each} for each in {length.mode for length in other}]
    return plain in choices or plain == set().union(*choices)
