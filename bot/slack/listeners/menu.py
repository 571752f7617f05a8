"""The answers behind a card's menu, and the standing approvals that one of them gives.

Each opens a modal, so that nothing is decided by a slip.
"""

import json

from bot.slack.ids import FIELD, MenuItem
from bot.slack.interaction import Interaction
from bot.slack.listeners.surfaces import report, snooze
from bot.slack.views import review_modals
from bot.slack.views.approvals import BOUND, EVERYWHERE, SCOPE, approval_block, approval_modal, approvals_post
from bot.slack.views.blocks import working
from bot.workflow.decisions import approvals, review
from bot.workflow.decisions.checking import promise_of_renaming
from bot.workflow.sources.stored import find_source
from matching.errors import IntakeError
from matching.model.finding import Action
from matching.questions.routine import Rise


def choose(interaction: Interaction, value: str) -> None:
    """`of` is "finding" or "group". Only a finding has a fingerprint."""
    item, of, reference, fingerprint = json.loads(value)
    if item == MenuItem.SNOOZE:
        return snooze(interaction, of, reference)
    interaction.open(working("Intake Watcher", "Loading…"))
    context, state = interaction.context, interaction.remembering(of, reference, fingerprint)
    finding = review.finding_on_card(context, of, reference)
    match item:
        case MenuItem.APPROVE:
            offer = approvals.offer_on_card(context, of, reference)
            state = interaction.remembering(of, reference, fingerprint, (offer.field, offer.percentages[0]))
            view = approval_modal(offer, finding.source, state)
        case MenuItem.CORRECT:
            view = review_modals.correction_modal(finding, context.fields, state, of_group=of == "group")
        case MenuItem.RENAME:
            promise = promise_of_renaming(context, finding, fingerprint)
            view = review_modals.rename_modal(finding, promise, state)
        case MenuItem.REASON:
            subject = review.get_roster(context, reference) if of == "group" else finding
            view = review_modals.reason_modal(subject, state)
        case _:
            view = review_modals.stop_tracking_modal(finding, context.fields, state)
    interaction.show(view)
    return None


def submit_correction(interaction: Interaction, of: str, finding: str, fingerprint: str) -> None:
    typed = {block: (entry.get("value") or "").strip() for block, entry in interaction.entered().items()}
    reason = typed.pop(review_modals.REASON, "")
    site = review.finding_on_card(interaction.context, of, finding).result.listing
    corrections = tuple((field, text) for field, text in typed.items() if text and text != site.value(field))
    if not corrections:
        raise IntakeError("No value was changed, so nothing was written. To take the site's values, use Confirm.")
    context, by = interaction.context, interaction.reviewer
    receipt = review.decide_card(context, of, finding, fingerprint, Action.CONFIRM, by, reason, corrections=corrections)
    report(interaction, receipt)


def submit_rename(interaction: Interaction, of: str, finding: str, fingerprint: str) -> None:
    context, by = interaction.context, interaction.reviewer
    report(interaction, review.decide_card(context, of, finding, fingerprint, Action.RENAME, by))


def submit_reason(interaction: Interaction, of: str, reference: str, fingerprint: str) -> None:
    entered, context, by = interaction.entered(), interaction.context, interaction.reviewer
    action = Action(entered[FIELD]["selected_option"]["value"])
    reason = (entered[review_modals.REASON]["value"] or "").strip()
    report(interaction, review.decide_card(context, of, reference, fingerprint, action, by, reason))


def submit_stop_tracking(interaction: Interaction, of: str, reference: str, fingerprint: str) -> None:
    finding = review.finding_on_card(interaction.context, of, reference)
    report(interaction, review.stop_tracking(interaction.context, finding, interaction.reviewer), has_card=False)


def submit_approval(
    interaction: Interaction, of: str, reference: str, fingerprint: str, offered: list[str | int]
) -> None:
    """An input that reports nothing was left as it was offered: the narrowest bound, and this source alone."""
    chosen = {
        block: (entry.get("selected_option") or {}).get("value") for block, entry in interaction.entered().items()
    }
    field, least, *_ = offered
    bound = Rise(str(field), int(chosen.get(BOUND) or least))
    everywhere = chosen.get(SCOPE) == EVERYWHERE
    standing, receipt = approvals.approve(
        interaction.context, of, reference, fingerprint, bound, everywhere, interaction.reviewer
    )
    report(interaction, receipt, [approval_block(standing)], has_card=False)


def show_approvals(interaction: Interaction, name: str) -> None:
    source = find_source(interaction.context, name).id if name else ""
    interaction.tell(approvals_post(approvals.standing_approvals(interaction.context, source)))


def withdraw_approval(interaction: Interaction, approval: str) -> None:
    approvals.withdraw(interaction.context, approval, interaction.user)
    interaction.tell("The approval is withdrawn. What it has confirmed stands, and `/intake history` can undo that.")
