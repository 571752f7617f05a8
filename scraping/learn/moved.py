"""Looks for a list of courses that has moved, by following the site's own links."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote, urljoin, urlsplit

from scraping.config.schema import Layout
from scraping.config.source import Source
from scraping.errors import PageFailed, PageRefused
from scraping.extract import vocabulary as words
from scraping.extract.locators import Scope, open_page
from scraping.extract.vocabulary import plain
from scraping.learn.known import KnownCourses
from scraping.learn.lists import known_elements
from scraping.learn.pages import RememberingScraper
from scraping.page.text import text_of
from scraping.web.addresses import OwnSite, host_of, web_link

MOST_PAGES = 12
MOST_LINKS = 1000
FEWEST_COURSES = 3

_FILE = re.compile(r"\.(?:pdf|docx?|xlsx?|zip|jpe?g|png|mp4)$", re.IGNORECASE)


def find_moved_list(pages: RememberingScraper, source: Source, known: KnownCourses) -> str:
    """The address that shows the most known courses, or blank. Raises PageRefused if the site turns us away."""
    old, site = source.url[0], OwnSite(source.url, source.hosts)
    old_words = set(plain(unquote(urlsplit(old).path)).split())
    waiting = {old: 10.0, urljoin(old, "/"): 1.5} | dict.fromkeys(islice(_folders_above(old), 2), 2.0)
    counts: dict[str, int] = {}
    while waiting and len(counts) < MOST_PAGES and max(counts.values(), default=0) <= len(known) / 2:
        url = max(waiting, key=lambda each: waiting[each])
        del waiting[url]
        counts[url] = 0
        try:
            page = open_page(pages.fetch(url), Layout())
        except PageRefused:
            raise
        except PageFailed:
            continue
        courses = known_elements(page, known)
        counts[url] = len(set(courses.values()))
        for link, text in _links(page):
            if link not in counts and host_of(link) in site and not known.identify(text, link):
                waiting[link] = max(waiting.get(link, 0), _promise(link, text, old_words))
    best = max(counts, key=lambda each: counts[each])
    return best if counts[best] >= min(FEWEST_COURSES, len(known)) else ""


def _folders_above(url: str) -> Iterator[str]:
    steps = urlsplit(url).path.strip("/").split("/")
    for depth in range(len(steps) - 1, 0, -1):
        yield urljoin(url, f"/{'/'.join(steps[:depth])}/")


def _links(page: Scope) -> Iterator[tuple[str, str]]:
    for anchor in islice(page.node.iter("a"), MOST_LINKS):
        link = web_link(anchor.get("href", ""), page.base_url).partition("#")[0]
        if link and not _FILE.search(urlsplit(link).path):
            yield link, text_of(anchor)[:200]


def _promise(link: str, text: str, old_words: set[str]) -> float:
    """A link that speaks of courses, in the old address's words, is followed first."""
    said = plain(f"{unquote(urlsplit(link).path)} {text}")
    return (
        bool(words.COURSES.search(said))
        + 0.7 * len(old_words.intersection(said.split()))
        - bool(words.NOT_COURSES.search(said))
        - 0.05 * urlsplit(link).path.count("/")
    )
