"""Each layout is learnt from a catalogue that lacks four courses, has three at last year's fees, and one wrong."""

from dataclasses import replace

import pytest

from tests.support.courses import DECLARED, FIELDS, fill, learn, make_courses, script, show
from tests.support.scraping import new_scraper, sources_in

PAGES = {
    "a table of audience by mode": (
        "fee home_fee",
        "<table><tr><th></th><th>Full-time</th><th>Part-time</th></tr><tr><th>UK</th><td>£{home}</td><td>£{homehalf}"
        "</td></tr><tr><th>International</th><td>£{fee}</td><td>£{half}</td></tr></table>",
    ),
    "a Finnish definition list": (
        "fee campus ielts",
        "<dl><dt>Kampus</dt><dd>{campus}</dd><dt>Lukuvuosimaksu</dt><dd>{fee_fr} €</dd><dt>Hakemusmaksu</dt><dd>100 €"
        "</dd><dt>Kielitaito</dt><dd>{ielts}</dd></dl>",
    ),
    "hidden tabs with the same labels": (
        "fee home_fee",
        '<div id="t-a"><h4>Maksu</h4><p>{home_de} €</p></div>'
        '<div id="t-b" hidden><h4>Maksu</h4><p>{fee_de} €</p></div>',
    ),
    "Turkish sections with no names in their markup": (
        "fee",
        "<div><h2>Yerli öğrenciler</h2><div><b>Ücret</b><span>{home_de} TL</span></div></div>"
        "<div><h2>Uluslararası öğrenciler</h2><div><b>Ücret</b><span>{fee_de} TL</span></div></div>",
    ),
    "prose": (
        "fee home_fee ielts deadline",
        "<p>Students from here pay £{home} a year, and those from abroad pay £{fee} a year (£{total} in all).</p>"
        "<p>You need IELTS {ielts} with 5.5 in each part. Applications close on {day} June 2031, so be quick.</p>",
    ),
    "one line of facts": (
        "duration campus intake level code",
        "<p class='meta'>{level} | {years} years | {campus} | Starts {month} 2031 | Code {code}</p>",
    ),
    "JSON in a script": (
        "fee home_fee ielts",
        lambda course: script(
            {
                "props": {
                    "english": {"score": float(course.ielts)},
                    "prices": [{"who": "near", "sum": course.home_fee}, {"who": "far", "sum": course.fee}][
                        :: 1 if course.number % 2 else -1
                    ],
                }
            }
        ),
    ),
    "a script that is not JSON": (
        "fee home_fee",
        "<script>track(); var course = {{ tuition: {{ resident: {home_raw}, visitor: {fee_raw} }} }};</script>",
    ),
    "a Japanese table": (
        "fee duration",
        "<table><tr><th>修業年限</th><td>{years}年</td></tr><tr><th>入学金</th><td>282,000円</td></tr>"
        "<tr><th>授業料（国内）</th><td>年額{home}円</td></tr><tr><th>授業料（留学生）</th><td>年額{fee}円</td></tr></table>",
    ),
    "icons for labels": (
        "intake ielts",
        "<ul><li><i class='icon-clock'></i>1 May 2031</li><li><i class='icon-calendar'></i>{month} 2031</li>"
        "<li><i class='icon-speech'></i>{ielts}</li></ul>",
    ),
    "attributes": ("fee home_fee", '<div class="calc" data-near="{home_raw}" data-far="{fee_raw}"></div>'),
    "a schema.org price for the other audience": (
        "fee",
        lambda course: (
            script(
                {"@type": "Course", "name": course.name, "offers": {"price": course.home_fee, "priceCurrency": "GBP"}},
                'type="application/ld+json"',
            )
            + fill("<p class='abroad'>£{fee}</p>", course)
        ),
    ),
    "two templates": (
        "fee",
        lambda course: fill(
            "<p class='hinta'>{fee_de} €</p>" if course.number % 2 else "<div id='x'><i>{fee_de} €</i></div>", course
        ),
    ),
    "columns that change places": (
        "fee",
        lambda course: fill(
            "<table><tr><td>Laji</td><td>Kotimaa</td><td>Ulkomaat</td></tr><tr><td>Päivä</td><td>{home_de}</td><td>"
            "{fee_de}</td></tr><tr><td>Ilta</td><td>{homehalf_de}</td><td>{half_de}</td></tr></table>"
            if course.number % 3
            else "<table><tr><td>Laji</td><td>Ulkomaat</td><td>Kotimaa</td></tr><tr><td>Ilta</td><td>{half_de}</td><td>"
            "{homehalf_de}</td></tr><tr><td>Päivä</td><td>{fee_de}</td><td>{home_de}</td></tr></table>",
            course,
        ),
    ),
    "a related course's fee first": (
        "fee",
        "<aside><a href='/x'>MBA</a><span class='price'>£{other}</span></aside>"
        "<section class='key'><span class='price'><span>£</span><span>{fee}</span></span></section>",
    ),
}

LISTS = {
    "cards": (
        "fee campus",
        "<div class='k'><h3><a href='{link}'>{name}</a></h3><i>{campus}</i>"
        "<span>{home} €</span><span>{fee} €</span></div>",
        "<div>{}</div>",
    ),
    "a table with Hungarian headings": (
        "fee ielts",
        "<tr><td>{name}</td><td>{home_fr}</td><td>{fee_fr}</td><td>{ielts}</td></tr>",
        "<table><tr><th>Szak</th><th>Hazai</th><th>Külföldi</th><th>Nyelv</th></tr>{}</table>",
    ),
    "a longer list of other things beside it": (
        "fee",
        "<p class='row'><b>{name}</b> <span class='v'>{fee}</span></p>",
        "<ul class='courses'>"
        + "".join(f"<li><a href='/courses/{n}'>BA History {n}</a><span>3 years</span></li>" for n in range(60))
        + "</ul><div>{}</div>",
    ),
}


def catalogue(courses, fields):
    known = [course.last_year() for course in courses[4:7]] + courses[7:-1]
    wrong = replace(courses[-1], fee=4321, campus="Hull", ielts="9", day=1, code="Z1", years=7, level="None")
    return [course.listing(fields) for course in (*known, wrong)]


def check_learning(site, courses, fields):
    learnt = learn(site, catalogue(courses, fields))
    [source] = sources_in(learnt.text, DECLARED)
    listings = new_scraper().scrape(source).listings

    assert [listing.name for listing in listings] == [course.name for course in courses], learnt.text
    for listing, course in zip(listings, courses, strict=True):
        for name in fields:
            expected, read = course.facts()[name], listing.wordings().get(name, "")
            if name == "intake":
                assert expected in read, learnt.text
            elif "fee" in name:
                assert FIELDS[name].as_cell(read) == int(expected), learnt.text
            else:
                assert FIELDS[name].match_key(read) == FIELDS[name].match_key(expected), learnt.text
    return source, learnt


@pytest.mark.slow
@pytest.mark.parametrize("layout", PAGES)
def test_facts_are_learnt_from_the_courses_pages(site, layout):
    (fields, page), courses = PAGES[layout], make_courses()
    show(site, courses, page)
    check_learning(site, courses, fields.split())


@pytest.mark.parametrize("layout", LISTS)
def test_a_list_that_has_the_facts_needs_no_other_page(site, layout):
    (fields, item, around), courses = LISTS[layout], make_courses()
    show(site, courses, item=item, around=around)
    source, _ = check_learning(site, courses, fields.split())
    assert source.detail is None
