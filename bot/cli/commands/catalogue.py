"""`intake import`, `intake export` and `intake changes`."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.sheet_options import SheetFlags, with_sheet_flags
from bot.cli.terminal import Interrupts, honest_interrupts, progress, say, show, terminal_user, write_file
from bot.workflow.words import counted
from matching.model.evidence import Step

if TYPE_CHECKING:
    from bot.workflow.catalogue.importing import DifferingRow, ImportReport, SimilarRow

SHOWN = 5
STOPPED_PARTWAY = (
    "Stopped partway. What was written stays, and “intake history” lists it. The batch that was being written will be "
    "finished by “intake serve” or the source's next run. The rest is written only if you repeat the command."
)


@with_sheet_flags
def import_file(
    file: Annotated[Path, typer.Argument(help="The catalogue's listings: CSV, Excel, JSON or PDF.")],
    source: Annotated[
        str, typer.Option(metavar="NAME", help="The source that the rows belong to, or the one to pick out.")
    ] = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check the file and say what would happen.")] = False,
    update: Annotated[
        bool, typer.Option("--update", help="Overwrite stored values that the file gives differently.")
    ] = False,
    correct_similar: Annotated[
        bool,
        typer.Option("--correct-similar", help="Take a row that is very like one stored listing as its correction."),
    ] = False,
    add_similar: Annotated[
        bool, typer.Option("--add-similar", help="Add a row even if it is very like a stored listing.")
    ] = False,
    *,
    flags: SheetFlags,
) -> None:
    """Fill the catalogue from a sheet. Repeating it adds no duplicates."""
    from bot.settings import load_settings
    from bot.wiring import open_context
    from bot.workflow.catalogue.importing import Permissions, import_sheet
    from bot.workflow.decisions.batches import Reviewer

    with honest_interrupts() as interrupts:
        settings = load_settings()
        sheet = flags.read(file, settings.declared_fields())
        whole = f", from a file of {counted(len(sheet.table), 'row')}"
        with open_context(settings) as context, import_progress("Import", interrupts, whole) as on_progress:
            may = Permissions(update, correct_similar, add_similar)
            by = Reviewer(terminal_user(), on_progress=on_progress)
            report = import_sheet(context, sheet, source, by, may, dry_run=dry_run, file_name=file.name)
        _show_import(report, dry_run=dry_run, update=update)
    if report.receipt.skipped:
        raise typer.Exit(1)


@contextmanager
def import_progress(step: str, interrupts: Interrupts, whole: str = "") -> Iterator[Callable[[int], None]]:
    """Until the first report of progress nothing has been written, so Ctrl-C still cancels."""
    written: int | None = None
    with progress() as on_step:

        def on_progress(done: int) -> None:
            nonlocal written
            written = done
            interrupts.allow_stop(STOPPED_PARTWAY)
            on_step(Step(step, "running", f"{done:,} written"))

        try:
            yield on_progress
        except Exception:
            if written is not None:
                say(
                    f"{step} stopped after writing {counted(written, 'listing')}{whole}. What was written stays. "
                    "Once the fault below is put right, repeat the same command: it writes only the rest."
                )
            raise


def _show_import(report: "ImportReport", *, dry_run: bool, update: bool) -> None:
    skipped = report.receipt.skipped
    verb = "Would add" if dry_run else "Tried to add" if skipped else "Added"
    show(f"{verb} {report.new:,} listings. {report.same:,} were there already.")
    updated = "would be updated" if dry_run else "were updated"
    if report.differing:
        fate = updated if update else "were left alone; --update overwrites them"
        _show_differences(f"{len(report.differing):,} are stored with other values and {fate}:", report.differing)
    if report.corrected:
        _show_differences(f"{len(report.corrected):,} are like a stored listing, and {updated}:", report.corrected)
    if report.overruled:
        heading = f"{len(report.overruled):,} keep a reviewer's decision, as the file still has what it replaced:"
        _show_differences(heading, report.overruled)
    if report.similar:
        _show_similar(report.similar, dry_run=dry_run)
    if repeated := report.repeated:
        show(f"{len(repeated):,} say just what an earlier row does, and {'would be' if dry_run else 'were'} left out:")
        _show_some([f"{row.name} {row.intake}".strip() for row in repeated[:SHOWN]], len(repeated))
    if skipped:
        show(f"{len(skipped):,} could not be written. Repeat the import for those:")
        _show_some([f"{skip.name}: {skip.reason}" for skip in skipped[:SHOWN]], len(skipped))
    if report.other_sources:
        say(f"Left out {report.other_sources:,} rows of other sources.")
    if unknown := report.unknown_sources:
        more = f" and {len(unknown) - SHOWN:,} more" if len(unknown) > SHOWN else ""
        say(f"No source is named {', '.join(unknown[:SHOWN])}{more} yet. Add each under exactly that name to watch it.")
    for reference in report.receipt.batches:
        say(f"To reverse it: intake undo {reference}")


def _show_similar(similar: Sequence["SimilarRow"], *, dry_run: bool) -> None:
    """All of them, since one option then decides them all."""
    fate = "would be left out" if dry_run else "were left out"
    show(f"{len(similar):,} {fate}, as each may be a stored listing that the file otherwise lacks:")
    for row, stored in similar:
        names = " or ".join(f"“{listing.name}” {listing.intake}".strip() for listing in stored)
        show(f"  {f'“{row.name}” {row.intake}'.strip()} may be {names}")
    show("If they are other courses, repeat the command with --add-similar.")
    show("If they are corrections, use --correct-similar, which takes each row that fits one listing alone.")


def _show_differences(heading: str, differences: Sequence["DifferingRow"]) -> None:
    show(heading)
    lines = []
    for stored, values in differences[:SHOWN]:
        each = (
            f"{name} is {_in_words(stored.document.get(name))}, and {_in_words(value)} in the file"
            for name, value in values.items()
        )
        lines.append(f"{f'{stored.listing.name} {stored.listing.intake}'.strip()}: {'; '.join(each)}")
    _show_some(lines, len(differences))


def _show_some(lines: Sequence[str], total: int) -> None:
    for line in lines:
        show(f"  {line}")
    if total > len(lines):
        show(f"  and {total - len(lines):,} more")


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
    from bot.workflow.sources.stored import rules_of
    from storage.catalogue.export import export_listings, exported_listings

    with open_context() as context:
        listings, unreadable = exported_listings(context.catalogue, cache(partial(rules_of, context)), source)
    write_file(file, export_listings(listings, file.suffix, context.fields))
    say(f"It holds {len(listings):,} listings.")
    if unreadable:
        say(f"Left out {len(unreadable):,} documents that cannot be read, such as {unreadable[0]}.")


def changes(
    since: Annotated[
        str,
        typer.Option(metavar="WHEN", help="A line's cursor, a date or time, or a span such as 7d. Default: the start."),
    ] = "",
    source: Annotated[str, typer.Option(metavar="NAME", help="Only this source.")] = "",
) -> None:
    """Print each write to the catalogue as a line of JSON, oldest first."""
    from bot.wiring import open_context
    from bot.workflow.catalogue.changes import changes_since
    from storage.catalogue.export import json_line

    with open_context() as context:
        sys.stdout.buffer.writelines(json_line(change.as_line()) for change in changes_since(context, since, source))
