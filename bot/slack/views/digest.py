"""The weekly digest, on one screen."""

from bot.slack.views.blocks import Block, Post, columns, header, section, small
from bot.slack.views.status import troubles_block
from bot.slack.views.text import and_more, mention, safe
from bot.workflow.digest_figures import Digest
from bot.workflow.words import counted, versus


def digest_post(digest: Digest) -> Post:
    before, week = digest.weeks[-2:]
    found = sum(week.found.values())
    changes = [f"{count:,} {kind} ({versus(count, before.found[kind])})" for kind, count in week.found.items()]
    reviewers = [f"{mention(who)}: {count:,}" for who, count in digest.reviewers]
    age = f"{digest.older_than_a_week:,} over a week old\nOldest: {counted(digest.oldest_days, 'day')}"
    blocks = [
        header(digest.title),
        *[section("🚨 *Nothing ran in these seven days.*")] * (not week.runs),
        troubles_block(digest.troubles, digest.sources),
        columns(
            f"*{counted(found, 'finding')}* ({versus(found, sum(before.found.values()))})\n" + "\n".join(changes),
            f"*{counted(week.decisions, 'decision')}* ({versus(week.decisions, before.decisions)})\n"
            + "\n".join(filter(None, (and_more(reviewers, 4), counted(week.reversals, "reversal")))),
            f"*Needed nobody*\n{digest.share_that_needed_nobody}\n"
            f"{counted(week.runs, 'run')}, {week.bad_runs:,} held or failed",
            f"*Backlog: {digest.backlog:,} open*" + (f"\n{age}" if digest.backlog else ""),
        ),
    ]
    busiest = [f"{safe(source, 50)}: {count:,}" for source, count in digest.busiest]
    fees = [
        f"*{fee.share:+.0%}* {safe(fee.name, 50)} ({safe(source, 30)}): {safe(fee.before, 25)} → {safe(fee.after, 25)}"
        for source, fee in digest.fee_changes[:3]
    ]
    lists = {"Most findings": busiest, "Largest fee changes": fees}
    if texts := ["\n".join([f"*{name}*", *lines]) for name, lines in lists.items() if lines]:
        blocks.append(columns(*texts))
    return Post(
        digest.title,
        [*blocks, _trend(digest), small("Up and down are against the week before. The workbook is in the thread.")],
    )


def _trend(digest: Digest) -> Block:
    labels = [f"{week.day.day} {week.day:%b}" for week in digest.weeks]
    series = {
        "Findings": [sum(week.found.values()) for week in digest.weeks],
        "Decisions": [week.decisions for week in digest.weeks],
    }
    points = [
        {"name": name, "data": [{"label": label, "value": value} for label, value in zip(labels, values, strict=True)]}
        for name, values in series.items()
    ]
    chart = {"type": "bar", "series": points, "axis_config": {"categories": labels}}
    return {"type": "data_visualization", "title": "Findings and decisions by week", "chart": chart}
