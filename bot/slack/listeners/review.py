"""The buttons and modals that decide findings."""

from typing import Any

from bot.slack.ids import FIELD, Click
from bot.slack.listeners.surfaces import report
from bot.slack.views.blocks import Block, button, section
from bot.slack.views.modals import GROUP_PAGE, alias_choices, alias_modal, group_modal, working
from bot.slack.visit import Visit
from bot.workflow import review
from bot.workflow.alias_search import alias_options
from bot.workflow.cards import members_of
from matching.errors import IntakeError
from matching.review import Action, Choice, Kind

# A modal can remember 3,000 characters.
MOST_UNTICKED = 400


def decide(visit: Visit, finding: str, fingerprint: str, action: str, target: str = "") -> None:
    report(visit, review.decide(visit.context, Choice(finding, fingerprint, Action(action), target), visit.reviewer))


def open_alias(visit: Visit, finding: str, fingerprint: str, kind: str, name: str) -> None:
    visit.open(alias_modal(Kind(kind), name, visit.remembering(finding, fingerprint)))


def search_aliases(visit: Visit) -> list[Block]:
    return alias_choices(alias_options(visit.context, visit.state[0], visit.body.get("value", "")))


def submit_alias(visit: Visit, finding: str, fingerprint: str) -> None:
    decide(visit, finding, fingerprint, Action.ALIAS, visit.entered()[FIELD]["selected_option"]["value"])


def decide_group(visit: Visit, roster: str, action: str, unticked: frozenset[int] = frozenset()) -> None:
    receipt = review.decide_group(visit.context, roster, Action(action), visit.reviewer, unticked)
    can_be_a_rule = receipt.decided and action == Action.CONFIRM and review.get_roster(visit.context, roster).rule
    offer = section(
        "Should future courses that differ in this way match by themselves?",
        button("Keep as a rule", Click.KEEP_RULE, roster),
    )
    report(visit, receipt, [offer] if can_be_a_rule and visit.origin.place.surface != "thread" else [])


def open_group(visit: Visit, roster: str) -> None:
    visit.open(working("Review group", "Loading…"))
    _show_page(visit, roster, 0, frozenset())


def turn_page(visit: Visit, start: int) -> None:
    roster, unticked = visit.state
    _show_page(visit, roster, start, _unticked(visit, unticked))


def submit_group(visit: Visit, roster: str, unticked: list[int]) -> None:
    decide_group(visit, roster, Action.CONFIRM, _unticked(visit, unticked))


def keep_rule(visit: Visit, roster: str) -> None:
    report(visit, review.keep_as_rule(visit.context, roster, visit.reviewer))


def undo(visit: Visit, reference: str, roster: str = "") -> None:
    report(visit, review.undo(visit.context, reference, visit.reviewer, roster), undoable=False)


def write_pending(visit: Visit) -> None:
    report(visit, review.write_pending(visit.context, visit.reviewer), has_card=False)


def _show_page(visit: Visit, roster_id: str, start: int, unticked: frozenset[int]) -> None:
    if len(unticked) > MOST_UNTICKED:
        raise IntakeError(f"More than {MOST_UNTICKED} are unticked. Decide a group like this in the run's workbook.")
    roster = review.get_roster(visit.context, roster_id)
    page = members_of(visit.context, roster, start, GROUP_PAGE)
    visit.show(group_modal(roster, page, start, unticked, visit.remembering(roster_id, sorted(unticked))))


def _unticked(visit: Visit, earlier: list[int]) -> frozenset[int]:
    """Those of other pages, and those of this one. Each block's id lists the places on it."""
    boxes: dict[str, Any] = {block: entry for block, entry in visit.entered().items() if block[0].isdigit()}
    shown = {int(place) for block in boxes for place in block.split(",")}
    ticked = {int(box["value"]) for entry in boxes.values() for box in entry.get("selected_options") or ()}
    return frozenset({*earlier, *shown} - ticked)
