"""What a sheet says of an amount or a length outside its cell: in a header, another column or a format."""

import re
from collections.abc import Collection, Mapping, Sequence
from enum import StrEnum
from functools import cache
from itertools import repeat

import regex

from matching.fields.currencies import currency_of, same_currency
from matching.fields.field import Field
from matching.fields.kinds.duration import Duration, single_months
from matching.fields.kinds.money import Money
from matching.fields.registry import Fields
from matching.fields.vocabulary import (
    audiences_in,
    currencies_in,
    currency_in,
    period_in,
    periods_in,
    year_in,
    years_in,
)
from matching.text import fold
from scraping.sheets.headers import header_words, names_field, same_header


class Aspect(StrEnum):
    UNIT = "unit"
    CURRENCY = "currency"
    PERIOD = "period"
    YEAR = "year"
    AUDIENCE = "audience"


_OF_MONEY = (Aspect.CURRENCY, Aspect.PERIOD, Aspect.YEAR, Aspect.AUDIENCE)
_STATED = {Aspect.PERIOD: periods_in, Aspect.YEAR: years_in, Aspect.AUDIENCE: audiences_in}
_BARE_NUMBER = re.compile(r"\d[\d\s.,'–-]*")
_TIME_UNIT = re.compile(r"\b(year|month|week|day|hour|semester|trimester|term)s?\b")
_AMOUNT = regex.compile(r"\p{Sc}\s?\d|\d{3}|\d[,.]\d")
_SCALE = re.compile(r"(?<![\d,.])000(?:'?s)?(?![\d,])|\b(thousand|lakh|million|crore)s?\b", re.IGNORECASE)
# Headers that say what they describe without naming the field.
_ALONE = {
    Aspect.UNIT: re.compile(r"(?:time )?units?(?: of (?:time|measure))?"),
    Aspect.CURRENCY: re.compile(r"currency(?: code)?|ccy"),
    Aspect.PERIOD: re.compile(r"per|basis|charged(?: per)?|(?:billing|payment) (?:period|frequency|basis)|frequency"),
    Aspect.AUDIENCE: re.compile(r"audience|residency|domicile|student (?:type|status|category)"),
}


def aspects_of(field: Field) -> Sequence[Aspect]:
    if isinstance(field.kind, Money):
        return _OF_MONEY
    return (Aspect.UNIT,) if isinstance(field.kind, Duration) else ()


def column_name(field: Field, aspect: Aspect) -> str:
    """As `--column` takes it."""
    return "currency" if (field.name, aspect) == ("fee", Aspect.CURRENCY) else f"{field.name}_{aspect}"


def descriptor_names(fields: Fields) -> dict[str, Field]:
    """Each column that only completes a field, unless the team has a field of that name."""
    names = {column_name(field, aspect): field for field in fields for aspect in aspects_of(field)}
    return {name: field for name, field in names.items() if name not in fields}


def described_by(header: str, cells: Collection[str], fields: Fields) -> str | None:
    """The name of the descriptor that the column is, if any. Its cells decide: "Fee Year" may hold either."""
    if any(same_header(header, text) for field in fields for text in (field.name, field.label)):
        return None
    # A team's own field comes first, so that "Home fee basis" is not about the fee.
    owners = [field for field in reversed(list(fields)) if aspects_of(field) and names_field(header, field)]
    possible = [(owners[0], aspect) for aspect in aspects_of(owners[0])] if owners else []
    for aspect, pattern in _ALONE.items():
        if pattern.fullmatch(header_words(header)):
            possible.append((fields["duration" if aspect is Aspect.UNIT else "fee"], aspect))
    texts = set(cells) - {""} if possible else set()
    for field, aspect in possible:
        is_named = header_words(header).endswith(aspect)
        if texts and _holds(aspect, texts, is_named=is_named) and column_name(field, aspect) not in fields:
            return column_name(field, aspect)
    return None


def _holds(aspect: Aspect, texts: Collection[str], *, is_named: bool) -> bool:
    if aspect is Aspect.YEAR:
        years = [text for text in texts if any(map(str.isdigit, text))]
        return bool(years) and all(year_in(text) == text.removeprefix("AY").strip() for text in years)
    # The number in "per 120 credits" is no amount.
    if any(_AMOUNT.search(text) and not _is_period(_as_period(text)) for text in texts):
        return False
    if aspect is Aspect.UNIT:
        return not any(text[0].isdigit() for text in texts) and any(map(_is_time_unit, texts))
    if aspect is Aspect.CURRENCY:
        return is_named or all(map(currency_in, texts))
    return any(_STATED[aspect](_as_period(text) if aspect is Aspect.PERIOD else text) for text in texts)


