"""Working out a source from an address, and trying a source out. Nothing is stored."""

import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from bot.workflow.context import Context
from bot.workflow.sources.stored import TakenNames, parse_stored, read_one_source, rules_of
from matching.fields.registry import Fields
from matching.model.evidence import Step
from matching.model.learning import Learnt, Option, Typed
from matching.model.listing import Listing
from matching.rules import Rules
from scraping.config.source import Source
from scraping.config.yaml_text import dump_yaml
from scraping.crawl.scraper import Scraper
from scraping.draft import source_file
from scraping.draft.worker import DraftWorker, OnStep
from scraping.health import judge
from scraping.web.addresses import with_scheme
from storage.records.sources import SourceState

SAMPLED_DETAIL_PAGES = 5
SIDE_BY_SIDE = 8


class Preview(NamedTuple):
    """What a source reads today."""

    name: str
    status: str
    listings: Sequence[Listing]
    reasons: Sequence[str]
    warnings: Sequence[str]
    fields: Fields
    unsampled_pages: int


def preview(
    scraper: Scraper,
    source: Source,
    on_step: OnStep = lambda step: None,
    cancelled: threading.Event | None = None,
) -> Preview:
    scrape = scraper.scrape(source, on_step=on_step, cancelled=cancelled, sample=SAMPLED_DETAIL_PAGES)
    verdict = judge(scrape, source, [], [])
    named = [listing for listing in scrape.listings if listing.name]
    return Preview(
        source.name, verdict.status, named, verdict.reasons, scrape.warnings, source.declared, scrape.unsampled_pages
    )


def preview_all(scraper: Scraper, sources: Sequence[Source], on_step: OnStep) -> list[Preview]:
    """Side by side. Sources on one host share its pace."""
    previews: list[Preview] = []
    cancelled, pool = threading.Event(), ThreadPoolExecutor(SIDE_BY_SIDE, thread_name_prefix="preview")
    try:
        for found in pool.map(lambda source: preview(scraper, source, cancelled=cancelled), sources):
            previews.append(found)
            on_step(Step("Test the sources", "running", found.name, len(previews), len(sources)))
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)
    return previews


def detect(scraper: Scraper, url: str, fields: Fields, on_step: OnStep, choices: Mapping[str, int]) -> Learnt:
    """A draft for the course list at the address, with no catalogue to learn from."""
    return DraftWorker(scraper, [], Rules(declared=fields), datetime.now(UTC).date(), on_step).draft(url, {}, choices)


def learn_source(
    context: Context,
    url: str,
    settings: Mapping[str, object],
    on_step: OnStep = lambda step: None,
    cancelled: threading.Event | None = None,
    choices: Mapping[str, int] = {},
) -> Learnt:
    """`settings` are keys for the file to have, such as its name. Blank ones are left out."""
    given = {"name": source_file.name_for(with_scheme(url))} | {
        key: value for key, value in settings.items() if value != ""
    }
    # A mistake in them is reported before the site is asked for anything.
    checked = read_one_source(dump_yaml(given | {"url": "https://site.example/", "kind": "sheet"}), context.fields)
    TakenNames(context).check_catalogue_value(checked)
    worker = _with_catalogue(context, checked, rules_of(context, checked.name), on_step, cancelled)
    return worker.draft(url, {key: getattr(checked, key) for key in given}, choices)


def questions_of(
    context: Context, state: SourceState, on_step: OnStep = lambda step: None, cancelled: threading.Event | None = None
) -> Learnt:
    """A trial of a stored source, with a question for each field that it does not read or reads badly."""
    return _for_file(context, state.text, on_step, cancelled).examine(state.text)


def answer(
    context: Context,
    learnt: Learnt,
    field: str,
    given: Option | Typed | None,
    on_step: OnStep = lambda step: None,
    cancelled: threading.Event | None = None,
) -> Learnt:
    """The draft with the field settled, and tried again. Raises BadInput for a typed value that the site lacks."""
    return _for_file(context, learnt.text, on_step, cancelled).answer(learnt, field, given)


def prove(
    context: Context, learnt: Learnt, on_step: OnStep = lambda step: None, cancelled: threading.Event | None = None
) -> Learnt:
    """A new trial of a draft whose text has changed, with the questions that it has not settled."""
    return _for_file(context, learnt.text, on_step, cancelled).prove(learnt)


def with_answer(text: str, field: str, option: Option | None, fields: Fields) -> str:
    """The source file with the field settled: read as the option says, or else not at all. Nothing is fetched."""
    return source_file.with_answer(text, parse_stored(text, fields), field, option)


def catalogue_listings(context: Context, name: str, catalogue_value: str = "") -> list[Listing]:
    """Those that are not retired."""
    stored = context.catalogue.documents_of(name, catalogue_value)
    return [listing for listing in context.catalogue.listings(stored, name, rules_of(context, name)) if listing.active]


def _for_file(context: Context, text: str, on_step: OnStep, cancelled: threading.Event | None) -> DraftWorker:
    source = read_one_source(text, context.fields)
    return _with_catalogue(context, source, source.rules(), on_step, cancelled)


def _with_catalogue(
    context: Context, source: Source, rules: Rules, on_step: OnStep, cancelled: threading.Event | None
) -> DraftWorker:
    """A field that the catalogue has no place for is worth no page and no question."""
    unmapped = [name for name in ("intake", *context.fields.names) if not context.catalogue.mapping.fields.holds(name)]
    listings = catalogue_listings(context, source.name, source.catalogue_value)
    rules = replace(rules, untracked=tuple(unmapped))
    return DraftWorker(context.scraper, listings, rules, context.today(), on_step, cancelled, source.limits.minutes)
