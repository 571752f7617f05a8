"""What `intake doctor` finds in the database, the catalogue and the sources."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Literal, NamedTuple

from bot.workflow.catalogue.previews import previews
from bot.workflow.context import Context
from bot.workflow.sources.status import gaps, troubles
from bot.workflow.sources.stored import read_one_source, rules_of
from bot.workflow.words import counted
from matching.errors import BadInput
from matching.fields.registry import Fields
from matching.model.listing import Listing
from matching.names.key import name_key
from storage.catalogue.bulk import stored_listings
from storage.catalogue.collection import Catalogue
from storage.catalogue.flags import may_be_reversed
from storage.catalogue.mapping import CatalogueMapping
from storage.connection import Document
from storage.writes import value_at

SHOWN = 5


class Check(NamedTuple):
    verdict: Literal["ok", "warning", "fault"]
    subject: str
    text: str
    """For a warning or a fault, it says how to put it right."""
    details: Sequence[str] = ()


def check_catalogue(context: Context) -> Iterator[Check]:
    catalogue, mapping = context.catalogue, context.catalogue.mapping
    stored, unreadable = stored_listings(catalogue, cache(partial(rules_of, context)))
    listings = [one.listing for one in stored]
    if not listings and not unreadable:
        if catalogue.is_default:
            yield Check("warning", "Catalogue", "It is empty. Fill it with “intake import FILE”.")
        else:
            yield Check(
                "fault", "Catalogue", f"{catalogue.full_name} is empty or missing. Check database and collection."
            )
        return
    access = "writes allowed" if mapping.allow_writes else "read-only until the mapping says allow_writes: true"
    summary = f"{catalogue.full_name}: {len(listings):,} listings, {access}."
    yield Check("ok", "Catalogue", summary, [_row(listing) for listing in listings[:SHOWN]])
    if unreadable:
        text = f"{len(unreadable):,} documents cannot be read and are left alone. Fix them, or the mapping's fields."
        yield Check("warning" if listings else "fault", "Catalogue", text, unreadable[:SHOWN])
    if hidden := [f"{one.listing.id}: {path}" for one in stored for path in _plain_on_the_way(mapping, one.document)]:
        text = "Some listings hold a plain value where the mapping expects a sub-document. It is not read or written."
        yield Check("warning", "Catalogue", text, hidden[:SHOWN])
    mapped = [
        field for field in ("intake", *context.fields.names) if mapping.fields.holds(field) and not catalogue.is_default
    ]
    if blank := [field for field in mapped if not any(field in listing.wordings() for listing in listings)]:
        yield Check("warning", "Catalogue", f"No document has a readable {' or '.join(blank)}. Check the mapping.")
    flags = () if catalogue.is_default else (*(flag.path for flag in mapping.flags), *mapping.fields.alias_paths)
    if unused := [path for path in flags if not catalogue.is_used(path)]:
        yield Check(
            "warning", "Catalogue", f"No document has {' or '.join(unused)}. Check the spelling in the mapping."
        )
    if not catalogue.is_default and any(
        listing.value("duration").replace(".", "", 1).isdecimal() for listing in listings
    ):
        yield Check("warning", "Catalogue", "Some durations are bare numbers. Set duration_unit in the mapping.")
    if duplicates := _duplicates(listings, context.fields):
        text = f"{len(duplicates):,} listings are stored more than once, so they will tie. Retire the extra documents."
        yield Check("warning", "Catalogue", text, duplicates[:SHOWN])
    yield from _check_indexes(catalogue)
    if not catalogue.is_default:
        yield from _check_writes(context, listings)
    if lacking := sorted(set(context.store.sources.names()) - {listing.source for listing in listings}):
        fix = "Import theirs with --source NAME" if catalogue.is_default else "Give each its catalogue_value"
        yield Check(
            "warning", "Catalogue", f"No listings for {counted(len(lacking), 'source')}. {fix}.", lacking[:SHOWN]
        )


def _check_writes(context: Context, listings: Sequence[Listing]) -> Iterator[Check]:
    mapping = context.catalogue.mapping
    retired = sum(not listing.active for listing in listings)
    if retired > len(listings) / 2 and (retired == len(listings) or may_be_reversed(mapping)):
        text = (
            f"{retired:,} of the {len(listings):,} listings read as retired. If the flag is the wrong way round, "
            "swap active and retired in the mapping."
        )
        yield Check("warning", "Catalogue", text)
    for preview in previews(context, listings):
        if preview.refusal:
            text = f"{preview.title} would be refused, because {preview.refusal}."
            yield Check("warning", "Writes", text, preview.lines)
        elif preview.lines:
            yield Check("ok", "Writes", f"{preview.title}, if confirmed,", preview.lines)


def _check_indexes(catalogue: Catalogue) -> Iterator[Check]:
    mapping = catalogue.mapping
    on_collection = f'db.getCollection("{mapping.collection}")'
    # A trial is too small to need it, and the embedded server cannot index a DBRef.
    if not (catalogue.is_embedded() or catalogue.has_index_on(mapping.fields.source)):
        command = f'{on_collection}.createIndex({{"{mapping.fields.source}": 1}})'
        yield Check("warning", "Catalogue", f"A missing index makes every run and click read it all. Run {command}")
    for path in mapping.computed_as("slug"):
        if not catalogue.has_index_on(path):
            command = f'{on_collection}.createIndex({{"{path}": 1}}, {{unique: true, sparse: true}})'
            text = f"With no index on {path}, finding a free one is slow, and two may be the same. Run {command}"
            yield Check("warning", "Catalogue", text)
    for index, advice in catalogue.index_clashes().items():
        yield Check("warning", "Catalogue", f"The unique index {index} will refuse new documents: {advice}.")


def check_sources(context: Context) -> Iterator[Check]:
    states = context.store.sources.all()
    if not states:
        yield Check("warning", "Sources", "There are none. Add one with “intake source add FILE” or “/intake add URL”.")
        return
    yield Check("ok", "Sources", f"{len(states):,} stored, {sum(bool(state.every) for state in states):,} scheduled.")
    for state in states:
        try:
            read_one_source(state.text, context.fields)
        except BadInput as fault:
            yield Check("fault", "Sources", f"{fault} Store it again with “intake source add FILE”.")
    if stale := troubles(context, states):
        text = f"No recent good scrape for {counted(len(stale), 'source')}. Try each with “intake source test NAME”."
        yield Check("warning", "Sources", text, [f"{trouble.source}: {trouble.reason}" for trouble in stale[:SHOWN]])
    if unread := gaps(context, states):
        text = f"Values are unread in {counted(len(unread), 'source')}. Look for them with “intake source repair NAME”."
        yield Check("warning", "Sources", text, [f"{gap.source}: {gap.unread}" for gap in unread[:SHOWN]])


def _plain_on_the_way(mapping: CatalogueMapping, row: Document) -> set[str]:
    """Such as `fee`, where it holds a number and the mapping names `fee.amount`."""
    parents = (paths[0].rpartition(".")[0] for paths in mapping.fields.values.values())
    return {path for path in parents if path and (held := value_at(row, path)) and not isinstance(held, dict)}


def _row(listing: Listing) -> str:
    values = {"source": listing.source, **listing.wordings(), "aliases": "; ".join(listing.aliases)}
    parts = [f"{field}={value}" for field, value in values.items() if value]
    return f"{listing.id}: {' | '.join([*parts, 'active' if listing.active else 'retired'])}"


def _duplicates(listings: Sequence[Listing], fields: Fields) -> list[str]:
    def identity(listing: Listing) -> tuple[object, ...]:
        return listing.source, name_key(listing.name), listing.intake, fields.keys(listing)

    active = [(identity(listing), listing) for listing in listings if listing.active]
    copies, example = Counter(key for key, _ in active), dict(active)
    return [f"{count} × {_row(example[key])}" for key, count in copies.items() if count > 1]
