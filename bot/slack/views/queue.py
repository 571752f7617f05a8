"""A reviewer's queue, as a private message and as the App Home."""

from collections.abc import Mapping, Sequence
from itertools import islice

from bot.slack.ids import Click
from bot.slack.views.blocks import DIVIDER, Block, Post, actions, button, header, option, section, small
from bot.slack.views.cards import card_list
from bot.slack.views.runs import pending_post
from bot.slack.views.sources import status_post
from bot.slack.views.text import marked_up
from bot.workflow.reports.queue import Queue
from bot.workflow.reports.status import StatusReport
from bot.workflow.sources.owners import SourceOption
from matching.model.finding import FindingKind

UNFILTERED = "*"
CAUTIONS, ROUTINE = "cautions", "routine"
MOST_OPTIONS = 100
ALL_SOURCES = option("All sources", UNFILTERED)


def queue_post(queue: Queue) -> Post:
    text = marked_up(queue.headline)
    blocks = [*pending_post(queue.ready_to_write).blocks] if queue.ready_to_write else []
    blocks.append(section(f"{text}\n{_order(queue)}".strip(), _whose_button(queue)))
    if queue.total or queue.elsewhere or queue.filter.is_narrowed:
        blocks.append(_filters(queue))
    cards = card_list(queue.cards, snooze=True)
    return Post(text, [*blocks, *([DIVIDER, *cards] if cards else [small(_why_empty(queue))])])


def home_blocks(status: StatusReport, queue: Queue, notice: Sequence[Block]) -> list[Block]:
    return [header("Intake Watcher"), *status_post(status).blocks, DIVIDER, *notice, *queue_post(queue).blocks]


def source_choices(sources: Sequence[SourceOption], first: Sequence[Block] = ()) -> list[Block]:
    """The answer to a search. Typing more of a name reaches the sources that do not fit in it."""
    found = (option(name, name, f"{count:,} open") for name, count in sources)
    return [*first, *islice(found, MOST_OPTIONS - len(first))]


def _why_empty(queue: Queue) -> str:
    """The headline counts snoozed findings too, since they are still open."""
    if queue.total:
        return "You have snoozed all that is open here. Each card comes back after a week."
    return "Nothing is waiting for you here."


def _order(queue: Queue) -> str:
    sentences = []
    if 0 < queue.own < queue.total:
        sentences.append(f"First the {queue.own:,} in your sources, then {queue.total - queue.own:,} that nobody owns.")
    elif queue.total:
        sentences.append("Cautions and the nearest intakes come first.")
    if queue.elsewhere:
        sentences.append(f"Other people's sources have {queue.elsewhere:,}.")
    return " ".join(sentences)


def _whose_button(queue: Queue) -> Block | None:
    if queue.filter.source:
        return None
    if queue.filter.everything:
        return button("Show mine", Click.FILTER_OWNER, False)
    return button("Show everything", Click.FILTER_OWNER, True) if queue.elsewhere or queue.own else None


def _filters(queue: Queue) -> Block:
    wanted = queue.filter
    source = {
        "type": "external_select",  # A fixed list could not hold more than 100 sources.
        "action_id": Click.FILTER_SOURCE.value,
        "min_query_length": 0,
        "initial_option": option(wanted.source, wanted.source) if wanted.source else ALL_SOURCES,
    }
    kinds = {kind.value: kind.title() for kind in FindingKind}
    elements = [source, _select(Click.FILTER_KIND, "All kinds", kinds, wanted.kind)]
    if queue.changed_fields:
        elements.append(_select(Click.FILTER_FIELD, "All fields", queue.changed_fields, wanted.field))
    cautions = {CAUTIONS: "Cautions only", ROUTINE: "Routine only"}
    chosen = {True: CAUTIONS, False: ROUTINE, None: ""}[wanted.caution]
    elements.append(_select(Click.FILTER_CAUTION, "Cautions and routine", cautions, chosen))
    if queue.routine_singles > 1:
        elements.append(button("Decide several…", Click.OPEN_SEVERAL))
    return actions(*elements)


def _select(click: Click, unfiltered: str, labels: Mapping[str, str], chosen: str | None) -> Block:
    options = {value: option(label, value) for value, label in {UNFILTERED: unfiltered, **labels}.items()}
    select = {"type": "static_select", "action_id": click.value, "options": list(options.values())}
    return select | {"initial_option": options[chosen or UNFILTERED]}
