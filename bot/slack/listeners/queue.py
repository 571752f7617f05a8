"""Finding one's way about the queue and the App Home."""

from bot.slack.listeners.surfaces import draw
from bot.slack.views.blocks import section
from bot.slack.views.queue import EVERYTHING
from bot.slack.visit import Place, Visit
from bot.workflow import review
from bot.workflow.sources import find_source, is_source
from matching.review import Kind


def snooze(visit: Visit, of: str, reference: str) -> None:
    findings = (
        [member for member, _ in review.get_roster(visit.context, reference).members] if of == "group" else [reference]
    )
    review.snooze(visit.context, findings, visit.user)
    draw(visit, visit.origin.place, [section("💤 Snoozed for a week, in your queue only.")], replace=True)


def open_queue(visit: Visit, source: str) -> None:
    draw(visit, Place("queue", source))


def open_home(visit: Visit) -> None:
    draw(visit, Place("home"))


def filter_source(visit: Visit, source: str) -> None:
    draw(visit, visit.origin.place._replace(name="" if source == EVERYTHING else source), replace=True)


def filter_kind(visit: Visit, kind: str) -> None:
    draw(visit, visit.origin.place._replace(kind="" if kind == EVERYTHING else kind), replace=True)


def show_queue(visit: Visit, text: str) -> None:
    """A kind may come before or after the source's name, which may itself start with a word like "New"."""
    words, kind = text.split(), ""
    if not is_source(visit.context, text):
        for end in (-1, 0):
            if not kind and words and words[end].lower() in list(Kind):
                kind = words.pop(end).lower()
    draw(visit, Place("queue", find_source(visit.context, " ".join(words)).id if words else "", kind))
