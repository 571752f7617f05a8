"""Made-up course pages, each a kind of layout. `find` must read exactly these facts, and no others."""

import json

import pytest

from tests.support.course_layouts import MORE_LAYOUTS
from tests.support.courses import meanings, read_page

FACTS = ("intake", "campus", "study_mode", "duration", "fee")
BOTH = "Home: £9,500; International: £21,000"
MENU = "<nav><a href=/fees>Fees</a><a href=/campus>Campus</a><a href=/online>Online</a></nav>"
FOOTER = "<div class=footer><h4>Location</h4><p>College Road, Hull</p></div>"

DATA = {
    "title": "NAME",
    "duration": {"value": 18, "unit": "month"},
    "startDates": ["2027-09-20T00:00:00Z", "2028-01-10T00:00:00Z"],
    "applicationStart": "2026-10-01",
    "locations": [{"id": 4, "name": "Hull"}],
    "studyMode": "Part-time",
    "fees": [
        {"type": "domestic", "amount": 9500, "currency": "GBP", "period": "year"},
        {"type": "international", "amount": 21000, "currency": "GBP", "period": "year"},
        {"type": "deposit", "amount": 2000, "currency": "GBP"},
    ],
    "related": [{"title": "MA Film", "duration": "3 years", "fee": "£1,000"}],
}

