"""A page is read as a browser shows it."""

import json
import time

import pytest

from tests.support.scraping import API, failure, names, scrape
from tests.support.site import Reply

ITEMS = "item: li\nfields: {name: h3, fee: .fee}"
STATED = "item: schema.org"


def fees(result):
    assert not result.failures, result.failures
    return [listing.wordings().get("fee", "") for listing in result.listings]


@pytest.mark.parametrize(
    "fee",
    [
        "<p class=fee><del>£8,000</del> £9,000</p>",
        "<p class=fee><s>£8,000</s>£9,000</p>",
        "<p class=fee><span style='text-decoration: line-through'>£8,000</span> £9,000</p>",
        "<p class=fee><span class='price--old'>£8,000</span> £9,000</p>",
        "<del><span class=fee>£8,000</span></del> <span class=fee>£9,000</span>",
        "<p class=fee><span style='DISPLAY: none'>£8,000</span>£9,000</p>",
        "<p class=fee><span hidden>008000</span>£9,000</p>",
        "<p class=fee><span class=d-none>£8,000</span><span class='d-none d-md-block'>£9,000</span></p>",
        "<p class=fee>£9,000<span class=sr-only>, up from £8,000</span></p>",
        "<p class=fee>£9,000<span role=tooltip>Pay £500 now</span></p>",
        "<p class=fee hidden>£8,000</p><p class=fee>£9,000</p>",
        "<p class=fee hidden><b>£9,000</b></p>",
        "<style>.last{display:none} @media print{.now{display:none}}</style>"
        "<p class=fee><i class=last>£8,000</i><i class=now>£9,000</i></p>",
        "<style>.fee .then{text-decoration:line-through} .other .now{text-decoration:line-through}</style>"
        "<p class=fee><i class=then>£8,000</i><i class=now>£9,000</i></p>",
        "<p class=fee><i class=material-icons>payments</i>£9,000</p>",
        "<div class=fee><div role=tabpanel hidden>£9,000</div></div>",
        "<div class=fee><p>£9,000</p><button>Pay £500 now</button></div>",
        "<p class=fee>£9,000<sup>2</sup></p>",
        "<p class=fee>£9,000<sup><a href='#n'>[1]</a></sup></p>",
        "<p class=fee>£9,000<a href='#fn1'>1</a></p>",
        "<p class=fee><span>£9,0</span><span>00</span></p>",
        "<p class=fee>£9,\x00000</p>",
    ],
)
def test_only_what_a_reader_takes_as_the_value_is_read(site, fee):
    site["/courses"] = f"<ul><li><h3>MSc Optics</h3>{fee}</li></ul>"
    assert fees(scrape(site, ITEMS)) == ["£9,000"]


@pytest.mark.parametrize(
    ("fee", "read"),
    [
        ("<del class=fee>£8,000</del>", ""),
        ("<p class=fee><span hidden>£8,000</span></p>", ""),
        ("<p class=fee>£9,000 in the 1<sup>st</sup> year</p>", "£9,000 in the 1st year"),
        ("<p class=fee>£9,000 for 1<sup>1</sup>/<sub>2</sub> years</p>", "£9,000 for 1 1/2 years"),
        ("<p class=fee><b>£9,000</b><small>2027 entry</small></p>", "£9,000 2027 entry"),
    ],
)
def test_a_withdrawn_value_is_blank_and_neighbours_do_not_run_together(site, fee, read):
    site["/courses"] = f"<ul><li><h3>MSc Optics</h3>{fee}</li></ul>"
    assert fees(scrape(site, ITEMS)) == [read]


