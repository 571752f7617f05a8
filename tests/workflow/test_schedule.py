from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.faults import refused
from tests.support.schedules import longest_gap, next_turn

LONDON = ZoneInfo("Europe/London")
WEDNESDAY = datetime(2027, 1, 6, 15, 0, tzinfo=LONDON)


def turns(words, start, count):
    moments = [start.astimezone(UTC)]
    for _ in range(count):
        moments.append(next_turn(words, moments[-1], LONDON))
    return [f"{moment.astimezone(LONDON):%a %d %b %H:%M}" for moment in moments[1:]]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("Mondays 06:00", ["Mon 11 Jan 06:00", "Mon 18 Jan 06:00"]),
        ("every Sunday at 6.30pm", ["Sun 10 Jan 18:30", "Sun 17 Jan 18:30"]),
        ("Tues, Thurs & Sat 12am", ["Thu 07 Jan 00:00", "Sat 09 Jan 00:00"]),
        ("fri-mon at noon", ["Fri 08 Jan 12:00", "Sat 09 Jan 12:00"]),
        ("weekdays 7 am", ["Thu 07 Jan 07:00", "Fri 08 Jan 07:00", "Mon 11 Jan 07:00"]),
        ("every 2 weeks", ["Wed 20 Jan 15:00", "Wed 03 Feb 15:00"]),
        ("every other Friday", ["Fri 08 Jan 15:00", "Fri 22 Jan 15:00"]),
        ("every other month", ["Sat 06 Mar 15:00"]),
        ("7 days", ["Wed 13 Jan 15:00"]),
        ("7d", ["Wed 13 Jan 15:00"]),
        ("daily at 7 a.m.", ["Thu 07 Jan 07:00"]),
        (" Every\u00a0Day ", ["Thu 07 Jan 15:00"]),
        ("nightly", ["Thu 07 Jan 02:00"]),
        ("nightly at 23:00", ["Wed 06 Jan 23:00"]),
        ("every 90 mins", ["Wed 06 Jan 16:30"]),
        ("once a month", ["Sat 06 Feb 15:00", "Sat 06 Mar 15:00"]),
    ],
)
def test_a_schedule_falls_when_its_words_say(words, expected):
    assert turns(words, WEDNESDAY, len(expected)) == expected


@pytest.mark.parametrize(
    "words",
    [
        *("", "soon", "7", "0 days", "-1 days", "1.5 days", "1.25 days", "Mondays 25:00", "0 6 * * 1", "13 months"),
        *("hourly on Monday", "daily 06:00 18:00", "twice a week", "٣ days", "9" * 150 + " days", "day " * 100),
    ],
)
def test_what_is_not_plainly_one_schedule_is_refused_with_examples(words):
    with refused(r"is not a schedule: .* Try “every 2 weeks”"):
        next_turn(words, WEDNESDAY, LONDON)


def test_a_time_that_the_autumn_change_repeats_comes_once():
    start = datetime(2026, 10, 24, 12, tzinfo=LONDON)
    assert turns("daily 01:30", start, 2) == ["Sun 25 Oct 01:30", "Mon 26 Oct 01:30"]


def test_a_time_that_the_spring_change_skips_still_comes():
    start = datetime(2027, 3, 27, 12, tzinfo=LONDON)
    assert turns("daily 01:30", start, 2) == ["Sun 28 Mar 02:30", "Mon 29 Mar 01:30"]


def test_a_monthly_schedule_misses_no_short_month():
    assert turns("monthly", datetime(2027, 1, 31, 9, tzinfo=LONDON), 2) == ["Sun 28 Feb 09:00", "Sun 28 Mar 09:00"]


WORD = st.sampled_from(
    [
        "monday",
        "tuesday",
        "wednesday",
        "thursday",
        "friday",
        "saturday",
        "sunday",
        "minute",
        "hour",
        "day",
        "week",
        "month",
        "min",
        "h",
        "hr",
        "d",
        "w",
        "hourly",
        "daily",
        "nightly",
        "weekly",
        "fortnightly",
        "fortnight",
        "monthly",
        "quarterly",
        "weekday",
        "weekend",
        "noon",
        "midnight",
        "other",
        "one",
        "two",
        "six",
        "every",
        "each",
        "on",
        "at",
        "and",
        "once",
        "a",
        "an",
        "per",
        "2",
        "12",
        "400",
        "1:30",
        "7pm",
        "-",
        ",",
    ]
)
MOMENT = st.datetimes(datetime(2020, 1, 1), datetime(2040, 1, 1), timezones=st.just(UTC))  # noqa: DTZ001
ZONE = st.sampled_from(["Europe/London", "America/Santiago", "Australia/Lord_Howe", "Pacific/Kiritimati"]).map(ZoneInfo)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(WORD, min_size=1, max_size=4).map(" ".join) | st.text(max_size=30), MOMENT, st.integers(0, 10**8), ZONE)
def test_any_text_is_refused_or_gives_a_next_turn_within_its_interval(text, anchor, seconds, zone):
    if not (gap := longest_gap(text)):
        return
    moment = anchor + timedelta(seconds=seconds)

    turn = next_turn(text, moment, zone, anchor)

    assert moment < turn <= moment + gap + timedelta(hours=2)
    assert next_turn(text, turn - timedelta(microseconds=1), zone, anchor) == turn
