"""Each reviewer's next findings."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bot.workflow.context import Context
from bot.workflow.decisions.review import count_ready_to_write
from bot.workflow.findings.cards import Card, cards_for, load_cards, nearest_first, next_in
from matching.model.finding import Finding, FindingKind
from storage.records.findings import FindingFilter, GroupSize


class Queue(NamedTuple):
    source: str
    kind: FindingKind | None
    total: int
    """Snoozed findings included."""
    cards: Sequence[Card]
    open_by_source: Mapping[str, int]
    ready_to_write: int


def queue_for(context: Context, reviewer: str, source: str, kind: FindingKind | None, limit: int) -> Queue:
    scope, backlogs = FindingFilter(source, kind, awake_for=(reviewer, context.now())), context.store.sources.backlogs()
    wanted = [
        (name, one)
        for name, own in backlogs.items()
        for one in own
        if source in ("", name) and kind in (None, one.kind)
    ]
    nearest = {name: one.due for name, one in sorted(wanted, key=lambda pair: -pair[1].due)}
    items: list[GroupSize | Finding] = []
    for name in sorted(nearest, key=lambda name: (nearest[name], name)):
        if len(items) == limit and items[-1].due <= nearest[name]:
            break  # No other source has anything more pressing.
        items = sorted([*items, *next_in(context, scope._replace(source=name), limit)], key=nearest_first)[:limit]
    return Queue(
        source,
        kind,
        total=sum(one.size for _, one in wanted),
        cards=load_cards(context, [ref for ref, _ in cards_for(context, scope, items)]),
        open_by_source={name: sum(one.size for one in own) for name, own in backlogs.items()},
        ready_to_write=count_ready_to_write(context),
    )


def count_open(context: Context, source: str = "") -> int:
    return context.store.findings.count(FindingFilter(source))
