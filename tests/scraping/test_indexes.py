import pytest

from tests.support.faults import refused
from tests.support.scraping import (
    API,
    PAGED,
    courses,
    failure,
    names,
    new_scraper,
    results,
    scrape,
    source_at,
    verdict_on,
)
from tests.support.site import Reply, course_list

INDEXED = PAGED + "index: .faculties a\n"


def index(*paths):
    return "<p class=faculties>" + "".join(f"<a href={path}>Faculty</a>" for path in paths) + "</p>"


@pytest.fixture
def faculties(site):
    """Music is too small for its loss to count as a drop. One course is in two faculties."""
    site["/courses"] = index("/arts", "/law", "/law#top", "/music", "#top")
    site["/arts"], site["/arts/2"] = course_list(courses(10), "/arts/2"), course_list(courses(10, 10))
    site["/law"], site["/music"] = course_list(courses(11, 19)), course_list(courses(1, 30))
    return site


def verdict_after(site, change, *settings):
    source = source_at(site.url("/courses"), INDEXED, *settings)
    good = new_scraper().scrape(source)
    site.pages.update(change)
    return verdict_on(new_scraper().scrape(source), source, good, catalogue=good.listings)


def test_each_list_is_paged_and_a_shared_course_counts_once(faculties):
    assert names(scrape(faculties, INDEXED)) == courses(31)
    assert faculties.paths == ["/courses", "/arts", "/arts/2", "/law", "/music"]


def test_a_json_index_leads_to_numbered_lists(site):
    site["/courses"] = {"schools": [{"id": 1}, {"id": 2}, {"id": 3}]}
    pages = {("1", "1"): courses(2), ("1", "2"): courses(1, 2), ("3", "1"): courses(2, 3)}
    site["/list"] = lambda request: results(pages.get((request.query["school"], request.query["page"]), []))
    settings = "index: {select: 'schools[].id', template: '/list?school={}'}\npaging: {param: page, start: 1}"
    result = scrape(site, API, settings)
    assert names(result) == courses(5)
    assert result.warnings == [f"The index links to {site.url('/list?school=2')}, which has no courses."]


@pytest.mark.parametrize(
    ("change", "status", "reason"),
    [
        ({"/music": Reply("", 404)}, "failed", "/music answered 404"),
        ({"/music": Reply("", 302, {"Location": "/courses"})}, "failed", "/music leads back to the index"),
        ({"/courses": index()}, "failed", "has no link to a list"),
        ({"/music": course_list([])}, "held", "/music has no courses"),
        ({"/music": course_list(courses(11, 19))}, "held", "/music only repeats other lists"),
        ({"/courses": index("/arts", "/law")}, "held", "no longer links to"),
        ({"/courses": index("/law", "/music", "/arts"), "/arts": course_list(courses(20))}, "ok", ""),
        ({"/courses": index("/arts", "/law", "/sound"), "/sound": course_list(courses(1, 30))}, "ok", ""),
        ({"/law": course_list(courses(10, 19))}, "ok", ""),
    ],
)
def test_a_missing_list_never_looks_like_deleted_courses(faculties, change, status, reason):
    verdict = verdict_after(faculties, change)
    assert verdict.status == status
    assert reason in " ".join(verdict.reasons)


def test_a_list_that_was_always_empty_holds_only_a_first_run_that_lacks_courses(faculties):
    catalogue = scrape(faculties, INDEXED).listings
    faculties["/music"] = course_list([])
    source = source_at(faculties.url("/courses"), INDEXED)
    assert verdict_on(scrape(faculties, INDEXED), source, catalogue=catalogue).status == "held"
    assert verdict_after(faculties, {"/law": course_list(courses(10, 19))}).status == "ok"


def test_each_list_is_held_to_its_own_total(faculties):
    faculties["/law"] = "<b>12 courses</b>" + course_list(courses(11, 19))
    assert "/law states 12 courses, but only 11" in failure(scrape(faculties, INDEXED, "total: b"))


@pytest.mark.parametrize("setting", ["index_has_courses: true", "index: 'a['", "load_more: button"])
def test_a_setting_that_cannot_work_is_refused(setting):
    with refused(setting.partition(":")[0]):
        source_at("https://northfield.example/", PAGED, setting)
