"""The health of the sources, the list of them, and one source in detail."""

from collections.abc import Sequence

from bot.slack.ids import Click
from bot.slack.views.blocks import Block, Post, actions, button, notice, section, sections, small
from bot.slack.views.history import entry_block
from bot.slack.views.source_modals import offer_block
from bot.slack.views.text import as_many_as_fit, mention, safe, when, whole
from bot.workflow.context import digest_of
from bot.workflow.reports.history import HistoryEntry
from bot.workflow.sources.status import Health, Trouble
from bot.workflow.words import counted
from matching.model.source import SourceState

TROUBLES_SHOWN = 6
SOURCES_SHOWN = 40


def troubles_block(troubles: Sequence[Trouble], sources: int) -> Block:
    if not sources:
        return section("⚠️ *There are no sources, so nothing is being checked.* Add one with `/intake add URL`.")
    if not troubles:
        return section(f"✅ *Every source has a recent good scrape* ({sources:,} in all).")
    lines = [
        f"• *{safe(trouble.source, 80)}*, "
        + (f"last good {when(trouble.last_good_at, with_time=False)}" if trouble.last_good_at else "never scraped")
        + f" · {whole(trouble.reason)}"
        + (f" ({mention(trouble.owner)})" if trouble.owner else "")
        for trouble in troubles
    ]
    headline = f"🚨 *No recent good scrape: {len(troubles):,} of {counted(sources, 'source')}*"
    return section(f"{headline}\n" + "\n".join(as_many_as_fit(lines, TROUBLES_SHOWN, room=2800)))


def status_post(health: Health) -> Post:
    blocks = [troubles_block(health.troubles, len(health.sources))]
    blocks += [
        section(f"🚨 Slack refused a message for <#{safe(channel)}> ({safe(error)}). Try `intake doctor`.")
        for channel, error in list(health.refused_channels.items())[:3]
    ]
    facts = [f"{counted(sum(health.open_findings.values()), 'finding')} open"]
    if health.pending:
        facts.append(f"{counted(health.pending, 'decision')} pending")
    if health.running:
        facts.append(f"running: {', '.join(safe(run.source, 60) for run in health.running[:8])}")
    if health.waiting:
        facts.append(f"{counted(health.waiting, 'run')} waiting")
    if due := [(state.next_run_at, state.id) for state in health.sources if state.next_run_at and not state.paused]:
        facts.append(f"next: {safe(min(due)[1], 80)}, {when(min(due)[0])}")
    return Post(
        f"{counted(len(health.troubles), 'source')} with no recent good scrape", [*blocks, small(" · ".join(facts))]
    )


def sources_post(health: Health, start: int = 0) -> Post:
    """One page of the list. Sources in trouble come first."""
    if not health.sources:
        return notice("There are no sources. Try `/intake add URL`.")
    waiting = health.open_findings
    troubled = {trouble.source for trouble in health.troubles}
    ordered = sorted(health.sources, key=lambda state: (state.id not in troubled, state.id))
    lines = [
        f"{'🚨' if state.id in troubled else '✅'} {source_line(state)} · {waiting.get(state.id, 0):,} open"
        for state in ordered[start : start + SOURCES_SHOWN]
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


def source_post(state: SourceState, rules: Sequence[HistoryEntry]) -> Post:
    last = f"Last good scrape {when(state.last_good_at)}" if state.last_good_at else "Never scraped"
    last += f". Latest run {state.last_status}: {whole(state.last_reason)}" if state.last_reason else ""
    buttons = actions(button("Edit…", Click.EDIT_SOURCE, state.id), button("Hand over…", Click.HAND_OVER, state.id))
    blocks = [section(source_line(state)), small(last), buttons]
    if state.offer:
        blocks.append(offer_block(state.id, state.offer))
    if state.earlier_text:
        restore = button("Restore", Click.RESTORE_SOURCE, state.id, digest_of(state.text))
        blocks.append(section("The file that it had before its latest change is kept.", restore))
    blocks += [entry_block(rule) for rule in rules[:15]] or [small("No naming rules have been kept.")]
    return Post(safe(state.id), blocks)


def source_line(state: SourceState) -> str:
    parts = [f"*{safe(state.id, 80)}*", safe(state.every, 60) or "on request"]
    if state.paused:
        parts.append("paused")
    elif state.next_run_at:
        parts.append(f"next {when(state.next_run_at)}")
    if state.owner:
        parts.append(f"owner {mention(state.owner)}")
    return " · ".join(parts)
