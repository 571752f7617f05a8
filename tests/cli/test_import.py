"""`intake import` and `intake export`."""

import json

import pytest

from tests.support.catalogues import documents, use_courses
from tests.support.faults import limit
from tests.support.team import SOURCE
from tests.support.traffic import before_first_write

SHEET = """id,source,name,intake,campus,fee,alias_1,alias_2,active
007,northfield,MSc Law,"Sep 2031, Jan 2032",Leeds,"£18,000",Laws,"Law; Practice",yes
008,northfield,=MSc Café,Winter semester,,9000,,,no
009,southfield,MA Dance,Any time,,Free,,,yes
010,southfield,MA Dance,September,Online,,,,yes
"""


def load(team, text, *options, status=0):
    return team.intake("import", team.write("courses.csv", text).name, *options, status=status)


def without_ids(team):
    return [{**document, "_id": None} for document in documents(team)]


def test_a_dry_run_writes_nothing_and_a_repeat_adds_nothing(team):
    (team.folder / "courses.csv").write_text(SHEET)

    assert "Would add 5 listings" in team.intake("import", "courses.csv", "--dry-run").out
    assert documents(team) == []
    assert "Added 5 listings" in team.intake("import", "courses.csv").out

    assert "Added 0 listings. 5 were there" in load(team, SHEET).out and len(documents(team)) == 5
    assert without_ids(team)[1] == {"code": None, "availability": None} | {
        "_id": None, "id": "007", "source": "northfield", "name": "MSc Law", "intake_month": 1, "intake_year": 2032,
        "url": None, "campus": "Leeds", "study_mode": None, "duration": None, "fee": "£18,000",
        "aliases": ["Laws", "Law; Practice"], "active": True,
    }  # fmt: skip


def test_a_fault_in_the_last_row_stops_the_first_from_being_written(team):
    (team.folder / "courses.csv").write_text(SHEET + "011,,MA Film,Sep 2031,,,,,yes\n")

    assert "“MA Film” has no source" in team.intake("import", "courses.csv", status=2).err
    assert documents(team) == []


@pytest.mark.slow
def test_an_import_that_dies_at_any_write_is_finished_by_repeating_it_and_undone_whole(team):
    # In pairs that only the fee tells apart, one of which the batches split.
    text = "\n".join(["name,intake,fee", *(f"Course {n // 2},Sep 2031,{9000 + n % 2}" for n in range(4))])
    for writes in range(100):
        for name in ("listings", "batches", "write_log"):
            team.database[name].delete_many({})
        with limit("rows in a batch", 3):
            if not team.dies_after(writes, lambda: load(team, text, "--source", SOURCE)):
                break
            load(team, text, "--source", SOURCE)

        assert len({(one["name"], one["fee"]) for one in documents(team)}) == len(documents(team)) == 4
        assert team.intake("changes").out.count('"field":"name"') == 4
        for entry in team.json("history"):
            team.intake("undo", entry["reference"])
        assert team.active() == []
    assert writes > 10


def test_an_import_that_died_half_way_through_a_write_is_listed_and_finished_by_the_bot(team):
    team.dies_writing("listings", lambda: load(team, "name\nMSc Law\nMA Dance\n", "--source", SOURCE), documents=1)
    assert (len(documents(team)), [one["state"] for one in team.json("history")]) == (1, ["unfinished"])

    team.recover()

    assert (len(documents(team)), [one["state"] for one in team.json("history")]) == (2, [None])


def test_an_unfinished_import_is_never_written_to_the_teams_own_collection(team):
    team.dies_writing("listings", lambda: load(team, "name\nMSc Law\n", "--source", SOURCE))
    use_courses(team, "MA Dance")

    team.recover()

    assert [document["courseTitle"] for document in documents(team)] == ["MA Dance"]


def test_a_row_whose_document_is_edited_meanwhile_is_named_and_the_others_are_written(team):
    load(team, "name,fee\nMSc Law,1\nMA Dance,1\n", "--source", SOURCE)

    def edit():
        team.collection.update_one({"name": "MSc Law"}, {"$set": {"fee": "3"}})

    with before_first_write("batches", edit):
        told = load(team, "name,fee\nMSc Law,2\nMA Dance,2\n", "--source", SOURCE, "--update", status=1)

    assert "MSc Law: its document was edited at the same moment" in told.out
    assert [one["fee"] for one in documents(team)] == ["3", "2"]
    assert team.intake("changes").out.count('"after":"2"') == 1
    assert "The import of 1 listing is undone" in team.intake("undo", told.err.split()[-1]).out


def test_a_row_too_long_for_a_batch_refuses_the_file(team):
    team.write("courses.json", f'[{{"name": "MSc Law"}}, {{"name": "MA Dance", "fee": "{"x" * 1_000_001}"}}]')

    assert "“MA Dance” holds over 1,000,000" in team.refusal("import", "courses.json", "--source", SOURCE)
    assert documents(team) == []


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".json", ".jsonl"])
def test_export_then_import_loses_nothing(team, suffix):
    load(team, SHEET)
    before = without_ids(team)

    team.intake("export", f"all{suffix}")

    assert "Added 0 listings. 5 were there" in team.intake("import", f"all{suffix}").out
    team.collection.delete_many({})
    team.intake("import", f"all{suffix}")
    assert without_ids(team) == before


def test_export_dumps_a_mapped_collection_and_import_will_not_write_to_one(team):
    use_courses(team, "MSc Law")

    team.intake("export", "all.json", "--source", SOURCE)

    [row] = json.loads((team.folder / "all.json").read_text())
    assert (row["source"], row["name"], row["fee"]) == (SOURCE, "MSc Law", "18000")
    assert "default catalogue only" in load(team, SHEET, status=2).err


def test_source_picks_one_of_several_or_names_a_sheet_that_has_none(team):
    assert "Left out 2 rows of other sources" in load(team, SHEET, "--source", "southfield").err
    load(team, "name\nMSc Law\n", "--source", "eastfield")

    assert [document["source"] for document in documents(team)] == ["southfield", "southfield", "eastfield"]
    assert "none is “westfield”" in load(team, SHEET, "--source", "westfield", status=2).err
    nameless = SHEET + "011,,MA Film,Sep 2031,,,,,yes\n"
    assert "“MA Film” has no source" in load(team, nameless, "--source", "southfield", status=2).err


def test_a_source_typed_in_another_case_is_the_same_source(team):
    team.add_source()

    told = load(team, "source,name\nNorthfield,MSc Law\nNORTHFIELD,MA Dance\n")

    assert team.collection.distinct("source") == [SOURCE] and "No source is named" not in told.err


def test_other_values_are_overwritten_only_on_request_and_a_blank_erases_nothing(team):
    load(team, "name,intake,fee,url\nMSc Law,Sep 2031,9000,https://northfield.example/law\n", "--source", SOURCE)
    newer = "name,intake,fee,url\nLaw (MSc),September 2031,9500,\n"

    assert "1 are stored with other values and were left alone" in load(team, newer, "--source", SOURCE).out
    assert team.stored("MSc Law")["fee"] == "9000"
    load(team, newer, "--source", SOURCE, "--update")

    assert [(one["fee"], one["url"]) for one in documents(team)] == [("9500", "https://northfield.example/law")]
