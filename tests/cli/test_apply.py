"""Decisions typed into a run's workbook, and the terminal's other review commands."""

import io
import re

import pytest
from openpyxl import load_workbook

from bot.workflow.decisions import batches as ledger
from bot.workflow.decisions.workbook import apply_workbook
from bot.workflow.findings.comparison import compare_source
from bot.workflow.runs.reports import workbook_of, workbook_rows
from storage.workbook.run import ALIAS_TARGET, DECISION
from tests.support.catalogues import documents, reasons, run_with, titled, use_courses
from tests.support.team import FIRST, SOURCE

pytestmark = pytest.mark.slow

SITE = [{"name": "MSc Law", "fee": "£19,000"}, "BEng Robotics", "BSc Zoology", "Moving Pictures", "BA Welsh"]
TYPED = {
    "MSc Law": ("confirm", None),
    "BEng Robotics": ("Confirm ", None),
    "BSc Zoology": ("reject", None),
    "Moving Pictures": ("alias", "MA Film"),
    "MA Latin": ("confirm", None),
}


@pytest.fixture
def run(team):
    team.catalogue_holds({"name": "MSc Law", "fee": "£18,000"}, "MA Film", "MA Latin")
    return run_with(team, *SITE)


def filled_in(team, runs, typed):
    """As someone leaves it: sorted, filtered, with a column of their own, and without the rows they ignored."""
    rows = [row for run in runs for row in workbook_rows(team.context, compare_source(team.context, run.source))]
    book = load_workbook(io.BytesIO(workbook_of(team.context, runs, rows)))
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


def apply(team, path):
    return apply_workbook(team.context, path.read_bytes(), ledger.Reviewer(FIRST))


def test_a_workbook_is_previewed_applied_once_and_undone_as_one_batch(team, run):
    before, asked = team.active(), team.asked()
    path = filled_in(team, [run], TYPED)

    assert re.search(r"Confirm +new +1", team.intake("apply", path, "--dry-run").out)
    assert team.active() == before
    applied = team.intake("apply", path)

    assert "5 decisions made" in applied.out
    assert [(one["name"], one.get("fee"), one["aliases"]) for one in team.active()] == [
        ("MSc Law", "£19,000", []),
        ("MA Film", None, ["Moving Pictures"]),
        ("BEng Robotics", None, []),
    ]
    assert team.asked() == [("new", "BA Welsh")]
    after, again = documents(team), apply(team, path)
    assert (again.decided, len(again.skipped), documents(team)) == (0, 5, after)

    reference = applied.err.split()[-1]
    assert reference in team.intake("history").out
    assert "5 decisions undone" in team.intake("undo", reference).out
    assert (team.active(), team.asked()) == (before, asked)


def test_outdated_and_impossible_rows_are_skipped_by_name_and_the_rest_applied(team, run):
    path = filled_in(team, [run], TYPED | {"BA Welsh": ("alias", "BA Cornish")})
    team.collection.update_one({"name": "MSc Law"}, {"$set": {"fee": "£18,500"}})

    receipt = apply(team, path)

    assert (receipt.decided, team.stored("MSc Law")["fee"]) == (4, "£18,500")
    assert "MSc Law: the site or the catalogue has changed" in reasons(receipt)
    assert "BA Welsh: “BA Cornish” is neither" in reasons(receipt)


def test_a_workbook_of_several_sources_and_parts_is_still_undone_at_once(team, run, monkeypatch):
    monkeypatch.setattr(ledger, "MOST_CHOICES", 2)
    team.site_lists("MA Dance", source="southfield")
    before = team.active()

    receipt = apply(team, filled_in(team, [run, team.run("southfield")], TYPED | {"MA Dance": ("confirm", None)}))

    assert (receipt.decided, team.database.batches.count_documents({})) == (6, 4)
    assert team.undo(receipt).decided == 6
    assert team.active() == before


def test_pending_decisions_are_listed_then_written_and_why_tells_of_them(team):
    use_courses(team, "MSc Law", allow_writes=False)
    assert apply(team, filled_in(team, [run_with(team, SITE[0])], TYPED)).pending == 1

    assert "1 decision pending" in team.intake("pending").out
    use_courses(team)
    assert "1 decision made" in team.intake("pending", "--write").out

    assert titled(team, "MSc Law")["fees"]["intl"] == 19000
    told = team.intake("why", "law", "msc").out
    assert f"MSc Law · {SOURCE}" in told and "18000 → £19,000" in told
