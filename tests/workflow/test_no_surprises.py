"""A click does what its card says and no more, and a slip in the set-up is caught before it does harm."""

import pytest
from pymongo import MongoClient

from bot.workflow.catalogue.checks import check_catalogue
from bot.workflow.decisions import review
from bot.workflow.decisions.batches import Reviewer, submit
from bot.workflow.outbox.messages import Asker
from bot.workflow.runs.requests import request_sweep
from bot.workflow.runs.scheduler import Scheduler
from bot.workflow.sources.stored import set_schedule
from matching.errors import BadInput, IntakeError
from matching.model.decision import Choice
from matching.model.finding import Action
from storage.records.store import Store
from tests.support.team import FIRST, SEPTEMBER, course_names

BY = Reviewer(FIRST)
FIELDS = {"source": "uni", "name": "title", "intake": "start", "fee": "fee", "active": "live"}


def course(title, fee):
    return {"uni": "northfield", "title": title, "start": SEPTEMBER, "fee": fee, "live": True}


def roster_of_five_renamed(team, *others):
    team.catalogue_holds(*course_names(5))
    team.site_lists(*(f"{name} | Northfield Online" for name in course_names(5)), *others)
    team.run()
    return team.cards()[0].roster


def test_undo_on_a_group_leaves_the_rest_of_its_workbook_standing(team):
    roster = roster_of_five_renamed(team, "LLM Trade")
    choices = [Choice(finding.id, finding.fingerprint, Action.CONFIRM) for finding in team.findings()]
    receipt = submit(team.context, {"northfield": choices}, BY, "a workbook")

    assert review.undo(team.context, receipt.batches[0], BY, roster.id).decided == 5
    assert team.stored("LLM Trade")["active"]


def test_a_rule_never_matches_a_member_that_was_unticked(team):
    roster = roster_of_five_renamed(team)
    review.decide_group(team.context, roster.id, Action.CONFIRM, BY, unticked={0})

    assert review.keep_as_rule(team.context, roster.id, BY).decided == 1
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
    scheduler = Scheduler(team.new_context(INTAKE_CHANNEL="C0INTAKE"), parallel=1)

    for _ in range(8):
        scheduler.tick()
        assert scheduler.wait(60)

    assert sorted(message["topic"] for message in team.database.outbox.find()) == ["quiet_runs", *["run"] * 5]


def test_all_sources_are_not_run_twice_at_once(team):
    team.add_source()
    request_sweep(team.context, Asker(FIRST, "C0INTAKE"))

    with pytest.raises(IntakeError, match="already"):
        request_sweep(team.context, Asker(FIRST, "C0INTAKE"))


def test_a_database_whose_collections_are_the_teams_own_is_left_alone(server, uri):
    with MongoClient(server) as client:
        client.website.pages.insert_one({"title": "About us"})

        with pytest.raises(BadInput, match="pages"):
            Store(client.website).prepare()
        assert client.website.list_collection_names() == ["pages"]


def test_slips_in_the_set_up_are_named(team):
    team.use_collection([course("MA Art", 100) | {"uni": "NF"}], fields=FIELDS | {"active": "isLive"})
    team.site_lists("MA Art")

    assert "no listing of this source" in team.run().warnings[0]
    assert any("No document has isLive" in check.text for check in check_catalogue(team.context))
    with pytest.raises(BadInput, match="only in case"):
        team.add_source("Northfield")
    assert set_schedule(team.context, team.context.store.sources.get("northfield"), "“Mondays 06:00”", FIRST)
