"""Values in parts, counters, references, dates of retirement, and documents that cannot be read in full."""

from datetime import UTC, datetime

import pytest
from bson import DBRef, Int64, ObjectId
from pymongo import MongoClient

from tests.support.catalogues import UNIVERSITY, confirm_all, documents, promise_of, reasons, site_offers
from tests.support.mongo import embedded
from tests.support.team import NEXT_YEAR, SOURCE
from tests.support.traffic import before_first_write

SEP, NEXT_SEP = f"Sep {NEXT_YEAR}", f"Sep {NEXT_YEAR + 1}"
FIELDS = {"source": "uni", "name": "title", "intake": "start", "active": "live"}
FEE = {"amount": "fee.amount", "currency": "fee.currency", "period": "fee.term", "year": "fee.year"}
COUNTER = {"collection": "counters", "id": "courses", "field": "seq"}
LONG_AGO = datetime(2020, 5, 1, tzinfo=UTC)


def course(title, **fields):
    return {"uni": SOURCE, "title": title, "start": SEP, "live": True} | fields


def fee(amount, year=NEXT_YEAR):
    return {"amount": amount, "currency": "GBP", "term": "Annual", "year": year}


def listed(name, start=SEP, **fields):
    return {"name": name, "intake": start} | fields


def use(team, *courses, fields=None, **mapping):
    paths = {name: path for name, path in (FIELDS | (fields or {})).items() if path}
    team.use_collection(list(courses), fields=paths, allow_writes=True, **mapping)
    return documents(team)


def held(team, title, start=SEP):
    [document] = team.collection.find({"title": title, "start": start})
    return document


def test_a_value_in_parts_is_read_and_written_together_in_the_teams_spellings(team):
    courses = (
        course(name, fee=fee(9000), length={"n": 1, "unit": "Years"}) for name in ("MSc Law", "MA Film", "BA Art")
    )
    before = use(team, *courses, fields={"fee": FEE, "duration": {"number": "length.n", "unit": "length.unit"}})
    site_offers(
        team,
        listed("MSc Law", fee="£9,400 per year", duration="12 months"),
        listed("MA Film", NEXT_SEP, fee="£9,000 per year"),
        listed("BA Art", NEXT_SEP),
        listed("PhD Dance", fee="£12,000 a year", duration="36 months"),
    )

    receipt = confirm_all(team)

    assert held(team, "MSc Law")["fee"] == fee(9400)
    assert held(team, "MA Film", NEXT_SEP)["fee"] == fee(9000, NEXT_YEAR + 1)
    assert held(team, "BA Art", NEXT_SEP)["fee"] == {"currency": "GBP", "term": "Annual"}
    assert [held(team, "PhD Dance")[name] for name in ("fee", "length")] == [fee(12000), {"n": 3, "unit": "Years"}]
    assert team.asked() == []
    team.undo(receipt)
    assert [each for each in documents(team) if each["live"]] == before


def test_with_only_the_amount_mapped_no_document_gets_half_a_fee(team):
    before = use(team, course("MSc Law", fee=fee(9000)), course("MA Film", fee=fee(9000)), fields={"fee": "fee.amount"})
    site_offers(team, listed("MSc Law"), listed("MA Film", NEXT_SEP, fee="£9,400"), listed("PhD Dance", fee="£12,000"))

    assert "would lack “fee currency”, “fee term”, “fee year”" in promise_of(team, "PhD Dance")
    assert "would keep the year of the old fee" in promise_of(team, "MA Film")
    assert (team.decide_together(team.findings(), "confirm").decided, documents(team)) == (0, before)


def test_a_currency_that_a_courses_intakes_share_is_not_changed_for_one_of_them(team):
    intakes = [{"start": start, "amount": 9000, "live": True} for start in (SEP, NEXT_SEP)]
    parts = {"amount": "intakes.amount", "currency": "currency"}
    fields = {"intake": "intakes.start", "active": "intakes.live", "fee": parts}
    use(team, {"uni": SOURCE, "title": "MSc Law", "currency": "GBP", "intakes": intakes}, each="intakes", fields=fields)
    site_offers(team, listed("MSc Law", fee="£9,400"), listed("MSc Law", NEXT_SEP, fee="€11,000"))

    assert "share one currency" in reasons(team.decide_together(team.findings(), "confirm"))

    [document] = documents(team)
    assert (document["currency"], [each["amount"] for each in document["intakes"]]) == ("GBP", [9400, 9000])


