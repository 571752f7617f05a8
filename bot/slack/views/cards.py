"""Review cards: one finding, or one group."""

from collections.abc import Iterator, Mapping, Sequence

from bot.slack.ids import Click, MenuItem
from bot.slack.views.blocks import DIVIDER, Block, Post, actions, asking_first, button, columns, menu, section, small
from bot.slack.views.text import and_more, clip, differences_in_bold, is_linkable, link, marked_up, mention, safe, when
from bot.workflow.findings.cards import Card, FindingCard, GroupCard
from bot.workflow.reports.why import page_seen
from bot.workflow.words import DONE, facts
from matching.fields.registry import Fields
from matching.model.evidence import Citation
from matching.model.finding import MOST_CANDIDATES, Action, Answer, Finding, FindingKind, FindingState
from matching.model.listing import Listing
from matching.model.result import Result
from matching.questions.routine import routine_rise

ICONS = {FindingKind.NEW: "🆕", FindingKind.SUGGESTED: "🔗", FindingKind.MODIFIED: "✏️", FindingKind.DELETED: "🗑️"}
ANSWER_ICONS = {
    Action.CONFIRM: "✅",
    Action.REJECT: "🚫",
    Action.ALIAS: "🔗",
    Action.RENAME: "✅",
    Action.STOP_TRACKING: "🔕",
    Action.KEEP_RULE: "📌",
    Action.UNDO: "↩️",
    Action.IMPORT: "📥",
}
RANKS = ("Least", "Median", "Most")
DETAILS_SHOWN = 5
CITATIONS_SHOWN = 2


def cards_post(cards: Sequence[Card]) -> Post:
    names = (card.finding.result.listing.name if isinstance(card, FindingCard) else card.roster.label for card in cards)
    blocks = card_list(cards) or [small("These cards have expired. Open findings are in `/intake queue`.")]
    return Post(f"To review: {'; '.join(map(safe, names))}", blocks)


def card_list(cards: Sequence[Card], snooze: bool = False) -> list[Block]:
    drawn = (
        _finding_card(card, snooze) if isinstance(card, FindingCard) else _group_card(card, snooze) for card in cards
    )
    return [block for blocks in drawn for block in (DIVIDER, *blocks)][1:]


def page_of(result: Result, list_page: str) -> str:
    links = (side.link for side in (result.site, result.catalogue) if side)
    return next(filter(is_linkable, links), list_page)


def identity(listing: Listing, fields: Fields, without: Sequence[str] = ()) -> str:
    """What says which of a course's listings this is, on one line."""
    wordings = listing.wordings()
    return facts(
        Listing.of({name: wordings.get(name, "") for name in _identifying(fields) if name not in without}), fields
    )


def which_listing(result: Result, fields: Fields) -> str:
    """A listing that is added or retired is given whole. Of any other, the values that stay are left out."""
    return identity(_merged(result), fields) if _stored(result) else facts(result.listing, fields)


def move_from_sibling(finding: Finding) -> str:
    """For a known course's new intake, how its amount compares with that of the listing that would be copied."""
    sibling = finding.result.sibling
    if not (finding.share and sibling):
        return ""
    return f" (*{finding.share:+.1%}* on {safe(sibling.intake) or 'its other listing'})"


