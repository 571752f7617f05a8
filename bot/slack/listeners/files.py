"""Sheets that people hand over: a source's latest list, or a workbook of decisions."""

import requests

from bot.slack.ids import FIELD, Form
from bot.slack.views.blocks import Post
from bot.slack.views.history import receipt_blocks
from bot.slack.views.modals import file_modal, proposal_modal
from bot.slack.visit import Visit
from bot.workflow.applying import apply_workbook, propose
from bot.workflow.requests import request_run
from bot.workflow.sources import find_source
from bot.workflow.uploads import store_upload
from matching.errors import BadInput, IntakeError
from matching.runs import Trigger

LARGEST_FILE = 100_000_000
TIMEOUT_SECONDS = 60


def ask_for_list(visit: Visit, name: str) -> None:
    visit.open(file_modal(Form.UPLOAD, visit.remembering(name), name))
    find_source(visit.context, name)


def ask_for_workbook(visit: Visit, _: str) -> None:
    visit.open(file_modal(Form.WORKBOOK, visit.remembering()))


def submit_list(visit: Visit, name: str) -> None:
    state, sheet = find_source(visit.context, name), _download(visit, _attached(visit))
    request = request_run(
        visit.context, state.id, Trigger.PERSON, visit.asker, upload=store_upload(visit.context, state, sheet)
    )
    if not request.is_new:
        raise IntakeError(f"“{state.id}” is running now, so the sheet was not taken. Upload it when that run ends.")
    visit.tell("✅ The sheet is being reconciled. Its thread will appear in the channel.")


def submit_workbook(visit: Visit) -> None:
    file_id = _attached(visit)
    visit.show(proposal_modal(propose(visit.context, _download(visit, file_id)), visit.remembering(file_id)))


def apply(visit: Visit, file_id: str) -> None:
    receipt = apply_workbook(visit.context, _download(visit, file_id), visit.reviewer)
    visit.tell(Post("The workbook was applied.", receipt_blocks(receipt)))


def _attached(visit: Visit) -> str:
    return str(visit.entered()[FIELD]["files"][0]["id"])


def _download(visit: Visit, file_id: str) -> bytes:
    file = visit.client.files_info(file=file_id)["file"]
    if file.get("is_external"):  # Its address is not Slack's, and must not be sent the token.
        raise BadInput("That is a link to a file kept elsewhere. Upload the file itself.")
    if file["size"] > LARGEST_FILE:
        raise BadInput(f"The file is over the limit of {LARGEST_FILE // 10**6} MB. Use the terminal for it.")
    reply = requests.get(
        file["url_private"], headers={"Authorization": f"Bearer {visit.client.token}"}, timeout=TIMEOUT_SECONDS
    )
    # Without the right to read it, Slack answers with its sign-in page and status 200.
    if not reply.ok or len(reply.content) != file["size"]:
        raise IntakeError("Slack would not hand over the file. Check that the app has the files:read scope.")
    return reply.content
