"""The detail behind the digest."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from bot.workflow.context import Context
from bot.workflow.reports.weekly_figures import (
    KINDS,
    WEEK,
    Digest,
    age_in_days,
    backlog_ages,
    largest_fee_changes,
    live_fee_changes,
)
from bot.workflow.sources.stored import shown
from matching.model.result import Outcome
from storage.workbook.book import tables_workbook

OUTCOMES = [outcome.value for outcome in Outcome]


def digest_workbook(context: Context, digest: Digest, end: datetime) -> bytes:
    def local(moment: datetime | None) -> datetime | None:
        return moment and moment.astimezone(context.timezone).replace(tzinfo=None, microsecond=0)

    store, start = context.store, end.astimezone(context.timezone) - WEEK
    runs, decisions = store.runs.ended_between(start, end), store.decisions.between(start, end)
    fees = largest_fee_changes(runs)
    owners = {state.id: state.owner for state in store.sources.all()}
    tables: dict[str, tuple[Sequence[str], Sequence[Sequence[Any]]]] = {
        "Weeks": (
            ["Week to", "Runs", "Held or failed", *map(str.title, KINDS), "Decisions", "Reversals"],
            [[w.day, w.runs, w.bad_runs, *w.found.values(), w.decisions, w.reversals] for w in digest.weeks],
        ),
        "No recent scrape": (
            ["Source", "Last good scrape", "Cause"],
            [[trouble.source, local(trouble.last_good_at), trouble.reason] for trouble in digest.troubles],
        ),
        "Runs": (
            ["Ended", "Source", "Status", *map(str.title, OUTCOMES), "Findings", "Cause"],
            [
                [
                    local(run.ended_at),
                    run.source,
                    run.status.value,
                    *map(run.counts.get, OUTCOMES),
                    sum(run.opened.values()),
                    shown(" ".join(run.reasons)),
                ]
                for run in runs
            ],
        ),
        "Fee changes": (
            ["Source", "Course", "Was", "Now", "Change (%)"],
            [[source, fee.name, fee.before, fee.after, round(fee.share * 100, 1)] for source, fee in fees],
        ),
        "Large fee changes live": (
            ["Source", "Course", "Was", "Now", "Change (%)", "Caution", "Who", "When"],
            [
                [
                    source,
                    name,
                    fee.before,
                    fee.after,
                    fee.share and round(fee.share * 100, 1),
                    fee.caution,
                    by,
                    local(at),
                ]
                for source, name, by, at, fee in live_fee_changes(context, end)
            ],
        ),
        "Decisions": (
            ["When", "Who", "Source", "Course", "Action", "Result", "State"],
            [[local(d.at), d.by, d.source, d.name, d.choice.action.value, d.summary, d.state.value] for d in decisions],
        ),
        "Standing approvals": (["Approval", "Who", "Confirmed", "Undone"], digest.approvals),
        "Backlog": (
            ["Source", "Kind", "Open", "Oldest (days)", "Cautions", "Owner"],
            [
                [age.source, age.kind, age.size, age_in_days(age.oldest, end), age.cautions, owners.get(age.source, "")]
                for age in backlog_ages(context, end)
            ],
        ),
        "Backlog by owner": (
            ["Owner", "Open", "Cautions", "Oldest (days)"],
            [[each.owner or "Nobody", each.findings, each.cautions, each.oldest_days] for each in digest.owners],
        ),
    }
    return tables_workbook(tables)
