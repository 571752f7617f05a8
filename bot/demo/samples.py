"""One of each kind of message, for `intake doctor --post`. They come from a real run of the made-up university."""

import threading
from dataclasses import replace

from bot.demo import university
from bot.demo.university import open_demo
from bot.settings import Settings
from bot.slack.commands import help_post
from bot.slack.doctor import Samples
from bot.slack.outbox.posting import render
from bot.slack.views.blocks import Post
from bot.slack.views.queue import queue_post
from bot.slack.views.reports import history_post, why_post
from bot.slack.views.runs import more_post, pending_post, quiet_post, run_post, sweep_post
from bot.slack.views.sources import sources_post, status_post
from bot.workflow.context import Context
from bot.workflow.decisions.batches import Reviewer
from bot.workflow.decisions.review import decide_group
from bot.workflow.findings.cards import GroupCard
from bot.workflow.outbox.delivery import Delivery, Topic
from bot.workflow.outbox.digests import owe_digest
from bot.workflow.outbox.messages import Asker
from bot.workflow.reports.history import history
from bot.workflow.reports.queue import QueueFilter, Viewer, queue_for
from bot.workflow.reports.runs import run_report, runs_summary
from bot.workflow.reports.status import source_reports, status_report
from bot.workflow.reports.why import why
from bot.workflow.runs.perform import perform
from bot.workflow.runs.requests import get_run, request_run
from matching.model.finding import Action
from storage.records.runs import Run, Status

ASKER = Asker("intake doctor", channel="sample")
COURSE = "MSc Finance"


def make_samples(settings: Settings) -> Samples:
    with open_demo(settings) as (_, context, _):
        run = request_run(context, university.NAME, asker=ASKER).run
        perform(context, run, threading.Event())
        owe_digest(context, ASKER, context.now())
        delivery = Delivery(context)
        owed = delivery.owed(already_posted=False)
        posts = [(message.topic.value, render(context, message)) for message in owed if message.topic is not Topic.FILE]
        posts += _summaries(context, get_run(context, run.id)).items()
        posts += _answers_to_commands(context).items()
        workbook = next(delivery.file_of(message) for message in owed if message.topic is Topic.FILE)
        return Samples(posts, "sample.xlsx", workbook)


def _summaries(context: Context, run: Run) -> dict[str, Post]:
    held = replace(run, status=Status.HELD, counts={}, reasons=("The site listed far fewer courses than usual.",))
    return {
        "held run": run_post(run_report(held)),
        "all sources": sweep_post(runs_summary([run])),
        "scheduled runs": quiet_post(context.today(), runs_summary([run])),
        "more findings": more_post(run.source, 12),
        "pending decisions": pending_post(3),
    }


def _answers_to_commands(context: Context) -> dict[str, Post]:
    queue = queue_for(context, Viewer(ASKER.user), QueueFilter(), limit=20)
    for card in queue.cards:
        if isinstance(card, GroupCard):  # So that the history has something in it.
            decide_group(context, card.roster.id, Action.CONFIRM, Reviewer(ASKER.user))
    return {
        "queue": queue_post(queue._replace(cards=queue.cards[:2])),
        "history": history_post(history(context, "", 3), ""),
        "why": why_post(why(context, COURSE), COURSE),
        "status": status_post(status_report(context)),
        "sources": sources_post(source_reports(context)),
        "help": help_post(),
    }
