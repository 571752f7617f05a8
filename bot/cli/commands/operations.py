"""Running the bot and looking after it: run, demo, serve, doctor, health and copy-to."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.terminal import (
    AsJson,
    WorkbookFile,
    check_workbook_path,
    prepare_to_read_pages,
    progress,
    say,
    show,
)
from matching.errors import BadInput
from matching.model.evidence import Step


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


def demo() -> None:
    """Try the whole loop on a made-up university."""
    from bot.cli.tour import give_tour

    give_tour()


def serve() -> None:
    """Start the bot and its scheduler."""
    from bot.logs import start_logging
    from bot.service import Service
    from bot.settings import load_settings
    from bot.wiring import open_context

    settings = load_settings()
    settings.slack_tokens()
    start_logging(settings.secrets())
    with open_context(settings) as context:
        service = Service(settings, context)
        service.stop_on_signals()
        service.run()


def doctor(
    post: Annotated[
        bool, typer.Option("--post", help="Also post samples in INTAKE_CHANNEL, wait for a click, and delete them.")
    ] = False,
    wait: Annotated[int, typer.Option(min=0, metavar="SECONDS", help="How long --post waits for the click.")] = 120,
) -> None:
    """Check the set-up, and say how to fix each fault."""
    from bot.doctor import examine
    from bot.logs import start_logging
    from bot.settings import load_settings

    start_logging(load_settings().secrets(), logging.WARNING)
    marks, faults = {"ok": "✓", "warning": "!", "fault": "✗"}, 0
    for check in examine(wait if post else None, say):
        show("\n      ".join([f"{marks[check.verdict]} {check.subject}: {check.text}", *check.details]))
        faults += check.verdict == "fault"
    if faults:
        raise typer.Exit(2)


def health() -> None:
    """Exit 0 if `intake serve` is working, else 1. For a container's health check."""
    from bot.heartbeat import read_faults
    from bot.settings import load_settings

    faults = read_faults(load_settings().data_dir)
    show(" ".join(faults) or "Healthy.")
    if faults:
        raise typer.Exit(1)


def copy_to(uri: Annotated[str, typer.Argument(help="An empty database, as in mongodb://host:27017/intake.")]) -> None:
    """Copy the embedded database, whole, to a real MongoDB."""
    from bot.heartbeat import is_serving
    from bot.settings import load_settings
    from storage.connection import open_database
    from storage.copying import copy_database

    folder = load_settings().data_dir
    if is_serving(folder):
        raise BadInput("Stop intake serve first, so that no decision is made during the copy.")
    with open_database(uri, folder, "the URI") as target, open_database(None, folder) as origin, progress() as on_step:
        counts = copy_database(origin, target, lambda name: on_step(Step("Copy", "running", name)))
    show(f"Copied {sum(counts.values()):,} documents in {len(counts)} collections.")
    say("Set MONGODB_URI to that address and start the bot again. The embedded data is left as it was.")
