"""A duration: lengths in months, each with the study mode that it is given for."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from matching.fields.field import Field, Kind, Offering, Scalar, StoredForm, Value
from matching.fields.reading.lengths import EXTENDED, Length, Lengths
from matching.fields.reading.lengths import read_duration as read_duration
from matching.fields.study_modes import FULL_TIME, load_of
from matching.text import fold, plain_words

UNITS = {"weeks": 12 / 52, "months": 1, "semesters": 6, "years": 12}
"""What a bare number can count, each in months."""

_IS_A_BOUND = re.compile(
    r"^\W*(?:up[- ]to|max|within|from|at least|(?:less|more) than|under|bis zu)|\bor (?:more|less)|\d\+"
)
_IS_A_LOAD = re.compile(r"(?:\b(?:a|per|each|pro|par) |/ ?)(?:week|woche|semaine)")
# A year has two to four terms, and three or four quarters. These are the fewest and the most months in one.
_ROUGH_MONTHS = {"term": (2.5, 6), "quarter": (2.5, 4)}
_ROUGH_COUNT = re.compile(rf"\b(\d\d?) ({'|'.join(_ROUGH_MONTHS)})\b")


class Span(NamedTuple):
    """How long a course takes. It has one of the two."""

    lengths: Lengths = ()
    other: str = ""
    """Hours, terms or a bare number. These have no length in months, and are compared as they are written."""


class Duration(Kind[Span]):
    name = "duration"

    @property
    def settings(self) -> Mapping[str, Sequence[str]]:
        return {"unit": tuple(UNITS)}

    def read(self, field: Field, wording: str) -> Span | None:
        if lengths := read_duration(_with_unit(wording, field.unit)):
            return Span(lengths)
        folded = fold(wording).removesuffix(".0")
        words = [word.removesuffix("s") for word in plain_words(folded)]
        has_number = any(word.strip("0") and word[0].isdigit() for word in words)
        return Span(other=" ".join(words)) if has_number and not _IS_A_LOAD.search(folded) else None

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

    def write(self, field: Field, value: Value[Span], form: StoredForm, offering: Offering) -> object:
        if not isinstance(form.example, Decimal):
            return super().write(field, value, form, offering)
        months, unit = (
            single_months(_with_unit(value.wording, field.unit), offering.study_mode),
            field.unit or form.unit,
        )
        if not (months and unit) or _IS_A_BOUND.search(fold(value.wording)):
            return None
        # Among other words, as in "2 days on campus", a few days are more likely a part of the course.
        if months < 1 and len(plain_words(value.wording)) > 2:
            return None
        numbers = (Decimal(f"{months / UNITS[unit]:.{places}f}") for places in (0, 2, 3))
        return next((number for number in numbers if single_months(f"{number} {unit}") == months), None)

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
