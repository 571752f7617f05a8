"""A source's last good scrape, reconciled with the catalogue and the standing decisions as they are now."""

import threading
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar
from weakref import WeakKeyDictionary

from bot.workflow.context import Context, digest_of
from bot.workflow.findings.past_decisions import PastDecisions
from bot.workflow.findings.questions import findings_in
from bot.workflow.sources.stored import definition, find_source
from matching.lazy import cached_property
from matching.model.finding import Finding
from matching.model.listing import DATA_POINTS, Listing, Note
from matching.model.result import Result
from matching.model.source import SourceState
from matching.model.table import ListingTable
from matching.names.key import name_key
from matching.reconcile import Reconciliation, reconcile
from storage.catalogue.collection import SourceDocuments

KEPT_COMPARISONS = 8
KEPT_LISTINGS = 250_000

Named = TypeVar("Named")

_recent: WeakKeyDictionary[Context, OrderedDict[str, "SourceComparison"]] = WeakKeyDictionary()
_recent_lock = threading.Lock()


class SourceComparison:
    def __init__(self, context: Context, state: SourceState, shelf: SourceDocuments, stamp: str) -> None:
        self.source, self.shelf, self.stamp, self.today = state.id, shelf, stamp, context.today()
        self.lessons = PastDecisions(
            context.store.decisions.remembered(state.id), definition(state).rules(), self.today
        )
        self.rules = self.lessons.rules
        # The site may have gained a course since it was read, so an old scrape cannot call a newer listing deleted.
        unseen = shelf.added_since(state.snapshot) if state.snapshot else ()
        stored = context.catalogue.listings(shelf, state.id, self.rules)
        noted = (listing._replace(note=Note.UNSEEN) if listing.id in unseen else listing for listing in stored)
        self.listings = list(self.lessons.applied_to(noted))
        self._files, self._fields = context.store.files, context.catalogue.mapping.fields
        self._snapshot = state.snapshot

    @cached_property
    def reconciliation(self) -> Reconciliation:
        catalogue, memory = ListingTable.of(self.listings), self.lessons.memory(self.listings)
        return reconcile(self._site(), catalogue, rules=self.rules, memory=memory, today=self.today)

    @cached_property
    def results(self) -> list[Result]:
        # Before a first good scrape nothing is known of the site, which is not to say that it lists nothing.
        return list(self.reconciliation) if self._snapshot else []

    @cached_property
    def findings(self) -> dict[str, Finding]:
        return {finding.id: finding for finding in findings_in(self.results, self.lessons, self.today)}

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
        return self._courses.get(name_key(name, self.rules), ())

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

    def _site(self) -> ListingTable:
        """The scrape, without the fields that the catalogue has no place for."""
        columns = self._files.get_snapshot(self._snapshot)
        site = ListingTable.from_columns({**columns, "source": [self.source] * len(columns["id"])})
        if not (blanks := {field: "" for field in ("intake", *DATA_POINTS) if not self._fields.holds(field)}):
            return site
        narrowed = (listing._replace(**blanks) for listing in site)  # type: ignore[arg-type]
        return ListingTable.of({listing._replace(id=""): listing for listing in narrowed}.values())


def compare_source(context: Context, source: str) -> SourceComparison:
    """The source as it is now. The work is reused for as long as none of its inputs has changed."""
    state, shelf = find_source(context, source), context.catalogue.shelf(source)
    mapping = context.catalogue.mapping.model_dump_json()
    stamp = digest_of(state.text, state.snapshot, state.revision, shelf.stamp, mapping, context.today())
    with _recent_lock:
        known = _recent.setdefault(context, OrderedDict()).get(source)
    current = known if known and known.stamp == stamp else SourceComparison(context, state, shelf, stamp)
    with _recent_lock:
        recent = _recent[context]
        recent[source] = current
        recent.move_to_end(source)
        while len(recent) > KEPT_COMPARISONS or sum(len(kept.listings) for kept in recent.values()) > KEPT_LISTINGS:
            recent.popitem(last=False)
    return current
