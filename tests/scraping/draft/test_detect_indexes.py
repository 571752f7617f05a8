import pytest

from tests.support import courses as drafting
from tests.support.faults import refused
from tests.support.scraping import names, new_scraper

FACULTIES = {
    "Arts": ["Acting", "Animation", "Architecture", "History", "Music"],
    "Science": ["Biology", "Chemistry", "Geology", "Physics"],
    "Business": ["Accounting", "Economics", "Marketing"],
}
DEGREES = {
    faculty: [f"{award} {each}" for each in subjects for award in ("BA", "MA")]
    for faculty, subjects in FACULTIES.items()
}
ALL = sorted(name for some in DEGREES.values() for name in some)
SUBJECTS = sorted(name for some in FACULTIES.values() for name in some)


def page(body, title="Study with us"):
    menu = "".join(f"<li><a href=/{each}>{each}</a></li>" for each in ("About", "News", "Contact"))
    return f"<html><body><nav><ul>{menu}</ul></nav><main><h1>{title}</h1>{body}</main></body></html>"


def address(name):
    return "/course/" + name.lower().replace(" ", "-")


def cards(courses):
    return "".join(f"<div class=course><h3><a href={address(name)}>{name}</a></h3></div>" for name in courses)


def links(shape, keys=FACULTIES):
    return "".join(shape.format(key) for key in keys)


def detect(site, path="/study"):
    return drafting.detect(site, path)


def scraped(detection):
    return sorted(names(new_scraper().scrape(detection.source)))


FACULTY_LINKS = "<ul class=units>" + links("<li><a href=/in/{0}>Faculty of {0}</a></li>") + "</ul>"
INDEXES = {
    "faculties": FACULTY_LINKS,
    "bare subjects": "<ul>" + links("<li><a href=/in/{0}>{0}</a></li>") + "</ul>",
    "cards": links("<div class=tile><h2>{0}</h2><p>Study {0} with us.</p><a href=/in/{0}>View courses</a></div>"),
    "counts": "<table>" + links("<tr><td><a href=/in/{0}>{0} (8)</a></td></tr>") + "</table>",
    "several links each": links("<p><a href=/about/{0}>School of {0}</a> <a href=/in/{0}>Courses</a></p>"),
    "under featured courses": cards([some[0] for some in DEGREES.values()]) + FACULTY_LINKS,
}


@pytest.fixture
def faculties(site):
    for faculty, degrees in DEGREES.items():
        site[f"/in/{faculty}"] = page(cards(degrees), f"Faculty of {faculty}")
    site["/in/Arts"] = page(cards(DEGREES["Arts"][:8]) + "<a rel=next href=/in/Arts/2>Next</a>")
    site["/in/Arts/2"] = page(cards(DEGREES["Arts"][8:]))
    return site


@pytest.mark.parametrize("layout", INDEXES)
def test_an_index_gives_the_courses_of_all_its_lists(faculties, layout):
    faculties["/study"] = page(INDEXES[layout])
    detection = detect(faculties)
    assert len(faculties.paths) <= 8
    assert scraped(detection) == ALL


def test_paging_is_found_though_another_list_is_longer(faculties):
    faculties["/study"] = page(FACULTY_LINKS)
    faculties["/in/Arts"] = page(cards(DEGREES["Arts"][:5]) + "<a rel=next href=/in/Arts/2>Next</a>")
    faculties["/in/Arts/2"] = page(cards(DEGREES["Arts"][5:]))
    assert scraped(detect(faculties)) == ALL


@pytest.mark.parametrize("start", ["/study", "/az/A"])
def test_letters_are_an_index_from_their_own_page_or_from_the_first_letter(site, start):
    letters = "<nav class=az>" + links("<a href=/az/{0}>{0}</a>", "BCDEGHMP") + "{}</nav>"
    site["/study"] = page(letters.format("<a href=/az/A>A</a>"))
    for letter in "ABCDEGHMP":
        site[f"/az/{letter}"] = page(letters.format("") + cards(name for name in ALL if name[3] == letter))
    assert scraped(detect(site, start)) == ALL


def test_a_list_that_is_already_known_still_leads_to_the_other_letters(site):
    for letter in "ABCEGHMP":
        letters = links("<a href=/az/{0}>{0}</a>", "ABCEGHMP")
        site[f"/az/{letter}"] = page(letters + cards(name for name in ALL if name[3] == letter))
    learnt = drafting.learn(site, [{"name": name} for name in ALL], "/az/A")
    assert scraped(drafting.Detection(learnt)) == ALL


def test_the_first_range_of_letters_leads_to_the_others(site):
    paths = {"A-B": "/study", "C-G": "/c-g", "H-Z": "/h-z"}
    tabs = "<p>" + "".join(f"<a href={path}>{letters}</a>" for letters, path in paths.items()) + "</p>"
    for letters, path in paths.items():
        site[path] = page(tabs + cards(name for name in ALL if letters[0] <= name[3] <= letters[2]))
    assert scraped(detect(site)) == ALL


@pytest.mark.parametrize("shown", [ALL, DEGREES["Business"]], ids=["all courses", "one faculty's"])
def test_a_list_with_links_to_faculties_is_no_index(faculties, shown):
    faculties["/study"] = page(
        cards(shown) + "<ul>" + links("<li><a href=/in/{0}>School of {0}</a>", ["Arts", "Science"])
    )
    assert scraped(detect(faculties)) == sorted(shown)


@pytest.mark.parametrize(
    "below",
    [
        lambda name: links(
            "<li><a href=/module/{0}>{0} of " + name + "</a></li>", ["History", "Design", "Law", "Data"]
        ),
        lambda name: "".join(f"<li><a href={address(each)}>BA {each}</a></li>" for each in SUBJECTS if each != name),
    ],
    ids=["modules", "related courses"],
)
def test_courses_without_awards_are_no_index_of_what_their_pages_list(site, below):
    site["/study"] = page(cards(SUBJECTS))
    for name in SUBJECTS:
        site[address(name)] = page(f"<ul class=courses>{below(name)}</ul>", name)
    assert scraped(detect(site)) == SUBJECTS


def test_faculties_that_list_no_courses_are_refused(site):
    site["/study"] = page(FACULTY_LINKS)
    for faculty in FACULTIES:
        site[f"/in/{faculty}"] = page("<p>Welcome from the dean.</p>", faculty)
    with refused("No list of courses"):
        detect(site)


def test_a_load_more_button_is_pointed_out_and_one_in_a_card_is_not(site, no_browser):
    site["/study"] = page(cards(ALL) + "<button class=more>Show 12 more courses</button>")
    assert '`browser: true` and `load_more: "button.more"`' in detect(site).warnings[0]
    site["/study"] = page(cards(ALL).replace("</h3>", "</h3><button>Show more</button>"))
    assert "load_more" not in detect(site).text


@pytest.mark.slow
def test_a_load_more_button_is_proposed_in_the_browser(site, chromium):
    script = f"this.insertAdjacentHTML('beforebegin', '{cards(ALL[12:])}'); this.remove()"
    site["/study"] = page(cards(ALL[:12]) + f'<button onclick="{script}">Mehr laden</button>')
    assert scraped(detect(site)) == ALL
