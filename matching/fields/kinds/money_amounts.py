"""Picks the amounts of a stored fee and of the site's that are for one offering, and sets them against each other."""

import re
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction

from matching.fields.currencies import same_currency
from matching.fields.field import Field, Offering, Value
from matching.fields.kinds.money_periods import factor_between, multiplied, same_period
from matching.fields.kinds.words import load_of
from matching.fields.reading.fees import Amount, Fee
from matching.fields.reading.years import YearFit, intake_in, year_fit
from matching.fields.vocabulary import AUDIENCES, FULL_TIME, PART_TIME

_ONE_YEAR_OF_SEVERAL = re.compile(r"(?:first|1st)[- ]year|\byear (?:[1-7]|one)\b(?![,.]?\d)", re.IGNORECASE)


def applying(fee: Fee, offering: Offering) -> list[Amount]:
    """The amounts for the offering's study mode and year. One that names another year is not among them."""
    return [amount for amount in _nearest(fee, offering) if fit_of(amount, offering) is not YearFit.OTHER_YEAR]


def fit_of(amount: Amount, offering: Offering) -> YearFit:
    return year_fit(amount.year, intake_in(offering)) if amount.year else YearFit.UNDATED


def labels_of(amount: Amount) -> tuple[frozenset[str], str]:
    return amount.audiences, amount.option


def stored_amounts(field: Field, fee: Fee, site: Fee, offering: Offering) -> list[Amount]:
    """Last year's count too, since a rollover is set against them."""
    known = [with_units(amount, field) for amount in _nearest(fee, offering) if amount.number is not None]
    return [with_audience(known[0], field, site)] if len(known) == 1 else known


def site_amounts(field: Field, value: Value[Fee], stored: list[Amount], offering: Offering) -> list[Amount]:
    """The amounts that apply, each for the same period as the stored ones if it can be converted."""
    amounts = applying(value.meaning, offering)
    if not any(amount.period for amount in amounts):
        return amounts
    converted = {amount: result for amount, _, result in conversions(field, value, stored, offering)}
    return [converted.get(amount, amount) for amount in amounts]


def conversions(
    field: Field, value: Value[Fee], stored: list[Amount], offering: Offering
) -> Iterator[tuple[Amount, Fraction, Amount]]:
    """Each amount that is converted, with its factor and the result. What the site states itself is not worked out."""
    periods = {amount.period for amount in stored}
    if len(periods) != 1 or all(amount.period in ("", *periods) for amount in value.meaning.amounts):
        return
    period, amounts = periods.pop(), applying(value.meaning, offering)
    if period == "course" and _ONE_YEAR_OF_SEVERAL.search(value.wording):
        return
    stated = {labels_of(amount) for amount in amounts if same_period(amount.period, period, offering)}
    for amount in amounts:
        factor = None if labels_of(amount) in stated else factor_between(amount, period, field, offering)
        if factor and amount.number:
            number = multiplied(amount.number, factor)
            # The site rounded a third of £20,000 to £6,667, and three times that is still £20,000.
            rounded = (
                each.number for each in stored if each.number and abs(each.number - number) <= min(float(factor) / 2, 3)
            )
            yield amount, factor, amount._replace(number=next(rounded, number), period=period)


def with_audience(stored: Amount, field: Field, site: Fee) -> Amount:
    """An amount that names no audience is for the one that the source's other fees follow, if the site names it."""
    if stored.audiences or field.audience:
        return stored
    named = (amount.audiences for amount in site.amounts if amount.audiences)
    audiences = next((each for each in named if field.usual_units().audience in each), None)
    return stored._replace(audiences=audiences) if audiences else stored


def with_units(amount: Amount, field: Field) -> Amount:
    """A bare number is in the field's declared units, or else in those of most of the source's fees."""
    if amount.number == 0:
        return amount
    currency = amount.currency or field.currency or field.usual_units().currency
    period = amount.period or field.period or field.usual_units().period
    # A source says how many semesters make a year because its catalogue keeps yearly fees.
    period = period or ("year" if field.per_year else "")
    if (currency, period) == (amount.currency, amount.period):
        return amount
    return amount._replace(currency=currency, period=period)


