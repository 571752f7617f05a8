"""The style sheets that a page links to are fetched, so that what they hide is not read."""

import hashlib

import pytest

from tests.support.scraping import SIMPLE, Pages, failure, new_scraper, source_at
from tests.support.site import Reply, course_list

COURSES = ["BA Art", "BA Law"]
LINK = '<link rel="stylesheet" href="/site.css">'
HIDES_FIRST, HIDES_SECOND = ".first { display: none }", ".second { display: none }"


def publish(site, head):
    """The pages have validators, so that a second scrape downloads neither."""
    for name in COURSES:
        body = f'{head}<h1>{name}</h1><p class="fee"><i class="first">£8</i> <i class="second">£9</i></p>'
        tag = hashlib.sha256(body.encode()).hexdigest()
        site["/course/" + name.lower().replace(" ", "-")] = lambda asked, body=body, tag=tag: (
            Reply("", 304) if asked.headers["If-None-Match"] == tag else Reply(body, headers={"ETag": tag})
        )


@pytest.fixture
def run(site):
    site["/courses"], site["/site.css"] = course_list(COURSES), HIDES_FIRST
    publish(site, LINK)
    scraper, source = new_scraper(Pages()), source_at(site.url("/courses"), SIMPLE, "detail: {fields: {fee: .fee}}")
    return lambda: scraper.scrape(source)


def fees(result):
    return {listing.value("fee") for listing in result.listings}


def test_a_sheet_is_fetched_once_and_is_not_counted_as_a_page(site, run):
    result = run()
    assert (fees(result), site.paths.count("/site.css"), result.pages) == ({"£9"}, 1, 3)


def test_a_changed_sheet_has_unchanged_pages_read_again(site, run):
    run()
    site["/site.css"] = HIDES_SECOND
    assert fees(run()) == {"£8"}


@pytest.mark.parametrize("reply", [Reply("", 404), Reply("", 503), "<html>Back soon</html>"])
@pytest.mark.parametrize("address", ["/site.4be1.css", "/site.77c0.css?v=2"])
def test_a_sheet_that_fails_is_replaced_by_its_last_copy(site, run, reply, address):
    site["/site.4be1.css"] = HIDES_FIRST
    publish(site, LINK.replace("/site.css", "/site.4be1.css"))
    run()
    site[address] = reply
    publish(site, LINK.replace("/site.css", address))
    assert [fees(run()), fees(run())] == [{"£9"}, {"£9"}]


def test_a_sheet_that_has_only_ever_been_down_costs_one_run(site, run):
    site["/site.css"], site["/courses"] = Reply("", 503), LINK + course_list(COURSES)
    assert "its style sheet" in failure(run())
    assert fees(run()) == {"£8 £9"}


def test_imports_and_the_base_are_followed(site, run):
    site["/css/a.css"], site["/css/b.css"] = '@import url("b.css");', f"@import 'a.css'; {HIDES_SECOND}"
    publish(site, '<base href="/css/"><LINK HREF=a.css REL=StyleSheet media="screen, print">')
    assert fees(run()) == {"£8"}


@pytest.mark.parametrize(
    "head",
    [
        LINK.replace(">", ' media="print">'),
        LINK.replace("stylesheet", "alternate stylesheet"),
        f"<!--[if IE]>{LINK}<![endif]-->",
        f"<noscript>{LINK}</noscript>",
    ],
)
def test_a_sheet_that_a_screen_does_not_use_is_not_fetched(site, run, head):
    publish(site, head)
    assert (fees(run()), "/site.css" in site.paths) == ({"£8 £9"}, False)


def test_sheets_keep_to_the_site_and_its_robots_txt(site, elsewhere, run):
    site["/robots.txt"] = "User-agent: *\nDisallow: /site.css"
    publish(site, LINK + LINK.replace("/site.css", elsewhere.url("/other.css")))
    assert (fees(run()), "/site.css" in site.paths, elsewhere.requests) == ({"£8 £9"}, False, [])


def test_few_dead_sheets_are_asked_for(site, run):
    publish(site, "".join(LINK.replace("site", f"dead-{number}") for number in range(100)))
    assert (fees(run()), sum("dead" in path for path in site.paths)) == ({"£8 £9"}, 5)
