"""What is said of coverage: of the catalogue, of one source, and of values that a run could not read."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime

from bot.workflow.reports.coverage_figures import (
    RECENT,
    CoverageRow,
    Totals,
    oldest_count,
    rank,
    total_of,
    totals_by_field,
)
from bot.workflow.reports.text import Prose, Section, Strong, Text, Tone, When, joined, progress_bar
from bot.workflow.words import counted
from matching.fields.registry import Fields

SOURCES_IN_BRIEF = 10
FIELDS_OF_A_SOURCE = 2
MOST_FIELDS = 12
SHORT_BAR = 10


def catalogue_sections(rows: Sequence[CoverageRow], fields: Fields, now: datetime) -> list[Section]:
    if not rows:
        return [Section("The catalogue has no values to check.")]
    by_field = {fields.label(name): totals for name, totals in totals_by_field(rows, now).items()}
    by_source = defaultdict(list)
    for row in rows:
        by_source[row.source].append(row)
    ranked = sorted(by_source.values(), key=lambda own: rank(total_of(own, now)))
    worst = [_source_line(own, fields, now) for own in ranked if own[0].is_watched and total_of(own, now).share < 1]
    unwatched = [
        f"{own[0].source}: {counted(total_of(own, now).size, 'value')}" for own in ranked if not own[0].is_watched
    ]
    sections = [share_section(total_of(rows, now), as_of=oldest_count(rows, now)), fields_section(by_field)]
    if worst:
        heading = Strong(f"Not fully verified: {len(worst):,} of {counted(len(ranked), 'source')}, worst first")
        sections.append(Section(heading, items=worst, brief=SOURCES_IN_BRIEF))
    if unwatched:
        heading = Strong(f"Nobody checks {counted(len(unwatched), 'source')} of the catalogue")
        advice = Prose("Add each with `/intake add URL NAME`, or many with `/intake onboard`.")
        sections.append(Section(heading, [advice], unwatched, tone=Tone.WARNING))
    return sections


def source_sections(source: str, rows: Sequence[CoverageRow], fields: Fields, now: datetime) -> list[Section]:
    if not rows:
        return [Section(f"The catalogue has no values of {source} to check.")]
    first = rows[0]
    read: Text = (
        ["Its site was last read on ", When(first.checked_at), "."] if first.checked_at else "It has had no good run."
    )
    share = share_section(total_of(rows, now), first.source)
    return [
        share._replace(
            lines=[*share.lines, read if first.is_watched else "It has no source file, so nobody checks it."]
        ),
        fields_section({fields.label(row.counts.field): row.totals(now) for row in rows}),
    ]


def share_section(
    totals: Totals, whose: str = "the catalogue", trend: str = "", as_of: datetime | None = None
) -> Section:
    heading = Strong(f"{percent(totals.share)} of {whose} was verified in the last {RECENT.days} days")
    counts = joined(" · ", f"{totals.verified:,} of {counted(totals.size, 'value')} verified", _shortfall(totals))
    lines = [progress_bar(totals.verified, totals.size), counts]
    if as_of:
        oldest = When(as_of, with_time=False)
        lines.append(["As of each source's last run (the oldest on ", oldest, "). Later edits by hand may not count."])
    return Section([heading, trend], lines)


def fields_section(by_label: Mapping[str, Totals]) -> Section:
    """The bars come first, so that they line up in any typeface."""
    lines: list[Text] = [
        [
            f"{progress_bar(totals.verified, totals.size, SHORT_BAR)} ",
            joined(" · ", [Strong(label), f" {percent(totals.share)} of {totals.size:,}"], _shortfall(totals)),
        ]
        for label, totals in by_label.items()
    ]
    return Section(Strong("Verified, by field"), lines[:MOST_FIELDS], unlisted=len(lines[MOST_FIELDS:]))


def percent(share: float) -> str:
    return f"{share:.1%}".replace(".0%", "%")


def _shortfall(totals: Totals) -> Text:
    parts = {
        "differs" if totals.differs == 1 else "differ": totals.differs,
        "unread": totals.unread,
        f"over {RECENT.days} days old": totals.stale,
    }
    return joined(", ", *(f"{count:,} {words}" for words, count in parts.items() if count))


def _source_line(rows: Sequence[CoverageRow], fields: Fields, now: datetime) -> Text:
    first, totals = rows[0], total_of(rows, now)
    opening: Text = [f"{percent(totals.share)} ", Strong(first.source)]
    if not first.checked_at:
        return [opening, f" · no good run, so {counted(totals.size, 'value')} unread"]
    if totals.stale:
        return [opening, " · last read on ", When(first.checked_at, with_time=False)]
    short = [(fields.noun(row.counts.field), _shortfall(row.totals(now))) for row in rows]
    worst: list[Text] = [[f"{noun}: ", words] for noun, words in short if words]
    return [opening, " · ", joined(" · ", *worst[:FIELDS_OF_A_SOURCE], "…" if worst[FIELDS_OF_A_SOURCE:] else "")]
