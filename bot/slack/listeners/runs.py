"""Starting, retrying and cancelling runs, and running a source on a sheet that someone hands over."""

from bot.slack.client import download
from bot.slack.ids import Form
from bot.slack.interaction import Interaction
from bot.slack.views.source_modals import file_modal
from bot.slack.views.text import mention, safe
from bot.workflow.outbox.delivery import Delivery
from bot.workflow.runs import requests
from bot.workflow.sources.stored import find_source, store_upload
from matching.errors import IntakeError


def run(interaction: Interaction, name: str) -> None:
    context = interaction.context
    if name.lower() not in ("", "all"):
        source = find_source(context, name).id
    elif len(sources := requests.sources_to_sweep(context)) == 1:
        source = sources[0].id
    else:
        return requests.request_sweep(context, interaction.asker)
    return _point_to_run(interaction, requests.request_run(context, source, asker=interaction.asker))


def retry(interaction: Interaction, run_id: str) -> None:
    _point_to_run(interaction, requests.retry(interaction.context, run_id, interaction.asker, accept_drop=False))


def accept_drop(interaction: Interaction, run_id: str) -> None:
    _point_to_run(interaction, requests.retry(interaction.context, run_id, interaction.asker, accept_drop=True))


def cancel_run(interaction: Interaction, run_id: str) -> None:
    requests.cancel(interaction.context, requests.get_run(interaction.context, run_id), interaction.user)


def cancel(interaction: Interaction, name: str) -> None:
    source = find_source(interaction.context, name).id
    requests.cancel(interaction.context, requests.unfinished_run(interaction.context, source), interaction.user)
    interaction.tell(f"Cancelling the run of *{safe(source)}*.")


def ask_for_list(interaction: Interaction, name: str) -> None:
    interaction.open(file_modal(Form.UPLOAD, interaction.remembering(name), name))
    find_source(interaction.context, name)


def submit_list(interaction: Interaction, name: str) -> None:
    state, sheet = find_source(interaction.context, name), download(interaction.client, interaction.attached())
    upload = store_upload(interaction.context, state, sheet)
    request = requests.request_run(interaction.context, state.id, asker=interaction.asker, upload=upload)
    if not request.is_new:
        raise IntakeError(f"“{state.id}” is running now, so the sheet was not taken. Upload it when that run ends.")
    interaction.tell("✅ The sheet is being reconciled. Its thread will appear in the channel.")


def _point_to_run(interaction: Interaction, request: requests.RunRequest) -> None:
    """A new run speaks for itself in the channel."""
    if request.is_new:
        return
    run = request.run
    why = f"asked for by {mention(run.by)}" if run.by else "on its schedule"
    text = f"*{safe(run.source)}* is already running: run {run.id}, {why}."
    if (parent := Delivery(interaction.context).message_of(run.id)) and parent.ts:
        address = interaction.client.chat_getPermalink(channel=parent.channel, message_ts=parent.ts)["permalink"]
        text += f" <{address}|Follow it here>."
    interaction.tell(text)
