"""What a card shows: one finding, or a group with its count and a few examples."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from bot.workflow.context import Context, digest_of
from bot.workflow.findings.citations import citations_of
from bot.workflow.findings.deleted_pages import list_page_of, page_checks_of
from bot.workflow.plans.promises import as_sentence, group_in_words, in_words
from matching.fields.registry import Fields
from matching.model.evidence import Citation, PageCheck
from matching.model.finding import Action, Answer, Finding, FindingKind, FindingState, Roster
from matching.questions.asking import ROUTINE
from matching.questions.cards import SMALLEST_GROUP, Heading, group_details, group_title, heading_of, queue_rank
from matching.questions.changes import Change
from matching.questions.routine import Objection, small_rise
from storage.records.findings import FindingFilter, FindingSummary, GroupSize

EXAMPLES = 3


class CardRef(NamedTuple):
    of: Literal["finding", "group"]
    id: str


class FindingCard(NamedTuple):
    finding: Finding
    heading: Heading
    promise: str
    fields: Fields
    list_page: str = ""
    """Where to look for a course that has no link of its own."""
    page_check: PageCheck | None = None
    objections: Mapping[str, int] = {}
    """Why a standing approval for such rises has not confirmed it."""
    citations: Sequence[Citation] = ()

    @property
    def title(self) -> str:
        return self.heading.about(self.finding)


class GroupCard(NamedTuple):
    roster: Roster
    title: str
    open: int
    """Members that are still asked in the words that the roster holds."""
    details: Sequence[str]
    """How the values that Confirm writes would change, beyond what the title says."""
    examples: Sequence[Finding]
    """Where amounts move: the smallest move, the median and the largest."""
    promise: str
    decided: int
    pending: int
    answer: Answer | None
    is_rule: bool
    fields: Fields
    list_page: str = ""
    page_checks: Mapping[str, PageCheck] = {}
    """By the example's id."""
    citations: Mapping[str, Sequence[Citation]] = {}
    objections: Mapping[str, int] = {}
    """Why a standing approval for such rises has not confirmed them, and how many each reason is about."""


Card = FindingCard | GroupCard


def next_in(context: Context, scope: FindingFilter, limit: int) -> list[GroupSize | Finding]:
    """Every group, and the most pressing of the findings that are in none."""
    return [*context.store.findings.groups(scope), *context.store.findings.singles(scope, limit)]


def nearest_first(item: GroupSize | Finding) -> tuple[int, int]:
    return queue_rank(item.due, item.size if isinstance(item, GroupSize) else 1)


