"""Scraping: raw speed against peers, the cost of an unchanged site, and many hosts at the default delay.

    python -m benchmarks.scraping [--quick]

The site is generated, and served on loopback by a process of its own. Each peer runs in a fresh process.
All are timed from the first request to the last course, and our time includes starting the workers.
"""

import asyncio
import hashlib
import multiprocessing
import random
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from multiprocessing.connection import Connection
from multiprocessing.sharedctypes import Synchronized
from typing import Any
from urllib.parse import urljoin

import lxml.html
import requests

from scraping.config.source import Source, parse_sources
from scraping.crawl.scraper import Scraper

PAGE_BYTES = 50_000
PER_LIST = 100
FACTS = {"intake": "start", "campus": "campus", "duration": "length", "fee": "fee"}
LABELS = ("Start date", "Campus", "Duration", "Tuition fee")
CAMPUSES = ("Hull", "Leeds", "York")
WORDS = "study research campus module student teaching career science design policy health data global practice"
PROCESSES = multiprocessing.get_context("spawn")

Courses = set[tuple[str, ...]]


def course(number: int) -> tuple[str, ...]:
    return f"MSc Subject {number}", "September 2027", CAMPUSES[number % 3], "1 year", f"£{9000 + number:,}"


def list_page(page: int, courses: int) -> bytes:
    numbers = range(page * PER_LIST, min((page + 1) * PER_LIST, courses))
    items = "".join(f'<li class="course"><a href="/course/{n}">{course(n)[0]}</a></li>' for n in numbers)
    link = f'<a class="next" href="/list/{page + 1}">Next</a>' if numbers.stop < courses else ""
    return f"<html><head><title>Courses</title></head><body><ul>{items}</ul>{link}</body></html>".encode()


def filler(size: int, chance: random.Random) -> str:
    """Menus and prose, with about as many tags as a real course page."""
    text = ""
    while len(text) < size:
        words = chance.choices(WORDS.split(), k=50)
        menu = "".join(f'<li class="nav-item"><a href="/{word}">{word}</a></li>' for word in words[:5])
        text += f'<div class="block"><h2>{words[5]}</h2><ul>{menu}</ul><p>{" ".join(words)}</p></div>'
    return text


