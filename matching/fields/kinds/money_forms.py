"""Writes a fee in the form that a collection keeps: as a number, as text, or as separate parts."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from decimal import Decimal

from matching.fields.currencies import codes, currency_of, same_currency, spellings
from matching.fields.field import Field, Offering, Parts, StoredForm, Value, shorter
from matching.fields.kinds.money_amounts import applying, are_alike, site_amounts, with_audience, with_units
from matching.fields.kinds.money_periods import factor_between, multiplied, same_period
from matching.fields.qualifiers import Qualifiers, wordings_of
from matching.fields.reading.fees import Amount, Fee, audience_named, is_one_plain_amount, read_fee, says_what_it_covers
from matching.fields.reading.years import YearFit, academic_year, intake_in, year_fit
from matching.fields.vocabulary import AUDIENCES, EU, INTERNATIONAL, PERIODS, currency_in, periods_in, years_in
from matching.text import fold

LARGE_MOVE = Decimal("0.3")
# Beyond this factor, an amount is not believed to be in the same units as a bare number unless something says so.
WIDEST_RATIO = 4

_FIGURE = re.compile(r"(?<!\d)\d{1,3}(?:(?P<mark>[,.' \xa0])\d{3})+(?!\d)|\d+")


def as_number(example: Amount, field: Field, value: Value[Fee], offering: Offering) -> Amount | None:
    """The one amount that can take the example's place, if all that the site says of it is understood."""
    stored = with_units(example._replace(number=example.number or None), field)
    stored = with_audience(stored, field, value.meaning)
    alike = [each for each in site_amounts(field, value, [stored], offering) if are_alike(stored, each, offering)]
    if len({amount.number for amount in alike}) != 1 or any(amount.remark for amount in alike):
        return None
    amount = alike[0]
    if amount.number is None:
        return None
    if amount.number == 0:
        return None if amount.audiences and not (field.audience or example.audiences) else amount
    filled = with_units(amount, field)
    ratio = amount.number / example.number if example.number else Decimal(1)
    # Where nothing says what the example is in, its size is the only evidence.
    if amount.currency and not stored.currency and (field.usual_units().is_mixed or not _is_near(ratio)):
        return None
    if amount.audiences and not (field.audience or example.audiences) and not _may_be_same_audience(amount, ratio):
        return None
    if bool(stored.period) != bool(filled.period) and not same_period(filled.period or "unstated", "year", offering):
        return None
    return amount if are_alike(stored, filled, offering) else None


def as_wording(example: str, field: Field, value: Value[Fee], offering: Offering) -> str | None:
    """In the example's own words if they can say the same, or else the amounts without the sentence around them."""
    if value.meaning.amounts and not applying(value.meaning, offering):
        return None
    return _worded_like(example, field, value, offering) or _amounts_alone(example, field, value, offering)


def in_words(amount: Amount, wording: str) -> str:
    """The amount with its period. Its currency is spelt as in the wording that it came from."""
    sign = currency_in(wording)
    if not (amount.currency and sign and same_currency(currency_of(fold(sign)), amount.currency)):
        sign = amount.currency
    figure = f"{amount.number or 0:,.2f}".removesuffix(".00")
    period = "in total" if amount.period == "course" else f"per {amount.period}" if amount.period else ""
    return f"{sign}{' ' if sign[-1:].isalpha() else ''}{figure} {period}".strip()


def for_other_period(field: Field, wording: str, offering: Offering) -> str:
    """A yearly fee as the whole course's, or the reverse. Blank unless its period and the duration are stated."""
    fee = read_fee(wording, field.audience)
    if not (fee and fee.amount):
        return ""
    amount = with_units(fee.amounts[0], field)
    period = {"year": "course", "course": "year"}.get(amount.period, "")
    factor = factor_between(amount, period, field, offering)
    return in_words(amount._replace(number=multiplied(fee.amount, factor), period=period), wording) if factor else ""


def from_parts(parts: Parts) -> str:
    number, currency, year = parts.get("amount"), str(parts.get("currency") or ""), parts.get("year")
    fee = read_fee(f"{number:f}" if isinstance(number, Decimal) else str(number or ""))
    if not (fee and len(fee.amounts) == 1):
        return str(number or "")
    amount = fee.amounts[0]._replace(
        currency=_currency_named(currency) or fee.currency,
        period=_period_named(str(parts.get("period") or "")) or fee.amounts[0].period,
    )
    wording = in_words(amount, currency or str(number))
    named = years_in(f"{year:.0f}" if isinstance(year, Decimal) else str(year or ""))
    return f"{wording} ({named[0].wording})" if named else wording


def to_parts(
    field: Field, value: Value[Fee], forms: Mapping[str, StoredForm], offering: Offering
) -> dict[str, object] | None:
    amount = _amount_for_parts(field, value, forms, offering)
    if amount is None or amount.number is None:
        return None
    is_text = isinstance(forms["amount"].example, str)
    parts: dict[str, object] = {"amount": f"{amount.number:.2f}".removesuffix(".00") if is_text else amount.number}
    if "currency" in forms:
        parts["currency"] = _currency_like(amount.currency, forms["currency"])
    if "period" in forms:
        parts["period"] = _period_like(amount.period, forms["period"], offering)
    if "year" in forms:
        parts["year"] = _year_like(amount.year, forms["year"].example, offering)
    return None if None in parts.values() else {name: part for name, part in parts.items() if part != ""}


def _may_be_same_audience(amount: Amount, ratio: Decimal) -> bool:
    """An international fee is seldom less than twice the home fee."""
    return ratio < 2 if INTERNATIONAL in amount.audiences else abs(ratio - 1) <= LARGE_MOVE


def _is_near(ratio: Decimal) -> bool:
    return 1 / WIDEST_RATIO <= ratio <= WIDEST_RATIO


