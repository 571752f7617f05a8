"""A team's own collection is written in its own types and spellings, and nowhere but in the fields shown."""

from datetime import UTC, datetime
from uuid import UUID

import bson
import pytest
from bson import Binary, Decimal128, Int64, ObjectId

from tests.support.catalogues import (
    FIELDS,
    SEP,
    UNIVERSITY,
    course,
    decide_group,
    documents,
    reasons,
    run_with,
    titled,
    use_courses,
)  # fmt: skip
from tests.support.team import NEXT_YEAR, SEPTEMBER

JANUARY, MAY = f"January {NEXT_YEAR + 1}", f"May {NEXT_YEAR + 1}"
JAN = f"Jan {NEXT_YEAR + 1}"
DEARER_LAW = {"name": "MSc Law", "fee": "£19,500 per year"}


def exactly(value):
    """Python holds 1, 1.0 and True equal. MongoDB's readers do not."""
    return bson.encode({"value": value})


def write_pending(team):
    use_courses(team)
    return team.write_pending()


def test_each_button_writes_only_its_own_fields(team):
    use_courses(team, "MSc Law", "MA Dance", "MSc Cyber Resiliance")
    law, dance, cyber = documents(team)
    run_with(team, DEARER_LAW, "MSc Cyber Resilience", {"name": "BEng Robotics", "fee": "£21,000"})
    promises = " ".join(card.promise for card in team.cards())

    for finding in team.findings():
        team.decide(finding, "confirm")

    *old, added = documents(team)
    assert old == [
        law | {"fees": {"intl": 19500, "home": 9000}},
        dance | {"isActive": False},
        cyber | {"altName1": "MSc Cyber Resilience"},
    ]
    assert isinstance(added.pop("_id"), ObjectId)
    assert added == {
        "uni": {"id": UNIVERSITY}, "courseTitle": "BEng Robotics", "intake": SEP, "fees": {"intl": 21000},
        "isActive": True,
    }  # fmt: skip
    for words in ("fee to “19500”", "retires the listing", "as an alias", "others have (“fees home”, “blurb”)"):
        assert words in promises
    assert team.asked() == []


def test_a_fee_keeps_the_type_and_wording_of_its_own_document(team):
    forms = {
        "MSc Law": (18000.0, 19500.0),
        "MSc Film": (Int64(18000), Int64(19500)),
        "MSc Dance": (Decimal128("18000.000"), Decimal128("19500.00")),
        "MSc Music": ("GBP 18000", "GBP 19500"),
    }
    use_courses(team, *(course(name, fees={"intl": old}) for name, (old, _) in forms.items()))
    run_with(team, *({"name": name, "fee": "£19,500"} for name in forms))

    for finding in team.findings():
        team.decide(finding, "confirm")

    for name, (_, new) in forms.items():
        assert exactly(titled(team, name)["fees"]["intl"]) == exactly(new)


def test_a_fee_that_no_number_can_hold_is_left_and_not_asked_again(team):
    use_courses(team, "MSc Law")
    before = documents(team)
    run_with(team, {"name": "MSc Law", "fee": "£20,000 to £24,000"})
    assert "leaves the fee" in team.cards()[0].promise

    team.decide("MSc Law", "confirm")

    assert (documents(team), team.asked()) == (before, [])


def test_a_null_or_missing_parent_is_made_and_undo_puts_it_back(team):
    missing = {key: value for key, value in course("MSc Film").items() if key != "fees"}
    use_courses(team, "MSc Dance", course("MSc Law", fees=None), missing)
    before = documents(team)
    run_with(team, "MSc Dance", DEARER_LAW, DEARER_LAW | {"name": "MSc Film"})

    receipt = decide_group(team)

    assert titled(team, "MSc Law")["fees"] == titled(team, "MSc Film")["fees"] == {"intl": 19500}
    team.undo(receipt)
    assert documents(team) == before


def test_a_parent_that_holds_something_else_is_never_overwritten(team):
    use_courses(team, course("MSc Law", fees=[{"intl": 18000, "year": 1}]))
    before = documents(team)
    run_with(team, DEARER_LAW)

    assert "which would be erased" in reasons(team.decide("MSc Law", "confirm"))
    assert documents(team) == before


