import gzip
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, repeat

import pytest

from tests.support.scraping import PAGED, SIMPLE, Pages, failure, names, new_scraper, scrape, source_at, virtual_time
from tests.support.site import Reply, course_list

ART = course_list(["BA Art"])
OK = b"HTTP/1.1 200 OK\r\n"


@pytest.fixture
def clock():
    with virtual_time() as clock:
        yield clock


def in_turn(clock, times, *replies):
    """A page that notes when it is asked for, and gives each reply in turn."""
    waiting = chain(replies, repeat(replies[-1]))
    return lambda request: times.append(clock.now) or next(waiting)


def test_sources_on_one_host_share_one_request_a_second_and_one_robots_txt(site, clock):
    times = []
    site["/robots.txt"], site["/courses"] = in_turn(clock, times, Reply("", 404)), in_turn(clock, times, ART)
    scraper = new_scraper()
    for delay in (1, 1, 0):
        assert names(scraper.scrape(source_at(site.url("/courses"), SIMPLE, delay=delay), cancelled=clock))
    assert times == [0, 1, 2, 3]
    assert all(request.headers["User-Agent"].startswith("IntakeWatcher/") for request in site.requests)


def test_a_crawl_delay_overrides_a_shorter_one(site, clock):
    times = []
    site["/robots.txt"] = "User-agent: *\nCrawl-delay: 7"
    site["/courses"], site["/2"] = in_turn(clock, times, course_list(["BA Law"], "/2")), in_turn(clock, times, ART)
    scrape(site, PAGED, cancelled=clock)
    assert times == [7, 14]


def test_different_hosts_are_asked_at_the_same_time(site, elsewhere):
    both_asked = threading.Barrier(2, timeout=20)
    site["/"] = elsewhere["/"] = lambda request: (both_asked.wait(), ART)[1]
    scraper = new_scraper()
    with ThreadPoolExecutor() as pool:
        scrapes = pool.map(scraper.scrape, [source_at(each.url(), SIMPLE) for each in (site, elsewhere)])
        assert list(map(names, scrapes)) == [["BA Art"], ["BA Art"]]


def test_robots_txt_is_obeyed_after_a_redirect_too(site):
    site["/robots.txt"] = "User-agent: IntakeWatcher\nDisallow: /\nAllow: /courses"
    site["/courses"], site["/private"] = Reply("", 302, {"Location": "/private"}), ART
    assert "closed to crawlers" in failure(scrape(site, SIMPLE))
    assert site.paths == ["/courses"]


def test_nothing_is_asked_of_a_site_whose_robots_txt_fails(site, clock):
    site["/robots.txt"], site["/courses"] = Reply("", 503), ART
    assert "robots.txt answered 503" in failure(scrape(site, SIMPLE, cancelled=clock))
    assert site.paths == []


def test_retry_after_is_waited_for(site, clock):
    times = []
    site["/courses"] = in_turn(clock, times, Reply("", 429, {"Retry-After": "45"}), ART)
    assert names(scrape(site, SIMPLE, cancelled=clock)) == ["BA Art"]
    assert times == [0, pytest.approx(45)]


@pytest.mark.parametrize("when", ["3600", "Fri, 31 Dec 2100 23:59:59 GMT"])
def test_a_long_retry_after_fails_the_scrape_and_holds_for_the_next(site, clock, when):
    site["/courses"] = Reply("", 429, {"Retry-After": when})
    scraper, source = new_scraper(), source_at(site.url("/courses"), SIMPLE)
    assert all("Retry-After" in failure(scraper.scrape(source, cancelled=clock)) for _ in range(2))
    assert site.paths == ["/courses"]


@pytest.mark.parametrize(
    ("reply", "attempts"),
    [
        (lambda request: Reply("", 500, {"Retry-After": "soon"}), 3),
        (lambda request: iter([OK + b"Content-Length: 9999\r\n\r\n" + ART.encode()]), 3),
        (lambda request: iter([]), 3),
        (lambda request: Reply("", 403), 1),
        (lambda request: Reply("", 302, {"Location": "/courses"}), 11),
    ],
    ids=["server error", "cut short", "hung up", "forbidden", "redirect loop"],
)
def test_retries_are_bounded(site, clock, reply, attempts):
    site["/courses"] = reply
    assert site.url("/courses") in failure(scrape(site, SIMPLE, cancelled=clock))
    assert len(site.paths) == attempts


def test_a_scrape_has_a_time_limit(site, clock):
    site["/robots.txt"] = "User-agent: *\nCrawl-delay: 86400"
    assert "limits.minutes" in failure(scrape(site, SIMPLE, cancelled=clock))


@pytest.mark.parametrize(("told", "asked"), [("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since")])
def test_an_unchanged_page_is_not_downloaded_again(site, told, asked):
    def serve(page, version):
        site["/courses"] = lambda request: (
            Reply("", 304) if request.headers[asked] == version else Reply(page, headers={told: version})
        )

    scraper, source = new_scraper(Pages()), source_at(site.url("/courses"), SIMPLE)
    first_version, second_version, third_version = (f"Sat, 01 Jun 2030 09:00:0{second} GMT" for second in "123")
    serve(course_list(["BA Music"]), first_version)
    scraper.scrape(source)
    serve(ART, second_version)
    first, second = scraper.scrape(source), scraper.scrape(source)
    assert (second.listings, second.bytes) == (first.listings, 0)
    assert first.bytes >= len(ART)
    serve(course_list(["BA Law"]), third_version)
    assert names(scraper.scrape(source)) == ["BA Law"]


def test_a_challenge_is_never_cached(site):
    site["/courses"], cache = Reply("<title>Just a moment...</title>", headers={"ETag": "1"}), Pages()
    assert "error page" in failure(new_scraper(cache).scrape(source_at(site.url("/courses"), SIMPLE)))
    assert cache == {}


def test_a_cookie_lasts_for_the_scrape(site):
    site["/courses"] = lambda request: (
        ART if request.headers["Cookie"] == "a=1" else Reply("", 302, {"Set-Cookie": "a=1", "Location": "/courses"})
    )
    assert names(scrape(site, SIMPLE)) == ["BA Art"]


@pytest.mark.parametrize("start", [OK + b"X-Slow: ", OK + b"\r\n"], ids=["headers", "body"])
def test_a_reply_that_drips_runs_out_of_time(site, start):
    site["/courses"] = lambda request: chain([start], (time.sleep(0.02) or b"x" for _ in repeat(None)))
    assert "took more than 0.3 s (limits.seconds)" in failure(scrape(site, SIMPLE, "limits: {seconds: 0.3}"))


@pytest.mark.parametrize(
    "reply",
    [
        lambda request: chain([OK + b"\r\n"], repeat(b"x" * 65536)),
        lambda request: chain([b"HTTP/1.1 302 Found\r\nLocation: /\r\n\r\n"], repeat(b"x" * 65536)),
        lambda request: Reply(
            gzip.compress(gzip.compress(bytes(20_000_000), 1)), 200, {"Content-Encoding": "gzip, gzip"}
        ),
    ],
    ids=["endless", "endless redirect", "bomb"],
)
def test_a_reply_has_a_size_limit_after_decompression(site, reply):
    site["/courses"] = reply
    assert "larger than 1 MB (limits.megabytes)" in failure(scrape(site, SIMPLE, "limits: {megabytes: 1}"))
