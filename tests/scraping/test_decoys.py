"""A page holds many values that look like the course's. A draft takes the right one, or says that it is unsure."""

import random

import pytest

from tests.support.courses import FIELDS, detect, fill, learn, make_courses, read_page, read_with, script, show

COURSES = make_courses()
FEE = "{fee: {find: fee}}"
OPTIONS = (
    "<table><tr><th>Campus<th>Start date<th>Fee</tr><tr><td>Sydney<td>July 2031<td>${fee}</tr>"
    "<tr><td>Rockhampton<td>July 2031<td>${home}</tr><tr><td>Sydney<td>November 2031<td>${fee}</tr></table>"
)


def options_of(course):
    ways = (
        ("Sydney", "July", course.fee),
        ("Rockhampton", "July", course.home_fee),
        ("Sydney", "November", course.fee),
    )
    return [
        {"name": course.name, "intake": f"{month} 2031", "campus": campus, "fee": f"${fee:,}"}
        for campus, month, fee in ways
    ]


@pytest.mark.parametrize(
    "page",
    [
        "<table><tr><td><th>2030/31<th>2031/32<tr><th>Tuition fee<td class=then>£{old}<td class=now>£{fee}</table>",
        "<table><tr><td><th>Last year<th>This year<tr><th>Tuition fee<td>£{old}<td>£{fee}</table>",
        "<p>Tuition fee: £{fee}</p><aside><h3>Related courses</h3><a href=/x>MA Film</a><p>£{old}</p></aside>",
        "<p>Tuition fee: £{fee}</p><p>Proof of funds needed for a visa: £{old}</p>",
        "<p>Tuition fee: £{fee}</p><h2>Careers</h2><p>Average salary: £{old}</p>",
    ],
)
def test_agreeing_with_a_stale_catalogue_does_not_make_another_amount_the_fee(site, page):
    show(site, COURSES, lambda course: fill(page.replace("{old}", f"{course.last_year().fee:,}"), course))

    learnt = learn(site, [{"name": course.name, "fee": str(course.last_year().fee)} for course in COURSES])

    for course, row in zip(COURSES, read_with(learnt.text), strict=True):
        assert FIELDS["fee"].is_change(str(course.last_year().fee), row["fee"]), learnt.text
        assert not FIELDS["fee"].is_change(str(course.fee), row["fee"]), learnt.text


def test_what_a_page_shows_outdoes_its_templates_schema_data(site):
    instance = {"courseMode": "Onsite", "location": "Northfield University", "startDate": "2031-09-20"}
    data = script({"@type": "Course", "hasCourseInstance": instance}, 'type="application/ld+json"')
    show(site, COURSES[:6], lambda course: f"{data}<p>Campus: Hull</p><p>Starts: September</p>")

    row = read_with(detect(site).text)[0]

    assert (row["campus"], row["intake"]) == ("Hull", "2031-09-20")


def test_a_fee_is_left_out_when_only_another_amount_agrees(site):
    show(site, COURSES, "<p>Proof of funds needed for a visa: £{fee}</p>")

    learnt = learn(site, [{"name": course.name, "fee": str(course.fee)} for course in COURSES])

    assert "# Left out: fee" in learnt.text


def test_a_table_of_options_gives_a_listing_for_each_row_and_no_other(site):
    show(site, COURSES, OPTIONS)
    catalogue = [row for course in COURSES for row in options_of(course)]

    for draft in (learn(site, catalogue), detect(site)):
        read = read_with(draft.text)
        assert [row | {"fee": row["fee"].split()[0]} for row in read] == catalogue


def test_a_team_with_one_listing_for_each_course_keeps_its_options_together(site):
    show(site, COURSES, "<table><tr><th>Campus<th>Mode<tr><td>{campus}<td>Full-time<tr><td>Hull<td>Part-time</table>")
    catalogue = [
        {"name": course.name, "campus": f"{course.campus}; Hull", "study_mode": "Full-time; Part-time"}
        for course in COURSES
    ]

    assert read_with(learn(site, catalogue).text) == catalogue


