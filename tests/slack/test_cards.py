"""What cards and their modals show, and what scraped text can never do."""

import json
import re
import threading

import pytest

from tests.support.team import FIRST, SECOND, course_names

CAMPUS = {"fields": {"name": "h3", "intake": ".start", "campus": ".fee"}}


def test_a_modified_card_marks_the_difference_and_says_why_and_when(bot, team):
    team.add_source(fields={"name": "h3", "url": "a::attr(href)", "intake": ".start", "fee": ".fee"})
    address = team.university.url("/course/law")
    team.catalogue_holds({"name": "Law MSc", "fee": "£18,000", "url": address})
    team.site_lists({"name": "MSc Law", "fee": "£18,500", "url": address})
    bot.run()

    card = bot.card("MSc Law")

    [sides] = [block["fields"] for block in card.blocks if "fields" in block]
    assert [side["text"].splitlines()[-1] for side in sides] == ["Fee: *£18,000*", "Fee: *£18,500* (+2.8%)"]
    assert f"<{address}|MSc Law>" in json.dumps(card.blocks)
    assert "Matched on name" in card and "seen" in card


@pytest.mark.slow
def test_a_tie_offers_each_candidate_with_what_tells_them_apart(bot, team):
    team.catalogue_holds({"name": "MSc Law", "campus": "Leeds"}, {"name": "MSc Law", "campus": "York"})
    team.site_lists("MSc Law")
    bot.run()
    card = bot.card("Tie")
    assert "Campus: *Leeds*" in card and "Campus: *York*" in card
    second = re.search(r"Catalogue 2.*?Campus: \*(\w+)", card.visible, re.DOTALL)[1]

    bot.click("Confirm 2", "Tie")

    [left] = team.findings()
    assert (left.kind, left.result.listing.value("campus")) == ("deleted", ({"Leeds", "York"} - {second}).pop())


@pytest.mark.slow
def test_a_match_with_another_campus_can_be_split(bot, team):
    team.add_source(**CAMPUS)
    team.catalogue_holds({"name": "MSc Law", "campus": "Leeds"})
    team.site_lists({"name": "MSc Law", "fee": "York"})
    bot.run()

    bot.click("Alias", "Modified")
    bot.first.wait_for_modal()
    assert bot.first.search("").options == ["None: it is a new course"]
    bot.first.select("None")
    bot.first.submit()
    bot.settle()

    assert sorted(team.asked()) == [("deleted", "MSc Law"), ("new", "MSc Law")]


@pytest.mark.slow
def test_scraped_text_pings_nobody_and_forges_no_link(bot, team):
    names = ["MSc <!channel> Law", "MA <@U0FIRST> @here *Art*", "BSc <https://evil.example|Click> `x` &amp;"]
    team.site_lists(*({"name": name, "fee": "<!everyone>"} for name in names))

    parent = bot.run()

    for message in bot.slack.thread(parent):
        assert message.pings == set()
        assert "<https://evil" not in json.dumps(message.as_json())
    assert "MSc <!channel> Law" in bot.card("Law")


@pytest.mark.slow
def test_overlong_values_stay_within_slacks_limits(bot, team):
    names = [f"MSc {letter * 3} " + "& Théorie < " * 12 for letter in "abcdef"]
    team.add_source(**CAMPUS)
    team.catalogue_holds(*({"name": name, "fee": "£1 " + "&" * 4000, "campus": "Hull " + "&" * 4000} for name in names))
    team.site_lists(*({"name": name, "fee": f"York{n} " + "<" * 900} for n, name in enumerate(names)))

    parent = bot.run()
    bot.first.command("/intake queue")
    bot.first.open_home()

    assert sum(message.buttons.count("Confirm") for message in bot.slack.thread(parent)) == 6
    assert bot.first.wait_for_ephemeral("Your queue").buttons.count("Confirm") == 3
    assert bot.first.wait_for_home("Your queue").buttons.count("Confirm") == 6


@pytest.mark.slow
def test_a_message_refused_as_too_long_is_shortened_and_keeps_its_buttons(team, local_slack):
    team.site_lists(*({"name": f"MSc {letter * 3} " + "Theory " * 25, "fee": "£2 " * 60} for letter in "abc"))
    local_slack.fail("chat.postMessage", "msg_blocks_too_long", times=1)
    with team.serving(local_slack) as bot:
        parent = bot.run()
    assert [label for message in local_slack.thread(parent) for label in message.buttons].count("Confirm") == 3


