"""`intake mapping detect` drafts a mapping that can be used as it is, and says where it guessed."""

from datetime import UTC, datetime

import pytest
import yaml
from bson import DBRef, ObjectId

from tests.support.catalogues import mapping_in
from tests.support.team import NEXT_YEAR, course_names
from tests.support.traffic import before_each_command, written_to

UNIVERSITIES = [ObjectId(), ObjectId()]
NOW = datetime(2026, 3, 1, tzinfo=UTC)


def drafted(team, document, size=12, name="courses"):
    """The draft's text and settings. `document` makes one from its number and a course's name."""
    team.database.courses.insert_many(document(number, title) for number, title in enumerate(course_names(size)))
    text = team.intake("mapping", "detect", name).out
    return text, yaml.safe_load(text)


def checks_in(text):
    return " ".join(text.replace("#   ", "").split()).split("database:")[0].split("# Check: ")[1:]


def flat(number, title):
    return {"uni": {"id": 40 + number % 2, "name": f"University {number % 2}"}, "title": title, "isActive": True}


def test_flat_documents(team):
    text, mapping = drafted(
        team,
        lambda number, title: {
            "uni": {"id": UNIVERSITIES[number % 2], "name": f"University {number % 2}"},
            "courseTitle": title,
            "intake": f"Sep {NEXT_YEAR}",
            "fees": {"home": 9000, "intl": 18000 + number},
            "applicationFee": 50 + number,
            "durationMonths": 12,
            "link": f"https://northfield.example/{number}",
            "image": {"url": f"https://pictures.example/{number}"},
            "altName1": "",
            "altName2": None,
            "isActive": number > 0,
            "slug": f"course-{number}",
            "updatedAt": NOW,
            "level": "postgraduate",
            "views": number,
            "__v": 0,
        },
    )

    assert mapping_in(text)["allow_writes"] is False
    assert mapping["fields"] == {
        "source": "uni.id",
        "name": "courseTitle",
        "intake": "intake",
        "duration": "durationMonths",
        "fee": "fees.intl",
        "url": "link",
        "active": "isActive",
        "aliases": ["altName1", "altName2"],
    }
    assert mapping["duration_unit"] == "months"
    assert mapping["computed"] == {"updatedAt": "updated", "slug": "slug"}
    assert (mapping["defaults"], mapping["reset_on_copy"]) == ({"views": 0, "level": "postgraduate"}, {"views": 0})
    assert mapping["optional"] == ["uni.name", "fees.home", "applicationFee", "image.url"]
    assert any("international one" in check for check in checks_in(text))


def test_an_array_of_intakes_with_values_in_parts_and_a_counter(team):
    team.database.counters.insert_many([{"_id": "users", "seq": 13}, {"_id": "courses", "seq": 20}])
    fee = {"amount": 18000, "currency": "GBP", "term": "Annual", "year": NEXT_YEAR}
    start = datetime(NEXT_YEAR, 9, 1, tzinfo=UTC)
    text, mapping = drafted(
        team,
        lambda number, title: {
            "_id": number + 1,
            "university": DBRef("universities", UNIVERSITIES[number % 2]),
            "title": title,
            "length": {"value": 1, "unit": "Years"},
            "deletedAt": NOW if number == 3 else None,
            "intakes": [{"_id": ObjectId(), "createdAt": NOW, "end": NOW, "start": start, "open": True, "fee": fee}],
        },
    )

    assert mapping_in(text)["each"] == "intakes"
    assert mapping["fields"] == {
        "source": "university",
        "name": "title",
        "intake": "intakes.start",
        "duration": {"number": "length.value", "unit": "length.unit"},
        "fee": {part.replace("term", "period"): f"intakes.fee.{part}" for part in fee},
        "active": "intakes.open",
        "retired": "deletedAt",
    }
    assert mapping["new_id"] == {"collection": "counters", "id": "courses", "field": "seq"}


def test_campuses_with_their_intakes(team):
    intake = {"month": 9, "year": NEXT_YEAR, "tuition_amount": 9000, "tuition_year": NEXT_YEAR, "mode": "Full-time"}
    text, mapping = drafted(
        team,
        lambda number, title: {
            "provider_id": "northfield",
            "name": title,
            "currency": "EUR",
            "status": "published" if number else "archived",
            "campuses": [{"name": "Leeds", "sessions": [intake]}],
            "reviews": [{"title": "Good fun", "date": NOW}],
        },
    )

    assert mapping_in(text)["each"] == "campuses.sessions"
    assert mapping["fields"] == {
        "source": "provider_id",
        "name": "name",
        "intake_month": "campuses.sessions.month",
        "intake_year": "campuses.sessions.year",
        "campus": "campuses.name",
        "study_mode": "campuses.sessions.mode",
        "fee": {
            "amount": "campuses.sessions.tuition_amount",
            "currency": "currency",
            "year": "campuses.sessions.tuition_year",
        },
        "active": "status",
    }
    assert (mapping["active_value"], mapping["retired_value"]) == ("published", "archived")


