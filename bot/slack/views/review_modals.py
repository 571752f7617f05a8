"""The modals in which findings are decided: Alias, a group's members, and a workbook's preview."""

from collections.abc import Sequence, Set
from itertools import islice

from bot.slack.ids import Click, Form
from bot.slack.views.blocks import Block, actions, button, field, modal, option, plain, section, small
from bot.slack.views.history import skip_lines
from bot.slack.views.text import safe
from bot.workflow.decisions.from_workbook import Proposal
from bot.workflow.findings.alias_search import AliasOption
from bot.workflow.words import counted, facts
from matching.fields.registry import Fields
from matching.model.finding import Finding, FindingKind, Roster

GROUP_PAGE = 30


BOXES_PER_BLOCK = 10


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


UNTICK_HELP = "Untick any that do not belong. They stay open, to be asked one by one."


ALIAS_DEFAULT = ("Which catalogue course is it?", "The site's name is stored on that course, for all its intakes.")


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
    roster: Roster, page: Sequence[tuple[int, Finding]], start: int, unticked: Set[int], state: object, fields: Fields
) -> Block:
    total, end = len(roster.members), min(start + GROUP_PAGE, len(roster.members))
    blocks = [section(f"*{counted(total, 'course')}: {safe(roster.label, 300)}*\n{UNTICK_HELP}")]
    members = iter(page)
    while boxes := list(islice(members, BOXES_PER_BLOCK)):
        options = {
            place: option(finding.result.listing.name, str(place), _difference(finding, fields))
            for place, finding in boxes
        }
        ticked = [box for place, box in options.items() if place not in unticked]
        element = {"type": "checkboxes", "options": [*options.values()]} | (
            {"initial_options": ticked} if ticked else {}
        )
        label = f"{boxes[0][0] + 1:,} to {boxes[-1][0] + 1:,} of {total:,}"
        blocks.append(field(label, element, block_id=",".join(map(str, options)), optional=True))
    turns = []
    if start > 0:
        turns.append(button("Previous", Click.TURN_PAGE, start - GROUP_PAGE))
    if end < total:
        turns.append(button("Next", Click.TURN_PAGE, end))
    if turns:
        blocks += [actions(*turns), small(f"Confirm takes every page. Unticked so far: {len(unticked):,}.")]
    return modal("Review group", blocks, Form.GROUP, "Confirm ticked", state)


def proposal_modal(proposal: Proposal, state: object) -> Block:
    total = proposal.counts.total()
    lines = [f"• {action.title()} {count:,} {kind}" for (action, kind), count in sorted(proposal.counts.items())]
    headline = (
        f"*{counted(total, 'decision')}* for {safe(', '.join(proposal.sources))}"
        if total
        else "There is nothing to apply."
    )
    blocks = [section("\n".join([headline, *lines]))]
    if proposal.skipped:
        blocks.append(section(f"⚠️ {len(proposal.skipped):,} will be skipped:\n{skip_lines(proposal.skipped)}"))
    if not total:
        return modal("Apply a workbook", blocks)
    return modal("Apply a workbook", [*blocks, small("They can be undone as one batch.")], Form.APPLY, "Apply", state)


def _difference(finding: Finding, fields: Fields) -> str:
    result = finding.result
    if result.plausible and (stored := result.suggestions[0].listing).name != result.listing.name:
        return f"Catalogue: {stored.name}"
    move = f"{finding.share:+.1%}, " if finding.share else ""
    return move + fields.describe(result.differences) or facts(result.listing, fields)