@pytest.mark.parametrize(
    ("page", "item"),
    [
        ("<ul><li><div><b>BA Art</b><li><div><b>BA Law</b></ul>", "ul > li"),
        ("<ul><li><span>BA Art<li><span>BA Law</ul>", "ul > li"),
        ("<header><nav><ul><li><div></header><main><p>BA Art<p>BA Law</main>", "body > main > p"),
        ("<html><body><p>BA Art</p></body></html><p>BA Law</p>", "p"),
        ("<h3><p>BA Art</p></h3><h3><p>BA Law</p></h3>", "h3"),
        ("<noscript><p>BA Art</p><p>BA Law</p></noscript>", "p"),
        ("<table><tr><td>BA Art<tr><td><span>BA Law</table>", "table > tr"),
        ("<table><tr><td>BA Art<tr><td><span>BA Law</table>", "//table/tr"),
        ("<table><tr><td>BA Art<tr><td><span>BA Law</table>", "table > tbody > tr"),
        ("<table><tr><th>Name</tr><tbody><tr><td>BA Art<tr><td>BA Law</table>", "tbody tr"),
        ("<table><form><tr><td>BA Art</td></tr><tr><td>BA Law</td></tr></form></table></b>", "table > tr"),
        ("<tr><td>BA Art<tr><td>BA Law", "tr"),
    ],
)
def test_selectors_work_on_the_tree_that_a_browser_builds(site, page, item):
    site["/courses"] = page
    assert names(scrape(site, f"item: '{item}'\nfields: {{name: .}}")) == ["BA Art", "BA Law"]


@pytest.mark.slow
@pytest.mark.parametrize("unit", ["<div/>", "<p><b id=n{}>x", "<x><section></x>"])
def test_markup_that_is_never_closed_is_read_or_refused_quickly(site, unit):
    site["/courses"] = "<h3>BA Art</h3></i>" + "".join(unit.format(number) for number in range(60_000))
    began = time.process_time()
    result = scrape(site, "item: h3\nfields: {name: .}")
    assert time.process_time() - began < 5
    assert result.failures or names(result) == ["BA Art"]


def test_cells_that_span_rows_or_columns_shift_no_others(site):
    site["/courses"] = """<table>
        <tr><td rowspan=2>BA Art<td>Full-time<td rowspan=3>Hull<td>£9</tr>
        <tr><td>Part-time<td>£5</tr>
        <tr><td>BA Law<td>Online<td>£7</tr>
        <tr><td>BA Film<td colspan=2><td>£8</tr></table>"""
    fields = ("name", "study_mode", "campus", "fee")
    columns = ", ".join(f"{field}: './td[{place}]'" for place, field in enumerate(fields, 1))
    listings = scrape(site, f"item: tr\nfields: {{{columns}}}").listings
    assert [[each.wordings().get(field, "") for field in fields] for each in listings] == [
        ["BA Art", "Full-time", "Hull", "£9"],
        ["BA Art", "Part-time", "Hull", "£5"],
        ["BA Law", "Online", "Hull", "£7"],
        ["BA Film", "", "", "£8"],
    ]


@pytest.mark.slow
def test_spans_that_would_multiply_a_page_are_refused(site):
    site["/courses"] = "<table><tr>" + "<td rowspan=0>BA Art</td>" * 1000 + "</tr>" + "<tr></tr>" * 1000 + "</table>"
    assert "span too many rows" in failure(scrape(site, "item: tr\nfields: {name: td}"))


def script(text):
    return f'<script type="application/ld+json">{text}</script>'


@pytest.mark.parametrize(
    "text",
    [
        '{"@type": "Course", "name": "BA Law"};',
        '{"@type": "Course", "name": "BA Law",}',
        '{"@type": "Course", "name": "BA\nLaw"}',
        '{"@type": "Course", // the title\n "name": "BA Law"}',
        "{'@type': 'Course', name: 'BA Law'}",
        '{"@type": "WebPage"}, {"@type": "Course", "name": "BA Law"}',
        "{&quot;@type&quot;: &quot;Course&quot;, &quot;name&quot;: &quot;BA Law&quot;}",
    ],
)
def test_a_slip_in_json_ld_loses_no_course(site, text):
    site["/courses"] = script('{"@type": "Course", "name": "BA Art"}') + script(text)
    assert names(scrape(site, STATED)) == ["BA Art", "BA Law"]


def test_a_course_that_cannot_be_read_fails_the_list(site):
    site["/courses"] = script('{"@type": "Course", "name": "BA Art"}') + script('{"@type": "Course", "name": "A "B""}')
    assert "too broken" in failure(scrape(site, STATED))


