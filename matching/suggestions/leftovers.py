"""What is left of one source once the keys have done their work."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from matching.engine.rows import Row
from matching.fields.kinds.intake import Intake
from matching.fields.registry import Fields
from matching.lazy import cached_property
from matching.model.listing import Listing

K = TypeVar("K", bound=Hashable)

ENOUGH_VARIANTS = 10


class Leftover(NamedTuple):
    place: int
    """In the order of the listings' wording, which settles equal scores whatever the order of the rows."""
    row: Row
    listing: Listing
    intake: Intake
    link: str
    traits: tuple[str, ...]
    """The match keys of its campus, study mode, duration and fee."""


def as_leftovers(rows: Iterable[Row], fields: Fields) -> list[Leftover]:
    link, fee = fields["url"], fields["fee"]
    in_order = sorted(rows, key=lambda row: (row.listing.content(), row.listing.aliases, row.listing.id))
    return [
        Leftover(
            place,
            row,
            row.listing,
            row.intake,
            link.key(row.listing.url),
            (*row.variant, fee.match_key(row.listing.value("fee"))),
        )
        for place, row in enumerate(in_order)
    ]


class Variants:
    """Listings of one name. However many there are, those most like another listing are found at once."""

    def __init__(self, listings: Sequence[Leftover]) -> None:
        self._listings = listings

    def nearest(self, new: Leftover) -> Sequence[Leftover]:
        if len(self._listings) <= ENOUGH_VARIANTS:
            return self._listings
        found: dict[Row, Leftover] = {}
        for prefix in reversed(_prefixes(new)):
            if len(found) < ENOUGH_VARIANTS:
                found |= {old.row: old for old in self._by_prefix.get(prefix, ())[:ENOUGH_VARIANTS]}
        return list(found.values())

    @cached_property
    def _by_prefix(self) -> Mapping[tuple[object, ...], list[Leftover]]:
        index = defaultdict(list)
        for old in self._listings:
            for prefix in _prefixes(old):
                index[prefix].append(old)
        return index


def variants_by(listings: Iterable[Leftover], key: Callable[[Leftover], K]) -> Mapping[K, Variants]:
    groups = defaultdict(list)
    for listing in listings:
        groups[key(listing)].append(listing)
    return {value: Variants(group) for value, group in groups.items()}


def _prefixes(leftover: Leftover) -> list[tuple[object, ...]]:
    values = (leftover.intake.month or leftover.intake.term, *leftover.traits)
    return [values[:size] for size in range(len(values) + 1)]
