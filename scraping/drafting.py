"""Detects, learns and repairs sources in a worker process, where a costly page or selector can be ended.

Drafting fetches and parses by turns, and mostly waits for the site, so each draft has a worker to itself. Its pages are
fetched by the caller's scraper, which is how one pace holds for each host.
"""

import threading
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack, closing
from functools import partial
from typing import Any, TypeVar

from matching.fields.registry import Fields
from matching.model.evidence import Step
from matching.model.learning import Learnt
from matching.model.listing import Listing
from matching.rules import Rules
from scraping.config.schema import Layout
from scraping.config.source import Source
from scraping.errors import Stopped
from scraping.web.fetcher import Request
from scraping.web.page import Page
from scraping.web.visit import Visiting, Visitor
from scraping.workers import Workers, shared_with_workers

Draft = TypeVar("Draft")
OnStep = Callable[[Step], None]

THINKING_MINUTES = 5.0
"""The longest that drafting may go on without asking for a page."""


def detect(scraper: Visitor, url: str, fields: Fields) -> str:
    """A source file for the course list at the address."""
    return _in_worker(partial(_detect, url, fields), scraper, lambda step: None, None)


def learn(
    scraper: Visitor,
    known: Sequence[Listing],
    rules: Rules,
    url: str,
    settings: dict[str, Any],
    unwanted: Collection[str],
    on_step: OnStep,
    cancelled: threading.Event | None,
) -> Learnt:
    return _in_worker(partial(_learn, known, rules, url, settings, unwanted), scraper, on_step, cancelled)


def repair(
    scraper: Visitor,
    known: Sequence[Listing],
    text: str,
    source: Source,
    url: str,
    on_step: OnStep,
    cancelled: threading.Event | None,
) -> Learnt:
    minutes = min(source.limits.minutes, THINKING_MINUTES)
    return _in_worker(partial(_repair, known, text, source, url), scraper, on_step, cancelled, minutes)


def _in_worker(
    work: Callable[["_RemoteScraper"], Draft],
    scraper: Visitor,
    on_step: OnStep,
    cancelled: threading.Event | None,
    minutes: float = THINKING_MINUTES,
) -> Draft:
    session = _Session(scraper, on_step)

    def check() -> None:
        if cancelled and cancelled.is_set():
            raise Stopped("The work was cancelled.")
        if session.idle_seconds() > minutes * 60:
            raise Stopped(f"Working out the site's pages took more than {minutes:g} minutes.")

    with closing(session), shared_with_workers(session) as remote, closing(Workers(size=1)) as worker:
        return worker.run(partial(work, _RemoteScraper(remote)), check)


class _Session:
    """What the caller's process does for one draft. It makes one visit at a time."""

    def __init__(self, scraper: Visitor, on_step: OnStep) -> None:
        self._scraper, self._on_step = scraper, on_step
        self._visits = ExitStack()
        self._ended = threading.Event()
        self._fetching = threading.Lock()
        self._last_used = time.monotonic()

    def start_visit(self, source: Source) -> None:
        self.end_visit()
        self._visit = self._visits.enter_context(closing(self._scraper.visit(source, self._ended)))

    def get(self, request: Request, layout: Layout) -> Page:
        with self._fetching:
            try:
                return self._visit.get(request, layout)
            finally:
                self._last_used = time.monotonic()

    def end_visit(self) -> None:
        with self._fetching:
            self._visits.close()

    def report(self, step: Step) -> None:
        if not self._ended.is_set():
            self._on_step(step)

    def idle_seconds(self) -> float:
        return 0 if self._fetching.locked() else time.monotonic() - self._last_used

    def close(self) -> None:
        self._ended.set()
        self.end_visit()


class _RemoteScraper(Visitor):
    """The caller's scraper, as the worker sees it."""

    def __init__(self, session: _Session) -> None:
        self.session = session

    def visit(self, source: Source, cancelled: threading.Event | None = None) -> Visiting:
        self.session.start_visit(source)
        return self

    def get(self, request: Request, layout: Layout) -> Page:
        return self.session.get(request, layout)

    def close(self) -> None:
        self.session.end_visit()


# Detection and learning are slow to import, so only the worker that does them imports them.


def _detect(url: str, fields: Fields, scraper: _RemoteScraper) -> str:
    from scraping.detect.source import detect_source

    return detect_source(url, scraper, fields=fields).text


def _learn(
    known: Sequence[Listing],
    rules: Rules,
    url: str,
    settings: dict[str, Any],
    unwanted: Collection[str],
    scraper: _RemoteScraper,
) -> Learnt:
    from scraping.learn.source import Learner

    return Learner(scraper, known, rules, scraper.session.report).learn(url, settings, unwanted)


def _repair(known: Sequence[Listing], text: str, source: Source, url: str, scraper: _RemoteScraper) -> Learnt:
    from scraping.learn.source import Learner

    return Learner(scraper, known, source.rules(), scraper.session.report).repair(text, source, url)
