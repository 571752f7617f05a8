"""Reads a text as lengths in months, each with the study mode that it is given for."""

import re
from bisect import bisect
from functools import lru_cache
from typing import NamedTuple

from matching.fields.vocabulary import FULL_TIME, MODE, PART_TIME, mode_of
from matching.text import fold, without_footnotes

EXTENDED = "extended"
"""Stands as the mode of a length "with a placement year"."""

_MONTHS_IN = {
    r"years?(?:/s|\(s\))?|yrs?|y|jahren?|jahr|ans?|anos?|ann[io]|jaar|ar|vuo(?:si|tta)|rok[uy]?|lata?|yil|tahun|nam"
    r"|года?|лет|рок(?:и|ів)|ετη|سنوات|سنة|ปี|年|년": 12.0,
    r"semesters?|semestr[eiy]s?|semestern|semestr(?:ow)?|sems?|terminer|yariyil"
    r"|семестр(?:а|ов)?|εξαμηνα|学期|학기": 6.0,
    r"trimesters?|trimestres?": 4.0,
    r"months?|mths?|mos?|monat(?:en?)?|mois|meses|mesi|maanden|man[ae]der|miesi[ae]c[ey]|bulan|месяц(?:а|ев)?|เดือน"
    r"|[ヶケかカ个個]月|개월": 1.0,
    r"weeks?|wks?|wochen?|semaines?|semanas?": 12 / 52,
    r"days?|tagen?|jours?|dias?": 12 / 364,
}
_UNIT = f"(?:{'|'.join(_MONTHS_IN)})(?![a-z])"
_NUMBER_WORDS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
    " eighteen nineteen",
    "ein|eine?[mns]? zwei drei vier funf sechs sieben acht neun zehn elf zwolf",
    "une? deux trois quatre cinq six sept huit neuf dix onze douze",
    "un[oa]? dos tres cuatro cinco seis siete ocho nueve diez once doce",
    "um due|dois tre quattro|quatro cinque sei sette otto|oito",
    "一 二|两|兩 三 四 五 六 七 八 九",
)
_TENS_WORDS = (
    "ten twenty thirty forty fifty sixty seventy eighty ninety",
    "dix vingt trente quarante cinquante soixante",
    "dieci veinte treinta cuarenta cincuenta sesenta",
    "dez vinte trinta quarenta cinquenta sessenta",
    "十 二十 三十 四十 五十 六十",
)
_TENS = {word: 10 * number for words in _TENS_WORDS for number, word in enumerate(words.split(), 1)}
_NUMBERS = [(word, number) for words in _NUMBER_WORDS for number, word in enumerate(words.split(), 1)]
_IN_WORDS = "|".join(word for word, _ in _NUMBERS)
_HALF = r"(?:-?and[- ][a1][- ]half|et demie?|y medio|e mezzo|e meio|半)"
_REWRITES = (
    (r"\b20[1-4]\d(?!\d)", ";"),  # "2027年" is a date.
    (
        rf"(?<![a-z])({'|'.join(_TENS)})(?:(?:[- ](?:y|et|e))?[- ]?({_IN_WORDS}))?(?![a-z])",
        lambda found: str(_TENS[found[1]] + _number_of(found[2])),
    ),
    (rf"(?<![a-z])(?:{_IN_WORDS})(?![a-z])", lambda found: str(_number_of(found[0]))),
    (r"\b(\d|a) hundred(?: and)?(?: (\d\d?)\b)?", lambda found: f"{found[1].replace('a', '1')}{found[2] or '':0>2}"),
    (r"\b(\d+) \(\1\)", r"\1"),  # "Two (2) years"
    (rf"\bhalf(?: an?|-)? ?(?={_UNIT})(?<!and[- ][a1][- ]half )|半(?=年)", "0.5 "),
    (rf"^an? (?={_UNIT})", "1 "),
    (rf"(\d) ?({_UNIT}) ?{_HALF}", r"\1.5 \2"),
    (rf"(\d?) ?(?:1⁄2|(?<= )1/2|{_HALF})", lambda found: f"{found[1] or 0}.5"),
    (r"(\d?) ?([1-3])⁄([34])", lambda found: f"{int(found[1] or 0) + int(found[2]) / int(found[3]):.3f}"),
    (rf"^(\d\d?) ?[x×] ?(\d\d?)[ -]?(?={_UNIT})", lambda found: f"{int(found[1]) * int(found[2])} "),
    (r"(?<![\w.)])\.(?=\d)", "0."),
    (r"\b(\d) ?\+ ?(\d)\b", lambda found: str(int(found[1]) + int(found[2]))),
    (
        r"^p(?=\d)(?:(\d+)y)?(?:(\d+)m)?(?:(\d+)w)?(?:(\d+)d)?(?:t[0hms]*)?$",
        lambda found: _from_iso(*found.groups("0")),
    ),
    (r"\b(365|73[01]|109[56]|146[01]) days", lambda found: f"{int(found[1]) // 365} years"),
)
NUMBER = r"\d{1,4}(?:[.,]\d{1,3})?"
LENGTH = re.compile(
    rf"(?<![\d.])(?:(?P<low>{NUMBER}) ?(?P<link>-|(?:up )?to|or|/|bis|a|oder|ou|o) ?)?(?P<high>{NUMBER})[ -]?"
    rf"(?:academic |calendar |consecutive |(?:full|part)[- ]time )?(?P<unit>{_UNIT})"
)
_EXTRA = (
    r"(?:(?:an?|the|optional|paid|work|industr\w+|professional|integrated|clinical|research|year|\d+[- ]\w+) ){0,3}"
    r"(?:placement|internship|sandwich|foundation|abroad|in industry|dissertation|thesis|work experience|co-?op"
    r"|praktikum|praxis|stage\b|practicas)"
)
# What stands just after or just before a length can show that it is not the length of the course.
_IS_A_LOAD = re.compile(
    r"(?: on campus| of \w+)? ?(?:an?|per|each|every|/|pro|par|por|a la|al|in der|im) ?"
    r"(?:week|wk|month|year|term|semester|fortnight|woche|monat|jahr|semaine|mois|semana|mes|block|module)\b"
    r"| (?:weekly|monthly|old|of age|or older)\b| (?:or|and) over$"
)
_IS_A_PART = re.compile(rf"(?:'| of| for| in)? (?!year){_EXTRA}")
_BEFORE_A_PART = re.compile(
    r"\b(?:incl\w*\.?|of which|davon|inkl\w*\.?|dont|every|with|last|first|final|visa|stay(?: for)?)(?: an?)? $"
    r"|(?:[(,]|of|in) ?\d\d?(?: ?x)? $"  # "Three 12-week terms"
)
_BEFORE_A_LIMIT = re.compile(
    r"\b(?:within|up[- ]to|max\w*|time limit|(?:no|not) (?:more|longer) than|not exceed|at most|registration period"
    r"|candidature|extend\w*|must (?:be )?(?:complet|finish)\w*|deadline|expires?"
    r"|hochst\w*|innerhalb|bis zu|jusqu'a|hasta)\b[^\d;]{0,45}$"
)
_AFTER_A_LIMIT = re.compile(r" \(?(?:max(?:imum)?\b(?![^;,.]{0,20}\d)|to (?:complete|finish)|time limit|at most)")
_OTHER_PACE = re.compile(r"\b(?:flexible|accelerated)\b")
_WITH_EXTRA = re.compile(rf"(?: (?:full|part)[- ]time)?,? \(?(?:with|including|if you take) {_EXTRA}| sandwich")
_PLUS = re.compile(r",? ?(?:and |und |et |y |e |\+ ?)?")
_TO = re.compile(r" ?(?:-|to|bis) ?")


