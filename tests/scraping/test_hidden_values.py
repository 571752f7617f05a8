"""A value that a site hides is not read, unless the source reads data that the site has never shown."""

import pytest

from tests.support.scraping import SIMPLE, Pages, names, new_scraper, scrape, source_at
from tests.support.site import course_list

HIDDEN = "style='display: none'"
WARNING = "The fee went unread where the site hides it from visitors."
SELECTORS = [".fee", ".fee::text", "'.fee ::text'", "{select: .fee, pattern: '£.*'}", "{find: fee, under: [.fee]}"]
BY_WORDS = ["{label: Tuition fee}", "{find: fee}", "{find: fee, under: [Tuition fee]}"]


def fact(attributes=""):
    return f"<dl {attributes}><dt>Tuition fee</dt><dd class=fee>£9,000</dd></dl>"


@pytest.fixture(params=["list", "detail pages"])
def read(request, site):
    """Publishes a course with each piece of markup, and gives the fees that the same scraper then reads."""
    scraper = new_scraper(Pages())

    def read(way, *facts):
        courses = {f"MSc Optics {number}": each for number, each in enumerate(facts)}
        if request.param == "list":
            site["/courses"] = "".join(f"<section><h3>{name}</h3>{each}</section>" for name, each in courses.items())
            settings = f"item: section\nfields: {{name: h3, fee: {way}}}"
        else:
            site["/courses"] = course_list({"name": name, "url": f"/{name[-1]}"} for name in courses)
            for name, each in courses.items():
                site[f"/{name[-1]}"] = f"<h1>{name}</h1>{each}"
            settings = f"{SIMPLE}detail: {{fields: {{fee: {way}}}}}"
        result = scraper.scrape(source_at(site.url("/courses"), settings), with_quotes=True)
        assert names(result) == list(courses)
        assert all(listing.wordings().keys() <= {"name", "url", "fee"} for listing in result.listings)
        assert all(quotes.keys() <= {"name", "fee"} for quotes in result.quotes.values())
        read.warnings = result.warnings
        return [listing.value("fee") for listing in result.listings]

    return read


@pytest.mark.parametrize("way", BY_WORDS)
def test_words_never_find_a_hidden_fee(read, way):
    assert read(way, fact(HIDDEN)) == [""]
    assert read(way, fact("role=tabpanel hidden")) == ["£9,000"]


@pytest.mark.parametrize("way", SELECTORS)
def test_a_fee_is_unread_where_it_is_hidden_if_another_course_shows_its_own(read, way):
    assert read(way, fact(), fact(HIDDEN)) == ["£9,000", ""]
    assert read.warnings == [WARNING]


@pytest.mark.parametrize("way", SELECTORS)
def test_a_fee_that_was_shown_is_unread_for_as_long_as_it_is_hidden(read, way):
    runs = [read(way, fact(attributes)) for attributes in ("", HIDDEN, HIDDEN, "")]
    assert runs == [["£9,000"], [""], [""], ["£9,000"]]


@pytest.mark.parametrize("way", SELECTORS)
def test_data_that_is_always_hidden_is_read(read, way):
    assert [read(way, fact(HIDDEN), "", fact(HIDDEN)) for _ in range(2)] == [["£9,000", "", "£9,000"]] * 2
    assert not read.warnings


def test_an_xpath_function_reads_hidden_text_whatever_was_shown(read):
    assert read("'string(.//dd)'", fact(), fact(HIDDEN)) == ["£9,000", "£9,000"]


def test_a_distant_box_hides_a_fee(read):
    assert read(".fee", fact(), f"<div hidden>{'<div>' * 12}{fact()}{'</div>' * 13}") == ["£9,000", ""]


def test_an_elements_own_text_leaves_out_an_old_fee(read):
    old = "<del><p class=fee>£7,000</p></del><p class=fee hidden><b></b>£8,000</p>"
    assert read(".fee::text", old + fact()) == ["£9,000"]


