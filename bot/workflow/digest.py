"""The weekly digest: its figures, its workbook, and sending it exactly once."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple
from uuid import uuid4

import orjson
import pandas as pd
from pydantic import TypeAdapter

from bot.workflow.context import Context
from bot.workflow.messages import Asker, owe_file, owe_parent
from bot.workflow.schedule import Schedule
from bot.workflow.status import Trouble, troubles
from matching.records import Outcome
from matching.review import Action, Decision, Kind
from matching.runs import FeeChange, Run, Status
from storage.outbox import Message, Topic
from storage.table import plain
from storage.workbook.tables import tables_workbook

WEEK = timedelta(days=7)
TREND_WEEKS = 8
TOP = 5
KINDS = [kind.value for kind in Kind]
OUTCOMES = [outcome.value for outcome in Outcome]


class Week(NamedTuple):
    day: date
    """The day on which it ended."""
    runs: int
    bad_runs: int
    found: dict[str, int]
    """Findings first seen in the week, by kind."""
    decisions: int
    reversals: int


@dataclass(frozen=True)
class Digest:
    weeks: Sequence[Week]
    """Oldest first. The last is the week that the digest is about."""
    sources: int
    troubles: Sequence[Trouble]
    busiest: Sequence[tuple[str, int]]
    fee_changes: Sequence[tuple[str, FeeChange]]
    listings: int
    matched: int
    """Of `listings`, in each source's last good run of the week."""
    reviewers: Sequence[tuple[str, int]]
    backlog: int
    older_than_a_week: int
    oldest_days: int

    @property
    def title(self) -> str:
        day = self.weeks[-1].day
        return f"Intake digest: the week to {day.day} {day:%B %Y}"


_STORED = TypeAdapter(Digest)


def build_digest(context: Context, end: datetime) -> tuple[Digest, bytes]:
    """The figures for the seven days up to `end`, and the workbook of their detail."""
    store, start = context.store, end - WEEK
    all_runs = store.runs.ended_between(end - WEEK * TREND_WEEKS, end)
    runs = _runs_table(all_runs)
    made = pd.DataFrame(store.decisions.acts_between(end - WEEK * TREND_WEEKS, end), columns=["at", "by", "action"])
    backlog = pd.DataFrame(store.findings.ages(), columns=["source", "kind", "opened_at"])
    backlog["days"] = [max((end - opened).days, 0) for opened in backlog.pop("opened_at")]

    this_week, decided = _within(runs, end), _within(made, end)
    latest = this_week[this_week.status == Status.OK].groupby("source").tail(1)
    found = this_week.groupby("source")[[f"found_{kind}" for kind in KINDS]].sum().sum(axis="columns")
    recent = [run for run in all_runs if run.ended_at and run.ended_at >= start]
    fees = sorted({(run.source, fee) for run in recent for fee in run.fee_changes}, key=lambda f: (-abs(f[1].share), f))
    sources = store.sources.all()
    digest = Digest(
        weeks=[
            _week(runs, made, (end - WEEK * back).astimezone(context.timezone)) for back in reversed(range(TREND_WEEKS))
        ],
        sources=len(sources),
        troubles=troubles(sources, context.now()),
        busiest=_ranked(found)[:TOP],
        fee_changes=fees[:TOP],
        listings=int(latest[OUTCOMES].sum().sum()),
        matched=int(latest[Outcome.MATCHED.value].sum()),
        reviewers=_ranked(decided[decided.action != Action.UNDO]["by"].value_counts()),
        backlog=len(backlog),
        older_than_a_week=int((backlog.days >= WEEK.days).sum()),
        oldest_days=int(max(backlog.days, default=0)),
    )
    return digest, _workbook(context, digest, recent, fees, store.decisions.between(start, end), backlog)


def owe_digest(context: Context, asker: Asker, end: datetime, message_id: str = "") -> None:
    digest, workbook = build_digest(context, end)
    about = {"digest": as_plain_data(digest)}
    message = owe_parent(context, message_id or f"digest:{uuid4().hex}", Topic.DIGEST, about, asker)
    file = context.store.files.put("digest.xlsx", workbook, context.now())
    owe_file(context, message, file, f"digest-{end.astimezone(context.timezone):%Y-%m-%d}.xlsx")


def as_plain_data(digest: Digest) -> Any:
    return orjson.loads(orjson.dumps(plain(digest)))


def digest_in(message: Message) -> Digest:
    return _STORED.validate_python(message.about["digest"])


def owe_digest_if_due(context: Context, schedule: Schedule) -> None:
    """However many turns were missed, one digest goes out. Its id is its due time, so it goes out once."""
    store, now = context.store, context.now()
    last = store.recall("last_digest")
    if last is None:
        store.remember("last_digest", now)
        return
    due = schedule.next_after(last, last, context.timezone)
    while (following := schedule.next_after(due, due, context.timezone)) <= now:
        due = following
    if due <= now and context.channel:
        # A late digest tells of the seven days up to now; one on time, exactly of those since the last.
        end = due if now - due < timedelta(hours=1) else now
        owe_digest(context, Asker("", context.channel), end, f"digest:{due.isoformat()}")
        store.remember("last_digest", due)


def _runs_table(runs: Sequence[Run]) -> pd.DataFrame:
    rows = [
        [run.ended_at, run.source, run.status.value]
        + [run.counts.get(outcome, 0) for outcome in OUTCOMES]
        + [run.opened.get(kind, 0) for kind in KINDS]
        for run in runs
    ]
    return pd.DataFrame(rows, columns=["at", "source", "status", *OUTCOMES, *(f"found_{kind}" for kind in KINDS)])


def _within(table: pd.DataFrame, end: datetime) -> pd.DataFrame:
    return table[(table["at"] >= end - WEEK) & (table["at"] < end)]


def _week(runs: pd.DataFrame, made: pd.DataFrame, end: datetime) -> Week:
    runs, made = _within(runs, end), _within(made, end)
    reversals = int((made.action == Action.UNDO).sum())
    found = {kind: int(runs[f"found_{kind}"].sum()) for kind in KINDS}
    bad = int(runs.status.isin([Status.HELD, Status.FAILED]).sum())
    return Week(end.date(), len(runs), bad, found, len(made) - reversals, reversals)


def _ranked(counts: "pd.Series[int]") -> list[tuple[str, int]]:
    return sorted(
        ((str(name), int(count)) for name, count in counts.items() if count), key=lambda row: (-row[1], row[0])
    )


def _workbook(
    context: Context,
    digest: Digest,
    runs: Sequence[Run],
    fees: Sequence[tuple[str, FeeChange]],
    decisions: Sequence[Decision],
    backlog: pd.DataFrame,
) -> bytes:
    def local(moment: datetime | None) -> datetime | None:
        return moment and moment.astimezone(context.timezone).replace(tzinfo=None, microsecond=0)

    ages = backlog.groupby(["source", "kind"]).days.agg(["size", "max"]).reset_index()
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
                    " ".join(run.reasons),
                ]
                for run in runs
            ],
        ),
        "Fee changes": (
            ["Source", "Course", "Was", "Now", "Change (%)"],
            [[source, fee.name, fee.before, fee.after, round(fee.share * 100, 1)] for source, fee in fees],
        ),
        "Decisions": (
            ["When", "Who", "Source", "Course", "Action", "Result", "State"],
            [[local(d.at), d.by, d.source, d.name, d.choice.action.value, d.summary, d.state.value] for d in decisions],
        ),
        "Backlog": (["Source", "Kind", "Open", "Oldest (days)"], ages.to_numpy().tolist()),
    }
    return tables_workbook(tables)