LAYOUTS = {
    "audience by mode": (
        """<h2>Fees for 2027/28</h2><table><tr><td></td><th>Full-time</th><th>Part-time</th></tr>
        <tr><th>Home</th><td>£9,500</td><td>£4,750</td></tr><tr><th>Overseas</th><td>£21,000</td><td>n/a</td></tr>
        </table>""",
        {
            "fee": "Home Full-time: £9,500 (2027/28); Home Part-time: £4,750 (2027/28); "
            "Overseas Full-time: £21,000 (2027/28)"
        },
    ),
    "stacked headings": (
        """<table><tr><th rowspan=2>Year<th colspan=2>Annual tuition fee (£)</tr><tr><th>UK<th>International</tr>
        <tr><td>2027/28<td>9,500<td>21,000</tr></table>""",
        {"fee": "UK: £9,500 per year (2027/28); International: £21,000 per year (2027/28)"},
    ),
    "title rows": (
        """<h2>Tuition fees</h2><table><tr><td colspan=2>Home students</tr><tr><td>Per year<td>£9,500</tr>
        <tr><td colspan=2>International students</tr><tr><td>Per year<td>£21,000</tr>
        <tr><td>Deposit<td>£2,000</tr><tr><td>Field trips<td>£300</tr></table>""",
        {"fee": "Home: £9,500 per year; International: £21,000 per year"},
    ),
    "aria tabs": (
        """<div role=tablist><button role=tab aria-controls=a>Home</button>
        <button role=tab aria-controls=b>International</button></div>
        <div id=a role=tabpanel><h3>Tuition fee</h3><p>£9,500</p></div>
        <div id=b role=tabpanel hidden><h3>Tuition fee</h3><p>£21,000</p></div>""",
        {"fee": BOTH},
    ),
    "tabs by place": (
        """<h2>Fees</h2><ul><li>Home students<li>International students</ul>
        <div><div class=box>£9,500</div><div class=box>£21,000</div></div>""",
        {"fee": BOTH},
    ),
    "classes": (
        "<p>Tuition: <span class=fee-home>£9,500</span></p><p class=fee-international>£21,000</p>",
        {"fee": BOTH},
    ),
    "captions under figures": (
        """<h2>Fees and funding</h2><div><div><h3>£9,500</h3><p>Home students</p></div>
        <div><h3>£21,000</h3><p>International students</p></div></div>
        <h3>Scholarships</h3><p>International: £5,000</p>""",
        {"fee": BOTH},
    ),
    "accordion": (
        """<h2>Tuition fees</h2><details><summary>Home</summary><p>£9,500</p><p>per year</p></details>
        <h3><button aria-expanded=false>International</button></h3><div class=collapse><p>£21,000 per year</p></div>
        <h2>Living costs</h2><p>£1,100 per month</p>""",
        {"fee": "Home: £9,500 per year; International: £21,000 per year"},
    ),
    "a stated price for one audience": (
        """<script type=application/ld+json>{"@type": "Course", "offers": {"price": 9500}}</script>
        <dl><dt>Home fee<dd>£9,500<dt>International fee<dd>£21,000<dt>Bench fee<dd>£700</dl>""",
        {"fee": BOTH},
    ),
    "fees in sentences": (
        """<h2>Fees</h2><p>The tuition fee for UK students is £9,500 per year. The tuition fee for international
        students is £21,000 per year. A deposit of £2,000 is due in June.</p>""",
        {"fee": "UK: £9,500 per year; International: £21,000 per year"},
    ),
    "options as columns": (
        """<table><tr><td><th>Full-time<th>Part-time</tr><tr><th>Duration<td>1 year<td>2 years</tr>
        <tr><th>Start date<td>September 2027<td>September 2027</tr><tr><th>Fee<td>£9,500<td>£4,750</tr></table>""",
        {
            "duration": "Full-time: 1 year; Part-time: 2 years",
            "study_mode": "Full-time, Part-time",
            "intake": "September 2027",
            "fee": "Full-time: £9,500; Part-time: £4,750",
        },
    ),
    "options as rows": (
        """<table><thead><tr><th>Award<th>Mode<th>Duration<th>Starts<th>Apply by<th>Campus</thead>
        <tr><td>MSc<td>Full-time<td>1 year<td>September<td>30 June<td>Hull</tr>
        <tr><td>MSc<td>Part-time<td>2 years<td>January<td>30 October<td>York</tr></table>""",
        {
            "duration": "MSc Full-time: 1 year; MSc Part-time: 2 years",
            "study_mode": "Full-time; Part-time",
            "intake": "September; January",
            "campus": "Hull; York",
        },
    ),
    "units in the label": (
        "<dl><dt>Duration (years)<dd>2<dt>Annual fee <small>(AUD)</small><dd>41,000</dl>",
        {"duration": "2 years", "fee": "AUD 41,000 per year"},
    ),
    "a mode inside the duration": (
        "<div><h4>Duration</h4><p>1 year full-time, 2 years part-time</p><a class=btn href=/apply>Apply</a></div>",
        {"duration": "1 year full-time, 2 years part-time", "study_mode": "full-time, part-time"},
    ),
    "data for a script": (
        f"<div id=app></div><script id=data type=application/json>{json.dumps({'props': {'course': DATA}})}</script>",
        {
            "duration": "18 months",
            "intake": "2027-09-20; 2028-01-10",
            "campus": "Hull",
            "study_mode": "Part-time",
            "fee": "Domestic: GBP 9500 per year; International: GBP 21000 per year",
        },
    ),
    "an opening sentence": (
        """<p>This two-year, part-time programme starts in September and January. It is taught at our Riverside
        campus. Applications open in October. Graduates may proceed to a three-year doctoral programme.</p>""",
        {
            "duration": "two-year, part-time",
            "study_mode": "part-time",
            "intake": "September and January",
            "campus": "Riverside campus",
        },
    ),
    "icons": (
        "<ul><li><i></i>12 months<li><i></i>Full-time<li>Starts September 2027<li>Dock Street Campus</ul>",
        {
            "duration": "12 months",
            "study_mode": "Full-time",
            "intake": "September 2027",
            "campus": "Dock Street Campus",
        },
    ),
    "a comparison": (
        """<h2>Compare programmes</h2><table><tr><td><th>Executive MBA<th>NAME</tr>
        <tr><th>Tuition<td>£50,000<td>£21,000</tr><tr><th>Length<td>2 years<td>1 year</tr></table>""",
        {"fee": "£21,000", "duration": "1 year"},
    ),
    "only other courses": (
        """<p>About light.</p><div><h3><a href=/film>MA Film</a></h3><p>Duration: 2 years</p><p>Fee: £8,000</p></div>
        <h2>You may also like</h2><div><h3>Lasers</h3><p>Start date: May 2027</p><p>Location: York</p></div>""",
        {},
    ),
    "only traps": (
        """<p>Video duration: 2:30</p><p>Apply online for the course. The average salary is £40,000.</p>
        <h2>Entry requirements</h2><p>A three-year degree in physics.</p><h3>Work experience</h3><p>2 years</p>
        <h2>Costs</h2><p>Books: £200</p><p>Application fee: £50</p><h2>Our campus</h2><p>Green and quiet</p>""",
        {},
    ),
    "neighbours": (
        """<div><h3>Location</h3><p>Hull</p><button>Show map</button><p>UCAS code: F300</p></div>
        <div><b>Start date</b><p>September 2027</p><p>Deadline: 30 June 2027</p></div>
        <div><span>Fee</span><span><del>£22,000</del> £21,000<sup>1</sup></span><a href=/aid>Funding</a></div>""",
        {"campus": "Hull", "intake": "September 2027", "fee": "£21,000"},
    ),
    "German": (
        """<dl><dt>Regelstudienzeit<dd>4 Semester<dt>Studienbeginn<dd>Wintersemester<dt>Studienform<dd>Vollzeit
        <dt>Studiengebühren<dd>1.500 € pro Semester<dt>Standort<dd>Köln</dl>""",
        {
            "duration": "4 Semester",
            "intake": "Wintersemester",
            "study_mode": "Vollzeit",
            "fee": "1.500 € pro Semester",
            "campus": "Köln",
        },
    ),
    "a fee for several years, or the least of several": (
        "<div><h4>Tuition for 3 years</h4><p>£55,500</p></div><div><h4>Part-time fees from</h4><p>£4,000</p></div>",
        {"fee": "£55,500 for 3 years; Part-time: from £4,000"},
    ),
    "a menu of campuses": (
        "<h4>Campuses</h4><ul><li><a href=/a>Hull</a><li><a href=/b>York</a></ul><p>Start here</p><p>May we help?</p>",
        {},
    ),
    **MORE_LAYOUTS,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_find_reads_what_the_page_states(site, layout):
    body, expected = LAYOUTS[layout]
    page = f"{MENU}<main><h1>NAME</h1>{body}</main>{FOOTER}".replace("NAME", "MSc Chemistry")
    fields = json.dumps({field: {"find": field, "join": "; "} for field in FACTS})
    [read] = read_page(site, page, fields)
    assert meanings(read) == meanings(expected), read
