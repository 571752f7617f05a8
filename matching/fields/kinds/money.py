"""Money: amounts, each with its currency, period, audience and year where they are stated."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from enum import IntEnum, StrEnum, auto
from functools import cache
from typing import TYPE_CHECKING

from matching.fields.currencies import codes, same_currency
from matching.fields.field import Field, Kind, Offering, Scalar, StoredForm, Value, as_text
from matching.fields.kinds.duration import single_months
from matching.fields.kinds.words import load_of
from matching.fields.reading.fees import VARIES as VARIES
from matching.fields.reading.fees import Amount, Fee, audience_named, is_one_plain_amount
from matching.fields.reading.fees import read_fee as read_fee
from matching.fields.reading.intakes import NO_INTAKE, Intake, read_intakes
from matching.fields.reading.units import usual_units
from matching.fields.vocabulary import AUDIENCES, FULL_TIME, HOME, INTERNATIONAL, PART_TIME, PERIODS

if TYPE_CHECKING:
    from matching.model.table import ListingTable

LARGE_MOVE = Decimal("0.3")
# Beyond this factor, an amount is not believed to be in the same units as a bare number unless something says so.
WIDEST_RATIO = 4

_FIGURE = re.compile(r"(?<!\d)\d{1,3}(?:(?P<mark>[,.' \xa0])\d{3})+(?!\d)|\d+")


class Doubt(StrEnum):
    """Why a change of money is more likely a misreading."""

    ZERO = "0 rarely means free"
    CURRENCY = "the currency is another one"
    PERIOD = "the amount is for another period"
    WHOLE_COURSE = "one amount may be for a year and the other for the whole course"
    HOME_FEE = "a home fee stands in place of an international one"
    LARGE_MOVE = "a move of over 30% is rare"


class _YearFit(IntEnum):
    """How well a fee's year suits an intake, from worst to best."""

    OTHER_YEAR = auto()
    POSSIBLE = auto()
    UNDATED = auto()
    EXACT = auto()


