"""The buttons and modals that decide findings: one, a group, several that are ticked, or a workbook of them."""

from bot.slack.client import download
from bot.slack.ids import FIELD, Click, Form
from bot.slack.interaction import Interaction
from bot.slack.listeners.surfaces import queue_filter, report
from bot.slack.views.blocks import Post, button, section, working
from bot.slack.views.reports import receipt_blocks
from bot.slack.views.review_modals import (
    ALL_LISTED,
    GROUP_PAGE,
    MOST_TO_TICK,
    alias_choices,
    alias_modal,
    group_modal,
    proposal_modal,
    several_modal,
    ticks_offered,
)
from bot.slack.views.source_modals import file_modal
from bot.workflow.decisions import review
from bot.workflow.decisions.alias_search import alias_options
from bot.workflow.decisions.review import decide_ticked
from bot.workflow.decisions.workbook import apply_workbook, propose
from bot.workflow.findings.cards import members_of
from bot.workflow.reports.queue import cards_to_tick
from matching.errors import IntakeError
from matching.model.finding import Action, FindingKind

# A modal can remember 3,000 characters.
MOST_LEFT_OUT = 400


def decide(interaction: Interaction, finding: str, fingerprint: str, action: str, target: str = "") -> None:
    context, by = interaction.context, interaction.reviewer
    report(interaction, review.decide_card(context, "finding", finding, fingerprint, Action(action), by, target=target))


def open_alias(interaction: Interaction, finding: str, fingerprint: str, kind: str, name: str) -> None:
    interaction.open(alias_modal(FindingKind(kind), name, interaction.remembering(finding, fingerprint)))


def search_aliases(interaction: Interaction) -> None:
    found = alias_options(interaction.context, interaction.state[0], interaction.body.get("value", ""))
    interaction.ack(options=alias_choices(found))


def submit_alias(interaction: Interaction, finding: str, fingerprint: str) -> None:
    decide(interaction, finding, fingerprint, Action.ALIAS, interaction.entered()[FIELD]["selected_option"]["value"])


def decide_group(interaction: Interaction, roster: str, action: str, left_out: frozenset[int] = frozenset()) -> None:
    receipt = review.decide_group(interaction.context, roster, Action(action), interaction.reviewer, left_out)
    can_be_a_rule = receipt.decided and action == Action.CONFIRM and review.get_roster(interaction.context, roster).rule
    offer = section(
        "Should future courses that differ in this way match by themselves?",
        button("Keep as a rule", Click.KEEP_RULE, roster),
    )
    report(interaction, receipt, [offer] if can_be_a_rule and interaction.origin.place.surface != "thread" else [])


def open_group(interaction: Interaction, roster: str) -> None:
    interaction.open(working("Review group", "Loading…"))
    _show_page(interaction, roster, 0, frozenset())


def turn_page(interaction: Interaction, start: int) -> None:
    roster, left_out = interaction.state
    _show_page(interaction, roster, start, _left_out(interaction, left_out))


def submit_group(interaction: Interaction, roster: str, left_out: list[int]) -> None:
    decide_group(interaction, roster, Action.CONFIRM, _left_out(interaction, left_out))


def keep_rule(interaction: Interaction, roster: str) -> None:
    report(interaction, review.keep_as_rule(interaction.context, roster, interaction.reviewer))


def undo(interaction: Interaction, reference: str, roster: str = "") -> None:
    report(interaction, review.undo(interaction.context, reference, interaction.reviewer, roster), is_undo=True)


def write_pending(interaction: Interaction) -> None:
    report(interaction, review.write_pending(interaction.context, interaction.reviewer), has_card=False)


def open_several(interaction: Interaction) -> None:
    interaction.open(working("Decide several", "Loading…"))
    wanted = queue_filter(interaction.origin.place)
    cards = cards_to_tick(interaction.context, interaction.viewer, wanted, MOST_TO_TICK)
    interaction.show(several_modal(cards, interaction.remembering()))


def tick(interaction: Interaction) -> None:
    """Slack reports each tick as it is made, and wants an acknowledgement. The submission carries them all again."""


def submit_several(interaction: Interaction) -> None:
    offered, ticked = ticks_offered(interaction.body["view"]), interaction.ticked()
    ticks = [each for value, each in offered.items() if value in ticked or ALL_LISTED in ticked]
    action = Action(interaction.entered()[FIELD]["selected_option"]["value"])
    report(interaction, decide_ticked(interaction.context, ticks, action, interaction.reviewer))


def ask_for_workbook(interaction: Interaction, _: str) -> None:
    interaction.open(file_modal(Form.WORKBOOK, interaction.remembering()))


def submit_workbook(interaction: Interaction) -> None:
    file_id = interaction.attached()
    proposal = propose(interaction.context, download(interaction.client, file_id))
    interaction.show(proposal_modal(proposal, interaction.remembering(file_id)))


def apply_decisions(interaction: Interaction, file_id: str) -> None:
    receipt = apply_workbook(interaction.context, download(interaction.client, file_id), interaction.reviewer)
    interaction.tell(Post("The workbook was applied.", receipt_blocks(receipt)))


def _show_page(interaction: Interaction, roster_id: str, start: int, left_out: frozenset[int]) -> None:
    if len(left_out) > MOST_LEFT_OUT:
        raise IntakeError(f"More than {MOST_LEFT_OUT} are left out. Decide a group like this in the run's workbook.")
    roster = review.get_roster(interaction.context, roster_id)
    page = members_of(interaction.context, roster, start, GROUP_PAGE)
    interaction.show(
        group_modal(
            roster,
            page,
            start,
            left_out,
            interaction.remembering(roster_id, sorted(left_out)),
            interaction.context.fields,
        )
    )


def _left_out(interaction: Interaction, earlier: list[int]) -> frozenset[int]:
    """A tick leaves a member out, or puts back one that was left out before this page was drawn."""
    return frozenset(earlier) ^ {int(place) for place in interaction.ticked()}
