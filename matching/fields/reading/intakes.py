"""Reads the intakes in a cell: months, dates, terms and years."""

import re
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from matching.fields.field import ANY_CALENDAR, Calendar
from matching.fields.months import MONTH_NAMES, MONTHS, SEASONS
from matching.fields.reading.intake_labels import EVERY_MONTH, EXCEPT, Standing, says_called_off, standings
from matching.fields.reading.moments import with_local_days
from matching.text import LONGEST_VALUE, fold, without_footnotes

_ORDINALS = {"first": 1, "one": 1, "second": 2, "two": 2, "third": 3, "three": 3, "1st": 1, "2nd": 2, "3rd": 3}

_YEAR = r"(?:19|20)\d\d"
_PERIOD = r"semester|trimester|term|quarter|session|block|study[ ]period"
_MONTH = "|".join(MONTHS)
_ORDINAL = "|".join(_ORDINALS)
_DATE = (
    rf"(?:(?:\d\d?\w{{0,2}}\.? )?(?:{_MONTH})(?![a-z])\.?(?: \d\d?(?:st|nd|rd|th)?(?!\d))?(?:,? {_YEAR})?"
    rf"|\d\d?[/.](?:\d\d?[/.])?{_YEAR}|{_YEAR}-\d\d-\d\d)"
)
_SPAN = (
    rf"(?<![\w/.])(?P<start>{_DATE}) ?(?:-|to|until|till|through|bis|au|a|al) ?(?P<end>{_DATE})"
    rf"(?P<more>(?: ?- ?{_DATE})*)"
)
_MAY_AS_A_VERB = re.compile(r"\b(you|we|they|it|which|students|applicants) may\b(?! ?\d)")
_BUDDHIST_YEAR = re.compile(r"(?<![\d#])25[6-9]\d(?!\d)")
_PIECES = rf"""
    (?<![\d#])(?P<iso_year>{_YEAR})\s?(?:[-/.]|[年년]\s?)(?P<iso_month>1[0-2]|0?[1-9])(?:[-/.]\d\d?)?(?!\d)
  | (?<![\d#])(?P<first>\d\d?)[-/.]\s?(?P<second>\d\d?)[-/.]\s?(?P<date_year>{_YEAR}|\d\d)(?!\d)
  | (?<![\d#])(?P<short_month>1[0-2]|0?[1-9])[-/.](?P<short_year>{_YEAR})(?!\d)
  | (?<![\d#])(?P<year>{_YEAR})(?P<second_year>\s?[-/]\s?(?:{_YEAR}|\d\d)(?![\d/.-]|\s?(?:{_MONTH})))?(?!\d)
  | (?<![a-zа-я])(?P<month>{_MONTH})(?![a-zа-я])(?!(?<=may)\s(?:be|vary|start|apply|change|also|not)\b)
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
_ROUGH_MONTHS = {"Spring semester": 3, "Summer semester": 5, "Autumn semester": 9}


class Intake(NamedTuple):
    """When a listing starts. A term stands in for the month until the source says which month it is."""

    year: int | None = None
    month: int | None = None
    term: str = ""

    def __str__(self) -> str:
        return f"{MONTH_NAMES[self.month - 1] if self.month else self.term} {self.year or ''}".strip()

    @property
    def lacks_year(self) -> bool:
        """It is a month or a term alone."""
        return not self.year and bool(self.month or self.term)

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


class IntakeCell(NamedTuple):
    offered: tuple[Intake, ...] = ()
    called_off: tuple[Intake, ...] = ()
    """Those that it names only to say that they do not run. NO_INTAKE stands for a plain "Cancelled"."""


class _Mention(NamedTuple):
    """A month, a term or a year, as it stands in the text."""

    intake: Intake
    is_offered: bool = True
    is_academic_year: bool = False
    """It is written as 2028/29."""

    @property
    def is_year(self) -> bool:
        return not (self.intake.month or self.intake.term)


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


def read_intakes(text: str, calendar: Calendar = ANY_CALENDAR) -> tuple[Intake, ...]:
    """Every intake that the text offers, once each, in its order."""
    return read_intake_cell(text, calendar).offered


@lru_cache(maxsize=20_000)
def read_intake_cell(text: str, calendar: Calendar = ANY_CALENDAR) -> IntakeCell:
    if len(text) > LONGEST_VALUE:
        return IntakeCell()
    text = with_local_days(text, calendar.midnights)
    text = _BUDDHIST_YEAR.sub(lambda year: str(int(year[0]) - 543), " ".join(fold(without_footnotes(text)).split()))
    if re.fullmatch(r"(?:1[0-2]|0?[1-9])(?:\.0)?", text):
        return IntakeCell((Intake(month=int(float(text))),))
    for spelling, month in _own_terms(calendar):
        text = spelling.sub(f" {MONTH_NAMES[month - 1].lower()} ", text)
    text = _MAY_AS_A_VERB.sub(r"\1", text)
    is_monthly = bool(re.search(EVERY_MONTH, text))
    text = re.sub(_SPAN, _as_every_month if is_monthly else _as_start, text)
    mentions = _mentions(text, calendar)
    if not mentions:
        return IntakeCell(called_off=(NO_INTAKE,) if says_called_off(text) else ())
    offered_months = [each for each in mentions if each.is_offered and not each.is_year]
    if is_monthly and not offered_months and not all(each.is_year for each in mentions):
        return _every_month_but(_with_years(mentions), [each.intake.year for each in mentions if each.is_offered])
    # "All intakes except July" does not say which there are, but it does say that there are some.
    if not any(each.is_offered for each in mentions) and re.search(rf"\b(?:{EXCEPT})\b", text):
        return IntakeCell()
    dated = _with_years(mentions)
    called_off = dict.fromkeys(each.intake for each in dated if not each.is_offered)
    return IntakeCell(tuple(dict.fromkeys(each.intake for each in dated if each.is_offered)), tuple(called_off))


@lru_cache(maxsize=1)
def _pattern() -> re.Pattern[str]:
    return re.compile(_PIECES, re.VERBOSE)


def _mentions(text: str, calendar: Calendar) -> list[_Mention]:
    pieces, terms = list(_pattern().finditer(text)), dict(_term_months(calendar))
    mentions = [
        _Mention(intake, standing is Standing.OFFERED, bool(piece["second_year"]))
        for piece, standing in zip(pieces, standings(text, [piece.span() for piece in pieces]), strict=True)
        if standing is not Standing.OTHER_EVENT
        for intake in _read_piece(piece, calendar.day_first)
    ]
    return [
        each._replace(intake=Intake(each.intake.year, terms[each.intake.term])) if each.intake.term in terms else each
        for each in _without_glossed_terms(mentions, text)
    ]


def _as_start(span: re.Match[str]) -> str:
    """Two dates with a dash between them are a course's start and end. Three are a list."""
    if span["more"]:
        return span[0]
    year = re.search(_YEAR, span["end"])
    if re.search(_YEAR, span["start"]) or not year:
        return span["start"]
    first, last = _month_in(span["start"]), _month_in(span["end"])
    return f"{span['start']} {int(year[0]) - 1 if first > last > 0 else year[0]}"


