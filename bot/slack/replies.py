"""Private answers to one person, through the address that came with their command or click."""

import logging

from slack_sdk import WebClient
from slack_sdk.webhook import WebhookClient

from bot.slack.errors import NO_ANSWER, one_line, reason_of
from bot.slack.views.blocks import Post, fitted, simplified

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 10


def send_to_url(client: WebClient, url: str, post: Post, replace: bool = False) -> bool:
    """False if it did not arrive: the address is good for five uses and half an hour."""
    if not url:
        return False
    webhook = WebhookClient(url, timeout=TIMEOUT_SECONDS, ssl=client.ssl)
    try:
        for text, blocks in (fitted(post), simplified(post)):
            reply = webhook.send(text=text, blocks=blocks, response_type="ephemeral", replace_original=replace)
            if reply.status_code == 200:
                return True
            log.warning("Slack refused a private reply (HTTP %d): %s", reply.status_code, one_line(reply.body))
    except NO_ANSWER as error:
        log.warning("A private reply did not get through: %s", reason_of(error))
    return False
