"""What a source's standing decisions tell its next reconciliation, in today's keys."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import partial

from matching.engine.site_keys import site_key
from matching.fields.field import Units
from matching.fields.reading.years import first_intake
from matching.fields.registry import Fields
from matching.model.finding import Finding, FindingKind
from matching.model.listing import Listing, Note
from matching.model.memory import IgnoredListing, IgnoredValue, Link, Memory, Pair, Remembered, SeenListing, SpareAlias
from matching.names.key import name_key
from matching.names.shape import is_same_name
from matching.rules import Rules
from storage.records.decisions import Decision


class PastDecisions:
    def __init__(self, decisions: Collection[Decision], rules: Rules, today: date) -> None:
        self.decisions = decisions
        self.pending: set[tuple[str, str]] = set()
        """The id and fingerprint of each finding whose answer waits for the catalogue to allow writes."""
        remembered: list[Remembered] = []
        for decision in decisions:
            if decision.pending:
                self.pending.update(decision.settles)
            elif decision.remembered:
                remembered.append(decision.remembered)
        remembered, self._todays_ids = _under_todays_ids(remembered)
        kept, untracked = {each.rule for each in remembered} - {""}, {each.untracked for each in remembered} - {""}
        self.rules = replace(rules, kept=tuple(sorted(kept)), untracked=tuple(sorted(untracked)))
        self._today = today
        self._site_marks_closures = any(each.site_marks_closures for each in remembered)
        restored = {record for each in remembered for record in each.restored}
        withdrawn = [pair for each in remembered for pair in each.withdrawn if pair[1] not in restored]
        self.withdrawn = dict(withdrawn)
        self._hidden = {record for _, record in withdrawn}
        self._notes = {(record, intake): Note[note] for each in remembered for record, intake, note in each.notes}
        self._links: dict[Hashable, Link] = {}
        self._apart: dict[tuple[Hashable, str], Pair] = {}
        self._aliases: dict[str, list[SpareAlias]] = defaultdict(list)
        self._ignored_listings: dict[tuple[str, str], list[IgnoredListing]] = defaultdict(list)
        self._ignored_values: dict[tuple[str, str, str], list[IgnoredValue]] = defaultdict(list)
        for each in remembered:
            self._take_in(each)

    def rules_with(self, units: Mapping[str, Units]) -> Rules:
        """The rules, with fields that know what is usual among the source's values."""
        fields = (replace(field, usual_units=partial(Units, *units[field.name])) for field in self.rules.fields)
        return replace(self.rules, declared=Fields(fields))

    def applied_to(self, listings: Iterable[Listing]) -> Iterator[Listing]:
        """The catalogue with its notes and spare aliases, and without what Undo has taken back."""
        for listing in listings:
            if not listing.active and listing.id in self._hidden:
                continue
            if note := self._notes.get((listing.id, listing.intake)):
                listing = listing._replace(note=note)
            for course, alias in self._aliases.get(name_key(listing.name, self.rules), ()):
                is_that_course = is_same_name(course.name, listing.name, self.rules)
                if is_that_course and self.rules.fields.are_one_variant(course, listing):
                    listing = listing._replace(aliases=(*listing.aliases, alias))
            yield listing

    def memory(self, listings: Iterable[Listing]) -> Memory:
        """Without links whose intake is gone or linked since: they would take another of the document's."""
        held = defaultdict(list)
        for listing in listings:
            held[listing.id].append(listing.intake)
        latest = {(link.catalogue_id, link.intake): link for link in self._links.values()}
        links = [link for link in latest.values() if self._holds(link, held[link.catalogue_id])]
        pairs = [Pair(link.site, link.catalogue_id) for link in links]
        return Memory(pairs, list(self._apart.values()), self._site_marks_closures)

    def under_todays_id(self, finding: Finding) -> Finding:
        """A stored finding, whose catalogue listing a decision may have given another id since."""
        stored = finding.result.catalogue
        if not stored or stored.id not in self._todays_ids:
            return finding
        return replace(
            finding, result=finding.result._replace(catalogue=stored._replace(id=self._todays_ids[stored.id]))
        )

    def are_apart(self, site: SeenListing, catalogue_id: str) -> bool:
        return (site_key(site, self.rules), catalogue_id) in self._apart

    def have_answered(self, finding: Finding, site_fields: Collection[str]) -> bool:
        result = finding.result
        if finding.kind is FindingKind.MODIFIED and result.catalogue:
            return all(self._ignores_value(result.catalogue, field, new) for field, (_, new) in result.changes.items())
        return finding.kind is FindingKind.NEW and self._ignores_listing(result.listing, site_fields)

    def _ignores_listing(self, site: Listing, site_fields: Collection[str]) -> bool:
        """Whether it was rejected, and is the same now in every field that the site gave both then and now."""
        fields = self.rules.fields
        return any(
            all(
                fields[name].key(site.value(name)) == fields[name].key(seen.value(name))
                for name in seen_fields
                if name in site_fields and fields[name].is_tracked
            )
            for seen, seen_fields in self._ignored_listings.get((name_key(site.name, self.rules), site.intake), ())
            if is_same_name(site.name, seen.name, self.rules)
        )

    def _ignores_value(self, stored: Listing, field: str, site_wording: str) -> bool:
        key = self.rules.fields[field].key
        return any(
            key(ignored.site) == key(site_wording) and key(ignored.stored) == key(stored.value(field))
            for ignored in self._ignored_values.get((stored.id, stored.intake, field), ())
        )

    def _take_in(self, remembered: Remembered) -> None:
        """The latest word on a pair stands: one that was rejected can still be joined."""
        for pair in remembered.apart:
            self._apart[site_key(pair.site, self.rules), pair.catalogue_id] = pair
        for link in remembered.links:
            key = site_key(link.site, self.rules)
            self._apart.pop((key, link.catalogue_id), None)
            self._links.pop(key, None)
            self._links[key] = link
        for spare in remembered.aliases:
            self._aliases[name_key(spare.course.name, self.rules)].append(spare)
        for ignored in remembered.ignored_listings:
            self._ignored_listings[name_key(ignored.listing.name, self.rules), ignored.listing.intake].append(ignored)
        for value in remembered.ignored_values:
            self._ignored_values[value.catalogue_id, value.intake, value.field].append(value)

    def _holds(self, link: Link, held: Iterable[str]) -> bool:
        intake = first_intake(link.intake)
        has_lapsed = link.lapses and intake.has_passed(self._today)
        return not has_lapsed and any(intake.fits(first_intake(text)) for text in held)


def _under_todays_ids(remembered: Sequence[Remembered]) -> tuple[list[Remembered], dict[str, str]]:
    """What was remembered of a listing follows it when a later decision gives it another id."""
    later: dict[str, str] = {}
    followed = []
    for each in reversed(remembered):
        followed.append(each.with_ids(lambda record: later.get(record, record)) if later else each)
        later.update({before: later.get(after, after) for before, after in each.new_ids})
    return followed[::-1], later
