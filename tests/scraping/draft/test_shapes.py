"""Learning and repair on sites with an index, or a "load more" button."""

import pytest

from tests.support.courses import learn
from tests.support.courses import repair as repair_file
from tests.support.scraping import names, new_scraper, sources_in

SUBJECTS = {"A": ["Acting", "Animation"], "B": ["Biology", "Brewing"], "C": ["Chemistry", "Classics"]}
LISTS = {
    letter: [f"{award} {subject}" for subject in subjects for award in ("BA", "MA")]
    for letter, subjects in SUBJECTS.items()
}
ALL = [name for some in LISTS.values() for name in some]


def cards(courses):
    return "".join(f"<div class=course><h3>{name}</h3></div>" for name in courses)


def repair(urls, settings):
    text = f"name: northfield\nurl: {urls}\ndelay: 0\nitem: li.old\nfields: {{name: b}}\n{settings}"
    return repair_file(text, [{"name": name} for name in ALL])


def read(learnt):
    return names(new_scraper().scrape(sources_in(learnt.text)[0]))


def show_letters(site):
    letters = "<p class=letters>" + "".join(f"<a href=/{letter}>{letter}</a>" for letter in LISTS) + "</p>"
    site["/courses"] = f"<main><h1>Courses</h1>{letters}</main>"
    for letter, courses in LISTS.items():
        site[f"/{letter}"] = f"<main><h1>Courses</h1>{letters}{cards(courses)}</main>"


def test_an_index_is_learnt_with_all_its_lists(site):
    show_letters(site)
    learnt = learn(site, [{"name": name} for name in ALL], "/courses")
    assert "The site lists 12 of them" in learnt.text
    assert read(learnt) == ALL


def test_a_repair_finds_a_redesigned_index(site):
    show_letters(site)
    assert read(repair(site.url("/courses"), "index: .old a")) == ALL


def test_a_repair_makes_one_index_of_an_address_for_each_letter(site):
    show_letters(site)
    learnt = repair([site.url(f"/{letter}") for letter in LISTS], "")
    site.requests.clear()
    assert read(learnt) == ALL
    assert len(site.paths) <= 4


@pytest.mark.slow
def test_a_repair_finds_a_redesigned_button(site, chromium):
    script = f"this.insertAdjacentHTML('beforebegin', '{cards(ALL[8:])}'); this.remove()"
    site["/courses"] = f'<main>{cards(ALL[:8])}<button class=new onclick="{script}">Load more</button></main>'
    learnt = repair(site.url("/courses"), "browser: true\nload_more: .old")
    assert "load_more: button.new" in learnt.text
    assert "The site lists 12 of them" in learnt.text
