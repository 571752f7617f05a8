"""The Bolt app: one line for each button and modal, saying when Slack is acknowledged and who may use it.

Whatever goes wrong in a listener, the error handler here tells the person.
"""

import logging
import os
from concurrent.futures import Executor
from contextlib import suppress

from slack_bolt import App, BoltContext, BoltResponse
from slack_bolt.authorization import AuthorizeResult
from slack_bolt.error import BoltUnhandledRequestError
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from bot.slack.access import Access, NotAReviewer, Outsider, for_anyone, for_reviewers
from bot.slack.commands import register_commands
from bot.slack.errors import reason_of
from bot.slack.ids import FIELD, SOURCES, Click, Form
from bot.slack.interaction import Interaction
from bot.slack.listeners import drafts, menu, review, runs, sources, surfaces
from bot.slack.listeners.samples import decline_everything_else, register_sample_click
from bot.slack.middleware import AT_ONCE, ONCE_RECORDED, SHOW_WORKING, provide_interaction
from bot.slack.views.blocks import section
from bot.slack.views.text import prose, safe
from bot.workflow.context import Context, DatabaseDown, DatabaseRefusal, is_outage
from matching.errors import IntakeError

LISTENER_THREADS = 128
log = logging.getLogger(__name__)

TRY_AGAIN = "Try again in a minute: a decision never applies twice."
CHECK_FIRST = "Check `/intake history` before you try again."


def build_app(context: Context, client: WebClient, access: Access, listener_threads: Executor) -> App:
    app = _bolt_app(client, access.team, listener_threads)
    app.use(provide_interaction(context, client, access))
    app.error(_report_failure)
    register_commands(app)
    _register_buttons(app)
    _register_modals(app)
    register_sample_click(app, client)
    app.event("app_home_opened")(for_anyone(surfaces.open_home))
    return app


def build_doctors_app(client: WebClient, team: str) -> App:
    """It has no database, so it can decide nothing."""
    app = _bolt_app(client, team, None)
    register_sample_click(app, client)
    decline_everything_else(app, client)
    return app


def _bolt_app(client: WebClient, team: str, listener_threads: Executor | None) -> App:
    os.environ.pop("SLACK_CLIENT_ID", None)  # With it, Bolt would switch itself to OAuth.
    identity = AuthorizeResult(enterprise_id=None, team_id=team, bot_token=client.token)
    return App(
        client=client,
        authorize=lambda: identity,
        request_verification_enabled=False,
        ignoring_self_events_enabled=False,
        raise_error_for_unhandled_request=True,
        listener_executor=listener_threads,
        logger=logging.getLogger("slack_bolt"),
    )


def _register_buttons(app: App) -> None:
    app.action(Click.DECIDE.pattern, middleware=ONCE_RECORDED)(for_reviewers(review.decide))
    app.action(Click.DECIDE_GROUP.pattern, middleware=ONCE_RECORDED)(for_reviewers(review.decide_group))
    app.action(Click.KEEP_RULE.pattern, middleware=ONCE_RECORDED)(for_reviewers(review.keep_rule))
    app.action(Click.UNDO.pattern, middleware=ONCE_RECORDED)(for_reviewers(review.undo))
    app.action(Click.WRITE_PENDING.pattern, middleware=ONCE_RECORDED)(for_reviewers(review.write_pending))
    app.action(Click.ALIAS.pattern, middleware=AT_ONCE)(for_reviewers(review.open_alias))
    app.action(Click.REVIEW_GROUP.pattern, middleware=AT_ONCE)(for_reviewers(review.open_group))
    app.action(Click.TURN_PAGE.pattern, middleware=AT_ONCE)(for_reviewers(review.turn_page))
    app.action(Click.MENU.pattern, middleware=AT_ONCE)(for_reviewers(menu.choose))
    app.action(Click.WITHDRAW_APPROVAL.pattern, middleware=AT_ONCE)(for_reviewers(menu.withdraw_approval))
    app.action(Click.SNOOZE.pattern, middleware=AT_ONCE)(for_reviewers(surfaces.snooze))
    app.action(Click.OPEN_QUEUE.pattern, middleware=AT_ONCE)(for_anyone(surfaces.open_queue))
    app.action(Click.FILTER_SOURCE.pattern, middleware=AT_ONCE)(for_anyone(surfaces.filter_source))
    app.action(Click.FILTER_KIND.pattern, middleware=AT_ONCE)(for_anyone(surfaces.filter_kind))
    app.action(Click.FILTER_FIELD.pattern, middleware=AT_ONCE)(for_anyone(surfaces.filter_field))
    app.action(Click.FILTER_CAUTION.pattern, middleware=AT_ONCE)(for_anyone(surfaces.filter_caution))
    app.action(Click.FILTER_OWNER.pattern, middleware=AT_ONCE)(for_anyone(surfaces.filter_owner))
    app.options(Click.FILTER_SOURCE.pattern)(for_anyone(surfaces.search_sources))
    app.action(Click.OPEN_SEVERAL.pattern, middleware=AT_ONCE)(for_reviewers(review.open_several))
    app.action(Click.TICK.pattern, middleware=AT_ONCE)(for_reviewers(review.tick))
    app.action(Click.LIST_SOURCES.pattern, middleware=AT_ONCE)(for_anyone(sources.turn_page))
    app.action(Click.HAND_OVER.pattern, middleware=AT_ONCE)(for_reviewers(sources.open_hand_over))
    app.action(Click.RETRY.pattern, middleware=AT_ONCE)(for_anyone(runs.retry))
    app.action(Click.ACCEPT_DROP.pattern, middleware=AT_ONCE)(for_reviewers(runs.accept_drop))
    app.action(Click.CANCEL_RUN.pattern, middleware=AT_ONCE)(for_reviewers(runs.cancel_run))
    app.action(Click.EDIT_SOURCE.pattern, middleware=AT_ONCE)(for_reviewers(sources.edit))
    app.action(Click.TEST_SOURCE.pattern, middleware=AT_ONCE)(for_reviewers(sources.test))
    app.action(Click.COMPARE_REPAIR.pattern, middleware=AT_ONCE)(for_reviewers(sources.compare_repair))
    app.action(Click.FIND_AGAIN.pattern, middleware=AT_ONCE)(for_reviewers(sources.find_again))
    app.action(Click.RESTORE_SOURCE.pattern, middleware=AT_ONCE)(for_reviewers(sources.restore))
    app.action(Click.CHECK_FIELDS.pattern, middleware=AT_ONCE)(for_reviewers(drafts.check_fields))
    app.action(Click.SHOW_DRAFT.pattern, middleware=AT_ONCE)(for_reviewers(drafts.show_question))
    app.action(Click.ANSWER.pattern, middleware=AT_ONCE)(for_reviewers(drafts.answer))
    app.action(Click.UNDO_ANSWER.pattern, middleware=AT_ONCE)(for_reviewers(drafts.undo_answer))
    app.action(Click.ADD_READY.pattern, middleware=AT_ONCE)(for_reviewers(drafts.add_ready))
    app.action(Click.CHECK_DRAFTS.pattern, middleware=AT_ONCE)(for_reviewers(drafts.show_next))


