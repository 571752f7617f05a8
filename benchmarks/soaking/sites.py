"""The universities' sites, which keep changing and are sometimes broken or redesigned, and the truth about them."""

import string
from contextlib import contextmanager
from dataclasses import dataclass

from tests.support.site import course_list
from tests.support.team import SEPTEMBER

SOURCES = ("north", "south", "east", "west")
COURSES = 40
# So few that losing them is no sharp drop: only noticing that the page failed can save them.
ON_SECOND_PAGE = 3
APPROVED_PERCENT = 5
OTHER_DESIGN = {
    "<ul>": "<main>",
    "</ul>": "</main>",
    '<li class="course">': '<article class="tile">',
    "</li>": "</article>",
    "h3>": "h2>",
    'class="start"': 'class="begins"',
    'class="fee"': 'class="price"',
}


@dataclass
class Course:
    """It changes once at most, so that its right state in the catalogue follows from one decision."""

    source: str
    name: str
    fee: int
    change: str = ""
    """The kind of finding that it should raise."""
    new_fee: int = 0

    @property
    def is_approved_in_advance(self):
        return 0 < self.new_fee <= self.fee * (100 + APPROVED_PERCENT) / 100


class Sites:
    def __init__(self, server, chance):
        self._chance, self._broken, self._redesigned = chance, {}, set()
        self.courses = [self._new_course(source) for source in SOURCES for _ in range(COURSES)]
        for source in SOURCES:
            server[f"/{source}/"] = lambda _, source=source: self._first_page(source)
            server[f"/{source}/2"] = lambda request, source=source: self._second_page(source, request)

    def change(self, source):
        """The second page's courses never change, and the list never shrinks for long."""
        kind = self._chance.choice(["new", "new", "modified", "modified", "deleted"])
        if kind == "new" or len(self._untouched(source)) == ON_SECOND_PAGE:
            self.courses.append(self._new_course(source, "new"))
        elif kind == "modified":
            # Within the standing approval's bound, just past it, or far past it.
            self.raise_a_fee(source, self._chance.choice([1, 3, APPROVED_PERCENT, APPROVED_PERCENT + 1, 30]))
        elif len(self._listed(source)) >= COURSES:
            self._untouched(source)[-1].change = kind

    def raise_a_fee(self, source, percent):
        course = self._untouched(source)[-1]
        course.change, course.new_fee = "modified", course.fee * (100 + percent) // 100
        return course

    def redesign(self):
        """One site goes over to the other design. Returns its source."""
        source = self._chance.choice(SOURCES)
        self._redesigned ^= {source}
        return source

    @contextmanager
    def second_page_broken(self, page):
        """On one of the sites. Yields the requests that have had the broken page."""
        requests = []
        self._broken[page] = self._chance.choice(SOURCES), requests
        try:
            yield requests
        finally:
            del self._broken[page]

    def _first_page(self, source):
        return self._in_its_design(source, course_list(self._listed(source)[ON_SECOND_PAGE:], f"/{source}/2"))

    def _second_page(self, source, request):
        for page, (broken, requests) in list(self._broken.items()):
            if broken == source:
                requests.append(request)
                return page()
        return self._in_its_design(source, course_list(self._listed(source)[:ON_SECOND_PAGE]))

    def _in_its_design(self, source, page):
        if source in self._redesigned:
            for old, new in OTHER_DESIGN.items():
                page = page.replace(old, new)
        return page

    def _untouched(self, source):
        return [course for course in self.courses if course.source == source and not course.change]

    def _listed(self, source):
        return [
            {"name": course.name, "intake": SEPTEMBER, "fee": f"£{course.new_fee or course.fee:,}"}
            for course in self.courses
            if course.source == source and course.change != "deleted"
        ]

    def _new_course(self, source, change=""):
        words = ("".join(self._chance.choices(string.ascii_lowercase, k=9)).title() for _ in range(2))
        return Course(source, f"MSc {' '.join(words)}", self._chance.randrange(10_000, 20_000), change)
