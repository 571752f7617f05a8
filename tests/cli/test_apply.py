"""Decisions typed into a run's workbook, and the terminal's other review commands."""

import pytest
from openpyxl import load_workbook

from tests.support.catalogues import documents, titled, use_courses
from tests.support.faults import limit
from tests.support.team import SOURCE

DECISION, ALIAS_TARGET = "Decision", "Alias target"
SITE = [{"name": "MSc Law", "fee": "£19,000"}, "BEng Robotics", "BSc Zoology", "Moving Pictures", "BA Welsh"]
TYPED = {
    "MSc Law": ("confirm", None),
    "BEng Robotics": ("Confirm ", None),
    "BSc Zoology": ("reject", None),
    "Moving Pictures": ("alias", "MA Film"),
    "MA Latin": ("confirm", None),
}


@pytest.fixture
def differences(team):
    team.catalogue_holds({"name": "MSc Law", "fee": "£18,000"}, "MA Film", "MA Latin")
    team.site_lists(*SITE)


def filled_in(team, typed):
    """The workbook of a run of every source, as someone leaves it.

    It is sorted and filtered, has a column of their own, and lacks the rows that they ignored.
    """
    team.intake("run", "--all", "--xlsx", "run.xlsx")
    book = load_workbook(team.folder / "run.xlsx")
    for sheet in book:
        headers, *rows = map(list, sheet.values)
        if DECISION in headers:
            sheet.delete_rows(1, sheet.max_row)
            sheet.append(["Our notes", *headers])
            for row in reversed(rows):
                if answer := typed.get(row[headers.index("Name")]):
                    row[headers.index(DECISION)], row[headers.index(ALIAS_TARGET)] = answer
                    sheet.append(["checked", *row])
            sheet.row_dimensions[2].hidden = True
    book.save(path := team.folder / "decided.xlsx")
    return path


def test_a_workbook_is_previewed_applied_once_and_undone_as_one_batch(team, differences):
    path = filled_in(team, TYPED)
    before, asked = team.active(), team.asked()

    assert "Confirm 1 new" in team.intake("apply", path, "--dry-run").out
    assert team.active() == before
    applied = team.intake("apply", path)

    assert "5 decisions made" in applied.out
    assert [(one["name"], one.get("fee"), one["aliases"]) for one in team.active()] == [
        ("MSc Law", "£19,000", []),
        ("MA Film", None, ["Moving Pictures"]),
        ("BEng Robotics", None, []),
    ]
    assert team.asked() == [("new", "BA Welsh")]
    after, again = documents(team), team.intake("apply", path).out
    assert "5 will be skipped" in again and "nothing to apply" in again and documents(team) == after

    reference = applied.err.split()[-1]
    assert reference in team.intake("history").out
    assert "5 decisions undone" in team.intake("undo", reference).out
    assert (team.active(), team.asked()) == (before, asked)


def test_outdated_and_impossible_rows_are_skipped_by_name_and_the_rest_applied(team, differences):
    path = filled_in(team, TYPED | {"BA Welsh": ("alias", "BA Cornish")})
    team.collection.update_one({"name": "MSc Law"}, {"$set": {"fee": "£18,500"}})

    told = team.intake("apply", path).out

    assert "4 decisions made" in told and team.stored("MSc Law")["fee"] == "£18,500"
    assert "MSc Law: the site or the catalogue has changed" in told
    assert "BA Welsh: “BA Cornish” is neither" in told


@limit("choices in a batch", 2)
def test_a_workbook_of_several_sources_and_parts_is_still_undone_at_once(team, differences):
    team.site_lists("MA Dance", source="southfield")
    before = team.active()

    applied = team.intake("apply", filled_in(team, TYPED | {"MA Dance": ("confirm", None)}))

    assert "6 decisions made" in applied.out and team.database.batches.count_documents({}) == 4
    assert "6 decisions undone" in team.intake("undo", applied.err.split()[-1]).out
    assert team.active() == before


def test_pending_decisions_are_listed_then_written_and_why_tells_of_them(team):
    use_courses(team, "MSc Law", allow_writes=False)
    team.site_lists(SITE[0])
    assert "1 pending" in team.intake("apply", filled_in(team, TYPED)).out

    assert "1 decision pending" in team.intake("pending").out
    use_courses(team)
    assert "1 decision made" in team.intake("pending", "--write").out

    assert titled(team, "MSc Law")["fees"]["intl"] == 19000
    told = team.intake("why", "law", "msc").out
    assert f"MSc Law · {SOURCE}" in told and "18000 → £19,000" in told
