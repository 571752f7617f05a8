"""Turns a sheet's dates, months and years into intake text that reads one way only."""

import re
from collections.abc import Collection
from datetime import date, timedelta

from matching.fields.kinds.date import NUMERIC_DATE, day_comes_first, with_iso_dates
from matching.fields.months import MONTH_NAMES, MONTHS, SEASONS
from matching.fields.reading.intakes import read_intakes
from matching.fields.reading.moments import with_local_days
from matching.fields.vocabulary import year_in
from matching.text import fold

_YEAR = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)")
_ABOUT_INTAKES = ("intake", "intakes", "entry", "start", "starts", "starting", "semester", "term", "and", "in")
# A date from 2000 to 2100 that lost its format.
_SERIALS = range(36_526, 73_051)


def day_order(own: Collection[str], whole_list: Collection[str]) -> bool | None:
    """Whether the day comes first in one field's dates. If they do not show it, the list's other dates may."""
    for texts in (own, whole_list):
        # Dates with points are always day first, so they say nothing of the others.
        telling = [found[0] for text in texts for found in NUMERIC_DATE.finditer(text) if found[2] != "."]
        if telling and (order := day_comes_first(telling)) is not None:
            return order
        if not telling:
            return day_comes_first(own)
    return None


def counted_from_1900(text: str) -> str:
    """A date that lost its format in a workbook whose days count from 1904, as any other workbook would hold it."""
    serial = re.fullmatch(r"([3-7]\d{4})(\.\d+)?", text)
    return str(int(serial[1]) + (date(1904, 1, 1) - date(1899, 12, 30)).days) if serial else text


def intake_text(start: str, year: str, day_first: bool | None) -> str:
    """Raises ValueError for a date that is impossible, or could be read in two ways."""
    start = with_local_days(start)
    if number := re.fullmatch(r"(\d{1,13})(\.0+)?", start):
        start = _from_number(int(number[1]))
    start = with_iso_dates(start, day_first)
    year = year.removesuffix(".0")
    if start and re.fullmatch(r"[2-9]\d", year):
        year = f"20{year}"
    return f"{start} {year}".strip() if _YEAR.search(year) and not _YEAR.search(start) else start


def is_only_intakes(text: str) -> bool:
    """As "September 2027 intake" is. "Summer School" is not, and nor is a term with no year."""
    words = set(re.findall(r"[^\W\d]+", fold(text))).difference(MONTHS, SEASONS, _ABOUT_INTAKES)
    return not words and any(intake.month or intake.year for intake in read_intakes(text))


def intake_of_tab(name: str) -> str:
    """The intake that a sheet's name gives, or nothing. A tab has no days, so "Sep 27" is September 2027."""
    name = re.sub(r"(?<=[^\W\d])[ '-]*([2-4]\d)$", r" 20\1", name.replace("_", " ").strip())
    intakes = read_intakes(name)
    if any(intake.month or intake.term for intake in intakes):
        return ", ".join(map(str, intakes))
    return year_in(name) if intakes else ""


def _from_number(number: int) -> str:
    if 1 <= number <= 12:
        return MONTH_NAMES[number - 1]
    if _YEAR.fullmatch(str(number)):
        return str(number)
    if text := _counted_date(number):
        return text
    raise ValueError(f'the intake {number} is not a month, a year or a date. Correct it, or use --column "intake=…".')


def _counted_date(number: int) -> str | None:
    if compact := re.fullmatch(r"(20\d\d)(0[1-9]|1[0-2])([0-3]\d)?", str(number)):
        return "-".join(filter(None, compact.groups()))
    return (date(1899, 12, 30) + timedelta(days=number)).isoformat() if number in _SERIALS else None


def date_text(text: str, day_first: bool | None) -> str:
    """A date field's cell. Raises ValueError as `intake_text` does."""
    text = with_local_days(text)
    number = re.fullmatch(r"(\d{5,13})(\.\d+)?", text)
    return (number and _counted_date(int(number[1]))) or with_iso_dates(text, day_first)
