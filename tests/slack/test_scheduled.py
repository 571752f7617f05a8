"""What the channel hears of work that nobody asked for, and of `run all`."""

from datetime import UTC, datetime

import pytest

from tests.support.faults import limit
from tests.support.operations import Gate, statuses, steady_source
from tests.support.site import Reply
from tests.support.team import NEXT_YEAR, SECOND, SOURCE


@pytest.fixture(autouse=True)
def early_on_a_tuesday(team):
    """Far from midnight and from the digest."""
    team.clock.set(datetime.fromisocalendar(NEXT_YEAR, 2, 2).replace(hour=1, tzinfo=UTC))


def wait_for_runs(bot, count):
    bot.slack.wait_for(lambda: bot.database.runs.count_documents({}) >= count, f"{count} runs", timeout=60)
    bot.settle()


@pytest.mark.slow
def test_quiet_runs_share_one_message_a_day(bot, team):
    for name in ("a", "b", "c"):
        steady_source(team, name)
        team.add_source(name, every="daily")
    wait_for_runs(bot, 3)
    [today] = bot.slack.messages()
    assert "3 scheduled runs with nothing new" in today

    team.clock.advance(days=1, minutes=5)
    wait_for_runs(bot, 6)

    assert ["3 scheduled runs" in message for message in bot.slack.messages()] == [True, True]


def test_a_finding_gets_one_thread_in_the_sources_own_channel_and_its_owner_is_told(bot, team):
    steady_source(team)
    team.site_lists("MSc Law", "MA Dance")
    team.add_source(every="daily", channel=bot.slack.add_channel("C0OWN"), owner=SECOND)
    wait_for_runs(bot, 1)
    team.clock.advance(days=1, minutes=5)
    wait_for_runs(bot, 2)

    thread, quiet = bot.slack.parents("C0OWN")
    assert "✅ Read the list" in thread and f"@{SECOND}" in thread.pings
    assert "MA Dance" in bot.slack.thread(thread)[1] and "nothing new to review" in quiet
    assert bot.slack.messages(bot.slack.channel) == []


@pytest.mark.slow
@limit("scheduled threads an hour", 2)
def test_sources_that_fall_due_together_get_only_so_many_threads(bot, team):
    for runs, name in enumerate("abcd", 1):
        team.site_lists("MSc Law", source=name)
        team.add_source(name, every="daily")
        wait_for_runs(bot, runs)

    *threads, shared = bot.slack.parents()
    assert len(threads) == 2
    assert "c: 1 finding" in shared and "d: 1 finding" in shared and shared.buttons == ["Open the queue"]
    assert len(team.findings()) == 4


@pytest.mark.slow
def test_a_failing_source_alerts_once_and_again_on_recovery(bot, team):
    steady_source(team)
    team.university[f"/{SOURCE}/"] = Reply("Gone", 404)
    team.add_source(every="weekly")
    for runs in (1, 2):
        wait_for_runs(bot, runs)
        team.clock.advance(minutes=65)
    wait_for_runs(bot, 3)
    team.site_lists("MSc Law")
    team.clock.advance(hours=5)
    wait_for_runs(bot, 4)

    alert, rolling, recovery = bot.slack.messages()
    assert "❌ Read the list" in alert and "404" in alert and "Retry" in alert.buttons
    assert "2 scheduled runs" in rolling and "recovered" in recovery


@pytest.mark.slow
def test_a_recovery_seen_first_in_a_terminal_is_still_announced(bot, team):
    steady_source(team)
    team.university[f"/{SOURCE}/"] = Reply("Gone", 404)
    team.add_source(every="daily")
    wait_for_runs(bot, 1)
    team.site_lists("MSc Law")

    team.run()
    team.clock.advance(days=1, minutes=5)

    bot.slack.wait_for_message("recovered")


def test_run_all_gives_one_summary_with_progress_and_then_its_cards(bot, team):
    for name in ("broken", "changed", "slow"):
        steady_source(team, name)
    team.university["/broken/"] = Reply("Gone", 404)
    team.site_lists("MSc Law", "MA Dance", source="changed")
    gate = Gate(team, "slow", ["MSc Law", "BA Welsh"])

    bot.first.command("/intake run all")
    summary = bot.slack.wait_for_message("2 of 3 done")
    gate.open()
    bot.settle()

    [cards] = bot.slack.thread(summary)
    assert bot.slack.parents() == [summary] and "3 of 3 done" in summary and "*broken* failed" in summary
    assert "MA Dance" in cards and "BA Welsh" in cards


def test_the_cancel_button_stops_a_run(bot, team):
    steady_source(team)
    gate = Gate(team)
    bot.first.command(f"/intake run {SOURCE}")
    parent = bot.slack.wait_for_message("running")

    bot.second.click("Cancel", parent)
    bot.slack.wait_for(lambda: team.database.runs.find_one({"cancelled_by": SECOND}))
    gate.open()
    bot.settle()

    assert f"cancelled by @{SECOND}" in parent and statuses(team) == ["cancelled"]


def test_the_digest_goes_out_by_itself_with_trouble_first_a_chart_and_a_workbook(team, local_slack):
    steady_source(team)
    with team.serving(local_slack):
        local_slack.wait_for(lambda: team.database.meta.find_one({"_id": "last_digest"}))
    team.clock.advance(days=7)

    with team.serving(local_slack) as bot:
        local_slack.wait_for(local_slack.files)
        bot.settle()

    [digest] = local_slack.parents()
    assert "Nothing ran" in digest and "No recent good scrape: 1 of 1" in digest
    assert "data_visualization" in [block["type"] for block in digest.blocks]
    assert local_slack.thread(digest)[0].files[0].name.endswith(".xlsx") and local_slack.refused == []


def test_the_digest_arrives_though_its_chart_is_refused_and_its_file_is_not_ready(team, local_slack):
    local_slack.rules.charts = False
    local_slack.fail("files.completeUploadExternal", status=429, retry_after=600)

    with team.serving(local_slack) as bot:
        bot.first.command("/intake digest")
        digest = local_slack.wait_for_message("Intake digest")

    assert "0 findings" in digest and "data_visualization" not in [block["type"] for block in digest.blocks]


def test_status_tells_of_a_channel_that_refuses_scheduled_messages(team, local_slack):
    steady_source(team, every="daily", channel=local_slack.add_channel("C0SHUT", is_member=False))

    with team.serving(local_slack) as bot:
        wait_for_runs(bot, 1)
        bot.first.command("/intake status")

        assert "not_in_channel" in bot.first.wait_for_ephemeral("Slack refused a message")
