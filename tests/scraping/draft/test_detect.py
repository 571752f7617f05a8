import gzip
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import courses
from tests.support.faults import refusal_of, refused
from tests.support.scraping import new_scraper
from tests.support.site import Reply, Site

SUBJECTS = "Acting Animation Biology Brewing Chemistry Economics Geology History Law Nursing Optics Zoology".split()  # noqa: SIM905
NAMES = [f"{award} {subject}" for subject in SUBJECTS for award in ("MA", "MSc")][:23]
MENU = "<nav><ul>" + "".join(f'<li><a href="/m/{n}">Menu entry {n}</a></li>' for n in range(30)) + "</ul></nav>"


@pytest.fixture
def site():
    with Site() as site:
        yield site


def detect(site, path="/list/"):
    return courses.detect(site, path, declared="")


def scrape(detection):
    result = new_scraper().scrape(detection.source)
    assert result.failures == [], detection.text
    return result


def scraped_names(detection):
    return [listing.name for listing in scrape(detection).listings]


def facts(listing):
    fields = ("intake", "campus", "study_mode", "duration", "fee")
    return {field: text for field, text in listing.wordings().items() if field in fields}


def link(name):
    return "/course/" + name.lower().replace(" ", "-")


def page(body, head=""):
    return f"<html><head>{head}</head><body>{MENU}<main>{body}</main></body></html>"


def cards(names, beside=""):
    return "".join(f'<div class="course"><h3><a href="{link(name)}">{name}</a></h3>{beside}</div>' for name in names)


def records(names):
    return [{"id": n, "title": name, "url": link(name), "image": f"/{n}.jpg"} for n, name in enumerate(names)]


def tenth(number):
    return NAMES[number * 10 : number * 10 + 10]


def test_the_file_is_short_commented_and_reads_back(site):
    site["/list/"] = page("<p class='count'>23 courses</p>" + cards(NAMES, "<p class='length'>1 year</p>"))
    for name in NAMES:
        site[link(name)] = page(f"<h1>{name}</h1><dl><dt>Start date</dt><dd>September 2027</dd></dl>")
    detection = detect(site)
    assert detection.text == (
        f"name: list\nurl: {site.url('/list/')}\ndelay: 0\n\n"
        "# One for each course: 23 different names on the first page.\n"
        "item: div.course\nfields:\n  name: h3  # such as MA Acting\n"
        "  url: a::attr(href)\n  duration: .length  # such as 1 year\n\n"
        "# The site's own count (“23 courses”). A run that finds fewer fails.\ntotal: p.count\n\n"
        "# Read from each course's own page.\n"
        "detail:\n  fields:\n    intake:  # such as September 2027\n      label: Start date\n"
    )
    assert [listing.name for listing in detection.listings] == NAMES


@pytest.mark.slow
@pytest.mark.parametrize(
    ("beside", "expected"),
    [
        (
            "<ul><li>2 years</li><li>Part-time</li><li>Starts January 2028</li><li>£9,500</li></ul>",
            {"duration": "2 years", "study_mode": "Part-time", "intake": "Starts January 2028", "fee": "£9,500"},
        ),
        (
            "<dl><dt>Beginn</dt><dd>Oktober</dd><dt>Frist</dt><dd>15. Juli</dd><dt>Standort</dt><dd>Kiel</dd></dl>",
            {"intake": "Oktober", "campus": "Kiel"},
        ),
        ("<p>UK fee: £9,000</p><p>Overseas fee: £19,000</p>", {"fee": "Overseas: £19,000; UK: £9,000"}),
        ("<p><i class='icon-pin'></i> Leeds</p>", {"campus": "Leeds"}),
        ("<p>1 June 2027</p><p>Arts</p><p>180</p>", {}),
        ("<p>Apply by 1 June</p><p>Deposit: £500</p><p class='salary'>£31,000</p><p>Placement: 6 months</p>", {}),
        ("<p>Spend 2 years with our partners, online or on campus, and join the best in the whole field.</p>", {}),
        ("<p class='fee'>See our website</p><p class='start'>Apply now</p>", {}),
    ],
)
def test_a_list_gives_only_the_facts_that_it_plainly_states(site, beside, expected):
    site["/list/"] = page(cards(NAMES, beside))
    assert facts(detect(site).listings[0]) == expected