def test_no_listing_mixes_the_rows_of_any_table(site):
    chance = random.Random(5)
    values = {
        "campus": ("Hull", "York", "Leeds"),
        "intake": ("May 2031", "July 2031"),
        "study_mode": ("Full-time", "Part-time"),
    }
    headings = {"campus": "Location", "intake": "Starts", "study_mode": "Mode"}
    for _ in range(25):
        fields = chance.sample(list(values), chance.choice((2, 3)))
        rows = list(dict.fromkeys(tuple(chance.choice(values[field]) for field in fields) for _ in range(4)))
        grid = [[f"<th>{headings[field]}" for field in fields], *([f"<td>{text}" for text in row] for row in rows)]
        grid = list(zip(*grid, strict=True)) if chance.random() < 0.3 else grid
        table = "<table>" + "".join(f"<tr>{''.join(row)}" for row in grid) + "</table>"

        read = read_page(site, table, "{" + ", ".join(f"{field}: {{find: {field}}}" for field in fields) + "}")

        assert read == [dict(zip(fields, row, strict=True)) for row in rows], table


@pytest.mark.parametrize(
    "page",
    [
        "<p>Application fee: €100</p><h2>Final project</h2><p>Duration: 12 weeks</p>"
        "<h2>The programme</h2><p>Duration: 2 years</p><p>Fee: €18,000</p>",
        "<dl><dt>Fee<dd>€100 (application fee)<dt>Project length<dd>12 weeks</dl>"
        "<p>The programme lasts 2 years and costs €18,000.</p>",
    ],
)
def test_what_comes_first_on_a_page_does_not_win(site, page):
    show(site, COURSES, page)

    assert read_with(detect(site).text)[0] == {"name": COURSES[0].name, "duration": "2 years", "fee": "€18,000"}


def test_each_audience_on_one_line_keeps_its_fee(site):
    read = read_page(site, "<p>Studiengebühren: EU 1.500 € / Drittstaaten 12.000 €</p>", FEE)

    assert read == [{"fee": "EU: 1.500 €; Drittstaaten: 12.000 €"}]


@pytest.mark.parametrize("subject", ["Insurance", "Housing and Accommodation", "Events Management"])
def test_a_word_in_the_courses_own_name_is_not_held_against_its_fee(site, subject):
    page = f"<h2>MSc {subject}</h2><p>MSc {subject} fee: £18,000</p><p>Insurance fee: £400</p>"

    assert read_page(site, page, FEE, name=f"MSc {subject}") == [{"fee": "£18,000"}]


def test_two_values_that_are_equally_likely_are_offered_and_neither_is_drafted(site):
    show(site, COURSES, "<h2>Hull</h2><p>Fee: £{fee}</p><h2>York</h2><p>Fee: £{home}</p>")

    detection = detect(site)

    [question] = [each for each in detection.learnt.questions if each.field == "fee"]
    assert "# Check: fee is left out" in detection.text
    assert "fee" not in read_with(detection.text)[0]
    values = [option.examples[0].value for option in question.options]
    place = values.index(f"£{COURSES[0].home_fee:,}")
    examples = question.options[place].examples
    assert [example.course for example in examples] == [COURSES[0].name, COURSES[4].name]
    assert examples[0].quote == f"York › Fee › £{COURSES[0].home_fee:,}"
    chosen = detect(site, fee=place + 1)
    assert [row["fee"] for row in read_with(chosen.text)] == [f"£{course.home_fee:,}" for course in COURSES]


def test_text_that_every_page_has_with_no_label_is_not_about_the_course(site):
    show(site, COURSES, "<p>Our courses are taught at our Riverside campus.</p><p>{years} years</p><p>Mode: Online</p>")

    first = read_with(detect(site).text)[0]

    assert first == {"name": COURSES[0].name, "duration": f"{COURSES[0].years} years", "study_mode": "Online"}


def test_the_teams_own_fields_are_found_by_their_kind_and_label(site):
    show(
        site,
        COURSES,
        "<p>Level: {level}</p><h2>How to apply</h2><p>Applications open on 1 October 2030 and close on {day} June "
        "2031.</p><p>You need TOEFL 90, or IELTS {ielts} with no part below 5.5.</p>"
        "<h2>Scholarships</h2><p>Deadline: 1 March 2031</p>",
    )

    for course, row in zip(COURSES, read_with(detect(site).text), strict=True):
        deadline = f"{course.day} June 2031"
        assert row == {"name": course.name, "level": course.level, "deadline": deadline, "ielts": course.ielts}


