"""Format 1 did not record why a run was held."""

from tests.support.team import SOURCE, course_names


def test_a_run_that_was_held_for_no_recorded_reason_can_be_accepted(team):
    names = course_names(12)
    team.catalogue_holds(*names)
    team.site_lists(*names[:4])
    assert team.run().status == "held"
    team.database.runs.update_many({}, {"$unset": {"holds": ""}})
    team.database.meta.update_one({"_id": "format"}, {"$set": {"version": 2}})

    team.restart()

    assert team.json("run", SOURCE, "--accept-drop")["status"] == "ok"
