"""Private answers to one person, through the address that came with their command or click."""

import logging

from slack_sdk.webhook import WebhookClient

from bot.slack.views.blocks import Post, fitted, simplified

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 10


def send_to_url(url: str, post: Post, replace: bool = False) -> bool:
    """False if it did not arrive: the address is good for five uses and half an hour."""
    client = WebhookClient(url, timeout=TIMEOUT_SECONDS)
    try:
        return any(
            client.send(text=text, blocks=blocks, response_type="ephemeral", replace_original=replace).status_code
            == 200
            for text, blocks in (fitted(post), simplified(post))
        )
    except OSError as error:
        log.warning("A private reply did not get through: %s", type(error).__name__)
        return False
