import json
import threading

import pytest

from tests.support.scraping import (
    API,
    SIMPLE,
    UNREAD,
    Pages,
    courses,
    failure,
    names,
    new_scraper,
    results,
    scrape,
    source_at,
)
from tests.support.site import Reply, course_list

DETAIL = SIMPLE + "detail: {fields: {intake: {label: Start date}, fee: .fee}}\n"
NAMED = SIMPLE + "detail: {fields: {name: h1}}\n"


def facts(name, fee="£9,000"):
    return f"<h1>{name}</h1><dl><dt>Start date</dt><dd>May 2027</dd></dl><p class=fee>{fee}</p>"


def serve(site, all_names, page=facts):
    site["/courses"] = course_list({"name": name, "url": f"/c/{number}"} for number, name in enumerate(all_names))
    for number, name in enumerate(all_names):
        site[f"/c/{number}"] = page(name)


def test_detail_pages_add_their_facts_in_the_order_of_the_list(site):
    serve(site, courses(30), lambda name: facts(name, f"£{name[12:]}"))
    listings = scrape(site, DETAIL).listings
    assert [(each.name, each.intake, each.value("fee")) for each in listings] == [
        (name, "May 2027", f"£{number}") for number, name in enumerate(courses(30))
    ]


@pytest.mark.parametrize(
    "broken",
    [
        Reply("", 404),
        Reply("", 403),
        "<title>Page not found | Northfield</title><p class=fee>£1</p>",
        "<h1>Sorry, you have been blocked</h1>",
        "<script>window._cf_chl_opt = {}</script><p class=fee>£1</p>",
        "<h1>Find a course</h1><form></form>",
        Reply("", 302, {"Location": "/courses"}),
        Reply("", 302, {"Location": "http://localhost/"}),
    ],
)
def test_a_failed_detail_page_makes_its_course_unknown(site, broken):
    serve(site, ["BA Art", "BA Law"])
    site["/c/1"] = broken
    result = scrape(site, DETAIL)
    assert names(result) == ["BA Art", "BA Law"]
    assert [(each.value("fee"), each.note) for each in result.listings] == [("£9,000", ""), ("", UNREAD)]
    assert len(result.warnings) == 1


def test_a_course_page_with_no_facts_has_not_failed(site):
    serve(site, ["BA Art"], lambda name: f"<h1>{name}</h1>")
    assert [each.note for each in scrape(site, DETAIL).listings] == [""]


def test_a_site_that_blocks_us_is_left_alone(site):
    serve(site, courses(200), lambda name: Reply("", 403))
    assert "in a row were refused" in failure(scrape(site, DETAIL))
    assert len(site.paths) < 20


def test_each_option_on_a_page_is_a_listing(site):
    serve(site, ["BA Art"], lambda name: "<table><tr><td>Full-time<td>£9<tr><td>Part-time<td>£5</table>")
    result = scrape(site, SIMPLE, "detail: {item: tr, fields: {study_mode: './td[1]', fee: './td[2]'}}")
    assert [(each.id, each.value("study_mode"), each.value("fee")) for each in result.listings] == [
        ("1", "Full-time", "£9"),
        ("2", "Part-time", "£5"),
    ]


def test_schema_org_data_fills_what_the_selectors_leave_but_not_from_related_courses(site):
    starts = [{"@type": "CourseInstance", "startDate": date} for date in ("2027-01-11", "2027-09-20")]
    own = {"@type": "Course", "name": "BA Art", "hasCourseInstance": starts, "offers": {"price": 1}}
    related = {"@type": "Course", "name": "BA Law", "hasCourseInstance": {"startDate": "2030-01-01"}}
    script = f"<script type=application/ld+json>{json.dumps([own, related])}</script>"
    serve(site, ["BA Art"], lambda name: script + "<p class=fee>£9</p>")
    assert [(each.intake, each.value("fee")) for each in scrape(site, DETAIL).listings] == [
        ("2027-01-11", "£9"),
        ("2027-09-20", "£9"),
    ]


