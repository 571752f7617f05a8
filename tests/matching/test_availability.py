"""Whether a listing is open to applications."""

import pytest

from tests.support.matching import compare, course, having, pairs, remembering, source_rules

SEPTEMBER = "September 2027"
CLOSING = {"availability": ("", "closed")}


def changes(results):
    return [result.changes for result in results]


@pytest.mark.parametrize(
    "site",
    [
        course(intake=f"{SEPTEMBER} (Applications closed)"),
        course(intake=f"{SEPTEMBER} - not recruiting"),
        course(intake="Applications closed"),
        course("MSc Data Science (suspended for 2027)", SEPTEMBER),
        course("MSc Data Science - Not recruiting", SEPTEMBER),
        course("MSc Data Science: applications closed", SEPTEMBER),
    ],
)
def test_wording_in_a_title_or_an_intake_closes_a_listing(site):
    [result] = compare([site], [course(intake=SEPTEMBER)])
    assert (result.changes, result.key, result.site.name) == (CLOSING, "msc data science", "MSc Data Science")


def test_its_own_field_goes_before_any_wording():
    assert changes(compare([course(availability="Not recruiting")], [course()])) == [
        {"availability": ("", "Not recruiting")}
    ]
    assert changes(compare([course("MSc Data Science (suspended)", availability="Open")], [course()])) == [{}]


@pytest.mark.parametrize("name", ["MSc Closed Loop Control", "MSc Engineering (Suspended Structures)", "BA (Open)"])
def test_a_titles_own_words_are_no_notice(name):
    [result] = compare([name], [])
    assert (result.site.name, result.site.value("availability")) == (name, "")


def test_wording_that_is_not_set_off_is_part_of_the_name():
    assert not pairs(compare(["MSc Data Science suspended"], [course()]))


@pytest.mark.parametrize(
    "site",
    [
        course("MSc Data Science (suspended for 2027)", "Sep 2027, Jan 2028"),
        course(intake="Sep 2027 (applications closed); Jan 2028"),
    ],
)
def test_wording_that_names_a_year_or_an_intake_covers_only_that_one(site):
    assert changes(compare([site], [course(intake="Sep 2027, Jan 2028")])) == [CLOSING, {}]


@pytest.mark.parametrize(
    ("site", "stored", "is_change"),
    [
        ("Open", "", False),
        ("Open", "true", False),
        ("Closed", "false", False),
        ("Closed", "true", True),
        ("Open", "closed", True),
    ],
)
def test_closing_and_reopening_are_changes_and_silence_or_true_means_open(site, stored, is_change):
    [result] = compare([course(availability=site)], [course(availability=stored)])
    assert bool(result.changes) == is_change


def test_losing_the_mark_reopens_only_on_a_site_that_marks_only_its_closed_courses():
    closed, reopening = course(availability="closed"), {"availability": ("closed", "open")}
    assert changes(compare([course()], [closed])) == [{}]
    assert changes(compare([course()], [closed], memory=remembering(site_marks_closures=True))) == [reopening]
    assert compare([course(), "BA Art (suspended)"], [closed])[0].changes == reopening
    assert compare([course(), "BA Art (suspended)", "BA Law (now recruiting)"], [closed])[0].changes == {}


def test_a_catalogue_that_does_not_track_it_sees_no_change_and_no_notice():
    site = ["MSc Data Science (suspended)", "BA Art - Not recruiting"]
    results = compare(site, [course()], rules=source_rules(tracks_availability=False))
    assert (results[0].outcome, having("new", results)[0].site.name) == ("matched", "BA Art")
