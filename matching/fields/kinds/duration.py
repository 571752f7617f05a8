"""Durations: read from text as lengths in months, each with the study mode that it is given for, and compared."""

import re
from bisect import bisect
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from matching.fields.field import Field, Offering, Parts, Scalar, StoredForm, Value, as_text, shorter, usual_wording
from matching.fields.kinds.quantity import Quantity
from matching.fields.kinds.words import load_of
from matching.fields.vocabulary import FULL_TIME, MODE, PART_TIME, mode_of
from matching.text import fold, plain_words, without_footnotes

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
_NUMBER = r"\d{1,4}(?:[.,]\d{1,3})?"
_LENGTH = re.compile(
    rf"(?<![\d.])(?:(?P<low>{_NUMBER}) ?(?P<link>-|(?:up )?to|or|/|bis|a|oder|ou|o) ?)?(?P<high>{_NUMBER})[ -]?"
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
    for match in _LENGTH.finditer(text):
        unit = _months_in(match["unit"])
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


UNITS = {"weeks": 12 / 52, "months": 1, "semesters": 6, "years": 12}
"""What a bare number can count, each in months."""

_IS_A_BOUND = re.compile(
    r"^\D*\b(?:up[- ]to|max|within|from|at least|(?:less|more) than|under\b|bis zu)|\bor (?:more|less)|\d\+"
)
_PER_WEEK = re.compile(r"(?:\b(?:a|per|each|pro|par) |/ ?)(?:week|woche|semaine)")
# A year has two to four terms, and three or four quarters. These are the fewest and the most months in one.
_ROUGH_MONTHS = {"term": (2.5, 6), "quarter": (2.5, 4)}
_ROUGH_COUNT = re.compile(rf"\b(\d\d?) ({'|'.join(_ROUGH_MONTHS)})\b")


class Span(NamedTuple):
    """How long a course takes. It has one of the two."""

    lengths: Lengths = ()
    other: str = ""
    """Hours, terms or a bare number. These have no length in months, and are compared as they are written."""


class Duration(Quantity[Span]):
    name = "duration"
    parts = ("number", "unit")
    far_factor = 6

    @property
    def settings(self) -> Mapping[str, Sequence[str]]:
        return {"unit": tuple(UNITS), **super().settings}

    def read(self, field: Field, wording: str) -> Span | None:
        if lengths := read_duration(_with_unit(wording, field.unit)):
            return Span(lengths)
        folded = fold(wording).removesuffix(".0")
        words = [word.removesuffix("s") for word in plain_words(folded)]
        has_number = any(word.strip("0") and word[0].isdigit() for word in words)
        return Span(other=" ".join(words)) if has_number and not _PER_WEEK.search(folded) else None

    def key(self, meaning: Span) -> str:
        return ", ".join(map(str, meaning.lengths)) or meaning.other

    def match_key(self, meaning: Span) -> str:
        plain = [length for length in meaning.lengths if length.mode != EXTENDED] or meaning.lengths
        usual = [length for length in plain if length.mode == FULL_TIME] or plain
        return self.key(meaning._replace(lengths=tuple(length._replace(mode="") for length in usual)))

    def is_change(self, field: Field, old: Value[Span] | None, new: Value[Span], offering: Offering) -> bool:
        if old is None:
            return True
        if old.meaning.lengths and new.meaning.lengths:
            return not _durations_agree(old.meaning.lengths, new.meaning.lengths, load_of(offering.study_mode))
        if fits := _terms_fit(old.meaning, new.meaning) or _terms_fit(new.meaning, old.meaning):
            return not any(fits)
        if old.meaning.lengths:
            return _is_number(new.wording) and not _could_count(new.wording, old.meaning.lengths)
        return old.meaning != new.meaning and not _could_count(old.wording, new.meaning.lengths)

    def sizes(self, field: Field, value: Value[Span], offering: Offering) -> list[float]:
        return [length.shortest for length in value.meaning.lengths]

    def write(self, field: Field, value: Value[Span], form: StoredForm, offering: Offering) -> object:
        months = exact_months(_with_unit(value.wording, field.unit), offering.study_mode)
        if isinstance(form.example, Decimal):
            unit = field.unit or form.unit
            return _count_of(months, UNITS[unit]) if months and unit else None
        own_form = _worded_like(str(form.example or ""), months) if months else ""
        if own_form and not self.is_change(field, field.read(own_form), value, offering):
            return as_text(own_form, form)
        return as_text(usual_wording(field, value._replace(wording=_lengths_alone(value)), form), form)

    def from_parts(self, field: Field, parts: Parts) -> str:
        number, unit = parts.get("number"), str(parts.get("unit") or field.unit).lower()
        count = super().wording_of(field, number) if number else ""
        return f"{count} {unit}".strip() if _is_number(count) else count

    def to_parts(
        self, field: Field, value: Value[Span], forms: Mapping[str, StoredForm], offering: Offering
    ) -> dict[str, object] | None:
        """In the document's own unit, unless another that the collection uses makes the number whole."""
        months = exact_months(_with_unit(value.wording, field.unit), offering.study_mode)
        form = forms.get("unit", StoredForm(field.unit or forms["number"].unit))
        units = [each for each in (form.example, *form.others) if isinstance(each, str)] or ["years", "months", "weeks"]
        counts = {unit: count for unit in units if months and (count := _count_of(months, _months_in(unit.lower())))}
        if not counts:
            return None
        number = min(counts.values(), key=lambda count: count != int(count))
        # A collection may have both "Year" and "Years".
        unit = min(
            (each for each in counts if counts[each] == number), key=lambda each: (each[-1] in "sS") == (number == 1)
        )
        parts = {"number": str(number) if isinstance(forms["number"].example, str) else number, "unit": unit}
        return {name: parts[name] for name in forms}

    def wording_of(self, field: Field, stored: Scalar) -> str:
        return _with_unit(super().wording_of(field, stored), field.unit)


@lru_cache(maxsize=20_000)
def single_months(wording: str, study_mode: str = "") -> float | None:
    """The length for a listing of this mode, if the wording gives just one."""
    lengths, load = read_duration(wording), load_of(study_mode)
    if load:
        lengths = _in_mode(lengths, load) or _in_mode(lengths, "")
    months = {end for length in lengths for end in (length.shortest, length.longest)}
    return months.pop() if len(months) == 1 else None


def exact_months(wording: str, study_mode: str) -> float | None:
    """The one length, unless it is only a bound, as in "up to 2 years"."""
    months = single_months(wording, study_mode)
    if not months or _IS_A_BOUND.search(fold(wording)):
        return None
    # Among other words, as in "2 days on campus", a few days are more likely a part of the course.
    return None if months < 1 and len(plain_words(wording)) > 2 else months


def _months_in(unit: str) -> float:
    return next((months for spellings, months in _MONTHS_IN.items() if re.fullmatch(spellings, unit)), 0)


def _count_of(months: float, unit_in_months: float) -> Decimal | None:
    if not unit_in_months:
        return None
    numbers = (Decimal(f"{months / unit_in_months:.{places}f}") for places in (0, 1, 2, 3))
    return next((number for number in numbers if round(float(number) * unit_in_months, 2) == months), None)


def _worded_like(example: str, months: float) -> str:
    """The example with another number, if it gives one length and that number is whole."""
    found = _LENGTH.search(example.lower())
    if not found or len(re.findall(_NUMBER, example)) > 1:
        return ""
    count = _count_of(months, _months_in(found["unit"]))
    if not count or count != int(count):
        return ""
    unit = _in_number(example[slice(*found.span("unit"))], count)
    between = example[found.end("high") : found.start("unit")]
    return f"{example[: found.start('high')]}{count}{between}{unit}{example[found.end() :]}"


def _in_number(unit: str, count: Decimal) -> str:
    """An English unit, in the singular or the plural. With a capital, "Semester" may be German."""
    singular = unit.rstrip("sS")
    if singular.lower() not in ("year", "yr", "month", "week") and singular != "semester":
        return unit
    return singular if count == 1 else singular + ("S" if unit.isupper() else "s")


def _lengths_alone(value: Value[Span]) -> str:
    """The site's wording without the sentence around it, where that loses nothing."""
    lengths = []
    for length in value.meaning.lengths:
        said = (each["unit"] for each in _LENGTH.finditer(value.wording.lower()))
        for unit in (*said, "years", "months"):
            if (count := _count_of(length.shortest, _months_in(unit))) and count == int(count):
                lengths.append(f"{count} {_in_number(unit, count)} {length.mode}".strip())
                break
    wording = ", ".join(lengths)
    is_same = (
        lengths and read_duration(wording) == value.meaning.lengths and not _IS_A_BOUND.search(fold(value.wording))
    )
    return shorter(value.wording, wording) if is_same else value.wording


def _is_number(wording: str) -> bool:
    return wording.replace(".", "", 1).isdecimal()


def _with_unit(wording: str, unit: str) -> str:
    return f"{wording} {unit}" if unit and _is_number(wording) else wording


def _in_mode(lengths: Lengths, mode: str) -> Lengths:
    return tuple(length for length in lengths if length.mode == mode)


def _terms_fit(in_terms: Span, in_months: Span) -> list[bool]:
    """For each count of terms on one side and each length on the other, whether they can be the same."""
    return [
        int(count) * _ROUGH_MONTHS[unit][0] <= length.longest and length.shortest <= int(count) * _ROUGH_MONTHS[unit][1]
        for count, unit in _ROUGH_COUNT.findall(in_terms.other)
        for length in in_months.lengths
    ]


def _could_count(number: str, duration: Lengths) -> bool:
    """Whether a bare number gives one of the lengths in some unit, as 104 does for two years."""
    lengths = {length.shortest for length in duration}
    return _is_number(number) and any(single_months(f"{number} {unit}") in lengths for unit in UNITS)


@lru_cache(maxsize=20_000)
def _durations_agree(one: Lengths, other: Lengths, load: str) -> bool:
    """Whether both give the same lengths for a listing of this load. "1 year, up to 3" is 1 year, and is 1 to 3."""
    if load:
        one, other = (
            _in_mode(side, load) + _in_mode(side, EXTENDED) if _in_mode(side, load) else side for side in (one, other)
        )
    without_limits = [{length._replace(limit=0) for length in side} for side in (one, other)]
    as_ranges = [
        {Length(each.mode, each.shortest, each.limit or each.longest) for each in side} for side in (one, other)
    ]
    return _same_lengths(*without_limits) or _same_lengths(*as_ranges)


def _same_lengths(one: set[Length], other: set[Length]) -> bool:
    """A side that names no mode may mean any one. A longer form of the course on one side only is no difference."""
    if not any(length.mode for length in other):
        one, other = other, one
    if any(length.mode for length in one):
        shortened = [{length for length in side if length.mode != EXTENDED} for side in (one, other)]
        if [one, other] == shortened or (one != shortened[0] and other != shortened[1]):
            return one == other
        return _same_lengths(*shortened)
    plain = {length[1:] for length in one}
    choices = [{length[1:] for length in other if length.mode == each} for each in {length.mode for length in other}]
    return plain in choices or plain == set().union(*choices)