def with_time_units(cells: Sequence[str], header: str, units: Sequence[str] | None) -> list[str]:
    usual = _time_unit_in(header_words(header))
    if units is None:
        return [_with_unit(text, usual) for text in cells] if usual else list(cells)
    known = {unit: unit if _is_time_unit(unit) else usual for unit in set(units)}
    return [_with_unit(text, known[unit]) for text, unit in zip(cells, units, strict=True)]


def with_descriptors(
    field: Field, cells: Sequence[str], header: str, beside: Mapping[Aspect, Sequence[str]], shown: Sequence[str] = ()
) -> list[str]:
    """Each amount in full, as in "International 2027/28: 17200 GBP per year". What its own cell says comes first.

    `shown` is what each cell's number format adds to it.
    """
    in_header = _in_header(field, header)
    if any(shown):
        beside = _with_formats(beside, shown, in_header[Aspect.CURRENCY])
    scale = (found[1] or "thousand").lower() if (found := _SCALE.search(header)) else ""
    if not (beside or scale or any(in_header.values())):
        return list(cells)
    rows = list(zip(cells, *(beside.get(aspect, repeat("")) for aspect in _OF_MONEY), strict=False))
    worded = {
        row: _in_full(
            row[0], scale, {aspect: text or in_header[aspect] for aspect, text in zip(_OF_MONEY, row[1:], strict=True)}
        )
        for row in set(rows)
    }
    return [worded[row] for row in rows]


def _with_formats(
    beside: Mapping[Aspect, Sequence[str]], shown: Sequence[str], in_header: str
) -> dict[Aspect, Sequence[str]]:
    """A format is part of its cell, and so comes first. But "AUD" in a header or a column says more than its "$"."""

    @cache
    def currency(unit: str, stated: str) -> str:
        own = next((each.wording for each in currencies_in(unit)), "")
        agrees = same_currency(currency_of(fold(own)), currency_of(fold(stated)))
        return stated if not own or (stated and agrees) else own

    period, blank = cache(period_in), [""] * len(shown)
    currencies, periods = (
        zip(shown, beside.get(each, blank), strict=True) for each in (Aspect.CURRENCY, Aspect.PERIOD)
    )
    return {
        **beside,
        Aspect.CURRENCY: [currency(unit, stated or in_header) for unit, stated in currencies],
        Aspect.PERIOD: [period(unit) or stated for unit, stated in periods],
    }


def _in_header(field: Field, header: str) -> dict[Aspect, str]:
    """A header that is only the field's name or label adds nothing to what the team has declared."""
    if same_header(header, field.name) or same_header(header, field.label):
        return dict.fromkeys(_OF_MONEY, "")
    header = re.sub(r"(?<=[a-z])(?=[A-Z\d])|_", " ", header)
    header = re.sub(r"(?<=\()[^()]+(?=\))", lambda note: _as_period(note[0]), header)
    # "Total annual fee" is for a year.
    periods = {period.meaning for period in periods_in(header)} - {"course"}
    return {
        Aspect.CURRENCY: currency_in(header),
        Aspect.PERIOD: period_in(header) if len(periods) < 2 else "",
        Aspect.YEAR: year_in(header),
        Aspect.AUDIENCE: "/".join(dict.fromkeys(audience.wording for audience in audiences_in(header))),
    }


def _in_full(amount: str, scale: str, said: Mapping[Aspect, str]) -> str:
    if not any(map(str.isdigit, amount)):
        return amount
    # An amount such as 2030 would pass for a year.
    own = "" if amount.isdigit() else amount
    audience, year, period = (
        "" if _STATED[aspect](own) else said[aspect] for aspect in (Aspect.AUDIENCE, Aspect.YEAR, Aspect.PERIOD)
    )
    label = f"{audience} {year if years_in(year) else ''}".strip()
    unit = f"{scale} {said[Aspect.CURRENCY]}".strip()
    wording = f"{_with_unit(amount, unit)} {_as_period(period)}".strip()
    return f"{label}: {wording}" if label else wording


def _as_period(text: str) -> str:
    """A bare "Year" or "20 credits" is one."""
    return f"per {text.lower()}" if _is_period(f"per {text}") else text


def _is_period(text: str) -> bool:
    return [period.wording for period in periods_in(text)] == [text]


def _is_time_unit(text: str) -> bool:
    return bool(_time_unit_in(text.casefold()) or single_months(f"1 {text}"))


def _with_unit(number: str, unit: str) -> str:
    return f"{number} {unit}" if unit and _BARE_NUMBER.fullmatch(number) else number


def _time_unit_in(header_words: str) -> str:
    """The "months" of "Duration (months)"."""
    return unit[0] if (unit := _TIME_UNIT.search(header_words)) else ""
