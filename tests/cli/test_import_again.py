"""Importing into a catalogue that holds the courses already, and undoing an import."""

import random

import pytest

from tests.support.catalogues import documents, run_with
from tests.support.faults import limit
from tests.support.team import SEPTEMBER, SOURCE, course_names


def load(team, *lines, options=("--update",), source=SOURCE):
    team.write("sheet.csv", "\n".join(lines).replace("SEP", SEPTEMBER))
    return team.intake("import", "sheet.csv", "--source", source, *options)


def reference(told):
    return told.err.partition("intake undo ")[2].strip()


def undo(team, told, status=0):
    return team.intake("undo", reference(told), status=status)


def held(team, *fields):
    return [tuple(document.get(field) for field in fields) for document in team.active()]


@pytest.mark.parametrize("nothing", ["TBC", "", "n/a", "See website", "To be confirmed", "-"])
def test_a_value_that_says_nothing_overwrites_nothing(team, nothing):
    team.declare_fields("deadline: {kind: date}\nlevel: {kind: text}\nielts: {kind: number}")
    header = "name,intake,code,campus,study_mode,duration,fee,url,deadline,level,ielts"
    load(team, header, "MSc Law,SEP,L1,Leeds,Full-time,1 year,£18000,https://northfield.example/law,2031-06-30,PG,6")
    [before] = documents(team)

    load(team, header, ",".join(["MSc Law", *[nothing] * 9, "7"]))

    assert documents(team) == [before | {"ielts": "7"}]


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

    assert "1 are stored with other values" in load(team, header, corrected, other, options=()).out
    assert documents(team)[:1] == before
    plan = load(team, header, corrected, other)

    assert "Added 0" in plan.out and held(team, "name", "duration", "intake_month")[0] == (*expected, 9)
    assert not reference(load(team, header, corrected, other))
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

    load(team, header, *second)

    assert len(documents(team)) > len(before) and documents(team)[: len(before)] == before


def test_a_name_that_looks_the_same_is_no_correction(team):
    load(team, "id,name", "1,MA Café Culture")

    assert not reference(load(team, "id,name", "1,MA\N{NO-BREAK SPACE}Cafe\N{COMBINING ACUTE ACCENT} Culture"))


def test_a_corrected_name_with_no_id_is_named_and_left_out_until_someone_says_what_it_is(team):
    load(team, "name,intake,fee", "MSc Data Sceince,SEP,£9000", "MA Dance,SEP,£9000")
    lines = ["name,intake,fee", "MSc Data Science,SEP,£9500", "MA Dance,SEP,£9000", "BA Welsh,SEP,£9000"]

    for _ in range(2):
        told = load(team, *lines).out
        assert f"“MSc Data Science” {SEPTEMBER} may be “MSc Data Sceince”" in told and "--correct-similar" in told
        assert held(team, "name") == [("MSc Data Sceince",), ("MA Dance",), ("BA Welsh",)]
    before = team.active()

    corrected = load(team, *lines, options=["--correct-similar"])
    assert held(team, "name", "fee") == [("MSc Data Science", "£9500"), ("MA Dance", "£9000"), ("BA Welsh", "£9000")]
    undo(team, corrected)
    load(team, *lines, options=["--add-similar"])
    assert team.active()[:3] == before and held(team, "name")[3:] == [("MSc Data Science",)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["MSc Law,SEP,Leeds", "MSc Law,SEP,York"], ["MSc Law,SEP,"]),
        (["MSc Law,SEP,"], ["MSc Law,SEP,Leeds", "MSc Law,SEP,York"]),
        (["MSc Law,Sep 2031,", "MSc Law,Jan 2032,"], ["MSc Law,TBC,Leeds"]),
    ],
)
def test_a_row_that_fits_in_several_ways_corrects_nothing(team, first, second):
    load(team, "name,intake,campus", *first)
    before = documents(team)

    told = load(team, "name,intake,campus", *second, options=["--update", "--correct-similar"])

    assert f"{len(second)} were left out" in told.out and documents(team) == before


def test_rows_that_a_run_would_pass_over_are_added_once(team):
    rows = ["???,SEP,yes", "MA Dance,SEP,no", "MSc Law,SEP - cancelled,yes", "BA Welsh,SEP,yes", "BA Welsh,SEP,yes"]
    load(team, "name,intake,active", *rows)

    told = load(team, "name,intake,active", *rows).out
    assert "Added 0 listings. 4 were there" in told and "1 say just what an earlier row does" in told


@pytest.mark.parametrize(
    ("stored", "given", "is_added"),
    [
        ("MSc Lwa", "MSc Law", False),
        ("MSc Lw", "MSc Law", False),
        ("MCs Law", "MSc Law", False),
        ("BA Aet", "BA Art", False),
        ("MSc Finnace and Bnaking", "MSc Finance and Banking", False),
        ("MA Law", "BA Law", True),
        ("Welding 1", "Welding 2", True),
        ("MSc Tax", "MSc Law", True),
    ],
)
def test_a_slip_of_the_hand_is_named_however_short_the_name(team, stored, given, is_added):
    load(team, "name", stored)

    told = load(team, "name", given).out

    assert (f"“{given}” may be “{stored}”" in told, len(team.active())) == (not is_added, 1 + is_added)


