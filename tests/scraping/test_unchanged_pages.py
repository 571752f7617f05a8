import hashlib
import json
import random

import pytest

from tests.support.faults import calls_of
from tests.support.scraping import API, SIMPLE, Pages, file_of, names, new_scraper, results, source_at, sources_in
from tests.support.site import Reply, course_list

DETAIL = "detail: {fields: {fee: .fee}}"


class CountedPages(Pages):
    reads = writes = calls = 0

    def get_many(self, keys):
        self.reads, self.calls = self.reads + len(keys), self.calls + 1
        return super().get_many(keys)

    def put_many(self, entries):
        self.writes, self.calls = self.writes + len(entries), self.calls + 1
        self.update(entries)


def tagged(body):
    return Reply(body, headers={"ETag": hashlib.sha256(body.encode()).hexdigest()})


@pytest.fixture
def parsed():
    """Gives the last part of the address of each page that has gone to a worker since it was last asked."""
    with calls_of("parsing pages") as parsing:

        def since_last_asked():
            pages = [page.url.rpartition("/")[2] for call in parsing.call_args_list for _, page in call.args[0]]
            parsing.reset_mock()
            return pages

        yield since_last_asked


@pytest.fixture
def scraper(site, parsed):
    """It has scraped the site once."""
    site["/courses"], site["/course/ba-art"] = course_list(["BA Art"]), "<p class=fee>Fee: £9</p>"
    scraper = new_scraper(Pages())
    assert fees(scraper, site) == ["Fee: £9"]
    parsed()
    return scraper


def fees(scraper, site, detail=DETAIL, **options):
    result = scraper.scrape(source_at(site.url("/courses"), SIMPLE, detail), **options)
    return [listing.value("fee") for listing in result.listings]


@pytest.mark.parametrize("reply", [Reply, tagged], ids=["same bytes", "304"])
def test_an_unchanged_page_costs_one_read_of_the_cache_and_nothing_else(site, parsed, reply):
    for path, body in {"/courses": course_list(["BA Art"]), "/course/ba-art": "<p class=fee>£9</p>"}.items():
        site[path] = lambda asked, body=body: Reply("", 304) if asked.headers["If-None-Match"] else reply(body)
    pages, source = CountedPages(), source_at(site.url("/courses"), SIMPLE, DETAIL)
    first, second = (new_scraper(pages).scrape(source, with_quotes=quotes) for quotes in (False, True))
    assert second.listings == first.listings != []
    # Each scrape also reads what is known of the site's validators, and writes that if there are any.
    # It reads and writes which fields the list shows, and which the detail pages do.
    assert (parsed(), pages.reads) == (["courses", "ba-art"], 4 + 2 + 4)
    assert pages.writes == 2 + (2 if reply is tagged else 0) + 4


def test_many_detail_pages_cost_few_calls_to_the_cache(site, parsed):
    site["/courses"] = course_list([f"BA Art {number}" for number in range(150)])
    for number in range(150):
        site[f"/course/ba-art-{number}"] = f"<p class=fee>£{9000 + number}</p>"
    pages = CountedPages()
    first, second = (fees(new_scraper(pages), site) for _ in range(2))
    assert first == second == [f"£{9000 + number}" for number in range(150)]
    assert len(parsed()) == 151
    assert pages.calls < 16


def test_a_changed_page_is_read_again_with_its_words(site, scraper, parsed):
    site["/course/ba-art"] = "<p>Now</p><p class=fee>£10</p>"
    result = scraper.scrape(source_at(site.url("/courses"), SIMPLE, DETAIL), with_quotes=True)
    assert (parsed(), result.quotes["1"]["fee"]) == (["ba-art"], "Now · £10")


def test_a_changed_row_of_the_list_reaches_the_listing(site, scraper):
    site["/courses"] = course_list([{"name": "BA Art", "intake": "May 2028"}])
    [listing] = scraper.scrape(source_at(site.url("/courses"), SIMPLE, DETAIL)).listings
    assert listing.intake == "May 2028"


def test_an_edited_source_reads_afresh(site, scraper):
    assert fees(scraper, site, "detail: {fields: {fee: {select: .fee, pattern: '£.'}}}") == ["£9"]


def test_other_declared_fields_read_afresh(site, scraper, parsed):
    [source] = sources_in(file_of(source_at(site.url("/courses"), SIMPLE, DETAIL)), declared="fee: {audience: home}")
    scraper.scrape(source)
    assert parsed() == ["courses", "ba-art"]


def test_an_upgrade_reads_afresh(site, parsed):
    site["/courses"], pages = course_list(["BA Art"]), Pages()
    for release in ("this", "this", "next"):
        new_scraper(pages, release=release).scrape(source_at(site.url("/courses"), SIMPLE))
    assert parsed() == ["courses", "courses"]


def test_a_trial_of_a_source_leaves_the_cache_alone(site, scraper, parsed):
    fees(scraper, site, "detail: {fields: {fee: p}}", sample=5)
    parsed()
    assert (fees(scraper, site), parsed()) == (["Fee: £9"], [])


def test_a_damaged_entry_costs_one_reading(site):
    site["/courses"], pages = course_list(["BA Art"]), Pages()
    scraper, source = new_scraper(pages), source_at(site.url("/courses"), SIMPLE)
    scraper.scrape(source)
    pages.update(dict.fromkeys(pages, b"nonsense"))
    assert names(scraper.scrape(source)) == ["BA Art"]


@pytest.mark.parametrize("status", [200, 304])
def test_an_unchanged_page_can_gain_a_next_one_in_its_headers(site, status):
    site["/courses"], site["/2"] = tagged(json.dumps(results(["BA Art"]))), results(["BA Law"])
    scraper, source = new_scraper(Pages()), source_at(site.url("/courses"), API)
    assert names(scraper.scrape(source)) == ["BA Art"]
    site["/courses"] = Reply(results(["BA Art"]) if status == 200 else "", status, {"Link": '</2>; rel="next"'})
    assert names(scraper.scrape(source)) == ["BA Art", "BA Law"]


def test_pages_that_are_read_together_each_keep_their_own_outcome(site):
    site["/courses"] = course_list({"name": f"BA {number}", "url": f"/{number}"} for number in range(300))
    scraper, chance = new_scraper(Pages()), random.Random(1)
    troubles = [Reply("", 404), "<title>Page not found</title>"]
    for _ in range(2):
        expected = [chance.choice(["", f"£{number}", f"£{number}.50"]) for number in range(300)]
        for number, fee in enumerate(expected):
            site[f"/{number}"] = f"<p class=fee>{fee}</p>" if fee else chance.choice(troubles)
        assert fees(scraper, site) == expected


def test_a_page_that_broke_off_is_downloaded_again_though_its_validator_is_proven(site):
    whole = course_list(["BA Art", "BA Law"])
    bodies = iter([whole[: whole.rindex("<li")], whole])
    site["/courses"] = lambda asked: Reply("", 304) if asked.headers["If-None-Match"] else tagged(next(bodies))
    scraper, source = new_scraper(Pages()), source_at(site.url("/courses"), SIMPLE)
    assert [names(scraper.scrape(source)) for _ in range(2)] == [["BA Art"], ["BA Art", "BA Law"]]
