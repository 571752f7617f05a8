"""A run's parent message, and the summaries that stand for many runs."""

from collections.abc import Mapping
from datetime import date

from bot.slack.ids import Click
from bot.slack.views.blocks import Block, Post, actions, button, section, section_markup, sections, small
from bot.slack.views.source_modals import offer_block
from bot.slack.views.text import and_more, marked_up, prose, safe, whole
from bot.workflow.reports.runs import LOSS_EXPLAINED, NOTHING_CHANGED, SOURCES_IN_BRIEF, RunReport, RunsSummary
from bot.workflow.reports.text import Section, progress_bar
from bot.workflow.words import counted

STEP_ICONS = {"running": "⏳", "passed": "✅", "failed": "❌"}
STATUS_ICONS = {"queued": "🕒", "running": "⏳", "ok": "✅", "held": "⚠️", "failed": "❌", "cancelled": "⏹️"}


def run_post(run: RunReport) -> Post:
    title = f"{'⚠️' if run.has_unread else STATUS_ICONS[run.status]} *{safe(run.source)}*: {run.state}"
    blocks = [section(f"{title}\n{run.headline}".strip())]
    if run.steps:
        blocks.append(small("\n".join(f"{STEP_ICONS[step.state]} {marked_up(step.text)}" for step in run.steps)))
    if run.waiting:
        blocks.append(section(marked_up(run.waiting), _open_queue(run.source)))
    if run.can_retry:
        # Accepting covers every reason, so every one is shown.
        blocks += sections([*map(whole, run.reasons), NOTHING_CHANGED])
        if run.offer:
            blocks.append(offer_block(run.source, run.offer))
        blocks.append(_remedies(run))
    if run.can_cancel:
        blocks.append(actions(button("Cancel", Click.CANCEL_RUN, run.id)))
    if run.warnings:
        blocks.append(small(and_more([f"⚠️ {prose(warning, 250)}" for warning in run.warnings], 3)))
    blocks.append(small(marked_up(run.origin)))
    return Post(f"{safe(run.source)}: {run.state}" + (f". {run.headline}" if run.headline else ""), blocks)


def sweep_post(runs: RunsSummary) -> Post:
    is_over = runs.ended == runs.size
    icon = "⏳" if not is_over else "⚠️" if runs.has_bad or runs.unread.items else "✅"
    title = f"{icon} *All sources*: {runs.ended:,} of {runs.size:,} done"
    blocks = [section(title if is_over else f"{title}\n{progress_bar(runs.ended, runs.size)}"), *_summary(runs)]
    if runs.running:
        blocks.append(small(f"Running: {', '.join(safe(name, 60) for name in runs.running[:SOURCES_IN_BRIEF])}"))
    return Post(title, blocks)


def quiet_post(day: date, runs: RunsSummary) -> Post:
    outcome = "with no thread of their own" if runs.found.items else "with nothing new to review"
    title = f"🗓️ *{day:%A} {day.day} {day:%B}*: {counted(runs.size, 'scheduled run')} {outcome}"
    blocks = [section(title), *_summary(runs)]
    if runs.good:
        blocks.append(small("✅ " + and_more([safe(name, 60) for name in runs.good], 25).replace("\n", ", ")))
    return Post(title, blocks)


def losses_post(losses: Mapping[str, Section]) -> Post:
    blocks = [
        section(section_markup(told), find_again(source)) for source, told in [*losses.items()][:SOURCES_IN_BRIEF]
    ]
    rest = len(losses) - len(blocks)
    more = f"…and {counted(rest, 'more source')}. " if rest else ""
    footnote = small(f"{more}{LOSS_EXPLAINED} See `/intake coverage`.")
    return Post(marked_up(next(iter(losses.values())).heading), [*blocks, footnote])


def find_again(source: str) -> Block:
    return button("Find them again…", Click.FIND_AGAIN, source, style="primary")


def more_post(source: str, count: int) -> Post:
    text = f"And {counted(count, 'more finding')}. The queue has them all"
    text += ", and so does the workbook, where you can decide many at once." if source else "."
    return Post(text, [section(text, _open_queue(source))])


def pending_post(count: int) -> Post:
    if not count:
        return Post(
            "No decisions are pending.",
            [section("✅ The pending decisions have been dealt with. See `/intake history`.")],
        )
    text = (
        f"The catalogue now allows writes, and {counted(count, 'decision')} made while it was read-only can be written."
    )
    offer = button(f"Confirm all {count:,}", Click.WRITE_PENDING, style="primary")
    return Post(text, [section(f"{text} Each is checked again first, and any that is outdated reopens.", offer)])


def _open_queue(source: str) -> Block:
    return button("Open the queue", Click.OPEN_QUEUE, source)


def _remedies(run: RunReport) -> Block:
    buttons = [button("Retry", Click.RETRY, run.id)]
    if run.acceptance:
        buttons.append(button(run.acceptance, Click.ACCEPT_DROP, run.id))
    return actions(*buttons, button("Edit source…", Click.EDIT_SOURCE, run.source))


def _summary(runs: RunsSummary) -> list[Block]:
    blocks = [small(runs.headline)] if runs.headline else []
    if runs.approved:
        blocks.append(small(f"📋 {runs.approved}. See `/intake history`."))
    if lines := [f"{STATUS_ICONS[status]} {marked_up(story)}" for status, story in runs.stopped]:
        blocks += sections(and_more(lines, SOURCES_IN_BRIEF, room=5000).split("\n"))
    if runs.unread.items:
        blocks.append(section(section_markup(runs.unread)))
    if runs.found.items:
        blocks.append(section(section_markup(runs.found), _open_queue("")))
    return blocks
