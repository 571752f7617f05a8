"""`intake compare`: reconcile two sheets, with no database."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.sheet_options import SheetFlags, describe_sheet, with_sheet_flags
from bot.cli.terminal import AsJson, WorkbookFile, check_workbook_path, write_file
from matching.errors import BadInput
from scraping.sheets.files import read_file

if TYPE_CHECKING:
    from matching.fields.registry import Fields
    from matching.model.table import ListingTable
    from matching.questions.report import Reported
    from matching.rules import Rules

BYTES_FOR_WORKERS = 3_000_000
"""With smaller sheets than this, starting the workers takes longer than they save."""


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
    files = {"site": site_file, "catalogue": catalogue_file}
    check_workbook_path(xlsx, *files.values())
    contents = {role: read_file(path) for role, path in files.items()}
    if in_workers := sum(map(len, contents.values())) >= BYTES_FOR_WORKERS:
        from scraping.workers import load_ahead

        load_ahead("bot.cli.main", "bot.cli.comparing", "scraping.sheets.reader")  # Beside the imports below.

    from bot.cli import comparing
    from bot.settings import load_fields
    from matching.questions.report import reports_on
    from matching.rules import Rules

    fields = load_fields()
    rules = _read_rules(rules_file, fields) if rules_file else Rules(declared=fields)
    if flags.day_first is None:
        flags = replace(flags, day_first=rules.day_first)
    reads = (
        partial(flags.parse, contents.pop(role), path, fields, source=source, role=role) for role, path in files.items()
    )
    with comparing.collection_paused():
        sheets = []
        for path, sheet in zip(files.values(), comparing.answers(reads, in_workers=in_workers), strict=True):
            describe_sheet(path, sheet)
            sheets.append(sheet)
        sides = [sheet.table for sheet in sheets]
        site, catalogue = (_only(source, side) for side in sides) if source else _with_one_source(sides)
        # A catalogue with no column for these does not track them, and should not be asked to fill them in.
        site = site.without({"code", "availability"} - sheets[1].columns.keys())
        rules = replace(rules, day_first=flags.day_first, tracks_availability="availability" in sheets[1].columns)
        today = datetime.now().astimezone().date()
        if xlsx:
            reports = list(reports_on(site, catalogue, rules, today))
            _write_workbook(xlsx, [report.all_rows() for report in reports], files, fields)
            printouts = [comparing.Printout.of(report, as_json=as_json) for report in reports]
        else:
            batches = comparing.comparisons(site, catalogue, rules, today, as_json=as_json)
            printouts = list(chain.from_iterable(comparing.answers(batches, in_workers=in_workers)))
        if as_json:
            comparing.print_as_json(printouts)
        else:
            comparing.print_as_tables(printouts)


def _read_rules(path: Path, fields: "Fields") -> "Rules":
    from scraping.config.source import parse_stored_sources
    from scraping.config.yaml_text import dump_yaml, load_yaml

    match list(load_yaml(read_file(path))):
        case [dict(settings)]:
            return parse_stored_sources(
                dump_yaml({"name": path.name, "upload": "url" not in settings} | settings), fields
            )[0].rules()
    raise BadInput(f"{path}: expected one source's keys, such as `synonyms:` and `strip:`.")


def _only(source: str, table: "ListingTable") -> "ListingTable":
    rows = table.part("source").rows_by_cell()
    if rows and source not in rows:
        raise BadInput(f'One of the sheets has no row of the source "{source}".')
    return table.take(rows[source]) if rows else table


def _with_one_source(sides: list["ListingTable"]) -> list["ListingTable"]:
    """Matching never crosses sources, so a sheet that names none must take the other's."""
    named = [side for side in sides if any(side.part("source").cells())]
    if len(named) != 1 or not all(sides):
        return sides
    sources = set(named[0].part("source").cells())
    if len(sources) > 1:
        raise BadInput(
            f"One sheet names no source, and the other has {len(sources):,}. "
            f'Say which to compare, as in --source "{max(sources)}".'
        )
    [source] = sources
    return [side.with_source(source) for side in sides]


def _write_workbook(path: Path, reports: list[list["Reported"]], files: Mapping[str, Path], fields: "Fields") -> None:
    from storage.workbook.run import rows_in, run_workbook

    facts = [(role.capitalize(), file.name) for role, file in files.items()]
    rows = rows_in(chain.from_iterable(reports), confirm_will=lambda finding: "")
    write_file(path, run_workbook("Comparison", facts, rows, fields))