def test_ids_come_from_the_teams_counter_and_a_crash_never_reuses_one(team):
    team.database.counters.insert_one({"_id": "courses", "seq": 41})
    use(team, course("MSc Law", _id=Int64(41)), new_id=COUNTER)
    site_offers(team, listed("MSc Law", NEXT_SEP), listed("PhD Dance"))
    assert team.database.counters.find_one()["seq"] == 41

    team.decide("MSc Law", "confirm")
    team.dies_writing("decisions", lambda: team.decide("PhD Dance", "confirm"))
    team.recover()

    assert [(each["_id"], type(each["_id"])) for each in documents(team)] == [(41, Int64), (42, Int64), (44, Int64)]


@pytest.mark.parametrize(("counters", "cause"), [([], "has no counter"), ([{"_id": "courses", "seq": 6}], "in use")])
def test_a_counter_that_is_missing_or_behind_is_named_on_the_card(team, counters, cause):
    for counter in counters:
        team.database.counters.insert_one(counter)
    use(team, course("MSc Law", _id=7), new_id=COUNTER)
    site_offers(team, listed("MSc Law"), listed("PhD Dance"))

    assert cause in promise_of(team, "PhD Dance")


def test_a_document_that_takes_the_same_number_is_left_alone(team):
    team.database.counters.insert_one({"_id": "courses", "seq": 7})
    use(team, course("MSc Law", _id=7), new_id=COUNTER)
    site_offers(team, listed("MSc Law"), listed("PhD Dance"))

    with before_first_write("courses", lambda: team.collection.insert_one(course("BA Art", _id=8))):
        assert team.decide("PhD Dance", "confirm").decided == 0

    assert [each["title"] for each in documents(team)] == ["MSc Law", "BA Art"]


@pytest.mark.parametrize("path", ["uni", "uni.$id"])
def test_the_university_may_be_a_reference(team, path):
    ours, other = DBRef("universities", UNIVERSITY), DBRef("universities", ObjectId())
    courses = course("MSc Law", uni=ours), course("BA Art", uni=other)
    use(team, *courses, fields={"source": path}, sources={SOURCE: str(UNIVERSITY)})
    site_offers(team, listed("MSc Law"), listed("PhD Dance"))
    assert team.asked() == [("new", "PhD Dance")]

    confirm_all(team)

    assert (held(team, "PhD Dance")["uni"], team.asked()) == (ours, [])
    assert str(UNIVERSITY) in team.intake("changes").out


def test_a_trial_is_not_told_to_make_an_index_that_its_server_cannot(terminal):
    mapping = terminal.write("catalogue.yml", "database: app\ncollection: courses\nfields: {source: uni, name: title}")
    with embedded(terminal.folder / "data") as uri, MongoClient(uri) as client:
        client.app.courses.insert_one(course("MSc Law", uni=DBRef("universities", UNIVERSITY)))

        report = terminal.intake("doctor", status=2, INTAKE_CATALOGUE=str(mapping)).out

    assert "1 listing" in report and "createIndex" not in report


def test_an_id_may_be_a_sub_document(team):
    before = use(team, course("MSc Law", _id={"uni": 1, "n": 1}), course("BA Art", _id={"uni": 1, "n": 2}))
    site_offers(team, listed("MSc Law"))

    with team.with_large_sources():
        receipt = confirm_all(team)
        assert not held(team, "BA Art")["live"]
        team.undo(receipt)

    assert documents(team) == before