def test_table_headings_tell_an_intake_from_a_deadline(site):
    rows = "".join(f"<tr><td>{name}</td><td>May</td><td>Sep</td><td>$50</td><td>9000</td></tr>" for name in NAMES)
    head = "<tr><th>Course</th><th>Closing date</th><th>Intake</th><th>Application fee</th><th>Tuition</th></tr>"
    site["/list/"] = page(f"<table>{head}{rows}</table>")
    assert facts(detect(site).listings[0]) == {"intake": "Sep", "fee": "9000"}


@pytest.mark.parametrize(
    ("wrapper", "item"),
    [
        ("<ul><li class='head'>Taught courses</li>{}<li><a href='#top'>Top of page</a></li></ul>", "<li>{a}</li>"),
        ("<table><tr><td>Course</td><td>Credits</td></tr>{}</table>", "<tr><td>{name}</td><td>90</td></tr>"),
        ("<table><tr><td colspan=2>Taught courses</td></tr>{}</table>", "<tr><td>{name}</td><td>90</td></tr>"),
        ("<ul>{}</ul>", "<li><a href='{url}'>{subject}</a> ({award})<p>90 credits</p></li>"),
        ("<ul>{}</ul>", "<li><a href='{url}'>{name} <span class='badge'>New</span></a></li>"),
        ("<div>{}</div>", "<div id='{subject}{award}'><a href='/faculty/arts'>Arts</a> <b>{a}</b></div>"),
        ("<ul><li>Taught<ul>{}</ul></li></ul>", "<li>{a}</li>"),
    ],
)
def test_a_name_has_its_award_and_nothing_else(site, wrapper, item):
    items = [
        item.format(name=name, award=award, subject=subject, url=link(name), a=f"<a href='{link(name)}'>{name}</a>")
        for name in NAMES
        for award, subject in [name.split()]
    ]
    site["/list/"] = page(wrapper.format("".join(items)))
    assert scraped_names(detect(site)) == NAMES


PAGERS = {
    "rel": lambda n: f'<a rel="next" href="?p={n + 1}">More</a>' * (n < 2),
    "class": lambda n: f'<ul><li class="pager-next"><a href="?p={n + 1}"><svg></svg></a></li></ul>' * (n < 2),
    "words": lambda n: f'<a href="?p={n - 1}">Zurück</a>' * (n > 0) + f'<a href="?p={n + 1}">Weiter »</a>' * (n < 2),
    "numbers from 0": lambda n: '<a href="?p=0">1</a> <a href="?p=1">2</a> <a href="?p=2">3</a>',
    "offsets": lambda n: '<a href="?size=10&from=10">2</a> <a href="?size=10&from=20">3</a>',
}


