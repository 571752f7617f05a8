"""The whole loop, through the socket: a command, a thread, buttons, the catalogue, and the next run."""

import io

import pytest
from openpyxl import load_workbook

from tests.support.site import Reply
from tests.support.team import FIRST, SECOND, course_names

pytestmark = pytest.mark.real_mongodb

STEADY = course_names(8)


@pytest.fixture(autouse=True)
def a_catalogue_that_has_fallen_behind(team):
    team.catalogue_holds(
        *STEADY,
        {"name": "Data Science MSc - Full Time", "fee": "£18,000"},
        "MA Medieval Studies",
        "MSc Cyber Resiliance",
    )
    team.site_lists(
        *STEADY,
        {"name": "MSc Data Science (Full Time)", "fee": "£18,500"},
        "LLM Maritime Trade",
        "MSc Cyber Resilience",
    )


def test_a_run_gives_one_edited_parent_with_a_workbook_and_cards_in_its_thread(bot):
    parent = bot.run()

    assert bot.slack.parents() == [parent]
    assert "4 findings to review: 1 new · 1 suggested · 1 modified · 1 deleted. 8 listings matched" in parent
    assert "✅ Read the list" in parent
    [file] = bot.slack.files()
    assert load_workbook(io.BytesIO(file.data)).sheetnames == [
        "Summary",
        "New",
        "Deleted",
        "Modified",
        "Matched",
        "Unverified",
    ]
    buttons = [label for message in bot.slack.thread(parent) for label in message.buttons]
    assert buttons == ["Confirm", "Reject", "Alias…"] * 4


@pytest.mark.slow
def test_confirm_writes_what_the_card_says_and_shows_who_decided(bot, team):
    bot.run()
    assert "Confirm sets fee to “£18,500”" in bot.card("MSc Data Science")

    for name in ("MSc Data Science", "LLM Maritime Trade", "MA Medieval Studies", "MSc Cyber Resilience"):
        card = bot.click("Confirm", name)

    assert team.stored("Data Science MSc - Full Time")["fee"] == "£18,500"
    assert team.stored("LLM Maritime Trade")["intake_month"] == 9
    assert team.stored("MA Medieval Studies")["active"] is False
    assert team.stored("MSc Cyber Resiliance")["aliases"] == ["MSc Cyber Resilience"]
    assert f"*Confirmed* by @{FIRST}" in card
    again = bot.run()
    assert "Nothing to review. 11 listings matched" in again


@pytest.mark.slow
def test_reject_changes_nothing_and_is_not_asked_again(bot, team):
    before = team.active()
    bot.run()

    for name in ("MSc Data Science", "LLM Maritime Trade", "MA Medieval Studies"):
        card = bot.click("Reject", name, bot.second)
    again = bot.run()

    assert f"*Rejected* by @{SECOND}" in card
    assert team.active() == before
    assert team.asked() == [("suggested", "MSc Cyber Resilience")]
    assert not any(message.buttons for message in bot.slack.thread(again))


@pytest.mark.slow
def test_rejecting_a_suggestion_leaves_a_new_and_a_deleted_listing(bot, team):
    bot.run()

    card = bot.click("Reject", "MSc Cyber Resilience")

    assert "it is not “MSc Cyber Resiliance”" in card
    assert {("new", "MSc Cyber Resilience"), ("deleted", "MSc Cyber Resiliance")} < set(team.asked())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("card", "typed", "chosen"),
    [("LLM Maritime Trade", "mediev", "MA Medieval Studies"), ("MA Medieval Studies", "marit", "LLM Maritime Trade")],
)
def test_alias_searches_the_source_and_settles_both_halves(bot, team, card, typed, chosen):
    team.catalogue_holds("MA Medieval Latin", source="elsewhere")
    bot.run()

    bot.click("Alias", card)
    bot.first.wait_for_modal()
    assert bot.first.search(typed).options == [chosen]
    bot.first.select(chosen)
    bot.first.submit()
    bot.settle()

    assert team.stored("MA Medieval Studies")["aliases"] == ["LLM Maritime Trade"]
    assert all("*Aliased* by" in bot.card(name) for name in (card, chosen))
    assert "2 findings to review: 1 suggested · 1 modified" in bot.run()


@pytest.mark.slow
def test_undo_restores_the_catalogue_and_reopens_the_card(bot, team):
    before = team.active()
    bot.run()
    bot.click("Confirm", "MSc Data Science")

    card = bot.click("Undo", "MSc Data Science", bot.second)

    assert team.active() == before
    assert f"*Undone* by @{SECOND}" in card
    bot.click("Confirm", "MSc Data Science")
    assert team.stored("Data Science MSc - Full Time")["fee"] == "£18,500"


def test_a_failed_scrape_reports_its_cause_and_deletes_nothing(bot, team):
    before = team.active()
    team.university["/northfield/"] = Reply("Gone", 404)

    parent = bot.run()

    assert "failed" in parent and "404" in parent and "❌ Read the list" in parent
    assert bot.slack.thread(parent) == []
    assert (team.active(), team.asked()) == (before, [])


@pytest.mark.slow
def test_a_sharp_drop_is_held_until_a_reviewer_accepts_it(bot, team):
    team.site_lists(*STEADY[:3])
    held = bot.run()
    assert "held" in held and team.asked() == []

    bot.first.click("Accept the drop", held)
    bot.slack.wait_for_message("8 deleted")

    assert len(team.asked()) == 8
    assert len(team.active()) == 11
