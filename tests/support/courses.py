"""Made-up courses with known facts, and sites that show them in any layout."""

import json
import random
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from html import escape

from bot.settings import read_declarations
from matching.fields.registry import BUILT_IN
from matching.model.learning import Learnt, Typed
from matching.model.listing import Listing
from matching.rules import Rules
from scraping.config.source import parse_sources
from scraping.crawl.scraper import Scraper
from scraping.draft.drafter import Drafter
from scraping.draft.known import KnownCourses
from scraping.draft.worker import Session
from scraping.extract.topics import field_named
from tests.support.scraping import LOOPBACK

TODAY = date(2030, 11, 4)
SUBJECTS = "Acoustics Botany Ceramics Dentistry Ecology Forestry Genetics Hydrology".split()  # noqa: SIM905
DECLARED = "home_fee: {kind: money}\ndeadline: {kind: date}\nielts: {kind: number, label: IELTS}\nlevel: {kind: text}"
FIELDS = read_declarations(DECLARED, "test")


@dataclass(frozen=True)
class Course:
    number: int
    name: str
    fee: int
    home_fee: int
    years: int
    campus: str
    month: str
    day: int
    ielts: str
    level: str
    code: str

    def facts(self):
        return {
            "fee": str(self.fee),
            "home_fee": str(self.home_fee),
            "duration": f"{self.years} years",
            "campus": self.campus,
            "intake": f"{self.month} 2031",
            "deadline": f"2031-06-{self.day:02}",
            "ielts": self.ielts,
            "level": self.level,
            "code": self.code,
        }

    def listing(self, fields):
        return Listing.of({"name": self.name} | {field: self.facts()[field] for field in fields})

    def last_year(self):
        return replace(self, fee=round(self.fee * 0.96), home_fee=round(self.home_fee * 0.96))


def make_courses(seed=1):
    rng = random.Random(seed)
    return [
        Course(
            number,
            name,
            rng.randrange(15_000, 29_000, 50),
            rng.randrange(6_000, 12_000, 50),
            rng.choice((2, 3, 4)),
            rng.choice(("Leeds", "York", "Harrow Road")),
            rng.choice(("September", "January")),
            rng.randrange(13, 29),
            rng.choice(("6.0", "6.5", "7.0")),
            rng.choice(("Taught", "Research", "Professional practice")),
            f"P{rng.randrange(100, 999)}X",
        )
        for number, name in enumerate(f"MSc {kind} {subject}" for subject in SUBJECTS for kind in ("Applied", "Urban"))
    ]


def fill(layout, course):
    """A layout is a function, or text with {fee} and the like. `de` and `fr` give 12.500 and 12 500."""
    if callable(layout):
        return layout(course)
    amounts = {"fee": course.fee, "home": course.home_fee, "half": course.fee // 2, "homehalf": course.home_fee // 2}
    amounts |= {"total": course.fee * course.years, "other": 31_000 + course.number * 50}
    spelt = {name: f"{amount:,}" for name, amount in amounts.items()}
    for language, mark in (("de", "."), ("fr", "&nbsp;"), ("raw", "")):
        spelt |= {f"{name}_{language}": f"{amount:,}".replace(",", mark) for name, amount in amounts.items()}
    return layout.format(**vars(course) | spelt | {"name": escape(course.name), "link": f"/study/{course.number}"})


def script(data, attributes='type="application/json" id="state"'):
    return f"<script {attributes}>{json.dumps(data)}</script>"


def show(site, courses, page="", item='<li><a href="{link}">{name}</a></li>', around="<ul>{}</ul>", at="/courses/"):
    items = around.format("".join(fill(item, course) for course in courses))
    site[at] = f"<html><title>Courses</title><body><main><h1>Courses</h1>{items}</main></body></html>"
    for course in courses:
        site[f"/study/{course.number}"] = (
            f"<html><title>{course.name}</title><body><nav><a href='/'>Leeds</a> <a href='/'>Research</a></nav>"
            f"<main><h1>{course.name}</h1>{fill(page, course)}</main><footer>Charity 1180500</footer></body></html>"
        )


class _InProcess:
    """Has the Drafter's methods. Each call is one draft, with a session of its own."""

    def __init__(self, scraper, known):
        self._scraper, self._known = scraper, known

    def __getattr__(self, method):
        def call(*arguments):
            with closing(Session(self._scraper, lambda step: None)) as session:
                return getattr(Drafter(session.get, self._known, session.report), method)(*arguments)

        return call


def drafter(rows=(), declared=DECLARED, hosts=LOOPBACK):
    """`rows` are the known listings. It works in the test's own process, which is quicker than a command."""
    fields = read_declarations(declared, "test") if declared else BUILT_IN
    known = KnownCourses(listings_of(rows), Rules(declared=fields), TODAY)
    return _InProcess(Scraper(hosts), known)


@dataclass
class Detection:
    """A draft that was made with no known values."""

    learnt: Learnt

    @property
    def text(self):
        return self.learnt.text

    @property
    def warnings(self):
        return self.learnt.doubts

    @property
    def source(self):
        return parse_sources(self.text, FIELDS)[0]

    @cached_property
    def listings(self):
        """As the list gives them, without the courses' own pages."""
        return Scraper(LOOPBACK).scrape(self.source, sample=0).listings


def detect(site, path="/courses/", declared=DECLARED, hosts=LOOPBACK, **choices):
    return detect_at(site.url(path), declared, hosts, **choices)


def detect_at(url, declared=DECLARED, hosts=LOOPBACK, **choices):
    return Detection(drafter((), declared, hosts).draft(url, {"delay": 0}, choices))


def learn(site, rows, path="/courses/", **choices):
    return drafter(rows).draft(site.url(path), {"name": "northfield", "delay": 0}, choices)


def repair(text, rows, url="", **choices):
    return drafter(rows).repair(text, url, choices)


def read_with(source_text):
    """Each listing's values, without its link."""
    result = Scraper(LOOPBACK).scrape(parse_sources(source_text, FIELDS)[0])
    assert not result.failures, result.failures
    rows = (listing.wordings() for listing in result.listings)
    return [{field: text for field, text in row.items() if text and field != "url"} for row in rows]


def read_page(site, body, fields, name="MSc Chemistry"):
    """What these detail fields, in YAML, read from one course's page."""
    site["/courses/"] = f"<ul><li><a href=/study/0>{name}</a></ul>"
    site["/study/0"] = body if "<h1>" in body else f"<main><h1>{name}</h1>{body}</main>"
    listed = f"name: northfield\nurl: {site.url('/courses/')}\ndelay: 0\nitem: li\nfields: {{name: a, url: a}}\n"
    rows = read_with(f"{listed}detail: {{item: html, fields: {fields}}}")
    return [{field: text for field, text in row.items() if field != "name"} for row in rows]


def meanings(row):
    """Equal for wordings that a run would not tell apart."""
    return {field: field_named(field, FIELDS).key(text) for field, text in row.items()}


def typed(question, value):
    return Typed(question.course, value)


def listings_of(rows):
    """From plain values, with the ids that a catalogue gives. A listing is taken as it is."""
    listings = (row if isinstance(row, Listing) else Listing.of(row) for row in rows)
    return [listing._replace(id=str(number)) for number, listing in enumerate(listings)]
