"""The queue, the App Home and the history: drawn for one person, and again after each of their clicks."""

from collections.abc import Sequence
from typing import Any

from bot.slack.interaction import Interaction, Place
from bot.slack.views.blocks import DIVIDER, Block, Post, section
from bot.slack.views.cards import card_list
from bot.slack.views.queue import ALL_SOURCES, CAUTIONS, ROUTINE, UNFILTERED, home_blocks, queue_post, source_choices
from bot.slack.views.reports import history_post, receipt_blocks
from bot.workflow.decisions import review
from bot.workflow.decisions.batches import Receipt
from bot.workflow.findings.cards import CardRef, load_cards
from bot.workflow.reports.history import history
from bot.workflow.reports.queue import QueueFilter, queue_for
from bot.workflow.reports.status import status_report
from bot.workflow.sources.owners import sources_named
from bot.workflow.sources.stored import NoSuchSource, find_source, is_source
from matching.errors import BadInput
from matching.model.finding import FindingKind

CARDS_IN_QUEUE = 3
CARDS_IN_HOME = 10
ENTRIES_IN_HISTORY = 12


def queue_filter(place: Place) -> QueueFilter:
    kind = FindingKind(place.kind) if place.kind else None
    caution = place.caution == CAUTIONS if place.caution else None
    return QueueFilter(place.name, kind, place.field, caution, place.everything)


def draw(interaction: Interaction, place: Place, notice: Sequence[Block] = (), replace: bool = False) -> None:
    context = interaction.context
    if place.surface == "home":
        queue = queue_for(context, interaction.viewer, queue_filter(place), CARDS_IN_HOME)
        return interaction.publish(place.tag(home_blocks(status_report(context), queue, notice)))
    if place.surface == "queue":
        post = queue_post(queue_for(context, interaction.viewer, queue_filter(place), CARDS_IN_QUEUE))
    elif place.surface == "history":
        post = history_post(history(context, place.name, ENTRIES_IN_HISTORY), place.name)
    else:
        return interaction.tell(Post("Intake Watcher", notice), replace=replace)
    if notice:
        post = Post(post.text, [*notice, DIVIDER, *post.blocks])
    return interaction.tell(post, place, replace)


def report(
    interaction: Interaction,
    receipt: Receipt,
    extra: Sequence[Block] = (),
    is_undo: bool = False,
    has_card: bool = True,
) -> None:
    """A card in a thread shows its own decision. Anywhere else, or if something was skipped, say what happened."""
    place, blocks = interaction.origin.place, [*receipt_blocks(receipt, is_undo), *extra]
    if place.surface != "thread":
        draw(interaction, place, blocks, replace=True)
    elif receipt.skipped or receipt.dependents or not receipt.decided or not has_card:
        outdated = [CardRef("finding", skip.finding) for skip in receipt.skipped if not skip.winner]
        current = card_list(load_cards(interaction.context, outdated)) if len(outdated) == 1 else []
        interaction.tell(Post(blocks[-1]["text"]["text"], [*blocks, *current]))


def snooze(interaction: Interaction, of: str, reference: str) -> None:
    review.snooze(interaction.context, of, reference, interaction.user)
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
