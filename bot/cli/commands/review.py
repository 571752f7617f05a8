"""Review from the terminal: apply a workbook, explain a name, and see or undo decisions."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.commands.catalogue import import_progress
from bot.cli.interrupts import Interrupts, honest_interrupts
from bot.cli.terminal import AsJson, say, show, show_json, show_table, terminal_user
from bot.workflow.words import DONE, counted
from matching.model.decision import Skip
from scraping.sheets.files import read_file

if TYPE_CHECKING:
    from zoneinfo import ZoneInfo

    from bot.workflow.decisions.batches import Receipt, Reviewer
    from bot.workflow.decisions.history import HistoryEntry

SKIPS_SHOWN = 30
Words = Annotated[list[str] | None, typer.Argument(metavar="NAME", show_default=False)]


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


def why(
    name: Annotated[list[str], typer.Argument(metavar="NAME", help="A course name, from either side.")],
    as_json: AsJson = False,
) -> None:
    """Explain how a course matched, or why it did not, and when its values changed on the site."""
    from bot.cli.output.explanations import show_explanation, why_as_json
    from bot.wiring import open_context
    from bot.workflow.findings import why as explaining

    with open_context() as context:
        answer = explaining.why(context, " ".join(name))
    if as_json:
        show_json(why_as_json(answer))
        return
    for explanation in answer.explanations:
        show_explanation(explanation, answer.fields, context.timezone)
    if answer.more:
        show(f"And {counted(answer.more, 'more listing')} of that name.")
    _show_entries(answer.decisions, context.timezone)


def history(
    name: Words = None,
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="How many to show.")] = 30,
    as_json: AsJson = False,
) -> None:
    """List the latest decisions and imports: all, a source's or a course's."""
    from bot.wiring import open_context
    from bot.workflow.decisions.history import history as latest

    with open_context() as context:
        entries = latest(context, " ".join(name or ()), limit)
    if as_json:
        show_json([_entry_as_json(entry) for entry in entries])
    elif entries:
        _show_entries(entries, context.timezone)
    else:
        say("There are no such decisions.")


def undo(reference: Annotated[str, typer.Argument(help="From the last column of `intake history`.")]) -> None:
    """Reverse a decision, a batch or an import."""
    from bot.wiring import open_context
    from bot.workflow.catalogue.import_records import undo_import
    from bot.workflow.decisions import review

    with honest_interrupts() as interrupts, open_context() as context:
        if context.store.imports.get(reference):
            with import_progress("Undo", interrupts) as on_progress:
                undone, edited = undo_import(context, reference, terminal_user(), on_progress)
            _show_skipped(edited)
            show(f"The import of {counted(undone, 'listing')} is undone." if undone else "Nothing was changed.")
        else:
            receipt = review.undo(context, reference, _begin_deciding(interrupts))
            undone = receipt.decided
            _show_skipped(receipt.skipped)
            show(f"{counted(undone, 'decision')} undone.")
            _show_dependents(receipt)
    if not undone:
        raise typer.Exit(1)


def pending(
    write: Annotated[bool, typer.Option("--write", help="Check them again and carry them out.")] = False,
) -> None:
    """List the decisions made while the catalogue was read-only."""
    from bot.wiring import open_context
    from bot.workflow.decisions.history import pending_entries
    from bot.workflow.decisions.review import write_pending

    with honest_interrupts() as interrupts, open_context() as context:
        if write:
            return _show_receipt(write_pending(context, _begin_deciding(interrupts)))
        entries = pending_entries(context)
    _show_entries(entries, context.timezone)
    return show(f"{counted(len(entries), 'decision')} pending.")


def _begin_deciding(interrupts: Interrupts) -> "Reviewer":
    """A batch that is recorded gets carried out by someone, so from here on Ctrl-C cannot cancel it."""
    from bot.workflow.decisions.batches import Reviewer

    interrupts.begin()
    return Reviewer(terminal_user(), on_recorded=interrupts.allow_stop)


def _entry_as_json(entry: "HistoryEntry") -> dict[str, object]:
    return {
        "reference": entry.reference,
        "when": entry.at.isoformat(),
        "who": entry.by,
        "action": entry.action,
        "source": entry.source,
        "name": entry.name,
        "summary": entry.summary,
        "state": entry.remark or None,
        "undoable": entry.undoable,
    }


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


def _show_entries(entries: Sequence["HistoryEntry"], zone: "ZoneInfo") -> None:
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
