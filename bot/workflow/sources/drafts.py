"""Working out a source from an address, and trying a source out. Nothing is stored."""

import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from bot.workflow.context import Context
from bot.workflow.sources.stored import TakenNames, read_one_source, rules_of
from matching.fields.registry import BUILT_IN, Fields
from matching.model.evidence import Step
from matching.model.learning import Learnt, Option
from matching.model.listing import Listing
from scraping import drafting
from scraping.config.source import Source, parse_stored_sources
from scraping.config.yaml_text import dump_yaml
from scraping.crawl.scraper import Scraper
from scraping.detect.draft import SourceDraft
from scraping.draft import source_file
from scraping.health import judge
from scraping.web.addresses import with_scheme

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
    on_step: Callable[[Step], None] = lambda step: None,
    cancelled: threading.Event | None = None,
) -> Preview:
    scrape = scraper.scrape(source, on_step=on_step, cancelled=cancelled, sample=SAMPLED_DETAIL_PAGES)
    verdict = judge(scrape, source, [], [])
    named = [listing for listing in scrape.listings if listing.name]
    return Preview(
        source.name, verdict.status, named, verdict.reasons, scrape.warnings, source.declared, scrape.unsampled_pages
    )


def preview_all(scraper: Scraper, sources: Sequence[Source], on_step: Callable[[Step], None]) -> list[Preview]:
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


def detect(scraper: Scraper, url: str, fields: Fields) -> str:
    """A source file for the course list at the address."""
    return drafting.detect(scraper, url, fields)


def learn_source(
    context: Context,
    url: str,
    settings: Mapping[str, object],
    on_step: Callable[[Step], None] = lambda step: None,
    cancelled: threading.Event | None = None,
) -> Learnt:
    """`settings` are keys for the file to have, such as its name. Blank ones are left out."""
    url = with_scheme(url)
    given = {"name": SourceDraft(url).settings["name"]} | {key: value for key, value in settings.items() if value != ""}
    # A mistake in them is reported before the site is asked for anything.
    checked = read_one_source(dump_yaml(given | {"url": "https://site.example/", "kind": "sheet"}), context.fields)
    TakenNames(context).check_catalogue_value(checked)
    listings = catalogue_listings(context, checked.name, checked.catalogue_value)
    unmapped = [
        field for field in ("intake", *context.fields.names) if not context.catalogue.mapping.fields.holds(field)
    ]
    keys = {key: getattr(checked, key) for key in given}
    rules = rules_of(context, checked.name)
    return drafting.learn(context.scraper, listings, rules, url, keys, unmapped, on_step, cancelled)


def with_answer(text: str, field: str, option: Option | None, fields: Fields = BUILT_IN) -> str:
    """The source file with the field settled: read as the option says, or else not at all. Nothing is fetched."""
    return source_file.with_answer(text, parse_stored_sources(text, fields)[0], field, option)


def catalogue_listings(context: Context, name: str, catalogue_value: str = "") -> list[Listing]:
    """Those that are not retired."""
    stored = context.catalogue.documents_of(name, catalogue_value)
    return [listing for listing in context.catalogue.listings(stored, name, rules_of(context, name)) if listing.active]
