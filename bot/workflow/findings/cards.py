"""What a card shows: one finding, or a group with its count and a few examples."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Literal, NamedTuple

from bot.workflow.context import Context, digest_of
from bot.workflow.decisions.batches import lock_source
from bot.workflow.decisions.promises import as_sentence, group_in_words, in_words
from bot.workflow.evidence.pages import list_page_of, page_checks_of
from bot.workflow.findings.refresh import refresh_findings
from matching.fields.registry import Fields
from matching.model.evidence import PageCheck
from matching.model.finding import Action, Answer, Finding, FindingKind, FindingState, Roster
from matching.questions.asking import ROUTINE
from matching.questions.changes import Change, group_title, summed_up
from matching.questions.relations import Relation, relation
from storage.records.findings import FindingFilter, FindingSummary, GroupSize

EXAMPLES = 3


class CardRef(NamedTuple):
    of: Literal["finding", "group"]
    id: str


class FindingCard(NamedTuple):
    finding: Finding
    title: str
    reason: str
    """Why it is asked."""
    promise: str
    fields: Fields
    list_page: str = ""
    """Where to look for a course that has no link of its own."""
    page_check: PageCheck | None = None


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


Card = FindingCard | GroupCard


def next_in(context: Context, scope: FindingFilter, limit: int) -> list[GroupSize | Finding]:
    """Every group, and the most pressing of the findings that are in none."""
    return [*context.store.findings.groups(scope), *context.store.findings.singles(scope, limit)]


def nearest_first(item: GroupSize | Finding) -> tuple[int, int]:
    return item.due, -item.size if isinstance(item, GroupSize) else 0


def groups_first(item: GroupSize | Finding) -> tuple[int, int]:
    """In a thread, a group settles most for one click. But it stays behind cautions, and ahead only of its equals."""
    tier = item.due // ROUTINE * ROUTINE
    return (tier, -item.size) if isinstance(item, GroupSize) and item.size > 1 else nearest_first(item)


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
    store, finding_ids = context.store, [ref.id for ref in refs if ref.of == "finding"]
    findings = store.findings.get_many(finding_ids)
    rosters = store.rosters.get_many(ref.id for ref in refs if ref.of == "group")
    if _renew_promises(context, {each.source for each in findings} | {each.source for each in rosters}):
        findings = store.findings.get_many(finding_ids)
    cards: dict[str, Card] = {finding.id: _finding_card(context, finding) for finding in findings}
    cards |= {roster.id: _load_group(context, roster) for roster in rosters}
    return [cards[ref.id] for ref in refs if ref.id in cards]


def members_of(context: Context, roster: Roster, start: int, count: int) -> list[tuple[int, Finding]]:
    """One page of a group, with each member's place in the roster."""
    page = [finding_id for finding_id, _ in roster.members[start : start + count]]
    found = {finding.id: finding for finding in context.store.findings.get_many(page)}
    return [(place, found[member]) for place, member in enumerate(page, start) if member in found]


def _renew_promises(context: Context, sources: Iterable[str]) -> bool:
    """After a change to the mapping or the fields, plan again before showing a card. True if any source needed it."""
    outdated = context.store.sources.promised_otherwise(sources, context.catalogue_settings())
    for source in outdated:
        with lock_source(context, source):
            refresh_findings(context, source)
    return bool(outdated)


def _finding_card(context: Context, finding: Finding) -> FindingCard:
    promise = as_sentence(context, in_words(finding.promises))
    evidence = list_page_of(context, finding.source), page_checks_of(context, [finding]).get(finding.id)
    return FindingCard(finding, *_question(finding, context.today()), promise, context.fields, *evidence)


def _question(finding: Finding, today: date) -> tuple[str, str]:
    result = finding.result
    if finding.kind is FindingKind.DELETED:
        return "Deleted", "The site no longer lists it"
    if finding.kind is FindingKind.MODIFIED:
        return "Modified", f"Matched on {', '.join(result.matched_on)}, but the site says otherwise".replace("_", " ")
    if result.tie:
        return "Tie", "The name fits more than one way, and nothing singles one out"
    if not result.plausible:
        return (
            "New",
            "The catalogue has the course, but not this intake" if result.sibling else "It is not in the catalogue",
        )
    best = result.suggestions[0]
    if finding.kind is FindingKind.NEW:
        return "New", "A retired listing is back on the site"
    is_rollover = relation(result.listing, best.listing, today) is Relation.ROLLOVER
    return "Rollover" if is_rollover else "Suggested match", f"No exact match: {best.reason}"


def _group_card(context: Context, scope: FindingFilter, group: GroupSize) -> tuple[CardRef, list[str]] | None:
    members = context.store.findings.summaries_in(scope._replace(source=group.source), group.label)
    members.sort(key=lambda member: (member.handles, member.id))
    ids = [member.id for member in members]
    if len(ids) < 2:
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
    is_about_values = bool(examples) and examples[0].kind is FindingKind.MODIFIED
    size = len(still_open) or len(roster.members)
    return GroupCard(
        roster,
        title=group_title(size, roster.label, roster.caution, changes if is_about_values else [], context.fields),
        open=len(still_open),
        details=[] if is_about_values else summed_up(changes, context.fields),
        examples=examples,
        promise=as_sentence(context, group_in_words(member.effects for member in still_open)),
        decided=sizes[answer.batch] if answer else 0,
        pending=sum(s.state == FindingState.PENDING for s in members),
        answer=answer and answer._replace(action=Action(answer.action)),
        fields=context.fields,
        list_page=list_page_of(context, roster.source),
        page_checks=page_checks_of(context, examples),
        is_rule=bool(roster.rule)
        and any(
            rule.remembered and rule.remembered.rule == roster.rule for rule in store.decisions.rules(roster.source)
        ),
    )
