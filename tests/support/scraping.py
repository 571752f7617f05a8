"""Scraping a loopback site and judging the scrape, with no database."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import date
from functools import partial
from textwrap import dedent
from unittest.mock import patch

from bot.settings import read_declarations
from matching.fields.registry import BUILT_IN
from scraping.config.schema import Detail, FieldLocators, Job, Limits, Locator, Lookup, Paging
from scraping.config.source import Source, dump_source, parse_sources
from scraping.crawl.outcome import Scrape
from scraping.crawl.scraper import Scraper
from scraping.draft.worker import DraftWorker
from scraping.health import Acceptance, Measure, judge, measure
from scraping.web import pacing
from scraping.workers import CORES, FOR_RUNS

LOOPBACK = ["127.0.0.1"]
UNREAD = "its detail page failed"
"""The note on a listing whose detail page failed."""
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

    put_many = dict.update

    def get_many(self, keys):
        return {key: self[key] for key in keys if key in self}


class VirtualTime:
    """Waiting moves it on at once. It is also a scrape's `cancelled` event, and is never set."""

    now = 0.0

    def monotonic(self):
        return self.now

    def wait(self, seconds):
        self.now += seconds

    def is_set(self):
        return False


def virtual_time():
    """For the length of the block, the pace of requests goes by the VirtualTime that it yields."""
    return patch.object(pacing, "time", VirtualTime())


@contextmanager
def every_worker_busy(seconds):
    FOR_RUNS.run(int)
    with ThreadPoolExecutor(CORES + 2) as threads:
        for _ in range(CORES + 2):
            threads.submit(FOR_RUNS.run, partial(time.sleep, seconds))
        yield


def sources_in(source_file, declared=""):
    """`declared` is the text of an INTAKE_FIELDS file."""
    return parse_sources(source_file, read_declarations(declared, "fields.yml") if declared else BUILT_IN)


def file_of(source):
    return dump_source(source)


def source_keys():
    """Every key that a source file may have, by the section that it is in."""
    sections = (Source, Detail, Job, Limits, Lookup, Paging, FieldLocators, Locator)
    return {section.__name__.lower(): list(section.model_fields) for section in sections}


def source_at(url, *settings, delay=0):
    [source] = sources_in(f"name: northfield\nurl: {url}\ndelay: {delay}\n" + "\n".join(map(dedent, settings)))
    return source


def new_scraper(cache=None, *, allow_hosts=LOOPBACK, **settings):
    """What one process scrapes with. Its scrapes share each host's pace and robots.txt."""
    return Scraper(allow_hosts, cache, **settings)


def scrape(site, *settings, path="/courses", **options):
    return new_scraper().scrape(source_at(site.url(path), *settings), **options)


def repair(scraper, source, known, cancelled=None):
    worker = DraftWorker(
        scraper, known, source.rules(), date(2030, 1, 1), cancelled=cancelled, minutes=source.limits.minutes
    )
    return worker.repair(file_of(source), "", {})


def verdict_on(found, source, *good_runs, catalogue=(), accepting=None):
    """`found` and each good run are a scrape, or only its listings. `accepting` is the verdict that was accepted."""
    found, *good_runs = (Scrape(listings=each) if isinstance(each, list) else each for each in (found, *good_runs))
    usual = [Measure.load(measure(run.listings)._asdict())._replace(lists=run.lists) for run in good_runs]
    acceptance = accepting and Acceptance(len(found.listings), accepting.holds)
    return judge(found, source, usual, catalogue, acceptance=acceptance)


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


def no_workers():
    """For the length of the block, a page that has to be parsed fails the test."""
    return patch.object(FOR_RUNS, "run", side_effect=AssertionError("a page was parsed"))
