"""The decisions that were only possible because an earlier one had joined a site's listing to the catalogue's."""

from collections import defaultdict
from collections.abc import Sequence

from bot.workflow.context import Context
from matching.model.decision import Decision, DecisionState
from matching.model.finding import Action, FindingKind

DEPENDENTS_OF = "after:"
"""Before a decision's or a click's reference, it stands for their dependents."""


def dependents_of(context: Context, decisions: Sequence[Decision]) -> list[Decision]:
    """Those that still stand, oldest first. They went through the same site name, or the same link."""
    joins = [decision for decision in decisions if _joins_two_listings(decision)]
    found = {}
    for source in {join.source for join in joins}:
        own = [join for join in joins if join.source == source]
        by_name = defaultdict(list)
        for join in own:
            for name in join.names:
                by_name[name].append(join)
        for later in context.store.decisions.standing_since(source, min(join.at for join in own)):
            if any(_depends_on(later, join) for join in by_name.get(later.name, ())):
                found[later.id] = later
    return sorted(found.values(), key=lambda decision: (decision.at, decision.position))


def _joins_two_listings(decision: Decision) -> bool:
    is_match = decision.kind is FindingKind.SUGGESTED and decision.choice.action in (Action.CONFIRM, Action.RENAME)
    return decision.state is DecisionState.UNDONE and (is_match or decision.choice.action is Action.ALIAS)


def _depends_on(later: Decision, join: Decision) -> bool:
    if later.at <= join.at or later.choice.action not in (Action.CONFIRM, Action.RENAME):
        return False
    links = join.remembered.links if join.remembered else ()
    joined = {link.catalogue_id for link in links} | {str(write.id) for write in join.writes}
    # A new document is a copy of the course under the catalogue's name, which only the alias led to.
    through_the_alias = len(join.names) > 1 and later.kind is not FindingKind.DELETED
    return any(str(write.id) in joined or (write.inserts and through_the_alias) for write in later.writes)
