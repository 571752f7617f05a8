"""Review from the terminal: apply a workbook, explain a name, and see or undo decisions."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.terminal import say, show, show_table, terminal_user
from bot.workflow.words import DONE, counted
from matching.model.decision import Skip
from scraping.sheets.files import read_file

if TYPE_CHECKING:
    from zoneinfo import ZoneInfo

    from bot.workflow.decisions.batches import Receipt
    from bot.workflow.decisions.history import Entry

SKIPS_SHOWN = 30
Words = Annotated[list[str] | None, typer.Argument(metavar="NAME", show_default=False)]


def apply(
    workbook: Annotated[Path, typer.Argument(help="A run's workbook, with Decision cells filled in.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only preview.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask after the preview.")] = False,
) -> None:
    """Carry out the decisions typed into a run's workbook."""
    from bot.wiring import open_context
    from bot.workflow.decisions.batches import Reviewer
    from bot.workflow.decisions.from_workbook import apply_workbook, propose

    data = read_file(workbook)
    with open_context() as context:
        proposal = propose(context, data)
        rows = [(action.title(), kind, f"{count:,}") for (action, kind), count in sorted(proposal.counts.items())]
        show_table(("Decision", "Finding", "Rows"), rows)
        _show_skipped(proposal.skipped)
        if not rows:
            return show("There is nothing to apply.")
        if dry_run or not (yes or not sys.stdin.isatty() or typer.confirm("Apply them?", err=True)):
            return say("Nothing was changed.")
        receipt = apply_workbook(context, data, Reviewer(terminal_user()))
    foreseen = set(proposal.skipped)
    return _show_receipt(receipt._replace(skipped=[skip for skip in receipt.skipped if skip not in foreseen]))


def why(name: Annotated[list[str], typer.Argument(metavar="NAME", help="A course name, from either side.")]) -> None:
    """Explain how a course matched, or why it did not."""
    from bot.wiring import open_context
    from bot.workflow.findings import why as explaining

    with open_context() as context:
        answer = explaining.why(context, " ".join(name))
    for result, lines in answer.explanations:
        listing = result.listing
        show("\n  ".join([" · ".join(filter(None, (listing.name, listing.source, listing.intake))), *lines]))
    if answer.more:
        show(f"And {counted(answer.more, 'more listing')} of that name.")
    _show_entries(answer.decisions, context.timezone)


def history(
    name: Words = None, limit: Annotated[int, typer.Option(min=1, max=10_000, help="How many to show.")] = 30
) -> None:
    """List the latest decisions: all, a source's or a course's."""
    from bot.wiring import open_context
    from bot.workflow.decisions.history import history as latest

    with open_context() as context:
        entries = latest(context, " ".join(name or ()), limit)
    _show_entries(entries, context.timezone)
    if not entries:
        say("There are no such decisions.")


def undo(reference: Annotated[str, typer.Argument(help="From the last column of `intake history`.")]) -> None:
    """Reverse a decision or a batch, and reopen its questions."""
    from bot.wiring import open_context
    from bot.workflow.decisions import review
    from bot.workflow.decisions.batches import Reviewer

    with open_context() as context:
        receipt = review.undo(context, reference, Reviewer(terminal_user()))
    _show_skipped(receipt.skipped)
    show(f"{counted(receipt.decided, 'decision')} undone.")
    if not receipt.decided:
        raise typer.Exit(1)


def pending(
    write: Annotated[bool, typer.Option("--write", help="Check them again and carry them out.")] = False,
) -> None:
    """List the decisions made while the catalogue was read-only."""
    from bot.wiring import open_context
    from bot.workflow.decisions.batches import Reviewer
    from bot.workflow.decisions.history import pending_entries
    from bot.workflow.decisions.review import write_pending

    with open_context() as context:
        if write:
            return _show_receipt(write_pending(context, Reviewer(terminal_user())))
        entries = pending_entries(context)
    _show_entries(entries, context.timezone)
    return show(f"{counted(len(entries), 'decision')} pending.")


def _show_receipt(receipt: "Receipt") -> None:
    _show_skipped(receipt.skipped)
    waiting = f" {receipt.pending:,} pending, because the catalogue is read-only." if receipt.pending else ""
    show(f"{counted(receipt.decided, 'decision')} made.{waiting}")
    for batch in receipt.batches:
        say(f"To reverse them: intake undo {batch}")


def _show_skipped(skipped: Sequence[Skip]) -> None:
    rows = [
        (skip.name, f"already {DONE[won.action].lower()} by {won.by}" if (won := skip.winner) else skip.reason)
        for skip in skipped[:SKIPS_SHOWN]
    ]
    show_table(("Course", "Why"), rows, f"{len(skipped):,} skipped")


def _show_entries(entries: Sequence["Entry"], zone: "ZoneInfo") -> None:
    rows = (
        (
            f"{e.at.astimezone(zone):%Y-%m-%d %H:%M}",
            e.by,
            e.source,
            e.name,
            f"{DONE[e.action]}: {e.summary}",
            e.remark,
            e.reference if e.undoable else "",
        )
        for e in entries
    )
    show_table(("When", "Who", "Source", "Course", "Decision", "State", "Undo with"), rows)
