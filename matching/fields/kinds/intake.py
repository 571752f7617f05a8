"""Intakes: months, dates, terms and years, several to a cell."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import MAXYEAR, UTC, date, datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from matching.fields.field import ANY_CALENDAR, Calendar, Field, Kind, Offering, Scalar, StoredForm, Value, as_text
from matching.fields.months import MONTH_NAMES, MONTHS, SEASONS
from matching.text import fold

SEPARATOR = re.compile(r"(\s*[,;|]\s*|\s+(?:/|and|&)\s+)")
# Local midnight on the 1st is stored as the evening before, in UTC, anywhere east of Greenwich.
EASTERNMOST_OFFSET = timedelta(hours=14)

_WITH_YEAR = ("%b %Y", "%B %Y", "%Y-%m", "%m/%Y", "%m-%Y", "%m.%Y", "%Y/%m", "%b-%Y", "%B-%Y", "%b-%y", "%b %y")
_WITH_DAY = ("%Y-%m-%d", "%d/%m/%Y", "%d.%m.%Y", "%d %B %Y", "%d %b %Y", "%d-%b-%Y")
_MONTH_ALONE = ("%B", "%b")
_CASES: tuple[Callable[[str], str], ...] = (str, str.upper, str.lower, lambda text: text.replace("Sep ", "Sept "))

_ORDINALS = {"first": 1, "one": 1, "second": 2, "two": 2, "third": 3, "three": 3, "1st": 1, "2nd": 2, "3rd": 3}

_YEAR = r"(?:19|20)\d\d"
_NOT_A_START = re.compile(
    rf"(?:\b(?:apply (?:by|before)|applications? (?:close|open|due)|deadline|closes|closing date|ends)\b"
    rf"|(?<=\d{{4}}) (?:to|until|bis) )"
    rf"[^,;()]{{0,30}}?(?:{_YEAR}|(?=[,;()]|$))"
)
_PERIOD = r"semester|trimester|term|quarter|session|block|study[ ]period"
_MONTH = "|".join(MONTHS)
_ORDINAL = "|".join(_ORDINALS)
_DATE = rf"(?:(?:\d\d?\w{{0,2}}\.? )?(?:{_MONTH})\.? (?:\d\d?,? )?|\d\d?[/.](?:\d\d?[/.])?){_YEAR}|{_YEAR}-\d\d-\d\d"
_SPAN = rf"(?<![\w/.])(?P<start>{_DATE}) ?(?:-|to|until|bis) ?(?:{_DATE})(?P<more>(?: ?- ?(?:{_DATE}))*)"
_BUDDHIST_YEAR = re.compile(r"(?<![\d#])25[6-9]\d(?!\d)")
_PIECES = rf"""
    (?<![\d#])(?P<iso_year>{_YEAR})\s?(?:[-/.]|[年년]\s?)(?P<iso_month>1[0-2]|0?[1-9])(?:[-/.]\d\d?)?(?!\d)
  | (?<![\d#])(?P<first>\d\d?)[-/.]\s?(?P<second>\d\d?)[-/.]\s?(?P<date_year>{_YEAR}|\d\d)(?!\d)
  | (?<![\d#])(?P<short_month>1[0-2]|0?[1-9])[-/.](?P<short_year>{_YEAR})(?!\d)
  | (?<![\d#])(?P<year>{_YEAR})(?:\s?[-/]\s?(?:{_YEAR}|\d\d)(?![\d/.-]|\s?(?:{_MONTH})))?(?!\d)
  | (?<![a-zа-я])(?P<month>{_MONTH})(?![a-zа-я])(?!\s(?:be|vary|start|apply|change|also|not)\b)
        (?:(?:-|\s?'|\s(?=3[2-9]))(?P<two_digit_year>[2-4]\d)\b(?!,?\s?-?{_YEAR}))?
  | (?<!\d)(?P<cjk_month>1[0-2]|0?[1-9])\s?[月월]
  | \bthang\s(?P<numbered_month>1[0-2]|0?[1-9])(?!\d)
  | \b(?P<season>{"|".join(SEASONS)})(?:\s?(?:{_PERIOD})s?)?(?![a-z])
        (?:\s?'?(?P<season_year>[2-4]\d)(?:/\d\d)?(?=$|[,;)]|\s(?:and|or)\b))?
  | \b(?P<period>{_PERIOD})s?\s?
        (?P<numbers>(?:[1-9]|{_ORDINAL})\b(?:\s?(?:,|&|/|and|or)\s?[1-9]\b(?![-/.]\d|\s?(?:{_MONTH})))*)
  | \b(?P<ordinal>{_ORDINAL})\s(?P<ordinal_period>{_PERIOD})
  | \b(?P<named_term>michaelmas|hilary|lent|easter|trinity)\b
"""


class Intake(NamedTuple):
    """When a listing starts. A term stands in for the month until the source says which month it is."""

    year: int | None = None
    month: int | None = None
    term: str = ""

    def __str__(self) -> str:
        return f"{MONTH_NAMES[self.month - 1] if self.month else self.term} {self.year or ''}".strip()

    def has_passed(self, today: date | None) -> bool:
        """With no year it comes round again. With no month, it may run into the next year."""
        if self.year is None or today is None:
            return False
        return (self.year, self.month) < (today.year, today.month) if self.month else self.year + 1 < today.year

    def soonest_first(self, today: date | None) -> tuple[bool, int, int, str]:
        """A sort key: the coming intakes by date, then those that have passed, the latest first."""
        direction = -1 if self.has_passed(today) else 1
        return direction < 0, direction * (self.year or 9999), direction * (self.month or 13), self.term

    def fits(self, other: "Intake") -> bool:
        """Whether both can be one intake, given that either may say less than the other."""
        return self == other or other in _vaguer(self) or self in _vaguer(other)

    def years_after(self, other: "Intake") -> int:
        """For the same month or term of a later year, how much later. Otherwise 0."""
        return max(self.year - other.year, 0) if self.year and other.year and self[1:] == other[1:] else 0


NO_INTAKE = Intake()


class Intakes(Kind[tuple[Intake, ...]]):
    """The listing's own intake is read and written by this module too, but it is part of the key and not a value."""

    name = "intake"
    has_dates = True

    def read(self, field: Field, wording: str) -> tuple[Intake, ...] | None:
        return read_intakes(wording, field.calendar) or None

    def key(self, meaning: tuple[Intake, ...]) -> str:
        return ", ".join(sorted(map(str, meaning)))

    def write(self, field: Field, value: Value[tuple[Intake, ...]], form: StoredForm, offering: Offering) -> object:
        if form.example is None or isinstance(form.example, Decimal | bool):
            return as_text(value.wording, form)
        written = [write_intake(intake, form, field.calendar) for intake in value.meaning]
        if None in written:
            return None
        if isinstance(form.example, list):
            return written
        if isinstance(form.example, datetime):
            return written[0] if len(written) == 1 else None
        return ", ".join(map(str, written))

    def wording_of(self, field: Field, stored: Scalar) -> str:
        if not isinstance(stored, datetime):
            return super().wording_of(field, stored)
        day = stored if stored.second or stored.year == MAXYEAR else stored + EASTERNMOST_OFFSET
        return f"{MONTH_NAMES[day.month - 1]} {day.year}"


def write_intake(intake: Intake, form: StoredForm, calendar: Calendar) -> str | datetime | None:
    """One intake as the collection writes them. None if it holds dates, and the intake has no month or no year."""
    examples = list(_single_intakes([form.example, *form.others]))
    if examples and isinstance(examples[0], datetime):
        return datetime(intake.year, intake.month, 1, tzinfo=UTC) if intake.year and intake.month else None
    if not intake.month:
        return str(intake)
    date_format, case = _format_of(examples, calendar)
    if not intake.year:
        date_format = "%b" if "%b" in date_format else "%B"
    elif date_format in _MONTH_ALONE:
        date_format += " %Y"
    return case(date(intake.year or 2000, intake.month, 1).strftime(date_format))


def _single_intakes(values: Sequence[object]) -> Iterator[object]:
    for value in values:
        if isinstance(value, list):
            yield from value
        elif isinstance(value, str):
            yield from SEPARATOR.split(value)[::2]
        elif value is not None:
            yield value


def _format_of(examples: Sequence[object], calendar: Calendar) -> tuple[str, Callable[[str], str]]:
    texts = tuple(dict.fromkeys(example for example in examples if isinstance(example, str)))
    return _common_format(texts[:20], calendar)


@lru_cache(maxsize=256)
def _common_format(examples: tuple[str, ...], calendar: Calendar) -> tuple[str, Callable[[str], str]]:
    """The format that reproduces the examples. Each one narrows it, since "May 2027" fits both %b and %B."""
    formats = [(date_format, case) for date_format in (*_WITH_YEAR, *_MONTH_ALONE, *_WITH_DAY) for case in _CASES]
    fitting = None
    for example in examples:
        known = next(iter(read_intakes(example, calendar)), NO_INTAKE)
        if known.month:
            days = [date(known.year or 2000, known.month, day) for day in range(1, 29)]
            fitting = [
                (date_format, case)
                for date_format, case in fitting or formats
                if any(case(day.strftime(date_format)) == example for day in days[: 28 if "%d" in date_format else 1])
            ] or fitting
            if fitting and len({date_format for date_format, _ in fitting}) == 1:
                break
    return fitting[0] if fitting else ("%B %Y", str)


def without_year(intake: Intake) -> Intake:
    return Intake(None, intake.month, intake.term)


def without_month(intake: Intake) -> Intake:
    return Intake(intake.year)


def without_anything(intake: Intake) -> Intake:
    return NO_INTAKE


VAGUER_FORMS = (without_year, without_month, without_anything)


@lru_cache(maxsize=1_000)
def _vaguer(intake: Intake) -> set[Intake]:
    return {form(intake) for form in VAGUER_FORMS}


@lru_cache(maxsize=20_000)
def read_intakes(text: str, calendar: Calendar = ANY_CALENDAR) -> tuple[Intake, ...]:
    """Every intake that the text names, once each, in its order."""
    text = _NOT_A_START.sub(" ", _without_end_dates(" ".join(fold(text).split())))
    text = _BUDDHIST_YEAR.sub(lambda year: str(int(year[0]) - 543), text)
    if re.fullmatch(r"(?:1[0-2]|0?[1-9])(?:\.0)?", text):
        return (Intake(month=int(float(text))),)
    terms = dict(_term_months(calendar))
    for spelling, month in _own_terms(calendar):
        text = spelling.sub(f" {MONTH_NAMES[month - 1].lower()} ", text)
    pieces = [intake for piece in _pattern().finditer(text) for intake in _read_piece(piece, calendar.day_first)]
    pieces = [
        Intake(each.year, terms[each.term]) if each.term in terms else each
        for each in _without_glossed_terms(pieces, text)
    ]
    return tuple(dict.fromkeys(_with_years(pieces)))


@lru_cache(maxsize=1)
def _pattern() -> re.Pattern[str]:
    return re.compile(_PIECES, re.VERBOSE)


def _without_end_dates(text: str) -> str:
    """Two dates with a dash between them are a course's start and end. Three are a list."""
    if len(re.findall(_YEAR, text)) < 2:
        return text
    return re.sub(_SPAN, lambda span: span[0] if span["more"] else span["start"], text)


def _term_months(calendar: Calendar) -> Iterator[tuple[str, int]]:
    """A source's terms under their standard names, so that mapping "Fall" covers "Autumn term"."""
    for term, month in calendar.terms:
        if piece := _pattern().fullmatch(fold(term).strip()):
            yield next(_read_piece(piece, None)).term or term, month


def _own_terms(calendar: Calendar) -> Iterator[tuple[re.Pattern[str], int]]:
    for term, month in sorted(calendar.terms, key=lambda pair: -len(pair[0])):
        spelling = " ".join(fold(term).split())
        if spelling and not _pattern().fullmatch(spelling):
            yield re.compile(rf"(?<![a-z0-9]){re.escape(spelling)}(?![a-z0-9])"), month


def _read_piece(piece: re.Match[str], day_first: bool | None) -> Iterator[Intake]:
    year = next(
        filter(None, piece.group("iso_year", "short_year", "date_year", "year", "two_digit_year", "season_year")), ""
    )
    full_year = int(year) + (2000 if len(year) == 2 else 0) if year else None
    if number := piece["iso_month"] or piece["short_month"] or piece["cjk_month"] or piece["numbered_month"]:
        if "年" in piece[0] or "년" in piece[0]:  # As in "2027年4月・10月", the year goes on to the next months.
            yield Intake(full_year)
        yield Intake(full_year, int(number))
    elif piece["first"]:
        first, second = int(piece["first"]), int(piece["second"])
        month = first if second > 12 or (day_first is False and first <= 12) else second
        yield Intake(full_year, month if 1 <= month <= 12 else None)
    elif piece["month"]:
        yield Intake(full_year, MONTHS[piece["month"]])
    elif piece["season"]:
        yield Intake(full_year, term=f"{SEASONS[piece['season']]} semester")
    elif piece["named_term"]:
        yield Intake(term=f"{piece['named_term'].capitalize()} term")
    elif period := piece["period"] or piece["ordinal_period"]:
        for number in re.findall(rf"{_ORDINAL}|\d", piece["numbers"] or piece["ordinal"]):
            yield Intake(term=f"{period.capitalize()} {_ORDINALS.get(number, number)}")
    else:
        yield Intake(full_year)


def _without_glossed_terms(pieces: list[Intake], text: str) -> list[Intake]:
    """In "Semester 1 (February)" the month says it all. "February, Semester 2" lists two intakes."""
    months, terms = sum(bool(piece.month) for piece in pieces), sum(bool(piece.term) for piece in pieces)
    glossed = months >= terms and ("(" in text or months > len(re.findall(r"[,;&]|\b(?:and|or)\b", text)))
    return [piece for piece in pieces if not piece.term] if glossed else pieces


def _with_years(pieces: list[Intake]) -> Iterator[Intake]:
    """A year belongs to the months before it ("Jan, May 2027") or, if the text opens with one, to those after."""
    bare = [not (piece.month or piece.term) for piece in pieces]
    if all(bare):
        return iter(pieces)
    step = 1 if bare[0] else -1
    years: list[int | None] = [None]
    dated: list[Intake] = []
    for are_years, run in groupby(pieces[::step], lambda piece: not (piece.month or piece.term)):
        if are_years:
            years = list(dict.fromkeys(piece.year for piece in run))
        else:
            dated += [piece._replace(year=piece.year or year) for piece in dict.fromkeys(run) for year in years]
    return iter(dated[::step])
