"""Runs detection or learning in a process of its own, which asks this one for each page.

They fetch and parse by turns, and keep the parsed pages, so they cannot be handed to a worker page by page.
"""

import threading
import time
import traceback
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, TypeVar, cast

from matching.errors import IntakeError
from matching.workers import own_process
from scraping.config.sections import Layout
from scraping.config.source import Source
from scraping.crawl.outcome import Step
from scraping.errors import Stopped
from scraping.web.allowance import CHECK_SECONDS
from scraping.web.fetcher import Request
from scraping.web.page import Page
from scraping.web.visit import Visiting, Visitor

Answer = TypeVar("Answer")
OnStep = Callable[[Step], None]

THINKING_MINUTES = 5.0
"""The longest that the work may go on without asking for a page."""


def work_apart(
    work: Callable[[Visitor, OnStep], Answer],
    scraper: Visitor,
    on_step: OnStep = lambda step: None,
    cancelled: threading.Event | None = None,
    minutes: float = THINKING_MINUTES,
) -> Answer:
    """`work` must pickle. The process is ended as soon as this call ends, for whatever reason."""
    cancelled = cancelled or threading.Event()
    with own_process(partial(_work, work)) as child, ExitStack() as visits:
        while True:
            match _next_message(child, cancelled, min(minutes, THINKING_MINUTES)):
                case ("visit", source):
                    visits.close()
                    visit = visits.enter_context(closing(scraper.visit(source, cancelled)))
                case ("get", request, layout):
                    child.send(_page_or_failure(visit, request, layout))
                case ("close",):
                    visits.close()
                case ("step", step):
                    on_step(step)
                case ("failed", error):
                    raise error
                case ("done", answer):
                    return cast(Answer, answer)


def _next_message(child: Connection, cancelled: threading.Event, minutes: float) -> Any:
    deadline = time.monotonic() + minutes * 60
    while not cancelled.is_set():
        if child.poll(CHECK_SECONDS):
            return child.recv()
        if time.monotonic() > deadline:
            raise Stopped(f"Working out the site's pages took more than {minutes:g} minutes.")
    raise Stopped("The work was cancelled.")


def _page_or_failure(visit: Visiting, request: Request, layout: Layout) -> Page | IntakeError:
    try:
        return visit.get(request, layout)
    except IntakeError as failure:
        return failure


def _work(work: Callable[[Visitor, OnStep], object], parent: Connection) -> None:
    try:
        parent.send(("done", work(_ParentsScraper(parent), lambda step: parent.send(("step", step)))))
    except Exception as error:
        error.add_note(traceback.format_exc())  # A traceback does not pickle.
        parent.send(("failed", error))


class _ParentsScraper(Visitor):
    """Makes one visit at a time."""

    def __init__(self, parent: Connection) -> None:
        self._parent = parent

    def visit(self, source: Source, cancelled: threading.Event | None = None) -> Visiting:
        self._parent.send(("visit", source))
        return self

    def get(self, request: Request, layout: Layout) -> Page:
        self._parent.send(("get", request, layout))
        answer: Page | IntakeError = self._parent.recv()
        if isinstance(answer, IntakeError):
            raise answer
        return answer

    def close(self) -> None:
        self._parent.send(("close",))