def test_declared_fields_are_found_and_the_declared_audience_is_the_fees(team):
    team.declare_fields("fee: {audience: home}\nabroad: {kind: money, audience: international}\nielts: {kind: number}")
    _, mapping = drafted(
        team, lambda *course: flat(*course) | {"fees": {"home": 9000, "intl": 18000}, "ieltsScore": 6.5}
    )

    assert [mapping["fields"][name] for name in ("fee", "abroad", "ielts")] == [
        "fees.home",
        "fees.intl",
        "ieltsScore",
    ]


def test_a_flag_that_marks_deletion_is_not_taken_for_active(team):
    _, mapping = drafted(team, lambda number, title: {"university": "northfield", "name": title, "isDeleted": False})

    assert mapping["fields"] == {"source": "university", "name": "name", "retired": "isDeleted"}


@pytest.mark.parametrize(
    ("other_fields", "doubt"),
    [
        (lambda _: {"tuition": "£9,000", "cost": "£9,500"}, "cost would fit too"),
        (lambda _: {"when": f"Sep {NEXT_YEAR}"}, "intake is read from when, only because"),
        (lambda _: {"placement": {"duration": "3 months"}}, "only if placement is the course's"),
        (lambda _: {"duration": 12}, "duration_unit"),
        (lambda number: {"_id": number}, "no counter was found"),
        (lambda number: {"uuid": f"x{number}"}, "gets no uuid"),
        (lambda _: {"fees": [{"for": "home", "amount": 9000}]}, "fees.amount cannot be mapped"),
    ],
)
def test_a_doubt_is_a_check_line(team, other_fields, doubt):
    text, _ = drafted(team, lambda number, title: flat(number, title) | other_fields(number))

    assert any(doubt in check for check in checks_in(text)), text
    mapping_in(text)


def test_it_writes_nothing_and_needs_no_mapping_yet(team):
    team.database.client.platform.courses.insert_one(flat(0, "MSc Law\n# of\x1b[2J the Sea: yes"))
    written = []

    with before_each_command(lambda command: written.append(written_to(command) or command.get("createIndexes"))):
        text = team.intake("mapping", "detect", "courses", INTAKE_CATALOGUE=str(team.write("catalogue.yml", ""))).out

    assert set(written) == {None}
    assert mapping_in(text)["database"] == "platform"


def test_a_collection_that_is_not_there_is_named_with_those_that_are(team):
    team.database.client.platform.programmes.insert_one(flat(0, "MSc Law"))

    assert "platform.programmes" in team.refusal("mapping", "detect", "programs")
    assert "collection: programmes" in team.intake("mapping", "detect", "platform.programmes").out


def doctors_report_on(team, text):
    return team.intake("doctor", status=None, INTAKE_CATALOGUE=str(team.write("catalogue.yml", text))).out


def nested(number, title):
    fee = {"amount": 18000 + number, "currency": "GBP", "term": "Annual", "year": NEXT_YEAR}
    intake = {"start": f"Sep {NEXT_YEAR}", "open": True, "fee": fee}
    return {"_id": number + 1, "university": 7, "title": title, "blurb": f"On {title}", "intakes": [intake]}


@pytest.mark.real_mongodb
def test_the_doctor_shows_what_a_drafted_mapping_would_write_and_writes_nothing(team):
    team.database.counters.insert_one({"_id": "courses", "seq": 12})
    text, _ = drafted(team, nested)
    stored = list(team.database.courses.find())

    report = doctors_report_on(team, text)

    new, rollover, retirement = (part.split("\n!")[0] for part in report.split("✓ Writes: ")[1:])
    assert "adds a document with the _id 13" in new
    assert "currency: 'GBP', term: 'Annual'" in new
    assert f"intakes.start: 'Sep {NEXT_YEAR + 1}'" in rollover
    assert f"year: {NEXT_YEAR + 1}" in rollover
    assert "intakes.open: false" in retirement
    assert (list(team.database.courses.find()), team.database.counters.find_one()["seq"]) == (stored, 12)


def test_the_doctor_names_what_would_be_refused(team):
    text, _ = drafted(team, nested)

    assert "A new course would be refused, because only your own application" in doctors_report_on(team, text)


@pytest.mark.real_mongodb
def test_the_doctor_puts_a_new_course_to_the_collections_validator(team):
    team.database.create_collection("courses", validator={"$jsonSchema": {"required": ["blurb"]}})
    text, _ = drafted(team, lambda number, title: flat(number, title) | {"blurb": f"On {title}"})

    assert "validator does not accept it" in doctors_report_on(team, text)
    assert "validator" not in doctors_report_on(team, f"{text}defaults: {{blurb: ''}}")


def test_the_doctor_doubts_a_flag_that_calls_most_courses_retired(team):
    drafted(team, lambda number, title: {"uni": 7, "title": title, "flag": number == 0})

    mapping = "collection: courses\nfields: {source: uni, name: title, active: flag}"
    assert "11 of the 12 listings read as retired" in doctors_report_on(team, mapping)
