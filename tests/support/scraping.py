"""Shorthand for scraping a loopback site."""

from textwrap import dedent

from scraping.config.source import parse_sources
from scraping.crawl.scraper import Scraper

LOOPBACK = ["127.0.0.1"]
SIMPLE = """
item: li.course
fields: {name: h3, url: a::attr(href), intake: .start, fee: .fee}
"""
PAGED = SIMPLE + "next: a.next::attr(href)\n"
API = """
kind: json
item: results
fields: {name: title}
"""


class Pages(dict):
    """A page cache in memory."""

    put = dict.__setitem__


def source_at(url, *settings, delay=0):
    [source] = parse_sources(f"name: northfield\nurl: {url}\ndelay: {delay}\n" + "\n".join(map(dedent, settings)))
    return source


def scrape(site, *settings, path="/courses", **options):
    return Scraper(LOOPBACK).scrape(source_at(site.url(path), *settings), **options)


def names(result):
    assert not result.failures, result.failures
    return [listing.name for listing in result.listings]


def failure(result):
    [message] = result.failures
    return message


def courses(count, start=0):
    return [f"MSc Subject {number}" for number in range(start, start + count)]


def results(titles, **more):
    return {"results": [{"title": title} for title in titles], **more}
