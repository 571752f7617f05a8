"""Turns a sheet's dates, months and years into intake text that reads one way only."""

import re
from collections.abc import Iterable
from datetime import date, timedelta

from matching.fields.months import MONTH_NAMES

_NUMERIC_DATE = re.compile(r"(?<![\d#./-])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_YEAR = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)")
# A date that lost its format: (its range from 2000 to 2100, the day it counts from, counts a day).
_DAY_COUNTS = (
    (range(36_526, 73_051), date(1899, 12, 30), 1),
    (range(946_684_800, 4_102_444_800), date(1970, 1, 1), 86_400),
    (range(946_684_800_000, 4_102_444_800_000), date(1970, 1, 1), 86_400_000),
)


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """What the column itself shows: one 15/09/2027 settles every 03/04/2027 beside it."""
    dates = [found for text in texts for found in _NUMERIC_DATE.findall(text)]
    day_first = any(int(first) > 12 for first, _, _, _ in dates)
    month_first = any(int(second) > 12 for _, _, second, _ in dates)
    if day_first != month_first:
        return day_first
    # Nobody who writes dates with points puts the month first.
    return True if not month_first and all(mark == "." for _, mark, _, _ in dates) else None


def intake_text(start: str, year: str, day_first: bool | None) -> str:
    """Raises ValueError for a date that is impossible, or could be read in two ways."""
    if number := re.fullmatch(r"(\d{1,13})(\.0+)?", start):
        start = _from_number(int(number[1]))
    start = _NUMERIC_DATE.sub(lambda found: _iso_date(found, day_first), start)
    year = year.removesuffix(".0")
    if start and re.fullmatch(r"[2-9]\d", year):
        year = f"20{year}"
    return f"{start} {year}".strip() if _YEAR.search(year) and not _YEAR.search(start) else start


def _from_number(number: int) -> str:
    if 1 <= number <= 12:
        return MONTH_NAMES[number - 1]
    if _YEAR.fullmatch(str(number)):
        return str(number)
    if compact := re.fullmatch(r"(20\d\d)(0[1-9]|1[0-2])([0-3]\d)?", str(number)):
        return "-".join(filter(None, compact.groups()))
    for counts, origin, a_day in _DAY_COUNTS:
        if number in counts:
            return (origin + timedelta(days=number // a_day)).isoformat()
    raise ValueError(f'the intake {number} is not a month, a year or a date. Correct it, or use --column "intake=…".')


def _iso_date(found: re.Match[str], day_first: bool | None) -> str:
    first, second, year = int(found[1]), int(found[3]), int(found[4])
    if day_first is None and first != second and max(first, second) <= 12 and min(first, second) > 0:
        raise ValueError(
            f"{found[0]} could be in {MONTH_NAMES[second - 1]} or in {MONTH_NAMES[first - 1]}, and the other dates "
            "do not settle it. Say which with --day-first or --month-first."
        )
    day, month = (first, second) if day_first or (day_first is None and first > 12) else (second, first)
    try:
        return date(year if year > 99 else 2000 + year, month, day).isoformat()
    except ValueError:
        raise ValueError(f"{found[0]} is not a date: it would be day {day} of month {month}.") from None