def _finding_card(card: FindingCard, snooze: bool) -> Iterator[Block]:
    finding, listing = card.finding, card.finding.result.listing
    name = link(page_of(finding.result, card.list_page), safe(listing.name))
    title = f"{ICONS[finding.kind]} {card.heading.label} · {safe(finding.source)}\n*{name}*"
    if finding.state is not FindingState.OPEN:
        yield section(f"{title}\n{safe(which_listing(finding.result, card.fields))}".strip())
        if finding.answer and finding.state is not FindingState.CLOSED:
            yield _answer(finding.answer)
        else:
            yield small(
                "☑️ No longer a question: the site and the catalogue have moved on, or another decision settled it."
            )
        if finding.state is FindingState.PENDING:
            yield small(f"⏳ Pending: nothing has been written yet. {safe(card.promise, 700)}")
        return
    compared = _compared(finding.result, card.fields)
    shared = identity(_merged(finding.result), card.fields, without=compared) if _stored(finding.result) else ""
    yield section(f"{title}\n{safe(shared)}".strip())
    # An answer can raise the next question: a rejected suggestion leaves a plain new listing.
    if finding.answer:
        yield _answer(finding.answer)
    yield from _caution(finding.caution)
    yield from _versions(finding, compared, card.fields)
    if finding.working:
        yield section(f"🧮 {safe(finding.working, 300)}")
    for citation in card.citations[:CITATIONS_SHOWN]:
        yield small(f"📄 {_cited(citation)}")
    if card.page_check:
        yield small(f"🔎 {marked_up(page_seen(card.page_check))}")
    yield from _not_approved(card.objections)
    seen = f" · seen {when(finding.opened_at, with_time=False)}" if finding.opened_at else ""
    yield small(f"{safe(card.heading.reason, 300)}{seen}\n{_promise(card, 1500)}")
    yield _buttons(finding, card.fields, snooze)


def _promise(card: Card, limit: int) -> str:
    result = card.finding.result if isinstance(card, FindingCard) else card.examples[0].result
    if result.needs_year:
        intake = safe(result.listing.intake)
        return f"The site gives no year for {intake}, and the catalogue keeps one. To confirm, give it in the ⋯ menu."
    return safe(card.promise, limit)


def _stored(result: Result) -> list[Listing]:
    """The catalogue's listings that the site's is set against."""
    if result.site and result.catalogue:
        return [result.catalogue]
    return [found.listing for found in result.candidates[:MOST_CANDIDATES]]


def _merged(result: Result) -> Listing:
    """The site's listing, with its blanks filled where the catalogue's listings all say the same."""
    first, *others = (listing.wordings() for listing in _stored(result))
    agreed = {name: text for name, text in first.items() if all(other.get(name) == text for other in others)}
    return Listing.of(agreed | result.listing.wordings())


def _compared(result: Result, fields: Fields) -> list[str]:
    """The fields that Confirm would change and, where the match is in question, those that tell the listings apart."""
    if result.catalogue:
        return [*result.changes]
    stored = _stored(result)
    wordings = [listing.wordings() for listing in (result.listing, *stored)]
    changed = {name for found in result.candidates for name in found.changes}
    # A deadline that has stayed the same for a later intake is what the caution is about.
    changed.update(name for listing in stored for name in fields.doubts(listing, result.listing))

    def differs(name: str) -> bool:
        # A blank on the site changes nothing.
        among = wordings if name in _identifying(fields) and name in wordings[0] else wordings[1:]
        key = fields[name].key if name in fields else str
        return len({key(each.get(name, "")) for each in among}) > 1

    return [name for name in ("intake", *fields.names) if name in changed or differs(name)]


def _identifying(fields: Fields) -> list[str]:
    return ["intake", "code", *(field.name for field in fields.in_key)]


def _versions(finding: Finding, compared: Sequence[str], fields: Fields) -> Iterator[Block]:
    site, stored = finding.result.listing, _stored(finding.result)
    amounts = {field.name for field in fields if field.kind.has_shares}
    if not stored:
        # The course's own link is on its name.
        given = [name for name in ("intake", *fields.names) if name in site.wordings() and name != "url"]
        if given:
            move = move_from_sibling(finding)
            yield section(
                "\n".join(
                    _line(site, name, fields, is_bold=False) + (move if name in amounts else "") for name in given
                )
            )
        return

    has_other_name = any(listing.name != site.name for listing in stored)

    def lines(listing: Listing, other: Listing, shown: Sequence[str], move: str = "") -> str:
        names = [differences_in_bold(listing.name, other.name)] if has_other_name else []
        return "\n".join(
            [*names, *(_line(listing, name, fields) + (move if name in amounts else "") for name in shown)]
        )

    if len(stored) == 1:
        move = f" ({finding.share:+.1%})" if finding.share else ""
        if ours := lines(stored[0], site, compared):
            yield columns(f"*Catalogue*\n{ours}", f"*Site*\n{lines(site, stored[0], compared, move)}")
        return
    if theirs := lines(site, site, [name for name in compared if name in site.wordings()]):
        yield section(f"*Site*\n{theirs}")
    texts = [lines(listing, site, compared) for listing in stored]
    if len(set(texts)) < len(texts):
        texts = [f"{text}\nId: {safe(listing.id, 60)}".strip() for text, listing in zip(texts, stored, strict=True)]
    yield columns(*(f"*Catalogue {number}*\n{text}" for number, text in enumerate(texts, 1)))


