"""Setting up sources and handing over sheets, without leaving Slack."""

import io

import pytest
from openpyxl import load_workbook

from tests.support.site import course_list
from tests.support.team import FIRST, SEPTEMBER, course_names


@pytest.mark.slow
def test_add_previews_a_detected_source_and_saves_it_on_approval(bot, team):
    team.university["/study/"] = course_list([{"name": name, "url": "#"} for name in course_names(14)])

    bot.first.command(f"/intake add <{team.university.url('/study/')}>")
    modal = bot.first.wait_for_modal("14 listings found")
    assert modal.visible.count("• ") == 5
    assert team.source_names() == []
    bot.first.submit()

    bot.first.wait_for_modal("Saved")
    [state] = map(team.source, team.source_names())
    assert state.changed_by == FIRST
    assert team.run(state.id).counts["new"] == 14


def test_add_cannot_reach_a_private_address_that_is_not_allowed(team, local_slack):
    with team.serving(local_slack, INTAKE_ALLOW_HOSTS="") as bot:
        bot.first.command(f"/intake add {team.university.url('/study/')}")
        bot.first.wait_for_modal("INTAKE_ALLOW_HOSTS")
    assert team.university.requests == []


def test_a_source_is_edited_and_tested_before_it_is_saved(bot, team):
    team.site_lists("MSc Law")
    broken, renamed = team.source_file(item="li.gone"), team.source_file().replace("name: northfield", "name: other")
    bot.first.command("/intake edit northfield")
    bot.first.wait_for_modal("Source file")

    bot.first.type(broken)
    bot.first.click("Test")
    bot.first.wait_for_modal("0 listings found")
    for text, complaint in ((team.source_file(delay="soon"), "delay"), (renamed, "keep it as “northfield”")):
        bot.first.type(text)
        bot.first.submit()
        bot.slack.wait_for(lambda complaint=complaint: "⚠️" in bot.first.modal and complaint in bot.first.modal)
    assert "li.course" in team.source("northfield").text
    bot.first.type(team.source_file(delay=2))
    bot.first.submit()

    bot.first.wait_for_modal("Saved")
    assert "delay: 2" in team.source("northfield").text


@pytest.mark.slow
def test_a_sheet_is_taken_as_a_sources_latest_list(bot, team):
    team.add_source()
    team.catalogue_holds("MSc Law")

    bot.first.command("/intake upload northfield")
    bot.first.wait_for_modal()
    bot.first.attach("list.csv", f"Course title;Start date\nLaw MSc;{SEPTEMBER}\nMA Art;{SEPTEMBER}\n".encode("utf-16"))
    bot.first.submit()

    bot.slack.wait_for_message("1 finding to review: 1 new. 1 listing matched")
    assert team.university.requests == []


def test_an_ambiguous_sheet_is_explained_and_runs_nothing(bot, team):
    team.add_source()
    bot.first.command("/intake upload northfield")
    bot.first.wait_for_modal()

    bot.first.attach("list.csv", b"name,intake\nMSc Law,03/04/2031\n")
    bot.first.submit()

    bot.first.wait_for_modal("03/04/2031")
    assert team.database.runs.count_documents({}) == 0


@pytest.mark.slow
def test_a_workbook_is_previewed_applied_and_undone_as_one(bot, team):
    team.site_lists("MSc Law", "MA Art", "BSc Maths")
    bot.run()
    book, saved = load_workbook(io.BytesIO(bot.slack.files()[0].data)), io.BytesIO()
    header, *rows = book["New"].iter_rows()
    decision = [cell.value for cell in header].index("Decision")
    for row in rows[:2]:
        row[decision].value = "confirm"
    book.save(saved)

    bot.second.command("/intake apply")
    bot.second.wait_for_modal()
    bot.second.attach("northfield.xlsx", saved.getvalue())
    bot.second.submit()
    bot.second.wait_for_modal("Confirm 2 new")
    assert team.active() == []
    bot.second.submit()
    bot.second.wait_for_modal("2 decisions made")
    assert len(team.active()) == 2
    bot.second.click("Undo")

    bot.second.wait_for_modal("2 decisions undone")
    assert team.active() == []


def test_an_untouched_editor_is_tested_and_saved_though_slack_reports_it_empty(bot, team):
    bot.slack.rules.untouched_fields = "empty"
    team.site_lists("MSc Law")
    bot.first.command("/intake edit northfield")
    bot.first.wait_for_modal("Source file")

    bot.first.type(team.source_file(delay=0.01))
    bot.first.click("Test")
    bot.first.wait_for_modal("1 listing found")
    bot.first.submit()

    bot.first.wait_for_modal("Saved")
    assert "delay: 0.01" in team.source("northfield").text


@pytest.mark.slow
def test_a_slow_acknowledgement_does_not_cover_the_outcome(bot, team):
    team.add_source()
    bot.first.command("/intake edit northfield")
    bot.first.wait_for_modal("Source file")
    bot.slack.rules.ack_travel_seconds = 1

    bot.first.submit()

    assert "Working" not in bot.first.wait_for_modal("Saved")
