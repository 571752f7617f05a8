"""What a run needs to know of a comparison. It is stored, so that a run which finds no change need not reconcile."""

from collections import defaultdict

from bot.workflow.context import Context
from bot.workflow.findings.comparison import SourceComparison
from bot.workflow.sources.stored import definition
from matching.model.finding import FindingKind, FindingState
from matching.model.result import Outcome, Result
from matching.model.rules import Rules
from matching.model.run import FeeChange
from matching.model.source import DeletedPage, SourceState, Tally
from matching.names.key import name_key
from matching.questions.asking import Questions
from matching.reconcile import count_outcomes
from scraping.config.source import Source
from scraping.crawl.deleted_pages import may_look_at

MOST_PAGES_KEPT = 200


def tally_of(context: Context, state: SourceState, current: SourceComparison) -> Tally:
    pages = deleted_pages(current, definition(context, state)) if state.snapshot else ()
    return Tally(
        len(current.listings),
        count_outcomes(current.results),
        _listings_asked_about(current),
        pages if len(pages) <= MOST_PAGES_KEPT else None,
    )


def fee_change_in(result: Result, rules: Rules) -> FeeChange | None:
    fees = result.differences.get("fee")
    if fees and (share := rules.fields["fee"].relative_change(*fees)) is not None:
        return FeeChange(result.listing.name, *fees, share)
    return None


def deleted_pages(current: SourceComparison, source: Source) -> tuple[DeletedPage, ...]:
    """The pages, of courses that have left the site, that may be looked at."""
    rules = current.rules
    listed = {name_key(listing.name, rules) for listing in current.site}
    unlisted = (one for one in current.listings if one.active and name_key(one.name, rules) not in listed)
    if not any(may_look_at(listing.url, source) for listing in unlisted):
        return ()  # The usual case, which is known without reconciling.
    questions, link_key = Questions(current.results, rules, current.today), rules.fields["url"].key
    # A page that a listed course links to is up for that course's sake.
    in_use = {
        link_key(each.link)
        for result in current.results
        if result.site
        for each in (result.site, result.catalogue)
        if each
    }
    names = defaultdict(list)
    for listing in (result.listing for result in current.results if questions.has_left_the_site(result)):
        if may_look_at(listing.url, source) and link_key(listing.url) not in in_use:
            names[listing.url].append(listing.name)
    return tuple(DeletedPage(link, tuple(own)) for link, own in names.items())


def _listings_asked_about(current: SourceComparison) -> int:
    """A suggested match is one question about two listings. Those expired or rejected are asked of nobody."""
    asked = [row for row in current.report if any(each.state is FindingState.OPEN for each in row.findings)]
    unmatched = sum(result.outcome is not Outcome.MATCHED for result in current.results)
    return min(sum(2 if row.findings[0].kind is FindingKind.SUGGESTED else 1 for row in asked), unmatched)
