"""What came of a click, a workbook or an Undo, and what a workbook would do."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.workflow.decisions.batches import Receipt
from bot.workflow.decisions.workbook import Proposal
from bot.workflow.reports.text import Person, Section, Strong, Text, Tone, When
from bot.workflow.words import DONE, counted
from storage.records.batches import Skip

MOST_SKIPS = 30
ITEMS_IN_BRIEF = 8


class ReceiptPart(NamedTuple):
    section: Section
    undo: str = ""
    """What Undo takes to reverse the decisions that it tells of."""
    undo_label: str = "Undo"


def receipt_parts(receipt: Receipt, *, is_undo: bool = False) -> list[ReceiptPart]:
    parts = []
    if receipt.decided and receipt.is_import and is_undo:
        text = f"The import of {counted(receipt.decided, 'listing')} is undone."
        parts.append(ReceiptPart(Section(text, tone=Tone.GOOD)))
    elif receipt.decided:
        text = f"{counted(receipt.decided, 'decision')} {'undone' if is_undo else 'made'}."
        if receipt.pending:
            text += f" {receipt.pending:,} pending, because the catalogue is read-only."
        parts.append(ReceiptPart(Section(text, tone=Tone.GOOD), "" if is_undo else receipt.batches[0]))
    if receipt.skipped:
        heading = f"{len(receipt.skipped):,} skipped:" if receipt.decided else "Nothing was changed."
        parts.append(ReceiptPart(_skipped_section(heading, receipt.skipped)))
    if receipt.dependents:
        items: list[Text] = [[Strong(each.name), f": {each.summary}"] for each in receipt.dependents]
        heading = f"{counted(len(items), 'later decision')} rested on that:"
        section = Section(heading, items=items, brief=ITEMS_IN_BRIEF, tone=Tone.WARNING)
        parts.append(ReceiptPart(section, receipt.undo_dependents, "Undo these too"))
    return parts or [ReceiptPart(Section("There was nothing left to decide."))]


def proposal_sections(proposal: Proposal) -> list[Section]:
    sections = [Section("There is nothing to apply.")]
    if total := proposal.counts.total():
        items = [f"{action.title()} {count:,} {kind}" for (action, kind), count in sorted(proposal.counts.items())]
        heading: Text = [Strong(counted(total, "decision")), f" for {', '.join(proposal.sources)}"]
        sections = [Section(heading, items=items, brief=len(items))]
    if proposal.skipped:
        sections.append(_skipped_section(f"{len(proposal.skipped):,} will be skipped:", proposal.skipped))
    return sections


def _skipped_section(heading: str, skipped: Sequence[Skip]) -> Section:
    items: list[Text] = [[Strong(skip.name), ": ", _cause(skip), "."] for skip in skipped[:MOST_SKIPS]]
    return Section(heading, items=items, brief=ITEMS_IN_BRIEF, unlisted=len(skipped) - len(items), tone=Tone.WARNING)


def _cause(skip: Skip) -> Text:
    if won := skip.winner:
        return [f"already {DONE[won.action].lower()} by ", Person(won.by), ", ", When(won.at)]
    return skip.reason.rstrip(".")