def _worded_like(example: str, field: Field, value: Value[Fee], offering: Offering) -> str | None:
    """The example's wording around the new amount, if that says the same as the site."""
    stated = read_fee(example)
    if not (stated and stated.amounts and is_one_plain_amount(example)) or not (ours := stated.amounts[0]).number:
        return None
    amount = as_number(ours, field, value, offering)
    if not (amount and amount.number) or ours.option not in ("", amount.option) or (ours.year and not amount.year):
        return None
    if not ours.audiences <= (amount.audiences or {audience_named(field.audience)}):
        return None
    if ours.year and (named := years_in(example)):
        example = example[: named[0].start] + amount.year + example[named[0].end :]
        ours = ours._replace(year=amount.year)
    # A short figure does not show whether the collection would put commas in a longer one.
    is_grouped = f"{int(amount.number):,}" in value.wording
    # Only if the result reads back as the site's amount was the right figure replaced.
    for figure in _FIGURE.finditer(example):
        mark = figure["mark"] or ("," if is_grouped and len(figure[0]) < 5 and not example.isdecimal() else "")
        number = f"{amount.number:,.2f}".removesuffix(".00").replace(",", mark)
        reworded = example[: figure.start()] + number + example[figure.end() :]
        if read_fee(reworded) == Fee((ours._replace(number=amount.number),)):
            return reworded
    return None


def _amounts_alone(example: str, field: Field, value: Value[Fee], offering: Offering) -> str:
    """The site's wording stays where it says no more than the amounts, or says something that is not understood."""
    stored = read_fee(example, field.audience) if example else None
    units = [with_units(amount, field) for amount in (stored.amounts if stored else ()) or (Amount(None),)]
    amounts = site_amounts(field, value, units, offering)
    wording = "; ".join(wordings_of("money", [(in_words(each, value.wording), _qualifiers(each)) for each in amounts]))
    if not all(each.number for each in amounts) or read_fee(wording, field.audience) != Fee(tuple(amounts)):
        return value.wording
    if set(amounts) != set(value.meaning.amounts):
        return wording
    return value.wording if says_what_it_covers(value.wording) else shorter(value.wording, wording)


def _qualifiers(amount: Amount) -> Qualifiers:
    peoples = [f"{each.title()} students" for each in sorted(amount.audiences.difference(AUDIENCES))]
    names = peoples or ["EU" if each == EU else each.capitalize() for each in sorted(amount.audiences)]
    return Qualifiers(audience=" and ".join(names), mode=amount.option, year=amount.year)


def _amount_for_parts(
    field: Field, value: Value[Fee], forms: Mapping[str, StoredForm], offering: Offering
) -> Amount | None:
    """In the document's own units if the site's fee can be, or else in the site's, where a part can say which."""
    examples = {name: form.example for name, form in forms.items() if isinstance(form.example, str | Decimal)}
    stored = read_fee(from_parts(examples))
    example = Amount(
        stored.amount if stored else None,
        _currency_named(str(examples.get("currency", ""))),
        _period_named(str(examples.get("period", ""))),
    )
    field = replace(field, currency=example.currency or field.currency, period=example.period or field.period)
    choices = [example]
    for amount in applying(value.meaning, offering):
        currency = amount.currency if "currency" in forms else ""
        period = amount.period if "period" in forms else ""
        choices += [example._replace(currency=currency), example._replace(currency=currency, period=period)]
    found = next(filter(None, (as_number(choice, field, value, offering) for choice in choices)), None)
    return found and with_units(found, field)


def _currency_named(text: str) -> str:
    folded = fold(text).strip()
    known = [spelling for spelling in (folded, *reversed(folded.split())) if spelling in spellings()]
    return currency_of(known[0]) if known else text.strip()


def _period_named(text: str) -> str:
    """A collection may say "Annual", "PER_YEAR", "perYear" or "Year"."""
    words = fold(re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", text)).strip()
    found = [each.meaning for each in periods_in(words) + periods_in(f"per {words}") if each.meaning in PERIODS]
    return min(found, key=lambda period: period == "course", default=words.removeprefix("per "))


def _spelling(form: StoredForm, fits: Callable[[str], bool]) -> str | None:
    return next((each for each in (form.example, *form.others) if isinstance(each, str) and each and fits(each)), None)


def _currency_like(currency: str, form: StoredForm) -> str | None:
    if known := _spelling(form, lambda each: same_currency(_currency_named(each), currency)):
        return known
    # A code needs no precedent in a collection that keeps codes.
    example = str(form.example or "GBP")
    if currency and not (currency in codes() and example.upper() in codes()):
        return None
    return currency.lower() if example.islower() else currency


def _period_like(period: str, form: StoredForm, offering: Offering) -> str | None:
    """A word that the collection has never used might break whatever reads it."""
    if form.example is None and not form.others:
        return period
    return _spelling(form, lambda each: same_period(_period_named(each), period, offering))


def _year_like(year: str, example: object, offering: Offering) -> Decimal | str:
    """The site's year, or else the intake's. The example's stands where there is neither."""
    intake, named = intake_in(offering), years_in(str(example))
    if not named:
        start = int(year[:4]) if year else intake.year
        return Decimal(start) if start else ""
    spelt = named[0].wording
    if year:
        start = int(year[:4])
    elif intake.year and year_fit(spelt, intake) is not YearFit.EXACT:
        start = academic_year(intake) if len(spelt) > 4 else intake.year
    else:
        start = int(spelt[:4])
    assert start
    if isinstance(example, Decimal):
        return Decimal(start)
    end = re.sub(r"\d+", lambda found: str(start + 1)[-len(found[0]) :], spelt[4:])
    return str(example).replace(spelt, f"{start}{end}")
