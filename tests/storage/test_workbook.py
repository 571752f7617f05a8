import io
from datetime import UTC, date, datetime

from openpyxl import load_workbook

from matching.fields.registry import BUILT_IN
from matching.model.listing import Note
from matching.model.result import Outcome, Result, Suggestion
from storage.workbook import book
from storage.workbook.book import tables_workbook
from storage.workbook.run import WorkbookRow, run_workbook
from tests.support.matching import course, make_listing

SITE = course(
    "LLM Law",
    "September 2027",
    id="007",
    source="north",
    url="https://north.example/llm?a=1&b=é",
    campus="City",
    fee="£18,500",
)
STORED = SITE._replace(id="c7", name="Law LLM").with_values({"fee": "£18,000"})
MODIFIED = Result(Outcome.MODIFIED, SITE, STORED, "llm law", changes={"fee": ("£18,000", "£18,500")})


def opened(*rows, title="Run", facts=()):
    return load_workbook(io.BytesIO(run_workbook(title, facts, [WorkbookRow(*row) for row in rows], BUILT_IN)))


def new(**fields):
    return Result(
        Outcome.NEW, make_listing(**{"id": "007", "source": "north", **SITE.wordings(), **fields}), None, "key"
    )


def cells(sheet, row=2):
    return {header.value: cell for header, cell in zip(sheet[1], sheet[row], strict=True)}


def lines(sheet):
    return [tuple(value for value in row if value is not None) for row in sheet.values]


def test_every_sheet_is_there_with_a_frozen_filterable_header():
    workbook = opened((MODIFIED, "f1"))
    assert workbook.sheetnames == ["Summary", "New", "Deleted", "Modified", "Matched"]
    sheet = workbook["Modified"]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("C2", sheet.dimensions)


def test_the_summary_counts_and_explains():
    rows = [WorkbookRow(MODIFIED, reference, group="fees rose") for reference in ("f1", "")]
    summary = lines(opened(*rows, facts=[("Pages", 12)])["Summary"])
    assert {("Pages", 12), (2, "fees rose")} <= set(summary)
    assert ("Modified", 2, 1) in [line[:3] for line in summary]
    assert "a catalogue id or an exact course name" in str(summary)


def test_old_and_new_sit_side_by_side_and_only_changed_cells_are_marked():
    moved = MODIFIED._replace(site=STORED.with_values({"campus": "Harbour"}), changes={"campus": ("City", "Harbour")})
    row = cells(opened((MODIFIED, ""), (moved, ""))["Modified"])
    old, now = row["Fee (catalogue)"], row["Fee (site)"]
    assert (old.value, now.value, now.column - old.column, now.number_format) == (18000, 18500, 1, '"£"#,##0')
    assert old.fill.fill_type == now.fill.fill_type == "solid"
    assert row["Campus (site)"].fill.fill_type is None


def test_intakes_are_dates_ids_are_text_and_links_are_live():
    row = cells(opened((MODIFIED, ""))["Modified"])
    assert row["Intake"].value.date() == date(2027, 9, 1)
    assert (row["Site id"].value, row["Catalogue id"].value, row["Key"].value) == ("007", "c7", "llm law")
    assert row["Link"].hyperlink.target == "https://north.example/llm?a=1&b=%C3%A9"


def test_a_fee_that_says_more_than_an_amount_keeps_its_wording():
    fees = ["from £9,000", "£9,000 or £21,000", "Free", "9.250,50 € per year"]
    sheet = opened(*((new(fee=fee), "") for fee in fees))["New"]
    assert [cells(sheet, row)["Fee"].value for row in range(2, 6)] == [*fees[:3], 9250.5]


def test_a_new_row_shows_its_suggestions_and_what_confirm_will_do():
    other = Suggestion(STORED._replace(id="c8"), 70, "", {})
    suggested = new()._replace(suggestions=(Suggestion(STORED, 92, "near", MODIFIED.changes), other), plausible=True)
    workbook = opened(
        (suggested, "f1", "links the two"),
        (new(), "f2", "adds a listing"),
        (Result(Outcome.DELETED, None, STORED, "key"), ""),
    )
    row = {header: cell.value for header, cell in cells(workbook["New"]).items()}
    assert (row["Suggestion"], row["Score"], row["Suggestion's id"]) == ("Law LLM", 92, "c7")
    assert row["Differences (catalogue → site)"] == "fee £18,000 → £18,500"
    assert "id c8" in row["Other suggestions"]
    assert (row["Confirm will"], cells(workbook["New"], 3)["Confirm will"].value) == ("links the two", "adds a listing")
    assert cells(workbook["Deleted"])["Suggested for the new listing"].value == "LLM Law"


def test_only_rows_with_a_finding_have_a_drop_down():
    gone = Result(Outcome.DELETED, None, STORED, "key")
    workbook = opened((gone._replace(note=Note.EXPIRED), ""), (gone, "f1"), (gone, "f2"), (new(), ""))
    [choices] = workbook["Deleted"].data_validations.dataValidation
    assert (str(choices.sqref), choices.formula1) == ("B2:B3", '"confirm,reject,alias"')
    assert cells(workbook["Deleted"], 4)["Note"].value == "its intake has passed"
    assert not workbook["New"].data_validations.dataValidation


def test_scraped_text_stays_text_and_cannot_break_the_file():
    hostile = new(name="=1+1", campus="a\x00\x1b\ud800</t>&", duration="😀" * 40_000, url="javascript:alert(1)")
    workbook = opened((hostile, "f1"), title="=2+2\x07", facts=[("=3+3", "=4+4")])
    assert "f" not in {cell.data_type for sheet in workbook for row in sheet for cell in row}
    row = cells(workbook["New"])
    assert (row["Name"].value, row["Name"].quotePrefix, row["Link"].hyperlink) == ("=1+1", True, None)
    assert row["Campus"].value.endswith("</t>&")
    assert len(row["Duration"].value.encode("utf-16-le")) <= 2 * 32_767


def test_rows_past_a_sheets_limit_continue_on_the_next(monkeypatch):
    monkeypatch.setattr(book, "SHEET_ROWS", 2)
    workbook = opened(*((new(name=f"Course {at}"), f"f{at}") for at in range(3)))
    assert workbook.sheetnames[1:4] == ["New", "New continued 2", "Deleted"]
    assert cells(workbook["New continued 2"])["Name"].value == "Course 2"
    assert str(workbook["New continued 2"].data_validations.dataValidation[0].sqref) == "B2"


def test_addresses_past_excels_limit_on_links_stay_as_text(monkeypatch):
    monkeypatch.setattr(book, "SHEET_LINKS", 2)
    sheet = opened(*((new(url=f"https://north.example/{at}"), "") for at in range(3)))["New"]
    links = [cells(sheet, row)["Link"] for row in (2, 3, 4)]
    assert [(cell.value[-1], bool(cell.hyperlink)) for cell in links] == [("0", True), ("1", True), ("2", False)]


def test_plain_tables_keep_numbers_and_dates():
    when = datetime(2027, 3, 4, 9, 30, tzinfo=UTC)
    tables = {"Runs: all": (["a", "b", "c", "d", "e"], [[when, 3, float("nan"), True, "=1"]]), "Empty": (["a"], [])}
    workbook = load_workbook(io.BytesIO(tables_workbook(tables)))
    assert list(workbook.worksheets[0].values)[1] == (when.replace(tzinfo=None), 3, None, "yes", "=1")
    assert lines(workbook["Empty"]) == [("a",)]
