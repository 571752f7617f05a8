"""`intake import` and `intake export`."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.sheet_options import SheetFlags, with_sheet_flags
from bot.cli.terminal import progress, say, show, write_file
from matching.model.run import RunStep

SHOWN = 5


@with_sheet_flags
def import_file(
    file: Annotated[Path, typer.Argument(help="The catalogue's listings: CSV, Excel or JSON.")],
    source: Annotated[
        str, typer.Option(metavar="NAME", help="The source that the rows belong to, or the one to pick out.")
    ] = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check the file and say what would happen.")] = False,
    update: Annotated[
        bool, typer.Option("--update", help="Overwrite stored values that the file gives differently.")
    ] = False,
    *,
    flags: SheetFlags,
) -> None:
    """Fill the catalogue from a sheet. Repeating it adds no duplicates."""
    from bot.settings import load_settings
    from bot.wiring import open_context
    from bot.workflow.catalogue.importing import import_sheet, plan_import

    settings = load_settings()
    sheet = flags.read(file, settings.declared_fields())
    with open_context(settings) as context, progress() as on_step:

        def on_progress(done: int, total: int) -> None:
            on_step(RunStep("Import", "running", f"{done:,} of {total:,}", done, total))

        plan = (
            plan_import(context, sheet, source)
            if dry_run
            else import_sheet(context, sheet, source, update=update, on_progress=on_progress)
        )
    show(f"{'Would add' if dry_run else 'Added'} {len(plan.new):,} listings. {plan.same:,} were there already.")
    if plan.differing:
        fate = (
            ("would be updated" if dry_run else "were updated")
            if update
            else "were left alone; --update overwrites them"
        )
        show(f"{len(plan.differing):,} are stored with other values and {fate}:")
        show("\n".join(f"  {row.name} {row.intake}".rstrip() for _, row in plan.differing[:SHOWN]))
    if plan.other_sources:
        say(f"Left out {plan.other_sources:,} rows of other sources.")
    if unknown := plan.unknown_sources:
        more = f" and {len(unknown) - SHOWN:,} more" if len(unknown) > SHOWN else ""
        say(f"No source is named {', '.join(unknown[:SHOWN])}{more} yet. Add each under exactly that name to watch it.")


def export(
    file: Annotated[Path, typer.Argument(help="Ends in .csv, .tsv, .xlsx, .json or .jsonl.")],
    source: Annotated[str, typer.Option(metavar="NAME", help="Export only this source.")] = "",
) -> None:
    """Dump the catalogue, retired listings included."""
    from bot.wiring import open_context
    from bot.workflow.catalogue.importing import exported_listings
    from storage.export import export_listings

    with open_context() as context:
        listings, unreadable = exported_listings(context, source)
    write_file(file, export_listings(listings, file.suffix, context.fields))
    say(f"It holds {len(listings):,} listings.")
    if unreadable:
        say(f"Left out {len(unreadable):,} documents that cannot be read, such as {unreadable[0]}.")
