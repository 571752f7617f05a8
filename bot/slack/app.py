"""The Bolt app. Its listeners only acknowledge and hand over: all work is done on other threads."""

import json
import logging
import re
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple

from slack_bolt import Ack, App
from slack_bolt.authorization import AuthorizeResult
from slack_sdk import WebClient

from bot.slack.access import Access
from bot.slack.commands import COMMANDS, help_post, parse
from bot.slack.ids import FIELD, Click, Form
from bot.slack.interaction import Interaction
from bot.slack.listeners import files, queue, review, runs, sources
from bot.slack.listeners.surfaces import draw
from bot.slack.views.blocks import section
from bot.slack.views.source_modals import working
from bot.slack.views.text import prose
from bot.workflow.context import Context, DatabaseDown
from matching.errors import IntakeError

log = logging.getLogger(__name__)

LISTENER_THREADS = 32
WORKER_THREADS = 128
RECORDING_SECONDS = 2.0
OUTSIDER = "Intake Watcher answers only to people of the workspace that it is installed in."
DATABASE_DOWN = "⚠️ The database cannot be reached. Try again in a minute: a decision never applies twice."
NOT_RECORDED = "⏳ The database is slow, so that is not recorded yet. If its card does not change, click again."
UNEXPECTED = (
    "⚠️ That failed unexpectedly, and the bot's log has the detail. Check `/intake history` before you try again."
)

Body = dict[str, Any]


class Route(NamedTuple):
    handle: Callable[..., None]
    reviewers_only: bool = True
    decides: bool = False
    """Slack is answered once the decision is recorded, or the person told that it is not. So no crash loses one."""
    stays_open: bool = False
    """The modal shows the outcome instead of closing."""


CLICKS = {
    Click.DECIDE: Route(review.decide, decides=True),
    Click.DECIDE_GROUP: Route(review.decide_group, decides=True),
    Click.KEEP_RULE: Route(review.keep_rule, decides=True),
    Click.UNDO: Route(review.undo, decides=True),
    Click.WRITE_PENDING: Route(review.write_pending, decides=True),
    Click.ALIAS: Route(review.open_alias),
    Click.REVIEW_GROUP: Route(review.open_group),
    Click.TURN_PAGE: Route(review.turn_page),
    Click.SNOOZE: Route(queue.snooze),
    Click.OPEN_QUEUE: Route(queue.open_queue, reviewers_only=False),
    Click.FILTER_SOURCE: Route(queue.filter_source, reviewers_only=False),
    Click.FILTER_KIND: Route(queue.filter_kind, reviewers_only=False),
    Click.RETRY: Route(runs.retry, reviewers_only=False),
    Click.ACCEPT_DROP: Route(runs.accept_drop),
    Click.CANCEL_RUN: Route(runs.cancel_run),
    Click.EDIT_SOURCE: Route(sources.edit),
    Click.TEST_SOURCE: Route(sources.test),
}
FORMS = {
    Form.ALIAS: Route(review.submit_alias, decides=True),
    Form.GROUP: Route(review.submit_group, decides=True),
    Form.SOURCE: Route(sources.save, stays_open=True),
    Form.UPLOAD: Route(files.submit_list, stays_open=True),
    Form.WORKBOOK: Route(files.submit_workbook, stays_open=True),
    Form.APPLY: Route(files.apply, stays_open=True),
}
# The "working" view travels in the acknowledgement, and must not arrive after the outcome.
ACK_TRAVEL_SECONDS = 0.3


