"""Sheets that people hand over: a source's latest list, or a workbook of decisions."""

import requests

from bot.slack.ids import FIELD, Form
from bot.slack.interaction import Interaction
from bot.slack.views.blocks import Post
from bot.slack.views.history import receipt_blocks
from bot.slack.views.review_modals import proposal_modal
from bot.slack.views.source_modals import file_modal
from bot.workflow.decisions.from_workbook import apply_workbook, propose
from bot.workflow.runs.requests import request_run
from bot.workflow.sources.stored import find_source
from bot.workflow.sources.uploads import store_upload
from matching.errors import BadInput, IntakeError
from matching.model.run import Trigger

LARGEST_FILE = 100_000_000
TIMEOUT_SECONDS = 60


def ask_for_list(interaction: Interaction, name: str) -> None:
    interaction.open(file_modal(Form.UPLOAD, interaction.remembering(name), name))
    find_source(interaction.context, name)


def ask_for_workbook(interaction: Interaction, _: str) -> None:
    interaction.open(file_modal(Form.WORKBOOK, interaction.remembering()))


def submit_list(interaction: Interaction, name: str) -> None:
    state, sheet = find_source(interaction.context, name), _download(interaction, _attached(interaction))
    request = request_run(
        interaction.context,
        state.id,
        Trigger.PERSON,
        interaction.asker,
        upload=store_upload(interaction.context, state, sheet),
    )
    if not request.is_new:
        raise IntakeError(f"“{state.id}” is running now, so the sheet was not taken. Upload it when that run ends.")
    interaction.tell("✅ The sheet is being reconciled. Its thread will appear in the channel.")


def submit_workbook(interaction: Interaction) -> None:
    file_id = _attached(interaction)
    interaction.show(
        proposal_modal(propose(interaction.context, _download(interaction, file_id)), interaction.remembering(file_id))
    )


def apply(interaction: Interaction, file_id: str) -> None:
    receipt = apply_workbook(interaction.context, _download(interaction, file_id), interaction.reviewer)
    interaction.tell(Post("The workbook was applied.", receipt_blocks(receipt)))


def _attached(interaction: Interaction) -> str:
    return str(interaction.entered()[FIELD]["files"][0]["id"])


def _download(interaction: Interaction, file_id: str) -> bytes:
    file = interaction.client.files_info(file=file_id)["file"]
    if file.get("is_external"):  # Its address is not Slack's, and must not be sent the token.
        raise BadInput("That is a link to a file kept elsewhere. Upload the file itself.")
    if file["size"] > LARGEST_FILE:
        raise BadInput(f"The file is over the limit of {LARGEST_FILE // 10**6} MB. Use the terminal for it.")
    reply = requests.get(
        file["url_private"], headers={"Authorization": f"Bearer {interaction.client.token}"}, timeout=TIMEOUT_SECONDS
    )
    # Without the right to read it, Slack answers with its sign-in page and status 200.
    if not reply.ok or len(reply.content) != file["size"]:
        raise IntakeError("Slack would not hand over the file. Check that the app has the files:read scope.")
    return reply.content
