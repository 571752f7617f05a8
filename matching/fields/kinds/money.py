"""Money: amounts, each with its currency, period, audience and year where they are stated."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from enum import StrEnum
from typing import TYPE_CHECKING

from matching.fields.currencies import codes, same_currency
from matching.fields.field import Field, Offering, Parts, Scalar, StoredForm, Units, Value, as_text
from matching.fields.kinds import money_forms
from matching.fields.kinds.duration import single_months
from matching.fields.kinds.money_amounts import (
    agree,
    applying,
    are_alike,
    conversions,
    equal_pairs,
    fit_of,
    labels_of,
    like_pairs,
    site_amounts,
    stored_amounts,
    with_audience,
    with_units,
)
from matching.fields.kinds.money_forms import LARGE_MOVE, in_words
from matching.fields.kinds.money_periods import is_under_a_year, same_period
from matching.fields.kinds.quantity import Quantity
from matching.fields.reading.fees import VARIES, Amount, Fee, read_fee, says_what_it_covers
from matching.fields.reading.units import usual_units
from matching.fields.reading.years import YearFit, intake_in
from matching.fields.vocabulary import HOME, INTERNATIONAL, PERIODS

if TYPE_CHECKING:
    from matching.model.table import ListingTable

_ZERO = re.compile(r"(?<![\d,.])0(?:[.,]00?)?(?!\d)")


class Doubt(StrEnum):
    """Why a change of money is more likely a misreading."""

    ZERO = "0 rarely means free"
    CURRENCY = "the currency is another one"
    PERIOD = "the amount is for another period"
    PARTIAL = "the amount is not the whole fee"
    YEAR = "the amount may be for another year's intake"
    WHOLE_COURSE = "one amount may be for a year and the other for the whole course"
    HOME_FEE = "a home fee stands in place of an international one"
    LARGE_MOVE = "a move of over 30% is rare"


class Money(Quantity[Fee]):
    name = "money"
    belongs_to_an_intake = lasts_a_year = has_shares = True
    parts = ("amount", "currency", "period", "year")
    far_factor = 4

    @property
    def settings(self) -> Mapping[str, Sequence[str]]:
        return {"audience": (), "period": tuple(PERIODS), "currency": codes(), **super().settings}

    def units_of(self, field: Field, stored: "ListingTable", site: "ListingTable") -> Units:
        return usual_units(field, stored, site)

    def read(self, field: Field, wording: str) -> Fee | None:
        return read_fee(wording, field.audience)

    def key(self, meaning: Fee) -> str:
        keys = set()
        for amount in meaning.amounts:
            labels = (*sorted(amount.audiences), amount.year, amount.option) if len(meaning.amounts) > 1 else ()
            share = "in part" if amount.is_partial else ""
            keys.add(" ".join(filter(None, (_figure(amount), amount.currency, amount.period, share, *labels))))
        return ", ".join(sorted(keys)) or meaning.wording

    def match_key(self, meaning: Fee) -> str:
        return " ".join(sorted(set(map(_figure, meaning.amounts)))) or meaning.wording

    def is_change(self, field: Field, old: Value[Fee] | None, new: Value[Fee], offering: Offering) -> bool:
        if not new.meaning.amounts:
            # Words with no amount, in whatever language, are another "see website". But "varies" does end "free".
            return bool(old and old.meaning.amount == 0 and new.meaning.wording == VARIES)
        stored, site = _sides(field, old, new, offering)
        known = [amount for amount in site if amount.number is not None]
        # The site has yet to say what these are, which is not to say that they changed.
        awaited = [amount for amount in site if amount.number is None]
        kept = [ours for ours in stored if not any(labels_of(ours) == labels_of(theirs) for theirs in awaited)]
        if not known or (stored and not kept):
            return False
        current = [amount for amount in kept if fit_of(amount, offering) is not YearFit.OTHER_YEAR]
        return not agree(current, known, offering)

    def verifies(self, field: Field, old: Value[Fee] | None, new: Value[Fee], offering: Offering) -> bool:
        if not old or self.is_change(field, old, new, offering):
            return False
        if not old.meaning.amounts:
            return old.meaning.wording == new.meaning.wording == VARIES
        stored, site = _sides(field, old, new, offering)
        equal = equal_pairs(stored, [amount for amount in site if amount.number is not None], offering)
        return bool(stored) and {ours for ours, _ in equal} == set(stored)

    def relative_change(
        self, field: Field, old: Value[Fee], new: Value[Fee], offering: Offering, *, like_for_like: bool
    ) -> float | None:
        if like_for_like:
            stored, site = applying(old.meaning, offering), applying(new.meaning, offering)
            if list(map(_without_number, stored)) != list(map(_without_number, site)):
                return None
            if _extras(old.wording) != _extras(new.wording):
                return None
            pairs = [pair for pair in zip(stored, site, strict=True) if pair[0].number is not None]
        else:
            stored, site = _sides(field, old, new, offering)
            pairs = like_pairs(stored, site, offering)
            # Each stored amount must have become just one of the site's.
            if len({(ours, theirs.number) for ours, theirs in pairs}) != len(stored) or len(dict(pairs)) != len(stored):
                return None
        shares = []
        for ours, theirs in pairs:
            if theirs.number is None or (theirs.number and not ours.number):
                return None
            if ours.number:
                shares.append(float(theirs.number / ours.number - 1))
        return max(shares, key=abs) if shares and min(shares) * max(shares) >= 0 else None

    def sizes(self, field: Field, value: Value[Fee], offering: Offering) -> list[float]:
        # Every fee of a source is sized, and most are one amount with nothing said of it but the usual currency.
        match value.meaning.amounts:
            case [Amount(Decimal() as number, currency) as only] if only == Amount(number, currency):
                if currency == (field.currency or field.usual_units().currency):
                    return [float(number)]
        usual = _usual_amount(field, value.meaning)
        amounts = site_amounts(field, value, [usual], offering)
        return [float(each.number) for each in amounts if each.number is not None and are_alike(usual, each, offering)]

    def doubt(self, field: Field, old: Value[Fee] | None, new: Value[Fee], offering: Offering) -> str:
        stored, site = _sides(field, old, new, offering)
        stored, site = [each for each in stored if each.number], [each for each in site if each.number is not None]
        if not site:
            return ""
        expected = stored or [_usual_amount(field, new.meaning)]
        own = [theirs for _, theirs in like_pairs(expected, site, offering)] or site
        if not any(amount.number for amount in own):
            # A site that means "free" says so in words.
            return Doubt.ZERO if stored or _ZERO.search(new.wording) else ""
        doubt = _doubt_of_units(expected, site, offering) or _doubt_of_move(stored, site, offering)
        if not doubt and _is_alone_in_its_period(field, stored, own):
            doubt = Doubt.PERIOD
        if not doubt and intake_in(offering).year:
            doubt = Doubt.YEAR if all(fit_of(amount, offering) is YearFit.POSSIBLE for amount in own) else ""
        # A fee that stays near its own last amount needs no others to vouch for it.
        if doubt or (stored and not (field.min or field.max)):
            return doubt
        return super().doubt(field, old, new, offering)

    def working(self, field: Field, old: Value[Fee] | None, new: Value[Fee], offering: Offering) -> str:
        if not any(amount.period for amount in new.meaning.amounts):
            return ""
        stored = stored_amounts(field, old.meaning, new.meaning, offering) if old else []
        stored, sums = stored or [_usual_amount(field, new.meaning)], []
        for amount, factor, result in conversions(field, new, stored, offering):
            step = f"× {float(factor):g}" if factor >= 1 else f"÷ {float(1 / factor):g}"
            years = " years" if {amount.period, result.period} == {"year", "course"} else ""
            if like_pairs(stored, [result], offering):
                sums.append(f"{in_words(amount, new.wording)} {step}{years} = {in_words(result, new.wording)}")
        return "; ".join(sums)

    def write(self, field: Field, value: Value[Fee], form: StoredForm, offering: Offering) -> object:
        if isinstance(form.example, Decimal):
            amount = money_forms.as_number(Amount(form.example), field, value, offering)
            return amount.number if amount else None
        wording = money_forms.as_wording(form.example if isinstance(form.example, str) else "", field, value, offering)
        return as_text(wording, form) if wording else None

    def from_parts(self, field: Field, parts: Parts) -> str:
        return money_forms.from_parts(parts)

    def to_parts(
        self, field: Field, value: Value[Fee], forms: Mapping[str, StoredForm], offering: Offering
    ) -> dict[str, object] | None:
        return money_forms.to_parts(field, value, forms, offering)

    def wording_of(self, field: Field, stored: Scalar) -> str:
        return f"{stored:.2f}".removesuffix(".00") if isinstance(stored, Decimal) else str(stored)

    def as_cell(self, value: Value[Fee]) -> Decimal | None:
        return value.meaning.amount


def _sides(
    field: Field, old: Value[Fee] | None, new: Value[Fee], offering: Offering
) -> tuple[list[Amount], list[Amount]]:
    """The catalogue's amounts, and the site's in the same period."""
    stored = stored_amounts(field, old.meaning, new.meaning, offering) if old else []
    if stored or not any(amount.period for amount in new.meaning.amounts):
        return stored, site_amounts(field, new, stored, offering)
    return stored, site_amounts(field, new, [_usual_amount(field, new.meaning)], offering)


def _usual_amount(field: Field, site: Fee) -> Amount:
    """What a fee is expected to be in, where none is stored."""
    return with_audience(with_units(Amount(None), field), field, site)


def _figure(amount: Amount) -> str:
    return "tbc" if amount.number is None else f"{amount.number.normalize():f}"


def _without_number(amount: Amount) -> Amount:
    """Free, to be confirmed and a price stay three different things."""
    return amount._replace(number=amount.number and Decimal(1))


def _extras(wording: str) -> list[str]:
    """The words of a fee that says what it covers, as "including accommodation" does. Its amounts do not keep them."""
    return re.findall(r"[^\W\d]+", wording.casefold()) if says_what_it_covers(wording) else []


def _doubt_of_units(expected: list[Amount], site: list[Amount], offering: Offering) -> str:
    pairs = [(ours, theirs) for ours in expected for theirs in site]
    if not any(same_currency(ours.currency, theirs.currency) for ours, theirs in pairs):
        return Doubt.CURRENCY
    if all(_is_home_for_international(ours, theirs) for ours, theirs in pairs):
        return Doubt.HOME_FEE
    if all(theirs.is_partial and not ours.is_partial for ours, theirs in pairs):
        return Doubt.PARTIAL
    return "" if any(same_period(ours.period, theirs.period, offering) for ours, theirs in pairs) else Doubt.PERIOD


def _is_alone_in_its_period(field: Field, stored: list[Amount], site: list[Amount]) -> bool:
    """A bare amount of the same size as the source's others is not by the credit, say, when they are not."""
    if not stored or any(each.period for each in stored) or not all(is_under_a_year(each.period) for each in site):
        return False
    span = field.usual_units().span
    return bool(span) and any((each.number or 0) / (1 - LARGE_MOVE) > span[0] for each in stored)


