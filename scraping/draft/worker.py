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
from scraping.crawl.reader import ScrapeReader
from scraping.crawl.scraper import Scraper
from scraping.errors import Stopped
from scraping.web.fetcher import Request
from scraping.web.page import Page
from scraping.workers import Workers, shared_with_workers

if TYPE_CHECKING:
    from scraping.draft.drafter import Drafter

OnStep = Callable[[Step], None]

THINKING_MINUTES = 5.0
"""The longest that drafting may go on without asking for a page."""


@dataclass(frozen=True)
class DraftWorker:
    """Each method is the Drafter's of that name."""

    scraper: Scraper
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
        session, minutes = Session(self.scraper, self.on_step), min(self.minutes, THINKING_MINUTES)

        def check() -> None:
            if self.cancelled and self.cancelled.is_set():
                raise Stopped("The work was cancelled.")
            if session.idle_seconds() > minutes * 60:
                raise Stopped(f"Working out the site's pages took more than {minutes:g} minutes.")

        with closing(session), shared_with_workers(session) as remote, closing(Workers(size=1)) as worker:
            return worker.run(partial(_work, task, self.known, self.rules, self.today, remote), check)


class Session:
    """What the caller's process does for one draft. It makes one visit at a time."""

    def __init__(self, scraper: Scraper, on_step: OnStep) -> None:
        self._scraper, self._on_step = scraper, on_step
        self._visits = ExitStack()
        self._addresses: Sequence[str] | None = None
        self._ended = threading.Event()
        self._fetching = threading.Lock()
        self._last_used = time.monotonic()

    def get(self, source: Source, request: Request, layout: Layout) -> Page:
        with self._fetching:
            if source.url != self._addresses:
                self._visits.close()
                visit = self._visits.enter_context(closing(self._scraper.visit(source, self._ended)))
                self._reader = ScrapeReader(visit, None, with_quotes=False)
                self._addresses = source.url
            try:
                return self._reader.page(request, layout)
            finally:
                self._last_used = time.monotonic()

    def report(self, step: Step) -> None:
        if not self._ended.is_set():
            self._on_step(step)

    def idle_seconds(self) -> float:
        return 0 if self._fetching.locked() else time.monotonic() - self._last_used

    def close(self) -> None:
        self._ended.set()
        with self._fetching:
            self._visits.close()


def _work(
    task: Callable[["Drafter"], Learnt], known: Sequence[Listing], rules: Rules, today: date, session: Session
) -> Learnt:
    # They are slow to import, so only the worker imports them.
    from scraping.draft.drafter import Drafter
    from scraping.draft.known import KnownCourses

    return task(Drafter(session.get, KnownCourses(known, rules, today), session.report))
