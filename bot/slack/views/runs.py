"""A run's parent message, and the summaries that stand for many runs."""

from collections.abc import Sequence
from datetime import date

from bot.slack.ids import Click
from bot.slack.views.blocks import Block, Post, actions, button, section, sections, small
from bot.slack.views.source_modals import offer_block
from bot.slack.views.text import and_more, as_many_as_fit, mention, prose, safe, when, whole
from bot.workflow.words import counted, runs_headline
from matching.model.learning import Learnt
from matching.model.run import Run, RunStep, Status, Trigger

STEP_ICONS = {"running": "⏳", "passed": "✅", "failed": "❌"}
HEADLINES = {
    Status.QUEUED: ("🕒", "waiting to start"),
    Status.RUNNING: ("⏳", "running"),
    Status.OK: ("✅", "done"),
    Status.HELD: ("⚠️", "held, because the scrape looks broken"),
    Status.FAILED: ("❌", "failed"),
    Status.CANCELLED: ("⏹️", "cancelled"),
}
LISTED = 10


def run_post(run: Run, owner: str, offer: Learnt | None = None) -> Post:
    icon, state = HEADLINES[run.status]
    headline = f"{icon} *{safe(run.source)}*: {'recovered' if run.recovered else state}"
    blocks = [section(f"{headline}\n{runs_headline([run])}" if run.counts else headline)]
    if run.steps:
        blocks.append(small("\n".join(_step(step, run) for step in run.steps)))
    if run.status is Status.OK:
        blocks += _way_to_findings(run)
    elif run.status.is_bad:
        # Accepting covers every reason, so every one is shown.
        blocks += sections([*map(whole, run.reasons), "Nothing was deleted, and no finding was opened or closed."])
        if offer:
            blocks.append(offer_block(run.source, offer))
        blocks.append(_remedies(run))
    elif not run.status.ended:
        blocks.append(actions(button("Cancel", Click.CANCEL_RUN, run.id)))
    if run.warnings:
        blocks.append(small(and_more([f"⚠️ {prose(warning, 250)}" for warning in run.warnings], 3)))
    blocks.append(_footer(run, owner))
    return Post(f"{safe(run.source)}: {state}" + (f". {runs_headline([run])}" if run.counts else ""), blocks)


def sweep_post(runs: Sequence[Run]) -> Post:
    ended = [run for run in runs if run.status.ended]
    is_over, filled = len(ended) == len(runs), 20 * len(ended) // max(len(runs), 1)
    icon = "⏳" if not is_over else "⚠️" if any(run.status.is_bad for run in runs) else "✅"
    headline = f"{icon} *All sources*: {len(ended):,} of {len(runs):,} done"
    blocks = [section(headline if is_over else f"{headline}\n{'█' * filled}{'░' * (20 - filled)}"), *_summary(ended)]
    if running := [safe(run.source, 60) for run in runs if run.status is Status.RUNNING]:
        blocks.append(small(f"Running: {', '.join(running[:LISTED])}"))
    return Post(headline, [*blocks, *_found(ended)])


def quiet_post(day: date, runs: Sequence[Run]) -> Post:
    found = _found(runs)
    outcome = "with no thread of their own" if found else "with nothing new to review"
    headline = f"🗓️ *{day:%A} {day.day} {day:%B}*: {counted(len(runs), 'scheduled run')} {outcome}"
    blocks = [section(headline), *_summary(runs), *found]
    if good := list(dict.fromkeys(safe(run.source, 60) for run in runs if run.status is Status.OK)):
        blocks.append(small("✅ " + and_more(good, 25).replace("\n", ", ")))
    return Post(headline, blocks)


def more_post(source: str, count: int) -> Post:
    text = f"And {counted(count, 'more finding')}. The queue has them all"
    text += ", and so does the workbook, where you can decide many at once." if source else "."
    return Post(text, [section(text, button("Open the queue", Click.OPEN_QUEUE, source))])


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


def _remedies(run: Run) -> Block:
    buttons = [button("Retry", Click.RETRY, run.id)]
    if run.status is Status.HELD:
        is_drop = all(hold.sign == "drop" for hold in run.holds)
        buttons.append(button("Accept the drop as real" if is_drop else "Accept as real", Click.ACCEPT_DROP, run.id))
    return actions(*buttons, button("Edit source…", Click.EDIT_SOURCE, run.source))


def _footer(run: Run, owner: str) -> Block:
    asked = "Scheduled" if run.trigger is Trigger.SCHEDULE else f"Asked for by {mention(run.by)}"
    parts = [asked, when(run.requested_at)]
    if run.status is Status.CANCELLED:
        parts.append(f"cancelled by {mention(run.cancelled_by)}")
    if owner and (run.status.is_bad or run.opened):
        parts.append(f"owner {mention(owner)}")
    return small(" · ".join([*parts, f"run {run.id}"]))


def _step(step: RunStep, run: Run) -> str:
    detail = "" if step.state == "failed" and run.reasons else safe(step.detail)
    return f"{STEP_ICONS[step.state]} {safe(step.name)}" + (f": {detail}" if detail else "")


def _way_to_findings(run: Run) -> list[Block]:
    waiting = run.asked if run.to_review is None else sum(run.to_review.values())
    if not waiting:
        return []
    fresh = sum(run.opened.values())
    if not fresh:
        text = "This run found nothing new. What is open is from earlier runs."
    else:
        earlier = f", and {waiting - fresh:,} from earlier runs" if waiting > fresh else ""
        text = f"There {'is' if fresh == 1 else 'are'} *{counted(fresh, 'finding')}* from this run{earlier}."
    return [section(text, button("Open the queue", Click.OPEN_QUEUE, run.source))]


def _found(runs: Sequence[Run]) -> list[Block]:
    busiest = sorted((run for run in runs if run.opened), key=lambda run: -sum(run.opened.values()))
    lines = [f"• {safe(run.source, 80)}: {counted(sum(run.opened.values()), 'finding')}" for run in busiest]
    queue = button("Open the queue", Click.OPEN_QUEUE, "")
    return [section(f"*Found this time*\n{and_more(lines, LISTED)}", queue)] if lines else []


def _summary(runs: Sequence[Run]) -> list[Block]:
    latest = {run.source: run for run in runs}.values()
    good = [run for run in latest if run.counts]
    blocks = [small(runs_headline(good))] if good else []
    if approved := sum(run.approved for run in runs):
        blocks.append(small(f"📋 Standing approvals confirmed {counted(approved, 'change')}. See `/intake history`."))
    if bad := [run for run in latest if run.status not in (Status.OK, Status.RUNNING)]:
        lines = [
            f"{HEADLINES[run.status][0]} *{safe(run.source, 80)}* {run.status}: {whole(' '.join(run.reasons))}"
            for run in bad
        ]
        blocks += sections(as_many_as_fit([line.removesuffix(": ") for line in lines], LISTED))
    return blocks
