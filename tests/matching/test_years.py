"""A month with no year takes the year that its fee names."""

from datetime import date

import pytest

from tests.support.matching import UNDATED, compare, course, having

TODAY = date(2027, 1, 4)
TWO_YEARS = "2027/28: £18,000; 2028/29: £18,900"


def outcomes(site, catalogue):
    results = compare(site, catalogue, today=TODAY)
    return [(result.outcome, result.listing.intake) for result in results if not result.note]


def test_next_years_fee_is_a_rollover_and_no_change():
    stored = course(intake="September 2027", fee="£18,000")
    new, _ = compare([course(intake="September", fee="£18,900 (2028/29 entry)")], [stored], today=TODAY)
    assert (new.outcome, new.site.intake, new.plausible, new.needs_year) == ("new", "September 2028", True, False)


@pytest.mark.parametrize(
    ("cell", "fee", "intakes"),
    [
        ("January", "£18,900 (2028/29)", ["January 2029"]),
        ("September, January", "£18,900 (2028 entry)", ["September 2028", "January 2029"]),
        ("July, February", "A$41,000 (2028)", ["July 2028", "February 2028"]),
        ("October, February", "A$41,000 (2028)", ["October 2028", "February 2028"]),
        ("April", "JPY 900,000 (2028/29)", ["April 2028"]),
        ("Semester 1", "2028: A$41,000", ["Semester 1 2028"]),
        ("September", TWO_YEARS, ["September 2027", "September 2028"]),
        ("September", "2027/28: £18,000; 2028/29: TBC", ["September 2027"]),
        ("September 2027", "£18,900 (2028/29)", ["September 2027"]),
        ("September", "£18,000 (2026/27)", ["September"]),
        ("September", "£20,000 (2027: £18,000)", ["September"]),
    ],
)
def test_the_year_that_a_month_takes(cell, fee, intakes):
    results = compare([course(intake=cell, fee=fee)], [course("BA Latin", "May 2027")], today=TODAY)
    assert [result.site.intake for result in having("new", results)] == intakes


def test_two_years_fees_are_each_compared_with_their_own_intake():
    catalogue = [course(intake="September 2027", fee="£18,000"), course(intake="September 2028", fee="£18,500")]
    assert outcomes([course(intake="September", fee=TWO_YEARS)], catalogue) == [
        ("matched", "September 2027"),
        ("modified", "September 2028"),
    ]


def test_a_year_whose_fee_is_not_published_yet_is_not_asked_about():
    catalogue = [course(intake="September 2027", fee="£18,000"), course(intake="September 2028")]
    results = compare([course(intake="September", fee="£18,000 (2027/28)")], catalogue, today=TODAY)
    assert [(result.outcome, result.note) for result in results] == [("matched", ""), ("deleted", UNDATED)]


def test_a_catalogue_of_months_alone_stays_one():
    site = [course(intake="September", fee="£18,900 (2028/29)"), course("BA Latin", "May", fee=TWO_YEARS)]
    catalogue = [course(intake="September", fee="£18,000")]
    assert outcomes(site, catalogue) == [("modified", "September"), ("new", "May")]
    assert not any(result.needs_year for result in compare(site, catalogue, today=TODAY))


def test_a_stored_month_stands_for_each_year_that_the_site_lists():
    site = [course(intake="September 2027, September 2028")]
    assert outcomes(site, [course(intake="September")]) == [("matched", "September 2027")]


def test_a_suggested_match_that_keeps_its_intake_needs_no_year():
    site, stored = course("MSc Data Sciences", "September"), course(intake="September 2027")
    [new] = having("new", compare([site], [stored], today=TODAY))
    assert (new.plausible, new.needs_year) == (True, False)


def test_a_site_with_no_intakes_still_gives_each_year_its_fee():
    catalogue = [course(intake=f"September {year}", fee="£18,000") for year in (2027, 2028, 2029)]
    results = compare([course(fee=TWO_YEARS)], catalogue, today=TODAY)
    assert [(result.outcome, result.note) for result in results] == [
        ("matched", ""),
        ("modified", ""),
        ("matched", UNDATED),
    ]
