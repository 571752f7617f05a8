"""Deciding several findings of the queue in one click."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from bot.workflow.context import Context, digest_of
from bot.workflow.decisions.batches import Receipt, Reviewer, submit
from bot.workflow.decisions.checking import GONE, OUTDATED, already_decided
from matching.errors import BadInput
from matching.model.decision import Choice, Skip
from matching.model.finding import Action, Finding


class Tick(NamedTuple):
    """A finding as the list showed it."""

    finding: str
    fingerprint: str
    promised: str
    """A digest of what Confirm was said to write. Unlike a card, an open list is not redrawn when that changes."""

    @classmethod
    def of(cls, finding: Finding) -> "Tick":
        return cls(finding.id, finding.fingerprint, digest_of(finding.promises))


def decide_ticked(context: Context, ticks: Sequence[Tick], action: Action, by: Reviewer) -> Receipt:
    """They may be of several sources, and one Undo reverses them all."""
    if not ticks:
        raise BadInput("Nothing was ticked, so nothing was decided.")
    stored = {finding.id: finding for finding in context.store.findings.get_many(tick.finding for tick in ticks)}
    by_source, skipped = defaultdict(list), []
    for tick in ticks:
        choice, finding = Choice(tick.finding, tick.fingerprint, action, routine_only=True), stored.get(tick.finding)
        if not finding:
            skipped.append(Skip(tick.finding, "A ticked finding", GONE))
        elif Tick.of(finding) != tick:
            skipped.append(already_decided(finding, choice) or Skip(finding.id, finding.result.listing.name, OUTDATED))
        else:
            by_source[finding.source].append(choice)
    receipt = submit(context, by_source, by, "ticked in the queue")
    return receipt._replace(skipped=[*skipped, *receipt.skipped])
