"""Cuts a fee's text into pieces: amounts, the labels around them, and the marks that part them."""

from collections.abc import Iterator
from decimal import Decimal
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

import regex

from matching.fields.months import MONTH_NAMES
from matching.fields.reading import fee_words as words
from matching.fields.reading.currencies import CODES_THAT_ARE_WORDS, currency_of, spellings
from matching.fields.reading.peoples import UK_NATIONS, peoples
from matching.fields.study_modes import FULL_TIME, PART_TIME, SPELLINGS
from matching.text import fold, without_footnotes


class Role(Enum):
    AMOUNT = auto()
    AUDIENCE = auto()
    PERIOD = auto()
    YEAR = auto()
    OPTION = auto()
    CHARGE = auto()
    """Says whether an amount is the tuition fee."""
    UNKNOWN = auto()
    ADDITION = auto()
    STOP = auto()
    COMMA = auto()
    COLON = auto()
    DASH = auto()
    OPEN = auto()
    CLOSE = auto()


class Piece(NamedTuple):
    role: Role
    text: str = ""
    """An amount's currency, or what a label means."""
    number: Decimal | None = None
    """None for an amount that is still to be confirmed."""


TUITION, SIDE_CHARGE, NOT_THE_FEE_NEXT, FREE = "tuition", "side charge", "not the fee", "free"

_POWERS_OF_TEN = {
    **dict.fromkeys(("k", "thousand", "тыс", "tys", "bin", "ribu"), 3),
    **dict.fromkeys(("万", "萬", "만"), 4),
    **dict.fromkeys(("l", "lakh", "lakhs", "lac", "lacs", "lpa"), 5),
    **dict.fromkeys(("m", "mn", "mio", "million", "millions", "millones", "млн", "juta", "trieu"), 6),
    **dict.fromkeys(("mln", "millionen", "milioni", "milhoes", "milyon"), 6),
    **dict.fromkeys(("cr", "crore", "crores"), 7),
    **dict.fromkeys(("bn", "billion", "miliar", "ty"), 9),
}
_ARABIC_MARKS = str.maketrans("٬٫", ",.")
_EXPONENT = regex.compile(r"\s*\d(?:[.,]\d{1,15})?[eE]\+?0?\d\s*")
_SHORT_YEARS = regex.compile(r"(?<![\d\p{Sc},./])([2-4]\d)/([2-4]\d)(?![\d/]|[,.]\d)")
_NOT_MONEY = regex.compile(
    r"https?://\S+|\b\d\d?[/.]\d\d?[/.]20\d\d\b|\b(?:call|tel|(?:tele)?phone)\b\D{0,12}\d[\d ()-]{6,20}"
)
# In scripts that are written without spaces, a word may touch its neighbours.
_LETTER = r"[\p{Latin}\p{Cyrillic}\p{Greek}\p{Arabic}]"
_EDGE = rf"(?:(?<!{_LETTER})|(?!{_LETTER}))"
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]}|t)?".lower() for name in MONTH_NAMES)
_CURRENCY = rf"(?:\L<currencies>{_EDGE}|\p{{Sc}})"
_COUNTED = r"(?:credit|ects|unit|year|month|week|semester|trimester|term|hour|module|subject|instal+ment|day)"
_AMOUNT = rf"""
    (?:(?P<before>{_CURRENCY})\.?\ ?(?:[$£€]\ ?)?)?
    (?<!\d)(?P<whole>\d{{1,3}}(?:,\d\d){{1,3}},\d{{3}}
        |[1-9]\d{{0,2}}(?P<mark>[,.'\ ])\d{{3}}(?:(?P=mark)\d{{3}}){{0,3}}(?!\ ?{_COUNTED}s\b)|\d{{1,12}})
    (?:[.,](?P<fraction>\d{{1,20}}))?(?!\d)
    (?:\ ?(?P<scale>\L<scales>){_EDGE}(?<!\d{{3}}\ ?cr)  # In "$500 cr" it is a credit.
       (?:(?<=тыс|tys|млн|mio)\.)?(?P<rest>(?<=[万萬만])\d,?\d{{0,3}})?)?
    (?:[.,/]-(?!\d))?
    (?(before)(?:\ ?(?P<after>{_CURRENCY})(?!\ ?\d{{1,3}}(?:[,.]?\d{{3}})+(?![/-])))?
      |(?:\ ?(?P<after>{_CURRENCY})(?!\d))?)"""
