"""Fills the default catalogue from a sheet."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, NamedTuple

from bot.workflow.catalogue.import_records import OnProgress, lock_imports, write_on_record
from bot.workflow.catalogue.pairing import Known, RowPairing
from bot.workflow.context import Context
from bot.workflow.decisions.batches import roll_forward
from bot.workflow.sources.stored import rules_of
from matching.errors import BadInput
from matching.fields.kinds.intake import read_intakes
from matching.model.decision import Write
from matching.model.listing import Listing
from matching.names.key import name_key
from matching.rules import Rules
from scraping.sheets.reader import Sheet
from storage.catalogue.bulk import Stored, adding, bringing_back, intake_fields, setting, stored_listings
from storage.catalogue.paths import after_write
from storage.catalogue.reading import DocumentReader, Unreadable
from storage.connection import Document


class DifferingRow(NamedTuple):
    stored: Stored
    values: dict[str, Any]
    """The file's, by the document's field."""


@dataclass
class ImportPlan:
    other_sources: int
    unknown_sources: Sequence[str]
    """Those that no stored source is named after, so that no run would see their listings."""
    new: list[tuple[Listing, Document | None]] = field(default_factory=list)
    """Each with its document from an import that was undone, if it has one."""
    same: int = 0
    differing: list[DifferingRow] = field(default_factory=list)
    overruled: list[DifferingRow] = field(default_factory=list)
    """Values that a reviewer has since replaced. They are never written."""
    reference: str = ""
    """Once it is written: what Undo takes."""
    missed: int = 0
    """Once it is written: how many documents were edited at the same moment, and so left alone."""


def plan_import(context: Context, sheet: Sheet, source: str) -> ImportPlan:
    """Check every row and pair it with the document that it already is, if any. Nothing is written."""
    if not context.catalogue.is_default:
        raise BadInput("import fills the default catalogue only, and INTAKE_CATALOGUE points at your own collection.")
    chosen = _rows_of(list(sheet.listings), source)
    rules, watched = cache(partial(rules_of, context)), context.store.sources.names()
    stored = defaultdict(list)
    for one in stored_listings(context.catalogue, rules, with_undone=True)[0]:
        stored[one.listing.source].append(one)
    spelled = _source_spellings({row.source for row in chosen}, set(stored), watched)
    rows = defaultdict(list)
    for row in _one_for_each_intake(chosen, sheet, spelled, rules):
        rows[row.source].append(row)
    plan = ImportPlan(len(sheet.listings) - len(chosen), sorted(set(rows).difference(watched)))
    for name, own in rows.items():
        _plan_source(context, plan, own, stored[name], rules(name))
    return plan


def import_sheet(
    context: Context,
    sheet: Sheet,
    source: str,
    *,
    update: bool,
    on_progress: OnProgress,
    by: str,
    file_name: str = "a sheet",
) -> ImportPlan:
    """Repeating it, or resuming it after a crash, adds only what is missing."""
    with lock_imports(context) as lease:
        # A decision that is written but not yet recorded would look like an edit that the file may overwrite.
        roll_forward(context)
        plan, catalogue = plan_import(context, sheet, source), context.catalogue
        writes = defaultdict(list)
        for row, undone in plan.new:
            writes[row.source].append(bringing_back(catalogue, undone, row) if undone else adding(catalogue, row))
        for stored, values in plan.differing if update else ():
            writes[stored.listing.source].append(setting(stored.document, values))
        written = write_on_record(context, lease, writes, on_progress, by=by, label=file_name)
    plan.reference, plan.missed = written.reference, len(written.missed)
    return plan


def _one_for_each_intake(
    rows: Sequence[Listing], sheet: Sheet, spelled: dict[str, str], rules: Callable[[str], Rules]
) -> Iterator[Listing]:
    intakes = cache(lambda text, name: list(map(str, read_intakes(text, rules(name).calendar))) or [text])
    for row in rows:
        row_id, source = row.id if sheet.has_ids and row.id not in sheet.numbered else "", spelled[row.source]
        for intake in intakes(row.intake, source):
            yield row._replace(id=row_id, source=source, intake=intake)


def _plan_source(context: Context, plan: ImportPlan, rows: list[Listing], stored: list[Stored], rules: Rules) -> None:
    catalogue = context.catalogue
    reader = DocumentReader(catalogue.mapping, rules, [one.document for one in stored])
    decided = context.store.decisions.standing_updates(rows[0].source) if stored else {}
    present = (one for one in stored if not catalogue.is_undone(one.document))
    pairing = RowPairing(
        rows, (Known(one, _earlier(one, decided.get(one.listing.id, ()), reader)) for one in present), rules
    )
    pairing.pair_unchanged()
    pairing.pair_corrected()
    for known, row in pairing.pairs:
        values = _new_values(known.stored.listing, row, rules, may_rename=_may_rename(known, row, rules))
        replaced = {name: values.pop(name) for name in list(values) if _was_replaced(known, row, name, rules)}
        if replaced:
            plan.overruled.append(DifferingRow(known.stored, replaced))
        if values:
            plan.differing.append(DifferingRow(known.stored, values))
        else:
            plan.same += 1
    again = RowPairing(pairing.rows, (Known(one, ()) for one in stored if catalogue.is_undone(one.document)), rules)
    again.pair_unchanged()
    plan.new += [(row, known.stored.document) for known, row in again.pairs]
    plan.new += [(row, None) for row in again.rows]


def _earlier(stored: Stored, writes: Sequence[Write], reader: DocumentReader) -> list[Listing]:
    document, versions = stored.document, []
    for write in reversed(writes):
        document = after_write(document, write.inverse())
        with suppress(Unreadable):
            versions += reader.listings(document, stored.listing.source)
    return versions


def _may_rename(known: Known, row: Listing, rules: Rules) -> bool:
    """Only an id or a code shows that a name is being corrected. Otherwise it is just another way to write it."""
    stored, code = known.stored.listing, rules.fields["code"].key
    if _as_it_looks(row.name) == _as_it_looks(stored.name):
        return False
    is_identified = row.id in known.ids or code(row.value("code")) == code(stored.value("code")) != ""
    is_an_alias = name_key(row.name, rules) in {name_key(alias, rules) for alias in stored.aliases}
    return is_identified and not is_an_alias


def _as_it_looks(name: str) -> list[str]:
    """Spreadsheets change spaces and the encoding of accents, which is no correction."""
    return unicodedata.normalize("NFC", name).split()


def _new_values(stored: Listing, row: Listing, rules: Rules, *, may_rename: bool) -> dict[str, Any]:
    """A blank or “TBC” erases nothing, aliases are only added to, and what is retired stays retired."""
    values: dict[str, Any] = {"name": row.name} if may_rename else {}
    if read_intakes(row.intake) and not read_intakes(stored.intake):
        values |= ({"intake_term": None} if stored.intake else {}) | intake_fields(row.intake)
    values |= {name: wording for name, (_, wording) in rules.fields.changes(stored, row).items()}
    if not set(row.aliases) <= set(stored.aliases):
        values["aliases"] = list(dict.fromkeys(stored.aliases + row.aliases))
    if stored.active and not row.active:
        values["active"] = False
    return values


def _was_replaced(known: Known, row: Listing, name: str, rules: Rules) -> bool:
    """Whether the row says of this field what the document did, until a reviewer decided otherwise."""
    if name == "name":
        return any(version.name == row.name for version in known.earlier)
    if name == "active":
        return any(not version.active for version in known.earlier)
    return name in rules.fields and any(name not in rules.fields.changes(version, row) for version in known.earlier)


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
