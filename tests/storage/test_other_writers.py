"""Whatever another writer or a validator does meanwhile, their change is kept and ours is recorded or put back."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.catalogues import confirm_all, documents, reasons, site_offers
from tests.support.team import NEXT_YEAR, SOURCE
from tests.support.traffic import Death, before_first_write, dying_at

SEP, JAN, MAY = f"Sep {NEXT_YEAR}", f"Jan {NEXT_YEAR + 1}", f"May {NEXT_YEAR + 1}"
FLAT = {"source": "uni", "name": "title", "intake": "start", "fee": "fee", "active": "open", "aliases": "aka"}
NESTED = FLAT | {"intake": "intakes.start", "fee": "intakes.fee", "active": "intakes.open"}


def intake(start, fee=9000):
    return {"start": start, "fee": fee, "open": True}


def course(title, **fields):
    return {"_id": title, "uni": SOURCE, "title": title} | fields


def listed(name, start=SEP, fee=9000, **fields):
    return {"name": name, "intake": start, "fee": f"£{fee:,}"} | fields


def use(team, *courses, **mapping):
    team.use_collection(list(courses), **{"each": "intakes", "fields": NESTED, "allow_writes": True} | mapping)
    return documents(team)


def dies_once_written(team, findings):
    """The catalogue has had every write, and the bot has not yet noted that."""

    def is_fatal(command):
        return command.get("update") == "batches" and command["updates"][0]["u"]["$set"]["state"] == "written"

    with pytest.raises(Death), dying_at(is_fatal):
        team.decide_together(findings, "confirm")
    team.database.leases.update_many({}, {"$set": {"until": 0}})


def test_an_edit_to_one_element_does_not_fail_the_decisions_about_the_others(team):
    use(team, course("MSc Law", intakes=[intake(SEP), intake(JAN), intake(MAY)]))
    site_offers(team, *(listed("MSc Law", start, 9400) for start in (SEP, JAN, MAY)))

    with before_first_write("courses", lambda: team.collection.update_one({}, {"$set": {"intakes.1.fee": 1}})):
        receipt = team.decide_together(team.findings(), "confirm")

    assert (receipt.decided, len(receipt.skipped)) == (2, 1)
    assert documents(team)[0]["intakes"] == [intake(SEP, 9400), intake(JAN, 1), intake(MAY, 9400)]


def test_a_new_course_that_is_edited_before_the_recovery_is_not_deleted(team):
    use(team, course("MA Film", intakes=[intake(SEP)]))
    site_offers(team, listed("MA Film"), listed("MSc Law"), listed("MSc Law", JAN))
    dies_once_written(team, team.findings())
    team.collection.update_one({"title": "MSc Law"}, {"$set": {"intakes.1.fee": 1}})
    before = documents(team)

    team.recover()

    assert documents(team) == before


def test_undo_is_planned_again_when_its_campus_gains_an_intake_at_that_moment(team):
    fields = {name: f"campuses.{NESTED[name]}" for name in ("intake", "fee", "active")} | {"campus": "campuses.name"}
    leeds = {"name": "Leeds", "intakes": [intake(SEP)]}
    use(team, course("MSc Law", campuses=[leeds]), each="campuses.intakes", fields=NESTED | fields)
    site_offers(team, listed("MSc Law", campus="Leeds"), listed("MSc Law", campus="York"))
    receipt = confirm_all(team)

    def add():
        team.collection.update_one({}, {"$push": {"campuses.1.intakes": intake(MAY)}})

    with before_first_write("courses", add):
        undone = team.undo(receipt)

    assert (undone.decided, reasons(undone)) == (1, "")
    assert documents(team)[0]["campuses"] == [leeds, {"name": "York", "intakes": [intake(MAY)]}]


def test_undo_does_not_take_out_an_element_that_has_gained_data_and_has_no_flag(team):
    use(team, course("MSc Law", open=True, intakes=[{"start": SEP, "fee": 9000}]), fields=NESTED | {"active": "open"})
    site_offers(team, listed("MSc Law"), listed("MSc Law", JAN))
    receipt = confirm_all(team)
    team.collection.update_one({}, {"$set": {"intakes.1.applicants": ["Ada"]}})
    before = documents(team)

    assert "edited since" in reasons(team.undo(receipt))
    assert documents(team) == before


def test_a_write_that_cannot_be_put_back_is_recorded_and_can_be_undone_later(team):
    courses = course("MSc Law", _id="stuck", **intake(SEP)), course("MSc Law", _id="other", **intake(JAN))
    before = use(team, *courses, each=None, fields=FLAT)
    team.database.command("collMod", "courses", validator={"start": SEP, "aka": {"$exists": True}})
    site_offers(team, listed("Master of Jurisprudence"))

    receipt = team.decide("Master of Jurisprudence", "alias", "MSc Law")

    assert "could not be put back in document stuck" in reasons(receipt)
    [line] = map(json.loads, team.intake("changes").out.splitlines())
    assert (line["document_id"], line["after"]) == ("stuck", ["Master of Jurisprudence"])
    assert "only partly written" in team.intake("history", "MSc Law").out
    team.database.command("collMod", "courses", validator={})
    team.intake("undo", line["reference"])
    assert documents(team) == before


def test_a_field_set_back_before_the_recovery_stays_if_a_later_write_shows_that_it_was_sent(team):
    names = ("BA Art", "MA Film", "MSc Law")
    use(team, *(course(name, intakes=[intake(SEP)]) for name in names))
    site_offers(team, *(listed(name, fee=9400) for name in names))
    dies_once_written(team, team.findings())
    team.collection.update_one({"_id": "MA Film"}, {"$set": {"intakes.0.fee": 9000}})

    team.recover()

    assert [each["intakes"][0]["fee"] for each in documents(team)] == [9400, 9000, 9400]
    assert team.asked() == [("modified", "MA Film")]


def test_a_field_set_back_before_the_recovery_stays_if_the_documents_time_shows_an_edit(team):
    now = datetime.now(UTC)
    law = course("MSc Law", intakes=[intake(SEP)], updatedAt=now - timedelta(days=1))
    use(team, law, computed={"updatedAt": "updated"})
    site_offers(team, listed("MSc Law", fee=9400))
    dies_once_written(team, team.findings())
    team.collection.update_one({}, {"$set": {"intakes.0.fee": 9000, "updatedAt": now + timedelta(minutes=5)}})

    team.recover()

    assert (documents(team)[0]["intakes"], team.asked()) == ([intake(SEP)], [("modified", "MSc Law")])


def test_an_element_whose_intake_is_edited_by_hand_gets_no_write_that_was_meant_for_the_old_intake(team):
    use(team, course("MSc Law", intakes=[intake(SEP), intake(JAN)]))
    site_offers(team, listed("MSc Law", SEP, 9400), listed("MSc Law", JAN, 9500))
    first, second = team.findings()
    receipt = team.decide(first, "confirm")
    team.collection.update_one({}, {"$set": {"intakes.0.start": MAY, "intakes.1.start": f"Jun {NEXT_YEAR + 1}"}})
    before = documents(team)

    assert (team.decide(second, "confirm").decided, team.undo(receipt).decided) == (0, 0)
    assert documents(team) == before
