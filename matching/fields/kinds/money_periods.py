"""The periods that a fee pays for: when two are the same, and how an amount for one becomes an amount for another."""

import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

from matching.fields.currencies import same_currency
from matching.fields.field import Field, Offering
from matching.fields.kinds.duration import exact_months, single_months
from matching.fields.kinds.words import load_of
from matching.fields.reading.fees import Amount, read_fee
from matching.fields.vocabulary import FULL_TIME, PART_TIME

TIMES = ("semester", "term", "quarter", "month", "week")
LOADS = ("credit", "unit", "module", "subject")
"""A year has so many of these only for a full-time student."""
_POSSIBLE_COUNTS = {
    "semester": range(2, 4),
    **dict.fromkeys(("term", "quarter"), range(2, 5)),
    **dict.fromkeys(("month", "unit", "module", "subject"), range(5, 13)),
    "week": range(20, 53),
    "credit": range(15, 201),
}
FEWEST_COURSES, NEARLY_ALL = 3, 0.8
LARGEST_RISE, LARGEST_FALL = 0.15, 0.05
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


def is_under_a_year(period: str) -> bool:
    return counted(period)[1] in TIMES + LOADS


def same_period(one: str, other: str, offering: Offering) -> bool:
    """The whole of a course of one year is a year. A period that is not stated can be any."""
    if one == other or not (one and other):
        return True
    months = single_months(offering.duration, offering.study_mode)
    whole_course = {"course", "year" if months == 12 else f"{(months or 0) / 12:g} years", f"{months or 0:g} months"}
    # With no duration to go by, "for 3 years" is the whole course.
    is_spelt_out = not months and "course" in (one, other) and (one + " " + other).count(" years") == 1
    return {one, other} <= whole_course or is_spelt_out


def has_switched_period(field: Field, before: str, now: str, offering: Offering) -> bool:
    """Whether a site quotes for another period than it did, with nothing to say how the two compare.

    A fee that named no period was for a year or a course. It was not by the semester or the credit.
    """
    old, new = read_fee(before, field.audience), read_fee(now, field.audience)
    if field.period or field.per_year or not (old and new):
        return False
    pairs = [(was.period, amount.period) for was in old.amounts for amount in new.amounts]
    return bool(pairs) and not any(
        same_period(was, period, offering) if was else not is_under_a_year(period) for was, period in pairs
    )


def factor_between(amount: Amount, period: str, field: Field, offering: Offering) -> Fraction | None:
    """What the amount must be multiplied by to pay for the period. None unless something states it."""
    mode = amount.option if amount.option in (FULL_TIME, PART_TIME) else offering.study_mode
    ours, theirs = (_years_in(each, field, offering._replace(study_mode=mode)) for each in (amount.period, period))
    return theirs / ours if ours and theirs else None


def multiplied(number: Decimal, factor: Fraction) -> Decimal:
    """A whole amount stays whole."""
    exact = number * factor.numerator / factor.denominator
    return exact.quantize(Decimal(1) if number == int(number) else Decimal("0.01"), ROUND_HALF_UP)


def parts_in_a_year(field: Field, pairs: Sequence[tuple[str, str]]) -> dict[str, int]:
    """How many semesters, say, make a year, if yearly fees show it when each is set beside the site's wording."""
    ratios: dict[str, list[float]] = defaultdict(list)
    for stored, site in pairs:
        ours, theirs = read_fee(stored, field.audience), read_fee(site, field.audience)
        if not (ours and ours.amount and theirs) or (ours.amounts[0].period or field.period or "year") != "year":
            continue
        # Of several audiences' amounts, the catalogue is most often about the dearest.
        amount = max(theirs.amounts, key=lambda each: each.number or 0, default=None)
        if amount and amount.number and same_currency(ours.currency or field.currency, amount.currency):
            count, unit = counted(amount.period)
            ratios[unit].append(float(ours.amount / amount.number) * count)
    counts = {unit: _count_shown(unit, own) for unit, own in ratios.items() if unit in _POSSIBLE_COUNTS and all(own)}
    return {f"{unit}s": count for unit, count in counts.items() if count}


def _count_shown(unit: str, ratios: list[float]) -> int:
    """A year's rise cannot hide whether there are 2 semesters or 3, but 114 credits may be 120 that have risen."""
    for count in _POSSIBLE_COUNTS[unit]:
        near = sum(1 - LARGEST_FALL <= count / ratio <= 1 + LARGEST_RISE for ratio in ratios)
        exact = sum(abs(count / ratio - 1) < 0.0002 for ratio in ratios)
        is_plain = count <= 4 or exact > near / 2
        if is_plain and near >= max(FEWEST_COURSES, NEARLY_ALL * len(ratios)):
            return count
    return 0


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
