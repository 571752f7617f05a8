"""Finding one's way about the queue and the App Home."""

from bot.slack.interaction import Interaction, Place
from bot.slack.listeners.surfaces import draw
from bot.slack.views.blocks import section
from bot.slack.views.queue import EVERYTHING
from bot.workflow.decisions import review
from bot.workflow.sources.stored import find_source, is_source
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


def filter_source(interaction: Interaction, source: str) -> None:
    draw(interaction, interaction.origin.place._replace(name="" if source == EVERYTHING else source), replace=True)


def filter_kind(interaction: Interaction, kind: str) -> None:
    draw(interaction, interaction.origin.place._replace(kind="" if kind == EVERYTHING else kind), replace=True)


def show_queue(interaction: Interaction, text: str) -> None:
    """A kind may come before or after the source's name, which may itself start with a word like "New"."""
    words, kind = text.split(), ""
    if not is_source(interaction.context, text):
        for end in (-1, 0):
            if not kind and words and words[end].lower() in list(FindingKind):
                kind = words.pop(end).lower()
    draw(interaction, Place("queue", find_source(interaction.context, " ".join(words)).id if words else "", kind))
