import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from matching.errors import BadInput
from matching.fields.registry import BUILT_IN
from matching.model.listing import Listing
from scraping.sheets.reader import read_listings
from storage.catalogue.export import SUFFIXES, export_listings
from storage.workbook import book
from tests.support.matching import make_listing

AWKWARD = [
    *"=+-@'\",;|\t\r\n []<>&\0\x07é数😀",
    "_x0041_",
    '="007"',
    "007",
    "18000",
    "1e5",
    "name",
    "http://a.example/",
]
TEXT = st.lists(st.sampled_from(AWKWARD), max_size=5).map("".join).map(str.strip)
LISTING = st.builds(
    make_listing,
    **dict.fromkeys(("source", *BUILT_IN.names), TEXT),
    id=TEXT.filter(bool),
    name=TEXT.filter(bool),
    intake=st.sampled_from(["", "September 2027", "May", "2028", "Winter semester"]),
    aliases=st.lists(TEXT.filter(bool), max_size=4).map(tuple),
    active=st.booleans(),
    note=st.just(""),
)
FORMULAS = [Listing(id=f"{at}", name=f"{start}SUM(A1)") for at, start in enumerate(["=", "+", "-", "@", "\t=", "\r="])]


@pytest.mark.slow
@pytest.mark.parametrize("suffix", SUFFIXES)
@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(LISTING, min_size=1, max_size=4, unique_by=lambda listing: listing.id))
def test_an_export_reads_back_as_the_same_listings(suffix, listings):
    assert list(read_listings(export_listings(listings, suffix, BUILT_IN)).listings) == listings


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".json"])
def test_an_empty_catalogue_reads_back_empty(suffix):
    assert list(read_listings(export_listings([], suffix, BUILT_IN)).listings) == []


def test_text_never_becomes_a_formula():
    rows = list(csv.reader(io.StringIO(export_listings(FORMULAS, ".csv", BUILT_IN).decode("utf-8-sig"), newline="")))
    assert [row[2] for row in rows[1:]] == [f"'{listing.name}" for listing in FORMULAS]
    sheet = load_workbook(io.BytesIO(export_listings(FORMULAS, ".xlsx", BUILT_IN))).active
    assert {cell.data_type for cell in sheet["C"]} == {"s"}


def test_a_catalogue_longer_than_a_sheet_reads_back_whole(monkeypatch):
    monkeypatch.setattr(book, "SHEET_ROWS", 2)
    listings = [Listing(id=f"c{at}", name=f"Course {at}") for at in range(5)]
    assert list(read_listings(export_listings(listings, ".xlsx", BUILT_IN)).listings) == listings


def test_a_value_too_long_for_excel_is_refused_and_not_cut():
    listings = [Listing(id="c1", name="x" * 200_000)]
    with pytest.raises(BadInput, match="name of listing c1"):
        export_listings(listings, ".xlsx", BUILT_IN)
    assert list(read_listings(export_listings(listings, ".CSV", BUILT_IN)).listings) == listings


def test_an_unknown_suffix_lists_the_known_ones():
    with pytest.raises(BadInput, match=r"\.csv, \.tsv, \.xlsx"):
        export_listings([], ".pdf", BUILT_IN)
