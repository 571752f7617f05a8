"""Money: an amount, and sometimes a currency, a period and an audience."""

import re
from bisect import bisect
from decimal import Decimal
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from matching.fields.field import Field, Kind, Offering, Scalar, StoredForm, Value, as_text
from matching.fields.kinds.duration import single_months
from matching.text import fold, plain_words, says_nothing

VARIES = "varies"
_CODES = """gbp eur usd aud cad nzd sgd hkd chf sek nok dkk pln czk huf jpy cny krw inr bdt pkr thb myr idr vnd aed zar
    brl mxn rub uah ngn kes"""
_SIGNS = """£=GBP pounds=GBP €=EUR euro=EUR euros=EUR $=$ dollars=$ us$=USD a$=AUD au$=AUD c$=CAD ca$=CAD nz$=NZD s$=SGD
    hk$=HKD r$=BRL ¥=¥ 円=JPY ₹=INR ₩=KRW rm=MYR ฿=THB baht=THB บาท=THB zl=PLN kc=CZK ₽=RUB руб=RUB грн=UAH ₺=TRY tl=TRY
    ₫=VND rp=IDR ₦=NGN 원=KRW 元=元 rmb=CNY rs=Rs rs.=Rs kr=kr"""
_CURRENCIES = {code: code.upper() for code in _CODES.split()} | dict(sign.split("=") for sign in _SIGNS.split())
_SIGN_MAY_MEAN = {
    "$": {"USD", "AUD", "CAD", "NZD", "SGD", "HKD", "MXN"},
    "¥": {"JPY", "CNY", "元"},
    "元": {"CNY", "HKD", "¥", "$"},
    "kr": {"SEK", "NOK", "DKK"},
    "Rs": {"INR", "PKR"},
}
_SCALES = {"k": 3, "тыс": 3, "万": 4, "萬": 4, "만": 4, "lakh": 5, "lac": 5, "million": 6, "juta": 6, "trieu": 6}
"""Each as a power of ten."""
_CURRENCY = "|".join(map(re.escape, sorted(_CURRENCIES, key=len, reverse=True)))
_AMOUNT = re.compile(
    rf"""(?:(?<![a-z])(?P<before>{_CURRENCY})\s?[$£€]?\s?)?
    (?<!\d)(?P<whole>\d{{1,3}}(?:,\d\d){{1,3}},\d{{3}}
        |\d{{1,3}}(?P<mark>[,.' ])\d{{3}}(?:(?P=mark)\d{{3}}){{0,3}}|\d{{1,12}})
    (?:[.,](?P<fraction>\d\d?|\d{{4,20}}))?(?!\d)
    (?:\s?(?P<scale>{"|".join(_SCALES)})(?:s?(?![a-z])\.?)(?P<rest>(?<=[万萬만])\d,?\d{{0,3}})?)?
    (?P<count>\s?(?:%|(?:st|nd|rd|th)\b|-?(?:credit|ects|unit|year|month|week|semester|hour|module)))?
    (?:(?:[.,]-)?\s?(?P<after>{_CURRENCY})(?![a-z\d]))?""",
    re.VERBOSE,
)
_NOT_MONEY = re.compile(
    r"https?://\S+|\b\d\d?[/.]\d\d?[/.]20\d\d\b|(?<![£$€\d])20[1-4]\d\s?[/-]\s?(?:20)?\d\d?\b(?!,\d)"
    r"|\b(?:call|tel|(?:tele)?phone)\b\D{0,12}\d[\d ()-]{6,20}"
)
_FOOTNOTE = re.compile("[¹²³⁰⁴-⁹]")
_EXPONENT = re.compile(r"\s*\d(?:[.,]\d{1,15})?[eE]\+?0?\d\s*")
_NOT_TUITION = re.compile(r"\b(?:deposit|application fee|was|previously)(?: of| is|:)? $")
_PERIODS = re.compile(
    r"(?P<year>(?:per|a|each|/|first) ?(?:academic )?(?:year|yr|annum)|annual|yearly|\bp\.?a\b|pro jahr|par an|ต่อปี)"
    r"|(?P<semester>(?:per|pro|a|each|/) ?sem|ต่อภาค|ต่อเทอม)|(?P<term>(?:per|/) ?(?:term|trimester))"
    r"|(?P<month>(?:per|a|/) ?month|monthly)|(?P<credit>(?:per|/) ?(?:credit|ects|unit|module))"
    r"|(?P<course>total|(?:whole|full|entire|per) (?:course|program)|ตลอดหลักสูตร)"
)
_AUDIENCES = re.compile(
    r"\b(?:(?P<international>non[- ]?(?:eu|eea|uk|resident)(?:/eea)?|international|overseas|foreign|out[- ]of[- ]state)"
    r"|(?P<home>home|uk|domestic|local|resident|in[- ]state)|(?P<eu>eu|eea|ue))s?\b"
)
_FREE = re.compile(
    r"(?:none|nil|free(?: of charge)?|gratis|gratuit[oa]?|kostenlos|keine(?: studiengebuhren)?|(?:tuition|fee) free"
    r"|(?:kosten|gebuhren)frei|sin cost[eo]|avgiftsfri|maksuton|bezplatn[ey]|ucretsiz|бесплатно|免费|免費|無料|무료"
    r"|free tuition|(?:there (?:is|are) )?no (?:tuition(?: fees?)?|fees?|charge|cost)(?: \w+){0,4})"
)
_VARIES = re.compile(r"\b(?:var(?:y|ies|ied|ying|iable|ious)|depend(?:s|ing))\b")