class Money(Kind[Fee]):
    name = "money"
    belongs_to_an_intake = lasts_a_year = True

    @property
    def settings(self) -> Mapping[str, Sequence[str]]:
        return {"audience": (), "period": tuple(PERIODS), "currency": codes()}

    def for_source(self, field: Field, stored: "ListingTable", site: "ListingTable") -> Field:
        return replace(field, usual_units=cache(lambda: usual_units(field, stored, site)))

    def read(self, field: Field, wording: str) -> Fee | None:
        return read_fee(wording, field.audience)

    def key(self, meaning: Fee) -> str:
        keys = set()
        for amount in meaning.amounts:
            labels = (*sorted(amount.audiences), amount.year, amount.option) if len(meaning.amounts) > 1 else ()
            keys.add(" ".join(filter(None, (_figure(amount), amount.currency, amount.period, *labels))))
        return ", ".join(sorted(keys)) or meaning.wording

    def match_key(self, meaning: Fee) -> str:
        return " ".join(sorted(set(map(_figure, meaning.amounts)))) or meaning.wording

    def is_change(self, field: Field, old: Value[Fee] | None, new: Value[Fee], offering: Offering) -> bool:
        if not new.meaning.amounts:
            # Words with no amount, in whatever language, are another "see website". But "varies" does end "free".
            return bool(old and old.meaning.amount == 0 and new.meaning.wording == VARIES)
        site = _applying(new.meaning, offering)
        stored = _stored_amounts(field, old.meaning, new.meaning, offering) if old else []
        known = [amount for amount in site if amount.number is not None]
        # The site has yet to say what these are, which is not to say that they changed.
        awaited = [amount for amount in site if amount.number is None]
        kept = [ours for ours in stored if not any(_labels(ours) == _labels(theirs) for theirs in awaited)]
        if not known or (stored and not kept):
            return False
        return not _agree(kept, known, offering)

    def relative_change(self, field: Field, old: Fee, new: Fee, offering: Offering) -> float | None:
        stored, site = _stored_amounts(field, old, new, offering), _applying(new, offering)
        pairs = {(ours.number, theirs.number) for ours, theirs in _like_pairs(stored, site, offering)}
        if len(pairs) != 1:
            return None
        before, after = pairs.pop()
        return float(after / before - 1) if before and after is not None else None

    def doubt(self, field: Field, old: Fee, new: Fee, offering: Offering) -> str:
        stored = [amount for amount in _stored_amounts(field, old, new, offering) if amount.number]
        site = [amount for amount in _applying(new, offering) if amount.number is not None]
        if not (stored and site):
            return ""
        if not any(amount.number for amount in site):
            return Doubt.ZERO
        pairs = [(ours, theirs) for ours in stored for theirs in site]
        if not any(same_currency(ours.currency, theirs.currency) for ours, theirs in pairs):
            return Doubt.CURRENCY
        if all(_is_home_for_international(ours, theirs) for ours, theirs in pairs):
            return Doubt.HOME_FEE
        if not any(_same_period(ours.period, theirs.period, offering) for ours, theirs in pairs):
            return Doubt.PERIOD
        # Where several amounts could have become several others, each is taken to have become the nearest.
        ratios = defaultdict(list)
        for ours, theirs in list(_like_pairs(stored, site, offering)) or pairs:
            if ours.number and theirs.number is not None:
                ratios[ours].append(theirs.number / ours.number)
        nearest = [min(each, key=lambda ratio: abs(ratio - 1)) for each in ratios.values()]
        return _doubt_of(max(nearest, key=lambda ratio: abs(ratio - 1), default=Decimal(1)), offering)

    def doubt_of_first(self, value: Value[Fee]) -> str:
        """A site that means "free" says so in words."""
        return Doubt.ZERO if value.meaning.amount == 0 and "0" in value.wording else ""

    def write(self, field: Field, value: Value[Fee], form: StoredForm, offering: Offering) -> object:
        if isinstance(form.example, Decimal):
            amount = _in_units_of(Amount(form.example), field, value.meaning, offering)
            return amount.number if amount else None
        if isinstance(form.example, str):
            return _worded_like(form.example, field, value.meaning, offering) or value.wording
        return as_text(value.wording, form)

    def wording_of(self, field: Field, stored: Scalar) -> str:
        return f"{stored:.2f}".removesuffix(".00") if isinstance(stored, Decimal) else str(stored)

    def as_cell(self, value: Value[Fee]) -> Decimal | None:
        return value.meaning.amount


def _figure(amount: Amount) -> str:
    return "tbc" if amount.number is None else f"{amount.number.normalize():f}"


def _labels(amount: Amount) -> tuple[frozenset[str], str]:
    return amount.audiences, amount.option


def _intake_of(offering: Offering) -> Intake:
    return next(iter(read_intakes(offering.intake)), NO_INTAKE)


def _applying(fee: Fee, offering: Offering) -> list[Amount]:
    """The amounts for the offering's study mode and year."""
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
        by_labels[_labels(amount)].append(amount)
    intake = _intake_of(offering)
    applying = []
    for alike in by_labels.values():
        best = max((amount.year for amount in alike), key=lambda year: (_fit(year, intake), year))
        applying += [amount for amount in alike if amount.year == best]
    # "2028 fees to be confirmed" is about everybody's.
    awaited = [amount for amount in applying if amount.number is None and not amount.audiences]
    if any(_fit(amount.year, intake) is _YearFit.EXACT for amount in awaited):
        return [amount for amount in applying if _fit(amount.year, intake) > _YearFit.POSSIBLE]
    return applying


def _fit(year: str, intake: Intake) -> _YearFit:
    if not (year and intake.year):
        return _YearFit.POSSIBLE if year else _YearFit.UNDATED
    start = int(year[:4])
    academic_year = intake.year - 1 if intake.month and intake.month < 7 else intake.year
    if start == (academic_year if "/" in year else intake.year):
        return _YearFit.EXACT
    return _YearFit.POSSIBLE if start in (academic_year, intake.year) else _YearFit.OTHER_YEAR


