"""A name that wraps over several lines of a PDF is read whole, or else gives a message and no value."""

import io
import random

import pytest
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

from tests.scraping.test_lookups import amounts, drawn, fees, new_scraper, source_for
from tests.support.faults import refused
from tests.support.fee_tables import SUBJECTS, Look, Part, pdf_of
from tests.support.matching import read_sheet

HEADER = ("Course", "Fee")
FIRST, LAST = ("MA History of Art and Design", "£19,000"), ("MA Law", "£21,000")


def unruled(*pages):
    """Evenly spaced lines in one font, so that only their words show which belong together."""
    file = io.BytesIO()
    canvas = Canvas(file)
    for number, lines in enumerate(pages, 1):
        if pages[1:]:
            canvas.drawString(60, 735, "Northfield")
            canvas.drawString(60, 630, f"Page {number}")
        for at, line in enumerate(lines):
            for x, text in zip((60, 400), line, strict=False):
                canvas.drawString(x, 700 - 16 * at, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def names_in(data, **options):
    return [listing.name for listing in read_sheet(data, **options).listings]


@pytest.mark.parametrize("valign", ["TOP", "MIDDLE", "BOTTOM"])
@pytest.mark.parametrize("has_figures", [True, False])
@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 8))])
def test_a_list_has_whole_names_however_its_cells_are_aligned(seed, has_figures, valign):
    chance = random.Random(seed)
    naming = chance.choice(["MSc {}", "{} (MSc)", "{} MSc"])
    names = [naming.format(subject) for subject in chance.sample(SUBJECTS, len(SUBJECTS))]
    rows = [[name, "£9,000" if has_figures else "September 2028"] for name in names]
    look = Look(["none", "grid", "none", "zebra"][seed % 4], valign, padding=seed % 3, name_width=130)

    assert names_in(pdf_of(Part([["Course", "Fee" if has_figures else "Start date"]], rows), look=look)) == names


@pytest.mark.parametrize(
    "lines",
    [
        [("MSc Banking and",), ("Finance", "£25,000")],
        [("MSc Banking",), ("and Finance", "£25,000")],
        [("MSc Banking and", "£25,000"), ("Finance",)],
        [("MSc",), ("Banking and", "£25,000"), ("Finance",)],
    ],
)
def test_a_wrapped_name_is_joined_whole_and_its_parts_are_not(site, lines):
    courses = ["MSc Banking and Finance", "MSc Banking", "Finance", "MA Law"]

    assert fees(site, unruled([HEADER, *lines, LAST, FIRST]), courses) == [25_000, None, None, 21_000]


@pytest.mark.parametrize(
    ("last", "first"), [(("MSc Banking and",), ("Finance", "£25,000")), (("MSc Banking", "£25,000"), ("and Finance",))]
)
@pytest.mark.parametrize("header", [[], [HEADER]])
def test_a_name_goes_on_over_the_end_of_a_page(last, first, header):
    data = unruled([HEADER, FIRST, last], [*header, first, LAST])

    assert names_in(data) == [FIRST[0], "MSc Banking and Finance", LAST[0]]


def test_a_line_that_may_be_either_rows_leaves_both_short_names_without_a_fee(site):
    table = unruled([HEADER, FIRST, ("Nursing", "£18,000"), ("International",), ("Business", "£25,000"), LAST])

    assert fees(site, table, ["Nursing", "Business", "International Business", "MA Law"]) == [
        None,
        None,
        25_000,
        21_000,
    ]


def test_a_list_with_a_line_in_doubt_is_refused_unless_such_rows_are_skipped():
    data = unruled([HEADER, FIRST, ("Nursing", "£18,000"), ("International",), ("Business", "£25,000"), LAST])

    with refused('Page 1, row 3 of Table 1: the PDF does not show whether the line "International" is part of this'):
        read_sheet(data)
    sheet = read_sheet(data, skip_nameless=True)

    assert [listing.name for listing in sheet.listings] == [FIRST[0], LAST[0]]
    assert any(warning.startswith("Skipped, as a wrapped line") for warning in sheet.warnings)


def test_a_heading_is_no_part_of_a_name_and_is_reported():
    sheet = read_sheet(unruled([HEADER, FIRST, ("Faculty of Law",), LAST]))

    assert [listing.name for listing in sheet.listings] == [FIRST[0], LAST[0]]
    assert sheet.warnings == ['Skipped as a heading in Table 1: "Faculty of Law".']


def test_a_name_that_runs_over_the_next_row_gives_no_fee_and_no_list(site):
    rows = [HEADER, FIRST, ("MSc Finance", "£25,000"), ("MA Film", "£18,000"), ("MA Dance", "£17,000"), LAST]
    cells = [(x, 700 - 16 * at, text) for at, row in enumerate(rows) for x, text in zip((60, 400), row, strict=True)]
    data = drawn(*cells, (60, 655, "Management"))

    assert fees(site, data, ["MSc Finance", "MA Law"]) == [None, 21_000]
    with refused("row 3 of Table 1: text that is too tall for its cell runs over other rows"):
        read_sheet(data)


@pytest.mark.parametrize("gap", [-1, 0, 1, 2.5])
@pytest.mark.parametrize("names", [["MA Law", FIRST[0], "MA Film"], ["MA Law", "MA Film", FIRST[0]]])
def test_a_name_that_touches_the_next_cell_keeps_its_row(names, gap):
    edge = 60 + stringWidth(FIRST[0], "Helvetica", 12) + gap
    rows = [("Course", "Start date"), *((name, "September 2028") for name in names)]
    cells = [(x, 700 - 16 * at, text) for at, row in enumerate(rows) for x, text in zip((60, edge), row, strict=True)]

    assert names_in(drawn(*cells)) == names


@pytest.mark.parametrize("above", [[], [("Arts",), ("MA Dance with Film Studies", "£17,000"), ("Practice",)]])
def test_a_line_under_a_full_name_that_may_be_a_heading_is_in_doubt(site, above):
    data = site["/fees"] = unruled([HEADER, *above, FIRST, ("Humanities",), LAST])
    result = new_scraper().scrape(source_for(site, [FIRST[0], LAST[0]]))

    assert amounts(result) == [None, 21_000]
    assert "the PDF does not show whether the line" in " ".join(result.warnings)
    with refused("the PDF does not show whether the line"):
        read_sheet(data)


def test_a_line_that_is_spaced_more_widely_than_wrapped_ones_is_a_heading():
    names = [
        (700, "Course"),
        (680, "MA Dance and"),
        (667, "Film"),
        (647, FIRST[0]),
        (629, "Humanities"),
        (611, "MA Law"),
    ]
    prices = [(400, 700, "Fee"), *((400, y, "£9,000") for y in (680, 647, 611))]

    assert names_in(drawn(*((60, *each) for each in names), *prices)) == ["MA Dance and Film", FIRST[0], "MA Law"]


def test_a_name_that_is_cut_to_the_height_of_its_row_gives_no_fee_and_says_why(site):
    rows = [HEADER, FIRST, ("MA Film", "£18,000"), ("", "£25,000"), ("MA Dance", "£17,000"), FIRST, LAST]
    cells = [(x, 700 - 16 * at, text) for at, row in enumerate(rows) for x, text in zip((60, 400), row, strict=True)]
    site["/fees"] = drawn(*cells, (60, 659, "Marine"), (60, 645, "Biology"))
    result = new_scraper().scrape(source_for(site, ["Marine Biology", "MA Law"]))

    assert amounts(result) == [None, 21_000]
    assert "text that is too tall for its cell" in " ".join(result.warnings)