def serve(hosts: list[str], courses: int, digests: bool, sent: "Synchronized[int]", ready: Connection) -> None:
    chance = random.Random(1)
    fillers = [filler(PAGE_BYTES // 2, chance) for _ in range(50)]

    def page(path: str) -> bytes:
        number = int(path.rpartition("/")[2])
        if path.startswith("/list/"):
            return list_page(number, courses)
        name, *facts = course(number)
        box = "".join(
            f'<dt>{label}</dt><dd class="{key}">{fact}</dd>'
            for key, label, fact in zip(FACTS.values(), LABELS, facts, strict=True)
        )
        body = f"{fillers[number % 50]}<h1>{name}</h1><dl>{box}</dl>{fillers[number % 49]}"
        return f"<html><head><title>{name}</title></head><body>{body}</body></html>".encode()

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while request := (await reader.readuntil(b"\r\n\r\n")).decode():
                path = request.split()[1]
                body = b"" if path == "/robots.txt" else page(path)
                status, tag = "200 OK" if body else "404 Not Found", hashlib.md5(body).hexdigest() if digests else "v1"
                if f'"{tag}"' in request:
                    status, body = "304 Not Modified", b""
                head = f'Content-Type: text/html; charset=utf-8\r\nETag: "{tag}"\r\nContent-Length: {len(body)}'
                reply = f"HTTP/1.1 {status}\r\n{head}\r\n\r\n".encode() + body
                sent.value += len(reply)
                writer.write(reply)
        writer.close()

    async def listen() -> None:
        servers = [await asyncio.start_server(answer, host, 0) for host in hosts]
        ready.send(["http://{}:{}/list/0".format(*server.sockets[0].getsockname()) for server in servers])
        await asyncio.Event().wait()

    asyncio.run(listen())


@contextmanager
def sites(hosts: int, courses: int, *, digests: bool = False) -> Iterator[tuple[list[str], "Synchronized[int]"]]:
    """Each host's first list page, and a count of the bytes served, headers included."""
    sent = PROCESSES.Value("q", 0)
    ours, theirs = PROCESSES.Pipe()
    addresses = [f"127.0.{number // 250}.{number % 250 + 1}" for number in range(hosts)]
    server = PROCESSES.Process(target=serve, args=(addresses, courses, digests, sent, theirs), daemon=True)
    server.start()
    theirs.close()
    try:
        yield ours.recv(), sent
    finally:
        server.kill()
        server.join()


def source_at(url: str, settings: str = "") -> Source:
    facts = ", ".join(f"{field}: .{key}" for field, key in FACTS.items())
    layout = "item: li.course\nfields: {name: a, url: a::attr(href)}\nnext: a.next::attr(href)"
    return parse_sources(f"name: site\nurl: {url}\n{layout}\ndetail: {{fields: {{{facts}}}}}\n{settings}")[0]


def scraped(scraper: Scraper, source: Source) -> Courses:
    return {
        (each.name, *(each.wordings().get(field, "") for field in FACTS)) for each in scraper.scrape(source).listings
    }


def with_intake_watcher(url: str) -> tuple[float, Courses]:
    source, began = source_at(url, "delay: 0"), time.perf_counter()
    found = scraped(Scraper(["127.0.0.1"]), source)
    return time.perf_counter() - began, found


def with_requests(url: str) -> tuple[float, Courses]:
    from parsel import css2xpath

    began, local = time.perf_counter(), threading.local()
    paths = [lxml.etree.XPath(css2xpath(f".{key}::text"), smart_strings=False) for key in FACTS.values()]

    def get(address: str) -> Any:
        if not hasattr(local, "session"):
            local.session = requests.Session()
            local.session.trust_env = False
        return lxml.html.fromstring(local.session.get(address, timeout=30).text)

    def read(link: Any) -> tuple[str, ...]:
        page = get(urljoin(url, link.get("href")))
        return (link.text, *(path(page)[0] for path in paths))  # type: ignore[index]

    links, onward = [], [url]
    while onward:
        page = get(urljoin(url, onward[0]))
        links += page.xpath("//li[@class='course']/a")
        onward = page.xpath("//a[@class='next']/@href")
    with ThreadPoolExecutor(8) as pool:
        found = set(pool.map(read, links))
    return time.perf_counter() - began, found


def with_scrapy(url: str) -> tuple[float, Courses]:
    import scrapy
    from scrapy.crawler import CrawlerProcess

    found: Courses = set()
    times = []

    class Spider(scrapy.Spider):
        name = "courses"

        async def start(self) -> Any:
            times.append(time.perf_counter())
            yield scrapy.Request(url)

        def parse(self, response: Any, **_: Any) -> Any:
            for link in response.css("li.course a"):
                yield response.follow(link, self.read, cb_kwargs={"name": link.css("::text").get()})
            yield from response.follow_all(css="a.next")

        def read(self, response: Any, name: str) -> None:
            found.add((name, *(response.css(f".{key}::text").get() for key in FACTS.values())))
            times.append(time.perf_counter())

    off = dict.fromkeys(["LOG_ENABLED", "COOKIES_ENABLED", "TELNETCONSOLE_ENABLED", "HTTPPROXY_ENABLED"], False)
    process = CrawlerProcess(
        {**off, "REMOTE_CONTROL_ENABLED": False, "DOWNLOAD_DELAY": 0, "CONCURRENT_REQUESTS_PER_DOMAIN": 16}
    )
    process.crawl(Spider)
    process.start()
    return times[-1] - times[0], found


def check(found: Courses, courses: int) -> None:
    if found != set(map(course, range(courses))):
        raise SystemExit(f"Wrong result: {len(found):,} courses read of {courses:,}")


def timed(contender: Callable[[str], tuple[float, Courses]], url: str, courses: int) -> float:
    with ProcessPoolExecutor(1, PROCESSES) as process:
        seconds, found = process.submit(contender, url).result()
    check(found, courses)
    return seconds


def against_peers(courses: int) -> Iterator[tuple[str, str]]:
    label = f"{courses:,} detail pages of 50 kB"
    with sites(1, courses) as ([url], _):
        ours, found = with_intake_watcher(url)  # Here, since a pool's process would wait for our workers to end.
        check(found, courses)
        yield label, f"{ours:.2f} s"
        for peer, module, contender in (
            ("Scrapy", "scrapy", with_scrapy),
            ("requests and lxml", "lxml", with_requests),
        ):
            if find_spec(module):
                seconds = timed(contender, url, courses)
                yield f"{label}: {peer}", f"{seconds:.2f} s ({seconds / ours:.1f}x ours)"
            else:
                yield f"{label}: {peer}", "skipped: not installed"


class Pages(dict[str, bytes]):
    def get_many(self, keys: Sequence[str]) -> dict[str, bytes]:
        return {key: self[key] for key in keys if key in self}

    def put_many(self, entries: Mapping[str, bytes]) -> None:
        self.update(entries)


def unchanged_site(courses: int) -> tuple[str, str]:
    with sites(1, courses, digests=True) as ([url], sent):
        scraper, source = Scraper(["127.0.0.1"], Pages()), source_at(url, "delay: 0")
        check(scraped(scraper, source), courses)
        first = sent.value
        check(scraped(scraper, source), courses)
        return (
            "The same site again, unchanged, with digests for ETags",
            f"{sent.value / first - 1:.2%} of {first / 1e6:,.0f} MB",
        )


def many_hosts(hosts: int, courses: int) -> tuple[str, str]:
    with sites(hosts, courses) as (urls, _), ThreadPoolExecutor(hosts) as pool:
        scraper, sources = Scraper(["127.0.0.0/24"], Pages()), list(map(source_at, urls))
        began, used = time.perf_counter(), time.process_time()
        for found in pool.map(lambda source: scraped(scraper, source), sources):
            check(found, courses)
        seconds, each = time.perf_counter() - began, (time.process_time() - used) / (hosts * courses)
    polite = courses + 1  # A second after robots.txt comes the list, then a course each second.
    cost = f"{each * 1000:.1f} ms of CPU a page outside the workers"
    return (
        f"{hosts} hosts at once, default delay",
        f"{seconds:.1f} s ({seconds / polite:.2f}x politeness alone), {cost}",
    )


def run(quick: bool) -> list[tuple[str, str]]:
    courses = 300 if quick else 3000
    return [*against_peers(courses), unchanged_site(courses), many_hosts(*((20, 3) if quick else (200, 20)))]


if __name__ == "__main__":
    for row in run("--quick" in sys.argv):
        print(*row, sep=": ")
