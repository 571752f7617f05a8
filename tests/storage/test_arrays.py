"""One document for each course, with an array of intakes, or of campuses that have theirs."""

import json
from datetime import datetime

import pytest
from bson import ObjectId

from tests.support.catalogues import confirm_all, documents, promise_of, reasons, site_offers
from tests.support.team import NEXT_YEAR, SOURCE
from tests.support.traffic import before_each_command, before_first_write

JAN, MAY, SEP, NEXT_SEP = f"Jan {NEXT_YEAR + 1}", f"May {NEXT_YEAR + 1}", f"Sep {NEXT_YEAR}", f"Sep {NEXT_YEAR + 1}"
FIELDS = {
    "source": "uni",
    "name": "title",
    "aliases": "aka",
    "duration": "length",
    "intake": "intakes.start",
    "fee": "intakes.fee",
    "active": "intakes.open",
}
TWO_LEVELS = {
    "source": "uni",
    "name": "title",
    "campus": "campuses.name",
    "intake": "campuses.intakes.start",
    "fee": "campuses.intakes.fee",
    "active": "campuses.intakes.open",
}


def intake(start, fee=9000, **fields):
    return {"start": start, "fee": fee, "open": True} | fields


def course(title, *intakes, **fields):
    return {"_id": ObjectId(), "uni": SOURCE, "title": title, "aka": [], "intakes": list(intakes)} | fields


def listed(name, start, fee=9000, **fields):
    return {"name": name, "intake": start, "fee": f"£{fee:,}"} | fields


def use(team, *courses, fields=FIELDS, each="intakes", **mapping):
    team.use_collection(list(courses), **{"each": each, "fields": fields, "allow_writes": True} | mapping)
    return documents(team)


def law(team):
    [document] = team.collection.find({"title": "MSc Law"})
    return document


def test_each_change_goes_to_its_own_element_and_undo_restores_the_document(team):
    before = use(team, course("MSc Law", intake(SEP, seats=30), intake(JAN, seats=10), intake(MAY, seats=5)))
    site_offers(team, listed("MSc Law", SEP, 9400), listed("MSc Law", JAN, 9300), listed("MSc Law", NEXT_SEP, 9500))

    receipt = confirm_all(team)

    held = {each["start"]: (each["fee"], each["open"]) for each in law(team)["intakes"] if each["open"]}
    assert held == {SEP: (9400, True), JAN: (9300, True), NEXT_SEP: (9500, True)}
    assert team.asked() == []
    team.undo(receipt)
    assert documents(team) == before


def test_a_rollover_appends_a_copy_of_its_sibling_with_an_id_of_its_own(team):
    old = intake(SEP, _id=ObjectId(), seats=30, views=7)
    use(team, course("MSc Law", old), reset_on_copy={"intakes.views": 0})
    site_offers(team, listed("MSc Law", NEXT_SEP, 9400))

    confirm_all(team)

    kept, added = law(team)["intakes"]
    assert kept == old
    assert isinstance(added["_id"], ObjectId) and added.pop("_id") != old["_id"]
    assert added == intake(NEXT_SEP, 9400, seats=30, views=0)
    assert team.asked() == []


def test_elements_that_are_numbered_within_their_course_go_on_counting(team):
    use(team, course("MSc Law", intake(SEP, id=1), intake(JAN, id=2)), course("MA Film", intake(SEP, id=1)))
    site_offers(team, *(listed("MSc Law", each) for each in (SEP, JAN, MAY)), listed("MA Film", SEP))

    confirm_all(team)

    assert law(team)["intakes"][2] == intake(MAY, id=3)


