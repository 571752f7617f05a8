"""The modals in which findings are decided.

They are Alias, a card's menu, a group's members, a list to tick, and a workbook's preview.
"""

from collections.abc import Sequence, Set
from itertools import islice

from bot.slack.ids import Click, Form
from bot.slack.views.blocks import Block, actions, button, field, laid_out, modal, option, plain, section, small
from bot.slack.views.cards import ICONS, identity, move_from_sibling, page_of, which_listing
from bot.slack.views.text import differences_in_bold, link, safe
from bot.workflow.context import digest_of
from bot.workflow.decisions.alias_search import AliasOption
from bot.workflow.decisions.review import Tick
from bot.workflow.decisions.workbook import Proposal
from bot.workflow.findings.cards import FindingCard
from bot.workflow.reports.receipts import proposal_sections
from bot.workflow.words import counted
from matching.fields.registry import Fields
from matching.model.finding import Action, Finding, FindingKind, Roster

GROUP_PAGE = 30
BOXES_PER_BLOCK = 10
MOST_TO_TICK = 25
ALL_LISTED = "all"
ALIAS_HELP = {
    FindingKind.DELETED: (
        "Which of the site's new listings is it?",
        "The site's name is stored as an alias of this course. If its intake differs, this listing moves to it; "
        "a later year gets a copy with the site's values.",
    ),
    FindingKind.MODIFIED: (
        "Which course is it, if not the one it matched?",
        "The two are never matched again, and the site's name is stored on the course that you choose.",
    ),
}
LEAVE_OUT_HELP = "Tick any that do *not* belong. They stay open, to be asked one by one, and the rest are confirmed."
ALIAS_DEFAULT = ("Which catalogue course is it?", "The site's name is stored on that course, for all its intakes.")
REASON = "_reason"
"""Its block's id. No field can have this name."""
LONGEST_REASON, LONGEST_VALUE = 300, 2000


def alias_modal(kind: FindingKind, name: str, state: object) -> Block:
    question, effect = ALIAS_HELP.get(kind, ALIAS_DEFAULT)
    search = {"type": "external_select", "min_query_length": 0, "placeholder": plain("Type part of the name", 150)}
    return modal(
        "Alias", [section(f"*{safe(name)}*"), field(question, search), small(effect)], Form.ALIAS, "Save", state
    )


def alias_choices(options: Sequence[AliasOption]) -> list[Block]:
    return [
        option(listing.name, target, details) if listing else option("None: it is a new course", target)
        for target, listing, details in options
    ]


def group_modal(
    roster: Roster, page: Sequence[tuple[int, Finding]], start: int, left_out: Set[int], state: object, fields: Fields
) -> Block:
    """No box starts ticked. Slack can report such a box as empty until it is touched, just as if it were unticked."""
    total, end = len(roster.members), min(start + GROUP_PAGE, len(roster.members))
    blocks = [section(f"*{counted(total, 'course')}: {safe(roster.label, 300)}*\n{LEAVE_OUT_HELP}")]
    members = iter(page)
    while boxes := list(islice(members, BOXES_PER_BLOCK)):
        options = [_member_box(place, finding, place in left_out, fields) for place, finding in boxes]
        label = f"Leave out, from {boxes[0][0] + 1:,} to {boxes[-1][0] + 1:,} of {total:,}"
        # Slack keeps a block's ticks for as long as it keeps its id, so boxes with another meaning get another id.
        element = {"type": "checkboxes", "options": options}
        blocks.append(field(label, element, block_id=digest_of(options), optional=True))
    turns = []
    if start > 0:
        turns.append(button("Previous", Click.TURN_PAGE, start - GROUP_PAGE))
    if end < total:
        turns.append(button("Next", Click.TURN_PAGE, end))
    if turns:
        blocks += [actions(*turns), small(f"Confirm takes every page. Left out so far: {len(left_out):,}.")]
    return modal("Review group", blocks, Form.GROUP, "Confirm the rest", state)


def several_modal(cards: Sequence[FindingCard], state: object) -> Block:
    apart = small(
        f"Up to {MOST_TO_TICK} are listed at a time. Groups, cautions and ties are decided on their own cards."
    )
    if not cards:
        return modal("Decide several", [section("There is nothing to tick in this queue."), apart])
    blocks = [apart]
    for card in cards:
        tick = option("Tick", " ".join(Tick.of(card.finding)))
        box = {"type": "checkboxes", "action_id": Click.TICK.value, "options": [tick]}
        blocks.append(section(_finding_in_brief(card), box))
    every_one = option(f"All {len(cards):,} above, ticked or not", ALL_LISTED)
    answers = [option("Confirm them", Action.CONFIRM.value), option("Reject them", Action.REJECT.value)]
    blocks += [
        actions({"type": "checkboxes", "action_id": Click.TICK.value, "options": [every_one]}),
        field("Your answer", {"type": "radio_buttons", "options": answers}),
    ]
    return modal("Decide several", blocks, Form.SEVERAL, "Decide", state)


