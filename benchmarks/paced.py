"""Many sites with course pages, at the default pace and settings, through a real `intake serve`. Linux only.

The sites are alike, so the bot drafts a source for the first, and the rest get copies of it.
"""

from collections.abc import Iterator
from urllib.parse import urljoin

from benchmarks.generate import LISTINGS_PER_SOURCE
from benchmarks.scraping import FACTS, course, sites
from benchmarks.world import World
from scraping.config.source import dump_source, parse_sources


def run(quick: bool) -> Iterator[tuple[str, str]]:
    yield from sweep(1, 30)
    yield from sweep(48, 30)
    if not quick:
        yield from sweep(400, LISTINGS_PER_SOURCE)


def sweep(hosts: int, courses: int) -> Iterator[tuple[str, str]]:
    with World() as world, sites(hosts, courses) as (urls, _):
        names = [f"university-{number}" for number in range(hosts)]
        rows = [
            (name, urljoin(url, f"/course/{number}"), *_as_stored(number))
            for name, url in zip(names, urls, strict=True)
            for number in range(courses)
        ]
        columns = ("source", "url", "name", *FACTS)
        world.import_listings(dict(zip(columns, map(list, zip(*rows, strict=True)), strict=True)))
        [draft] = parse_sources(world.draft(urls[0], names[0]))
        assert draft.detail and draft.detail.fields.given().keys() >= FACTS.keys(), dump_source(draft)
        copies = (draft.model_copy(update={"name": name, "url": (url,)}) for name, url in zip(names, urls, strict=True))
        world.add_sources("\n---\n".join(map(dump_source, copies)))
        with world.serving():
            usage = world.sweep()
        findings = world.database.findings.estimated_document_count()
        yield (
            f"{hosts:,} drafted sources of {courses:,} course pages, on {world.server}",
            f"{usage}, {findings:,} findings",
        )


def _as_stored(number: int) -> tuple[str, ...]:
    """One fee in ten has risen since."""
    *rest, fee = course(number)
    return *rest, fee if number % 10 else f"£{8700 + number:,}"
