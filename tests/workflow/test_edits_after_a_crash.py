"""An edit between a crash and its recovery stays, and whatever the bot has or may have written is in the history."""

import json
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from tests.support.catalogues import course, decide_group, documents, run_with, use_courses
from tests.support.faults import limit
from tests.support.team import course_names
from tests.support.traffic import Death, before_each_command, dying_at, written_to

pytestmark = pytest.mark.real_mongodb

NAMES = course_names(3)
DOUBT = "may have been written"


def fees_rise(team, names=NAMES, **mapping):
    long_ago = datetime(2020, 1, 1, tzinfo=UTC)
    use_courses(team, *(course(name, _id=name, updatedAt=long_ago) for name in names), **mapping)
    run_with(team, *({"name": name, "fee": "£19,000"} for name in names))


def dies(team, act, commands, collection="courses"):
    """At its next write of any kind, once it has sent so many commands to the catalogue."""
    sent = []

    def is_fatal(command):
        sent.append(written_to(command))
        return sent[:-1].count(collection) == commands

    with pytest.raises(Death), dying_at(is_fatal):
        act()
    team.database.leases.update_many({}, {"$set": {"until": 0}})


def dies_before_sending(team, act, command):
    sent = count(1)
    with pytest.raises(Death), dying_at(lambda each: written_to(each) == "courses" and next(sent) == command):
        act()
    team.database.leases.update_many({}, {"$set": {"until": 0}})


def set_fee(team, name, fee, **fields):
    team.collection.update_one({"_id": name}, {"$set": {"fees.intl": fee, **fields}})


def fees(team):
    return [team.collection.find_one({"_id": name})["fees"]["intl"] for name in NAMES]


def changes(team):
    return [json.loads(line) for line in team.intake("changes").out.splitlines()]


def written(team):
    return sorted((line["document_id"], line.get("uncertain", False)) for line in changes(team))


@pytest.mark.parametrize("fee", [18000, 1])
@limit("writes in a command", 1)
def test_a_write_that_is_known_to_be_made_keeps_its_decision_and_is_not_made_again(team, fee):
    fees_rise(team)
    dies_before_sending(team, lambda: decide_group(team), command=2)
    [first] = team.collection.distinct("_id", {"fees.intl": 19000})
    set_fee(team, first, fee)

    team.recover()

    assert fees(team) == [fee if name == first else 19000 for name in NAMES]
    assert written(team) == [(name, False) for name in sorted(NAMES)]
    run_with(team, *({"name": name, "fee": "£19,000"} for name in NAMES))
    assert team.asked() == [("modified", first)]


@limit("writes in a command", 1)
def test_a_write_that_was_never_sent_is_not_in_doubt(team):
    fees_rise(team, computed={"updatedAt": "updated"})
    dies(team, lambda: decide_group(team), commands=1)
    edited, touched = team.collection.distinct("_id", {"fees.intl": 18000})
    set_fee(team, edited, 1)
    set_fee(team, touched, 18000, blurb="Reworded", updatedAt=datetime.now(UTC) + timedelta(minutes=5))

    team.recover()

    assert fees(team) == [1 if name == edited else 19000 for name in NAMES]
    assert written(team) == [(name, False) for name in sorted(NAMES) if name != edited]


def test_a_write_in_doubt_whose_value_was_edited_is_in_the_history_for_good(team):
    fees_rise(team, ["MSc Law"])
    dies(team, lambda: team.decide("MSc Law", "confirm"), commands=1)
    set_fee(team, "MSc Law", 1)

    team.recover()
    team.expire_old_records()

    assert DOUBT in team.intake("history").out and DOUBT in team.intake("history", "MSc Law").out
    assert written(team) == [("MSc Law", True)]
    assert team.asked() == [("modified", "MSc Law")]


def test_a_write_in_doubt_is_undone_only_while_its_value_stands(team):
    fees_rise(team, ["MSc Law"])
    before = documents(team)
    dies(team, lambda: team.decide("MSc Law", "confirm"), commands=1)
    set_fee(team, "MSc Law", 1)
    team.recover()
    [entry] = team.decisions()

    assert "edited since" in team.undo(entry).skipped[0].reason
    set_fee(team, "MSc Law", 19000)
    assert team.undo(entry).decided == 1
    assert documents(team) == before


def test_a_set_back_that_nothing_shows_gets_a_decision_that_can_be_undone(team):
    fees_rise(team, ["MSc Law"])
    before = documents(team)
    dies(team, lambda: team.decide("MSc Law", "confirm"), commands=1)
    set_fee(team, "MSc Law", 18000)

    team.recover()

    assert written(team) == [("MSc Law", False)]
    assert team.undo(team.decisions()[0]).decided == 1
    assert documents(team) == before


def test_a_set_back_shows_if_the_document_keeps_the_time_of_the_bots_write(team):
    fees_rise(team, ["MSc Law"], computed={"updatedAt": "updated"})
    dies(team, lambda: team.decide("MSc Law", "confirm"), commands=1)
    set_fee(team, "MSc Law", 18000)

    team.recover()

    assert (documents(team)[0]["fees"]["intl"], written(team)) == (18000, [("MSc Law", True)])


@limit("writes in a command", 1)
def test_a_write_that_was_put_back_before_a_crash_is_not_taken_for_made(team):
    use_courses(team, course("MSc Law", _id="a"), course("MSc Law", _id="b", intake="Dec"))
    team.database.command("collMod", "courses", validator={"_id": "a"})
    run_with(team, "Jurisprudence")
    dies(team, lambda: team.decide("Jurisprudence", "alias", "MSc Law"), commands=3)
    team.database.command("collMod", "courses", validator={})

    team.recover()

    assert [document.get("altName1") for document in documents(team)] == ["Jurisprudence"] * 2


def test_a_write_that_is_edited_before_it_is_read_back_is_in_the_history(team):
    fees_rise(team)
    edits = [("update", NAMES[0]), ("find", NAMES[1])]

    def edit(command):
        if edits and command.get(edits[0][0]) == "courses":
            set_fee(team, edits.pop(0)[1], 1)

    with before_each_command(edit):
        assert decide_group(team).decided == 1

    assert fees(team) == [1, 1, 19000]
    assert (NAMES[1], True) in written(team)


def test_an_imports_write_in_doubt_is_in_the_history(team):
    sheet = team.folder / "courses.csv"
    sheet.write_text("source,name,intake,fee\nnorthfield,MSc Law,September 2030,£18000\n")
    team.intake("import", sheet)
    sheet.write_text(sheet.read_text().replace("18000", "19000"))
    dies(team, lambda: team.intake("import", sheet, "--update"), commands=1, collection="listings")
    team.collection.update_one({}, {"$set": {"fee": "£1"}})

    team.recover()

    assert (documents(team)[0]["fee"], changes(team)[-1]["after"]) == ("£1", "£19000")
