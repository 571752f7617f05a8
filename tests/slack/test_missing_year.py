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


def first_course_in_january(team):
    team.site_lists({"name": "BA Welsh", "intake": "January"})
    team.run()
    return team.finding("BA Welsh")


def test_a_sources_first_document_goes_by_the_rest_of_the_catalogue(team):
    team.catalogue_holds("MA Latin", source="southgate")
    finding = first_course_in_january(team)

    assert "gives no year for January" in team.decide(finding, "confirm").skipped[0].reason
    team.decide(finding, "confirm", intake=str(NEXT_YEAR))
    assert (team.stored("BA Welsh")["intake_year"], team.asked()) == (NEXT_YEAR, [])


@pytest.mark.parametrize("others", [[], [{"name": "MA Latin", "intake_year": None}]])
def test_a_catalogue_with_no_years_takes_a_month_alone(team, others):
    for other in others:
        team.catalogue_holds(other, source="southgate")
    team.decide(first_course_in_january(team), "confirm")

    assert (team.stored("BA Welsh")["intake_month"], team.asked()) == (1, [])


@pytest.mark.parametrize("runs_again", [False, True])
def test_a_card_from_before_the_catalogue_had_years_writes_no_bare_month(team, runs_again):
    finding = first_course_in_january(team)
    team.catalogue_holds("MA Latin", source="southgate")
    if runs_again:
        team.run()
    else:
        team.decide(finding, "confirm")

    assert team.finding("BA Welsh").result.needs_year and len(team.active()) == 1


@pytest.mark.parametrize(("start", "needs_year"), [(f"Sep {NEXT_YEAR}", True), ("September", False)])
def test_the_teams_own_collection_shows_its_habit_inside_arrays(team, start, needs_year):
    document = {"uni": "southgate", "title": "MA Latin", "intakes": [{"start": start, "open": True}]}
    fields = {"source": "uni", "name": "title", "intake": "intakes.start", "active": "intakes.open"}
    team.use_collection([document], each="intakes", fields=fields, allow_writes=True)

    assert first_course_in_january(team).result.needs_year is needs_year


def test_an_empty_collection_goes_by_its_mapping(team):
    fields = {"source": "uni", "name": "title", "intake_month": "month", "intake_year": "year", "active": "live"}
    team.use_collection(fields=fields, allow_writes=True)

    assert first_course_in_january(team).result.needs_year
