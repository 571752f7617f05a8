"""On a replica set of three, as a user with only the roles that the docs name, while primaries step down.

The tests are in one file so that they share one replica set.
"""

import json
import os
from contextlib import contextmanager

import pytest

from tests.replica_set.members import ReplicaSet
from tests.support.catalogues import course, reasons, titled, use_courses
from tests.support.format_1 import ASKED, MADE, asked, restore
from tests.support.team import SEPTEMBER, SOURCE, Bot, Team, course_names

pytestmark = [
    pytest.mark.soak,
    pytest.mark.skipif(not os.environ.get("TEST_MONGOD"), reason="needs a real MongoDB"),
]

PATIENCE = 120
STEPPED_DOWN = {"code": 189, "codeName": "PrimarySteppedDown", "errmsg": "Primary stepped down"}
QUERY_PLAN_KILLED = 175


@pytest.fixture(scope="module")
def members(tmp_path_factory):
    with ReplicaSet(os.environ["TEST_MONGOD"], tmp_path_factory.mktemp("replica set")) as members:
        yield members


@pytest.fixture
def team(members, university, tmp_path):
    """The first test's user makes the bot's collections and indexes. Later tests find them empty."""
    members.set_roles("bot", intake="readWrite")
    with Team(members.uri("bot", "intake"), university, tmp_path) as team:
        yield team
    for database in (members.root.intake, members.root.shop):
        for name in database.list_collection_names():
            if database[name].find_one({"_id": {"$ne": "format"}}):
                database[name].delete_many({"_id": {"$ne": "format"}})


def use_shop(team, members, role, *titles, **mapping):
    """The catalogue is the team's own collection, in another database."""
    members.set_roles("bot", intake="readWrite", shop=role)
    use_courses(team, database="shop", **mapping)
    team.collection = members.root.shop.courses
    if titles:
        team.collection.insert_many(map(course, titles))


@contextmanager
def serving(team, slack):
    """A real `intake serve`. However long an election takes, it must go on, and log no unexpected error."""
    slack.rules.ack_seconds = PATIENCE  # A busy machine is not what this is about.
    process = team.start("serve", **slack.env)
    try:
        slack.wait_for_connection(timeout=PATIENCE)
        yield Bot(slack, team.database)
        assert process.poll() is None
    finally:
        process.terminate()
        log = process.communicate(timeout=PATIENCE)[1]
        print(log)
    assert "Traceback" not in log
    assert slack.refused == []


def told(person):
    """During an election, a person may first hear that their click is not recorded yet."""
    return [message.visible for message in person.ephemerals if "not recorded yet" not in message]


def priced(names, fee):
    return [{"name": name, "fee": f"£{fee:,}"} for name in names]


def fees(team):
    return {document["fees"]["intl"] for document in team.collection.find()}


def run(bot):
    before = bot.database.runs.count_documents({})
    bot.first.command(f"/intake run {SOURCE}")
    bot.slack.wait_for(lambda: bot.database.runs.count_documents({}) > before, "the run", timeout=PATIENCE)
    bot.settle()


def wait_for_decisions(bot, count):
    bot.slack.wait_for(lambda: bot.database.decisions.count_documents({}) == count, "decisions", timeout=PATIENCE)
    bot.settle()


def test_runs_outlive_a_killed_query_and_a_step_down_and_ask_each_question_once(team, members, local_slack):
    team.site_lists("MA Dance")
    with serving(team, local_slack) as bot:
        with members.failing("find", "intake.listings", errorCode=QUERY_PLAN_KILLED):
            run(bot)
        team.site_lists("MA Dance", "BEng Robotics")

        # Removing the last scrape is a write to many documents, which pymongo does not try again.
        with members.stepping_down_at("delete", "intake.files.chunks"):
            bot.first.command(f"/intake run {SOURCE}")
        bot.settle()

        assert [(each["status"], each["opened"]) for each in team.database.runs.find()] == [("ok", {"new": 1})] * 2
        assert len(local_slack.parents()) == 2
        assert len([message for message in local_slack.messages() if "BEng Robotics" in message]) == 1
        assert told(bot.first) == []


def test_decisions_outlive_step_downs_and_each_is_made_once(team, members, local_slack):
    names = course_names(3)
    use_shop(team, members, "readWrite", *names)
    team.site_lists(*priced(names, 18_500), "MA Dance")
    with serving(team, local_slack) as bot:
        run(bot)
        cards = bot.card("MA Dance")

        # While the group's decision is planned.
        with members.stepping_down_at("delete", "intake.decisions"):
            bot.first.click("Confirm all 3", cards)
        wait_for_decisions(bot, 3)
        assert fees(team) == {18_500} and "Confirm all 3" not in cards.buttons

        # While the catalogue is written, and with an election as slow as one after a crash.
        with members.stepping_down_at("insert", "shop.courses", seconds_without_primary=7):
            bot.first.click("Confirm", cards, near="MA Dance")
        wait_for_decisions(bot, 4)
        assert titled(team, "MA Dance")["isActive"] and "Confirm" not in cards.buttons

        # While the Undo is recorded.
        with members.stepping_down_at("update", "intake.decisions"):
            bot.first.click("Undo", cards, near="MA Dance")
        wait_for_decisions(bot, 5)
        assert not titled(team, "MA Dance")["isActive"] and "Confirm" in cards.buttons
        assert told(bot.first) == []

        # Cut short again and again, a decision is left for the bot to finish.
        with members.failing("delete", "intake.decisions", times=1000, writeConcernError=STEPPED_DOWN):
            bot.first.click("Confirm", cards, near="MA Dance")
            bot.first.wait_for_ephemeral("Your decision is recorded", timeout=PATIENCE)
        wait_for_decisions(bot, 6)
        assert titled(team, "MA Dance")["isActive"]

    written = [
        (change["field"], change["after"]) for change in map(json.loads, team.intake("changes").out.splitlines())
    ]
    assert [after for field, after in written if field == "isActive"] == [True, False, True]
    assert written.count(("fees.intl", 18_500)) == 3


