"""Giving, listing and withdrawing standing approvals."""

from bot.slack.interaction import Interaction
from bot.slack.listeners.surfaces import report
from bot.slack.views.approvals import BOUND, EVERYWHERE, SCOPE, approval_block, approvals_post
from bot.workflow.decisions import approvals
from bot.workflow.sources.stored import find_source
from matching.model.approval import ChangeKind


def submit(interaction: Interaction, of: str, reference: str, fingerprint: str, offered: list[str | int]) -> None:
    """An input that reports nothing was left as it was offered: the narrowest bound, and this source alone."""
    chosen = {
        block: (entry.get("selected_option") or {}).get("value") for block, entry in interaction.entered().items()
    }
    field, least, description = offered
    kind = ChangeKind(str(field), int(chosen.get(BOUND) or least), str(description))
    everywhere = chosen.get(SCOPE) == EVERYWHERE
    standing, receipt = approvals.approve(
        interaction.context, of, reference, fingerprint, kind, everywhere, interaction.reviewer
    )
    report(interaction, receipt, [approval_block(standing)], has_card=False)


def show(interaction: Interaction, name: str) -> None:
    standing = approvals.standing_approvals(interaction.context)
    if name:
        source = find_source(interaction.context, name).id
        standing = [each for each in standing if each.approval.source in ("", source)]
    interaction.tell(approvals_post(standing))


def withdraw(interaction: Interaction, approval: str) -> None:
    approvals.withdraw(interaction.context, approval, interaction.user)
    interaction.tell("The approval is withdrawn. What it has confirmed stands, and `/intake history` can undo that.")