def _register_modals(app: App) -> None:
    app.options(FIELD, matchers=[lambda body: body["block_id"] == SOURCES])(for_reviewers(sources.search))
    app.options(FIELD)(for_reviewers(review.search_aliases))  # Its answer is its acknowledgement.
    app.view(Form.ALIAS, middleware=ONCE_RECORDED)(for_reviewers(review.submit_alias))
    app.view(Form.GROUP, middleware=ONCE_RECORDED)(for_reviewers(review.submit_group))
    app.view(Form.CORRECTION, middleware=ONCE_RECORDED)(for_reviewers(menu.submit_correction))
    app.view(Form.RENAME, middleware=ONCE_RECORDED)(for_reviewers(menu.submit_rename))
    app.view(Form.REASON, middleware=ONCE_RECORDED)(for_reviewers(menu.submit_reason))
    app.view(Form.STOP_TRACKING, middleware=ONCE_RECORDED)(for_reviewers(menu.submit_stop_tracking))
    app.view(Form.APPROVAL, middleware=ONCE_RECORDED)(for_reviewers(menu.submit_approval))
    app.view(Form.SEVERAL, middleware=ONCE_RECORDED)(for_reviewers(review.submit_several))
    app.view(Form.HAND_OVER, middleware=SHOW_WORKING)(for_reviewers(sources.hand_over))
    app.view(Form.SOURCE, middleware=SHOW_WORKING)(for_reviewers(sources.save))
    app.view(Form.REPAIR, middleware=SHOW_WORKING)(for_reviewers(sources.accept_repair))
    app.view(Form.FIELDS, middleware=SHOW_WORKING)(for_reviewers(drafts.submit_fields))
    app.view(Form.SITES, middleware=SHOW_WORKING)(for_reviewers(drafts.submit_sheet))
    app.view(Form.UPLOAD, middleware=SHOW_WORKING)(for_reviewers(runs.submit_list))
    app.view(Form.WORKBOOK, middleware=SHOW_WORKING)(for_reviewers(review.submit_workbook))
    app.view(Form.APPLY, middleware=SHOW_WORKING)(for_reviewers(review.apply_decisions))


def _report_failure(error: Exception, context: BoltContext, response: BoltResponse | None) -> None:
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
            interaction.tell(f"⚠️ {interaction.context.store.why_down()} {TRY_AGAIN}")
        case DatabaseRefusal():
            log.error("%s could not be served", interaction.user, exc_info=error)
            interaction.tell(f"⚠️ {prose(interaction.context.why_failed(error), 1500)}")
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
            return surfaces.draw(interaction, interaction.origin.place, [section(problem)])
    return interaction.tell(problem)
