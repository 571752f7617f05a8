"""One source's coverage: how each of its values stands, when it was last verified, and which have been lost.

Like its findings, it follows from the reconciliation and is stored by each refresh.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from typing import NamedTuple

from bot.workflow.context import Context
from bot.workflow.findings.comparison import SourceReconciliation
from matching.coverage import Check, CheckedValue, check_results, count_by_field, never_checked
from matching.lazy import cached_property
from matching.model.listing import Listing
from matching.questions.changes import intake_of
from storage.records.ledgers import Ledger, ledger_digest
from storage.records.sources import Loss, SourceState

UNDO_KEEPS_TIME_FOR = timedelta(days=30)
"""How long a value that has left the catalogue keeps its time, in case it comes back."""
FEW_FAILED_PAGES = 3
"""So many fail on any day, and are back the next. The run says so, and that is enough."""
EXAMPLES = 3


class ValueStanding(NamedTuple):
    value: CheckedValue
    verified_at: datetime | None
    """When the site was last read to state it. None if there is no record of that."""


class SourceCoverage:
    def __init__(self, context: Context, state: SourceState, reconciliation: SourceReconciliation) -> None:
        self._state, self._now, self._before = state, context.now(), context.store.ledgers.get(state.id)
        fields = reconciliation.rules.fields
        if state.snapshot:
            self.values = list(check_results(reconciliation.results, fields))
        else:
            self.values = list(never_checked(on_offer(reconciliation.listings, reconciliation.today), fields))
        self.counts = count_by_field(self.values)

    def of_listing(self, listing: Listing) -> list[ValueStanding]:
        return [self._standing(value) for value in self.values if value.listing.place == listing.place]

    def unverified(self) -> list[ValueStanding]:
        return [self._standing(value) for value in self.values if value.check is not Check.AGREES]

    def losses(self) -> list[Loss]:
        lost = defaultdict(list)
        for value in self._lost:
            lost[value.field].append(value.listing.name)
        return [Loss(field, len(names), list(dict.fromkeys(names))[:EXAMPLES]) for field, names in lost.items()]

    def ledger(self) -> Ledger:
        """During a run, `last_good_at` is still that of the run before: the last to verify what stops agreeing."""
        before, last_good_at = self._before, self._state.last_good_at
        agreeing = {_with_wording(value) for value in self.values if value.check is Check.AGREES}
        others = {_with_wording(value) for value in self.values if value.check is not Check.AGREES}
        times = dict(before.verified_earlier)
        if last_good_at:
            times |= dict.fromkeys(before.agreeing - agreeing, last_good_at)
        earlier = {
            digest: at
            for digest, at in times.items()
            if digest in others or (digest not in agreeing and self._now - at < UNDO_KEEPS_TIME_FOR)
        }
        places = ((_place(value), value.check) for value in self.values)
        read = {place for place, check in places if check.is_read or place in self._read_before}
        return Ledger(self._state.snapshot, agreeing, earlier, read, set(map(_place, self._lost)))

    def _standing(self, value: CheckedValue) -> ValueStanding:
        digest = _with_wording(value)
        if value.check is Check.AGREES or digest in self._before.agreeing:
            return ValueStanding(value, self._state.last_good_at)
        return ValueStanding(value, self._before.verified_earlier.get(digest))

    @cached_property
    def _read_before(self) -> set[bytes]:
        """Without those whose loss has been told, so that it is told only once."""
        before = self._before
        is_told = self._state.losses_told == before.snapshot != self._state.snapshot
        return set(before.read - before.lost if is_told else before.read)

    @cached_property
    def _lost(self) -> list[CheckedValue]:
        lost = [value for value in self.values if value.check.is_missed and _place(value) in self._read_before]
        failed = {value.listing.name for value in lost if value.check is Check.PAGE_FAILED}
        if len(failed) > FEW_FAILED_PAGES:
            return lost
        return [value for value in lost if value.check is not Check.PAGE_FAILED]


def on_offer(listings: Iterable[Listing], today: date) -> Iterator[Listing]:
    """Those that a site could be expected to list."""
    return (listing for listing in listings if listing.active and not intake_of(listing).has_passed(today))


def _place(value: CheckedValue) -> bytes:
    return ledger_digest(value.listing.id, value.listing.intake, value.field)


def _with_wording(value: CheckedValue) -> bytes:
    """A value that has been edited is another value, of which nothing is known."""
    return ledger_digest(value.listing.id, value.listing.intake, value.field, value.stored)
