"""`intake changes`: every write once, in order, wherever the reader left off."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from types import SimpleNamespace

import pytest
from bson import Decimal128

from tests.support.catalogues import course, run_with, titled, use_courses
from tests.support.team import FIRST, NEXT_YEAR, SECOND, SEPTEMBER, SOURCE, course_names

DEARER = {"name": "MSc Law", "fee": "£19,000"}


def printed(team, *words):
    return [json.loads(line) for line in team.intake("changes", *words).out.splitlines()]


def since(team, when=""):
    return [SimpleNamespace(**line) for line in printed(team, "--since", when)]


def test_a_write_and_its_undo_are_printed_in_the_collections_own_terms(team):
    use_courses(team, course("MSc Law", fees={"intl": Decimal128("18000")}))
    run_with(team, DEARER, "BA Welsh")
    team.decide("BA Welsh", "reject")
    receipt = team.decide("MSc Law", "confirm")
    written = str(titled(team, "MSc Law")["fees"]["intl"])
    team.undo(receipt)

    confirmed, undone = printed(team, "--since", "2020-01-01")

    assert confirmed | {"when": None, "reference": None} == {
        "cursor": "w1.1", "when": None, "who": FIRST, "action": "confirm", "reference": None, "source": SOURCE,
        "document_id": str(titled(team, "MSc Law")["_id"]), "added": False,
        "field": "fees.intl", "before": "18000", "after": written,
    }  # fmt: skip
    assert [undone[key] for key in ("who", "action", "before", "after")] == [SECOND, "undo", written, "18000"]
    assert printed(team, "--since", confirmed["cursor"]) == printed(team, "--since", confirmed["when"]) == [undone]
    assert confirmed["reference"] in [entry["reference"] for entry in team.json("history", "MSc Law")]


@pytest.mark.slow
def test_replaying_the_changes_rebuilds_the_catalogue_from_any_cursor(team):
    (team.folder / "a.csv").write_text(f"name,intake,fee\nMSc Law,{SEPTEMBER},£18000\nMA Latin,{SEPTEMBER},\n")
    (team.folder / "b.csv").write_text(f"name,intake,fee\nMSc Law,{SEPTEMBER},£1\nMA Film,{SEPTEMBER},\n")
    team.intake("import", "a.csv", "--source", SOURCE)
    team.intake("undo", team.intake("import", "b.csv", "--source", SOURCE, "--update").err.split()[-1])
    run_with(team, DEARER, "BEng Robotics")
    receipts = [team.decide(finding, "confirm") for finding in team.findings()]
    team.undo(receipts[0])

    changes, rebuilt = since(team), {}
    for change in changes:
        document = rebuilt.setdefault(change.document_id, {"_id": change.document_id})
        assert document.get(change.field) == change.before
        document[change.field] = change.after

    found = (one | {"_id": str(one["_id"])} for one in team.collection.find())
    stored = ({path: value for path, value in one.items() if value is not None} for one in found)
    assert rebuilt == {document["_id"]: document for document in stored}
    assert {change.action for change in changes} == {"import", "confirm", "undo"}
    for place, change in list(enumerate(changes))[::3]:
        assert since(team, change.cursor) == changes[place + 1 :]


def test_a_decision_that_is_finished_late_is_not_missed(team):
    for source in (SOURCE, "southfield"):
        team.site_lists(f"MSc {source}", source=source)
        team.run(source)

    team.dies_writing("write_log", lambda: team.decide(f"MSc {SOURCE}", "confirm"))
    team.clock.advance(hours=1)
    team.decide("MSc southfield", "confirm")
    seen = since(team)
    team.clock.advance(hours=-2)  # The machine that finishes it has a slow clock.
    team.recover()

    late = since(team, seen[-1].cursor)
    assert ({change.source for change in seen}, {change.source for change in late}) == ({"southfield"}, {SOURCE})
    assert since(team, seen[-1].when) == late and since(team) == seen + late


@pytest.mark.slow
def test_a_reader_misses_and_repeats_nothing_while_sources_are_decided_at_once(team):
    for number, name in enumerate(course_names(8)):
        team.site_lists(name, source=f"university{number}")
        team.run(f"university{number}")

    seen = []
    with ThreadPoolExecutor(8) as pool:
        clicks = [pool.submit(team.decide, finding, "confirm") for finding in team.findings()]
        is_over = False
        while not is_over:
            is_over = all(click.done() for click in clicks)
            seen += since(team, seen[-1].cursor if seen else "")

    assert seen == since(team)
    assert sorted(change.after for change in seen if change.field == "name") == sorted(course_names(8))


def test_a_pending_decision_appears_when_it_is_written_with_what_was_computed(team):
    use_courses(team, "MSc Law", allow_writes=False, computed={"slug": "slug"})
    run_with(team, "MSc Law", "BA Welsh")
    team.decide("BA Welsh", "confirm")
    assert since(team) == []

    use_courses(team, computed={"slug": "slug"})
    team.write_pending()

    slugs = [(change.added, change.after) for change in since(team, "1h") if change.field == "slug"]
    assert slugs == [(True, f"ba-welsh-september-{NEXT_YEAR}")]
    assert since(team, (team.clock() + timedelta(minutes=1)).isoformat()) == []


@pytest.mark.parametrize(("when", "fault"), [("last week", "takes the cursor"), ("w9.1", "past this database")])
def test_a_start_that_means_nothing_here_is_refused(team, when, fault):
    assert fault in team.refusal("changes", "--since", when)
