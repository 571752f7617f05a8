"""Dates: read from text, and written as a collection writes them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from matching.fields.field import Field, Kind, Offering, Scalar, StoredForm, Units, Value, as_text
from matching.fields.kinds.quantity import span_of
from matching.fields.months import MONTH_NAMES, MONTHS
from matching.fields.reading.intakes import Intake
from matching.fields.reading.moments import stored_day, with_local_days
from matching.fields.reading.years import clauses_for, first_intake, intake_in
from matching.fields.vocabulary import fold_in_place
from matching.text import fold, without_footnotes

if TYPE_CHECKING:
    from matching.model.table import ListingTable

NUMERIC_DATE = re.compile(r"(?<![\d#./-])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
FORMATS = (
    *("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%d-%b-%Y"),
    *("%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y", "%A %d %B %Y", "%A, %d %B %Y", "%a %d %b %Y"),
)
SHORTEST_LEAD, LONGEST_LEAD = -1, 13
"""How many months before its intake a deadline may be."""
LEEWAY = 2

_TIME = re.compile(r"t?\b\d\d?:\d\d(?::\d\d)?|(?<=\d)t\d\d:\d\d\S*|\b\d\d?(?:\.\d\d)? ?[ap]\.?m\b")
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_DATES = re.compile(
    rf"""(?<!\d)(?P<iso_year>20\d\d)\s?[-/.年년]\s?(?P<iso_month>1[0-2]|0?[1-9])(?!\d)
        (?:\s?[-/.月월]\s?(?P<iso_day>{_DAY})(?!\d))?
      | (?<![\d./-])(?P<first>\d\d?)[-/.]\s?(?P<second>\d\d?)[-/.]\s?(?P<numeric_year>20\d\d|\d\d)(?!\d)
      | (?:(?<!\d)(?P<day_before>{_DAY})(?:st|nd|rd|th|er)?\.?[\s-]*(?:of\s|de\s)?)?
        (?<![^\W\d])(?P<month>{"|".join(MONTHS)})(?![^\W\d])(?!\s(?:be|vary|apply|change|close|also|not)\b)\.?
        (?(day_before)|(?:\s(?P<day_after>{_DAY})(?:st|nd|rd|th)?(?!\d))?)
        (?:,?[\s-]*(?:de\s)?(?P<year>20\d\d)|-(?P<short_year>\d\d))?(?!\d)""",
    re.VERBOSE,
)
_CLOSES = re.compile(r"\b(?:clos(?:e|es|ing)|deadline|due|apply by|until)\b")
_OPENS = re.compile(r"\b(?:open(?:s|ed|ing)?|starts?|begins?)(?: on| from| date| in)?:? $")
_FORMERLY = re.compile(r"\b(?:was|previously|formerly|originally|instead of|(?:extended|moved) from|updated):? $")
_WORDED_DATE = re.compile(r"(?is)(?P<label>\D*(?:\b(?:by|until|deadline|closes?|on)|:) )?(?P<date>.*)")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")
_IS_AN_INTAKE = re.compile(r" (?:entry|intake|start)\b")
_ROLLING = re.compile(
    r"\b(?:rolling|ongoing|continuous|any ?time|all year|year[- ]round|no (?:fixed |set )?deadline)\b"
)


class Day(NamedTuple):
    """A part that is not stated is 0."""

    year: int
    month: int
    day: int
    is_ambiguous: bool = False
    """It is written as 03/04/2027, and nothing says that the day comes first."""

    def fits(self, other: "Day") -> bool:
        """Whether both can be one date, given that either may say less than the other."""
        if self.is_ambiguous != other.is_ambiguous and self[:3] == (other.year, other.day, other.month):
            return True
        return all(ours == theirs or not (ours and theirs) for ours, theirs in zip(self[:3], other[:3], strict=True))

    def as_date(self) -> date | None:
        try:
            return None if self.is_ambiguous else date(*self[:3])
        except ValueError:
            return None


Days = tuple[Day, ...]
"""In the order written. There are none where applications are rolling."""


class Date(Kind[Days]):
    name = "date"
    has_dates = belongs_to_an_intake = True

    def for_source(self, field: Field, stored: "ListingTable", site: "ListingTable") -> Field:
        return replace(field, usual_units=cache(lambda: Units(span=_usual_leads(field, stored))))

    def part_for(self, wording: str, offering: Offering) -> str:
        return clauses_for(wording, offering)

    def read(self, field: Field, wording: str) -> Days | None:
        return _read_days(wording, field.calendar.day_first)

    def key(self, meaning: Days) -> str:
        return " ".join(sorted(f"{day.year}-{day.month}-{day.day}" for day in meaning)) or "rolling"

    def is_change(self, field: Field, old: Value[Days] | None, new: Value[Days], offering: Offering) -> bool:
        if old is None or len(old.meaning) != len(new.meaning):
            return True
        # "30 June" does not bear out the 30 June of another year's intake.
        if not any(day.year for day in new.meaning) and self.doubt(field, None, old, offering):
            return True
        return not all(any(day.fits(stored) for stored in old.meaning) for day in new.meaning)

    def describe_change(self, field: Field, old: str, new: str) -> str:
        """By its shift, so that different dates which have moved alike form a group."""
        before, after = (_only_date(self.read(field, wording) or ()) for wording in (old, new))
        if not (before and after):
            return super().describe_change(field, old, new)
        return f"{field.noun} moved {_shift(before, after)} {'later' if after > before else 'earlier'}"

    def doubt(self, field: Field, old: Value[Days] | None, new: Value[Days], offering: Offering) -> str:
        """A date is taken for a deadline, unless the catalogue shows that the field's dates fall elsewhere."""
        leads = _leads(new.meaning, intake_in(offering))
        if not leads or any(SHORTEST_LEAD <= lead <= LONGEST_LEAD for lead in leads):
            return ""
        usual = field.usual_units().span
        is_usual = usual and any(usual[0] - LEEWAY <= lead <= usual[1] + LEEWAY for lead in leads)
        return "" if is_usual else f"the {field.noun} does not fit its intake"

    def write(self, field: Field, value: Value[Days], form: StoredForm, offering: Offering) -> object:
        day = _only_date(value.meaning)
        if day and isinstance(form.example, datetime):
            # The collection's time of day is kept, whether that is 23:59 or a local midnight.
            return form.example + (day - stored_day(form.example, field.calendar))
        if day and isinstance(form.example, str) and (written := _written_like(day, form.example, form.others)):
            return written
        return as_text(_date_alone(value), form)

    def wording_of(self, field: Field, stored: Scalar) -> str:
        if not isinstance(stored, datetime):
            return super().wording_of(field, stored)
        day = stored_day(stored, field.calendar)
        return f"{day.day} {MONTH_NAMES[day.month - 1]} {day.year}"

    def as_cell(self, value: Value[Days]) -> date | None:
        return _only_date(value.meaning) if _DATES.fullmatch(fold(value.wording)) else None


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """What a list itself shows: one 15/09/2027 settles every 03/04/2027 beside it."""
    dates = [found for text in texts for found in NUMERIC_DATE.findall(text)]
    day_first = any(int(first) > 12 for first, _, _, _ in dates)
    month_first = any(int(second) > 12 for _, _, second, _ in dates)
    if day_first != month_first:
        return day_first
    # Nobody who writes dates with points puts the month first.
    return True if not month_first and all(mark == "." for _, mark, _, _ in dates) else None