def _as_every_month(span: re.Match[str]) -> str:
    """As in "monthly from March to June"."""
    first, last = _month_in(span["start"]), _month_in(span["end"])
    if not (first and last):
        return span[0]
    between = [MONTH_NAMES[(first + step) % 12].lower() for step in range((last - first) % 12 - 1)]
    return " and ".join([span["start"], *between, span["end"]])


def _month_in(text: str) -> int:
    return next((MONTHS[word] for word in re.findall(r"[^\W\d]+", text) if word in MONTHS), 0)


def _every_month_but(exceptions: list[_Mention], years: list[int | None]) -> IntakeCell:
    months = [month for month in range(1, 13) if all(each.intake.month != month for each in exceptions)]
    offered = tuple(Intake(year, month) for year in dict.fromkeys(years or [None]) for month in months)
    return IntakeCell(offered, tuple(each.intake for each in exceptions))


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


def _without_glossed_terms(mentions: list[_Mention], text: str) -> list[_Mention]:
    """In "Semester 1 (February)" the month says it all. "February, Semester 2" lists two intakes."""
    months, terms = sum(bool(each.intake.month) for each in mentions), sum(bool(each.intake.term) for each in mentions)
    glossed = months >= terms and ("(" in text or months > len(re.findall(r"[,;&]|\b(?:and|or)\b", text)))
    return [each for each in mentions if not each.intake.term] if glossed else mentions


def _with_years(mentions: list[_Mention]) -> list[_Mention]:
    """A year belongs to the months before it ("Jan, May 2027") or, if the text opens with one, to those after."""
    if all(each.is_year for each in mentions):
        return mentions
    # In "Not running in 2028; next start January 2029" the first year stands by itself.
    if any(each.is_offered for each in mentions):
        mentions = [
            each
            for at, each in enumerate(mentions)
            if each.is_offered or not each.is_year or _is_beside_a_month_that_is_off(mentions, at)
        ]
    runs = [list(dict.fromkeys(run)) for _, run in groupby(mentions, lambda each: each.is_year)]
    years_lead = runs[0][0].is_year
    dated = []
    for at, run in enumerate(runs):
        if not run[0].is_year:
            # "2028 entry: September 2028, January 2029" has a heading, and yet each month has its own year.
            leads = years_lead and not runs[-1][0].is_year
            years = runs[at - 1] if leads else runs[at + 1] if at + 1 < len(runs) else []
            dated += [each for year in years for each in _in_year(run, year, leads)] or run
    return dated


def _is_beside_a_month_that_is_off(mentions: list[_Mention], at: int) -> bool:
    return any(not (each.is_offered or each.is_year) for each in mentions[max(at - 1, 0) : at + 2])


def _in_year(run: list[_Mention], year: _Mention, year_leads: bool) -> Iterator[_Mention]:
    """A year that is written once is that of the month beside it, and the list may cross New Year."""
    months = [each.intake.month or _ROUGH_MONTHS.get(each.intake.term, 0) for each in run]
    falls = [at for at, (one, other) in enumerate(pairwise(months), 1) if one > other]
    new_year = falls[0] if len(falls) == 1 and all(months) and months[-1] < months[0] else None
    for at, each in enumerate(run):
        if year.is_academic_year:
            # July is the first month of an academic year, unless the list has already crossed New Year.
            shift = int(0 < months[at] < 7 or at >= (new_year or len(run)))
        elif new_year is None:
            shift = 0
        else:
            shift = int(at >= new_year) if year_leads else -int(at < new_year)
        if each.intake.year or not year.intake.year:
            yield each
        else:
            yield each._replace(intake=each.intake._replace(year=year.intake.year + shift))
