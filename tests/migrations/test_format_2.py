"""A database that b9706d4 made opens whole. make_format_2.py tells the story that it holds."""

import json
from itertools import count

import pytest

from tests.migrations.earlier_release import EarlierRelease
from tests.support.team import SOURCE

FORMAT_1, FORMAT_2 = EarlierRelease("format_1_several_fields.json"), EarlierRelease("format_2.json")
IMPORTS = FORMAT_2.made["imports"]
EAST = "eastfield"
AS_STORED = ("£18,000", "1 year")
either_format = pytest.mark.parametrize("earlier", [FORMAT_1, FORMAT_2], ids=["format 1", "format 2"])


def upgrade(team, earlier=FORMAT_2):
    earlier.restore(team)
    team.restart()


def values(team, name):
    return team.stored(name)["fee"], team.stored(name)["duration"]


def asked(team, state="open"):
    findings = (finding for finding in team.findings(state) if finding.source == EAST)
    return sorted((finding.result.listing.name, *finding.result.changes) for finding in findings)


def each_field_of(*names):
    return [(name, field) for name in names for field in ("duration", "fee")]


def clicking(bot, as_they_were):
    def click(label, words):
        [message] = [message for message in as_they_were if words in message]
        bot.first.click(label, message, near=words)
        bot.settle()

    return click


def test_history_and_changes_read_as_they_did(team):
    upgrade(team)

    assert team.json("history") == FORMAT_2.made["history"]
    lines = FORMAT_2.made["changes"].splitlines()
    assert team.intake("changes").out.splitlines() == lines
    place = next(place for place, line in enumerate(lines) if '"cursor":"w5.2"' in line)
    assert team.intake("changes", "--since", "w5.2").out.splitlines() == lines[place + 1 :]


def test_the_records_of_imports_go_and_the_teams_own_documents_beside_them_stay(team):
    FORMAT_2.restore(team)
    team.database.imports.create_index("is_finished")
    team.database.import_parts.create_index("reference")
    team.database.imports.insert_one(own := {"_id": 1, "at": "Monday", "label": "from the CRM"})

    team.restart()

    assert list(team.database.imports.find()) == [own]
    assert "import_parts" not in team.database.list_collection_names()


def test_indexes_that_others_have_replaced_are_dropped(team):
    FORMAT_2.restore(team)
    by_state = team.database.findings.create_index(["state", "group", "due", "_id"])
    by_source = team.collection.create_index("source")

    team.restart()

    assert by_state not in team.database.findings.index_information()
    assert by_source not in team.collection.index_information()


def test_an_old_import_is_undone_as_far_as_it_stands(team):
    upgrade(team)

    assert "undone already" in team.refusal("undo", IMPORTS["wrong"])
    assert "MA Edited" in team.intake("undo", IMPORTS["more"], status=1).out
    team.collection.update_one({"name": "MA Edited"}, {"$set": {"fee": "£1"}})
    assert "The import of 1 listing is undone" in team.intake("undo", IMPORTS["more"]).out
    assert "The import of 6 listings is undone" in team.intake("undo", IMPORTS["all"]).out

    assert [document["name"] for document in team.active() if document["source"] != EAST] == ["BA Dance"]


def test_an_import_that_had_died_stands_as_far_as_it_got(team):
    FORMAT_2.restore(team)
    database, part = team.database, f"{IMPORTS['more']}.00000"
    database.write_log.delete_many({"_id": {"$gte": database.write_log.find_one({"batch": part})["_id"]}})
    database.imports.delete_one({"undoes": IMPORTS["more"]})
    database.imports.update_one({"_id": IMPORTS["more"]}, {"$set": {"written": 0, "is_finished": False}})
    team.collection.delete_one({"name": "MA Untouched"})

    team.recover()

    [entry] = [entry for entry in team.json("history") if entry["reference"] == IMPORTS["more"]]
    changes = team.intake("changes").out
    assert (entry["summary"], "MA Edited" in changes, "MA Untouched" in changes) == ("1 listing", True, False)
    assert not team.collection.find_one({"name": "MA Untouched"})


@either_format
def test_each_field_is_asked_about_by_itself_and_nothing_is_asked_again(team, earlier):
    upgrade(team, earlier)

    runs = [team.run(source) for source in team.source_names()]

    assert [(run.status, run.opened) for run in runs] == [("ok", {})] * len(runs)
    assert asked(team) == each_field_of("MSc Italian", "MSc Journalism", "MSc Law")
    assert asked(team, "pending") == each_field_of("MSc Film")
    assert not team.database.findings.find_one({"state": "open", "posted_by": ""})


@either_format
def test_a_pending_decision_about_several_fields_is_written_whole(team, earlier):
    upgrade(team, earlier)

    team.intake("pending", "--write")

    assert (values(team, "MSc Film"), team.findings("pending")) == (("£18,200", "18 months"), [])
    assert "0 decisions pending" in team.intake("pending").out


