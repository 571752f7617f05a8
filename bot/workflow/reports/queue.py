"""Each reviewer's next findings: those of their own sources, then those of the sources that nobody owns."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from bot.workflow.context import Context
from bot.workflow.decisions.review import count_ready_to_write
from bot.workflow.findings.cards import Card, FindingCard, cards_for, load_cards, nearest_first, next_in
from bot.workflow.reports.text import Strong, Text
from bot.workflow.sources.owners import is_slack_id
from bot.workflow.words import counted
from matching.model.finding import Finding, FindingKind, FindingState
from storage.records.findings import FindingFilter, GroupSize
from storage.records.sources import Backlog, SourceBacklog


class QueueFilter(NamedTuple):
    source: str = ""
    kind: FindingKind | None = None
    field: str = ""
    """Only changes to this field's value."""
    caution: bool | None = None
    """True for cautions alone, and False for routine findings alone."""
    everything: bool = False
    """Other people's sources are included, and the reviewer's own do not come first."""
    owner: str = ""
    """Only the sources of this owner."""

    @property
    def is_narrowed(self) -> bool:
        return self._replace(everything=False) != QueueFilter()

    def takes(self, part: Backlog) -> bool:
        is_of_field = not self.field or self.field in part.changed
        return is_of_field and self.kind in (None, part.kind) and self.caution in (None, part.has_caution)


class Viewer(NamedTuple):
    id: str
    is_member_of: Callable[[str], bool] = lambda owner: False
    """Whether an owner is a user group that they belong to."""


class Queue(NamedTuple):
    filter: QueueFilter
    cards: Sequence[Card]
    total: int
    """Like the other counts, it includes snoozed findings."""
    cautions: int
    own: int
    routine_singles: int
    elsewhere: int
    """Those that fit the filter, but are left out because someone else owns their source."""
    changed_fields: dict[str, str]
    """The name and label of each field that can be filtered by."""
    ready_to_write: int

    @property
    def headline(self) -> Text:
        title = "The team's queue" if self.filter.everything else "Your queue"
        cautions = f", ⚠️ {self.cautions:,} with a caution" if self.cautions else ""
        return [Strong(title), f": {counted(self.total, 'finding')}{cautions}"]

    def as_json(self) -> dict[str, Any]:
        return {"findings": self.total, "cautions": self.cautions, "cards": list(map(_card_as_json, self.cards))}


def queue_for(context: Context, viewer: Viewer, wanted: QueueFilter, limit: int) -> Queue:
    backlogs, scope = context.store.sources.backlogs(), _scope(context, viewer, wanted)
    shares = _shares(backlogs, viewer, wanted)
    items = _most_pressing(shares, limit, lambda source: next_in(context, scope._replace(source=source), limit))
    shown = _parts([*shares.own, *shares.shared])
    changed = {name for part in _parts(backlogs) for name in part.changed} | {wanted.field}
    return Queue(
        wanted,
        cards=load_cards(context, [ref for ref, _ in cards_for(context, scope, items)]),
        total=sum(part.size for part in shown),
        cautions=sum(part.size for part in shown if part.has_caution),
        own=sum(part.size for part in _parts(shares.own)),
        routine_singles=sum(part.size for part in shown if _is_routine_single(part)),
        elsewhere=sum(part.size for part in _parts(shares.others)),
        changed_fields={name: context.fields.label(name) for name in sorted(changed) if name},
        ready_to_write=count_ready_to_write(context),
    )


def cards_to_tick(context: Context, viewer: Viewer, wanted: QueueFilter, limit: int) -> list[FindingCard]:
    """The queue's next findings that are in no group. A caution or a tie needs a card of its own, so is left out."""
    scope = _scope(context, viewer, wanted)._replace(caution=False, ties=False)

    def singles_of(source: str) -> list[GroupSize | Finding]:
        items = next_in(context, scope._replace(source=source), limit)
        return [item for item in items if isinstance(item, Finding) or item.size == 1]

    shares = _shares(_narrowed(context.store.sources.backlogs(), _is_routine_single), viewer, wanted)
    items = _most_pressing(shares, limit, singles_of)
    cards = load_cards(context, [ref for ref, _ in cards_for(context, scope, items)])
    # A run or a click may have changed a finding since it was chosen.
    return [
        card
        for card in cards
        if isinstance(card, FindingCard) and card.finding.state is FindingState.OPEN and not card.finding.caution
    ]


class _Shares(NamedTuple):
    """The parts of each source's backlog that fit a filter, by whose the source is."""

    own: list[SourceBacklog]
    shared: list[SourceBacklog]
    others: list[SourceBacklog]


def _card_as_json(card: Card) -> dict[str, object]:
    subject, size = (card.finding, 1) if isinstance(card, FindingCard) else (card.roster, card.open)
    return {
        "source": subject.source,
        "title": card.title,
        "findings": size,
        "caution": subject.caution or None,
        "confirm": card.promise,
    }


def _scope(context: Context, viewer: Viewer, wanted: QueueFilter) -> FindingFilter:
    awake_for = (viewer.id, context.now()) if viewer.id else None
    return FindingFilter(kind=wanted.kind, field=wanted.field, caution=wanted.caution, awake_for=awake_for)


def _shares(backlogs: Sequence[SourceBacklog], viewer: Viewer, wanted: QueueFilter) -> _Shares:
    shares = _Shares([], [], [])
    chosen = [each for each in backlogs if wanted.source in ("", each.source) and wanted.owner in ("", each.owner)]
    if wanted.source or wanted.owner or wanted.everything:
        return shares._replace(shared=_narrowed(chosen, wanted.takes))
    # An owner that is only a name, such as "Admissions", has no queue. Those sources must still be in someone's.
    owners = {each.owner for each in chosen if is_slack_id(each.owner)}
    theirs = {owner for owner in owners if owner == viewer.id or viewer.is_member_of(owner)}
    for backlog in _narrowed(chosen, wanted.takes):
        if backlog.owner in theirs:
            shares.own.append(backlog)
        elif backlog.owner in owners:
            shares.others.append(backlog)
        else:
            shares.shared.append(backlog)
    return shares


def _most_pressing(
    shares: _Shares, limit: int, next_of_source: Callable[[str], Sequence[GroupSize | Finding]]
) -> list[GroupSize | Finding]:
    """The backlogs say which sources to look in, so only a few are read however many there are."""
    found: list[GroupSize | Finding] = []
    for backlogs in (shares.own, shares.shared):
        room = limit - len(found)
        items: list[GroupSize | Finding] = []
        for due, source in sorted((min(part.due for part in each.parts), each.source) for each in backlogs):
            if len(items) == room and all(item.due <= due for item in items):
                break  # No other source has anything more pressing.
            items = sorted([*items, *next_of_source(source)], key=nearest_first)[:room]
        found += items
    return found


def _narrowed(backlogs: Iterable[SourceBacklog], takes: Callable[[Backlog], bool]) -> list[SourceBacklog]:
    narrowed = (each._replace(parts=[part for part in each.parts if takes(part)]) for each in backlogs)
    return [each for each in narrowed if each.parts]


def _parts(backlogs: Iterable[SourceBacklog]) -> list[Backlog]:
    return [part for each in backlogs for part in each.parts]


def _is_routine_single(part: Backlog) -> bool:
    return not (part.has_caution or part.is_grouped)
