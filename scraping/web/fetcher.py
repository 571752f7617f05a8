"""Fetches pages for one scrape: robots.txt, pacing, retries, redirects and revalidation."""

import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from http.client import responses
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

from protego import Protego
from requests.utils import parse_header_links
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from scraping.config.source import Source
from scraping.errors import PageFailed, PageMissing, PageRefused, TryAgain
from scraping.web.addresses import OwnSite, host_of
from scraping.web.guard import Guard
from scraping.web.pacing import Allowance, Pace, Turns
from scraping.web.page import Page
from scraping.web.refresh import refresh_target
from scraping.web.secrets import Secrets
from scraping.web.transport import Reply, Transport

AGENT = "IntakeWatcher"
USER_AGENT = f"{AGENT}/0.3 (checks course listings for changes; obeys robots.txt)"
MOST_BROWSERS = 4
POLITE_DELAY = 0.5
ATTEMPTS = 3
MAX_REDIRECTS = 10
SHORTEST_BACKOFF = 0.1

# Common firewall rules answer 403 to a request with no Accept header.
_UNLESS_GIVEN = {"Accept": "*/*"}
_ALWAYS = {"User-Agent": USER_AGENT, "Accept-Encoding": "gzip, deflate"}
_REDIRECTS = (301, 302, 303, 307, 308)
_PASSING = (408, 429, 500, 502, 503, 504)

ROBOTS_KEEP_SECONDS = 3600
ROBOTS_MAX_CHARACTERS = 512 * 1024
"""As much as RFC 9309 asks a crawler to read."""


class Request(NamedTuple):
    url: str
    method: str = "GET"
    body: bytes | None = None
    headers: Mapping[str, str] = {}
    attempts: int = ATTEMPTS
    is_page: bool = True
    """False for a style sheet, or a call that starts or polls a job. These are not counted."""
    with_secrets: bool = False
    """Whether the secrets that its address or body names may be filled in. The fetcher decides."""


class Robots:
    """What one origin's robots.txt allows, remembered between scrapes."""

    def __init__(self) -> None:
        self._rules = Protego.parse("")
        self._expires = float("-inf")
        self._downloading = Turns(1)

    def refresh(self, download: Callable[[], str], allowance: Allowance) -> None:
        if (arrived := time.monotonic()) <= self._expires:
            return
        with self._downloading.take(allowance.check_not_stopped):
            allowance.excuse(arrived, time.monotonic())
            if time.monotonic() > self._expires:
                self._rules = Protego.parse(download()[:ROBOTS_MAX_CHARACTERS])
                self._expires = time.monotonic() + ROBOTS_KEEP_SECONDS

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, AGENT)

    @property
    def crawl_delay(self) -> float:
        return self._rules.crawl_delay(AGENT) or 0


class Web:
    """What all the scrapes of a process share."""

    def __init__(self, guard: Guard, secrets: Mapping[str, str]) -> None:
        self.guard = guard
        self.secrets = secrets
        self.browsers = Turns(MOST_BROWSERS)
        self._paces: dict[str, Pace] = {}
        self._robots: dict[str, Robots] = {}

    def pace(self, host: str) -> Pace:
        return self._paces.get(host) or self._paces.setdefault(host, Pace(host))

    def robots(self, origin: str) -> Robots:
        return self._robots.get(origin) or self._robots.setdefault(origin, Robots())


