"""The one way out to a channel: paced, patient with Slack, and never posting twice."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from bot.slack.errors import ADVICE, BAD_TOKEN, MAY_HAVE_WORKED, SLOW_DOWN, TOO_RICH, code_of
from bot.slack.render import render
from bot.slack.replies import send_to_url
from bot.slack.views.blocks import Post, notice, simplified
from bot.slack.views.text import safe
from bot.workflow.context import Context, DatabaseDown, digest_of
from bot.workflow.delivery import Delivery, Lease, LeaseUnavailable, Message, Topic
from matching.errors import IntakeError

log = logging.getLogger(__name__)

SECONDS_BETWEEN_POSTS = 1.0
# chat.update allows about 50 calls a minute. Progress may use half, so that clicks never wait.
SECONDS_BETWEEN_PROGRESS = 2.4
PROGRESS_BURST = 6
POLL_SECONDS = 0.25
LONGEST_WAIT = 30
CLOCK_SLACK = 120
EVENT_TYPE = "intake_message"
UPLOADED = "uploaded"


class Postman:
    """New messages and edits go in separate lanes, so that a slow upload never holds up a card."""

    def __init__(self, context: Context, client: WebClient, pace: float = SECONDS_BETWEEN_POSTS) -> None:
        self._context, self._client, self._pace = context, client, pace
        self._delivery = Delivery(context)
        self._stopped = threading.Event()
        self._not_before: dict[str, float] = {}
        self._failures: Counter[str] = Counter()
        self._progress_clock = 0.0
        self._lanes = [
            threading.Thread(target=self._keep_sending, args=[edits], name="postman", daemon=True)
            for edits in (False, True)
        ]

    def start(self) -> None:
        for lane in self._lanes:
            lane.start()

    def stop(self, grace: float) -> None:
        self._stopped.set()
        self._context.message_owed.set()
        for lane in self._lanes:
            lane.join(grace)

    def _keep_sending(self, edits: bool) -> None:
        while not self._stopped.is_set():
            try:
                with self._delivery.sole_sender("edits" if edits else "posts") as lease:
                    while not self._stopped.is_set():
                        self._send_what_is_ready(edits, lease)
            except (LeaseUnavailable, DatabaseDown):
                self._stopped.wait(1)
            except Exception:
                log.exception("The outbox could not be read")
                self._stopped.wait(5)

    def _send_what_is_ready(self, edits: bool, lease: Lease) -> None:
        # Only the edits' lane listens for the nudge, since that is the one a reviewer is waiting on.
        wake = self._context.message_owed if edits else self._stopped
        if edits:
            wake.clear()
        owed = sorted(self._delivery.owed(edits), key=lambda message: edits and message.topic is not Topic.CARDS)
        if message := next((message for message in owed if self._is_ready(message)), None):
            lease.renew()
            self._attempt(message)
        else:
            wake.wait(POLL_SECONDS if edits or not owed else 0.05)

    def _is_ready(self, message: Message) -> bool:
        now = time.monotonic()
        if (
            message.ts
            and message.topic is not Topic.CARDS
            and self._progress_clock > now + SECONDS_BETWEEN_PROGRESS * PROGRESS_BURST * self._pace
        ):
            return False
        return all(
            self._not_before.get(gate, 0) <= now for gate in ("edits" if message.ts else "posts", _gate(message))
        )

    def _attempt(self, message: Message) -> None:
        gate = _gate(message)
        try:
            self._edit(message) if message.ts else self._post(message)
            self._failures.pop(gate, None)
        except SlackApiError as error:
            self._on_slack_error(message, error)
        except (DatabaseDown, LeaseUnavailable):
            raise
        except IntakeError as error:
            self._refuse(message, str(error))
        except Exception as error:  # No answer, or half of one: Slack may have the message.
            log.warning(
                "Message %s did not get through: %s",
                message.id,
                type(error).__name__,
                exc_info=not isinstance(error, OSError),
            )
            self._back_off(gate)

    def _on_slack_error(self, message: Message, error: SlackApiError) -> None:
        code = code_of(error)
        if code in SLOW_DOWN:
            headers = {name.lower(): value for name, value in error.response.headers.items()}
            self._not_before["edits" if message.ts else "posts"] = time.monotonic() + float(
                headers.get("retry-after", 1)
            )
        elif code in MAY_HAVE_WORKED | BAD_TOKEN:
            log.warning("Slack answered %s to message %s; it will be tried again", code, message.id)
            self._back_off(_gate(message))
        else:
            self._refuse(message, code)

    def _back_off(self, gate: str) -> None:
        self._failures[gate] += 1
        self._not_before[gate] = time.monotonic() + min(2 ** min(self._failures[gate], 10), LONGEST_WAIT) * max(
            self._pace, 0.1
        )

    def _refuse(self, message: Message, code: str) -> None:
        log.error(
            "Message %s for channel %s was refused: %s. %s", message.id, message.channel, code, ADVICE.get(code, "")
        )
        self._delivery.refused(message, code)
        if message.reply_url and not message.ts and not message.error:
            text = f"I cannot post in this conversation ({safe(code)}). {ADVICE.get(code, '')}"
            send_to_url(message.reply_url, notice(f"{text} `/intake queue` works anywhere."))

    def _edit(self, message: Message) -> None:
        post = render(self._context, message)
        if digest_of(post) != message.sent:
            if message.topic is not Topic.CARDS:
                self._progress_clock = (
                    max(self._progress_clock, time.monotonic()) + SECONDS_BETWEEN_PROGRESS * self._pace
                )
            _simplifying(post, partial(self._client.chat_update, channel=message.channel, ts=message.ts))
        self._delivery.shown(message, message.ts, digest_of(post))

    def _post(self, message: Message) -> None:
        delivery = self._delivery
        parent = delivery.parent_of(message) if message.parent else None
        if message.parent and not (parent and parent.ts):
            delivery.refused(message, parent.error if parent else "expired")
            return
        thread = parent.ts if parent else None
        if message.tried_at and (ts := self._look_for(message, thread)):
            delivery.found_in_slack(message, ts)
            return
        delivery.attempting(message, message.tried_at or time.time())
        try:
            post = self._upload(message, thread) if message.topic is Topic.FILE else render(self._context, message)
            ts = self._send(message, thread, post) if post else UPLOADED
        finally:
            self._not_before[message.channel] = time.monotonic() + self._pace
        delivery.shown(message, ts, digest_of(post))

    def _send(self, message: Message, thread: str | None, post: Post) -> str:
        send = partial(
            self._client.chat_postMessage,
            channel=message.channel,
            thread_ts=thread,
            unfurl_links=False,
            unfurl_media=False,
            metadata={"event_type": EVENT_TYPE, "event_payload": {"id": message.id}},
        )
        return str(_simplifying(post, send)["ts"])

    def _upload(self, message: Message, thread: str | None) -> Post | None:
        """Returns what to say in the workbook's place, if Slack will not take it."""
        name = message.about["filename"]
        try:
            self._client.files_upload_v2(
                channel=message.channel,
                thread_ts=thread,
                file=self._delivery.file_of(message),
                filename=name,
                title=name,
            )
        except SlackApiError as error:
            if (code := code_of(error)) in SLOW_DOWN | MAY_HAVE_WORKED | BAD_TOKEN:
                raise
            return notice(
                f"Slack would not take the workbook ({safe(code)}). Ask an admin to allow file uploads, or get it in a "
                "terminal with `intake run SOURCE --xlsx FILE` or `intake digest --xlsx FILE`."
            )
        return None

    def _look_for(self, message: Message, thread: str | None) -> str | None:
        """After an attempt whose outcome is unknown, the message's ts if Slack has it after all."""
        for posted in self._recent(message, thread):
            is_ours = (posted.get("metadata") or {}).get("event_payload", {}).get("id") == message.id
            names = [file.get("name") for file in posted.get("files", ())]
            if is_ours or (message.topic is Topic.FILE and message.about["filename"] in names):
                return str(posted["ts"])
        return None

    def _recent(self, message: Message, thread: str | None) -> Iterator[dict[str, Any]]:
        query: dict[str, Any] = {"channel": message.channel, "include_all_metadata": True, "limit": 200}
        if thread:
            pages = self._client.conversations_replies(ts=thread, **query)
        else:
            pages = self._client.conversations_history(oldest=f"{(message.tried_at or 0) - CLOCK_SLACK:.6f}", **query)
        for page in pages:
            yield from page["messages"]


def _gate(message: Message) -> str:
    """New messages queue behind each other in their channel, which also keeps a thread in order."""
    return message.id if message.ts else message.channel


def _simplifying(post: Post, send: Callable[..., Any]) -> Any:
    try:
        return send(text=post.text, blocks=post.blocks, parse="none")
    except SlackApiError as error:
        if code_of(error) not in TOO_RICH:
            raise
    post = simplified(post)
    return send(text=post.text, blocks=post.blocks, parse="none")
