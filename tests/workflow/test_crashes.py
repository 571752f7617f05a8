"""Wherever a process dies, the next one brings its decision to the same result."""

from itertools import count

import pytest

from tests.support.catalogues import course, decide_group, documents, only_group, run_with, use_courses
from tests.support.faults import limit
from tests.support.team import NEXT_YEAR, course_names

pytestmark = [pytest.mark.slow, pytest.mark.real_mongodb]


def outcome(team):
    """All that a reviewer or the live site could see, short of the ids that are made afresh."""
    database = team.database
    return (
        sorted(repr({**document, "_id": None}) for document in team.collection.find()),
        sorted((one["_id"], one["state"]) for one in database.findings.find({}, {"state": 1})),
        sorted((one["name"], one["state"]) for one in database.decisions.find({}, {"name": 1, "state": 1})),
        sorted((one["state"], one["decided"]) for one in database.batches.find({}, {"state": 1, "decided": 1})),
    )


def assert_rolls_forward_from_each_write(team, act):
    collections = [team.collection, *(team.database[name] for name in ("findings", "decisions", "batches"))]
    saved = [list(collection.find()) for collection in collections]
    outcomes = []
    for writes in count(1):
        if not team.dies_after(writes, act):
            break
        team.recover()
        outcomes.append(outcome(team))
        for collection, stored in zip(collections, saved, strict=True):
            collection.delete_many({})
            if stored:
                collection.insert_many(stored)
    assert len(outcomes) > 10
    assert outcomes == [outcome(team)] * len(outcomes)


def test_a_decision_on_several_documents_survives_a_death_at_each_write(team):
    team.catalogue_holds("MSc Law", {"name": "MSc Law", "intake_month": 12})
    run_with(team, "Jurisprudence")
    finding = team.finding("Jurisprudence")

    assert_rolls_forward_from_each_write(team, lambda: team.decide(finding, "alias", "MSc Law"))

    assert [document["aliases"] for document in documents(team)] == [["Jurisprudence"]] * 2


def test_an_undo_survives_a_death_at_each_write(team):
    run_with(team, "MSc Law")
    receipt = team.decide("MSc Law", "confirm")

    assert_rolls_forward_from_each_write(team, lambda: team.undo(receipt))

    assert (team.active(), team.asked()) == ([], [("new", "MSc Law")])


@limit("ids in a query", 2)
def test_a_group_too_large_for_one_query_survives_a_death_at_each_write(team):
    names = course_names(3)
    use_courses(team, *names)
    run_with(team, *({"name": name, "intake": f"September {NEXT_YEAR + 1}", "fee": "£19,000"} for name in names))
    card = only_group(team)

    assert_rolls_forward_from_each_write(team, lambda: decide_group(team, card))

    assert (team.collection.count_documents({}), team.asked()) == (6, [])


def test_a_group_that_is_half_written_is_finished_except_where_someone_has_edited_it(team):
    names = course_names(4)
    team.catalogue_holds(*({"name": name, "fee": "£18,000"} for name in names))
    run_with(team, *({"name": name, "fee": "£19,000"} for name in names))

    team.dies_writing("listings", lambda: decide_group(team), documents=2)
    assert team.collection.count_documents({"fee": "£19,000"}) == 2
    team.collection.update_one({"name": names[3]}, {"$set": {"fee": "£1"}})
    team.recover()

    assert [document["fee"] for document in documents(team)] == ["£19,000"] * 3 + ["£1"]
    assert sorted(team.database.decisions.distinct("name", {"is_uncertain": False})) == names[:3]
    assert "may have been written" in team.intake("history", names[3]).out
    assert team.asked() == [("modified", names[3])]


def test_a_click_on_a_promise_that_no_longer_holds_writes_nothing_wherever_it_dies(team):
    use_courses(team, course("MSc Cyber Resiliance", altName1="Cyber", altName2="Resilience"))
    run_with(team, "MSc Cyber Resilience")
    [finding] = team.findings()
    team.collection.update_one({}, {"$unset": {"altName2": ""}})
    before = documents(team)
    saved = {name: list(team.database[name].find()) for name in ("findings", "sources")}

    for writes in range(1, 10):
        team.dies_after(writes, lambda: team.decide(finding, "confirm"))
        team.recover()
        assert documents(team) == before
        for name, stored in saved.items():
            team.database[name].delete_many({})
            team.database[name].insert_many(stored)


def test_an_interrupted_click_is_finished_before_one_from_a_machine_whose_clock_is_behind(team):
    team.catalogue_holds("MSc Law")
    team.site_lists("MSc Law", "PhD Astronomy")
    team.run()
    card = team.finding("PhD Astronomy")
    team.dies_writing("listings", lambda: team.decide(card, "confirm"))
    team.clock.advance(seconds=-2)
    assert team.decide(card, "confirm").decided == 0
    assert team.stored("PhD Astronomy")["active"]
