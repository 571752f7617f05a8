"""Bolt middleware: what every listener is given, and the three ways of acknowledging a request.

Middleware runs before Slack is answered, so none of it waits on the database or on Slack. Listeners run on other
threads, and however many of those are busy, Slack still gets its answer in time.
"""

import threading
from collections.abc import Callable
from typing import Any
from uuid import uuid4

from slack_bolt import Ack, BoltContext
from slack_sdk import WebClient

from bot.slack.access import Access
from bot.slack.interaction import Interaction
from bot.slack.views.blocks import working
from bot.workflow.context import Context

RECORDING_SECONDS = 2.0
NOT_RECORDED = "⏳ The database is slow, so that is not recorded yet. If its card does not change, click again."

Next = Callable[[], None]


class _FinalAck(Ack):
    """The first answer stands. Bolt would withdraw one that is not yet sent if the listener then failed."""

    def __setattr__(self, name: str, value: object) -> None:
        if getattr(self, name, None) is None:
            super().__setattr__(name, value)


def provide_interaction(workflow: Context, client: WebClient, access: Access) -> Callable[..., None]:
    """Bolt passes whatever is in its context to any listener or middleware with a parameter of that name."""

    def middleware(context: BoltContext, body: dict[str, Any], next_: Next) -> None:
        context["ack"] = _FinalAck()  # type: ignore[no-untyped-call]
        context["interaction"] = Interaction.of(workflow, client, body, context.ack)
        context["interaction"].groups_of = access.groups.last_known
        context["access"] = access
        next_()

    return middleware


def _ack_at_once(ack: Ack, next_: Next) -> None:
    ack()
    next_()


def _ack_once_recorded(ack: Ack, interaction: Interaction, next_: Next) -> None:
    """The use case acknowledges when it has stored the decision, so no crash loses a click that Slack showed as taken.

    If that takes too long, the person is told so first.
    """

    def give_up_waiting() -> None:
        if ack.response is None:
            interaction.tell(NOT_RECORDED)
            ack()

    timer = threading.Timer(RECORDING_SECONDS, give_up_waiting)
    timer.daemon = True
    timer.start()
    next_()


def _ack_and_show_working(ack: Ack, interaction: Interaction, view: dict[str, Any], next_: Next) -> None:
    """The modal stays open, to show the outcome."""
    interaction.view_id, interaction.awaited_view = view["id"], uuid4().hex
    waiting = working(view["title"]["text"], "Working…") | {"external_id": interaction.awaited_view}
    ack(response_action="update", view=waiting)
    next_()


AT_ONCE = [_ack_at_once]
ONCE_RECORDED = [_ack_once_recorded]
SHOW_WORKING = [_ack_and_show_working]
