"""The same data gives the same listings, however it was saved."""

import csv
import io
import json
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from tests.support.faults import refused
from tests.support.matching import listings_or_message, make_listing, read_sheet

HEADERS = ["id", "name", "intake", "campus", "fee"]
ROWS = [
    ["007", "MSc Café Management", "2027-09-01", "Nîmes; Sète", "£18,000"],
    ["008", 'BA Art, Design and "Media"', "January 2028", "", "9250"],
    ["009", "Gnó agus Gaeilge – Part 2", "", "Corcaigh", "9.250,50 €"],
]
EXPECTED = [make_listing(**dict(zip(HEADERS, row, strict=True))) for row in ROWS]
RECORDS = [dict(zip(HEADERS, row, strict=True)) for row in ROWS]


def delimited(rows, separator=",", line_end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=line_end).writerows(rows)
    return text.getvalue()


def workbook(edit=lambda book: None, **sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    edit(book)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def listings(data, **options):
    return list(read_sheet(data, **options).listings)


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_separator_encoding_and_line_ending_change_nothing(separator, encoding, line_end):
    assert listings(delimited([HEADERS, *ROWS], separator, line_end).encode(encoding)) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [json.dumps(RECORDS), json.dumps({"total": 3, "courses": RECORDS}), "\r\n".join(map(json.dumps, RECORDS))],
)
def test_json_and_json_lines_read_like_a_sheet(text):
    assert listings(text.encode()) == EXPECTED


def test_json_from_mongoexport_and_pandas_is_understood():
    text = '{"_id": {"$oid": "65a0"}, "name": "LLM", "fee": NaN, "aliases": ["A; B", "C"], "active": false}'
    assert listings(text.encode()) == [make_listing(id="65a0", name="LLM", aliases=("A; B", "C"), active=False)]


@pytest.mark.parametrize("save", [lambda rows: delimited(rows, ";").encode(), lambda rows: workbook(Courses=rows)])
def test_titles_gaps_repeated_headers_and_totals_are_skipped_and_reported(save):
    table = [
        HEADERS,
        ROWS[0],
        [],
        ROWS[1],
        HEADERS,
        ROWS[2],
        ["Total", "", "", "", "36500"],
        [],
        ["", "Fees may rise."],
    ]
    sheet = read_sheet(save([["Courses"], ["Exported, with care"], [], *(["", *row] for row in table)]))
    assert list(sheet.listings) == EXPECTED
    said = " ".join(sheet.describe())
    assert all(f"row {number}" in said for number in (4, 8, 10, 12))


@pytest.mark.parametrize("name", ["€9.000", "Ã", "ÉÀÜ", "ماجستير", "数据科学"])
def test_short_utf_8_is_never_taken_for_another_encoding(name):
    assert listings(f"name\n{name}\n".encode())[0].name == name


def test_another_code_page_is_refused_until_it_is_named():
    data = "name\nМагистр права\nБакалавр экономики\n".encode("cp1251")
    with refused("--encoding"):
        listings(data)
    assert listings(data, encoding="cp1251")[0].name == "Магистр права"


def test_real_dates_numbers_links_merges_and_padded_ids_read_as_excel_shows_them():
    def edit(book):
        sheet = book["Courses"]
        sheet["A2"].number_format = sheet["A3"].number_format = "00000"
        sheet["E2"].hyperlink = "https://northfield.example/law"
        sheet.merge_cells("B2:B3")

    rows = [
        ["ID", "Programme", "Start date", "Tuition", "Link"],
        [42, "LLM", date(2027, 4, 3), 18000.0, "Course page"],
        [43, None, date(2027, 9, 1), 18000.5],
    ]
    assert listings(workbook(edit, Courses=rows)) == [
        make_listing(id="00042", name="LLM", intake="2027-04-03", fee="18000", url="https://northfield.example/law"),
        make_listing(id="00043", name="LLM", intake="2027-09-01", fee="18000.5"),
    ]


def test_the_sheet_with_listings_is_found_among_notes_and_hidden_copies():
    def hide(book):
        book["Old"].sheet_state = "hidden"

    data = workbook(
        hide, Notes=[["Title"], ["Ask the registry"]], Old=[HEADERS, ROWS[0]], Now=[HEADERS, *ROWS], Empty=[]
    )
    assert listings(data) == EXPECTED


def test_two_sheets_of_listings_need_a_choice():
    data = workbook(UG=[["name", "fee"], ["BA Law", "1"]], PG=[["Course", "Campus"], ["LLM", "City"]])
    with refused(r'"UG", "PG".*--sheet'):
        listings(data)
    assert listings(data, sheet="pg") == [make_listing(id="2", name="LLM", campus="City")]
    assert [(each.id, each.name) for each in listings(data, sheet="all")] == [("UG!2", "BA Law"), ("PG!2", "LLM")]


def test_row_numbers_count_a_cell_with_line_breaks_once():
    data = b'name,campus\nLLM,"City\nHarbour"\n\nMBA,City\n'
    assert [(each.id, each.value("campus")) for each in listings(data)] == [("2", "City\nHarbour"), ("4", "City")]


PIECES = ["name", "id", "fee", "intake", "active", "alias_1", "aliases", "Total", "1", "03/04/27", "[", "{", "}", "]"]


@pytest.mark.slow
@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, *",,,;\t\n\n\r\"':= \0é"]), max_size=30).map("".join))
def test_any_text_gives_listings_or_a_message(text):
    found, message = listings_or_message(text)
    assert all(each.name and each.id for each in found)
    assert message != ""