def first_of(year, month):
    return datetime(year, month, 1, tzinfo=UTC)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("stored", "gained", "lost"),
    [
        ([SEP, JAN, "TBC"], [SEP, JAN, MAY, "TBC"], [SEP, MAY, "TBC"]),
        (f"{SEP} | {JAN}", f"{SEP} | {JAN} | {MAY}", f"{SEP} | {MAY}"),
        (
            [first_of(NEXT_YEAR, 9), first_of(NEXT_YEAR + 1, 1)],
            [first_of(NEXT_YEAR, 9), first_of(NEXT_YEAR + 1, 1), first_of(NEXT_YEAR + 1, 5)],
            [first_of(NEXT_YEAR, 9), first_of(NEXT_YEAR + 1, 5)],
        ),
    ],
)
def test_a_document_with_several_intakes_gains_and_loses_one(team, stored, gained, lost):
    use_courses(team, course("MSc Law", intake=stored))
    [before] = documents(team)

    run_with(team, {"name": "MSc Law", "intake": f"{SEPTEMBER}, {JANUARY}, {MAY}"})
    gaining = team.decide("MSc Law", "confirm")
    assert documents(team) == [before | {"intake": gained}]
    run_with(team, {"name": "MSc Law", "intake": f"{SEPTEMBER}, {MAY}"})
    losing = team.decide("MSc Law", "confirm")
    assert documents(team) == [before | {"intake": lost}]

    team.undo(losing)
    team.undo(gaining)
    assert documents(team) == [before]


def test_a_rejected_rollover_can_be_added_to_the_same_document_instead(team):
    use_courses(team, course("MSc Law", intake=[SEP]))
    run_with(team, {"name": "MSc Law", "intake": f"September {NEXT_YEAR + 1}"})
    team.decide("MSc Law", "reject")

    team.decide(next(finding for finding in team.findings() if finding.kind == "new"), "confirm")

    assert titled(team, "MSc Law")["intake"] == [SEP, f"Sep {NEXT_YEAR + 1}"]
    assert team.asked() == [("deleted", "MSc Law")]


def test_a_second_listing_in_an_intake_that_a_document_holds_gets_its_own(team):
    use_courses(team, course("MSc Law", intake=[SEP, JAN]))
    run_with(team, "Jurisprudence")
    team.decide("Jurisprudence", "alias", "MSc Law")
    run_with(team, "Jurisprudence", {"name": "MSc Law", "intake": f"{SEPTEMBER}, {JANUARY}"})

    team.decide("MSc Law", "confirm")

    assert ([document["intake"] for document in documents(team)], team.asked()) == ([[SEP, JAN], [SEP]], [])


def test_a_duration_that_is_a_number_is_read_and_written_in_its_unit(team):
    fields = FIELDS | {"duration": "length"}
    use_courses(team, course("MSc Law", length=12), course("MA Dance", length=24), fields=fields)
    assert "duration_unit" in team.doctors_report()
    use_courses(team, fields=fields, duration_unit="months")
    team.add_source(fields={"name": "h3", "intake": ".start", "duration": ".fee"})
    run_with(team, {"name": "MSc Law", "fee": "2 years"}, {"name": "MA Dance", "fee": "2 years"})
    assert team.asked() == [("modified", "MSc Law")]

    team.decide("MSc Law", "confirm")

    assert exactly(titled(team, "MSc Law")["length"]) == exactly(24)


