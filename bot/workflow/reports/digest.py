"""What the digest says. Slack and the terminal lay out whatever sections and charts are listed here."""

from collections.abc import Hashable, Iterable
from datetime import date, datetime

from bot.workflow.context import Context
from bot.workflow.reports.coverage import share_section
from bot.workflow.reports.coverage_figures import RECENT
from bot.workflow.reports.status import health_sections
from bot.workflow.reports.text import Chart, Person, Prose, Section, Strong, Text, Tone
from bot.workflow.reports.weekly_figures import KINDS, Digest, WeekRecords, age_in_days
from bot.workflow.reports.workbook import wall_clock
from bot.workflow.sources.stored import shown
from bot.workflow.words import counted, with_cautions
from matching.model.finding import FeeChange
from matching.model.result import Outcome
from storage.workbook.book import Table, tables_workbook

FEES_IN_BRIEF = 3
PEOPLE_IN_BRIEF = 4
FOOTNOTE = "Up and down are against the week before."


def digest_title(digest: Digest) -> str:
    day = digest.weeks[-1].day
    return f"Intake digest: the week to {day.day} {day:%B %Y}"


def digest_parts(digest: Digest) -> list[Section | Chart]:
    """Those with nothing to say are left out."""
    parts = (
        _verified(digest),
        _verified_by_week(digest),
        _nothing_ran(digest),
        *health_sections(digest.troubles, digest.gaps, digest.sources),
        _unwatched(digest),
        _findings(digest),
        _decisions(digest),
        _backlog(digest),
        _runs(digest),
        _owners(digest),
        _approvals(digest),
        _busiest(digest),
        _largest_fee_changes(digest),
        _live_fee_changes(digest),
        _trend(digest),
    )
    return [part for part in parts if part]


def digest_workbook(context: Context, digest: Digest, week: WeekRecords) -> bytes:
    """The detail behind the figures."""

    def local(moment: datetime | None) -> datetime | None:
        return moment and wall_clock(context, moment)

    outcomes = [outcome.value for outcome in Outcome]
    decisions = context.store.decisions.between(week.start, week.end)
    tables: dict[str, Table] = {
        "Coverage": (
            ["Source", "Field", "Agree", "Differ", "Unread", "Last read"],
            [
                [
                    source,
                    context.fields.label(counts.field),
                    counts.agrees,
                    counts.differs,
                    counts.unread,
                    local(checked_at) or ("Never" if is_watched else "Never: it has no source file"),
                ]
                for source, counts, checked_at, is_watched, _ in week.coverage
            ],
        ),
        "Weeks": (
            ["Week to", "Runs", "Held or failed", *map(str.title, KINDS), "Decisions", "Reversals", "Verified (%)"],
            [
                [w.day, w.runs, w.bad_runs, *w.found.values(), w.decisions, w.reversals, _in_percent(w.verified)]
                for w in digest.weeks
            ],
        ),
        "No recent scrape": (
            ["Source", "Last good scrape", "Cause"],
            [[trouble.source, local(trouble.last_good_at), trouble.reason] for trouble in digest.troubles],
        ),
        "Runs": (
            ["Ended", "Source", "Status", *map(str.title, outcomes), "Findings", "Cause"],
            [
                [
                    local(run.ended_at),
                    run.source,
                    run.status.value,
                    *map(run.counts.get, outcomes),
                    sum(run.opened.values()),
                    shown(" ".join(run.reasons)),
                ]
                for run in week.runs
            ],
        ),
        "Fee changes": (
            ["Source", "Course", "Was", "Now", "Change (%)"],
            [[source, fee.name, *_fee_cells(fee)] for source, fee in week.fee_changes],
        ),
        "Large fee changes live": (
            ["Source", "Course", "Was", "Now", "Change (%)", "Caution", "Who", "When"],
            [
                [source, name, *_fee_cells(fee), fee.caution, by, local(at)]
                for source, name, by, at, fee in week.live_fee_changes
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
                [
                    age.source,
                    age.kind,
                    age.size,
                    age_in_days(age.oldest, week.end),
                    age.cautions,
                    week.owners[age.source],
                ]
                for age in week.ages
            ],
        ),
        "Backlog by owner": (
            ["Owner", "Open", "Cautions", "Oldest (days)"],
            [[each.owner or "Nobody", each.findings, each.cautions, each.oldest_days] for each in digest.owners],
        ),
    }
    return tables_workbook(tables)


def _verified(digest: Digest) -> Section | None:
    if not digest.coverage.size:
        return None
    before = digest.weeks[-2].verified
    if before is None:
        return share_section(digest.coverage, as_of=digest.coverage_as_of)
    points = round((digest.coverage.share - before) * 100, 1)
    move = f"{'up' if points > 0 else 'down'} {abs(points):g} point{'' if abs(points) == 1 else 's'}"
    return share_section(digest.coverage, trend=f" ({move if points else 'no change'})", as_of=digest.coverage_as_of)


def _verified_by_week(digest: Digest) -> Chart | None:
    """A week with no figure is left out, since a bar of nothing would say that nothing was verified."""
    shares = {
        _label(week.day): int(round(week.verified * 100, 1)) for week in digest.weeks if week.verified is not None
    }
    if not shares:
        return None
    return Chart(
        f"Verified in the last {RECENT.days} days, by week",
        [*shares],
        {"% of the catalogue": [*shares.values()]},
        top=100,
    )


