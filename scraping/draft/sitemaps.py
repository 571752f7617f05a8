"""Finds which of a sitemap's addresses are courses."""

import re
from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import unquote, urlsplit

from lxml import etree

from matching.errors import BadInput
from scraping.config.schema import Detail
from scraping.config.source import Source
from scraping.crawl.sitemaps import parse_sitemap
from scraping.draft.lists.evidence import CONVINCING, Evidence
from scraping.draft.site import Site
from scraping.draft.source_file import SourceDraft
from scraping.extract import vocabulary as words
from scraping.extract.locators import find
from scraping.extract.vocabulary import plain
from scraping.web.addresses import web_link
from scraping.web.page import Page

MOST_SITEMAPS = 5

_NO_COURSES = "No addresses in this sitemap look like courses. Give the address of the course list instead."


def is_sitemap(page: Page) -> bool:
    return page.body.startswith(b"\x1f\x8b") or bool(
        re.search(rb"<(?:\w+:)?(?:urlset|sitemapindex)\b", page.body[:2000])
    )


def draft_sitemap(draft: SourceDraft, page: Page, site: Site) -> None:
    addresses = _addresses(page, site)
    shapes = _course_shapes(addresses)
    pattern = f"{shapes[0]}/?$" if len(shapes) == 1 else f"(?:{'|'.join(shapes)})/?$"
    links = [link for link in addresses if find(pattern, link)]
    if not links:
        raise BadInput(_NO_COURSES)
    draft.set("kind", "sitemap")
    draft.set("match", pattern, f"{len(links):,} addresses look like courses, such as {links[0]}")
    draft.set("detail", Detail())
    draft.entries = [{"url": link} for link in links]


def _addresses(page: Page, site: Site, *, is_top: bool = True) -> list[str]:
    root = parse_sitemap(page, Source.model_construct(name="sitemap"))
    links = [link for place in root.iterfind("*/{*}loc") if (link := web_link(place.text or "", page.url))]
    if etree.QName(root).localname != "sitemapindex":
        return links
    parts = sorted(filter(site.has, links), key=lambda link: not words.COURSES.search(plain(urlsplit(link).path)))
    return [
        link for part in parts[:MOST_SITEMAPS] if is_top for link in _addresses(site.page(part), site, is_top=False)
    ]


def _course_shapes(links: Sequence[str]) -> list[str]:
    """Patterns for the addresses in the likeliest folder, and in those beside it that are nearly as likely."""
    shapes: dict[tuple[str, int], list[str]] = defaultdict(list)
    for link in dict.fromkeys(links):
        steps = urlsplit(link).path.strip("/").split("/")
        named = [at for at, each in enumerate(steps[:-1]) if words.COURSES.search(plain(unquote(each)))]
        fixed = named[0] + 1 if named else len(steps) - 1
        shapes["".join(f"/{each}" for each in steps[:fixed]), len(steps) - fixed].append(link)
    evidence = {shape: _evidence(some) for shape, some in shapes.items() if len(some) > 2 and len(shape[0]) < 100}
    likely = sorted(
        (shape for shape in evidence if evidence[shape].weight >= CONVINCING), key=lambda shape: -evidence[shape].score
    )
    if not likely:
        raise BadInput(_NO_COURSES)
    # At another depth of the same folder are subject pages, or each course's own subpages.
    best = evidence[likely[0]].weight
    depths = {folder: depth for folder, depth in reversed(likely[:5]) if evidence[folder, depth].weight > 0.8 * best}
    return [
        f"{re.escape(folder) or '//[^/]+'}{'/[^/]+' * depth}".replace(r"\-", "-")
        for folder, depth in sorted(depths.items())
    ]


def _evidence(links: Sequence[str]) -> Evidence:
    """An address ends in its page's name. Sitemaps are often sorted, so their order is no evidence."""
    slugs = [plain(unquote(urlsplit(link).path.rstrip("/").rpartition("/")[2])).upper() for link in links]
    return Evidence(sorted(slugs, reverse=True), links, "", 0, -0.3)