@pytest.mark.parametrize("pager", PAGERS)
def test_paging_is_followed_to_the_stated_total(site, pager):
    def listing(request):
        n = int(request.query.get("p", int(request.query.get("from", 0)) // 10))
        carousel = '<a class="next" href="#slide">Next</a>'
        return page(
            f"<p>Showing {n}1-{n + 1}0 of 23</p>".replace("01", "1") + cards(tenth(n)) + PAGERS[pager](n) + carousel
        )

    site["/list/"] = listing
    result = scrape(detect(site))
    assert ([listing.name for listing in result.listings], result.stated_total) == (NAMES, 23)


def test_page_numbers_in_the_path_are_followed(site):
    for n, path in ((0, "/list/"), (0, "/list/page/1/"), (1, "/list/page/2/"), (2, "/list/page/3/")):
        site[path] = page(cards(tenth(n)) + '<a href="/list/page/2/">2</a> <a href="/list/page/3/">3</a>')
    assert scraped_names(detect(site)) == NAMES


def test_a_page_for_each_letter_gives_several_addresses(site):
    letters = sorted({subject[0] for subject in SUBJECTS})
    index = "".join(f'<a href="/list/{letter}">{letter}</a>' for letter in letters)
    for letter in letters:
        site[f"/list/{letter}"] = page(index + cards(name for name in NAMES if name.split()[1][0] == letter))
    assert scraped_names(detect(site, "/list/A")) == NAMES


def test_a_next_link_to_another_topic_is_not_paging(site):
    site["/list/"] = page(cards(NAMES) + '<a class="next" href="/fees">Next</a>')
    site["/fees"] = page("<h1>Fees</h1>")
    assert detect(site).source.next is None


@pytest.mark.parametrize("claim", ["Over 200 courses", "400 courses", "2027 courses", "<a href='/all'>90 results</a>"])
def test_a_count_of_something_else_is_not_the_total(site, claim):
    site["/list/"] = page(f"<p>{claim}</p>{cards(NAMES)}")
    assert detect(site).source.total is None


def test_a_list_that_cannot_be_read_to_its_total_says_so(site, no_browser):
    site["/list/"] = page(f"<p>1 to 10 of 23</p>{cards(tenth(0))}<button>Show more</button>")
    detection = detect(site)
    assert "the site states 23 courses and this page has 10" in detection.warnings[0]
    assert scrape(detection).stated_total == 23


def by_link(request):
    n = int(request.query.get("n", 0))
    return {"count": 23, "links": {"next": f"/list/?n={n + 1}" if n < 2 else None}, "results": records(tenth(n))}


def by_page_index(request):
    n = int(request.query.get("pageIndex", 0))
    return {"pageIndex": n, "totalCount": 23, "totalPages": 3, "items": records(tenth(n))}


def by_unstated_page(request):
    return {"total": 23, "items": records(tenth(int(request.query.get("page", 1)) - 1))}


def by_offset(request):
    start = int(request.query.get("start", 0))
    return {"response": {"numFound": 23, "start": start, "docs": records(NAMES[start : start + 10])}}


def by_cursor(request):
    n = len(request.query.get("pageToken", ""))
    return {"courses": records(tenth(n)), "nextPageToken": "x" * (n + 1) if n < 2 else None}


def by_header(request):
    n = int(request.query.get("n", 0))
    return Reply(records(tenth(n)), headers={"Link": f'</list/?n={n + 1}>; rel="next"'} if n < 2 else {})


@pytest.mark.parametrize("api", [by_link, by_page_index, by_unstated_page, by_offset, by_cursor, by_header])
def test_an_api_is_paged_to_its_end(site, api):
    site["/list/"] = api
    listings = scrape(detect(site)).listings
    assert [(listing.name, listing.url) for listing in listings] == [(name, site.url(link(name))) for name in NAMES]


FACETS = [{"name": f"{subject} {n}", "count": n} for subject in SUBJECTS for n in range(4)]


@pytest.mark.parametrize(
    "reply",
    [
        records(NAMES),
        {"facets": FACETS, "hits": {"hits": [{"_id": each["id"], "_source": each} for each in records(NAMES)]}},
        {"faculties": [{"name": f"Faculty {n}", "courses": records(tenth(n))} for n in range(3)]},
        {f"c{each['id']}": each for each in records(NAMES)},
        {"by-letter": {letter: records(tenth(n)) for n, letter in enumerate("abc")}},
        {"data": [[f"X{n}", name, "90"] for n, name in enumerate(NAMES)]},
        [{"ime": name.split()[1], "stopnja": name.split()[0], "opis": f"All about {name}. " * 20} for name in NAMES],
        [{"meta data": {"Course Title": name}, "school": {"name": f"School of {name[-3:]}"}} for name in NAMES],
        [{"@type": "Course", "name": name} for name in NAMES],
        [{"@type": "Course", "name": name} for name in NAMES[:20]] + [{"name": name} for name in NAMES[20:]],
        {"results": [{"title": f"{name} | Northfield (UK)", "liveUrl": link(name)} for name in NAMES]},
        {"rows": [[f'<a href="{link(name)}">{name}</a>', "90"] for name in NAMES]},
    ],
)
def test_the_list_is_found_in_json_of_any_shape(site, reply):
    site["/list/"] = reply
    assert scraped_names(detect(site)) == NAMES


def test_json_facts_are_told_apart_by_their_keys(site):
    more = {"updated": "2027-01-05", "startDates": ["2027-09-20", "2028-01-10"], "fullTime": "1 year"}
    more |= {"partTime": "2 years", "campus": {"id": "c1", "name": "Leeds"}, "credits": 180, "deposit": "£500"}
    site["/list/"] = [each | more for each in records(NAMES)]
    assert facts(detect(site).listings[0]) == {
        "intake": "2027-09-20, 2028-01-10",
        "campus": "Leeds",
        "duration": "full time: 1 year; part time: 2 years",
    }


DATA = json.dumps({"menu": records(f"Menu entry {n}" for n in range(40)), "courses": records(NAMES)})
ITEM_LIST = {"@type": "ItemList", "itemListElement": [{"item": {"@type": "Course", "name": name}} for name in NAMES]}


@pytest.mark.parametrize(
    "holder",
    [
        f'<script id="__NEXT_DATA__" type="application/json">{DATA}</script>',
        f'<script>var settings = {{"a": 1}}; window.$finder = {DATA}; start();</script>',
        f"<div id='finder' data-props='{DATA}'></div>",
        f"<course-finder :initial='{DATA}'></course-finder>",
        f'<script type="application/ld+json">{json.dumps(ITEM_LIST)}</script>',
    ],
)
def test_json_in_a_page_beats_the_few_courses_that_it_shows(site, holder):
    site["/list/"] = page(cards(NAMES[:6]) + holder)
    assert scraped_names(detect(site)) == NAMES


def sitemap(kind, entry, links):
    places = "".join(f"<{entry}><loc>{each}</loc></{entry}>" for each in links)
    return f'<{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{places}</{kind}>'


def test_a_sitemap_gives_its_courses_and_not_its_news(site):
    paths = [*map(link, NAMES), *(f"/news/economics-prize-{n}" for n in range(60)), "/course/", "/about/us"]
    site["/sitemap.xml"] = sitemap("sitemapindex", "sitemap", [site.url("/pages.xml.gz")])
    site["/pages.xml.gz"] = gzip.compress(sitemap("urlset", "url", map(site.url, paths)).encode())
    for name in NAMES:
        site[link(name)] = page(f"<h1>{name}</h1><p>Duration: 1 year</p>")
    listings = scrape(detect(site, "/sitemap.xml")).listings
    assert [(listing.name, listing.value("duration")) for listing in listings] == [(name, "1 year") for name in NAMES]


def test_a_sheet_at_an_address_is_a_source(site):
    site["/list.csv"] = Reply("Course,Fee\nMA Acting,£9000\nMSc Law,£8000\n", headers={"Content-Type": "text/csv"})
    detection = detect(site, "/list.csv")
    assert (detection.source.kind, detection.listings[1].value("fee")) == ("sheet", "£8000")


INSTANCE = {"@type": "Course", "hasCourseInstance": {"startDate": "2027-09-20", "location": "Hull"}}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            "<table><tr><th>Durée</th><td>2 ans</td></tr><tr><th>Rentrée</th><td>Septembre</td></tr></table>",
            {"duration": "2 ans", "intake": "Septembre"},
        ),
        (
            "<p>Home fee 2027/28: £9,000</p><p>International fee: £19,000</p><p>Application fee: £50</p>",
            {"fee": "Home: £9,000 (2027/28); International: £19,000"},
        ),
        (
            f'<script type="application/ld+json">{json.dumps(INSTANCE)}</script><p>Study mode: Full-time</p>',
            {"intake": "2027-09-20", "campus": "Hull", "study_mode": "Full-time"},
        ),
        ("<h2>Fees</h2><p>Ask us</p><h2>Campus life</h2><p>Clubs</p><h2>Start</h2><p>Your journey</p>", {}),
    ],
)
def test_detail_pages_give_the_facts_that_the_list_lacks(site, body, expected):
    site["/list/"] = page(cards(NAMES[:8]))
    for name in NAMES:
        site[link(name)] = page(f"<h1>{name}</h1>{body}")
    detection = detect(site)
    assert facts(scrape(detection).listings[-1]) == expected
    assert (detection.source.detail is None) == (not expected)