@pytest.mark.parametrize("together", [True, False])
def test_a_new_course_with_several_intakes_gets_one_document(team, together):
    use(team, course("MA Film", intake(SEP)), computed={"slug": "slug", "intakes.added": "created"})
    site_offers(team, listed("MA Film", SEP), listed("MSc Law", SEP, 9100), listed("MSc Law", JAN, 9200))

    with team.with_large_sources():
        receipts = [confirm_all(team)] if together else [team.decide(each, "confirm") for each in team.findings()]

    added = law(team)
    assert all(isinstance(each.pop("added"), datetime) for each in added["intakes"])
    assert sorted(added["intakes"], key=lambda each: each["fee"]) == [intake(SEP, 9100), intake(JAN, 9200)]
    assert added["slug"] == "msc-law"
    for receipt in reversed(receipts):
        assert team.undo(receipt).decided
    assert not any(each["open"] for each in law(team)["intakes"])
    team.reviewers_pause()
    confirm_all(team)
    assert [each["open"] for each in law(team)["intakes"]] == [True, True]


@pytest.mark.parametrize("array", [{"intakes": []}, {"intakes": None}, {}])
def test_a_course_with_no_elements_gains_its_first(team, array):
    empty = {"_id": ObjectId(), "uni": SOURCE, "title": "MSc Law"} | array
    before = use(team, course("MA Film", intake(SEP)), course("MA Dance", intake(SEP)), empty)
    site_offers(team, listed("MA Film", SEP), listed("MA Dance", SEP), listed("MSc Law", SEP, 9100))

    with team.with_large_sources():
        receipt = confirm_all(team)
        assert law(team) == empty | {"intakes": [intake(SEP, 9100)]}
        team.undo(receipt)

    assert documents(team) == before


@pytest.mark.parametrize("ids", [True, False])
def test_another_writers_insert_and_reordering_cannot_misdirect_a_write(team, ids):
    sep, jan, theirs = (intake(each, **({"_id": ObjectId()} if ids else {})) for each in (SEP, JAN, MAY))
    use(team, course("MSc Law", sep, jan))
    site_offers(team, listed("MSc Law", SEP, 9400), listed("MSc Law", JAN))

    def reorder():
        team.collection.update_one({}, {"$set": {"intakes": [theirs, jan, sep]}})

    with before_first_write("courses", reorder):
        confirm_all(team)

    assert law(team)["intakes"] == [theirs, jan, sep | {"fee": 9400}]


def test_an_intake_that_another_writer_adds_at_the_same_moment_is_neither_repeated_nor_taken_out(team):
    use(team, course("MSc Law", intake(SEP)))
    site_offers(team, listed("MSc Law", SEP), listed("MSc Law", JAN))

    def add():
        team.collection.update_one({}, {"$push": {"intakes": intake(JAN, 1234)}})

    with before_first_write("courses", add):
        receipt = team.decide("MSc Law", "confirm")

    assert "edited at the same moment" in reasons(receipt)
    assert law(team)["intakes"] == [intake(SEP), intake(JAN, 1234)]


def test_a_field_of_the_course_is_asked_on_one_card_and_written_once(team):
    use(team, course("MSc Law", intake(SEP), intake(JAN), price=9000), fields=FIELDS | {"fee": "price"})
    site_offers(team, listed("MSc Law", SEP, 9400), listed("MSc Law", JAN, 9400))
    assert len(team.cards()) == 1

    team.decide(team.findings()[0], "confirm")

    assert (law(team)["price"], team.asked()) == (9400, [])
    assert len(team.intake("changes").out.splitlines()) == 1


def test_rejecting_a_field_of_the_course_answers_for_all_of_its_intakes(team):
    use(team, course("MSc Law", intake(SEP), intake(JAN), price=9000), fields=FIELDS | {"fee": "price"})
    site_offers(team, listed("MSc Law", SEP, 9400), listed("MSc Law", JAN, 9400))

    team.decide(team.findings()[0], "reject")

    assert team.asked() == []


