"""A duration: lengths in months, each with the study mode that it is given for."""

import re
from bisect import bisect
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from matching.fields.field import Field, Kind, Offering, Scalar, StoredForm, Value
from matching.fields.study_modes import FULL_TIME, MODE, PART_TIME, load_of, mode_of
from matching.text import fold, plain_words

UNITS = {"weeks": 12 / 52, "months": 1, "semesters": 6, "years": 12}
"""What a bare number can count, each in months."""

_MONTHS_IN = {
    r"years?(?:/s|\(s\))?|yrs?|y|jahren?|jahr|ans?|anos?|ann[io]|jaar|ar|vuo(?:si|tta)|rok[uy]?|lata?|yil|tahun|nam"
    r"|года?|лет|рок(?:и|ів)|ετη|سنوات|سنة|ปี|年|년": 12.0,
    r"semesters?|semestr[eiy]s?|semestr(?:ow)?|sems?|terminer|yariyil|семестр(?:а|ов)?|εξαμηνα|学期|학기": 6.0,
    r"trimesters?": 4.0,
    r"months?|mths?|mos?|monat(?:en?)?|mois|meses|mesi|maanden|man[ae]der|miesi[ae]c[ey]|bulan|месяц(?:а|ев)?|เดือน"
    r"|[ヶケかカ个個]月|개월": 1.0,
    r"weeks?|wks?|wochen?|semaines?|semanas?": 12 / 52,
    r"days?|tagen?": 12 / 364,
}
_NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_NUMBERS = {word: str(number) for number, word in enumerate(_NUMBER_WORDS.split(), 1)}
_NUMBERS |= {"eighteen": "18", "twenty-four": "24", "twenty four": "24", "thirty-six": "36", "thirty six": "36"}
_REWRITES = (
    (re.compile(r"\b20[1-4]\d\b"), lambda match: ";"),  # "2027年" is a date.
    (re.compile(r"\b365 days"), lambda match: "1 year"),
    (re.compile(rf"\b(?:{'|'.join(_NUMBERS)})\b"), lambda match: _NUMBERS[match[0]]),
    (re.compile(r"\bhalf a\b"), lambda match: "0.5"),
    (re.compile(r"(\d?) ?(?:1⁄2|(?<= )1/2|and a half)"), lambda match: f"{match[1] or 0}.5"),
    (re.compile(r"^p(?=\d)(?:(\d+)y)?(?:(\d+)m)?(?:(\d+)w)?$"), lambda m: _from_iso(*m.groups("0"))),
)
_NUMBER = r"\d{1,4}(?:[.,]\d{1,3})?"
_LENGTH = re.compile(
    rf"(?<![\d.])(?:(?P<low>{_NUMBER}) ?(?P<link>-|to|or|/|bis) ?)?(?P<high>{_NUMBER})[ -]?(?:academic |calendar )?"
    rf"(?P<unit>{'|'.join(_MONTHS_IN)})(?![a-z])"
)
_OTHER_PACE = re.compile(r"\b(?:flexible|accelerated)\b")
_PLUS = re.compile(r",? ?(?:and )?")
_UP_TO = re.compile(r" ?(?:-|to|bis) ?|[ ,(]*(?:up[- ]to|max).*")


class Length(NamedTuple):
    """In months. A range has two ends."""

    mode: str
    shortest: float
    longest: float

    def __str__(self) -> str:
        months = f"{self.shortest:g}" if self.shortest == self.longest else f"{self.shortest:g}-{self.longest:g}"
        return f"{months} months {self.mode}".strip()


Lengths = tuple[Length, ...]