class Length(NamedTuple):
    """In months. A range has two ends."""

    mode: str
    shortest: float
    longest: float
    limit: float = 0
    """The time allowed for finishing, where that is stated as well."""

    def __str__(self) -> str:
        months = f"{self.shortest:g}" if self.shortest == self.longest else f"{self.shortest:g}-{self.longest:g}"
        return f"{months} months {self.mode}".strip()


Lengths = tuple[Length, ...]


class _FoundLength(NamedTuple):
    start: int
    end: int
    shortest: float
    longest: float
    is_limit: bool = False


@lru_cache(maxsize=20_000)
def read_duration(text: str) -> Lengths:
    """Every length that the text gives for the course, sorted. It is empty when there is none."""
    text = " ".join(fold(without_footnotes(text)).split())
    for pattern, rewrite in _REWRITES:
        text = re.sub(pattern, rewrite, text)
    found = _lengths(text)
    lengths: list[Length] = []
    in_order = list(zip(_modes(text, [each.start for each in found]), found, strict=True))
    # A limit is on the length before it, or on the one after it if it comes first.
    if len(found) > 1 and found[0].is_limit and not found[1].is_limit:
        in_order[:2] = in_order[1], in_order[0]
    for mode, each in in_order:
        if lengths and each.is_limit and mode in ("", lengths[-1].mode) and each.longest >= lengths[-1].longest:
            lengths[-1] = lengths[-1]._replace(limit=round(each.longest, 2))
        elif each.longest:
            mode = EXTENDED if len(found) > 1 and _WITH_EXTRA.match(text, each.end) else mode
            lengths.append(Length(mode, round(each.shortest, 2), round(each.longest, 2)))
    return tuple(sorted(set(lengths)))