@pytest.mark.parametrize("intakes", [(SEP, JAN), (SEP,)])
def test_a_field_of_the_course_is_left_while_the_sites_intakes_disagree_about_it(team, intakes):
    before = use(team, course("MSc Law", *map(intake, intakes), price=9000), fields=FIELDS | {"fee": "price"})
    site_offers(team, listed("MSc Law", SEP), listed("MSc Law", JAN, 9400))

    with team.with_large_sources():
        assert "for which the site gives “£9,000”" in reasons(team.decide("MSc Law", "confirm"))

    assert documents(team) == before


def test_twins_are_refused(team):
    before = use(team, course("MSc Law", intake(SEP), intake(SEP)), course("MA Film", intake(SEP)))
    site_offers(team, listed("MA Film", SEP))

    assert "holds it twice" in reasons(team.decide(team.findings()[0], "confirm"))
    assert documents(team) == before


def test_what_was_decided_about_an_element_follows_it_when_its_content_changes(team):
    options = [{"fee": 9000, "open": True, "length": "1 year"}]
    fields = {"source": "uni", "name": "title"} | {"campus": "intakes.campus", "fee": "intakes.fee"}
    use(team, course("MSc Law", *options), fields=fields | {"active": "intakes.open"})
    site_offers(team, listed("MSc Law", "", 9400, campus="Leeds"))
    by_field = {next(iter(each.result.changes)): each for each in team.findings()}

    team.decide(by_field["fee"], "reject")
    filled = team.decide(by_field["campus"], "confirm")
    assert (law(team)["intakes"][0]["campus"], team.asked()) == ("Leeds", [])

    team.undo(filled)
    assert [list(each.result.changes) for each in team.findings()] == [["campus"]]


def test_an_elements_other_card_still_works_once_its_content_has_changed(team):
    use(team, course("MSc Law", intake(SEP)), fields=FIELDS | {"campus": "intakes.campus"})
    site_offers(team, listed("MSc Law", SEP, 9400, campus="Leeds"))
    by_field = {next(iter(each.result.changes)): each for each in team.findings()}

    assert [team.decide(by_field[field], "confirm").decided for field in ("campus", "fee")] == [1, 1]
    assert law(team)["intakes"] == [intake(SEP, 9400, campus="Leeds")]


def test_with_only_a_flag_for_the_course_an_intake_is_taken_out_and_the_last_retires_it(team):
    sep, jan = {"start": SEP, "fee": 9000}, {"start": JAN, "fee": 9000}
    courses = course("MSc Law", sep, jan, live=True), course("MA Film", sep, jan, live=True)
    before = use(team, *courses, fields=FIELDS | {"active": "live"})
    site_offers(team, listed("MSc Law", JAN))

    receipt = confirm_all(team)

    assert [(len(each["intakes"]), each["live"]) for each in documents(team)] == [(1, True), (1, False)]
    assert law(team)["intakes"] == [jan]
    team.undo(receipt)
    assert documents(team) == before


def test_a_course_is_retired_with_its_last_intake_and_comes_back_with_only_those_on_the_site(team):
    courses = course("MSc Law", intake(SEP), intake(JAN), live=False), course("MA Film", intake(SEP), live=True)
    before = use(team, *courses, fields=FIELDS | {"active": ["live", "intakes.open"]})
    site_offers(team, listed("MSc Law", JAN))

    receipt = confirm_all(team)

    flags = [(each["live"], [one["open"] for one in each["intakes"]]) for each in documents(team)]
    assert (flags, team.asked()) == ([(True, [False, True]), (False, [False])], [])
    team.undo(receipt)
    assert documents(team) == before


def test_two_levels(team):
    leeds, york = ({"name": name, "intakes": [intake(SEP)]} for name in ("Leeds", "York"))
    document = {"uni": SOURCE, "title": "MSc Law", "campuses": [leeds, york]}
    before = use(team, document, each="campuses.intakes", fields=TWO_LEVELS)
    offers = [("Leeds", SEP, 9000), ("York", SEP, 9400), ("York", JAN, 9400), ("Hull", SEP, 8000), ("Hull", JAN, 8000)]
    site_offers(team, *(listed("MSc Law", start, fee, campus=campus) for campus, start, fee in offers))

    receipt = confirm_all(team)

    held = [(at["name"], each["start"], each["fee"]) for at in law(team)["campuses"] for each in at["intakes"]]
    assert (sorted(held), len(law(team)["campuses"]), team.asked()) == (sorted(offers), 3, [])
    team.undo(receipt)
    assert documents(team) == before


