import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.pages import stated_courses, value_on


def fact(html, *labels):
    return value_on(f"<html><body><h1>MSc Optics</h1>{html}</body></html>", label=labels)


@pytest.mark.parametrize(
    "html",
    [
        "<table><tr><th>Duration</th><td>1 year</td></tr><tr><th>Fee</th><td>£9</td></tr></table>",
        "<table><tr><td><b>Duration:</b></td><td>1 year</td><td>Fee</td><td>£9</td></tr></table>",
        "<table><tr><th>Award</th><th>Duration</th></tr><tr><td>MSc</td><td>1 year</td></tr></table>",
        "<table><thead><tr><td>Duration</td><td>Fee</td></tr></thead><tr><td>1 year</td><td>£9</td></tr></table>",
        "<dl><dt>Duration</dt><dd>1 year</dd><dt>Fee</dt><dd>£9</dd></dl>",
        "<dl><div><dt><svg><title>clock</title></svg> DURATION</dt><dd>1\u00a0year</dd></div></dl>",
        "<ul><li>Duration: 1 year</li><li>Fee: £9</li></ul>",
        "<p><strong>Duration:</strong> 1 year<br><strong>Fee:</strong> £9</p>",
        "<p><strong>Duration</strong>: 1 year <strong>Fee</strong>: £9</p>",
        "<p><strong>Duration</strong><br>1 year<br><strong>Fee</strong><br>£9</p>",
        "<p>Fee: £9<br>Duration: 1 year<br>Campus: Leeds</p>",
        "<p>Fee: £9 | Duration: 1 year | Campus: Leeds</p>",
        "<div><h3>Duration</h3><p>1 year</p><p><a href='/dates'>Term dates</a></p><h3>Fee</h3><p>£9</p></div>",
        "<div><div class='t'><b>Duration</b>\u200d</div><div class='t'><p>1 year</p><p>See key dates</p></div></div>",
        "<div><span class='k'>Duration(s)</span><span>1 year</span><span class='k'>Fee</span><span>£9</span></div>",
        "<div><i class='icon'></i>Duration<span>1 year</span></div>",
        "<div>Duration：1 year</div>",
        "<nav><p>Duration</p><p>Menu</p></nav><p>Duration: 1 year</p><aside><p>Duration: 3 years</p></aside>",
    ],
)
def test_a_fact_is_found_by_its_label(html):
    assert fact(html, "Duration") == "1 year"


@pytest.mark.parametrize(
    "html",
    [
        "<ul><li><a href='/fees'>Fees</a></li><li><a href='/apply'>Apply</a></li></ul>",
        "<ul><li>Fees</li><li>Modules</li></ul>",
        "<div><button>Fees</button><button>Modules</button></div>",
        "<form><label>Fees</label><select><option>Under £9,000</option></select></form>",
        "<table><tr><td>Fees</td><td><select><option>Under £9,000</option></select></td></tr></table>",
        "<dl><dt>Fees</dt><dd></dd><dt>Duration</dt><dd>1 year</dd></dl>",
        "<p><b>Fees:</b> <b>Duration:</b> 1 year</p>",
        "<p><b>Fees:</b><br><b>Duration:</b> 1 year</p>",
        "<h2>Fees</h2><h2>Modules</h2><p>Optics 1</p>",
        "<h2>Fees</h2><p>We charge for each unit of study, as set out in your letter of offer.</p>",
        "<p>Application fee: £50</p>",
        "<p>There are no extra <b>fees</b> for this course</p>",
        "<!-- Fees: £9 --><script>Fees: 9</script><footer><p>Fees: £9</p></footer>",
    ],
)
def test_a_label_with_no_value_of_its_own_gives_nothing(html):
    assert fact(html, "Fees") == ""


@pytest.mark.parametrize(
    "html",
    [
        "<h3>Tuition fees</h3><p>UK: £9</p><p>Overseas: £20</p><h3>Funding</h3><p>£5</p>",
        "<dl><dt>Tuition fee</dt><dd>UK: £9</dd><dd>Overseas: £20</dd></dl>",
        "<div><b>Tuition fee</b><ul><li>UK: £9</li><li>Overseas: £20</li></ul></div>",
        "<table><tr><td></td><th>UK</th><th>Overseas</th></tr><tr><th>Tuition fee</th><td>£9</td><td>£20</td></table>",
        "<table><tr><th></th><th>Tuition fee</th><tr><th>UK</th><td>£9</td><tr><th>Overseas</th><td>£20</td></table>",
    ],
)
def test_several_values_keep_what_tells_them_apart(html):
    assert fact(html, "Tuition fee") == "UK: £9; Overseas: £20"


@pytest.mark.parametrize(
    ("html", "value"),
    [
        ("<div><span class=k>Based at</span><span class=v>Quayside</span></div>", "Quayside"),
        ("<ul><li><span>Taught by</span> <span>Staff</span><li><span>Based at</span> <span>Hull</span></ul>", "Hull"),
        ("<h2>Facts</h2><table><tr><th>Fee<td>£9<tr><th>Based at<td><a href=/hull>Hull</a></table>", "Hull"),
        ("<h4>Based at</h4><h6>Hull:</h6><ul><li>Quayside</li></ul>", "Hull: Quayside"),
        (
            "<div><p class=k>Based at<p class=v>Hull<p class=v>York<p class=k>Duration<p class=v>1 year</div>",
            "Hull; York",
        ),
    ],
)
def test_a_label_reads_its_whole_value_and_no_more(html, value):
    assert fact(html, "Based at") == value


def test_words_that_close_a_line_of_fees_stay_with_them():
    fees = "£9,000 per year (£75 per credit) for home and overseas students"

    assert fact(f"<dl><dt>Tuition fee<dd>{fees}</dl>", "Tuition fee") == fees


