"""A database that release 0.1.0 made opens whole. make_format_1.py tells the story that it holds."""

import json
import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from itertools import count

import pytest
from gridfs import GridFSBucket

from tests.support.catalogues import documents, titled, use_courses
from tests.support.faults import limit, refused
from tests.support.format_1 import ASKED, MADE, asked, restore
from tests.support.operations import CHANNEL
from tests.support.site import course_list
from tests.support.synonyms import with_built_in_synonym


@pytest.fixture(autouse=True)
def format_1(team):
    use_courses(team, sources=MADE["sources"])
    team.clock.set(MADE["at"])
    restore(team)


def all_stored(team):
    return {name: list(team.database[name].find().sort("_id")) for name in MADE["collections"]}


def assert_nothing_is_asked_again(team):
    runs = [team.run(source) for source in MADE["site"]]
    assert [(run.status, run.opened) for run in runs] == [("ok", {}), ("ok", {})]
    assert asked(team) == ASKED
    assert [finding.result.listing.name for finding in team.findings("pending")] == ["MA Latin"]


def test_everything_is_kept_and_nothing_is_asked_again(team):
    team.restart()

    assert team.database.meta.find_one({"_id": "format"}) == {"_id": "format", "version": 3}
    assert team.source("southfield").every == "Mondays 06:00"
    assert [entry["name"] for entry in team.json("history", "southfield") if entry["action"] == "keep_rule"] == [
        "the site adds 'Taught'"
    ]
    assert [entry["summary"] for entry in team.json("history", "tax, llm")] == ["“Revenue Studies” is “LLM Tax”"]
    assert team.database.decisions.count_documents({}) == len(MADE["collections"]["decisions"])
    assert_nothing_is_asked_again(team)
    assert documents(team) == sorted(MADE["collections"]["courses"], key=lambda document: document["_id"])


def test_answers_whose_findings_have_expired_are_kept_too(team):
    assert team.database.findings.delete_many({"state": {"$in": ["decided", "closed"]}}).deleted_count
    team.restart()

    assert_nothing_is_asked_again(team)


@pytest.mark.slow
@pytest.mark.parametrize("word", ["robotics", "law", "music", "physics", "cyber", "taught", "welsh", "revenue"])
def test_a_release_that_also_adds_a_synonym_asks_nothing_again(team, word):
    with with_built_in_synonym(word, "anything"):
        team.restart()

        assert_nothing_is_asked_again(team)


def test_a_rejection_still_ends_when_the_site_changes(team):
    team.restart()
    dearer = ("MSc Law", "BEng Robotics")
    listed = [each | {"fee": "£22,000"} if each["name"] in dearer else each for each in MADE["site"]["northfield"]]
    team.university["/northfield/"] = course_list(listed)

    assert team.run().opened == {"new": 1, "modified": 1}


def test_a_pending_decision_is_written_and_an_undone_listing_is_not_added_twice(team):
    team.restart()

    assert team.write_pending().decided == 1
    assert team.decide("BA Welsh", "confirm").decided == 1
    assert (titled(team, "MA Latin")["isActive"], titled(team, "BA Welsh")["isActive"]) == (False, True)


@pytest.mark.slow
def test_buttons_already_in_slack_still_work_and_nothing_is_posted_again(team, local_slack):
    for message in MADE["messages"]:
        posted = local_slack.client().chat_postMessage(channel=CHANNEL, text="Earlier", blocks=message["blocks"])
        team.database.outbox.update_one({"ts": message["ts"]}, {"$set": {"ts": posted["ts"]}})
    as_they_were = [message.snapshot() for message in local_slack.messages()]

    def click(label, words):
        [message] = [message for message in as_they_were if words in message]
        bot.first.click(label, message, near=words)
        bot.settle()

    with team.serving(local_slack) as bot:
        click("Confirm", "MSc Nursing")
        click("Confirm", "BSc Zoology")
        click("Confirm all 3", "MSc Italian")
        click("Undo", "MSc Film")
        click("Undo", "BEng Robotics")

    fees = [titled(team, name)["fees"]["intl"] for name in ("MSc Nursing", "MSc Italian", "MSc Film")]
    assert fees == [18250, 18900, 18000]
    assert titled(team, "BSc Zoology")["isActive"]
    assert {("modified", "MSc Film"), ("new", "BEng Robotics")} <= set(team.asked())
    [offer] = local_slack.messages()[len(as_they_were) :]
    assert "The catalogue now allows writes" in offer
    assert (bot.first.ephemerals, local_slack.refused) == ([], [])


@pytest.mark.slow
def test_a_migration_that_dies_at_any_write_resumes_to_the_same_result(team):
    team.restart()
    expected = all_stored(team)
    for writes in count():
        restore(team)
        if not team.dies_after(writes, team.restart):
            break
        team.restart()
        assert all_stored(team) == expected
    assert writes > 6


def test_a_migration_that_dies_within_one_command_resumes_to_the_same_result(team):
    team.restart()
    expected = all_stored(team)
    for name in ("decisions", "findings"):
        restore(team)
        team.database.meta.update_one({"_id": "format"}, {"$set": {"version": 2, "unfinished": True}})
        # A source's decisions are all moved before any of its findings.
        moved = (
            {"decisions": expected["decisions"][::2]} if name == "decisions" else expected | {name: expected[name][::2]}
        )
        for collection in moved.keys() & {"decisions", "findings"}:
            for document in moved[collection]:
                team.database[collection].replace_one({"_id": document["_id"]}, document)
        team.restart()
        assert all_stored(team) == expected


def test_processes_that_start_together_migrate_once(team, caplog):
    with caplog.at_level(logging.INFO, "storage"), ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: team.restart(), range(3)))

    assert caplog.messages.count("Moving the database to format 2") == 1
    assert_nothing_is_asked_again(team)


def test_nothing_is_moved_while_an_earlier_release_is_serving(team):
    before = all_stored(team)
    team.database.leases.insert_one({"_id": "outbox:posts", "holder": "earlier", "until": 2**40})

    with limit("seconds of a lease", 0.2), refused("Stop that “intake serve” first"):
        team.restart()

    assert all_stored(team) == before


def test_the_writes_of_earlier_decisions_are_among_the_changes(team):
    team.restart()

    written = {one["_id"] for one in MADE["collections"]["decisions"] if one["writes"] and not one["pending"]}
    changes = [json.loads(line) for line in team.intake("changes").out.splitlines()]

    assert written and {change["reference"] for change in changes} == written
    assert [datetime.fromisoformat(change["when"]) for change in changes] == sorted(
        datetime.fromisoformat(change["when"]) for change in changes
    )


def test_only_each_sources_last_scrape_is_kept(team):
    GridFSBucket(team.database, "files").upload_from_stream("snapshot.json", b"{}")

    team.restart()

    kept = {str(file["_id"]) for file in team.database.files.files.find({"filename": "snapshot.json"})}
    assert kept == set(team.database.sources.distinct("snapshot"))
