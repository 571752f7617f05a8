"""A workbook's decision counts only beside its own finding, and a value typed over the site's is used or refused."""

import pytest
from openpyxl import load_workbook

from tests.support.team import SOURCE, course_names

DECISION, REFERENCE = "Decision", "Finding reference"
NAMES = course_names(8)


@pytest.fixture
def book(team):
    """Two fees have changed, one of them wildly, and the last two courses have gone."""
    team.catalogue_holds(*({"name": name, "fee": "£20,000"} for name in NAMES))
    fees = ("£20,500", "£2,100", *["£20,000"] * 4)
    team.site_lists(*({"name": name, "fee": fee} for name, fee in zip(NAMES, fees, strict=False)))
    team.intake("run", SOURCE, "--xlsx", team.folder / "run.xlsx")
    return load_workbook(team.folder / "run.xlsx")


def rows_of(sheet):
    headers, *rows = sheet.iter_rows()
    named = ({header.value: cell for header, cell in zip(headers, row, strict=True)} for row in rows)
    return {row["Name"].value: row for row in named}


def apply(team, book, status=0):
    book.save(team.folder / "decided.xlsx")
    return team.intake("apply", team.folder / "decided.xlsx", status=status)


def test_a_sheet_sorted_without_its_references_retires_nothing(team, book):
    first, second = rows_of(book["Deleted"]).values()
    first[REFERENCE].value, second[REFERENCE].value = second[REFERENCE].value, first[REFERENCE].value
    first[DECISION].value = "confirm"

    assert "sorted without that column" in apply(team, book, status=2).err
    assert len(team.active()) == len(NAMES)


def test_changes_can_be_sorted_by_field_percentage_and_caution_and_a_corrected_fee_is_written(team, book):
    rows = rows_of(book["Modified"])
    routine, wild = rows[NAMES[0]], rows[NAMES[1]]
    assert [round(row["Change (%)"].value, 3) for row in (routine, wild)] == [0.025, -0.895]
    assert (routine["Changed"].value, routine["Caution"].value, bool(wild["Caution"].value)) == ("fee", None, True)
    routine[DECISION].value = wild[DECISION].value = "confirm"

    wild["Fee (site)"].value = "ask them"
    assert "cannot be read as a fee" in apply(team, book, status=2).err
    wild["Fee (site)"].value = 21000
    apply(team, book)

    assert [team.stored(name)["fee"] for name in NAMES[:2]] == ["£20,500", "£21,000"]
