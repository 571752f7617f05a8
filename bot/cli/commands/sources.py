"""`intake source`: setting up, inspecting and mending sources."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.commands.onboard import onboard
from bot.cli.terminal import (
    AsJson,
    prepare_to_read_pages,
    progress,
    say,
    show,
    show_json,
    show_parts,
    show_table,
    terminal_user,
)
from matching.errors import BadInput
from scraping.sheets.files import read_file

if TYPE_CHECKING:
    from bot.workflow.sources.drafts import Preview
    from matching.fields.registry import Fields
    from scraping.config.source import Source
    from scraping.crawl.scraper import Scraper

app = typer.Typer(help="Set up and inspect sources.", no_args_is_help=True, rich_markup_mode=None)

Name = Annotated[str, typer.Argument(help="A stored source's name.")]
Choose = Annotated[
    list[str] | None,
    typer.Option(metavar="FIELD=N", help="Take one of the numbered choices that the draft lists for a field."),
]
ROWS_SHOWN = 25


@app.command()
def add(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Source files, each with one or many, or folders of them.")
    ],
    only_new: Annotated[bool, typer.Option("--only-new", help="Leave stored sources as they are.")] = False,
) -> None:
    """Check and store sources. One with the same name is replaced."""
    from bot.settings import load_fields
    from bot.wiring import open_context
    from bot.workflow.sources.stored import TakenNames, read_sources, save_source

    fields = load_fields()
    sources = [source for path in files for file in _files_in(path) for source in read_sources(read_file(file), fields)]
    with open_context() as context:
        taken = TakenNames(context)
        for source in sources:
            if only_new and source.name in taken:
                say(f"Left {source.name} as it is.")
            else:
                is_new = save_source(context, source, terminal_user(), taken=taken)
                say(f"{'Added' if is_new else 'Updated'} {source.name}.")


@app.command("list")
def list_sources(as_json: AsJson = False) -> None:
    """List the sources, with their schedules and last runs."""
    from bot.wiring import open_context
    from bot.workflow.reports.status import source_reports

    with open_context() as context:
        rows = [source.as_json(context.timezone) for source in source_reports(context)]
    if as_json:
        return show_json(rows)
    headings = ("Source", "Schedule", "Paused", "Next run", "Last run", "Open findings", "Unread")
    show_table(headings, [["yes" if value is True else str(value or "") for value in row.values()] for row in rows])
    return None if rows else say("There are no sources. Add one with: intake source add FILE")


@app.command("show")
def show_source(name: Name) -> None:
    """Print a stored source's file."""
    from bot.wiring import open_context
    from bot.workflow.sources.stored import find_source, shown_file

    with open_context() as context:
        show(shown_file(find_source(context, name).text).rstrip())


@app.command()
def test(
    file_or_name: Annotated[str, typer.Argument(help="A source file, a folder of them, or a stored source's name.")],
    as_json: AsJson = False,
) -> None:
    """Show what a source reads, with a few of its detail pages, or a line for each of many. Nothing is stored."""
    prepare_to_read_pages()
    from bot.workflow.sources.drafts import preview, preview_all

    sources = _sources_of(file_or_name)
    with progress() as on_step:
        if len(sources) == 1:
            found = [preview(_scraper(), sources[0], on_step)]
        else:
            found = preview_all(_scraper(), sources, on_step)
    if len(found) == 1:
        _show_preview(found[0], as_json)
    elif as_json:
        show_json([{"source": one.name} | _preview_json(one) for one in found])
    else:
        rows = [
            (one.name, one.status, f"{len(one.listings):,}", " ".join(one.reasons or one.warnings[:1])) for one in found
        ]
        show_table(("Source", "Status", "Listings", "Notes"), rows)
        show(f"{sum(one.status == 'ok' for one in found):,} of {len(found):,} sources are ok")
    if any(one.status != "ok" for one in found):
        raise typer.Exit(1)


@app.command()
def detect(
    url: Annotated[str, typer.Argument(help="The address of a page that lists courses.")],
    name: Annotated[str, typer.Option(help="The source's name. Its listings in the catalogue are learnt from.")] = "",
    catalogue_value: Annotated[str, typer.Option(help="Its value in the mapped collection, if not its name.")] = "",
    choose: Choose = None,
) -> None:
    """Work out a source file from an address, and print it."""
    prepare_to_read_pages()
    from bot.settings import load_fields
    from bot.wiring import open_context
    from bot.workflow.sources import drafts

    fields = load_fields()
    choices = _read_choices(choose or [], fields)
    if name or catalogue_value:
        with open_context() as context, progress() as on_step:
            settings = {"name": name, "catalogue_value": catalogue_value}
            learnt = drafts.learn_source(context, url, settings, on_step, choices=choices)
        if not learnt.known:
            say("The catalogue has no listing of this source, so there was nothing to learn from.")
    else:
        with progress() as on_step:
            learnt = drafts.detect(_scraper(), url, fields, on_step, choices)
    show(learnt.text.rstrip())


