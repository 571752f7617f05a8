"""Past decisions, what came of a click, and the explanation of a name."""

from collections.abc import Sequence

from bot.slack.ids import Click
from bot.slack.views.blocks import DIVIDER, Block, Post, button, notice, section, small
from bot.slack.views.cards import ANSWER_ICONS, page_seen
from bot.slack.views.text import and_more, link, mention, safe, when
from bot.workflow.decisions.batches import Receipt
from bot.workflow.reports.history import HistoryEntry
from bot.workflow.reports.why import Why, change_in_words
from bot.workflow.words import DONE, counted, facts
from matching.fields.registry import Fields
from matching.model.decision import Skip
from matching.model.evidence import Observation
from matching.model.finding import Action

SKIPS_SHOWN = 8
CHANGES_SHOWN = 5


def entry_block(entry: HistoryEntry) -> Block:
    if entry.action is Action.IMPORT:
        return _import_block(entry)
    text = (
        f"{ANSWER_ICONS[entry.action]} *{safe(entry.name)}* · {safe(entry.source, 80)}\n"
        f"{DONE[entry.action]} by {mention(entry.by)}, {when(entry.at)}: {safe(entry.summary, 300)}"
    )
    undo = button("Undo", Click.UNDO, entry.reference) if entry.undoable else None
    return section(text + (f" _({entry.remark})_" if entry.remark else ""), undo)


def _import_block(entry: HistoryEntry) -> Block:
    """It has no button, because one stray click could retire the whole catalogue."""
    lines = [
        f"📥 *{safe(entry.name)}* · {safe(entry.source, 80)}",
        f"Imported by {mention(entry.by)}, {when(entry.at)}: {entry.summary}",
    ]
    if entry.remark:
        lines[-1] += f" _({entry.remark})_"
    if entry.undoable:
        lines.append(f"To reverse it, run `intake undo {entry.reference}` in a terminal.")
    return section("\n".join(lines))


def history_post(entries: Sequence[HistoryEntry], name: str) -> Post:
    about = f" about “{safe(name)}”" if name else ""
    if not entries:
        return notice(f"There are no decisions{about} yet.")
    return Post(f"The latest decisions{about}", [section(f"*The latest decisions{about}*"), *map(entry_block, entries)])


def receipt_blocks(receipt: Receipt, undoable: bool = True) -> list[Block]:
    blocks = []
    if receipt.decided:
        text = f"✅ {counted(receipt.decided, 'decision')} {'made' if undoable else 'undone'}."
        if receipt.pending:
            text += f" {receipt.pending:,} pending, because the catalogue is read-only."
        undo = button("Undo", Click.UNDO, receipt.batches[0]) if undoable and len(receipt.batches) == 1 else None
        blocks.append(section(text, undo))
    if receipt.skipped:
        headline = f"{len(receipt.skipped):,} skipped:" if receipt.decided else "Nothing was changed."
        blocks.append(section(f"⚠️ {headline}\n{skip_lines(receipt.skipped)}"))
    if receipt.dependents:
        lines = [f"• *{safe(each.name, 120)}*: {safe(each.summary, 200)}" for each in receipt.dependents]
        text = f"⚠️ {counted(len(lines), 'later decision')} rested on that:\n{and_more(lines, SKIPS_SHOWN)}"
        blocks.append(section(text, button("Undo these too", Click.UNDO, receipt.undo_dependents)))
    return blocks or [section("There was nothing left to decide.")]


def skip_lines(skipped: Sequence[Skip]) -> str:
    return and_more([f"• *{safe(skip.name, 120)}*: {_cause(skip)}" for skip in skipped], SKIPS_SHOWN)


def why_post(why: Why, name: str) -> Post:
    blocks = []
    for result, lines, observed, page_check in why.explanations:
        listing = result.listing
        title = " · ".join(
            filter(
                None,
                (f"*{link(listing.link, safe(listing.name))}*", safe(listing.source), safe(facts(listing, why.fields))),
            )
        )
        blocks.append(section(f"{title}\n" + "\n".join(safe(line, 300) for line in lines)))
        if page_check:
            blocks.append(small(f"🔎 {page_seen(page_check)}"))
        if observed:
            changes = [_observation(each, why.fields) for each in observed]
            blocks.append(section(f"*Changes on the site*\n{and_more(changes, CHANGES_SHOWN)}"))
        blocks.append(DIVIDER)
    if why.more:
        blocks.append(small(f"…and {counted(why.more, 'more listing')} of that name."))
    blocks += [entry_block(entry) for entry in why.decisions] or [small("No decision involves this name.")]
    return Post(f"Why: {safe(name)}", blocks)


def _observation(observation: Observation, fields: Fields) -> str:
    line = f"• {when(observation.at, with_time=False)} · {safe(change_in_words(observation, fields), 160)}"
    return f"{line}\n>{safe(observation.words, 300)}" if observation.words else line


def _cause(skip: Skip) -> str:
    if won := skip.winner:
        return f"already {DONE[won.action].lower()} by {mention(won.by)}, {when(won.at)}."
    return f"{safe(skip.reason.rstrip('.'), 300)}."