@pytest.mark.parametrize(
    ("campuses", "expected"),
    [(["Leeds", "York"], {"Leeds": [SEP], "York": [JAN]}), (["York", "York"], {"York": [SEP, JAN]})],
)
def test_an_intake_moves_to_another_campus_unless_its_whole_campus_does(team, campuses, expected):
    leeds = {"name": "Leeds", "intakes": [intake(SEP, _id=ObjectId()), intake(JAN, _id=ObjectId())]}
    document = {"uni": SOURCE, "title": "MSc Law", "campuses": [leeds]}
    before = use(team, document, each="campuses.intakes", fields=TWO_LEVELS)
    site_offers(
        team, *(listed("MSc Law", start, campus=campus) for start, campus in zip((SEP, JAN), campuses, strict=True))
    )

    receipt = confirm_all(team)

    stored = law(team)["campuses"]
    assert {at["name"]: [each["start"] for each in at["intakes"]] for at in stored} == expected
    assert ([each for at in stored for each in at["intakes"]], team.asked()) == (leeds["intakes"], [])
    team.undo(receipt)
    assert documents(team) == before


def test_a_copy_does_not_repeat_an_id_that_the_mapping_leaves_unnamed(team):
    old = intake(SEP, intakeId="a1", tutorId="t9")
    use(team, course("MSc Law", old))
    site_offers(team, listed("MSc Law", NEXT_SEP))

    confirm_all(team)

    added = law(team)["intakes"][1]
    assert (added["intakeId"] != "a1", added["tutorId"]) == (True, "t9")


def test_elements_may_each_list_several_intakes_inside_a_sub_document(team):
    leeds = {"name": "Leeds", "starts": [SEP, MAY], "fee": 9000, "open": True}
    paths = {"campus": "name", "intake": "starts", "fee": "fee", "active": "open"}
    fields = {"source": "uni", "name": "title"} | {field: f"study.at.{path}" for field, path in paths.items()}
    before = use(team, {"uni": SOURCE, "title": "MSc Law", "study": {"at": [leeds]}}, each="study.at", fields=fields)
    offers = [("MSc Law", "Leeds", SEP), ("MSc Law", "Leeds", MAY), ("MSc Law", "Leeds", JAN), ("MA Film", "York", SEP)]
    site_offers(team, *(listed(name, start, campus=campus) for name, campus, start in offers))

    receipt = confirm_all(team)

    york = leeds | {"name": "York", "starts": [SEP]}
    assert [each["study"] for each in documents(team)] == [
        {"at": [leeds | {"starts": [SEP, MAY, JAN]}]},
        {"at": [york]},
    ]
    team.undo(receipt)
    assert documents(team)[:1] == before


def test_a_university_may_be_one_document_that_holds_its_courses(team):
    paths = {"name": "title", "intake": "intakes.start", "fee": "intakes.fee", "active": "intakes.open"}
    fields = {"source": "uni"} | {field: f"courses.{path}" for field, path in paths.items()}
    document = {"uni": SOURCE, "courses": [{"title": "MSc Law", "intakes": [intake(SEP)]}]}
    before = use(team, document, each=["courses", "intakes"], fields=fields)
    site_offers(team, listed("MSc Law", SEP, 9400), listed("MA Film", SEP), listed("MA Film", JAN))

    receipt = confirm_all(team)

    [stored] = documents(team)
    assert [(each["title"], len(each["intakes"])) for each in stored["courses"]] == [("MSc Law", 1), ("MA Film", 2)]
    assert team.asked() == []
    team.undo(receipt)
    assert documents(team) == before


