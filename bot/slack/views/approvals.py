"""Standing approvals: the modal that gives one, the list of them, what they did in a run, and their ending."""

from collections.abc import Sequence

from bot.slack.ids import Click, Form
from bot.slack.views.blocks import Block, Post, button, field, modal, notice, option, section, small
from bot.slack.views.text import mention, safe, when
from bot.workflow.decisions.approvals import ApprovalOffer, ListedApproval, Use
from bot.workflow.reports.runs import approved_in_words
from bot.workflow.words import counted

BOUND, SCOPE = "bound", "scope"
"""The ids of the modal's blocks."""
EVERYWHERE = "everywhere"
USES_SHOWN, APPROVALS_SHOWN = 10, 20
LIMITS = (
    "This card is confirmed now. From then on, a run confirms such a rise in your name if the run before found the "
    "catalogue's value on the site, and only the number has changed since. Each value is changed at most once in six "
    "months, and you can undo it. Anything else waits for a person."
)


def approval_modal(offer: ApprovalOffer, source: str, state: object) -> Block:
    bounds = [option(f"{percent}%", str(percent)) for percent in offer.percentages]
    select = {"type": "static_select", "options": bounds, "initial_option": bounds[0]}
    what = field(f"Confirm {offer.noun} rises of up to", select, BOUND)
    scopes = [option(f"Only {source}", "source"), option("All sources", EVERYWHERE)]
    where = field("For", {"type": "radio_buttons", "options": scopes, "initial_option": scopes[0]}, SCOPE)
    return modal("Approve in advance", [what, where, small(LIMITS)], Form.APPROVAL, "Approve", state)


def approval_block(standing: ListedApproval) -> Block:
    approval = standing.approval
    text = (
        f"📋 *{safe(standing.title, 300)}* · {safe(standing.scope, 80)}\n"
        f"Approved in advance by {mention(approval.by)}, {when(approval.at, with_time=False)}"
    )
    return section(text, button("Withdraw", Click.WITHDRAW_APPROVAL, approval.id))


def approvals_post(standing: Sequence[ListedApproval]) -> Post:
    if not standing:
        return notice("There are no standing approvals. Give one from the menu of a card that shows a small rise.")
    title = counted(len(standing), "standing approval")
    blocks = [section(f"*{title}*"), *map(approval_block, standing[:APPROVALS_SHOWN])]
    if len(standing) > APPROVALS_SHOWN:
        blocks.append(small(f"These are the latest {APPROVALS_SHOWN}. `/intake approvals SOURCE` shows one source's."))
    return Post(title, blocks)


def ended_post(ended: Sequence[ListedApproval]) -> Post:
    title = f"{counted(len(ended), 'standing approval')} {'has' if len(ended) == 1 else 'have'} ended"
    # Everyone is named, even if their approval is not among those shown.
    givers = ", ".join(map(mention, sorted({each.approval.by for each in ended})))
    lines = [
        section(f"{mention(each.approval.by)}'s, for {safe(each.scope, 80)}: {safe(each.title, 400)}.")
        for each in ended[:APPROVALS_SHOWN]
    ]
    rest = f"…and {len(ended) - APPROVALS_SHOWN:,} more. " if len(ended) > APPROVALS_SHOWN else ""
    closing = small(f"{rest}Such changes are asked about on cards. What has been confirmed stands.")
    return Post(title, [section(f"📋 *{title}* · {givers}"), *lines, closing])


def uses_post(uses: Sequence[Use]) -> Post:
    title = approved_in_words(sum(use.confirmed for use in uses))
    blocks = [section(f"📋 *{title}*"), *map(_use_block, uses[:USES_SHOWN])]
    rest = f"…and {len(uses) - USES_SHOWN:,} more uses, in `/intake history`. " if len(uses) > USES_SHOWN else ""
    return Post(title, [*blocks, small(f"{rest}`/intake approvals` lists them, and withdraws one.")])


def _use_block(use: Use) -> Block:
    text = f"{safe(use.source, 80)}: *{use.confirmed:,}* under {mention(use.by)}'s approval of {safe(use.title)}"
    undo = button("Undo", Click.UNDO, use.batch) if use.standing else None
    if use.pending:
        text += f" _({use.pending:,} pending: not yet written to the catalogue)_"
    if use.undone:
        text += f" _({use.undone:,} undone)_"
    return section(text, undo)
