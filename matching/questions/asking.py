"""Turns one source's results into findings. Each changed field is a question of its own."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from datetime import date
from typing import NamedTuple

from matching.fields.field import Field, Offering
from matching.fields.kinds.money import Doubt
from matching.fields.reading.years import first_intake, intake_in
from matching.fields.registry import offering_of
from matching.fields.vocabulary import years_in
from matching.lazy import cached_property
from matching.model.finding import Finding, FindingKind
from matching.model.listing import Listing
from matching.model.result import Outcome, Result
from matching.names.key import name_key, read_name
from matching.names.shape import is_same_name
from matching.names.words import lexicon
from matching.questions.changes import Relation, changes_confirmed, describe_change, intake_of, relation
from matching.rules import Rules

KEEPS_FLIPPING = "the site keeps switching between these values"
PAGE_IS_UP = "the course's page is still up"
PAGES_ARE_GONE = "the course's page is gone"
YEARS_AHEAD = 5

# A finding's `due` is the month of its intake, counted from year 0, and these push it further back in the queue.
PASSED, UNDATED = 100_000, 200_000
ROUTINE, TRIVIAL = 1_000_000, 2_000_000


class RunEvidence(NamedTuple):
    """What runs have seen besides the latest list."""

    page_is_up: Mapping[str, bool] = {}
    """By the catalogue's link, for the deleted courses whose pages gave a clear answer."""
    flipping: Set[tuple[str, str, str]] = frozenset()
    """The (catalogue id, intake, field) of each value that the site keeps changing back."""
    switched_period: Set[tuple[str, str, str]] = frozenset()
    """Likewise of each amount that the site once stated, and has since begun to quote for another period."""


NO_EVIDENCE = RunEvidence()


class Questions:
    """The findings have no id or fingerprint yet, and nothing that reviewers have answered is left out."""

    def __init__(
        self,
        results: Sequence[Result],
        rules: Rules,
        today: date,
        evidence: RunEvidence = NO_EVIDENCE,
        other_offers: Iterable[tuple[str, str]] = (),
    ) -> None:
        """Identical pairs may be left out of `results`, if `other_offers` has the intake and campus of each."""
        self._rules, self._today, self._evidence = rules, today, evidence
        self._withdrawals = _Withdrawals(results, other_offers, rules)
        self._offered = {found.listing.place for result in results if not result.note for found in result.candidates}

    def about(self, result: Result) -> Iterator[Finding]:
        if result.outcome is Outcome.MATCHED or result.note:
            return
        if result.outcome is Outcome.MODIFIED:
            for field, change in result.changes.items():
                yield self._modified(result._replace(changes={field: change}), field)
        elif result.outcome is Outcome.NEW:
            yield self._new(result)
        # A suggested match is one card, not a new listing and a deleted one.
        elif result.listing.place not in self._offered:
            yield self._deleted(result)

    def _modified(self, result: Result, name: str) -> Finding:
        assert result.site and result.catalogue
        field, (old, new) = self._rules.fields[name], result.changes[name]
        offering = offering_of(result.site, result.catalogue)
        caution = field.doubt(old, new, offering) or self._doubt_of_year(field, new, offering)
        value = result.catalogue.id, result.catalogue.intake, name
        if not caution and value in self._evidence.switched_period:
            caution = Doubt.PERIOD.value
        if not caution and value in self._evidence.flipping:
            caution = KEEPS_FLIPPING
        change = describe_change(field, old, new, offering, is_doubted=bool(caution))
        is_trivial = field.kind.is_link or (not old and name != "availability")
        return self._finding(
            result,
            FindingKind.MODIFIED,
            change.label,
            caution,
            share=change.share,
            working=change.working,
            is_trivial=is_trivial,
        )

    def _doubt_of_year(self, field: Field, wording: str, offering: Offering) -> str:
        """A listing with no year takes a value for any year, but one from years ago is more likely a stale page."""
        if intake_in(offering).year or not (years_in(wording) and field.is_change("", wording)):
            return ""
        years = range(self._today.year - 1, self._today.year + YEARS_AHEAD)
        is_current = any(field.is_change("", wording, offering._replace(intake=str(year))) for year in years)
        return "" if is_current else f"the {field.noun} is for a year that has passed"

    def _new(self, result: Result) -> Finding:
        site, kind, fields = result.listing, self._kind_of_new(result), self._rules.fields
        label = result.group.label if result.group else ""
        # A new document has to take the site's values. Elsewhere a doubtful one is left to be asked about next.
        models = [
            found.listing
            for found in result.candidates
            if relation(site, found.listing, self._today) is Relation.ROLLOVER
        ]
        if result.sibling and not result.plausible and site.intake:
            label, models = f"known courses that now also start in {site.intake}", [result.sibling]
        elif not result.plausible:
            models = [Listing()]
        caution = "; ".join(dict.fromkeys(doubt for stored in models for doubt in fields.doubts(stored, site).values()))
        alone = self._finding(result, kind, "", caution)
        changes = changes_confirmed(alone, fields, self._today, in_group=False)
        # A move beyond the routine shares a card only with those in the same band.
        if label and models:
            label = ", and ".join([label, *(change.label for change in changes if not change.is_routine)])
        working = "; ".join(change.working for change in changes if change.working)
        shares = [change.share for change in changes if fields[change.field].kind.has_shares]
        share = shares[0] if len(shares) == 1 and models else None
        return self._finding(result, kind, label, caution, share=share, working=working)

    def has_left_the_site(self, result: Result) -> bool:
        """Whether it is asked about as deleted, with no other listing of its course left. Its page then says more."""
        listing = result.listing
        is_asked = result.outcome is Outcome.DELETED and not result.note and listing.place not in self._offered
        # A page that serves the course's other intakes or campuses says nothing about this one.
        return is_asked and not self._withdrawals.is_still_listed(listing)

    def _deleted(self, result: Result) -> Finding:
        listing = result.listing
        label = self._withdrawals.of(listing)
        page_is_up = self._evidence.page_is_up.get(listing.url) if self.has_left_the_site(result) else None
        if page_is_up is not None:
            label = "no longer listed" if page_is_up else PAGES_ARE_GONE
        return self._finding(result, FindingKind.DELETED, label, PAGE_IS_UP if page_is_up else "")

    def _kind_of_new(self, result: Result) -> FindingKind:
        if not result.plausible:
            return FindingKind.NEW
        # A retired listing that comes back under its own name is new again, not a guess.
        best, site = result.suggestions[0].listing, result.listing
        returns = not best.active and not result.tie and is_same_name(best.name, site.name, self._rules)
        return FindingKind.NEW if returns and best.intake == site.intake else FindingKind.SUGGESTED

    def _finding(
        self,
        result: Result,
        kind: FindingKind,
        label: str,
        caution: str,
        *,
        share: float | None = None,
        working: str = "",
        is_trivial: bool = False,
    ) -> Finding:
        """Findings with a caution group only with those that have the same one."""
        group = f"{label} ({caution})" if label and caution else label
        due = _month_due(result.listing, self._today) + (0 if caution else TRIVIAL if is_trivial else ROUTINE)
        return Finding(
            "", result.listing.source, kind, "", result, due, group, caution=caution, share=share, working=working
        )


