"""What is stored: its format version, and what expires."""

import pytest

from bot.workflow.outbox.messages import Asker
from bot.workflow.reports.history import history
from bot.workflow.runs.requests import request_run
from matching.errors import BadInput
from storage.connection import FORMAT_VERSION
from storage.records.runs import Trigger
from tests.support.operations import CHANNEL, Process, steady_source
from tests.support.synonyms import with_built_in_synonym
from tests.support.team import FIRST, SOURCE


def test_a_database_of_a_newer_format_is_refused_and_left_as_it_is(team):
    team.database.meta.update_one({"_id": "format"}, {"$set": {"version": FORMAT_VERSION + 1}})

    with pytest.raises(BadInput, match="Upgrade Intake Watcher"):
        team.new_context()

    assert team.database.meta.find_one({"_id": "format"})["version"] == FORMAT_VERSION + 1


def test_old_run_detail_expires_but_decisions_and_open_questions_never_do(team):
    database, store = team.database, team.context.store
    steady_source(team)
    team.site_lists("MSc Law", "MA Dance", "BA Welsh", "LLM Tax")
    for _ in range(2):
        request_run(team.context, SOURCE, Trigger.PERSON, Asker(FIRST, CHANNEL))
        Process(team).work()
    confirmed = team.decide("MA Dance", "confirm")
    team.decide("BA Welsh", "reject")
    store.expire(database.runs.find_one(sort=[("requested_at", 1)])["requested_at"])
    assert (database.runs.count_documents({}), database.files.files.count_documents({})) == (2, 3)
    team.clock.advance(days=1)

    store.expire(team.clock())

    assert (database.runs.count_documents({}), database.outbox.count_documents({})) == (0, 0)
    assert [str(file["_id"]) for file in database.files.files.find()] == [store.sources.get(SOURCE).snapshot]
    assert database.decisions.count_documents({}) == 2
    team.run()
    assert team.asked() == [("new", "LLM Tax")]
    assert team.undo(confirmed).decided == 1


def test_indexes_are_brought_up_to_date_at_every_start(team):
    decisions, runs = team.database.decisions, team.database.runs
    wanted = decisions.index_information(), runs.index_information()
    decisions.drop_index("names_1")
    runs.drop_index("occupies_1")
    runs.create_index("occupies")

    team.new_context()

    assert (decisions.index_information(), runs.index_information()) == wanted


def test_a_new_synonym_forgets_no_answer_and_outdates_no_card(team):
    team.catalogue_holds("MSc Law")
    team.site_lists("Marine Jurisprudence", "BEng Marine Robotics", "BSc Marine Biology")
    team.run()
    team.decide("Marine Jurisprudence", "alias", "MSc Law")
    team.decide("BEng Marine Robotics", "reject")
    shown = team.finding("BSc Marine Biology")

    with with_built_in_synonym("marine", "sea"):
        team.context = team.new_context()

        assert (team.run().opened, team.asked()) == ({}, [("new", "BSc Marine Biology")])
        assert team.decide(shown, "confirm").decided == 1
        assert len(history(team.context, "BEng Sea Robotics", 5)) == 1
