import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from tests.support.faults import limit, refused
from tests.support.matching import exported, make_listing, read_sheet

SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl")
FIELDS = ("code", "campus", "study_mode", "duration", "fee", "availability", "url")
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
    **dict.fromkeys(("source", *FIELDS), TEXT),
    id=TEXT.filter(bool),
    name=TEXT.filter(bool),
    intake=st.sampled_from(["", "September 2027", "May", "2028", "Winter semester"]),
    aliases=st.lists(TEXT.filter(bool), max_size=4).map(tuple),
    active=st.booleans(),
    note=st.just(""),
)
FORMULAS = [
    make_listing(id=f"{at}", name=f"{start}SUM(A1)") for at, start in enumerate(["=", "+", "-", "@", "\t=", "\r="])
]


@pytest.mark.slow
@pytest.mark.parametrize("suffix", SUFFIXES)
@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(LISTING, min_size=1, max_size=4, unique_by=lambda listing: listing.id))
def test_an_export_reads_back_as_the_same_listings(suffix, listings):
    assert list(read_sheet(exported(listings, suffix)).listings) == listings


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".json"])
def test_an_empty_catalogue_reads_back_empty(suffix):
    assert list(read_sheet(exported([], suffix)).listings) == []


def test_text_never_becomes_a_formula():
    rows = list(csv.reader(io.StringIO(exported(FORMULAS, ".csv").decode("utf-8-sig"), newline="")))
    assert [row[2] for row in rows[1:]] == [f"'{listing.name}" for listing in FORMULAS]
    sheet = load_workbook(io.BytesIO(exported(FORMULAS, ".xlsx"))).active
    assert {cell.data_type for cell in sheet["C"]} == {"s"}


@limit("rows in a sheet", 2)
def test_a_catalogue_longer_than_a_sheet_reads_back_whole():
    listings = [make_listing(id=f"c{at}", name=f"Course {at}") for at in range(5)]
    assert list(read_sheet(exported(listings, ".xlsx")).listings) == listings


def test_a_value_too_long_for_excel_is_refused_and_not_cut():
    listings = [make_listing(id="c1", name="Law", campus="x" * 200_000)]
    with refused("campus of listing c1"):
        exported(listings, ".xlsx")
    assert list(read_sheet(exported(listings, ".CSV")).listings) == listings


def test_an_unknown_suffix_lists_the_known_ones(team):
    assert ", ".join(SUFFIXES) in team.refusal("export", "all.pdf")
