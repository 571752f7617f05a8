"""The periods that a fee pays for: when two are the same, and how an amount for one becomes an amount for another."""

import re
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

from matching.fields.field import Field, Offering
from matching.fields.kinds.duration import exact_months, single_months
from matching.fields.kinds.words import load_of
from matching.fields.reading.fees import Amount
from matching.fields.vocabulary import FULL_TIME, PART_TIME

TIMES = ("semester", "term", "quarter", "month", "week")
LOADS = ("credit", "unit", "module", "subject")
"""A year has so many of these only for a full-time student."""
_ALSO_CALLED = {"trimester": "term", "ects": "credit", "ect": "credit", "point": "credit", "hour": "credit"}


def part_of_a_year(word: str) -> str:
    """One of TIMES or LOADS, for any of its spellings. Blank for any other word."""
    singular = word.strip().lower().removesuffix("s")
    singular = _ALSO_CALLED.get(singular, singular)
    return singular if singular in TIMES + LOADS else ""


def counted(period: str) -> tuple[Fraction, str]:
    """The 20 and the "credit" of "20 credits"."""
    found = re.fullmatch(r"(\d+(?:\.\d)?) (\w+)s", period)
    count, unit = (Fraction(found[1]), found[2]) if found else (Fraction(1), period)
    return count, part_of_a_year(unit) or unit


def same_period(one: str, other: str, offering: Offering) -> bool:
    """The whole of a course of one year is a year. A period that is not stated can be any."""
    if one == other or not (one and other):
        return True
    months = single_months(offering.duration, offering.study_mode)
    whole_course = {"course", "year" if months == 12 else f"{(months or 0) / 12:g} years", f"{months or 0:g} months"}
    # With no duration to go by, "for 3 years" is the whole course.
    is_spelt_out = not months and "course" in (one, other) and (one + " " + other).count(" years") == 1
    return {one, other} <= whole_course or is_spelt_out


def factor_between(amount: Amount, period: str, field: Field, offering: Offering) -> Fraction | None:
    """What the amount must be multiplied by to pay for the period. None unless something states it."""
    mode = amount.option if amount.option in (FULL_TIME, PART_TIME) else offering.study_mode
    ours, theirs = (_years_in(each, field, offering._replace(study_mode=mode)) for each in (amount.period, period))
    return theirs / ours if ours and theirs else None


def multiplied(number: Decimal, factor: Fraction) -> Decimal:
    """A whole amount stays whole."""
    exact = number * factor.numerator / factor.denominator
    return exact.quantize(Decimal(1) if number == int(number) else Decimal("0.01"), ROUND_HALF_UP)


def _years_in(period: str, field: Field, offering: Offering) -> Fraction | None:
    per_year = dict(field.per_year)
    if period == "course":
        months = exact_months(offering.duration, offering.study_mode) or 0
        # Durations are read at two semesters to the year.
        is_misread = per_year.get("semester", 2) != 2 and "sem" in offering.duration.lower()
        # A course of 9 or 16 months is not charged as that share of a year.
        return Fraction(int(months), 12) if months >= 12 and months % 6 == 0 and not is_misread else None
    count, unit = counted(period)
    if unit == "year":
        return count
    if unit not in per_year or (unit in LOADS and load_of(offering.study_mode) == PART_TIME):
        return None
    return count / Fraction(str(per_year[unit]))
