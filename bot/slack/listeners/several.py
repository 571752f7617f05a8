"""Ticking several findings of the queue, and deciding them in one click."""

from bot.slack.ids import FIELD
from bot.slack.interaction import Interaction
from bot.slack.listeners.surfaces import queue_filter, report
from bot.slack.views.review_modals import ALL_LISTED, MOST_TO_TICK, several_modal, ticks_offered
from bot.slack.views.source_modals import working
from bot.workflow.decisions.ticked import decide_ticked
from bot.workflow.findings.queue import cards_to_tick
from matching.model.finding import Action


def open_list(interaction: Interaction) -> None:
    interaction.open(working("Decide several", "Loading…"))
    wanted = queue_filter(interaction.origin.place)
    cards = cards_to_tick(interaction.context, interaction.viewer, wanted, MOST_TO_TICK)
    interaction.show(several_modal(cards, interaction.remembering()))


def tick(interaction: Interaction) -> None:
    """Slack reports each tick as it is made, and wants an acknowledgement. The submission carries them all again."""


def submit(interaction: Interaction) -> None:
    offered, ticked = ticks_offered(interaction.body["view"]), interaction.ticked()
    ticks = [each for value, each in offered.items() if value in ticked or ALL_LISTED in ticked]
    action = Action(interaction.entered()[FIELD]["selected_option"]["value"])
    report(interaction, decide_ticked(interaction.context, ticks, action, interaction.reviewer))
