"""An xls workbook says by its looks what the same workbook says as xlsx."""

import shutil
import subprocess

import pytest
from openpyxl.styles import Font

from tests.scraping.sheets.test_forms import workbook
from tests.scraping.test_lookups import fees
from tests.support.matching import changed_values, course, read_sheet

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")]

ROWS = [
    ["Course", "Code", "Fee", "Duration"],
    ["LLM Law", 42, 18000, 18],
    ["MA Art", 43, 19000, 12],
    ["MA Dance", 44, 20000, 12],
    ["MA Film", 45, 21000, 24],
]


def dress(book):
    sheet = book.active
    for _, code, fee, duration in sheet.iter_rows(min_row=2):
        code.number_format, fee.number_format, duration.number_format = "00000", '"£"#,##0', '0" months"'
    sheet["C2"].number_format = "[$€-2]#,##0"
    sheet.row_dimensions[3].hidden = sheet.column_dimensions["D"].hidden = True
    sheet["A4"].font = Font(strike=True)


@pytest.fixture(scope="module")
def xls(tmp_path_factory):
    folder = tmp_path_factory.mktemp("xls")
    (folder / "fees.xlsx").write_bytes(workbook(dress, Courses=ROWS))
    profile = f"-env:UserInstallation={(tmp_path_factory.getbasetemp() / 'libreoffice').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xls", "fees.xlsx"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return (folder / "fees.xls").read_bytes()


def test_formats_and_hidden_rows_are_read_as_in_xlsx(xls):
    old, new = read_sheet(xls), read_sheet(workbook(dress, Courses=ROWS))

    assert (old.listings, old.warnings) == (new.listings, new.warnings)
    assert "Read although hidden: Courses, row 3." in old.warnings
    assert "fee" in changed_values(course(fee="£18,000"), old.listings[0])


def test_a_lookup_passes_over_hidden_rows(xls, site):
    assert fees(site, xls, ["MA Art", "MA Film"]) == [None, 21_000]