def _stored_amounts(field: Field, fee: Fee, site: Fee, offering: Offering) -> list[Amount]:
    known = [_with_units(amount, field) for amount in _applying(fee, offering) if amount.number is not None]
    return [_with_audience(known[0], field, site)] if len(known) == 1 else known


def _with_audience(stored: Amount, field: Field, site: Fee) -> Amount:
    """An amount that names no audience is for the one that the source's other fees follow, if the site names it."""
    if stored.audiences or field.audience:
        return stored
    named = (amount.audiences for amount in site.amounts if amount.audiences)
    audiences = next((each for each in named if field.usual_units().audience in each), None)
    return stored._replace(audiences=audiences) if audiences else stored


def _with_units(amount: Amount, field: Field) -> Amount:
    """A bare number is in the field's declared units, or else in those of most of the source's fees."""
    if amount.number == 0:
        return amount
    currency = amount.currency or field.currency or field.usual_units().currency
    period = amount.period or field.period or field.usual_units().period
    if (currency, period) == (amount.currency, amount.period):
        return amount
    return amount._replace(currency=currency, period=period)


def _same_period(one: str, other: str, offering: Offering) -> bool:
    """The whole of a course of one year is a year. A period that is not stated can be any."""
    if one == other or not (one and other):
        return True
    months = single_months(offering.duration, offering.study_mode)
    whole_course = {"course", "year" if months == 12 else f"{(months or 0) / 12:g} years", f"{months or 0:g} months"}
    # With no duration to go by, "for 3 years" is the whole course.
    is_spelt_out = not months and "course" in (one, other) and (one + " " + other).count(" years") == 1
    return {one, other} <= whole_course or is_spelt_out


def _are_alike(one: Amount, other: Amount, offering: Offering) -> bool:
    """Whether both can be the price of the same thing, in the same units."""
    return (
        same_currency(one.currency, other.currency)
        and _same_period(one.period, other.period, offering)
        and _share_an_audience(one.audiences, other.audiences)
        and (one.option == other.option or {one.option, other.option} in ({"", FULL_TIME}, {"", PART_TIME}))
    )


def _share_an_audience(one: frozenset[str], other: frozenset[str]) -> bool:
    """One that is not stated can be any. England and Scotland are both "home", and yet not each other."""
    ours, theirs = one.difference(AUDIENCES), other.difference(AUDIENCES)
    if ours and theirs:
        return bool(ours & theirs)
    return bool(one & other) or not (one and other)


def _like_pairs(stored: list[Amount], site: list[Amount], offering: Offering) -> Iterator[tuple[Amount, Amount]]:
    return ((ours, theirs) for ours in stored for theirs in site if _are_alike(ours, theirs, offering))


def _agree(stored: list[Amount], site: list[Amount], offering: Offering) -> bool:
    """One side may give further amounts, as long as it says how they differ from those that both give."""
    # Less than one unit is no difference, because one side often rounds.
    pairs = _like_pairs(stored, site, offering)
    equal = [(ours, theirs) for ours, theirs in pairs if -1 < (ours.number or 0) - (theirs.number or 0) < 1]
    if not equal:
        return False
    # Words that are not understood, such as "MSc" and "PGDip", still pair amounts up if both sides use the same.
    if {amount.remark for amount in stored} == {amount.remark for amount in site}:
        equal = [(ours, theirs) for ours, theirs in equal if ours.remark == theirs.remark]
    # In "£19,500 (£18,000 if paid early)" the amount with no condition is the one to agree with.
    elif plain := {amount._replace(number=None) for amount in site if not amount.remark}:
        equal = [
            (ours, theirs)
            for ours, theirs in equal
            if not theirs.remark or theirs._replace(number=None, remark="") not in plain
        ]
    further = []
    for at, side in enumerate((stored, site)):
        shared = {pair[at] for pair in equal}
        own = [amount for amount in side if amount not in shared]
        if {amount._replace(number=None) for amount in own} & {amount._replace(number=None) for amount in shared}:
            return False
        further.append(own)
    return bool(equal) and not all(further)


