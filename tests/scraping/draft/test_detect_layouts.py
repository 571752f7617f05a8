"""Made-up pages: every layout of a list, in every language, inside every kind of clutter."""

import random
from typing import NamedTuple

import pytest

from tests.support import courses
from tests.support.faults import refused
from tests.support.site import Site


class Language(NamedTuple):
    folder: str
    subjects: str
    awards: str
    menu: str
    more: str
    blurb: str
    headline: str


LANGUAGES = {
    "english": Language(
        "study/courses",
        "Accounting,Acting,Animation,Brewing and Distilling,Civil Engineering,Creative Writing,Data Science,"
        "Game Design,Marine Biology,Midwifery,Public Health,Robotics,Town Planning,Zoology",
        "MSc,MA,BSc (Hons),PGDip",
        "About,Research,Alumni,Library,Sport,Open days,Business,Chaplaincy,Maps,Graduation,Term dates,Shop",
        "Find out more",
        "Gain the skills that employers want, and learn from people who lead the field of {}.",
        "Graduate wins national prize for {} work with local schools",
    ),
    "german": Language(
        "studium/angebot",
        "Agrarwissenschaften,Bauingenieurwesen,Brauwesen,Chemie,Elektrotechnik,Germanistik,Hebammenkunde,Informatik,"
        "Logistik,Maschinenbau,Optometrie,Physik,Soziale Arbeit,Weinbau",
        "B.Sc.,M.Sc.,B.A.,M.Eng.",
        "Hochschule,Forschung,Presse,Bibliothek,Mensa,Kontakt,Anfahrt,Gremien,Stellen,Termine,Wohnen,Sport",
        "Mehr erfahren",
        "Hier lernen Sie in kleinen Gruppen alles, was Sie für den Beruf in {} brauchen.",
        "Neues Labor für {} nach zwei Jahren Bauzeit feierlich eröffnet",
    ),
    # Detection knows almost no Greek or Hungarian, so these two test the structural evidence alone.
    "greek": Language(
        "el/spoudes",
        "Αρχαιολογία,Βιολογία,Γεωπονία,Δασολογία,Θέατρο,Ιατρική,Κτηνιατρική,Λογιστική,Μαιευτική,Νομική,Οδοντιατρική,"
        "Πληροφορική,Φυσική,Χημεία",
        "MSc,BA",
        "Ίδρυμα,Έρευνα,Απόφοιτοι,Βιβλιοθήκη,Σίτιση,Επικοινωνία,Χάρτης,Διοίκηση,Προκηρύξεις,Αθλητισμός,Στέγαση,Νέα",
        "Περισσότερα",
        "Οι φοιτητές αποκτούν γνώσεις και δεξιότητες για μια σταδιοδρομία στο πεδίο {}.",
        "Νέο εργαστήριο για το τμήμα {} εγκαινιάστηκε την περασμένη εβδομάδα",
    ),
    "hungarian": Language(
        "szakok",
        "Anglisztika,Borászat,Csillagászat,Dietetika,Erdőmérnök,Földrajz,Gépészmérnök,Hittan,Jogász,Kertészmérnök,"
        "Néprajz,Pénzügy,Régészet,Vegyész",
        "BSc,MA",
        "Egyetem,Kutatás,Öregdiákok,Könyvtár,Menza,Kapcsolat,Térkép,Szenátus,Állások,Naptár,Kollégium,Hírek",
        "Tovább",
        "A hallgatók kis csoportokban sajátítják el mindazt, ami a {} területén fontos.",
        "Két év után végre átadták az új {} labort a campuson",
    ),
}