def ticks_offered(view: Block) -> dict[str, Tick]:
    """What a submitted `several_modal` listed, by each box's value."""
    values = (block["accessory"]["options"][0]["value"] for block in view["blocks"] if "accessory" in block)
    return {value: Tick(*value.split(" ")) for value in values}


def proposal_modal(proposal: Proposal, state: object) -> Block:
    blocks = laid_out(proposal_sections(proposal))
    if not proposal.counts:
        return modal("Apply a workbook", blocks)
    return modal("Apply a workbook", [*blocks, small("They can be undone as one batch.")], Form.APPLY, "Apply", state)


def correction_modal(finding: Finding, fields: Fields, state: object, *, of_group: bool = False) -> Block:
    """A group's members share only their intake, so its year is all that can be given for them."""
    result, site = finding.result, finding.result.listing
    year = field(f"Year of the {site.intake} intake", _text_input(LONGEST_VALUE, ""), block_id="intake")
    if of_group:
        return modal("Give the year", [year, _reason_input(optional=True)], Form.CORRECTION, "Confirm all", state)
    names = result.changes if finding.kind is FindingKind.MODIFIED else site.values
    inputs = [
        field(fields.label(name), _text_input(LONGEST_VALUE, site.value(name)), block_id=name, optional=True)
        for name in names
    ]
    effect = "What you type is written in place of the site's value, which is not asked about again until it changes."
    if result.needs_year:
        inputs.insert(0, year)
    blocks = [section(f"*{safe(site.name)}*"), *inputs, _reason_input(optional=True), small(effect)]
    return modal("Give the year" if result.needs_year else "Correct a value", blocks, Form.CORRECTION, "Confirm", state)


def rename_modal(finding: Finding, promise: str, state: object) -> Block:
    old, new = finding.result.suggestions[0].listing.name, finding.result.listing.name
    blocks = [section(f"*{safe(old)}* will be called *{safe(new)}*."), small(safe(promise, 1500))]
    return modal("Use the site's name", blocks, Form.RENAME, "Confirm", state)


def reason_modal(subject: Finding | Roster, state: object) -> Block:
    if isinstance(subject, Roster):
        title, can_confirm = f"{len(subject.members):,} courses: {subject.label}", True
    else:
        title, can_confirm = subject.result.listing.name, len(subject.result.candidates) < 2
    answers = (Action.CONFIRM, Action.REJECT) if can_confirm else (Action.REJECT,)
    buttons = {"type": "radio_buttons", "options": [option(answer.title(), answer.value) for answer in answers]}
    blocks = [section(f"*{safe(title, 300)}*"), field("Answer", buttons), _reason_input(optional=False)]
    return modal("Answer with a reason", blocks, Form.REASON, "Save", state)


def stop_tracking_modal(finding: Finding, fields: Fields, state: object) -> Block:
    noun, source = safe(fields.noun(next(iter(finding.result.changes)))), safe(finding.source)
    blocks = [
        section(f"The *{noun}* of *{source}* will no longer be compared or written, and its open findings will close."),
        small(f"To track it again, use Undo in `/intake sources {source}`."),
    ]
    return modal("Stop tracking", blocks, Form.STOP_TRACKING, "Stop tracking", state)


def _finding_in_brief(card: FindingCard) -> str:
    finding, result = card.finding, card.finding.result
    site, stored = result.listing, result.suggestions[0].listing if result.plausible else None
    page = page_of(result, card.list_page)
    lines = [
        f"{ICONS[finding.kind]} {card.heading.label} · {safe(finding.source, 80)}",
        " · ".join(filter(None, (f"*{link(page, safe(site.name))}*", safe(which_listing(result, card.fields))))),
    ]
    if stored:
        about = (differences_in_bold(stored.name, site.name), safe(identity(stored, card.fields)))
        lines.append(f"Catalogue: {' · '.join(filter(None, about))}")
    if result.differences:
        move = f" (*{finding.share:+.1%}*)" if finding.share else ""
        lines.append(safe(card.fields.describe(result.differences), 400) + move)
    else:
        lines[-1] += move_from_sibling(finding)
    return "\n".join([*lines, safe(card.promise, 1500)])


def _member_box(place: int, finding: Finding, is_left_out: bool, fields: Fields) -> Block:
    name = finding.result.listing.name
    if is_left_out:
        return option(f"Put back: {name}", str(place), "You have left this out. Tick it to confirm it after all.")
    return option(name, str(place), _difference(finding, fields))


def _difference(finding: Finding, fields: Fields) -> str:
    result = finding.result
    if result.plausible and (stored := result.suggestions[0].listing).name != result.listing.name:
        return f"Catalogue: {stored.name}"
    move = f"{finding.share:+.1%}, " if finding.share else ""
    return move + fields.describe(result.differences) or which_listing(result, fields)


def _reason_input(*, optional: bool) -> Block:
    return field("Reason", _text_input(LONGEST_REASON), block_id=REASON, optional=optional)


def _text_input(longest: int, text: str = "") -> Block:
    return {"type": "plain_text_input", "max_length": longest} | ({"initial_value": text[:longest]} if text else {})
