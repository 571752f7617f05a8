"""Detects, learns and repairs sources in a worker process, where a costly page or selector can be ended.

Drafting fetches and parses by turns, and mostly waits for the site, so each draft has a worker to itself. Its pages are
fetched by the caller's scraper, which is how one pace holds for each host.
"""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import date
from functools import partial
from operator import methodcaller
from typing import TYPE_CHECKING

from matching.model.evidence import Step
from matching.model.learning import Learnt, Option, Typed
from matching.model.listing import Listing
from matching.rules import Rules
from scraping.config.schema import Layout
from scraping.config.source import Source
from scraping.errors import Stopped
from scraping.web.fetcher import Request
from scraping.web.page import Page
from scraping.web.visit import Visiting, Visitor
from scraping.workers import Workers, shared_with_workers

if TYPE_CHECKING:
    from scraping.draft.drafter import Drafter

OnStep = Callable[[Step], None]

THINKING_MINUTES = 5.0
"""The longest that drafting may go on without asking for a page."""


@dataclass(frozen=True)
class DraftWorker:
    """Each method is the Drafter's of that name."""

    scraper: Visitor
    known: Sequence[Listing]
    rules: Rules
    today: date
    on_step: OnStep = lambda step: None
    cancelled: threading.Event | None = None
    minutes: float = THINKING_MINUTES

    def draft(self, url: str, settings: Mapping[str, object], choices: Mapping[str, int]) -> Learnt:
        return self._run(methodcaller("draft", url, settings, choices))

    def repair(self, text: str, url: str, choices: Mapping[str, int]) -> Learnt:
        return self._run(methodcaller("repair", text, url, choices))

    def examine(self, text: str) -> Learnt:
        return self._run(methodcaller("examine", text))

    def prove(self, learnt: Learnt) -> Learnt:
        return self._run(methodcaller("prove", learnt))

    def answer(self, learnt: Learnt, field: str, answer: Option | Typed | None) -> Learnt:
        return self._run(methodcaller("answer", learnt, field, answer))

    def _run(self, task: Callable[["Drafter"], Learnt]) -> Learnt:
        session, minutes = _Session(self.scraper, self.on_step), min(self.minutes, THINKING_MINUTES)

        def check() -> None:
            if self.cancelled and self.cancelled.is_set():
                raise Stopped("The work was cancelled.")
            if session.idle_seconds() > minutes * 60:
                raise Stopped(f"Working out the site's pages took more than {minutes:g} minutes.")

        with closing(session), shared_with_workers(session) as remote, closing(Workers(size=1)) as worker:
            return worker.run(partial(_work, task, self.known, self.rules, self.today, _RemoteScraper(remote)), check)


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


def _work(
    task: Callable[["Drafter"], Learnt], known: Sequence[Listing], rules: Rules, today: date, scraper: _RemoteScraper
) -> Learnt:
    # They are slow to import, so only the worker imports them.
    from scraping.draft.drafter import Drafter
    from scraping.draft.known import KnownCourses

    return task(Drafter(scraper, KnownCourses(known, rules, today), scraper.session.report))
