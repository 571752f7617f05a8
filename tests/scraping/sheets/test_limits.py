"""Files that are too large, damaged or not sheets at all get one clear message."""

import io
import zipfile

import pytest
from openpyxl import Workbook

from tests.support.faults import limit, refused
from tests.support.matching import read_sheet

MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
TEXT = 't="inlineStr"><is><t>name</t></is></c>'


def workbook(rows, shared=""):
    blank, saved = io.BytesIO(), io.BytesIO()
    Workbook().save(blank)
    parts = {name: zipfile.ZipFile(blank).read(name) for name in zipfile.ZipFile(blank).namelist()}
    parts["xl/worksheets/sheet1.xml"] = f"<worksheet {MAIN}><sheetData>{rows}</sheetData></worksheet>"
    parts["xl/sharedStrings.xml"] = f"<sst {MAIN}><si><t>{shared}</t></si></sst>"
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return saved.getvalue()


def test_a_file_past_the_limit_is_refused_unread(terminal, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(500_000_001)
    assert "huge.csv is over the limit of 500 MB" in terminal.refusal("compare", "huge.csv", "other.csv")


def test_a_missing_file_is_named(terminal):
    assert "Cannot read gone.csv: No such file" in terminal.refusal("compare", "gone.csv", "other.csv")


def test_a_workbook_that_unpacks_past_the_limit_is_refused_even_if_it_claims_less():
    honest = workbook(" " * 2_000_000)
    size = zipfile.ZipFile(io.BytesIO(honest)).getinfo("xl/worksheets/sheet1.xml").file_size
    lying = honest.replace(size.to_bytes(4, "little"), (100).to_bytes(4, "little"))
    assert lying != honest
    for data in (honest, lying):
        with limit("bytes in an unpacked workbook", 1_000_000), refused("unpacks to over the limit"):
            read_sheet(data)


def test_one_long_text_shown_in_many_cells_counts_each_time():
    with refused("unpacks to over the limit"):
        read_sheet(workbook('<row><c t="s"><v>0</v></c></row>' * 60_000, shared="x" * 32_000))


@pytest.mark.parametrize(
    "far_row", [f'<row r="1048576"><c r="XFD1048576" {TEXT}</row>', f'<row r="1048576">{"<c/>" * 9000}<c {TEXT}</row>']
)
def test_a_stray_cell_in_the_far_corner_is_refused(far_row):
    with refused("spans 1,048,576 rows"):
        read_sheet(workbook(f'<row r="1"><c r="A1" {TEXT}</row>{far_row}'))


@pytest.mark.slow
def test_a_workbook_with_too_many_rows_is_refused_by_counting_them():
    with refused("over the limit of 5,000,000 rows"):
        read_sheet(workbook("<row><c/></row>" * 5_000_001))


def test_line_ends_within_a_cell_are_not_counted_as_rows():
    assert len(read_sheet('name,notes\nLLM Law,"' + "\n" * 5_000_001 + '"\n').listings) == 1


def test_empty_formatted_cells_far_away_are_harmless():
    rows = f'<row r="1"><c r="A1" {TEXT}</row><row r="1048576"><c r="XFD1048576" s="0"/></row>'
    assert read_sheet(workbook(rows)).columns == {"name": "name"}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b",,\n,,\n", "empty"),
        (b"name\n" + b"a\n" * 5_000_000, "over the limit of 5,000,000 rows"),
        pytest.param(b"name\r" + b'"a"\r' * 5_000_000, "over the limit of 5,000,000 rows", marks=pytest.mark.slow),
        (b"name" + b"," * 99 + b"\na" * 600_000, "60,000,000 cells"),
        # The broken last line shows that these are refused before they are parsed.
        (b"{}\n" * 5_000_000 + b"{", "over the limit of 5,000,000 rows"),
        (b"name\n" + b"a\n" * 10_000 + b"," * 10_000, "over the limit"),
        (workbook("")[:500], "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81", "not a workbook"),
        (b"PK\x03\x04" + bytes(26) + b"PK\x05\x06" + bytes(18), "ods, xlsb"),
        (b"<!doctype html><title>Sign in</title>", "web page"),
        (b'{"name": "LLM"}\n{"name": "MBA"}\n{"name": }\n', "Line 3 is not valid JSON"),
        (b'[{"name": "LLM"}, 7]', "Record 2 is not a JSON object"),
        (b"[" * 100_000, "not valid JSON"),
        (b'[{"name": ' + b"[" * 50 + b"]" * 50 + b"}]", "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_file_names_its_cause(data, cause):
    with refused(cause):
        read_sheet(data)