def test_a_pending_append_is_made_once_writes_are_allowed(team):
    before = use(team, course("MSc Law", intake(SEP)), allow_writes=False)
    site_offers(team, listed("MSc Law", SEP), listed("MSc Law", JAN))
    assert (team.decide("MSc Law", "confirm").pending, documents(team)) == (1, before)

    use(team)
    team.write_pending()

    assert law(team)["intakes"] == [intake(SEP), intake(JAN)]


def test_a_new_course_is_refused_what_all_the_others_have_until_the_mapping_says(team):
    use(team, course("MA Film", intake(SEP, seats=9), level="PG"), course("BA Art", intake(SEP, seats=5), level="UG"))
    site_offers(team, listed("MA Film", SEP), listed("BA Art", SEP), listed("MSc Law", SEP))

    assert "would be refused because it would lack “seats”, “level”" in promise_of(team, "MSc Law")
    assert team.decide("MSc Law", "confirm").decided == 0

    use(team, defaults={"intakes.seats": 0}, optional=["level"])
    team.run()
    confirm_all(team)
    assert law(team)["intakes"] == [intake(SEP, seats=0)]


def test_the_changes_name_the_document_and_the_element(team):
    own = ObjectId()
    use(team, course("MSc Law", intake(SEP, _id=own)))
    site_offers(team, listed("MSc Law", SEP, 9400))
    confirm_all(team)

    line = json.loads(team.intake("changes").out)

    assert (line["document_id"], line["element"]) == (str(law(team)["_id"]), {"intakes._id": str(own)})
    assert (line["field"], line["before"], line["after"]) == ("intakes.fee", 9000, 9400)


def test_a_groups_writes_to_one_document_go_in_one_command(team):
    use(team, course("MSc Law", *map(intake, (SEP, JAN, MAY))))
    site_offers(team, *(listed("MSc Law", each, 9400) for each in (SEP, JAN, MAY)))
    commands = []

    with before_each_command(commands.append):
        confirm_all(team)

    assert [len(each["updates"]) for each in commands if each.get("update") == "courses"] == [3]


@pytest.mark.parametrize("array", [{"intakes": []}, {"intakes": None}, {}])
def test_an_intake_moves_to_a_campus_that_has_none_yet(team, array):
    campuses = [{"name": "Leeds", "intakes": [intake(SEP), intake(JAN)]}, {"name": "York"} | array]
    law_course = {"uni": SOURCE, "title": "MSc Law", "campuses": campuses}
    before = use(team, law_course, fields=TWO_LEVELS, each="campuses.intakes")
    site_offers(team, listed("MSc Law", SEP, campus="Leeds"), listed("MSc Law", JAN, campus="York"))

    receipt = confirm_all(team)

    assert [each["intakes"] for each in law(team)["campuses"]] == [[intake(SEP)], [intake(JAN)]]
    team.undo(receipt)
    assert documents(team) == before


def test_one_stray_id_does_not_make_every_new_element_need_one(team):
    use(team, course("MSc Law", intake(SEP), intake(JAN)), course("MA Film", intake(SEP, id=7)))
    site_offers(team, *(listed("MSc Law", each) for each in (SEP, JAN, MAY)), listed("MA Film", SEP))

    confirm_all(team)

    assert law(team)["intakes"][2] == intake(MAY)


def test_the_doctor_names_documents_that_have_another_shape_than_the_mapping_says(team):
    courses = course("MSc Law", intake(SEP, {"amount": 9000})), course("MA Film", SEP), course("BA Art", intake(SEP))
    use(team, *courses, fields=FIELDS | {"fee": "intakes.fee.amount"})

    report = " ".join(team.doctors_report().split())

    assert f"{courses[1]['_id']}: intakes is not a list of sub-documents" in report
    assert "plain value where the mapping expects a sub-document" in report and ": intakes.fee " in report
