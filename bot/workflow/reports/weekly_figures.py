"""The digest's figures. They are its JSON, and are stored with its message, so a new one needs a default."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple

import pandas as pd
from pydantic import TypeAdapter

from bot.workflow.context import Context
from bot.workflow.decisions.approvals import Use, uses_between
from bot.workflow.reports.coverage_figures import (
    CoverageRow,
    Totals,
    catalogue_coverage,
    oldest_count,
    record_share,
    total_of,
)
from bot.workflow.sources.status import Gap, Trouble, gaps, troubles
from matching.model.finding import Action, FeeChange, FindingKind
from storage.records.findings import BacklogAge
from storage.records.runs import Run, Status

WEEK = timedelta(days=7)
TREND_WEEKS = 8
TOP = 5
KINDS = [kind.value for kind in FindingKind]
NO_VALUES = Totals()


class Week(NamedTuple):
    day: date
    """The day on which it ended."""
    runs: int
    bad_runs: int
    found: dict[str, int]
    """Findings first seen in the week, by kind."""
    decisions: int
    reversals: int
    verified: float | None = None
    """The share of the catalogue that was verified, as last noted in the week."""

    @property
    def findings(self) -> int:
        return sum(self.found.values())


class OwnerBacklog(NamedTuple):
    owner: str
    """Empty for the sources that nobody owns."""
    findings: int
    cautions: int
    oldest_days: int


class ApprovalTotal(NamedTuple):
    """What one reviewer's standing approval of one kind did, in all sources."""

    title: str
    by: str
    confirmed: int
    undone: int


class LiveFeeChange(NamedTuple):
    source: str
    name: str
    by: str
    at: datetime
    change: FeeChange


@dataclass(frozen=True)
class Digest:
    weeks: Sequence[Week]
    """Oldest first. The last is the week that the digest is about."""
    sources: int
    troubles: Sequence[Trouble]
    busiest: Sequence[tuple[str, int]]
    fee_changes: Sequence[tuple[str, FeeChange]]
    listings: int
    needed_nobody: int
    """Of `listings`, in each source's last good run of the week."""
    reviewers: Sequence[tuple[str, int]]
    backlog: int
    older_than_a_week: int
    oldest_days: int
    cautions: int = 0
    """Of `backlog`."""
    owners: Sequence[OwnerBacklog] = ()
    live_fee_changes: Sequence[LiveFeeChange] = ()
    """The first few of `live_fee_change_count`."""
    live_fee_change_count: int = 0
    approvals: Sequence[ApprovalTotal] = ()
    coverage: Totals = NO_VALUES
    coverage_as_of: datetime | None = None
    """The oldest of the runs whose counts it adds up. None if the catalogue was read afresh."""
    gaps: Sequence[Gap] = ()
    unwatched: int = 0
    """How many of the catalogue's sources have no source file."""


class WeekRecords(NamedTuple):
    """What the figures are worked out from, and the workbook lists."""

    start: datetime
    end: datetime
    owners: Mapping[str, str]
    """By source, for every source."""
    troubles: Sequence[Trouble]
    runs: Sequence[Run]
    earlier_runs: Sequence[Run]
    acts: pd.DataFrame
    """When each decision was made and by whom. Like `earlier_runs`, it goes back as far as the trend."""
    ages: Sequence[BacklogAge]
    fee_changes: Sequence[tuple[str, FeeChange]]
    live_fee_changes: Sequence[LiveFeeChange]
    uses: Sequence[Use]
    coverage: Sequence[CoverageRow]
    verified_shares: Mapping[date, float]
    gaps: Sequence[Gap]


def read_week(context: Context, end: datetime) -> WeekRecords:
    """The seven days up to `end`."""
    # Weeks follow the team's wall clock, so that a clock change leaves no hour out and counts none twice.
    store, end = context.store, end.astimezone(context.timezone)
    start, since, sources = end - WEEK, end - WEEK * TREND_WEEKS, store.sources.all()
    runs, coverage = store.runs.ended_between(start, end), catalogue_coverage(context)
    return WeekRecords(
        start,
        end,
        owners={state.id: state.owner for state in sources},
        troubles=troubles(context, sources),
        runs=runs,
        earlier_runs=store.runs.ended_between(since, start),
        acts=pd.DataFrame(store.decisions.acts_between(since, end), columns=["at", "by", "action"]),
        # One source at a time, so that the slowest server replies in time.
        ages=[
            age
            for state in sources
            if state.backlog
            for age in store.findings.ages(state.id, end.astimezone(UTC) - WEEK)
        ],
        fee_changes=_largest_fee_changes(runs),
        live_fee_changes=_live_fee_changes(context, start, end),
        uses=uses_between(context, start, end),
        coverage=coverage,
        verified_shares=record_share(context, coverage),
        gaps=gaps(context, sources),
    )


