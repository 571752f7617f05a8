import io
import shutil
import subprocess

import pytest
from openpyxl import load_workbook

from bot.workflow.decisions.workbook import read_typed_decisions
from matching.errors import BadInput
from matching.fields.registry import BUILT_IN
from matching.model.listing import Listing
from matching.model.result import Outcome, Result
from storage.workbook.run import WorkbookRow, run_workbook

NAME, DECISION, TARGET, REFERENCE = 0, 1, 2, -1
ROWS = [
    *(
        WorkbookRow(Result(Outcome.NEW, Listing(f"s{at}", name=f"Course {at}"), None, "key"), f"00{at}")
        for at in range(3)
    ),
    WorkbookRow(Result(Outcome.NEW, Listing("s9", name="Already answered"), None, "key"), ""),
]


def edited(*typed, rearrange=lambda rows: rows):
    """The workbook after typing (decision, target) into its first rows, and then moving cells about."""
    book = load_workbook(io.BytesIO(run_workbook("Run", [], ROWS, BUILT_IN)))
    rows = [list(row) for row in book["New"].values]
    for row, cells in zip(rows[1:], typed, strict=False):
        row[DECISION], row[TARGET] = cells
    book["New"].delete_rows(1, len(rows))
    for row in rearrange(rows):
        book["New"].append(row)
    book["New"].row_dimensions[2].hidden = True  # As a filter leaves it.
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


TYPED = [(" Confirm ", None), (None, None), ("alias", 42)]
DECIDED = [("000", "confirm", "", "New, row 2"), ("002", "alias", "42", "New, row 4")]


def test_an_untouched_workbook_decides_nothing():
    assert read_typed_decisions(run_workbook("Run", [], ROWS, BUILT_IN)) == []


def test_typed_decisions_are_read_with_their_rows():
    assert [each[:4] for each in read_typed_decisions(edited(*TYPED))] == DECIDED


@pytest.mark.parametrize(
    "rearrange",
    [
        pytest.param(lambda rows: [rows[0], *reversed(rows[1:])], id="sorted"),
        pytest.param(lambda rows: rows[::-1], id="sorted with the header"),
        pytest.param(lambda rows: [rows[0], rows[1], rows[3]], id="rows deleted"),
        pytest.param(lambda rows: [["mine", *row, "reject"] for row in rows], id="columns added"),
        pytest.param(lambda rows: [row[::-1] for row in rows], id="columns moved"),
        pytest.param(lambda rows: [["", "My review"], [], *rows], id="title added"),
        pytest.param(lambda rows: [*rows, *rows], id="rows copied"),
    ],
)
def test_decisions_survive_rearranging(rearrange):
    found = read_typed_decisions(edited(*TYPED, rearrange=rearrange))
    assert sorted(each[:3] for each in found) == [each[:3] for each in DECIDED]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@pytest.mark.parametrize("kind", ["xlsx", "xls"])
def test_decisions_survive_saving_by_libreoffice(tmp_path, kind):
    (tmp_path / "run.xlsx").write_bytes(edited(*TYPED))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", kind, "--outdir", "saved", "run.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    found = read_typed_decisions((tmp_path / "saved" / f"run.{kind}").read_bytes())
    assert [each[:4] for each in found] == DECIDED


def test_every_mistake_is_named_with_its_row():
    with pytest.raises(BadInput) as error:
        read_typed_decisions(edited(("yes", None), ("alias", " "), ("confirm", "c7"), ("reject", None)))
    assert [line.partition(".")[0] for line in str(error.value).splitlines()] == [
        'New, row 2: "yes" is not a decision',
        'New, row 3: an alias needs its "Alias target": a catalogue id or an exact course name',
        'New, row 4: "Alias target" is filled in, but the decision is not alias',
        "New, row 5: this row has no finding reference, so there is nothing to decide on it",
    ]


def test_copies_of_a_row_must_agree():
    data = edited(*TYPED, rearrange=lambda rows: [*rows, [rows[1][NAME], "reject", *rows[1][TARGET:]]])
    with pytest.raises(BadInput, match="New, row 6: the same finding is decided differently in New, row 2"):
        read_typed_decisions(data)


@pytest.mark.parametrize(
    ("rearrange", "cause"),
    [
        (lambda rows: [row[:REFERENCE] for row in rows], '"Finding reference" column is missing'),
        (lambda rows: [[row[NAME], *row[TARGET:]] for row in rows], '"Decision" column is missing'),
        (lambda rows: [[*rows[0], "decision"], *rows[1:]], '2 columns are headed "Decision"'),
        (lambda rows: rows[1:], "header row is missing"),
    ],
)
def test_losing_a_needed_column_is_an_error_and_not_a_silence(rearrange, cause):
    with pytest.raises(BadInput, match=cause):
        read_typed_decisions(edited(*TYPED, rearrange=rearrange))


def test_another_kind_of_sheet_is_told_apart():
    with pytest.raises(BadInput, match="workbook of a run"):
        read_typed_decisions(b"name,fee\nLLM,9000\n")
