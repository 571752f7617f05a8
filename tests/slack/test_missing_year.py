"""A dated catalogue never gains an undated intake: a reviewer gives the year."""

import pytest

from tests.support.team import NEXT_YEAR, course_names

pytestmark = pytest.mark.slow

LAST_YEAR = NEXT_YEAR - 2


def give_year(bot, card, year):
    bot.first.select("Give the year", card)
    bot.first.wait_for_modal("Year of the")
    bot.first.type(year, into="Year of the")
    bot.first.submit()
    bot.settle()


def test_a_new_course_has_no_confirm_and_is_added_in_the_year_given(bot, team):
    team.catalogue_holds("MSc Law")
    team.site_lists("MSc Law", {"name": "BA Welsh", "intake": "January"})
    bot.run()

    card = bot.card("The site gives no year for January")
    assert "Confirm" not in card.visible
    give_year(bot, card, f"{NEXT_YEAR}/{NEXT_YEAR % 100 + 1}")
    bot.run()

    assert (team.stored("BA Welsh")["intake_year"], team.asked()) == (NEXT_YEAR + 1, [])


def test_one_year_rolls_a_whole_group_over(bot, team):
    names = course_names(3)
    team.catalogue_holds(*({"name": name, "intake_month": 12, "intake_year": LAST_YEAR} for name in names))
    team.site_lists(*({"name": name, "intake": "December"} for name in names))
    bot.run()

    give_year(bot, bot.card("no year for December"), str(NEXT_YEAR))

    assert sorted(each["intake_year"] for each in team.active()) == [LAST_YEAR] * 3 + [NEXT_YEAR] * 3
    assert team.asked() == []


@pytest.mark.parametrize(
    ("corrections", "reason"),
    [
        ({}, "the site gives no year for December"),
        ({"intake": "soon"}, "is not a year for December"),
        ({"intake": f"May {NEXT_YEAR}"}, "is not a year for December"),
        ({"intake": str(LAST_YEAR)}, "has passed"),
    ],
)
def test_a_rollover_never_writes_a_bare_month(team, corrections, reason):
    document = {"uni": "northfield", "title": "MSc Law", "start": f"Dec {LAST_YEAR}", "live": True}
    fields = {"source": "uni", "name": "title", "intake": "start", "active": "live"}
    team.use_collection([document], fields=fields, allow_writes=True)
    team.site_lists({"name": "MSc Law", "intake": "December"})
    team.run()

    [skip] = team.decide("MSc Law", "confirm", **corrections).skipped

    assert reason in skip.reason
    assert team.collection.distinct("start") == [f"Dec {LAST_YEAR}"]