class Fetcher:
    def __init__(self, web: Web, source: Source, cancelled: threading.Event) -> None:
        job_urls = (source.job.start, source.job.status) if source.job else ()
        own_urls = (*source.url, *job_urls)
        self.secrets = Secrets(source, web.secrets, web.guard, own_urls)
        self._service_hosts = set(map(host_of, job_urls))
        self.allowance = Allowance(source.limits, cancelled)
        self.site = OwnSite((*own_urls, *(lookup.url for lookup in source.lookups)), source.hosts)
        self.warnings: set[str] = set()
        self._web = web
        self._delay = source.delay
        # At a polite pace, two keep up with a site that takes twice the delay to answer.
        self.connections = 2 if source.delay >= POLITE_DELAY else 4
        self._transport = Transport(web.guard, source.limits, self.connections, self.allowance.check)

    def fetch(self, request: Request, known: Page | None = None) -> Page:
        """Raises PageFailed for anything but a whole, successful reply. `known` is the page as it last was."""
        self.secrets.check()
        if request.is_page:
            self.allowance.count_page()
        first_host, with_secrets = host_of(request.url), True
        for _ in range(MAX_REDIRECTS + 1):
            request = request._replace(url=request.url.partition("#")[0])
            with_secrets = with_secrets and host_of(request.url) == first_host
            delay = self._permitted_delay(request)
            cacheable = request.method == "GET"
            kept = known if cacheable and known and known.validators and known.url == request.url else None
            headers = {
                **request.headers,
                **self.secrets.headers_for(request.url, with_secrets=with_secrets),
                **(kept.validators if kept else {}),
            }
            reply = self._send(request._replace(headers=headers, with_secrets=with_secrets), delay)
            if kept and reply.status == 304:
                if _has_another_date(reply, kept):
                    known = None
                    continue
                return replace(kept, is_unchanged=True, next_url=self._next_url(reply) or kept.next_url)
            if reply.status in _REDIRECTS:
                request = self._redirected(request, reply)
                continue
            page = self._page(request.url, reply, cacheable=cacheable)
            if not (request.is_page and (target := refresh_target(page, self._header(reply, "Refresh")))):
                return page
            request = request._replace(url=target, method="GET", body=None)
        raise PageFailed(request.url, f"redirects more than {MAX_REDIRECTS} times")

    def close(self) -> None:
        self._transport.close()

    def _permitted_delay(self, request: Request) -> float:
        """The seconds to leave before this request, if it may be made at all."""
        host = host_of(request.url)
        if not host or not request.url.lower().startswith(("http://", "https://")):
            raise PageFailed(request.url, "is not a web address")
        if host not in self.site:
            raise PageFailed(request.url, f"is on another site. To go there, add {host} to the source's `hosts`")
        if host in self._service_hosts and (self._web.guard.lists(host) or self.secrets.vouch_for(request.url)):
            return self._delay  # The team's own service is not being crawled.
        try:
            origin = "://".join(urlsplit(request.url)[:2]).lower()
        except ValueError:
            raise PageFailed(request.url, "is not a usable address") from None
        robots = self._web.robots(origin)
        robots.refresh(lambda: self._download_robots(origin, request.url), self.allowance)
        if not robots.allows(request.url):
            raise PageFailed(request.url, "is closed to crawlers by the site's robots.txt")
        return max(self._delay, robots.crawl_delay)

    def _download_robots(self, origin: str, wanted: str) -> str:
        """As RFC 9309 has it: a missing file allows everything, and a failing server nothing."""
        request = Request(f"{origin}/robots.txt")
        try:
            for _ in range(MAX_REDIRECTS):
                reply = self._send(request, self._delay)
                if reply.status >= 500:
                    raise _failure(request.url, reply.status)
                if reply.status not in _REDIRECTS:
                    return Page(request.url, reply.body).text if reply.status == 200 else ""
                request = self._redirected(request, reply)
        except PageRefused as error:
            raise PageRefused(wanted, f"was not asked for, as the site's robots.txt {error.reason}") from None
        except PageFailed as error:
            raise PageFailed(wanted, error.reason) from None
        return ""

    def _send(self, request: Request, delay: float) -> Reply:
        pace = self._web.pace(host_of(request.url))
        for attempt in range(1, request.attempts):
            with suppress(TryAgain):
                return self._send_once(request, pace, delay)
            self.allowance.sleep(max(min(delay, 1), SHORTEST_BACKOFF) * 2**attempt)
        return self._send_once(request, pace, delay)

    def _send_once(self, request: Request, pace: Pace, delay: float) -> Reply:
        pace.take_turn(delay, self.allowance)
        headers = {**_UNLESS_GIVEN, **request.headers, **_ALWAYS}
        address = self.secrets.address_to_send(request.url, with_secrets=request.with_secrets)
        body = self.secrets.body_to_send(request.body, request.url, with_secrets=request.with_secrets)
        reply = self._transport.exchange(request.method, address, headers, body, request.url)
        self.allowance.count_bytes(reply.downloaded)
        if reply.status in _PASSING:
            with suppress(InvalidHeader, ValueError, OverflowError):
                pace.rest(Retry().parse_retry_after(reply.headers.get("Retry-After", "0")))
            raise _failure(request.url, reply.status)
        return reply

    def _header(self, reply: Reply, name: str) -> str:
        """http.client reads headers as Latin-1, but servers write addresses in UTF-8."""
        return self.secrets.echoes.hide(reply.headers.get(name, "").encode("latin-1")).decode(errors="replace")

    def _next_url(self, reply: Reply) -> str:
        links = parse_header_links(self._header(reply, "Link"))
        return next((link["url"] for link in links if link.get("rel") == "next"), "")

    def _redirected(self, request: Request, reply: Reply) -> Request:
        try:
            request = request._replace(url=urljoin(request.url, self._header(reply, "Location")))
        except ValueError:
            raise PageFailed(request.url, "redirects to an unusable address") from None
        return request if reply.status in (307, 308) else request._replace(method="GET", body=None)

    def _page(self, url: str, reply: Reply, *, cacheable: bool) -> Page:
        headers = reply.headers
        if headers.get("cf-mitigated") or headers.get("x-amzn-waf-action"):
            raise PageRefused(url, f"answered {reply.status} with a bot challenge")
        if not 200 <= reply.status < 300 or reply.status == 206:
            raise _failure(url, reply.status)
        cacheable = cacheable and "no-store" not in headers.get("Cache-Control", "").lower()
        validators = {
            ask: headers[told]
            for told, ask in (("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since"))
            if cacheable and told in headers
        }
        body = self.secrets.echoes.hide(reply.body)
        return Page(url, body, headers.get("Content-Type", ""), validators, self._next_url(reply))


def _has_another_date(reply: Reply, known: Page) -> bool:
    """A site that has gone back to an older file truly says that it was "not modified since"."""
    asked = known.validators.get("If-Modified-Since")
    return asked is not None and reply.headers.get("Last-Modified", asked) != asked


def _failure(url: str, status: int) -> PageFailed:
    reason = f"answered {status} {responses.get(status, '')}".strip()
    if status in _PASSING:
        return TryAgain(url, reason)
    if status in (404, 410):
        return PageMissing(url, reason)
    return PageRefused(url, reason) if status in (401, 403) or status >= 500 else PageFailed(url, reason)