def _line(listing: Listing, name: str, fields: Fields, is_bold: bool = True) -> str:
    wording, label = listing.wordings().get(name, ""), safe(fields.label(name))
    if wording and name in fields.links:
        shown = link(wording, safe(wording.partition("://")[2] or wording, 60))
        return f"*{label}*: {shown}" if is_bold else f"{label}: {shown}"
    return f"{label}: *{safe(wording, 120) or 'blank'}*" if is_bold else f"{label}: {safe(wording, 120)}"


def _buttons(finding: Finding, fields: Fields, snooze: bool) -> Block:
    card, offered = (finding.id, finding.fingerprint), finding.result.candidates[:MOST_CANDIDATES]
    buttons = [_confirm(button("Confirm", Click.DECIDE, *card, Action.CONFIRM), finding.caution)]
    if len(offered) > 1:
        buttons = [
            button(f"Confirm {n}", Click.DECIDE, *card, Action.CONFIRM, one.listing.id)
            for n, one in enumerate(offered, 1)
        ]
    return actions(
        *([] if finding.result.needs_year else buttons),
        button("Reject", Click.DECIDE, *card, Action.REJECT),
        button("Alias…", Click.ALIAS, *card, finding.kind, clip(finding.result.listing.name, 100)),
        menu(_own_items(finding) | _shared_items(finding, fields, snooze), "finding", *card),
    )


def _confirm(confirm: Block, caution: str) -> Block:
    if caution:
        return asking_first(confirm, "Have you checked the site?", f"This may be a misreading: {caution}.")
    return confirm | {"style": "primary"}


def _own_items(finding: Finding) -> dict[MenuItem, str]:
    """Those that need a single listing."""
    result, items = finding.result, {}
    if result.site and result.site.values and not result.needs_year and len(result.candidates) < 2:
        items[MenuItem.CORRECT] = "Correct a value…"
    if (
        len(result.candidates) == 1
        and not result.needs_year
        and result.candidates[0].listing.name != result.listing.name
    ):
        items[MenuItem.RENAME] = "Use the site's name…"
    return items


def _shared_items(finding: Finding, fields: Fields, snooze: bool) -> dict[MenuItem, str]:
    items = {MenuItem.CORRECT: "Give the year and confirm…"} if finding.result.needs_year else {}
    items[MenuItem.REASON] = "Answer with a reason…"
    if routine_rise(finding):
        items[MenuItem.APPROVE] = "Approve such changes in advance…"
    if len(finding.result.changes) == 1:
        items[MenuItem.STOP_TRACKING] = f"Stop tracking the {fields.noun(*finding.result.changes)}…"
    if snooze:
        items[MenuItem.SNOOZE] = "Snooze a week"
    return items


def _cited(citation: Citation, limit: int = 300) -> str:
    return f"From {link(citation.address, citation.place)}: “{safe(citation.words, limit)}”"


def _caution(caution: str) -> Iterator[Block]:
    if caution:
        yield section(f"⚠️ *Caution:* {safe(caution)}.")


def _not_approved(objections: Mapping[str, int]) -> Iterator[Block]:
    reasons = [f"{words} ({count:,})" if len(objections) > 1 else words for words, count in objections.items()]
    if reasons:
        yield small(f"📋 The standing approval does not cover this: {safe('; '.join(reasons), 700)}.")