class _Withdrawals:
    """What deleted listings have in common: an intake or a campus that the site no longer offers."""

    def __init__(self, results: Sequence[Result], other_offers: Iterable[tuple[str, str]], rules: Rules) -> None:
        self._results, self._other_offers = results, other_offers
        self._rules, self._campus = rules, rules.fields["campus"]
        self._offers: dict[str, set[tuple[str, str]]] = {}

    def is_still_listed(self, listing: Listing) -> bool:
        return name_key(listing.name, self._rules) in self._listed

    def of(self, listing: Listing) -> str:
        """The label of its group, or nothing.

        A course that is still listed is judged by its own other listings, and one that has gone by the whole site's.
        """
        offers = self._offers_of(name_key(listing.name, self._rules)) or self._all_offers
        intake, campus = first_intake(listing.intake), listing.value("campus")
        intakes = {first_intake(text) for text, _ in offers}
        if intakes and not any(intake.fits(other) for other in intakes):
            return f"the {listing.intake} intake is withdrawn"
        words = set(self._campus.key(campus).split())
        campuses = [set(key.split()) for _, key in offers if key]
        if words and campuses and not any(words <= other or other <= words for other in campuses):
            return f"no longer offered at {campus}"
        return ""

    def _offers_of(self, course: str) -> set[tuple[str, str]]:
        if course not in self._offers:
            self._offers[course] = self._offers_in(self._listed.get(course, ()))
        return self._offers[course]

    def _offers_in(self, listings: Iterable[Listing], others: Iterable[tuple[str, str]] = ()) -> set[tuple[str, str]]:
        """The intakes that they give, each with the key of its campus."""
        wordings = {(listing.intake, listing.value("campus")) for listing in listings}
        return {(intake, self._campus.key(campus)) for intake, campus in wordings.union(others)}

    @cached_property
    def _listed(self) -> dict[str, list[Listing]]:
        """The site's listings, under the key of its own name for the course and that of the catalogue's."""
        listed, words = defaultdict(list), lexicon(self._rules)
        for result in self._results:
            if site := result.site:
                listed[read_name(site.name, words).key].append(site)
                if result.catalogue and result.catalogue.name != site.name:
                    listed[read_name(result.catalogue.name, words).key].append(site)
        return dict(listed)

    @cached_property
    def _all_offers(self) -> set[tuple[str, str]]:
        return self._offers_in((result.site for result in self._results if result.site), self._other_offers)


def _month_due(listing: Listing, today: date) -> int:
    intake = intake_of(listing)
    if not (intake.year or intake.month):
        return UNDATED
    month = intake.month or 12
    year = intake.year or (today.year + 1 if month < today.month else today.year)
    return year * 12 + month + (PASSED if intake.has_passed(today) else 0)
