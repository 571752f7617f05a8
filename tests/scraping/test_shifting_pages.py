"""A list whose order shifts between its pages repeats some courses, and hides as many."""

import random

import pytest

from tests.support.scraping import PAGED, courses, names, scrape, source_at, verdict_on
from tests.support.site import course_list

ALL = courses(12)


def serve(site, pages):
    """`pages` is asked at each request."""

    def answer(request):
        number, now = int(request.query.get("page", 0)), pages()
        return course_list(now[number], f"/courses?page={number + 1}" if number + 1 < len(now) else None)

    site["/courses"] = answer


def read(site, *pages):
    serve(site, lambda: pages)
    return scrape(site, PAGED)


def status(site, found, *good_runs):
    return verdict_on(found, source_at(site.url(), PAGED), *good_runs, catalogue=good_runs[0].listings).status


@pytest.mark.parametrize("seed", range(10))
def test_a_run_is_never_good_with_a_course_hidden(site, seed):
    good, chance = read(site, ALL[:4], ALL[4:8], ALL[8:]), random.Random(seed)

    def nearly_sorted():
        order = sorted(ALL, key=lambda name: ALL.index(name) + chance.uniform(0, 3))
        return order[:4], order[4:8], order[8:]

    serve(site, nearly_sorted)
    found = scrape(site, PAGED)
    assert status(site, found, good) == ("ok" if sorted(names(found)) == sorted(ALL) else "held")


def test_reading_again_finds_the_hidden_course_and_leaves_a_real_deletion(site):
    good = read(site, ALL[:4], ALL[4:8], ALL[8:])
    left = ALL[1:]
    replies = [(left[:4], left[3:4] + left[5:8], left[8:])] * 3 + [(left[:4], left[4:8], left[8:])] * 3
    serve(site, lambda: replies.pop(0))
    found = scrape(site, PAGED)
    assert (sorted(names(found)), found.warnings, status(site, found, good)) == (sorted(left), [], "ok")


def test_a_course_that_stays_hidden_holds_the_run(site):
    good = read(site, ALL[:4], ALL[4:8], ALL[8:])
    found = read(site, ALL[:4], [ALL[3], *ALL[5:8]], ALL[8:])
    assert status(site, found, good) == "held"
    assert "“MSc Subject 3” on two pages" in found.warnings[0]


def test_a_course_that_always_comes_twice_excuses_no_deletion(site):
    good = read(site, ALL[:4], [*ALL[4:8], ALL[1]], ALL[8:])
    assert status(site, read(site, ALL[:4], [*ALL[5:8], ALL[1]], ALL[8:]), good) == "ok"


def test_nor_does_a_course_that_is_featured_on_every_page(site):
    good = read(site, ALL[:4], ALL[4:8], ALL[8:])
    found = read(site, ALL[:4], [ALL[0], *ALL[5:8]], [ALL[0], *ALL[8:]])
    assert (found.warnings, status(site, found, good)) == ([], "ok")


def test_a_list_with_no_repeat_is_read_once(site):
    read(site, ALL[:6], ALL[6:])
    assert len(site.paths) == 2
