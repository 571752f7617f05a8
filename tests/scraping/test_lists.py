"""What is read from a page."""

import gzip

import orjson
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.matching import make_listing
from tests.support.scraping import API, SIMPLE, failure, names, new_scraper, results, scrape, source_at
from tests.support.site import Reply, course_list


def test_a_list_gives_listings_and_a_repeated_course_counts_once(site):
    finance = {"name": "MSc Finance", "url": "finance?id=7&utm_source=list", "intake": "May 2027", "fee": "£9,000"}
    site["/courses"] = course_list([finance, "BA Art", finance])
    assert scrape(site, SIMPLE).listings == [
        make_listing(
            id="1",
            source="northfield",
            name="MSc Finance",
            url=site.url("/finance?id=7"),
            intake="May 2027",
            fee="£9,000",
        ),
        make_listing(id="2", source="northfield", name="BA Art", url=site.url("/course/ba-art")),
    ]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("h3", "Data Science and AI"),
        ("h3::text", "Data, Science, and AI"),
        ("./@data-code", "G400"),
        ("normalize-space(.//b)", "MSc"),
        ("[b, h3]", "MSc Data Science and AI"),
        ("{parts: [b, .none, '@data-code'], join: ' / '}", "MSc / G400"),
        ("{first: [.none, b, h3]}", "MSc"),
        ("{value: London}", "London"),
        ("i", "May, June"),
        ("{select: i, join: ' or '}", "May or June"),
        ("{select: '@data-code', pattern: 'G(\\d+)', template: 'No. {}'}", "No. 400"),
        ("{select: b, pattern: PhD, template: 'No. {}'}", ""),
        ("{label: Where}", "Leeds"),
    ],
)
def test_a_field_is_selected_composed_or_constant(site, value, expected):
    site["/courses"] = """<li data-code="G400"><b>MSc</b><h3>Data&nbsp;<em></em>Science<br>and AI<script>x</script></h3>
        <i>May</i><i>June</i><i>May</i><dl><dt>Where</dt><dd>Leeds</dd></dl></li>"""
    [listing] = scrape(site, f"item: li\nfields:\n  name: b\n  campus: {value}").listings
    assert listing.value("campus") == expected


def test_a_blank_cell_can_mean_as_above(site):
    site["/courses"] = "<table><tr><th>Arts<td>History<tr><th><td>Music<tr><th>Law<td>Tax</table>"
    composed = "item: tr\nfields: {name: [{select: th, carry: true}, td]}"
    assert names(scrape(site, composed)) == ["Arts History", "Arts Music", "Law Tax"]


@pytest.mark.parametrize(
    "link", ["javascript:alert(1)", "mailto:a@b.example", "file:///etc", "#", "http://[", "//a@b/"]
)
def test_only_a_web_link_becomes_a_url(site, link):
    site["/courses"] = course_list([{"name": "BA Art", "url": link}])
    assert [listing.url for listing in scrape(site, SIMPLE).listings] == [""]


def test_links_are_relative_to_the_base_element(site):
    site["/courses"] = '<head><base href="/study/"></head><li><a href="art">BA Art</a></li>'
    assert scrape(site, "item: li\nfields: {name: a, url: a}").listings[0].url == site.url("/study/art")


@pytest.mark.parametrize(
    ("head", "encoding", "content_type"),
    [
        ("", "utf-8", "text/html"),
        ("", "cp1252", "text/html"),
        ("", "cp1252", "text/html; charset=iso-8859-1"),
        ("<meta charset=windows-1252>", "cp1252", "text/html"),
        ("<meta charset=utf-8>", "utf-16", "text/html"),
        ('<?xml version="1.0" encoding="utf-8"?>', "utf-8", "application/xhtml+xml"),
    ],
)
def test_a_page_is_read_in_its_own_encoding(site, head, encoding, content_type):
    page = head + course_list(["Français – Études"])
    site["/courses"] = Reply(page.encode(encoding), headers={"Content-Type": content_type})
    assert names(scrape(site, SIMPLE)) == ["Français – Études"]


def test_unclosed_tags_do_not_cut_a_list_short(site):
    site["/courses"] = "".join(f"<div><h3>BA {number}</h3>" for number in range(400))
    assert len(names(scrape(site, "item: h3\nfields: {name: .}"))) == 400
    site["/courses"] = "".join(f"<div><h3>BA {number}</h3>" for number in range(3000))
    assert "nested too deeply" in failure(scrape(site, "item: h3\nfields: {name: .}"))


def test_several_start_addresses_make_one_list(site):
    site["/a"], site["/b"] = course_list(["BA Art", "BA Law"]), course_list(["BA Law", "BA Music"])
    source = source_at([site.url("/a"), site.url("/b")], SIMPLE)
    assert names(new_scraper().scrape(source)) == ["BA Art", "BA Law", "BA Music"]


def test_a_redesign_fails_and_names_the_selector(site):
    site["/courses"] = "<div class=card>BA Art</div>"
    assert "nothing that matches item `li.course`" in failure(scrape(site, SIMPLE))
    site["/courses"] = "<li class=course><h2>BA Art</h2></li>"
    assert "none with a name at `h3`" in failure(scrape(site, SIMPLE))


def test_json_values_become_plain_text(site):
    site["/courses"] = {
        "year": 2027,
        "data": [{"t": "Art &amp; Law", "fee": 9535.0, "modes": [{"n": "FT"}, {"n": "PT"}]}],
    }
    fields = "fields: {name: t, fee: [{value: GBP}, fee], study_mode: 'modes[].n', intake: $.year, campus: modes}"
    assert scrape(site, "kind: json\nitem: data", fields).listings == [
        make_listing(id="1", source="northfield", name="Art & Law", intake="2027", study_mode="FT, PT", fee="GBP 9535")
    ]


