"""Cuts a fee's text into pieces: amounts, the labels around them, and the marks that part them."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

import regex

from matching.fields import vocabulary
from matching.fields.currencies import currency_of
from matching.fields.months import MONTH_NAMES
from matching.fields.vocabulary import AUDIENCES, COUNTED, EDGE, FULL_TIME, LETTER, PART_TIME, PERIODS, SPELLINGS
from matching.text import fold, without_footnotes


class Role(Enum):
    AMOUNT = auto()
    AUDIENCE = auto()
    PERIOD = auto()
    YEAR = auto()
    OPTION = auto()
    CHARGE = auto()
    """Says whether an amount is the tuition fee."""
    TIMES = auto()
    """How many times the amount beside it is paid."""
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
DEPOSIT = "deposit"
"""Unlike other side charges, it is paid towards the fee."""
PART_ONLY = "part-only"
"""Stands for words that make an amount less than what a student pays, such as "+ VAT"."""

# Each of these is a pattern over folded text.
TUITION_WORDS = (
    r"tuition|course fees?|program(?:me)? fees?|studiengebuhr(?:en)?|scolarite|collegegeld|授業料|学费|學費|등록금"
)
_CHARGED_FOR = (
    r"application|registration|enrol+ment|admission|acceptance|admin|processing|bench|lab(?:oratory)?|exam(?:ination)?"
    r"|resit|graduation|visa|amenities|union|activit(?:y|ies)|late|continuation|writing[- ]up|reservation|booking"
    r"|assessment|equipment|studio|hostel|caution|other|extra|additional|field ?trips?|(?<!o(?:n|ff)[- ])campus|college"
    r"|facilit(?:y|ies)|ancillary|incidental|matriculation|confirmation|orientation"
    # After an award these end a course's name, as in "MSc Cyber Security fee".
    r"|(?:administrati(?:on|ve)|materials?|services?|technology|library|security|health|sports?|transport|resources?)"
    r"(?<!\b(?:[bm](?:a|sc|eng|ba)|master|bachelor|diploma)\b[a-z' ]{1,60})"
)
SIDE_CHARGE_WORDS = (
    rf"(?:{_CHARGED_FOR}) (?:fees?|charges?|costs?|levy|money)|(?:tuition (?:fee )?)?(?:deposit|discount|waiver|loan)"
    r"|(?:application|registration|enrol+ment|processing)(?=:)|room (?:and|&) board|meal plans?|health cover|salary"
    r"|(?<!(?:and|or|&) |/ ?)(?:continuing|returning|current|existing) students"
    r"|scholarship|bursary|stipend|grant|accommodation|housing|insurance|books|living (?:costs?|expenses)|ssaf|oshc"
    r"|cost of living|(?:semester|student|social) contribution|field ?trips?|to apply|save|(?:first )?instal+ment"
    r"|(?<!one[- ])off(?![- ](?:campus|shore))"
    r"|(?:semester|sozial|verwaltungskosten)beitrag|semesterticket|anzahlung|kaution|stipendium"
    r"|(?:bewerbungs|anmelde|einschreibe|verwaltungs|prufungs|immatrikulations)gebuhr(?:en)?"
    r"|frais de (?:dossier|candidature)|acompte|bourse|cvec|(?:tasa|cuota) de (?:solicitud|inscripcion|admision)"
    r"|reserva de plaza|deposito|beca|taxa de (?:candidatura|inscricao)|tassa (?:di iscrizione|regionale)"
    r"|oplata rekrutacyjna|入学金|検定料|申请费|报名费|입학금"
)
_DEPOSIT_WORDS = r"(?:tuition (?:fee )?)?deposit|first instal+ment|anzahlung|acompte"
_ONLY_MENTIONED = (
    rf"(?:before|without|no|eligible for) (?:(?:an?|any|the|student) ){{0,2}}(?:{SIDE_CHARGE_WORDS})s?"
    r"|(?:(?:can|may) be )?(?:paid )?(?:by|in) (?!each )(?:\w+ ){0,3}instal+ments?(?!s? (?:of|at)\b|s?:)"
)
"""A side charge that is named here is not what the amount is for: "£19,500 before any scholarship"."""
# These say what the next amount is, and nothing about the one before: "£18,000, scholarships available".
_NOT_THE_FEE_WORDS = (
    r"was|previously|formerly|instead of|(?:up|down|reduced|increased) from|(?:last|previous|prior) year(?:'s)?"
    r"|statt|vorher|vorjahr|au lieu de|antes|(?:scholarships|bursaries|discounts|loans|grants)(?: (?:are )?available)?"
)
ON_TOP = ("plus", "+", "zzgl", "zzgl.", "zuzuglich")
_ADDITION = r"plus|\+|zzgl\.?|zuzuglich|inc(?:l|ludes|luding|lusive of)?\.?|excl?(?:udes|uding)?\.?|inkl\.?|of which"
"""What follows is on top of the fee, or a part of it."""
_TAX = r"(?:vat|gst|hst|sst|(?:sales )?tax(?:es)?|mwst|ust|mehrwertsteuer|tva|iva|btw|moms|kdv)"
_WITHOUT_TAX = (
    r"(?:plus|\+|ex(?:cl?|cludes?|cluding|clusive of)?\.?|before|without|net of|not including|subject to"
    r"|do(?:es)? not include|zzgl\.?|zuzuglich|ohne|hors|mas|sin|piu|oltre)[- ]?"
    rf"(?:(?:\d\d?(?:\.\d)? ?%|any|applicable|fees (?:and|or)|ges\.) ){{0,2}}{_TAX}(?: (?:at |@ ?)?\d\d?(?:\.\d)? ?%)?"
    rf"|{_TAX} (?:is |are )?(?:not included|excluded|extra|additional|(?:will|to) be added|no incluido|esclusa)"
    r"|(?<=[\d\ue000] ?)(?:ht|netto)|税別|税抜"
)
_ONE_PAYMENT = r"(?:instal+ments|payments) (?:of|at)|(?:in |for )?each of (?:\w+ ){1,2}(?:instal+ments|payments)"
_COUNTS = {word: str(count) for count, word in enumerate("two three four five six seven eight nine ten".split(), 2)}  # noqa: SIM905
_COUNTS |= {"one": "1", "twelve": "12"}
_HOW_MANY = rf"(?<![\d,.])(?P<times>[1-9]\d?|{'|'.join(_COUNTS)})"
_PAYMENTS = r"(?:(?:equal|monthly|termly|quarterly|annual|yearly|semester) ){0,2}(?:instal+ments|payments|raten|cuotas)"
_TIMES = (
    rf"{_HOW_MANY} (?:{_PAYMENTS}|versements|mensualites|terms|semesters|modules)"
    r"(?:,? each)?(?: (?:of|at|a|zu|von|de|@)(?: je)?|:)(?= [\d\ue000\p{Sc}])"
    rf"|{_HOW_MANY} ?[x×](?= ?[\d\ue000\p{{Sc}}])|(?<=[\d\ue000] ?)[x×] ?{_HOW_MANY}(?![,.]?\d)(?: {_PAYMENTS})?"
)

_NOT_YET_KNOWN = (
    r"[£$€]? ?tb[acd]|n/a|(?:yet )?to be (?:confirmed|announced|advised|determined|set|published)"
    r"|will be (?:announced|published)|under review|pending(?! ?\w)|to follow|coming soon"
    r"|not (?:yet )?(?:available|applicable|set|confirmed|offered|published|announced)"
    r"|on (?:request|application)|auf anfrage"
    r"|(?<=: )(?:please )?(?:see|contact|visit)(?: (?:our|the|us|website|page|below))*"
)
FREE_WORDS = (
    r"free(?: of charge)?|none|nil|gratis|gratuit[oa]?|kostenlos|keine(?: studiengebuhren)?|(?:tuition|fee)[- ]free"
    r"|(?:kosten|gebuhren)frei|sin cost[eo]|avgiftsfri|maksuton|bezplatn[ey]|ucretsiz|бесплатно|免费|免費|無料|무료"
    r"|no (?:tuition(?: fees?)?|fees?|charge|cost)"
)
_FILLER_WORDS = """the a an of for is are be will this that these our your you pay it its there to in at on as all
    only now new current currently
    fee fees cost costs price prices rate rates amount charged payable course courses programme program degree
    study studies student students applicants citizens countries entry intake start starting academic year standard
    indicative estimated postgraduate undergraduate taught gross learn more info details gst vat tax taxes
    fur die der das betragt betragen gebuhr gebuhren kosten studierende studenten burger frais droits de des d du le les
    pour etudiants inscription tarif precio matricula tasas para estudiantes el la los propina retta studenti czesne
    стоимость обучения ค่าเล่าเรียน อัตราค่าเล่าเรียน ค่าใช้จ่าย"""
_FILLER = frozenset(_FILLER_WORDS.split())
"""Words that leave an amount meaning what it would alone."""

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
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]}|t)?".lower() for name in MONTH_NAMES)
_SCALE = "|".join(sorted(_POWERS_OF_TEN, key=len, reverse=True))
# The names of currencies and audiences are looked up first, and these marks stand in for their letters.
_CURRENCY_MARK, _AUDIENCE_MARK = "\ue000", "\ue001"
_CURRENCY = rf"(?:{_CURRENCY_MARK}++|\p{{Sc}})"
_BEFORE_NUMBER = regex.compile(r"\.? ?(?:[$£€] ?)?\d")
_AFTER_NUMBER = regex.compile(rf"(?<=\d(?: ?(?:{_SCALE})\.?)?(?:[.,/]-)? ?)")
_AMOUNT = rf"""
    (?:(?P<before>{_CURRENCY})\.?\ ?(?:[$£€]\ ?)?)?
    (?<!\d)(?P<whole>\d{{1,3}}(?:,\d\d){{1,3}},\d{{3}}
        |[1-9]\d{{0,2}}(?P<mark>[,.'\ ])\d{{3}}(?:(?P=mark)\d{{3}}){{0,3}}(?!\ ?{COUNTED}s\b)|\d{{1,12}})
    (?:[.,](?P<fraction>\d{{1,20}}))?(?!\d)
    (?:\ ?(?P<scale>{_SCALE}){EDGE}(?<!\d{{3}}\ ?cr)  # In "$500 cr" it is a credit.
       (?:(?<=тыс|tys|млн|mio)\.)?(?P<rest>(?<=[万萬만])\d,?\d{{0,3}})?)?
    (?:[.,/]-(?!\d))?
    (?(before)(?:\ ?(?P<after>{_CURRENCY})(?!\ ?\d{{1,3}}(?:[,.]?\d{{3}})+(?![/-])))?
      |(?:\ ?(?P<after>{_CURRENCY})(?!\d))?)"""
_LABELS = (
    (Role.YEAR, "", rf"(?:from )?(?:(?:{_MONTH}) )?{vocabulary.YEAR}(?! ?{_CURRENCY}(?! ?\d))"),
    (Role.PERIOD, "", vocabulary.COUNTED_PERIOD),
    (Role.TIMES, "", _TIMES),
    (Role.UNKNOWN, "", rf"\d{{1,3}}(?:\.\d+)? ?(?:%|st|nd|rd|th|x)|\d{{1,4}}(?:\.\d)?[- ]?{COUNTED}s"
     rf"|\d{{1,3}}[- ]?{COUNTED}"),
    (Role.UNKNOWN, PART_ONLY, f"{_WITHOUT_TAX}|{_ONE_PAYMENT}"),
    (None, "", _ONLY_MENTIONED),
    (Role.CHARGE, NOT_THE_FEE_NEXT, _NOT_THE_FEE_WORDS),
    (Role.CHARGE, DEPOSIT, _DEPOSIT_WORDS),
    (Role.CHARGE, SIDE_CHARGE, SIDE_CHARGE_WORDS),
    (Role.AMOUNT, "", _NOT_YET_KNOWN),
    (Role.AMOUNT, FREE, FREE_WORDS),
    (Role.CHARGE, TUITION, TUITION_WORDS),
    *((Role.PERIOD, period, pattern) for period, pattern in PERIODS.items()),
    *((Role.AUDIENCE, audience, pattern) for audience, pattern in AUDIENCES.items()),
    *((Role.OPTION, load, SPELLINGS[load]) for load in (FULL_TIME, PART_TIME)),
    (Role.OPTION, "", vocabulary.LATER_YEAR),
    (Role.UNKNOWN, "", r"(?<=[\dk])\+(?= ?(?:$|[).,;/]|per |a ))|(?:approx|ca|est)\."),
    (Role.ADDITION, "", _ADDITION),
    (None, "", r"per (?:student|person|participant)"),
    (Role.PERIOD, "", rf"(?:per |pro |par |por |(?<! )/)(?!{_CURRENCY}|{'|'.join(AUDIENCES.values())})"
     rf"(?!(?:part|full)[- ]time)(?P<other_unit>\p{{L}}+?)s?"),
    (Role.COMMA, "", r",|/|&|or|and|oder|und|ou|et|หรือ"),
    (Role.DASH, "", r"-|~|to|bis"),
    (Role.STOP, "", r"[;|•。]|[.!](?= |$)"),
    (Role.COLON, "", r"[:=]"),
    (Role.OPEN, "", r"[(\[]"),
    (Role.CLOSE, "", r"[)\]]"),
)  # fmt: skip


def pieces_of(wording: str, own_audience: str = "") -> list[Piece]:
    """`own_audience` is a label that this site uses, in folded text. Words that change nothing are left out."""
    if _EXPONENT.fullmatch(wording):  # As a spreadsheet may save a number.
        wording = f"{Decimal(wording.replace(',', '.')):.2f}"
    text = _NOT_MONEY.sub(" ", " ".join(fold(without_footnotes(wording)).translate(_ARABIC_MARKS).split()))
    text = _SHORT_YEARS.sub(lambda found: f"20{found[0]}" if int(found[2]) == int(found[1]) + 1 else found[0], text)
    currencies = [
        each
        for each in vocabulary.currencies_in(wording, text)
        if _BEFORE_NUMBER.match(text, each.end) or _AFTER_NUMBER.match(text, each.start)
    ]
    audiences = {each.start: each for each in (*vocabulary.peoples_in(text), *_mentions_of(own_audience, text))}
    marked = list(text)
    for mark, mentions in ((_CURRENCY_MARK, currencies), (_AUDIENCE_MARK, audiences.values())):
        for each in mentions:
            marked[each.start : each.end] = mark * len(each.wording)
    return [piece for found in _pattern().finditer("".join(marked)) for piece in _read(found, text, audiences)]


def _mentions_of(audience: str, text: str) -> Iterator[vocabulary.Mention]:
    for found in regex.finditer(f"{EDGE}{regex.escape(audience)}{EDGE}", text) if audience else ():
        yield vocabulary.Mention(found.start(), found.end(), audience, audience)


@cache
def _pattern() -> regex.Pattern[str]:
    labels = [f"(?P<label{at}>{pattern}){EDGE}" for at, (_, _, pattern) in enumerate(_LABELS)]
    # A year or a count is tried before an amount, and an amount before the words that a currency could be taken for.
    choices = [f"(?P<audience>{_AUDIENCE_MARK}+)", *labels[:4], f"(?P<amount>(?x:{_AMOUNT}))", *labels[4:]]
    word = rf"(?P<word>{LETTER}+|\p{{L}}[\p{{L}}\p{{M}}]*?(?=ต่อ|ตลอด|[^\p{{L}}\p{{M}}]|$)|\d+|[<>≈×]|{_CURRENCY})"
    return regex.compile("|".join([*choices, word]))


def _read(found: regex.Match[str], text: str, audiences: Mapping[int, vocabulary.Mention]) -> Iterator[Piece]:
    """`text` is as it was before its names were marked."""
    name = found.lastgroup or ""
    if name == "amount":
        signs = [text[slice(*found.span(side))] for side in ("before", "after") if found[side]]
        # In "$726 AUD" the code says more than the sign.
        yield Piece(Role.AMOUNT, max(map(currency_of, signs), key=str.isupper, default=""), _number(found))
    elif name == "audience":
        yield from (Piece(Role.AUDIENCE, audiences[at].meaning) for at in range(*found.span()) if at in audiences)
    elif name == "word":
        if (word := text[slice(*found.span())]) not in _FILLER:
            yield Piece(Role.UNKNOWN, word)
    else:
        role, meaning, _ = _LABELS[int(name.removeprefix("label"))]
        if role is Role.AMOUNT:
            yield Piece(role, meaning, Decimal(0) if meaning == FREE else None)
        elif role:
            yield Piece(role, meaning or _meaning(found))


def _meaning(found: regex.Match[str]) -> str:
    if found["year"]:
        return f"{found['year']}/{found['end'][-2:]}" if found["end"] else found["year"]
    if found["times"]:
        return _COUNTS.get(found["times"], found["times"])
    if found["count"]:
        count = _COUNTS.get(found["count"], found["count"])
        if (count, found["counted"]) == ("12", "month"):
            return "year"
        return found["counted"] if count == "1" else f"{count} {found['counted']}s"
    return found["other_unit"] or found[0]


def _number(found: regex.Match[str]) -> Decimal:
    whole, fraction = regex.sub(r"\D", "", found["whole"]), found["fraction"] or "0"
    if found["scale"] and found["mark"] == "." and not found["fraction"]:  # "1.125 million" has no thousands.
        whole, fraction = whole[:-3], whole[-3:]
    scaled = Decimal(f"{whole}.{fraction}").scaleb(_POWERS_OF_TEN.get(found["scale"], 0))
    return round(scaled + int((found["rest"] or "0").replace(",", "")), 2)
