"""Only a course's own page gives it values."""

import pytest

from tests.support.scraping import SIMPLE, UNREAD, failure, names, scrape
from tests.support.site import Reply, course_list

DETAIL = "detail: {fields: {fee: .price}}"
OTHERS = {"MA Glass Making": "£11,000", "MSc Soil Science and Policy": "£12,000"}
COURSE, LINK = "MSc Soil Science", "/course/msc-soil-science"
CARD = '<h2>More</h2><div><a href="/course/weekend">Pottery weekend</a><p class="price">£90</p></div>'


def page(heading, body='<p class="price">£15,000</p>', title="Northfield", head=""):
    return f"<html><head><title>{title}</title>{head}</head><body><h1>{heading}</h1>{body}</body></html>"


def moved(to):
    return Reply(status=301, headers={"Location": to})


@pytest.fixture
def fee(site):
    """Scrapes the site, and gives the course's fee, or its note. The other courses must be unharmed."""
    site["/courses"] = course_list([*OTHERS, COURSE])
    for name, price in OTHERS.items():
        site["/course/" + name.lower().replace(" ", "-")] = page(name, f'<p class="price">{price}</p>')

    def read():
        *others, course = scrape(site, SIMPLE, DETAIL).listings
        assert {each.name: each.value("fee") for each in others} == OTHERS
        return course.value("fee") or course.note

    return read


@pytest.mark.parametrize(
    "served",
    [
        page("Soil Science"),
        page("Soil Science (MSc) | 2031 entry"),
        page("Master of Science in Soil Science"),
        page("MSc Soil and Land Science"),
        page("MSc Pedology"),
        page("Get to know the ground", title=f"{COURSE} - Northfield"),
        page("Study with us", f'<h2>{COURSE}</h2><p class="price">£15,000</p>'),
        page(COURSE, title="MA Glass Making"),
        page("Soil Science", '<p class="price">£15,000</p><div><a href="/course/x">MA Other Things</a> £15,000</div>'),
        '<p class="price">£15,000</p>',
    ],
)
def test_an_honest_page_keeps_its_values_however_it_is_headed(site, fee, served):
    site[LINK] = served
    assert fee() == "£15,000"


@pytest.mark.parametrize(
    "served",
    [
        page("Hmm, nothing grows here", CARD),
        page("Ups! Tu nic nie ma"),
        page("お探しのページは移動しました"),
        page("Hmm, nothing grows here", CARD, title=COURSE),
        page(f"Treffer für {COURSE}", CARD),
        page("Bitte anmelden", '<form><input type="password"></form><p class="price">£5</p>'),
        page("Nothing here", title="School of Science"),
        CARD,
        page("MA Glass Making"),
        page("MSc Soil Science and Policy"),
    ],
)
def test_any_other_page_gives_none(site, fee, served):
    site[LINK] = served
    assert fee() == UNREAD


@pytest.mark.parametrize(
    ("heading", "expected"),
    [
        (COURSE, "£15,000"),
        ("MSc Applied Soil Science", "£15,000"),
        ("MSc Marine Science", UNREAD),
        ("BSc Soil Science", UNREAD),
        ("Science", UNREAD),
    ],
)
def test_after_a_redirect_the_page_must_have_the_whole_subject(site, fee, heading, expected):
    site[LINK], site["/new"] = moved("/new"), page(heading)
    assert fee() == expected


def test_a_redirect_to_a_listed_course_gives_nothing_and_says_so(site, fee):
    site[LINK] = moved("/course/msc-soil-science-and-policy")
    assert fee() == UNREAD
    assert "another course, “MSc Soil Science and Policy”" in scrape(site, SIMPLE, DETAIL).warnings[0]


def test_a_site_whose_pages_never_use_the_listed_names_is_still_read(site):
    welsh = {"BA History": "Hanes", "BA Music": "Cerddoriaeth", "BA Law": "Y Gyfraith", "BA Drama": "Drama"}
    site["/courses"] = course_list({"name": name, "url": f"/{number}"} for number, name in enumerate(welsh))
    for number, heading in enumerate(welsh.values()):
        site[f"/{number}"], site[f"/cy/{heading[0]}"] = moved(f"/cy/{heading[0]}"), page(heading)
    assert {listing.value("fee") for listing in scrape(site, SIMPLE, DETAIL).listings} == {"£15,000"}


