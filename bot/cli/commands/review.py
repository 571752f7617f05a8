"""Deciding from the terminal: apply a workbook, undo, and write what is pending."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.commands.catalogue import import_progress
from bot.cli.commands.reports import show_entries
from bot.cli.terminal import Interrupts, honest_interrupts, say, show, show_table, terminal_user
from bot.workflow.words import DONE, counted
from matching.model.decision import Skip
from scraping.sheets.files import read_file

if TYPE_CHECKING:
    from bot.workflow.decisions.batches import Receipt, Reviewer

SKIPS_SHOWN = 30


def apply(
    workbook: Annotated[Path, typer.Argument(help="A run's workbook, with Decision cells filled in.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only preview.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask after the preview.")] = False,
) -> None:
    """Carry out the decisions typed into a run's workbook."""
    from bot.wiring import open_context
    from bot.workflow.decisions.workbook import apply_workbook, propose

    data = read_file(workbook)
    with honest_interrupts() as interrupts, open_context() as context:
        proposal = propose(context, data)
        rows = [(action.title(), kind, f"{count:,}") for (action, kind), count in sorted(proposal.counts.items())]
        show_table(("Decision", "Finding", "Rows"), rows)
        _show_skipped(proposal.skipped)
        if not rows:
            return show("There is nothing to apply.")
        if dry_run or not (yes or not sys.stdin.isatty() or typer.confirm("Apply them?", err=True)):
            return say("Nothing was changed.")
        receipt = apply_workbook(context, data, _begin_deciding(interrupts))
        foreseen = set(proposal.skipped)
        return _show_receipt(receipt._replace(skipped=[skip for skip in receipt.skipped if skip not in foreseen]))


def undo(reference: Annotated[str, typer.Argument(help="From the last column of `intake history`.")]) -> None:
    """Reverse a decision, a batch or an import."""
    from bot.wiring import open_context
    from bot.workflow.decisions import review

    with honest_interrupts() as interrupts, open_context() as context:
        with import_progress("Undo", interrupts) as on_progress:
            receipt = review.undo(context, reference, _begin_deciding(interrupts)._replace(on_progress=on_progress))
        _show_skipped(receipt.skipped)
        if not receipt.is_import:
            show(f"{counted(receipt.decided, 'decision')} undone.")
        elif receipt.decided:
            show(f"The import of {counted(receipt.decided, 'listing')} is undone.")
        else:
            show("Nothing was changed.")
        _show_dependents(receipt)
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
            return _show_receipt(write_pending(context, _begin_deciding(interrupts)))
        entries = pending_entries(context)
    show_entries(entries, context.timezone)
    return show(f"{counted(len(entries), 'decision')} pending.")


def _begin_deciding(interrupts: Interrupts) -> "Reviewer":
    """A batch that is recorded gets carried out by someone, so from here on Ctrl-C cannot cancel it."""
    from bot.workflow.decisions.batches import Reviewer

    interrupts.begin()
    return Reviewer(terminal_user(), on_recorded=interrupts.allow_stop)


def _show_receipt(receipt: "Receipt") -> None:
    _show_skipped(receipt.skipped)
    waiting = f" {receipt.pending:,} pending, because the catalogue is read-only." if receipt.pending else ""
    show(f"{counted(receipt.decided, 'decision')} made.{waiting}")
    for batch in receipt.batches:
        say(f"To reverse them: intake undo {batch}")


def _show_dependents(receipt: "Receipt") -> None:
    if rows := [(decision.name, decision.summary) for decision in receipt.dependents]:
        show_table(("Course", "Decision"), rows, "These rested on it")
        say(f"To reverse them too: intake undo {receipt.undo_dependents}")


def _show_skipped(skipped: Sequence[Skip]) -> None:
    rows = [
        (skip.name, f"already {DONE[won.action].lower()} by {won.by}" if (won := skip.winner) else skip.reason)
        for skip in skipped[:SKIPS_SHOWN]
    ]
    show_table(("Course", "Why"), rows, f"{len(skipped):,} skipped")