def test_an_old_workbooks_row_about_several_fields_is_applied_with_its_correction(team):
    upgrade(team)
    [law] = [one for one in FORMAT_2.collections["findings"] if one["handles"] == ["msc law"]]
    team.write("run.csv", f"Finding reference,Decision,Fee (site)\n{law['_id']}-{law['fingerprint']},confirm,18150\n")

    team.intake("apply", "run.csv", "--yes")

    assert values(team, "MSc Law") == ("£18,150", "18 months")
    assert asked(team) == each_field_of("MSc Italian", "MSc Journalism")


@pytest.mark.slow
@either_format
def test_the_buttons_of_a_card_about_several_fields_still_work(team, local_slack, earlier):
    earlier.restore(team)
    as_they_were = earlier.post_messages(team, local_slack)
    team.restart()

    with team.serving(local_slack) as bot:
        click = clicking(bot, as_they_were)
        click("Confirm", "MSc Law")
        click("Confirm all 2", "MSc Italian")
        click("Undo", "MSc Music")
        click("Undo", "MSc Film")
        assert asked(team) == each_field_of("MSc Film", "MSc Music")
        [redrawn] = [message for message in local_slack.messages() if "MSc Music" in message]
        assert "sets fee" in redrawn and "sets duration" in redrawn
        posted = local_slack.messages()[len(as_they_were) :]
        assert [message for message in posted if "The catalogue now allows writes" not in message] == []
        before = len(local_slack.messages())
        bot.run(EAST)

    assert [values(team, name) for name in ("MSc Law", "MSc Journalism", "MSc Music")] == [
        ("£18,100", "18 months"), ("£18,900", "18 months"), AS_STORED
    ]  # fmt: skip
    assert len(asked(team)) == 4 and not any("MSc" in message for message in local_slack.messages()[before:])
    assert (bot.first.ephemerals, local_slack.refused) == ([], [])


@pytest.mark.slow
@either_format
def test_snooze_on_a_card_about_several_fields_hides_each_of_them(team, local_slack, earlier):
    upgrade(team, earlier)
    [law] = [one for one in earlier.collections["findings"] if one["handles"] == ["msc law"]]
    snooze = {"type": "button", "text": {"type": "plain_text", "text": "Snooze"}, "action_id": "snooze:3"}
    row = {"type": "actions", "elements": [snooze | {"value": json.dumps(["finding", law["_id"]])}]}
    local_slack.client().chat_postMessage(channel=local_slack.channel, text="Earlier", blocks=[row])
    assert "MSc Law" in str(team.card_blocks())

    with team.serving(local_slack) as bot:
        bot.first.click("Snooze", local_slack.messages()[0])
        local_slack.wait_for_message("Snoozed")

    assert "MSc Law" not in str(team.card_blocks())


@pytest.mark.slow
def test_an_approval_of_another_kind_of_change_is_withdrawn_and_its_giver_told(team, local_slack):
    FORMAT_2.restore(team)
    [rises] = FORMAT_2.collections["standing_approvals"]
    covers = {"field": "availability", "most_percent": 0, "description": "closed to applications"}
    team.database.standing_approvals.insert_one(rises | {"_id": "closures", "covers": covers})
    team.restart()

    with team.serving(local_slack) as bot:
        told = local_slack.wait_for_message("1 standing approval has ended")
        listed = bot.first.answer_to("/intake approvals")

    assert f"@{rises['by']}" in told and "closed to applications. Only a small rise" in told
    assert "fee rises" in listed and "closed" not in listed
    assert "withdrawn already" in team.intake("approvals", "--withdraw", "closures", status=2).err


@pytest.mark.slow
def test_the_other_buttons_and_the_approval_still_work(team, local_slack):
    FORMAT_2.restore(team)
    as_they_were = FORMAT_2.post_messages(team, local_slack)
    team.restart()

    with team.serving(local_slack) as bot:
        click = clicking(bot, as_they_were)
        click("Confirm all 3", "BA Accounting")
        click("Confirm", "BSc Zoology")
        click("Undo", "BEng Robotics")
        click("Undo", "BA Dance")
        assert len(local_slack.messages()) == len(as_they_were)
        assert (bot.first.ephemerals, local_slack.refused) == ([], [])
        bot.first.command("/intake approvals")
        bot.first.wait_for_ephemeral("fee rises of up to 3%")

    fees = [team.stored(name)["fee"] for name in ("BA Chemistry", "BSc Zoology", "BA Dance")]
    assert fees == ["£11,000", "£9000", "£9000"]
    assert [one.result.listing.name for one in team.findings() if one.source == SOURCE] == ["BA Dance", "BEng Robotics"]


@pytest.mark.slow
def test_an_upgrade_that_dies_at_any_write_resumes_to_the_same_result(team):
    def all_stored():
        return {name: list(team.database[name].find().sort("_id")) for name in FORMAT_2.collections}

    upgrade(team)
    expected = all_stored()
    for writes in count():
        FORMAT_2.restore(team)
        if not team.dies_after(writes, team.restart):
            break
        team.restart()
        assert all_stored() == expected
    assert writes > 12
