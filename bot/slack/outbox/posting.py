"""Draws one owed message from the present state, and gets it into Slack.

It is never posted twice: after a try whose outcome is unknown, the poster looks for it first.
"""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError

from bot.slack.errors import BAD_TOKEN, MAY_HAVE_WORKED, SLOW_DOWN, TOO_RICH, code_of, reason_of
from bot.slack.views.approvals import ended_post, uses_post
from bot.slack.views.blocks import Post, fitted, notice, simplified
from bot.slack.views.cards import cards_post
from bot.slack.views.onboarding import sheet_post
from bot.slack.views.reports import digest_post, report_post
from bot.slack.views.runs import losses_post, more_post, pending_post, quiet_post, run_post, sweep_post
from bot.slack.views.text import safe
from bot.workflow.context import Context, digest_of
from bot.workflow.decisions.approvals import ended_approvals, uses_in_runs
from bot.workflow.decisions.review import count_ready_to_write
from bot.workflow.findings.cards import CardRef, load_cards
from bot.workflow.outbox.delivery import Delivery, Message, Topic
from bot.workflow.reports.learning import sheet_report
from bot.workflow.reports.source_changes import report_from_json
from bot.workflow.reports.weekly_figures import digest_from_json

log = logging.getLogger(__name__)

CLOCK_DRIFT_SECONDS = 600
UPLOAD_TRIES = 4
EVENT_TYPE = "intake_message"
UPLOADED = "uploaded"


class Poster:
    def __init__(self, context: Context, client: WebClient) -> None:
        self._context, self._client = context, client
        self._delivery = Delivery(context)
        self._upload_tries: Counter[str] = Counter()

    def edit(self, message: Message) -> None:
        post = render(self._context, message)
        if digest_of(post) != message.sent:
            _simplifying(post, partial(self._update, message))
        self._delivery.shown(message, message.ts, digest_of(post))

    def post(self, message: Message) -> None:
        delivery = self._delivery
        parent = delivery.parent_of(message) if message.parent else None
        thread = parent.ts if parent else None
        if parent and parent.posted_in:
            delivery.posted_in(message, parent.posted_in)
            message = replace(message, channel=parent.posted_in)
        if message.parent and not thread:
            delivery.refused(message, parent.error if parent else "expired")
        elif message.tried_at and (ts := self._look_for(message, thread)):
            delivery.found_in_slack(message, ts)
        else:
            delivery.attempting(message, message.tried_at or time.time())
            try:
                post = self._upload(message, thread) if message.topic is Topic.FILE else render(self._context, message)
                ts = self._send(message, thread, post) if post else UPLOADED
            except SlackApiError as error:
                if code_of(error) in SLOW_DOWN:  # This try certainly left nothing to look for.
                    delivery.attempting(message, message.tried_at)
                    self._upload_tries.pop(message.id, None)
                raise
            delivery.shown(message, ts, digest_of(post))
            self._upload_tries.pop(message.id, None)

    def _update(self, message: Message, post: Post) -> str:
        self._client.chat_update(
            channel=message.posted_in or message.channel,
            ts=message.ts,
            text=post.text,
            blocks=post.blocks,
            parse="none",
        )
        return message.ts

    def _send(self, message: Message, thread: str | None, post: Post) -> str:
        def send(post: Post) -> str:
            channel, ts = post_message(self._client, message.channel, thread, post, message.id)
            if channel != message.channel:
                self._delivery.posted_in(message, channel)
            return ts

        return _simplifying(post, send)

    def _upload(self, message: Message, thread: str | None) -> Post | None:
        """Returns what to say in the workbook's place, if Slack will not take it."""
        name, data = message.about["filename"], self._delivery.file_of(message)
        # Files go to another host than messages do. If that one alone is out of reach, the channel must not wait.
        self._upload_tries[message.id] += 1
        if self._upload_tries[message.id] > UPLOAD_TRIES:
            return _no_workbook("the upload keeps failing", "Ask an admin whether the bot can reach files.slack.com")
        try:
            self._client.files_upload_v2(
                channel=message.channel, thread_ts=thread, file=data, filename=name, title=name
            )
        except SlackApiError as error:
            if code_of(error) in SLOW_DOWN | MAY_HAVE_WORKED | BAD_TOKEN:
                raise
            return _no_workbook(reason_of(error), "Ask an admin to allow file uploads")
        return None

    def _look_for(self, message: Message, thread: str | None) -> str | None:
        for posted in self._recent(message, thread):
            is_ours = (posted.get("metadata") or {}).get("event_payload", {}).get("id") == message.id
            names = [file.get("name") for file in posted.get("files", ())]  # An upload can carry no metadata.
            if is_ours or (message.topic is Topic.FILE and message.about["filename"] in names):
                return str(posted["ts"])
        return None

    def _recent(self, message: Message, thread: str | None) -> Iterator[dict[str, Any]]:
        query: dict[str, Any] = {"channel": message.channel, "include_all_metadata": True, "limit": 200}
        if thread:
            pages = self._client.conversations_replies(ts=thread, **query)
        else:
            oldest = (message.tried_at or 0) - CLOCK_DRIFT_SECONDS
            pages = self._client.conversations_history(oldest=f"{oldest:.6f}", **query)
        for page in pages:
            yield from page["messages"]


