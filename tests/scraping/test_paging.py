from urllib.parse import parse_qs

import pytest

from tests.support.scraping import API, PAGED, SIMPLE, courses, failure, names, results, scrape
from tests.support.site import Reply, course_list

ALL = courses(25)
BY_PAGE = "paging: {param: page}"


def page_of(number, size=10):
    return ALL[number * size : (number + 1) * size]


def test_next_links_are_followed_until_they_loop(site):
    site["/courses"] = course_list(page_of(0), "/2")
    site["/2"] = course_list(page_of(1), "/3")
    site["/3"] = course_list(page_of(2), "/courses")
    assert names(scrape(site, PAGED)) == ALL
    assert site.paths == ["/courses", "/2", "/3"]


def test_a_last_page_that_repeats_under_new_links_ends_the_list(site):
    def page(request):
        number = int(request.query.get("page", 0))
        return course_list(page_of(min(number, 2)), f"?page={number + 1}")

    site["/courses"] = page
    assert names(scrape(site, PAGED)) == ALL


@pytest.mark.parametrize(
    "broken", [Reply("", 404), Reply("", 403), "<title>Just a moment...</title>", "<p>Oh dear</p>"]
)
def test_a_failed_list_page_fails_the_scrape_and_keeps_what_was_read(site, broken):
    site["/courses"], site["/2"] = course_list(page_of(0), "/2"), broken
    result = scrape(site, PAGED)
    assert site.url("/2") in failure(result)
    assert len(result.listings) == 10


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize(
    "past_the_end", [course_list([]), course_list(page_of(2)), course_list(page_of(0)), Reply("", 404)]
)
def test_page_numbers_work_wherever_they_start_and_however_they_end(site, first, past_the_end):
    def page(request):
        number = int(request.query.get("page", first)) - first
        return course_list(page_of(number)) if number < 3 else past_the_end

    site["/courses"] = page
    assert names(scrape(site, SIMPLE, BY_PAGE)) == ALL


def test_a_missing_page_in_the_middle_is_not_the_end(site):
    site["/p/1"], site["/p/3"] = course_list(page_of(0)), course_list(page_of(2))
    assert "/p/2 answered 404" in failure(scrape(site, SIMPLE, BY_PAGE, path="/p/{page}"))
    site["/p/2"] = course_list(page_of(1))
    assert names(scrape(site, SIMPLE, BY_PAGE, path="/p/{page}")) == ALL


def test_a_missing_page_1_is_a_hole_on_a_site_that_counts_from_0(site):
    site["/courses"], site["/courses?page=1"] = course_list(page_of(0)), Reply("", 404)
    site["/courses?page=2"] = course_list(page_of(2))
    assert "page=1 answered 404" in failure(scrape(site, SIMPLE, BY_PAGE))


def test_an_offset_survives_a_capped_page_size(site):
    site["/courses"] = lambda request: results(ALL[int(request.query["from"]) :][:7], total=25)
    result = scrape(site, API, "paging: {by: offset, param: from}\ntotal: total", path="/courses?from=0&size=500")
    assert (names(result), result.stated_total) == (ALL, 25)
    assert site.paths[1:] == [f"/courses?size=500&from={offset}" for offset in (7, 14, 21)]


def test_a_heading_row_counts_towards_neither_the_offset_nor_the_total(site):
    def page(request):
        rows = "".join(f"<tr><td>{name}" for name in ALL[int(request.query.get("from", 0)) :][:8])
        return f"<p>25 courses</p><table><tr><th>Course{rows}</table>"

    site["/courses"] = page
    assert names(scrape(site, "item: tr\nfields: {name: td}\ntotal: p\npaging: {by: offset, param: from}")) == ALL


def test_a_post_carries_its_page_in_the_body(site):
    site["/courses"] = lambda request: results(page_of(request.json["variables"]["page"]))
    assert names(scrape(site, API, "body: {q: pg, variables: {page: 0}}\npaging: {param: variables.page}")) == ALL
    assert site.requests[-1].json == {"q": "pg", "variables": {"page": 3}}


def test_a_form_carries_its_page(site):
    site["/courses"] = lambda request: course_list(page_of(int(parse_qs(request.body)[b"p"][0]) - 1))
    assert names(scrape(site, SIMPLE, "form: {level: pg}\npaging: {param: p, start: 1}")) == ALL


def test_a_cursor_is_passed_on_until_there_is_none(site):
    site["/courses"] = results(page_of(0), after="a+b=")
    site["/courses?cursor=a%2Bb%3D"] = results(ALL[10:], after=None)
    assert names(scrape(site, API, "paging: {by: cursor, param: cursor, cursor: after}")) == ALL


def test_an_api_may_give_its_next_link_in_a_header(site):
    site["/courses"] = Reply(results(page_of(0)), headers={"Link": '</rest>; rel="next"'})
    site["/rest"] = results(ALL[10:])
    assert names(scrape(site, API)) == ALL


def test_a_throttling_message_is_not_the_end_of_a_list(site):
    site["/courses"], site["/courses?page=2"] = results(page_of(0)), {"error": "Slow down"}
    assert "Slow down" in failure(scrape(site, API, "paging: {param: page, start: 1}"))


def total_read_from(site, text):
    site["/courses"] = f"<p id=count>{text}</p>{course_list(['BA Art'])}"
    return scrape(site, SIMPLE, "total: '#count'").stated_total


def test_an_endless_list_stops_at_the_page_limit(site):
    site["/courses"] = lambda request: course_list([request.path], f"?{len(site.requests)}")
    assert "more than 5 pages (limits.pages)" in failure(scrape(site, PAGED, "limits: {pages: 5}"))
    assert len(site.paths) == 5


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("332", 332),
        ("2050", 2050),
        ("Showing 1–20 of 1,332 courses", 1332),
        ("150 courses for 2027/28", 150),
        ("2027 entry: 150 courses", 150),
        ("Page 1 of 17 (332 results)", 332),
        ("1 bis 10 von 1.204", 1204),
        ("No results", None),
    ],
)
def test_a_stated_total_is_found_in_its_sentence(site, text, total):
    assert total_read_from(site, text) == total


def test_an_empty_page_in_the_middle_is_not_the_end(site):
    site["/p/1"], site["/p/2"], site["/p/3"] = course_list(page_of(0)), course_list([]), course_list(page_of(2))
    assert "/p/2 has no courses, though" in failure(scrape(site, SIMPLE, BY_PAGE, path="/p/{page}"))


@pytest.mark.parametrize(
    "text", ["Seite 1 von 12 (234 Treffer)", "234 results, 500 per page", "1-20 of 234 results per page: 20"]
)
def test_a_count_of_pages_or_a_page_size_is_not_the_total(site, text):
    assert total_read_from(site, text) == 234
