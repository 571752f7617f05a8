"""`intake source`: add, list, show, test, detect and remove."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.terminal import AsJson, progress, say, show, show_json, show_table, terminal_user
from matching.model.run import RunStep
from scraping.sheets.files import read_file

if TYPE_CHECKING:
    from scraping.config.source import Source
    from scraping.crawl.scraper import Scraper

app = typer.Typer(help="Set up and inspect sources.", no_args_is_help=True, rich_markup_mode=None)

Name = Annotated[str, typer.Argument(help="A stored source's name.")]
ROWS_SHOWN = 25


@app.command()
def add(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Source files, each with one or many.")],
) -> None:
    """Check and store sources. One with the same name is replaced."""
    from bot.settings import load_fields
    from bot.wiring import open_context
    from bot.workflow.sources.stored import read_sources, save_source

    fields = load_fields()
    sources = [source for path in files for source in read_sources(read_file(path), fields)]
    with open_context() as context:
        for source in sources:
            say(f"{'Added' if save_source(context, source, terminal_user()) else 'Updated'} {source.name}.")


@app.command("list")
def list_sources(as_json: AsJson = False) -> None:
    """List the sources, with their schedules and last runs."""
    from bot.wiring import open_context
    from bot.workflow.sources.status import health

    with open_context() as context:
        now = health(context)
    rows = [
        {
            "name": state.id,
            "every": state.every or None,
            "paused": state.paused,
            "next_run": state.next_run_at
            and state.next_run_at.astimezone(context.timezone).isoformat(timespec="minutes"),
            "last_status": state.last_status,
            "open_findings": now.open_findings.get(state.id, 0),
        }
        for state in now.sources
    ]
    if as_json:
        return show_json(rows)
    headings = ("Source", "Schedule", "Paused", "Next run", "Last run", "Open findings")
    show_table(headings, [["yes" if value is True else str(value or "") for value in row.values()] for row in rows])
    return None if rows else say("There are no sources. Add one with: intake source add FILE")


@app.command("show")
def show_source(name: Name) -> None:
    """Print a stored source's file."""
    from bot.wiring import open_context
    from bot.workflow.sources.stored import find_source, shown

    with open_context() as context:
        show(shown(find_source(context, name).text).rstrip())


@app.command()
def test(
    file_or_name: Annotated[str, typer.Argument(help="A source file, or a stored source's name.")],
    as_json: AsJson = False,
) -> None:
    """Show what a source reads, with a few of its detail pages. Nothing is stored."""
    from bot.workflow.sources.previews import preview

    source = _source_of(file_or_name)
    with progress() as on_step:
        found = preview(_scraper(), source, lambda step: on_step(RunStep(*step)))
    for line in (*found.warnings, *found.reasons):
        say(line)
    names, rows = ("name", "intake", *found.fields.names), [listing.wordings() for listing in found.listings]
    if as_json:
        listings = [{"source": source.name} | {name: row.get(name) for name in names} for row in rows]
        show_json({"status": found.status, "listings": listings, "reasons": found.reasons, "warnings": found.warnings})
    else:
        cells = ([row.get(name, "") for name in names] for row in rows[:ROWS_SHOWN])
        show_table([found.fields.label(name) for name in names], cells)
        show(f"{found.status}: {len(rows):,} listings{', all of them in --json' if len(rows) > ROWS_SHOWN else ''}")
    if found.status != "ok":
        raise typer.Exit(1)


@app.command()
def detect(url: Annotated[str, typer.Argument(help="The address of a page that lists courses.")]) -> None:
    """Work out a source file from an address, and print it."""
    from bot.workflow.sources import previews

    with progress() as on_step:
        on_step(RunStep("Look for the course list", "running"))
        text = previews.detect(_scraper(), url)
    show(text.rstrip())


@app.command()
def remove(name: Name) -> None:
    """Stop watching a source. Its listings and decisions stay."""
    from bot.wiring import open_context
    from bot.workflow.sources.stored import find_source, remove_source

    with open_context() as context:
        remove_source(context, state := find_source(context, name))
    say(f"Removed {state.id}.")


def _scraper() -> "Scraper":
    from bot.settings import load_settings, scraper_secrets
    from scraping.crawl.scraper import Scraper

    settings = load_settings()
    return Scraper(settings.allow_hosts, None, scraper_secrets(), settings.proxy_url, settings.no_proxy)


def _source_of(file_or_name: str) -> "Source":
    from bot.settings import load_fields
    from bot.workflow.sources.stored import definition, find_source, read_one_source

    path = Path(file_or_name)
    is_file = os.path.exists(path) and not path.is_dir()  # noqa: PTH110 (Path.exists raises on a long name)
    if is_file or path.suffix in (".yml", ".yaml", ".json"):
        return read_one_source(read_file(path), load_fields())

    from bot.wiring import open_context

    with open_context() as context:
        source = definition(context, find_source(context, file_or_name))
    source.check_fields()
    return source
