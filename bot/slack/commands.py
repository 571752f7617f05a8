"""The words after `/intake`."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple
from xml.sax.saxutils import unescape

from slack_bolt import App

from bot.slack.access import for_anyone, for_reviewers
from bot.slack.interaction import Interaction, Place
from bot.slack.listeners import drafts, menu, reports, review, runs, sources
from bot.slack.listeners.surfaces import draw, show_queue
from bot.slack.middleware import AT_ONCE
from bot.slack.views.blocks import Post, section
from bot.slack.views.reports import why_post
from bot.slack.views.sources import status_post
from bot.slack.views.text import safe
from bot.workflow.outbox.digests import owe_digest
from bot.workflow.reports.status import status_report
from bot.workflow.reports.why import why
from bot.workflow.sources.stored import QUOTES

_WRAPPED_LINK = re.compile(r"<((?:https?|mailto):[^|>]*)(?:\|([^>]*))?>")


class Command(NamedTuple):
    handle: Callable[[Interaction, str], None]
    arguments: str
    help: str
    reviewers_only: bool = False

    @property
    def needs_argument(self) -> bool:
        return self.arguments[:1].isalpha()


def register_commands(app: App) -> None:
    for name, command in COMMANDS.items():
        _register(app, name, command)
    app.command("/intake", middleware=AT_ONCE)(for_anyone(_explain))  # Bolt takes the first listener that matches.


def _register(app: App, name: str, command: Command) -> None:
    def matches(body: dict[str, Any]) -> bool:
        word, argument = parse(body.get("text", ""))
        return word == name and bool(argument or not command.needs_argument)

    def handle(interaction: Interaction) -> None:
        _, argument = parse(interaction.body["text"])
        command.handle(interaction, argument)

    listener = for_reviewers(handle) if command.reviewers_only else for_anyone(handle)
    app.command("/intake", matchers=[matches], middleware=AT_ONCE)(listener)


def _explain(interaction: Interaction) -> None:
    """For an unknown word, or a known one that lacks its argument."""
    word, _ = parse(interaction.body.get("text", ""))
    interaction.tell(f"Use it like this: {_usage(word)}" if word in COMMANDS else help_post(word))


def _usage(name: str) -> str:
    words = f"{name} {COMMANDS[name].arguments}".strip()
    return f"`/intake {words}`"


def parse(text: str) -> tuple[str, str]:
    """The subcommand and the rest, as the person meant them before Slack and their keyboard had a go."""
    word, _, rest = " ".join(text.replace("\0", " ").replace("\u200b", "").split()).partition(" ")
    # Slack makes a link of anything like an address. A source may be named like one, so only `add` wants the link.
    rest = unescape(_WRAPPED_LINK.sub(lambda found: found[1] if word.lower() == "add" else found[2] or found[1], rest))
    return word.lower().strip(QUOTES), _unquoted(rest)


def _unquoted(text: str) -> str:
    is_wrapped = len(text) > 1 and text[0] in QUOTES and text[-1] in QUOTES and not set('"“”') & set(text[1:-1])
    return text[1:-1].strip() if is_wrapped else text


def help_post(unknown: str = "") -> Post:
    lines = []
    for name, command in COMMANDS.items():
        lock = " 🔒" if command.reviewers_only else ""
        lines.append(f"{_usage(name)} {command.help}{lock}")
    opening = f"I don't know “{safe(unknown, 40)}”. Here is what I can do." if unknown else "Here is what I can do."
    return Post(opening, [section("\n".join([opening, *lines, "🔒 is for reviewers only."]))])


COMMANDS = {
    "run": Command(runs.run, "[SOURCE|all]", "scrapes and reconciles now"),
    "status": Command(
        lambda interaction, _: interaction.tell(status_post(status_report(interaction.context))),
        "",
        "shows what is healthy and what is not",
    ),
    "queue": Command(show_queue, "[SOURCE] [FILTERS]", "shows your next findings, as in `queue fee cautions`"),
    "why": Command(
        lambda interaction, name: interaction.tell(why_post(why(interaction.context, name), name)),
        "NAME",
        "explains how a course matched",
    ),
    "history": Command(
        lambda interaction, name: draw(interaction, Place("history", name)), "[NAME]", "lists decisions, with Undo"
    ),
    "approvals": Command(menu.show_approvals, "[SOURCE]", "lists the standing approvals, with Withdraw"),
    "sources": Command(sources.show, "[SOURCE]", "lists the sources, or shows one with its rules"),
    "coverage": Command(reports.coverage, "[SOURCE]", "shows how much of the catalogue is verified, worst first"),
    "report": Command(reports.report, "SOURCE [SINCE]", "posts its changes, with a workbook to send to the university"),
    "digest": Command(
        lambda interaction, _: owe_digest(interaction.context, interaction.asker, interaction.context.now()),
        "",
        "posts the last seven days",
    ),
    "add": Command(
        sources.add,
        "URL [NAME] [= VALUE]",
        "sets up a source from its address, learning from the catalogue",
        reviewers_only=True,
    ),
    "onboard": Command(drafts.ask_for_sheet, "", "sets up a source for each site in a sheet", reviewers_only=True),
    "edit": Command(sources.edit, "SOURCE", "edits and tests a source", reviewers_only=True),
    "handover": Command(
        lambda interaction, _: sources.open_hand_over(interaction), "", "gives sources a new owner", reviewers_only=True
    ),
    "schedule": Command(sources.schedule, "SOURCE WHEN", "as in “Mondays 06:00” or “never”", reviewers_only=True),
    "pause": Command(sources.pause, "SOURCE", "stops its scheduled runs", reviewers_only=True),
    "resume": Command(sources.resume, "SOURCE", "starts them again", reviewers_only=True),
    "cancel": Command(runs.cancel, "SOURCE", "calls off its run", reviewers_only=True),
    "upload": Command(runs.ask_for_list, "SOURCE", "takes a sheet as its latest list", reviewers_only=True),
    "apply": Command(review.ask_for_workbook, "", "takes decisions from a run's workbook", reviewers_only=True),
    "help": Command(lambda interaction, _: interaction.tell(help_post()), "", "shows this"),
}