def months_in(unit: str) -> float:
    return next((months for spellings, months in _MONTHS_IN.items() if re.fullmatch(spellings, unit)), 0)


def _number_of(word: str | None) -> int:
    return next(number for spellings, number in _NUMBERS if re.fullmatch(spellings, word)) if word else 0


def _from_iso(years: str, months: str, weeks: str, days: str) -> str:
    parts = ((years, "years"), (months, "months"), (weeks, "weeks"), (days, "days"))
    return " ".join(f"{number} {unit}" for number, unit in parts if number.strip("0"))


def _lengths(text: str) -> list[_FoundLength]:
    """The parts of a course, such as its placement, count only where the text gives nothing else."""
    found: list[_FoundLength] = []
    parts: list[_FoundLength] = []
    end, last_unit = 0, 0.0
    for match in LENGTH.finditer(text):
        unit = months_in(match["unit"])
        low, high = (float((match[side] or match["high"]).replace(",", ".")) * unit for side in ("low", "high"))
        between, (start, end) = text[end : match.start()], match.span()
        if _IS_A_LOAD.match(text, end):
            unit = 0
        elif _IS_A_PART.match(text, end) or (found and _BEFORE_A_PART.search(between[-20:])):
            parts.append(_FoundLength(start, end, low, high))
            unit = 0
        elif high < last_unit and _PLUS.fullmatch(between):  # "1 year, 4 months"
            found[-1] = _FoundLength(found[-1].start, end, found[-1].shortest + low, found[-1].longest + high)
        elif last_unit and high > found[-1].longest and _TO.fullmatch(between):
            found[-1] = found[-1]._replace(end=end, longest=high)
        elif match["link"] in ("or", "/", "oder", "ou", "o"):
            found += [_FoundLength(start, start, low, low), _FoundLength(start, end, high, high)]
        else:
            is_limit = bool(_BEFORE_A_LIMIT.search(between[-70:]) or _AFTER_A_LIMIT.match(text, end))
            found.append(_FoundLength(start, end, low, high, is_limit))
        last_unit = unit
    return found or parts


def _modes(text: str, starts: list[int]) -> list[str]:
    """Each length's mode. Modes follow their lengths, unless the text opens with one."""
    labels = _labels(text)
    lead = bool(labels and starts) and labels[0][0] < starts[0]
    nearest: dict[int, str] = {}
    for place, mode in labels if lead else reversed(labels):
        following = bisect(starts, place)
        nearest[following if lead else following - 1] = mode
    modes, current = [""] * len(starts), ""
    for at in range(len(starts))[:: 1 if lead else -1]:
        modes[at] = current = nearest.get(at, current)
    return modes


def _labels(text: str) -> list[tuple[int, str]]:
    """The place of each study mode that bears on a course's length."""
    loads = [(found.start(), mode_of(found)) for found in MODE.finditer(text)]
    others = [(found.start(), found[0]) for found in _OTHER_PACE.finditer(text)]
    return sorted([label for label in loads if label[1] in (FULL_TIME, PART_TIME)] + others)
