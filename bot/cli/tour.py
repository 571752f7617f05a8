"""The guided tour: a run, its cards, a few decisions, and a second run."""

from pathlib import Path

from bot.cli.running import TerminalRuns
from bot.cli.terminal import say, show
from bot.demo import university
from bot.demo.university import VISITOR, open_demo
from bot.logs import start_logging
from bot.service import Service
from bot.settings import Settings, load_settings
from bot.workflow.context import Context
from bot.workflow.decisions import review
from bot.workflow.findings.cards import Card, FindingCard
from bot.workflow.outbox.messages import Asker
from bot.workflow.reports.queue import QueueFilter, Viewer, queue_for
from bot.workflow.reports.runs import runs_headline
from bot.workflow.runs.requests import request_run
from bot.workflow.words import DONE, counted
from matching.model.finding import Action, FindingKind
from storage.records.decisions import Choice

WORKBOOK = Path("intake-demo.xlsx")
SAMPLE_ANSWERS = {
    FindingKind.MODIFIED: Action.CONFIRM,
    FindingKind.SUGGESTED: Action.CONFIRM,
    FindingKind.DELETED: Action.REJECT,
}


def give_tour() -> None:
    with open_demo(load_settings()) as (settings, context, address):
        say(f"Northfield is a made-up university at {address}. Its catalogue is a throwaway.")
        if settings.bot_token or settings.app_token:
            _in_slack(settings, context)
        else:
            _in_terminal(context)


def _in_slack(settings: Settings, context: Context) -> None:
    start_logging(settings.secrets())
    service = Service(settings, context)
    service.stop_on_signals()
    if settings.channel:
        request_run(context, university.NAME, asker=Asker(VISITOR.id, settings.channel))
    first = (
        "The run is on its way to INTAKE_CHANNEL"
        if settings.channel
        else "Type /intake run in a channel that the bot is in"
    )
    say(f"{first}. Click its buttons, then /intake run again. Ctrl-C ends the demo.")
    service.run()


def _in_terminal(context: Context) -> None:
    cards = _run_and_show(context, "First run", WORKBOOK)
    show("\n── A few sample decisions")
    for card in cards:
        if not isinstance(card, FindingCard):
            review.decide_group(context, card.roster.id, Action.CONFIRM, VISITOR)
            show(f"Confirmed in one click: {card.title}")
        elif action := Action.REJECT if card.finding.caution else SAMPLE_ANSWERS.get(card.finding.kind):
            review.decide(context, Choice(card.finding.id, card.finding.fingerprint, action), VISITOR)
            show(f"{DONE[action]} {card.heading.label.lower()}: {card.finding.result.listing.name}")
    _run_and_show(context, "Second run", None)
    show(f"\nNothing that was answered is asked again. The first run's workbook is {WORKBOOK}.")


def _run_and_show(context: Context, title: str, workbook: Path | None) -> list[Card]:
    show(f"\n── {title}")
    runs = TerminalRuns(context, workbook)
    ended = runs.run_one(university.NAME)
    runs.write_workbook([ended.run])
    queue = queue_for(context, Viewer(VISITOR.id), QueueFilter(), limit=20)
    show(runs_headline([ended.run]))
    show(f"The queue: {counted(queue.total, 'finding')} on {counted(len(queue.cards), 'card')}")
    for card in queue.cards:
        show(
            "\n┌ "
            + "\n│ ".join(_card_lines(card))
            + "\n└ [Confirm] [Reject] "
            + ("[Alias]" if isinstance(card, FindingCard) else "[Review]")
        )
    return list(queue.cards)


def _card_lines(card: Card) -> list[str]:
    if not isinstance(card, FindingCard):
        return [
            f"Group: {card.title}",
            *(f"  {one.result.listing.name}" for one in card.examples),
            *(
                f"  From {each.place} at {each.address}: {each.words}"
                for own in card.citations.values()
                for each in own
            ),
            card.promise,
        ]
    result = card.finding.result
    stored = result.suggestions[0].listing if result.plausible else result.catalogue if result.site else None
    lines = [card.title, f"  in the catalogue: {stored.name}" if stored else ""]
    if card.finding.caution:
        lines.append(f"  Caution: {card.finding.caution}")
    lines.append(f"  {card.fields.describe(result.changes)}")
    lines += [f"  From {each.place} at {each.address}: {each.words}" for each in card.citations]
    return [line for line in (*lines, f"{card.heading.reason}.", card.promise) if line.strip()]