def groups_first(item: GroupSize | Finding) -> tuple[int, int]:
    """In a thread, a group settles most for one click. But it stays behind cautions, and ahead only of its equals."""
    if isinstance(item, GroupSize) and item.size >= SMALLEST_GROUP:
        return queue_rank(item.due // ROUTINE * ROUTINE, item.size)
    return nearest_first(item)


def cards_for(
    context: Context, scope: FindingFilter, items: Iterable[GroupSize | Finding]
) -> list[tuple[CardRef, list[str]]]:
    """A card for each, with the findings on it."""
    cards = (
        (CardRef("finding", item.id), [item.id]) if isinstance(item, Finding) else _group_card(context, scope, item)
        for item in items
    )
    return [card for card in cards if card]


def load_cards(context: Context, refs: Sequence[CardRef]) -> list[Card]:
    """The cards as things stand now. One whose records have expired is left out."""
    store = context.store
    findings = store.findings.get_many(ref.id for ref in refs if ref.of == "finding")
    rosters = store.rosters.get_many(ref.id for ref in refs if ref.of == "group")
    cards: dict[str, Card] = {finding.id: _finding_card(context, finding) for finding in findings}
    cards |= {roster.id: _load_group(context, roster) for roster in rosters}
    return [cards[ref.id] for ref in refs if ref.id in cards]


def members_of(context: Context, roster: Roster, start: int, count: int) -> list[tuple[int, Finding]]:
    """One page of a group, with each member's place in the roster."""
    page = [finding_id for finding_id, _ in roster.members[start : start + count]]
    found = {finding.id: finding for finding in context.store.findings.get_many(page)}
    return [(place, found[member]) for place, member in enumerate(page, start) if member in found]


def _finding_card(context: Context, finding: Finding) -> FindingCard:
    promise = as_sentence(context, in_words(finding.promises))
    evidence = list_page_of(context, finding.source), page_checks_of(context, [finding]).get(finding.id)
    objections = _objections(context, context.store.findings.summaries_of([finding.id] if finding.share else []))
    heading, citations = heading_of(finding, context.today()), citations_of(context, [finding]).get(finding.id, ())
    return FindingCard(finding, heading, promise, context.fields, *evidence, objections, citations)


def _objections(context: Context, findings: Sequence[FindingSummary]) -> dict[str, int]:
    """For the small rises among one source's findings, if a reviewer could expect an approval to have taken them."""
    rises = [
        (each, rise)
        for each in findings
        if each.kind == FindingKind.MODIFIED and not (each.caution or each.answer)
        for move in each.moves
        if (rise := small_rise(move["field"], move["share"] or 0))
    ]
    bounds = [approval.covers for approval in context.store.approvals.standing(findings[0].source)] if rises else []
    objections: Counter[str] = Counter()
    for finding, rise in rises:
        if any(bound.covers(rise) for bound in bounds):
            objections[finding.objections.get(finding.fingerprint, Objection.NOT_SEEN)] += 1
        elif any(bound.field == rise.field for bound in bounds):
            objections[Objection.OVER_THE_BOUND] += 1
    return dict(objections.most_common())


def _group_card(context: Context, scope: FindingFilter, group: GroupSize) -> tuple[CardRef, list[str]] | None:
    members = context.store.findings.summaries_in(scope._replace(source=group.source), group.label)
    members.sort(key=lambda member: (member.handles, member.id))
    ids = [member.id for member in members]
    if len(ids) < SMALLEST_GROUP:
        return (CardRef("finding", ids[0]), ids) if ids else None
    shown = tuple((member.id, member.fingerprint) for member in members)
    first = context.store.findings.get(ids[0])
    rule = first.result.group.rule if first and first.result.group else ""
    roster = Roster(
        digest_of(group.label, *shown), group.source, group.label, shown, rule, first.caution if first else ""
    )
    context.store.rosters.keep(roster, context.now())
    return CardRef("group", roster.id), ids


def _examples(context: Context, members: Sequence[FindingSummary]) -> list[Finding]:
    if all(len(member.moves) == 1 and member.moves[0]["share"] for member in members) and members:
        members = sorted(members, key=lambda member: abs(member.moves[0]["share"]))
        members = [members[0], members[len(members) // 2], members[-1]]
    ids = list(dict.fromkeys(member.id for member in members[:EXAMPLES]))
    return sorted(context.store.findings.get_many(ids), key=lambda finding: ids.index(finding.id))


def _load_group(context: Context, roster: Roster) -> GroupCard:
    store, shown = context.store, dict(roster.members)
    members = sorted(store.findings.summaries_of(shown), key=lambda member: (member.handles, member.id))
    still_open = [
        s for s in members if s.state == FindingState.OPEN and s.fingerprint == shown[s.id] and not s.has_left(roster)
    ]
    answers = [Answer(**s.answer) for s in members if s.answer and s.answer["fingerprint"] == shown[s.id]]
    standing = [answer for answer in answers if answer.action != Action.UNDO]
    # The card speaks for the click that settled most of it, not for a member decided by itself.
    sizes = Counter(answer.batch for answer in standing or answers)
    answer = max(standing or answers, key=lambda one: (sizes[one.batch], one.at), default=None)
    listed = still_open or members
    examples = _examples(context, listed)
    changes = [Change(**move) for member in listed for move in member.moves]
    kind = examples[0].kind if examples else None
    size = len(still_open) or len(roster.members)
    return GroupCard(
        roster,
        title=group_title(size, roster.label, roster.caution, kind, changes, context.fields),
        open=len(still_open),
        details=group_details(kind, changes, context.fields),
        examples=examples,
        promise=as_sentence(context, group_in_words(member.effects for member in still_open)),
        decided=sizes[answer.batch] if answer else 0,
        pending=sum(s.state == FindingState.PENDING for s in members),
        answer=answer and answer._replace(action=Action(answer.action)),
        fields=context.fields,
        list_page=list_page_of(context, roster.source),
        page_checks=page_checks_of(context, examples),
        citations=citations_of(context, examples),
        objections=_objections(context, still_open),
        is_rule=bool(roster.rule)
        and any(
            rule.remembered and rule.remembered.rule == roster.rule for rule in store.decisions.rules(roster.source)
        ),
    )
