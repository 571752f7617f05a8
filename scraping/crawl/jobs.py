"""Runs a job on a team's own scraper service: start it, then poll until it ends."""

import time
from collections.abc import Iterator
from functools import partial
from urllib.parse import quote

from scraping.config.schema import Job, Locator
from scraping.crawl.paging import json_request
from scraping.crawl.reader import parse_in_worker
from scraping.errors import PageFailed, Stopped, TryAgain
from scraping.extract.locators import Scope
from scraping.web.fetcher import Fetcher, Request
from scraping.web.page import Page

MOST_MISSED_POLLS = 5


def start_job(fetcher: Fetcher, job: Job) -> str:
    """The job's id. The call is never repeated, since a lost reply may still have started a job."""
    request = Request(job.start, job.method) if job.body is None else json_request(job.start, job.body)
    page = fetcher.fetch(request._replace(attempts=1, is_page=False))
    if job.id is None:
        return ""
    if job_id := parse_in_worker(partial(_text_at, job.id), page, fetcher.allowance):
        return job_id
    raise PageFailed(job.start, f"gave no job id at {job.id}")


def job_states(fetcher: Fetcher, job: Job, job_id: str) -> Iterator[str]:
    """Each state that the job goes through, ending when it is done."""
    deadline = time.monotonic() + job.deadline_minutes * 60
    state, missed = "", 0
    while True:
        try:
            latest, missed = _poll(fetcher, job, job_id), 0
        except TryAgain:
            latest, missed = state, missed + 1
            if missed == MOST_MISSED_POLLS:
                raise
        if latest != state:
            yield (state := latest)
        if state.casefold() in map(str.casefold, job.done):
            return
        if state.casefold() in map(str.casefold, job.failed):
            raise Stopped(f"The scraper job ended as “{state}”")
        if (left := deadline - time.monotonic()) <= 0:
            raise Stopped(f"The scraper job was still “{state}” after {job.deadline_minutes:g} minutes")
        fetcher.allowance.sleep(min(job.poll_seconds, left))


def with_id(url: str, job_id: str) -> str:
    return url.replace("{id}", quote(job_id, safe=""))


def _poll(fetcher: Fetcher, job: Job, job_id: str) -> str:
    page = fetcher.fetch(Request(with_id(job.status, job_id), attempts=1, is_page=False))
    if state := parse_in_worker(partial(_text_at, job.state), page, fetcher.allowance):
        return state[:100]
    raise PageFailed(page.url, f"gave no job state at {job.state}")


def _text_at(locator: Locator, reply: Page) -> str:
    return Scope(reply.json, True, reply.url).text(locator)
