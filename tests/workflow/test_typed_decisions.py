import shutil
import subprocess

import pytest
from openpyxl import load_workbook

from tests.support.team import SOURCE

NAME, DECISION, TARGET, REFERENCE = 0, 1, 2, -1
TYPED = [(" Confirm ", None), (None, None), ("alias", 42)]


@pytest.fixture(autouse=True)
def workbook(team):
    """Three new courses and one that is rejected already. The catalogue has a course whose id is 42."""
    team.catalogue_holds({"_id": "42", "name": "LLM Tax"})
    team.site_lists("BA Art", "BA Botany", "BA Cornish", "BA Drama")
    team.run()
    team.decide("BA Drama", "reject")
    team.intake("run", SOURCE, "--xlsx", "run.xlsx")


def edit(team, *typed, rearrange=lambda rows: rows):
    """Types (decision, target) into the workbook's first rows, and then moves cells about."""
    book = load_workbook(team.folder / "run.xlsx")
    header, *rows = map(list, book["New"].values)
    rows = [header, *sorted(rows, key=lambda row: row[NAME])]
    for row, cells in zip(rows[1:], typed, strict=False):
        row[DECISION], row[TARGET] = cells
    book["New"].delete_rows(1, len(rows))
    for row in rearrange(rows):
        book["New"].append(row)
    book["New"].row_dimensions[2].hidden = True  # As a filter leaves it.
    book.save(team.folder / "run.xlsx")


def assert_applied_as_typed(team, file="run.xlsx"):
    assert "2 decisions made" in team.intake("apply", file).out
    assert {one["name"]: one["aliases"] for one in team.active()} == {"BA Art": [], "LLM Tax": ["BA Cornish"]}


def test_an_untouched_workbook_decides_nothing(team):
    assert "nothing to apply" in team.intake("apply", "run.xlsx").out


@pytest.mark.parametrize(
    "rearrange",
    [
        pytest.param(lambda rows: rows, id="as it was"),
        pytest.param(lambda rows: [rows[0], *reversed(rows[1:])], id="sorted"),
        pytest.param(lambda rows: rows[::-1], id="sorted with the header"),
        pytest.param(lambda rows: [rows[0], rows[1], rows[3]], id="rows deleted"),
        pytest.param(lambda rows: [["mine", *row, "reject"] for row in rows], id="columns added"),
        pytest.param(lambda rows: [row[::-1] for row in rows], id="columns moved"),
        pytest.param(lambda rows: [["", "My review"], [], *rows], id="title added"),
        pytest.param(lambda rows: [*rows, *rows], id="rows copied"),
    ],
)
def test_decisions_survive_rearranging(team, rearrange):
    edit(team, *TYPED, rearrange=rearrange)
    assert_applied_as_typed(team)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@pytest.mark.parametrize("kind", ["xlsx", "xls"])
def test_decisions_survive_saving_by_libreoffice(team, tmp_path_factory, kind):
    edit(team, *TYPED)
    profile = f"-env:UserInstallation={(tmp_path_factory.getbasetemp() / 'libreoffice').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", kind, "--outdir", "saved", "run.xlsx"]
    subprocess.run(command, cwd=team.folder, check=True, capture_output=True)
    assert_applied_as_typed(team, f"saved/run.{kind}")


def test_every_mistake_is_named_with_its_row(team):
    edit(team, ("yes", None), ("alias", " "), ("confirm", "c7"), ("reject", None))
    assert [line.partition(".")[0] for line in team.refusal("apply", "run.xlsx").splitlines()] == [
        'New, row 2: "yes" is not a decision',
        'New, row 3: an alias needs its "Alias target": a catalogue id or an exact course name',
        'New, row 4: "Alias target" is filled in, but the decision is not alias',
        "New, row 5: this row has no finding reference, so there is nothing to decide on it",
    ]


def test_copies_of_a_row_must_agree(team):
    edit(team, *TYPED, rearrange=lambda rows: [*rows, [rows[1][NAME], "reject", *rows[1][TARGET:]]])
    assert "New, row 6: the same finding is decided differently in New, row 2" in team.refusal("apply", "run.xlsx")


@pytest.mark.parametrize(
    ("rearrange", "cause"),
    [
        (lambda rows: [row[:REFERENCE] for row in rows], '"Finding reference" column is missing'),
        (lambda rows: [[row[NAME], *row[TARGET:]] for row in rows], '"Decision" column is missing'),
        (lambda rows: [[*rows[0], "decision"], *rows[1:]], '2 columns are headed "Decision"'),
        (lambda rows: rows[1:], "header row is missing"),
    ],
)
def test_losing_a_needed_column_is_an_error_and_not_a_silence(team, rearrange, cause):
    edit(team, *TYPED, rearrange=rearrange)
    assert cause in team.refusal("apply", "run.xlsx")


def test_another_kind_of_sheet_is_refused(team):
    assert "workbook of a run" in team.refusal("apply", team.write("fees.csv", "name,fee\nLLM,9000\n"))