def test_one_intakes_fee_is_not_written_over_anothers(team):
    use_courses(team, course("MSc Law", intake=[SEP, JAN]))
    before = documents(team)
    run_with(team, {"name": "MSc Law", "fee": "£18,000"}, DEARER_LAW | {"intake": JANUARY})

    assert f"also holds {SEPTEMBER}" in reasons(team.decide("MSc Law", "confirm"))
    assert documents(team) == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("stored", "written"),
    [
        ({"intake": f"{NEXT_YEAR}-09"}, {"intake": f"{NEXT_YEAR + 1}-01"}),
        ({"intake": SEPTEMBER.upper()}, {"intake": JANUARY.upper()}),
        # Midnight on 1 September in London.
        ({"intake": datetime(NEXT_YEAR, 8, 31, 23, tzinfo=UTC)}, {"intake": first_of(NEXT_YEAR + 1, 1)}),
        ({"month": "Sep", "year": str(NEXT_YEAR)}, {"month": "Jan", "year": str(NEXT_YEAR + 1)}),
        ({"month": 9.0, "year": Int64(NEXT_YEAR)}, {"month": 1.0, "year": Int64(NEXT_YEAR + 1)}),
    ],
)
def test_a_new_intake_is_spelled_like_the_others(team, stored, written):
    apart = {"intake": None, "intake_month": "month", "intake_year": "year"} if "month" in stored else {}
    use_courses(team, course("MSc Law", **stored), fields=FIELDS | apart)
    run_with(team, "MSc Law", {"name": "MA Dance", "intake": JANUARY})
    assert team.asked() == [("new", "MA Dance")]

    team.decide("MA Dance", "confirm")

    added = titled(team, "MA Dance")
    assert exactly({field: added[field] for field in written}) == exactly(written)


@pytest.mark.slow
@pytest.mark.parametrize("own_id", ["law-1", Binary.from_uuid(UUID(int=1))])
def test_a_new_document_gets_the_collections_kind_of_id_and_flag(team, own_id):
    use_courses(team, course("MSc Law", _id=own_id, isActive="Y"), defaults={"seo.index": False})
    run_with(team, "MA Dance")

    receipts = [team.decide(finding, "confirm") for finding in team.findings()]

    added = titled(team, "MA Dance")
    assert (type(added["_id"]), added["isActive"], added["seo"]) == (type(own_id), "Y", {"index": False})
    assert titled(team, "MSc Law")["isActive"] == "N"
    assert [team.undo(receipt).decided for receipt in receipts] == [1, 1]


@pytest.mark.parametrize(
    ("stored", "mapping", "cause"),
    [({"_id": 41}, {}, "_id like 41"), ({}, {"sources": {}}, "give this source's value under sources")],
)
def test_nothing_is_added_whose_id_or_source_would_be_of_another_type(team, stored, mapping, cause):
    use_courses(team, course("MSc Law", **stored), **mapping)
    run_with(team, "MSc Law", "MA Dance")

    assert cause in reasons(team.decide("MA Dance", "confirm"))
    assert len(documents(team)) == 1


def test_with_both_alias_fields_full_the_alias_works_and_nothing_is_overwritten(team):
    use_courses(team, course("MSc Law", altName1="Laws", altName2="Legal Studies"))
    before = documents(team)
    run_with(team, "Master of Jurisprudence")

    team.decide("Master of Jurisprudence", "alias", "MSc Law")
    run_with(team, "Master of Jurisprudence", {"name": "Master of Jurisprudence", "intake": JANUARY})

    assert documents(team) == before
    assert team.finding("Master of Jurisprudence").result.sibling.name == "MSc Law"


def test_one_alias_field_that_holds_text_is_not_turned_into_a_list(team):
    use_courses(team, "MSc Law", course("MA Dance", alt="Dancing"), fields=FIELDS | {"aliases": "alt"})
    run_with(team, "Master of Jurisprudence", "MA Dance")

    team.decide("Master of Jurisprudence", "alias", "MSc Law")

    assert titled(team, "MSc Law")["alt"] == "Master of Jurisprudence"


def test_a_write_that_an_index_refuses_skips_that_member_and_says_so(team):
    use_courses(team, course("MSc Law", slug="law"), "MSc Film", "MSc Dance")
    team.collection.create_index("slug", unique=True, sparse=True)
    run_with(team, *({"name": f"MSc {n}", "intake": f"September {NEXT_YEAR + 1}"} for n in ("Law", "Film", "Dance")))

    receipt = decide_group(team)

    assert receipt.decided == 2
    assert reasons(receipt).startswith("MSc Law: MongoDB refused") and "never_copy" in reasons(receipt)
    assert team.asked() == [("suggested", "MSc Law")]
    use_courses(team, never_copy=["slug"])
    team.decide("MSc Law", "confirm")
    assert "slug" not in titled(team, "MSc Law", intake=f"Sep {NEXT_YEAR + 1}")


