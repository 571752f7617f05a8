"""What people type after /intake, and who may do what."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.slack.local import manifest_scopes
from tests.support.team import FIRST, SECOND, VISITOR

FOR_ANYONE = (
    "coverage",
    "report",
    "run",
    "status",
    "queue",
    "why",
    "history",
    "approvals",
    "sources",
    "digest",
    "help",
)
FOR_REVIEWERS = ("add", "onboard", "edit", "handover", "schedule", "pause", "resume", "cancel", "upload", "apply")


def test_a_command_is_read_as_it_was_meant(bot, team):
    team.add_source("southgate")
    meant = {
        "run northfield": "northfield",
        "  RUN\u00a0“King’s College”  ": "King’s College",
        "run King's College": "King's College",
        "run 'Film &amp; TV'": "Film & TV",
        "run <http://a.example|a.example>": "a.example",
    }
    for typed, name in meant.items():
        assert f"no source called “{name}”" in bot.first.answer_to(f"/intake {typed}")
    assert "Here is what I can do" in bot.first.answer_to("/intake")


@pytest.mark.parametrize(
    ("typed", "meant"), [("<{0}?a=1&amp;b=2|the list>", "?a=1&b=2"), ("{0}?region=uk&copy=2", "?region=uk&copy=2")]
)
def test_an_address_is_fetched_as_it_was_meant(bot, team, typed, meant):
    bot.first.command("/intake add " + typed.format(team.university.url("/list")))

    assert bot.slack.wait_for(lambda: team.university.paths)[0] == f"/list{meant}"


def test_any_text_gets_an_answer_and_no_error(bot):
    @settings(derandomize=True, max_examples=60, deadline=None)
    @given(st.sampled_from(["", "run "]), st.text(st.characters(codec="utf-8") | st.sampled_from("<>|&;'\"“” :/htp")))
    def check(word, text):
        assert "unexpected" not in bot.first.answer_to(f"/intake {word}{text}")

    check()


def test_the_doctor_asks_for_each_scope_of_the_manifest(team, local_slack):
    local_slack.rules.scopes.clear()

    report = team.intake("doctor", status=2, INTAKE_REVIEWERS="S0TEAM", **local_slack.env).out

    lacking = next(line for line in report.splitlines() if "lacks" in line)
    assert re.findall(r"commands|\w+:\w+", lacking) == manifest_scopes()


def test_an_unknown_command_gets_help_and_a_bare_one_its_usage(bot):
    bot.visitor.command("/intake frobnicate <!channel>")
    shown = bot.visitor.wait_for_ephemeral("I don't know “frobnicate”")
    assert set(re.findall(r"/intake (\w+)", shown.visible)) == {*FOR_ANYONE, *FOR_REVIEWERS}

    bot.visitor.command("/intake why")
    bot.visitor.wait_for_ephemeral("/intake why NAME")
    assert bot.slack.messages() == []


def test_an_unknown_source_is_met_with_the_nearest(bot, team):
    team.add_source("northfield")
    team.add_source("southgate")

    bot.first.command("/intake run nortfeld")

    assert "southgate" not in bot.first.wait_for_ephemeral("Did you mean “northfield”?")


def test_a_source_with_spaces_is_scheduled_paused_and_resumed(bot, team):
    team.site_lists("MSc Law", source="King's College")
    team.run("King's College")

    bot.first.command("/intake schedule “king’s college” Mondays 06:00")
    bot.first.wait_for_ephemeral("Mondays 06:00 · next")
    bot.first.command("/intake pause King's College")
    bot.first.wait_for_ephemeral("paused")
    paused = team.source("King's College")
    bot.first.command("/intake resume King's College")
    bot.first.wait_for_ephemeral("resumed")
    bot.first.command("/intake schedule King's College whenever")
    bot.first.wait_for_ephemeral("is not a schedule")

    state = team.source("King's College")
    assert (paused.paused, state.paused) == (True, False)
    assert (state.next_run_at.weekday(), state.next_run_at.hour) == (0, 6)


def test_why_history_and_status_answer_privately(bot, team):
    team.catalogue_holds({"name": "Data Science MSc - Full Time", "fee": "1"})
    team.site_lists({"name": "MSc Data Science (Full Time)", "fee": "2"})
    team.run()
    team.decide("MSc Data Science (Full Time)", "confirm")

    bot.visitor.command("/intake why data science msc full time")
    assert "Confirmed by" in bot.visitor.wait_for_ephemeral("full-time msc data science")
    bot.visitor.command("/intake status")
    bot.visitor.wait_for_ephemeral("Every source has a recent good scrape")
    bot.second.command("/intake history")
    bot.second.click("Undo", bot.second.wait_for_ephemeral("fee 1 → 2"))

    bot.second.wait_for_ephemeral("1 decision undone")
    assert team.stored("Data Science MSc - Full Time")["fee"] == "1"


@pytest.mark.slow
def test_only_reviewers_decide_or_change_sources(bot, team):
    team.site_lists("MSc Law")
    bot.run()
    card = bot.card("MSc Law")

    for label in ("Confirm", "Reject", "Alias"):
        bot.visitor.click(label, card)
    for name in FOR_REVIEWERS:
        bot.visitor.command(f"/intake {name} northfield")
    bot.slack.wait_for(lambda: len(bot.visitor.ephemerals) == 3 + len(FOR_REVIEWERS))

    assert all(f"Only reviewers can do that: @{FIRST}, @{SECOND}" in told for told in bot.visitor.ephemerals)
    assert (team.active(), team.asked(), bot.visitor.modal) == ([], [("new", "MSc Law")], None)
    assert "Confirm" in card.buttons


def test_with_no_reviewers_nobody_decides_and_the_setting_is_named(team, local_slack):
    team.site_lists("MSc Law")
    with team.serving(local_slack, INTAKE_REVIEWERS="") as bot:
        bot.run()
        bot.click("Confirm", "MSc Law")
        bot.first.wait_for_ephemeral("INTAKE_REVIEWERS")
    assert team.active() == []


def test_a_user_group_decides_unless_slack_cannot_list_it(team, local_slack):
    team.site_lists("MSc Law")
    with team.serving(local_slack, INTAKE_REVIEWERS="S0TEAM") as bot:
        local_slack.add_group("S0TEAM", [VISITOR])
        bot.run()
        local_slack.fail("usergroups.list", "internal_error")
        bot.click("Confirm", "MSc Law", bot.visitor)
        bot.visitor.wait_for_ephemeral("try again")
        assert team.active() == []

        bot.click("Confirm", "MSc Law", bot.visitor)
        local_slack.wait_for(team.active)


def test_someone_from_another_workspace_can_do_nothing(team, local_slack):
    team.site_lists("MSc Law")
    with team.serving(local_slack) as bot:
        guest = local_slack.user("U0GUEST", team="T0OTHER")
        bot.run()
        guest.click("Confirm", bot.card("MSc Law"))
        guest.command("/intake run northfield")
        guest.command("/intake queue")
        local_slack.wait_for(lambda: len(guest.ephemerals) == 3)

    assert all("answers only to its reviewers, and to people of the workspace" in told for told in guest.ephemerals)
    assert (team.active(), len(local_slack.parents())) == ([], 1)


@pytest.mark.slow
@pytest.mark.parametrize("listed", [FIRST, "S0TEAM"])
def test_on_enterprise_grid_a_reviewer_decides_whichever_workspace_their_click_names(team, local_slack, listed):
    team.catalogue_holds("MSc Law", "MA Medieval Studies")
    team.site_lists("MSc Law", "LLM Maritime Trade")
    local_slack.add_group("S0TEAM", [FIRST])
    reviewer = local_slack.user(FIRST, also_in="T0SISTER")
    with team.serving(local_slack, INTAKE_REVIEWERS=listed) as bot:
        bot.run()
        reviewer.click("Alias", bot.card("LLM Maritime Trade"), near="LLM Maritime Trade")
        reviewer.wait_for_modal()
        reviewer.search("mediev")
        reviewer.select("MA Medieval Studies")
        reviewer.submit()

        local_slack.wait_for(lambda: team.stored("MA Medieval Studies")["aliases"] == ["LLM Maritime Trade"])


def test_on_enterprise_grid_a_colleague_can_filter_their_queue_but_not_decide(bot, team):
    team.site_lists("MSc Law")
    team.run()
    colleague = bot.slack.user(VISITOR, also_in="T0SISTER")
    colleague.command("/intake queue")

    colleague.click("Confirm", colleague.wait_for_ephemeral("MSc Law"))
    colleague.wait_for_ephemeral("Only reviewers")
    colleague.select("Deleted", colleague.wait_for_ephemeral("MSc Law"))

    colleague.wait_for_ephemeral("Nothing is waiting")
    assert team.active() == []


def test_a_word_like_no_source_is_met_with_the_queues_filters_and_no_guess(bot, team):
    team.add_source("northfield")

    bot.first.command("/intake queue nonsense")

    told = bot.first.wait_for_ephemeral("no source called “nonsense”")
    assert "Did you mean" not in told
    assert "cautions" in told and "fee" in told