def test_a_fee_with_the_same_label_is_kept_though_only_another_says_whose_it_is():
    html = "<div><p>Fee 2031: £9,000</p></div><div class=overseas><p>Fee 2031: £20,000</p></div>"

    assert fact(html, "Fee") == "£9,000 (2031); Overseas: £20,000 (2031)"


def test_labels_are_tried_in_the_order_given():
    assert fact("<p>Fee (UK): £9</p><p>Fee (overseas): £20</p>", "Cost", "Fee (overseas)", "Fee (UK)") == "£20"


def test_a_fact_in_one_card_is_never_taken_from_the_next():
    assert value_on("<div><b>Fee</b></div><div>£9</div>", item="div", label="Fee") == ""


TAGS = st.sampled_from(["div", "p", "b", "a", "td", "th", "tr", "table", "dt", "dd", "h2", "li", "br"])
SOUP = st.lists(TAGS.map("<{}>".format) | TAGS.map("</{}>".format) | st.sampled_from(["Fee", ":", "£9", "<!---->"]))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(SOUP)
def test_a_value_holds_only_text_from_the_page(parts):
    assert fact("".join(parts), "Fee").count("£9") <= parts.count("£9")


WORDS = st.sampled_from(["Fee", "Duration", "Home", "Overseas", ":", " ", "£9 ", "2 years ", "<td rowspan=2>", "<h1>"])


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(TAGS.map("<{}>".format) | TAGS.map("</{}>".format) | WORDS, min_size=8, max_size=40))
def test_any_markup_gives_a_fact_that_it_holds_or_none(parts):
    page = "".join(parts)
    found = {field: value_on(page, find=field) for field in ("fee", "duration", "intake", "study_mode", "campus")}
    assert not (found["intake"] or found["study_mode"] or found["campus"])
    assert not found["duration"] or "2 years " in parts
    assert "£" not in found["fee"] or "£9 " in parts


OPTICS = {
    "@type": "Course",
    "name": "MSc Optics &amp; Lasers",
    "timeRequired": "P1Y6M",
    "offers": {"@type": "Offer", "price": 18000, "priceCurrency": "GBP", "category": "Paid"},
    "coursePrerequisites": {"@type": "Course", "name": "BSc Physics"},
    "hasCourseInstance": [
        {"name": "Autumn", "startDate": "2027-09-20T09:00:00Z", "courseMode": "onsite", "location": "Leeds"},
        {"courseSchedule": {"startDate": "2028-01-10", "duration": "PT2H"}, "offers": {"price": 0}},
    ],
}


def script(text):
    return f'<script type="application/ld+json">{text}</script>'


def test_each_instance_of_a_course_is_one_listing():
    shared = {"name": "MSc Optics & Lasers", "duration": "1 year 6 months"}
    assert stated_courses(OPTICS) == [
        {**shared, "intake": "2027-09-20", "study_mode": "onsite", "campus": "Leeds", "fee": "GBP 18000"},
        {**shared, "intake": "2028-01-10", "fee": "0"},
    ]


@pytest.mark.parametrize("wrap", ["{}", "//<![CDATA[\n{}\n//]]>", "<!-- {} -->", "[{}]"])
def test_a_broken_script_does_not_hide_a_good_one(wrap):
    page = script("{oops") + script("[" * 5000) + script(wrap.format(json.dumps(OPTICS)))
    assert stated_courses(page) == stated_courses(OPTICS)


def test_things_named_by_id_are_followed_and_counted_once():
    graph = [
        {"@type": ["schema:Course"], "name": "MA Film", "hasCourseInstance": {"@id": "#autumn"}},
        {"@type": "CourseInstance", "@id": "#autumn", "name": "Autumn", "location": {"@id": "#hull"}},
        {"@type": "Place", "@id": "#hull", "address": {"addressLocality": "Hull"}},
        {"@type": "Organization", "@id": "", "name": "Northfield"},
    ]
    assert stated_courses({"@graph": graph}) == [{"name": "MA Film", "campus": "Hull"}]


def test_microdata_is_read_like_json_ld():
    page = """
        <body itemscope itemtype="https://schema.org/WebPage"><div itemscope itemtype="https://schema.org/Course">
        <p itemprop="provider" itemscope itemtype="https://schema.org/Organization"><b itemprop="name">Hull</b></p>
        <h1 itemprop="name">MA Film</h1>
        <p itemprop="hasCourseInstance" itemscope><time itemprop="startDate" datetime="2027-09-20">Autumn</time></p>
    """
    assert stated_courses(page) == [{"name": "MA Film", "intake": "2027-09-20"}]


KEYS = st.sampled_from(["@type", "@id", "name", "offers", "price", "location", "address", "hasCourseInstance"])
ANY_JSON = st.recursive(
    st.sampled_from([None, True, 7, "", "Course"]), lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner)
)


@pytest.mark.slow
@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.dictionaries(KEYS, ANY_JSON))
def test_values_of_the_wrong_shape_give_text_or_nothing(thing):
    for course in stated_courses(thing | {"@type": "Course"}):
        assert all(isinstance(value, str) and value for value in course.values())


@pytest.mark.parametrize(
    "inner", ['<div itemscope itemprop="about hasPart" itemtype="Thing">', '<div itemprop="about">a ']
)
def test_microdata_nested_without_end_still_gives_its_course(inner):
    course = '<div itemscope itemtype="https://schema.org/Course"><b itemprop="name">MSc Optics</b>'
    assert stated_courses(course + inner * 1500) == [{"name": "MSc Optics"}]