def test_facts_can_come_from_a_second_api(site):
    site["/courses"], site["/api/art"] = results(["art"]), {"fee": "£9"}
    detail = "detail: {kind: json, url: {select: title, template: '/api/{}'}, fields: {fee: fee}}"
    assert [(each.url, each.value("fee")) for each in scrape(site, API, detail).listings] == [("", "£9")]


def test_a_page_that_several_entries_share_is_fetched_once(site):
    site["/courses"] = course_list([{"name": name, "url": f"/art#{name[:2]}"} for name in ("BA Art", "MA Art")])
    site["/art"] = facts("Art")
    assert [each.value("fee") for each in scrape(site, DETAIL).listings] == ["£9,000", "£9,000"]
    assert site.paths == ["/courses", "/art"]


def test_a_sample_reads_the_whole_list_and_a_few_pages(site):
    serve(site, courses(10))
    assert [bool(each.value("fee")) for each in scrape(site, DETAIL, sample=3).listings] == [True] * 3 + [False] * 7


def test_a_cancelled_scrape_asks_for_no_more(site):
    cancelled = threading.Event()
    serve(site, courses(100), lambda name: lambda request: cancelled.set() or facts(name))
    steps = []
    assert "cancelled" in failure(scrape(site, DETAIL, cancelled=cancelled, on_step=steps.append))
    assert len(site.paths) <= 5
    assert steps[-1][:2] == ("Read the detail pages", "failed")


def test_a_failed_page_keeps_the_name_that_it_last_gave(site):
    serve(site, ["Art", "Law"], lambda name: f"<h1>BA {name}</h1>")
    scraper, source = new_scraper(Pages()), source_at(site.url("/courses"), NAMED)
    scraper.scrape(source)
    del site["/c/1"]
    for _ in range(2):
        listings = scraper.scrape(source).listings
        assert [(each.name, each.note) for each in listings] == [("BA Art", ""), ("BA Law", UNREAD)]


def test_a_heading_that_most_pages_share_is_no_course(site):
    serve(site, courses(8), lambda name: "<h1>Study at Northfield</h1>")
    result = scrape(site, NAMED)
    assert "headed “Study at Northfield” at `h1`" in failure(result)
    assert result.listings == []


def test_an_error_heading_in_a_list_leaves_only_an_unknown_link(site):
    site["/courses"] = course_list(["BA Art", {"name": "403 Forbidden", "url": "/law"}])
    assert [(each.name, each.url, each.note) for each in scrape(site, SIMPLE).listings[1:]] == [
        ("", site.url("/law"), UNREAD)
    ]


def name_read_from(site, heading):
    site["/courses"], site["/page"] = course_list([{"name": "More", "url": "/page"}]), f"<h1>{heading}</h1>"
    [listing] = scrape(site, "item: li.course\nfields: {url: a}\ndetail: {fields: {name: h1}}").listings
    return listing.name


@pytest.mark.parametrize(
    "heading",
    [
        "403 Forbidden",
        "Error 404 - Page Not Found",
        "Oops! That page can’t be found.",
        "502 Bad Gateway",
        "Attention Required! | Cloudflare",
        "Access denied | Northfield College",
        "Challenge - University of Northfield",
        "Sign in to your account",
        "Northfield University",
        "Postgraduate courses 2027/28 | The University of Northfield",
        "Seite nicht gefunden",
    ],
)
def test_the_heading_of_a_failed_page_is_no_course(site, heading):
    assert name_read_from(site, heading) == ""


@pytest.mark.parametrize(
    "name",
    [
        "Forbidden Books",
        "Access to Higher Education",
        "Error Analysis MSc",
        "Leadership - Challenge",
        "Physics 404",
        "Aircraft Maintenance",
        "Cyber Security",
        "Advanced University Diploma",
        "General University Studies",
        "BA Art | University of Northfield",
        "Sign Language Interpreting",
    ],
)
def test_a_course_is_not_mistaken_for_an_error(site, name):
    assert name_read_from(site, name) == name


