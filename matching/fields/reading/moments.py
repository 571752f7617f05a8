"""The day that a moment stands for. Databases and APIs give a day as its local midnight, and often in UTC."""

import re
from calendar import SUNDAY
from collections.abc import Collection
from datetime import UTC, date, datetime, time, timedelta

from matching.fields.field import Calendar

# Midnight in India and in central Europe. Hardly anything is set for these times in UTC.
_PLAIN_MIDNIGHTS = frozenset((time(18, 30), time(22), time(23)))
_MOMENT = re.compile(
    r"""\\?/?Date\((?P<milliseconds>\d{12,13})(?P<offset>[+-]\d{4})?\)\\?/?
      | \A(?P<count>[1-3]\d{9}(?:\d{3})?)(?:\.0+)?\Z
      | (?P<iso>\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?)\s?(?:Z|UTC|GMT|\+00(?::?00)?)(?![\w:+-])
      | (?P<in_words>(?:[A-Z][a-z]{2},\s)?\d\d?\s[A-Z][a-z]{2}\s\d{4}\s\d\d:\d\d:\d\d\s(?:GMT|UTC|\+0000))""",
    re.VERBOSE,
)


def with_local_days(text: str, midnights: frozenset[time] = frozenset()) -> str:
    """The text with a day, such as 2028-09-01, in place of each moment in UTC and each count of seconds since 1970."""

    def as_day(found: re.Match[str]) -> str:
        moment = _moment(found)
        if not moment:
            return found[0]
        if found["offset"] and moment.utcoffset():
            return moment.date().isoformat()
        # The last afternoon of a month is sign enough by itself.
        own = local_midnights([moment], ()) if _is_last_of_month(moment) else frozenset()
        return stored_day(moment, Calendar(midnights=midnights | own)).isoformat()

    return _MOMENT.sub(as_day, text)


def midnights_in(starts: Collection[str]) -> frozenset[time]:
    """What `local_midnights` makes of a list's start dates as text."""
    moments = (_moment(found) for text in starts for found in _MOMENT.finditer(text))
    return local_midnights(list(filter(None, moments)), ())


def stored_day(moment: datetime, calendar: Calendar) -> date:
    moment = moment.astimezone(UTC)
    is_midnight = moment.time() in _PLAIN_MIDNIGHTS | calendar.midnights and moment.date() < date.max
    return moment.date() + timedelta(days=1) if is_midnight else moment.date()


def local_midnights(starts: Collection[datetime], others: Collection[datetime]) -> frozenset[time]:
    """The further times of day that are local midnights, going by a source's start dates and its other dates."""
    # Midnight in UTC is what this program writes, so it says nothing of the team's own habit.
    starts, others = ({each.astimezone(UTC) for each in side if each.time() != time()} for side in (starts, others))
    times = {each.time() for each in (*starts, *others)}
    possible = {each for each in times if each.hour >= 11 and not (each.minute % 15 or each.second or each.microsecond)}
    return frozenset(each for each in possible if _is_midnight(each, starts, others))


def _moment(found: re.Match[str]) -> datetime | None:
    """None for an impossible one."""
    from email.utils import parsedate_to_datetime  # It brings in sockets, which would slow every command's start.

    try:
        if count := found["milliseconds"] or found["count"]:
            zone = datetime.strptime(found["offset"] or "+0000", "%z").tzinfo
            return datetime.fromtimestamp(int(count) / (1000 if len(count) > 10 else 1), zone)
        moment = datetime.fromisoformat(found["iso"]) if found["iso"] else parsedate_to_datetime(found["in_words"])
    except ValueError:
        return None
    return moment.replace(tzinfo=UTC)


def _is_midnight(at: time, starts: set[datetime], others: set[datetime]) -> bool:
    near_starts, near_others = ([each for each in side if _is_near(each.time(), at)] for side in (starts, others))
    # A collection that keeps real times of day has them all round the clock.
    if 0 < len(near_starts) * 2 <= len(starts):
        return False
    # Courses start on the 1st or on a Monday, and not on the day before.
    if near_starts:
        eves = sum(_is_last_of_month(each) or each.weekday() == SUNDAY for each in near_starts)
        # Noon is also a common way to keep a date safe from time zones, so one value does not settle it.
        return eves * 2 > len(near_starts) and eves > (1 if at.hour < 13 else 0)
    # A deadline does fall on a month's last day, but on the 15th or the 30th far more often than on the day before.
    eves = sum(each.day in (14, 29) for each in near_others)
    return eves > sum(each.day in (1, 15) for each in near_others) and eves * 4 >= len(near_others)


def _is_near(one: time, other: time) -> bool:
    """Summer time moves midnight by an hour."""
    return abs(one.hour - other.hour) <= 1 and (one.minute, one.second) == (other.minute, other.second)


def _is_last_of_month(moment: datetime) -> bool:
    return moment.date() < date.max and (moment + timedelta(days=1)).day == 1
