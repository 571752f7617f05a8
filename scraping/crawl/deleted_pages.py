"""Looks at the pages of courses that have left a source's list, to see whether they are still up.

The links come from the catalogue, so they are not trusted: only the source's own site is asked, and without the
source's headers or secrets.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from urllib.parse import urlsplit

from urllib3.util import parse_url

from matching.fields.kinds.link import link_key
from matching.model.evidence import Sighting
from matching.names.shape import is_same_name
from matching.rules import Rules
from scraping.config.source import Source
from scraping.crawl.identity import Likeness, headings_of, likeness_of
from scraping.crawl.reader import parse_in_worker
from scraping.errors import PageFailed, PageMissing, PageRefused, Stopped
from scraping.extract.headings import check_page, heading_parts
from scraping.web.addresses import OwnSite, host_of, web_link
from scraping.web.fetcher import Fetcher, Request
from scraping.web.page import Page

MOST_MINUTES = 5
MOST_REFUSALS = 3
"""In a row."""
LONGEST_LINK = 2000
LONGEST_ANSWER = 150


def as_a_visitor(source: Source) -> Source:
    """The source's hosts and pace, with little time, and with none of its headers or secrets."""
    limits = source.limits.model_copy(update={"minutes": min(source.limits.minutes, MOST_MINUTES)})
    return Source.model_construct(name=source.name, hosts=_hosts_of(source), delay=source.delay, limits=limits)


def may_look_at(link: str, source: Source) -> bool:
    """Whether the link is to a page of its own on the source's site."""
    if source.upload or len(link) > LONGEST_LINK or not web_link(link):
        return False
    if host_of(link) not in OwnSite((), _hosts_of(source)):
        return False
    is_usual_port = parse_url(link).port in {None, *(parse_url(url).port for url in source.url)}
    return is_usual_port and not _is_list_or_home(link, source)


def look_at_pages(
    fetcher: Fetcher, source: Source, courses: Mapping[str, Sequence[str]]
) -> Iterator[tuple[str, Sighting]]:
    """`courses` gives the names that link to each page. It ends early if time runs out or the site refuses us."""
    refusals = 0
    for link, names in courses.items():
        try:
            page = fetcher.fetch(Request(web_link(link), attempts=1))
            look = partial(_sighting, link=link, names=names, source=source)
            sighting, refusals = parse_in_worker(look, page, fetcher.allowance), 0
        except Stopped:
            return
        except PageMissing as missing:
            sighting, refusals = Sighting(False, missing.reason[:LONGEST_ANSWER]), 0
        except PageFailed as failure:
            refusals = refusals + 1 if isinstance(failure, PageRefused) else 0
            sighting = Sighting(None, f"could not be read: it {failure.reason[:LONGEST_ANSWER]}", has_failed=True)
        yield link, sighting
        if refusals == MOST_REFUSALS:
            return


def _hosts_of(source: Source) -> tuple[str, ...]:
    """A job's addresses are the team's own service, and not the site."""
    return source.hosts if source.job else (*map(host_of, source.url), *source.hosts)


def _sighting(page: Page, link: str, names: Sequence[str], source: Source) -> Sighting:
    if "html" not in (page.content_type or "html").lower():
        return Sighting(None, "is not a web page")
    check_page(page)
    rules, address = source.rules(), link_key(link.partition("#")[0])
    headings = headings_of(page.html)
    has_moved = link_key(page.url) != address
    if has_moved and _is_list_or_home(page.url, source):
        return Sighting(False, "redirected to the site's list or home page")
    # After a redirect only the whole name will do, since a withdrawn course often leads to a similar one.
    is_named = _is_named_exactly if has_moved else _is_named
    if all(any(is_named(name, heading, rules) for heading in headings) for name in names):
        return Sighting(True, "was still up, and named the course")
    if has_moved and address.startswith(link_key(page.url).partition("?")[0] + "/"):
        return Sighting(False, "redirected to the section above it")
    return Sighting(None, "redirected to another page" if has_moved else "opened, but did not name the course")


def _is_list_or_home(url: str, source: Source) -> bool:
    parts = urlsplit(url)
    is_home = parts.path in ("", "/") and not parts.query
    return is_home or link_key(url) in map(link_key, source.url)


def _is_named_exactly(name: str, heading: str, rules: Rules) -> bool:
    return any(part and is_same_name(name, part, rules) for part in (heading, *heading_parts(heading)))


def _is_named(name: str, heading: str, rules: Rules) -> bool:
    return likeness_of(name, [heading], rules) >= Likeness.CLOSE