class Doubt(StrEnum):
    """Why a change of money is more likely a misreading."""

    ZERO = "0 rarely means free"
    CURRENCY = "the currency is another one"
    PERIOD = "the amount is for another period"
    WHOLE_COURSE = "one amount may be for a year and the other for the whole course"
    HOME_FEE = "a home fee stands in place of an international one"
    LARGE_MOVE = "a move of over 30% is rare"


class Fee(NamedTuple):
    amounts: tuple[Decimal, ...] = ()
    """In ascending order."""
    currency: str = ""
    period: str = ""
    wording: str = ""
    """What the text says, when it gives no amount."""

    @property
    def amount(self) -> Decimal | None:
        return self.amounts[0] if len(self.amounts) == 1 else None

    def __str__(self) -> str:
        parts = [*(f"{amount.normalize():f}" for amount in self.amounts), self.currency, self.period, self.wording]
        return " ".join(filter(None, parts))

    def is_in_the_units_of(self, other: "Fee") -> bool:
        """The same currency and period, as far as both state them."""
        units = ((self.currency, other.currency), (self.period, other.period))
        return all(ours == theirs or not (ours and theirs) for ours, theirs in units)

    def agrees_with(self, other: "Fee") -> bool:
        """What only one side states is no difference: a currency, a period, or further amounts beside a single one."""
        fewer, more = (
            (self.amounts, other.amounts) if len(self.amounts) < len(other.amounts) else (other.amounts, self.amounts)
        )
        # Whole units only, because one side often rounds.
        return (
            (round(fewer[0]) in map(round, more) if len(fewer) == 1 else [*map(round, fewer)] == [*map(round, more)])
            and _same_currency(self.currency, other.currency)
            and (self.period == other.period or not (self.period and other.period))
        )


class Money(Kind[Fee]):
    name = "money"
    settings = {  # noqa: RUF012
        "audience": (),
        "period": ("year", "semester", "term", "month", "credit", "course"),
        "currency": tuple(_CODES.upper().split()),
    }

    def read(self, field: Field, wording: str) -> Fee | None:
        return read_fee(wording, field.audience)

    def key(self, meaning: Fee) -> str:
        return str(meaning)

    def match_key(self, meaning: Fee) -> str:
        return str(meaning._replace(currency="", period=""))

    def is_change(self, field: Field, old: Value[Fee] | None, new: Value[Fee], offering: Offering) -> bool:
        if new.meaning.amounts:
            return not (old and old.meaning.agrees_with(new.meaning))
        # Words with no amount, in whatever language, are another "see website". But "varies" does end "free".
        return bool(old and old.meaning.amount == 0 and new.meaning.wording == VARIES)

    def relative_change(self, field: Field, old: Fee, new: Fee, offering: Offering) -> float | None:
        # Amounts in different currencies, or for different periods, are not a rise or a fall.
        if old.amount and new.amount is not None and old.is_in_the_units_of(new):
            return float(new.amount / old.amount - 1)
        return None

    def doubt(self, field: Field, old: Fee, new: Fee, offering: Offering) -> str:
        if old.amount and new.amount == 0:
            return Doubt.ZERO
        if not _same_currency(old.currency, new.currency):
            return Doubt.CURRENCY
        if old.period and new.period and old.period != new.period:
            return Doubt.PERIOD
        share = self.relative_change(field, old, new, offering)
        if share is None or abs(share) <= 0.3:
            return ""
        years = (single_months(offering.duration) or 0) / 12
        if years and any(0.95 <= (1 + share) * factor <= 1.1 for factor in (years, 1 / years)):
            return Doubt.WHOLE_COURSE
        return Doubt.LARGE_MOVE

    def write(self, field: Field, value: Value[Fee], form: StoredForm, offering: Offering) -> object:
        if isinstance(form.example, Decimal):
            return value.meaning.amount
        if isinstance(form.example, str):
            return _worded_like(form.example, value.meaning) or value.wording
        return as_text(value.wording, form)

    def wording_of(self, field: Field, stored: Scalar) -> str:
        return f"{stored:.2f}".removesuffix(".00") if isinstance(stored, Decimal) else str(stored)

    def as_cell(self, value: Value[Fee]) -> Decimal | None:
        return value.meaning.amount