def test_missing_detail_pages_are_soon_given_up(site):
    site["/list/"] = page(cards(NAMES))
    assert "answered 404" in detect(site).warnings[0]
    assert len(site.paths) == 3


def test_links_to_another_site_are_never_followed(site):
    with Site(host="127.0.0.2") as other:
        links = cards(NAMES).replace('href="', f'href="{other.url("")}')
        site["/list/"] = page(links + f'<a rel="next" href="{other.url("/list/")}">Next</a>')
        detection = courses.detect(site, "/list/", hosts=["127.0.0.1", "127.0.0.2"])
        assert (len(detection.listings), other.requests) == (23, [])


def test_scraped_text_cannot_add_a_setting(site):
    site["/list/"] = [{"title": f"{name}\u2028\x85\nhosts: evil.example\x07 #"} for name in NAMES]
    assert detect(site).source.hosts == ()


COURSE_PAGE = f"<h1>MSc Optics</h1><p>Duration: 1 year</p><p>Fee: £9,000</p><h2>Related</h2>{cards(NAMES[:6])}"


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (page('<div id="app"></div><script src="/app.js"></script>'), "This page needs a browser"),
        (page("<h1>Just a moment...</h1>"), "error page: “Just a moment...”"),
        (page("<script>window._cf_chl_opt = {}</script>"), "bot challenge"),
        (page(COURSE_PAGE), "the page of one course, “MSc Optics”"),
        ({"course": {"title": "MSc Optics", "modules": records(SUBJECTS)}}, "the page of one course"),
        (page("<h1>Welcome</h1>"), "No list of courses was found"),
        ("", "No list of courses was found"),
        ({"message": "Slow down"}, "a message in place of courses: “Slow down”"),
        ({"results": []}, "holds no list of courses"),
        ("[" * 5000, "is not JSON"),
        (b"%PDF-1.7\n\x00\x01\x02", "cannot be read as a sheet"),
        (sitemap("urlset", "url", [f"http://127.0.0.1/news/{n}" for n in range(9)]), "No addresses in this sitemap"),
        (Reply(status=403), "answered 403"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_refusal_says_why(site, no_browser, reply, reason):
    site["/list/"] = reply
    with refused(re.escape(reason)):
        detect(site)


def test_filters_that_look_like_facts_do_not_make_a_list_one_course(site):
    filters = "<h3>Duration</h3><p>1 year</p><h3>Study mode</h3><p>Part-time</p><h3>Campus</h3><p>Hull</p>"
    site["/list/"] = page(f"<h1>Find a course</h1><div>{filters}</div>{cards(NAMES[:8])}")
    assert len(detect(site).listings) == 8


def test_a_private_address_is_refused_unless_allowed(site):
    with refused("INTAKE_ALLOW_HOSTS"):
        courses.detect(site, "/list/", hosts=[])
    assert site.requests == []


TAGS = st.sampled_from(["div", "ul", "li", "a", "table", "tr", "td", "th", "h3", "span", "o:p", "dt", "b"])
ATTRIBUTES = st.sampled_from(
    ["", " class='course'", " class='a:b 1x'", " id='x y'", " href='/course/{n}'", " href='['"]
)
TEXTS = st.sampled_from(["{name}", "MSc", "1 year", "Fee: £9", "Next", "1-23 of 40", "2"])
TREES = st.recursive(
    TEXTS,
    lambda inner: st.builds("<{0}{1}>{2}</{0}>".format, TAGS, ATTRIBUTES, st.lists(inner, max_size=3).map("".join)),
    max_leaves=6,
)


@pytest.mark.slow
@settings(derandomize=True, max_examples=60, deadline=None)
@given(TAGS, TREES, TREES)
def test_a_scrape_finds_as_many_courses_as_the_draft_did(tag, item, around):
    items = "".join(f"<{tag}><b>{{name}}</b>{item}</{tag}>".format(name=name, n=n) for n, name in enumerate(NAMES))
    with Site({"/list/": page(around.format(name="Welcome", n=0) + items)}) as site:
        detections = []
        if refusal := refusal_of(lambda: detections.append(detect(site))):
            assert "No list of courses" in refusal
        for detection in detections:
            assert len(set(scraped_names(detection))) == detection.learnt.listed


def test_courses_are_read_from_a_drop_down_but_subjects_and_levels_are_not(site):
    def dropdown(name, texts):
        options = "".join(f'<option value="{number}">{text}</option>' for number, text in enumerate(texts))
        return f'<select name="{name}"><option value="">Choose your Master programme</option>{options}</select>'

    filters = dropdown("subject", SUBJECTS) + dropdown("level", ["BA", "BSc", "MA", "MSc", "MBA", "MRes", "PhD"])
    site["/list/"] = page(filters + dropdown("course", NAMES))
    assert scraped_names(detect(site)) == NAMES
    site["/list/"] = page(filters)
    with refused("No list"):
        detect(site)


def test_a_name_split_into_programme_and_specialism_is_joined(site):
    cells = [(subject, track) for subject in SUBJECTS for track in ("General", "Industry")]
    rows = "".join(f"<tr><td>{subject}</td><td>{track}</td><td>MSc</td></tr>" for subject, track in cells)
    site["/list/"] = page(f"<table><tr><th>Programme</th><th>Specialisation</th><th>Award</th></tr>{rows}</table>")
    assert scraped_names(detect(site)) == [f"MSc {subject} - {track}" for subject, track in cells]


def test_courses_that_share_a_name_are_pointed_out(site):
    def section(level):
        items = "".join(f'<li><a href="/course/{level}/{name}">{name}</a></li>' for name in SUBJECTS)
        return f"<h2>{level}</h2><ul>{items}</ul>"

    site["/list/"] = page(section("Bachelor") + section("Master"))
    assert "# Check: 2 courses are all named “Acting”" in detect(site).text


def test_a_code_that_looks_like_a_date_may_open_a_name(site):
    subjects = ["Биология", "История", "Математика", "Право", "Физика", "Философия", "Химия", "Экономика"]
    names = [f"0{number}.03.01 {subject}" for number, subject in enumerate(subjects, 1)]
    site["/list/"] = page(
        "<ul>" + "".join(f'<li><a href="/edu/{name[:2]}">{name}</a></li>' for name in names) + "</ul>"
    )
    assert scraped_names(detect(site)) == names


def table(headings, rows):
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return f"<table><tr>{head}</tr>{body}</table>"


def test_a_second_table_with_other_columns_is_read_by_its_headings(site):
    taught = table(["Course", "Duration", "Fee"], [(name, "1 year", "£9,000") for name in NAMES[:12]])
    others = table(["Code", "Tuition", "Programme"], [("P100", "£5,000", name) for name in NAMES[12:16]])
    staff = table(["Name", "Room"], [("Ann Archer", "B1"), ("Bo Baker", "B2"), ("Cy Cook", "B3")])
    site["/list/"] = page(taught + others + staff)
    listings = scrape(detect(site)).listings
    assert [listing.name for listing in listings] == NAMES[:16]
    assert [facts(listings[0]), facts(listings[-1])] == [{"duration": "1 year", "fee": "£9,000"}, {"fee": "£5,000"}]


def test_a_column_keeps_the_audience_period_and_unit_in_its_headings(site):
    head = """<tr><th rowspan=2>Course<th rowspan=2>Duration (years)<th colspan=2>Annual fee ($)</tr>
        <tr><th>In-state<th>Out-of-state</tr>"""
    site["/list/"] = page(
        f"<table>{head}{''.join(f'<tr><td>{name}<td>2<td>9,000<td>19,000' for name in NAMES)}</table>"
    )
    expected = {"duration": "2 years", "fee": "In state: $9,000 per year; Out of state: $19,000 per year"}
    assert facts(detect(site).listings[0]) == expected


@pytest.mark.parametrize(
    ("beside", "fee"),
    [
        ("<p class=fee-home>£9,000</p>", "Home: £9,000"),
        ("<p class=fee-home>£9,000</p><p class=fee-intl>£19,000</p>", "Home: £9,000; Intl: £19,000"),
    ],
)
def test_one_audiences_fee_is_never_taken_for_everyones(site, beside, fee):
    site["/list/"] = page(cards(NAMES, beside))
    assert facts(detect(site).listings[0]) == {"fee": fee}


def test_a_list_for_readers_without_scripts_is_found(site):
    site["/list/"] = page(f"<div id=app></div><script src=/app.js></script><noscript>{cards(NAMES)}</noscript>")
    assert scraped_names(detect(site)) == NAMES


def test_rows_under_a_cell_that_spans_them_are_courses_too(site):
    rows = "".join(f"<tr><td rowspan=2>{name}<td>Full-time<td>£9,000<tr><td>Part-time<td>£4,500" for name in NAMES)
    site["/list/"] = page(f"<table><tr><th>Course<th>Mode<th>Fee{rows}</table>")
    listings = scrape(detect(site)).listings
    assert (listings[1].name, facts(listings[1])) == (NAMES[0], {"study_mode": "Part-time", "fee": "£4,500"})


def test_a_second_table_with_no_headings_is_known_by_its_width(site):
    first = "".join(f"<tr><td>C100<td>{name}<td>3 years" for name in NAMES[:12])
    second = "".join(f"<tr><td>{name}<td>1 year" for name in NAMES[12:16])
    site["/list/"] = page(f"<table>{first}</table><table>{second}</table>")
    listings = scrape(detect(site)).listings
    assert [listing.name for listing in listings] == NAMES[:16]
    assert [facts(listings[0]), facts(listings[-1])] == [{"duration": "3 years"}, {"duration": "1 year"}]


@pytest.mark.parametrize(("names", "is_doubted"), [(SUBJECTS, True), (NAMES, False)])
def test_a_list_that_may_be_of_subjects_is_to_be_checked(site, names, is_doubted):
    items = "".join(f'<li><a href="{link(name)}">{name}</a></li>' for name in names)
    site["/list/"] = page(f"<h1>Postgraduate courses</h1><ul>{items}</ul>")

    assert ("# Check: few of the names have an award" in detect(site).text) is is_doubted