def test_a_stated_price_gives_way_to_the_fees_that_say_whose_they_are(site):
    script = '<script type=application/ld+json>{"@type": "Course", "offers": {"price": 9}}</script>'
    serve(site, ["BA Art"], lambda name: f"{script}<h1>{name}</h1><p>Home fee: £9</p><p>Overseas fee: £20</p>")
    assert scrape(site, SIMPLE, "detail: {}").listings[0].wordings()["fee"] == "Home: £9; Overseas: £20"


@pytest.mark.parametrize(
    ("body", "fee"),
    [
        (
            "<h2>Domestic students</h2><dl><dt>Fee<dd>$9</dl><h2>International students</h2><dl><dt>Fee<dd>$20</dl>",
            "Domestic: $9; International: $20",
        ),
        ("<p>Fee: $9</p><div id=international hidden><p>Fee: $20</p></div>", "International: $20"),
        ("<p>Fee 2027: $9</p><p>Fee 2028: $10</p>", "$9 (2027); $10 (2028)"),
        ("<div hidden><p>Fee: $8</p></div><p><del>Fee: $7</del></p><p>Fee: $9</p>", "$9"),
        ("<table><tr><th colspan=2>Prices<tr><td><b>Units</b><td><b>Fee</b><tr><td>12<td>$9</table>", "$9"),
        (
            "<table><tr><th rowspan=2>Units<th colspan=2>Fee<tr><th>Home<th>Overseas<tr><td>12<td>$9<td>$20</table>",
            "Home: $9; Overseas: $20",
        ),
        ("<table><tr><th rowspan=2>Fee<td>Home<td>$9<tr><td>Overseas<td>$20</table>", "Home: $9; Overseas: $20"),
        ("<div><h3>Fee</h3><p>$9</p><a class=btn href=/pay>Pay</a><button>More</button></div>", "$9"),
        ("<div id=more hidden><p>Fee: $9</p></div>", ""),
        ("<h2>Related courses</h2><p>Fee: $8</p>", ""),
    ],
)
def test_a_label_reads_this_courses_fees_each_with_what_sets_it_apart(site, body, fee):
    serve(site, ["BA Art"], lambda name: f"<h1>{name}</h1>{body}")
    [listing] = scrape(site, SIMPLE, "detail: {fields: {fee: {label: Fee}}}").listings
    assert listing.wordings().get("fee", "") == fee


def test_a_selector_that_finds_each_audiences_fee_keeps_whose_it_is(site):
    panels = "<div id=domestic><p class=fee>$9</p></div><h2>International students</h2><p class=fee>$20</p>"
    serve(site, ["BA Art"], lambda name: f"<h1>{name}</h1>{panels}")
    assert scrape(site, DETAIL).listings[0].wordings()["fee"] == "Domestic: $9; International: $20"


@pytest.mark.parametrize(
    "body",
    [
        "<p>Campus: Hull <a href=/map>View on a map</a></p>",
        "<dl><dt>Campus<dd>Hull <a class=btn href=/map>Directions</a></dl>",
        "<dl><dt>Campus <button>?</button><dd>Hull<button>Show dates</button></dl>",
        "<div><h3>Campus</h3><button>Change</button><p>Hull</p><a href=/tour>Virtual tour</a></div>",
        "<table><tr><th>Campus<td>Hull<br><a href=/tour>Virtual tour</a></table>",
        "<div><h3>Campus</h3><p>Hull</p><input type=button value=Go><span role=button>Show dates</span></div>",
    ],
)
def test_a_button_or_link_beside_a_value_is_no_part_of_it(site, body):
    serve(site, ["BA Art"], lambda name: f"<h1>{name}</h1>{body}")
    assert scrape(site, SIMPLE, "detail: {fields: {campus: {label: Campus}}}").listings[0].value("campus") == "Hull"