def _worded_like(example: str, fee: Fee) -> str | None:
    """The example's wording around the new amount, if that says the same as the site."""
    if not fee.amount or len(amounts := re.findall(r"\d[\d,]*", example)) != 1:
        return None
    reworded = example.replace(amounts[0], f"{fee.amount:,.0f}" if "," in amounts[0] else f"{fee.amount:.0f}")
    ours = read_fee(reworded)
    return reworded if ours and ours.is_in_the_units_of(fee) and ours.amount == fee.amount else None


@lru_cache(maxsize=100_000)
def read_fee(text: str, audience: str = "") -> Fee | None:
    """The fee for the audience, or None if the text states none. Free is an amount of 0."""
    if _EXPONENT.fullmatch(text):  # As a spreadsheet may save a number.
        text = f"{Decimal(text.replace(',', '.')):.2f}"
    text = _NOT_MONEY.sub(" ", " ".join(fold(_FOOTNOTE.sub(" ", text)).split()))
    found = [match for match in _AMOUNT.finditer(text) if _is_money(match, text)]
    if not found:
        return _without_amount(text)
    chosen = _for_audience(found, text, fold(audience).strip()) if audience else range(len(found))
    if not chosen:
        return None
    amounts = tuple(sorted({_amount(found[at]) for at in chosen}))
    if not any(amounts):
        return Fee(amounts)
    currencies = {_currency(found[at]) for at in chosen} - {""}
    own_text = text[found[chosen[0]].end() : found[chosen[-1] + 1].start() if chosen[-1] + 1 < len(found) else None]
    return Fee(amounts, currencies.pop() if len(currencies) == 1 else "", _period(text) or _period(own_text))


def _without_amount(text: str) -> Fee | None:
    words = " ".join(word for word in plain_words(text) if not word.isdigit())
    if _FREE.fullmatch(words):
        return Fee((Decimal(0),))
    if says_nothing(text) or not words:
        return None
    return Fee(wording=VARIES if _VARIES.search(words) else words)


def _is_money(match: re.Match[str], text: str) -> bool:
    if _NOT_TUITION.search(text, max(match.start() - 20, 0), match.start()):
        return False
    if match["before"] or match["after"] or not _PERIODS.sub("", text[:40].replace(match[0], "", 1)).strip():
        return True
    is_year = match["whole"].isdigit() and 2010 <= int(match["whole"]) < 2050
    return not (match["count"] or is_year) and _amount(match) >= 100


def _amount(match: re.Match[str]) -> Decimal:
    whole = re.sub(r"\D", "", match["whole"])
    scaled = Decimal(f"{whole}.{match['fraction'] or 0}").scaleb(_SCALES.get(match["scale"], 0))
    return round(scaled + int((match["rest"] or "0").replace(",", "")), 2)


def _currency(match: re.Match[str]) -> str:
    """In "$726 AUD" the code says more than the sign."""
    return max((_CURRENCIES.get(match[side], "") for side in ("before", "after")), key=len)


def _same_currency(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return short in ("", long) or long in _SIGN_MAY_MEAN.get(short, ())


def _period(text: str) -> str:
    periods = {match.lastgroup or "" for match in _PERIODS.finditer(text)}
    return periods.pop() if len(periods) == 1 else ""


def _for_audience(amounts: list[re.Match[str]], text: str, audience: str) -> list[int]:
    """Which amounts are the audience's. Labels stand before their amounts, unless the text opens with an amount."""
    known = _AUDIENCES.fullmatch(audience)
    kind = known.lastgroup if known else None
    labels = [(match.start(), match.lastgroup == kind) for match in _AUDIENCES.finditer(text)]
    if not known:
        labels = sorted(labels + [(match.start(), True) for match in re.finditer(re.escape(audience), text)])
    if not labels:
        return list(range(len(amounts)))
    starts = [match.start() for match in amounts]
    labels_lead = labels[0][0] < starts[0]
    wanted: dict[int, bool] = {}
    for position, is_wanted in labels:
        nearest = bisect(starts, position) - (not labels_lead)
        wanted[nearest] = wanted.get(nearest, False) or is_wanted
    chosen, current = [], False
    for at in range(len(amounts))[:: 1 if labels_lead else -1]:
        if current := wanted.get(at, current):
            chosen.append(at)
    return sorted(chosen)
