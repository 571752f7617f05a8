"""Finding one's way about the queue and the App Home."""

from typing import Any

from bot.slack.interaction import Interaction, Place
from bot.slack.listeners.surfaces import draw
from bot.slack.views.blocks import section
from bot.slack.views.queue import ALL_SOURCES, CAUTIONS, ROUTINE, UNFILTERED, source_choices
from bot.workflow.decisions import review
from bot.workflow.sources.owners import sources_named
from bot.workflow.sources.stored import NoSuchSource, find_source, is_source
from matching.errors import BadInput
from matching.model.finding import FindingKind


def snooze(interaction: Interaction, of: str, reference: str) -> None:
    findings = (
        [member for member, _ in review.get_roster(interaction.context, reference).members]
        if of == "group"
        else [reference]
    )
    review.snooze(interaction.context, findings, interaction.user)
    draw(interaction, interaction.origin.place, [section("💤 Snoozed for a week, in your queue only.")], replace=True)


def open_queue(interaction: Interaction, source: str) -> None:
    draw(interaction, Place("queue", source))


def open_home(interaction: Interaction) -> None:
    if interaction.body["event"].get("tab") == "home":
        draw(interaction, Place("home"))


def search_sources(interaction: Interaction) -> None:
    found = sources_named(interaction.context, interaction.body.get("value", ""))
    interaction.ack(options=source_choices(found, first=[ALL_SOURCES]))


def filter_source(interaction: Interaction, source: str) -> None:
    _refilter(interaction, "name", source)


def filter_kind(interaction: Interaction, kind: str) -> None:
    _refilter(interaction, "kind", kind)


def filter_field(interaction: Interaction, field: str) -> None:
    _refilter(interaction, "field", field)


def filter_caution(interaction: Interaction, caution: str) -> None:
    _refilter(interaction, "caution", caution)


def filter_owner(interaction: Interaction, everything: bool) -> None:
    _refilter(interaction, "everything", everything)


def show_queue(interaction: Interaction, text: str) -> None:
    """Filters may come before or after the source's name, which may itself start with a word like "New"."""
    context, words, place = interaction.context, text.split(), Place("queue")
    filters: dict[str, dict[str, Any]] = {name.lower(): {"field": name} for name in context.fields.names}
    filters |= {kind.value: {"kind": kind.value} for kind in FindingKind}
    filters |= {CAUTIONS: {"caution": CAUTIONS}, "caution": {"caution": CAUTIONS}, ROUTINE: {"caution": ROUTINE}}
    filters["all"] = {"everything": True}
    for end in (-1, 0):
        while words and words[end].lower() in filters and not is_source(context, " ".join(words)):
            place = place._replace(**filters[words.pop(end).lower()])
    try:
        source = find_source(context, " ".join(words)).id if words else ""
    except NoSuchSource as unknown:
        raise BadInput(f"{unknown} The queue's filters are: {', '.join(filters)}.") from None
    draw(interaction, place._replace(name=source))


def _refilter(interaction: Interaction, part: str, choice: object) -> None:
    change: dict[str, Any] = {part: "" if choice == UNFILTERED else choice}
    draw(interaction, interaction.origin.place._replace(**change), replace=True)
