import socket

import pytest

from tests.support.faults import limit
from tests.support.scraping import SIMPLE, courses, failure, names, new_scraper, scrape, source_at
from tests.support.site import Reply

pytestmark = pytest.mark.slow

BROWSER = SIMPLE + "browser: true\n"
LOAD = """
async function load(url) {
    for (const name of await (await fetch(url)).json())
        document.body.insertAdjacentHTML(
            "beforeend", `<li class=course style="height:200px"><a href=/course><h3>${name}</h3></a>`);
}"""


def app(script):
    return f"<!doctype html><body><script src=/app.js></script><img src=/logo.png><script>{script}</script>"


def test_a_missing_browser_is_explained(site, monkeypatch):
    monkeypatch.setenv("PATH", "")
    site["/courses"] = app("")
    assert "needs a browser needs" in failure(scrape(site, BROWSER))


def test_scripts_scrolling_and_detail_pages_work_in_the_browser(site, chromium):
    site["/courses"], site["/app.js"] = app("load('/1'); onscroll = () => { onscroll = null; load('/2') }"), LOAD
    site["/1"], site["/2"] = courses(10), ["MA Café"]
    site["/course"] = app("setTimeout(() => document.body.innerHTML = '<p class=fee>£9</p>', 700)")
    result = scrape(site, BROWSER, "detail: {browser: true, wait_for: .fee, fields: {fee: .fee}}")
    assert names(result) == [*courses(10), "MA Café"]
    assert {listing.value("fee") for listing in result.listings} == {"£9"}
    assert site.paths == ["/courses", "/app.js", "/1", "/2", "/course"]


def test_data_that_fails_to_load_fails_the_page(site, chromium):
    site["/courses"], site["/app.js"] = app("load('/1').then(() => load('/2'))"), LOAD
    site["/1"], site["/2"] = courses(10), Reply("", 403)
    assert "/2 answered 403" in failure(scrape(site, BROWSER))


@limit("requests by a page", 5)
def test_a_page_that_never_stops_asking_is_given_up(site, chromium):
    site["/courses"], site["/ping"] = "<script>setInterval(() => fetch('/ping'), 20)</script>", ""
    assert "more than 5 requests" in failure(scrape(site, BROWSER))


def test_a_script_that_never_ends_runs_out_of_time(site, chromium):
    site["/courses"] = "<script>for (;;);</script>"
    assert "did not finish in the browser within 1 s" in failure(scrape(site, BROWSER, "limits: {seconds: 1}"))


def test_a_page_cannot_use_the_browser_to_reach_a_private_address(elsewhere, chromium):
    with socket.create_server(("127.0.0.1", 0)) as private:
        at = f"127.0.0.1:{private.getsockname()[1]}"
        elsewhere["/app.js"], elsewhere["/1"] = LOAD, ["BA Art"]
        elsewhere["/hop"] = Reply("", 302, {"Location": f"http://{at}/"})
        elsewhere["/"] = f"<link rel=preconnect href=//{at}><link rel=prefetch href=//{at}/a>" + app(f"""
            load('/1'); fetch('//{at}/'); fetch('/hop'); new WebSocket('ws://{at}/'); navigator.sendBeacon('//{at}/');
            new Worker(URL.createObjectURL(new Blob(["fetch('http://{at}/'); new WebSocket('ws://{at}/')"])));
            document.write('<iframe src=//{at}/></iframe>'); window.open('//{at}/');
        """)
        result = new_scraper(allow_hosts=["localhost"]).scrape(source_at(elsewhere.url(), BROWSER, "hosts: 127.0.0.1"))
        private.setblocking(False)
        with pytest.raises(BlockingIOError):
            private.accept()
    assert names(result) == ["BA Art"]
    assert any("private network" in warning for warning in result.warnings)
