"""The digest, for the terminal."""

from bot.workflow.reports.weekly_figures import Digest, LiveFeeChange
from bot.workflow.words import counted, versus

BARS = "▁▂▃▄▅▆▇█"


def digest_text(digest: Digest) -> str:
    before, week = digest.weeks[-2:]
    totals = [sum(each.found.values()) for each in digest.weeks]
    trend = "".join(BARS[total * (len(BARS) - 1) // (max(totals) or 1)] for total in totals)
    ages = f"{digest.older_than_a_week:,} over a week old; the oldest is {counted(digest.oldest_days, 'day')} old"
    sections = {
        digest.title: [] if week.runs else ["NOTHING RAN IN THESE SEVEN DAYS."],
        f"No recent good scrape: {len(digest.troubles):,} of {counted(digest.sources, 'source')}": [
            f"{source} ({f'last good {last:%d %b %Y}' if last else 'never scraped'}): {reason}"
            for source, last, reason, _ in digest.troubles
        ],
        f"Runs: {week.runs:,}, {week.bad_runs:,} held or failed": [
            f"Needed no review: {digest.share_that_needed_nobody}"
        ],
        f"Findings: {totals[-1]:,} ({versus(totals[-1], totals[-2])} on the week before)  {trend}": [
            *(f"{count:,} {kind} ({versus(count, before.found[kind])})" for kind, count in week.found.items()),
            *(f"{count:,} in {source}" for source, count in digest.busiest),
        ],
        f"Largest fee changes{'' if digest.fee_changes else ': none'}": [
            f"{fee.share:+.1%} {fee.name} ({source}): {fee.before} → {fee.after}" for source, fee in digest.fee_changes
        ],
        f"Large fee changes now live: {digest.live_fee_change_count:,}": [
            _live_fee(each) for each in digest.live_fee_changes
        ],
        f"Decisions: {week.decisions:,} ({versus(week.decisions, before.decisions)})": [
            *(f"{count:,} by {who}" for who, count in digest.reviewers),
            counted(week.reversals, "reversal"),
        ],
        f"Confirmed by standing approvals: {sum(each.confirmed for each in digest.approvals):,}": [
            f"{each.title}, by {each.by}: {each.in_words}" for each in digest.approvals
        ],
        f"Backlog: {digest.backlog:,} open, {digest.cautions:,} with a caution": [
            *([ages] if digest.backlog else []),
            *(f"{each.owner or 'Nobody'}: {each.in_words}" for each in digest.owners),
        ],
    }
    return "\n".join("\n  ".join([heading, *lines]) for heading, lines in sections.items())


def _live_fee(live: LiveFeeChange) -> str:
    fee = live.change
    move, caution = f"{fee.share:+.1%} " if fee.share else "", f" (caution: {fee.caution})" if fee.caution else ""
    return f"{move}{live.name} ({live.source}): {fee.before} → {fee.after}, by {live.by}{caution}"
