"""A reviewer's queue, as a private message and as the App Home."""

from collections.abc import Mapping, Sequence

from bot.slack.ids import Click
from bot.slack.views.blocks import DIVIDER, Block, Post, actions, header, option, section, small
from bot.slack.views.cards import card_list
from bot.slack.views.runs import pending_post
from bot.slack.views.status import status_post
from bot.workflow.findings.queue import Queue
from bot.workflow.sources.status import Health
from bot.workflow.words import counted
from matching.model.finding import FindingKind

EVERYTHING = "*"


def queue_post(queue: Queue, most_sources: int) -> Post:
    text = f"*Your queue*: {counted(queue.total, 'finding')}" + (
        ", cautions and the nearest intakes first" if queue.total else ""
    )
    blocks = [*pending_post(queue.ready_to_write).blocks] if queue.ready_to_write else []
    blocks.append(section(text))
    if queue.open_by_source or queue.source or queue.kind:
        blocks.append(_filters(queue, most_sources))
    cards = card_list(queue.cards, snooze=True)
    return Post(text, [*blocks, *([DIVIDER, *cards] if cards else [small("Nothing is waiting for you here.")])])


def home_blocks(health: Health, queue: Queue, notice: Sequence[Block]) -> list[Block]:
    return [
        header("Intake Watcher"),
        *status_post(health).blocks,
        DIVIDER,
        *notice,
        *queue_post(queue, most_sources=98).blocks,
    ]


def _filters(queue: Queue, most_sources: int) -> Block:
    busiest = sorted(queue.open_by_source, key=lambda name: -queue.open_by_source[name])[:most_sources]
    names = sorted({*busiest, queue.source} - {""})
    return actions(
        _select(Click.FILTER_SOURCE, {EVERYTHING: "All sources"} | {name: name for name in names}, queue.source),
        _select(
            Click.FILTER_KIND,
            {EVERYTHING: "All kinds"} | {kind.value: kind.title() for kind in FindingKind},
            queue.kind,
        ),
    )


def _select(click: Click, labels: Mapping[str, str], chosen: str | None) -> Block:
    options = {value: option(label, value) for value, label in labels.items()}
    select = {"type": "static_select", "action_id": click.value, "options": list(options.values())}
    return select | {"initial_option": options[chosen or EVERYTHING]}
