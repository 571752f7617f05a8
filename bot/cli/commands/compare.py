"""`intake compare`: reconcile two sheets, with no database."""

import gc
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.sheet_options import SheetFlags, with_sheet_flags
from bot.cli.terminal import AsJson, WorkbookFile, check_workbook_path, write_file
from matching.errors import BadInput
from matching.model.listing import Listing
from scraping.sheets.files import read_file

if TYPE_CHECKING:
    from matching.fields.registry import Fields
    from matching.model.rules import Rules
    from matching.questions.report import Reported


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
    from bot.cli.output.results import print_json, print_table
    from bot.settings import load_fields
    from matching.model.rules import Rules
    from matching.questions.report import cards_in, report_on
    from matching.reconcile import reconcile

    fields = load_fields()
    rules = _read_rules(rules_file, fields) if rules_file else Rules(declared=fields)
    if flags.day_first is None:
        flags = replace(flags, day_first=rules.day_first)
    files = {"site": site_file, "catalogue": catalogue_file}
    check_workbook_path(xlsx, *files.values())
    with _without_garbage_collection():
        sheets = [flags.read(path, fields, source=source, role=role) for role, path in files.items()]
        sides = [sheet.listings for sheet in sheets]
        site, catalogue = (_only(source, side) for side in sides) if source else _with_one_source(sides)
        # A catalogue with no column for these does not track them, and should not be asked to fill them in.
        unwanted: dict[str, str] = {
            name: "" for name in ("code", "availability") if name in sheets[0].columns.keys() - sheets[1].columns
        }
        if unwanted:
            site = [listing.with_values(unwanted) for listing in site]
        rules = replace(rules, day_first=flags.day_first, tracks_availability="availability" in sheets[1].columns)
        today = datetime.now().astimezone().date()
        report = report_on(reconcile(site, catalogue, rules=rules, today=today), rules, today)
        if xlsx:
            _write_workbook(xlsx, report, files, fields)
        if as_json:
            print_json(report, cards_in(report, today), {"status": "ok"})
        else:
            print_table(report, cards_in(report, today), fields)


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Nearly everything built here lives until the command ends, so looking for garbage only costs time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _read_rules(path: Path, fields: "Fields") -> "Rules":
    from matching.yaml_text import dump_yaml, load_yaml
    from scraping.config.source import parse_stored_sources

    match list(load_yaml(read_file(path))):
        case [dict(settings)]:
            return parse_stored_sources(
                dump_yaml({"name": path.name, "upload": "url" not in settings} | settings), fields
            )[0].rules()
    raise BadInput(f"{path}: expected one source's keys, such as `synonyms:` and `strip:`.")


def _only(source: str, listings: list[Listing]) -> list[Listing]:
    chosen = [listing for listing in listings if listing.source == source]
    if listings and not chosen:
        raise BadInput(f'One of the sheets has no row of the source "{source}".')
    return chosen


def _with_one_source(sides: list[list[Listing]]) -> list[list[Listing]]:
    """Matching never crosses sources, so a sheet that names none must take the other's."""
    named = [side for side in sides if any(listing.source for listing in side)]
    if len(named) != 1 or not all(sides):
        return sides
    sources = {listing.source for listing in named[0]}
    if len(sources) > 1:
        raise BadInput(
            f"One sheet names no source, and the other has {len(sources):,}. "
            f'Say which to compare, as in --source "{max(sources)}".'
        )
    [source] = sources
    return [[listing._replace(source=source) for listing in side] for side in sides]


def _write_workbook(path: Path, report: list["Reported"], files: Mapping[str, Path], fields: "Fields") -> None:
    from storage.workbook.outcomes import rows_in
    from storage.workbook.run import run_workbook

    facts = [(role.capitalize(), file.name) for role, file in files.items()]
    write_file(path, run_workbook("Comparison", facts, rows_in(report, confirm_will=lambda finding: ""), fields))
