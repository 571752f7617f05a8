"""`intake import`, `intake export` and `intake changes`."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.sheet_options import SheetFlags, with_sheet_flags
from bot.cli.terminal import Interrupts, honest_interrupts, progress, say, show, terminal_user, write_file
from matching.model.run import RunStep

if TYPE_CHECKING:
    from bot.workflow.catalogue.importing import DifferingRow, ImportPlan

SHOWN = 5
STOPPED_PARTWAY = (
    "Stopped partway. What was written stays, and “intake history” lists it. Nothing more will be written unless you "
    "repeat the command."
)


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

    with honest_interrupts() as interrupts:
        settings = load_settings()
        sheet = flags.read(file, settings.declared_fields())
        with open_context(settings) as context, import_progress("Import", interrupts) as on_progress:
            if dry_run:
                plan = plan_import(context, sheet, source)
            else:
                by = terminal_user()
                plan = import_sheet(
                    context, sheet, source, update=update, on_progress=on_progress, by=by, file_name=file.name
                )
        _show_import(plan, dry_run=dry_run, update=update)


@contextmanager
def import_progress(step: str, interrupts: Interrupts) -> Iterator[Callable[[int, int], None]]:
    """Until the first report of progress nothing has been written, so Ctrl-C still cancels."""
    with progress() as on_step:

        def on_progress(done: int, total: int) -> None:
            interrupts.allow_stop(STOPPED_PARTWAY)
            on_step(RunStep(step, "running", f"{done:,} of {total:,}", done, total))

        yield on_progress


def _show_import(plan: "ImportPlan", *, dry_run: bool, update: bool) -> None:
    show(f"{'Would add' if dry_run else 'Added'} {len(plan.new):,} listings. {plan.same:,} were there already.")
    if plan.differing:
        fate = "would be updated" if dry_run else "were updated"
        fate = fate if update else "were left alone; --update overwrites them"
        _show_differences(f"{len(plan.differing):,} are stored with other values and {fate}:", plan.differing)
    if plan.overruled:
        heading = f"{len(plan.overruled):,} keep a reviewer's decision, as the file still has what it replaced:"
        _show_differences(heading, plan.overruled)
    if plan.missed:
        show(f"{plan.missed:,} were edited at the same moment and left alone. Repeat the import for those.")
    if plan.other_sources:
        say(f"Left out {plan.other_sources:,} rows of other sources.")
    if unknown := plan.unknown_sources:
        more = f" and {len(unknown) - SHOWN:,} more" if len(unknown) > SHOWN else ""
        say(f"No source is named {', '.join(unknown[:SHOWN])}{more} yet. Add each under exactly that name to watch it.")
    if plan.reference:
        say(f"To reverse it: intake undo {plan.reference}")


def _show_differences(heading: str, differences: Sequence["DifferingRow"]) -> None:
    show(heading)
    for stored, values in differences[:SHOWN]:
        each = (
            f"{name} is {_in_words(stored.document.get(name))}, and {_in_words(value)} in the file"
            for name, value in values.items()
        )
        show(f"  {f'{stored.listing.name} {stored.listing.intake}'.strip()}: {'; '.join(each)}")
    if len(differences) > SHOWN:
        show(f"  and {len(differences) - SHOWN:,} more")


def _in_words(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    text = "; ".join(map(str, value)) if isinstance(value, list) else value
    return "blank" if text in (None, "") else f"“{text}”"


def export(
    file: Annotated[Path, typer.Argument(help="Ends in .csv, .tsv, .xlsx, .json or .jsonl.")],
    source: Annotated[str, typer.Option(metavar="NAME", help="Export only this source.")] = "",
) -> None:
    """Dump the catalogue, retired listings included."""
    from bot.wiring import open_context
    from bot.workflow.catalogue.exporting import exported_listings
    from storage.export import export_listings

    with open_context() as context:
        listings, unreadable = exported_listings(context, source)
    write_file(file, export_listings(listings, file.suffix, context.fields))
    say(f"It holds {len(listings):,} listings.")
    if unreadable:
        say(f"Left out {len(unreadable):,} documents that cannot be read, such as {unreadable[0]}.")


def changes(
    since: Annotated[
        str,
        typer.Option(metavar="WHEN", help="A line's cursor, a date or time, or a span such as 7d. Default: the start."),
    ] = "",
) -> None:
    """Print each write to the catalogue as a line of JSON, oldest first."""
    from bot.wiring import open_context
    from bot.workflow.catalogue.changes import changes_since
    from storage.export import json_line

    with open_context() as context:
        sys.stdout.buffer.writelines(json_line(change._asdict()) for change in changes_since(context, since))