def _answer(answer: Answer, group: GroupCard | None = None) -> Block:
    text = f"{ANSWER_ICONS[answer.action]} *{DONE[answer.action]}* by {mention(answer.by)}, {when(answer.at)}"
    if answer.action is Action.UNDO:
        return small(text)
    if group:
        undo = button("Undo", Click.UNDO, answer.batch, group.roster.id)
        return section(f"{text}: {group.decided:,} of {len(group.roster.members):,}", undo)
    return section(f"{text}: {safe(answer.summary, 400)}", button("Undo", Click.UNDO, answer.decision))


def _group_card(card: GroupCard, snooze: bool) -> Iterator[Block]:
    roster, size = card.roster, card.open
    yield section(f"🗂️ Group · {safe(roster.source)}\n*{safe(card.title, 400)}*")
    if card.open:
        yield from _caution(roster.caution)
        if card.details:
            yield section(and_more([safe(line) for line in card.details], DETAILS_SHOWN))
        yield section("\n".join(_examples(card)))
        yield from _not_approved(card.objections)
        seen = card.examples[0].opened_at if card.examples else None
        yield small(f"{f'Seen {when(seen, False)}. ' if seen else ''}{_promise(card, 700)}")
    if card.answer:
        yield _answer(card.answer, card)
    if card.pending:
        yield small("⏳ Pending: the catalogue is read-only, so nothing has been written yet.")
    if card.open:
        confirm = button(f"Confirm all {size:,}", Click.DECIDE_GROUP, roster.id, Action.CONFIRM)
        yield actions(
            *([] if card.examples[0].result.needs_year else [_confirm(confirm, roster.caution)]),
            button("Review…", Click.REVIEW_GROUP, roster.id),
            button(f"Reject all {size:,}", Click.DECIDE_GROUP, roster.id, Action.REJECT),
            menu(_shared_items(card.examples[0], card.fields, snooze), "group", roster.id, ""),
        )
    elif not card.answer or card.answer.action is Action.UNDO:
        yield small("☑️ These are no longer asked together. Any that are still open are in `/intake queue`.")
    elif card.is_rule:
        yield small("📌 Kept as a rule of this source. See or undo it with `/intake sources NAME`.")
    elif roster.rule and card.answer.action is Action.CONFIRM:
        offer = "Keep this as a rule, and future courses that differ in just this way match by themselves."
        yield section(offer, button("Keep as a rule", Click.KEEP_RULE, roster.id))


def _examples(card: GroupCard) -> Iterator[str]:
    moves = {finding.share for finding in card.examples if finding.kind is FindingKind.MODIFIED}
    is_ranked = card.open > len(card.examples) == len(RANKS) and len(moves) > 1 and None not in moves
    for rank, finding in zip(RANKS, card.examples, strict=False):
        check = card.page_checks.get(finding.id)
        example = _example(finding, page_of(finding.result, card.list_page), card.fields)
        yield f"• {f'{rank}: ' if is_ranked else ''}{example}{f'. {marked_up(page_seen(check))}' if check else ''}"
        yield from (f">{_cited(citation, 160)}" for citation in card.citations.get(finding.id, ())[:1])
    if card.open > len(card.examples):
        yield f"…and {card.open - len(card.examples):,} more"


def _example(finding: Finding, page: str, fields: Fields) -> str:
    result, site = finding.result, finding.result.listing
    stored = result.suggestions[0].listing if result.plausible else None
    if stored and stored.name != site.name:
        theirs, ours = differences_in_bold(site.name, stored.name), differences_in_bold(stored.name, site.name)
        return f"{link(page, theirs)} (catalogue: {ours})"
    if finding.share and result.changes:
        [(old, new)] = result.changes.values()
        new = finding.working or new
        return f"{link(page, safe(site.name))} · {safe(old, 60)} → {safe(new, 100)} (*{finding.share:+.1%}*)"
    detail = fields.describe(result.differences) if stored or result.changes else facts(site, fields)
    move = f" (*{finding.share:+.1%}*)" if finding.share else ""
    return link(page, safe(site.name)) + (f": {safe(detail)}{move}" if detail else "")
