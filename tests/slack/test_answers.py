"""Cards for changed values, cautions, and the answers behind a card's menu."""

import json

import pytest

from tests.support.team import SOURCE, course_names

pytestmark = pytest.mark.slow

NAMES = course_names(12)


def priced(*fees):
    fees = [*fees, *[20_000] * len(NAMES)]
    return [{"name": name, "fee": f"£{fee:,}"} for name, fee in zip(NAMES, fees, strict=False)]


def confirm_buttons(message):
    elements = (element for block in message.blocks if block["type"] == "actions" for element in block["elements"])
    return [each for each in elements if each.get("text", {}).get("text", "").startswith("Confirm")]


def test_routine_rises_share_a_card_and_a_caution_comes_first_and_asks(bot, team):
    team.catalogue_holds(*priced())
    team.site_lists(*priced(20_400, 20_600, 20_800, 21_000, 21_200, 0, 23_000))

    bot.run()

    cards = bot.card("5 fees rose by 2% to 6%")
    assert "Median: " in cards and "£20,000 → £20,800 (*+4.0%*)" in cards
    assert cards.visible.index("Caution") < cards.visible.index("5 fees rose") < cards.visible.index("+15.0%")
    doubtful, routine, larger = confirm_buttons(cards)
    assert ("confirm" in doubtful, "style" in doubtful) == (True, False)
    assert routine["style"] == larger["style"] == "primary"

    bot.click("Confirm all 5", "5 fees rose")
    assert [name for _, name in team.asked()] == NAMES[5:7]


def test_the_cards_in_json_are_the_ones_that_slack_shows(bot, team):
    team.catalogue_holds(*priced(), "MA Latin")
    team.site_lists(*priced(20_400, 20_600, 0, 0, 19_000, 19_500, 23_000), "BA Welsh")

    cards = team.json("run", SOURCE)["cards"]
    bot.first.open_home()

    home = bot.first.wait_for_home("Your queue")
    assert len(confirm_buttons(home)) == len(cards) == 6
    places = [home.visible.index(card["title"].split(": ")[-1]) for card in cards]
    assert places[0] == min(places)
    assert (cards[0]["title"], cards[0]["fields"], bool(cards[0]["caution"])) == ("2 fees fell to 0", ["fee"], True)


def test_a_corrected_value_is_written_and_the_sites_is_not_asked_about_again(bot, team):
    team.catalogue_holds(*priced())
    team.site_lists(*priced(2_100))
    bot.run()

    bot.first.select("Correct a value", bot.card("Caution"))
    bot.first.wait_for_modal("What you type")
    bot.first.type("£21,000", into="Fee")
    bot.first.type("A digit is missing on the site", into="Reason")
    bot.first.submit()
    bot.settle()
    bot.run()

    assert (team.stored(NAMES[0])["fee"], team.asked()) == ("£21,000", [])
    assert "A digit is missing on the site" in team.intake("history", "--json").out


def test_a_correction_that_cannot_be_read_writes_nothing(bot, team):
    team.catalogue_holds(*priced())
    team.site_lists(*priced(2_100))
    bot.run()

    bot.first.select("Correct a value", bot.card("Caution"))
    bot.first.wait_for_modal("What you type")
    bot.first.type("see website", into="Fee")
    bot.first.submit()

    bot.first.wait_for_ephemeral("cannot be read as a fee")
    assert team.stored(NAMES[0])["fee"] == "£20,000"


def test_the_sites_name_can_become_the_courses_own_and_undo_gives_the_old_one_back(bot, team):
    team.catalogue_holds("MSc Data Science")
    team.site_lists("MSc Data Sciences")
    bot.run()
    before = team.active()

    bot.first.select("Use the site's name", bot.card("Suggested match"))
    bot.first.wait_for_modal("keeps the old name as an alias")
    bot.first.submit()
    bot.settle()

    assert (team.stored("MSc Data Sciences")["aliases"], team.asked()) == (["MSc Data Science"], [])
    bot.click("Undo", "Renamed")
    assert team.active() == before


def test_a_group_can_be_rejected_with_a_reason_that_stays_text(bot, team):
    team.catalogue_holds(*priced())
    team.site_lists(*priced(20_400, 20_600))
    bot.run()

    bot.first.select("Answer with a reason", bot.card("2 fees rose"))
    bot.first.wait_for_modal("Reason")
    bot.first.select("Reject")
    bot.first.type("Next year's, says <!channel>", into="Reason")
    bot.first.submit()
    bot.settle()
    bot.first.command("/intake history")

    history = bot.first.wait_for_ephemeral("Next year's, says")
    assert "<!channel>" not in json.dumps(history.blocks)
    assert (team.asked(), team.stored(NAMES[0])["fee"]) == ([], "£20,000")


def test_a_field_can_be_left_untracked_for_one_source_until_that_is_undone(bot, team):
    for source in (SOURCE, "southfield"):
        team.catalogue_holds(*priced(), source=source)
        team.site_lists(*priced(20_400, 20_600), source=source)
    team.run("southfield")
    bot.run()

    bot.first.select("Stop tracking the fee", bot.card("2 fees rose"))
    bot.first.wait_for_modal("no longer be compared")
    bot.first.submit()
    bot.settle()
    bot.run()
    assert {finding.source for finding in team.findings()} == {"southfield"}

    bot.first.command(f"/intake sources {SOURCE}")
    bot.first.click("Undo", bot.first.wait_for_ephemeral("no longer tracked"))
    bot.settle()
    assert len(team.findings()) == 4


def test_undoing_an_alias_offers_to_undo_what_was_confirmed_through_it(bot, team):
    team.catalogue_holds({"name": "MA Film", "fee": "£18,000"})
    team.site_lists({"name": "Moving Pictures", "fee": "£18,500"})
    bot.run()
    before = team.active()
    [new] = [finding for finding in team.findings() if finding.kind == "new"]
    team.decide(new, "alias", "MA Film")
    team.decide("Moving Pictures", "confirm")
    bot.settle()

    bot.first.command("/intake history Moving Pictures")
    bot.first.click("Undo", bot.first.wait_for_ephemeral("Aliased"), near="Aliased")
    offer = bot.first.wait_for_ephemeral("1 later decision rested on that")
    assert "£18,500" in offer
    bot.first.click("Undo these too", offer)
    bot.settle()

    assert team.active() == before
