"""Draws an owed message from the state that it is about, as that is now."""

from datetime import date

from bot.slack.views.approvals import uses_post
from bot.slack.views.blocks import Post, fitted
from bot.slack.views.cards import cards_post
from bot.slack.views.digest import digest_post
from bot.slack.views.runs import more_post, pending_post, quiet_post, run_post, sweep_post
from bot.workflow.context import Context
from bot.workflow.decisions.approvals import uses_in_runs
from bot.workflow.decisions.review import count_ready_to_write
from bot.workflow.digest.sending import digest_in
from bot.workflow.findings.cards import CardRef, load_cards
from bot.workflow.outbox.delivery import Delivery, Message, Topic
from bot.workflow.runs.requests import get_run
from bot.workflow.sources.repairs import offer_after


def render(context: Context, message: Message) -> Post:
    about, delivery = message.about, Delivery(context)
    match message.topic:
        case Topic.RUN:
            run = get_run(context, about["run"])
            post = run_post(run, delivery.owner_of(run), offer_after(context, run))
        case Topic.CARDS:
            post = cards_post(load_cards(context, [CardRef(*ref) for ref in about["cards"]]))
        case Topic.MORE:
            post = more_post(about["source"], about["count"])
        case Topic.APPROVED:
            post = uses_post(uses_in_runs(context, about["runs"]))
        case Topic.SWEEP:
            post = sweep_post(delivery.sweep_runs(message))
        case Topic.QUIET_RUNS:
            post = quiet_post(date.fromisoformat(about["day"]), delivery.quiet_runs(message))
        case Topic.DIGEST:
            post = digest_post(digest_in(message))
        case _:
            post = pending_post(count_ready_to_write(context))
    return fitted(post)
