"""A source's last good scrape, reconciled with the catalogue and the standing decisions as they are now."""

import threading
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from typing import TypeVar
from weakref import WeakKeyDictionary

from bot.workflow.context import Context, digest_of
from bot.workflow.findings.identity import StoredFindings, with_keys
from bot.workflow.plans.past_decisions import PastDecisions
from bot.workflow.sources.stored import definition, find_source
from matching.lazy import cached_property
from matching.model.evidence import Observation
from matching.model.finding import Finding, FindingState
from matching.model.listing import Listing, Note
from matching.model.result import Result
from matching.model.source import SourceState
from matching.names.key import name_key
from matching.names.shape import is_same_name
from matching.questions.asking import Questions, RunEvidence
from matching.questions.observing import history_of
from matching.questions.report import Reported, without_lone_groups
from matching.reconcile import reconcile_source
from matching.rules import Rules
from storage.catalogue.collection import SourceDocuments
from storage.records.findings import FindingSummary
from storage.records.store import Store

KEPT_COMPARISONS = 8
KEPT_BYTES = 30_000_000
"""Of stored documents. That is some 120,000 listings."""

Named = TypeVar("Named")

_recent: WeakKeyDictionary[Store, OrderedDict[str, "SourceComparison"]] = WeakKeyDictionary()
_recent_lock = threading.Lock()


class SourceComparison:
    """Each part is worked out when it is first needed."""

    def __init__(self, context: Context, state: SourceState, stored: SourceDocuments) -> None:
        self.source, self.stored, self.stamp = state.id, stored, stamp_of(context, state, stored.stamp)
        self.today = _this_month(context)
        self._store, self._catalogue, self._snapshot = context.store, context.catalogue, state.snapshot
        self._has_scrape = bool(state.snapshot)
        self._paths, self._definition = context.catalogue.mapping.fields, definition(context, state)

    @cached_property
    def past(self) -> PastDecisions:
        rules = replace(self._definition.rules(), tracks_availability=self._paths.holds("availability"))
        return PastDecisions(self._store.decisions.remembered(self.source), rules, self.today)

    @cached_property
    def unseen(self) -> set[str]:
        """The site may have gained a course since it was read, so an old scrape cannot call these documents deleted."""
        return self.stored.added_since(self._snapshot) if self._snapshot else set()

    @cached_property
    def listings(self) -> list[Listing]:
        noted = (each._replace(note=Note.UNSEEN) if each.id in self.unseen else each for each in self.catalogued)
        return list(self.past.applied_to(noted))

    @cached_property
    def rules(self) -> Rules:
        return self.past.rules.for_listings(self.site, self.listings)

    @cached_property
    def site(self) -> list[Listing]:
        """The scrape, without the fields that the catalogue has no place for. That can make two listings one."""
        narrowed = (self._paths.narrow(listing) for listing in self._scraped())
        return list({(listing.content(), listing.note): listing for listing in narrowed}.values())

    def stored_findings(self) -> list[FindingSummary]:
        return self._store.findings.summaries_of_source(self.source)

    @cached_property
    def catalogued(self) -> list[Listing]:
        """As the documents have them, with nothing that was decided."""
        return self._catalogue.listings(self.stored, self.source, self.past.rules)

    def _scraped(self) -> list[Listing]:
        return self._store.files.get_snapshot(self._snapshot).listings(self.source) if self._snapshot else []

    @cached_property
    def site_fields(self) -> tuple[str, ...]:
        """The fields that the site gives for any listing."""
        given = {field for listing in self.site for field in listing.values}
        return tuple(field for field in self.rules.fields.names if field in given)

    @cached_property
    def results(self) -> list[Result]:
        # Before a first good scrape nothing is known of the site, which is not to say that it lists nothing.
        if not self._has_scrape:
            return []
        memory = self.past.memory(self.listings)
        return reconcile_source(self.site, self.listings, self.rules, memory, self.today)

    @cached_property
    def report(self) -> list[Reported]:
        """Each result, with the findings about it that nobody has answered or whose answers are pending."""
        questions = Questions(self.results, self.rules, self.today, self._evidence())
        asked = [
            [
                with_keys(each, self.rules)
                for each in questions.about(result)
                if not self.past.have_answered(each, self.site_fields)
            ]
            for result in self.results
        ]
        current = [each for own in asked for each in own]
        stored = StoredFindings(current, self.stored_findings(), self._store.findings, self.rules)
        return [
            Reported(result, [self._with_its_state(each) for each in stored.identify(own)], self.rules.fields)
            for result, own in zip(self.results, asked, strict=True)
        ]

    @cached_property
    def findings(self) -> dict[str, Finding]:
        return {finding.id: finding for row in self.report for finding in row.findings}

    def open_report(self) -> list[Reported]:
        """Each result, with the findings that wait for a reviewer. Exact duplicates are asked about once."""
        rows = []
        for row in self.report:
            waiting = [one for one in row.findings if one.state is FindingState.OPEN and self.findings[one.id] is one]
            rows.append(row._replace(findings=waiting))
        return without_lone_groups(rows)

    def observed(self, result: Result) -> list[Observation]:
        """The changes that runs have seen in the listing, the latest first."""
        keys = {name_key(name, self.rules) for name in (result.listing.name, *result.listing.aliases)}
        found = self._store.observations.about(self.source, lambda name: name_key(name, self.rules) in keys)
        return history_of(result.seen, found, self.rules)

    def _evidence(self) -> RunEvidence:
        returns = self._by_name(
            (each.listing.name, each) for each in self._store.observations.standing_returns(self.source)
        )
        return RunEvidence(
            self._store.page_checks.answers(self.source),
            {
                (*place, observation.field)
                for place, result in self.matches.items()
                if result.changes and (of_course := returns.get(name_key(result.listing.name, self.rules)))
                for observation in of_course
                if history_of(result.seen, [observation], self.rules)
            },
        )

    def _with_its_state(self, finding: Finding) -> Finding:
        is_pending = (finding.id, finding.fingerprint) in self.past.pending
        return replace(finding, state=FindingState.PENDING) if is_pending else finding

    @cached_property
    def matches(self) -> dict[tuple[str, str], Result]:
        """By the catalogue listing's id and intake."""
        return {(r.catalogue.id, r.catalogue.intake): r for r in self.results if r.catalogue and r.site}

    def shown_as(self, record_id: str) -> Sequence[Result]:
        """The matches of each intake that a document holds."""
        return self._matches_by_record.get(record_id, ())

    @cached_property
    def _matches_by_record(self) -> dict[str, list[Result]]:
        index = defaultdict(list)
        for (record_id, _), result in self.matches.items():
            index[record_id].append(result)
        return index

    @cached_property
    def by_id(self) -> dict[str, Listing]:
        return {listing.id: listing for listing in self.listings}

    def course(self, name: str) -> Sequence[Listing]:
        """The catalogue's active listings of that name."""
        namesakes = self._courses.get(name_key(name, self.rules), ())
        return [listing for listing in namesakes if is_same_name(name, listing.name, self.rules)]

    def findings_named(self, name: str) -> Sequence[Finding]:
        return self._findings_by_name.get(name_key(name, self.rules), ())

    def handles(self, listing: Listing) -> list[str]:
        """What a listing is known by even when its detail page fails."""
        return list(filter(None, (name_key(listing.name, self.rules), listing.url)))

    @cached_property
    def unknown(self) -> set[str]:
        unread = (r for r in self.results if Note.UNKNOWN in (r.note, r.listing.note))
        return {handle for r in unread for side in (r.site, r.catalogue) if side for handle in self.handles(side)}

    @cached_property
    def _courses(self) -> dict[str, list[Listing]]:
        return self._by_name((listing.name, listing) for listing in self.listings if listing.active)

    @cached_property
    def _findings_by_name(self) -> dict[str, list[Finding]]:
        return self._by_name((finding.result.listing.name, finding) for finding in self.findings.values())

    def _by_name(self, named: Iterable[tuple[str, Named]]) -> dict[str, list[Named]]:
        index = defaultdict(list)
        for name, item in named:
            index[name_key(name, self.rules)].append(item)
        return index


