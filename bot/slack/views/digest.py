"""The weekly digest, on one screen."""

from bot.slack.views.blocks import Block, Post, columns, header, section, small
from bot.slack.views.sources import troubles_block
from bot.slack.views.text import and_more, mention, safe
from bot.workflow.reports.weekly_figures import Digest
from bot.workflow.words import counted, versus

REVIEWERS_SHOWN = 4
OWNERS_SHOWN = 6
FEES_SHOWN = 3
APPROVALS_SHOWN = 4


def digest_post(digest: Digest) -> Post:
    blocks = [header(digest.title)]
    if not digest.weeks[-1].runs:
        blocks.append(section("🚨 *Nothing ran in these seven days.* Check the schedules with `/intake sources`."))
    blocks += [troubles_block(digest.troubles, digest.sources), columns(_findings(digest), _decisions(digest))]
    blocks.append(columns(*filter(None, (_backlog(digest), _runs(digest)))))
    if any(each.owner for each in digest.owners):
        blocks.append(section(f"*Backlog by owner*\n{_owners(digest)}"))
    if digest.approvals:
        lines = [f"{safe(each.title, 80)}, by {mention(each.by)}: {each.in_words}" for each in digest.approvals]
        blocks.append(section(f"*Standing approvals*\n{and_more(lines, APPROVALS_SHOWN)}"))
    if digest.busiest:
        sources = (f"{safe(source, 50)} ({count:,})" for source, count in digest.busiest)
        blocks.append(section(f"*Most findings*\n{' · '.join(sources)}"))
    if digest.fee_changes:
        blocks.append(section("\n".join(["*Largest fee changes*", *_fees(digest)])))
    if digest.live_fee_changes:
        blocks.append(section(_live_fees(digest)))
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
    cautions = f"⚠️ {digest.cautions:,} with a caution" if digest.cautions else "None with a caution"
    return f"*Backlog: {digest.backlog:,} open*\n{cautions}\n{age}"


def _owners(digest: Digest) -> str:
    lines = [f"{mention(each.owner) or 'Nobody'}: {each.in_words}" for each in digest.owners]
    return and_more(lines, OWNERS_SHOWN)


def _runs(digest: Digest) -> str:
    if not (week := digest.weeks[-1]).runs:
        return ""
    share = f"\n{digest.share_that_needed_nobody} needed no review" if digest.listings else ""
    return f"*{counted(week.runs, 'run')}*\n{week.bad_runs:,} held or failed{share}"


def _fees(digest: Digest) -> list[str]:
    return [
        f"*{fee.share:+.1%}* {safe(fee.name, 50)}, {safe(source, 30)}: {safe(fee.before, 25)} → {safe(fee.after, 25)}"
        for source, fee in digest.fee_changes[:FEES_SHOWN]
    ]


def _live_fees(digest: Digest) -> str:
    lines = [f"*Large fee changes now live: {digest.live_fee_change_count:,}*"]
    for source, name, by, _, fee in digest.live_fee_changes[:FEES_SHOWN]:
        move = f"*{fee.share:+.1%}* " if fee.share else ""
        amounts = f"{safe(fee.before, 25) or 'blank'} → {safe(fee.after, 25) or 'blank'}"
        caution = f" ⚠️ {safe(fee.caution, 80)}" if fee.caution else ""
        lines.append(f"{move}{safe(name, 50)}, {safe(source, 30)}: {amounts}, by {mention(by)}{caution}")
    if digest.live_fee_change_count > FEES_SHOWN:
        lines.append(f"…and {digest.live_fee_change_count - FEES_SHOWN:,} more in the workbook")
    return "\n".join(lines)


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