@pytest.mark.parametrize(
    ("page", "embedded"),
    [
        ('<script id=d type=application/json>{"all": [{"t": "BA Art"}]}</script>', "'#d'"),
        ('<div data-all="{&quot;all&quot;: [{&quot;t&quot;: &quot;BA Art&quot;}]}"></div>', "div::attr(data-all)"),
        (
            '<script>var a = {};</script><script>b = []; DATA = {"all":\n[{"t": "BA Art"}]}; go({});</script>',
            "{select: script, pattern: 'DATA =(.*)'}",
        ),
    ],
)
def test_json_is_read_from_inside_a_page(site, page, embedded):
    site["/courses"] = page
    assert names(scrape(site, f"embedded: {embedded}\nitem: all\nfields: {{name: t}}")) == ["BA Art"]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ({"message": "Rate limit exceeded"}, "a message in place of courses: “Rate limit exceeded”"),
        ({"hits": []}, "nothing that matches item `results`"),
        ('{"results": [{"title": "BA', "is not JSON"),
        ("[" * 100_000 + "]" * 100_000, "is not JSON"),
        ("<title>Access denied</title>", "error page"),
    ],
    ids=["throttled", "changed", "cut short", "deep", "html"],
)
def test_an_api_that_gives_no_data_fails(site, reply, message):
    site["/courses"] = reply
    assert message in failure(scrape(site, API))


def test_deep_embedded_json_is_refused(site):
    site["/courses"] = f"<script>{'[' * 100_000}</script>"
    assert "has no JSON at `script`" in failure(scrape(site, "embedded: script\nitem: a\nfields: {name: t}"))


def test_a_pattern_that_runs_away_is_stopped(site):
    site["/courses"] = results(["a" * 60 + "!"])
    runaway = "kind: json\nitem: results\nfields: {name: {select: title, pattern: '^(a|aa)+$'}}"
    assert "Simplify it" in failure(scrape(site, runaway))


def test_a_sheet_at_an_address_is_a_list(site):
    site["/courses"] = "Programme;Starts;Link\nBA Café;May 2027;ftp://a.example\n".encode("cp1252")
    assert scrape(site, "kind: sheet\ncolumns: {name: Programme, intake: Starts, url: Link}").listings == [
        make_listing(id="1", source="northfield", name="BA Café", intake="May 2027")
    ]
    site["/courses"] = "<html><title>Sign in</title></html>"
    assert "error page" in failure(scrape(site, "kind: sheet"))


SITEMAP = "kind: sitemap\nmatch: /course/\ndetail: {fields: {name: h1}}"


def sitemap(root, entry, urls):
    entries = "".join(f"<{entry}><loc> {url} </loc></{entry}>" for url in urls)
    return (
        f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'.encode()
    )


def test_a_sitemap_index_is_followed_once_through_gzip(site):
    site["/courses"] = sitemap("sitemapindex", "sitemap", map(site.url, ["/a.gz", "/b.gz", "/courses"]))
    site["/a.gz"] = gzip.compress(sitemap("urlset", "url", map(site.url, ["/course/art", "/news/1"])))
    site["/b.gz"] = sitemap("urlset", "url", [site.url("/course/law")])
    site["/course/art"], site["/course/law"] = "<h1>BA Art</h1>", "<h1>BA Law</h1>"
    assert names(scrape(site, SITEMAP)) == ["BA Art", "BA Law"]
    assert len(site.paths) == 5


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b'<!DOCTYPE u [<!ENTITY a "/course/art">]><urlset><url><loc>&a;</loc></url></urlset>', "never expanded"),
        (gzip.compress(b" " * 3_000_000), "larger than 1 MB"),
        (b"<urlset><url><loc>/course/art</loc></url>", "not a whole, well-formed sitemap"),
        (b"<html></html>", "is not a sitemap"),
        (b"<urlset><url><loc>/study/art</loc></url></urlset>", "no address that matches `/course/`"),
    ],
    ids=["entities", "bomb", "cut short", "html", "moved"],
)
def test_a_bad_sitemap_fails(site, body, message):
    site["/courses"] = body
    assert message in failure(scrape(site, SITEMAP, "limits: {megabytes: 1}"))


FRAGMENTS = st.sampled_from(
    [
        *(
            "<li class=course>",
            "<h3>",
            "</h3>",
            "</li>",
            "<a href=",
            "/courses",
            "//[",
            ">",
            "BA Art",
            "&#0;",
            "&#xd800;",
        ),
        *("<base href=//[>", "<meta charset=utf-16>", "<!--", "<?x ", "<script type=application/ld+json>", "</script>"),
        *(
            '{"@type": "Course", "name": "\\ud800", "url": 1}',
            "<div itemscope itemtype=Course itemprop=name>",
            "<p>Fee: ",
        ),
    ]
).map(str.encode)


@pytest.mark.slow
@settings(
    derandomize=True, max_examples=100, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(st.lists(FRAGMENTS | st.binary(max_size=4), max_size=20).map(b"".join), st.booleans())
def test_any_page_gives_storable_listings_or_a_failure(site, page, by_schema):
    site["/courses"] = page
    result = scrape(site, "item: schema.org" if by_schema else SIMPLE, "detail: {fields: {fee: {label: Fee}}}")
    assert result.listings or result.failures
    assert orjson.dumps([list(listing) for listing in result.listings])
