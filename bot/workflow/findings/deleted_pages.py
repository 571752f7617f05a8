"""Courses' pages as evidence: looking at those of deleted courses, and what a card says and links to."""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import date, timedelta

from bot.workflow.context import Context, DatabaseDown, digest_of
from bot.workflow.sources.stored import definition
from matching.model.evidence import PageCheck, Step
from matching.model.finding import Finding, FindingKind
from matching.model.listing import Listing
from matching.model.result import Result
from matching.names.key import name_key
from matching.questions.asking import Questions
from matching.rules import Rules
from scraping.config.credentials import link_to
from scraping.config.source import Source
from scraping.crawl.deleted_pages import may_look_at
from storage.records.sources import DeletedPage, SourceState

log = logging.getLogger(__name__)

MOST_PAGES = 50
"""In one run."""
GONE_PAGES_REST = timedelta(days=7)
STEP = "Look at deleted courses' pages"


def deleted_pages(
    site: Sequence[Listing], results: Sequence[Result], rules: Rules, today: date, source: Source
) -> tuple[DeletedPage, ...]:
    """The pages, of courses that have left the site, that may be looked at."""
    listed = {name_key(listing.name, rules) for listing in site}
    stored = (result.catalogue for result in results if result.catalogue and not result.site)
    if not any(may_look_at(one.url, source) for one in stored if name_key(one.name, rules) not in listed):
        return ()
    questions, link_key = Questions(results, rules, today), rules.fields["url"].key
    # A page that a listed course links to is up for that course's sake.
    in_use = {
        link_key(each.link) for result in results if result.site for each in (result.site, result.catalogue) if each
    }
    names = defaultdict(list)
    for listing in (result.listing for result in results if questions.has_left_the_site(result)):
        if may_look_at(listing.url, source) and link_key(listing.url) not in in_use:
            names[listing.url].append(listing.name)
    return tuple(DeletedPage(link, tuple(own)) for link, own in names.items())


def check_deleted_pages(
    context: Context,
    state: SourceState,
    pages: Sequence[DeletedPage],
    on_step: Callable[[Step], None],
    stop: threading.Event,
) -> None:
    """Nothing that a page does can fail the run."""
    source, checks = definition(context, state), context.store.page_checks
    courses, known = {page.link: page.names for page in pages}, checks.of_source(state.id)
    checks.remove(check.id for link, check in known.items() if link not in courses)
    due = [link for link in courses if link not in known]
    for check in sorted(known.values(), key=lambda each: each.tried_at):
        is_resting = check.sighting.is_up is False and context.now() - check.tried_at < GONE_PAGES_REST
        if check.link in courses and not is_resting:
            due.append(check.link)
    if not due:
        return
    wanted, done = {link: courses[link] for link in due[:MOST_PAGES]}, 0
    on_step(Step(STEP, "running"))
    try:
        for link, sighting in context.scraper.look_at(source, wanted, stop):
            now, earlier, done = context.now(), known.get(link), done + 1
            if sighting.has_failed and earlier and not earlier.sighting.has_failed:
                checks.save(replace(earlier, tried_at=now))
            else:
                checks.save(PageCheck(digest_of(state.id, link), state.id, link, sighting, now, now))
            on_step(Step(STEP, "running", f"{done:,} of {len(due):,}", done, len(wanted)))
    except DatabaseDown:
        raise
    except Exception:
        log.exception("Looking at the deleted courses' pages of %r stopped", state.id)
    on_step(Step(STEP, "passed", f"{done:,} of {len(due):,}"))


def page_checks_of(context: Context, findings: Iterable[Finding]) -> dict[str, PageCheck]:
    """By the finding's id."""
    deleted = (each for each in findings if each.kind is FindingKind.DELETED and each.result.listing.url)
    checks = {
        each.id: context.store.page_checks.get(digest_of(each.source, each.result.listing.url)) for each in deleted
    }
    return {finding_id: check for finding_id, check in checks.items() if check}


def list_page_of(context: Context, name: str) -> str:
    """The source's first address, if a reviewer's browser would get the list from it."""
    state = context.store.sources.get(name)
    source = definition(context, state) if state else None
    if not source or not source.url or source.job or (source.kind == "json" and (source.body or source.form)):
        return ""
    return link_to(source.url[0], source.typed_keys)