def with_iso_dates(text: str, day_first: bool | None) -> str:
    """Raises ValueError for a date that is impossible, or could be read in two ways."""
    return NUMERIC_DATE.sub(lambda found: _iso_date(found, day_first), text)


def without_ambiguity(text: str, day_first: bool) -> str:
    """Only the dates that could be read in two ways are rewritten."""

    def settled(found: re.Match[str]) -> str:
        is_ambiguous = _numeric_day(int(found[1]), int(found[3]), int(found[4]), None).is_ambiguous
        return _iso_date(found, day_first) if is_ambiguous and found[2] != "." else found[0]

    return NUMERIC_DATE.sub(settled, text)


def _iso_date(found: re.Match[str], day_first: bool | None) -> str:
    first, second, year = int(found[1]), int(found[3]), int(found[4])
    day = _numeric_day(first, second, year, day_first)
    if day.is_ambiguous:
        raise ValueError(
            f"{found[0]} could be in {MONTH_NAMES[second - 1]} or in {MONTH_NAMES[first - 1]}, and the other dates "
            "do not settle it. Say which with --day-first or --month-first."
        )
    if not (real := day.as_date()):
        raise ValueError(f"{found[0]} is not a date: it would be day {day.day} of month {day.month}.")
    return real.isoformat()


def _numeric_day(first: int, second: int, year: int, day_first: bool | None) -> Day:
    is_ambiguous = day_first is None and first != second and 0 < first <= 12 and 0 < second <= 12
    is_month_first = day_first is False or (day_first is None and second > 12)
    day, month = (second, first) if is_month_first else (first, second)
    return Day(year if year > 99 else 2000 + year, month, day, is_ambiguous)


