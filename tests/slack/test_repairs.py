"""From a failed run to a good one, after a redesign."""

import pytest

from tests.support.courses import make_courses, show
from tests.support.site import Reply
from tests.support.team import FIRST, SEPTEMBER, SOURCE

pytestmark = pytest.mark.slow

COURSES = make_courses()
CARD = "<div class='tile'><h2><a href='{link}'>{name}</a></h2><p>Starts: " + SEPTEMBER + "</p>%s</div>"
FEES = "<p>UK: £{home}</p><p>International: £{fee}</p>"


def redesign(team, courses=COURSES, fees=FEES):
    show(team.university, courses, item=CARD % fees, around="<div>{}</div>", at=f"/{SOURCE}/")


@pytest.fixture
def watched(team):
    """A source that has had a good run."""
    team.site_lists(*({"name": course.name, "fee": f"£{course.fee:,}"} for course in COURSES))
    team.catalogue_holds(*({"name": course.name, "fee": course.fee} for course in COURSES))
    team.add_source(owner="U0OWNER", synonyms={"mgmt": "management"})
    assert team.run().status == "ok"
    return team.source().text


def test_two_clicks_mend_a_redesigned_source_and_a_third_restores_it(watched, bot, team):
    redesign(team)

    failed = bot.run()
    assert "A mended source finds 16 of 16 courses. A trial of 16 courses: 16 agree" in failed
    assert team.source().text == watched
    bot.first.click("Compare…", failed)
    modal = bot.first.wait_for_modal("Last good scrape")
    assert "Fee: agrees with 16 of 16" in modal.visible.replace("*", "")
    assert "item:" not in modal.visible
    bot.first.submit()

    bot.slack.wait_for_message("Nothing to review. 16 listings matched")
    bot.settle()
    assert (team.source().owner, team.source().changed_by) == ("U0OWNER", FIRST)
    assert "mgmt: management" in team.source().text
    assert "Compare…" not in failed

    bot.second.command(f"/intake sources {SOURCE}")
    bot.second.click("Restore", bot.second.wait_for_ephemeral("latest change"))
    bot.slack.wait_for(lambda: team.source().text == watched)


def test_an_offer_that_was_stored_without_a_trial_can_be_accepted(watched, bot, team):
    redesign(team)
    failed = bot.run()
    later_fields = ("repair.earlier", "repair.offer.trial", "repair.offer.questions")
    team.database.sources.update_many({}, {"$unset": dict.fromkeys(later_fields, "")})

    bot.first.click("Compare…", failed)
    assert "trial" not in bot.first.wait_for_modal("Accept and run")
    bot.first.submit()

    bot.slack.wait_for_message("16 listings matched")


def test_only_a_reviewer_may_accept_and_only_once(watched, bot, team):
    redesign(team)
    failed = bot.run()

    bot.visitor.click("Compare…", failed)
    bot.visitor.wait_for_ephemeral("Only reviewers")
    for reviewer in (bot.first, bot.second):
        reviewer.click("Compare…", failed)
        reviewer.wait_for_modal("Last good scrape")
    bot.first.submit()
    bot.first.wait_for_modal("is mended")
    bot.second.submit()

    bot.second.wait_for_modal("no longer stands")
    assert team.source().earlier_text == watched


def test_a_fee_that_is_no_longer_shown_is_said_to_be_lost_and_holds_no_run(watched, bot, team):
    redesign(team, fees="")

    failed = bot.run()
    assert "It cannot read the fee" in failed
    bot.first.click("Compare…", failed)
    bot.first.wait_for_modal("left out")
    bot.first.submit()

    bot.slack.wait_for_message("16 listings matched")


@pytest.mark.parametrize("answer", [Reply("No", 403), "<html><title>Just a moment...</title></html>"])
def test_a_site_that_turns_us_away_gets_no_offer_and_no_further_request(watched, bot, team, answer):
    team.university[f"/{SOURCE}/"] = answer
    team.university.requests.clear()

    assert "mended" not in bot.run()
    assert team.university.paths == [f"/{SOURCE}/"]


def test_courses_that_have_really_gone_are_no_redesign(watched, bot, team):
    team.site_lists(*({"name": course.name, "fee": f"£{course.fee:,}"} for course in COURSES[:6]))

    held = bot.run()

    assert "held" in held
    assert "Compare…" not in held


def test_scheduled_retries_do_not_learn_the_site_again(watched, team, local_slack):
    redesign(team)
    team.add_source(every="1 day")
    team.clock.advance(days=1, minutes=1)
    with team.serving(local_slack) as bot:
        alert = bot.slack.wait_for_message("A mended source finds")
        bot.settle()
        team.university.requests.clear()

        team.clock.advance(minutes=20)
        bot.slack.wait_for(lambda: team.source().failures == 2)
        bot.settle()

        assert team.university.paths == [f"/{SOURCE}/"]
        assert "Compare…" in alert


def test_add_learns_from_the_listings_of_the_name_that_is_given(bot, team):
    team.catalogue_holds(*({"name": course.name, "fee": course.home_fee} for course in COURSES[2:]), source="Two Words")
    redesign(team)
    for course in COURSES:
        del team.university[f"/study/{course.number}"]

    bot.first.command(f"/intake add {team.university.url(f'/{SOURCE}/')} Two Words")
    assert "agrees with 14 of 14" in bot.first.wait_for_modal("finds 14 of the 14 known courses")
    bot.first.submit()

    bot.first.wait_for_modal("Saved")
    assert team.run("Two Words").counts["new"] == 2


def test_a_run_that_is_held_for_a_blank_field_is_offered_that_field_mended(watched, bot, team):
    page = team.university.pages[f"/{SOURCE}/"]
    team.university[f"/{SOURCE}/"] = page.replace('class="fee"', 'class="price"')

    held = bot.run()

    assert "held" in held
    assert "A mended source finds 16 of 16" in held
    assert "find: fee" in team.source().offer.text
    assert "item: li.course" in team.source().offer.text