def post_message(client: WebClient, channel: str, thread: str | None, post: Post, message_id: str) -> tuple[str, str]:
    """Returns its channel's id and its timestamp.

    The message's own id goes with it unseen, so that it can be found if Slack's reply is lost.
    """
    reply = client.chat_postMessage(
        channel=channel,
        thread_ts=thread,
        text=post.text,
        blocks=post.blocks,
        parse="none",
        unfurl_links=False,
        unfurl_media=False,
        metadata={"event_type": EVENT_TYPE, "event_payload": {"id": message_id}},
    )
    return str(reply["channel"]), str(reply["ts"])


def render(context: Context, message: Message) -> Post:
    about, delivery = message.about, Delivery(context)
    match message.topic:
        case Topic.RUN:
            post = run_post(delivery.run_in(message))
        case Topic.CARDS:
            post = cards_post(load_cards(context, [CardRef(*ref) for ref in about["cards"]]))
        case Topic.MORE:
            post = more_post(about["source"], about["count"])
        case Topic.APPROVED:
            post = uses_post(uses_in_runs(context, about["runs"]))
        case Topic.APPROVALS_ENDED:
            post = ended_post(ended_approvals(context, about["approvals"]))
        case Topic.LOSSES:
            post = losses_post(delivery.losses_in(message))
        case Topic.SWEEP:
            post = sweep_post(delivery.sweep_in(message))
        case Topic.QUIET_RUNS:
            post = quiet_post(date.fromisoformat(about["day"]), delivery.quiet_runs_in(message))
        case Topic.ONBOARDING:
            post = sheet_post(sheet_report(context, message.id), message.asked_by)
        case Topic.DIGEST:
            post = digest_post(digest_from_json(about["digest"]))
        case Topic.REPORT:
            post = report_post(report_from_json(about["report"]))
        case _:
            post = pending_post(count_ready_to_write(context))
    return fitted(post)


def _no_workbook(cause: str, fix: str) -> Post:
    return notice(
        f"Slack would not take the workbook ({safe(cause)}). {fix}, or get it in a terminal with "
        "`intake run SOURCE --xlsx FILE`, or the same option of `intake report` or `intake digest`."
    )


def _simplifying(post: Post, send: Callable[[Post], str]) -> str:
    try:
        return send(post)
    except SlackApiError as error:
        if code_of(error) not in TOO_RICH:
            raise
        log.warning("Slack refused a message (%s), so a simpler one is sent", reason_of(error))
    return send(simplified(post))
