"""Which findings share a card, what each card is called, and the order that cards come in.

`compare` forms its cards from a report and the bot from stored findings, and both take these rules from here.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from matching.fields.registry import Fields
from matching.model.finding import Finding, FindingKind
from matching.questions.changes import Change, Relation, changes_confirmed, relation, values_confirmed

SMALLEST_GROUP = 2
"""A finding that no other is like has a card of its own."""


class CardSummary(NamedTuple):
    source: str
    title: str
    caution: str | None
    fields: list[str]
    """Those that Confirm would write."""
    results: list[int]
    """Places in the report."""
    due: int


class Heading(NamedTuple):
    """What a single finding's card asks."""

    label: str
    reason: str

    def about(self, finding: Finding) -> str:
        return f"{self.label}: {finding.result.listing.name}"


def form_cards(findings: Iterable[tuple[int, Finding]], fields: Fields, today: date) -> list[CardSummary]:
    """The cards of one source's findings, each given with its place in a report. `in_queue_order` sorts them."""
    cards: dict[str | int, list[tuple[int, Finding]]] = defaultdict(list)
    for number, (place, finding) in enumerate(findings):
        cards[finding.group or number].append((place, finding))
    return [_summary(members, fields, today) for members in cards.values()]


def in_queue_order(cards: Iterable[CardSummary]) -> list[CardSummary]:
    return sorted(cards, key=lambda card: (queue_rank(card.due, len(card.results)), card.results[0]))


def queue_rank(due: int, size: int) -> tuple[int, int]:
    """The most pressing card comes first, and of those that are equally so, the one that settles most."""
    return due, -size


def heading_of(finding: Finding, today: date) -> Heading:
    result = finding.result
    if finding.kind is FindingKind.DELETED:
        return Heading("Deleted", "The site no longer lists it")
    if finding.kind is FindingKind.MODIFIED:
        matched_on = ", ".join(result.matched_on).replace("_", " ")
        return Heading("Modified", f"Matched on {matched_on}, but the site says otherwise")
    if result.tie:
        return Heading("Tie", "The name fits more than one way, and nothing singles one out")
    if not result.plausible:
        if result.sibling:
            return Heading("New", "The catalogue has the course, but not this intake")
        return Heading("New", "It is not in the catalogue")
    if finding.kind is FindingKind.NEW:
        return Heading("New", "A retired listing is back on the site")
    best = result.suggestions[0]
    is_rollover = relation(result.listing, best.listing, today) is Relation.ROLLOVER
    return Heading("Rollover" if is_rollover else "Suggested match", f"No exact match: {best.reason}")


def group_title(
    size: int, label: str, caution: str, kind: FindingKind | None, changes: Sequence[Change], fields: Fields
) -> str:
    """`changes` are those that confirming the members would write."""
    if kind is FindingKind.MODIFIED and len(changes) == size and all(change.share for change in changes):
        return _amounts_moved(changes, fields)
    courses = "1 course" if size == 1 else f"{size:,} courses"
    label = label.removesuffix(f" ({caution})")
    return f"{courses} {label}" if label.startswith("moved") else f"{courses}: {label}"


def group_details(kind: FindingKind | None, changes: Sequence[Change], fields: Fields) -> list[str]:
    """A line for each way in which a group's values change, the commonest first: "140 fees rose by 2% to 6%"."""
    sums = [change.working for change in changes if change.working]
    converted = [f"{len(sums):,} worked out from another period, as in {sums[0]}"] if sums else []
    if kind is FindingKind.MODIFIED:
        return converted  # Its title says the rest.
    alike: dict[object, list[Change]] = defaultdict(list)
    for change in changes:
        alike[(change.field, change.share > 0) if change.share else change.label].append(change)
    return converted + [
        _amounts_moved(each, fields) if each[0].share else f"{len(each):,}: {each[0].label}"
        for each in sorted(alike.values(), key=len, reverse=True)
    ]


def _summary(members: Sequence[tuple[int, Finding]], fields: Fields, today: date) -> CardSummary:
    first, is_group = members[0][1], len(members) >= SMALLEST_GROUP
    if is_group:
        changes = [change for _, each in members for change in _changes_in_group(each, fields, today)]
        title = group_title(len(members), first.group, first.caution, first.kind, changes, fields)
        written = list(dict.fromkeys(change.field for change in changes))
    else:
        title = heading_of(first, today).about(first)
        written = list(values_confirmed(first, fields, today, in_group=False)[1])
    places, due = [place for place, _ in members], min(each.due for _, each in members)
    return CardSummary(first.source, title, first.caution or None, written, places, due)


def _changes_in_group(finding: Finding, fields: Fields, today: date) -> list[Change]:
    """As far as a title needs them. A modified finding has measured its one change already."""
    if finding.kind is FindingKind.MODIFIED:
        return [Change(field, finding.group, finding.share) for field in finding.result.changes]
    return changes_confirmed(finding, fields, today, in_group=True)


def _amounts_moved(changes: Sequence[Change], fields: Fields) -> str:
    shares = sorted((change.share or 0 for change in changes), key=abs)
    amounts = f"{len(changes):,} {fields.noun(changes[0].field)}{'' if len(changes) == 1 else 's'}"
    if shares[0] == -1:
        return f"{amounts} fell to 0"
    extremes = dict.fromkeys((_percent(shares[0]), _percent(shares[-1])))
    return f"{amounts} {'rose' if shares[0] > 0 else 'fell'} by {' to '.join(extremes)}"


def _percent(share: float) -> str:
    """Without its sign. A small move keeps a decimal place, so that it is not shown as none."""
    points = abs(share) * 100
    return f"{points:,.0f}%" if points >= 1 else f"{max(points, 0.1):.1f}%"
