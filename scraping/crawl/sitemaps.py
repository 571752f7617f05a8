"""Reads the addresses in a sitemap, or in an index of sitemaps."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator

from lxml import etree

from scraping.config.source import Source
from scraping.crawl.lists import ListPage
from scraping.errors import PageFailed
from scraping.extract.scope import find
from scraping.web.addresses import web_link
from scraping.web.fetcher import Request
from scraping.web.page import Page
from scraping.web.reader import PageReader
from scraping.web.transport import check_size


def read_sitemap(reader: PageReader, source: Source, url: str) -> Iterator[ListPage]:
    sitemaps, known, courses = [url], {url}, 0
    for sitemap in sitemaps:
        page = reader.get(Request(sitemap), source)
        root = parse_sitemap(page, source)
        reader.keep(page)
        links = [link for place in root.iterfind("*/{*}loc") if (link := web_link(place.text or "", page.url))]
        if etree.QName(root).localname == "sitemapindex":
            sitemaps += [link for link in dict.fromkeys(links) if link not in known]
            known.update(links)
        else:
            rows = [{"url": link} for link in links if not source.match or find(source.match, link)]
            courses += len(rows)
            yield ListPage(rows)
    if not courses:
        raise PageFailed(url, f"has no address that matches `{source.match}`" if source.match else "has no addresses")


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
