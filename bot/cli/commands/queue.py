"""`intake queue`: the next cards, with the same filters as in Slack."""

from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.terminal import AsJson, show, show_json, show_table
from bot.workflow.words import counted
from matching.errors import BadInput
from matching.model.finding import FindingKind

if TYPE_CHECKING:
    from bot.workflow.findings.cards import Card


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
    from bot.workflow.findings.queue import QueueFilter, Viewer, queue_for
    from bot.workflow.sources.stored import find_source

    with open_context() as context:
        if field and field not in context.fields:
            raise BadInput(f"There is no field called “{field}”. The fields are {', '.join(context.fields.names)}.")
        name = find_source(context, source).id if source else ""
        found = queue_for(context, Viewer(""), QueueFilter(name, kind, field, caution, True, owner), limit)
    cards = [_record(card) for card in found.cards]
    if as_json:
        return show_json({"findings": found.total, "cautions": found.cautions, "cards": cards})
    rows = [[str(card[key] or "") for key in ("source", "title", "caution", "confirm")] for card in cards]
    show_table(("Source", "Card", "Caution", "What Confirm does"), rows)
    return show(f"{counted(found.total, 'finding')} open, {found.cautions:,} with a caution.")


def _record(card: "Card") -> dict[str, object]:
    from bot.workflow.findings.cards import FindingCard

    if isinstance(card, FindingCard):
        source, caution, size = card.finding.source, card.finding.caution, 1
        title = f"{card.title}: {card.finding.result.listing.name}"
    else:
        source, caution, size, title = card.roster.source, card.roster.caution, card.open, card.title
    return {"source": source, "title": title, "findings": size, "caution": caution or None, "confirm": card.promise}
