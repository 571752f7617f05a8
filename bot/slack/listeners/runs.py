"""Starting, retrying and cancelling runs."""

from bot.slack.views.text import mention, safe
from bot.slack.visit import Visit
from bot.workflow import requests
from bot.workflow.delivery import Delivery
from bot.workflow.sources import find_source
from matching.runs import Trigger


def run(visit: Visit, name: str) -> None:
    context = visit.context
    if name.lower() not in ("", "all"):
        source = find_source(context, name).id
    elif len(sources := requests.sources_to_sweep(context)) == 1:
        source = sources[0].id
    else:
        return requests.request_sweep(context, visit.asker)
    return point_to_run(visit, requests.request_run(context, source, Trigger.PERSON, visit.asker))


def retry(visit: Visit, run_id: str) -> None:
    point_to_run(visit, requests.retry(visit.context, run_id, visit.asker, accept_drop=False))


def accept_drop(visit: Visit, run_id: str) -> None:
    point_to_run(visit, requests.retry(visit.context, run_id, visit.asker, accept_drop=True))


def cancel_run(visit: Visit, run_id: str) -> None:
    requests.cancel(visit.context, requests.get_run(visit.context, run_id), visit.user)


def cancel(visit: Visit, name: str) -> None:
    source = find_source(visit.context, name).id
    requests.cancel(visit.context, requests.unfinished_run(visit.context, source), visit.user)
    visit.tell(f"Cancelling the run of *{safe(source)}*.")


def point_to_run(visit: Visit, request: requests.Request) -> None:
    """A new run speaks for itself in the channel."""
    if request.is_new:
        return
    run = request.run
    why = f"asked for by {mention(run.by)}" if run.by else "on its schedule"
    text = f"*{safe(run.source)}* is already running: run {run.id}, {why}."
    if (parent := Delivery(visit.context).message_of(run)) and parent.ts:
        address = visit.client.chat_getPermalink(channel=parent.channel, message_ts=parent.ts)["permalink"]
        text += f" <{address}|Follow it here>."
    visit.tell(text)
