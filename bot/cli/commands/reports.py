"""The commands that show how things stand: queue, why, history, approvals, coverage, report and digest."""

from collections.abc import Sequence
from datetime import tzinfo
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.terminal import (
    AsJson,
    WorkbookFile,
    say,
    show,
    show_json,
    show_parts,
    show_table,
    terminal_user,
    write_file,
)
from bot.workflow.reports.text import Section, When, as_plain
from bot.workflow.words import DONE
from matching.errors import BadInput
from matching.model.finding import FindingKind

if TYPE_CHECKING:
    from bot.workflow.reports.history import HistoryEntry

Words = Annotated[list[str] | None, typer.Argument(metavar="NAME", show_default=False)]


def queue(
    source: Annotated[str, typer.Argument(help="Only this source.", show_default=False)] = "",
    kind: Annotated[FindingKind | None, typer.Option(help="Only findings of this kind.")] = None,
    field: Annotated[str, typer.Option(metavar="NAME", help="Only changes to this field.")] = "",
    caution: Annotated[
        bool | None, typer.Option("--cautions/--routine", help="Only findings with a caution, or only those without.")
    ] = None,
    owner: Annotated[str, typer.Option(metavar="ID", help="Only this owner's sources.")] = "",
    limit: Annotated[int, typer.Option(min=1, max=1000, help="How many cards to show.")] = 30,
    as_json: AsJson = False,
) -> None:
    """List the open cards, with cautions and the nearest intakes first."""
    from bot.wiring import open_context
    from bot.workflow.reports.queue import QueueFilter, Viewer, queue_for
    from bot.workflow.sources.stored import find_source

    with open_context() as context:
        if field and field not in context.fields:
            raise BadInput(f"There is no field called “{field}”. The fields are {', '.join(context.fields.names)}.")
        name = find_source(context, source).id if source else ""
        found = queue_for(context, Viewer(""), QueueFilter(name, kind, field, caution, True, owner), limit)
    if as_json:
        return show_json(found.as_json())
    cards = found.as_json()["cards"]
    rows = [[card[key] or "" for key in ("source", "title", "caution", "confirm")] for card in cards]
    show_table(("Source", "Card", "Caution", "What Confirm does"), rows)
    return show(as_plain(found.headline, context.timezone))


def approvals(
    withdraw: Annotated[str, typer.Option(metavar="ID", help="Withdraw the approval with this id.")] = "",
) -> None:
    """List the kinds of change that reviewers have approved in advance."""
    from bot.wiring import open_context
    from bot.workflow.decisions import approvals as approving

    with open_context() as context:
        if withdraw:
            approving.withdraw(context, withdraw, terminal_user())
            return show("The approval is withdrawn. What it has confirmed stands.")
        standing = approving.standing_approvals(context)
    rows = []
    for listed in standing:
        approval, since = listed.approval, as_plain(When(listed.approval.at, with_time=False), context.timezone)
        rows.append((listed.title, listed.scope, approval.by, since, approval.id))
    show_table(("Confirms", "For", "Approved by", "Since", "Id"), rows)
    return None if rows else say("There are no standing approvals. Reviewers give them on routine cards in Slack.")


def coverage(
    source: Annotated[str, typer.Argument(help="Only this source.", show_default=False)] = "", as_json: AsJson = False
) -> None:
    """Count the catalogue's values that agree with the sites, differ or are unread, worst first."""
    from bot.wiring import open_context
    from bot.workflow.reports.coverage import catalogue_sections, source_sections
    from bot.workflow.reports.coverage_figures import catalogue_coverage, source_coverage

    with open_context() as context:
        rows = source_coverage(context, source) if source else catalogue_coverage(context)
    if as_json:
        show_json([row.as_json() for row in rows])
    elif source:
        show_parts(source_sections(source, rows, context.fields, context.now()), context.timezone)
    else:
        show_parts(catalogue_sections(rows, context.fields, context.now()), context.timezone)


def report(
    source: Annotated[str, typer.Argument(help="The source's name.", show_default=False)],
    since: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SINCE]", help="A date, a span such as 90d, or DATE to DATE. Default: 30 days."),
    ] = None,
    as_json: AsJson = False,
    xlsx: WorkbookFile = None,
) -> None:
    """Print one source's changes over a period. Its workbook can be sent to the university."""
    from bot.wiring import open_context
    from bot.workflow.reports.source_changes import read_period, report_on, report_sections
    from bot.workflow.sources.stored import find_source
    from storage.records.table import plain_json

    with open_context() as context:
        changes, workbook = report_on(
            context, find_source(context, source), read_period(context, " ".join(since or ()))
        )
    if xlsx:
        write_file(xlsx, workbook)
    if as_json:
        show_json(plain_json(changes))
    else:
        show_parts(report_sections(changes), context.timezone)


def digest(as_json: AsJson = False, xlsx: WorkbookFile = None) -> None:
    """Print the digest of the last seven days."""
    from bot.wiring import open_context
    from bot.workflow.reports.digest import FOOTNOTE, digest_parts, digest_title, digest_workbook
    from bot.workflow.reports.weekly_figures import build_digest, read_week
    from storage.records.table import plain_json

    with open_context() as context:
        week = read_week(context, context.now())
        figures = build_digest(week)
        if xlsx:
            write_file(xlsx, digest_workbook(context, figures, week))
    if as_json:
        show_json(plain_json(figures))
    else:
        show_parts([Section(digest_title(figures)), *digest_parts(figures), Section(FOOTNOTE)], context.timezone)


def why(
    name: Annotated[list[str], typer.Argument(metavar="NAME", help="A course name, from either side.")],
    as_json: AsJson = False,
) -> None:
    """Explain how a course matched, or why it did not, and when its values changed on the site."""
    from bot.wiring import open_context
    from bot.workflow.reports import why as explaining

    with open_context() as context:
        answer = explaining.why(context, " ".join(name))
    if as_json:
        show_json(answer.as_json())
    else:
        show_parts(answer.sections(), context.timezone)
        show_entries(answer.decisions, context.timezone)


def history(
    name: Words = None,
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="How many to show.")] = 30,
    as_json: AsJson = False,
) -> None:
    """List the latest decisions and imports: all, a source's or a course's."""
    from bot.wiring import open_context
    from bot.workflow.reports.history import history as latest

    with open_context() as context:
        entries = latest(context, " ".join(name or ()), limit)
    if as_json:
        show_json([entry.as_json() for entry in entries])
    elif entries:
        show_entries(entries, context.timezone)
    else:
        say("There are no such decisions.")


def show_entries(entries: Sequence["HistoryEntry"], zone: tzinfo) -> None:
    rows = (
        (
            as_plain(When(entry.at), zone),
            entry.by,
            entry.source,
            entry.name,
            f"{DONE[entry.action]}: {entry.summary}",
            entry.remark,
            entry.reference if entry.undoable else "",
        )
        for entry in entries
    )
    show_table(("When", "Who", "Source", "Course", "Decision", "State", "Undo with"), rows)
