"""Schedules and past times as people say them: "every 2 weeks", "Mondays 06:00", "90d"."""

import re
from datetime import UTC, date, datetime, time, timedelta
from itertools import count
from typing import NamedTuple
from zoneinfo import ZoneInfo

from matching.errors import BadInput

DAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
UNITS = {
    "minute": timedelta(minutes=1),
    "hour": timedelta(hours=1),
    "day": timedelta(days=1),
    "week": timedelta(weeks=1),
    "month": timedelta(days=31),
}
SHORTHAND = {
    "hourly": "hour",
    "daily": "day",
    "nightly": "day",
    "weekly": "week",
    "fortnightly": "2 week",
    "fortnight": "2 week",
    "monthly": "month",
    "quarterly": "3 month",
    "weekday": "mon tue wed thu fri",
    "weekend": "sat sun",
    "noon": "12:00",
    "midnight": "00:00",
    "other": "2",
    "min": "minute",
    "h": "hour",
    "hr": "hour",
    "d": "day",
    "w": "week",
    **{word: str(number) for number, word in enumerate(("one", "two", "three", "four", "five", "six"), 1)},
}
FILLER = {"every", "each", "on", "at", "and", "once", "a", "an", "per"}
TIME = re.compile(r"\b(?:(\d\d?)(?:[:.](\d\d))? ?([ap])m|(\d\d?)[:.](\d\d))\b", re.ASCII)
SPAN = re.compile(r"([0-9]{1,5}) ?(m|h|d|w|minute|hour|day|week|month|year)s?")
SPAN_UNITS = (
    UNITS | {"year": timedelta(days=366)} | {unit[0]: UNITS[unit] for unit in ("minute", "hour", "day", "week")}
)
LONGEST = UNITS["month"] * 12
MAX_LENGTH = 200


class Schedule(NamedTuple):
    every: int
    unit: str
    weekdays: frozenset[int] = frozenset()
    at: time | None = None

    @property
    def interval(self) -> timedelta:
        return UNITS[self.unit] * self.every

    def next_after(self, moment: datetime, anchor: datetime, zone: ZoneInfo) -> datetime:
        """The first time after `moment`, counting intervals from `anchor`.

        Days and weeks follow the team's wall clock, so that a clock change neither repeats nor skips a turn.
        """
        if self.unit in ("minute", "hour"):
            return anchor + self.interval * ((moment - anchor) // self.interval + 1)
        start = anchor.astimezone(zone)
        days = (moment.astimezone(zone).date() + timedelta(days=offset) for offset in count())
        at = (start.time() if self.at is None else self.at).replace(fold=0)
        times = (datetime.combine(day, at, zone).astimezone(UTC) for day in days if self._falls_on(day, start.date()))
        return next(candidate for candidate in times if candidate > moment)

    def _falls_on(self, day: date, start: date) -> bool:
        if self.unit == "month":
            months = (day.year - start.year) * 12 + day.month - start.month
            return day.day == min(start.day, 28) and months % self.every == 0
        if self.unit == "day":
            return (day - start).days % self.every == 0
        weeks = ((day - start).days + start.weekday()) // 7
        return day.weekday() in (self.weekdays or {start.weekday()}) and weeks % self.every == 0


def read_schedule(text: str) -> Schedule:
    try:
        if len(text) > MAX_LENGTH:
            raise ValueError(f"it is longer than {MAX_LENGTH} characters")
        return _read(" ".join(text.lower().split()))
    except ValueError as fault:
        raise BadInput(
            f"“{text[:60]}” is not a schedule: {fault}. Try “every 2 weeks”, “daily at 7am” or “Mondays 06:00”."
        ) from None


def read_moment(text: str, now: datetime, zone: ZoneInfo) -> datetime | None:
    """A date or time, or a span such as 7d that ends now. None if it is neither."""
    try:
        if span := SPAN.fullmatch(text.strip()):
            return now - int(span[1]) * SPAN_UNITS[span[2]]
        moment = datetime.fromisoformat(text.strip().upper())
        moment = moment if moment.tzinfo else moment.replace(tzinfo=zone)
        return moment.astimezone(UTC).astimezone(zone)  # This fails for a time at the calendar's very edge.
    except (ValueError, OverflowError):
        return None


def _read(text: str) -> Schedule:
    if re.search(rf"\d\.\d+ ?({'|'.join(UNITS)})s?\b", text):
        raise ValueError("an interval must be a whole number")
    text = re.sub(r"([ap])\.m\.?", r"\1m", text)
    text = re.sub(rf"other (?={'|'.join(name[:3] for name in DAY_NAMES)})(?!month)", "other week ", text)
    if "nightly" in text and not TIME.search(text):
        text += " 02:00"
    text = re.sub(r"[a-z]+", lambda word: SHORTHAND.get(word[0].removesuffix("s"), word[0]), text)
    text = re.sub(r"\b([a-z]{3,}) ?(?:-|–|to) ?([a-z]{3,})\b", _day_range, text)
    times = [_time(found) for found in TIME.finditer(text)]
    words = [word for word in re.findall(r"[a-z]+|[0-9]+|[^\s,&]", TIME.sub(" ", text)) if word not in FILLER]
    numbers = [int(word) for word in words if word.isascii() and word.isdecimal()]
    units = [word.removesuffix("s") for word in words if word.removesuffix("s") in UNITS]
    weekdays = [day for word in words if (day := _weekday(word)) is not None]
    if len(numbers) + len(units) + len(weekdays) < len(words):
        raise ValueError("some of it is neither an interval, a weekday nor a time")
    if max(len(numbers), len(units), len(times)) > 1:
        raise ValueError("it has more than one interval or time of day")
    if numbers and not units:
        raise ValueError(f"{numbers[0]} needs a unit, or writing as a time")
    if not (units or weekdays or times):
        raise ValueError("it does not say how often")
    unit = units[0] if units else "week" if weekdays else "day"
    schedule = Schedule(numbers[0] if numbers else 1, unit, frozenset(weekdays), times[0] if times else None)
    if not 1 <= schedule.every <= LONGEST / UNITS[unit]:
        raise ValueError("the interval must be from a minute to a year")
    if (weekdays and unit != "week") or (times and unit in ("minute", "hour")):
        raise ValueError(f"{unit}s do not go with a {'weekday' if weekdays else 'time of day'}")
    return schedule


def _weekday(word: str) -> int | None:
    stem = word.removesuffix("s")
    return next((day for day, name in enumerate(DAY_NAMES) if len(stem) >= 3 and name.startswith(stem)), None)


def _day_range(found: re.Match[str]) -> str:
    first, last = _weekday(found[1]), _weekday(found[2])
    if first is None or last is None:
        return found[0]
    return " ".join(DAY_NAMES[(first + step) % 7] for step in range((last - first) % 7 + 1))


def _time(found: re.Match[str]) -> time:
    hour, minute = int(found[1] or found[4]), int(found[2] or found[5] or 0)
    if hour > (12 if found[3] else 23) or minute > 59:
        raise ValueError(f"there is no time {found[0]}")
    return time(hour % 12 + (12 if found[3] == "p" else 0) if found[3] else hour, minute)
