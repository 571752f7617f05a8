"""Fills the default catalogue from a sheet, and dumps any catalogue to one."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence, Set
from functools import cache, partial
from typing import NamedTuple

from bot.workflow.context import Context
from bot.workflow.sources.stored import rules_of
from matching.errors import BadInput
from matching.fields.kinds.intake import read_intakes
from matching.fields.registry import Fields
from matching.model.listing import Listing
from matching.model.rules import Rules
from matching.names.key import name_key
from scraping.sheets.reader import Sheet
from storage.catalogue.bulk import Stored, insert_listings, overwrite_listings, stored_listings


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
    stored, watched = stored_listings(context.catalogue, rules)[0], context.store.sources.names()
    spelled = _source_spellings({row.source for row in chosen}, {one.listing.source for one in stored}, watched)
    intakes = cache(lambda text, name: list(map(str, read_intakes(text, rules(name).calendar))) or [text])
    rows = [
        row._replace(
            id=row.id if sheet.has_ids and row.id not in sheet.numbered else "",
            source=spelled[row.source],
            intake=intake,
        )
        for row in chosen
        for intake in intakes(row.intake, spelled[row.source])
    ]
    sources = set(spelled.values())
    pairs, new = _paired(rows, [one for one in stored if one.listing.source in sources], rules, context.fields)
    differing = [(old, row) for old, row in pairs if _differs(old.listing, row, rules(row.source))]
    unknown = sorted(sources.difference(watched))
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
    wanted = [listing for listing in listings if source.casefold() in ("", listing.source.casefold())]
    if source and not wanted:
        raise BadInput(f"The catalogue has no listing of a source called “{source}”.")
    return wanted, unreadable


def _rows_of(rows: list[Listing], source: str) -> list[Listing]:
    """With `source`: its rows of a sheet that covers several, or else the whole sheet under that name."""
    named = {row.source for row in rows} - {""}
    picked = {name for name in named if name.casefold() == source.casefold()}
    if source and not picked and len(named) > 1:
        raise BadInput(f"The sheet covers {len(named)} sources, such as “{min(named)}”, and none is “{source}”.")
    if source:
        # Among several sources, a row that names none could be anyone's, and is refused below.
        own = picked if len(named) > 1 else named | {""}
        rows = [row._replace(source=source) if row.source in own else row for row in rows]
        rows = [row for row in rows if row.source in ("", source)]
    for row in rows:
        if not row.source:
            raise BadInput(f"“{row.name}” has no source. Fill in a source column, or use --source NAME.")
        if not row.name:
            raise BadInput(f"The row with id {row.id} has no course name. Name it, or use --skip-nameless.")
    return rows


def _source_spellings(typed: Set[str], stored: Set[str], watched: Sequence[str]) -> dict[str, str]:
    """A sheet's “Northfield” is the source “northfield”: under any other name, no run would see its rows."""
    known = {name.casefold(): name for name in (*sorted(typed), *watched, *sorted(stored))}
    return {name: name if name in stored or name in watched else known[name.casefold()] for name in typed}


def _paired(
    rows: list[Listing], stored: list[Stored], rules: Callable[[str], Rules], declared: Fields
) -> tuple[list[tuple[Stored, Listing]], list[Listing]]:
    """One to one: by id and values, by id, name and intake, by values, then by the match key's fields."""

    def key(listing: Listing, fields: Iterable[str]) -> Hashable:
        own = rules(listing.source)
        values = (own.fields[field].key(listing.value(field)) for field in fields)
        return listing.source, name_key(listing.name, own), read_intakes(listing.intake, own.calendar), *values

    pairs: list[tuple[Stored, Listing]] = []
    every_field, key_fields = declared.names, tuple(field.name for field in declared.in_key)
    for by_id, fields in ((True, every_field), (True, ()), (False, every_field), (False, key_fields)):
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
    return has_new_aliases or (stored.active and not row.active) or bool(rules.fields.changes(stored, row))