def _unwatched(digest: Digest) -> Section | None:
    if not digest.unwatched:
        return None
    heading = Strong(f"Nobody checks {counted(digest.unwatched, 'source')} of the catalogue.")
    return Section([heading, " ", Prose("See `/intake coverage`.")], tone=Tone.WARNING)


def _nothing_ran(digest: Digest) -> Section | None:
    if digest.weeks[-1].runs:
        return None
    advice = Prose("Check the schedules with `/intake sources`.")
    return Section([Strong("Nothing ran in these seven days."), " ", advice], tone=Tone.ALARM)


def _findings(digest: Digest) -> Section:
    before, week = digest.weeks[-2:]
    heading: Text = [Strong(counted(week.findings, "finding")), _versus(week.findings, before.findings)]
    kinds = [f"{count:,} {kind}{_versus(count, before.found[kind])}" for kind, count in week.found.items()]
    return Section(heading, kinds if week.findings else [], is_narrow=True)


def _decisions(digest: Digest) -> Section:
    before, week = digest.weeks[-2:]
    return Section(
        [Strong(counted(week.decisions, "decision")), _versus(week.decisions, before.decisions)],
        lines=[counted(week.reversals, "reversal")] if week.decisions or week.reversals else [],
        items=[[f"{count:,} by ", Person(who)] for who, count in digest.reviewers],
        brief=PEOPLE_IN_BRIEF,
        is_narrow=True,
    )


def _backlog(digest: Digest) -> Section:
    if not digest.backlog:
        return Section(Strong("No backlog"), is_narrow=True)
    lines = [
        f"⚠️ {digest.cautions:,} with a caution" if digest.cautions else "None with a caution",
        f"{digest.older_than_a_week:,} over a week old",
        f"Oldest: {counted(digest.oldest_days, 'day')}",
    ]
    return Section(Strong(f"Backlog: {digest.backlog:,} open"), lines, is_narrow=True)


def _runs(digest: Digest) -> Section | None:
    if not (week := digest.weeks[-1]).runs:
        return None
    lines = [f"{week.bad_runs:,} held or failed"]
    if digest.listings:
        share = digest.needed_nobody * 1000 // digest.listings / 1000  # Rounded down, so that 100% means all.
        lines.append(f"{share:.1%} of {digest.listings:,} listings needed no review")
    return Section(Strong(counted(week.runs, "run")), lines, is_narrow=True)


def _owners(digest: Digest) -> Section | None:
    if not any(each.owner for each in digest.owners):
        return None
    items: list[Text] = [
        [
            Person(each.owner) if each.owner else "Nobody",
            f": {each.findings:,} open{with_cautions(each.cautions)}, oldest {counted(each.oldest_days, 'day')}",
        ]
        for each in digest.owners
    ]
    return Section(Strong("Backlog by owner"), items=items)


def _approvals(digest: Digest) -> Section | None:
    items: list[Text] = [
        [f"{title}, by ", Person(by), f": {confirmed:,} confirmed", f", {undone:,} undone" if undone else ""]
        for title, by, confirmed, undone in digest.approvals
    ]
    return Section(Strong("Standing approvals"), items=items, brief=PEOPLE_IN_BRIEF) if items else None


def _busiest(digest: Digest) -> Section | None:
    sources = " · ".join(f"{source} ({count:,})" for source, count in digest.busiest)
    return Section(Strong("Most findings"), [sources]) if sources else None


def _largest_fee_changes(digest: Digest) -> Section | None:
    items = [_fee_line(source, fee.name, fee) for source, fee in digest.fee_changes]
    return Section(Strong("Largest fee changes"), items=items) if items else None


def _live_fee_changes(digest: Digest) -> Section | None:
    items: list[Text] = [
        [_fee_line(source, name, fee), ", by ", Person(by), f" ⚠️ {fee.caution}" if fee.caution else ""]
        for source, name, by, _, fee in digest.live_fee_changes
    ]
    if not items:
        return None
    count = digest.live_fee_change_count
    heading = Strong(f"Large fee changes now live: {count:,}")
    return Section(heading, items=items, brief=FEES_IN_BRIEF, unlisted=count - len(items))


def _trend(digest: Digest) -> Chart:
    return Chart(
        "Findings and decisions by week",
        [_label(week.day) for week in digest.weeks],
        {"Findings": [week.findings for week in digest.weeks], "Decisions": [week.decisions for week in digest.weeks]},
    )


def _fee_line(source: str, name: str, fee: FeeChange) -> Text:
    move: Text = [Strong(f"{fee.share:+.1%}"), " "] if fee.share else ""
    return [move, f"{name}, {source}: ", f"{fee.before or 'blank'} → {fee.after or 'blank'}"]


def _fee_cells(fee: FeeChange) -> Iterable[Hashable]:
    return fee.before, fee.after, _in_percent(fee.share)


def _in_percent(share: float | None) -> float | None:
    return share and round(share * 100, 1)


def _label(day: date) -> str:
    return f"{day.day} {day:%b}"


def _versus(now: int, before: int) -> str:
    if now == before:
        return " (no change)"
    return f" ({'up' if now > before else 'down'} {abs(now - before):,})"
