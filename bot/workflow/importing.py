"""Fills the default catalogue from a sheet, and dumps any catalogue to one."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, partial
from typing import NamedTuple

from bot.workflow.context import Context
from bot.workflow.sources import rules_of
from matching.errors import BadInput
from matching.intakes import read_intakes
from matching.records import DATA_POINTS, Listing, Rules
from matching.values import changes_between, normalise
from scraping.sheets.reader import Sheet
from storage.catalogue.bulk import Stored, insert_listings, overwrite_listings, stored_listings

VALUES = ("name", "intake", *DATA_POINTS)
IDENTITY = ("name", "intake", "campus", "study_mode", "duration")


class ImportPlan(NamedTuple):
    new: Sequence[Listing]
    same: int
    differing: Sequence[tuple[Stored, Listing]]
    other_sources: int
    unknown_sources: Sequence[str]
    """Those that no stored source is named after, so that no run would see their listings."""


def plan_import(context: Context, sheet: Sheet, source: str) -> ImportPlan:
    """Check every row and pair it with the document that it already is, if any. Nothing is written."""
    if not context.catalogue.is_default:
        raise BadInput("import fills the default catalogue only, and INTAKE_CATALOGUE points at your own collection.")
    chosen = _rows_of(list(sheet.listings), source)
    rules = cache(partial(rules_of, context))
    rows = [
        row._replace(id=row.id if sheet.has_ids and row.id not in sheet.numbered else "", intake=intake)
        for row in chosen
        for intake in list(map(str, read_intakes(row.intake, rules(row.source)))) or [row.intake]
    ]
    sources = {row.source for row in rows}
    stored = [one for one in stored_listings(context.catalogue, rules)[0] if one.listing.source in sources]
    pairs, new = _paired(rows, stored, rules)
    differing = [(old, row) for old, row in pairs if _differs(old.listing, row, rules(row.source))]
    unknown = sorted(sources.difference(context.store.sources.names()))
    return ImportPlan(new, len(pairs) - len(differing), differing, len(sheet.listings) - len(chosen), unknown)


def import_sheet(
    context: Context, sheet: Sheet, source: str, *, update: bool, on_progress: Callable[[int, int], None]
) -> ImportPlan:
    """Repeating it, or resuming it after a crash, adds only what is missing."""
    with context.store.leases.hold("import", wait=context.store.leases.seconds + 5):
        plan = plan_import(context, sheet, source)
        for done in insert_listings(context.catalogue, plan.new):
            on_progress(done, len(plan.new))
        if update:
            overwrite_listings(context.catalogue, plan.differing)
        return plan


def exported_listings(context: Context, source: str) -> tuple[list[Listing], list[str]]:
    """The catalogue, and a line for each document that could not be read."""
    stored, unreadable = stored_listings(context.catalogue, cache(partial(rules_of, context)))
    listings = (one.listing._replace(id=one.sheet_id or one.listing.id) for one in stored)
    return [listing for listing in listings if source in ("", listing.source)], unreadable


def _rows_of(rows: list[Listing], source: str) -> list[Listing]:
    """With `source`: its rows of a sheet that covers several, or else the whole sheet under that name."""
    named = {row.source for row in rows} - {""}
    if source and source not in named and len(named) > 1:
        raise BadInput(f"The sheet covers {len(named)} sources, such as “{min(named)}”, and none is “{source}”.")
    if source:
        rows = [row._replace(source=source) for row in rows if source not in named or row.source in ("", source)]
    for row in rows:
        if not row.source:
            raise BadInput(f"“{row.name}” has no source. Give the sheet a source column, or use --source NAME.")
        if not row.name:
            raise BadInput(f"The row with id {row.id} has no course name. Name it, or use --skip-nameless.")
    return rows


def _paired(
    rows: list[Listing], stored: list[Stored], rules: Callable[[str], Rules]
) -> tuple[list[tuple[Stored, Listing]], list[Listing]]:
    """One to one: by id and values, by id, by values, then by the fields that make it the same listing."""

    def key(listing: Listing, fields: Iterable[str]) -> Hashable:
        return listing.source, *(normalise(field, getattr(listing, field), rules(listing.source)) for field in fields)

    pairs: list[tuple[Stored, Listing]] = []
    for by_id, fields in ((True, VALUES), (True, ("name", "intake")), (False, VALUES), (False, IDENTITY)):
        if not (rows and stored):
            break
        waiting = defaultdict(list)
        for one in reversed(stored):
            waiting[(one.sheet_id or one.listing.id) if by_id else "", key(one.listing, fields)].append(one)
        left = []
        for row in rows:
            fitting = waiting.get((row.id if by_id else "", key(row, fields)), [])
            if fitting:
                pairs.append((fitting.pop(), row))
            else:
                left.append(row)
        rows, stored = left, [one for group in waiting.values() for one in group]
    return pairs, rows


def _differs(stored: Listing, row: Listing, rules: Rules) -> bool:
    has_new_aliases = not set(row.aliases) <= set(stored.aliases)
    return has_new_aliases or (stored.active and not row.active) or bool(changes_between(stored, row, rules))