@app.command()
def repair(
    name: Name,
    url: Annotated[str, typer.Option(help="The list's new address, if it has moved.")] = "",
    choose: Choose = None,
) -> None:
    """Print a source's file, mended for the site as it is now. Nothing is stored."""
    prepare_to_read_pages()
    from bot.wiring import open_context
    from bot.workflow.reports.learning import agreement_sections
    from bot.workflow.sources.repairs import mend
    from bot.workflow.sources.stored import find_source, shown_file

    with open_context() as context, progress() as on_step:
        choices = _read_choices(choose or [], context.fields)
        learnt = mend(context, find_source(context, name), url, on_step, choices=choices)
    show((learnt.text if url else shown_file(learnt.text)).rstrip())  # A new address is the person's own.
    show_parts(agreement_sections(learnt), context.timezone, say)
    say("To use it, save it as a file and store that with: intake source add FILE")


@app.command()
def restore(name: Name) -> None:
    """Go back to the file that a source had before its latest change."""
    from bot.wiring import open_context
    from bot.workflow.sources.stored import find_source, restore_source

    with open_context() as context:
        restore_source(context, state := find_source(context, name), terminal_user())
    say(f"{state.id} has its earlier file again. Restoring once more undoes that.")


app.command()(onboard)


@app.command()
def remove(name: Name) -> None:
    """Stop watching a source. Its listings and decisions stay."""
    from bot.wiring import open_context
    from bot.workflow.sources.stored import find_source, remove_source

    with open_context() as context:
        remove_source(context, state := find_source(context, name))
    say(f"Removed {state.id}.")


def _read_choices(typed: list[str], fields: "Fields") -> dict[str, int]:
    choices, names = {}, ("intake", *fields.names)
    for choice in typed:
        if not (parts := re.fullmatch(r"\s*([^=\s]+)\s*=\s*([0-9]{1,9})\s*", choice)):
            raise BadInput(f"--choose takes a field and a choice's number, such as fee=2, and not “{choice[:100]}”.")
        if parts[1] not in names:
            raise BadInput(f"--choose: there is no field “{parts[1][:100]}”. The fields are {', '.join(names)}.")
        choices[parts[1]] = int(parts[2])
    return choices


def _scraper() -> "Scraper":
    from bot.settings import load_settings, scraper_secrets
    from scraping.crawl.scraper import Scraper

    settings = load_settings()
    return Scraper(settings.allow_hosts, None, scraper_secrets(), settings.proxy_url, settings.no_proxy)


def _show_preview(found: "Preview", as_json: bool) -> None:
    for line in (*found.warnings, *found.reasons):
        say(line)
    if as_json:
        show_json(_preview_json(found))
        return
    names, rows = ("name", "intake", *found.fields.names), [listing.wordings() for listing in found.listings]
    cells = ([row.get(name, "") for name in names] for row in rows[:ROWS_SHOWN])
    show_table([found.fields.label(name) for name in names], cells)
    if found.unsampled_pages:
        say("A test reads only the first few detail pages, so the later rows lack their values. A run reads them all.")
    show(f"{found.status}: {len(rows):,} listings{', all of them in --json' if len(rows) > ROWS_SHOWN else ''}")


def _preview_json(found: "Preview") -> dict[str, object]:
    names, rows = ("name", "intake", *found.fields.names), [listing.wordings() for listing in found.listings]
    listings = [{"source": found.name} | {name: row.get(name) for name in names} for row in rows]
    return {"status": found.status, "listings": listings, "reasons": found.reasons, "warnings": found.warnings}


def _files_in(path: Path) -> list[Path]:
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a long name)
        return [path]
    if files := sorted(file for file in path.iterdir() if file.suffix in (".yml", ".yaml")):
        return files
    raise BadInput(f"There is no .yml file in the folder {path}.")


def _sources_of(file_or_name: str) -> list["Source"]:
    """A folder counts only if it holds source files, since it may just share its name with a stored source."""
    from bot.settings import load_fields
    from bot.workflow.sources.stored import definition, find_source, is_source, read_sources

    path = Path(file_or_name)
    exists = os.path.exists(path)  # noqa: PTH110 (Path.exists raises on a long name)
    if (exists and (not path.is_dir() or any(path.glob("*.y*ml")))) or path.suffix in (".yml", ".yaml", ".json"):
        fields = load_fields()
        return [source for file in _files_in(path) for source in read_sources(read_file(file), fields)]

    from bot.wiring import open_context

    with open_context() as context:
        if exists and not is_source(context, file_or_name):
            raise BadInput(f"There is no .yml file in the folder {path}, and no source of that name.")
        source = definition(context, find_source(context, file_or_name))
    source.check_fields()
    return [source]
