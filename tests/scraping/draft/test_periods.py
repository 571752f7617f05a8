"""Learning works out how many semesters or credits make a year, where the known fees show it."""

import pytest
import yaml

from tests.support.courses import learn, make_courses, show

COURSES = make_courses()


def learnt_from(site, wording, known=COURSES):
    show(site, COURSES, lambda course: f"<dl><dt>Tuition fee<dd>{wording(course.fee)}<dt>Deposit<dd>£2,000</dl>")
    return learn(site, [course.listing(("fee",)).with_values({"fee": f"£{course.fee}"}) for course in known])


@pytest.mark.parametrize(
    ("wording", "per_year"),
    [
        (lambda fee: f"£{fee / 2:,.0f} per semester", {"semesters": 2}),
        (lambda fee: f"£{fee / 3:,.0f} per trimester", {"terms": 3}),
        (lambda fee: f"£{fee / 6:,.2f} per 20 credits", {"credits": 120}),
        (lambda fee: f"Home: £4,500 per semester; International: £{fee / 2:,.0f} per semester", {"semesters": 2}),
    ],
)
def test_the_count_is_written_into_the_draft_and_the_fees_then_agree(site, wording, per_year):
    learnt = learnt_from(site, wording)
    assert yaml.safe_load(learnt.text)["per_year"] == per_year
    assert learnt.is_ready and "16 courses: 16 agree" in learnt.text


def test_a_whole_courses_fee_is_learnt_from_yearly_ones_and_the_durations(site):
    facts = "<dl><dt>Tuition fee<dd>£{total:,} in total<dt>Duration<dd>{years} years<dt>Deposit<dd>£2,000</dl>"
    show(site, COURSES, lambda course: facts.format(total=course.fee * course.years, years=course.years))
    known = [course.last_year() for course in COURSES[:4]] + COURSES[4:]
    learnt = learn(site, [each.listing(("duration",)).with_values({"fee": f"£{each.fee} a year"}) for each in known])
    assert learnt.is_ready and "agrees with 12 of 16, and 4 more look a year on" in learnt.text


def test_a_years_rise_does_not_hide_the_number_of_semesters(site):
    known = [course.last_year() for course in COURSES[:10]] + COURSES[10:]
    learnt = learnt_from(site, lambda fee: f"£{fee / 2:,.0f} per semester", known)
    assert "agrees with 6 of 16, and 10 more look a year on" in learnt.text


@pytest.mark.parametrize(
    "wording",
    [
        lambda fee: f"£{fee:,} per semester",
        lambda fee: f"€{fee / 2:,.0f} per semester",
        lambda fee: f"£{fee / 2:,.0f}",
        lambda fee: f"£{fee * 1.047 / 120:,.2f} per credit",
    ],
)
def test_no_count_is_guessed(site, wording):
    assert "per_year" not in yaml.safe_load(learnt_from(site, wording).text)
