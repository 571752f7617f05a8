"""A click does what its card says and no more, and a slip in the set-up is caught before it does harm."""

import pytest
from pymongo import MongoClient

from tests.support.faults import refused
from tests.support.operations import Process
from tests.support.team import SEPTEMBER, course_names

FIELDS = {"source": "uni", "name": "title", "intake": "start", "fee": "fee", "active": "live"}


def course(title, fee):
    return {"uni": "northfield", "title": title, "start": SEPTEMBER, "fee": fee, "live": True}


def group_of_five_renamed(team, *others):
    team.catalogue_holds(*course_names(5))
    team.site_lists(*(f"{name} | Northfield Online" for name in course_names(5)), *others)
    team.run()
    return team.cards()[0]


def test_undo_on_a_group_leaves_the_rest_of_its_workbook_standing(team):
    group = group_of_five_renamed(team, "LLM Trade")
    receipt = team.decide_together(team.findings(), "confirm")

    assert team.undo(receipt, group).decided == 5
    assert team.stored("LLM Trade")["active"]


def test_a_rule_never_matches_a_member_that_was_unticked(team):
    group = group_of_five_renamed(team)
    team.decide_group(group, unticked={0})

    assert team.keep_as_rule(group).decided == 1
    assert sorted(kind for kind, _ in team.asked()) == ["deleted", "new"]


def test_the_promise_follows_the_documents_own_type(team):
    documents = [course("MA Art", 100), course("MA Dance", 200), course("MSc Law", "Free")]
    team.use_collection(documents, fields=FIELDS, allow_writes=True)
    team.site_lists("MA Art", "MA Dance", {"name": "MSc Law", "fee": "Tuition varies"})
    team.run()

    [card] = team.cards()
    team.decide(card.finding, "confirm")

    assert card.promise == "Confirm sets fee to “Tuition varies”."
    assert team.collection.find_one({"title": "MSc Law"})["fee"] == "Tuition varies"


def test_a_tie_says_what_each_choice_writes(team):
    team.catalogue_holds(*({"name": "MSc Law", "campus": campus, "fee": "£100"} for campus in ("Leeds", "York")))
    team.site_lists({"name": "MSc Law", "fee": "£102"})
    team.run()

    assert team.cards()[0].promise.count("sets fee to “£102”") == 2


@pytest.mark.slow
def test_cards_and_the_pending_offer_follow_a_mapping_that_now_allows_writes(team, local_slack):
    team.use_collection([course("MA Art", 100)], fields=FIELDS)
    team.site_lists({"name": "MA Art", "fee": "£200"}, "MSc Law")
    with team.serving(local_slack) as bot:
        bot.run()
        card = bot.click("Confirm", "MA Art")
    assert "read-only" in card

    team.use_collection(fields=FIELDS, allow_writes=True)
    with team.serving(local_slack) as bot:
        local_slack.wait_for(lambda: "read-only" not in card)
        offer = local_slack.wait_for_message("now allows writes")
        bot.first.click("Confirm all", offer)
        bot.first.wait_for_ephemeral("1 decision made")
        local_slack.wait_for(lambda: not offer.buttons)
    assert team.collection.find_one()["fee"] == 200


def test_a_rejected_listing_stays_quiet_when_the_naming_rules_change(team):
    team.site_lists("MSc Law (new)")
    team.run()
    team.decide("MSc Law (new)", "reject")

    team.add_source(strip=r"\(new\)")
    team.run()

    assert team.asked() == []


def test_when_every_source_fails_the_channel_gets_a_few_alerts_and_one_summary(team):
    for number in range(8):
        team.add_source(f"source {number}", every="daily")
    process = Process(team, parallel=1)

    for _ in range(8):
        process.tick()
        assert process.wait(60)

    assert sorted(message["topic"] for message in team.database.outbox.find()) == ["quiet_runs", *["run"] * 5]


def test_all_sources_are_not_run_twice_at_once(team):
    team.add_source()
    team.ask_to_run_all()

    with refused("already"):
        team.ask_to_run_all()


def test_a_database_whose_collections_are_the_teams_own_is_left_alone(team, server):
    with MongoClient(server) as client:
        client.website.pages.insert_one({"title": "About us"})

        assert "pages" in team.refusal("history", MONGODB_URI=server + "website")
        assert client.website.list_collection_names() == ["pages"]


def test_slips_in_the_set_up_are_named(team, bot):
    team.use_collection([course("MA Art", 100) | {"uni": "NF"}], fields=FIELDS | {"active": "isLive"})
    team.site_lists("MA Art")

    assert "no listing of this source" in team.run().warnings[0]
    assert "No document has isLive" in team.doctors_report()
    with refused("only in case"):
        team.add_source("Northfield")
    bot.first.command("/intake schedule northfield “Mondays 06:00”")
    bot.first.wait_for_ephemeral("Mondays 06:00 · next")