def test_an_import_that_meets_a_fault_says_how_far_it_got_and_how_to_go_on(team):
    names = course_names(5)
    team.write("sheet.csv", "\n".join(["name", *names]))
    # The database takes the first batch and refuses the second.
    team.database.command("collMod", "batches", validator={"decided": 3})

    with limit("rows in a batch", 3):
        told = team.intake("import", "sheet.csv", "--source", SOURCE, status=2).err

    assert "stopped after writing 3 listings, from a file of 5 rows" in told and "repeat the same command" in told
    team.database.command("collMod", "batches", validator={})
    assert "Added 2 listings. 3 were there" in load(team, "name", *names).out


@pytest.mark.parametrize("ids", ["id,", ""])
def test_repeating_an_import_after_confirmed_changes_adds_and_reverts_nothing(team, ids):
    rows = ["MSc Law,SEP,£18000", f"MA Dance,{SEPTEMBER.replace('September', 'October')},£9000", "MA Latin,SEP,£9000"]
    lines = [f"{ids}name,intake,fee", *(f"{at},{row}" if ids else row for at, row in enumerate(rows))]
    (team.folder / "courses.csv").write_text("\n".join(lines).replace("SEP", SEPTEMBER))
    load(team, *lines)
    run_with(team, {"name": "MSc Law", "fee": "£19000"}, {"name": "MA Dance", "fee": "£9000"})
    receipts = [team.decide(finding, "confirm") for finding in team.findings()]
    decided = documents(team)
    assert held(team, "name", "intake_month", "fee") == [("MSc Law", 9, "£19000"), ("MA Dance", 9, "£9000")]

    told = team.intake("import", "courses.csv", "--source", SOURCE, "--update").out

    assert documents(team) == decided
    assert "1 keep a reviewer's decision" in told and "fee is “£19000”, and “£18000” in the file" in told
    load(team, lines[0], lines[1].replace("18000", "20000"))
    assert team.stored("MSc Law")["fee"] == "£20000"
    assert team.undo(receipts[0]).decided == 1


def test_a_row_corrects_a_document_whose_intake_a_reviewer_has_moved(team):
    october = SEPTEMBER.replace("September", "October")
    load(team, "name,intake,fee", f"MA Dance,{october},£9000")
    run_with(team, "MA Dance")
    new, deleted = sorted(team.findings(), key=lambda finding: finding.kind == "deleted")
    team.decide(deleted, "alias", new.id)

    load(team, "name,intake,fee", f"MA Dance,{october},£9100")

    assert held(team, "intake_month", "fee") == [(9, "£9100")]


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
    assert team.decisions() == []
    run_with(team, {"name": "MSc Law", "fee": "£18000"}, "MA Dancing")
    assert not team.finding("MA Dancing").result.suggestions
    load(team, (team.folder / "wrong.csv").read_text())
    assert documents(team) == imported


def test_undo_leaves_what_was_decided_since_until_that_is_undone(team):
    plan = load(team, "name,intake,fee", "MSc Law,SEP,£18000", "MA Dance,SEP,£9000")
    run_with(team, {"name": "MSc Law", "fee": "£19000"}, "MA Dance")
    receipt = team.decide("MSc Law", "confirm")

    told = undo(team, plan).out

    assert "MSc Law" in told and "changed since the import" in told and "The import of 1 listing is undone" in told
    assert (held(team, "fee"), team.json("history")[-1]["state"]) == ([("£19000",)], "1 still stand")
    assert "Nothing was changed" in undo(team, plan, status=1).out
    team.undo(receipt)
    assert "The import of 1 listing is undone" in undo(team, plan).out and team.active() == []
    assert "undone already" in undo(team, plan, status=2).err


def test_slack_lists_an_import_and_says_how_to_undo_it(team, bot):
    plan = load(team, "name", "MSc Law")

    bot.first.command("/intake history")

    bot.slack.wait_for(lambda: f"intake undo {reference(plan)}" in bot.slack.transcript(), "the history")


def test_any_run_of_imports_is_undone_latest_first_and_repeats_change_nothing(team):
    chance, names, undoable = random.Random(12), course_names(12), []
    for _ in range(8):
        rows = [
            f"{at},{names[at]}{chance.choice(['', '', ' Studies'])},SEP,"
            f"{chance.choice(['1 year', '2 years', 'TBC'])},{chance.choice(['£9000', '£9500', ''])}"
            for at in chance.sample(range(12), 8)
        ]
        before = team.active()
        with limit("bytes in a batch", 300):
            undoable.append((load(team, "id,name,intake,duration,fee", *rows), before))
        assert not reference(load(team, "id,name,intake,duration,fee", *rows))
        assert len(team.collection.distinct("id")) == len(documents(team))

    for plan, before in reversed(undoable):
        undo(team, plan)
        assert team.active() == before


@pytest.mark.slow
def test_whatever_the_sheets_say_importing_twice_adds_nothing_and_a_dry_run_foretells_it(team):
    chance = random.Random(5)
    columns = {
        "name": ["MSc Law", "Law (MSc)", "MSc Law Studies", "MSc Data Science", "MSc Data Sceince", "BA Welsh"],
        "intake": ["SEP", "SEP", "Jan 2040", "September", "TBC"],
        "campus": ["", "", "Leeds", "York"],
        "duration": ["", "1 year", "2 years"],
        "fee": ["", "£9000", "£9500"],
    }
    for _ in range(12):
        team.collection.delete_many({})
        for _ in range(2):
            lines = [",".join(columns), *(",".join(map(chance.choice, columns.values())) for _ in range(6))]
            options = chance.choice([[], ["--update"], ["--add-similar"]])
            foretold = load(team, *lines, options=[*options, "--dry-run"]).out.split()[2]
            assert load(team, *lines, options=options).out.split()[1] == foretold
            assert "Added 0" in load(team, *lines, options=options).out, lines