class SlackApp:
    def __init__(self, context: Context, client: WebClient, access: Access) -> None:
        self._context, self._client, self._access = context, client, access
        self._workers = ThreadPoolExecutor(WORKER_THREADS, "slack-work")
        identity = AuthorizeResult(enterprise_id=None, team_id=access.team, bot_token=client.token)
        self.app = App(
            client=client,
            authorize=lambda: identity,
            request_verification_enabled=False,
            ignoring_self_events_enabled=False,
            listener_executor=ThreadPoolExecutor(LISTENER_THREADS, "slack-listener"),
            logger=logging.getLogger("slack_bolt"),
        )
        self.app.command("/intake")(self._on_command)
        self.app.options(FIELD)(self._on_search)
        self.app.block_action(re.compile(".*"))(self._on_click)
        self.app.view_submission(re.compile(".*"))(self._on_submit)
        self.app.event("app_home_opened")(self._on_home)

    def close(self) -> None:
        self._workers.shutdown(wait=False, cancel_futures=True)

    def _on_command(self, ack: Ack, body: Body) -> None:
        ack()
        name, argument = parse(body.get("text", ""))
        command = COMMANDS.get(name)
        if command is None:
            self._start(body, Route(lambda interaction: interaction.tell(help_post(name)), reviewers_only=False))
        elif command.needs_argument and not argument:
            usage = f"Use it like this: `/intake {name} {command.arguments}`"
            self._start(body, Route(lambda interaction: interaction.tell(usage), reviewers_only=False))
        else:
            self._start(body, Route(command.handle, command.reviewers_only), [argument])

    def _on_click(self, ack: Ack, body: Body) -> None:
        action = body["actions"][0]
        if route := CLICKS.get(action["action_id"].partition(":")[0]):
            chosen = action.get("selected_option")
            self._start(body, route, [chosen["value"]] if chosen else json.loads(action["value"]))
        ack()

    def _on_submit(self, ack: Ack, body: Body) -> None:
        route, view = FORMS[body["view"]["callback_id"]], body["view"]
        if route.stays_open:
            ack(response_action="update", view=working(view["title"]["text"], "Working…"))
            time.sleep(ACK_TRAVEL_SECONDS)
        self._start(body, route, json.loads(view["private_metadata"])[1])
        if not route.stays_open:
            ack()

    def _on_search(self, ack: Ack, body: Body) -> None:
        interaction, options = Interaction.of(self._context, self._client, body), []
        if interaction.team == self._access.team:
            with suppress(IntakeError, DatabaseDown):  # A search has no way to show an error; Save will.
                options = review.search_aliases(interaction)
        ack(options=options)

    def _on_home(self, body: Body) -> None:
        if body["event"].get("tab") == "home":
            self._start(
                {"user": {"id": body["event"]["user"], "team_id": body["team_id"]}}, Route(queue.open_home, False)
            )

    def _start(self, body: Body, route: Route, arguments: Sequence[object] = ()) -> None:
        interaction = Interaction.of(self._context, self._client, body)
        if route.stays_open:
            interaction.view_id = body["view"]["id"]
        self._workers.submit(self._serve, interaction, route, arguments)
        if route.decides and not interaction.may_acknowledge.wait(RECORDING_SECONDS):
            _tell_of(interaction, NOT_RECORDED)

    def _serve(self, interaction: Interaction, route: Route, arguments: Sequence[object]) -> None:
        """Whatever goes wrong, the person hears of it."""
        try:
            problem = self._refusal(interaction, route)
            if not problem:
                route.handle(interaction, *arguments)
        except IntakeError as error:
            problem = f"⚠️ {prose(str(error), 1500)}"
        except DatabaseDown:
            log.warning("%s could not be served: the database cannot be reached", interaction.user)
            problem = DATABASE_DOWN
        except Exception:
            log.exception("%s could not be served", interaction.user)
            problem = UNEXPECTED
        if problem:
            _tell_of(interaction, problem)
        interaction.may_acknowledge.set()

    def _refusal(self, interaction: Interaction, route: Route) -> str:
        if interaction.team != self._access.team:
            return OUTSIDER
        return self._access.refusal(interaction.user) if route.reviewers_only else ""


def _tell_of(interaction: Interaction, problem: str) -> None:
    can_draw = problem not in (OUTSIDER, DATABASE_DOWN, NOT_RECORDED, UNEXPECTED)
    try:
        if can_draw and interaction.origin.place.surface == "home" and not interaction.view_id:
            draw(interaction, interaction.origin.place, [section(problem)])
        else:
            interaction.tell(problem)
    except Exception as error:
        log.error("%s could not be told of a problem: %s", interaction.user, type(error).__name__)
