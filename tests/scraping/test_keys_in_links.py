"""No key of a source comes out through what is read: not a typed one in a link, nor a short secret in a reply."""

import hashlib

import pytest

from tests.support.scraping import SIMPLE, Pages, failure, names, new_scraper, scrape, source_at
from tests.support.site import Reply, course_list

KEY = "f3a9Kq71mZx04bTe"
FEED = "kind: json\nitem: results\nfields: {name: title, url: link}"
LEFT_OUT = "Links that hold what may be one of the source's keys were left out."


def links(result, site):
    assert not result.failures
    return [listing.link.removeprefix(site.url("")) for listing in result.listings]


@pytest.mark.parametrize(
    ("path", "written", "kept"),
    [
        (f"/{KEY}/list", "law", ""),
        (f"/{KEY}/list", "?course=law", ""),
        (f"/{KEY}/list", "/course/law", "/course/law"),
        (f"/{KEY}/list", f"/course?id=1&api_key={KEY}", "/course?id=1"),
        (f"/apikey/{KEY}/list", f"/apikey/{KEY}/law", ""),
        ("/token/tulips/list", "law", ""),
        (f"/catalog/{KEY}/list", f"/catalog/{KEY}/law", f"/catalog/{KEY}/law"),
        (f"/catalog/{KEY}/list", f"/show?catalog={KEY}&id=1", f"/show?catalog={KEY}&id=1"),
        ("/signature/courses/list", "law", "/signature/courses/law"),
        ("/list", f"/{KEY}/law", f"/{KEY}/law"),
    ],
)
def test_a_link_keeps_only_an_id_that_the_page_spells_out(site, path, written, kept):
    site[path] = course_list([{"name": "MSc Law", "url": written}])
    result = scrape(site, SIMPLE, path=path)
    assert (links(result, site), result.warnings) == ([kept], [] if kept else [LEFT_OUT])


@pytest.mark.parametrize(
    ("setting", "written", "kept"),
    [
        ("", f"/v1/{KEY}/courses/1", ""),
        ("", f"/course/1?k={KEY}", ""),
        ("", f"/catalog/{KEY}/1", f"/catalog/{KEY}/1"),
        ("body: {api_key: tulips}", "/course/1?k=tulips&tab=fees", "/course/1?tab=fees"),
        ("body: {login: {token: tulips}}", "/tulips/course/1", ""),
        ("form: {password: red tulips}", "/course/1?p=red+tulips", "/course/1"),
        ("form: {password: tulips}", "/course/1#from=%2Ffeed%253Fp%253Dtulips", ""),
        ("form: {password: tulips}", "/course/growing-tulips", "/course/growing-tulips"),
        ("body: {subject: tulips}", "/tulips/1", "/tulips/1"),
    ],
)
def test_a_feed_cannot_hand_a_key_back_in_a_link(site, setting, written, kept):
    site[f"/v1/{KEY}/courses"] = {"results": [{"title": "MSc Law", "link": written}]}
    assert links(scrape(site, FEED, setting, path=f"/v1/{KEY}/courses"), site) == [kept]


@pytest.mark.parametrize("where", ["fields: {name: h3, url: a}\ndetail: {", "fields: {name: h3}\ndetail: {url: a, "])
def test_a_link_that_is_left_out_is_still_followed(site, where):
    site[f"/{KEY}/list"] = course_list([{"name": "MSc Law", "url": "law"}])
    site[f"/{KEY}/law"] = "<h1>MSc Law</h1><p class=fee>£9</p>"
    [listing] = scrape(site, "item: li", where + "fields: {fee: .fee}}", path=f"/{KEY}/list").listings
    assert listing.value("fee") == "£9"
    assert KEY not in repr(listing)


def test_an_id_stays_public_when_its_page_is_not_downloaded(site):
    page = course_list([{"name": "MSc Law", "url": f"/{KEY}/law"}])
    tag = hashlib.sha256(page.encode()).hexdigest()
    site[f"/{KEY}/list"] = lambda asked: (
        Reply("", 304) if asked.headers["If-None-Match"] else Reply(page, 200, {"ETag": tag})
    )
    scraper, source = new_scraper(Pages()), source_at(site.url(f"/{KEY}/list"), SIMPLE)
    scraper.scrape(source)
    again = scraper.scrape(source)
    assert (again.bytes, links(again, site)) == (0, [f"/{KEY}/law"])


def test_a_card_does_not_cite_a_table_by_the_sources_key(site):
    site[f"/{KEY}/list"] = course_list(["MSc Law", "MSc Art"])
    site[f"/{KEY}/fees"] = (
        "<table><tr><th>Course<th>Tuition fee<tr><td>MSc Law<td>£9,000<tr><td>MSc Art<td>£8,000</table>"
    )
    result = scrape(
        site, SIMPLE, f"lookups: [{{url: '{site.url(f'/{KEY}/fees')}', fields: [fee]}}]", path=f"/{KEY}/list"
    )
    assert result.listings[0].value("fee") == "£9,000"
    assert KEY not in repr(result.cited_tables)


@pytest.mark.parametrize("echo", ["MSc Law k/3y", "MSc Law k%2F3y", "MSc Law k<b>/</b>3y"])
def test_a_short_secret_serves_until_a_reply_repeats_it(site, echo):
    pages = Pages()
    scraper = new_scraper(pages, secrets={"INTAKE_SECRET_A": "k/3y", "INTAKE_SECRET_A_HOSTS": "127.0.0.1"})
    source = source_at(site.url("/courses"), SIMPLE, "headers: {X-Key: '${INTAKE_SECRET_A}'}")
    site["/courses"] = lambda asked: course_list(["MSc Law"] if asked.headers["X-Key"] == "k/3y" else [])
    assert names(scraper.scrape(source)) == ["MSc Law"]

    site["/courses"] = f"<ul><li class=course><h3>{echo}</h3></ul>"
    result = scraper.scrape(source, with_quotes=True)
    assert "INTAKE_SECRET_A, which is too short" in failure(result)
    assert "3y" not in repr(result)


def test_a_link_that_takes_a_short_secret_from_the_lists_address_is_left_out(site):
    scraper = new_scraper(secrets={"INTAKE_SECRET_A": "demo", "INTAKE_SECRET_A_HOSTS": "127.0.0.1"})
    site["/demo/list"] = course_list([{"name": "MSc Law", "url": "law"}])
    result = scraper.scrape(source_at(site.url("/demo/list?key=${INTAKE_SECRET_A}"), SIMPLE))
    assert (names(result), links(result, site)) == (["MSc Law"], [""])


def test_a_table_that_moves_is_told_from_the_last_though_neither_is_linked(site):
    def read_at(year):
        site[f"/{KEY}/list"] = course_list(["MSc Law", "MSc Art"]) + f"<a href='fees-{year}'>Fees {year}</a>"
        site[f"/{KEY}/fees-{year}"] = (
            "<table><tr><th>Course<th>Fee<tr><td>MSc Law<td>£9,000<tr><td>MSc Art<td>£8,000</table>"
        )
        lookups = f"lookups: [{{url: '{site.url(f'/{KEY}/fees-2030')}', fields: [fee]}}]"
        result = scrape(site, SIMPLE, lookups, path=f"/{KEY}/list")
        assert result.listings[0].value("fee") == "£9,000"
        return result.lookup_addresses

    assert read_at(2030) != read_at(2031)
