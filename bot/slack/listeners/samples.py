"""The click on a sample. Slack may hand it to the doctor or to a running bot, so both have this listener.

Its outcome is written into the clicked message, which is where the doctor looks for it. No database is involved.
"""

import logging
from typing import Any

from slack_bolt import App, BoltResponse
from slack_bolt.error import BoltUnhandledRequestError
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from bot.slack.client import send_to_url
from bot.slack.errors import NO_ANSWER, reason_of
from bot.slack.ids import Click
from bot.slack.middleware import AT_ONCE
from bot.slack.views.blocks import modal, notice, section
from bot.slack.views.text import safe

log = logging.getLogger(__name__)

# The block ids that mark a clicked sample.
WORKED, FAILED = "sample_worked", "sample_failed"
ONLY_CHECKING = "`intake doctor` is checking the set-up and took that by chance, so nothing was done. Please try again."


def register_sample_click(app: App, client: WebClient) -> None:
    def answer(body: dict[str, Any]) -> None:
        user, problems = body["user"]["id"], []
        thanks = "✅ Your click reached Intake Watcher. It was a sample, so nothing was decided."
        try:
            client.views_open(trigger_id=body["trigger_id"], view=modal("Intake Watcher", [section(thanks)]))
        except (SlackApiError, *NO_ANSWER) as error:
            problems.append(f"Slack would not open a window ({reason_of(error)})")
        if not send_to_url(client, body["response_url"], notice(thanks)):
            problems.append("a private reply did not get through, and the log says why")
        if problems:
            text = f"{user} clicked, but {', and '.join(problems)}."
        else:
            text = f"{user} clicked. A window opened, a private reply arrived, and the message was edited."
        client.chat_update(
            channel=body["channel"]["id"],
            ts=body["container"]["message_ts"],
            text=safe(text, 1000),
            blocks=[section(safe(text, 1000)) | {"block_id": FAILED if problems else WORKED}],
        )

    app.action(Click.SAMPLE.pattern, middleware=AT_ONCE)(answer)


def decline_everything_else(app: App, client: WebClient) -> None:
    """While the doctor is connected, Slack may hand it a request that was meant for a running bot."""

    def decline(error: Exception, body: dict[str, Any]) -> BoltResponse | None:
        if not isinstance(error, BoltUnhandledRequestError):
            log.error("A click could not be answered: %s", reason_of(error))
        elif send_to_url(client, body.get("response_url", ""), notice(ONLY_CHECKING)):
            return BoltResponse(status=200)
        # With no acknowledgement, Slack keeps a modal open and says to try again. It sends an event again by itself.
        return None

    app.error(decline)
