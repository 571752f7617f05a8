"""The courses that plans are made against: all of a source's, or only those that a click concerns."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from bot.workflow.context import Context, digest_of
from bot.workflow.plans.past_decisions import PastDecisions
from matching.lazy import cached_property
from matching.model.finding import Finding
from matching.model.listing import Listing
from matching.model.result import Outcome, Result
from matching.names.key import name_key
from matching.names.shape import is_same_name
from matching.rules import Rules
from storage.catalogue.collection import SourceDocuments
from storage.catalogue.editor import Editor
from storage.catalogue.flags import may_be_reversed
from storage.catalogue.mapping import CatalogueMapping
from storage.records.course_indexes import Habits


@dataclass
class Courses:
    source: str
    today: date
    rules: Rules
    past: PastDecisions
    stored: SourceDocuments
    habits: Habits
    listings: Sequence[Listing]
    """The catalogue's, with what was decided about them."""
    matches: Mapping[str, Mapping[str, Listing]]
    """The site's listings, by the id and then the intake of the catalogue listing that each is matched to."""
    site_fields: Sequence[str]
    """The fields that the site gives for any listing."""
    findings: Mapping[str, Finding]
    """Those that are open or pending."""
    unchecked: Collection[str]
    """The findings whose pages failed in the last run. They stay open, but cannot be answered."""
    is_flag_reversed: bool
    """The mapping seems to take live listings for retired ones, so nothing may be written."""

    def editor(self, context: Context, *, dry_run: bool = False) -> Editor:
        return context.catalogue.editor(
            self.stored, self.habits, self.source, self.rules, context.now(), dry_run=dry_run
        )

    def match_of(self, stored: Listing) -> Listing | None:
        return self.matches.get(stored.id, {}).get(stored.intake)

    def named(self, name: str) -> Sequence[Listing]:
        """The catalogue's active listings of that name."""
        namesakes = self._active_by_key.get(name_key(name, self.rules), ())
        return [listing for listing in namesakes if is_same_name(name, listing.name, self.rules)]

    def findings_named(self, name: str) -> Sequence[Finding]:
        return self._findings_by_key.get(name_key(name, self.rules), ())

    @cached_property
    def by_id(self) -> dict[str, Listing]:
        return {listing.id: listing for listing in self.listings}

    @cached_property
    def _active_by_key(self) -> dict[str, list[Listing]]:
        by_key = defaultdict(list)
        for listing in self.listings:
            if listing.active:
                by_key[name_key(listing.name, self.rules)].append(listing)
        return by_key

    @cached_property
    def _findings_by_key(self) -> dict[str, list[Finding]]:
        by_key = defaultdict(list)
        for finding in self.findings.values():
            by_key[name_key(finding.result.listing.name, self.rules)].append(finding)
        return by_key


def deleted_finding_id(listing: Listing) -> str:
    return digest_of(listing.source, Outcome.DELETED, listing.id, listing.intake)


def is_flag_reversed(mapping: CatalogueMapping, results: Sequence[Result]) -> bool:
    """Whether most of the site's listings that the catalogue knows are ones that it seems to have retired."""
    if not may_be_reversed(mapping):
        return False
    known = [
        result.catalogue or result.candidates[0].listing
        for result in results
        if result.site and (result.catalogue or result.candidates)
    ]
    retired = sum(not listing.active for listing in known)
    return retired >= 2 and retired > len(known) / 2