def test_an_import_outlives_a_step_down_and_can_be_exported_and_undone(team, members):
    names = course_names(5)
    (team.folder / "in.csv").write_text("name,intake\n" + "".join(f"{name},{SEPTEMBER}\n" for name in names))

    with members.stepping_down_at("insert", "intake.listings"):
        importing = team.start("import", "in.csv", "--source", SOURCE)
    said = "".join(importing.communicate(timeout=PATIENCE))

    assert importing.returncode == 0, said
    assert sorted(document["name"] for document in team.active()) == sorted(names)
    team.intake("export", "out.csv")
    assert len((team.folder / "out.csv").read_text().splitlines()) == 1 + 5
    [made] = team.json("history")
    assert made["summary"] == "5 listings"
    team.intake("undo", made["reference"])
    assert team.active() == []


def test_decisions_on_a_catalogue_that_the_user_may_only_read_wait_until_it_may_write(team, members, local_slack):
    use_shop(team, members, "read", "MSc Law", allow_writes=False)
    team.site_lists(*priced(["MSc Law"], 18_500), "MA Dance")
    team.intake("doctor", **local_slack.env)
    team.intake("run", SOURCE, "--xlsx", "run.xlsx")
    assert team.decide("MSc Law", "confirm").pending == 1
    team.intake("export", "out.xlsx")
    team.intake("digest", "--xlsx", "digest.xlsx")

    use_shop(team, members, "read", allow_writes=True)
    examined = team.intake("doctor", status=2, **local_slack.env).out
    assert "the user may not insert or update or remove documents in shop.courses" in examined
    for refused in (team.decide("MA Dance", "confirm"), team.write_pending()):
        assert "may not write to shop.courses; give it the readWrite role on “shop”" in reasons(refused)
    assert (fees(team), team.asked(), len(team.findings("pending"))) == ({18_000}, [("new", "MA Dance")], 1)
    assert team.database.batches.distinct("state") == ["done"]

    members.set_roles("bot", intake="readWrite", shop="readWrite")
    team.intake("doctor", **local_slack.env)
    team.intake("pending", "--write")
    assert fees(team) == {18_500}


@pytest.mark.parametrize(
    ("roles", "advice"),
    [
        ({"intake": "readWrite"}, "needs the readWrite role on 'intake', and read on 'shop'"),
        ({"intake": "read", "shop": "read"}, "Give it readWrite on the bot's database"),
        ({"shop": "read"}, "It needs the readWrite role on 'intake'"),
    ],
)
def test_the_doctor_names_the_role_that_is_missing(team, members, local_slack, roles, advice):
    use_shop(team, members, "read", "MSc Law", allow_writes=False)
    members.set_roles("bot", **roles)

    assert advice in team.intake("doctor", status=2, **local_slack.env).out


def test_a_run_a_click_and_a_command_name_a_role_that_was_taken_away(team, members, local_slack):
    use_shop(team, members, "read", "MSc Law", allow_writes=False)
    team.site_lists(*priced(["MSc Law"], 18_000), "MA Dance")
    advice = "needs the readWrite role on 'intake', and read on 'shop'"
    with team.serving(local_slack) as bot:
        run(bot)
        members.set_roles("bot", intake="readWrite")

        bot.first.click("Confirm", bot.card("MA Dance"))
        bot.first.wait_for_ephemeral(advice, timeout=PATIENCE)
        bot.second.command("/intake why MA Dance")
        bot.second.wait_for_ephemeral(advice, timeout=PATIENCE)
        run(bot)
        local_slack.wait_for_message(advice, timeout=PATIENCE)

    assert team.asked() == [("new", "MA Dance")]


def test_a_wrong_name_for_the_replica_set_is_named(team):
    wrong = team.env["MONGODB_URI"].replace("replicaSet=", "replicaSet=other-")

    assert "belongs to the replica set 'other-tests'" in team.intake("history", status=2, MONGODB_URI=wrong).err


def test_the_upgrade_from_format_1_needs_no_more_roles_and_outlives_a_step_down(team, members):
    use_shop(team, members, "read", sources=MADE["sources"], allow_writes=False)
    team.collection.insert_many(MADE["collections"]["courses"])
    current = team.database.meta.find_one({"_id": "format"})
    restore(team)
    team.database.outbox.drop_indexes()

    with members.stepping_down_at("update", "intake.findings"):
        upgrading = team.start("history")
    said = "".join(upgrading.communicate(timeout=PATIENCE))

    assert upgrading.returncode == 0, said
    assert team.database.meta.find_one({"_id": "format"}) == current
    assert asked(team) == ASKED
    assert team.database.decisions.count_documents({"lesson": {"$exists": True}}) == 0