def _is_home_for_international(ours: Amount, theirs: Amount) -> bool:
    if HOME not in theirs.audiences or INTERNATIONAL in theirs.audiences:
        return False
    has_fallen = (theirs.number or 0) < (ours.number or 0) * (1 - LARGE_MOVE)
    return ours.audiences & {HOME, INTERNATIONAL} == {INTERNATIONAL} or (not ours.audiences and has_fallen)


def _doubt_of(ratio: Decimal, offering: Offering) -> str:
    if abs(ratio - 1) <= LARGE_MOVE:
        return ""
    if not ratio:
        return Doubt.ZERO
    years = (single_months(offering.duration, offering.study_mode) or 0) / 12
    # The fee may have had its yearly rise as well.
    if years and any(0.95 <= float(ratio) * factor <= 1.15 for factor in (years, 1 / years)):
        return Doubt.WHOLE_COURSE
    return Doubt.LARGE_MOVE


def _in_units_of(example: Amount, field: Field, fee: Fee, offering: Offering) -> Amount | None:
    """The one amount that can take the example's place, if all that the site says of it is understood."""
    stored, intake = _with_units(example._replace(number=example.number or None), field), _intake_of(offering)
    stored = _with_audience(stored, field, fee)
    alike = [amount for amount in _applying(fee, offering) if _are_alike(stored, amount, offering)]
    if len({amount.number for amount in alike}) != 1 or any(amount.remark for amount in alike):
        return None
    amount = alike[0]
    if amount.number is None or _fit(amount.year, intake) is _YearFit.OTHER_YEAR:
        return None
    if amount.number == 0:
        return None if amount.audiences and not (field.audience or example.audiences) else amount
    filled = _with_units(amount, field)
    ratio = amount.number / example.number if example.number else Decimal(1)
    # Where nothing says what the example is in, its size is the only evidence.
    if amount.currency and not stored.currency and (field.usual_units().is_mixed or not _is_near(ratio)):
        return None
    if amount.audiences and not (field.audience or example.audiences) and not _may_be_same_audience(amount, ratio):
        return None
    if bool(stored.period) != bool(filled.period) and not _same_period(filled.period or "unstated", "year", offering):
        return None
    return amount if _are_alike(stored, filled, offering) else None


def _may_be_same_audience(amount: Amount, ratio: Decimal) -> bool:
    """An international fee is seldom less than twice the home fee."""
    return ratio < 2 if INTERNATIONAL in amount.audiences else abs(ratio - 1) <= LARGE_MOVE


def _is_near(ratio: Decimal) -> bool:
    return 1 / WIDEST_RATIO <= ratio <= WIDEST_RATIO


def _worded_like(example: str, field: Field, fee: Fee, offering: Offering) -> str | None:
    """The example's wording around the new amount, if that says the same as the site."""
    stated = read_fee(example)
    if not (stated and stated.amounts and is_one_plain_amount(example)) or not (ours := stated.amounts[0]).number:
        return None
    amount = _in_units_of(ours, field, fee, offering)
    if not (amount and amount.number) or ours.year not in ("", amount.year) or ours.option not in ("", amount.option):
        return None
    if not ours.audiences <= (amount.audiences or {audience_named(field.audience)}):
        return None
    # Only if the result reads back as the site's amount was the right figure replaced.
    for figure in _FIGURE.finditer(example):
        number = f"{amount.number:,.2f}".removesuffix(".00").replace(",", figure["mark"] or "")
        reworded = example[: figure.start()] + number + example[figure.end() :]
        if read_fee(reworded) == Fee((ours._replace(number=amount.number),)):
            return reworded
    return None
