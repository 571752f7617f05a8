"""What a deleted listing has in common with others: an intake or a campus that the site no longer offers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from matching.lazy import cached_property
from matching.model.listing import Listing
from matching.model.result import Result
from matching.model.rules import Rules
from matching.names.key import name_key, read_name
from matching.names.words import lexicon
from matching.questions.relations import first_intake


class Withdrawals:
    def __init__(self, results: Sequence[Result], rules: Rules) -> None:
        self._results, self._rules, self._campus = results, rules, rules.fields["campus"]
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

    def _offers_in(self, listings: Iterable[Listing]) -> set[tuple[str, str]]:
        """The intakes that they give, each with the key of its campus."""
        wordings = {(listing.intake, listing.value("campus")) for listing in listings}
        return {(intake, self._campus.key(campus)) for intake, campus in wordings}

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
        return self._offers_in(result.site for result in self._results if result.site)