class ScrapeComparison(SourceComparison):
    """With a scrape that has just been made and is not stored yet."""

    def __init__(self, context: Context, state: SourceState, before: SourceComparison, scraped: list[Listing]) -> None:
        super().__init__(context, replace(state, snapshot=""), before.stored)
        self.past, self.catalogued = before.past, before.catalogued
        self._listings_scraped, self._has_scrape = scraped, True

    def _scraped(self) -> list[Listing]:
        return self._listings_scraped


def stamp_of(context: Context, state: SourceState, documents: str) -> str:
    """A digest of everything that a source's findings follow from."""
    setting = context.release, context.catalogue_settings(), _this_month(context)
    pages = sorted(context.store.page_checks.answers(state.id).items())
    return digest_of(setting, state.text, state.snapshot, state.revision, documents, pages)


def compare_source(context: Context, source: str) -> SourceComparison:
    return compare_state(context, find_source(context, source))


def compare_state(context: Context, state: SourceState, stored: SourceDocuments | None = None) -> SourceComparison:
    """The source as it is now. The work is reused for as long as none of its inputs has changed."""
    current = SourceComparison(context, state, stored or context.catalogue.documents_of(state.id))
    with _recent_lock:
        recent = _recent.setdefault(context.store, OrderedDict())
        if (known := recent.pop(state.id, None)) and known.stamp == current.stamp:
            current = known
        recent[state.id] = current
        while len(recent) > KEPT_COMPARISONS or sum(kept.stored.size for kept in recent.values()) > KEPT_BYTES:
            recent.popitem(last=False)
    return current


def _this_month(context: Context) -> date:
    """Intakes pass by the month. Reconciling as of its first day lets one day's work serve the next."""
    return context.today().replace(day=1)