def are_alike(one: Amount, other: Amount, offering: Offering) -> bool:
    """Whether both can be the price of the same thing, in the same units."""
    return (
        same_currency(one.currency, other.currency)
        and same_period(one.period, other.period, offering)
        and _share_an_audience(one.audiences, other.audiences)
        and (one.option == other.option or {one.option, other.option} in ({"", FULL_TIME}, {"", PART_TIME}))
        and one.is_partial == other.is_partial
    )


def like_pairs(stored: list[Amount], site: list[Amount], offering: Offering) -> list[tuple[Amount, Amount]]:
    return [(ours, theirs) for ours in stored for theirs in site if are_alike(ours, theirs, offering)]


def equal_pairs(stored: list[Amount], site: list[Amount], offering: Offering) -> list[tuple[Amount, Amount]]:
    # Less than one unit is no difference, because one side often rounds.
    pairs = like_pairs(stored, site, offering)
    equal = [(ours, theirs) for ours, theirs in pairs if -1 < (ours.number or 0) - (theirs.number or 0) < 1]
    if not equal:
        return []
    # Words that are not understood, such as "MSc" and "PGDip", still pair amounts up if both sides use the same.
    if {amount.remark for amount in stored} == {amount.remark for amount in site}:
        return [(ours, theirs) for ours, theirs in equal if ours.remark == theirs.remark]
    # In "£19,500 (£18,000 if paid early)" the amount with no condition is the one to agree with.
    plain = {amount._replace(number=None) for amount in site if not amount.remark}
    return [
        (ours, theirs)
        for ours, theirs in equal
        if not theirs.remark or theirs._replace(number=None, remark="") not in plain
    ]


def agree(stored: list[Amount], site: list[Amount], offering: Offering) -> bool:
    """One side may give further amounts, as long as it says how they differ from those that both give."""
    equal = equal_pairs(stored, site, offering)
    if not equal:
        return False
    further = []
    for at, side in enumerate((stored, site)):
        shared = {pair[at] for pair in equal}
        own = [amount for amount in side if amount not in shared]
        if {amount._replace(number=None) for amount in own} & {amount._replace(number=None) for amount in shared}:
            return False
        further.append(own)
    return not all(further)


def _nearest(fee: Fee, offering: Offering) -> list[Amount]:
    """The amounts for the offering's study mode, and for whichever of their years suits it best."""
    amounts = list(fee.amounts)
    if len(amounts) == 1 and not (amounts[0].option or amounts[0].year):
        return amounts
    if load := load_of(offering.study_mode):
        other_load = PART_TIME if load == FULL_TIME else FULL_TIME
        own = [amount for amount in amounts if amount.option == load]
        covered = {amount.audiences for amount in own}
        amounts = own + [each for each in amounts if each.option != other_load and each.audiences not in covered]
    if not any(amount.year for amount in amounts):
        return amounts
    by_labels = defaultdict(list)
    for amount in amounts:
        by_labels[labels_of(amount)].append(amount)
    nearest = []
    for alike in by_labels.values():
        best = max(alike, key=lambda amount: (fit_of(amount, offering), amount.year))
        nearest += [amount for amount in alike if amount.year == best.year]
    # "2028 fees to be confirmed" is about everybody's.
    awaited = [amount for amount in nearest if amount.number is None and not amount.audiences]
    if any(fit_of(amount, offering) is YearFit.EXACT for amount in awaited):
        return [amount for amount in nearest if fit_of(amount, offering) > YearFit.POSSIBLE]
    return nearest


def _share_an_audience(one: frozenset[str], other: frozenset[str]) -> bool:
    """One that is not stated can be any. England and Scotland are both "home", and yet not each other."""
    if not (one and other):
        return True
    ours, theirs = one.difference(AUDIENCES), other.difference(AUDIENCES)
    return bool(ours & theirs if ours and theirs else one & other)
