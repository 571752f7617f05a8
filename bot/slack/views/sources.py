"""The health of the sources, the list of them, and one source in detail."""

from collections.abc import Sequence

from bot.slack.ids import Click
from bot.slack.views.blocks import Post, actions, button, laid_out, notice, section, sections, small
from bot.slack.views.questions import question_blocks
from bot.slack.views.reports import entry_block
from bot.slack.views.runs import find_again
from bot.slack.views.source_modals import offer_block
from bot.slack.views.text import marked_up, safe
from bot.workflow.reports.history import HistoryEntry
from bot.workflow.reports.status import SourceReport, StatusReport
from bot.workflow.sources.questions import Subject
from bot.workflow.words import counted

SOURCES_SHOWN = 40


def status_post(status: StatusReport) -> Post:
    refusals = [
        section(f"🚨 Slack refused a message for <#{safe(channel)}> ({safe(error)}). Try `intake doctor`.")
        for channel, error in list(status.refused_channels.items())[:3]
    ]
    return Post(status.headline, [*laid_out(status.sections), *refusals, small(marked_up(status.activity))])


def sources_post(sources: Sequence[SourceReport], start: int = 0) -> Post:
    """One page of the list. Sources in trouble come first."""
    if not sources:
        return notice("There are no sources. Try `/intake add URL`.")
    ordered = sorted(sources, key=lambda source: (not source.is_in_trouble, not source.unread, source.name))
    lines = [
        f"{_icon(source)} {marked_up(source.line)} · {source.open_findings:,} open"
        for source in ordered[start : start + SOURCES_SHOWN]
    ]
    end, buttons = start + len(lines), []
    if start > 0:
        buttons.append(button("Previous", Click.LIST_SOURCES, max(start - SOURCES_SHOWN, 0)))
    if end < len(ordered):
        buttons.append(button("Next", Click.LIST_SOURCES, end))
    span = f"{start + 1:,} to {end:,} of {len(ordered):,}. " if buttons and lines else ""
    hint = small(f"{span}`/intake sources NAME` shows one, with its rules.")
    blocks = [*sections(lines), hint, actions(*buttons, button("Hand over…", Click.HAND_OVER))]
    return Post(counted(len(ordered), "source"), blocks)


def source_post(source: SourceReport, asked: Subject | None, rules: Sequence[HistoryEntry]) -> Post:
    name = source.name
    buttons = actions(
        button("Check its fields…", Click.CHECK_FIELDS, name),
        button("Edit…", Click.EDIT_SOURCE, name),
        button("Hand over…", Click.HAND_OVER, name),
    )
    blocks = [section(marked_up(source.line)), small(marked_up(source.last_runs)), buttons]
    if source.offer:
        blocks.append(offer_block(name, source.offer))
    elif asked:
        blocks += question_blocks(asked)
    if source.unread and not source.offer:
        blocks.append(section("⚠️ Its last good run left some values unread.", find_again(name)))
    if source.restorable:
        restore = button("Restore", Click.RESTORE_SOURCE, name, source.restorable)
        blocks.append(section("The file that it had before its latest change is kept.", restore))
    blocks += [entry_block(rule) for rule in rules[:15]] or [small("No naming rules have been kept.")]
    return Post(safe(name), blocks)


def _icon(source: SourceReport) -> str:
    return "🚨" if source.is_in_trouble else "⚠️" if source.unread else "✅"
