import pytest

from tests.support.matching import course
from tests.support.scraping import (
    API,
    SIMPLE,
    UNREAD,
    courses,
    failure,
    results,
    scrape,
    source_at,
    verdict_on,
)
from tests.support.site import course_list

SOURCE = source_at("https://northfield.example/", SIMPLE)


def listings(count, start=0, note="", **fields):
    return [course(name, note=note, **fields) for name in courses(count, start)]


def verdict(now, *before, **options):
    return verdict_on(now, SOURCE, *before, **options)


@pytest.mark.parametrize(
    ("before", "now", "status"),
    [
        (100, 95, "ok"),
        (100, 300, "ok"),
        (10, 7, "ok"),
        (2, 1, "ok"),
        (100, 70, "held"),
        (4, 1, "held"),
        (1, 0, "failed"),
    ],
)
def test_only_a_sharp_drop_holds_a_run(before, now, status):
    assert verdict(listings(now), listings(before)).status == status
    assert verdict(listings(now), catalogue=listings(before)).status == status


def test_a_drop_gives_its_counts_and_selector_and_can_be_accepted():
    assert verdict(listings(40), listings(120)).reasons == [
        "Found 40 courses with item `li.course`, against 120 in a recent good run."
    ]
    held = verdict(listings(40), listings(120))
    assert verdict(listings(40), listings(120), accepting=held).status == "ok"


def test_a_list_cannot_wear_away_a_little_at_a_time():
    assert verdict(listings(72), listings(85), listings(100)).status == "held"


def test_a_catalogue_with_a_row_for_each_intake_is_no_drop():
    catalogue = listings(20, intake="May") + listings(20, intake="June")
    assert verdict(listings(20, intake="May, June"), catalogue=catalogue).status == "ok"


def test_losing_a_whole_campus_is_a_drop_though_every_name_remains():
    assert verdict(listings(20, campus="A"), listings(20, campus="A") + listings(20, campus="B")).status == "held"


def test_a_redesign_that_blanks_a_field_holds_the_run(site):
    page = course_list({"name": name, "fee": "£9"} for name in courses(20))
    site["/courses"] = page
    good = scrape(site, SIMPLE)
    site["/courses"] = page.replace('"fee"', '"price"')
    assert verdict(scrape(site, SIMPLE), good)[:2] == (
        "held",
        ["The fee is blank in 20 of 20 listings (read from `.fee`), but was 100% filled in recent good runs."],
    )


def test_a_field_that_was_often_blank_or_never_scraped_raises_no_alarm():
    assert verdict(listings(20), listings(10, fee="£9") + listings(10, 10)).status == "ok"
    assert verdict(listings(20), catalogue=listings(20, campus="Leeds")).status == "ok"
    assert verdict(listings(20), catalogue=listings(20, fee="£9")).status == "held"


def test_failed_detail_pages_are_neither_a_drop_nor_blanks_until_most_fail():
    def with_intakes(count):
        return [each for month in ("May", "June", "July") for each in listings(count, intake=month)]

    assert verdict(with_intakes(12) + listings(8, 12, note=UNREAD), with_intakes(20)).status == "ok"
    assert verdict(listings(8) + listings(12, 8, note=UNREAD), listings(20)).status == "failed"


def test_a_failed_scrape_cannot_be_accepted(site):
    site["/courses"] = course_list(courses(5), next_page="/2")
    failed = scrape(site, SIMPLE, "next: a.next")
    assert verdict(failed, accepting=verdict(failed))[:2] == ("failed", [failure(failed)])


def test_courses_displaced_by_an_unstable_order_fall_short_of_the_stated_total(site):
    site["/courses"] = results([])
    site["/courses?page=1"], site["/courses?page=2"] = results(courses(10), n=20), results(courses(10, 8), n=20)
    status, [reason], _ = verdict(scrape(site, API, "total: n\npaging: {param: page, start: 1}"))
    assert (status, reason[:52]) == ("failed", "The site states 20 courses, but only 18 were found w")


def test_a_total_may_count_a_course_under_each_of_its_subjects(site):
    site["/courses"] = results(["BA Art", "BA Law", "BA Art"], n=3)
    assert verdict(scrape(site, API, "total: n")).status == "ok"


@pytest.mark.parametrize("unrendered", ["{{ course.fee }}", "Loading…", "undefined", "[object Object]"])
def test_what_a_script_failed_to_fill_in_is_blank(site, unrendered):
    site["/courses"] = course_list({"name": name, "fee": unrendered} for name in courses(20))
    status, [reason], _ = verdict(scrape(site, SIMPLE), listings(20, fee="£9"))
    assert (status, reason[:28]) == ("held", "The fee is blank in 20 of 20")


def test_links_that_have_all_become_one_hold_the_run():
    before = [each.with_values({"url": f"/course/{number}"}) for number, each in enumerate(listings(20))]
    assert verdict(listings(20, url="/apply"), before).reasons == [
        "The listings have only 1 different link (read from `a::attr(href)`), against 20 in a recent good run."
    ]
    assert verdict(listings(20, url="/apply"), listings(20, url="/apply")).status == "ok"
