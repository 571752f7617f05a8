"""Draws the queue, the Home and the history for one person, and again after each of their clicks."""

from collections.abc import Sequence

from bot.slack.interaction import Interaction, Place
from bot.slack.views.blocks import DIVIDER, Block, Post
from bot.slack.views.cards import card_list
from bot.slack.views.history import history_post, receipt_blocks
from bot.slack.views.queue import CAUTIONS, home_blocks, queue_post
from bot.workflow.decisions.batches import Receipt
from bot.workflow.decisions.history import history
from bot.workflow.findings.cards import CardRef, load_cards
from bot.workflow.findings.queue import QueueFilter, queue_for
from bot.workflow.sources.status import health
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
        return interaction.publish(place.tag(home_blocks(health(context), queue, notice)))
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
    undoable: bool = True,
    has_card: bool = True,
) -> None:
    """A card in a thread shows its own decision. Anywhere else, or if something was skipped, say what happened."""
    place, blocks = interaction.origin.place, [*receipt_blocks(receipt, undoable), *extra]
    if place.surface != "thread":
        draw(interaction, place, blocks, replace=True)
    elif receipt.skipped or receipt.dependents or not receipt.decided or not has_card:
        outdated = [CardRef("finding", skip.finding) for skip in receipt.skipped if not skip.winner]
        current = card_list(load_cards(interaction.context, outdated)) if len(outdated) == 1 else []
        interaction.tell(Post(blocks[-1]["text"]["text"], [*blocks, *current]))