@lru_cache(maxsize=20_000)
def _read_days(wording: str, day_first: bool | None) -> Days | None:
    text = _TIME.sub(" ", " ".join(fold(without_footnotes(with_local_days(wording))).split()))
    days = tuple(dict.fromkeys(_day_of(found, day_first) for found in _without_asides(text)))
    return days or (() if _ROLLING.search(text) else None)


def _without_asides(text: str) -> list[re.Match[str]]:
    """Beside a deadline there may stand its former date, the day that applications open, or the intake it is for."""
    dates, has_closing = list(_DATES.finditer(text)), bool(_CLOSES.search(text))
    kept = []
    for found in dates:
        before = text[max(found.start() - 30, 0) : found.start()]
        is_opening = has_closing and _OPENS.search(before)
        if not (is_opening or _FORMERLY.search(before) or _IS_AN_INTAKE.match(text, found.end())):
            kept.append(found)
    return kept or dates


def _day_of(found: re.Match[str], day_first: bool | None) -> Day:
    if found["iso_year"]:
        return Day(int(found["iso_year"]), int(found["iso_month"]), int(found["iso_day"] or 0))
    if found["first"]:
        first, second = int(found["first"]), int(found["second"])
        # A date that can be read in only one way is read so, whatever the source usually does.
        order = None if max(first, second) > 12 else True if "." in found[0] and day_first is None else day_first
        return _numeric_day(first, second, int(found["numeric_year"]), order)
    year = int(found["year"] or 0) or (2000 + int(found["short_year"]) if found["short_year"] else 0)
    return Day(year, MONTHS[found["month"]], int(found["day_before"] or found["day_after"] or 0))


def _only_date(days: Days) -> date | None:
    return days[0].as_date() if len(days) == 1 else None


def _shift(before: date, after: date) -> str:
    days = abs((after - before).days)
    # A deadline that keeps its weekday moves by 364 or 371 days.
    years, slip = round(days / 365.25), abs(days - 365.25 * round(days / 365.25))
    if years and slip < 7:
        return "a year" if years == 1 else f"{years} years"
    months = abs(12 * (after.year - before.year) + after.month - before.month)
    if before.day == after.day or all((day + timedelta(days=1)).day == 1 for day in (before, after)):
        return "a month" if months == 1 else f"{months} months"
    return "a day" if days == 1 else f"{days} days"


def _leads(days: Days, intake: Intake) -> list[float]:
    """How many months before the intake each date is. An intake with no month may be at either end of its year."""
    if not intake.year:
        return []
    starts = [intake.year * 12 + month for month in ([intake.month] if intake.month else [1, 12])]
    return [start - day.year * 12 - day.month for start in starts for day in days if day.year and not day.is_ambiguous]


def _usual_leads(field: Field, stored: "ListingTable") -> tuple[float, ...]:
    leads: list[float] = []
    pairs = Counter(zip(stored.value(field.name).cells(), stored.part("intake").cells(), strict=True))
    for (wording, intake), count in pairs.items():
        if value := field.read(wording):
            leads += _leads(value.meaning, first_intake(intake))[:1] * count
    return span_of(leads, is_trusted=True)


def _date_alone(value: Value[Days]) -> str:
    """The site's own spelling of its one date. Several dates need the words that tell them apart."""
    if len(value.meaning) != 1:
        return value.wording
    spellings = (value.wording[slice(*found.span())] for found in _DATES.finditer(fold_in_place(value.wording)))
    return next((each.rstrip(".") for each in spellings if _read_days(each, None) == value.meaning), value.wording)


def _written_like(day: date, example: str, others: Sequence[object]) -> str | None:
    """The date in the example's format. The other documents say which that is, where it fits several."""
    parts = _WORDED_DATE.fullmatch(example)
    assert parts
    plain = _ORDINAL.sub("", parts["date"])
    formats = [each for each in FORMATS if _has_format(plain, each)]
    for other in others:
        formats = [each for each in formats if _has_format(other, each)] or formats
    # "May" fits a short month and a long one, and either will do. Two orders of day and month will not.
    if not formats or {"%d/%m/%Y", "%m/%d/%Y"} <= set(formats):
        return None
    written = day.strftime(formats[0])
    if " " in written:
        written = re.sub(r"\b0(?=\d\b)", "", written)
    if plain != parts["date"]:
        ending = "th" if 4 <= day.day <= 20 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
        written = re.sub(r"\b\d\d?\b", f"{day.day}{ending}", written, count=1)
    return (parts["label"] or "") + written


def _has_format(stored: object, date_format: str) -> bool:
    try:
        return isinstance(stored, str) and bool(datetime.strptime(stored, date_format))  # noqa: DTZ007
    except ValueError:
        return False