def build_digest(week: WeekRecords) -> Digest:
    runs, end, ages = _runs_table([*week.earlier_runs, *week.runs]), week.end, week.ages
    this_week, decided = _within(runs, end), _within(week.acts, end)
    latest = this_week[this_week.status == Status.OK].groupby("source").tail(1)
    return Digest(
        weeks=[_week(runs, week, end - WEEK * back) for back in reversed(range(TREND_WEEKS))],
        sources=len(week.owners),
        troubles=week.troubles,
        busiest=_ranked(this_week.groupby("source")[KINDS].sum().sum(axis="columns"))[:TOP],
        fee_changes=week.fee_changes[:TOP],
        listings=int(latest.listings.sum()),
        needed_nobody=int((latest.listings - latest.asked).sum()),
        reviewers=_ranked(decided[decided.action != Action.UNDO]["by"].value_counts()),
        backlog=sum(each.size for each in ages),
        older_than_a_week=sum(each.old for each in ages),
        oldest_days=max((age_in_days(each.oldest, end) for each in ages), default=0),
        cautions=sum(each.cautions for each in ages),
        owners=_by_owner(ages, week.owners, end),
        live_fee_changes=week.live_fee_changes[:TOP],
        live_fee_change_count=len(week.live_fee_changes),
        approvals=_by_approval(week.uses),
        coverage=total_of(week.coverage, end),
        coverage_as_of=oldest_count(week.coverage, end),
        gaps=week.gaps,
        unwatched=len({row.source for row in week.coverage if not row.is_watched}),
    )


def digest_from_json(data: Any) -> Digest:
    return TypeAdapter(Digest).validate_python(data)


def age_in_days(opened: datetime, end: datetime) -> int:
    return max((end - opened).days, 0)


def _live_fee_changes(context: Context, start: datetime, end: datetime) -> list[LiveFeeChange]:
    """The large ones that the week's decisions put in the catalogue. Cautions come first, and then the largest."""
    live = [
        LiveFeeChange(decision.source, decision.name, decision.by, decision.at, decision.large_fee_change)
        for decision in context.store.decisions.with_large_fee_changes(start, end)
        if decision.large_fee_change
    ]
    return sorted(live, key=lambda one: (not one.change.caution, -one.change.size, one.source, one.name))


def _largest_fee_changes(runs: Iterable[Run]) -> list[tuple[str, FeeChange]]:
    changes = dict.fromkeys((run.source, fee) for run in runs for fee in run.fee_changes)
    return sorted(changes, key=lambda change: (-change[1].size, change[0], change[1].name))


def _by_owner(ages: Sequence[BacklogAge], owners: Mapping[str, str], end: datetime) -> list[OwnerBacklog]:
    owned = defaultdict(list)
    for age in ages:
        owned[owners[age.source]].append(age)
    backlogs = [
        OwnerBacklog(
            owner,
            findings=sum(each.size for each in own),
            cautions=sum(each.cautions for each in own),
            oldest_days=age_in_days(min(each.oldest for each in own), end),
        )
        for owner, own in owned.items()
    ]
    return sorted(backlogs, key=lambda each: (-each.findings, each.owner))


def _by_approval(uses: Sequence[Use]) -> list[ApprovalTotal]:
    alike = defaultdict(list)
    for use in uses:
        alike[use.title, use.by].append(use)
    totals = [
        ApprovalTotal(title, by, sum(use.confirmed for use in own), sum(use.undone for use in own))
        for (title, by), own in alike.items()
    ]
    return sorted(totals, key=lambda total: -total.confirmed)


def _runs_table(runs: Sequence[Run]) -> pd.DataFrame:
    """Each kind's column holds the findings of that kind that the run was the first to see."""
    rows = [
        [run.ended_at, run.source, run.status.value, sum(run.counts.values()), run.asked]
        + [run.opened.get(kind, 0) for kind in KINDS]
        for run in runs
    ]
    return pd.DataFrame(rows, columns=["at", "source", "status", "listings", "asked", *KINDS])


def _within(table: pd.DataFrame, end: datetime) -> pd.DataFrame:
    return table[(table["at"] >= end - WEEK) & (table["at"] < end)]


def _week(runs: pd.DataFrame, records: WeekRecords, end: datetime) -> Week:
    runs, made = _within(runs, end), _within(records.acts, end)
    reversals = int((made.action == Action.UNDO).sum())
    found = {kind: int(runs[kind].sum()) for kind in KINDS}
    bad = int(runs.status.isin([Status.HELD, Status.FAILED]).sum())
    noted = [day for day in records.verified_shares if timedelta() <= end.date() - day < WEEK]
    verified = records.verified_shares[max(noted)] if noted else None
    return Week(end.date(), len(runs), bad, found, len(made) - reversals, reversals, verified)


def _ranked(counts: "pd.Series[int]") -> list[tuple[str, int]]:
    return sorted(
        ((str(name), int(count)) for name, count in counts.items() if count), key=lambda row: (-row[1], row[0])
    )
