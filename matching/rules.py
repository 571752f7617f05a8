"""How one source's names and values are read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from matching.fields.field import Calendar
from matching.fields.registry import BUILT_IN, Fields
from matching.model.listing import Listing

if TYPE_CHECKING:
    from matching.model.table import ListingTable


@dataclass(frozen=True)
class Rules:
    """A source's own rules, on top of the built-in tables and the team's fields."""

    synonyms: tuple[tuple[str, str], ...] = ()
    stop_words: tuple[str, ...] = ()
    strip: tuple[str, ...] = ()
    terms: tuple[tuple[str, int], ...] = ()
    fee_audience: str = ""
    per_year: tuple[tuple[str, float], ...] = ()
    """How many semesters, credits and so on make a year."""
    day_first: bool | None = None
    kept: tuple[str, ...] = ()
    """Naming differences that a reviewer kept as rules: each is a `Group.rule`."""
    untracked: tuple[str, ...] = ()
    """The fields that a reviewer has stopped tracking for this source."""
    declared: Fields = BUILT_IN
    tracks_availability: bool = True
    """The catalogue has a place for it, so it is worth reading from titles and intakes."""

    @cached_property
    def calendar(self) -> Calendar:
        return Calendar(self.terms, self.day_first)

    @cached_property
    def fields(self) -> Fields:
        """The team's fields, set to read this source's values."""
        fields = {
            field.name: replace(
                field, calendar=self.calendar, per_year=self.per_year, is_tracked=field.name not in self.untracked
            )
            for field in self.declared
        }
        if self.fee_audience:
            fields["fee"] = replace(fields["fee"], audience=self.fee_audience)
        return Fields(fields.values())

    def for_listings(self, site: Sequence[Listing], catalogue: Sequence[Listing]) -> "Rules":
        """These rules, with fields that know what is usual among one source's values."""
        from matching.model.table import ListingTable  # It needs pandas, which is slow to import.

        return self.for_tables(ListingTable.of(site), ListingTable.of(catalogue))

    def for_tables(self, site: "ListingTable", catalogue: "ListingTable") -> "Rules":
        return replace(self, declared=Fields(field.kind.for_source(field, catalogue, site) for field in self.fields))


DEFAULT_RULES = Rules()