def test_a_decision_that_a_validator_half_refuses_leaves_nothing_behind(team):
    team.database.create_collection("courses", validator={"$or": [{"intake": SEP}, {"altName1": {"$exists": False}}]})
    use_courses(team, "MSc Law", course("MSc Law", intake=JAN))
    before = documents(team)
    run_with(team, "Master of Jurisprudence")

    receipt = team.decide("Master of Jurisprudence", "alias", "MSc Law")

    assert "MongoDB refused" in reasons(receipt)
    assert documents(team) == before
    assert team.database.decisions.count_documents({}) == 0
    assert team.finding("Master of Jurisprudence")


def test_read_only_decisions_wait_and_are_then_written_as_one_batch(team):
    use_courses(team, course("MSc Law", intake=[SEP, JAN]), "MA Dance", "MA Film", "MA Latin", allow_writes=False)
    before = documents(team)
    site = [DEARER_LAW | {"intake": f"{SEPTEMBER}, {JANUARY}"}, "BEng Robotics", "Moving Pictures"]
    run_with(team, *site, "BSc Zoology")
    assert all("read-only" in card.promise for card in team.cards())

    assert decide_group(team).pending == 2
    team.decide("MA Film", "alias", "Moving Pictures")
    for name in ("MA Dance", "BEng Robotics", "BSc Zoology"):
        assert team.decide(name, "confirm").pending == 1
    assert team.decide("MA Latin", "reject").pending == 0
    run_with(team, *site, {"name": "BSc Zoology", "fee": "£1,000"})
    assert (documents(team), team.asked()) == (before, [("new", "BSc Zoology")])

    receipt = write_pending(team)

    assert receipt.decided == 5 and "BSc Zoology: the site or the catalogue has changed" in reasons(receipt)
    assert titled(team, "MSc Law")["fees"]["intl"] == 19500
    assert titled(team, "MA Film")["altName1"] == "Moving Pictures"
    assert (team.asked(), write_pending(team).decided) == ([("new", "BSc Zoology")], 0)
    team.undo(receipt)
    assert [document for document in documents(team) if document["isActive"]] == before


def test_a_pending_decision_can_be_undone_and_outlasts_a_refused_write(team):
    team.database.create_collection("courses", validator={"isActive": True})
    use_courses(team, "MSc Law", "MA Dance", allow_writes=False)
    run_with(team, DEARER_LAW)
    team.undo(team.decide("MSc Law", "confirm"))
    team.decide("MA Dance", "confirm")

    assert "MA Dance: MongoDB refused" in reasons(write_pending(team))

    assert team.asked() == [("modified", "MSc Law")]
    assert "1 decision pending" in team.intake("pending").out


def test_the_doctor_shows_rows_unreadable_documents_duplicates_and_the_missing_index(team):
    far = course("MA Film", intake=datetime(9999, 12, 31, 23, tzinfo=UTC))
    use_courses(team, "MSc Law", "MSc Law", far, course(None), course("MA Dance", fees={"intl": {"GBP": 1}}))

    report = team.doctors_report()

    assert f"name=MSc Law | intake={SEPTEMBER} | fee=18000" in report
    assert "2 documents cannot be read" in report and "courseTitle is empty" in report
    assert "1 listings are stored more than once" in report
    assert 'createIndex({"uni.id": 1})' in report


def test_confirm_writes_the_fee_of_the_audience_that_the_collection_keeps(team):
    names = ("MSc Optics", "MSc Botany", "MSc Logic")
    use_courses(team, *names, "MA Law")
    others = ({"name": name, "fee": "Home £9,000, International £18,000"} for name in names)
    run_with(team, *others, {"name": "MA Law", "fee": "Home £18,000, International £22,000"})

    team.decide("MA Law", "confirm")

    assert titled(team, "MA Law")["fees"]["intl"] == 22000
