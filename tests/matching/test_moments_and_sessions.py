"""What a site's software adds to dates and links is no part of them."""

import pytest

from tests.support.matching import changed_values, course, declared, intakes_in, read_sheet, stored_like, tracked

TOKEN = "9f86d081884c7d659a2feaa0c55ad015"


@pytest.mark.parametrize(
    ("text", "intake"),
    [
        ("/Date(1851379200000)/", "September 2028"),
        (r"\/Date(1851375600000)\/", "September 2028"),
        ("/Date(1851336000000+1200)/", "September 2028"),
        ("1851375600", "September 2028"),
        ("1851379200000", "September 2028"),
        ("2028-08-31T23:00:00Z", "September 2028"),
        ("2028-12-31T13:00:00.000Z", "January 2029"),
        ("2028-06-30 18:30:00+00:00", "July 2028"),
        ("Thu, 31 Aug 2028 16:00:00 GMT", "September 2028"),
        ("2028-09-01T04:00:00Z", "September 2028"),
        ("2028-08-31T09:00:00Z", "August 2028"),
        ("2028-08-31T23:59:59Z", "August 2028"),
        ("2028-08-31T23:00:00+01:00", "August 2028"),
        ("2028-08-30T23:00:00Z", "August 2028"),
        ("2028-08-32T23:00:00Z", "August 2028"),
    ],
)
def test_a_moment_is_read_as_its_local_day(text, intake):
    assert list(map(str, intakes_in(text))) == [intake]


def test_a_deadline_at_local_midnight_is_that_day():
    assert not declared("date").is_change("15 June 2028", "2028-06-14T23:00:00Z")


def test_a_column_shows_that_noon_is_its_midnight():
    sheet = read_sheet("name,intake\nLaw,2028-06-30T12:00:00Z\nArt,2028-07-31T12:00:00Z")
    assert [listing.intake for listing in sheet.listings] == ["2028-07-01", "2028-08-01"]


@pytest.mark.parametrize(
    "ending",
    [
        "/law?id=7&CFID=441&CFTOKEN=582",
        f"/law?PHPSESSID={TOKEN}&id=7",
        f"/law?id=7&amp;sid={TOKEN}",
        f"/law;JSESSIONID={TOKEN}.node1?id=7",
        f"/law?id=7&session_id={TOKEN}",
        "/law?id=7&ASPSESSIONIDQQGG=KJHG",
        "/(S(lit3py55t21z5v55vlm25s55))/law?id=7",
    ],
)
def test_a_session_id_is_no_change_and_is_never_written(ending):
    plain, link = "https://northfield.example/law?id=7", f"https://northfield.example{ending}"
    assert changed_values(course(url=plain), course(url=link)) == {}
    assert tracked("url").write(link, stored_like("")) == plain
    assert read_sheet(f"name,url\nLaw,{link}").listings[0].url == plain


@pytest.mark.parametrize("parameter", ["sid", "session", "sessionid"])
def test_a_short_number_says_which_page_it_is(parameter):
    stored, site = (course(url=f"https://northfield.example/law?{parameter}={year}") for year in (2027, 2028))
    assert list(changed_values(stored, site)) == ["url"]