# A wrapper, one item, and whether the award is expected in the name.
LAYOUTS = {
    "bare links": ("<ul>{}</ul>", '<li><a href="{url}">{name}</a></li>', False),
    "links and breaks": ("<p>{}</p>", '<a href="{url}">{name}</a><br>', False),
    "paragraphs": ("<div>{}</div>", '<p><a href="{url}">{name}</a> <em>{award}</em></p>', True),
    "flat headings": ("<div>{}</div>", '<h3><a href="{url}">{name}</a></h3><p>{blurb}</p>', False),
    "definitions": ("<dl>{}</dl>", '<dt><a href="{url}">{name}</a></dt><dd>{blurb}</dd>', False),
    "striped rows": (
        "<div>{}</div>",
        '<div class="views-row views-row-{n} {stripe}"><div class="f f-a"><a href="{url}">{name}</a></div>'
        '<div class="f f-b">{award}</div><div class="f f-c"><a href="/unit/{unit}">{menu}</a></div></div>',
        True,
    ),
    "cards with a button": (
        '<div class="grid">{}</div>',
        '<article class="card card--{award_class}"><a href="{url}"><img src="/{n}.jpg"></a><header><span class="tag">'
        '{award}</span><h3>{name}</h3></header><p>{blurb}</p><a class="btn" href="{url}">{more}</a></article>',
        True,
    ),
    "utility classes": (
        '<div class="grid md:grid-cols-3 gap-4">{}</div>',
        '<a href="{url}" class="block p-4 hover:shadow-lg"><div class="flex"><span class="text-xs">{award}</span>'
        '</div><div class="text-lg font-bold">{name}</div><div class="text-sm mt-2">{blurb}</div></a>',
        True,
    ),
    "generated classes": (
        '<div class="css-9x1k">{}</div>',
        '<div class="css-1ab2"><a class="css-77q" href="{url}"><span>{name}</span><span>{award}</span></a></div>',
        True,
    ),
    "hover text": ("<ul>{}</ul>", '<li><a href="{url}">{name}<span class="tip">{blurb}</span></a></li>', False),
    "screen reader text": (
        "<ul>{}</ul>",
        '<li><h4>{name}</h4><a href="{url}">{more} <span class="sr-only">{name}</span></a></li>',
        False,
    ),
    "table": (
        "<table><thead><tr><th>#</th><th>A</th><th>B</th><th>C</th></tr></thead><tbody>{}</tbody></table>",
        '<tr><td><a href="{url}">XK{n}01</a></td><td>{name}</td><td>{award}</td><td>{menu}</td></tr>',
        True,
    ),
    "table without links": (
        "<table><tr><td><b>No.</b></td><td><b>{title}</b></td><td><b>ECTS</b></td></tr>{}</table>",
        "<tr><td>{n}</td><td>{award} {name}</td><td>120</td></tr>",
        True,
    ),
    "row headings": ("<table>{}</table>", '<tr><th><a href="{url}">{name}</a></th><td>{award}</td></tr>', True),
    "accordion": (
        "<div>{}</div>",
        '<details><summary>{name} ({award})</summary><p>{blurb}</p><a href="{url}">{more}</a></details>',
        True,
    ),
}


def menu(language, topics=12):
    words = language.menu.split(",")
    entries = "".join(
        f'<li><a href="/m{one}/p{other}">{words[one]} {words[other].lower()}</a></li>'
        for one in random.Random(1).sample(range(12), topics)
        for other in random.Random(one).sample(range(12), 10)
    )
    return f"<ul>{entries}</ul>"


def news(language):
    cards = [
        f'<div class="teaser"><h3><a href="/n/2027/0{n % 9 + 1}/s{n}">{language.headline.format(subject)}</a></h3>'
        f"<time>{n + 1}.03.2027</time><p>{language.blurb.format(subject)}</p></div>"
        for n, subject in enumerate(language.subjects.split(",")[::-1] * 2)
    ]
    return f"<section>{''.join(cards)}</section>"


def filters(language):
    subjects = language.subjects.split(",")
    boxes = [f'<li><label><input type="checkbox"> {one} {award}</label></li>' for one in subjects for award in "AB"]
    links = [f'<li><a href="?f={n}">{subject} ({n + 2})</a></li>' for n, subject in enumerate(subjects * 2)]
    return f"<form><ul>{''.join(boxes)}</ul></form><div><ul>{''.join(links)}</ul></div>"


CLUTTER = {
    "unmarked menus": lambda language, body: (
        f'<div id="top">{menu(language)}</div><div>{body}</div><div id="end">{menu(language, 4)}</div>'
    ),
    "menus with no names at all": lambda language, body: (
        f"<div>{menu(language)}</div><div><h1>Northfield</h1>{body}</div><div>{menu(language, 3)}</div>"
    ),
    "news and filters": lambda language, body: (
        f"<header><nav>{menu(language)}</nav></header><main><h1>Northfield</h1>{filters(language)}"
        f"{body}{news(language)}</main><footer>{menu(language, 5)}</footer>"
    ),
}


