"""`intake compare`: reconcile two sheets, with no database."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.sheet_options import SheetFlags, with_sheet_flags
from bot.cli.terminal import AsJson, WorkbookFile, check_workbook_path

BYTES_FOR_A_WORKER = 2_000_000
"""Smaller files are read in less time than it takes to start the workers."""


@with_sheet_flags
def compare(
    site_file: Annotated[Path, typer.Argument(help="The site's listings: CSV, Excel, JSON or PDF.")],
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
    if are_large := min(map(_size_for_a_worker, files.values())) >= BYTES_FOR_A_WORKER:
        from scraping.workers import load_ahead

        load_ahead("bot.cli.main", "bot.cli.comparing", "scraping.sheets.reader")  # Beside this process's own imports.

    from bot.cli.comparing import SheetComparison, collection_paused, read_rules
    from bot.settings import load_fields

    rules = read_rules(rules_file, load_fields())
    with collection_paused():
        comparison = SheetComparison.read(files, flags, rules, source, in_workers=are_large)
        comparison.print(as_json=as_json, xlsx=xlsx)


def _size_for_a_worker(path: Path) -> int:
    """A pipe, or a name such as /dev/stdin, means nothing in another process."""
    try:
        return 0 if path.absolute().is_relative_to("/dev") else path.stat().st_size
    except OSError:
        return 0  # Reading it will say what is wrong.