_LABELS = (
    (Role.YEAR, "", rf"(?:from )?(?:(?:{_MONTH}) )?(?<![\d,.])(?P<year>20[1-4]\d)(?: ?[/-] ?(?P<end>(?:20)?[1-4]\d))?"
     rf"(?![,.]?\d)(?! ?{_CURRENCY}(?! ?\d))"),
    (Role.PERIOD, "", rf"(?:{words.PER}|(?:for|over) (?:the |all )?(?:full |whole )?)"
     rf"(?P<count>\d{{1,3}}(?:\.\d)?|one|two|three|four|five|six)[- ]?(?P<counted>{_COUNTED})s?(?: points?| hours?)?"),
    (Role.UNKNOWN, "", rf"\d{{1,3}}(?:\.\d+)? ?(?:%|st|nd|rd|th|x)|\d{{1,4}}(?:\.\d)?[- ]?{_COUNTED}s"
     rf"|\d{{1,3}}[- ]?{_COUNTED}"),
    (None, "", words.ONLY_MENTIONED),
    (Role.CHARGE, NOT_THE_FEE_NEXT, words.NOT_THE_FEE_NEXT),
    (Role.CHARGE, SIDE_CHARGE, words.SIDE_CHARGE),
    (Role.AMOUNT, "", words.NOT_YET_KNOWN),
    (Role.AMOUNT, FREE, words.FREE),
    (Role.CHARGE, TUITION, words.TUITION),
    *((Role.PERIOD, period, pattern) for period, pattern in words.PERIODS.items()),
    *((Role.AUDIENCE, audience, pattern) for audience, pattern in words.AUDIENCES.items()),
    (Role.AUDIENCE, words.INTERNATIONAL, r"non[- ]?\L<peoples>s?"),
    (Role.AUDIENCE, "", rf"(?P<people>\L<peoples>) {words.PERSONS}|(?<!south |new )(?P<people>{'|'.join(UK_NATIONS)})"),
    *((Role.OPTION, load, SPELLINGS[load]) for load in (FULL_TIME, PART_TIME)),
    (Role.OPTION, "", words.LATER_YEAR),
    (Role.UNKNOWN, "", r"(?<=[\dk])\+(?= ?(?:$|[).,;/]|per |a ))|(?:approx|ca|est)\."),
    (Role.ADDITION, "", words.ADDITION),
    (None, "", r"per (?:student|person|participant)"),
    (Role.PERIOD, "", rf"(?:per |pro |par |por |(?<! )/)(?!{_CURRENCY}|{'|'.join(words.AUDIENCES.values())})"
     rf"(?!(?:part|full)[- ]time)(?P<other_unit>\p{{L}}+?)s?"),
    (Role.COMMA, "", r",|/|&|or|and|oder|und|ou|et|หรือ"),
    (Role.DASH, "", r"-|~|to|bis"),
    (Role.STOP, "", r"[;|•。]|[.!](?= |$)"),
    (Role.COLON, "", r"[:=]"),
    (Role.OPEN, "", r"[(\[]"),
    (Role.CLOSE, "", r"[)\]]"),
)  # fmt: skip
_COUNTS = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5", "six": "6"}


def pieces_of(wording: str, own_audience: str = "") -> list[Piece]:
    """`own_audience` is a label that this site uses, in folded text. Words that change nothing are left out."""
    if _EXPONENT.fullmatch(wording):  # As a spreadsheet may save a number.
        wording = f"{Decimal(wording.replace(',', '.')):.2f}"
    text = _NOT_MONEY.sub(" ", " ".join(fold(without_footnotes(wording)).translate(_ARABIC_MARKS).split()))
    text = _SHORT_YEARS.sub(lambda found: f"20{found[0]}" if int(found[2]) == int(found[1]) + 1 else found[0], text)
    lowered = frozenset(word for word in CODES_THAT_ARE_WORDS if word in text and word.upper() not in wording)
    return [piece for found in _pattern(own_audience).finditer(text) for piece in _read(found, lowered)]


@lru_cache(maxsize=32)
def _pattern(own_audience: str) -> regex.Pattern[str]:
    labels = [f"(?P<label{at}>{pattern}){_EDGE}" for at, (_, _, pattern) in enumerate(_LABELS)]
    own = [f"(?P<own>{regex.escape(own_audience)}){_EDGE}"] if own_audience else []
    # A year or a count is tried before an amount, and an amount before the words that a currency could be taken for.
    choices = [*own, *labels[:3], f"(?P<amount>(?x:{_AMOUNT}))", *labels[3:]]
    word = rf"(?P<word>{_LETTER}+|\p{{L}}[\p{{L}}\p{{M}}]*?(?=ต่อ|ตลอด|[^\p{{L}}\p{{M}}]|$)|\d+|[<>≈×]|\p{{Sc}})"
    return regex.compile(
        "|".join([*choices, word]), currencies=list(spellings()), scales=list(_POWERS_OF_TEN), peoples=list(peoples())
    )


def _read(found: regex.Match[str], lowered: frozenset[str]) -> Iterator[Piece]:
    name = found.lastgroup or ""
    if name == "amount":
        signs = [sign for sign in found.group("before", "after") if sign and sign not in lowered]
        # In "$726 AUD" the code says more than the sign.
        yield Piece(Role.AMOUNT, max(map(currency_of, signs), key=str.isupper, default=""), _number(found))
    elif name == "own":
        yield Piece(Role.AUDIENCE, found[0])
    elif name == "word":
        if found[0] not in words.FILLER:
            yield Piece(Role.UNKNOWN, found[0])
    else:
        role, meaning, _ = _LABELS[int(name.removeprefix("label"))]
        if role is Role.AMOUNT:
            yield Piece(role, meaning, Decimal(0) if meaning == FREE else None)
        elif role:
            yield Piece(role, meaning or _meaning(found))


def _meaning(found: regex.Match[str]) -> str:
    if found["year"]:
        return f"{found['year']}/{found['end'][-2:]}" if found["end"] else found["year"]
    if found["count"]:
        count = _COUNTS.get(found["count"], found["count"])
        if (count, found["counted"]) == ("12", "month"):
            return "year"
        return found["counted"] if count == "1" else f"{count} {found['counted']}s"
    return found["other_unit"] or found["people"] or found[0]


def _number(found: regex.Match[str]) -> Decimal:
    whole, fraction = regex.sub(r"\D", "", found["whole"]), found["fraction"] or "0"
    if found["scale"] and found["mark"] == "." and not found["fraction"]:  # "1.125 million" has no thousands.
        whole, fraction = whole[:-3], whole[-3:]
    scaled = Decimal(f"{whole}.{fraction}").scaleb(_POWERS_OF_TEN.get(found["scale"], 0))
    return round(scaled + int((found["rest"] or "0").replace(",", "")), 2)