def in_pounds(**offer):
    return {"priceCurrency": "GBP", **offer}


@pytest.mark.parametrize(
    ("offers", "read"),
    [
        ({"price": False}, ""),
        (in_pounds(price=0, category="Paid"), ""),
        (in_pounds(priceSpecification={"price": 750, "billingDuration": "P1M"}), "GBP 750 per 1 month"),
        (in_pounds(priceSpecification={"price": 900, "unitText": "module"}), "GBP 900 per module"),
        (in_pounds(price=9000, priceSpecification={"unitCode": "ANN"}), "GBP 9000 per year"),
        (
            in_pounds(priceSpecification={"price": 900, "referenceQuantity": {"value": 20, "unitText": "credits"}}),
            "GBP 900 per 20 credits",
        ),
        (
            in_pounds(priceSpecification=[{"name": "Home", "price": 9000}, {"name": "Overseas", "price": 20000}]),
            "Home: GBP 9000; Overseas: GBP 20000",
        ),
        (
            in_pounds(priceSpecification=[{"price": 9900, "priceType": "StrikethroughPrice"}, {"price": 9000}]),
            "GBP 9000",
        ),
        (in_pounds(lowPrice=9000, highPrice=20000), "GBP 9000 - GBP 20000"),
        (in_pounds(lowPrice=9000), "from GBP 9000"),
        (in_pounds(lowPrice=1, offers=[{"category": "Home", "price": 9000}]), "Home: GBP 9000"),
    ],
)
def test_every_stated_price_keeps_its_audience_and_period(site, offers, read):
    site["/courses"] = script(json.dumps({"@type": "Course", "name": "BA Art", "offers": offers}))
    assert fees(scrape(site, STATED)) == [read]


def test_a_cancelled_instance_is_not_on_offer(site):
    instances = [{"startDate": "2028-09-04"}, {"startDate": "2029-01-10", "eventStatus": "EventCancelled"}]
    site["/courses"] = script(json.dumps({"@type": "Course", "name": "BA Art", "hasCourseInstance": instances}))
    assert [each.intake for each in scrape(site, STATED).listings] == ["2028-09-04", "2029-01-10 (cancelled)"]


@pytest.mark.parametrize("length", ["P2Y0M0DT0H0M0S", "P2Y", {"value": 2, "unitCode": "ANN"}])
def test_a_stated_duration_is_put_in_words(site, length):
    site["/courses"] = script(json.dumps({"@type": "Course", "name": "BA Art", "timeToComplete": length}))
    assert scrape(site, STATED).listings[0].wordings()["duration"] == "2 years"


@pytest.mark.parametrize(
    "title",
    ["Art &#038; Design", "Art &amp;amp; Design", "<p>Art &amp; <b>Design</b><sup>1</sup></p>", "Art & De\0sign"],
)
def test_entities_and_tags_in_json_are_read_as_a_page_would_show_them(site, title):
    site["/courses"] = {"results": [{"title": title}]}
    assert names(scrape(site, API)) == ["Art & Design"]


def test_embedded_data_may_be_a_javascript_object(site):
    site["/courses"] = "<script>var list = [{title: 'BA Art'}, {title: 'BA Law'},]; show(list)</script>"
    assert names(scrape(site, "embedded: script\nitem: '@'\nfields: {name: title}")) == ["BA Art", "BA Law"]


def test_sitemaps_are_followed_whatever_their_address_or_first_bytes(site):
    part = site.url("/map?part=1&amp;of=1")
    site["/courses"] = f"<sitemapindex><sitemap><loc> {part} </loc></sitemap></sitemapindex>"
    site["/map"] = Reply(f"\ufeff\n<?xml version='1.0'?><urlset><url><loc>{site.url('/art')}</loc></url></urlset>")
    site["/art"] = "<h1>BA Art</h1>"
    assert names(scrape(site, "kind: sitemap\ndetail: {fields: {name: h1}}")) == ["BA Art"]
