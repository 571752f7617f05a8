"""A site's word that a page is unchanged is taken only as far as it has been shown to hold."""

import hashlib

import pytest

from tests.support.scraping import SIMPLE, Pages, names, new_scraper, source_at
from tests.support.site import Reply, course_list

APRIL = "Mon, 01 Apr 2030 09:00:00 GMT"
MAY, JUNE = "Wed, 01 May 2030 09:00:00 GMT", "Sat, 01 Jun 2030 09:00:00 GMT"


class Server:
    """It answers 304 as web servers do: to the same ETag, or else to a date that is no earlier than its own."""

    def __init__(self, site):
        site["/courses"] = self.answer
        self._scraper, self._source = new_scraper(Pages()), source_at(site.url("/courses"), SIMPLE)
        self.statuses, self.dates_its_304 = [], False

    def publish(self, course, headers):
        self._course, self._headers = course, headers

    def answer(self, request):
        tag, date = request.headers["If-None-Match"], request.headers["If-Modified-Since"]
        is_same = tag == self._headers.get("ETag") if tag else date in (JUNE, self._headers.get("Last-Modified", ""))
        self.statuses.append(304 if is_same else 200)
        if is_same:
            return Reply("", 304, self._headers if self.dates_its_304 else {})
        return Reply(course_list([self._course]), 200, self._headers)

    def run(self):
        return self._scraper.scrape(self._source)


@pytest.fixture
def server(site):
    return Server(site)


@pytest.mark.parametrize("quiet_runs", [1, 2, 3])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"ETag": "1"}, {"ETag": "1"}),
        ({"ETag": "c0ffee00" * 4}, {"ETag": "c0ffee00" * 4}),
        ({"Last-Modified": MAY}, {"Last-Modified": MAY}),
        ({"Last-Modified": JUNE}, {"Last-Modified": MAY}),
        ({"ETag": "1", "Last-Modified": MAY}, {"ETag": "1", "Last-Modified": JUNE}),
    ],
    ids=["constant tag", "constant digest", "frozen date", "rolled back", "constant tag beside a good date"],
)
def test_a_correction_is_seen_by_the_very_next_run(server, before, after, quiet_runs):
    server.publish("BA Art", before)
    for _ in range(quiet_runs):
        server.run()
    server.publish("BA Law", after)
    assert names(server.run()) == ["BA Law"]
    if before == after:
        server.publish("BA Music", after)
        assert names(server.run()) == ["BA Music"]


def test_a_page_that_is_not_to_be_stored_is_always_downloaded(server):
    for version in "122":
        server.publish(f"BA Art {version}", {"ETag": version, "Cache-Control": "private, no-store"})
        server.run()
    assert server.statuses == [200, 200, 200]


def test_an_older_date_on_the_answer_gives_a_rollback_away(server):
    server.dates_its_304 = True
    for course, date in (("BA Art", APRIL), ("BA Music", JUNE)):
        server.publish(course, {"Last-Modified": date})
        server.run()
    server.publish("BA Law", {"Last-Modified": MAY})
    assert names(server.run()) == ["BA Law"]
    assert server.statuses == [200, 200, 304, 200]


def test_validators_serve_only_once_they_have_shown_a_change_and_not_thrice_in_a_row(server):
    for version in "11222222":
        server.publish(f"BA Art {version}", {"ETag": version})
        server.run()
    assert server.statuses == [200, 200, 200, 304, 304, 200, 304, 304]


@pytest.mark.parametrize(("digest", "form"), [("md5", '"{}"'), ("sha1", '"{}-gzip"'), ("sha256", 'W/"{:.32}"')])
def test_a_tag_that_is_the_pages_digest_serves_at_once(server, digest, form):
    for course in ("BA Art", "BA Art", "BA Law"):
        server.publish(course, {"ETag": form.format(hashlib.new(digest, course_list([course]).encode()).hexdigest())})
        assert names(server.run()) == [course]
    assert server.statuses == [200, 304, 200]


def test_a_proven_tag_that_misses_a_change_is_not_used_again(server):
    for course, tag in zip("ABCCCDE", "1222222", strict=True):
        server.publish(f"BA {course}", {"ETag": tag})
        result = server.run()
    assert (names(result), server.statuses) == (["BA E"], [200, 200, 304, 304, 200, 200, 200])
