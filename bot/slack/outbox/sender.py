"""The one way out to a channel. It empties the outbox, and decides which failures are worth another try."""

import logging
import threading
import time

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from bot.slack.client import send_to_url
from bot.slack.errors import ADVICE, BAD_TOKEN, MAY_HAVE_WORKED, NO_ANSWER, SLOW_DOWN, code_of, reason_of, retry_after
from bot.slack.outbox.pacing import SECONDS_BETWEEN_POSTS, Pacing
from bot.slack.outbox.posting import Poster
from bot.slack.views.blocks import notice
from bot.slack.views.text import safe
from bot.workflow.context import Context, DatabaseDown
from bot.workflow.outbox.delivery import DatabaseFault, Delivery, LeaseUnavailable, Message
from matching.errors import IntakeError

log = logging.getLogger(__name__)

POLL_SECONDS = 0.2


class OutboxSender:
    """New messages and edits go in separate lanes, so that a slow upload never holds up a card."""

    def __init__(self, context: Context, client: WebClient, pace: float = SECONDS_BETWEEN_POSTS) -> None:
        self._context, self._client, self._pace = context, client, pace
        self._delivery, self._poster = Delivery(context), Poster(context, client)
        self._stopped = threading.Event()
        self._lanes = [
            threading.Thread(target=self._keep_sending, args=[edits], name="outbox", daemon=True)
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
        pacing = Pacing(self._pace)
        # Only the edits' lane listens for the nudge, since that is the one a reviewer is waiting on.
        nudge = self._context.message_owed if edits else threading.Event()
        while not self._stopped.is_set():
            try:
                with self._delivery.sole_sender("edits" if edits else "posts") as lease:
                    while not self._stopped.is_set():
                        nudge.clear()
                        if message := pacing.choose(self._delivery.owed(already_posted=edits)):
                            lease.renew()
                            self._attempt(message, pacing)
                        else:
                            nudge.wait(POLL_SECONDS)
            except (LeaseUnavailable, DatabaseDown):
                self._stopped.wait(1)
            except Exception:
                log.exception("The outbox could not be read")
                self._stopped.wait(5)

    def _attempt(self, message: Message, pacing: Pacing) -> None:
        started = time.monotonic()
        try:
            (self._poster.edit if message.ts else self._poster.post)(message)
        except SlackApiError as error:
            code = code_of(error)
            if code in SLOW_DOWN:
                return pacing.pause(retry_after(error) or 1)
            if code in MAY_HAVE_WORKED | BAD_TOKEN:
                return self._try_later(message, pacing, reason_of(error))
            self._give_up(message, reason_of(error), ADVICE.get(code, ""))
        except NO_ANSWER as error:
            return self._try_later(message, pacing, reason_of(error))
        except DatabaseFault:
            raise
        except IntakeError as error:
            self._give_up(message, str(error))
        except Exception:  # A bug. Trying again would only hold up everything behind this message.
            log.exception("Message %s could not be drawn", message.id)
            self._give_up(message, "an unexpected error, which is in the bot's log")
        return pacing.sent(message, time.monotonic() - started)

    def _try_later(self, message: Message, pacing: Pacing, cause: str) -> None:
        log.warning("Message %s did not get through (%s), and will be tried again", message.id, cause)
        pacing.failed(message)

    def _give_up(self, message: Message, cause: str, advice: str = "") -> None:
        log.error("Message %s for channel %s was refused: %s. %s", message.id, message.channel, cause, advice)
        self._delivery.refused(message, cause)
        if message.reply_url and not message.ts and not message.error:
            sentences = (
                f"My message could not be posted ({safe(cause, 500)}).",
                advice,
                "`/intake queue` still works.",
            )
            text = " ".join(filter(None, sentences))
            send_to_url(self._client, message.reply_url, notice(text))
