"""Each reviewer's queue, in a private message and on the App Home."""

import pytest

from tests.support.team import NEXT_YEAR


@pytest.fixture(autouse=True)
def findings_in_two_sources(team):
    team.catalogue_holds("MA Gone", source="southgate")
    team.site_lists({"name": "MSc Late", "intake": f"November {NEXT_YEAR}"}, source="southgate")
    team.site_lists({"name": "LLM Early", "intake": f"January {NEXT_YEAR}"}, {"name": "BSc Undated", "intake": ""})
    team.run()
    team.run("southgate")


def order(view):
    names = ("LLM Early", "MA Gone", "MSc Late", "BSc Undated")
    return sorted((name for name in names if name in view), key=view.visible.index)


def test_the_queue_shows_the_nearest_intakes_and_moves_on_after_a_decision(bot, team):
    bot.first.command("/intake queue")
    queue = bot.first.wait_for_ephemeral("4 findings")
    assert order(queue) == ["LLM Early", "MA Gone", "MSc Late"]

    bot.first.click("Confirm", queue, near="LLM Early")

    queue = bot.first.wait_for_ephemeral("3 findings")
    assert order(queue) == ["MA Gone", "MSc Late", "BSc Undated"]
    bot.first.click("Undo", queue)
    bot.first.wait_for_ephemeral("4 findings")
    assert len(bot.first.ephemerals) == 1


def test_the_queue_is_filtered_by_words_and_keeps_its_filter(bot):
    bot.first.command("/intake queue southgate new")
    queue = bot.first.wait_for_ephemeral("1 finding")
    assert order(queue) == ["MSc Late"]

    bot.first.select("All kinds", queue)

    assert order(bot.first.wait_for_ephemeral("2 findings")) == ["MA Gone", "MSc Late"]


def test_a_queue_that_is_all_snoozed_says_so(bot, team):
    bot.first.command("/intake queue deleted")

    bot.first.select("Snooze", bot.first.wait_for_ephemeral("1 finding"))

    assert "Nothing is waiting" not in bot.first.wait_for_ephemeral("You have snoozed all")


def test_home_shows_health_and_the_queue_and_snoozes_for_one_reviewer(bot, team):
    bot.first.open_home()
    assert "Every source has a recent good scrape" in bot.first.wait_for_home("4 findings")

    bot.first.select("Snooze", near="LLM Early")
    assert "LLM Early" not in bot.first.wait_for_home("Snoozed")
    bot.first.search("south")
    bot.first.select("southgate")
    assert order(bot.first.wait_for_home("queue*: 2 findings")) == ["MA Gone", "MSc Late"]
    bot.second.open_home()
    bot.second.wait_for_home("LLM Early")

    team.clock.advance(days=8)
    bot.first.open_home()
    bot.first.wait_for_home("LLM Early")


def test_alias_from_home_returns_to_home_and_a_visitor_is_told_there(bot, team):
    bot.visitor.open_home()
    bot.visitor.wait_for_home("LLM Early")
    bot.visitor.click("Confirm", near="LLM Early")
    bot.visitor.wait_for_home("Only reviewers")

    bot.first.open_home()
    bot.first.wait_for_home("MSc Late")
    bot.first.click("Alias", near="MSc Late")
    bot.first.wait_for_modal()
    bot.first.search("gone")
    bot.first.select("MA Gone")
    bot.first.submit()

    bot.first.wait_for_home("1 decision made")
    assert team.stored("MA Gone")["aliases"] == ["MSc Late"]
