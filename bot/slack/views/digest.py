"""The weekly digest, on one screen."""

from bot.slack.views.blocks import Block, Post, columns, header, section, small
from bot.slack.views.status import troubles_block
from bot.slack.views.text import and_more, mention, safe
from bot.workflow.digest.figures import Digest
from bot.workflow.words import counted, versus

REVIEWERS_SHOWN = 4
FEES_SHOWN = 3


def digest_post(digest: Digest) -> Post:
    blocks = [header(digest.title)]
    if not digest.weeks[-1].runs:
        blocks.append(section("🚨 *Nothing ran in these seven days.* Check the schedules with `/intake sources`."))
    blocks += [troubles_block(digest.troubles, digest.sources), columns(_findings(digest), _decisions(digest))]
    blocks.append(columns(*filter(None, (_backlog(digest), _runs(digest)))))
    if digest.busiest:
        sources = (f"{safe(source, 50)} ({count:,})" for source, count in digest.busiest)
        blocks.append(section(f"*Most findings*\n{' · '.join(sources)}"))
    if digest.fee_changes:
        blocks.append(section("\n".join(["*Largest fee changes*", *_fees(digest)])))
    blocks += [_trend(digest), small("Up and down are against the week before. The workbook is in the thread.")]
    alarm = f". No recent good scrape: {counted(len(digest.troubles), 'source')}" if digest.troubles else ""
    return Post(digest.title + alarm, blocks)


def _findings(digest: Digest) -> str:
    before, week = digest.weeks[-2:]
    found = sum(week.found.values())
    lines = [f"*{counted(found, 'finding')}* ({versus(found, sum(before.found.values()))})"]
    if found:
        lines += [f"{count:,} {kind} ({versus(count, before.found[kind])})" for kind, count in week.found.items()]
    return "\n".join(lines)


def _decisions(digest: Digest) -> str:
    before, week = digest.weeks[-2:]
    lines = [f"*{counted(week.decisions, 'decision')}* ({versus(week.decisions, before.decisions)})"]
    if digest.reviewers:
        lines.append(and_more([f"{count:,} by {mention(who)}" for who, count in digest.reviewers], REVIEWERS_SHOWN))
    if week.decisions or week.reversals:
        lines.append(counted(week.reversals, "reversal"))
    return "\n".join(lines)


def _backlog(digest: Digest) -> str:
    if not digest.backlog:
        return "*No backlog*"
    age = f"{digest.older_than_a_week:,} over a week old\nOldest: {counted(digest.oldest_days, 'day')}"
    return f"*Backlog: {digest.backlog:,} open*\n{age}"


def _runs(digest: Digest) -> str:
    if not (week := digest.weeks[-1]).runs:
        return ""
    share = f"\n{digest.share_that_needed_nobody} needed nobody" if digest.listings else ""
    return f"*{counted(week.runs, 'run')}*\n{week.bad_runs:,} held or failed{share}"


def _fees(digest: Digest) -> list[str]:
    return [
        f"*{fee.share:+.1%}* {safe(fee.name, 50)}, {safe(source, 30)}: {safe(fee.before, 25)} → {safe(fee.after, 25)}"
        for source, fee in digest.fee_changes[:FEES_SHOWN]
    ]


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
