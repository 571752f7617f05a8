"""Importing into a catalogue that holds the courses already, and undoing an import."""

import random

import pytest

from bot.workflow.catalogue.import_records import undo_import
from bot.workflow.catalogue.importing import import_sheet
from bot.workflow.reports.weekly_figures import build_digest
from matching.errors import IntakeError
from scraping.sheets.options import SheetOptions
from scraping.sheets.reader import read_listings
from storage.records import imports
from tests.support.catalogues import documents, run_with
from tests.support.mortal import assert_killed, start_mortal
from tests.support.team import SEPTEMBER, SOURCE, course_names


def load(team, *lines, update=True, source=SOURCE):
    text = "\n".join(lines).replace("SEP", SEPTEMBER)
    sheet = read_listings(text.encode(), SheetOptions(fields=team.context.fields))
    return import_sheet(team.context, sheet, source, update=update, by="setup", on_progress=lambda done, total: None)


def undo(team, plan):
    return undo_import(team.context, plan.reference, "setup", lambda done, total: None)


def held(team, *fields):
    return [tuple(document.get(field) for field in fields) for document in team.active()]


@pytest.mark.parametrize("nothing", ["TBC", "", "n/a", "See website", "To be confirmed", "-"])
def test_a_value_that_says_nothing_overwrites_nothing(team, nothing):
    (team.folder / "fields.yml").write_text("deadline: {kind: date}\nlevel: {kind: text}\nielts: {kind: number}")
    team.context = team.new_context(INTAKE_FIELDS=str(team.folder / "fields.yml"))
    header = "name,intake,code,campus,study_mode,duration,fee,url,deadline,level,ielts"
    load(team, header, "MSc Law,SEP,L1,Leeds,Full-time,1 year,£18000,https://northfield.example/law,2031-06-30,PG,6")
    [before] = documents(team)

    load(team, header, ",".join(["MSc Law", *[nothing] * 9, "7"]))

    assert documents(team) == [before | {"ielts": "7"}]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("header", "first", "corrected", "expected"),
    [
        ("id,name,intake,duration", "1,MSc Lwa,SEP,1 year", "1,MSc Law,SEP,2 years", ("MSc Law", "2 years")),
        ("id,name,intake", "1,MSc Law,SEP", "1,Master of Jurisprudence,SEP", ("Master of Jurisprudence", None)),
        ("id,name,intake", "1,msc law,SEP", "1,MSc Law,SEP", ("MSc Law", None)),
        ("code,name,intake", "L1,MSc Law,SEP", "L1,LLM,SEP", ("LLM", None)),
        ("name,intake,duration", "MSc Law,SEP,1 year", "MSc Law,SEP,18 months", ("MSc Law", "18 months")),
        ("name,intake,duration", "MSc Law,TBC,TBC", "MSc Law,SEP,1 year", ("MSc Law", "1 year")),
    ],
)
def test_a_correction_changes_its_document_and_adds_none(team, header, first, corrected, expected):
    load(team, header, first)
    before = documents(team)
    other = "2,MA Dance,SEP" if header.startswith("id") else ""
    if other:
        load(team, header, other)

    assert len(load(team, header, corrected, other, update=False).differing) == 1
    assert documents(team)[:1] == before
    plan = load(team, header, corrected, other)

    assert (plan.new, held(team, "name", "duration", "intake_month")[0]) == ([], (*expected, 9))
    assert load(team, header, corrected, other).reference == ""
    undo(team, plan)
    assert documents(team)[:1] == before


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("id,name,intake", ["1,MSc Law,SEP", "2,MSc Art,SEP"], ["1,BA Welsh,SEP", "2,BA Dance,SEP"]),
        ("id,name,intake", ["1,MSc Biology,SEP", "2,MSc Law,SEP"], ["1,MSc Geology,SEP", "3,MSc Law,SEP"]),
        ("id,name,intake", ["1,MSc Law,Sep 2031"], ["1,MSc Law,Sep 2032"]),
        ("id,name,intake,duration", ["1,MSc Law,SEP,1 year"], ["2,MSc Law,SEP,2 years"]),
        ("name,intake,duration", ["MSc Law,SEP,1 year"], ["MSc Law,SEP,2 years", "MSc Law,SEP,1 year"]),
        ("name,intake,campus", ["MSc Law,SEP,Leeds"], ["MSc Law,SEP,Dubai"]),
        ("code,name,intake", ["L1,MSc Law,SEP"], ["L2,MSc Law,SEP"]),
        ("code,name,intake", ["PG,MSc Law,SEP", "PG,MSc Art,SEP"], ["PG,MSc Film,SEP", "PG,MSc Art,SEP"]),
    ],
)
def test_another_listing_is_never_taken_for_a_correction(team, header, first, second):
    load(team, header, *first)
    before = documents(team)

    plan = load(team, header, *second)

    assert plan.new and documents(team)[: len(before)] == before


def test_a_name_that_looks_the_same_is_no_correction(team):
    load(team, "id,name", "1,MA Café Culture")

    assert load(team, "id,name", "1,MA\N{NO-BREAK SPACE}Cafe\N{COMBINING ACUTE ACCENT} Culture").same == 1


