"""One source's changes over a period, in words and as a workbook.

The workbook may be sent to the university, so it holds no reviewer's name, reason or id.
"""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from bot.workflow.context import Context
from bot.workflow.findings.comparison import SourceReconciliation
from bot.workflow.findings.coverage import SourceCoverage
from bot.workflow.reports.text import Section, Strong, Text, When, joined
from bot.workflow.reports.workbook import wall_clock
from bot.workflow.sources.schedule import read_moment
from bot.workflow.words import counted
from matching.coverage import Check, CheckedValue
from matching.errors import BadInput
from matching.fields.registry import Fields
from matching.model.evidence import LISTED
from matching.model.finding import ListingChange
from storage.records.decisions import Decision
from storage.records.sources import SourceState
from storage.workbook.report import ReportSheet, report_workbook

USUAL_PERIOD = timedelta(days=30)
IN_BRIEF = 8
_QUERIES = {
    Check.DIFFERS: "The website gives something else",
    Check.BLANK: "We could not find this on the website",
    Check.INCONCLUSIVE: "The website does not say this clearly",
    Check.PAGE_FAILED: "We could not open the course's page",
    Check.UNLISTED: "We could not find this course and intake on the website",
}


class Period(NamedTuple):
    start: datetime
    end: datetime


class ChangeLine(NamedTuple):
    at: datetime
    course: str
    intake: str
    what: str
    before: str = ""
    after: str = ""


class ChangeList(NamedTuple):
    counts: Sequence[tuple[str, int]]
    """By what happened, the commonest first."""
    lines: Sequence[ChangeLine]
    """The latest first."""


class SourceChanges(NamedTuple):
    source: str
    period: Period
    in_catalogue: ChangeList
    on_site: ChangeList
    to_confirm: int
    """How many queries the workbook has about values that are not verified."""


def read_period(context: Context, text: str) -> Period:
    """Such as "90d", "2027-01-01" or "2026-09-01 to 2026-12-31". A last day is included."""
    now = context.now()
    first, _, last = re.sub(r"^(since|from|last) ", "", text.strip().lower()).partition(" to ")
    start = read_moment(first, now, context.timezone) if first else now - USUAL_PERIOD
    end = read_moment(last, now, context.timezone) if last else now
    if not (start and end):
        raise BadInput(
            f"“{text[:60]}” is not a period. Try a date such as 2027-01-31, a span such as 90d or 6 months, or "
            "2026-09-01 to 2026-12-31."
        )
    if end < now and re.fullmatch(r"\d{4}-\d\d-\d\d", last.strip()):
        end += timedelta(days=1, milliseconds=-1)
    if start > min(end, now):
        raise BadInput("That period starts in the future." if start > now else "That period ends before it starts.")
    return Period(start, min(end, now))


def report_on(context: Context, state: SourceState, period: Period) -> tuple[SourceChanges, bytes]:
    """The report, and its workbook."""
    store, fields = context.store, context.fields
    decisions = store.decisions.written_between(state.id, *period)
    in_catalogue = _listed([line for decision in decisions for line in _lines_of(decision, fields)])
    on_site = _listed(
        [
            _line(
                each.at,
                ListingChange(each.listing.name, each.listing.intake, each.field, each.before, each.after),
                fields,
            )
            for each in store.observations.between(state.id, *period)
        ]
    )
    queries = _queries(context, state)
    report = SourceChanges(state.id, period, in_catalogue, on_site, len(queries))
    return report, _workbook(context, state, report, queries)


def report_sections(report: SourceChanges) -> list[Section]:
    start, end = (When(moment, with_time=False) for moment in report.period)
    sections = [
        Section([Strong(f"Changes for {report.source}"), ", from ", start, " to ", end]),
        _section("in the catalogue", report.in_catalogue),
        _section("seen on the site", report.on_site),
    ]
    if report.to_confirm:
        advice = " The workbook lists what differs from the site today, or was not found on it."
        sections.append(Section([Strong(f"{counted(report.to_confirm, 'detail')} to confirm."), advice]))
    return sections


