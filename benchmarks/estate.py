"""A whole estate, stage by stage, and again at ten times the size. Linux only."""

from collections.abc import Iterator

from benchmarks.generate import LISTINGS_PER_SOURCE, listings
from benchmarks.world import World


def run(quick: bool) -> Iterator[tuple[str, str]]:
    for sources in (4, 40) if quick else (400, 4_000):
        yield from sweep(sources)


def sweep(sources: int) -> Iterator[tuple[str, str]]:
    size = sources * LISTINGS_PER_SOURCE
    with World() as world:
        estate = f"{sources:,} sources, {size:,} listings, on {world.server}"
        yield f"{estate}: import", str(world.fill(*listings(round(size / 1.02))))
        with world.serving():
            for stage in ("first sweep", "second sweep, unchanged"):
                usage, findings = world.sweep(), world.database.findings.estimated_document_count()
                yield f"{estate}: {stage}", f"{usage}, {findings:,} findings"
        yield f"{estate}: digest", str(world.intake("digest", "--xlsx", "digest.xlsx"))
