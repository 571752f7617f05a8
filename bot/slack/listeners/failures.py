"""Bolt's error handler. Whatever goes wrong, the person hears of it."""

import logging
from contextlib import suppress

from slack_bolt import BoltContext, BoltResponse
from slack_bolt.error import BoltUnhandledRequestError
from slack_sdk.errors import SlackApiError

from bot.slack.access import NotAReviewer, Outsider
from bot.slack.errors import reason_of
from bot.slack.interaction import Interaction
from bot.slack.listeners.surfaces import draw
from bot.slack.views.blocks import section
from bot.slack.views.text import prose, safe
from bot.workflow.context import DatabaseDown, DatabaseRefusal, is_outage
from matching.errors import IntakeError

log = logging.getLogger(__name__)

DATABASE_DOWN = "⚠️ The database cannot be reached. Try again in a minute: a decision never applies twice."
CHECK_FIRST = "Check `/intake history` before you try again."


def report_failure(error: Exception, context: BoltContext, response: BoltResponse | None) -> None:
    interaction: Interaction | None = context.get("interaction")
    # With no acknowledgement, Slack itself shows the person that their request failed.
    if interaction is None:
        log.error("A request from Slack could not be read", exc_info=error)
        return
    if isinstance(error, BoltUnhandledRequestError):
        log.warning("A request from %s got no answer: it was too slow, or is of another release", interaction.user)
        return
    if response:
        response.status = 200  # Bolt has made it 500, which it would not send.
    try:
        _tell(interaction, error)
    except Exception:
        log.exception("%s could not be told of a problem", interaction.user)
    if interaction.body.get("type") == "block_suggestion" and response:
        response.headers, response.body = {"content-type": ["application/json"]}, '{"options": []}'


def _tell(interaction: Interaction, error: Exception) -> None:
    match error:
        case Outsider():
            interaction.tell(str(error))
        case NotAReviewer():
            _tell_in_place(interaction, str(error))
        case IntakeError():
            _tell_in_place(interaction, f"⚠️ {prose(str(error), 1500)}")
        case _ if is_outage(error):
            log.warning("%s could not be served: the database cannot be reached", interaction.user)
            interaction.tell(DATABASE_DOWN)
        case DatabaseRefusal():
            log.error("%s could not be served", interaction.user, exc_info=error)
            interaction.tell(f"⚠️ {prose(interaction.context.why_refused(error), 1500)}")
        case SlackApiError():
            log.error("Slack refused a call made for %s: %s", interaction.user, reason_of(error))
            interaction.tell(f"⚠️ Slack refused the bot's request ({safe(reason_of(error), 500)}). {CHECK_FIRST}")
        case _:
            log.error("%s could not be served", interaction.user, exc_info=error)
            interaction.tell(f"⚠️ That failed unexpectedly, and the bot's log has the detail. {CHECK_FIRST}")


def _tell_in_place(interaction: Interaction, problem: str) -> None:
    """On the App Home, the queue stays on show beneath the problem, if it can be drawn."""
    if interaction.origin.place.surface == "home" and not interaction.view_id:
        with suppress(DatabaseDown, IntakeError):
            return draw(interaction, interaction.origin.place, [section(problem)])
    return interaction.tell(problem)