def listed(language, layout, subjects):
    """The list's HTML, and the names that it should give."""
    wrapper, item, has_award = LAYOUTS[layout]
    awards, units = language.awards.split(","), language.menu.split(",")
    items, names = [], []
    for subject in subjects:
        n = language.subjects.split(",").index(subject)
        award = awards[n % len(awards)]
        values = {"url": f"/{language.folder}/c{n}", "name": subject, "award": award, "n": n, "unit": n % 3}
        values |= {"blurb": language.blurb.format(subject), "more": language.more, "menu": units[n % 3]}
        items.append(item.format(**values, award_class="abcd"[n % len(awards)], stripe=("odd", "even")[n % 2]))
        names.append(f"{award} {subject}" if has_award else subject)
    return wrapper.format("".join(items), title=units[0]), names


def word_sets(names):
    return {frozenset(name.replace("(", "").replace(")", "").split()) for name in names}


@pytest.fixture(scope="module")
def detect():
    with Site() as site:

        def detected(body):
            site["/list/"] = f"<html><body>{body}</body></html>"
            detection = courses.detect(site, "/list/", declared="")
            assert detection.listings, detection.text
            return detection

        yield detected


# Every pair of the three meets at least once.
PAGES = [
    (layout, language, list(CLUTTER)[(one + other) % len(CLUTTER)])
    for one, layout in enumerate(LAYOUTS)
    for other, language in enumerate(LANGUAGES)
]


@pytest.mark.slow
@pytest.mark.parametrize(("layout", "language", "clutter"), PAGES)
def test_the_list_is_found_among_longer_menus(detect, layout, language, clutter):
    language = LANGUAGES[language]
    body, names = listed(language, layout, language.subjects.split(","))
    detection = detect(CLUTTER[clutter](language, body))
    assert word_sets(listing.name for listing in detection.listings) == word_sets(names), detection.text
    assert all(listing.wordings().keys() <= {"name", "url"} for listing in detection.listings), detection.text
    if "{url}" in LAYOUTS[layout][1]:
        assert all(f"/{language.folder}/c" in listing.url for listing in detection.listings), detection.text


SECTIONS = {
    "letters": '<h2 id="{key}">{key}</h2>{list}<p><a href="#top">Top</a></p>',
    "named panels": '<div id="{key}panel"><h2>{key}</h2>{list}</div>',
    "themed blocks": '<section class="theme-{key}"><h2><a href="/area/{key}">Area {key}</a></h2>{list}</section>',
}


@pytest.mark.slow
@pytest.mark.parametrize("sections", SECTIONS)
@pytest.mark.parametrize("language", ["english", "hungarian"])
@pytest.mark.parametrize("layout", ["bare links", "cards with a button", "table"])
def test_a_list_in_sections_is_read_whole(detect, layout, language, sections):
    language = LANGUAGES[language]
    subjects = language.subjects.split(",")
    parts = [listed(language, layout, subjects[start:end]) for start, end in ((0, 6), (5, 10), (10, 13), (13, 14))]
    body = "".join(SECTIONS[sections].format(key=key, list=part[0]) for key, part in zip("abcd", parts, strict=True))
    detection = detect(CLUTTER["unmarked menus"](language, body))
    names = [name for _, some in parts for name in some]
    assert word_sets(listing.name for listing in detection.listings) == word_sets(names), detection.text
    assert len(detection.listings) <= len(names)


def test_sorted_headings_do_not_pass_for_the_courses_under_them(detect):
    language = LANGUAGES["greek"]
    subjects = language.subjects.split(",")
    groups = {subject: [f"{word} {subject}" for word in ("Ψηφιακή", "Κλινική", "Γενική")] for subject in subjects}
    body = "".join(
        f"<div><h2>{subject}</h2>{''.join(f'<p><a href=/{name[:3]}{name[-6:]}>{name}</a></p>' for name in names)}</div>"
        for subject, names in groups.items()
    )
    listings = detect(f"<main><h1>Northfield</h1>{body}</main>").listings
    assert [listing.name for listing in listings] == [name for names in groups.values() for name in names]


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_few_featured_courses_do_not_hide_the_whole_list(detect, language):
    language = LANGUAGES[language]
    subjects = language.subjects.split(",")
    featured, _ = listed(language, "cards with a button", subjects[:4])
    body, names = listed(language, "bare links", subjects)
    assert [listing.name for listing in detect(f"<main>{featured}{body}</main>").listings] == names


@pytest.mark.slow
@pytest.mark.parametrize("clutter", CLUTTER)
@pytest.mark.parametrize("language", LANGUAGES)
def test_menus_news_and_filters_are_no_list(detect, language, clutter):
    with refused("No list of courses was found"):
        detect(CLUTTER[clutter](LANGUAGES[language], "<p>Welcome</p>"))
