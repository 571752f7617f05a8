"""Text that only looks like a course's fact is not read, and facts in less usual places are."""

import pytest

from tests.support.pages import value_on

MONTHS = "<label for=s>Start date</label><select id=s><option value=''>Please select<option>May<option>October</select>"


@pytest.mark.parametrize(
    ("field", "markup", "value"),
    [
        ("campus", "<h2>Campus</h2><p>Find Your Place</p>", ""),
        ("campus", "<h2>Campus</h2><p>Modern Facilities</p><p>Open To Everyone</p>", ""),
        ("campus", "<h2>Campus</h2><p>Milton Keynes</p>", "Milton Keynes"),
        ("duration", "<p>12 weeks</p>", ""),
        ("duration", "<p>Course length: 8 weeks</p><p>Time to complete: 24 months</p>", "24 months"),
        ("intake", "<p>Starting in September, the university will be free of smoke.</p>", ""),
        ("intake", "<p>Starting in September, this course takes you to three observatories.</p>", "September"),
        ("intake", "<p>Start: end of September</p>", "September"),
        ("intake", "<p>Teaching starts at the end of September 2031.</p>", "September 2031"),
        ("intake", "<p>Start: September 2031. End: June 2032</p>", "September 2031"),
        ("intake", "<p>Entry terms: Fall (September - December)</p>", "September"),
        ("intake", MONTHS, "May; October"),
        ("intake", f"<form><input type=email>{MONTHS}</form>", ""),
        ("intake", MONTHS.replace("Please select", "Any"), ""),
        ("intake", "<select><option>Full-time, 3 years, May 2031</select>", "May 2031"),
        ("study_mode", "<p><b>Full-time / part-time:</b> full-time</p>", "full-time"),
        ("fee", "<h2>Fees</h2><p>£18,000 or 12 monthly payments of £1,500</p>", "£18,000"),
        ("fee", "<p>Tuition fee: £12,600, or £525 a month</p>", "£12,600"),
        ("fee", "<p>Tuition fee: €695 a month</p>", "€695 per month"),
        ("fee", "<h2>Fees</h2><p>EU and the rest of the world: £23,700</p>", "EU and the rest of the world: £23,700"),
        ("fee", "<p>Semester fee: €290</p>", ""),
        ("fee", "<p>Semester fee: €4,900</p>", "€4,900 per semester"),
    ],
)
def test_a_degrees_page(field, markup, value):
    assert value_on(f"<h1>MSc Optics</h1>{markup}", find=field) == value


def test_a_short_course_may_last_some_weeks():
    assert value_on("<h1>Certificate in Optics</h1><p>Length: 8 weeks</p>", find="duration") == "8 weeks"
