"""Tells error, block and index pages from courses, by their headings."""

import re

from lxml import etree

from scraping.errors import PageFailed, PageMissing, PageRefused
from scraping.page.text import text_of
from scraping.web.page import Page

LONGEST = 400


def _whole(*phrases: str) -> re.Pattern[str]:
    """Only a whole heading counts: "Forbidden" is an error, and "Forbidden Books" a course."""
    lead = r"(?:(?:sorry|oops|whoops|we're sorry|http|error|[45]\d\d)\W+)*"
    return re.compile(rf"{lead}(?:{'|'.join(phrases)})(?:\W+(?:error|[45]\d\d))*\W*", re.IGNORECASE)


_MISSING = _whole(
    r"(?:(?:this|that|the) )?(?:requested )?(?:(?:page|file|course|programme|content|resource|url|document) )?"
    r"(?:(?:that )?you(?:'re| are| were|'ve| have)? (?:requested|looking for) )?"
    r"(?:(?:was |is )?not found|(?:could not|couldn't|cannot|can't) be found|does(?: not|n't) exist"
    r"|(?:is )?(?:no longer|not) available|no longer exists)",
    r"(?:we )?(?:could not|couldn't|cannot|can't) find (?:that|this|the|what) .*",
    "no such (?:page|course)|404|410|410 gone",
    "seite (?:wurde )?nicht gefunden|page (?:non trouvée|introuvable)|p[aá]gina (?:no encontrada|não encontrada)",
    "pagina (?:non trovata|niet gevonden)|sidan (?:kunde inte hittas|hittades inte|finns inte)",
    "页面不存在|页面未找到|ページが見つかりません|страница не найдена",
)
_REFUSED = _whole(
    "forbidden|unauthori[sz]ed|(?:access|permission) (?:is |to this page has been )?(?:denied|blocked|forbidden)",
    "you have been blocked|(?:the )?request (?:was )?(?:rejected|blocked|unsuccessful|could not be satisfied)",
    "too many requests|rate limit(?:ed| exceeded)|bad (?:gateway|request)|(?:gateway|request) time-?out",
    "(?:(?:internal )?server |application |runtime |database )?error|an? (?:unexpected )?error (?:has )?occurred",
    "something(?: has|'s)? (?:went|gone) wrong|(?:(?:service|site|page) )?(?:is )?(?:temporarily )?unavailable",
    "(?:(?:web)?site )?(?:is )?(?:under|down for|scheduled) maintenance|we'll be (?:right )?back(?: soon)?",
    "just a moment|one moment,? please|attention required|checking your browser.*|pardon our interruption",
    "challenge(?: validation)?|captcha|human verification|security check|bot verification|are you a (?:robot|human)",
    "(?:please )?verify(?:ing)? (?:that )?you(?: are|'re) (?:a )?human.*|making sure you're not a bot",
    r"(?:log|sign) ?in(?: to .*| required)?|your \w+ login|40[0-3]|429|50[0-4]",
    "zugriff verweigert|accès (?:refusé|interdit)|acceso denegado",
)
_LEVEL = "(?:(?:all|our|browse|search|undergraduate|postgraduate|taught|research|degree) )"
_YEAR = r"20\d\d(?:[-/–]\d{2,4})?"
_INDEX = _whole(
    rf"(?:{_YEAR} )?{_LEVEL}*(?:courses|programmes|programs|degrees)(?: a\W{{1,3}}z)?(?: {_YEAR})?",
    f"{_LEVEL}+study|(?:course|programme|program) (?:search|finder)|search results|home ?page",
)
# "University of Leeds" or "Queen's University Belfast", but not "University Certificate" or "Pathway to University".
_PLACE = r"(?!(?:Cert|Dip|Found|Prep|Path|Stud|Teach|Access|Entr|Bridg|Enabl|Lang|Engl|Pre\b))[A-Z][a-z']+"
_INSTITUTION = re.compile(rf"(?:The )?(?:University of {_PLACE}(?: {_PLACE})?|{_PLACE} University(?: {_PLACE})?)")
_NOT_COURSES = (_MISSING, _REFUSED, _INDEX, _INSTITUTION)
_SEPARATOR = re.compile(r"\s+[-–—|·:]+\s+|\s*\|\s*")

_CHALLENGES = (b"_cf_chl_opt", b"window.gokuProps", b"Incapsula incident ID", b"geo.captcha-delivery.com")
_LARGEST_CHALLENGE = 40_000
_TITLE = etree.XPath("/html/*/title")
_H1 = etree.XPath("/descendant::h1")


def is_not_a_course(name: str) -> bool:
    """Whether a scraped name is the heading of an error, block or index page, or just the institution's name."""
    if len(name) > LONGEST:
        return False
    first, *rest = parts = heading_parts(name)
    if _INSTITUTION.fullmatch(first) and any(map(_INDEX.fullmatch, rest)):
        return True
    furniture = [part for part in parts if any(kind.fullmatch(part) for kind in _NOT_COURSES)]
    return furniture == parts or any(map(_is_plainly_an_error, furniture))


def check_page(page: Page) -> None:
    """Raise if the HTML is an error or a challenge, whatever its status was."""
    if len(page.body) < _LARGEST_CHALLENGE and any(marker in page.body for marker in _CHALLENGES):
        raise PageRefused(page.url, "answered with a bot challenge")
    main_headings = list(_H1(page.html))  # type: ignore[arg-type]
    # Among several main headings, one may belong to a hidden dialog.
    for element in [*_TITLE(page.html), *(main_headings if len(main_headings) == 1 else ())]:  # type: ignore[misc]
        heading = text_of(element)[:LONGEST]
        if failure := _failure_in(heading):
            raise failure(page.url, f"answered with an error page: “{heading}”")


def _failure_in(heading: str) -> type[PageFailed] | None:
    parts = heading_parts(heading)
    for kind, failure in ((_MISSING, PageMissing), (_REFUSED, PageRefused)):
        if kind.fullmatch(parts[0]) or any(kind.fullmatch(part) and _is_plainly_an_error(part) for part in parts[1:]):
            return failure
    return None


def _is_plainly_an_error(part: str) -> bool:
    """One word ("Challenge", "404") could be part of a course's name."""
    return " " in part and bool(_MISSING.fullmatch(part) or _REFUSED.fullmatch(part))


def heading_parts(heading: str) -> list[str]:
    return _SEPARATOR.split(heading.replace("’", "'"))
