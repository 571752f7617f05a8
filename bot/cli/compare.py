"""`intake compare`: reconcile two sheets, with no database."""

import gc
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.results import print_json, print_table
from bot.cli.sheet_options import SheetFlags, with_sheet_flags
from bot.cli.terminal import AsJson, WorkbookFile, check_workbook_path, write_file
from matching.errors import BadInput
from matching.model.rules import Rules
from matching.model.table import ListingTable
from scraping.sheets.files import read_file

if TYPE_CHECKING:
    from matching.reconcile import Reconciliation


@with_sheet_flags
def compare(
    site_file: Annotated[Path, typer.Argument(help="The site's listings: CSV, Excel or JSON.")],
    catalogue_file: Annotated[Path, typer.Argument(help="The catalogue's listings.")],
    as_json: AsJson = False,
    xlsx: WorkbookFile = None,
    rules_file: Annotated[
        Path | None,
        typer.Option(
            "--rules", metavar="FILE", help="A source file, or just its synonyms, stop_words, strip and terms."
        ),
    ] = None,
    source: Annotated[str, typer.Option(metavar="NAME", help="Compare only this source. Rows with none are its.")] = "",
    *,
    flags: SheetFlags,
) -> None:
    """Reconcile two sheets, with no database."""
    from matching.reconcile import reconcile

    rules = _read_rules(rules_file) if rules_file else Rules()
    if flags.day_first is None:
        flags = replace(flags, day_first=rules.day_first)
    files = {"site": site_file, "catalogue": catalogue_file}
    check_workbook_path(xlsx, *files.values())
    with _without_garbage_collection():
        tables = [flags.read(path, source=source, role=role).listings for role, path in files.items()]
        site, catalogue = (_only(source, table) for table in tables) if source else _with_one_source(tables)
        today = datetime.now().astimezone().date()
        reconciliation = reconcile(site, catalogue, rules=replace(rules, day_first=flags.day_first), today=today)
        if xlsx:
            _write_workbook(xlsx, reconciliation, files)
        if as_json:
            print_json(reconciliation.results(brief=True), reconciliation.counts, {"status": "ok"})
        else:
            print_table(reconciliation.results(brief=True), reconciliation.counts)


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Nearly everything built here lives until the command ends, so looking for garbage only costs time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _read_rules(path: Path) -> Rules:
    from matching.yaml_text import dump_yaml, load_yaml
    from scraping.config.source import parse_sources

    match list(load_yaml(read_file(path))):
        case [dict(settings)]:
            return parse_sources(dump_yaml({"name": path.name, "upload": "url" not in settings} | settings))[0].rules()
    raise BadInput(f"{path}: expected one source's keys, such as `synonyms:` and `strip:`.")


def _only(source: str, table: ListingTable) -> ListingTable:
    chosen = ListingTable.of(listing for listing in table if listing.source == source)
    if len(table) and not len(chosen):
        raise BadInput(f'One of the sheets has no row of the source "{source}".')
    return chosen


def _with_one_source(tables: list[ListingTable]) -> list[ListingTable]:
    """Matching never crosses sources, so a sheet that names none must take the other's."""
    named = [table for table in tables if any(table.column("source"))]
    if len(named) != 1 or not all(map(len, tables)):
        return tables
    sources = set(named[0].column("source"))
    if len(sources) > 1:
        raise BadInput(
            f"One sheet names no source, and the other has {len(sources):,}. "
            f'Say which to compare, as in --source "{max(sources)}".'
        )
    return [ListingTable.from_columns({**table.columns, "source": [*sources] * len(table)}) for table in tables]


def _write_workbook(path: Path, reconciliation: "Reconciliation", files: Mapping[str, Path]) -> None:
    from storage.workbook.run import run_workbook

    facts = [(role.capitalize(), file.name) for role, file in files.items()]
    rows = ((result, "") for result in reconciliation)
    write_file(path, run_workbook("Comparison", facts, rows))
