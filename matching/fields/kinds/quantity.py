"""What the kinds that have a size share: a value far from the source's others is more likely a misreading."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, ClassVar

from matching.fields.field import ANY_OFFERING, Field, Kind, Meaning, Offering, Units, Value

if TYPE_CHECKING:
    from matching.model.table import ListingTable

FEWEST_OTHERS = 3


class Quantity(Kind[Meaning]):
    far_factor: ClassVar[float]
    """A value is far from the others if it is this many times the largest, or the smallest is this many times it."""

    @property
    def settings(self) -> Mapping[str, Sequence[str]]:
        return {"min": (), "max": ()}

    @abstractmethod
    def sizes(self, field: Field, value: Value[Meaning], offering: Offering) -> list[float]:
        """The numbers that the value gives for the offering, in units that all of a source's values share."""

    def for_source(self, field: Field, stored: "ListingTable", site: "ListingTable") -> Field:
        return replace(field, usual_units=cache(lambda: self._usual(field, stored, site)))

    def units_of(self, field: Field, stored: "ListingTable", site: "ListingTable") -> Units:
        return Units()

    def doubt(self, field: Field, old: Value[Meaning] | None, new: Value[Meaning], offering: Offering) -> str:
        """A declared bound takes the place of the one that the source's values suggest."""
        sizes = self.sizes(field, new, offering)
        if not sizes:
            return ""
        if field.min and max(sizes) < self.size_of(field, field.min)[0]:
            return f"the {field.noun} is under {field.min}, the least that is expected"
        if field.max and min(sizes) > self.size_of(field, field.max)[0]:
            return f"the {field.noun} is over {field.max}, the most that is expected"
        known = [
            size for size in (*field.usual_units().span, *(self.sizes(field, old, offering) if old else ())) if size > 0
        ]
        is_small = known and not field.min and max(sizes) * self.far_factor <= min(known)
        is_large = known and not field.max and min(sizes) >= max(known) * self.far_factor
        return f"the {field.noun} is far outside what the source's other courses show" if is_small or is_large else ""

    def size_of(self, field: Field, wording: str) -> list[float]:
        value = field.read(wording)
        return self.sizes(field, value, ANY_OFFERING) if value else []

    def _usual(self, field: Field, stored: "ListingTable", site: "ListingTable") -> Units:
        """The site's values set the range only where the catalogue has too few, since they are the ones in doubt."""
        stored, site = (side.take(side.part("active").where(bool)) for side in (stored, site))
        units = self.units_of(field, stored, site)
        in_units = replace(field, usual_units=lambda: units)
        for side in (stored, site):
            sizes = []
            for wording, count in Counter(side.value(field.name).cells()).items():
                sizes += [size for size in self.size_of(in_units, wording) if size][:1] * count
            if span := span_of(sizes, is_trusted=side is stored):
                return units._replace(span=span)
        return units


def span_of(sizes: list[float], *, is_trusted: bool) -> tuple[float, ...]:
    """The extremes are left out, so that a few wrong values do not vouch for more of their kind."""
    if len(sizes) < FEWEST_OTHERS:
        return ()
    ordered, strays = sorted(sizes), len(sizes) // 20 if is_trusted else max(len(sizes) // 5, 1)
    return ordered[strays], ordered[-1 - strays]
