"""What a deleted listing has in common with others: an intake or a campus that the site no longer offers."""

from collections import defaultdict
from collections.abc import Sequence

from matching.lazy import cached_property
from matching.model.listing import Listing
from matching.model.result import Result
from matching.model.rules import Rules
from matching.names.key import name_key
from matching.questions.relations import first_intake


class Withdrawals:
    def __init__(self, results: Sequence[Result], rules: Rules) -> None:
        self._results, self._rules, self._campus = results, rules, rules.fields["campus"]

    def is_still_listed(self, listing: Listing) -> bool:
        return name_key(listing.name, self._rules) in self._offers_by_course

    def of(self, listing: Listing) -> str:
        """The label of its group, or nothing.

        A course that is still listed is judged by its own other listings, and one that has gone by the whole site's.
        """
        offers = self._offers_by_course.get(name_key(listing.name, self._rules)) or self._all_offers
        intake, campus = first_intake(listing.intake), listing.value("campus")
        intakes = {first_intake(text) for text, _ in offers}
        if intakes and not any(intake.fits(other) for other in intakes):
            return f"the {listing.intake} intake is withdrawn"
        words = set(self._campus.key(campus).split())
        campuses = [set(key.split()) for _, key in offers if key]
        if words and campuses and not any(words <= other or other <= words for other in campuses):
            return f"no longer offered at {campus}"
        return ""

    @cached_property
    def _offers_by_course(self) -> dict[str, set[tuple[str, str]]]:
        """The intakes and campuses that the site gives, under its own name for the course and the catalogue's."""
        offers = defaultdict(set)
        for result in self._results:
            if site := result.site:
                for name in {site.name, (result.catalogue or site).name}:
                    offers[name_key(name, self._rules)].add((site.intake, self._campus.key(site.value("campus"))))
        return dict(offers)

    @cached_property
    def _all_offers(self) -> set[tuple[str, str]]:
        return {offer for offers in self._offers_by_course.values() for offer in offers}
