"""`intake run`: a run without Slack."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.terminal import AsJson, WorkbookFile, check_workbook_path, prepare_to_read_pages
from matching.errors import BadInput


def run(
    source: Annotated[str, typer.Argument(help="A stored source's name.", show_default=False)] = "",
    every_source: Annotated[bool, typer.Option("--all", help="Run every source that is not paused.")] = False,
    sheet: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take this sheet as the source's latest list.")
    ] = None,
    accept_drop: Annotated[
        bool, typer.Option("--accept-drop", "--accept", help="Take whatever held the last run as real.")
    ] = False,
    as_json: AsJson = False,
    xlsx: WorkbookFile = None,
) -> None:
    """Scrape a source and reconcile it, without Slack."""
    prepare_to_read_pages()
    from bot.cli.running import TerminalRuns
    from bot.settings import load_settings
    from bot.wiring import open_context

    every_source = every_source or source.lower() == "all"
    if not (source or every_source) or (every_source and (sheet or accept_drop or source.lower() not in ("", "all"))):
        raise BadInput("Name one source, or use --all. --sheet and --accept-drop take one source.")
    check_workbook_path(xlsx, sheet)
    settings = load_settings()
    with open_context(settings) as context:
        runs = TerminalRuns(context, xlsx)
        finished = runs.run_all(settings.parallel_runs) if every_source else [runs.run_one(source, sheet, accept_drop)]
        if not runs.report(finished, as_json):
            raise typer.Exit(1)
