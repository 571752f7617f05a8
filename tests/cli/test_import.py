"""`intake import` and `intake export`."""

import pytest

from bot.workflow.catalogue.exporting import exported_listings
from bot.workflow.catalogue.importing import import_sheet
from matching.errors import BadInput
from matching.fields.registry import BUILT_IN
from scraping.sheets.reader import read_listings
from storage.export import SUFFIXES, export_listings
from storage.records.imports import WRITES_PER_PART
from tests.support.catalogues import documents, use_courses
from tests.support.mortal import assert_killed, start_mortal
from tests.support.team import SOURCE

SHEET = """id,source,name,intake,campus,fee,alias_1,alias_2,active
007,northfield,MSc Law,"Sep 2031, Jan 2032",Leeds,"£18,000",Laws,"Law; Practice",yes
008,northfield,=MSc Café,Winter semester,,9000,,,no
009,southfield,MA Dance,Any time,,Free,,,yes
010,southfield,MA Dance,September,Online,,,,yes
"""


def load(team, text, source="", update=False):
    sheet = read_listings(text.encode() if isinstance(text, str) else text)
    return import_sheet(team.context, sheet, source, update=update, by="setup", on_progress=lambda done, total: None)


def without_ids(team):
    return [{**document, "_id": None} for document in documents(team)]


@pytest.mark.slow
def test_a_dry_run_writes_nothing_and_a_repeat_adds_nothing(team):
    (team.folder / "courses.csv").write_text(SHEET)

    assert "Would add 5 listings" in team.intake("import", "courses.csv", "--dry-run").out
    assert documents(team) == []
    assert "Added 5 listings" in team.intake("import", "courses.csv").out

    assert (load(team, SHEET).same, len(documents(team))) == (5, 5)
    assert without_ids(team)[1] == {"code": None, "availability": None} | {
        "_id": None, "id": "007", "source": "northfield", "name": "MSc Law", "intake_month": 1, "intake_year": 2032,
        "url": None, "campus": "Leeds", "study_mode": None, "duration": None, "fee": "£18,000",
        "aliases": ["Laws", "Law; Practice"], "active": True,
    }  # fmt: skip


@pytest.mark.slow
def test_a_fault_in_the_last_row_stops_the_first_from_being_written(team):
    (team.folder / "courses.csv").write_text(SHEET + "011,,MA Film,Sep 2031,,,,,yes\n")

    assert "“MA Film” has no source" in team.intake("import", "courses.csv", status=2).err
    assert documents(team) == []


@pytest.mark.slow
def test_an_import_that_was_killed_resumes_with_no_duplicates(team):
    # In pairs that only the fee tells apart, one of which the kill splits.
    rows = [f"Course {(n + 1) // 2},Sep 2031,{9000 + n % 2}" for n in range(WRITES_PER_PART + 10)]
    (team.folder / "courses.csv").write_text(text := "\n".join(["name,intake,fee", *rows]))
    assert_killed(start_mortal(team, "listings", "import", "courses.csv", "--source", SOURCE))

    resumed = load(team, text, SOURCE)

    assert (resumed.same, len(resumed.new)) == (WRITES_PER_PART, 10)
    assert (
        len({(one["name"], one["fee"]) for one in documents(team)}) == team.collection.count_documents({}) == len(rows)
    )


def test_export_then_import_loses_nothing_in_any_format(team):
    load(team, SHEET)
    before = without_ids(team)

    for suffix in SUFFIXES:
        exported = export_listings(exported_listings(team.context, "")[0], suffix, BUILT_IN)
        assert load(team, exported).same == 5
        team.collection.delete_many({})
        load(team, exported)
        assert without_ids(team) == before, suffix


@pytest.mark.slow
def test_export_dumps_a_mapped_collection_and_import_will_not_write_to_one(team):
    use_courses(team, "MSc Law")

    team.intake("export", "all.csv", "--source", SOURCE)

    [listing] = read_listings((team.folder / "all.csv").read_bytes()).listings
    assert (listing.source, listing.name, listing.value("fee")) == (SOURCE, "MSc Law", "18000")
    with pytest.raises(BadInput, match="default catalogue only"):
        load(team, SHEET)


def test_source_picks_one_of_several_or_names_a_sheet_that_has_none(team):
    assert load(team, SHEET, "southfield").other_sources == 2
    load(team, "name\nMSc Law\n", "eastfield")

    assert [document["source"] for document in documents(team)] == ["southfield", "southfield", "eastfield"]
    with pytest.raises(BadInput, match="none is “westfield”"):
        load(team, SHEET, "westfield")
    with pytest.raises(BadInput, match="“MA Film” has no source"):
        load(team, SHEET + "011,,MA Film,Sep 2031,,,,,yes\n", "southfield")


def test_a_source_typed_in_another_case_is_the_same_source(team):
    team.add_source()

    plan = load(team, "source,name\nNorthfield,MSc Law\nNORTHFIELD,MA Dance\n")

    assert (team.collection.distinct("source"), plan.unknown_sources) == ([SOURCE], [])


def test_other_values_are_overwritten_only_on_request_and_a_blank_erases_nothing(team):
    load(team, "name,intake,fee,url\nMSc Law,Sep 2031,9000,https://northfield.example/law\n", SOURCE)
    newer = "name,intake,fee,url\nLaw (MSc),September 2031,9500,\n"

    assert len(load(team, newer, SOURCE).differing) == 1
    assert team.stored("MSc Law")["fee"] == "9000"
    load(team, newer, SOURCE, update=True)

    assert [(one["fee"], one["url"]) for one in documents(team)] == [("9500", "https://northfield.example/law")]
