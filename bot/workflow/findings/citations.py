"""Keeps the row of a table that each looked-up value came from, so that a card can quote it and link to it."""

from collections.abc import Iterable

from bot.workflow.context import Context, digest_of
from matching.model.evidence import Citation
from matching.model.finding import Finding
from matching.model.listing import Listing
from scraping.crawl.outcome import Scrape


def keep_citations(context: Context, source: str, scrape: Scrape) -> None:
    """In place of the last good run's. An observation would not do, since a source's first run makes none."""
    citations = [
        Citation(_id_of(source, listing, field), source, address, scrape.quotes[listing.id][field])
        for listing in scrape.listings
        for field, address in scrape.cited_tables.get(listing.id, {}).items()
    ]
    context.store.citations.replace(source, citations)


def citations_of(context: Context, findings: Iterable[Finding]) -> dict[str, list[Citation]]:
    """By the finding's id, for the values that it asks about."""
    wanted = {
        finding.id: [_id_of(finding.source, site, field) for field in (finding.result.changes or site.values)]
        for finding in findings
        if (site := finding.result.site)
    }
    found = {each.id: each for each in context.store.citations.get_many(key for own in wanted.values() for key in own)}
    return {finding_id: [found[key] for key in own if key in found] for finding_id, own in wanted.items()}


def _id_of(source: str, listing: Listing, field: str) -> str:
    """Not by the intake, since one row of the site may be split into a listing for each."""
    return digest_of(
        source, listing.name, listing.value("study_mode"), listing.value("campus"), field, listing.value(field)
    )
