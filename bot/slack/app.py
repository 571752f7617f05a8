"""The Bolt app: one line for each button and modal, saying when Slack is acknowledged and who may use it."""

import logging
import os
from concurrent.futures import Executor

from slack_bolt import App
from slack_bolt.authorization import AuthorizeResult
from slack_sdk import WebClient

from bot.slack.access import Access, for_anyone, for_reviewers
from bot.slack.commands import register_commands
from bot.slack.doctor.sample_click import decline_everything_else, register_sample_click
from bot.slack.ids import FIELD, SOURCES, Click, Form
from bot.slack.listeners import approvals, files, menu, queue, repairs, review, runs, several, sources
from bot.slack.listeners.failures import report_failure
from bot.slack.middleware import AT_ONCE, ONCE_RECORDED, SHOW_WORKING, provide_interaction
from bot.workflow.context import Context

LISTENER_THREADS = 128


def build_app(context: Context, client: WebClient, access: Access, listener_threads: Executor) -> App:
    app = _bolt_app(client, access.team, listener_threads)
    app.use(provide_interaction(context, client, access))
    app.error(report_failure)
    register_commands(app)
    _register_buttons(app)
    _register_modals(app)
    register_sample_click(app, client)
    app.event("app_home_opened")(for_anyone(queue.open_home))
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
    app.action(Click.WITHDRAW_APPROVAL.pattern, middleware=AT_ONCE)(for_reviewers(approvals.withdraw))
    app.action(Click.SNOOZE.pattern, middleware=AT_ONCE)(for_reviewers(queue.snooze))
    app.action(Click.OPEN_QUEUE.pattern, middleware=AT_ONCE)(for_anyone(queue.open_queue))
    app.action(Click.FILTER_SOURCE.pattern, middleware=AT_ONCE)(for_anyone(queue.filter_source))
    app.action(Click.FILTER_KIND.pattern, middleware=AT_ONCE)(for_anyone(queue.filter_kind))
    app.action(Click.FILTER_FIELD.pattern, middleware=AT_ONCE)(for_anyone(queue.filter_field))
    app.action(Click.FILTER_CAUTION.pattern, middleware=AT_ONCE)(for_anyone(queue.filter_caution))
    app.action(Click.FILTER_OWNER.pattern, middleware=AT_ONCE)(for_anyone(queue.filter_owner))
    app.options(Click.FILTER_SOURCE.pattern)(for_anyone(queue.search_sources))
    app.action(Click.OPEN_SEVERAL.pattern, middleware=AT_ONCE)(for_reviewers(several.open_list))
    app.action(Click.TICK.pattern, middleware=AT_ONCE)(for_reviewers(several.tick))
    app.action(Click.LIST_SOURCES.pattern, middleware=AT_ONCE)(for_anyone(sources.turn_page))
    app.action(Click.HAND_OVER.pattern, middleware=AT_ONCE)(for_reviewers(sources.open_hand_over))
    app.action(Click.RETRY.pattern, middleware=AT_ONCE)(for_anyone(runs.retry))
    app.action(Click.ACCEPT_DROP.pattern, middleware=AT_ONCE)(for_reviewers(runs.accept_drop))
    app.action(Click.CANCEL_RUN.pattern, middleware=AT_ONCE)(for_reviewers(runs.cancel_run))
    app.action(Click.EDIT_SOURCE.pattern, middleware=AT_ONCE)(for_reviewers(sources.edit))
    app.action(Click.TEST_SOURCE.pattern, middleware=AT_ONCE)(for_reviewers(sources.test))
    app.action(Click.COMPARE_REPAIR.pattern, middleware=AT_ONCE)(for_reviewers(repairs.compare))
    app.action(Click.RESTORE_SOURCE.pattern, middleware=AT_ONCE)(for_reviewers(repairs.restore))


def _register_modals(app: App) -> None:
    app.options(FIELD, matchers=[lambda body: body["block_id"] == SOURCES])(for_reviewers(sources.search))
    app.options(FIELD)(for_reviewers(review.search_aliases))  # Its answer is its acknowledgement.
    app.view(Form.ALIAS, middleware=ONCE_RECORDED)(for_reviewers(review.submit_alias))
    app.view(Form.GROUP, middleware=ONCE_RECORDED)(for_reviewers(review.submit_group))
    app.view(Form.CORRECTION, middleware=ONCE_RECORDED)(for_reviewers(menu.submit_correction))
    app.view(Form.RENAME, middleware=ONCE_RECORDED)(for_reviewers(menu.submit_rename))
    app.view(Form.REASON, middleware=ONCE_RECORDED)(for_reviewers(menu.submit_reason))
    app.view(Form.STOP_TRACKING, middleware=ONCE_RECORDED)(for_reviewers(menu.submit_stop_tracking))
    app.view(Form.APPROVAL, middleware=ONCE_RECORDED)(for_reviewers(approvals.submit))
    app.view(Form.SEVERAL, middleware=ONCE_RECORDED)(for_reviewers(several.submit))
    app.view(Form.HAND_OVER, middleware=SHOW_WORKING)(for_reviewers(sources.hand_over))
    app.view(Form.SOURCE, middleware=SHOW_WORKING)(for_reviewers(sources.save))
    app.view(Form.REPAIR, middleware=SHOW_WORKING)(for_reviewers(repairs.accept))
    app.view(Form.UPLOAD, middleware=SHOW_WORKING)(for_reviewers(files.submit_list))
    app.view(Form.WORKBOOK, middleware=SHOW_WORKING)(for_reviewers(files.submit_workbook))
    app.view(Form.APPLY, middleware=SHOW_WORKING)(for_reviewers(files.apply))
