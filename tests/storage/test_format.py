"""What is stored: its format version, and what expires."""

from tests.support.operations import Process, steady_source
from tests.support.synonyms import with_built_in_synonym


def test_a_database_of_a_newer_format_is_refused_and_left_as_it_is(team):
    team.database.meta.update_one({"_id": "format"}, {"$inc": {"version": 1}})
    newer = team.database.meta.find_one({"_id": "format"})

    assert "Upgrade Intake Watcher" in team.refusal("history")

    assert team.database.meta.find_one({"_id": "format"}) == newer


def test_old_run_detail_expires_but_decisions_and_open_questions_never_do(team):
    database = team.database
    steady_source(team)
    team.site_lists("MSc Law", "MA Dance", "BA Welsh", "LLM Tax")
    for _ in range(2):
        team.ask_for_run()
        Process(team).work()
    confirmed = team.decide("MA Dance", "confirm")
    team.decide("BA Welsh", "reject")
    team.expire_old_records(database.runs.find_one(sort=[("requested_at", 1)])["requested_at"])
    assert (database.runs.count_documents({}), database.files.files.count_documents({})) == (2, 3)
    team.clock.advance(days=1)

    team.expire_old_records(team.clock())

    assert (database.runs.count_documents({}), database.outbox.count_documents({})) == (0, 0)
    assert [str(file["_id"]) for file in database.files.files.find()] == [team.source().snapshot]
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

    team.restart()

    assert (decisions.index_information(), runs.index_information()) == wanted


def test_a_new_synonym_forgets_no_answer_and_outdates_no_card(team):
    team.catalogue_holds("MSc Law")
    team.site_lists("Marine Jurisprudence", "BEng Marine Robotics", "BSc Marine Biology")
    team.run()
    team.decide("Marine Jurisprudence", "alias", "MSc Law")
    team.decide("BEng Marine Robotics", "reject")
    shown = team.finding("BSc Marine Biology")

    with with_built_in_synonym("marine", "sea"):
        team.restart()

        assert (team.run().opened, team.asked()) == ({}, [("new", "BSc Marine Biology")])
        assert team.decide(shown, "confirm").decided == 1
        assert len(team.json("history", "BEng Sea Robotics")) == 1