@pytest.mark.slow
@pytest.mark.parametrize("ids", ["id,", ""])
def test_repeating_an_import_after_confirmed_changes_adds_and_reverts_nothing(team, ids):
    rows = ["MSc Law,SEP,£18000", f"MA Dance,{SEPTEMBER.replace('September', 'October')},£9000", "MA Latin,SEP,£9000"]
    lines = [f"{ids}name,intake,fee", *(f"{at},{row}" if ids else row for at, row in enumerate(rows))]
    (team.folder / "courses.csv").write_text("\n".join(lines).replace("SEP", SEPTEMBER))
    load(team, *lines)
    run_with(team, {"name": "MSc Law", "fee": "£19,000"}, {"name": "MA Dance", "fee": "£9000"})
    receipts = [team.decide(finding, "confirm") for finding in team.findings()]
    decided = documents(team)
    assert held(team, "name", "intake_month", "fee") == [("MSc Law", 9, "£19,000"), ("MA Dance", 9, "£9000")]

    told = team.intake("import", "courses.csv", "--source", SOURCE, "--update").out

    assert documents(team) == decided
    assert "1 keep a reviewer's decision" in told and "fee is “£19,000”, and “£18000” in the file" in told
    load(team, lines[0], lines[1].replace("18000", "20000"))
    assert team.stored("MSc Law")["fee"] == "£20000"
    assert team.undo(receipts[0]).decided == 1


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_an_export_imports_though_sources_and_sheets_share_ids(team, suffix):
    load(team, "id,name,intake", "1,MSc Law,SEP")
    load(team, "id,name,intake", "1,MA Dance,SEP", source="southfield")
    load(team, "id,name,intake", "1,BA Welsh,SEP", source="eastfield")
    load(team, "id,name,intake", "1,BEng Robotics,SEP", source="eastfield")
    before = held(team, "source", "name")

    team.intake("export", f"all{suffix}")
    assert "Added 0 listings. 4 were there" in team.intake("import", f"all{suffix}", "--update").out
    team.collection.delete_many({})
    team.intake("import", f"all{suffix}")

    assert (held(team, "source", "name"), held(team, "id")[:2]) == (before, [("1",), ("1",)])


@pytest.mark.slow
def test_an_import_is_listed_undone_and_made_again(team):
    load(team, "name,intake,fee", "MSc Law,SEP,£18000")
    before = documents(team)
    (team.folder / "wrong.csv").write_text(f"name,intake,fee\nMSc Law,{SEPTEMBER},£1\nMA Dance,{SEPTEMBER},£2\n")
    reference = team.intake("import", "wrong.csv", "--source", SOURCE, "--update").err.split()[-1]
    imported = documents(team)

    latest = team.json("history")[0]
    assert [latest[key] for key in ("reference", "action", "name", "undoable")] == [
        reference, "import", "wrong.csv", True
    ]  # fmt: skip
    assert "The import of 2 listings is undone" in team.intake("undo", reference).out

    assert team.active() == before
    assert "undone already" in team.intake("undo", reference, status=2).err
    assert [(one["action"], one["state"]) for one in team.json("history")[:2]] == [("undo", None), ("import", "undone")]
    week = build_digest(team.context, team.clock()).weeks[-1]
    assert (week.decisions, week.reversals) == (0, 0)
    run_with(team, {"name": "MSc Law", "fee": "£18000"}, "MA Dancing")
    assert not team.finding("MA Dancing").result.suggestions
    load(team, (team.folder / "wrong.csv").read_text())
    assert documents(team) == imported


def test_undo_leaves_what_was_decided_since_until_that_is_undone(team):
    plan = load(team, "name,intake,fee", "MSc Law,SEP,£18000", "MA Dance,SEP,£9000")
    run_with(team, {"name": "MSc Law", "fee": "£19,000"}, "MA Dance")
    receipt = team.decide("MSc Law", "confirm")

    undone, skipped = undo(team, plan)

    assert (undone, [skip.name for skip in skipped], held(team, "fee")) == (1, ["MSc Law"], [("£19,000",)])
    team.undo(receipt)
    assert (undo(team, plan), team.active()) == ((1, []), [])
    with pytest.raises(IntakeError, match="undone already"):
        undo(team, plan)


def test_slack_lists_an_import_and_says_how_to_undo_it(team, bot):
    plan = load(team, "name", "MSc Law")

    bot.first.command("/intake history")

    bot.slack.wait_for(lambda: f"intake undo {plan.reference}" in bot.slack.transcript(), "the history")


@pytest.mark.slow
@pytest.mark.parametrize(("dies_after", "written"), [("import_parts", 0), ("listings", 2)])
def test_an_import_that_was_killed_can_be_undone_as_far_as_it_got(team, dies_after, written):
    (team.folder / "courses.csv").write_text("name\nMSc Law\nMA Dance\n")
    assert_killed(start_mortal(team, dies_after, "import", "courses.csv", "--source", SOURCE))
    team.database.leases.delete_many({})

    listed = team.json("history")

    assert (len(team.active()), [one["summary"] for one in listed]) == (written, ["2 listings"] if written else [])
    for entry in listed:
        team.intake("undo", entry["reference"])
    assert team.active() == []


def test_any_run_of_imports_is_undone_latest_first_and_repeats_change_nothing(team, monkeypatch):
    monkeypatch.setattr(imports, "BYTES_PER_PART", 300)
    chance, names, undoable = random.Random(12), course_names(12), []
    for _ in range(8):
        rows = [
            f"{at},{names[at]}{chance.choice(['', '', ' Studies'])},SEP,"
            f"{chance.choice(['1 year', '2 years', 'TBC'])},{chance.choice(['£9000', '£9500', ''])}"
            for at in chance.sample(range(12), 8)
        ]
        before = team.active()
        undoable.append((load(team, "id,name,intake,duration,fee", *rows), before))
        assert load(team, "id,name,intake,duration,fee", *rows).reference == ""
        assert len(team.collection.distinct("id")) == len(documents(team))

    for plan, before in reversed(undoable):
        undo(team, plan)
        assert team.active() == before
