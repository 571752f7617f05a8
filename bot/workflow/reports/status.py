"""How the sources stand: all of them at a glance, and each by itself."""

from collections.abc import Mapping, Sequence
from datetime import datetime, tzinfo
from typing import NamedTuple

from bot.workflow.context import Context, digest_of
from bot.workflow.reports.text import Person, Prose, Section, Strong, Text, Tone, When, joined
from bot.workflow.sources.status import Gap, Health, Trouble, gaps, health, troubles
from bot.workflow.sources.stored import find_source, shown
from bot.workflow.words import counted
from matching.model.learning import Learnt
from storage.records.sources import SourceState

RUNNING_NAMED = 8


class StatusReport(NamedTuple):
    headline: str
    sections: Sequence[Section]
    activity: Text
    refused_channels: Mapping[str, str]
    """Channel to Slack's reason, where messages have lately been refused."""


class SourceReport(NamedTuple):
    name: str
    every: str
    paused: bool
    next_run_at: datetime | None
    owner: str
    last_status: str
    last_runs: Text
    open_findings: int
    is_in_trouble: bool
    unread: str
    """What its last good run could not read, in words."""
    offer: Learnt | None
    restorable: str
    """If it has an earlier file, a digest of the present one."""

    @property
    def line(self) -> Text:
        parts: list[Text] = [Strong(self.name), self.every or "on request"]
        if self.paused:
            parts.append("paused")
        elif self.next_run_at:
            parts.append(["next ", When(self.next_run_at)])
        if self.unread:
            parts.append(f"unread: {self.unread}")
        if self.owner:
            parts.append(["owner ", Person(self.owner)])
        return joined(" · ", *parts)

    def as_json(self, zone: tzinfo) -> dict[str, object]:
        return {
            "name": self.name,
            "every": self.every or None,
            "paused": self.paused,
            "next_run": self.next_run_at and self.next_run_at.astimezone(zone).isoformat(timespec="minutes"),
            "last_status": self.last_status or None,
            "open_findings": self.open_findings,
            "unread": self.unread or None,
        }


def status_report(context: Context) -> StatusReport:
    now = health(context)
    headline = f"{counted(len(now.troubles), 'source')} with no recent good scrape"
    if now.gaps:
        headline += f", and {len(now.gaps):,} with unread values"
    sections = health_sections(now.troubles, now.gaps, len(now.sources))
    return StatusReport(headline, sections, _activity(now), now.refused_channels)


def source_reports(context: Context) -> list[SourceReport]:
    return [_source_report(context, state) for state in context.store.sources.all()]


def source_report(context: Context, name: str) -> SourceReport:
    return _source_report(context, find_source(context, name))


def health_sections(in_trouble: Sequence[Trouble], with_gaps: Sequence[Gap], sources: int) -> list[Section]:
    if not sources:
        heading = Strong("There are no sources, so nothing is being checked.")
        return [Section([heading, " ", Prose("Add one with `/intake add URL`.")], tone=Tone.WARNING)]
    sections = []
    if in_trouble:
        heading = Strong(f"No recent good scrape: {len(in_trouble):,} of {counted(sources, 'source')}")
        sections.append(Section(heading, items=[_trouble_line(trouble) for trouble in in_trouble], tone=Tone.ALARM))
    if with_gaps:
        heading = Strong(f"Unread values: {len(with_gaps):,} of {counted(sources, 'source')}")
        items: list[Text] = [[Strong(gap.source), f": {gap.unread}", _owned_by(gap.owner)] for gap in with_gaps]
        sections.append(Section(heading, items=items, tone=Tone.WARNING))
    all_well = Section([Strong("Every source has a recent good scrape"), f" ({sources:,} in all)."], tone=Tone.GOOD)
    return sections or [all_well]


def _owned_by(owner: str) -> Text:
    return [" (", Person(owner), ")"] if owner else ""


def _trouble_line(trouble: Trouble) -> Text:
    last: Text = (
        ["last good ", When(trouble.last_good_at, with_time=False)] if trouble.last_good_at else "no good run yet"
    )
    return [Strong(trouble.source), ", ", last, " · ", Prose(trouble.reason), _owned_by(trouble.owner)]


def _activity(now: Health) -> Text:
    parts: list[Text] = [f"{counted(sum(now.open_findings.values()), 'finding')} open"]
    if now.pending:
        parts.append(f"{counted(now.pending, 'decision')} pending")
    if now.running:
        parts.append(["running: ", joined(", ", *(run.source for run in now.running[:RUNNING_NAMED]))])
    if now.waiting:
        parts.append(f"{counted(now.waiting, 'run')} waiting")
    if due := [(state.next_run_at, state.id) for state in now.sources if state.next_run_at and not state.paused]:
        at, source = min(due)
        parts.append([f"next: {source}, ", When(at)])
    return joined(" · ", *parts)


def _source_report(context: Context, state: SourceState) -> SourceReport:
    last_runs: Text = ["Last good scrape ", When(state.last_good_at)] if state.last_good_at else "Never scraped"
    if state.last_reason:
        last_runs = [last_runs, f". Latest run {state.last_status}: ", Prose(shown(state.last_reason))]
    return SourceReport(
        state.id,
        state.every,
        state.paused,
        state.next_run_at,
        state.owner,
        state.last_status or "",
        last_runs,
        open_findings=sum(part.size for part in state.backlog),
        is_in_trouble=bool(troubles(context, [state])),
        unread="".join(gap.unread for gap in gaps(context, [state])),
        offer=state.offer,
        restorable=digest_of(state.text) if state.earlier_text else "",
    )