@pytest.mark.parametrize(
    ("key", "live", "gone"),
    [
        ("active", {"deletedAt": None}, LONG_AGO),
        ("retired", {}, "2020-05-01T00:00:00.000Z"),
        ("retired", {"deletedAt": 0}, 1588291200),
    ],
)
def test_retirement_by_date(team, key, live, gone):
    courses = [
        {"uni": SOURCE, "title": title, "start": SEP} | live for title in ("MSc Law", "MA Film", "BA Art", "LLB")
    ]
    courses[2]["deletedAt"] = courses[3]["deletedAt"] = gone
    before = use(team, *courses, fields={"active": None, key: "deletedAt"})
    site_offers(team, listed("MSc Law"), listed("BA Art"), listed("PhD Dance"))
    assert [name for _, name in team.asked()] == ["BA Art", "MA Film", "PhD Dance"]

    receipt = confirm_all(team)

    retired = held(team, "MA Film")["deletedAt"]
    assert isinstance(retired, type(gone)) and retired > gone
    for title in ("BA Art", "PhD Dance"):
        assert {name: value for name, value in held(team, title).items() if name == "deletedAt"} == live
    team.undo(receipt)
    assert documents(team)[:4] == before
    assert held(team, "PhD Dance")["deletedAt"] > gone


def test_a_flag_that_marks_retirement(team):
    courses = course("MSc Law", isDeleted=False), course("BA Art", isDeleted=False)
    use(team, *courses, fields={"active": None, "retired": "isDeleted"})
    site_offers(team, listed("MSc Law"), listed("PhD Dance"))

    confirm_all(team)

    assert [each["isDeleted"] for each in documents(team)] == [False, True, False]


def test_a_reversed_flag_that_the_mapping_spells_out_keeps_its_type(team):
    courses = course("MSc Law", isDeleted=0), course("BA Art", isDeleted=0)
    use(team, *courses, fields={"active": "isDeleted"}, active_value=False, retired_value=True)
    site_offers(team, listed("MSc Law"))

    confirm_all(team)

    assert [repr(each["isDeleted"]) for each in documents(team)] == ["0", "1"]


@pytest.mark.parametrize(
    ("held", "given"),
    [({"_class": "app.Course"}, {"_class": "app.Course"}), ({"__t": "Degree", "__v": 3}, {"__t": "Degree", "__v": 0})],
)
def test_a_new_course_gets_the_fields_by_which_the_teams_library_knows_its_documents(team, held, given):
    use(team, course("MSc Law", **held), course("MA Film", **held))
    site_offers(team, listed("MSc Law"), listed("MA Film"), listed("PhD Dance"))

    confirm_all(team)

    assert team.collection.find_one({"title": "PhD Dance"}, {"_id": 0}) == course("PhD Dance", **given)


def test_a_flag_whose_name_says_that_it_is_the_wrong_way_round_is_refused(terminal):
    terminal.write("catalogue.yml", "collection: courses\nfields: {source: uni, name: title, active: isDeleted}")

    assert "write “retired: isDeleted”" in terminal.refusal("history", INTAKE_CATALOGUE="catalogue.yml")


def test_a_flag_that_the_site_shows_to_be_the_wrong_way_round_writes_nothing(team):
    titles = ("MSc Law", "MA Film", "BA Art")
    before = use(team, *(course(each, weg=False) for each in titles), course("LLB", weg=True), fields={"active": "weg"})
    site_offers(team, *map(listed, titles), listed("PhD Dance"))

    with team.with_large_sources():
        receipt = team.decide_together(team.findings(), "confirm")

    assert (receipt.decided, documents(team)) == (0, before)
    assert "wrong way round" in reasons(receipt)


@pytest.mark.parametrize(("value", "mend"), [(LONG_AGO, "call it retired"), ("published", "active_value")])
def test_false_is_never_written_over_a_date_or_a_status(team, value, mend):
    before = use(team, course("MSc Law", live=value), course("BA Art", live=value))
    site_offers(team, listed("MSc Law"))

    assert mend in reasons(team.decide("BA Art", "confirm"))
    assert documents(team) == before


@pytest.mark.parametrize(
    "spoilt", [{"price": {"home": 1}}, {"title": {"en": "MSc Law"}}, {"title": "", "aka": ["MSc Law"]}]
)
def test_a_document_that_cannot_be_read_in_full_still_stands_for_its_course(team, spoilt):
    before = use(team, course("MSc Law", price=9000) | spoilt, fields={"fee": "price", "aliases": "aka"})
    site_offers(team, listed("MSc Law", fee="£9,400"))

    assert team.asked() == [("modified", "MSc Law")]
    assert "cannot be read" in reasons(team.decide("MSc Law", "confirm"))
    assert documents(team) == before