def _is_home_for_international(ours: Amount, theirs: Amount) -> bool:
    if HOME not in theirs.audiences or INTERNATIONAL in theirs.audiences:
        return False
    has_fallen = (theirs.number or 0) < (ours.number or 0) * (1 - LARGE_MOVE)
    return ours.audiences & {HOME, INTERNATIONAL} == {INTERNATIONAL} or (not ours.audiences and has_fallen)


def _doubt_of_move(stored: list[Amount], site: list[Amount], offering: Offering) -> str:
    # Where several amounts could have become several others, each is taken to have become the nearest.
    ratios = defaultdict(list)
    for ours, theirs in like_pairs(stored, site, offering) or [(ours, theirs) for ours in stored for theirs in site]:
        if ours.number and theirs.number is not None:
            ratios[ours].append(theirs.number / ours.number)
    nearest = [min(each, key=lambda ratio: abs(ratio - 1)) for each in ratios.values()]
    ratio = max(nearest, key=lambda ratio: abs(ratio - 1), default=Decimal(1))
    if abs(ratio - 1) <= LARGE_MOVE:
        return ""
    if not ratio:
        return Doubt.ZERO
    years = (single_months(offering.duration, offering.study_mode) or 0) / 12
    # The fee may have had its yearly rise as well.
    if years and any(0.95 <= float(ratio) * factor <= 1.15 for factor in (years, 1 / years)):
        return Doubt.WHOLE_COURSE
    return Doubt.LARGE_MOVE
