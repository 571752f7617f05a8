"""What learning refuses to conclude, and how it treats the site."""

import random
from dataclasses import replace

import pytest

from tests.support.courses import DECLARED, FIELDS, fill, learn, listings_of, make_courses, script, show
from tests.support.courses import repair as repair_file
from tests.support.faults import refused
from tests.support.scraping import new_scraper, sources_in
from tests.support.site import Reply

COURSES = make_courses()
OLD = """\
# Ask the registry before changing this.
name: northfield
url: {url}
owner: U0OWNER  # Until June
every: 7 days
delay: 0
headers: {{Accept-Language: en}}
synonyms:
  mgmt: management
item: li.course
fields: {{name: h3, url: "a::attr(href)", campus: {{value: Leeds}}}}
detail: {{fields: {{fee: .fee}}}}
"""


def known(*fields, courses=COURSES):
    return [course.listing(fields) for course in courses]


def read(learnt):
    return new_scraper().scrape(sources_in(learnt.text, DECLARED)[0]).listings


def repair(site, path="/courses/", url=""):
    return repair_file(OLD.format(url=site.url(path)), known("fee"), url)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_amounts_that_have_nothing_to_do_with_the_known_fees_are_never_taken(site, seed):
    rng = random.Random(seed)
    show(
        site, COURSES, lambda _: "".join(f"<p class='p{n}'>Fee: £{rng.randrange(15_000, 29_000):,}</p>" for n in "abc")
    )

    learnt = learn(site, known("fee"))

    assert "# Left out: fee, because" in learnt.text
    assert not any(listing.value("fee") for listing in read(learnt))


def test_a_catalogue_that_is_wholly_a_year_old_still_says_whose_fee_it_tracks(site):
    show(site, COURSES, "<p>Home: £{home}</p><p>Overseas: £{fee}</p>")

    learnt = learn(site, known("fee", courses=[course.last_year() for course in COURSES]))

    assert "agrees with 0 of 16, and 16 more look a year on" in learnt.text
    assert FIELDS["fee"].as_cell(read(learnt)[0].value("fee")) == COURSES[0].fee


def test_old_fees_do_not_choose_between_two_that_are_both_a_little_higher(site):
    show(site, COURSES, lambda course: f"<p id='a'>£{course.fee}</p><p id='b'>£{course.fee * 105 // 100}</p>")

    [fee] = learn(site, known("fee", courses=[course.last_year() for course in COURSES])).fields

    assert "could be this year's" in fee.left_out


def test_words_that_every_page_has_are_not_a_courses_value(site):
    show(site, COURSES, "<div><div><em>Leeds</em></div></div>")
    mostly = [replace(course, campus="Leeds" if course.number % 4 else "York") for course in COURSES]

    assert learn(site, known("campus", courses=mostly)).fields[0].left_out


def test_a_page_without_the_teams_fee_gives_a_blank_and_not_another_audiences(site):
    def page(course):
        offer = {"@type": "Course", "name": course.name, "offers": {"price": course.home_fee, "priceCurrency": "GBP"}}
        fees = "<p>UK: £{home}</p>" + ("<p>International: £{fee}</p>" if course.number else "")
        return script(offer, 'type="application/ld+json"') + fill(f"<h2>Tuition fees</h2>{fees}", course)

    show(site, COURSES, page)

    first, second, *_ = read(learn(site, known("fee", courses=COURSES[1:])))
    assert (first.value("fee"), FIELDS["fee"].as_cell(second.value("fee"))) == ("", COURSES[1].fee)


