"""Sheets that people hand over: a source's latest list, or a workbook of decisions."""

from bot.slack.client import download
from bot.slack.ids import FIELD, Form
from bot.slack.interaction import Interaction
from bot.slack.views.blocks import Post
from bot.slack.views.reports import receipt_blocks
from bot.slack.views.review_modals import proposal_modal
from bot.slack.views.source_modals import file_modal
from bot.workflow.decisions.workbook import apply_workbook, propose
from bot.workflow.runs.requests import request_run
from bot.workflow.sources.stored import find_source, store_upload
from matching.errors import IntakeError


def ask_for_list(interaction: Interaction, name: str) -> None:
    interaction.open(file_modal(Form.UPLOAD, interaction.remembering(name), name))
    find_source(interaction.context, name)


def ask_for_workbook(interaction: Interaction, _: str) -> None:
    interaction.open(file_modal(Form.WORKBOOK, interaction.remembering()))


def submit_list(interaction: Interaction, name: str) -> None:
    state, sheet = find_source(interaction.context, name), download(interaction.client, _attached(interaction))
    upload = store_upload(interaction.context, state, sheet)
    request = request_run(interaction.context, state.id, asker=interaction.asker, upload=upload)
    if not request.is_new:
        raise IntakeError(f"“{state.id}” is running now, so the sheet was not taken. Upload it when that run ends.")
    interaction.tell("✅ The sheet is being reconciled. Its thread will appear in the channel.")


def submit_workbook(interaction: Interaction) -> None:
    file_id = _attached(interaction)
    interaction.show(
        proposal_modal(
            propose(interaction.context, download(interaction.client, file_id)), interaction.remembering(file_id)
        )
    )


def apply_decisions(interaction: Interaction, file_id: str) -> None:
    receipt = apply_workbook(interaction.context, download(interaction.client, file_id), interaction.reviewer)
    interaction.tell(Post("The workbook was applied.", receipt_blocks(receipt)))


def _attached(interaction: Interaction) -> str:
    return str(interaction.entered()[FIELD]["files"][0]["id"])
