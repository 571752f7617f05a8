"""Through the socket: racing clicks, two processes, and processes that are killed."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext

import pytest

from tests.support.mortal import assert_killed, start_mortal
from tests.support.team import FIRST, NEXT_YEAR, SECOND, course_names

pytestmark = pytest.mark.slow


@contextmanager
def another_process(team, slack):
    process = team.start("serve", **slack.env)
    try:
        slack.wait_for(lambda: slack.connections == 2, "the second process", timeout=120)
        yield
    finally:
        process.kill()
        process.communicate()


def outcomes(slack):
    """On a slow database, a person first hears that their click is not recorded yet."""
    return [told for told in slack.ephemerals() if "not recorded yet" not in told]


def list_next_years(team, count):
    names = course_names(count)
    team.catalogue_holds(*({"name": name, "fee": "£18,000", "blurb": name} for name in names))
    fees = ["£18,000"] * 10 + ["£19,000"] * (count - 10)
    intake = f"September {NEXT_YEAR + 1}"
    team.site_lists(*({"name": name, "intake": intake, "fee": fee} for name, fee in zip(names, fees, strict=True)))


@pytest.mark.real_mongodb
@pytest.mark.parametrize("processes", [1, 2])
def test_fifty_racing_clicks_give_one_write_and_the_losers_learn_who_won(bot, team, processes):
    team.site_lists("MSc Law")
    bot.run()
    card, slack = bot.card("MSc Law").snapshot(), bot.slack
    slack.rules.ack_seconds = 60  # A busy machine is not what this is about.

    with another_process(team, slack) if processes == 2 else nullcontext(), ThreadPoolExecutor(50) as pool:
        people = [(bot.first, bot.second)[n // 2 % 2].via(n % processes) for n in range(50)]
        list(pool.map(lambda person: person.click("Confirm", card), people))
        slack.wait_for(lambda: len(outcomes(slack)) >= 49, "49 replies", timeout=120)
        bot.settle()

    [decision] = team.database.decisions.find()
    assert team.collection.count_documents({}) == 1
    assert decision["by"] in (FIRST, SECOND)
    assert [told.visible for told in outcomes(slack) if f"already confirmed by @{decision['by']}" not in told] == []


def test_a_300_course_rollover_takes_a_few_messages_and_one_click(bot, team):
    list_next_years(team, 300)
    last_year = team.active()
    bot.run()
    assert len(bot.slack.messages()) <= 4
    assert "290" in bot.card("moved from September")

    bot.click("Confirm", "moved from September")
    bot.slack.wait_for_message("*Confirmed* by")

    assert team.active()[:300] == last_year
    assert len(team.collection.distinct("blurb", {"intake_year": NEXT_YEAR + 1})) == 300 == len(team.active()) - 300
    assert len(bot.slack.messages()) <= 4
    assert team.asked() == []


@pytest.mark.real_mongodb
def test_one_click_is_carried_out_once_by_processes_that_are_killed_one_after_another(team, local_slack):
    list_next_years(team, 20)
    with team.serving(local_slack) as bot:
        bot.run()
        card = bot.card("moved from September")
    local_slack.wait_for(lambda: not local_slack.connections, "the socket to close")

    first = start_mortal(team, "batches", "serve", **local_slack.env)
    try:
        local_slack.wait_for(lambda: local_slack.connections, "the first process", timeout=120)
        bot.first.click("Confirm", card)
    finally:
        assert_killed(first)
    steps = [team.database.batches.find_one()["state"]]
    for collection in ("decisions", "listings", "findings"):
        assert_killed(start_mortal(team, collection, "serve", **local_slack.env))
        steps.append(team.database.batches.find_one()["state"])
    assert steps == ["requested", "requested", "planned", "written"]

    with team.serving(local_slack) as bot:
        bot.settle()

    assert team.collection.count_documents({"intake_year": NEXT_YEAR + 1}) == 20
    assert team.database.decisions.count_documents({"state": "standing"}) == team.database.decisions.count_documents({})
    assert f"*Confirmed* by @{FIRST}" in card
    assert team.asked() == []
