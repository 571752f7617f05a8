"""Deciding from the terminal: apply a workbook, undo, and write what is pending."""

import sys
from datetime import tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.commands.catalogue import import_progress
from bot.cli.commands.reports import show_entries
from bot.cli.terminal import Interrupts, honest_interrupts, say, show, show_parts, terminal_user
from bot.workflow.words import counted
from scraping.sheets.files import read_file

if TYPE_CHECKING:
    from bot.workflow.decisions.batches import Receipt, Reviewer


def apply(
    workbook: Annotated[Path, typer.Argument(help="A run's workbook, with Decision cells filled in.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only preview.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask after the preview.")] = False,
) -> None:
    """Carry out the decisions typed into a run's workbook."""
    from bot.wiring import open_context
    from bot.workflow.decisions.workbook import apply_workbook, propose
    from bot.workflow.reports.receipts import proposal_sections

    data = read_file(workbook)
    with honest_interrupts() as interrupts, open_context() as context:
        proposal = propose(context, data)
        show_parts(proposal_sections(proposal), context.timezone)
        if not proposal.counts:
            return None
        if dry_run or not (yes or not sys.stdin.isatty() or typer.confirm("Apply them?", err=True)):
            return say("Nothing was changed.")
        receipt = apply_workbook(context, data, _begin_deciding(interrupts))
        foreseen = set(proposal.skipped)
        unforeseen = [skip for skip in receipt.skipped if skip not in foreseen]
        return _show_receipt(receipt._replace(skipped=unforeseen), context.timezone)


def undo(reference: Annotated[str, typer.Argument(help="From the last column of `intake history`.")]) -> None:
    """Reverse a decision, a batch or an import."""
    from bot.wiring import open_context
    from bot.workflow.decisions import review

    with honest_interrupts() as interrupts, open_context() as context:
        with import_progress("Undo", interrupts) as on_progress:
            receipt = review.undo(context, reference, _begin_deciding(interrupts)._replace(on_progress=on_progress))
        _show_receipt(receipt, context.timezone, is_undo=True)
    if not receipt.decided:
        raise typer.Exit(1)


def pending(
    write: Annotated[bool, typer.Option("--write", help="Check them again and carry them out.")] = False,
) -> None:
    """List the decisions made while the catalogue was read-only."""
    from bot.wiring import open_context
    from bot.workflow.decisions.review import write_pending
    from bot.workflow.reports.history import pending_entries

    with honest_interrupts() as interrupts, open_context() as context:
        if write:
            return _show_receipt(write_pending(context, _begin_deciding(interrupts)), context.timezone)
        entries = pending_entries(context)
    show_entries(entries, context.timezone)
    return show(f"{counted(len(entries), 'decision')} pending.")


def _begin_deciding(interrupts: Interrupts) -> "Reviewer":
    """A batch that is recorded gets carried out by someone, so from here on Ctrl-C cannot cancel it."""
    from bot.workflow.decisions.batches import Reviewer

    interrupts.begin()
    return Reviewer(terminal_user(), on_recorded=interrupts.allow_stop)


def _show_receipt(receipt: "Receipt", zone: tzinfo, *, is_undo: bool = False) -> None:
    from bot.workflow.reports.receipts import receipt_parts

    for section, reference, _ in receipt_parts(receipt, is_undo=is_undo):
        show_parts([section], zone)
        if reference:
            say(f"To reverse them: intake undo {reference}")