def test_a_stock_page_is_known_even_when_most_courses_lead_to_it(site):
    site["/courses"] = course_list({"name": f"BA Subject {number}", "url": f"/{number}"} for number in range(6))
    site.pages |= {f"/{number}": page("Kaputt") for number in range(6)} | {"/0": page("BA Subject 0")}
    assert [listing.note for listing in scrape(site, SIMPLE, DETAIL).listings] == ["", *[UNREAD] * 5]


def test_a_stock_page_does_not_become_a_course_where_pages_give_the_names(site, fee):
    site[LINK] = page("Hmm, nothing grows here", CARD)
    found = scrape(site, "item: li.course\nfields: {url: a}\ndetail: {fields: {name: h1, fee: .price}}")
    assert [listing.name or listing.note for listing in found.listings] == [*OTHERS, UNREAD]


def test_nor_does_a_redirect_give_one_course_the_link_of_another(site, fee):
    site[LINK] = moved("/course/ma-glass-making")
    found = scrape(site, "item: li.course\nfields: {url: a}\ndetail: {fields: {name: h1, fee: .price}}")
    assert [listing.name or listing.note for listing in found.listings] == [*OTHERS, UNREAD]


def test_a_copy_of_a_neighbours_page_gives_nothing_though_it_shares_a_word(site):
    site["/courses"] = course_list(["MSc Food Science", COURSE])
    site["/course/msc-food-science"] = site[LINK] = page("Food Science")
    assert [listing.note for listing in scrape(site, SIMPLE, DETAIL).listings] == ["", UNREAD]


def test_a_json_reply_about_another_course_gives_nothing(site):
    site["/courses"] = course_list(["BA Art", "BA Law"])
    site["/course/ba-art"] = site["/course/ba-law"] = {"course": {"title": "BA Art", "fee": "£9"}}
    found = scrape(site, SIMPLE, "detail: {kind: json, fields: {fee: course.fee}}")
    assert [listing.value("fee") or listing.note for listing in found.listings] == ["£9", UNREAD]


@pytest.mark.parametrize(
    "stub",
    [
        page(COURSE, "", head='<meta http-equiv="refresh" content="0; url=/new">'),
        page("Moved", "", head="""<META CONTENT="5;URL='../new'" HTTP-EQUIV=Refresh>"""),
        Reply("Moved", headers={"Refresh": "0;/new"}),
    ],
)
def test_a_refresh_is_followed_like_a_redirect(site, fee, stub):
    site[LINK], site["/new"] = stub, page(COURSE)
    assert fee() == "£15,000"


@pytest.mark.parametrize(
    "head",
    [
        '<meta http-equiv="refresh" content="1200; url=/logout">',
        '<meta http-equiv="refresh" content="5">',
        f'<meta http-equiv="refresh" content="5; url={LINK}">',
        '<noscript><meta http-equiv="refresh" content="0; url=/no-scripts"></noscript>',
        '<!-- <meta http-equiv="refresh" content="0; url=/old"> -->',
    ],
)
def test_a_refresh_that_moves_no_visitor_is_not(site, fee, head):
    site[LINK] = page(COURSE, head=head)
    assert fee() == "£15,000"


def test_a_list_may_move_by_a_refresh_but_not_to_another_site_or_in_a_circle(site, elsewhere):
    def refreshing_to(address):
        site["/courses"] = f'<meta http-equiv="refresh" content="0;url={address}">'
        return scrape(site, SIMPLE)

    site["/new"], site["/back"] = course_list(["BA Art"]), moved("/courses")
    assert names(refreshing_to("/new")) == ["BA Art"]
    assert "redirects more than" in failure(refreshing_to("/back"))
    assert "is on another site" in failure(refreshing_to(elsewhere.url()))
    assert elsewhere.requests == []
