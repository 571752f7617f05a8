"""Reads the addresses in a sitemap, or in an index of sitemaps."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from functools import partial

from lxml import etree

from scraping.config.source import Source
from scraping.crawl.cache import ParsedPage
from scraping.crawl.lists import ListPage
from scraping.crawl.reader import Reader
from scraping.errors import PageFailed
from scraping.extract.locators import find
from scraping.web.addresses import web_link
from scraping.web.fetcher import Request
from scraping.web.page import Page
from scraping.web.transport import check_size


def read_sitemap(reader: Reader, source: Source, url: str) -> Iterator[ListPage]:
    sitemaps, known, courses = [url], {url}, 0
    for sitemap in sitemaps:
        parsed = reader.read(Request(sitemap), source, partial(_parse, source=source), about="sitemap")
        if parsed.links:
            sitemaps += [link for link in dict.fromkeys(parsed.links) if link not in known]
            known.update(parsed.links)
        else:
            courses += len(parsed.rows)
            yield ListPage(parsed.rows)
    if not courses:
        raise PageFailed(url, f"has no address that matches `{source.match}`" if source.match else "has no addresses")


def _parse(page: Page, source: Source) -> ParsedPage:
    root = parse_sitemap(page, source)
    links = [link for place in root.iterfind("*/{*}loc") if (link := web_link(place.text or "", page.url))]
    if etree.QName(root).localname == "sitemapindex":
        return ParsedPage(page.url, links=links)
    return ParsedPage(page.url, [{"url": link} for link in links if not source.match or find(source.match, link)])


def parse_sitemap(page: Page, source: Source) -> etree._Element:
    body = page.body
    try:
        if body.startswith(b"\x1f\x8b"):
            body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(int(source.limits.megabytes * 1_000_000) + 1)
            check_size(page.url, len(body), source.limits)
        root = etree.fromstring(
            body.removeprefix(codecs.BOM_UTF8).lstrip(), etree.XMLParser(resolve_entities=False, no_network=True)
        )
    except (OSError, EOFError, zlib.error, etree.XMLSyntaxError):
        raise PageFailed(page.url, "is not a whole, well-formed sitemap") from None
    if root.tag.rpartition("}")[2] not in ("urlset", "sitemapindex"):
        raise PageFailed(page.url, "is not a sitemap")
    if root.getroottree().docinfo.internalDTD is not None:
        raise PageFailed(page.url, "declares XML entities, which are never expanded")
    return root
