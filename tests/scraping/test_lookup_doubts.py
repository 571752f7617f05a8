"""A table that is for another audience, or a row whose name may go on, gives no fee."""

import pytest

from tests.scraping.test_lookups import amounts, drawn, fees, source_for
from tests.support.scraping import new_scraper

TABLE = (
    "<table><tr><th>Course</th><th>Fee</th></tr>"
    "<tr><td>MA Art</td><td>£9,000</td></tr><tr><td>MA Law</td><td>£9,500</td></tr></table>"
)


def unruled(*rows, above="", gap=18):
    rows = [("Course", "Fee"), *rows]
    cells = [(x, 700 - gap * at, text) for at, row in enumerate(rows) for x, text in zip((60, 400), row, strict=False)]
    return drawn((60, 760, above), *cells)


@pytest.mark.parametrize("is_pdf", [False, True])
@pytest.mark.parametrize(
    ("sentence", "fee"),
    [
        ("The amounts in this table apply to domestic students only.", None),
        ("International students should see the other fees", None),
        ("These are the fees for home students. International students pay more.", None),
        ("These fees are for overseas students. Home students should see their own page.", 9_000),
        ("The same fees apply to home and international students alike.", 9_000),
    ],
)
def test_a_sentence_may_say_whose_a_table_is(site, sentence, fee, is_pdf):
    pdf = unruled(("MA Art", "£9,000"), ("MA Law", "£9,500"), above=sentence)

    assert fees(site, pdf if is_pdf else f"<h1>Fees</h1><p>{sentence}</p>{TABLE}", ["MA Art"]) == [fee]


@pytest.mark.parametrize(
    ("path", "title", "link", "fee"),
    [
        ("/fees", "Fees | Home students | Northfield", "", None),
        ("/files/domestic_schedule.html", "", "", None),
        ("/fees/home", "", "", None),
        ("/fees", "", "Fees for UK students", None),
        ("/home/fees", "Fees", "Tuition fees", 9_000),
        ("/international-fees", "", "", 9_000),
    ],
)
def test_a_title_an_address_or_a_link_may_say_whose_a_table_is(site, path, title, link, fee):
    site[path] = f"<html><head><title>{title}</title></head><body><h1>Fees</h1>{TABLE}</body></html>"
    source = source_for(site, ["MA Art"], f"[{{url: URL{path}, fields: [fee], link: '{link}'}}]")

    assert amounts(new_scraper().scrape(source)) == [fee]


@pytest.mark.parametrize("gap", [14, 18, 24])
@pytest.mark.parametrize("rest", ["and Accounting", "Management"])
def test_a_wrapped_name_does_not_join_a_shorter_one(site, rest, gap):
    rows = [("MA History of Art and Design", "£19,000"), ("MA Film", "£18,000"), ("MSc Finance", "£25,000"), (rest,)]
    table = unruled(*rows, ("MA Law", "£21,000"), gap=gap)

    assert fees(site, table, ["MSc Finance", f"MSc Finance {rest}", "MA Law"]) == [None, 25_000, 21_000]


def test_the_title_in_a_pdfs_properties_may_say_whose_it_is(site):
    table = unruled(("MA Art", "£9,000"), ("MA Law", "£9,500")).replace(b"(untitled)", b"(Domestic)")

    assert fees(site, table, ["MA Art"]) == [None]


def test_the_warning_quotes_statements_of_audience_that_conflict(site):
    body = f"<h1>Fees</h1><p>These fees are for overseas students.</p>{TABLE}"
    site["/fees"] = f"<html><head><title>Fees for home students</title></head><body>{body}</body></html>"

    assert new_scraper().scrape(source_for(site, ["MA Art"])).warnings == [
        "The table gave no fee for 1 of 1 courses: 1 had a row that may be for another audience (the table's text, "
        "title, address or link says “These fees are for overseas students.” and “Fees for home students”), "
        "such as “MA Art”."
    ]