def test_under_never_gives_a_side_charge_where_the_fee_is_missing(site):
    page = "<h2>International</h2><p>Deposit: £2,000</p>"

    assert read_page(site, page, "{fee: {find: fee, under: International}}") == [{}]


@pytest.mark.parametrize(
    ("field", "page"),
    [
        ("intake", "<p>Building work on the new library starts in March 2031.</p>"),
        ("intake", "<p>The second semester begins in February.</p>"),
        ("campus", "<p>Parking is available at the Quayside Campus.</p>"),
        ("campus", "<ul><li>Virtual Campus Tour</li></ul>"),
        ("campus", "<h2>Location</h2><p>Get Directions</p>"),
        ("campus", "<p>Location: Curie Hall 214</p>"),
        ("study_mode", "<p>Lecture recordings are available online.</p>"),
        ("duration", "<p>A 3-week field course on the coast.</p>"),
        ("duration", "<p>Applicants need a four-year degree.</p>"),
        ("duration", "<h2>Entry requirements</h2><p>A three-year bachelor degree</p>"),
    ],
)
def test_what_a_page_says_of_something_else_is_not_read(site, field, page):
    [row] = read_page(site, page, f"{{{field}: {{find: {field}}}}}")

    assert field not in row


def test_a_home_fee_is_not_read_alone_where_the_international_one_is_in_doubt(site):
    [row] = read_page(site, "<h2>Fees</h2><p>Home: £9,000</p><p>International: £19,900 before any award</p>", FEE)

    assert "fee" not in row


@pytest.mark.parametrize("others", ["All other students", "Third-country nationals", "Int"])
def test_the_fee_for_everyone_else_is_kept_beside_the_home_fee(site, others):
    [row] = read_page(site, f"<h2>Fees</h2><table><tr><td>Home<td>£9,000<tr><td>{others}<td>£19,900</table>", FEE)

    assert "£9,000" in row["fee"]
    assert "£19,900" in row["fee"]


@pytest.mark.parametrize(
    ("field", "page", "value"),
    [
        ("intake", "<ul><li>1 year</li><li>September start</li></ul>", "September"),
        ("intake", "<p>Apply by 30 June 2031 to start in September 2031.</p>", "September 2031"),
        ("intake", "<p>The next cohort will commence on Monday 6 October 2031.</p>", "6 October 2031"),
        ("intake", "<p>Course dates: 15 September 2031 - 18 June 2032</p>", "15 September 2031"),
        ("study_mode", "<p>Available full-time (1 year) and part-time (2 years)</p>", "full-time; part-time"),
        ("ielts", "<p>For managers with 5 years of experience and IELTS 6.0.</p>", "6.0"),
        ("intake", "<p><span><img alt=Length> 1 year</span><span><img alt=Intake> February</span></p>", "February"),
        ("fee", "<h2>Cost of attendance</h2><table><tr><td>Tuition<td>$900<tr><td>Books<td>$100</table>", "$900"),
        ("campus", "<button aria-expanded=false>Location</button><div hidden><p>Quayside</p></div>", "Quayside"),
    ],
)
def test_a_value_is_read_without_its_neighbours_and_with_its_alternatives(site, field, page, value):
    assert read_page(site, page, f"{{{field}: {{find: {field}}}}}") == [{field: value}]


@pytest.mark.parametrize(
    "words", ["You need a 2:1 and IELTS with 5.5 in each part and 6.5 overall.", "IELTS: 6.0 in all bands, overall 6.5"]
)
def test_an_english_score_is_the_overall_one(site, words):
    assert read_page(site, f"<p>{words}</p>", "{ielts: {find: ielts}}") == [{"ielts": "6.5"}]


def test_a_draft_leaves_out_an_aside_with_figures_of_its_own(site):
    show(site, COURSES, "<dl><dt>Next intake<dd>August 2031 (applications close 31 January 2031)</dl>")

    assert read_with(detect(site).text)[0]["intake"] == "August 2031"
