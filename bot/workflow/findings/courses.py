"""A comparison of some of a source's courses, which costs little however large the source is."""

from collections.abc import Collection, Iterable

from bot.workflow.context import Context
from bot.workflow.findings.comparison import SourceComparison
from matching.lazy import cached_property
from matching.model.listing import Listing
from matching.model.source import SourceState
from matching.names.key import name_key
from storage.catalogue.collection import SourceDocuments
from storage.records.findings import FindingSummary


class CourseComparison(SourceComparison):
    """The site's and the catalogue's listings that go by one of some names, and some documents besides."""

    def __init__(
        self,
        context: Context,
        state: SourceState,
        stored: SourceDocuments,
        names: Iterable[str],
        documents: Collection[str],
        findings: Iterable[FindingSummary],
    ) -> None:
        super().__init__(context, state, stored)
        self._rules, self._scrape = self.past.rules, context.store.files.get_snapshot(state.snapshot)
        self._keys = {name_key(name, self._rules) for name in names}
        self._documents, self._findings = documents, list(findings)

    def stored_findings(self) -> list[FindingSummary]:
        return self._findings

    @cached_property
    def site_fields(self) -> tuple[str, ...]:
        given = self._scrape.fields_given()
        return tuple(field for field in self._rules.fields.names if field in given and self._paths.holds(field))

    def _scraped(self) -> list[Listing]:
        return self._scrape.listings(self.source, self._is_wanted)

    @cached_property
    def catalogued(self) -> list[Listing]:
        return self._catalogue.listings_named(self.stored, self.source, self._rules, self._is_wanted, self._documents)

    def _is_wanted(self, name: str) -> bool:
        return name_key(name, self._rules) in self._keys