class Duration(Kind[Lengths]):
    """Hours, terms and bare numbers have no length in months, and are compared as they are written."""

    name = "duration"
    settings = {"unit": tuple(UNITS)}  # noqa: RUF012

    def read(self, field: Field, wording: str) -> Lengths | None:
        if lengths := read_duration(_with_unit(wording, field.unit)):
            return lengths
        words = [word.removesuffix("s") for word in plain_words(fold(wording).removesuffix(".0"))]
        has_number = any(word.strip("0") and word[0].isdigit() for word in words)
        return (Length(" ".join(words), 0, 0),) if has_number else None

    def key(self, meaning: Lengths) -> str:
        return ", ".join(str(length) if length.longest else length.mode for length in meaning)

    def match_key(self, meaning: Lengths) -> str:
        usual = [length for length in meaning if length.mode == FULL_TIME] or meaning
        return self.key(tuple(length._replace(mode="") if length.longest else length for length in usual))

    def is_change(self, field: Field, old: Value[Lengths] | None, new: Value[Lengths], offering: Offering) -> bool:
        if old and old.meaning[0].longest:
            load = load_of(offering.study_mode)
            return bool(new.meaning[0].longest) and not durations_agree(old.meaning, new.meaning, load)
        return not (old and could_count(old.wording, new.meaning)) and super().is_change(field, old, new, offering)

    def write(self, field: Field, value: Value[Lengths], form: StoredForm, offering: Offering) -> object:
        if isinstance(form.example, Decimal):
            months = single_months(_with_unit(value.wording, field.unit))
            unit = field.unit or form.unit
            return Decimal(f"{months / UNITS[unit]:.2f}") if months and unit else None
        return super().write(field, value, form, offering)

    def wording_of(self, field: Field, stored: Scalar) -> str:
        return _with_unit(super().wording_of(field, stored), field.unit)


def _with_unit(wording: str, unit: str) -> str:
    return f"{wording} {unit}" if unit and wording.replace(".", "", 1).isdecimal() else wording


@lru_cache(maxsize=20_000)
def read_duration(text: str) -> Lengths:
    """Every length that the text gives, sorted. It is empty when there is none."""
    text = " ".join(fold(text).split())
    for pattern, rewrite in _REWRITES:
        text = pattern.sub(rewrite, text)
    found = _lengths(text)
    modes = _modes(text, [start for start, _, _ in found])
    return tuple(
        sorted(
            {
                Length(mode, round(low, 2), round(high, 2))
                for mode, (_, low, high) in zip(modes, found, strict=True)
                if high
            }
        )
    )


def single_months(text: str) -> float | None:
    lengths = {months for length in read_duration(text) for months in length[1:]}
    return lengths.pop() if len(lengths) == 1 else None


def could_count(number: str, duration: Lengths) -> bool:
    """Whether a bare number gives one of the lengths in some unit, as 104 does for two years."""
    lengths = {length.shortest for length in duration}
    return any(single_months(f"{number} {unit}") in lengths for unit in ("years", "semesters", "months", "weeks"))


@lru_cache(maxsize=20_000)
def durations_agree(one: Lengths, other: Lengths, mode: str = "") -> bool:
    """Whether both give the same lengths for a listing of this mode. A side that names no mode may mean any one."""
    one, other = (tuple(length for length in side if length.mode == mode != "") or side for side in (one, other))
    if not any(length.mode for length in other):
        one, other = other, one
    if any(length.mode for length in one):
        return one == other
    plain = {length[1:] for length in one}
    choices = [{length[1:] for length in other if length.mode == each} for each in {length.mode for length in other}]
    return plain in choices or plain == set().union(*choices)


def _from_iso(years: str, months: str, weeks: str) -> str:
    return f"{weeks} weeks" if weeks != "0" else f"{years} years {months} months"


def _lengths(text: str) -> list[tuple[int, float, float]]:
    """Each length's place in the text and its two ends."""
    found: list[tuple[int, float, float]] = []
    end, last_unit = 0, 0.0
    for match in _LENGTH.finditer(text):
        unit = next(months for spellings, months in _MONTHS_IN.items() if re.fullmatch(spellings, match["unit"]))
        low, high = (float((match[side] or match["high"]).replace(",", ".")) * unit for side in ("low", "high"))
        between = text[end : match.start()]
        if (last_unit, unit) == (12, 1) and high < 12 and _PLUS.fullmatch(between):  # "1 year, 4 months"
            found[-1] = (found[-1][0], found[-1][1] + low, found[-1][2] + high)
        elif found and high > found[-1][2] and _UP_TO.fullmatch(between) and not _labels(between):
            found[-1] = (found[-1][0], found[-1][1], high)
        elif match["link"] in ("or", "/"):
            found += [(match.start(), low, low), (match.start(), high, high)]
        else:
            found.append((match.start(), low, high))
        end, last_unit = match.end(), unit
    return found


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
