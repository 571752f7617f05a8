"""What any table is promised, whatever its columns: text stays text, and Excel can open every link."""

import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook
from python_calamine import CalamineWorkbook

from storage.workbook.book import Book
from storage.workbook.cells import MAX_CHARACTERS, CellStyle, Column, Styled, is_overlong, link_target

# RFC 3986, less a user's name and any % in the host.
PART = r"([\w!$&'()*+,/:;=?@.~-]|%[0-9A-Fa-f]{2})*"
STRICT_URI = re.compile(rf"https?://([\w.-]+|\[[0-9a-f:.]+\])(:\d{{1,5}})?([/?]{PART})?(#{PART})?", re.ASCII)


def saved(*columns):
    book = Book()
    book.add_table("Table", columns)
    return io.BytesIO(book.to_bytes())


def read_back(texts):
    workbook = CalamineWorkbook.from_filelike(saved(Column("Text", texts)))
    rows = workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()
    return [text for [text] in rows[1:]]


@pytest.mark.parametrize(
    ("address", "target"),
    [
        ("https://www.uni-münster.example/ma", "https://www.xn--uni-mnster-eeb.example/ma"),
        ("https://www.uni-m%C3%BCnster.example/ma", "https://www.xn--uni-mnster-eeb.example/ma"),
        ("https://uni.example/a%20b/100%?q=[1]", "https://uni.example/a%20b/100%25?q=%5B1%5D"),
        ("https://uni.example/#/course#fees", "https://uni.example/#/course%23fees"),
        ("http://[2001:db8::1]:8080/a b", "http://[2001:db8::1]:8080/a%20b"),
        ("https:// www.partner.example/", None),
        ("https://%20www.partner.example/", None),
        ("https://host:port/", None),
        ("https://uni.example@other.example/", None),
        ("https://uni.example%2F.other.example/", None),
        ("https://", None),
        ("https://uni.example/" + "é" * 400, None),
        ("file:///courses.html", None),
    ],
    ids=lambda text: text and text[:40],
)
def test_an_address_keeps_its_wording_and_is_a_link_only_if_it_can_be_well_formed(address, target):
    cell = load_workbook(saved(Column("Link", [address], has_links=True))).active["A2"]
    assert (cell.value, cell.hyperlink and cell.hyperlink.target) == (address, target)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from(["https://", "http://uni.example", "https://uni.example/"]), st.text("a1%2F#:@/?[]\\. ü\n\0"))
def test_every_link_is_a_strict_uri(start, rest):
    target = link_target(start + rest)
    assert target is None or STRICT_URI.fullmatch(target)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.lists(st.sampled_from([*"=a <&\r\n\0\x1b😀_", "_x0007", "#N/A"]), min_size=1).map("".join)))
def test_any_text_reads_back_as_it_was(texts):
    assert read_back(texts) == texts


@pytest.mark.parametrize(
    "text", ["a" * MAX_CHARACTERS, "a" * (MAX_CHARACTERS + 1), "\a" * 4_000, "\a" * 5_000], ids=len
)
def test_text_is_cut_only_when_it_is_called_overlong_and_then_shows_it(text):
    [stored] = read_back([text])
    assert stored.endswith("…") if is_overlong(text) else stored == text


def test_a_row_has_room_for_its_wrapped_text_up_to_four_lines():
    names = ["short", "long " * 15, Styled("one\ntwo\nthree", CellStyle(fill="FFF2CC")), "long " * 500]
    sheet = load_workbook(saved(Column("Name", names, wraps=True), Column("Key", ["k" * 200] * 4))).active
    assert [sheet.row_dimensions[row].height for row in range(2, 6)] == [None, 30, 45, 60]
    assert all(cell.alignment.wrap_text for cell in sheet["A"][1:])
