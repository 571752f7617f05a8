"""The digest, past decisions, what came of a click, and the explanation of a name."""

from collections.abc import Sequence

from bot.slack.ids import Click
from bot.slack.views.blocks import (
    DIVIDER,
    Block,
    Post,
    actions,
    button,
    header,
    laid_out,
    notice,
    section,
    section_markup,
    small,
)
from bot.slack.views.cards import ANSWER_ICONS
from bot.slack.views.text import marked_up, mention, safe, when
from bot.workflow.decisions.batches import Receipt
from bot.workflow.reports.digest import FOOTNOTE, digest_parts, digest_title
from bot.workflow.reports.history import HistoryEntry
from bot.workflow.reports.receipts import receipt_parts
from bot.workflow.reports.source_changes import SourceChanges, report_sections
from bot.workflow.reports.text import Section
from bot.workflow.reports.weekly_figures import Digest
from bot.workflow.reports.why import Why
from bot.workflow.words import DONE, counted
from matching.model.finding import Action


def entry_block(entry: HistoryEntry) -> Block:
    lines = [
        f"{ANSWER_ICONS[entry.action]} *{safe(entry.name)}* · {safe(entry.source, 80)}",
        f"{DONE[entry.action]} by {mention(entry.by)}, {when(entry.at)}: {safe(entry.summary, 300)}"
        + (f" _({entry.remark})_" if entry.remark else ""),
    ]
    if not entry.undoable:
        return section("\n".join(lines))
    if entry.action is Action.IMPORT:  # It has no button, because one stray click could retire the whole catalogue.
        return section("\n".join([*lines, f"To reverse it, run `intake undo {entry.reference}` in a terminal."]))
    return section("\n".join(lines), button("Undo", Click.UNDO, entry.reference))


def history_post(entries: Sequence[HistoryEntry], name: str) -> Post:
    about = f" about “{safe(name)}”" if name else ""
    if not entries:
        return notice(f"There are no decisions{about} yet.")
    return Post(f"The latest decisions{about}", [section(f"*The latest decisions{about}*"), *map(entry_block, entries)])


def receipt_blocks(receipt: Receipt, is_undo: bool = False) -> list[Block]:
    return [
        section(section_markup(told), button(label, Click.UNDO, reference) if reference else None)
        for told, reference, label in receipt_parts(receipt, is_undo=is_undo)
    ]


def why_post(why: Why, name: str) -> Post:
    decisions = [entry_block(entry) for entry in why.decisions] or [small("No decision involves this name.")]
    return Post(f"Why: {safe(name)}", [*laid_out(why.sections()), DIVIDER, *decisions])


def coverage_post(sections: Sequence[Section]) -> Post:
    footnote = small("`/intake coverage SOURCE` shows one source as it is now, and the digest's workbook has them all.")
    return Post(marked_up(sections[0].heading), [*laid_out(sections), footnote])


def source_coverage_post(sections: Sequence[Section], with_unread: str) -> Post:
    """`with_unread` is the source's name, if its file leaves values unread."""
    blocks = laid_out(sections)
    if with_unread:
        blocks.append(actions(button("Check its fields…", Click.CHECK_FIELDS, with_unread)))
    hint = small("The workbook of its run lists each unverified value, and `/intake why NAME` shows one course.")
    return Post(marked_up(sections[0].heading), [*blocks, hint])


def report_post(report: SourceChanges) -> Post:
    footnote = small("The workbook in the thread lists them all, and can be sent to the university.")
    return Post(f"Changes for {safe(report.source)}", [*laid_out(report_sections(report)), footnote])


def digest_post(digest: Digest) -> Post:
    title, footnote = digest_title(digest), small(f"{FOOTNOTE} The workbook is in the thread.")
    alarm = f". No recent good scrape: {counted(len(digest.troubles), 'source')}" if digest.troubles else ""
    alarm += f". Unread values: {counted(len(digest.gaps), 'source')}" if digest.gaps else ""
    return Post(title + alarm, [header(title), *laid_out(digest_parts(digest)), footnote])
