"""Comparing and accepting a mended source, and going back to the earlier file."""

from bot.slack.interaction import Interaction
from bot.slack.views.repairs import accepted_modal, repair_modal
from bot.slack.views.source_modals import working
from bot.slack.views.text import safe
from bot.workflow.context import digest_of
from bot.workflow.runs.requests import request_run
from bot.workflow.sources import repairs
from bot.workflow.sources.stored import find_source, restore_source
from matching.errors import IntakeError
from matching.model.run import Trigger


def compare(interaction: Interaction, name: str) -> None:
    interaction.open(working("Mended source", "Loading…"))
    offer = repairs.standing_offer(interaction.context, name)
    interaction.show(repair_modal(name, offer, interaction.remembering(name, repairs.offer_id(offer))))


def accept(interaction: Interaction, name: str, shown: str) -> None:
    repairs.accept(interaction.context, name, shown, interaction.user)
    request = request_run(interaction.context, name, Trigger.PERSON, interaction.asker)
    interaction.show(accepted_modal(name, request.is_new))


def restore(interaction: Interaction, name: str, shown: str) -> None:
    state = find_source(interaction.context, name)
    if digest_of(state.text) != shown:  # A second click would swap the files back.
        raise IntakeError(f"“{name}” has been changed since this was shown. See “/intake sources {name}”.")
    restore_source(interaction.context, state, interaction.user)
    interaction.tell(f"✅ *{safe(name)}* has its earlier file again.")