def test_a_page_with_a_row_for_each_option_gives_a_listing_for_each(site):
    rows = "<tr><td>Full-time</td><td>{fee} €</td></tr><tr><td>Part-time</td><td>{half} €</td></tr>"
    show(site, COURSES, "<dl><dt>Paikka</dt><dd>{campus}</dd></dl><table><tr><th>Tapa</th><th>Hinta</th></tr>" + rows)
    listings = listings_of(
        {"name": course.name, "campus": course.campus, "study_mode": mode, "fee": str(fee)}
        for course in COURSES
        for mode, fee in (("Full-time", course.fee), ("Part-time", course.fee // 2))
    )

    found = read(learn(site, listings[8:]))

    assert len(found) == len(listings)
    assert not any(set(FIELDS.changes(ours, theirs)) - {"url"} for ours, theirs in zip(listings, found, strict=True))
    assert all(len(listing.values) == 4 for listing in found)


def test_a_name_is_put_together_as_the_catalogue_has_it(site):
    def item(course):
        award, kind, subject = course.name.split()
        return f"<li><a href='/study/{course.number}'>{subject}</a><span class='t'>{award} {kind}</span></li>"

    show(site, COURSES, item=item)

    assert [listing.name for listing in read(learn(site, known()))] == [course.name for course in COURSES]


def test_a_json_list_and_a_sitemap_are_learnt_too(site):
    show(site, COURSES, "<p class='a'>{home} €</p><p class='b'>{fee} €</p>")
    site["/api"] = {"hits": [{"title": one.name, "p": {"x": one.home_fee, "y": one.fee}} for one in COURSES]}
    for course in COURSES:
        site[f"/courses/{course.name.replace(' ', '-')}"] = site.pages[f"/study/{course.number}"]
    links = "".join(f"<url><loc>{site.url(path)}</loc></url>" for path in site.pages if "MSc" in path)
    site["/sitemap.xml"] = f"<urlset>{links}</urlset>"

    for path in ("/api", "/sitemap.xml"):
        fees = [FIELDS["fee"].as_cell(one.value("fee")) for one in read(learn(site, known("fee")[3:], path))]
        assert fees == [course.fee for course in COURSES]


def test_each_page_is_asked_for_once_and_robots_txt_is_obeyed(site):
    show(site, COURSES, "<p class='fee'>£{fee}</p>")
    site["/robots.txt"] = Reply("User-agent: *\nDisallow: /study/3", headers={"Content-Type": "text/plain"})

    assert not learn(site, known("fee")).fields[0].left_out
    assert len(site.paths) == len(set(site.paths))
    assert "/study/3" not in site.paths


def test_a_site_that_turns_us_away_is_soon_left_alone(site):
    show(site, COURSES)
    for course in COURSES:
        site[f"/study/{course.number}"] = Reply("No", 403)

    with refused("403"):
        learn(site, known("fee"))
    assert len(site.paths) <= 4


def test_scraped_text_cannot_add_a_setting_to_the_file(site):
    show(site, COURSES, "<p class='fee'>£{fee} \u2028owner: U0OTHER\x85every: 1 hour</p>")

    [source] = sources_in(learn(site, known("fee")).text, DECLARED)

    assert (source.owner, source.every) == ("", None)


def test_a_repair_changes_only_how_the_site_is_read(site):
    show(site, COURSES, "<dl><dt>Duration</dt><dd>{years} years</dd><dt>Tuition</dt><dd>£{fee}</dd></dl>")

    learnt = repair(site)

    kept = OLD.format(url=site.url("/courses/")).partition("item:")[0]
    assert kept in learnt.text
    assert set(read(learnt)[0].values) == {"url", "campus", "fee"}
    assert all(request.headers["Accept-Language"] == "en" for request in site.requests[1:17])


def test_a_list_that_has_moved_is_found_from_the_home_page(site):
    show(site, COURSES, "<p class='fee'>£{fee}</p>", at="/opinnot/kaikki/")
    site["/"] = "<html><a href='/news/'>News</a><a href='/opinnot/'>Opinnot</a></html>"
    site["/opinnot/"] = "<html><a href='/opinnot/kaikki/'>Kaikki</a></html>"

    assert repair(site, "/old/list/").moved_to == site.url("/opinnot/kaikki/")


def test_a_list_that_nothing_links_to_needs_its_address(site):
    show(site, COURSES, "<p class='fee'>£{fee}</p>", at="/hidden/")

    with refused("--url"):
        repair(site)
    assert len(read(repair(site, url=site.url("/hidden/")))) == len(COURSES)


def test_a_notice_that_every_page_holds_does_not_close_every_course(site):
    show(site, COURSES, "<dl hidden><dt>Availability</dt><dd class='status'>Applications closed</dd></dl>")
    listings = [one.with_values({"availability": "Closed"}) for one in known()[:4]] + known()[4:]

    assert not any(listing.value("availability") for listing in read(learn(site, listings)))


def test_a_repair_follows_new_paging_and_joins_lists_that_became_one(site):
    pager = "<ul>{}</ul><a rel='next' href='/courses/?page=2'>Next</a>"
    show(site, COURSES[:10], "<p class='fee'>£{fee}</p>", around=pager)
    show(site, COURSES[10:], "<p class='fee'>£{fee}</p>", at="/courses/?page=2")
    text = OLD.format(url=f"[{site.url('/courses/')}, {site.url('/more/')}]")

    learnt = repair_file(text, known("fee"))

    assert (learnt.found, len(read(learnt))) == (16, 16)


def test_names_that_the_list_shortens_are_taken_from_the_courses_pages(site):
    show(
        site,
        COURSES,
        "<p class='fee'>£{fee}</p>",
        item=lambda one: f"<li><a href='/study/{one.number}'>{one.name[4:]}</a>",
    )

    assert [listing.name for listing in read(learn(site, known("fee")))] == [course.name for course in COURSES]


def test_known_names_settle_that_a_list_in_any_language_is_one_of_courses(site):
    names = ["Akusztika", "Növénytan", "Kerámia", "Fogászat", "Erdészet", "Vízrajz", "Régészet"]
    courses = [replace(course, name=name) for course, name in zip(COURSES, names, strict=False)]
    show(site, courses, item="<dt>{name}</dt><dd>4 félév</dd>", around="<dl>{}</dl>")

    learnt = learn(site, known(courses=courses[1:]))

    assert (learnt.found, learnt.listed, learnt.doubts) == (6, 7, ())


def test_a_sheet_that_gives_another_fee_is_marked_for_checking(site):
    rows = "".join(f"{one.name},{one.home_fee}\n" for one in COURSES)
    site["/list.csv"] = Reply(f"name,fee\n{rows}", headers={"Content-Type": "text/csv"})

    assert "# Check: fee: the list's own data gives it" in learn(site, known("fee"), "/list.csv").text


def test_a_label_is_preferred_to_the_position_that_plain_detection_would_use(site):
    show(site, COURSES, item="<li><h2>{name}</h2><p>UK: £{home}</p><p>International: £{fee}</p></li>")

    [source] = sources_in(learn(site, known("fee")).text, DECLARED)

    assert source.fields.given()["fee"].label == ("International",)
