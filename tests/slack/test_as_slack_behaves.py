"""Where Slack itself is particular: cleared menus, channels' names, the allowance for user groups, and ids."""

import pytest

from tests.support.faults import limit, refused
from tests.support.team import FIRST, SOURCE, VISITOR

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("menu", ["filter_source", "filter_kind", "filter_caution"])
def test_clearing_a_filter_shows_everything_again(bot, team, menu):
    for source in (SOURCE, "southgate"):
        team.site_lists("MSc Law", source=source)
        team.run(source)
    typed = {"filter_source": SOURCE, "filter_kind": "deleted", "filter_caution": "cautions"}[menu]
    queue = bot.first.answer_to(f"/intake queue {typed}")
    assert "2 findings" not in queue

    [action_id] = [each["action_id"] for row in queue.blocks for each in row.get("elements", ()) if menu in str(each)]
    bot.first.clear(queue, into=action_id)

    bot.first.wait_for_ephemeral("2 findings")


@pytest.mark.parametrize("name", ["#fees", "fees", "Fees-Team"])
def test_a_source_must_give_its_channels_id(team, name):
    with refused("give its id"):
        team.add_source(channel=name)
    assert team.source_names() == []


def test_a_channel_that_was_stored_by_name_gets_its_workbook_and_its_redraws(team, local_slack):
    channel = local_slack.add_channel("C0FEES")
    team.site_lists("MSc Law")
    team.add_source(every="daily")
    team.database.sources.update_one({}, {"$set": {"channel": "#c0fees"}})

    with team.serving(local_slack) as bot:
        card = local_slack.wait_for_message("MSc Law", channel)
        bot.first.click("Confirm", card)
        local_slack.wait_for(lambda: "Confirmed" in card, "the card to be redrawn")

    assert len(local_slack.files()) == 1 and local_slack.refused == []


def test_one_call_serves_every_group_and_its_answer_outlasts_a_refusal(team, local_slack):
    for number in range(25):
        team.add_source(f"source {number}", owner=f"S0OWNERS{number}")
        local_slack.add_group(f"S0OWNERS{number}", [FIRST])
    local_slack.add_group("S0TEAM", [VISITOR])
    team.site_lists("MSc Law", "MA Art")

    with team.serving(local_slack, INTAKE_REVIEWERS="S0TEAM") as bot:
        bot.run()
        bot.visitor.answer_to("/intake queue")
        assert len(local_slack.calls("usergroups.list")) == 1

        local_slack.fail("usergroups.list", status=429, retry_after=60)
        with limit("seconds that a group's members are fresh", 0):
            for name in ("MSc Law", "MA Art"):
                bot.click("Confirm", name, bot.visitor)

    assert len(team.active()) == 2 and len(local_slack.calls("usergroups.list")) == 2


@pytest.mark.parametrize("owner", ["UK", "SALES", "UG2027", "SCHOLARSHIPS"])
def test_an_owner_in_capitals_is_a_name_and_leaves_the_source_in_every_queue(bot, team, owner):
    team.site_lists("MSc Law")
    team.add_source(owner=owner)
    team.run()

    assert "MSc Law" in bot.first.answer_to("/intake queue")
    assert f"owner {owner}" in bot.first.answer_to("/intake sources")
