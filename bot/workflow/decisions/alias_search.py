"""The search behind Alias."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.workflow.context import Context
from bot.workflow.decisions.review import get_finding
from bot.workflow.plans.planner import NO_COURSE
from bot.workflow.sources.stored import rules_of
from bot.workflow.words import facts
from matching.model.finding import Finding, FindingKind
from matching.model.listing import Listing
from matching.questions.changes import Relation, relation

MOST_OPTIONS = 100
MOST_WORDS = 8
LISTINGS_SEARCHED = 400


class AliasOption(NamedTuple):
    target: str
    listing: Listing | None
    """None stands for "no course in the catalogue"."""
    facts: str = ""


def alias_options(context: Context, finding_id: str, typed: str) -> list[AliasOption]:
    finding, words = get_finding(context, finding_id), typed.replace("\0", " ").split()[:MOST_WORDS]
    if finding.kind is FindingKind.DELETED:
        new = context.store.findings.new_named(finding.source, words, MOST_OPTIONS)
        return [
            AliasOption(other.id, other.result.listing, facts(other.result.listing, context.fields)) for other in new
        ]
    options = [
        AliasOption(listing.id, listing, facts(listing, context.fields))
        for listing in _courses(context, finding, words)
    ]
    if finding.kind is FindingKind.MODIFIED:
        options.insert(0, AliasOption(NO_COURSE, None))
    return options[:MOST_OPTIONS]


def _courses(context: Context, finding: Finding, words: Sequence[str]) -> list[Listing]:
    """The listings in the site's intake, and one listing of each course that has none. Suggestions go first."""
    result, today = finding.result, context.today()
    suggested = [suggestion.listing for suggestion in result.suggestions]
    found = context.catalogue.search(finding.source, words, rules_of(context, finding.source), LISTINGS_SEARCHED)
    own = result.catalogue.id if result.catalogue else None
    listings = [one for one in (*(() if words else suggested), *found) if one.active and one.id != own]
    fitting = {one.id: one for one in listings if relation(result.listing, one, today) is Relation.SAME}
    covered = {one.name for one in fitting.values()}
    others = {one.name: one for one in listings if one.name not in covered}
    rank = {one.id: place for place, one in enumerate(suggested)}
    return sorted([*fitting.values(), *others.values()], key=lambda one: (rank.get(one.id, len(rank)), one.name))