def in_brief(report: SourceChanges) -> SourceChanges:
    """With only the lines that a message has room for."""
    in_catalogue, on_site = (
        each._replace(lines=each.lines[:IN_BRIEF]) for each in (report.in_catalogue, report.on_site)
    )
    return report._replace(in_catalogue=in_catalogue, on_site=on_site)


def report_from_json(data: Any) -> SourceChanges:
    return TypeAdapter(SourceChanges).validate_python(data)


def _lines_of(decision: Decision, fields: Fields) -> list[ChangeLine]:
    if decision.changes is None:  # It was made by a release that kept only a summary.
        summary = decision.summary.removesuffix(f" (“{decision.choice.reason}”)")
        return [ChangeLine(decision.at, decision.name, "", "Updated", after=summary)]
    return [_line(decision.at, change, fields) for change in decision.changes]


def _line(at: datetime, change: ListingChange, fields: Fields) -> ChangeLine:
    course, intake, field, before, after = change
    if field == LISTED:
        return ChangeLine(at, course, intake, "Added" if after == "yes" else "Removed")
    what = "changed" if before and after else "given" if after else "no longer found"
    return ChangeLine(at, course, intake, f"{fields.label(field)} {what}", before, after)


def _listed(lines: Sequence[ChangeLine]) -> ChangeList:
    ordered = sorted(lines, key=lambda line: (-line.at.timestamp(), line.course))
    return ChangeList(Counter(line.what for line in ordered).most_common(), ordered)


def _section(where: str, changes: ChangeList) -> Section:
    size = sum(count for _, count in changes.counts)
    if not size:
        return Section(Strong(f"No changes {where}"))
    items: list[Text] = [
        joined(
            " · ",
            When(line.at, with_time=False),
            joined(", ", Strong(line.course), line.intake),
            joined(": ", line.what, joined(" → ", line.before, line.after)),
        )
        for line in changes.lines
    ]
    counts = joined(" · ", *(f"{what}: {count:,}" for what, count in changes.counts))
    return Section(Strong(f"{counted(size, 'change')} {where}"), [counts], items, IN_BRIEF, size - len(items))


def _queries(context: Context, state: SourceState) -> list[tuple[str, ...]]:
    """A field that is read for no course is the team's to set up, and no question for the university."""
    reconciliation = SourceReconciliation(context, state, context.catalogue.documents_of(state.id))
    coverage = SourceCoverage(context, state, reconciliation)
    read = {counts.field for counts in coverage.counts if counts.unread < counts.size}
    asked = (value for value in coverage.values if value.check in _QUERIES and value.field in read)
    return list(dict.fromkeys(_query(value, context.fields) for value in asked))


def _query(value: CheckedValue, fields: Fields) -> tuple[str, ...]:
    """A listing that was not seen at all is one query, however many values it has."""
    listing, is_about_listing = value.listing, value.check in (Check.UNLISTED, Check.PAGE_FAILED)
    detail = ("", "", "") if is_about_listing else (fields.label(value.field), value.stored, value.site)
    return listing.name, listing.intake, _QUERIES[value.check], *detail, listing.link


def _workbook(context: Context, state: SourceState, report: SourceChanges, queries: Sequence[Sequence[str]]) -> bytes:
    def rows(changes: ChangeList) -> list[Sequence[Any]]:
        return [(*line[1:], wall_clock(context, line.at).date()) for line in changes.lines]

    def day(moment: datetime) -> str:
        local = wall_clock(context, moment)
        return f"{local.day} {local:%B %Y}"

    headers = ("Course", "Intake", "Change", "Before", "After", "Date")
    facts = [
        ("Period", f"{day(report.period.start)} to {day(report.period.end)}"),
        ("Website last checked", day(state.last_good_at) if state.last_good_at else "Never"),
    ]
    sheets = [
        ReportSheet(
            "Our catalogue", "What we changed in our listings of your courses.", headers, rows(report.in_catalogue)
        ),
        ReportSheet("Your website", "What we saw change on your website.", headers, rows(report.on_site)),
        ReportSheet(
            "To confirm",
            "Details that we list, and could not confirm on your website. Please tell us what is right.",
            ("Course", "Intake", "Query", "Detail", "We list", "Your website", "Link"),
            queries,
            answer="Your answer",
        ),
    ]
    return report_workbook(f"Course changes: {report.source}", facts, sheets)