@pytest.mark.parametrize("fields", ["{name: .name, fee: .fee}", "{name: {label: Course}, fee: {label: Tuition fee}}"])
@pytest.mark.parametrize("item", ["<li hidden>{}</li>", "<li><div hidden>{}</div></li>"])
def test_a_course_that_waits_for_a_script_is_read_whole(site, fields, item):
    law, art = (f"<dl><dt>Course</dt><dd class=name>{name}</dd></dl>{fact()}" for name in ("MSc Law", "MA Art"))
    site["/courses"] = f"<ul><li>{law}</li>{item.format(art)}</ul>"
    result = scrape(site, f"item: li\nfields: {fields}")
    assert [(each.name, each.value("fee")) for each in result.listings] == [("MSc Law", "£9,000"), ("MA Art", "£9,000")]


@pytest.mark.parametrize("name", [".name", ".name::text", "{label: Course}"])
def test_a_hidden_name_keeps_its_course(site, name):
    item = "<li><dl {}><dt>Course</dt><dd class=name>{}</dd></dl><p>Apply today</p></li>"
    site["/courses"] = f"<ul>{item.format('', 'MSc Law')}{item.format(HIDDEN, 'MA Art')}</ul>"
    assert names(scrape(site, f"item: li\nfields: {{name: {name}}}")) == ["MSc Law", "MA Art"]


@pytest.mark.parametrize("way", BY_WORDS)
def test_a_page_that_is_hidden_whole_until_it_has_loaded_is_read(site, way):
    site["/courses"] = course_list(["MSc Law"])
    site["/course/msc-law"] = f"<p>Loading</p><div id=app {HIDDEN}><h1>MSc Law</h1>{fact()}</div>"
    [listing] = scrape(site, SIMPLE, f"detail: {{fields: {{fee: {way}}}}}").listings
    assert listing.value("fee") == "£9,000"


def test_a_course_that_the_list_hides_loses_a_fee_that_its_own_page_hides(site):
    site["/courses"] = "<li><a href=/law>MSc Law</a></li><li><div hidden><a href=/art>MA Art</a></div></li>"
    site["/law"], site["/art"] = f"<h1>MSc Law</h1>{fact()}", f"<h1>MA Art</h1>{fact(HIDDEN)}"
    result = scrape(site, "item: li\nfields: {name: a, url: a}\ndetail: {fields: {fee: .fee}}")
    assert [(each.name, each.value("fee")) for each in result.listings] == [("MSc Law", "£9,000"), ("MA Art", "")]


def test_a_hidden_band_gives_no_fee(site):
    site["/courses"] = "<li><h3>MSc Law</h3><p>Band 1</p></li><li><h3>MA Art</h3><p hidden>Band 2</p></li>"
    site["/fees"] = "<table><tr><th>Band<th>Fee<tr><td>Band 1<td>£9,000<tr><td>Band 2<td>£8,000</table>"
    lookups = f"lookups: [{{url: '{site.url('/fees')}', fields: [fee], by: fee_band}}]"
    result = scrape(site, "item: li\nfields: {name: h3, fee_band: p}", lookups)
    assert [each.value("fee") for each in result.listings] == ["£9,000", ""]


@pytest.mark.parametrize("way", ["{first: [.offer, .fee]}", "[.offer, .fee]"])
def test_an_empty_hidden_box_costs_a_shown_fee_nothing(read, way):
    assert read(way, fact(), "<p class=offer hidden></p>" + fact()) == ["£9,000", "£9,000"]
    assert not read.warnings


def test_a_hidden_fee_is_not_carried_down(site):
    cells = ["<b>£9,000</b>", "", "<b hidden>£8,000</b>", "", "<b>£7,000</b>", ""]
    site["/courses"] = "".join(f"<li><h3>MSc Optics {at}</h3>{cell}</li>" for at, cell in enumerate(cells))
    result = scrape(site, "item: li\nfields: {name: h3, fee: {select: b, carry: true}}")
    assert [each.value("fee") for each in result.listings] == ["£9,000", "£9,000", "", "", "£7,000", "£7,000"]
