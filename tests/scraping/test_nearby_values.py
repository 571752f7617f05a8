"""A course's value is told from those of the same shape that stand near it."""

import pytest

from tests.support.courses import read_page


def found(site, field, body, name="MSc Chemistry"):
    return read_page(site, body, f"{{{field}: {{find: {field}}}}}", name)[0].get(field)


@pytest.mark.parametrize(
    "body",
    [
        "<p>English 6, which is equivalent to IELTS 7.0.</p>",
        "<p>A degree at Level 8 and an IELTS score of 7.0.</p>",
        "<p>English language Band 4 (IELTS 7.0)</p>",
        "<p>You need 7.0 or above in IELTS.</p>",
        "<p>IELTS 7.0, or IELTS 6.0 after our summer school.</p>",
        "<h3>International English Language Testing System (IELTS)</h3><p>7.0 with no skill under 6.0</p>",
        "<p>Those whose schooling was in another tongue need:</p><ul><li>a score of 7.0 in the IELTS test</ul>",
    ],
)
def test_a_tests_score_is_the_one_that_goes_with_its_name(site, body):
    assert found(site, "ielts", body) == "7.0"


@pytest.mark.parametrize(
    ("name", "other"), [("Bachelor of Nursing", "Diploma of Nursing"), ("Diploma of Nursing", "Bachelor of Nursing")]
)
def test_a_pathway_in_the_same_subject_is_another_course(site, name, other):
    pathways = f"<h2>Pathways</h2><table><tr><th>Course<th>Duration<tr><td>{other}<td>18 months</table>"

    assert found(site, "duration", f"<dl><dt>Duration<dd>3 years</dl>{pathways}", name) == "3 years"


@pytest.mark.parametrize(
    ("period", "intake"),
    [
        ("1 September 2031 – 4 June 2033", "1 September 2031"),
        ("Trimester 2 (July 2031)", "Trimester 2 (July 2031)"),
        ("Semester 2", None),
        ("until June 2033", None),
    ],
)
def test_a_dated_study_period_gives_the_intake(site, period, intake):
    assert found(site, "intake", f"<dl><dt>Study period<dd>{period}</dl>") == intake


@pytest.mark.parametrize(
    ("field", "body"),
    [
        ("duration", "<h2>Cookies</h2><table><tr><th>Name<th>Duration<tr><td>visitor<td>2 years</table>"),
        ("deadline", "<table><tr><th>Financial support<td>Hardship scheme (deadline 2 May 2031)</table>"),
    ],
)
def test_the_length_of_a_cookie_and_the_deadline_of_a_grant_are_not_the_courses(site, field, body):
    assert found(site, field, body) is None


def test_the_lengths_of_exit_awards_are_not_the_courses(site):
    exits = "<h2>Exit awards</h2><table><tr><th>Award<th>Duration<tr><td>Graduate Diploma<td>9 months</table>"

    assert found(site, "duration", f"<dl><dt>Duration<dd>1 year</dl>{exits}") == "1 year"


@pytest.mark.parametrize(
    ("body", "mode"),
    [
        ("<p>Study mode: Full-time</p><p>Part-time study is not open to those on a visa.</p>", "Full-time"),
        ("<p>Study mode: Full-time</p><p>Teaching is in the north of the city.</p>", "Full-time"),
        ("<p>Study mode: Full-time, near Hull</p>", "Full-time"),
        ("<h2>Study mode</h2><dl><dt>Full-time<dd>Yes<dt>Part-time<dd>Not available</dl>", "Full-time"),
        ("<p>Study mode: not available part-time</p>", None),
    ],
)
def test_only_a_whole_word_about_a_mode_denies_it(site, body, mode):
    assert found(site, "study_mode", body) == mode
