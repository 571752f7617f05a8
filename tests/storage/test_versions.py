"""An application that locks by a version cannot save a copy that it read before one of the bot's writes."""

import pytest
import yaml
from bson import Int64

from tests.support.catalogues import (
    FIELDS,
    SEP,
    confirm_all,
    course,
    decide_group,
    documents,
    mapping_in,
    run_with,
    site_offers,
    titled,
    use_courses,
)
from tests.support.faults import refused
from tests.support.team import NEXT_YEAR, course_names

pytestmark = pytest.mark.real_mongodb

JAN, MAY = f"Jan {NEXT_YEAR + 1}", f"May {NEXT_YEAR + 1}"
NESTED = {"each": "intakes", "fields": FIELDS | {"intake": "intakes.start", "fee": "intakes.fee"}}


def dearer(*names):
    return [{"name": name, "fee": "£19,000"} for name in names]


def test_a_save_by_position_misses_once_an_element_has_been_taken_out_or_put_back(team):
    intakes = [{"start": start, "fee": 9000} for start in (SEP, JAN, MAY)]
    use_courses(team, course("MSc Law", intakes=intakes, __v=4), **NESTED)
    [before] = documents(team)
    site_offers(team, *({"name": "MSc Law", "intake": start, "fee": "£9,000"} for start in (JAN, MAY)))

    receipt = confirm_all(team)

    assert team.collection.update_one({"__v": 4}, {"$set": {"intakes.1.fee": 1}}).matched_count == 0
    assert documents(team) == [before | {"intakes": intakes[1:], "__v": 5}]
    team.undo(receipt)
    assert documents(team) == [before | {"__v": 6}]


def test_only_a_number_that_the_document_has_is_raised(team):
    held = [{"__v": 0}, {}, {"__v": None}, {"__v": "7"}, {"__v": True}]
    names = course_names(len(held))
    use_courses(team, *(course(name, **own) for name, own in zip(names, held, strict=True)))
    run_with(team, *dearer(*names))

    assert decide_group(team).decided == len(held)

    assert [titled(team, name).get("__v", "none") for name in names] == [1, "none", None, "7", True]


def test_a_version_outdates_no_card_and_blocks_no_undo(team):
    use_courses(team, course("MSc Law", version=Int64(0)), computed={"version": "version"})
    run_with(team, *dearer("MSc Law"))
    shown = team.finding("MSc Law")
    team.collection.update_one({}, {"$inc": {"version": 1}})

    receipt = team.decide(shown, "confirm")
    team.collection.update_one({}, {"$inc": {"version": 1}})

    assert team.undo(receipt).decided == 1
    law = titled(team, "MSc Law")
    assert (law["fees"]["intl"], law["version"], type(law["version"])) == (18000, 4, Int64)


def test_a_new_document_starts_at_version_1_in_the_type_of_the_others(team):
    use_courses(team, course("MSc Law", version=Int64(0)), computed={"version": "version"}, optional=["blurb"])
    run_with(team, "MSc Law", "PhD Dance")

    receipt = team.decide("PhD Dance", "confirm")

    version = titled(team, "PhD Dance")["version"]
    assert (version, type(version), team.undo(receipt).decided) == (1, Int64, 1)


def test_a_recovery_does_not_raise_a_version_twice(team):
    names = course_names(3)
    use_courses(team, *(course(name, __v=0) for name in names))
    run_with(team, *dearer(*names))
    team.dies_writing("courses", lambda: decide_group(team), documents=2)

    team.recover()

    assert [(each["fees"]["intl"], each["__v"]) for each in documents(team)] == [(19000, 1)] * 3


def test_a_version_inside_an_array_is_refused():
    with refused("must lie outside intakes"):
        mapping_in(yaml.safe_dump({"collection": "courses", "computed": {"intakes.v": "version"}, **NESTED}))


@pytest.mark.parametrize(
    ("fields", "computed"),
    [
        ({"version": 3, "_class": "app.Course"}, {"version": "version"}),
        ({"lockVersion": 3}, {"lockVersion": "version"}),
        ({"_version": 3}, {"_version": "version"}),
        ({"version": 3}, {}),
        ({"version": 2024, "_class": "app.Course"}, {}),
    ],
)
def test_detect_drafts_a_version_only_where_it_looks_like_a_lock(team, fields, computed):
    team.database.courses.insert_many(course(name, **fields) for name in course_names(3))

    assert mapping_in(team.intake("mapping", "detect", "courses").out)["computed"] == computed