@pytest.mark.slow
def test_two_people_deciding_cards_of_one_message_both_show(bot, team):
    team.site_lists("MSc Law", "MA Art")
    bot.run()
    card = bot.card("MSc Law")
    stale = card.snapshot()

    clicks = [
        threading.Thread(target=who.click, args=[label, stale], kwargs={"near": name})
        for who, label, name in ((bot.first, "Confirm", "MSc Law"), (bot.second, "Reject", "MA Art"))
    ]
    for click in clicks:
        click.start()
    for click in clicks:
        click.join()
    bot.settle()
    bot.second.click("Reject", stale, near="MSc Law")

    assert f"*Confirmed* by @{FIRST}" in card and f"*Rejected* by @{SECOND}" in card
    bot.second.wait_for_ephemeral(f"already confirmed by @{FIRST}")


@pytest.mark.slow
def test_an_outdated_card_writes_nothing_and_shows_the_current_state(bot, team):
    team.catalogue_holds({"name": "MSc Law", "fee": "£100"})
    team.site_lists({"name": "MSc Law", "fee": "£200"})
    bot.run()
    team.collection.update_one({}, {"$set": {"fee": "£150"}})

    bot.click("Confirm", "MSc Law")

    told = bot.first.wait_for_ephemeral("has changed since")
    assert "£150" in told and team.stored("MSc Law")["fee"] == "£150"
    bot.first.click("Confirm", told)
    bot.first.wait_for_ephemeral("1 decision made")
    assert team.stored("MSc Law")["fee"] == "£200"


@pytest.mark.slow
def test_a_group_is_reviewed_in_pages_and_kept_as_a_rule(bot, team):
    names = sorted(course_names(36))
    team.catalogue_holds(*names[:35])
    team.site_lists(*(f"{name} | Northfield Online" for name in names[:35]))
    bot.run()
    assert "35 courses" in bot.card("Northfield Online")

    bot.click("Review", "35 courses")
    bot.first.wait_for_modal("1 to 10 of 35")
    unticked = [_first_box(bot.first.modal)]
    bot.first.tick(unticked[0])
    bot.first.click("Next")
    bot.first.wait_for_modal("31 to 35 of 35")
    unticked.append(_first_box(bot.first.modal))
    bot.first.tick(unticked[1])
    bot.first.submit()
    bot.settle()

    assert [finding.result.listing.name for finding in team.findings()] == sorted(unticked)
    assert len(team.cards()) == 2
    assert "33 of 35" in bot.card("Northfield Online")
    assert "Kept as a rule" in bot.click("Keep as a rule", "35 courses")
    bot.first.command("/intake sources northfield")
    assert "Undo" in bot.first.wait_for_ephemeral("kept as a rule").buttons


def _first_box(modal):
    return next(block for block in modal.blocks if block["type"] == "input")["element"]["options"][0]["text"]["text"]


@pytest.mark.slow
def test_alias_search_is_capped_and_takes_typed_text_as_text(bot, team):
    names = course_names(130)
    team.catalogue_holds(*names, "BSc C++ (Games)")
    team.site_lists(*names, "LLM Trade")
    bot.run()
    bot.click("Alias", "LLM Trade")
    bot.first.wait_for_modal()

    assert len(bot.first.search("msc").options) == 100
    assert bot.first.search("c++ (ga").options == ["BSc C++ (Games)"]
    assert bot.first.search(".*").options == []


@pytest.mark.slow
def test_a_modal_that_slack_will_not_open_asks_for_another_try(bot, team):
    team.site_lists("MSc Law")
    bot.run()
    bot.slack.fail("views.open", "expired_trigger_id")

    bot.click("Alias", "MSc Law")

    bot.first.wait_for_ephemeral("Please try again")


@pytest.mark.slow
def test_commands_and_searches_are_answered_while_a_scrape_hangs(bot, team):
    team.catalogue_holds("MA Art")
    team.site_lists("MSc Law")
    bot.run()
    release = threading.Event()
    for number in range(6):
        team.add_source(f"slow {number}")
        team.university[f"/slow-{number}/"] = lambda request: release.wait(60) and ""
        bot.first.command(f"/intake run slow {number}")
    bot.slack.wait_for(lambda: team.database.runs.count_documents({"status": "running"}) == 6)

    bot.first.click("Alias", bot.card("MSc Law"), near="MSc Law")
    bot.first.wait_for_modal()
    options = bot.first.search("art").options
    release.set()

    assert options == ["MA Art"]


def test_a_refusal_on_a_threads_card_is_whispered_in_that_thread(bot, team):
    team.site_lists("MSc Law")
    parent = bot.run()

    bot.click("Confirm", "MSc Law", bot.visitor)

    assert bot.visitor.wait_for_ephemeral("Only reviewers").thread_ts == parent.ts
