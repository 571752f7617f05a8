"""What a sheet says by its layout and looks: headers in several rows, tabs, headings, formats and hidden rows."""

import io
import zipfile

import pytest
from openpyxl.styles import Font

from tests.scraping.sheets.test_forms import workbook
from tests.support.faults import refused
from tests.support.matching import changed_values, column_of, course, fee_in, intakes_in, read_sheet

LAW = ["LLM Law", 9000, 18000]


def merging(*ranges):
    def edit(book):
        for cells in ranges:
            book.active.merge_cells(cells)

    return edit


@pytest.mark.parametrize(
    "data",
    [
        workbook(merging("A1:A2", "B1:C1"), Fees=[["Course", "Tuition fee"], [None, "Home", "International"], LAW]),
        workbook(merging("B1:C1"), Fees=[[None, "Tuition fee"], ["Course", "Home", "International"], LAW]),
        "Course,Tuition fee\n,Home,International\nLLM Law,9000,18000",
        "Course,Tuition fee,Tuition fee\nCourse,Home,International\nLLM Law,9000,18000",
        "Course,Tuition fee,\n,2028/29,2028/29\n,Home,International\nLLM Law,9000,18000",
        "Prices,,\n,Home,International\nCourse,Fee,Fee\nLLM Law,9000,18000",
    ],
    ids=range(6),
)
def test_a_header_in_several_rows_gives_each_column_its_audience(data):
    with refused("2 columns could be the fee"):
        read_sheet(data)
    [law] = read_sheet(data, columns={"fee": "C"}).listings
    [amount] = fee_in(law.value("fee")).amounts
    assert (law.name, amount.number, amount.audiences) == ("LLM Law", 18000, {"international"})


def test_the_lower_header_names_its_column():
    text = "Course,,Start,,Fee,\nCode,Title,Month,Year,Home,Overseas\nL1,LLM Law,May,2028,9000,18000"
    [law] = read_sheet(text, columns={"fee": "Overseas"}).listings
    assert (law.value("code"), law.name, law.intake, law.value("fee")) == (
        "L1",
        "LLM Law",
        "May 2028",
        "Overseas: 18000",
    )


def formatted(header, number, number_format):
    def edit(book):
        book.active["B2"].number_format = number_format

    return read_sheet(workbook(edit, Courses=[["Course", header], ["LLM Law", number]])).listings[0]


@pytest.mark.parametrize(
    ("header", "number_format", "same", "other"),
    [
        ("Fee", "[$€-2]#,##0", "€18,000", "£18,000"),
        ("Fee", '_-"£"* #,##0_-;\\-"£"* #,##0_-', "£18,000", "€18,000"),
        ("Fee", "#,##0\\ [$CHF-807]", "CHF 18,000", "£18,000"),
        ("Fee", '#,##0.00\\ "zł"', "PLN 18,000", "£18,000"),
        ("Fee (GBP)", "#,##0 €", "€18,000", "£18,000"),
        ("Fee (AUD)", "$#,##0.0", "A$18,000", "US$18,000"),
        ("Fee", '"£"0" per semester"', "£18,000 per semester", "£18,000 per year"),
        ("Fee", "[Red][$-409]#,##0", "£18,000", "£19,000"),
    ],
)
def test_a_number_format_gives_a_fee_its_units(header, number_format, same, other):
    site = formatted(header, 18000, number_format)
    assert [list(changed_values(course(fee=fee), site)) for fee in (same, other)] == [[], ["fee"]]


def test_a_number_format_gives_a_duration_its_unit():
    assert formatted("Duration", 18, '0" months"').value("duration") == "18 months"


def test_a_formula_with_no_result_is_named():
    data = workbook(Courses=[["Course", "Base", "Fee"], ["LLM Law", 100, "=B2*1.05"]])
    assert "no stored value as blank: Courses!C2." in read_sheet(data).warnings[0]
    with refused("The name in Courses!A2 is a formula"):
        read_sheet(workbook(Courses=[["Course", "Fee"], ['="LLM"', 100]]))


@pytest.mark.parametrize(("result", "fee"), [("0", ""), ("105", "105")])
def test_a_scripts_placeholder_for_a_result_is_no_fee(result, fee):
    original, copy = zipfile.ZipFile(io.BytesIO(workbook(Courses=[["Course", "Fee"], ["Law", "=105"]]))), io.BytesIO()
    with zipfile.ZipFile(copy, "w") as archive:
        for name in original.namelist():
            archive.writestr(name, original.read(name).replace(b"<v></v>", f"<v>{result}</v>".encode()))
    assert read_sheet(copy.getvalue()).listings[0].value("fee") == fee


def test_what_is_hidden_or_struck_out_is_read_and_reported():
    def edit(book):
        book.active.row_dimensions[3].hidden = book.active.column_dimensions["B"].hidden = True
        book.active["A4"].font = Font(strike=True)

    sheet = read_sheet(workbook(edit, Courses=[["Course", "Fee"], ["Law", 1], ["Art", 2], ["Dance", 3]]))
    assert len(sheet.listings) == 3
    assert sheet.warnings == [
        "Read although hidden: Courses, row 3.",
        "Read although struck out: Courses, row 4.",
        'Read although hidden: the column "Fee".',
    ]


@pytest.mark.parametrize(
    ("tabs", "own", "intakes"),
    [
        (["September 2027", "Jan 2028 intake"], None, ["September 2027", "January 2028"]),
        (["Sep 27", "PG_Sep28"], None, ["September 2027", "September 2028"]),
        (["2027-28", "2028-29"], "January", ["January 2028", "January 2029"]),
        (["May 2027", "June 2027"], "May", ["May 2027", "May"]),
    ],
)
def test_a_tab_gives_its_rows_their_intake(tabs, own, intakes):
    data = workbook(**{tab: [["Code", "Course", "Intake"], ["L1", "LLM Law", own]] for tab in tabs})
    listings = read_sheet(data, sheet="all").listings
    assert [str(*intakes_in(listing.intake)) for listing in listings] == intakes


def test_a_tab_gives_its_rows_their_study_mode():
    data = workbook(**{tab: [["Course"], ["LLM Law"]] for tab in ("Full-time", "Part-time")})
    assert column_of(read_sheet(data, sheet="all").listings, "study_mode") == ["Full-time", "Part-time"]


def test_the_date_of_an_export_is_no_intake():
    assert read_sheet(workbook(**{"Jan 2027": [["Course"], ["LLM Law"]]})).listings[0].intake == ""


def test_a_heading_among_the_rows_is_no_course():
    rows = ["May 2028 intake,", "Faculty of Law,", "LLM,1", "LLB,2", "Summer School,", "June 2028,", "MA,3", "BA,4"]
    sheet = read_sheet("\n".join(["Course,Fee", *rows]))
    assert column_of(sheet.listings, "name") == ["LLM", "LLB", "Summer School", "MA", "BA"]
    assert column_of(sheet.listings, "intake") == ["May 2028 intake"] * 3 + ["June 2028"] * 2
    assert sheet.warnings == ["Skipped as a heading: row 2; row 3; row 7."]


def test_a_page_of_text_as_a_name_is_refused():
    with refused("Row 3: a name of 300,000 characters is over the limit of 5,000"):
        read_sheet(f"Course\nLaw\n{'a' * 300_000}")
